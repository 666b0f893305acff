"""Gathering the text for each column: from the sheet, from joined tables and from constants."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sccdb import cores
from sccdb.etl import cells, headers, layout
from sccdb.etl.descriptor import Correction, Join, Sheet
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid, Index, locate
from sccdb.etl.mapping import Mapper, column_named, no_such_column
from sccdb.etl.records import Rule
from sccdb.etl.units import Unit, stored_unit
from sccdb.schemas import Column, Kind

_DITTO = ['"', "〃", "”", "''", "ditto", "Ditto", "idem", "do.", "same as above"]


@dataclass(eq=False)
class Field:
    """The text that one header, or one constant, gives to each test."""

    column: Column
    label: str
    texts: pa.ChunkedArray
    table: "RawTable"
    rows: np.ndarray
    """For each test, its row in the raw table."""
    position: int | None = None
    """None for a constant."""
    unit: Unit | None = None
    confirmed: bool = False
    log_base: float | None = None

    @cached_property
    def compound(self) -> str | None:
        """What its name says the mass is of, such as NaCl, if that is not the stored species."""
        table = self.table
        parts = [self.label] if self.position is None else table.layout.headers[self.position].parts
        found = headers.meanings(parts, table.kind) if parts else []
        return next((m.compound for m in found if m.column.name == self.column.name), None)

    def decimal_mark(self, text: str) -> str | None:
        """A constant is typed in the descriptor, whatever the habits of the file."""
        constant = self.position is None
        point = "," not in text and (constant or self.table.point_is_decimal)
        return "." if point else None if constant else self.table.decimal

    def gave(self, rule: Rule | None) -> bool:
        """Whether values under this rule were read from this field."""
        return bool(rule and (rule.table_no, rule.position) == (self.table.number, self.position))

    def finding(self, code: str, message: str, fix: str = "", test: Index | None = None) -> Finding:
        """A finding on one test's cell, or on the header."""
        grid = self.table.grid
        row = self.table.layout.header_rows[-1] if test is None else int(self.rows[test])
        text = None if test is None else self.texts[int(test)].as_py()
        if self.position is None:
            return grid.finding(code, message, fix, column=self.label, text=text)
        cell = grid.cell_name(row, self.position)
        return grid.finding(code, message, fix, row, cell=cell, column=self.label, text=text)


class RawTable:
    """A sheet with its header found and mapped, and the curator's corrections laid over it."""

    def __init__(self, number: int, grid: Grid, kind: Kind, spec: Sheet) -> None:
        self.number, self.grid, self.kind, self.spec = number, grid, kind, spec
        self.findings: list[Finding] = []
        self.corrections: dict[int, dict[int, Correction]] = {}
        """By column, then row."""
        self.corrected = self._correct()
        self.layout = layout.find(self.corrected, kind, spec)
        self.layout.uncorrected = layout.stack([grid.row(row) for row in self.layout.header_rows])
        self.mapper = Mapper(self.corrected, self.layout, kind, spec)
        self.words = self.mapper.by_header(spec.words, "list of words")
        self.filled_down = self.mapper.by_header(dict.fromkeys(spec.fill_down), "fill_down")
        self._columns: dict[int, pa.ChunkedArray] = {}
        cores.each(self._column, [mapped.header.position for mapped in self.mapper.mapped])
        self.decimal = spec.decimal or self._decimal_mark()
        self.findings += self.mapper.findings
        for row in self.layout.notes:
            text = " ".join(grid.row(row)).strip()
            self.findings.append(grid.finding("skipped", "Read as a note.", index=row, text=text))

    def _correct(self) -> Grid:
        for correction in self.spec.corrections:
            first, _, last = correction.cell.partition(":")
            (top, left), (bottom, right) = locate(first), locate(last or first)
            if not (top <= bottom < len(self.grid) and left <= right < len(self.grid.columns)):
                message = f"The corrected cell {correction.cell} is not in the table."
                self.findings.append(self.grid.finding("stale-correction", message))
                continue
            for position in range(left, right + 1):
                for row in range(top, bottom + 1):
                    self._add_correction(correction, row, position)
        columns = list(self.grid.columns)
        for position, by_row in self.corrections.items():
            rows = sorted(by_row)
            mask = pa.array(np.isin(np.arange(len(self.grid)), rows))
            texts = pa.array([by_row[row].new.strip() for row in rows], pa.string())
            whole = pc.replace_with_mask(columns[position].combine_chunks(), mask, texts)
            columns[position] = pa.chunked_array([whole])
        return replace(self.grid, columns=columns)

    def _add_correction(self, correction: Correction, row: int, position: int) -> None:
        text = self.grid.columns[position][row].as_py()
        if row in self.corrections.get(position, ()):
            message = "This cell is corrected twice."
        elif _same_text(text, correction.old):
            self.corrections.setdefault(position, {})[row] = correction
            return
        else:
            message = f"Its correction expects {correction.old!r} here."
        fix, cell = (
            "Mend or delete the correction in source.toml.",
            self.grid.cell_name(row, position),
        )
        self.findings.append(
            self.grid.finding("stale-correction", message, fix, row, cell=cell, text=text)
        )

    def texts(self, position: int, rows: np.ndarray) -> pa.ChunkedArray:
        column = self._column(position)
        if len(rows) and (np.diff(rows) == 1).all():
            return column.slice(int(rows[0]), len(rows))
        return column.take(rows)

    def is_translated(self, position: int) -> bool:
        """Whether some of the column's texts may not be as written."""
        return self._column(position) is not self.corrected.columns[position]

    def _column(self, position: int) -> pa.ChunkedArray:
        if position not in self._columns:
            self._columns[position] = self._translated(position)
        return self._columns[position]

    def words_of(self, position: int) -> dict[str, str]:
        words = dict.fromkeys(self.spec.missing, "") | self.words.get(
            self.layout.headers[position], {}
        )
        return {written.lower(): meant for written, meant in words.items()}

    def _translated(self, position: int) -> pa.ChunkedArray:
        """A column with the curator's words and missing markers applied, and dittos followed."""
        texts, header = self.corrected.columns[position], self.layout.headers[position]
        if words := self.words_of(position):
            found = pc.index_in(pc.utf8_lower(texts), pa.array(list(words)))
            texts = pc.coalesce(pa.array(list(words.values())).take(found), texts)
        repeats = pc.is_in(
            self.corrected.columns[position], pa.array(_DITTO + [""] * (header in self.filled_down))
        )
        if not pc.any(repeats).as_py():
            return texts
        data = np.isin(np.arange(len(texts)), self.layout.body)
        above = pc.fill_null_forward(pc.if_else(pc.and_not(data, repeats), texts, None))
        return pc.coalesce(above, texts)

    def _decimal_mark(self) -> str | None:
        """The decimal mark that the table's numbers prove; None for neither or both."""
        marks: set[str] = set()
        for mapped in (m for m in self.mapper.mapped if m.column.quantity):
            texts = self.texts(mapped.header.position, self.layout.body)
            for mark in {".", ","} - marks:
                sample = texts.filter(pc.match_substring(texts, mark))
                if self.grid.typed and mark == ".":
                    # A stored number says nothing of how this person types.
                    sample = sample.filter(pc.invert(pc.match_substring_regex(sample, cells.PLAIN)))
                if pc.any(pc.match_substring_regex(sample, cells.decimal_evidence(mark))).as_py():
                    marks.add(mark)
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def point_is_decimal(self) -> bool:
        """Whether a bare 1.200 can be taken at its word."""
        if self.grid.typed or self.decimal:
            return self.grid.typed or self.decimal == "."
        commas = (
            pc.any(pc.match_substring_regex(self.grid.columns[m.header.position], r"\d,\d")).as_py()
            for m in self.mapper.mapped
            if m.column.quantity
        )
        return self.grid.delimiter != ";" and not any(commas)

    def fields(self, body: np.ndarray, skip: frozenset[int] = frozenset()) -> list[Field]:
        """The mapped columns, for tests that stand in these rows."""
        return [
            Field(
                m.column,
                m.header.label,
                self.texts(m.header.position, body),
                self,
                body,
                m.header.position,
                m.unit,
                m.confirmed,
                m.log_base,
            )
            for m in self.mapper.mapped
            if m.header.position not in skip
        ]

    def constant(self, name: str, text: str, where: np.ndarray | None = None) -> Field:
        """A value stated in the descriptor, for every test or for those where `where` holds."""
        column = column_named(name, self.kind)
        if column is None:
            raise Unreadable(self.grid.finding("bad-descriptor", no_such_column(name, self.kind)))
        body = self.layout.body
        texts = pa.repeat(text.strip(), len(body)) if where is None else pc.if_else(where, text, "")
        unit = headers.unit_within(name, column)
        if column.quantity and name.strip().lower() == column.name:
            unit = stored_unit(column.quantity)
        return Field(column, name, pa.chunked_array([texts]), self, body, None, unit, True)

    def key(self, name: str, given: list[Field]) -> Field:
        """The texts of a key, named by its header or by the column that it fills."""
        body = self.layout.body
        if len(found := self.layout.named(name)) == 1:
            position, column = found[0].position, self.kind.columns["notes"]
            return Field(column, found[0].label, self.texts(position, body), self, body, position)
        filling = [field for field in given if field.column is column_named(name, self.kind)]
        if not filling:
            raise Unreadable(self.grid.finding("bad-descriptor", f"It has no key {name!r}."))
        texts = filling[0].texts
        for other in filling[1:]:
            texts = pc.if_else(pc.equal(texts, ""), other.texts, texts)
        return replace(filling[0], texts=texts)


def _same_text(text: str, old: str) -> bool:
    try:
        return text == old.strip() or bool(np.isclose(float(text), float(old), 1e-12, 0))
    except ValueError:
        return False


def key_texts(keys: list[Field]) -> pd.Series:
    """One comparable text for each test; blank if every part is."""
    parts = [pc.utf8_lower(key.texts) for key in keys]
    joined = pc.binary_join_element_wise(*parts, "\x1f")
    return pc.utf8_trim(joined, "\x1f").to_pandas()


def join(
    main: RawTable, given: list[Field], side: RawTable, spec: Join
) -> tuple[np.ndarray, list[Field], list[tuple[int, Finding]]]:
    """Each test's row in the side table, the fields that gives, and the tests that have none."""
    names = [(ours, theirs or ours) for ours, _, theirs in (n.partition("=") for n in spec.on)]
    ours = [main.key(name, given) for name, _ in names]
    theirs = [side.key(name, side.fields(side.layout.body)) for _, name in names]
    offered = key_texts(theirs)
    for index in np.flatnonzero(offered.duplicated() | offered.eq("")):
        fix = "Give each row of a joined table its own key."
        side.findings.append(theirs[0].finding("repeated-key", "Blank or repeated.", fix, index))
    firsts = offered[offered.ne("")].drop_duplicates()
    if firsts.empty:
        raise Unreadable(side.grid.finding("no-rows", "The joined table has no keys."))
    found = pd.Index(firsts).get_indexer(key_texts(ours))
    rows = side.layout.body[firsts.index.to_numpy()[found]]
    message = f"No row of {side.grid.sheet or side.grid.file} has this key."
    unmatched = [
        (test, ours[0].finding("unmatched-key", message, "Add the row or mend the key.", test))
        for test in np.flatnonzero(found < 0).tolist()
    ]
    skip = frozenset(key.position for key in theirs if key.position is not None)
    fields = [
        replace(field, texts=pc.if_else(found < 0, "", field.texts))
        for field in side.fields(rows, skip)
    ]
    return rows, fields, unmatched
