"""What is known of a well, read as ingest reads a table, but with its ranges kept whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.etl import cells
from sccdb.etl.conditions import Conditions, InvalidConditions
from sccdb.etl.findings import Finding as Fault
from sccdb.etl.findings import summarise
from sccdb.physics.base import Range
from sccdb.schemas import Kind
from sccdb.schemas.common import element
from sccdb.workspace.conditions import behind, read_conditions
from sccdb.workspace.predictor import FLAGS
from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.problem import Variable
from sccdb.zoo.risk.network.nodes import NO_YES, Finding

Evidence = dict[str, Finding]
_ABOUT_THE_METAL = ("alloy", "alloy_family")


@dataclass
class Reading:
    cases: list[Evidence]
    """For each row, the features, outcomes and alloy that it states or that follow from it."""
    points: dict[str, object]
    """The single numbers that the first row states, from which other rows may derive more."""
    labels: pd.DataFrame
    """The columns that the reader does not know, such as a well's name, by row number."""
    notes: list[str] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    """The columns from which others were derived."""
    spare: set[str] = field(default_factory=set)
    """The columns stated that are no input of the model. Some may be among the `sources`."""


@cache
def _with_ranges(kind: Kind, names: tuple[str, ...]) -> Kind:
    """Only a result keeps its bound and its range, so these inputs are read as results."""
    asked = (kind.columns[name] for name in names if name in kind.columns)
    ranged = {c.name: replace(c, role="result") for c in asked if c.quantity}
    return replace(kind, own=(*(c for c in kind.own if c.name not in ranged), *ranged.values()))


class Reader:
    def __init__(
        self, kind: Kind, variables: Sequence[Variable], imputers: Path | None, family: str | None
    ) -> None:
        self.variables = {variable.name: variable for variable in variables}
        self.kind = _with_ranges(kind, tuple(self.variables))
        self.imputers, self.family = imputers, family

    def typed(self, values: Mapping[str, list[Any]], points: Mapping[str, object]) -> Reading:
        """Values that someone typed, so a name that is not understood is an error."""
        if not values:
            return Reading([{}], {}, pd.DataFrame())
        frame = pd.DataFrame({name: [_text(name, v) for v in one] for name, one in values.items()})
        try:
            reading = self.table(frame, points)
        except InvalidConditions as error:
            raise UsageError("\n".join(map(_said, error.findings))) from error
        if len(unknown := reading.labels.columns):
            raise UsageError(
                f"{unknown[0]!r} is nothing that this model knows. It takes: "
                f"{', '.join(self.variables)}; or their usual names, with a unit after the value."
            )
        return reading

    def table(
        self, table: str | Path | pd.DataFrame, points: Mapping[str, object], **options: Any
    ) -> Reading:
        found = read_conditions(
            table, self.kind, self.imputers, family=self.family, constants=points, **options
        )
        rows, cases = found.rows, [Evidence() for _ in range(len(found.rows))]
        headers = {str(header).lower(): header for header in rows}
        for name, variable in self.variables.items():
            if name in self.kind.columns:
                findings = _declared(found, variable)
            else:
                findings = [_own(variable, t) for t in labels(rows, headers.get(name.lower(), ""))]
            for case, finding in zip(cases, findings, strict=True):
                case |= {} if finding is None else {name: finding}
        for name in _ABOUT_THE_METAL:
            for row, word in enumerate(labels(rows, name)):
                cases[row] |= {name: word} if word and not _guessed(found, name, row) else {}
        known = {name.lower() for name in (*self.kind.columns, *self.variables)}
        unknown = rows[[header for name, header in headers.items() if name not in known]]
        sources = {n: self._sources(found, n) for n in self.variables if n in self.kind.columns}
        notes = [*summarise(found.warnings), *(_without_pre(found) if "pre" in sources else ())]
        stated = {name for row in range(len(rows)) for name in self._stated(found, row)}
        spare = stated.difference(sources, _ABOUT_THE_METAL)
        derived_from = set[str]().union(*sources.values())
        return Reading(cases, self._points(found), unknown, notes, derived_from, spare)

    def _stated(self, found: Conditions, row: int) -> list[str]:
        inputs = (name for name, column in self.kind.columns.items() if column.role != "aftermath")
        rules = {name: found.records.rule(name, row) for name in inputs}
        return [name for name, rule in rules.items() if rule and rule.origin == "reported"]

    def _points(self, found: Conditions) -> dict[str, object]:
        return {
            name: _figure(found.records[name][0])
            for name in self._stated(found, 0)
            if self.kind.columns[name].quantity
            and (rule := found.records.rule(name, 0))
            and not rule.qualifier
        }

    def _sources(self, found: Conditions, name: str) -> set[str]:
        """What a column was derived from. A range would lose its ends there, so is refused."""
        records, sources = found.records, set[str]()
        for row in np.flatnonzero(records.known(name)).tolist():
            sources |= (own := behind(records, name, row))
            for source in sorted(own):
                if (rule := records.rule(source, row)) and rule.qualifier in ("range", "<", ">"):
                    raise UsageError(
                        f"{name} cannot be computed from a range or bound of {source}. Give one "
                        f"value for {source}, or give the range of {name} itself."
                    )
        return sources


def _without_pre(found: Conditions) -> list[str]:
    analysed = np.flatnonzero(found.records.known(element("Cr"))).tolist()
    reasons = dict.fromkeys(found.why_blank("pre", row) for row in analysed)
    return [f"PRE does not follow from the elements given: {why}." for why in reasons if why]


def _guessed(found: Conditions, name: str, row: int) -> bool:
    return bool((rule := found.records.rule(name, row)) and rule.origin == "imputed")


def _declared(found: Conditions, variable: Variable) -> list[Finding | None]:
    rows, name = found.rows, variable.name
    if variable.type == "text":
        return [word or None for word in labels(rows, name)]
    value = numbers(rows, name)
    # The network sums over what is unknown, which is better than taking a guess for a fact.
    value = np.where([_guessed(found, name, row) for row in range(len(rows))], np.nan, value)
    if variable.type == "flag":
        return [None if np.isnan(answer) else NO_YES[int(answer)] for answer in value]
    parts = (numbers(rows, f"{name}_{part}") for part in ("min", "max", "uncertainty"))
    return list(map(_range, value, labels(rows, f"{name}_bound"), *parts))


def _range(value: float, bound: str, low: float, high: float, spread: float) -> Range | None:
    if np.isnan(value):
        return None
    if bound:
        return Range(-np.inf, float(value)) if bound == "<" else Range(float(value), np.inf)
    reach = np.nan_to_num(spread)
    return Range(float(np.fmin(low, value - reach)), float(np.fmax(high, value + reach)))


def _own(variable: Variable, text: str) -> Finding | None:
    """A column that a user's view computes has no unit that could be converted."""
    if cells.is_missing(text := text.strip()):
        return None
    if variable.type == "text":
        return text
    if variable.type == "flag":
        if (answer := FLAGS.get(text.lower(), text)) not in ("0", "1"):
            raise UsageError(f"{variable.name} takes yes or no, not {text!r}.")
        return NO_YES[int(answer)]
    try:
        cell = cells.parse(text, ".")
    except cells.CellError as error:
        raise UsageError(f"{variable.name} {text!r}: {error.message} {error.fix}") from error
    if cell.unit:
        raise UsageError(f"Give {variable.name} with no unit, as its view computes it.")
    return _range(cell.value, cell.bound, cell.low, cell.high, cell.uncertainty)


def _figure(number: float) -> str:
    """With four decimals or more, since 1.234 could be a thousand and more."""
    return np.format_float_positional(float(number), min_digits=4).removesuffix(".0000")


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return NO_YES[int(value)]
    if isinstance(value, str) and not cells.is_missing(value.strip()):
        return value
    ends = list(value) if isinstance(value, tuple | list) else [value, value]
    finite = [isinstance(end, int | float | np.number) and np.isfinite(end) for end in ends]
    is_open = [end is None or end in (-np.inf, np.inf) for end in ends]
    if len(ends) != 2 or not any(finite) or not all(np.logical_or(finite, is_open)):
        raise UsageError(
            f"{name} needs a value, such as '0.5 bar', '0.02-0.5 bar', '>40' or (0.02, 0.5), "
            f"not {value!r}. Leave it out if it is unknown."
        )
    if not all(finite):
        return f">{_figure(ends[0])}" if finite[0] else f"<{_figure(ends[1])}"
    return " to ".join(dict.fromkeys(map(_figure, ends)))


def _said(fault: Fault) -> str:
    """Without its place in a table, or the options that only a table has."""
    fix = "" if "--" in fault.fix else fault.fix.split("; or translate")[0]
    if fault.code == "missing-unit":
        fix = "Write it after the number, as in 'H2S=0.5 bar'."
    elif fault.code == "ambiguous-number":
        fix = "Write it with no separator of thousands, or with one more decimal."
    about = f"{fault.column} {fault.text!r}" if fault.text else fault.column
    return f"{about or 'The evidence'}: {fault.message} {fix}".strip()


def in_words(variable: Variable | None, finding: Finding) -> str:
    if not isinstance(finding, Range):
        return finding
    low, high = (f"{float(f'{end:.4g}'):g}" for end in finding)
    if np.isinf(finding).any():
        figures = f"≤ {high}" if np.isinf(finding.low) else f"> {low}"
    else:
        figures = " to ".join(dict.fromkeys([low, high]))
    return f"{figures} {variable.unit if variable else ''}".strip()
