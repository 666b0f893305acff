"""What validation has to say, as records that people can read and programs can filter."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from sccdb.errors import DataError

Severity = Literal["error", "warning", "info"]

_ERRORS_SHOWN, _OTHERS_SHOWN = 25, 5

CODES: dict[str, tuple[Severity, str]] = {
    "unreadable-file": ("error", "The file cannot be opened as a table, or is past a limit."),
    "no-result-column": ("error", "No header names a result of this kind."),
    "no-rows": ("error", "There is a header but no data."),
    "ambiguous-header": ("error", "A header has two readings."),
    "repeated-column": ("error", "Two headers mean the same column."),
    "missing-unit": ("error", "Neither header nor cell gives a unit."),
    "unknown-unit": ("error", "The unit is not one that this quantity is written in."),
    "bad-descriptor": ("error", "An option or source.toml names something that is not there."),
    "stale-correction": ("error", "A corrected cell does not hold the old value."),
    "wrong-width": ("error", "A line has more or fewer fields than the header."),
    "stacked-tables": ("error", "The sheet holds more than one table."),
    "not-a-test": ("error", "A row among the data is a heading or a summary."),
    "unreadable-value": ("error", "A cell is not a value of its column."),
    "ambiguous-number": ("error", "A comma or point may mark decimals or thousands."),
    "date-for-value": ("error", "A spreadsheet has turned the value into a date."),
    "not-convertible": ("error", "The value cannot be brought to the stored unit."),
    "out-of-range": ("error", "The value is physically impossible."),
    "unit-slip": ("error", "A column only makes sense in another unit."),
    "wrong-order": ("error", "Two values of a row are in an impossible order."),
    "composition-total": ("error", "The elements add up to more than the whole."),
    "contradiction": ("error", "Two cells of a row say opposite things."),
    "repeated-key": ("error", "A key that must be unique is blank or repeated."),
    "unmatched-key": ("error", "A key has no row in the table that it is joined to."),
    "bad-calibration": ("error", "A project's values do not follow from its calibration."),
    "doubtful-series": ("warning", "A digitised series may not mean what it is read as."),
    "labels-not-repeated": ("error", "Each heat is named once, above rows that name none."),
    "unusual-value": ("warning", "The value is possible, but may be a slip."),
    "remark": ("warning", "Words stand in place of a number, which is left unknown."),
    "unconverted": ("warning", "A potential is left unknown because its offset does not hold."),
    "no-result": ("warning", "The row has conditions but no result."),
    "unlabelled-heat": ("warning", "Nothing says which heat the test was on."),
    "numeric-grade": ("warning", "A grade stored as a number may have lost a digit."),
    "suspect-doi": ("warning", "A DOI is malformed or looks drag-filled."),
    "suspect-chloride": ("warning", "Chloride is 0, but the solution names a chloride."),
    "far-from-computed": ("warning", "A measured value is far from the computed one."),
    "duplicate": ("warning", "The same test seems to be entered twice."),
    "near-match": ("warning", "An unread header looks like a column of this kind."),
    "unmodelled-column": ("info", "The column is kept as text, in the view `unmodelled`."),
    "assumed-wt-pct": ("info", "Bare element symbols are read as wt%."),
    "simulated": ("info", "A column `simulated` marks every test, so none counts as measured."),
    "skipped": ("info", "A sheet or a row of notes is not data."),
    "ruled": ("info", "The curator rejected the row."),
}


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault or remark, placed as the curator sees it."""

    code: str
    message: str
    fix: str = ""
    file: str = ""
    sheet: str | None = None
    row: int | None = None
    cell: str | None = None
    column: str | None = None
    """The header as written."""
    text: str | None = None
    severity: Severity = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "severity", CODES[self.code][0])

    def __str__(self) -> str:
        place = (
            self.file,
            self.sheet and f"sheet {self.sheet!r}",
            # A point of a figure has no row that the curator can see.
            self.row and (self.cell or "A").isalnum() and f"row {self.row}",
            self.column and f"column {self.column!r}",
            self.cell and f"({self.cell})",
        )
        where = ", ".join(str(part) for part in place if part).replace(", (", " (")
        text = f" {self.text[:60]!r}:" if self.text else ""
        return f"{self.severity} [{self.code}] {where}:{text} {self.message} {self.fix}".strip()


class Unreadable(DataError):
    """A fault that leaves nothing more to check in its table."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding))
        self.finding = finding


def summarise(findings: Iterable[Finding]) -> list[str]:
    """Lines for a person, errors last. A long run of one fault in one column is cut short."""
    groups: dict[tuple[str, str, str | None, str | None], list[Finding]] = defaultdict(list)
    order = {"info": 0, "warning": 1, "error": 2}
    for finding in sorted(findings, key=lambda finding: order[finding.severity]):
        column = None if finding.code == "unmodelled-column" else finding.column
        groups[finding.code, finding.file, finding.sheet, column].append(finding)
    lines = []
    for (code, *_), group in groups.items():
        if code == "unmodelled-column":
            headers = ", ".join(repr(finding.column) for finding in group)
            message = f"Not modelled, but kept in the view `unmodelled`: {headers}."
            lines.append(str(Finding(code, message, "", group[0].file, group[0].sheet)))
            continue
        each = _ERRORS_SHOWN if group[0].severity == "error" else _OTHERS_SHOWN
        lines += [str(finding) for finding in group[:each]]
        if rest := group[each:]:
            rows = ", ".join(str(finding.row) for finding in rest[:20])
            message = f"{len(rest)} more, in rows {rows}{', ...' if rest[20:] else '.'}"
            more = replace(rest[0], message=message, fix="", row=None, cell=None, text=None)
            lines.append(str(more))
    return lines
