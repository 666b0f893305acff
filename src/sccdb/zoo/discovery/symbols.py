"""A table's features as the symbols of an equation."""

import keyword
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.physics.base import ZERO_CELSIUS_K, Floats, Range
from sccdb.schemas import Column
from sccdb.schemas.common import ELEMENTS, element, elements
from sccdb.zoo.discovery.expression import FUNCTIONS
from sccdb.zoo.discovery.operators import OPERATORS
from sccdb.zoo.problem import Problem, Variable

TEMPERATURE, TIME, STORED_EQUIVALENT = "temperature_c", "exposure_h", "cr_equivalent"
_SHORT = {
    TEMPERATURE: "T",
    TIME: "t",
    "oxygen_ppb": "DO",
    "hydrogen_ppb": "DH",
    "pressure_mpa": "p",
    "k_mpa_sqrt_m": "K",
    "yield_strength_mpa": "YS",
    "yield_strength_25c_mpa": "YS25",
    "tensile_strength_mpa": "UTS",
    "cold_work_pct": "CW",
    "ecp_v_she": "ECP",
    "conductivity_us_cm": "kappa",
    "chloride_mol_l": "Cl",
    "ph": "pH",
    "pre": "PRE",
    **{name: column.label for name, column in ELEMENTS.items()},
}
_RESERVED = {
    "a",
    "Q",
    "m",
    "R",
    "X",
    "y",
    *FUNCTIONS,
    *OPERATORS,
    *keyword.kwlist,
    *_SHORT.values(),
}
# No stainless steel or nickel alloy is free of these, so an analysis without one is incomplete.
_ALWAYS_THERE = elements("Fe Cr Ni Mn Si C N P S")
_MOST_BLANK = 0.5
_COMMONEST_TERMS = 8


@dataclass(frozen=True)
class Symbol:
    name: str
    feature: str
    low: float
    high: float
    blank: float
    """Stands in for a blank: the training rows' median."""
    term: str | None = None
    """For a text feature: the symbol is 1 where the text is this, and else 0."""
    none_if_omitted: bool = False
    """An alloying addition, which is zero where an analysis leaves it out."""

    @property
    def range(self) -> Range:
        return Range(self.low, self.high)

    def values(self, x: pd.DataFrame) -> Floats:
        stated = _stated(x, self.feature, self.term, self.none_if_omitted)
        return np.where(np.isnan(stated), self.blank, stated)

    def unit(self, problem: Problem) -> str:
        return "K" if self.feature == TEMPERATURE else self.variable(problem).unit

    def meaning(self, problem: Problem) -> str:
        variable, unit = self.variable(problem), self.unit(problem)
        if variable.type != "number":
            return f"1 where {self.feature} is {self.term or 'true'}, else 0"
        said = variable.label + f" in {unit}" * bool(unit) + f", {self.low:.5g} to {self.high:.5g}"
        return said + "; 0 if an analysis omits it" * self.none_if_omitted

    def variable(self, problem: Problem) -> Variable:
        return problem.features[problem.names.index(self.feature)]


def _stated(x: pd.DataFrame, feature: str, term: str | None, none_if_omitted: bool) -> Floats:
    if term is not None:
        return np.where(x[feature].isna(), np.nan, x[feature] == term)
    values = x[feature].to_numpy(float) + ZERO_CELSIUS_K * (feature == TEMPERATURE)
    return np.where(np.isnan(values) & _analysed(x), 0, values) if none_if_omitted else values


def _analysed(x: pd.DataFrame) -> np.ndarray:
    return ~np.isnan(x[[name for name in x if name in ELEMENTS]].to_numpy(float)).all(axis=1)


def _name(feature: str, term: str | None, taken: set[str]) -> str:
    if feature in _SHORT:
        return _SHORT[feature]
    name = re.sub(r"[^A-Za-z0-9]+", "_", f"{feature}_{term or ''}").strip("_")
    name = name if name[:1].isalpha() else f"x{name}"
    while name in _RESERVED or name in taken or re.fullmatch(r"X\d", name):
        name += "_"
    return name


def element_named(text: object) -> Column:
    """By its symbol or its column's name."""
    name = element(str(text).strip().lower().removesuffix("_wt_pct"))
    if name not in ELEMENTS:
        raise UsageError(f"The base is an element's symbol, such as Cr or Ni; {text!r} is not.")
    return ELEMENTS[name]


def takes_stored_equivalent(problem: Problem) -> bool:
    """Only when it is named in place of chromium: no task's own features are like that."""
    return STORED_EQUIVALENT in problem.names and element("Cr") not in problem.names


def symbols_of(problem: Problem, x: pd.DataFrame) -> tuple[dict[str, Symbol], dict[str, str]]:
    """The symbols by name, and why each of the other features has none."""
    symbols: dict[str, Symbol] = {}
    unusable, analysed = {}, _analysed(x)
    for feature in problem.features:
        name = feature.name
        if name == STORED_EQUIVALENT and not takes_stored_equivalent(problem):
            unusable[name] = (
                "its coefficients are the paper's, fitted on heats that may be held out"
            )
            continue
        omitted = name in ELEMENTS and name not in _ALWAYS_THERE
        omitted = omitted and bool(x[name][analysed].isna().any())
        terms: list[str | None] = [None]
        if feature.type == "text":
            # The commonest term is the one that the others are measured from.
            counts = x[name].value_counts().sort_index().sort_values(ascending=False, kind="stable")
            terms = list(counts.index[1:_COMMONEST_TERMS])
            unusable |= {} if terms else {name: "one value in every row"}
        for term in terms:
            values = _stated(x, name, term, omitted)
            stated = values[np.isfinite(values)]
            if len(stated) < (1 - _MOST_BLANK) * len(values) and name not in (TEMPERATURE, TIME):
                unusable[name] = "blank in most rows"
            elif len(set(stated)) < 2:
                unusable[name] = "one value in every row"
            else:
                short = _name(name, term, set(symbols))
                low, high, median = (float(f(stated)) for f in (np.min, np.max, np.median))
                symbols[short] = Symbol(short, name, low, high, median, term, omitted)
    return symbols, unusable
