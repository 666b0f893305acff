"""Reading a unit as written, and converting from it."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sccdb.etl.cells import plain
from sccdb.etl.unit_registry import registry
from sccdb.physics import brine, gases
from sccdb.physics.base import MOLAR_MASS_G_MOL
from sccdb.schemas import units as declared
from sccdb.schemas.spelling import fold, lexicon
from sccdb.schemas.units import Quantity

# Feed water is saturated with its gas in a cold tank.
TANK_TEMPERATURE_C = 25.0
ATOMIC = "atom_percent"

_POWERS_OF_TEN = 10.0 ** np.arange(301)
_ELECTRODES = lexicon(declared.ELECTRODES)
_LOG = re.compile(r"(?i)^\W*(log_?10|log|lg|ln)(?![a-z0-9])[ _]?")
_SCALE = re.compile(
    r"(?i)[x×*]? ?(?<![\d.])(?:10 ?(?:\^|\*\*) ?\(?|10(?=-)|1? ?(?<![a-z])e)([-+]?\d\d?)\)?"
)
_RECIPROCAL = re.compile(r"(?i)^\W*(1|1000|10000|10\^[34]) ?/ ?[TK](?![a-z])")


@dataclass(frozen=True)
class Unit:
    text: str
    expression: str
    """As pint reads it."""
    scale: float = 1.0
    log_base: float | None = None
    numerator: float | None = None
    """The n of an n/T axis."""
    compound: str | None = None
    """What the mass is of, where that is stated."""
    electrode: str | None = None


def stored_unit(quantity: Quantity) -> Unit:
    electrode = "SHE" if quantity.basis == "potential" else None
    return Unit(quantity.symbol, quantity.unit, compound=quantity.species, electrode=electrode)


def take_log(text: str) -> tuple[str, float | None]:
    """Split a leading `log` or `ln` from a header or unit."""
    match = _LOG.match(text)
    if not match:
        return text, None
    return text[match.end() :], math.e if match[1].lower() == "ln" else 10.0


@lru_cache(maxsize=1 << 14)
def parse_unit(text: str, quantity: Quantity) -> Unit | None:
    """The unit that `text` spells for this quantity, or None."""
    written = " ".join(text.strip(" ,/_:\n").split())
    bracketed = written.startswith(("(", "["))
    written = re.sub(r"^[(\[{]([^()\[\]]*)[)\]}]$", r"\1", written)
    # A ? is what a bad export leaves of µ; U+F06D is µ in the Symbol font.
    if re.search(r"[?\ufffd]\w", written):
        return None
    body, log_base = take_log(plain(written.replace("\uf06d", "µ")))
    if quantity is declared.TEMPERATURE and (axis := _RECIPROCAL.match(body)):
        numerator = {"10^3": 1e3, "10^4": 1e4}.get(axis[1]) or float(axis[1])
        kelvin = fold(body[axis.end() :]) in ("", "k", "k1", "1k")
        return Unit(written, "K", numerator=numerator) if kelvin else None
    scale = -1.0 if re.match(r"\(?-m?V", body) else 1.0
    if power := _SCALE.search(body):
        # "Rate × 10³ (mm/s)" may mean that the figures were multiplied, or are to be.
        if (
            int(power[1]) > 0
            and power[0][0] in "xX×*"
            and not bracketed
            and quantity is not declared.FLUENCE
        ):
            return None
        scale, body = scale * float(f"1e{power[1]}"), body[: power.start()] + body[power.end() :]
    unit = _simple_unit(body, quantity)
    return unit and replace(unit, text=written, scale=scale, log_base=log_base)


def _simple_unit(text: str, quantity: Quantity) -> Unit | None:
    # A lower-case m is molal, which a strong brine's molarity is not.
    if quantity.basis == "brine" and re.fullmatch(r"\W*m\W*", text):
        return None
    key = fold(text)
    if expression := quantity.spellings.get(key):
        return Unit(text, expression)
    if not key and quantity.unit_optional:
        return Unit(text, quantity.unit)
    if key == fold(quantity.symbol) and quantity.basis != "potential":
        return Unit(text, quantity.unit)
    qualified = quantity.basis == "potential" or quantity.species or quantity.compounds
    for spelling, expression in quantity.spellings.items() if qualified else ():
        for rest in {key.removeprefix(spelling), key.removesuffix(spelling)} - {key}:
            name = re.sub("^(vs|versus|wrt|as|of)", "", rest)
            if quantity.basis == "potential" and name in _ELECTRODES:
                return Unit(text, expression, electrode=_ELECTRODES[name])
            for compound in (quantity.species, *quantity.compounds):
                if compound and name == fold(compound):
                    return Unit(text, expression, compound=compound)
    if key.startswith("in"):
        return _simple_unit(key[2:], quantity)
    return None


def _linear(values: np.ndarray, source: str, target: str) -> np.ndarray:
    if source == target:
        return values
    return np.asarray(registry().Quantity(values, source).to(target).magnitude)


def convert(values: np.ndarray, unit: Unit, quantity: Quantity) -> np.ndarray:
    """Values in the stored unit; NaN where the physics has no answer.

    at% and an electrode's offset need other cells of the row, and are left to the caller.
    """
    with np.errstate(all="ignore"):
        converted = values if unit.log_base is None else unit.log_base**values
        converted = converted if unit.numerator is None else unit.numerator / converted
        converted = _in_stored_unit(converted * unit.scale, unit, quantity)
        if np.array_equal(converted, values, equal_nan=True):
            return values
        return tidy(converted.round(10) if quantity is declared.TEMPERATURE else converted)


def tidy(values: np.ndarray) -> np.ndarray:
    """Drop the noise of floating point, so that 0.2 ppm and 200 ppb are one number."""
    with np.errstate(all="ignore"):
        digits = np.clip(12 - np.floor(np.log10(np.abs(values))), -300, 300)
        digits = np.nan_to_num(digits).astype(np.intp)
        up, down = _POWERS_OF_TEN.take([digits, -digits], mode="clip")
        return np.round(values * up / down) / up * down


def _route(unit: Unit, quantity: Quantity) -> str:
    if quantity.basis == "gas" and unit.expression not in ("ppm", "ppb"):
        return "gas volume" if unit.expression == "cm**3/kg" else "overpressure"
    if quantity.basis == "brine":
        by_volume = unit.expression.endswith("/L")
        return "same basis" if by_volume == quantity.unit.endswith("/L") else "density"
    return ""


def _in_stored_unit(values: np.ndarray, unit: Unit, quantity: Quantity) -> np.ndarray:
    source, route = unit.expression, _route(unit, quantity)
    if source == ATOMIC:
        return values
    if not source.endswith("mol/L"):
        values = values * quantity.compounds.get(unit.compound or "", 1.0)
    gas: gases.Gas = "H2" if quantity.species == "H2" else "O2"
    if route == "gas volume":
        return gases.cc_kg_to_ppb(gas, values)
    if route == "overpressure":
        return gases.overpressure_to_ppb(gas, _linear(values, source, "bar"), TANK_TEMPERATURE_C)
    if quantity.basis == "brine" and source.endswith("g/L"):
        values, source = _linear(values, source, "g/L") / MOLAR_MASS_G_MOL["Cl"], "mol/L"
    if route == "density" and source.endswith("/L"):
        return brine.chloride_mol_l_to_ppm(_linear(values, source, "mol/L"))
    if route == "density":
        return brine.chloride_ppm_to_mol_l(_linear(values, source, "ppm"))
    return _linear(values, source, quantity.unit)


def describe(unit: Unit, quantity: Quantity) -> str:
    """The conversion in words, for provenance; empty if there is none."""
    target = "V" if quantity.basis == "potential" else quantity.symbol or "a pure number"
    if unit.log_base or unit.numerator:
        return f"{unit.text} to {target}, undoing the {'logarithm' if unit.log_base else 'inverse'}"
    route = _route(unit, quantity)
    if route == "overpressure":
        return f"{unit.text} to {target} by Henry's law at {TANK_TEMPERATURE_C:g} °C"
    if route == "density":
        return f"{unit.text} to {target} with the density of NaCl brine at 25 °C"
    zero, one = convert(np.array([0.0, 1.0]), unit, quantity).tolist()
    steps = [f"× {one - zero:.7g}"] * (abs(one - zero - 1) > 1e-9) + [f"{zero:+.7g}"] * bool(zero)
    return f"{unit.text} to {target}: {' '.join(steps)}" if steps else ""
