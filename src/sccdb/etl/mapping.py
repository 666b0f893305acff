"""Settling which header is which column, by the curator's word, the unit and the neighbours."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TypeVar

import pyarrow.compute as pc

from sccdb.etl import cells, headers
from sccdb.etl.descriptor import Sheet
from sccdb.etl.findings import Finding
from sccdb.etl.grid import Grid, letters
from sccdb.etl.headers import Meaning
from sccdb.etl.layout import Header, Layout
from sccdb.etl.units import Unit, parse_unit, take_log
from sccdb.schemas import Column, Kind
from sccdb.schemas.common import ELEMENTS
from sccdb.schemas.grades import grade_named
from sccdb.schemas.spelling import fold, split

IGNORE = "ignore"
T = TypeVar("T")


@dataclass(frozen=True)
class Mapped:
    header: Header
    column: Column
    unit: Unit | None
    confirmed: bool = False
    """The curator stated the unit, so it is not second-guessed."""
    log_base: float | None = None


def column_named(name: str, kind: Kind) -> Column | None:
    """The column that a curator means in an option, by its name or any unambiguous spelling."""
    if column := kind.columns.get(name.strip().lower()):
        return None if column.computed else column
    if fold(name) == "heatid":
        return kind.columns["heat_label"]
    found = headers.meanings([name], kind)
    return found[0].column if len(found) == 1 else None


def no_such_column(name: str, kind: Kind) -> str:
    near = headers.near_match(name, kind)
    hint = f"Did you mean {near.name}?" if near else f"`scc columns {kind.name}` lists them."
    return f"{kind.name} has no column {name!r} that a file can fill. {hint}"


class Mapper:
    """Maps one table's headers, and gathers what it finds on the way."""

    def __init__(self, grid: Grid, layout: Layout, kind: Kind, spec: Sheet) -> None:
        self.grid, self.layout, self.kind = grid, layout, kind
        self.findings: list[Finding] = []
        self.refused: list[Column] = []
        """Columns that a faulty header may have meant."""
        self.stated_columns = self.by_header(spec.columns, "column")
        self.stated_units = self.by_header(spec.units, "unit")
        self.readings = {h: self._readings(h) for h in layout.headers if self._has_content(h)}
        self.mapped = self._map()

    def by_header(self, settings: dict[str, T], what: str) -> dict[Header, T]:
        resolved = {}
        for name, value in settings.items():
            found = self.layout.named(name)
            if not found and what != "column" and (column := column_named(name, self.kind)):
                found = [h for h in self.layout.headers if self._may_be(h, column)]
            if len(found) == 1:
                resolved[found[0]] = value
                continue
            labels = ", ".join(repr(h.label) for h in self.layout.headers if h.parts)
            fault = f"{len(found)} headers match" if found else "No header matches"
            fix = f"Name it by letter, as 'column {letters(found[-1].position)}'." if found else ""
            message = f"{fault} {name!r}, for which a {what} is stated."
            self.findings.append(
                self.grid.finding("bad-descriptor", message, fix or f"The headers are {labels}.")
            )
        return resolved

    def _may_be(self, header: Header, column: Column) -> bool:
        if header in self.stated_columns:
            return column_named(self.stated_columns[header], self.kind) is column
        return any(m.column is column for m in headers.meanings(header.parts or [""], self.kind))

    def _report(self, header: Header, code: str, message: str, fix: str = "") -> None:
        row = self.layout.header_rows[-1]
        cell = self.grid.cell_name(row, header.position)
        self.findings.append(
            self.grid.finding(code, message, fix, row, cell=cell, column=header.label)
        )

    def _sample(self, header: Header) -> list[str]:
        texts = self.grid.columns[header.position].take(self.layout.body[:200]).to_pylist()
        return [text for text in texts if not cells.is_missing(text)]

    def _has_content(self, header: Header) -> bool:
        filled = pc.not_equal(self.grid.columns[header.position], "").to_numpy()
        return header in self.stated_columns or bool(filled[self.layout.body].any())

    def _readings(self, header: Header) -> list[Meaning]:
        found = headers.meanings(header.parts, self.kind) if header.parts else []
        name = self.stated_columns.get(header)
        if name is None:
            # `ph` is a column's own name, but only means it among other such names.
            if header.label in self.kind.columns and any(
                "_" in other.label and other.label in self.kind.columns
                for other in self.layout.headers
            ):
                return [m for m in found if m.column.name == header.label]
            # A lone n or b is a variable, unless it stands among elements.
            if re.fullmatch("[a-z]", header.label) and not self._among_elements(header):
                return [m for m in found if m.column.name not in ELEMENTS]
            return found
        if name.strip().lower() in (IGNORE, ""):
            return []
        column = column_named(name, self.kind)
        if column is None:
            self._report(header, "bad-descriptor", no_such_column(name, self.kind))
            return []
        body, log_base = take_log(header.label)
        within = Meaning(column, headers.unit_within(body, column), log_base=log_base)
        return [next((m for m in found if m.column is column and not m.unknown_unit), within)]

    def _narrow(self, header: Header) -> list[Meaning]:
        """Apply each piece of evidence in turn, as long as it leaves a reading."""
        found = self.readings[header]
        if len(found) < 2:
            return found
        if all(m.unknown_unit for m in found):
            found = [m for m in found if m.column.unit] or found
        written = [self.stated_units.get(header, ""), *map(_unit_of, self._sample(header)[:5])]
        undecidable = {name for names in self.kind.ambiguous.values() for name in names}
        if all(m.column.name in undecidable for m in found):
            return found
        claimed = {other[0].column for other in self.readings.values() if len(other) == 1}
        name = header.parts[-1].split()[0]
        for evidence in (
            lambda m: any(parse_unit(text, m.column.quantity) for text in written if text),
            lambda m: m.unit and m.column.name not in ELEMENTS,
            lambda m: m.column not in claimed,
            lambda m: m.column.name in ELEMENTS and self._among_elements(header),
            lambda m: name in (m.column.label, *split(m.column.spellings)),
            lambda m: m.column.name in self.kind.defining,
        ):
            found = [m for m in found if m.column.quantity and evidence(m)] or found
        return found

    def _among_elements(self, header: Header) -> bool:
        """An unbroken run of possible elements leads from it to a certain one."""
        for step in (-1, 1):
            position = header.position + step
            while 0 <= position < len(self.layout.headers):
                found = headers.meanings(self.layout.headers[position].parts or [""], self.kind)
                if not any(m.column.name in ELEMENTS for m in found):
                    break
                if len(found) == 1:
                    return True
                position += step
        return False

    def _map(self) -> list[Mapped]:
        by_column: dict[Column, list[Mapped]] = defaultdict(list)
        for header in self.readings:
            found = self._narrow(header)
            if not found:
                self._leave_unmodelled(header)
            elif len(found) > 1 and self._sample(header):
                self.refused += [m.column for m in found]
                choices = " or ".join(f"{m.column.name} ({m.column.label})" for m in found)
                fix = " or ".join(f"--column '{header.label}={m.column.name}'" for m in found)
                self._report(header, "ambiguous-header", f"It may be {choices}.", f"Add {fix}.")
            elif len(found) == 1 and (mapped := self._with_unit(header, found[0])):
                by_column[mapped.column].append(mapped)
        return sorted(map(self._one_of, by_column.values()), key=lambda m: m.header.position)

    def _leave_unmodelled(self, header: Header) -> None:
        near = header not in self.stated_columns and headers.near_match(header.label, self.kind)
        if near and not any(found and found[0].column is near for found in self.readings.values()):
            fix = f"If it is, add --column '{header.label}={near.name}'."
            self._report(header, "near-match", f"Not read, but it looks like {near.name}.", fix)
        self._report(header, "unmodelled-column", "Not modelled; kept in the view `unmodelled`.")

    def _one_of(self, rivals: list[Mapped]) -> Mapped:
        stated = [m for m in rivals if m.header in self.stated_columns]
        stated = stated or [m for m in rivals if "_" in m.header.label == m.column.name]
        first = (stated or rivals)[0]
        if first.column.name == "alloy" and not stated:
            # "Material" may hold a family, beside a "Grade".
            first = max(
                rivals, key=lambda m: sum(map(bool, map(grade_named, self._sample(m.header))))
            )
        harmless = first.column.role == "label" and first.column.name != "heat_label"
        for other in (m for m in rivals if m is not first):
            if harmless or (stated and other not in stated):
                self._report(
                    other.header,
                    "unmodelled-column",
                    f"{first.header.label!r} is read as {first.column.name} instead.",
                )
                continue
            message = f"It and {first.header.label!r} both read as {first.column.name}."
            fix = f"Keep one: --column 'column {letters(other.header.position)}={IGNORE}'."
            self._report(other.header, "repeated-column", message, fix)
        return first

    def _with_unit(self, header: Header, meaning: Meaning) -> Mapped | None:
        column, quantity = meaning.column, meaning.column.quantity
        if meaning.unknown_unit and (quantity is None or quantity.unit_optional):
            self.refused.append(column)
            message = f"{meaning.unknown_unit!r} may make this something other than {column.name}:"
            fix = f"If it does not, add --column '{header.label}={column.name}'; if it does,"
            fix += " translate its cells under [tables.words], or leave the column out."
            self._report(header, "ambiguous-header", f"{message} {column.description}", fix)
            return None
        if quantity is None:
            return Mapped(header, column, None)
        stated = self.stated_units.get(header)
        unit = parse_unit(stated, quantity) if stated is not None else meaning.unit
        if unit is None and (text := stated or meaning.unknown_unit):
            self.refused.append(column)
            fix = (
                f"If it is only spelled oddly, restate it with --unit '{header.label}=UNIT'."
                f" Otherwise convert the figures to {column.unit or 'a plain number'}, or leave"
                f" the column out with --column '{header.label}={IGNORE}'."
            )
            self._report(header, "unknown-unit", f"{text!r} is not a unit of {column.name}.", fix)
            return None
        if unit and meaning.compound and not unit.compound:
            # Brines are quoted as their salt; reactor chemists often write H3BO3 and mean B.
            if quantity.basis != "brine":
                self.refused.append(column)
                choices = (quantity.species, meaning.compound)
                fix = " or ".join(f"--unit '{header.label}={unit.text} as {c}'" for c in choices)
                message = f"The figures may be the mass of {' or of '.join(choices)}."
                self._report(header, "ambiguous-header", message, f"Add {fix}.")
                return None
            unit = replace(unit, compound=meaning.compound)
        if unit and meaning.log_base and not unit.log_base:
            unit = replace(unit, log_base=meaning.log_base, text=f"log {unit.text}")
        if stated is None and re.match(r"[-−–] ?[^\W\d]", header.parts[-1] if header.parts else ""):
            self.refused.append(column)
            fix = (
                f"Say what the figures are, as in --unit '{header.label}=-mV SHE' for negated ones."
            )
            self._report(header, "ambiguous-header", "It starts with a minus sign.", fix)
            return None
        return Mapped(header, column, unit, stated is not None, meaning.log_base)


def _unit_of(text: str) -> str:
    try:
        return cells.parse(text, ".").unit
    except cells.CellError:
        return ""
