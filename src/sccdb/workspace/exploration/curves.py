"""Published curves to lay over a plot, each at stated conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.workspace.exploration.view import View
from sccdb.zoo.dataset import numbers
from sccdb.zoo.problem import Variable
from sccdb.zoo.published import PUBLISHED, PublishedCurve, PublishedFormula, published_model

Published = PublishedCurve | PublishedFormula


@dataclass(frozen=True, eq=False)
class Overlay:
    name: str
    title: str
    applies_to: str
    standing: str
    conditions: dict[Variable, float]
    """What is held fixed. NaN where neither the tests nor the caller gave a value."""
    x: Floats
    lines: dict[int | None, Floats]
    """By percentile, where it has any."""
    in_domain: np.ndarray
    fault: str
    """Why nothing can be drawn, if so."""


def available(view: View, x: str, y: str) -> list[str]:
    """The curves that give y, depend on x, and are meant for the metal and water of some test."""
    if view.kind is None or any(
        name not in view.kind.columns
        or view.variables[name] != Variable.of(view.kind.columns[name])
        for name in (x, y)
    ):
        return []
    return [
        model.name
        for model in map(published_model, PUBLISHED)
        if model.problem.target.name == y and x in model.problem.names and _meant(model, view).any()
    ]


def _meant(model: Published, view: View) -> np.ndarray:
    terms = (
        model.meant_for if isinstance(model, PublishedCurve) else {"alloy_family": [model.family]}
    )
    meant = np.ones(len(view.rows), bool)
    for name in set(terms) & set(view.rows):
        meant &= (view.rows[name].isin(terms[name]) | view.rows[name].isna()).to_numpy()
    return meant


def typical_conditions(view: View, name: str, x: str) -> dict[Variable, float]:
    """What a curve must hold fixed, each at the median of the tests that the curve is meant for."""
    model = published_model(name)
    inputs = {feature.name: feature for feature in model.problem.features}
    # NUREG-0313 does not depend on temperature, but holds only near one.
    declared = model.problem.kind.columns
    inputs |= {n: Variable.of(declared[n]) for n in model.card["domain"] if n not in inputs}
    meant = _meant(model, view)
    return {v: _typical(numbers(view.rows, n)[meant]) for n, v in inputs.items() if n != x}


def overlay(view: View, name: str, x: str, grid: Floats, given: Mapping[str, float]) -> Overlay:
    model = published_model(name)
    card, typical = model.card, typical_conditions(view, name, x)
    conditions = {variable: given.get(variable.name, value) for variable, value in typical.items()}
    rows = pd.DataFrame({x: grid, **{v.name: value for v, value in conditions.items()}})
    answer = model.predict(rows)
    lines: dict[int | None, Floats] = {card["percentile"]: numbers(answer, card["target"])}
    if isinstance(model, PublishedCurve):
        lines = {p: model.rate(rows, p) for p in model.curve.percentiles} or lines
    lines = {p: np.where(line > 0, line, np.nan) for p, line in lines.items()}
    return Overlay(
        name,
        card["title"],
        card["applies_to"],
        _standing(card["standing"], card["percentiles"]),
        conditions,
        grid,
        lines,
        answer["in_domain"].to_numpy(bool),
        _fault(conditions, list(lines.values()), answer["reason"].iloc[len(grid) // 2]),
    )


def _typical(values: Floats) -> float:
    """A tested value, to three figures, so that the conditions stated are those drawn."""
    known = values[np.isfinite(values)]
    return float(f"{np.quantile(known, 0.5, method='lower'):.3g}") if len(known) else np.nan


def _standing(whole: str, by_percentile: Mapping[str, str]) -> str:
    others = (f"{p}th percentile {own}" for p, own in by_percentile.items() if own != whole)
    return ", ".join([whole, *others])


def _fault(conditions: Mapping[Variable, float], lines: Sequence[Floats], reason: str) -> str:
    if np.isfinite(lines).any():
        return ""
    blank = [variable.label for variable, value in conditions.items() if np.isnan(value)]
    return f"it needs a value for {', '.join(blank)}" if blank else reason or "it is zero here"
