"""The time for a crack to reach a depth, from a table of K against depth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.etl.findings import summarise
from sccdb.physics.base import Floats
from sccdb.schemas import KINDS, Column, units
from sccdb.workspace.conditions import Conditions, read_conditions
from sccdb.workspace.known import match_heats
from sccdb.workspace.predictor import Predictor, Table
from sccdb.workspace.results import Assessment
from sccdb.zoo import life
from sccdb.zoo.model import quantile_columns
from sccdb.zoo.published import PublishedCurve

USUAL_QUANTILES = (0.5, 0.75, 0.95)
_DEPTH, _K, _RATE = "depth_mm", "k_mpa_sqrt_m", "cgr_mm_s"
_TESTS = KINDS["crack_growth"]
_PROFILE = replace(
    _TESTS,
    own=(
        Column(
            _DEPTH, "Crack depth", "Depth of the crack.", units.length("mm"), (0, 2000),
            "depth | a | flaw depth | crack length | crack size | flaw size",
        ),
        # Residual stress can close a crack, so K may be zero or less.
        replace(_TESTS.columns[_K], limits=(-500, 500), usual=None),
        *(column for column in _TESTS.own if column.name not in (_K, "crack_length_mm")),
    ),
    orders=(),
    defining=(_DEPTH, _K),
)  # fmt: skip


@dataclass
class _Profile:
    """A model's answers at any depth."""

    model: Predictor
    rows: pd.DataFrame
    imputed: Floats
    threshold: float
    known: pd.DataFrame | None

    def at(self, depth: Floats, level: float | None) -> pd.DataFrame:
        knots = self.rows[_DEPTH].to_numpy()
        rows = life.conditions_at(self.rows, knots, depth)
        k = rows[_K].to_numpy()
        opened = rows.assign(**{_K: np.maximum(k, _TESTS.columns[_K].limits[0])})
        levels = [] if level is None else [level]
        imputed = self.imputed[np.searchsorted(knots, depth, side="right") - 1]
        answer = self.model.core.predict(opened, levels, self.known, imputed)
        rate = answer[next(iter(quantile_columns(levels)), _RATE)].to_numpy()
        rate = np.where(k > self.threshold, rate, 0)
        if (unknown := ~np.isfinite(rate)).any():
            raise DataError(f"{self.model.name} gives no rate at {depth[unknown][0]:.4g} mm.")
        answer.loc[k <= 0, ["in_domain", "reason"]] = [False, "K is not above zero: a closed crack"]
        return answer[["in_domain", "reason"]].assign(**{_DEPTH: depth, _K: k, _RATE: rate})

    def rate(self, depth: Floats, level: float | None) -> Floats:
        return self.at(depth, level)[_RATE].to_numpy()


def assess(
    model: Predictor,
    table: Table,
    start: str | float | None,
    limit: str | float | None,
    threshold: str | float | None,
    quantiles: Sequence[float],
    known: Table | None = None,
    **reading: Any,
) -> Assessment:
    """`known` holds rates already measured on the crack's heat, as for `predict`."""
    if model.problem.target.name != _RATE:
        raise UsageError(
            f"{model.name} predicts {model.problem.target.name}, not a crack growth rate. "
            "`scc models` lists the published curves and your own models."
        )
    conditions = model.read(table, kind=_PROFILE, **reading)
    rows, depths = conditions.rows, _depths(conditions)
    first, last = _span(depths, start, limit)
    assumed, imputed = model.assumptions(conditions)
    k_th = 0.0 if threshold is None else _quantity(threshold, _K, "threshold")
    if k_th < 0:
        raise UsageError("The threshold cannot be below zero.")
    tests = None
    if known is not None:
        if not model.core.uses_known:
            raise UsageError(f"{model.name} cannot use known results. Train with --model heatwise.")
        rows, tests = match_heats(model.problem, rows, model.read(known, results=True).rows)
    profile = _Profile(model, rows, imputed, k_th, tests)
    result = Assessment(
        subject=model.name, simulated=model.simulated, start_mm=first, limit_mm=last
    )
    result.notes += summarise(conditions.warnings)
    if tests is not None:
        result.notes.append(
            f"Results measured on this heat that the rates allow for: {len(tests)}."
        )
    knots = np.unique(np.clip(depths, first, last))
    lives, paths = [], []
    for name, level in _curves(model, quantiles, result.notes).items():
        growth = life.grow(partial(profile.rate, level=level), knots)
        years = growth.time_s / life.SECONDS_A_YEAR
        path = profile.at(growth.depth_mm, level).assign(curve=name, time_years=years)
        outside = np.diff(growth.depth_mm) @ ~path["in_domain"].to_numpy()[1:]
        stopped = "arrests" if len(path) > 1 else "does not grow"
        lives.append(
            {
                "curve": name,
                "outcome": stopped if growth.arrested else "reaches the limit",
                "years_to_limit": np.nan if growth.arrested else years[-1],
                "final_depth_mm": growth.depth_mm[-1],
                "in_domain": bool(path["in_domain"].all()),
                "extrapolated_mm": float(outside),
            }
        )
        paths.append(path[["curve", "time_years", _DEPTH, _K, _RATE, "in_domain", "reason"]])
    result.add("lives", pd.DataFrame(lives))
    result.add("path", pd.concat(paths, ignore_index=True))
    verdicts = profile.at(depths, level).set_axis(rows.index)[["in_domain", "reason"]]
    used = rows[list(dict.fromkeys([_DEPTH, _K, *model.problem.names]))].join(verdicts)
    result.add("conditions", used.assign(assumed=assumed).rename_axis("row").reset_index())
    result.notes += _remarks(result, paths[-1], growth.arrested, assumed, model)
    return result


def _depths(conditions: Conditions) -> Floats:
    rows, records = conditions.rows, conditions.records
    for name in (_DEPTH, _K):
        vague = records.of_rule(name, lambda rule: rule.qualifier in ("<", ">", "range"))
        if len(bad := rows.index[rows[name].isna() | vague]):
            raise DataError(
                f"Row {bad[0]} has no plain number for {name}. The table needs a depth and a K in "
                "every row, under headers such as 'Depth (mm)' and 'K (MPa√m)'."
            )
    depths = rows[_DEPTH].to_numpy()
    if len(depths) < 2:
        raise DataError("The table needs K at two depths or more.")
    if len(back := np.flatnonzero(np.diff(depths) <= 0)):
        raise DataError(
            f"Depths must rise down the table, and row {rows.index[back[0] + 1]}'s does not."
        )
    return depths


def _quantity(given: str | float, name: str, option: str) -> float:
    """Text must name its unit, since the table's may differ from ours. A number is in ours."""
    column = _PROFILE.columns[name]
    fault = UsageError(f"Give the {option} as a number with its unit, such as '10 {column.unit}'.")
    if isinstance(given, str) and not any(map(str.isalpha, given)):
        raise fault
    try:
        found = read_conditions(pd.DataFrame({name: [given]}), _PROFILE, None)
    except DataError as error:
        raise fault from error
    rule = found.records.rule(name, 0)
    if np.isnan(value := float(found.rows[name].iloc[0])) or (rule and rule.qualifier):
        raise fault
    return value


def _span(
    depths: Floats, start: str | float | None, limit: str | float | None
) -> tuple[float, float]:
    first = float(depths[0]) if start is None else _quantity(start, _DEPTH, "start")
    last = float(depths[-1]) if limit is None else _quantity(limit, _DEPTH, "limit")
    if not depths[0] <= first < last <= depths[-1]:
        raise UsageError(
            f"Cannot grow a crack from {first:g} to {last:g} mm: the start must come before the "
            f"limit, and the table gives K only from {depths[0]:g} to {depths[-1]:g} mm."
        )
    return first, last


def _curves(model: Predictor, asked: Sequence[float], notes: list[str]) -> dict[str, float | None]:
    levels: Sequence[float] = asked or USUAL_QUANTILES
    if isinstance(model.core, PublishedCurve):
        curve = model.core.curve
        standing = ", ".join(f"{p}th percentile {s}" for p, s in curve.percentiles.items())
        notes.append(
            f"{curve.title} is for {curve.applies_to}. Check its constants against "
            f"{curve.citation} ({standing or curve.standing})."
        )
        levels = asked or [percentile / 100 for percentile in curve.percentiles]
    named = {"median" if q == 0.5 else f"{100 * q:g}th percentile": q for q in sorted(levels)}
    return {**named} or {"as published": None}


def _remarks(
    result: Assessment, path: pd.DataFrame, arrested: bool, assumed: list[str], model: Predictor
) -> list[str]:
    remarks = []
    if arrested:
        depth, k = path[[_DEPTH, _K]].iloc[-1]
        remarks.append(
            f"The crack stops at {depth:.4g} mm, where K is {k:z.1f} MPa√m and the rate is zero, "
            "so it never reaches the limit. That rests on the threshold, and on K being right."
        )
    used = result.tables["conditions"]
    outside = used[~used["in_domain"] & used[_DEPTH].between(*path[_DEPTH].iloc[[0, -1]])]
    if len(outside) or not result.lives["in_domain"].all():
        remarks.append(
            f"Part of the path is outside the domain of {model.name}: it is extrapolated."
        )
        far = path.loc[(~path["in_domain"])[::-1].idxmax()]
        remarks += [
            f"  Row {row} ({depth:g} mm): {reason}"
            for row, depth, reason in outside[["row", _DEPTH, "reason"]].itertuples(index=False)
        ] or [f"  At {far[_DEPTH]:.4g} mm: {far['reason']}"]
    if said := dict.fromkeys(part for row in assumed for part in row.split("; ") if part):
        remarks.append(f"Assumed: {'; '.join(said)}.")
    return remarks
