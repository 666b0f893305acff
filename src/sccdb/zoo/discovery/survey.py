"""The first half of a discovery: which symbols and rows to use, and the equivalent element."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sccdb.errors import DataError, UsageError
from sccdb.physics.base import Floats
from sccdb.schemas.common import ELEMENTS
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.discovery import tclr
from sccdb.zoo.discovery.assembly import Term
from sccdb.zoo.discovery.attribution import Boosting, Shap, best_step
from sccdb.zoo.discovery.equation import GAS
from sccdb.zoo.discovery.equivalent import Partner, equivalent, partners
from sccdb.zoo.discovery.expression import Expression, apply, number
from sccdb.zoo.discovery.law import PREFACTOR, Law
from sccdb.zoo.discovery.scatter import huber, unexplained
from sccdb.zoo.discovery.symbols import element_named, symbols_of

SETTINGS: dict[str, Any] = {
    "base": "",
    "constants": 8,
    "minimum_leaf": tclr.MINIMUM_LEAF,
    "linearity": tclr.LINEARITY,
    "minimum_gain": tclr.MINIMUM_GAIN,
}
_PARTNERS, _OFFSETS = 4, 12
_CLEARLY_LESS = 0.9


class Survey:
    def __init__(self, data: Dataset, settings: Mapping[str, Any], seed: int) -> None:
        self.data, self.problem, self.settings = data, data.problem, {**SETTINGS, **settings}
        self.symbols, self.unusable = symbols_of(self.problem, data.x)
        if not self.symbols:
            reasons = "".join(f" {name}: {why}." for name, why in self.unusable.items())
            raise DataError(f"No feature can enter a formula.{reasons}")
        if len(set(data.fold_group)) < 2:
            raise DataError("A fold leaves one heat with a measured result, too few for a formula.")
        self.law = Law.of(self.problem, self.symbols)
        if self.settings["constants"] < (fewest := len(self.law.multipliers)):
            raise UsageError(f"The law {self.law.expression} takes at least {fewest} constants.")
        self.logarithmic = self.problem.transform != "identity"
        self.y = np.log(data.value) if self.logarithmic else data.value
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

    @cached_property
    def _kept(self) -> dict[str, Floats]:
        return {name: self.values[name][self.fitted_rows] for name in self.selected}

    @cached_property
    def _multipliers(self) -> dict[str, Floats]:
        return {part: column[self.fitted_rows] for part, column in self.multipliers.items()}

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

    @cached_property
    def _plain_shap(self) -> Shap:
        return self._boosting.explain(self.selected, ~self.flagged, {})

    @cached_property
    def shap(self) -> Shap:
        """Of plain trees, as in the paper, unless others give a clearly better equivalent.

        Where temperature rules, plain trees credit part of its effect to the elements. Trees that
        start from the kinetic law do not.
        """
        plain, slopes = self._plain_shap, list(self.multipliers.values())[1:]
        if not (self.law.symbols and self.base and self._other_elements):
            return plain
        lines = dict(zip(self.law.symbols, slopes, strict=True))
        lawful = self._boosting.explain(self.selected, ~self.flagged, lines)
        return lawful if self._left_by(lawful) < _CLEARLY_LESS * self._left_by(plain) else plain

    def _left_by(self, shap: Shap) -> float:
        """The variance that the law and this equivalent element leave unexplained."""
        x = equivalent(str(self.base), self._partners(shap)).value(self._kept)
        columns = np.column_stack([self._columns(self._given, self._kept), x])
        return float(unexplained(self.y[self.fitted_rows], columns).var())

    @cached_property
    def base(self) -> str | None:
        """The element asked for; else chromium; else the one that matters most."""
        if self._wanted in self.elements or self.settings["base"]:
            return self._wanted if self._wanted in self.elements else None
        chosen = (name for name in self.elements if name in self.selected)
        return max(
            chosen, key=lambda name: np.abs(self._plain_shap.total(name)).mean(), default=None
        )

    @property
    def _other_elements(self) -> list[str]:
        return [name for name in self.elements if name in self.selected and name != self.base]

    def _partners(self, shap: Shap) -> list[Partner]:
        return partners(shap, self.values, str(self.base), self._other_elements)[:_PARTNERS]

    @cached_property
    def partners(self) -> list[Partner]:
        return self._partners(self.shap) if self.base and self._other_elements else []

    @cached_property
    def equivalent(self) -> Expression | None:
        return equivalent(self.base, self.partners) if self.base and self.partners else None
