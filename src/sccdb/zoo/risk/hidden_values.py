"""Judging imputers by values that are hidden on purpose, in heats that they did not learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.risk.imputation import DEFAULTS, Inputs

HIDDEN = 0.2


def gappy(data: Dataset) -> list[str]:
    """The numbers that have blanks to fill; failing that, all of them."""
    names = [feature.name for feature in data.problem.features if feature.type == "number"]
    return [name for name in names if data.x[name].isna().any()] or names


@dataclass(frozen=True, eq=False)
class Quiz:
    """Held-out rows, with some of their stated values hidden."""

    truth: pd.DataFrame
    shown: pd.DataFrame
    names: Sequence[str]

    @classmethod
    def of(cls, x: pd.DataFrame, names: Sequence[str], seed: Sequence[int]) -> Self:
        rng = np.random.default_rng(seed)
        hidden = {name: x[name].mask(rng.random(len(x)) < HIDDEN) for name in names}
        return cls(x, x.assign(**hidden), names)

    def answers(self, train: Dataset, settings: Mapping[str, Any], seed: int) -> pd.DataFrame:
        """Each blank as filled. If it was hidden, also its value and the error in deviations."""
        inputs = Inputs.fit(train, DEFAULTS | dict(settings), seed)
        true, filled = inputs.encoder.matrix(self.truth, blank=np.nan), inputs.matrix(self.shown)
        parts = [pd.DataFrame({"feature": [], "row": [], "true": [], "imputed": [], "error": []})]
        for i, term in enumerate(inputs.encoder.terms):
            if term.feature in self.names:
                rows = np.flatnonzero(self.shown[term.feature].isna())
                raw: Floats = term.centre + term.spread * filled[rows, i]
                part = {
                    "feature": term.feature,
                    "row": rows,
                    "true": self.truth[term.feature].to_numpy()[rows],
                    "imputed": 10**raw if term.form == "log" else raw,
                    "error": filled[rows, i] - true[rows, i],
                }
                parts.append(pd.DataFrame(part))
        return pd.concat(parts[1:] or parts, ignore_index=True)
