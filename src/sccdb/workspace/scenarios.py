"""Many questions to a network at once: a table of scenarios, or every cell of a map."""

import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.etl.headers import meanings
from sccdb.workspace.evidence import Evidence, Reading
from sccdb.workspace.results import Inferred

if TYPE_CHECKING:
    from sccdb.workspace.screening import Screening

MOST_SCENARIOS = 5000


def _changes(case: Evidence, stated: Evidence) -> Evidence:
    """Each part of a scenario is read with the stated values, so that others can be derived."""
    return {name: finding for name, finding in case.items() if stated.get(name) != finding}


def add_scenarios(
    screening: "Screening",
    result: Inferred,
    stated: Evidence,
    points: Mapping[str, object],
    vary: Mapping[str, Sequence[Any]],
    table: str | Path | pd.DataFrame | None,
    options: Mapping[str, Any],
) -> tuple[list[Evidence], list[Reading]]:
    """Each row of the table with every combination of `vary`.

    Returns the scenarios, and what was read to make them.
    """
    for name, values in vary.items():
        if isinstance(values, str) or not np.iterable(values) or len(values) < 2:
            raise UsageError(f"To vary {name}, give two values or more: '{name}=A; B'.")
    readings = [] if table is None else [screening.reader.table(table, points, **options)]
    readings += [screening.reader.typed({name: list(vary[name])}, points) for name in vary]
    if not 0 < (count := math.prod(len(one.cases) for one in readings)) <= MOST_SCENARIOS:
        raise UsageError(f"That makes {count} scenarios. Ask for 1 to {MOST_SCENARIOS}.")
    stated_in = [
        {name for case in one.cases for name in _changes(case, stated)} for one in readings
    ]
    if table is not None and not any(readings[0].cases):
        raise UsageError(
            "The table of scenarios has no condition that this model knows. Say what its headers "
            "mean with --column 'HEADER=column'."
        )
    for name, one in zip(vary, readings[table is not None :], strict=True):
        if one.spare - one.sources - set(points):
            raise UsageError(
                f"No input of the model follows from {name} alone, so varying it changes nothing. "
                "Give what goes with it as one value, or list both in a table of scenarios."
            )
    for first, second in itertools.combinations(stated_in, 2):
        if twice := sorted(first & second - {"alloy_family"}):
            raise UsageError(f"{twice[0]} is varied twice. Keep one of them.")
    result.notes += [note for one in readings for note in one.notes]
    cases = []
    for parts in itertools.product(*(one.cases for one in readings)):
        changes = {n: f for part in parts for n, f in _changes(part, stated).items()}
        cases.append(screening.completed(stated | changes, result.notes))
    words = pd.DataFrame(map(screening.words, cases), index=range(count))
    order = dict.fromkeys(name for one in readings for case in one.cases for name in case)
    result.varied = [
        name
        for name in dict.fromkeys([*order, *words])
        if name in words and (words[name] != result.given.get(name)).any()
    ]
    shown = words[result.varied]
    if table is not None:
        names = readings[0].labels
        if len(names.columns):
            result.notes.append(f"Only labels, not conditions: {', '.join(map(str, names))}.")
        names = names.iloc[np.arange(count) // (count // len(names))]
        named = names.reset_index(drop=True).assign(row=names.index.to_flat_index())
        shown = named[["row", *named.columns.drop("row")]].join(shown)
    answers = screening.answers(cases).dropna(axis=1, how="all")
    result.add("scenarios", shown.drop(columns=list(answers), errors="ignore").join(answers))
    return cases, readings


def _node_named(screening: "Screening", text: str, nodes: Sequence[str]) -> str:
    """By any name that evidence may have. What names no node is left as it is."""
    meant = (meaning.column.name for meaning in meanings([text], screening.reader.kind))
    return next((name for name in (text, *meant) if name in nodes), text)


def add_map(screening: "Screening", result: Inferred, axes: Sequence[str]) -> None:
    """Every cell of two nodes, under the rest of the evidence."""
    binned = [name for name, node in screening.network.nodes.items() if node.edges]
    axes = [_node_named(screening, axis, binned) for axis in axes]
    if len(axes) != 2 or len(set(axes) & set(binned)) != 2:
        raise UsageError(
            f"Cannot map {' and '.join(axes)}. Name two of these with --axes: {', '.join(binned)}."
        )
    if not result.outcomes:
        raise UsageError("Every outcome is given, so there is no risk to map.")
    rest = {name: finding for name, finding in result.evidence.items() if name not in axes}
    cells = list(itertools.product(*(screening.network.nodes[name].bins for name in axes)))
    table = screening.answers([rest | dict(zip(axes, cell, strict=True)) for cell in cells])
    ends = [f"{name}_{end}" for name in axes for end in ("low", "high")]
    corners = pd.DataFrame(np.reshape(cells, (-1, 4)), columns=ends)
    tests = screening.rows[screening.neighbours.near(rest)].dropna(subset=list(axes))
    across, up = (screening.network.nodes[name] for name in axes)
    inside = across.codes(tests[across.name]) * len(up) + up.codes(tests[up.name])
    for outcome in result.outcomes:
        reported = inside[tests[outcome].notna().to_numpy()]
        corners[f"{outcome}_tests"] = np.bincount(reported, minlength=len(cells))
    result.map_axes = across.name, up.name
    result.add("map", corners.join(table.dropna(axis=1, how="all")))
    result.add("map_tests", tests[["record_id", *axes, *result.outcomes]].reset_index(drop=True))
