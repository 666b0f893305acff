"""Putting each field's values into the records, under a rule that names their cells."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sccdb import cores
from sccdb.etl import numbers, units, words
from sccdb.etl.batch import Batch
from sccdb.etl.cells import CellError
from sccdb.etl.fields import Field
from sccdb.etl.numbers import Numbers
from sccdb.etl.records import Rule, derived, groups
from sccdb.physics import electrodes
from sccdb.physics.composition import ATOMIC_TOTAL_PCT, atomic_to_weight_pct
from sccdb.schemas.common import CONSTITUENTS, ELEMENTS
from sccdb.schemas.spelling import fold
from sccdb.schemas.units import Quantity


def read_fields(batch: Batch) -> None:
    """Earlier fields win; a potential is read last, as it needs the temperature and electrode."""
    composition = _Composition(batch)
    numeric = [field for field in batch.fields if field.column.quantity]
    plain = dict(zip(numeric, cores.each(numbers.read_plain, numeric), strict=True))
    for field in sorted(batch.fields, key=_is_potential):
        quantity = field.column.quantity
        if quantity is None:
            _read_words(batch, field)
            continue
        for part in numbers.read(batch, field, quantity, *plain.pop(field)):
            assert part.unit
            rule = _rule(field, units.describe(part.unit, quantity), part.qualifier)
            if quantity.basis == "potential":
                _store_potential(batch, field, part, rule)
            elif not composition.takes(field, part, rule):
                _store_numbers(batch, field, part, rule)
    composition.finish()
    _close_ranges(batch)
    for field in batch.fields:
        _mark_translations(batch, field)
        _mark_corrections(batch, field)


def _is_potential(field: Field) -> bool:
    quantity: Quantity | None = field.column.quantity
    return bool(quantity and quantity.basis == "potential")


def _rule(field: Field, conversion: str = "", qualifier: str = "") -> Rule:
    rule = Rule("reported", "cell", conversion, qualifier=qualifier, table_no=field.table.number)
    if field.position is not None:
        return replace(rule, position=field.position)
    return replace(rule, name="constant", text=pc.max(field.texts).as_py())


def _clauses(*texts: str) -> str:
    return "; ".join(filter(None, texts))


def _store(
    batch: Batch, field: Field, name: str, tests: np.ndarray, values: np.ndarray, rule: Rule
) -> None:
    records = batch.records
    taken = records.known(name)[tests]
    if field.position is not None and taken.any():
        for test in tests[taken & (records[name][tests] != values)]:
            message = f"Another cell gives {name} as {records[name][test]} for this test."
            batch.report(test, field.finding("contradiction", message, "Keep one of them.", test))
    records.put(name, tests[~taken], values[~taken], rule)


def _read_words(batch: Batch, field: Field) -> None:
    codes, texts = pd.factorize(field.texts.to_pandas())
    meant = np.full(len(texts), None if field.column.type == "text" else np.nan)
    folded = set(map(fold, texts)) if field.column.flag else set()
    errors = {}
    for code, text in enumerate(texts):
        try:
            meant[code] = words.read(text, field.column, folded)
        except CellError as error:
            errors[code] = error
    for test in np.flatnonzero(np.isin(codes, list(errors))):
        fault = errors[codes[test]]
        batch.report(test, field.finding(fault.code, fault.message, fault.fix, test))
    tests = np.flatnonzero(pd.notna(meant)[codes])
    _store(batch, field, field.column.name, tests, meant[codes[tests]], _rule(field))


def _store_numbers(batch: Batch, field: Field, part: Numbers, rule: Rule) -> None:
    name, size = field.column.name, len(part.tests)
    if field.position is None:
        # A constant fills blanks only, and so must its bound.
        blank = ~batch.records.known(name)[part.tests]
        blank &= ~batch.records.known(f"{name}_outcome")[part.tests]
        part, size = _select(part, blank), int(blank.sum())
    if not np.isnan(part.value).all():
        _store(batch, field, name, part.tests, part.value, rule)
    extras = {
        "bound": np.full(size, part.bound, object) if part.bound else None,
        "outcome": np.full(size, part.outcome, object) if part.outcome else None,
        "min": part.low,
        "max": part.high,
        "uncertainty": part.uncertainty,
    }
    present = {suffix: values for suffix, values in extras.items() if values is not None}
    if field.column.role == "result":
        for suffix, values in present.items():
            _store(
                batch, field, f"{name}_{suffix}", part.tests, values, replace(rule, qualifier="")
            )
    elif present:
        present.pop("outcome", None)
        batch.qualifiers.append(pd.DataFrame({"test": part.tests, "column_name": name, **present}))


def _select(part: Numbers, chosen: np.ndarray) -> Numbers:
    arrays = {k: v[chosen] for k, v in vars(part).items() if isinstance(v, np.ndarray)}
    return replace(part, **arrays)


def _store_potential(batch: Batch, field: Field, part: Numbers, rule: Rule) -> None:
    records, name, tests = batch.records, field.column.name, part.tests
    assert part.unit
    if name.endswith("_uncertainty") or np.isnan(part.value).all():
        _store_numbers(batch, field, part, rule)
        return
    named = records["reference_electrode"][tests]
    if part.unit.electrode and (part.unit.electrode != "Ag/AgCl" or pd.isna(named).all()):
        named = np.full(len(tests), part.unit.electrode, object)
    own = records["electrode_offset_v"][tests]
    hot = records["temperature_c"][tests] > electrodes.OFFSET_TEMPERATURE_C.high
    for chosen in groups(np.arange(len(tests)), [named, own, hot]):
        first, piece = chosen[0], _select(part, chosen)
        electrode = electrodes.ELECTRODES.get(named[first])
        if named[first] == "SHE":
            offset, how = 0.0, ""
        elif not np.isnan(own[first]):
            offset, how = own[first], "the author's offset"
        elif electrode is None:
            fault = (
                "Ag/AgCl needs its filling solution." if named[first] else "No electrode is named."
            )
            fix = f"State it, as in --unit '{field.label}=mV SCE' or 'mV Ag/AgCl sat'."
            batch.findings.append(field.finding("missing-unit", fault, fix))
            continue
        elif hot[first]:
            reason = f"The 25 °C offset of {named[first]} does not hold above 100 °C."
            fix = "Give the author's own, as in --set 'electrode_offset_v=0.1 V'."
            for test in piece.tests:
                batch.report(test, field.finding("unconverted", reason, fix, test))
            blank = replace(rule, origin="unavailable", name="not converted", detail=reason)
            records.put(name, piece.tests, np.nan, blank)
            continue
        else:
            offset, how = electrode.offset_v, f"{named[first]} to SHE"
        if how:
            for attribute in ("value", "low", "high"):
                if (values := getattr(piece, attribute)) is not None:
                    setattr(piece, attribute, (values + offset).round(12))
        detail = _clauses(rule.detail, how and f"{how}: {offset:+g} V")
        _store_numbers(batch, field, piece, replace(rule, detail=detail))


class _Composition:
    """Holds back at% and "balance", which can be read only once the whole row is known."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.atomic: list[tuple[Field, Numbers, Rule]] = []
        self.balance = np.full(batch.records.size, None, object)

    def takes(self, field: Field, part: Numbers, rule: Rule) -> bool:
        if part.outcome == numbers.BALANCE:
            for test in part.tests[pd.notna(self.balance[part.tests])]:
                fault = field.finding("contradiction", "Two elements are the balance.", "", test)
                self.batch.report(test, fault)
            self.balance[part.tests] = field.column.name
        elif part.unit and part.unit.expression == units.ATOMIC:
            self.atomic.append((field, part, rule))
        else:
            return False
        return True

    def finish(self) -> None:
        records = self.batch.records
        if self.atomic:
            self._convert_atomic()
        for name in filter(None, pd.unique(self.balance)):
            others = [n for n in CONSTITUENTS if n in records.values and n != name]
            rest = np.maximum(100 - sum(map(records.or_zero, others), np.zeros(records.size)), 0)
            rule = derived("balance", "100 less the other elements", *others)
            records.fill(name, rest.round(10), rule, (self.balance == name) & (rest < 100))

    def _convert_atomic(self) -> None:
        records = self.batch.records
        atomic: dict[str, np.ndarray] = {}
        for field, part, _ in self.atomic:
            atomic.setdefault(field.column.label, np.full(records.size, np.nan))[part.tests] = (
                part.value
            )
        # A row that mixes at% with wt% has no whole composition in either.
        mixed = np.any([records.or_zero(name) > 0 for name in ELEMENTS], axis=0)
        weights = {symbol: np.full(records.size, np.nan) for symbol in atomic}
        for rows in groups(np.flatnonzero(~mixed), [self.balance[~mixed]]):
            balance = (name := self.balance[rows[0]]) and ELEMENTS[name].label
            found = atomic_to_weight_pct({s: values[rows] for s, values in atomic.items()}, balance)
            for symbol in atomic:
                weights[symbol][rows] = found[symbol]
        message = (
            f"at% converts only if the row's at% total {ATOMIC_TOTAL_PCT}, or it has a balance."
        )
        for field, part, rule in self.atomic:
            weight = weights[field.column.label][part.tests]
            for test in part.tests[np.isnan(weight)]:
                if test not in self.batch.faults:
                    fix = "Give the whole composition in at%, or write bal. for the base element."
                    self.batch.report(test, field.finding("not-convertible", message, fix, test))
            scale = np.divide(weight, part.value, out=np.zeros_like(weight), where=part.value != 0)
            arrays = {
                k: v * scale
                for k, v in vars(part).items()
                if k != "tests" and isinstance(v, np.ndarray)
            }
            rule = replace(rule, detail="at% to wt% by the atomic weights of the whole composition")
            _store_numbers(self.batch, field, replace(part, **arrays), rule)


def _close_ranges(batch: Batch) -> None:
    """Give a result that came only as min and max columns a central value, or a bound."""
    records = batch.records
    for name in (result.name for result in records.kind.results if result.quantity):
        low, high = f"{name}_min", f"{name}_max"
        if low not in records.values and high not in records.values:
            continue
        middle = derived("midpoint", "(min + max) / 2", low, high)
        records.fill(name, (records[low] + records[high]) / 2, replace(middle, qualifier="range"))
        for limit, bound in ((low, ">"), (high, "<")):
            alone = ~records.known(name) & records.known(limit)
            rule = derived("one limit", f"only {limit} is given", limit)
            records.fill(f"{name}_bound", bound, rule, alone)
            records.fill(name, records[limit], replace(rule, qualifier=bound), alone)


def _mark_translations(batch: Batch, field: Field) -> None:
    """Say so where the descriptor's words, or the cell above, stand in for what a cell holds."""
    table, records, name = field.table, batch.records, field.column.name
    if field.position is None or not table.is_translated(field.position):
        return
    written = pc.utf8_lower(table.corrected.columns[field.position].take(field.rows))
    tests = np.flatnonzero(pc.not_equal(written, pc.utf8_lower(field.texts)).to_numpy())
    words = table.words_of(field.position)
    texts = written.take(tests).to_numpy()
    rules = records.codes[name][tests] if name in records.codes else np.zeros(len(tests))
    for same in groups(np.arange(len(tests)), [texts, rules]):
        read = records.rule(name, tests[same[0]]) or _rule(field)
        if not field.gave(read):
            continue
        meant = words.get(texts[same[0]])
        if meant is None:
            rule = replace(read, detail=_clauses("repeats the cell above", read.detail))
        elif meant:
            detail = _clauses("as source.toml translates it", read.detail)
            rule = replace(read, origin="corrected", name="words", detail=detail, text=meant)
        else:
            rule = replace(read, origin="unavailable", detail="source.toml marks this as unknown")
        records.put(name, tests[same], records[name][tests[same]], rule)


def _mark_corrections(batch: Batch, field: Field) -> None:
    records, name = batch.records, field.column.name
    by_row = field.table.corrections.get(-1 if field.position is None else field.position, {})
    corrected = np.flatnonzero(np.isin(field.rows, list(by_row)))
    for tests in groups(corrected, [field.rows[corrected]]):
        correction, read = by_row[field.rows[tests[0]]], records.rule(name, tests[0])
        if read and read.position != field.position:
            continue
        read = read or _rule(field)
        detail = _clauses(correction.reason, read.detail)
        rule = replace(
            read, origin="corrected", name="correction", detail=detail, text=correction.new
        )
        records.put(name, tests, records[name][tests], rule)
