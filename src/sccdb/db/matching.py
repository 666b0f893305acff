"""The SQL that says whether two records agree."""

from collections.abc import Collection, Sequence

from sccdb.db import sql
from sccdb.schemas import Column, Kind
from sccdb.schemas import units as declared

ID = "xor(hash({0}.source_id), ({0}.table_no::UBIGINT << 32) + {0}.row::UBIGINT)"
"""A number for a test of the table aliased {0}, which is the same in every build."""
_DESCRIPTIONS = ("solution", "heat_treatment", "test_method")
# Where these are derived, they are read from what the paper says rather than from a model.
_AS_GOOD_AS_REPORTED = ("reactor_water", "cold_work_pct")


def coordinate(column: Column, table: str = "t") -> str:
    """A value in units of digitising tolerance: 2 °C, 5 mV, 5% on a log axis, else 2%."""
    value = f"{table}.{column.name}"
    if column.quantity is declared.TEMPERATURE:
        return f"{value} / 2"
    if column.quantity is declared.POTENTIAL:
        return f"{value} / 0.005"
    return f"asinh({value} * 1e20) / {0.05 if column.log else 0.02}"


def tests_of(schema: str, kind: Kind, sources: Sequence[str]) -> str:
    listed = ", ".join(map(sql.text, sources))
    return f"(FROM {schema}.{kind.name}_tests WHERE source_id IN ({listed}))"


def waived(schema: str, kind: Kind) -> str:
    """For each lineage, the columns whose values are ours, and so say nothing of the test."""
    telling = [*_AS_GOOD_AS_REPORTED, *kind.defining]
    telling += [name for name, column in kind.columns.items() if column.role == "result"]
    return f"""(
        SELECT source_id, lineage_id, any_value(imputed_columns) || coalesce(list(column_name)
            FILTER (origin = 'derived' AND column_name NOT IN {tuple(telling)}), []) AS names
        FROM (SELECT *, unnest(rule_ids) AS rule_id FROM {schema}.lineages)
        JOIN {schema}.rules USING (source_id, rule_id) GROUP BY ALL)"""


def compared(kind: Kind, filled: Collection[str]) -> list[Column]:
    """The columns in which tests can differ, if none but the `filled` ones has any value."""
    columns = kind.columns.values()
    return [c for c in columns if c.role == "result" or (c.role != "label" and c.name in filled)]


def _descriptions(kind: Kind) -> list[str]:
    return [name for name in _DESCRIPTIONS if name in kind.columns]


def _either(results: Sequence[Column], form: str) -> str:
    return " OR ".join(form.format(column.name) + " IS NOT NULL" for column in results)


def suspects(tests: str, kind: Kind) -> str:
    """The ids of tests that share their heat, defining conditions and results with another."""
    results = [column for column in kind.columns.values() if column.role == "result"]
    key = ", ".join(["heat_id", *kind.defining, *(column.name for column in kind.results)])
    return f"""
        WITH keyed AS MATERIALIZED (
            SELECT {ID.format("t")} AS id, hash({key}) AS key FROM {tests} t
            WHERE {_either(results, "{}")})
        SELECT id FROM keyed
        WHERE key IN (SELECT key FROM keyed GROUP BY key HAVING count(*) > 1)"""


def exact(tests: str, schema: str, kind: Kind, columns: Sequence[Column]) -> str:
    """Rows of `matches` for the tests in the table `suspects` that repeat an earlier one."""
    names = [column.name for column in columns] + _descriptions(kind)
    content = ", ".join(f"if(list_contains(w.names, '{n}'), NULL, t.{n})" for n in names)
    return f"""
        SELECT source_id, record_id, heat_id, first_value(source_id) OVER same AS twin_source_id,
            first_value(record_id) OVER same AS twin_id, heat_id AS twin_heat_id,
            true AS exact, false AS decoy
        FROM (SELECT record_id, source_id, table_no, row, heat_id, hash({content}) AS content
              FROM {tests} t JOIN {waived(schema, kind)} w USING (source_id, lineage_id)
              WHERE {ID.format("t")} IN (FROM suspects))
        WINDOW same AS (PARTITION BY heat_id, content ORDER BY source_id, table_no, row)
        QUALIFY twin_id <> record_id"""


def _agree(column: Column) -> str:
    """True unless both records report the value, and they differ."""
    name = column.name
    same = f"a.{name} = b.{name}"
    if column.quantity:
        same = f"abs({coordinate(column, 'a')} - {coordinate(column, 'b')}) <= 1.0001"
    ours = " OR ".join(f"list_contains({table}.waived, '{name}')" for table in "ab")
    return f"(coalesce({same}, true) OR {ours}{' OR decoy' * (column.role == 'result')})"


def near(schema: str, kind: Kind, columns: Sequence[Column]) -> str:
    """Rows of `matches` for those in the table `pairs` that agree within tolerance."""
    numeric = [column for column in columns if column.role == "result" and column.quantity]
    described = " AND ".join(f"coalesce(a.{n} = b.{n}, true)" for n in _descriptions(kind))
    sides = {"source_id": "twin_source_id", "record_id": "twin_id", "heat_id": "twin_heat_id"}
    later = "(a.source_id, a.table_no, a.row) > (b.source_id, b.table_no, b.row)"
    ordered = ", ".join(
        f"if({later}, a.{name}, b.{name}) AS {name}, if({later}, b.{name}, a.{name}) AS {twin}"
        for name, twin in sides.items()
    )
    return f"""
        WITH paired AS MATERIALIZED (
            SELECT t.*, {ID.format("t")} AS id, w.names AS waived
            FROM {schema}.{kind.name}_tests t
            JOIN {waived(schema, kind)} w USING (source_id, lineage_id)
            WHERE {ID.format("t")} IN (SELECT a FROM pairs UNION SELECT b FROM pairs))
        SELECT {ordered}, false AS exact, decoy
        FROM pairs p JOIN paired a ON a.id = p.a JOIN paired b ON b.id = p.b
        WHERE coalesce(a.alloy = b.alloy, true) AND (a.reference <> b.reference OR {described})
            AND ({_either(numeric, "a.{0} + b.{0}")}) AND {" AND ".join(map(_agree, columns))}"""
