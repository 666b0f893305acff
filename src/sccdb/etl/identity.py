"""Who a test is: its record id and its reference."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from sccdb.etl.batch import Batch
from sccdb.etl.descriptor import Descriptor, Table
from sccdb.etl.records import Records, Rule
from sccdb.etl.words import normal_doi


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")


def record_ids(source_id: str, spec: Table, batch: Batch) -> pd.Series:
    """`source:table:key`, from the text as written, so that a correction does not change it."""
    table = batch.table
    name = spec.name or slug(table.grid.sheet or "")
    prefix = f"{source_id}:{name}:" if name else f"{source_id}:"
    if spec.key is None and table.grid.keys:
        return prefix + pd.Series([table.grid.keys[row] for row in batch.rows], dtype="str")
    if spec.key is None:
        return prefix + pa.array(batch.rows + 1).cast(pa.string()).to_pandas()
    key = table.key(spec.key, batch.fields)
    written = (
        key.texts if key.position is None else table.grid.columns[key.position].take(batch.rows)
    )
    keys = written.to_pandas()
    for test in np.flatnonzero(keys.duplicated() | keys.eq("")):
        fix = "Give each test its own key, or delete `key` to number tests by row."
        batch.report(test, key.finding("repeated-key", "Blank or repeated.", fix, test))
    return prefix + keys


def cite(records: Records, source_id: str, descriptor: Descriptor, spec: Table) -> None:
    """Tests that name no paper of their own cite the source's."""

    def default(name: str, text: str, where: np.ndarray | bool = True) -> None:
        if text:
            records.fill(name, text, Rule("reported", "source", text=text), where)

    uncited = ~records.known("reference") & ~records.known("doi")
    default("doi", normal_doi(descriptor.doi), uncited)
    default("reference", descriptor.citation or source_id, uncited)
    records.fill("reference", records["doi"], Rule("derived", "citation", "its DOI", ("doi",)))
    default("locator", f"{spec.file}, sheet {spec.sheet}" if spec.sheet else spec.file)
