"""Where a view's values are missing or imputed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sccdb.workspace.exploration.view import View
from sccdb.workspace.results import Result
from sccdb.zoo.problem import Variable

_IDENTITY = ("alloy", "heat_label", "laboratory")
_MOST_GROUPS = 12


@dataclass(kw_only=True, eq=False)
class Coverage(Result):
    """`tables["coverage"]` counts each column's tests as known, imputed or missing.
    `tables["groups"]` does so for each of the largest groups, if there are several."""

    tests: int
    by: Variable | None


def coverage(view: View, by: str | None = "source_id", every_column: bool = False) -> Coverage:
    """Of the results and what models use, or else of every column that has any value. A result
    given as a word, such as "no growth", is known."""
    grouping = view.variables.get(by or "")
    result = Coverage(
        subject=view.name, simulated=view.simulated, tests=len(view.rows), by=grouping
    )
    result.notes += view.notes
    columns = _columns(view, every_column)
    imputed = pd.DataFrame({v.name: view.imputed(v.name) for v in columns})
    present = pd.DataFrame({v.name: _present(view, v.name) for v in columns})

    def counts(which: np.ndarray) -> pd.DataFrame:
        there, guessed = present[which].sum(), (imputed & present)[which].sum()
        return pd.DataFrame(
            {
                "column": [variable.name for variable in columns],
                "label": [variable.label for variable in columns],
                "known": (there - guessed).to_numpy(),
                "imputed": guessed.to_numpy(),
                "missing": which.sum() - there.to_numpy(),
            }
        )

    result.add("coverage", counts(np.ones(len(view.rows), bool)))
    if grouping and len(sizes := (words := view.words(grouping.name)).value_counts()) > 1:
        largest = sorted(sizes.index[:_MOST_GROUPS])
        parts = [counts((words == word).to_numpy()).assign(group=word) for word in largest]
        result.add("groups", pd.concat(parts, ignore_index=True))
        if len(sizes) > _MOST_GROUPS:
            result.notes.append(f"The {_MOST_GROUPS} largest of {len(sizes):,} groups are shown.")
    return result


def _present(view: View, name: str) -> np.ndarray:
    return view.rows.filter([name, f"{name}_outcome"]).notna().any(axis="columns").to_numpy()


def _columns(view: View, every_column: bool) -> list[Variable]:
    kind = view.kind
    if kind is None:
        return list(view.variables.values())
    tasks = (view.task,) if view.task else kind.tasks
    results = [view.task.target] if view.task else [result.name for result in kind.results]
    names = [*results, *_IDENTITY, *(name for task in tasks for name in task.features)]
    if every_column:
        declared = (c for c in kind.columns.values() if c.role != "aftermath")
        names += [column.name for column in declared if column.name in view.variables]
    return [view.variables.get(n) or Variable.of(kind.columns[n]) for n in dict.fromkeys(names)]
