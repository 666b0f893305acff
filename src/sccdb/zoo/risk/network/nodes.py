"""A node's states: the bins of a number, or the terms of a text or a yes or no."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    centres: tuple[float, ...] = ()
    """Each bin's mean, as `placed`."""
    tests: tuple[int, ...] = ()
    """One more than each bin holds."""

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
        # The middle of a bin counts as one test, so that an empty bin has a centre too.
        middles = np.convolve(draft.placed(draft.edges), [0.5, 0.5], "valid")
        sums, counts = (np.bincount(codes, each, len(middles)) for each in (placed, None))
        centres = (sums + middles) / (counts + 1)
        return replace(draft, centres=tuple(centres.tolist()), tests=tuple((counts + 1).tolist()))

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
        first = cuts[0] if self.edges[0] == self.edges[1] else f"≤ {cuts[0]}"
        return [first, *(f"{a} to {b}" for a, b in pairwise(cuts)), f"> {cuts[-1]}"]

    @property
    def basis(self) -> Floats:
        """The states as numbers, for a trend across them: one column if they have an order."""
        if not self.terms:
            centres = np.array(self.centres)[:, None]
            return (centres - centres.mean()) / centres.std()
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

    def leaning(self, values: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The bin beside each value's own, and how far the value lies towards that bin's centre.

        Beyond the centre of the first or the last bin, the distance is negative.
        """
        own, centres = self.codes(pd.Series(values)), np.array(self.centres)
        offset = self.placed(np.clip(values, self.edges[0], self.edges[-1])) - centres[own]
        step = np.where(offset > 0, 1, -1)
        beside = np.where((own + step >= 0) & (own + step < len(self)), own + step, own - step)
        share = np.nan_to_num(offset) / np.where(own == BLANK, 1, centres[beside] - centres[own])
        return np.where(own == BLANK, BLANK, beside), np.clip(share, -2, 1)

    def likelihoods(self, values: pd.Series) -> Floats:
        """For each value. A number is shared between the two bins whose centres it lies between.

        People ask about round values, which lie on a bin's edge, where its own answer is worst.
        """
        own = self.certainly(self.codes(values))
        if self.terms:
            return own
        beside, share = self.leaning(values.to_numpy(float))
        share = np.maximum(share, 0)[:, None]
        # Or the fuller of the two bins would outweigh the other.
        mixed = ((1 - share) * own + share * self.certainly(beside)) / self.tests
        return np.where(values.isna().to_numpy()[:, None], 1.0, mixed / mixed.max(axis=1)[:, None])

    def likelihood(self, finding: Finding | None) -> Floats:
        """For a range, the share of each bin that it covers."""
        if not isinstance(finding, Range):
            code = self.terms.index(finding) if finding in self.terms else BLANK
            return self.certainly(np.array([code]))[0]
        if np.isnan(value := self.as_value(finding)):
            return self._covered(finding)
        return self.likelihoods(pd.Series([value]))[0]

    def as_value(self, finding: Finding | None) -> float:
        """The middle of a range that is a part of one bin, or is beyond them all. Otherwise NaN."""
        if not isinstance(finding, Range):
            return np.nan
        covered = self._covered(finding)
        if finding.low == finding.high or (np.count_nonzero(covered) < 2 and covered.max() < 1):
            return float(np.clip(finding, self.edges[0], self.edges[-1]).mean())
        return np.nan

    def _covered(self, span: Range) -> Floats:
        edges = self.placed(self.edges)
        covered, widths = np.diff(np.clip(edges, *self.placed(span))), np.diff(edges)
        single = span.contains(self.edges[1:]).astype(float)
        return np.divide(covered, widths, out=single, where=widths > 0)

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        lists = (tuple(state[name]) for name in ("terms", "edges", "centres", "tests"))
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
