"""A discovered equation as a model of the zoo."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.physics.base import Floats, quiet
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.discovery.equation import RESULT, Equation
from sccdb.zoo.discovery.pipeline import Discovery
from sccdb.zoo.discovery.survey import SETTINGS
from sccdb.zoo.discovery.symbols import STORED_EQUIVALENT, element_named, takes_stored_equivalent
from sccdb.zoo.distribution import Normal
from sccdb.zoo.estimator import Estimator, read_json, write_json
from sccdb.zoo.problem import Problem
from sccdb.zoo.scale import Scale

FORMAT = 1
FILE = "formula.json"
_BACKGROUND_ROWS = 16
# In standard deviations of the response.
_RUNAWAY, _DOUBT_WHEN_HELD = 10.0, 2.0
_HELD = ", so the answer is that at the edge of the training ranges, and is no estimate"


class Formula(Estimator):
    """A short kinetic equation, found by SHAP, TCLR trees and SISSO."""

    one_core = True
    defaults: ClassVar[dict[str, Any]] = SETTINGS
    can_be_zero: ClassVar[tuple[str, ...]] = ("minimum_gain",)
    at_most: ClassVar[dict[str, float]] = {"constants": 12, "linearity": 1, "minimum_gain": 1}

    def __init__(
        self, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(problem, seed, settings)
        if (base := self.settings["base"]) and element_named(base).name not in problem.names:
            name = element_named(base).name
            raise UsageError(f"{base} cannot be the base element: {name} is not a feature.")
        if self.settings["minimum_leaf"] < 3:
            raise UsageError("The setting minimum_leaf is at least 3: any two points are in line.")

    def fit(self, data: Dataset) -> None:
        self.discovery = found = Discovery(data, self.settings, self.seed)
        self.equation, self.scale = found.equation, data.scale
        inputs = self.equation.inputs(data.x)
        fitted = self.equation.solve(inputs)[RESULT] * np.ones(len(data))
        self.deviation = float(found.y.std()) or 1.0
        self.error = max(float(np.sqrt(np.mean((found.y - fitted) ** 2))), 1e-6 * self.deviation)
        parts = np.array_split(np.argsort(fitted, kind="stable"), min(_BACKGROUND_ROWS, len(data)))
        self.background = {n: v[[p[len(p) // 2] for p in parts]] for n, v in inputs.items()}
        self.law_symbols = found.law.symbols
        self.history = {
            "rows flagged at 3σ, and not fitted": int(found.flagged.sum()),
            "symbols kept by backward selection": found.selected,
            "equivalent element": found.equivalent and str(found.equivalent),
            **{f"not used, {name}": why for name, why in found.unusable.items()},
        }

    @quiet
    def _answer(self, inputs: Mapping[str, Floats]) -> tuple[Floats, Floats, dict[str, np.ndarray]]:
        """The response, its standard deviation, and the rows that were held back, by reason."""
        equation = self.equation
        inside = {name: np.clip(inputs[name], *s.range) for name, s in equation.symbols.items()}
        known, edge = equation.solve(inputs), equation.solve(inside)[RESULT]
        # The law is trusted beyond the tests. A discovered term is in doubt by what it adds there.
        lawful = equation.solve(inside | {name: inputs[name] for name in self.law_symbols})
        beyond = np.abs(known[RESULT] - lawful[RESULT])
        faults = {
            f"near the formula's pole at {divisor} = 0{_HELD}": rows
            for divisor, rows in equation.near_poles(known).items()
        }
        near = np.any([rows * np.ones_like(edge, bool) for rows in faults.values()], axis=0)
        wild = ~(beyond <= _RUNAWAY * self.deviation) | ~(np.abs(known[RESULT] - edge) < 1e100)
        held = near | wild
        doubt = np.where(held, _DOUBT_WHEN_HELD * self.deviation, beyond / 2)
        faults[f"the formula runs away here{_HELD}"] = wild & ~near
        return np.where(held, edge, known[RESULT]), np.hypot(self.error, doubt), faults

    @quiet
    def _on_scale(self, response: Floats) -> Floats:
        if not self.equation.logarithmic:
            return response
        return self.scale.forward(np.exp(np.clip(response, -300, 300)))

    def predict(self, x: pd.DataFrame) -> Normal:
        middle, doubt, _ = self._answer(self.equation.inputs(x))
        median, low, high = (
            self._on_scale(middle + n * doubt * np.ones(len(x))) for n in (0, -1, 1)
        )
        return Normal(median, np.maximum((high - low) / 2, np.finfo(float).tiny))

    def ignored(self) -> list[str]:
        used = {symbol.feature for symbol in self.equation.symbols.values()}
        return [name for name in self.problem.names if name not in used]

    def cautions(self, x: pd.DataFrame) -> dict[str, np.ndarray]:
        faults = self._answer(self.equation.inputs(x))[2]
        return {reason: np.broadcast_to(rows, len(x)) for reason, rows in faults.items()}

    def contributions(self, x: pd.DataFrame) -> Floats:
        """Over every coalition of the equation's few features, so all others get exactly zero."""
        symbols, inputs = self.equation.symbols, self.equation.inputs(x)
        players = sorted({self.problem.names.index(s.feature) for s in symbols.values()})
        parts = np.zeros((len(x), len(self.problem.names) + 1))
        for coalition in range(2 ** len(players)):
            present = [p for bit, p in enumerate(players) if coalition >> bit & 1]
            features = {self.problem.names[player] for player in present}
            mixed = {
                name: inputs[name][:, None]
                if s.feature in features
                else self.background[name][None]
                for name, s in symbols.items()
            }
            mixed = dict(zip(mixed, np.broadcast_arrays(*mixed.values()), strict=True))
            worth = np.atleast_2d(self._on_scale(self._answer(mixed)[0])).mean(axis=1)
            parts[:, -1] += worth * (not present)
            for player in players:
                ways = len(players) * math.comb(
                    len(players) - 1, len(present) - (player in present)
                )
                parts[:, player] += worth / (ways if player in present else -ways)
        return parts

    def facts(self) -> dict[str, Any]:
        return {"fitted constants": self.equation.constants, **self.history}

    def remarks(self) -> list[str]:
        equation, legend = self.equation, self.equation.legend(self.problem)
        blocks = ("\n".join(equation.lines), equation.latex_block)
        text, latex = (textwrap.indent(block, "    ") for block in blocks)
        return [
            f"The equation, with {equation.constants} fitted constants:",
            text,
            "\n".join(f"- {name}: {meaning}" for name, meaning in legend.items()),
            "In LaTeX:",
            latex,
            *warnings(self.problem),
        ]

    def save(self, folder: Path) -> None:
        own = ("error", "deviation", "law_symbols", "background", "history")
        state = {"format": FORMAT, **self.equation.to_json(), "scale": asdict(self.scale)}
        write_json(folder / FILE, state | {name: getattr(self, name) for name in own})

    def load(self, folder: Path) -> None:
        try:
            state = read_json(folder / FILE)
            if state["format"] > FORMAT:
                raise DataError(f"The formula in {folder} is from a newer sccdb. Upgrade.")
            self.equation, self.scale = Equation.from_json(state), Scale(**state["scale"])
            self.error, self.deviation = float(state["error"]), float(state["deviation"])
            self.law_symbols, self.history = state["law_symbols"], state["history"]
            self.background = {n: np.array(state["background"][n]) for n in self.equation.symbols}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DataError(f"The formula in {folder} is damaged: {error}.") from error


def warnings(problem: Problem) -> list[str]:
    """Whatever makes the scores less than they seem."""
    if not takes_stored_equivalent(problem):
        return []
    return [
        f"{STORED_EQUIVALENT} is offered to the formula. Its four published coefficients are not "
        "counted, and were fitted on scw-oxidation-cao2022: on that source's tests, these scores "
        "are not those of unseen heats."
    ]
