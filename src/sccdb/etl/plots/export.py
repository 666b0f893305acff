"""Exported points: one series or several side by side, as CSV or pasted into a workbook."""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path

from sccdb.etl import cells, files, headers
from sccdb.etl.descriptor import Table
from sccdb.etl.findings import Unreadable
from sccdb.etl.grid import Grid, letters
from sccdb.etl.plots.figure import UNNAMED, Axis, Figure, Mark, Series, axes_of, plot_of
from sccdb.schemas import kind_named

_NUMBER = re.compile(r"[-+−<>≤≥~ ]*[.,]?\d[\d.,' \u00a0\u202f]*([eE][-+]?\d+|[x×]10\S+)?")
_SERIES_HEADERS = ("series", "dataset", "data set", "curve")
_NOTE = re.compile(r"(?i)[#*†]|(notes?|source)\b")
_TITLE_ROWS = 60
_conversion = attrgetter("expression", "scale", "log_base", "numerator")

Line = tuple[int, list[str]]
"""A row's index in the file, and its cells."""


def looks_exported(grid: Grid) -> bool:
    """It starts with a point where a table has its header, or with the digitiser's own header."""
    rows = [[cell for cell in grid.row(i) if cell] for i in range(min(len(grid), 2))]
    if any([c.lower() for c in row[:2]] in (["x", "y"], ["label", "y"]) for row in rows):
        return True
    return bool(rows) and all(
        len(row) > 1 and all(_is_number(c) or re.fullmatch(r"Bar\d+", c) for c in row[:2])
        for row in rows
    )


def read(path: Path, spec: Table) -> Figure:
    grid = files.read(path, spec.sheet, spec.encoding)
    grid.file = spec.file
    lines, margin = _lines(grid)
    figure = Figure([], grid.typed, grid.delimiter)
    start = _first_point(lines, spec)
    above, body = lines[:start], lines[start:]
    notes = [line for line in body if _is_note(line[1])]
    body = [line for line in body if not _is_note(line[1])]
    if not body:
        fix = "Each line needs an x and a y, parted by a comma, a semicolon or a tab."
        raise Unreadable(grid.finding("no-rows", "It has no points.", fix))
    _rejoin_names(above, grid.delimiter, spec)
    header, names = _take_header(above, len(body[0][1]), spec)
    for index, row in (*above, *notes):
        text = " ".join(row).strip()
        figure.remarks.append(grid.finding("skipped", "Read as a note.", "", index, text=text))
    _check_separators(grid, spec, header, names, body)
    starts = _series_starts(header, names)
    for (first, name), end in zip(starts.items(), [*list(starts)[1:], len(header)], strict=True):
        labels = [header[i] or f"column {letters(i + margin)}" for i in range(first, end)]
        rows = [row[first:end] for _, row in body if any(row[first:end])]
        figure.series += _series(grid, spec, name, labels, rows)
    unnamed = [
        f"column {letters(i + margin)}"
        for i in range(2, len(header))
        if len(starts) == 1 and not header[i] and any(_is_number(row[i]) for _, row in body)
    ]
    if unread := [label for label in unnamed if label not in spec.columns]:
        message = f"The numbers in {', '.join(unread)} are kept as text, not read as points."
        fix = (
            "If they are another series, export all datasets with their names;"
            f" otherwise add --column '{unread[0]}=COLUMN' or '{unread[0]}=ignore'."
        )
        figure.remarks.append(grid.finding("doubtful-series", message, fix))
    return figure


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _is_note(row: list[str]) -> bool:
    first, *others = (cell for cell in row if cell)
    wordy = not any(map(_is_number, (first, *others)))
    prose = not others and len(first.split()) > 2 and first[0].isalpha()
    return wordy and bool(prose or _NOTE.match(first))


def _lines(grid: Grid) -> tuple[list[Line], int]:
    """The rows with text, less the empty columns to their left, and the number of those."""
    rows = [list(row) for row in zip(*(c.to_pylist() for c in grid.columns), strict=True)]
    if len(grid.columns) == 1:
        # The digitiser lets a space be the separator.
        pairs = [text.split() for (text,) in rows]
        rows = [p if len(p) == 2 else [*row, ""] for p, row in zip(pairs, rows, strict=True)]
    lines = [(index, row) for index, row in enumerate(rows) if any(row)]
    margin = min((next(i for i, c in enumerate(row) if c) for _, row in lines), default=0)
    return [(index, [*row[margin:], ""]) for index, row in lines], margin


def _is_header(row: list[str]) -> bool:
    words = [cell for cell in row if not cells.is_missing(cell)]
    return len(words) > 1 and not any(map(_is_number, words)) and not _NOTE.match(words[0])


def _first_point(lines: list[Line], spec: Table) -> int:
    if spec.header_rows:
        return sum(index < max(spec.header_rows) for index, _ in lines)
    for position, (_, row) in enumerate(lines[:_TITLE_ROWS]):
        numbers = [_is_number(cell) for cell in row]
        paired = any(a and b for a, b in pairwise(numbers))
        # Names such as 288 and 320, and titles with a year, stand above the header.
        headed = any(_is_header(below) for _, below in lines[position + 1 : position + 3])
        if paired or (any(numbers) and not headed):
            return position
    return len(lines)


def _rejoin_names(above: list[Line], delimiter: str, spec: Table) -> None:
    """The digitiser does not quote names, so one such as `Heat A, 288 C` comes in pieces."""
    if len(above) != 2 or not delimiter:
        return
    (index, pieces), (_, header) = above
    runs = (delimiter.join(run) for filled, run in groupby(pieces, bool) if filled)
    # The space after a comma has been trimmed away, and a decimal comma had none.
    gap = rf"(?<=\D)\x{ord(delimiter):02x}|\x{ord(delimiter):02x}(?=\D)"
    names = [re.sub(gap, r"\g<0> ", run) if run not in pieces else run for run in runs]
    # A source that knows its series by number keeps the record ids that it has.
    numbered = ({"1", UNNAMED} - set(names)) & {*plot_of(spec).series, *plot_of(spec).skip}
    if not numbered and [*filter(None, header)] == ["X", "Y"] * len(names):
        spaced = [cell for name in names for cell in (name, "")]
        above[0] = index, spaced + [""] * (len(header) - len(spaced))


def _take_header(above: list[Line], width: int, spec: Table) -> tuple[list[str], list[str]]:
    """Take the names of the columns, and those of the series, from the rows above the points."""
    header = names = [""] * width
    if above and all(above[-1][1][:2]) and not _NOTE.match(above[-1][1][0]):
        header = above.pop()[1]
        if above and all(above[-1][1][:2]) and _names_an_axis(above[-1][1], spec):
            # That was a row of units.
            pairs = zip(above.pop()[1], header, strict=True)
            header = [f"{name} {unit}".strip() for name, unit in pairs]
    if above and not above[-1][1][1]:
        lone, adjoining = sum(map(bool, above[-1][1])) == 1, len(above) == 1
        # One name alone is a title, unless the digitiser's own header follows it.
        if not lone or header[0] in filter(None, header[2:]) or (adjoining and header[1] == "Y"):
            names = above.pop()[1]
    return header, names


def _names_an_axis(row: list[str], spec: Table) -> bool:
    meant = {m.column for cell in row for m in headers.meanings([cell], kind_named(spec.kind))}
    return any(axis.column in meant for axis in axes_of(spec))


def _check_separators(
    grid: Grid, spec: Table, header: list[str], names: list[str], body: list[Line]
) -> None:
    """A decimal comma in a comma-separated file would make two numbers of one."""
    fix = "Export it with '; ' between the columns, or with decimal points."
    width = max((i + 1 for i, cell in enumerate(header) if cell), default=0)
    for index, row in body if width and grid.delimiter else ():
        if any(row[width:]):
            message = f"It has more fields than the header's {width}."
            raise Unreadable(grid.finding("wrong-width", message, fix, index))
    if grid.delimiter != "," or width or any(names) or spec.decimal == ".":
        return
    for index, row in body:
        digits = [re.fullmatch(r"\d+([eE][-+]?\d+| .*)?", cell) for cell in row[1:3]]
        if row[2:] and row[2] and any(digits) and not any("." in cell for cell in row):
            message = "Its commas may part the columns or mark decimals."
            fix += " If they only part columns, add --decimal ."
            text = ",".join(row).rstrip(",")
            raise Unreadable(grid.finding("ambiguous-number", message, fix, index, text=text))


def _series_starts(header: list[str], names: list[str]) -> dict[int, str]:
    """Each series' first column, and its name."""
    starts = {0: ""}
    for position, (x, y) in enumerate(pairwise(header)):
        # As in `X,Y`, `x1,y1` and `A_x,A_y`.
        name, count = re.subn(r"(?i)(?<![a-z])x(?![a-z])", "", x)
        paired = count and y != name == re.sub(r"(?i)(?<![a-z])y(?![a-z])", "", y)
        if paired or (x and [x, y] == header[:2]):
            starts[position] = name.strip(" _-:()") if paired else ""
    if len(starts) == 2 and max(starts) == 1:
        starts = {0: ""}
    return dict(sorted((starts | {i: name for i, name in enumerate(names) if name}).items()))


def _series(
    grid: Grid, spec: Table, name: str, labels: list[str], rows: list[list[str]]
) -> list[Series]:
    """The series in some columns: one, or one for each name in a column of names."""
    naming = next((i for i, text in enumerate(labels) if text.lower() in _SERIES_HEADERS), None)
    free = [i for i in range(len(labels)) if i != naming]
    named = [_column_of(grid, spec, axis, labels) for axis in axes_of(spec)]
    free = [i for i in free if i not in named]
    if len(free) < named.count(None) or named[0] == named[1] is not None:
        message = f"Series {name!r} needs one column for x and one for y."
        raise Unreadable(grid.finding("unreadable-file", message))
    x, y = (free.pop(0) if position is None else position for position in named)
    bars = labels[x].lower() == "label" or not any(_is_number(row[x]) for row in rows)
    found: dict[str, Series] = {} if rows else {name: Series(name, [])}
    titles = {i: labels[i] + f" ({i + 1})" * (labels[i] in labels[:i]) for i in free}
    for row in rows:
        name = name if naming is None else row[naming] or name
        mark = Mark(row[x], row[y], {titles[i]: row[i] for i in free if row[i]})
        found.setdefault(name, Series(name, [], bars)).marks.append(mark)
    return list(found.values())


def _column_of(grid: Grid, spec: Table, axis: Axis, labels: list[str]) -> int | None:
    """The column whose header names this axis, so that a file may have y before x."""
    if axis.header[0] in (lower := [label.lower() for label in labels]):
        return lower.index(axis.header[0])
    for position, label in enumerate(labels):
        for meaning in headers.meanings([label], kind_named(spec.kind)):
            if meaning.column is not axis.column:
                continue
            ours, theirs = axis.unit, meaning.unit
            theirs = theirs and replace(theirs, log_base=meaning.log_base or theirs.log_base)
            if ours and theirs and _conversion(ours) != _conversion(theirs):
                message = f"The header {label!r} and the {axis.header}, in {ours.text}, disagree."
                raise Unreadable(grid.finding("contradiction", message, "Correct one of them."))
            return position
    return None
