"""Finding the header and the data among titles, notes and blank rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sccdb.etl import headers
from sccdb.etl.descriptor import Sheet
from sccdb.etl.findings import Unreadable
from sccdb.etl.grid import Grid, letters
from sccdb.etl.units import parse_unit
from sccdb.schemas import Kind
from sccdb.schemas.spelling import fold

_SEARCH_ROWS = 60
_MOST_HEADER_ROWS = 3
_NUMERIC = re.compile(r"[-+−<>≤≥~ ]*[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_NOTE_MARK = re.compile(r"(?i)[*†‡§#]+(?!n/a)|notes?\b.*:|source:|[ᵃᵇᶜᵈ¹²³]")


@dataclass(frozen=True)
class Header:
    position: int
    parts: tuple[str, ...]

    @property
    def label(self) -> str:
        """The header on one line."""
        return " ".join(" ".join(self.parts).split()) or f"column {letters(self.position)}"


@dataclass
class Layout:
    header_rows: list[int]
    headers: list[Header]
    body: np.ndarray
    notes: list[int]
    """Rows that are not data, but might be taken for it. All row numbers count from 0."""

    uncorrected: Sequence[Header] = ()
    """The headers before the curator's corrections, under which settings may still name them."""

    def named(self, name: str) -> list[Header]:
        """The headers that a curator may mean by `name`: in whole, else in part, else by letter."""
        spaced, folded = " ".join(name.split()), fold(name)
        for matches in (
            lambda h: h.label == spaced,
            lambda h: fold(h.label) == folded,
            lambda h: folded in (fold(part) for part in h.parts),
            lambda h: fold(re.split(r"[(\[,\n]", " ".join(h.parts))[0]) == folded,
            lambda h: fold(f"column {letters(h.position)}") == folded,
        ):
            if found := [header for header in self.headers if matches(header)]:
                return found
        return [self.headers[h.position] for h in self.uncorrected if fold(h.label) == folded]


def find(grid: Grid, kind: Kind, spec: Sheet) -> Layout:
    used = np.flatnonzero(grid.filled)
    if not used.size:
        raise Unreadable(grid.finding("no-rows", "It is empty."))
    if spec.header_rows:
        header_rows = sorted(row - 1 for row in spec.header_rows)
        if header_rows[-1] >= len(grid):
            raise Unreadable(grid.finding("bad-descriptor", "header_rows lies below the last row."))
    else:
        header_rows = _best_header(grid, kind, spec, used[:_SEARCH_ROWS].tolist())
        _refuse_data_above(grid, used[used < header_rows[0]].tolist(), header_rows)
    found = stack([grid.row(index) for index in header_rows])
    body = used[used > header_rows[-1]]
    notes = _notes(grid, body, header_rows, sum(bool(header.parts) for header in found))
    data = body[~np.isin(body, notes)]
    # A figure in the preamble may be a condition of every test, so its loss is reported.
    above = used[used < header_rows[0]][:_SEARCH_ROWS].tolist()
    notes = [index for index in above if _has_numbers(grid.row(index)[1:])] + notes
    return Layout(header_rows, found, data, notes)


def _refuse_data_above(grid: Grid, above: list[int], header_rows: list[int]) -> None:
    for index in above:
        figures = [cell for cell in grid.row(index) if _NUMERIC.fullmatch(cell)]
        if len(figures) > 1 and figures != [str(n + 1) for n in range(len(figures))]:
            options = " ".join(f"--header-row {row + 1}" for row in header_rows)
            fix = (
                f"Put each table on a sheet of its own, or read only the lower one with {options}."
            )
            message = f"There is data above the header on row {header_rows[0] + 1}."
            raise Unreadable(grid.finding("stacked-tables", message, fix, index))


def stack(rows: Sequence[Sequence[str]]) -> list[Header]:
    """Stack the rows; a title over several columns is written above the first of them only."""
    found, spanning = [], [""] * len(rows)
    for position, cells in enumerate(zip(*rows, strict=True)):
        parts = []
        for level, text in enumerate(cells):
            has_child = any(below and below != text for below in cells[level + 1 :])
            if text or not has_child or any(cells[:level]):
                spanning[level] = text if has_child else ""
            parts.append(text or (spanning[level] if has_child else ""))
        parts = list(dict.fromkeys(part for part in parts if part.strip("-")))
        # A row of units may repeat the unit that the name already has.
        if len(parts) > 1 and re.search(
            rf"[(\[] *{re.escape(parts[-1].strip('()[]'))} *[)\]]$", parts[-2]
        ):
            parts.pop()
        found.append(Header(position, tuple(parts)))
    return found


def _best_header(grid: Grid, kind: Kind, spec: Sheet, candidates: list[int]) -> list[int]:
    rows = {index: grid.row(index) for index in candidates}
    stated = {fold(name) for name in (*spec.columns, *spec.units)}
    wordy = {
        i
        for i, row in rows.items()
        if sum(bool(_NUMERIC.fullmatch(c)) for c in row) * 4 < grid.filled[i]
    }

    def score(span: list[int]) -> float:
        points: dict[object, float] = {}
        for header in stack([rows[index] for index in span]):
            found = headers.meanings(header.parts, kind) if header.parts else []
            if found:
                settled = found[0].unit or not found[0].column.unit
                point = 0.6 if found[0].unknown_unit else 1.5 if settled else 1
                key = found[0].column.name, len(found) > 1 and header.position
                points[key] = max(point, points.get(key, 0))
            elif fold(header.label) in stated:
                points[header.position] = 1.5
        # A further row must earn its place, and a row of data must never be taken for one.
        return sum(points.values()) - 0.1 * len(span)

    spans = [
        span
        for start in range(len(candidates))
        for length in range(1, _MOST_HEADER_ROWS + 1)
        if len(span := candidates[start : start + length]) == length
        and wordy.issuperset(span)
        and not any(_has_numbers(rows[index]) for index in span[1:])
    ]
    best = max(spans, key=score, default=None)
    if best is None or score(best) <= 0:
        return [max(candidates, key=lambda index: grid.filled[index])]
    for index in candidates[candidates.index(best[-1]) + 1 :][:1]:
        # Titles alone can outscore the names below them, which would then be read as data.
        names = (headers.meanings([cell], kind) for cell in rows[index] if cell)
        if not _has_numbers(rows[index]) and any(found and found[0].unit for found in names):
            best = [*best, index]
    for index in candidates[: candidates.index(best[0])][-1:]:
        titles = [cell for cell in rows[index] if cell]
        short = all(len(title.split()) <= 4 for title in titles) and len(titles) > 1
        if short and index in wordy and any(map(headers.changes_meaning, titles)):
            best = [index, *best]
    below = candidates[candidates.index(best[-1]) + 1 :][:1]
    return best + [index for index in below if _is_row_of_units(rows[index], kind)]


def _has_numbers(row: Sequence[str]) -> bool:
    """Some cell starts as a value does, rather than as a name or a unit such as 10^-7 mm/s."""
    return any(re.match(r"[-+−<>≤≥~ ]*(?!10 ?[-^⁻⁰-⁹²³]|1/|1e-?\d+ |0\.2 ?%)\.?\d", c) for c in row)


def _is_row_of_units(row: Sequence[str], kind: Kind) -> bool:
    cells = [cell for cell in row if cell.strip("-")]
    if _has_numbers(cells):
        return False
    quantities = {column.quantity for column in kind.columns.values() if column.quantity}
    units = [cell for cell in cells if any(parse_unit(cell[:50], q) for q in quantities)]
    bracketed = all(re.fullmatch(r"\(\D.*\)|\[\D.*\]", cell) for cell in cells)
    return (bracketed and len(cells) > 1) or len(units) * 3 > len(cells) * 2


def _notes(grid: Grid, body: np.ndarray, header_rows: list[int], width: int) -> list[int]:
    """Footnotes below the table, comment lines, and the header repeated after a page break."""
    notes = _footnotes(grid, body, width)
    for index in body[grid.filled[body] == 1][:1000].tolist():
        if width > 1 and _NOTE_MARK.match("".join(grid.row(index))):
            notes.append(index)
    if len(body) > 1 and re.fullmatch(r"(?i)(grand )?(totals?|sum):?", grid.row(body[-1])[0]):
        notes.append(int(body[-1]))
    for header_row in header_rows:
        repeats = body[grid.filled[body] == grid.filled[header_row]]
        for column, text in zip(grid.columns, grid.row(header_row), strict=True):
            repeats = repeats[column.take(repeats).to_pandas().eq(text).to_numpy(bool)]
        notes += repeats.tolist()
    return sorted(set(notes))


def _footnotes(grid: Grid, body: np.ndarray, width: int) -> list[int]:
    """The closing rows of sparse prose, as far up as a mark or a blank row sets them off."""
    prose: list[int] = []
    certain = 0
    for index in body[:0:-1][:_SEARCH_ROWS].tolist():
        row = grid.row(index)
        first, *others = (cell for cell in row if cell)
        sentence = len(first.split()) > 3
        terse = others and len(others[-1].split()) < 3 and not _NOTE_MARK.match(first)
        if terse or _has_numbers(others) or len(others) * 2 >= max(width, 2):
            break
        if (
            not others
            and not sentence
            and (width == 1 or _has_numbers([first]) or first not in row[:2])
        ):
            break
        prose.append(index)
        if not others or not grid.filled[index - 1] or _NOTE_MARK.match(first):
            certain = len(prose)
    return prose[:certain]
