"""What validation found in an upload: the verdict, the marked cells and the list."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape

import streamlit as st

from sccdb.etl.findings import Finding
from sccdb.etl.grid import letters
from sccdb.web.app import ui
from sccdb.workspace.outcome import Outcome
from sccdb.workspace.preview import Preview, SheetPreview

_MOST_COLUMNS, _MOST_LISTED, _PLACES = 120, 60, 8
_FIELDS = {
    "column": "“Read as”",
    "unit": "“Unit”",
    "set": "“Same for every row”",
    "sheet": "“Sheet”",
    "join": "“Join sheets”",
    "kind": "“Kind of test”",
    "header-row": "“Header rows”",
    "decimal": "“Decimal mark”",
    "encoding": "“Encoding”",
    "fill-down": "“Blank cells repeat the cell above”",
    "skip-invalid": "“Skip invalid rows”",
    "source": "“Name of the source”",
    "x": "“X unit”",
    "y": "“Y unit”",
}
_OPTION = re.compile(rf"--({'|'.join(_FIELDS)})\b(?: '([^']*)')?")
_REWORDED = {
    r"Add --x .* --y '[^']*'": "Turn on “A digitised plot”",
    r"under \[tables\.plot\.series\].*": "for each series.",
    r"\bAdd (?=--)": "Set ",
    r"\badd (?=--)": "set ",
    r"\bwith (?=--)": "by setting ",
    # The unit after these words is only an example, and must not read as the one to enter.
    r", as in (?=--)": ", whichever it is: for example, set ",
}


def advice(finding: Finding) -> str:
    """Its message and fix, naming this page's fields in place of the command's options."""

    def field(option: re.Match[str]) -> str:
        name, value = option[1], option[2] or ""
        value = value.rpartition("=")[2] if name in ("column", "unit", "x", "y") else value
        value = "Do not read" if value == "ignore" else value
        return _FIELDS[name] + f" to {value}" * (bool(value) and value != "UNIT")

    words = finding.fix
    for pattern, better in _REWORDED.items():
        words = re.sub(pattern, better, words)
    return _OPTION.sub(field, f"{finding.message} {words}").strip()


def banner(outcome: Outcome) -> None:
    if any(finding.code == "simulated" for finding in outcome.findings):
        ui.simulated()


def verdict(seen: Preview, skipping: bool) -> None:
    banner(outcome := seen.outcome)
    source, counts = outcome.sources[0], Counter(f.severity for f in outcome.findings)
    tally = " and ".join(
        f"{counts[name]:,} {name}{'s' * (counts[name] != 1)}" for name in ("error", "warning")
    )
    tally = tally if counts["error"] or counts["warning"] else "There is no error or warning"
    if outcome.ok:
        rejected = f", and {source.rows_rejected:,} rejected" * bool(source.rows_rejected)
        stored = f"{source.rows_stored:,} of {source.rows_read:,} rows can be stored{rejected}."
        (ui.warning if source.rows_rejected else ui.success)(f"{stored} {tally}.")
    else:
        skip = " Faulty rows can be left out with “Skip invalid rows”."
        skip *= not skipping and any(sheet.has_faulty_rows for sheet in seen.sheets)
        ui.error(f"{tally}. Nothing can be stored yet: mend how it is read, or the file.{skip}")


def cells(sheets: Sequence[SheetPreview]) -> None:
    names = [ui.literal(sheet.grid.sheet or sheet.grid.file) for sheet in sheets]
    tabs = st.tabs(names) if len(sheets) > 1 else [st.container()]
    for sheet, tab in zip(sheets, tabs, strict=False):
        with tab:
            rows, width = sheet.rows_to_show(), len(sheet.grid.columns)
            st.html(_table(sheet, rows))
            notes = [f"{len(rows):,} of {len(sheet.grid):,} rows are shown."]
            notes += [f"So are the first {_MOST_COLUMNS} columns."] * (width > _MOST_COLUMNS)
            notes += ["Point at a coloured cell to read its finding."] * bool(sheet.marks)
            ui.caption(" ".join(notes))


def _table(sheet: SheetPreview, rows: Sequence[int]) -> str:
    def cell(tag: str, text: object, row: int, position: int | None) -> str:
        found = sheet.marks.get((row, position))
        tip = escape("\n".join(map(advice, found or ())))
        mark = f' class="scc-cell-{found[0].severity}" title="{tip}"' if found else ""
        return f"<{tag}{mark}>{escape(str(text)[:200])}</{tag}>"

    width = min(len(sheet.grid.columns), _MOST_COLUMNS)
    lines = ["<tr><th></th>" + "".join(f"<th>{letters(p)}</th>" for p in range(width)) + "</tr>"]
    for above, row in zip([-1, *rows], rows, strict=False):
        looks = ["scc-head"] * (row in sheet.header_rows) + ["scc-gap"] * (row > above + 1)
        texts = enumerate(sheet.grid.row(row)[:width])
        lines.append(
            f'<tr class="{" ".join(looks)}">{cell("th", row + 1, row, None)}'
            f"{''.join(cell('td', text, row, position) for position, text in texts)}</tr>"
        )
    return f'<div class="scc-sheet"><table>{"".join(lines)}</table></div>'


def listed(outcome: Outcome) -> None:
    """Errors first. Cells with the same fault share a line."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for severity in ("error", "warning", "info"):
        for finding in (f for f in outcome.findings if f.severity == severity):
            column = None if finding.code == "unmodelled-column" else finding.column
            whole = None if finding.row else finding.message
            groups.setdefault((finding.code, finding.sheet, column, whole), []).append(finding)
    lines = [_line(group) for group in list(groups.values())[:_MOST_LISTED]]
    lines += [f"<p>And {len(groups) - _MOST_LISTED} more.</p>"] * (len(groups) > _MOST_LISTED)
    if lines:
        st.html(f'<div class="scc-findings">{"".join(lines)}</div>')


def _line(group: Sequence[Finding]) -> str:
    def place(finding: Finding) -> str:
        return finding.cell or (f"row {finding.row}" if finding.row else "")

    first = group[0]
    where = ", ".join(filter(None, (first.sheet, place(first), first.column)))
    text = f" “{first.text[:60]}”" if first.text else ""
    others = ", ".join(filter(None, map(place, group[1 : 1 + _PLACES])))
    also = f" {len(group) - 1:,} more like it: {others}{'…' if group[1 + _PLACES :] else '.'}"
    return (
        f'<p><span class="scc-origin scc-cell-{first.severity}">{first.severity}</span>'
        f"<b>{escape(where + text)}</b> {escape(advice(first) + also * bool(others))}</p>"
    )
