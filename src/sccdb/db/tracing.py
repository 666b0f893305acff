"""Following a query's rows back to the tests behind them, by way of its parse tree."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import duckdb

from sccdb.db import sql
from sccdb.db.reader import Database

BEHIND = "sccdb_tests_behind"
Node = dict[str, Any]
_LOOKUPS = ("sources", "source_references", "heats", "source_heats")
"""Tables that describe a test without being another."""
_RANKS = ("row_number", "rank", "dense_rank")


def blends(database: Database, queries: Iterable[str]) -> bool:
    """Whether a row may hold values of other tests than the one that its record_id names."""
    return any(_blends(_parsed(database, query)) for query in queries)


def with_record_ids(
    database: Database, query: str, params: Sequence[object] | None, width: int
) -> str | None:
    """The query with one more column, which lists the tests behind each row, if it can have one."""
    tree = _parsed(database, query)
    if tree["error"] or len(tree["statements"]) != 1:
        return None
    node = tree["statements"][0]["node"]
    distinct = any(modifier["type"] == "DISTINCT_MODIFIER" for modifier in node["modifiers"])
    if node["type"] != "SELECT_NODE" or distinct:
        return None
    # The outermost joins may blend tests, since each of their tables is asked for its own.
    tables = list(_tables(node["from_table"]))
    if _blends(node | {"from_table": tables}):
        return None
    for number, table in enumerate(tables):
        if table["type"] == "SUBQUERY":
            table["alias"] = table["alias"] or f"sccdb_{number}"
    names = (sql.name(table["alias"] or table["table_name"]) for table in tables)
    ids = f"[{', '.join(f'{name}.record_id::VARCHAR' for name in names)}]"
    # GROUP BY ALL would take the plain list for one more key.
    forms = [ids] * (node["aggregate_handling"] != "FORCE_AGGREGATES") + [f"flatten(list({ids}))"]
    selected = node["select_list"]
    for form in forms if tables else ():
        extra = _parsed(database, f"SELECT {form} AS {BEHIND}")["statements"][0]["node"]
        node["select_list"] = selected + extra["select_list"]
        try:
            wider = _converted(database, "json_deserialize_sql", json.dumps(tree))
            if len(database.run(f"DESCRIBE {wider}", params).fetchall()) == width + 1:
                return wider
        except duckdb.Error:
            continue
    return None


def _converted(database: Database, function: str, text: str) -> str:
    return database.connection.execute(f"SELECT {function}({sql.text(text)})").fetchall()[0][0]


def _parsed(database: Database, query: str) -> Node:
    return json.loads(_converted(database, "json_serialize_sql", query))


def _nodes(tree: Any) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(child)


def _tables(source: Node) -> Iterator[Node]:
    """The parts of a FROM clause that may give its rows values of tests."""
    name = source.get("table_name", "").lower()
    if source["type"] == "JOIN":
        yield from _tables(source["left"])
        if source["join_type"] not in ("SEMI", "ANTI"):
            yield from _tables(source["right"])
    elif source["type"] == "PIVOT":
        yield from _tables(source["source"])
    elif source["type"] in ("BASE_TABLE", "SUBQUERY") and name not in _LOOKUPS:
        yield source


def _blends(tree: Any) -> bool:
    for node in _nodes(tree):
        if node.get("type") == "JOIN":
            same = "record_id" in map(str.lower, node["using_columns"])
            if not same and len(list(_tables(node))) > len(list(_tables(node["left"]))) > 0:
                return True
        for part in _nodes(node.get("select_list")):
            window = part.get("class") == "WINDOW" and part["function_name"].lower() not in _RANKS
            renamed = part.get("alias") == "record_id" and part["class"] != "COLUMN_REF"
            if window or renamed or part.get("class") == "SUBQUERY":
                return True
    return False
