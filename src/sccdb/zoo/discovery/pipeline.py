"""One whole discovery, on one set of training rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.physics.base import Floats, Range
from sccdb.schemas.common import ELEMENTS
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.discovery import sisso, tclr
from sccdb.zoo.discovery.assembly import Assembly, Term, constants_in
from sccdb.zoo.discovery.attribution import Boosting, Shap, best_step
from sccdb.zoo.discovery.equation import GAS, RESULT, Equation
from sccdb.zoo.discovery.equivalent import EQUIVALENT, Partner, equivalent, partners
from sccdb.zoo.discovery.expression import Expression, apply, combination, number
from sccdb.zoo.discovery.law import PREFACTOR, Law
from sccdb.zoo.discovery.scatter import Scatter, huber
from sccdb.zoo.discovery.symbols import element_named, symbols_of

SETTINGS: dict[str, Any] = {
    "base": "",
    "constants": 8,
    "minimum_leaf": tclr.MINIMUM_LEAF,
    "linearity": tclr.LINEARITY,
    "minimum_gain": tclr.MINIMUM_GAIN,
}
_EXPLAINED_ROWS = 200
_PARTNERS = 4
_RUNGS = _OPERATIONS = _TERMS = 2
_SCREENED = 10
_OFFSETS = 12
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


class Discovery:
    """Each stage is worked out when it is first needed. `equation` needs nearly all."""

    def __init__(self, data: Dataset, settings: Mapping[str, Any], seed: int) -> None:
        self.data, self.problem, self.settings = data, data.problem, {**SETTINGS, **settings}
        self.symbols, self.unusable = symbols_of(self.problem, data.x)
        if not self.symbols:
            reasons = "".join(f" {name}: {why}." for name, why in self.unusable.items())
            raise DataError(f"No feature can enter a formula.{reasons}")
        self.law = Law.of(self.problem, self.symbols)
        if self.settings["constants"] < (fewest := len(self.law.multipliers)):
            raise UsageError(f"The law {self.law.expression} takes at least {fewest} constants.")
        self.logarithmic = self.problem.transform != "identity"
        self.y = self.response(data)
        self.values = {name: symbol.values(data.x) for name, symbol in self.symbols.items()}
        self.multipliers = self.law.columns(self.values | GAS, len(data))
        self.elements = [name for name, s in self.symbols.items() if s.feature in ELEMENTS]
        self._boosting = Boosting(self.values, self.y, seed)
        self._wanted = element_named(self.settings["base"] or "Cr").label
        keep = {*self.law.symbols, self._wanted, *self.law.expected}
        lines = np.column_stack(list(self.multipliers.values()))
        self.steps = self._boosting.eliminate(data.fold_group, lines, keep)
        self.selected = list(best_step(self.steps).names)
        self.errors, self.flagged = self._boosting.screen(self.selected)
        self.fitted_rows = np.flatnonzero(~self.flagged)

    def response(self, data: Dataset) -> Floats:
        return np.log(data.value) if self.logarithmic else data.value

    @cached_property
    def shap(self) -> Shap:
        return self._boosting.explain(self.selected, ~self.flagged, _EXPLAINED_ROWS)

    @cached_property
    def base(self) -> str | None:
        """The element asked for; else chromium; else the one that matters most."""
        if self._wanted in self.elements or self.settings["base"]:
            return self._wanted if self._wanted in self.elements else None
        chosen = (name for name in self.elements if name in self.selected)
        return max(chosen, key=lambda name: np.abs(self.shap.total(name)).mean(), default=None)

    @cached_property
    def partners(self) -> list[Partner]:
        others = [name for name in self.elements if name in self.selected and name != self.base]
        if not (self.base and others):
            return []
        return partners(self.shap, self.values, self.base, others)[:_PARTNERS]

    @cached_property
    def equivalent(self) -> Expression | None:
        return equivalent(self.base, self.partners) if self.base and self.partners else None

    @cached_property
    def _affordable(self) -> dict[str, Expression]:
        """X, or if that has too many constants, X2 with only its two strongest partners, say."""
        room = self.settings["constants"] - constants_in(self._given) - 1
        if not (self.base and self.partners and room > 0):
            return {}
        name = EQUIVALENT if room >= len(self.partners) else f"{EQUIVALENT}{room}"
        return {name: equivalent(self.base, self.partners[:room])}

    @cached_property
    def _kept(self) -> dict[str, Floats]:
        return {name: self.values[name][self.fitted_rows] for name in self.selected}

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
    def _multipliers(self) -> dict[str, Floats]:
        return {part: column[self.fitted_rows] for part, column in self.multipliers.items()}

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

    @cached_property
    def _given(self) -> list[Term]:
        """The law's terms, then those that the kind's physics expects."""
        terms = [Term(part, number(1)) for part in self.multipliers]
        for name, form in self.law.expected.items():
            symbol, values = Expression(name), self._kept[name]
            if not np.ptp(values):
                continue
            if form != "log" or self.symbols[name].low > 0:
                term = apply("ln", symbol) if form == "log" else symbol
                terms.append(Term(PREFACTOR, term, expected=True))
            else:
                offset = number(self._offset(values, self._columns(terms, self._kept)))
                term = apply("ln", apply("+", symbol, offset))
                terms.append(Term(PREFACTOR, term, expected=True, constants=2))
        return terms

    def _offset(self, values: Floats, others: Floats) -> float:
        """The r in ln(x + r), for an x that can be zero."""
        y = self.y[self.fitted_rows]

        def error(offset: float) -> float:
            columns = np.column_stack([others, np.log(values + offset)])
            return float(np.abs(y - columns @ huber(columns, y)).sum())

        tried = np.geomspace(values[values > 0].min() / 10, values.max(), _OFFSETS)
        return min((float(f"{offset:.1g}") for offset in tried), key=error)

    def _columns(self, terms: Sequence[Term], known: Mapping[str, Floats]) -> Floats:
        return np.column_stack(
            [self._multipliers[t.part] * t.expression.value(known) for t in terms]
        )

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
        """No symbol comes twice, and the tests cover most of the values that it can take."""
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
