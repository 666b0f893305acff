"""What every registered model must do."""

import zipfile

import numpy as np
import pytest
from zoo.synthetic import PROBLEM, QUICK, crack_tests

from sccdb.errors import UsageError
from sccdb.zoo import registry
from sccdb.zoo.dataset import Dataset, feature_frame

TRAINING = Dataset.of(PROBLEM, crack_tests())
NEW_ROWS = crack_tests(heats=10, each=4, seed=1)
NEW = Dataset.of(PROBLEM, NEW_ROWS)


@pytest.fixture(scope="module", params=registry.names())
def make(request):
    try:
        model = registry.estimator_named(request.param)
    except registry.MissingExtra as error:
        pytest.skip(str(error))
    return lambda **more: model(PROBLEM, 0, {**QUICK.get(request.param, {}), **more})


@pytest.fixture(scope="module")
def fitted(make):
    estimator = make()
    estimator.fit(TRAINING)
    return estimator


def quantiles(estimator, x=NEW.x):
    predicted = estimator.predict(x)
    return np.array([predicted.quantile(level) for level in (0.025, 0.5, 0.75, 0.975)])


def test_it_beats_the_mean_on_new_heats(fitted):
    error = np.abs(fitted.predict(NEW.x).median - NEW.y).mean()
    assert error < 0.8 * np.abs(TRAINING.y.mean() - NEW.y).mean()


def test_quantiles_are_ordered(fitted):
    assert (np.diff(quantiles(fitted), axis=0) >= 0).all()
    assert (fitted.predict(NEW.x).spread > 0).all()


def test_the_median_alone_is_that_of_the_distribution(fitted):
    np.testing.assert_allclose(fitted.median(NEW.x), fitted.predict(NEW.x).median)


def test_refitting_gives_the_same_model(make, fitted):
    again = make()
    again.fit(TRAINING)
    np.testing.assert_allclose(quantiles(again), quantiles(fitted), rtol=1e-6)


def test_it_is_saved_whole_and_without_pickle(make, fitted, tmp_path):
    fitted.save(tmp_path)
    loaded = make()
    loaded.load(tmp_path)
    np.testing.assert_allclose(quantiles(loaded), quantiles(fitted), rtol=1e-6)
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert file.read_bytes()[:2] not in {bytes([0x80, protocol]) for protocol in range(2, 6)}
        if zipfile.is_zipfile(file):
            with np.load(file, allow_pickle=False) as arrays:
                assert all(isinstance(arrays[name], np.ndarray) for name in arrays)


def test_batching_and_the_order_of_rows_and_columns_do_not_matter(fitted):
    turned = feature_frame(PROBLEM, NEW_ROWS.iloc[::-1, ::-1])
    np.testing.assert_allclose(quantiles(fitted, turned)[:, ::-1], quantiles(fitted), rtol=1e-5)
    first = feature_frame(PROBLEM, NEW_ROWS.head(1))
    np.testing.assert_allclose(quantiles(fitted, first), quantiles(fitted)[:, :1], rtol=1e-5)


def test_blanks_and_new_terms_get_an_answer(fitted):
    odd = NEW_ROWS.head(3).assign(zone=["haz", None, "base"], sensitised=None)
    assert np.isfinite(
        quantiles(fitted, feature_frame(PROBLEM, odd.drop(columns="cr_wt_pct")))
    ).all()


def test_it_learns_from_rows_with_blank_and_constant_features(make):
    rows = crack_tests(heats=8).assign(ni_wt_pct=np.nan, sensitised=True)
    rows.loc[::4, ["cr_wt_pct", "zone"]] = None
    estimator = make()
    estimator.fit(Dataset.of(PROBLEM, rows))
    assert np.isfinite(quantiles(estimator)).all()


def test_contributions_sum_to_the_median(fitted):
    parts = fitted.contributions(NEW.x)
    if parts is None:
        pytest.skip("it has no SHAP values of its own")
    assert parts.shape == (len(NEW), len(PROBLEM.features) + 1)
    np.testing.assert_allclose(parts.sum(axis=1), fitted.predict(NEW.x).median, rtol=1e-5)


def test_an_unknown_setting_is_refused(make):
    with pytest.raises(UsageError, match="no setting 'colour'"):
        make(colour="red")
