"""What differs between two releases, whose tables are views in the schemas `a` and `b`.

Most record ids are row numbers, so tests are first paired by what they hold: a row that only
moved is not a change.
"""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from sccdb.db.released import unless_imputed
from sccdb.schemas import KINDS, Kind

_ALL_PAIRS = 250_000
_ROUNDS = 3
_SAME_TEST = (
    ("record_id", "NOT numbered"),
    ("record_id, content, written_md5", "true"),
    ("source_id, content, written_md5", "true"),
    ("record_id, content", "true"),
    ("source_id, content", "true"),
    ("record_id, written_md5", "true"),
    ("source_id, written_md5", "true"),
)
"""In order: what two records must share to be one test, and which records that holds for."""

_UNPAIRED = """
    WITH rejected_there AS (
        SELECT source_id, written_md5, min(reason) AS why FROM {there}.rejected GROUP BY ALL
    )
    SELECT kind, record_id, r.source_id, CASE
        WHEN r.source_id NOT IN (SELECT source_id FROM {there}.sources) THEN {no_source}
        WHEN why IS NOT NULL THEN {rejected}
        ELSE {no_row} END AS reason
    FROM {here}.records r
    LEFT JOIN rejected_there x ON x.source_id = r.source_id AND x.written_md5 = r.written_md5[:32]
    WHERE record_id NOT IN (SELECT {here}_id FROM pairs) ORDER BY r.source_id, table_no, row"""
ADDED = _UNPAIRED.format(
    here="b",
    there="a",
    no_source="'the source is new'",
    rejected="'no longer rejected'",
    no_row="'a new row of the source'",
)
REMOVED = _UNPAIRED.format(
    here="a",
    there="b",
    no_source="'the source is not in the later release'",
    rejected="'rejected: ' || why",
    no_row="'the row is no longer in the source'",
)
MOVED = "SELECT count(*) FROM pairs WHERE a_id <> b_id"
TERMS = """
    SELECT source_id, column_name, old, new, column_name || ' of ' || source_id AS reason FROM (
        SELECT source_id, unnest(['licence', 'citation', 'doi']) AS column_name,
            unnest([x.licence, x.citation, x.doi]) AS old,
            unnest([y.licence, y.citation, y.doi]) AS new
        FROM a.sources x JOIN b.sources y USING (source_id)
    ) WHERE old IS DISTINCT FROM new ORDER BY ALL"""
FOLDS = """
    SELECT x.view, count(*) AS tests, count(*) FILTER (x.fold <> y.fold) AS refolded,
        format('{:,} of the {:,} tests that {} has in both are in another fold',
            refolded, tests, x.view) AS reason
    FROM a.folds x JOIN pairs ON x.record_id = a_id
    -- As one key: given two, DuckDB may first pair every test of a view with every other.
    JOIN b.folds y ON y.view || ' ' || y.record_id = x.view || ' ' || b_id
    GROUP BY x.view HAVING refolded > 0 ORDER BY x.view"""
_CHANGED = """
    WITH was AS (
        SELECT p.* FROM a.provenance p
        SEMI JOIN changes c ON p.record_id = c.a_id AND p.column_name = c.column_name
        WHERE p.column_name IN {columns}
    ), now AS (
        SELECT p.* FROM b.provenance p
        SEMI JOIN changes c ON p.record_id = c.b_id AND p.column_name = c.column_name
        WHERE p.column_name IN {columns}
    )
    SELECT c.kind, b_id AS record_id, a_id AS earlier_record_id, c.source_id,
        c.column_name, old, new,
        CASE
            WHEN c.unmodelled THEN 'unmodelled'
            WHEN c.column_name IN ('ruling', 'ruling_reason') THEN 'ruling'
            WHEN c.column_name = 'heat_id' THEN 'heat'
            WHEN 'corrected' IN (now.origin, was.origin)
                AND now.corrected_to IS DISTINCT FROM was.corrected_to
                AND (now.origin = 'corrected' OR now.written = was.written) THEN 'correction'
            WHEN now.origin IN ('derived', 'imputed') THEN now.origin
            WHEN now.written IS NULL AND was.origin IN ('derived', 'imputed') THEN was.origin
            WHEN now.written = was.written OR 'source.toml' IN (now.file, was.file) THEN 'reading'
            ELSE 'source'
        END AS cause,
        CASE cause
            WHEN 'unmodelled' THEN 'an unmodelled cell ' || CASE
                WHEN old IS NULL THEN 'is new'
                WHEN new IS NULL THEN 'is now blank, private or modelled'
                ELSE 'was edited' END
            WHEN 'ruling' THEN coalesce('ruled: ' || ruled, 'the ruling was withdrawn')
            WHEN 'heat' THEN 'its alias, label, composition or reference changed'
            WHEN 'correction' THEN if(
                now.origin = 'corrected', 'corrected: ' || now.detail, 'no longer corrected'
            )
            WHEN 'reading' THEN if(
                now.written = was.written,
                'the same text is read differently: ' || coalesce(now.detail, 'as it stands'),
                'source.toml changed'
            )
            WHEN 'source' THEN coalesce(
                format('{{}} now has "{{}}" in {{}}', now.file, now.written, now.cell)
                    || coalesce(' of ' || now.sheet, ''),
                'the source no longer gives it'
            ) || coalesce(format(' (it had "{{}}")', was.written), '')
            ELSE if(new IS NULL, 'no longer ', '') || cause || coalesce(': ' || now.detail, '')
        END AS reason
    FROM changes c
    LEFT JOIN was ON was.record_id = a_id AND was.column_name = c.column_name
    LEFT JOIN now ON now.record_id = b_id AND now.column_name = c.column_name
    -- By default a locator is the file's name, which may change with nothing in it changing.
    WHERE c.unmodelled
        OR (c.column_name, was.rule, now.rule) IS DISTINCT FROM ('locator', 'source', 'source')
    ORDER BY c.source_id, table_no, row, c.column_name, cause"""


def compare(connection: DuckDBPyConnection, places: Sequence[str]) -> str:
    """Pair the tests and find the values that differ. Returns the query that explains those.

    `places` are the headers of unmodelled cells that only say where a row stands.
    """
    connection.execute("""
        CREATE TEMP TABLE pairs (kind VARCHAR, a_id VARCHAR, b_id VARCHAR);
        CREATE TABLE changes (kind VARCHAR, a_id VARCHAR, b_id VARCHAR, source_id VARCHAR,
            table_no INTEGER, row INTEGER, column_name VARCHAR, old VARCHAR, new VARCHAR,
            ruled VARCHAR, unmodelled BOOLEAN)""")
    for side in "ab":
        connection.execute(f"""
            CREATE TABLE {side}_qualified AS SELECT record_id, column_name, concat_ws(
                ', ', 'bound ' || bound, 'range ' || min || ' to ' || max, '± ' || uncertainty
            ) AS how FROM {side}.qualifiers""")
    columns = ["heat_id"]
    for kind in KINDS.values():
        if all(connection.sql(f"FROM {side}.{kind.name}").shape[0] for side in "ab"):
            _pair(connection, kind)
            columns += _changes(connection, kind)
    columns += _requalified(connection)
    _unmodelled(connection, places)
    return _CHANGED.format(columns=sorted(set(columns)))


def _compared(kind: Kind) -> list[str]:
    return [*kind.columns, "heat_id", "ruling", "ruling_reason"]


def _pair(connection: DuckDBPyConnection, kind: Kind) -> None:
    content = ", ".join(name for name in _compared(kind) if name != "locator")
    for side in "ab":
        connection.execute(f"""
            CREATE OR REPLACE TEMP TABLE {side}_all AS
            SELECT record_id, source_id, table_no, row, written_md5, numbered, placed,
                hash(own, qualified) AS content
            FROM (SELECT record_id, hash({content}) AS own, locator AS placed
                  FROM {side}.{kind.name})
            JOIN {side}.records USING (record_id)
            LEFT JOIN (SELECT record_id, bit_xor(hash(column_name || how)) AS qualified
                       FROM {side}_qualified GROUP BY ALL) USING (record_id);
            CREATE OR REPLACE TEMP VIEW {side}_left AS
            FROM {side}_all ANTI JOIN pairs ON record_id = {side}_id""")
    unpaired = min(connection.table(f"{side}_all").shape[0] for side in "ab")
    for keys, where in _SAME_TEST:
        nth = f"row_number() OVER (PARTITION BY {keys} ORDER BY table_no, row) AS nth"
        paired = connection.execute(f"""
            INSERT INTO pairs SELECT '{kind.name}', x.record_id, y.record_id
            FROM (SELECT *, {nth} FROM a_left WHERE {where}) x
            JOIN (SELECT *, {nth} FROM b_left WHERE {where}) y USING ({keys}, nth)""")
        unpaired -= paired.fetchall()[0][0]
        if not unpaired:
            return
    for _ in range(_ROUNDS):
        if not _pair_edited(connection, kind):
            break


def _pair_edited(connection: DuckDBPyConnection, kind: Kind) -> int:
    """Rows that differ in one cell are one test. So are rows in the same place among their
    neighbours, if either the results or the conditions all agree."""
    sizes = [connection.sql(f"FROM {side}_left WHERE numbered").shape[0] for side in "ab"]
    in_cells = "SELECT column_name FROM {}.rules WHERE position IS NOT NULL OR origin = 'reported'"
    read = connection.execute(" INTERSECT ".join(map(in_cells.format, "ab"))).fetchall()
    names = [name for name in kind.columns if (name,) in read and name != "locator"]
    if not all(sizes) or not names:
        return 0
    results = [name for name in names if kind.columns[name].role in ("result", "aftermath")]
    groups = {"results": results, "conditions": [name for name in names if name not in results]}
    own = ", ".join(f"{unless_imputed(n)} AS {n}" for n in names)
    hashes = ", ".join(f"hash({', '.join(['0', *of])}) AS {group}" for group, of in groups.items())
    for side in "ab":
        connection.execute(f"""
            CREATE OR REPLACE TABLE {side}_open AS SELECT *, {hashes}
            FROM (SELECT record_id, {own} FROM {side}.{kind.name})
            JOIN (SELECT record_id, source_id, table_no, row FROM {side}_left WHERE numbered)
            USING (record_id)""")
    ids = "SELECT x.record_id AS a_id, y.record_id AS b_id"
    candidates = [
        f"""{ids}, true AS in_place FROM a_open x ASOF LEFT JOIN (
                SELECT p.source_id, p.table_no, p.row, q.row - p.row AS shift
                FROM pairs JOIN a_all p ON p.record_id = a_id JOIN b_all q ON q.record_id = b_id
            ) above ON above.source_id = x.source_id AND above.table_no = x.table_no
                AND above.row < x.row
            JOIN b_open y ON y.source_id = x.source_id AND y.table_no = x.table_no
                AND y.row = x.row + coalesce(shift, 0)"""
    ]
    if sizes[0] * sizes[1] <= _ALL_PAIRS:
        candidates.append(f"{ids}, false FROM a_open x JOIN b_open y USING (source_id)")
    else:
        alone = "(SELECT record_id, source_id, {1} FROM {0}_open"
        alone += " QUALIFY count(*) OVER (PARTITION BY source_id, {1}) = 1)"
        candidates += [
            f"{ids}, false FROM {alone.format('a', group)} x JOIN {alone.format('b', group)} y"
            f" USING (source_id, {group})"
            for group in groups
        ]

    def count(operator: str, among: list[str]) -> str:
        return " + ".join(["0", *(f"coalesce(x.{n} {operator} y.{n}, false)::INT" for n in among)])

    order = "ORDER BY differing, NOT in_place, distance, a_id, b_id"
    inserted = connection.execute(f"""
        INSERT INTO pairs SELECT '{kind.name}', a_id, b_id FROM (
            SELECT a_id, b_id, in_place, abs(x.row - y.row) AS distance,
                {count("=", names)} AS agreeing, {count("<>", names)} AS differing,
                {count("<>", results)} AS differing_results
            FROM (SELECT a_id, b_id, bool_or(in_place) AS in_place
                  FROM ({" UNION ALL ".join(candidates)}) GROUP BY ALL)
            JOIN a_open x ON x.record_id = a_id JOIN b_open y ON y.record_id = b_id
        )
        WHERE agreeing > differing
            AND (differing <= 1 OR in_place AND differing_results IN (0, differing))
        QUALIFY row_number() OVER (PARTITION BY a_id {order}) = 1
            AND row_number() OVER (PARTITION BY b_id {order}) = 1""")
    return int(inserted.fetchall()[0][0])


def _changes(connection: DuckDBPyConnection, kind: Kind) -> list[str]:
    """One column at a time, and only those that differ: the tables are too wide to join whole."""
    connection.execute("""
        CREATE OR REPLACE TABLE differing AS SELECT a_id, b_id, y.source_id, y.table_no, y.row
        FROM pairs JOIN a_all x ON x.record_id = a_id JOIN b_all y ON y.record_id = b_id
        WHERE x.content <> y.content OR x.placed IS DISTINCT FROM y.placed""")
    if not connection.table("differing").shape[0]:
        return []
    sums = ", ".join(f"sum(hash(pair, {name}))" for name in _compared(kind))
    before, after = (
        connection.execute(
            f"SELECT {sums} FROM {side}.{kind.name}"
            f" JOIN (SELECT {side}_id AS record_id, hash(a_id) AS pair FROM differing)"
            " USING (record_id)"
        ).fetchall()[0]
        for side in "ab"
    )
    names = [n for n, old, new in zip(_compared(kind), before, after, strict=True) if old != new]
    for name in names:
        # A ruling's reason is given as the reason of a changed verdict.
        apart = " AND x.ruling = y.ruling" * (name == "ruling_reason")
        connection.execute(f"""
            INSERT INTO changes
            SELECT '{kind.name}', d.*, '{name}', x.{name}::VARCHAR, y.{name}::VARCHAR,
                y.ruling_reason, false
            FROM differing d JOIN a.{kind.name} x ON x.record_id = a_id
            JOIN b.{kind.name} y ON y.record_id = b_id
            WHERE x.{name} IS DISTINCT FROM y.{name}{apart}""")
    return names


def _requalified(connection: DuckDBPyConnection) -> list[str]:
    """Conditions that keep their number but not their bound, range or ±, as when >20 becomes 20."""
    of = "(SELECT a_id, b_id, column_name, how FROM pairs JOIN {0}_qualified ON record_id = {0}_id)"
    found = connection.execute(f"""
        INSERT INTO changes
        SELECT r.kind, a_id, b_id, source_id, table_no, row, column_name, old, new, NULL, false
        FROM (
            SELECT a_id, b_id, column_name,
                coalesce(x.how, 'exact') AS old, coalesce(y.how, 'exact') AS new
            FROM {of.format("a")} x FULL JOIN {of.format("b")} y USING (a_id, b_id, column_name)
        )
        ANTI JOIN changes USING (a_id, column_name) JOIN b.records r ON record_id = b_id
        WHERE old <> new RETURNING column_name""")
    return [name for (name,) in found.fetchall()]


def _unmodelled(connection: DuckDBPyConnection, places: Sequence[str]) -> None:
    """By header, since columns move too. Cells under one header are taken together."""
    of = """(
        SELECT a_id, b_id, header, array_to_string(list_sort(list(written)), '; ') AS written
        FROM edited JOIN {0}.unmodelled ON record_id = {0}_id
        WHERE NOT list_contains($1, header) GROUP BY ALL)"""
    hashed = "(SELECT record_id, sum(hash(header, written)) AS cells FROM {}.unmodelled GROUP BY 1)"
    connection.execute(f"""
        CREATE TEMP TABLE edited AS SELECT a_id, b_id FROM pairs
        LEFT JOIN {hashed.format("a")} x ON x.record_id = a_id
        LEFT JOIN {hashed.format("b")} y ON y.record_id = b_id
        WHERE x.cells IS DISTINCT FROM y.cells""")
    connection.execute(
        f"""
        INSERT INTO changes
        SELECT r.kind, a_id, b_id, source_id, table_no, row, header, old, new, NULL, true
        FROM (
            SELECT a_id, b_id, header, x.written AS old, y.written AS new
            FROM {of.format("a")} x FULL JOIN {of.format("b")} y USING (a_id, b_id, header)
        ) JOIN b.records r ON record_id = b_id
        WHERE old IS DISTINCT FROM new""",
        [list(places)],
    )
