"""Parsing a source folder: every table read, checked, and sorted into kept and rejected."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from sccdb import cores
from sccdb.errors import DataError, UsageError
from sccdb.etl import checks, citations, files, heats, identity, plots, reading, steps, transcript
from sccdb.etl.batch import Batch
from sccdb.etl.descriptor import Descriptor, Sheet, Table, sha256
from sccdb.etl.fields import RawTable
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid
from sccdb.etl.imputers import Imputers
from sccdb.etl.words import normal_doi
from sccdb.schemas import Kind, kind_named


@dataclass
class Tests:
    """The kept tests of one table. Its arrays are as long as `batch.records`."""

    batch: Batch
    kept: np.ndarray
    """Each test's place among the rows that were read."""
    keys: pd.DataFrame
    """record_id, heat_id, ruling and ruling_reason."""
    heats: pd.DataFrame
    heat_links: pd.DataFrame


@dataclass
class Source:
    source_id: str
    descriptor: Descriptor
    tables: list[RawTable] = field(default_factory=list)
    tests: list[Tests] = field(default_factory=list)
    rejected: list[dict[str, object]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    blocked: bool = False
    """There is an error that keeps the whole source out."""
    rows_read: int = 0


class Reader:
    """Opens the sheets of some files, each once."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self.paths = paths
        self._grids: dict[tuple[object, ...], Grid] = {}
        self._checksum = cache(sha256)

    def checksum(self, name: str) -> str:
        return self._checksum(self.paths[name])

    def grid(self, spec: Sheet) -> Grid:
        path = self.paths[spec.file]
        if transcript.holds(path):
            return transcript.grid(path, spec)
        if isinstance(spec, Table) and spec.plot:
            return plots.read(path, spec)
        key = spec.file, spec.sheet, spec.encoding
        if key not in self._grids:
            self._grids[key] = files.read(path, spec.sheet, spec.encoding)
            self._grids[key].file = spec.file
        return self._grids[key]


def parse(source_id: str, descriptor: Descriptor, reader: Reader) -> Source:
    source = Source(source_id, descriptor)
    if descriptor.doi and not citations.is_doi(normal_doi(descriptor.doi)):
        fix = "Write it as 10.1234/abc."
        source.findings.append(
            Finding("suspect-doi", "This is not a DOI.", fix, "source.toml", text=descriptor.doi)
        )
    names = Counter(spec.name or identity.slug(spec.sheet or "") for spec in descriptor.tables)
    if max(names.values()) > 1:
        raise DataError(
            f"Give each of the [[tables]] of {source_id} its own `name` in source.toml."
        )
    with cores.meanwhile(_load_libraries):
        for spec in descriptor.tables:
            try:
                _parse_table(source, spec, reader)
            except Unreadable as fault:
                _add(source, [fault.finding])
    _add(source, [finding for table in source.tables for finding in table.findings])
    if not source.blocked:
        _check_aliases(source)
    source.findings = list(dict.fromkeys(source.findings))
    return source


def _load_libraries() -> None:
    """They are needed once a file has been split, and loading them takes about as long."""
    import_module("pint")
    checks.load_pandera()


def _add(source: Source, findings: list[Finding]) -> None:
    source.findings += findings
    source.blocked |= any(finding.severity == "error" for finding in findings)


def _kind(source_id: str, spec: Table) -> Kind:
    try:
        return kind_named(spec.kind)
    except UsageError as error:
        raise DataError(f"Mend source.toml of {source_id}: {error}") from error


def _parse_table(source: Source, spec: Table, reader: Reader) -> None:
    kind = _kind(source.source_id, spec)

    def open_table(sheet: Sheet) -> RawTable:
        source.tables.append(RawTable(len(source.tables), reader.grid(sheet), kind, sheet))
        return source.tables[-1]

    if not spec.plot:
        path = reader.paths[spec.file]
        plots.refuse_export(path, spec, None if plots.is_project(path) else reader.grid(spec))
    batch = reading.read_table(
        open_table(plots.mapped(spec) if spec.plot else spec), spec, open_table
    )
    reading.require_results(batch)
    citations.check(batch)
    identity.cite(batch.records, source.source_id, source.descriptor, spec)
    if not spec.plot:
        heats.check_labels(batch)
    keys = pd.DataFrame({"record_id": identity.record_ids(source.source_id, spec, batch)})
    keys["ruling"], keys["ruling_reason"] = _rulings(batch, spec, keys["record_id"])
    kept = _reject(source, batch, keys)
    _add(source, batch.findings)
    source.rows_read += batch.records.size
    if len(kept) < batch.records.size:
        batch.records.keep(kept)
    keys = keys.iloc[kept].reset_index(drop=True)
    keys["heat_id"], melts, links = heats.identify(
        batch.records, source.source_id, source.descriptor
    )
    melts = plots.open_heats(melts) if spec.plot else melts
    source.tests.append(Tests(batch, kept, keys, melts, links))


def _rulings(batch: Batch, spec: Table, ids: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    verdicts, reasons = np.full((2, len(ids)), None, object)
    for ruling in spec.rulings:
        chosen = np.isin(batch.rows + 1, ruling.rows) | ids.isin(ruling.records).to_numpy()
        absent = {*ruling.rows, *ruling.records} - {
            *(batch.rows[chosen] + 1).tolist(),
            *ids[chosen],
        }
        fault = "names a test that another ruling names" if any(verdicts[chosen]) else ""
        if absent or not chosen.any():
            fault = f"names no test of this table: {sorted(map(str, absent))}"
        if fault:
            message = f"The ruling {ruling.reason!r} {fault}."
            batch.findings.append(batch.table.grid.finding("bad-descriptor", message))
        verdicts[chosen], reasons[chosen] = ruling.verdict, ruling.reason
    return verdicts, reasons


def _reject(source: Source, batch: Batch, keys: pd.DataFrame) -> np.ndarray:
    """Set aside the rows that are faulty or that the curator rejects, and return the others."""
    ruled = np.flatnonzero(keys["ruling"].eq("reject")).tolist()
    rejected = sorted({*ruled, *batch.faults})
    chosen = keys.iloc[rejected]
    for test, (record_id, verdict, reason) in zip(rejected, chosen.to_numpy(), strict=True):
        faults, row = batch.faults.get(test, []), batch.rows[test]
        reasons = [f"{f.column}: {f.message}" if f.column else f.message for f in faults]
        if verdict in ("reject", "out"):
            reasons.insert(0, reason)
            source.findings.append(
                batch.table.grid.finding("ruled", f"Rejected: {reason}", "", row)
            )
        else:
            source.findings += faults
            source.blocked |= not source.descriptor.skip_invalid
        source.rejected.append(
            {
                "record_id": record_id,
                "kind": batch.table.kind.name,
                "table_no": batch.table.number,
                "file": batch.table.grid.file,
                "sheet": batch.table.grid.sheet,
                "row": int(row) + 1,
                "reason": " ".join(reasons),
            }
        )
    return np.delete(np.arange(len(keys)), rejected)


def _check_aliases(source: Source) -> None:
    used = {
        str(text).casefold()
        for tests in source.tests
        for name in ("heat_label", "alloy")
        for text in pd.unique(tests.batch.records[name])
    }
    aliased = {heat for tests in source.tests for heat in tests.heats["heat_id"]}
    for alias in source.descriptor.aliases:
        if alias.heat.casefold() not in used or f"alias/{alias.same_as.casefold()}" not in aliased:
            message = f"No test has the heat {alias.heat!r} that an alias names."
            _add(source, [Finding("bad-descriptor", message, file="source.toml")])


def complete(source: Source, imputers: Imputers, checks_only: bool = False) -> None:
    """Derive and impute; this alone may depend on other sources."""
    for tests in source.tests:
        steps.complete(tests.batch.records, imputers, checks_only=checks_only)
        source.findings += tests.batch.doubts(tests.kept)
