"""The working table of one kind, in which every value knows the rule that produced it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sccdb.schemas import Kind

Origin = Literal["reported", "corrected", "derived", "imputed", "unavailable"]


@dataclass(frozen=True)
class Rule:
    """How values of a column came to be. Many values share one rule."""

    origin: Origin
    name: str
    detail: str = ""
    """The conversion, the formula, or the reason."""
    inputs: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    """Every imputed input behind the value, however far back."""
    table_no: int | None = None
    position: int | None = None
    """With `table_no`, the column of the raw table that holds the text."""
    text: str | None = None
    """The text, where it stands in the descriptor: a constant or a correction."""
    qualifier: str = ""
    """<, >, range, ± or ~, where the value is not exact."""


def derived(name: str, formula: str, *inputs: str) -> Rule:
    return Rule("derived", name, formula, inputs)


def imputed(name: str, how: str, *inputs: str) -> Rule:
    return Rule("imputed", name, how, inputs)


class Records:
    """Columns as arrays: floats with NaN for numbers and flags, objects with None for text."""

    def __init__(self, kind: Kind, size: int) -> None:
        self.kind, self.size = kind, size
        self.values: dict[str, np.ndarray] = {}
        self.codes: dict[str, np.ndarray] = {}
        """For each value, its rule's index in `rules`; 0 for none."""
        self.rules: dict[str, list[Rule]] = {}
        self._distinct: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.doubts: list[tuple[str, np.ndarray, Callable[[int], str]]] = []

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self.values:
            return self.values[name]
        column = self.kind.columns.get(name)
        blank = None if column and column.type == "text" else np.nan
        return np.broadcast_to(np.array(blank), self.size)

    def known(self, name: str) -> np.ndarray:
        if name not in self.values:
            return np.zeros(self.size, bool)
        values = self.values[name]
        return self.distinct(name)[0] >= 0 if values.dtype == object else ~np.isnan(values)

    def distinct(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A text column as each value's place (-1 for None) among some texts, and those texts.

        It is kept up to date, since whole arrays of objects are slow to search.
        """
        return self._distinct.get(name) or (np.full(self.size, -1, np.int32), np.empty(0, object))

    def or_zero(self, name: str) -> np.ndarray:
        return np.nan_to_num(self[name])

    def of_text(self, name: str, function: Callable[[Any], object], dtype: type) -> np.ndarray:
        """`function` of each text value, or of None, evaluated once for each distinct text."""
        codes, texts = self.distinct(name)
        return np.array([*map(function, texts), function(None)], dtype)[codes]

    def of_rule(self, name: str, test: Callable[[Rule], object]) -> np.ndarray:
        """Where the value's rule passes the test."""
        if name not in self.codes:
            return np.zeros(self.size, bool)
        passed = np.array([False, *(bool(test(rule)) for rule in self.rules[name][1:])])
        return passed.take(self.codes[name]) if passed.any() else np.zeros(self.size, bool)

    def bounded(self, name: str, sign: str) -> np.ndarray:
        """Where the value was given as `<` or `>` it."""
        return self.of_rule(name, lambda rule: rule.qualifier == sign)

    def reported(self, name: str) -> np.ndarray:
        return self.known(name) & self.of_rule(
            name, lambda r: r.origin in ("reported", "corrected")
        )

    def rule(self, name: str, index: int) -> Rule | None:
        code = self.codes[name][index] if name in self.codes else 0
        return self.rules[name][code] if code else None

    def put(self, name: str, rows: np.ndarray, values: ArrayLike | None, rule: Rule) -> None:
        """Set the rows with these indices, whatever they held."""
        if not len(rows):
            return
        if name not in self.values:
            self.values[name] = self[name].copy()
            self.codes[name] = np.zeros(self.size, np.uint8)
            self.rules[name] = [rule]
        self.rules[name].append(rule)
        code = len(self.rules[name]) - 1
        if code > np.iinfo(self.codes[name].dtype).max:
            self.codes[name] = self.codes[name].astype(np.int32)
        self.codes[name][rows] = code
        if self.values[name].dtype != object:
            self.values[name][rows] = values
            return
        given = np.asarray(values, object).reshape(-1)
        self.values[name][rows] = given
        places, texts = self.distinct(name)
        found, added = pd.factorize(given)
        merged, texts = pd.factorize(np.concatenate([texts, added]))
        places[rows] = np.append(merged[len(merged) - len(added) :], -1)[found]
        self._distinct[name] = places, texts

    def fill(self, name: str, values: ArrayLike, rule: Rule, where: ArrayLike = True) -> None:
        """Give blank rows a value. What is already there, and so what is reported, always wins."""
        values = np.asarray(values, self[name].dtype)
        rows = np.flatnonzero(~self.known(name) & pd.notna(values) & np.asarray(where, bool))
        if not len(rows):
            return
        states = [self._states(source)[rows] for source in rule.inputs if source in self.codes]
        for group in groups(rows, states):
            given = np.broadcast_to(values, self.size)[group] if values.ndim else values
            self.put(name, group, given, self._traced(rule, group[0]))

    def _states(self, name: str) -> np.ndarray:
        """Values of one state are alike as inputs: absent, or resting on the same assumptions."""
        seen: dict[object, int] = {}
        keys = [(rule.origin == "imputed", rule.assumed) for rule in self.rules[name]]
        numbers = [seen.setdefault(key, len(seen) + 1) for key in keys]
        states = np.array(numbers, np.min_scalar_type(len(seen)))
        return states.take(self.codes[name]) * self.known(name)

    def _traced(self, rule: Rule, index: int) -> Rule:
        inputs = [name for name in rule.inputs if pd.notna(self[name][index])]
        assumed = set(rule.assumed)
        for name in inputs:
            if behind := self.rule(name, index):
                assumed |= {*behind.assumed, *([name] if behind.origin == "imputed" else [])}
        return replace(rule, inputs=tuple(inputs), assumed=tuple(sorted(assumed)))

    def explain(self, name: str, reason: str, where: ArrayLike = True) -> None:
        """Say why values are still blank. The first reason given for a row stands."""
        open_rows = ~self.known(name) & ~self.of_rule(name, lambda rule: True)
        rows = np.flatnonzero(open_rows & np.asarray(where, bool))
        self.put(name, rows, self[name][rows], Rule("unavailable", "not computed", reason))

    def explain_missing(self, name: str, inputs: Iterable[str], where: ArrayLike = True) -> None:
        for source in inputs:
            self.explain(
                name, f"{source} is unknown", ~self.known(source) & np.asarray(where, bool)
            )

    def doubt(self, name: str, where: np.ndarray, say: Callable[[int], str]) -> None:
        """Note that these measured values are far from the computed ones."""
        if where.any():
            self.doubts.append((name, np.flatnonzero(where), say))

    def keep(self, rows: np.ndarray) -> None:
        self.size = len(rows)
        self.values = {name: values[rows] for name, values in self.values.items()}
        self.codes = {name: codes[rows] for name, codes in self.codes.items()}
        self._distinct = {name: (at[rows], texts) for name, (at, texts) in self._distinct.items()}

    def comparable(self, name: str) -> np.ndarray:
        """Numbers from 0, for no text, that are equal where the texts are."""
        return self.distinct(name)[0] + 1


def pattern_ids(size: int, keys: Iterable[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations of the keys from 0, in order of first appearance."""
    ids, span = np.zeros(size, np.int64), 1
    for key in keys:
        small = key.dtype.kind in "bui" and key.min(initial=0) >= 0
        codes = key if small else pd.factorize(key)[0] + 1
        if not size or codes.min() == codes.max():
            continue
        width = int(codes.max()) + 1
        if span * width >= 1 << 62:
            ids, distinct = pd.factorize(ids)
            span = len(distinct)
        ids, span = ids * width + codes.astype(np.int64), span * width
    return pd.factorize(ids)[0] if span > 1 else ids


def groups(rows: np.ndarray, keys: Sequence[np.ndarray]) -> list[np.ndarray]:
    """`rows` split so that each part agrees in every key. The keys are as long as `rows`."""
    ids = pattern_ids(len(rows), keys)
    if not ids.any():
        return [rows] if len(rows) else []
    return np.split(rows[np.argsort(ids, kind="stable")], np.cumsum(np.bincount(ids))[:-1])
