"""One test with some inputs changed, and whatever is derived from them computed afresh."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.schemas import Kind
from sccdb.schemas.common import ELEMENTS
from sccdb.workspace.conditions import Conditions, behind, read_conditions
from sccdb.workspace.predictor import Predictor
from sccdb.zoo import folder
from sccdb.zoo.problem import Variable

POINTS = {1: 41, 2: 21}
"""Along each axis, by the number of variables."""
_OVERFULL = "the composition would add up to more than 100 wt%"
_IRON, _NICKEL = "fe_wt_pct", "ni_wt_pct"
# These describe the test and feed no feature, but a changed input could contradict them.
_BYSTANDERS = (_IRON, "tensile_strength_mpa", "laboratory", "reference", "doi")


def inputs_of(kind: Kind, features: Sequence[str]) -> list[str]:
    return [
        name
        for name, column in kind.columns.items()
        if column.role in ("input", "label")
        and not column.computed
        and (name in features or name not in _BYSTANDERS)
    ]


class Variation:
    def __init__(self, model: Predictor, test: pd.DataFrame) -> None:
        """`test` is one complete row."""
        self.model, self.kind, self.features = model, model.problem.kind, model.problem.names
        self.test = test.reset_index(drop=True)
        self.stated = self.test.filter(inputs_of(self.kind, self.features)).dropna(axis=1)
        self.analysis = self.test[list(ELEMENTS)].iloc[0].astype(float).fillna(0)
        # To learn what each value follows from, blank it and see how the reader fills it.
        names = list(self.stated)
        trials = self.stated.loc[[0] * len(names)].reset_index(drop=True)
        found = self._read(trials.astype(object).mask(np.eye(len(names), dtype=bool)))
        self.sources: dict[str, set[str]] = {}
        self.measured: set[str] = set()
        for row, name in enumerate(names):
            rule, again = found.records.rule(name, row), found.rows[name].iloc[row]
            if rule is None or pd.isna(again):
                continue
            same = _same(again, self.stated[name].iloc[0])
            # An assumed trace of hydrogen, say, stays as it is while oxygen changes.
            if name in self.features or (same and rule.origin == "derived"):
                self.sources[name] = behind(found.records, name, row)
                self.measured |= set() if same else {name}

    def _read(
        self, rows: pd.DataFrame, constants: Mapping[str, object] | None = None
    ) -> Conditions:
        imputers = self.model.path and self.model.path / folder.IMPUTERS
        family = self.model.core.family
        return read_conditions(rows, self.kind, imputers, family=family, constants=constants)

    def followers(self, changed: Sequence[str]) -> set[str]:
        moved = set(changed)
        while more := {name for name, inputs in self.sources.items() if inputs & moved} - moved:
            moved |= more
        return moved - set(changed)

    def rows(self, changes: pd.DataFrame) -> pd.DataFrame:
        """A complete row for each row of `changes`."""
        changes = self._balanced(changes)
        given = self.stated.drop(
            columns=[*self.followers(list(changes)), *changes], errors="ignore"
        )
        readable = changes.filter(inputs_of(self.kind, list(changes)))
        rows = self._read(
            given.merge(readable, how="cross") if len(readable.columns) else given
        ).rows
        rows = rows if len(readable.columns) else rows.loc[[0] * len(changes)]
        own = {
            name: self.test[name].iloc[0] for name in self.features if name not in self.kind.columns
        }
        return rows.reset_index(drop=True).assign(**own | dict(changes.items()))

    def _balanced(self, changes: pd.DataFrame) -> pd.DataFrame:
        """The base metal makes room for a changed element. Iron and nickel do so for each other."""
        nickel_base = self.analysis[_NICKEL] > 100 - self.analysis.drop(_IRON).sum()
        bases = (_NICKEL, _IRON) if nickel_base else (_IRON, _NICKEL)
        balance = next((name for name in bases if name not in changes), "")
        elements = [name for name in changes if name in ELEMENTS]
        if not elements or balance not in self.stated:
            return changes
        added = (changes[elements] - self.analysis[elements]).sum(axis=1)
        return changes.assign(**{balance: (self.analysis[balance] - added).clip(lower=0)})

    def _possible(self, changes: pd.DataFrame) -> pd.Series:
        """Where the composition adds up to no more than the whole, or than the test's own."""
        changed = self._balanced(changes).filter(ELEMENTS)
        rest = self.stated.filter(ELEMENTS).drop(columns=list(changed), errors="ignore")
        return (
            changed.sum(axis=1) + rest.to_numpy(float).sum() < max(self.analysis.sum(), 100) + 0.01
        )

    def values(self, name: str, texts: Sequence[object]) -> list[object]:
        """As the reader takes them, so with units."""
        if name in inputs_of(self.kind, [name]):
            found = self._read(pd.DataFrame({name: texts})).rows[name]
        else:
            found = pd.to_numeric(pd.Series(texts), errors="coerce")
        if found.isna().any():
            raise UsageError(f"Cannot read {' to '.join(map(str, texts))} as {name}.")
        return found.tolist()

    def with_values(self, constants: Mapping[str, object]) -> "Variation":
        changes = pd.DataFrame(
            {name: self.values(name, [text]) for name, text in constants.items()}
        )
        return Variation(self.model, self.rows(changes))

    def sweep(self, axes: Mapping[str, Sequence[object]]) -> pd.DataFrame:
        """The swept values, each feature that moved with them, and the prediction."""
        changes = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
        possible = self._possible(changes)
        if not possible.any():
            raise DataError(f"At every point, {_OVERFULL}.")
        rows = self.rows(changes[possible].reset_index(drop=True)).set_axis(changes.index[possible])
        moved = [n for n in self.features if n not in axes and rows[n].nunique(dropna=False) > 1]
        answer = self.model.core.predict(rows).rename(columns={"probability": "median"})
        if "percentile" in answer:
            answer["median"] = answer["median"].fillna(answer[self.model.problem.target.name])
        answer = answer[["median", "lower", "upper", "in_domain", "reason"]]
        for name in self.model.core.required:
            blank = rows[name].isna()
            answer.loc[blank] = [np.nan, np.nan, np.nan, False, f"{name} cannot be derived here"]
        gaps = pd.DataFrame({"in_domain": False, "reason": _OVERFULL}, changes.index[~possible])
        answer = pd.concat([answer, gaps]) if len(gaps) else answer
        return pd.concat([changes, rows[moved], answer], axis=1)


def axis(variable: Variable, seen: pd.Series, count: int) -> list[object]:
    """Values across those seen: evenly spaced, by factors if they span decades, or each term."""
    seen = seen.dropna()
    if variable.type != "number":
        return sorted(set(seen))
    if variable.log and seen[seen > 0].nunique() > 1:
        return np.geomspace(seen[seen > 0].min(), seen.max(), count).tolist()
    return np.linspace(seen.min(), seen.max(), count).tolist()


def _same(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return bool(np.isclose(first, second, rtol=1e-4, atol=1e-9))
    return bool(first == second)
