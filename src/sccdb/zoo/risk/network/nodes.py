"""A node's states: the bins of a number, or the terms of a text or a yes or no."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sccdb.physics.base import Floats, Range
from sccdb.zoo.problem import Variable

Finding: TypeAlias = Range | str
"""What is known of a column: a range, which may be one value or have an open end, or a term."""

BLANK = -1
NO_YES = ("no", "yes")
_FEWEST_IN_A_BIN = 10
# A limit that was converted from psi must not tip into the bin above it.
_SLACK = 1e-6


@dataclass(frozen=True)
class Node:
    variable: Variable
    terms: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()
    """The least value seen, each cut, and the greatest. A bin includes its upper edge."""
    scores: tuple[float, ...] = ()
    """Each bin's mean, in standard deviations of the whole."""

    @classmethod
    def fit(
        cls, variable: Variable, values: pd.Series, bins: int, thresholds: Sequence[float] = ()
    ) -> Self:
        """Cut at every threshold in range, then halve the fullest bin until there are `bins`."""
        if variable.type != "number":
            commonest = sorted(values.value_counts().index[:bins])
            return cls(variable, NO_YES if variable.type == "flag" else tuple(commonest))
        seen = np.sort(values.dropna().to_numpy(float))
        cuts = sorted(cut for cut in thresholds if seen[0] <= cut and _slack(cut) < seen[-1])
        while len(cuts) < bins - 1:
            parts = np.split(seen, np.searchsorted(seen, _slack(cuts), "right"))
            halves = (_round_middle(part) for part in sorted(parts, key=len, reverse=True))
            if (cut := next((cut for cut in halves if cut is not None), None)) is None:
                break
            cuts = sorted([*cuts, cut])
        draft = cls(variable, edges=(float(seen[0]), *cuts, float(seen[-1])))
        placed, codes = draft.placed(seen), draft.codes(pd.Series(seen))
        # The middle of a bin counts as one test, so that an empty bin has a score too.
        middles = np.convolve(draft.placed(draft.edges), [0.5, 0.5], "valid")
        sums, counts = (np.bincount(codes, each, len(middles)) for each in (placed, None))
        scores = ((sums + middles) / (counts + 1) - placed.mean()) / (placed.std() or 1)
        return cls(variable, edges=draft.edges, scores=tuple(scores.tolist()))

    @property
    def name(self) -> str:
        return self.variable.name

    def __len__(self) -> int:
        return len(self.terms) or len(self.edges) - 1

    @property
    def bins(self) -> list[Range]:
        return [Range(*ends) for ends in pairwise(self.edges)]

    @property
    def states(self) -> list[str]:
        if self.terms:
            return list(self.terms)
        cuts = [f"{float(f'{cut:.3g}'):g}" for cut in self.edges[1:-1]]
        if len(set(cuts)) < len(cuts):
            cuts = [f"{cut:g}" for cut in self.edges[1:-1]]
        return [f"≤ {cuts[0]}", *(f"{a} to {b}" for a, b in pairwise(cuts)), f"> {cuts[-1]}"]

    @property
    def basis(self) -> Floats:
        """The states as numbers, for a trend across them: one column if they have an order."""
        if not self.terms:
            return np.array(self.scores)[:, None]
        return np.array([[-1.0], [1.0]]) if len(self) == 2 else np.eye(len(self))

    def placed(self, values: Any) -> Floats:
        """On a logarithmic scale, if the variable spans decades."""
        positive = [edge for edge in self.edges if edge > 0]
        if not (self.variable.log and positive):
            return np.asarray(values, float)
        return np.log10(np.maximum(values, positive[0] / 10))

    def codes(self, values: pd.Series) -> NDArray[np.intp]:
        """Each value's state. A blank, or a term that is no state, is `BLANK`."""
        if self.variable.type == "text":
            return pd.Index(self.terms, dtype=object).get_indexer(pd.Index(values, dtype=object))
        numbers = values.to_numpy(float)
        found = np.searchsorted(_slack([0.5] if self.terms else self.edges[1:-1]), numbers)
        return np.where(np.isnan(numbers), BLANK, found)

    def certainly(self, codes: NDArray[np.intp]) -> Floats:
        """The likelihood of each state for each code. A blank favours none."""
        return np.vstack([np.eye(len(self)), np.ones(len(self))])[codes]

    def likelihood(self, finding: Finding | None) -> Floats:
        """For a range, the share of each bin that it covers."""
        if not isinstance(finding, Range):
            code = self.terms.index(finding) if finding in self.terms else BLANK
            return self.certainly(np.array([code]))[0]
        low, high = np.clip(finding, self.edges[0], self.edges[-1])
        edges = self.placed(self.edges)
        covered, widths = np.diff(np.clip(edges, *self.placed([low, high]))), np.diff(edges)
        if not covered.any():
            return self.certainly(self.codes(pd.Series([high])))[0]
        single = finding.contains(self.edges[1:]).astype(float)
        return np.divide(covered, widths, out=single, where=widths > 0)

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        lists = (tuple(state[name]) for name in ("terms", "edges", "scores"))
        return cls(Variable(**state["variable"]), *lists)


def _slack(cuts: Any) -> Floats:
    return np.asarray(cuts, float) + _SLACK * np.abs(cuts)


def _round_middle(values: Floats) -> float | None:
    """The roundest cut that splits these sorted values about as evenly as any can."""
    if len(values) < 2 * _FEWEST_IN_A_BIN:
        return None
    middle = values[len(values) // 2]
    near = [middle, *values[values < middle][-1:]]
    cuts = [float(f"{value:.{digits}g}") for digits in range(1, 7) for value in near]
    below = np.searchsorted(values, _slack(cuts), "right")
    smaller = np.minimum(below, len(values) - below)
    good = np.flatnonzero(smaller >= max(0.7 * smaller.max(), _FEWEST_IN_A_BIN))
    return cuts[good[0]] if len(good) else None
