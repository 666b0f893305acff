"""Values that only make sense in another unit: kelvin under °C, mV as V, a factor of 1000."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sccdb.etl import units
from sccdb.etl.batch import Batch
from sccdb.etl.fields import Field
from sccdb.physics.base import Range
from sccdb.physics.electrodes import ELECTRODES
from sccdb.schemas import units as declared

# Fewer values than this say too little about their column to make one an outlier.
_ENOUGH_TO_COMPARE = 8
_NEAR_C, _APART_C = 10, 100


@dataclass(frozen=True)
class Slip:
    question: str
    undo: Callable[[np.ndarray], np.ndarray]
    unit: str = ""
    """The unit that was meant, where it has a name."""


def _candidates(field: Field) -> Iterator[Slip]:
    quantity = field.column.quantity
    assert quantity
    unit = field.unit or units.stored_unit(quantity)
    if quantity is declared.TEMPERATURE:
        zero, one = units.convert(np.array([0.0, 1.0]), unit, quantity)
        for name in ("K", "°C", "°F"):
            if (meant := units.parse_unit(name, quantity)) and meant.expression != unit.expression:

                def undo(values: np.ndarray, meant: units.Unit = meant) -> np.ndarray:
                    return units.convert((values - zero) / (one - zero), meant, quantity)

                yield Slip(f"Is it in {name}?", undo, name)
    elif quantity.basis == "potential":
        offset = ELECTRODES[unit.electrode].offset_v if unit.electrode in ELECTRODES else 0.0
        name = f"mV {unit.electrode or ''}".strip()
        yield Slip("Is it in mV?", lambda values: (values - offset) / 1000 + offset, name)
    else:
        if quantity is declared.PERCENT:
            yield Slip("Is it a fraction, not a percentage?", lambda v: v * 100, "fraction")
        if quantity.unit == "dimensionless" and "pct" in quantity.spellings:
            yield Slip("Is it a percentage?", lambda values: values / 100, "%")
        if quantity is declared.COMPOSITION and unit.expression != "ppm":
            yield Slip("Is it in ppm, or has it lost its decimal point?", lambda v: v / 1e4, "ppm")
        yield Slip("Is it 1000 times too large?", lambda values: values / 1000)
        yield Slip("Is it 1000 times too small?", lambda values: values * 1000)


def likely(values: np.ndarray, field: Field) -> Slip | None:
    """The slip, if any, whose undoing makes every value an ordinary one."""
    usual = Range(*(field.column.usual or field.column.limits))
    return next((s for s in _candidates(field) if usual.contains(s.undo(values)).all()), None)


def check(batch: Batch) -> set[str]:
    """Report likely slips, and return the columns that have slipped as a whole."""
    slipped = set()
    for field in (field for field in batch.fields if field.column.quantity):
        column = field.column
        given = batch.records.of_rule(column.name, field.gave)
        tests = np.flatnonzero(given & batch.records.known(column.name))
        values = batch.records[column.name][tests]
        if not tests.size:
            continue
        usual, limits = Range(*(column.usual or column.limits)), Range(*column.limits)
        odd = ~usual.contains(values)
        if slip := None if field.confirmed else _whole_slip(values, odd, field):
            stated = field.unit.text if field.unit else column.unit
            fix = f"If so, add --unit '{field.label}={slip.unit or 'UNIT'}'."
            fix += f" If not, confirm it with --unit '{field.label}={stated}'."
            seen = f"{column.name} would run from {values.min():g} to {values.max():g}."
            batch.findings.append(field.finding("unit-slip", f"{seen} {slip.question}", fix))
            slipped.add(column.name)
            continue
        if not (field.confirmed and odd.mean() > 0.5):
            for index in np.flatnonzero(odd & limits.contains(values)):
                slip = likely(values[index : index + 1], field)
                message = f"{column.name} is usually {usual} {column.unit}."
                batch.flag(
                    "unusual-value",
                    column.name,
                    [tests[index]],
                    message,
                    slip.question if slip else "",
                )
        message = "About 1000 times the others in its column, or a thousandth of them."
        # A potential or a temperature has no true zero, so ratios of them mean nothing.
        has_ratios = column.usual and column.quantity not in (
            declared.POTENTIAL,
            declared.TEMPERATURE,
        )
        outliers = tests[_thousandfold(values) & ~odd] if has_ratios else []
        batch.flag("unusual-value", column.name, outliers, message, "Is it in another unit?")
        if column.quantity is declared.TEMPERATURE:
            _check_lone_temperature(batch, field, tests[~odd], values[~odd])
    return slipped


def _check_lone_temperature(
    batch: Batch, field: Field, tests: np.ndarray, values: np.ndarray
) -> None:
    """One that stands far from all the others, but would be among them on another scale."""
    if len(values) < _ENOUGH_TO_COMPARE:
        return
    for index in {int(values.argmin()), int(values.argmax())}:
        others, value = np.delete(values, index), values[index : index + 1]
        span = Range(others.min() - _NEAR_C, others.max() + _NEAR_C)
        apart = np.abs(others - value).min() > max(span.high - span.low, _APART_C)
        for slip in _candidates(field) if apart else ():
            if span.contains(slip.undo(value)).all():
                message = f"This is {value[0]:.0f} °C, far from the others in its column."
                name = field.column.name
                batch.flag("unusual-value", name, [tests[index]], message, slip.question)
                break


def _whole_slip(values: np.ndarray, odd: np.ndarray, field: Field) -> Slip | None:
    nonzero = values[values != 0]
    if field.column.quantity is declared.PERCENT and nonzero.size and nonzero.max() < 1:
        # A cell formatted as 20% holds 0.2.
        return next(_candidates(field))
    # One wrong cell in a short table is a typo, not the column's unit.
    return likely(values, field) if odd.sum() * 2 >= max(nonzero.size, 3) or odd.all() else None


def _thousandfold(values: np.ndarray) -> np.ndarray:
    """Values set apart by about three decades from a column that spans far less."""
    positive = values > 0
    if positive.sum() < _ENOUGH_TO_COMPARE:
        return np.zeros(len(values), bool)
    decades = np.log10(np.where(positive, values, np.nan))
    low, middle, high = np.percentile(decades[positive], [20, 50, 80])
    return np.abs(decades - middle) > max(2.5, 3 * (high - low))
