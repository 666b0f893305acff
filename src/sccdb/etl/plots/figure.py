"""What every form of export is read into, and what its axes are said to mean."""

from dataclasses import dataclass, field

from sccdb.etl.descriptor import Plot, Table
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid
from sccdb.etl.headers import Meaning, meanings
from sccdb.etl.mapping import IGNORE, column_named, no_such_column
from sccdb.etl.units import Unit, parse_unit
from sccdb.schemas import Column, kind_named

POINT, SERIES, X, Y = "point", "series", "x axis", "y axis"
UNNAMED = "data"


@dataclass
class Mark:
    """One digitised point, as its export writes it."""

    x: str
    y: str
    extras: dict[str, str] = field(default_factory=dict)
    pixel: tuple[float, float] | None = None
    """How much one pixel is worth along each axis here, where the export says."""


@dataclass
class Series:
    name: str
    marks: list[Mark]
    bars: bool = False


@dataclass
class Figure:
    series: list[Series]
    typed: bool = True
    delimiter: str = ""
    logarithmic: tuple[bool, bool] = (False, False)
    """The digitiser knew the axis to be logarithmic, and has undone that."""
    remarks: list[Finding] = field(default_factory=list)


@dataclass
class Row:
    """One test: a point, or the segment between two."""

    series: Series
    points: tuple[int, ...]
    cells: dict[str, str]

    @property
    def label(self) -> str:
        return "-".join(map(str, self.points))

    @property
    def place(self) -> str:
        what = "point" if len(self.points) == 1 else "points"
        return f"series {self.series.name!r}, {what} {' to '.join(map(str, self.points))}"


@dataclass(eq=False)
class PlotGrid(Grid):
    """A header row, then a row for each of `tests`."""

    tests: list[Row] = field(default_factory=list)
    figure: Figure = field(default_factory=lambda: Figure([]))


@dataclass(frozen=True)
class Axis:
    header: str
    column: Column | None
    unit: Unit | None

    @property
    def name(self) -> str:
        return self.column.name if self.column else IGNORE


def plot_of(spec: Table) -> Plot:
    assert spec.plot
    return spec.plot


def misdescribed(spec: Table, message: str, fix: str = "") -> Unreadable:
    return Unreadable(Finding("bad-descriptor", message, fix, spec.file))


def axes_of(spec: Table) -> tuple[Axis, Axis]:
    x, y = _axis(spec, X, plot_of(spec).x), _axis(spec, Y, plot_of(spec).y)
    if x.name == y.name:
        raise misdescribed(spec, f"Both axes are {x.name}.", "Give --x and --y a column each.")
    return x, y


def _axis(spec: Table, header: str, text: str) -> Axis:
    name, _, written = (part.strip() for part in text.partition("="))
    kind, option = kind_named(spec.kind), f"--{header[0]}"
    if name.lower() == IGNORE:
        return Axis(header, None, None)
    column = column_named(name, kind)
    if column is None:
        fix = f"Write the axis as {option} 'column=UNIT'."
        raise misdescribed(spec, f"{option}: {no_such_column(name, kind)}", fix)
    if column.quantity is None:
        return Axis(header, column, None)
    # The axis may be given by its label, as in `K (MPa√m)`.
    label = Meaning(column) if name.lower() in kind.columns else meanings([name], kind)[0]
    unit = parse_unit(written, column.quantity) if written else label.unit
    if unit and label.log_base and not unit.log_base:
        fix = f"Write {option} '{column.name}=log {column.unit}', with the figure's own unit."
        raise misdescribed(spec, f"The logarithm in {name!r} belongs with the unit.", fix)
    if unit and (written or not label.compound):
        return Axis(header, column, unit)
    code, message = "unknown-unit", f"{written!r} is not a unit of {column.name}."
    if not written:
        code, message = "missing-unit", f"The {header} has no unit."
    fix = f"Give the unit printed on the figure, as in {option} '{column.name}={column.unit}'."
    raise Unreadable(Finding(code, message, fix, spec.file))


def result_axis(spec: Table) -> Axis | None:
    """The axis that a point's bound is about."""
    results = (a for a in reversed(axes_of(spec)) if a.column and a.column.role == "result")
    return next(results, None)
