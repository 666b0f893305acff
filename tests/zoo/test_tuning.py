"""The search for settings: its folds, pruning, resumption and cluster."""

import socket
import sys
from dataclasses import replace

import numpy as np
import pytest
from optuna.distributions import IntDistribution
from zoo.synthetic import PROBLEM, crack_tests

from sccdb.errors import UsageError
from sccdb.zoo import registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.tuning import spaces
from sccdb.zoo.tuning.journal import Trial, read_trials
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.search import Tuner
from sccdb.zoo.tuning.study import Study

DATA = Dataset.of(PROBLEM, crack_tests())
FEW_TREES = {"n_estimators": 10}


def journal(folder):
    return [trial for path in sorted(folder.iterdir()) for trial in read_trials(path)]


def test_inner_folds_hold_out_whole_heats_and_score_each_row_once():
    folds = Objective.of("xgboost", DATA, 0).folds
    assert all(set(train.fold_group).isdisjoint(test.fold_group) for train, test in folds)
    assert sorted(np.concatenate([test.value for _, test in folds])) == sorted(DATA.value)


@pytest.mark.parametrize("model", ["xgboost", "xgboost-mi"])
@pytest.mark.parametrize("features", [4, 6], ids=["numbers", "with text"])
def test_the_fast_objective_equals_a_plain_fit(model, features):
    data = Dataset.of(replace(PROBLEM, features=PROBLEM.features[:features]), crack_tests())
    fast = Objective.of(model, data, 3)
    plain = Objective(model, 3, fast.folds)
    for depth in (2, 5):
        settings = {**FEW_TREES, "max_depth": depth, "subsample": 0.7, "colsample_bytree": 0.6}
        assert fast.loss(settings, 1) == pytest.approx(plain.loss(settings, 1))


def test_a_trial_is_pruned_by_its_loss_to_the_best_on_the_same_folds():
    study = Study(spaces.Stage(ranges={"depth": IntDistribution(1, 9)}), [10] * 5, 0)
    unrun = [None] * 4
    assert not study.is_behind(Trial(0, {"depth": 1}, [1e9, *unrun]))
    study.record(Trial(0, {"depth": 1}, [30.0, 5.0, 5.0, 5.0, 5.0]))
    assert study.error(Trial(1, {}, [40.0, None, 17.0, None, None])) == pytest.approx(
        1.2
    )  # √(72 / 50)
    assert study.is_behind(Trial(1, {}, [40.0, *unrun]))
    assert not study.is_behind(Trial(1, {}, [31.0, *unrun]))
    study.record(Trial(1, {"depth": 2}, [31.0, None, None, 25.0, None]))
    assert study.next_fold(Trial(2, {}, [None, *unrun])) == 3


def test_tuning_prunes_and_returns_the_best_complete_trial(tmp_path):
    tuned = Tuner(15, folder=tmp_path).tune("xgboost", DATA, fixed=FEW_TREES)
    complete = [trial for trial in journal(tmp_path) if trial.complete]
    best = min(complete, key=lambda trial: sum(trial.errors))
    assert tuned.settings == {**best.settings, **FEW_TREES}
    assert tuned.error == pytest.approx(np.sqrt(sum(best.errors) / len(DATA)))
    assert 0 < tuned.pruned == 15 - len(complete)


def test_an_interrupted_search_resumes_as_if_it_had_never_stopped(tmp_path):
    def interrupt(done, total):
        if done == 11:
            raise KeyboardInterrupt

    Tuner(14, folder=tmp_path / "whole").tune("xgboost", DATA, fixed=FEW_TREES)
    folder, seen = tmp_path / "stopped", []
    with pytest.raises(KeyboardInterrupt):
        Tuner(14, folder=folder, progress=interrupt).tune("xgboost", DATA, fixed=FEW_TREES)
    with next(folder.iterdir()).open("a", encoding="utf-8") as file:
        file.write('\n{"number": 11, "sett')
    tuner = Tuner(14, folder=folder, progress=lambda done, total: seen.append(done))
    tuner.tune("xgboost", DATA, fixed=FEW_TREES)
    assert seen == [11, 12, 13, 14]
    assert journal(folder) == journal(tmp_path / "whole")


def test_trials_are_not_reused_for_other_rows_heats_or_settings(tmp_path):
    tuner = Tuner(1, folder=tmp_path)
    for data in (
        DATA,
        DATA,
        replace(DATA, value=DATA.value * 2),
        replace(DATA, x=DATA.x.assign(zone="base")),
        replace(DATA, fold_group=DATA.reference),
    ):
        tuner.tune("xgboost", data, fixed=FEW_TREES)
    tuner.tune("xgboost", DATA, fixed={"n_estimators": 5})
    assert len(journal(tmp_path)) == 5


def test_the_network_is_searched_in_the_papers_order(monkeypatch):
    best = {"layers": 2, "neurons": 4, "momentum": 0.7, "learning_rate": 0.2, "iterations": 5000}
    tried = []

    def distance(self, settings, fold):
        tried.append(settings)
        return 1.0 + sum(value != best[name] for name, value in settings.items())

    monkeypatch.setattr(Objective, "loss", distance)
    tuned = Tuner().tune("ann", DATA)
    assert tuned.settings == best
    assert tuned.trials == 12 + 20 + 7
    assert all(best.items() >= {"neurons": s["neurons"]}.items() for s in tried if "momentum" in s)


@pytest.mark.parametrize("model", spaces.SEARCHES)
def test_every_search_runs_on_its_model(model):
    try:
        defaults = registry.estimator_named(model).defaults
    except registry.MissingExtra as error:
        pytest.skip(str(error))
    fixed = {name: 2 for name in ("iterations", "n_estimators", "max_epochs") if name in defaults}
    tuned = Tuner(2).tune(model, DATA, fixed=fixed)
    assert set(fixed) < set(tuned.settings) <= set(defaults)
    assert 0 < tuned.error < np.inf


def test_what_cannot_be_tuned_is_refused():
    with pytest.raises(UsageError, match=r"linear has nothing to tune.*xgboost-mi"):
        Tuner().tune("linear", DATA)
    with pytest.raises(UsageError, match="at least one trial"):
        Tuner(0)


def test_a_cluster_without_its_extra_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(registry.MissingExtra, match=r'pip install "\.\[cluster\]"'):
        Tuner(1, cluster="127.0.0.1").tune("xgboost", DATA)


@pytest.fixture
def ray(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Despite its name, this keeps Ray on the loopback address on every system.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    return pytest.importorskip("ray", reason="it needs the extra `cluster`")


def test_a_wrong_address_fails_at_once(ray):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "127.0.0.1", "local"):
            with pytest.raises(UsageError, match="Cannot reach a Ray cluster"):
                Tuner(1, cluster=address).tune("xgboost", DATA)


@pytest.fixture
def cluster(ray, monkeypatch):
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage stats off, this server asks cloud metadata addresses.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    head = {"num_cpus": 2, "node_ip_address": "127.0.0.1", "include_dashboard": False}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    yield cluster.address
    cluster.shutdown()


def test_two_ray_workers_give_the_errors_that_this_process_would(cluster, tmp_path, monkeypatch):
    objective = Objective.of("xgboost-mi", DATA, 0)
    with monkeypatch.context() as patch:
        patch.delattr(Objective, "loss")  # So no fold can be fitted in this process.
        Tuner(6, cluster, tmp_path).tune("xgboost-mi", DATA, fixed=FEW_TREES)
    trials = journal(tmp_path)
    assert sorted(trial.number for trial in trials) == list(range(6))
    for trial in trials:
        fold = np.nanargmax(np.array(trial.errors, float))
        expected = objective.loss({**FEW_TREES, **trial.settings}, fold)
        assert trial.errors[fold] == pytest.approx(expected)


def test_train_tunes_shows_progress_and_resumes(ws, ingest, scc):
    rows = crack_tests(heats=10).assign(gain=lambda rows: rows.cgr_mm_s * 1e9)
    table = rows[["heat_id", "temperature_c", "k_mpa_sqrt_m", "cr_wt_pct", "gain"]]
    headers = ["Heat", "T (°C)", "Time (h)", "Cr (wt%)", "Weight gain (mg/dm2)"]
    ingest(table.to_csv(index=False, header=headers), "oxidation")
    options = "--model xgboost --tune --trials 3 --setting n_estimators=5 --no-validate"
    assert scc("train", "oxidation", "--target", "weight_gain_mg_dm2", *options.split())[0] == 0
    (kept,) = (ws.cache_dir / "tuning").iterdir()
    assert len(read_trials(kept)) == 3
    messages = []
    model = ws.train(
        "oxidation",
        "xgboost",
        "weight_gain_mg_dm2",
        validate=False,
        settings={"n_estimators": 5},
        tune=True,
        trials=4,
        progress=messages.append,
    )
    assert [m.partition("trial ")[2] for m in messages if "trial" in m] == ["3 of 4", "4 of 4"]
    best = min((t for t in read_trials(kept) if t.complete), key=lambda t: sum(t.errors))
    assert model.card["tuned"]
    assert model.card["settings"] == {**best.settings, "n_estimators": 5}
