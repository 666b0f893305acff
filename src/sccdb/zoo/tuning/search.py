"""A whole search, on one set of training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sccdb.errors import UsageError
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.tuning.journal import append_trial, journal_name, read_trials
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.spaces import Settings, stages_of
from sccdb.zoo.tuning.study import Study
from sccdb.zoo.tuning.workers import workers_for


@dataclass(frozen=True)
class Tuned:
    settings: Settings
    error: float
    """The RMSE, or √(1 − AUC), on the folds that chose the settings. It measures no accuracy."""
    trials: int
    pruned: int


@dataclass(frozen=True)
class Tuner:
    trials: int | None = None
    """The most in any one stage."""
    cluster: str | None = None
    """HOST:PORT of a running Ray cluster."""
    folder: Path | None = None
    """Where finished trials are kept, to resume from."""
    progress: Callable[[int, int], None] = lambda done, total: None

    def __post_init__(self) -> None:
        if self.trials is not None and self.trials < 1:
            raise UsageError(f"Tuning needs at least one trial, not {self.trials}.")

    def tune(
        self, model: str, data: Dataset, seed: int = 0, fixed: Settings | None = None
    ) -> Tuned:
        """Pass training rows only. `fixed` settings are kept as given."""
        settings = dict(fixed or {})
        stages = stages_of(model, settings, data.problem.yes_no)
        counts = [
            most if stage.ranges else min(most, len(stage.points))
            for stage in stages
            for most in [self.trials or stage.trials]
        ]
        objective = Objective.of(model, data.take(data.exact), seed)
        done = pruned = 0
        for stage, count in zip(stages, counts, strict=True):
            with workers_for(objective.for_stage(stage), self.cluster) as workers:
                study = Study(stage, [len(test) for _, test in objective.folds], seed)
                name = journal_name(data, model, seed, stage, sorted(settings.items()))
                for trial in read_trials(self.folder / name) if self.folder else []:
                    if trial.number < count and (study.trials or trial.complete):
                        study.record(trial)
                self.progress(done + len(study.trials), sum(counts))
                for trial in study.run(count, settings, workers):
                    if self.folder:
                        append_trial(self.folder / name, trial)
                    self.progress(done + len(study.trials), sum(counts))
                settings |= study.best.settings
                done += count
                pruned += sum(not trial.complete for trial in study.trials)
        return Tuned(settings, study.error(study.best), done, pruned)
