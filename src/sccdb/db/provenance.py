"""The query of the view `provenance`, whose text is in provenance.sql."""

from collections.abc import Collection, Mapping

from sccdb.db import sql, view_file


def view(schema: str, columns: Mapping[str, Collection[str]]) -> tuple[str, str]:
    """Its description and its query, over these columns of these kinds."""
    values = " UNION ALL ".join(f"({_values(schema, *of)})" for of in columns.items())
    return view_file.read("provenance", schema=schema, values=values)


def steps(schema: str, columns: Mapping[str, Collection[str]]) -> str:
    """The query's WITH clause alone."""
    return view(schema, columns)[1].rpartition("\nSELECT")[0]


def _values(schema: str, kind: str, columns: Collection[str]) -> str:
    """Each test with its values as a list, so that a rule can pick out its own."""
    names = ", ".join(map(sql.text, columns))
    texts = ", ".join(f"{name}::VARCHAR" for name in columns)
    return f"""
        SELECT record_id, source_id, reference, doi, locator, table_no, row, lineage_id,
            [{names}] AS names, [{texts}] AS texts
        FROM {schema}.{kind}_tests"""
