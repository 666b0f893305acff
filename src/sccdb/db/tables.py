"""The tables, as SQLModel classes. A docstring or description becomes the SQL comment.

Keys are declared to the mapper only: DuckDB would build an index for each, which makes loading
several times slower, and the loader is the only writer.
"""

from collections.abc import Iterable
from typing import Any

from pydantic import create_model
from sqlalchemy import ARRAY, Boolean, Double, Integer, String
from sqlmodel import Field, SQLModel

from sccdb.schemas import KINDS, Column
from sccdb.schemas.common import ELEMENTS

MODELS: dict[str, type[SQLModel]] = {}

_Declared = tuple[Any, Any]


def _field(python: Any, sql: Any, description: str) -> _Declared:
    return python | None, Field(None, description=description, sa_type=sql)


def _text(description: str) -> _Declared:
    return _field(str, String, description)


def _texts(description: str) -> _Declared:
    return _field(list[str], ARRAY(String), description)


def _count(description: str) -> _Declared:
    return _field(int, Integer, description)


def _number(description: str) -> _Declared:
    return _field(float, Double, description)


def _flag(description: str) -> _Declared:
    return _field(bool, Boolean, description)


def _declared(columns: Iterable[Column]) -> dict[str, _Declared]:
    make = {"number": _number, "flag": _flag, "text": _text}
    return {c.name: make[c.type](c.description + f" [{c.unit}]" * bool(c.unit)) for c in columns}


def _table(table: str, about: str, key: str, /, **fields: Any) -> None:
    settings = {"__tablename__": table, "__mapper_args__": {"primary_key": key.split()}}
    base = type("Base", (SQLModel,), settings)
    MODELS[table] = create_model(
        table.title().replace("_", ""),
        __base__=base,
        __doc__=about,
        __cls_kwargs__={"table": True},
        **fields,
    )


_SOURCE = "The source, which is a folder under data/raw."
_RECORD = "The test: its source, then its key or its sheet and row."
_HEAT = "The melt: from its label, else its reported composition, else its alloy."
_TABLE = "Which of the source's raw tables."
_ROW = "The row as a spreadsheet numbers it."
_POSITION = "The column of the raw table, from 0."
_FILE, _SHEET = "The file in the source's folder.", "The sheet, if the file has any."

_table(
    "meta", "The format of this file and the code that built it.", "key",
    key=_text("format, or a hash of the code (build) or of the user's views (views)."),
    value=_text("Its value."),
)  # fmt: skip
_table(
    "sources", "One row for each source.", "source_id",
    source_id=_text(_SOURCE),
    citation=_text("How to cite it."),
    doi=_text("Its DOI."),
    licence=_text("Its licence."),
    redistributable=_flag("Whether its data may be passed on."),
    second_hand=_flag("Its values are quoted from another paper's account."),
    notes=_text("The curator's notes."),
    rows_read=_count("Data rows in its tables: always rows_stored + rows_rejected."),
    rows_stored=_count("Rows that became tests."),
    rows_rejected=_count("Rows in the table rejected."),
    fingerprint=_text("Hash of its descriptor, which holds the checksums of its files."),
    depends_on=_text("JSON: hashes of what its imputations learned from other sources."),
)  # fmt: skip
_table(
    "source_references", "The papers that each source's tests cite.", "source_id reference doi",
    source_id=_text(_SOURCE),
    reference=_text("The citation."),
    doi=_text("Its DOI."),
    tests=_count("How many tests cite it."),
)  # fmt: skip
_table(
    "source_heats", "Each composition that a source reports for a heat.", "source_id heat_id",
    source_id=_text(_SOURCE),
    heat_id=_text(_HEAT),
    basis=_text("What defines the heat: alias, label, composition, alloy, nothing, or open."),
    alloy=_text("Its grade."),
    **_declared(ELEMENTS.values()),
)  # fmt: skip
_table(
    "heat_links", "Heats that the layout of a table suggests are one.", "heat_id other_heat_id",
    source_id=_text(_SOURCE), heat_id=_text(_HEAT), other_heat_id=_text("The heat that it may be."),
)  # fmt: skip
_table(
    "heats", "One row for each heat.", "heat_id",
    heat_id=_text(_HEAT),
    fold_group=_text("Heats that may be one melt share a group, and are held out together."),
)  # fmt: skip
for _kind in KINDS.values():
    _table(
        f"{_kind.name}_tests", f"The stored rows behind the view {_kind.name}.", "record_id",
        record_id=_text(_RECORD),
        source_id=_text(_SOURCE),
        heat_id=_text(_HEAT),
        **_declared(_kind.columns.values()),
        ruling=_text("The curator's verdict: in, out or replicate."),
        ruling_reason=_text("The reason for the verdict."),
        table_no=_count(_TABLE),
        row=_count(_ROW),
        lineage_id=_count("Its row in lineages."),
    )  # fmt: skip
_table(
    "lineages", "Each combination of rules that some test's values have.", "source_id lineage_id",
    source_id=_text(_SOURCE),
    lineage_id=_count("Its number within the source."),
    rule_ids=_field(list[int], ARRAY(Integer), "One rule for each column that has one."),
    imputed_columns=_texts("Columns that are imputed, or derived from an assumption."),
    inexact_columns=_texts("Columns given as a bound, a range, with a ± or as approximate."),
)  # fmt: skip
_table(
    "rules", "How values came to be; the view provenance applies them.", "source_id rule_id",
    source_id=_text(_SOURCE),
    rule_id=_count("Its number within the source."),
    column_name=_text("The column of the test."),
    origin=_text("reported, corrected, derived, imputed, or unavailable for an explained NULL."),
    rule=_text("The rule's name."),
    detail=_text("The conversion, the formula or the reason."),
    inputs=_texts("The columns that the value was computed from."),
    assumed=_texts("Every assumed input behind the value, however far back."),
    table_no=_count(_TABLE),
    position=_count(_POSITION),
    text=_text("The text, where it stands in source.toml."),
    qualifier=_text("<, >, range, ± or ~, where the value is not exact."),
)  # fmt: skip
_table(
    "qualifiers", "Bounds, ranges and ± of values other than results.", "record_id column_name",
    source_id=_text(_SOURCE),
    record_id=_text(_RECORD),
    column_name=_text("The column of the test, whose unit these figures have."),
    bound=_text("< or >; the column holds the limit."),
    min=_number("Lower end of a range; the column holds the midpoint."),
    max=_number("Upper end of a range."),
    uncertainty=_number("The ± given with the value."),
)  # fmt: skip
_table(
    "raw_columns", "The headers of each raw table.", "source_id table_no position",
    source_id=_text(_SOURCE),
    table_no=_count(_TABLE),
    position=_count(_POSITION),
    file=_text(_FILE),
    sha256=_text("The file's checksum."),
    sheet=_text(_SHEET),
    letter=_text("The column as a spreadsheet names it."),
    header=_text("The header as written."),
    column_name=_text("The column that it fills; NULL if it is not modelled."),
)  # fmt: skip
_table(
    "raw_rows", "Every row of every raw table, as written.", "source_id table_no row",
    source_id=_text(_SOURCE),
    table_no=_count(_TABLE),
    row=_count(_ROW),
    place=_text("The series and point, for a digitised figure."),
    cells=_texts("The text of its cells, from the left."),
)  # fmt: skip
_table(
    "joined_rows", "The rows of joined tables that each test draws on.", "record_id table_no",
    source_id=_text(_SOURCE), record_id=_text(_RECORD), table_no=_count(_TABLE), row=_count(_ROW),
)  # fmt: skip
_table(
    "corrections", "The curators' corrections.", "source_id file sheet cell",
    source_id=_text(_SOURCE),
    file=_text(_FILE),
    sheet=_text(_SHEET),
    cell=_text("The cell or block of cells."),
    old=_text("What the file says."),
    new=_text("What is read instead."),
    reason=_text("Why."),
)  # fmt: skip
_table(
    "rejected", "Rows that were read but not stored; raw_rows has their cells.", "record_id",
    source_id=_text(_SOURCE),
    record_id=_text(_RECORD),
    kind=_text("The kind of test."),
    file=_text(_FILE),
    sheet=_text(_SHEET),
    row=_count(_ROW),
    reason=_text("The curator's reason and the errors."),
    table_no=_count(_TABLE),
)  # fmt: skip
_table(
    "findings", "What validation said of each source.", "source_id code file sheet cell",
    source_id=_text(_SOURCE),
    severity=_text("error, warning or info."),
    code=_text("The kind of finding."),
    file=_text(_FILE),
    sheet=_text(_SHEET),
    row=_count(_ROW),
    cell=_text("The cell."),
    column=_text("The header as written."),
    text=_text("The text as written."),
    message=_text("What is wrong."),
    fix=_text("What to do."),
)  # fmt: skip
_table(
    "duplicates", "Pairs of records that seem to be one test.", "record_id twin_id",
    kind=_text("The kind of test."),
    record_id=_text("The later of the two."),
    twin_id=_text("The earlier."),
    exact=_flag("They agree exactly, rather than within digitising tolerance."),
)  # fmt: skip
_table(
    "matches", "Working table: the pairs from which duplicates are chosen.", "record_id twin_id",
    kind=_text("The kind of test."),
    source_id=_text(_SOURCE),
    record_id=_text("The later of the two."),
    heat_id=_text(_HEAT),
    twin_source_id=_text("The source of the earlier."),
    twin_id=_text("The earlier."),
    twin_heat_id=_text("The heat of the earlier."),
    exact=_flag("They agree exactly, rather than within digitising tolerance."),
    decoy=_flag("They agree with one result shifted, which measures agreement by chance."),
)  # fmt: skip
