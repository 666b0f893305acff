"""A discovered equation. What is printed, stored and used to predict is one and the same text."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats, Range, quiet
from sccdb.zoo.discovery.expression import Expression, parse
from sccdb.zoo.discovery.law import ENERGY, R_KJ_MOL_K
from sccdb.zoo.discovery.symbols import Symbol
from sccdb.zoo.problem import Problem

RESULT = "y"
GAS = {"R": np.asarray(R_KJ_MOL_K)}
_NEAREST = {"/": 0.5, "ln": 1e-3, "sqrt": 0.0}
"""How near zero each argument may come, as a share of the nearest that it is in the domain."""


@dataclass(frozen=True, eq=False)
class Equation:
    symbols: dict[str, Symbol]
    definitions: dict[str, Expression]
    """In order. The last gives the result, or its natural logarithm."""
    logarithmic: bool
    constants: int
    """How many of its numbers were fitted, the equivalent element's included."""

    def __post_init__(self) -> None:
        if list(self.definitions)[-1:] != [RESULT]:
            raise ValueError(f"its last line does not give {RESULT}")
        if np.isnan(self.spans[RESULT]).any():
            raise ValueError("it has a pole inside its domain")

    @property
    def spans(self) -> dict[str, Range]:
        """What each symbol and definition keeps within, over the whole domain."""
        spans = {name: symbol.range for name, symbol in self.symbols.items()}
        spans["R"] = Range(R_KJ_MOL_K, R_KJ_MOL_K)
        for name, expression in self.definitions.items():
            if unknown := sorted(expression.symbols - set(spans)):
                raise ValueError(f"{unknown[0]} is not defined")
            spans[name] = Range(*map(float, expression.bounds(spans)))
        return spans

    def inputs(self, x: pd.DataFrame) -> dict[str, Floats]:
        return {name: symbol.values(x) for name, symbol in self.symbols.items()}

    def solve(self, inputs: Mapping[str, Floats]) -> dict[str, Floats]:
        """The inputs, and every definition's value, with no guard."""
        known = {**inputs, **GAS}
        for name, expression in self.definitions.items():
            known[name] = expression.value(known)
        return known

    @quiet
    def near_poles(self, known: Mapping[str, Floats]) -> dict[str, np.ndarray]:
        """Each divisor, logarithm and root, with the rows that bring it near or past zero."""
        spans = self.spans
        found: dict[str, np.ndarray] = {}
        for node in (node for whole in self.definitions.values() for node in whole.walk()):
            if node.arguments and node.head in _NEAREST:
                argument = node.arguments[-1]
                low, high = argument.bounds(spans)
                side, edge = (1, low) if low >= 0 else (-1, -high)
                near = side * argument.value(known) < _NEAREST[str(node.head)] * edge
                found[str(argument)] = near | found.get(str(argument), False)
        return found

    def _left(self, name: str, logarithm: str) -> str:
        return logarithm if name == RESULT and self.logarithmic else name

    def _shown(self) -> dict[str, Expression]:
        """The result first, as one reads it."""
        *parts, last = self.definitions.items()
        return dict([last, *parts[::-1]])

    @property
    def lines(self) -> list[str]:
        return [f"{self._left(name, 'ln(y)')} = {e}" for name, e in self._shown().items()]

    @property
    def latex(self) -> list[str]:
        names = {
            name: rf"\mathrm{{{name}}}".replace("_", r"\_")
            for name, symbol in self.symbols.items()
            if len(name) > 1 or symbol.feature.endswith("_wt_pct")
        } | {"kappa": r"\kappa"}
        log = r"\ln y"
        return [f"{self._left(name, log)} = {e.latex(names)}" for name, e in self._shown().items()]

    @property
    def latex_block(self) -> str:
        rows = " \\\\\n".join("  " + line.replace(" = ", " &= ", 1) for line in self.latex)
        return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"

    def legend(self, problem: Problem) -> dict[str, str]:
        target = problem.target
        meanings = {RESULT: target.label + f" in {target.unit}" * bool(target.unit)}
        if ENERGY in self.definitions:
            meanings[ENERGY] = f"Activation energy in kJ/mol, with R = {R_KJ_MOL_K:.7g} kJ/(mol K)"
        meanings |= {name: symbol.meaning(problem) for name, symbol in self.symbols.items()}
        return {name: re.sub(r"\s+", " ", text) for name, text in meanings.items()}

    def to_json(self) -> dict[str, Any]:
        return {
            "definitions": {name: str(e) for name, e in self.definitions.items()},
            "logarithmic": self.logarithmic,
            "constants": self.constants,
            "symbols": [asdict(symbol) for symbol in self.symbols.values()],
        }

    @classmethod
    def from_json(cls, state: Mapping[str, Any]) -> Self:
        symbols = {symbol["name"]: Symbol(**symbol) for symbol in state["symbols"]}
        definitions = {name: parse(text) for name, text in state["definitions"].items()}
        return cls(symbols, definitions, state["logarithmic"], state["constants"])
