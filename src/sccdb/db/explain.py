"""Where a value came from."""

import re
from dataclasses import dataclass, field, fields

from sccdb.db import SCHEMAS, sql
from sccdb.db.reader import Database
from sccdb.errors import DataError, UsageError
from sccdb.schemas import KINDS


@dataclass(frozen=True)
class Provenance:
    """One row of the view `provenance`."""

    column_name: str
    value: str | None = None
    origin: str = "unavailable"
    rule: str | None = None
    detail: str | None = "not reported"
    inputs: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    qualifier: str | None = None
    file: str | None = None
    sheet: str | None = None
    cell: str | None = None
    header: str | None = None
    written: str | None = None
    corrected_to: str | None = None


@dataclass(frozen=True)
class Explanation:
    """A test's citation, and the values asked for together with all that they rest on."""

    record_id: str
    kind: str
    simulated: bool
    about: dict[str, str]
    asked: list[str]
    values: dict[str, Provenance]

    def __str__(self) -> str:
        lines = [f"{self.record_id} ({self.kind}{', SIMULATED' * self.simulated})"]
        lines += [f"  {name}: {text}" for name, text in self.about.items()] + [""]
        shown: set[str] = set() if len(self.asked) == 1 else set(self.asked)
        for name in self.asked:
            lines += self._lines(name, "", shown)
        return "\n".join(lines)

    def _lines(self, name: str, indent: str, shown: set[str]) -> list[str]:
        shown.add(name)
        value = self.values[name]
        unit = KINDS[self.kind].columns[name].unit
        # A bound may stand in a column of its own, or in source.toml.
        mark = value.qualifier or self.values.get(f"{name}_bound", Provenance(name)).value
        sign = mark if mark in ("<", ">", "~") else "="
        figure = f"{sign} {_short(value.value)} {unit}".strip() if value.value else "is NULL"
        lines = [f"{name} {figure} [{value.origin}]"]
        if value.written is not None:
            place = (
                value.file,
                value.sheet and f"sheet {value.sheet!r}",
                value.cell and (f"cell {value.cell}" if value.cell.isalnum() else value.cell),
            )
            under = f" under {value.header!r}" if value.header else ""
            lines.append(f"  {', '.join(filter(None, place))}{under}: {value.written!r}")
        if value.corrected_to is not None:
            lines.append(f"  corrected to {value.corrected_to!r}: {value.detail}")
        elif value.detail:
            label = {"reported": "read", "unavailable": "reason"}.get(value.origin, value.rule)
            lines.append(f"  {label}: {value.detail}")
        if value.inputs:
            given = (
                f"{n} = {_short(self.values[n].value)}" for n in value.inputs if n in self.values
            )
            lines.append(f"  inputs: {', '.join(given)}")
        if value.assumed:
            lines.append(f"  rests on assumed: {', '.join(value.assumed)}")
        lines = [indent + line for line in lines]
        for source in (*value.inputs, *re.findall(r"^(\w+) is unknown", value.detail or "")):
            if source in self.values and source not in shown:
                lines += self._lines(source, indent + "    ", shown)
        return lines


def _short(value: str | None) -> str | None:
    return (
        f"{float(value):.7g}" if value and re.fullmatch(r"-?\d+\.\d+(e[-+]\d+)?", value) else value
    )


def explain(database: Database, record_id: str, column: str | None) -> Explanation:
    # Binding a parameter would make DuckDB import pandas.
    this = f"record_id = {sql.text(record_id)}"
    about = (
        "reference",
        "doi",
        "locator",
        "source_id",
        "citation",
        "heat_id",
        "fold_group",
        "ruling",
        "ruling_reason",
    )
    for schema in SCHEMAS:
        found = database.run(
            f"SELECT kind, {', '.join(about).replace(' doi', ' r.doi')} FROM {schema}.records r"
            f" JOIN {schema}.sources USING (source_id) JOIN {schema}.heats USING (heat_id)"
            f" WHERE {this}"
        ).fetchall()
        if found:
            break
        if rejected := database.run(
            f"SELECT reason FROM {schema}.rejected WHERE {this}"
        ).fetchall():
            raise DataError(f"{record_id} was rejected: {rejected[0][0]}")
    else:
        raise DataError(f'There is no record {record_id!r}. Try: scc query "from records limit 5"')
    kind, *texts = found[0]
    names = ", ".join(field.name for field in fields(Provenance))
    rows = database.run(f"SELECT {names} FROM {schema}.provenance WHERE {this}").fetchall()
    values = {row[0]: Provenance(*row) for row in rows}
    details = {name: text for name, text in zip(about, texts, strict=True) if text}
    if details.get("citation") == details["reference"]:
        del details["citation"]
    if column is None or column in about:
        asked = [name for name in KINDS[kind].columns if name in values and name not in about]
    elif column in KINDS[kind].columns:
        asked = [column]
        values.setdefault(column, Provenance(column))
        asked += [name for name in (f"{column}_outcome",) if name in values]
    else:
        raise UsageError(f"{kind} has no column {column!r}. `scc columns {kind}` lists them.")
    return Explanation(record_id, kind, schema == "simulated", details, asked, values)
