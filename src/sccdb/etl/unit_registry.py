"""pint, with only the units that our spellings map to.

Its full registry takes half a second to load, which is longer than a small table takes to read.
A test holds these definitions to that registry's.
"""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pint

_DEFINITIONS = """
nano- = 1e-9 = n-
micro- = 1e-6 = u-
milli- = 1e-3 = m-
centi- = 1e-2 = c-
deci- = 1e-1 = d-
kilo- = 1e3 = k-
mega- = 1e6 = M-
giga- = 1e9 = G-
meter = [length] = m
gram = [mass] = g
second = [time] = s
ampere = [current]
mole = [substance] = mol
kelvin = [temperature]; offset: 0 = K
degC = kelvin; offset: 273.15
degF = 5 / 9 * kelvin; offset: 233.15 + 200 / 9
percent = 1e-2
ppm = 1e-6
ppb = 1e-9
minute = 60 * second
hour = 60 * minute
day = 24 * hour
week = 7 * day
year = 365.25 * day
inch = 0.0254 * meter
thou = 1e-3 * inch
foot = 12 * inch
liter = 1e-3 * meter ** 3 = L
hertz = 1 / second = Hz
newton = 1e3 * gram * meter / second ** 2
kgf = 9.80665 * newton
joule = newton * meter = J
pascal = newton / meter ** 2 = Pa
bar = 1e5 * pascal
atm = 101325 * pascal
psi = 0.45359237 * kgf / inch ** 2
ksi = 1e3 * psi
coulomb = ampere * second = C
volt = joule / coulomb = V
siemens = ampere / volt = S
"""


@cache
def registry() -> "pint.UnitRegistry[float]":
    import pint

    made: pint.UnitRegistry[float] = pint.UnitRegistry(None)
    made.load_definitions(_DEFINITIONS.splitlines())
    return made
