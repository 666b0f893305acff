"""A parsed and completed source as rows of the database's tables."""

from collections.abc import Iterator
from dataclasses import fields

import numpy as np
import pandas as pd
import pyarrow as pa

from sccdb.etl.fields import RawTable
from sccdb.etl.findings import Finding
from sccdb.etl.grid import letters
from sccdb.etl.records import Records, Rule, pattern_ids
from sccdb.etl.source import Source, Tests

Rows = Iterator[tuple[str, pa.Table]]
"""Pieces of tables, by table name, without the source_id that they all share."""

# One of DuckDB's row groups.
_BLOCK_ROWS = 122_880


def test_rows(source: Source) -> Rows:
    rule_count = lineage_count = 0
    checksums = {file.name: file.sha256 for file in source.descriptor.files}
    for table in source.tables:
        yield "raw_columns", _raw_columns(table, checksums[table.spec.file])
    for tests in (tests for tests in source.tests if tests.kept.size):
        records = tests.batch.records
        lineage = pattern_ids(records.size, records.codes.values())
        firsts = np.unique(lineage, return_index=True)[1]
        rules = [(name, rule) for name, listed in records.rules.items() for rule in listed]
        yield "rules", _rules(rules, rule_count)
        yield "lineages", _lineages(records, rules, firsts, rule_count, lineage_count)
        yield from _tests(tests, lineage + lineage_count)
        rule_count, lineage_count = rule_count + len(rules), lineage_count + len(firsts)
        yield "source_heats", pa.Table.from_pandas(tests.heats, preserve_index=False)
        yield "heat_links", pa.Table.from_pandas(tests.heat_links, preserve_index=False)


def raw_rows(source: Source) -> Rows:
    for table in source.tables:
        yield "raw_rows", pa.concat_tables(_raw_blocks(table))
        corrections = [
            {
                "file": table.grid.file,
                "sheet": table.grid.sheet,
                **correction.model_dump(),
            }
            for correction in table.spec.corrections
        ]
        yield "corrections", pa.Table.from_pylist(corrections)
    yield "rejected", pa.Table.from_pylist(source.rejected)
    names = [field.name for field in fields(Finding)]
    yield "findings", pa.table({n: [getattr(f, n) for f in source.findings] for n in names})


def _rules(rules: list[tuple[str, Rule]], first_id: int) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {
                "rule_id": rule_id,
                "column_name": name,
                "origin": rule.origin,
                "rule": rule.name,
                "detail": rule.detail or None,
                "inputs": rule.inputs,
                "assumed": rule.assumed,
                "table_no": rule.table_no,
                "position": rule.position,
                "text": rule.text,
                "qualifier": rule.qualifier or None,
            }
            for rule_id, (name, rule) in enumerate(rules, first_id)
        ]
    )


def _lineages(
    records: Records,
    rules: list[tuple[str, Rule]],
    firsts: np.ndarray,
    first_rule: int,
    first_id: int,
) -> pa.Table:
    """Tests whose values all came about in the same ways share one row here."""
    codes = np.column_stack([codes[firsts] for codes in records.codes.values()]).astype(np.int32)
    starts = np.cumsum([0, *map(len, records.rules.values())])[:-1]
    indices, used = codes + starts, codes > 0
    names = pa.array([name for name, _ in rules])
    columns = records.kind.columns
    # A cross-check, such as the computed ECP beside a measured one, is not the test's own value.
    assumed = np.array(
        [
            (rule.origin == "imputed" or bool(rule.assumed))
            and not (
                columns[name].computed and columns[name].role == "label" and columns[name].unit
            )
            for name, rule in rules
        ]
    )
    inexact = np.array([bool(rule.qualifier) for _, rule in rules])

    def listed(mask: np.ndarray, values: pa.Array) -> pa.ListArray:
        offsets = np.concatenate([[0], np.cumsum(mask.sum(axis=1))])
        return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values.take(indices[mask]))

    return pa.table(
        {
            "lineage_id": np.arange(len(firsts)) + first_id,
            "rule_ids": listed(used, pa.array(np.arange(len(rules)) + first_rule)),
            "imputed_columns": listed(used & assumed[indices], names),
            "inexact_columns": listed(used & inexact[indices], names),
        }
    )


def _tests(tests: Tests, lineage: np.ndarray) -> Rows:
    batch, records = tests.batch, tests.batch.records
    columns = dict(tests.keys.items()) | {"row": batch.rows[tests.kept] + 1, "lineage_id": lineage}
    columns["table_no"] = np.full(records.size, batch.table.number)
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    table = pa.table(arrays | {name: _stored(records, name) for name in records.values})
    yield f"{records.kind.name}_tests", pa.Table.from_batches(table.to_batches(_BLOCK_ROWS))
    ids = tests.keys["record_id"]
    for number, joined in batch.joined.items():
        links = pd.DataFrame({"record_id": ids, "table_no": number, "row": joined[tests.kept] + 1})
        yield "joined_rows", pa.Table.from_pandas(links, preserve_index=False)
    for qualifiers in batch.qualifiers:
        places = pd.Index(tests.kept).get_indexer(qualifiers["test"])
        kept = qualifiers[places >= 0].drop(columns="test")
        kept["record_id"] = ids.iloc[places[places >= 0]].array
        yield "qualifiers", pa.Table.from_pandas(kept, preserve_index=False)


def _stored(records: Records, name: str) -> pa.Array:
    if records[name].dtype != object:
        return pa.array(records[name], from_pandas=True)
    places, texts = records.distinct(name)
    return pa.DictionaryArray.from_arrays(places, pa.array(texts, pa.string()), mask=places < 0)


def _raw_columns(table: RawTable, sha256: str) -> pa.Table:
    mapped = {m.header.position: m.column.name for m in table.mapper.mapped}
    return pa.Table.from_pylist(
        [
            {
                "table_no": table.number,
                "position": header.position,
                "file": table.grid.file,
                "sha256": sha256,
                "sheet": table.grid.sheet,
                "letter": letters(header.position),
                "header": header.label,
                "column_name": mapped.get(header.position),
            }
            for header in table.layout.headers
        ]
    )


def _raw_blocks(table: RawTable) -> Iterator[pa.Table]:
    grid, width = table.grid, len(table.grid.columns)
    used = np.flatnonzero(grid.filled)
    for start in range(0, len(used), _BLOCK_ROWS):
        rows = used[start : start + _BLOCK_ROWS]
        first, length = int(rows[0]), int(rows[-1] - rows[0]) + 1
        by_column = pa.concat_arrays(
            [c.slice(first, length).combine_chunks() for c in grid.columns]
        )
        by_row = by_column.take(((rows - first)[:, None] + np.arange(width) * length).ravel())
        offsets = pa.array(np.arange(len(rows) + 1) * width, pa.int32())
        columns = {
            "table_no": np.full(len(rows), table.number),
            "row": rows + 1,
            "cells": pa.ListArray.from_arrays(offsets, by_row),
        }
        if grid.places:
            columns["place"] = [grid.places[row] for row in rows]
        yield pa.table(columns)
