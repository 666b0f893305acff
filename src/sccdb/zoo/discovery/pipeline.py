"""The second half of a discovery: trees, SISSO, and the equation assembled from their terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats, Range
from sccdb.zoo.discovery import sisso, tclr
from sccdb.zoo.discovery.assembly import Assembly, Term, constants_in
from sccdb.zoo.discovery.equation import RESULT, Equation
from sccdb.zoo.discovery.equivalent import EQUIVALENT, equivalent
from sccdb.zoo.discovery.expression import Expression, combination
from sccdb.zoo.discovery.law import PREFACTOR
from sccdb.zoo.discovery.scatter import Scatter, huber
from sccdb.zoo.discovery.survey import Survey

_RUNGS = _OPERATIONS = _TERMS = 2
_SCREENED = 10
_OVERHANG = 1.5
"""A term's range over the domain, against its range over the tests, beyond which it is untested."""
_ROUNDING = 0.002
"""How far rounding the constants may move a prediction, in deviations of the response."""


@dataclass(frozen=True, eq=False)
class Search:
    """SISSO's answer for one of a, Q and m, before the three are fitted together."""

    size: int
    """How many expressions were searched."""
    fits: list[sisso.Fit]
    offered: dict[Expression, int]
    """What screening kept, with the number of operations in each."""


class Discovery(Survey):
    """On one set of training rows. Each stage is worked out when it is first needed."""

    @cached_property
    def _affordable(self) -> dict[str, Expression]:
        """X, or if that has too many constants, X2 with only its two strongest partners, say."""
        room = self.settings["constants"] - constants_in(self._given) - 1
        if not (self.base and self.partners and room > 0):
            return {}
        name = EQUIVALENT if room >= len(self.partners) else f"{EQUIVALENT}{room}"
        return {name: equivalent(self.base, self.partners[:room])}

    @cached_property
    def _known(self) -> dict[str, Floats]:
        return self._kept | {name: e.value(self._kept) for name, e in self._affordable.items()}

    @cached_property
    def _ranges(self) -> dict[str, Range]:
        ranges = {name: symbol.range for name, symbol in self.symbols.items()}
        return ranges | {
            n: Range(*map(float, e.bounds(ranges))) for n, e in self._affordable.items()
        }

    @cached_property
    def trees(self) -> dict[str, list[tclr.Leaf]]:
        """For Q and m. X stands for the whole composition. Rows count among `fitted_rows`."""
        splitters = self._kept
        if self.equivalent:
            conditions = {n: v for n, v in splitters.items() if n not in self.elements}
            splitters = conditions | {EQUIVALENT: self.equivalent.value(splitters)}
        limits = [self.settings[name] for name in ("minimum_leaf", "linearity", "minimum_gain")]
        return {
            part: tclr.grow(z, self.y[self.fitted_rows], splitters, *limits)
            for part, z in self._multipliers.items()
            if part != PREFACTOR
        }

    def _aim(self, part: str) -> tuple[Floats, Floats]:
        """What SISSO is to fit, and with what weights."""
        y = self.y[self.fitted_rows]
        if part == PREFACTOR:
            columns = self._columns(self._given, self._kept)
            return y - columns[:, 1:] @ np.linalg.lstsq(columns, y)[0][1:], np.ones(len(y))
        aim, weights = np.zeros((2, len(y)))
        for leaf in tclr.credible(self.trees[part]):
            # A slope is as sure as the leaf is wide.
            aim[leaf.rows], weights[leaf.rows] = (
                leaf.slope,
                self._multipliers[part][leaf.rows].var(),
            )
        return aim, weights

    @cached_property
    def searches(self) -> dict[str, Search]:
        units = {name: symbol.unit(self.problem) for name, symbol in self.symbols.items()}
        units |= dict.fromkeys(self._affordable, units.get(self.base or "", ""))
        found = {}
        for part in self.multipliers:
            # Else the slope against time would not be m, nor that against 1/RT be near Q.
            barred = self.law.symbols if part == PREFACTOR else [self.law.driver]
            if not (free := {n: v for n, v in self._known.items() if n not in barred}):
                continue
            space = sisso.Space(free, self._ranges, units).expand(sisso.USUAL, _RUNGS, _OPERATIONS)
            aim, weights = self._aim(part)
            varies = len(set(aim[weights > 0])) > _TERMS + 1
            fits = sisso.search(space, aim, _TERMS, _SCREENED, weights) if varies else []
            kept = [*range(len(free)), *(fits[-1].screened if fits else ())]
            found[part] = Search(
                len(space), fits, {space.expression(i): int(space.operations[i]) for i in kept}
            )
        return found

    def _plain_and_tested(self, expression: Expression) -> bool:
        """No symbol comes twice, no function is nested, and the tests cover most of its range."""
        if sum(len(node.arguments) == 1 for node in expression.walk()) > 1:
            return False
        used = [node.head for node in expression.walk() if node.symbols and not node.arguments]
        used += [
            n for name in used if name in self._affordable for n in self._affordable[name].symbols
        ]
        seen = np.ptp(expression.value(self._known))
        covered = (
            not expression.arguments or np.ptp(expression.bounds(self._ranges)) <= _OVERHANG * seen
        )
        return len(set(used)) == len(used) and bool(covered and seen)

    def _offers(self) -> Iterator[Term]:
        yield from self._given
        for part, search in self.searches.items():
            for expression, operations in search.offered.items():
                if not self._plain_and_tested(expression):
                    continue
                uses = (e for name, e in self._affordable.items() if name in expression.symbols)
                term = Term(
                    part, expression, operations, partners=sum(len(e.symbols) - 1 for e in uses)
                )
                yield term
                # What raises Q often raises the prefactor too.
                if self.law.temperature not in expression.symbols:
                    yield replace(term, part=PREFACTOR)

    def _scatter(self) -> Scatter:
        heats = pd.factorize(self.data.fold_group[self.fitted_rows])[0]
        same = [v[self.fitted_rows] for name, v in self.values.items() if name != self.law.driver]
        return Scatter(heats, np.unique([heats, *same], axis=1, return_inverse=True)[1].ravel())

    @cached_property
    def equation(self) -> Equation:
        terms, y = list(dict.fromkeys(self._offers())), self.y[self.fitted_rows]
        columns = self._columns(terms, self._known)
        assembly = Assembly(terms, columns, y, self._scatter(), len(self.selected))
        places = assembly.choose(self.settings["constants"])
        chosen, columns = [terms[i] for i in places], columns[:, places]
        slopes = _rounded(huber(columns, y), columns, _ROUNDING * y.std())
        parts = {
            part: combination(
                [(c, t.expression) for c, t in zip(slopes, chosen, strict=True) if t.part == part]
            )
            for part in reversed(self.multipliers)
        }
        return self._equation(parts, constants_in(chosen))

    def _equation(self, parts: dict[str, Expression], constants: int) -> Equation:
        whole = {RESULT: self.law.expression} if len(parts) > 1 else {RESULT: parts.pop(PREFACTOR)}
        definitions = parts | whole
        if any(term & set(self._affordable) for term in (e.symbols for e in definitions.values())):
            definitions = self._affordable | definitions
        used = set[str]().union(*(expression.symbols for expression in definitions.values()))
        symbols = {name: symbol for name, symbol in self.symbols.items() if name in used}
        return Equation(symbols, definitions, self.logarithmic, constants)


def _rounded(slopes: Floats, columns: Floats, tolerance: float) -> list[float]:
    """To as few figures, from three, as change no prediction by more than `tolerance`."""
    for figures in range(3, 17):
        short = [float(f"{slope:.{figures}g}") for slope in slopes]
        if np.abs(columns @ (slopes - short)).max() <= tolerance:
            break
    return short
