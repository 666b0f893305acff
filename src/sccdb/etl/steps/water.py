"""The water: which reactor's it is, and its pH and conductivity at temperature."""

import re

import numpy as np

from sccdb.etl.imputers import Imputers
from sccdb.etl.records import Records, derived, imputed
from sccdb.etl.steps.wording import mentions
from sccdb.physics import water
from sccdb.schemas.spelling import fold

# Primary water conducts ten times better than this even with little lithium.
PURE_WATER_BELOW_US_CM = 2.0
UNDETECTED_PPM = {"boron_ppm": 10.0, "lithium_ppm": 0.1}
FAR_PH, FAR_CONDUCTIVITY_RATIO = 0.5, 3.0

_IONS = ("chloride_ppb", "sulfate_ppb")
_BUFFER = ("boron_ppm", "lithium_ppm")
_INPUTS = ("temperature_c", *_BUFFER, *_IONS, "dosed_as")
_COLD = "conductivity_25c_us_cm"
_OTHER_SOLUTES = ("ammonia_ppm", "potassium_ppm", "zinc_ppb")
_EQUATIONS = {
    "ph": (
        "charge balance of water, borates, lithium and impurities",
        water.PH_ESTABLISHED_TEMPERATURE_C,
    ),
    "conductivity_us_cm": (
        "sum of the ions' conductances",
        water.CONDUCTIVITY_ESTABLISHED_TEMPERATURE_C,
    ),
}
_DOSES = {
    "hcl": ("chloride_ppb", "acid"),
    "h2so4": ("sulfate_ppb", "acid"),
    "nacl": ("chloride_ppb", "salt"),
    "na2so4": ("sulfate_ppb", "salt"),
}
_NO_ADDITIVE = {"none", "no", "nil", "0", "pure", "purewater"}
_PWR = re.compile(r"(?i)\bPWR\b(?!.*secondary)|primary (water|coolant)")
# Primary water is often described as pure water with its additions.
_BWR = re.compile(
    r"(?is)^(?!.*(\b(Li|LiOH|B|H3BO3)\b|lithi|bor[aio]))"
    r".*(\b(BWR|NWC|HWC)\b|pure water|high[ -]purity|deioni[sz]ed)"
)


def chemistry(records: Records, _: Imputers) -> None:
    covered = _additives(records)
    boron, lithium = (_amount(records, name) for name in _BUFFER)
    pure = (boron == 0) & (lithium == 0)
    _settle_dosing(records, pure)
    measured = pure & records.known(_COLD)
    temperature = np.where(covered, records["temperature_c"], np.nan)
    ph, conductivity = water.water_chemistry(
        temperature, boron, lithium, *_impurities(records, measured)
    )

    # Unknown impurities decide the conductivity of pure water, but leave its pH near neutral.
    undescribed = pure & ~measured & ~records.known(_IONS[0]) & ~records.known(_IONS[1])
    rule = imputed("neutral_water", "neutral pH, as no impurity is reported", *_INPUTS)
    records.fill("ph", ph, rule, undescribed)
    conductivity[undescribed] = np.nan
    for name, values in (("ph", ph), ("conductivity_us_cm", conductivity)):
        formula, trusted = _EQUATIONS[name]
        inside = trusted.contains(temperature)
        for caveat, where in (("", inside), (f"; extrapolated beyond {trusted} °C", ~inside)):
            salted = f"{formula}, with unexplained 25 °C conductivity taken as NaCl{caveat}"
            rule = derived("water_chemistry", salted, *_INPUTS, _COLD)
            records.fill(name, values, rule, where & measured)
            rule = derived("water_chemistry", formula + caveat, *_INPUTS)
            records.fill(name, values, rule, where)
        records.explain(name, "the water has an additive that the equations do not cover", ~covered)
        records.explain_missing(name, ["temperature_c"])
        reason = "lithium_ppm is unknown: give it (0 for pure water), or the conductivity at 25 °C"
        records.explain(name, reason, ~records.known("lithium_ppm"))
        records.explain_missing(name, ["boron_ppm"])
        outside = ~water.CHEMISTRY_TEMPERATURE_C.contains(temperature)
        records.explain(name, f"the equations hold for {water.CHEMISTRY_TEMPERATURE_C} °C", outside)
        records.explain(name, f"{_COLD} and the impurities are unknown", undescribed)
        records.explain(name, "the water is too concentrated, or purer than pure water can be")
    _compare(records, ph, conductivity)


def _amount(records: Records, name: str) -> np.ndarray:
    """Boron or lithium. "<0.01 ppm" is its absence, but "<3.5 ppm" is a specification."""
    undetected = records.bounded(name, "<") & (records[name] <= UNDETECTED_PPM[name])
    return np.where(undetected, 0, records[name])


def _impurities(records: Records, measured: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sodium, chloride and sulfate, with NaCl for any `measured` conductivity that they leave."""
    chloride, sulfate = map(records.or_zero, _IONS)
    sodium = (records["dosed_as"] == "salt") * water.balancing_sodium_ppb(chloride, sulfate)
    extra = np.zeros(records.size)
    extra[measured] = water.inferred_chloride_ppb(
        *(values[measured] for values in (records[_COLD], sodium, chloride, sulfate))
    )
    return sodium + water.balancing_sodium_ppb(extra), chloride + extra, sulfate


def classify(records: Records, _: Imputers) -> None:
    name = "reactor_water"
    borated, lithiated = (_amount(records, source) > 0 for source in _BUFFER)
    rule = derived("lithium", "primary water has lithium or boron; BWR water has neither", *_BUFFER)
    records.fill(name, "pwr", rule, lithiated | borated)
    records.fill(name, "bwr", rule, records.known("lithium_ppm"))
    said = {"pwr": mentions(records, "solution", _PWR), "bwr": mentions(records, "solution", _BWR)}
    rule = derived("solution", "as the solution is described", "solution")
    for kind, where in said.items():
        records.fill(name, kind, rule, where & (said["pwr"] != said["bwr"]))
    rule = derived("conductivity", "too little conductivity to hold lithium or boron", _COLD)
    records.fill(name, "bwr", rule, records[_COLD] <= PURE_WATER_BELOW_US_CM)
    records.explain(name, "lithium is blank, and nothing else says that the water is pure")
    for source in _BUFFER:
        rule = derived("pure_water", "BWR water has none", name)
        records.fill(source, 0, rule, records[name] == "bwr")


def _additives(records: Records) -> np.ndarray:
    """Where the equations cover everything in the water."""
    covered = records.of_text("additive", lambda text: not text or fold(text) in _NO_ADDITIVE, bool)
    written = records.of_text("additive", lambda text: text and fold(text), object)
    for compound, (ion, form) in _DOSES.items():
        dosed = written == compound
        records.fill("dosed_as", form, derived("additive", "as named", "additive"), dosed)
        covered |= dosed & records.known(ion)
    return covered & ~np.any([records[name] > 0 for name in _OTHER_SOLUTES], axis=0)


def _settle_dosing(records: Records, pure: np.ndarray) -> None:
    chloride, sulfate = map(records.or_zero, _IONS)
    unsettled = (chloride + sulfate > 0) & ~records.known("dosed_as")
    checkable = unsettled & pure & records.known(_COLD)
    as_acid = np.full(records.size, np.nan)
    as_acid[checkable] = water.water_chemistry(
        25.0, chloride_ppb=chloride[checkable], sulfate_ppb=sulfate[checkable]
    ).conductivity_us_cm
    how = "the acid would conduct better than the water does"
    rule = imputed("dosing_by_conductivity", how, _COLD, *_IONS)
    records.fill("dosed_as", "salt", rule, as_acid > 1.15 * records[_COLD])
    rule = imputed("dosed_as_acid", "not stated, so the more aggressive form is taken")
    records.fill("dosed_as", "acid", rule, unsettled)


def _compare(records: Records, ph: np.ndarray, conductivity: np.ndarray) -> None:
    hint = "Was it measured at room temperature?"
    records.doubt(
        "ph",
        records.reported("ph") & (np.abs(records["ph"] - ph) > FAR_PH),
        lambda test: f"The water implies {ph[test]:.2f} at test temperature. {hint}",
    )
    name = "conductivity_us_cm"
    far = np.abs(np.log(records[name] / conductivity)) > np.log(FAR_CONDUCTIVITY_RATIO)
    records.doubt(
        name,
        records.reported(name) & far,
        lambda test: (
            f"The water implies {conductivity[test]:.3g} µS/cm at test temperature. {hint}"
        ),
    )
