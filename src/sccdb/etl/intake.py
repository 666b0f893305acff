"""Writing a descriptor for a file that a curator hands over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sccdb.errors import UsageError
from sccdb.etl import descriptor as descriptors
from sccdb.etl import files, layout, plots, reading
from sccdb.etl.descriptor import Descriptor, Sheet, Table
from sccdb.etl.fields import RawTable
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import letters
from sccdb.etl.mapping import IGNORE
from sccdb.etl.source import Reader, Source
from sccdb.etl.template import HELP_SHEET
from sccdb.schemas import Kind


@dataclass(frozen=True)
class Options:
    """What the curator says about a file. All of it ends up in source.toml."""

    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, object] = field(default_factory=dict)
    joins: Mapping[str, str] = field(default_factory=dict)
    """A sheet of the same workbook, or another file, to the key that it is joined on."""
    header_rows: Sequence[int] | None = None
    fill_down: Sequence[str] | None = None
    decimal: str | None = None
    encoding: str | None = None
    x: str | None = None
    y: str | None = None
    citation: str | None = None
    doi: str | None = None
    licence: str | None = None
    redistributable: bool | None = None
    series: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """A figure's series, each to the values that hold for all its points."""
    skip_series: Mapping[str, str] = field(default_factory=dict)
    """Series that are not tests, each to the reason."""
    skip_invalid: bool = False


def file_name(path: Path) -> str:
    """The name under which a file is kept in its source's folder."""
    name = path.name.lstrip(".").replace(":", "_").replace("\\", "_")
    return f"_{name}" if name.lower() == descriptors.NAME else name


def joined_files(path: Path, options: Options) -> dict[str, Path]:
    """The joins that name another file rather than a sheet."""
    sheets = {(name or "").lower() for name in files.sheet_names(path)} if options.joins else set()
    found = {name: Path(name) for name in options.joins if name.lower() not in sheets}
    for name in (name for name, other in found.items() if not other.is_file()):
        raise UsageError(f"Cannot join {name!r}: it is neither a sheet of {path.name} nor a file.")
    return found


def _columns_by_sheet(
    path: Path, kind: Kind, options: Options, reader: Reader
) -> dict[str | None, frozenset[str]]:
    """The columns for which each sheet has data, leaving out those that are joined or empty."""
    joined, columns = {sheet.lower() for sheet in (*options.joins, HELP_SHEET)}, {}
    for sheet in (name for name in files.sheet_names(path) if (name or "").lower() not in joined):
        spec = Sheet(file=file_name(path), sheet=sheet, columns=dict(options.columns))
        try:
            table = RawTable(0, reader.grid(spec), kind, spec)
        except Unreadable as fault:
            if fault.finding.code == "stacked-tables":
                columns[sheet] = frozenset(reading.result_columns(kind))
            elif fault.finding.code != "no-rows":
                raise
            continue
        found = {c.name for c in (*(m.column for m in table.mapper.mapped), *table.mapper.refused)}
        columns[sheet] = frozenset(found if table.layout.body.size else ())
    return columns


def sheet_of_conditions(path: Path, kind: Kind) -> str | None:
    """Among several sheets, the only one that has this kind's columns."""
    if len(files.sheet_names(path)) < 2:
        return None
    columns = _columns_by_sheet(path, kind, Options(), Reader({file_name(path): path}))
    found = [sheet for sheet, names in columns.items() if names]
    return found[0] if len(found) == 1 else None


def choose_sheets(
    path: Path, kind: Kind, options: Options, reader: Reader
) -> tuple[list[str | None], list[Finding]]:
    """The sheets that hold the tests, and a note on each of the others."""
    names, name = files.sheet_names(path), file_name(path)
    if options.x and plots.is_project(path):
        # A project's sheets are its sets of axes.
        return [options.sheet], []
    if options.sheet is not None or len(names) == 1:
        return [files.sheet_named(path, options.sheet)], []
    results, columns = reading.result_columns(kind), _columns_by_sheet(path, kind, options, reader)
    hidden = files.hidden_sheets(path)
    chosen = [sheet for sheet, found in columns.items() if found & results and sheet not in hidden]
    most = max(columns.values(), key=len, default=frozenset())
    # A sheet with under half the columns of the main one is a summary of it.
    chosen = [sheet for sheet in chosen if 2 * len(columns[sheet]) > len(most)] or chosen
    if len(columns) == 1:
        chosen = list(columns)
    if len({columns[sheet] for sheet in chosen}) != 1:
        which = "Several different sheets hold" if chosen else "No sheet clearly holds"
        fix = f"Choose one with --sheet: {', '.join(map(repr, chosen or names))}."
        raise Unreadable(Finding("bad-descriptor", f"{which} {kind.name} results.", fix, name))
    fix = "Use --sheet to read it, or --join to add its columns."
    others = [sheet for sheet, found in columns.items() if sheet not in chosen and found]
    return chosen, [Finding("skipped", "This sheet is not read.", fix, name, s) for s in others]


def draft(
    path: Path,
    kind: Kind,
    sheets: list[str | None],
    options: Options,
    reader: Reader,
    previous: Descriptor | None,
) -> Descriptor:
    """The previous descriptor, if any, with this file and these options laid over it."""
    name = file_name(path)
    content = previous.model_dump() if previous else {"files": [], "tables": []}
    old_tables = content["tables"]
    # Other files' tables stay; so do this file's of another kind, or beside a named sheet.
    content["tables"] = [
        t
        for t in old_tables
        if t["file"] != name
        or (t["sheet"] not in sheets and (options.sheet or t["kind"] != kind.name))
    ]
    for sheet in sheets:
        same = (
            t for t in old_tables if (t["file"], t["sheet"], t["kind"]) == (name, sheet, kind.name)
        )
        content["tables"].append(_table(path, kind, sheet, options, next(same, {})))
    order = [(table["file"], table["sheet"]) for table in (*old_tables, *content["tables"])]
    content["tables"].sort(key=lambda table: order.index((table["file"], table["sheet"])))
    used = {
        s["file"]: None for table in content["tables"] for s in (table, *table.get("joins", ()))
    }
    content["files"] = [{"name": n, "sha256": reader.checksum(n)} for n in used]
    stated = {
        "citation": options.citation,
        "doi": options.doi,
        "licence": options.licence,
        "skip_invalid": options.skip_invalid,
    }
    content |= {key: value for key, value in stated.items() if value}
    if options.redistributable is not None:
        content["redistributable"] = options.redistributable
    return descriptors.checked(content, "the options")


def _table(path: Path, kind: Kind, sheet: str | None, options: Options, old: dict) -> dict:
    table: dict = old | {"file": file_name(path), "sheet": sheet, "kind": kind.name}
    retargeted = set(options.columns.values()) - {IGNORE}
    kept = {h: name for h, name in old.get("columns", {}).items() if name not in retargeted}
    table["columns"] = kept | dict(options.columns)
    table["units"] = old.get("units", {}) | dict(options.units)
    table["constants"] = old.get("constants", {}) | dict(options.constants)
    stated = {
        "header_rows": options.header_rows,
        "fill_down": options.fill_down,
        "decimal": options.decimal,
        "encoding": options.encoding,
    }
    table |= {key: value for key, value in stated.items() if value}
    if bool(options.x) != bool(options.y):
        raise UsageError("A digitised plot needs both --x and --y, each as 'column=UNIT'.")
    if options.x:
        table["plot"] = (old.get("plot") or {}) | {"x": options.x, "y": options.y}
    if options.series or options.skip_series:
        if not (plot := table.get("plot")):
            raise UsageError("Only a digitised plot has series. Give its --x and --y.")
        held = plot.get("series", {})
        given = {name: held.get(name, {}) | dict(values) for name, values in options.series.items()}
        plot["skip"] = plot.get("skip", {}) | dict(options.skip_series)
        plot["series"] = {n: v for n, v in (held | given).items() if n not in options.skip_series}
    others = joined_files(path, options)
    joins = {(join["file"], join["sheet"]): join for join in old.get("joins", ())}
    for name, key in options.joins.items():
        if name in others:
            place = file_name(others[name]), files.sheet_named(others[name], None)
        else:
            place = file_name(path), files.sheet_named(path, name)
        joins[place] = joins.get(place, {}) | {"file": place[0], "sheet": place[1], "on": key}
    return table | {"joins": list(joins.values())}


def pin(source: Source) -> None:
    """Write down how each header was read, for the curator to see and to keep it so."""
    for tests in source.tests:
        if tests.batch.table.grid.places:
            plots.list_series(tests.batch)
    for table in source.tables:
        spec, found = table.spec, table.layout
        if isinstance(spec, Table) and spec.plot:
            continue

        def name(header: layout.Header, found: layout.Layout = found) -> str:
            unique = found.named(header.label) == [header]
            return header.label if unique else f"column {letters(header.position)}"

        mapper = table.mapper
        spec.header_rows = [row + 1 for row in found.header_rows]
        ignored = {name(header): IGNORE for header in mapper.stated_columns}
        spec.columns = ignored | {name(m.header): m.column.name for m in mapper.mapped}
        spec.units = {name(header): unit for header, unit in mapper.stated_units.items()}
        spec.words = {name(header): words for header, words in table.words.items()}
