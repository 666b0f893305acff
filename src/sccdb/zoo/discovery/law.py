"""The kinetic law that every equation is built on: ln y = a − Q/(R T) + m ln t."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from sccdb.physics.base import GAS_CONSTANT_J_MOL_K, Floats
from sccdb.schemas.kind import Form
from sccdb.zoo.discovery.expression import Expression, number, parse
from sccdb.zoo.discovery.symbols import TEMPERATURE, TIME, Symbol
from sccdb.zoo.problem import Problem

R_KJ_MOL_K = GAS_CONSTANT_J_MOL_K / 1000
PREFACTOR, ENERGY, EXPONENT = "a", "Q", "m"


@dataclass(frozen=True)
class Law:
    """A target that is not modelled by its logarithm has neither Q nor m: it is `a` alone."""

    temperature: str | None
    driver: str | None
    """What m is the exponent of: time, or else the load that defines a test, such as K."""
    expected: dict[str, Form]
    """The other symbols that the kind's physics puts in `a`, and how."""

    @classmethod
    def of(cls, problem: Problem, symbols: Mapping[str, Symbol]) -> Self:
        by_feature, kind = {s.feature: s for s in symbols.values()}, problem.kind
        kinetic = problem.transform != "identity"
        positive = {name: s.name for name, s in by_feature.items() if s.low > 0 and kinetic}
        loads = [name for name, form in kind.trend if form == "log" and name in kind.essential]
        driver = next((positive[name] for name in (TIME, *loads[:1]) if name in positive), None)
        temperature = positive.get(TEMPERATURE)
        expected = {
            symbol.name: form
            for name, form in kind.trend
            if (symbol := by_feature.get(name))
            and symbol.low >= 0
            and symbol.name not in (temperature, driver)
        }
        return cls(temperature, driver, expected)

    @property
    def symbols(self) -> list[str]:
        return [name for name in (self.temperature, self.driver) if name]

    @property
    def multipliers(self) -> dict[str, Expression]:
        """What each of a, Q and m is multiplied by."""
        found = {PREFACTOR: number(1)}
        if self.temperature:
            found[ENERGY] = parse(f"-1/(R*{self.temperature})")
        if self.driver:
            found[EXPONENT] = parse(f"ln({self.driver})")
        return found

    def columns(self, known: Mapping[str, Floats], rows: int) -> dict[str, Floats]:
        return {part: e.value(known) * np.ones(rows) for part, e in self.multipliers.items()}

    @property
    def expression(self) -> Expression:
        thermal = f" - {ENERGY}/(R*{self.temperature})" * bool(self.temperature)
        return parse(PREFACTOR + thermal + f" + {EXPONENT}*ln({self.driver})" * bool(self.driver))
