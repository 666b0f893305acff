"""Choosing, from the terms that SISSO offers, the few that hold on heats left out.

A search among thousands of terms always finds some that fit a dozen heats by chance. So a term
must pay for its length, and be significant across heats given how many like it were tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from sccdb.physics.base import Floats, quiet
from sccdb.zoo.discovery.expression import Expression
from sccdb.zoo.discovery.law import PREFACTOR
from sccdb.zoo.discovery.scatter import Scatter, unexplained

# In units of deviance, as in an information criterion.
_PER_CONSTANT, _PER_OPERATION, _IN_Q_OR_M = 4.0, 5.0, 4.0
_FALSE_ALARMS = 0.05
"""The chance that any of a term's rivals passes by luck."""
_RIVALS_PER_OPERATION = 12
_FAIR_SHARES, _MOST_FROM_ONE_HEAT = 6, (0.5, 0.9)
"""A term is refused if one heat holds more of its variance than this: half, or more among few."""
_BEAM = 10

Subset = tuple[int, ...]


@dataclass(frozen=True)
class Term:
    part: str
    """a, Q or m."""
    expression: Expression
    operations: int = 0
    expected: bool = False
    """Physics suggests it, so it was not found by searching."""
    constants: int = 1
    """Its coefficient, and any number fitted inside it."""
    partners: int = 0
    """The equivalent element's coefficients, if it uses them. They count once in an equation."""

    @property
    def cost(self) -> float:
        elsewhere = self.part != PREFACTOR
        return _PER_CONSTANT + _PER_OPERATION * self.operations + _IN_Q_OR_M * elsewhere

    def least_t(self, symbols: int, heats: int) -> float:
        """Bonferroni's threshold."""
        rivals = symbols * (1 + (self.part != PREFACTOR)) * _RIVALS_PER_OPERATION**self.operations
        return float(-stdtrit(max(heats - 1, 1), _FALSE_ALARMS / 2 / rivals))


def constants_in(terms: Sequence[Term]) -> int:
    return sum(t.constants for t in terms) + max((t.partners for t in terms), default=0)


class Assembly:
    def __init__(
        self, terms: Sequence[Term], columns: Floats, y: Floats, scatter: Scatter, symbols: int
    ) -> None:
        """The law's own terms have no symbols. `symbols` counts those that the search drew on."""
        self.terms = terms
        self.law = tuple(i for i, term in enumerate(terms) if not term.expression.symbols)
        self.expected = tuple(i for i, term in enumerate(terms) if term.expected)
        given = [*self.law, *self.expected]
        self.plain = np.column_stack([columns / np.linalg.norm(columns, axis=0), y])
        self.scatter = scatter.fitted(self.plain[:, given], y)
        self.white = self.scatter.whiten(self.plain)
        shares = scatter.by_heat @ unexplained(self.plain[:, :-1], self.plain[:, self.law]) ** 2
        self.heats = len(shares)
        self.cost = np.array([term.cost for term in terms])
        most = np.clip(_FAIR_SHARES / self.heats, *_MOST_FROM_ONE_HEAT)
        self.cost[shares.max(axis=0) > most * shares.sum(axis=0)] = np.inf
        self.least_t = np.array([term.least_t(symbols, self.heats) for term in terms])
        self.cost[given] = self.least_t[given] = 0
        # Below rounding error, an exact fit is not improved by more terms.
        self.floor = 1e-16 * (y @ y) + 1e-300

    def _price(self, subset: Subset) -> float:
        partners = max(self.terms[i].partners for i in subset)
        return self.cost[list(subset)].sum() + _PER_CONSTANT * partners

    def _held_out(self, table: Floats, subset: Subset) -> tuple[float, Floats]:
        squares, t = self.scatter.jackknife(table[:, subset], table[:, -1])
        return float(np.log(np.maximum(squares, self.floor))), t

    @quiet
    def _extensions(self, subset: Subset) -> dict[Subset, float]:
        """The most promising subsets with one more term, and their scores as fitted."""
        rest = unexplained(self.white, self.white[:, subset])
        columns, errors = rest[:, :-1], rest[:, -1]
        sizes = (columns**2).sum(axis=0)
        squares = np.maximum(errors @ errors - (errors @ columns) ** 2 / sizes, self.floor)
        fit = np.where(sizes < 1e-9, np.inf, len(errors) * np.log(squares))
        best = np.argsort(fit + self.cost, kind="stable")[: 2 * _BEAM].tolist()
        longer = {tuple(sorted((*subset, i))): fit[i] for i in best if np.isfinite(fit[i])}
        return {one: score + self._price(one) for one, score in longer.items()}

    def _judged(self, subset: Subset, to_beat: float) -> float:
        """Whitened errors show an effect within heats best, and plain ones an effect between."""
        white, t = self._held_out(self.white, subset)
        if (np.abs(t) < self.least_t[list(subset)]).any():
            return np.inf
        plain, _ = self._held_out(self.plain, subset)
        score = len(self.white) / 2 * white + self.heats * plain + self._price(subset)
        return score if plain <= to_beat else np.inf

    def choose(self, constants: int) -> list[int]:
        """A beam search proposes subsets of each size, and the heats left out decide."""

        def affordable(subset: Subset) -> bool:
            few = len(subset) <= len(self.white) / 3
            return few and constants_in([self.terms[i] for i in subset]) <= constants

        start = self.law
        for i in self.expected:
            start += (i,) * affordable((*start, i))
        beam, proposed = [start], [start]
        while beam:
            scores = {
                longer: score
                for subset in beam
                for longer, score in self._extensions(subset).items()
                if np.isfinite(score) and affordable(longer)
            }
            beam = sorted(scores, key=scores.__getitem__)[:_BEAM]
            proposed += beam
        to_beat, alone = self._held_out(self.plain, start)
        signs = {i: np.sign(t) for i, t in zip(start, alone, strict=True) if i in self.expected}
        best = min(proposed, key=lambda subset: self._judged(subset, to_beat))
        return list(self._pruned(best, signs))

    def _pruned(self, subset: Subset, signs: dict[int, float]) -> Subset:
        """Without any expected term that is within its standard error, or has changed its sign.

        One that changes sign beside another term is only making up for that term.
        """
        white, plain = (self._held_out(table, subset)[1] for table in (self.white, self.plain))
        return tuple(
            i
            for i, first, second in zip(subset, white, plain, strict=True)
            if i not in signs or (signs[i] * second > 0 and max(abs(first), abs(second)) > 1)
        )
