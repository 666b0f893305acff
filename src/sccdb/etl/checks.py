"""Physical ranges and relations between columns, checked by pandera."""

import re
from functools import cache
from threading import Lock

import numpy as np
import pandas as pd

from sccdb.etl import slips
from sccdb.etl.batch import Batch
from sccdb.etl.records import Records
from sccdb.schemas.column import ANY
from sccdb.schemas.common import CONSTITUENTS
from sccdb.schemas.grades import grade_named
from sccdb.schemas.kind import Order

# Rounding and nominal figures take honest totals a little past 100.
MOST_TOTAL_WT_PCT = 102.0
_CHLORIDE = re.compile(r"(?<![a-z])(H|Na|K|Li|Mg|Ca|Fe)Cl|(?i:sea ?water|chloride(?![ -]free))")
_LOADING = Lock()


def load_pandera() -> None:
    """It loads much of itself at its first validation, which two threads must not both begin."""
    with _LOADING:
        _validate_nothing()


@cache
def _validate_nothing() -> None:
    import pandera.pandas as pandera

    pandera.DataFrameSchema().validate(pd.DataFrame())


def check_values(batch: Batch) -> None:
    slipped = slips.check(batch)
    _check_with_pandera(batch, slipped)
    _check_contradictions(batch)
    _check_labels(batch)


def _orders(records: Records) -> list[Order]:
    orders = list(records.kind.orders)
    for name in (result.name for result in records.kind.results):
        low, high = f"{name}_min", f"{name}_max"
        orders += [Order(low, high), Order(low, name), Order(name, high)]
    return [o for o in orders if o.smaller in records.values and o.larger in records.values]


def _check_with_pandera(batch: Batch, slipped: set[str]) -> None:
    load_pandera()
    import pandera.pandas as pandera

    records = batch.records
    limits = {
        name: column.limits
        for name, column in records.kind.columns.items()
        if name in records.values and column.limits != ANY and name not in slipped
    }
    frame = {name: records[name] for name in limits}
    checks = {name: pandera.Check.in_range(*limit) for name, limit in limits.items()}
    orders = {f"{order.smaller} < {order.larger}": order for order in _orders(records)}
    for name, order in orders.items():
        open_ended = records.bounded(order.smaller, "<") | records.bounded(order.larger, ">")
        frame[name] = np.where(open_ended, np.nan, records[order.larger] - records[order.smaller])
        checks[name] = pandera.Check.gt(0) if order.strict else pandera.Check.ge(-1e-9)
    # "0.03 max" is a limit, not an amount.
    present = [name for name in CONSTITUENTS if name in records.values]
    amounts = (np.where(records.bounded(n, "<"), 0, records.or_zero(n)) for n in present)
    frame["total"] = total = sum(amounts, np.zeros(records.size))
    checks["total"] = pandera.Check.le(MOST_TOTAL_WT_PCT)
    schema = pandera.DataFrameSchema(
        {name: pandera.Column(float, check, nullable=True) for name, check in checks.items()}
    )
    try:
        schema.validate(pd.DataFrame(frame, copy=False), lazy=True, inplace=True)
    except pandera.errors.SchemaErrors as errors:
        failed = {
            str(e.schema.name): e.failure_cases["index"].tolist() for e in errors.schema_errors
        }
    else:
        return
    for name in (name for name in checks if name in failed):
        for test in failed[name]:
            if name in limits:
                _out_of_range(batch, name, test)
            elif name in orders:
                _wrong_order(batch, orders[name], test)
            else:
                largest = max(present, key=lambda element: np.nan_to_num(records[element][test]))
                message = f"The composition adds up to {total[test]:.4g} wt%."
                batch.flag("composition-total", largest, [test], message, "Check each element.")


def _out_of_range(batch: Batch, name: str, test: int) -> None:
    column, value = batch.records.kind.columns[name], batch.records[name][test]
    low, high = column.limits
    message = f"{name} would be {value:g}, outside {low:g} to {high:g} {column.unit}".strip() + "."
    field = batch.field_of(name, test)
    slip = field and slips.likely(np.array([value]), field)
    fix = f"{slip.question} " if slip else ""
    batch.flag("out-of-range", name, [test], message, f"{fix}Check it against the paper.")


def _wrong_order(batch: Batch, order: Order, test: int) -> None:
    if any(fault.code == "wrong-order" for fault in batch.faults.get(test, ())):
        return
    smaller, larger = (batch.records[name][test] for name in (order.smaller, order.larger))
    relation = "be below" if order.strict else "not be above"
    message = f"{order.smaller} ({smaller:g}) must {relation} {order.larger} ({larger:g})."
    batch.flag("wrong-order", order.smaller, [test], message, "Are they swapped, or mistyped?")


def _check_contradictions(batch: Batch) -> None:
    records = batch.records
    cycled = (records["load_ratio"] < 1) & (records["frequency_hz"] > 0)
    lithiated = (records["lithium_ppm"] > 0) & ~records.bounded("lithium_ppm", "<")
    survived = records.known("time_to_failure_h_outcome") | records.bounded(
        "time_to_failure_h", ">"
    )
    for name, value, against, message in (
        ("waveform", "constant", cycled, "A constant load has no load ratio and frequency."),
        ("reactor_water", "bwr", lithiated, "BWR water has no lithium, but this test has some."),
        ("failed", 1, survived, "The time to failure says that it did not fail."),
        ("failed", 1, records["run_out"] == 1, "It is also marked as a run-out."),
        ("orientation", "0CW", records["cold_work_pct"] > 0, "The metal has cold work."),
    ):
        tests = np.flatnonzero(against & (records[name] == value))
        batch.flag("contradiction", name, tests, message, "Correct one of them.")


def _check_labels(batch: Batch) -> None:
    records = batch.records
    numeric = records.of_text(
        "alloy",
        lambda text: text and re.fullmatch(r"\d\.\d{1,3}", text) and not grade_named(text),
        bool,
    )
    message = "A spreadsheet drops the last zeros of a material number."
    batch.flag("numeric-grade", "alloy", np.flatnonzero(numeric), message, "Store it as text.")
    salty = records.of_text("solution", lambda text: text and _CHLORIDE.search(text), bool)
    for name in ("chloride_mol_l", "chloride_ppm"):
        tests = np.flatnonzero(salty & (records[name] == 0))
        batch.flag("suspect-chloride", name, tests, "The solution names a chloride.", "Correct it.")
