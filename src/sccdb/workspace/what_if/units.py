"""The units that a form offers for a column, and the way to and from them."""

import numpy as np
from numpy.typing import ArrayLike

from sccdb.errors import UsageError
from sccdb.etl.units import convert, parse_unit, tidy
from sccdb.physics.base import Floats
from sccdb.schemas import Column

# By stored unit. Each is offered only where the reader knows it for the column's quantity.
_OTHERS = {
    "°C": ("°F", "K"),
    "MPa": ("ksi", "psi", "bar"),
    "bar": ("psi", "kPa", "MPa"),
    "MPa√m": ("ksi√in",),
    "h": ("min", "days", "years"),
    "min": ("h",),
    "s": ("min", "h"),
    "ppb": ("ppm", "cc/kg"),
    "ppm": ("ppb", "mg/L", "wt% NaCl"),
    "mol/L": ("ppm", "g/L", "wt% NaCl"),
    "mm/s": ("m/s", "mm/year", "in/h", "mils/year"),
    "mg/dm²": ("mg/cm²", "g/m²"),
    "V SHE": ("mV SHE",),
    "mV/s": ("mV/min", "V/h"),
    "cm/s": ("m/s", "ft/s"),
    "cm": ("mm", "in"),
    "mm": ("in",),
}
_REFINEMENTS = 40


def choices(column: Column | None) -> tuple[str, ...]:
    """The stored unit first. A column that a user's view computes has none."""
    if column is None or column.quantity is None or not column.unit:
        return ()
    others = _OTHERS.get(column.unit, ())
    return column.unit, *(unit for unit in others if parse_unit(unit, column.quantity))


def stored(column: Column | None, values: ArrayLike, unit: str) -> Floats:
    """From `unit` to the column's own, by the conversion that ingest uses."""
    numbers = np.asarray(values, float)
    if column is None or column.quantity is None or unit == column.unit:
        return numbers
    if unit not in choices(column) or not (parsed := parse_unit(unit, column.quantity)):
        raise UsageError(f"Give {column.name} in one of: {', '.join(choices(column))}.")
    return convert(np.atleast_1d(numbers), parsed, column.quantity).reshape(numbers.shape)


def shown(column: Column | None, values: ArrayLike, unit: str) -> Floats:
    """The inverse of `stored`."""
    wanted = np.asarray(values, float)
    if column is None or unit == column.unit:
        return wanted
    zero, one = stored(column, [0, 1], unit)
    guess = (wanted - zero) / (one - zero)
    # Only brine is not linear, since its density rises with its strength.
    if column.quantity and column.quantity.basis == "brine":
        for _ in range(_REFINEMENTS):
            guess = guess + (wanted - stored(column, guess, unit)) / (one - zero)
    return tidy(guess)
