"""What is searched for each model. No paper's text gives its ranges, except for TabNet."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

from optuna.distributions import FloatDistribution, IntDistribution

from sccdb.errors import UsageError
from sccdb.zoo.risk import gain

Settings = dict[str, Any]

TRIALS = 600
"""The chloride paper's 3000, over its five outer folds."""


@dataclass(frozen=True)
class Stage:
    """Either ranges, which TPE samples, or a grid. It starts from the stage before's best."""

    ranges: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    start: Settings = field(default_factory=dict)
    """The first trial within the ranges. A good one lets the random ones after it be pruned."""
    meanwhile: Settings = field(default_factory=dict)
    """Settings that hold for this stage's trials alone."""
    folds: int = 5
    """How many of the five folds are scored. One is an 80/20 split."""
    trials: int = field(default=TRIALS, repr=False)
    """Unless the user says how many."""

    def without(self, fixed: Settings) -> Self:
        """A setting that the user gave is not searched."""
        parts: dict[str, Any] = {
            part: {name: value for name, value in getattr(self, part).items() if name not in fixed}
            for part in ("ranges", "grid", "start", "meanwhile")
        }
        return replace(self, **parts)

    @property
    def points(self) -> list[Settings]:
        return [dict(zip(self.grid, at, strict=True)) for at in product(*self.grid.values())]


XGBOOST = Stage(
    ranges={
        "n_estimators": IntDistribution(50, 500, log=True),
        "max_depth": IntDistribution(2, 8),
        "learning_rate": FloatDistribution(0.01, 0.3, log=True),
        "min_child_weight": FloatDistribution(1, 20, log=True),
        "subsample": FloatDistribution(0.5, 1),
        "colsample_bytree": FloatDistribution(0.4, 1),
        "gamma": FloatDistribution(1e-4, 1, log=True),
        "reg_alpha": FloatDistribution(1e-3, 3, log=True),
        "reg_lambda": FloatDistribution(0.1, 30, log=True),
    },
    start={
        **{"n_estimators": 200, "max_depth": 4, "learning_rate": 0.06, "min_child_weight": 2.0},
        **{"subsample": 0.8, "colsample_bytree": 0.7},
        **{"gamma": 1e-3, "reg_alpha": 0.01, "reg_lambda": 1.0},
    },
)
_CATBOOST = Stage(
    ranges={
        "iterations": IntDistribution(100, 1500, log=True),
        "depth": IntDistribution(2, 8),
        "learning_rate": FloatDistribution(0.01, 0.3, log=True),
        "l2_leaf_reg": FloatDistribution(0.3, 30, log=True),
    }
)
_SHORT_RUN = {"iterations": 10_000}

SEARCHES: dict[str, tuple[Stage, ...]] = {
    "ann": (
        Stage(grid={"layers": (1, 2), "neurons": (2, 3, 4, 6, 8, 12)}, meanwhile=_SHORT_RUN),
        Stage(
            grid={"momentum": (0.5, 0.7, 0.85, 0.95), "learning_rate": (0.1, 0.2, 0.4, 0.6, 0.8)},
            meanwhile=_SHORT_RUN,
        ),
        Stage(grid={"iterations": (2000, 5000, 10_000, 20_000, 40_000, 60_000, 80_000)}),
    ),
    "catboost": (_CATBOOST,),
    "tabnet": (
        Stage(grid={"batch_size": (128, 64, 32), "virtual_batch_size": (64, 32, 18)}, folds=1),
    ),
    "xgboost": (XGBOOST,),
    "xgboost-mi": (XGBOOST,),
}


_XGBOOST_FOR_AUC = replace(XGBOOST, trials=60)
YES_NO_SEARCHES: dict[str, tuple[Stage, ...]] = {
    "blend": (_XGBOOST_FOR_AUC,),
    "logistic": (Stage(grid={"penalty": (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)}),),
    "xgboost": (_XGBOOST_FOR_AUC,),
}
GAIN = Stage(
    ranges={
        "gain_iterations": IntDistribution(300, 3000, log=True),
        "gain_batch_size": IntDistribution(32, 256, log=True),
        "gain_width": IntDistribution(16, 128, log=True),
        "gain_learning_rate": FloatDistribution(3e-4, 0.01, log=True),
        "gain_hint_rate": FloatDistribution(0.5, 0.99),
        "gain_alpha": FloatDistribution(1, 1000, log=True),
    },
    start=gain.DEFAULTS,
    folds=1,
    trials=15,
)


def stages_of(model: str, fixed: Settings, yes_no: bool = False) -> list[Stage]:
    searches = YES_NO_SEARCHES if yes_no else SEARCHES
    if model not in searches:
        raise UsageError(f"{model} has nothing to tune. These have: {', '.join(searches)}.")
    imputing = [GAIN] * (yes_no and fixed.get("imputer") == "gain")
    stages = [stage.without(fixed) for stage in (*imputing, *searches[model])]
    if not (stages := [stage for stage in stages if stage.ranges or stage.grid]):
        raise UsageError(f"Every setting of {model} that could be tuned has been given a value.")
    return stages
