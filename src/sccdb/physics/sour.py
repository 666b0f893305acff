"""The ISO 15156-3 limits for duplex stainless downhole tubulars.

This is a screen, not a compliance check: the standard has further conditions, and other tables for
other equipment. Source: the standard as quoted by the duplex paper. Standing: second-hand.
"""

import numpy as np
from numpy.typing import ArrayLike

from sccdb.physics.base import MOLAR_MASS_G_MOL, Floats, Range, floats, only, verdict
from sccdb.physics.brine import chloride_mol_l_to_ppm

_BAR_PER_PSI = 0.06894757

DUPLEX_PRE = Range(30.0, 45.0)
STANDARD_DUPLEX_PRE = Range(30.0, 40.0)  # exactly 40 is standard duplex
# The limits are also quoted as 0.02 and 0.2 bar. Taking psi lets a test at either figure pass.
STANDARD_DUPLEX_H2S_BAR = 0.3 * _BAR_PER_PSI
SUPER_DUPLEX_H2S_BAR = 3.0 * _BAR_PER_PSI
SUPER_DUPLEX_CHLORIDE_PPM = Range(0.0, 120_000.0)

THRESHOLDS = {
    # The standard's two limits, the paper's proposal, and the most that it quotes as resisted.
    "h2s_bar": (STANDARD_DUPLEX_H2S_BAR, SUPER_DUPLEX_H2S_BAR, 0.5, 2.0),
    "chloride_ppm": (1000.0, 10_000.0, 30_000.0, SUPER_DUPLEX_CHLORIDE_PPM.high),
    "pre": (DUPLEX_PRE.low, 35.0, STANDARD_DUPLEX_PRE.high, DUPLEX_PRE.high),
    "ph": (3.5, 4.5),
    # The critical pitting temperatures that it quotes: two in brine, and one in sour brine.
    "temperature_c": (60.0, 90.0, 115.0),
    # The usual test load, and yield.
    "stress_ratio": (0.9, 1.0),
}
"""The values at which the standard and the duplex paper draw their lines."""


def iso_15156_h2s_limit_bar(pre: ArrayLike) -> Floats:
    """The highest H2S partial pressure allowed; NaN outside `DUPLEX_PRE`."""
    standard = STANDARD_DUPLEX_PRE.contains(pre)
    limit = np.where(standard, STANDARD_DUPLEX_H2S_BAR, SUPER_DUPLEX_H2S_BAR)
    return only(DUPLEX_PRE.contains(pre), limit)


def within_iso_15156(pre: ArrayLike, h2s_bar: ArrayLike, chloride_ppm: ArrayLike) -> Floats:
    """1.0 inside the limits, 0.0 beyond one, and NaN outside `DUPLEX_PRE`.

    A missing input gives NaN only where it could change the answer.
    """
    index, h2s, chloride = floats(pre, h2s_bar, chloride_ppm)
    limit = iso_15156_h2s_limit_bar(index)
    # The slack is for conversion factors for psi that differ in their last digits.
    sweet_enough = (h2s >= 0) & (h2s <= limit * (1 + 1e-6))
    fresh_enough = STANDARD_DUPLEX_PRE.contains(index) | SUPER_DUPLEX_CHLORIDE_PPM.contains(
        chloride
    )
    beyond = ((h2s > 0) & ~sweet_enough) | ((chloride > 0) & ~fresh_enough)
    return only(DUPLEX_PRE.contains(index), verdict(sweet_enough & fresh_enough, beyond))


def _ends(span: Range | None, whole: Range) -> list[float]:
    """Those of the part of `span` in `whole`. A range that starts at a limit lies above it."""
    low, high = np.clip(span or whole, *whole).tolist()
    return [min(low * (1 + 1e-5), high), high]


def _duplex_ends(pre: Range | None) -> list[float]:
    """The ends of the part of this range for which there are limits, if there is such a part."""
    low, high = pre or DUPLEX_PRE
    overlaps = low < DUPLEX_PRE.high and high > DUPLEX_PRE.low
    on_edge = low == high and DUPLEX_PRE.contains(low)
    return _ends(pre, DUPLEX_PRE) if overlaps or on_edge else []


def duplex_classes(pre: Range | None) -> dict[str, tuple[float, float]]:
    """The most H2S (bar) and chloride (ppm) for each class that this range of PRE reaches."""
    standard = {"standard duplex": (STANDARD_DUPLEX_H2S_BAR, np.inf)}
    higher = {"super duplex": (SUPER_DUPLEX_H2S_BAR, SUPER_DUPLEX_CHLORIDE_PPM.high)}
    classes = (
        standard if STANDARD_DUPLEX_PRE.contains(end) else higher for end in _duplex_ends(pre)
    )
    return {name: limits for one in classes for name, limits in one.items()}


def iso_15156_verdict(pre: Range | None, h2s_bar: Range | None, chloride_ppm: Range | None) -> str:
    """For ranges, any of which may be unknown or have an open end.

    `within`, `beyond`, `partly beyond`, `depends on ...`, or `no limit for this PRE`. A `within`
    goes on to name any condition that it has.
    """
    if not (indices := _duplex_ends(pre)):
        return "no limit for this PRE"
    h2s, chloride = (_ends(span, Range(0.0, 1e6)) for span in (h2s_bar, chloride_ppm))
    corners = within_iso_15156(*np.meshgrid(indices, h2s, chloride, indexing="ij"))
    if not corners.any():
        return "beyond"
    if corners.all():
        covered = pre is not None and DUPLEX_PRE.contains(pre).all()
        # Brines are as often quoted by the litre, and a strong one weighs well over a kilogram.
        by_litre = chloride_mol_l_to_ppm(
            SUPER_DUPLEX_CHLORIDE_PPM.high / 1000 / MOLAR_MASS_G_MOL["Cl"]
        )
        marginal = indices[1] > STANDARD_DUPLEX_PRE.high and chloride[1] > by_litre * (1 + 1e-6)
        return (
            "within"
            + f" for PRE {DUPLEX_PRE}" * (not covered)
            + ", unless the chloride limit is in mg/L" * bool(marginal)
        )
    inputs = {"PRE": pre, "H2S": h2s_bar, "chloride": chloride_ppm}
    needed = [
        name
        for axis, (name, span) in enumerate(inputs.items())
        if span is None and np.diff(corners, axis=axis).any()
    ]
    return f"depends on {' and '.join(needed)}" if needed else "partly beyond"
