"""The one interface of every trainable model.

An estimator sees only the modelling scale. Around it, `sccdb.zoo.trained.TrainedModel` fits the
scale, leaves out bounds that it cannot use, calibrates its interval on held-out heats, checks the
domain and writes the model's folder.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from sccdb.errors import UsageError
from sccdb.physics.base import Floats, Mask
from sccdb.zoo.dataset import Dataset, Known, Labels
from sccdb.zoo.distribution import Distribution
from sccdb.zoo.problem import Problem

_LARGEST = 10**9


class Estimator(ABC):
    """The first line of a subclass's docstring describes it on the model's card."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Every setting, with its default, as JSON values."""
    can_be_zero: ClassVar[tuple[str, ...]] = ()
    """Other numeric settings must be above zero."""
    at_most: ClassVar[Mapping[str, float]] = {}
    """The largest value of each setting that has one."""
    uses_bounds: ClassVar[bool] = False
    """If not, `fit` is given exact results only."""
    uses_known: ClassVar[bool] = False
    """It implements `predict_known`."""
    calibrated: ClassVar[bool] = False
    """Its quantiles stand as they are. If not, they are calibrated by refitting without heats."""
    widens: ClassVar[bool] = False
    """Its own spread grows away from the training rows, so none is added out of domain."""
    one_core: ClassVar[bool] = False
    """A fit is brief and leaves the other cores idle, so calibration runs several at once."""

    def __init__(
        self, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
    ) -> None:
        if unknown := sorted(set(settings or {}) - set(self.defaults)):
            choices = ", ".join(self.defaults) or "none"
            raise UsageError(f"This model has no setting {unknown[0]!r}. It has: {choices}.")
        for name, value in (settings or {}).items():
            self._check_number(name, value)
        self.problem = problem
        self.seed = seed
        self.settings = {**self.defaults, **(settings or {})}

    def _check_number(self, name: str, value: Any) -> None:
        default = self.defaults[name]
        if value is default or not (default is None or type(default) in (int, float)):
            return
        whole, zero = type(default) is int, name in self.can_be_zero
        most = self.at_most.get(name, _LARGEST)
        number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
        if not (number and 0 <= value <= most and (value or zero)):
            kind = "a whole number" if whole else "a number"
            span = f"{'from' if zero else 'above'} 0"
            span += f", up to {most:,}" if number and value > most else ""
            raise UsageError(f"The setting {name} takes {kind} {span}, not {value!r}.")

    @abstractmethod
    def fit(self, data: Dataset) -> None:
        """Learn `data.y` from `data.x`. The same data and seed give the same model."""

    @abstractmethod
    def predict(self, x: pd.DataFrame) -> Distribution:
        """For tests on new heats. `x` is a `feature_frame`; it may hold blanks and new terms."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what `fit` learnt into an existing, empty folder. Never pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Take the place of `fit`, on an estimator made with the same problem and settings."""

    def median(self, x: pd.DataFrame) -> Floats:
        """That of `predict`, for a model that can give it sooner without the spread."""
        return self.predict(x).median

    def predict_by(self, x: pd.DataFrame, tested_by: Labels) -> Distribution:
        """As `predict`, given who runs each test, for a model that has laboratory effects."""
        return self.predict(x)

    def predict_known(self, x: pd.DataFrame, known: Known) -> Distribution:
        """As `predict`, given tests on the same heats."""
        raise NotImplementedError

    def contributions(self, x: pd.DataFrame) -> Floats | None:
        """Exact SHAP values of the median, if it has them: a column a feature, then the base."""
        return None

    def ignored(self) -> list[str]:
        """The features that can change no answer, so that nothing is lost if they are blank."""
        return []

    def cautions(self, x: pd.DataFrame) -> dict[str, Mask]:
        """Its own reasons to put a row out of domain, each with the rows that it applies to."""
        return {}

    def facts(self) -> dict[str, Any]:
        """What the card should say of the fit, such as its scatter: JSON values by plain label."""
        return {}

    def remarks(self) -> list[str]:
        """Paragraphs of Markdown for the top of the card, which nobody should miss."""
        return []


def write_json(path: Path, state: Any) -> None:
    """Arrays and NumPy numbers are written as lists and plain numbers."""
    text = json.dumps(state, indent=1, ensure_ascii=False, default=lambda array: array.tolist())
    path.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
