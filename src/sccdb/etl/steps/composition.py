"""The alloy's family, its unreported elements, and the indices that follow from them."""

import re
from collections.abc import Callable
from dataclasses import replace
from operator import methodcaller

import numpy as np

from sccdb.etl.imputers import IMPUTED_ELEMENTS, Imputers
from sccdb.etl.records import Records, derived, groups, imputed
from sccdb.etl.steps.wording import mentions
from sccdb.physics import composition
from sccdb.schemas.common import ELEMENTS, element
from sccdb.schemas.grades import Grade, grade_named

TRACE_WT_PCT = 0.001
_OPTIONAL = ("Mo", "Nb", "Ti", "N")
_HAZ = r"\bHAZ\b|heat[ -]affected(?: zone)?"


def _grade(name: str | None) -> Grade | None:
    """The grade, even where the name goes on to say which part of a joint was tested."""
    return grade_named(re.sub(rf"(?i)weld(ed|ment| metal)?|{_HAZ}", "", name or ""))


def of_grade(records: Records, test: Callable[[Grade], object]) -> np.ndarray:
    """Where the alloy is a known grade that passes the test."""
    return records.of_text("alloy", lambda name: (g := _grade(name)) and test(g), bool)


def is_weld(records: Records) -> np.ndarray:
    named = mentions(records, "alloy", "weld") & ~mentions(records, "alloy", _HAZ)
    return named | (records["zone"] == "weld") | of_grade(records, lambda grade: grade.weld)


def is_wrought_stainless(records: Records) -> np.ndarray:
    """The only metal that the stainless imputations may be used for."""
    return (records["alloy_family"] == "austenitic") & ~is_weld(records)


def classify(records: Records, default: str | None) -> None:
    by_grade = records.of_text("alloy", lambda name: (g := _grade(name)) and g.family, object)
    records.fill("alloy_family", by_grade, derived("grade", "the family of its grade", "alloy"))
    cr, ni, fe = (records[element(symbol)] for symbol in ("Cr", "Ni", "Fe"))
    others = sum(
        records.or_zero(name) for name in ELEMENTS if name != "fe_wt_pct" and name in records.values
    )
    steel = np.where(np.isnan(fe), 100 - others, fe) >= 45
    rule = derived("composition", "by Fe, Cr and Ni content", *map(element, ("Fe", "Cr", "Ni")))
    for family, where in (
        ("nickel", ni >= 40),
        ("duplex", steel & (cr >= 20.5) & (cr <= 33) & (ni >= 3.5) & (ni <= cr * 0.3 + 1.5)),
        ("austenitic", steel & (cr >= 15) & (ni >= 6)),
        ("ferritic-martensitic", steel & (cr >= 7) & (cr < 20.5) & (ni < 3)),
    ):
        records.fill("alloy_family", family, rule, where)
    if default:
        rule = imputed("model_family", "the family that the model is about")
        records.fill("alloy_family", default, rule, ~records.known("alloy"))
    if "zone" in records.kind.columns:
        rule = derived("grade", "as the alloy is named", "alloy")
        records.fill("zone", "haz", rule, mentions(records, "alloy", _HAZ))
        records.fill("zone", "weld", rule, is_weld(records))


def impute_from_grade(records: Records, imputers: Imputers) -> None:
    tests = np.flatnonzero(is_wrought_stainless(records) & of_grade(records, bool))
    for same in groups(tests, [records.comparable("alloy")[tests]]):
        grade = _grade(records["alloy"][same[0]])
        assert grade
        where = np.zeros(records.size, bool)
        where[same] = True
        for symbol in IMPUTED_ELEMENTS:
            name = element(symbol)
            if records.known(name)[same].all():
                continue
            if symbol in _OPTIONAL and not grade.specifies(symbol):
                rule = imputed("trace_element", f"{grade.name} does not specify {symbol}", "alloy")
                records.fill(name, TRACE_WT_PCT, rule, where)
            elif mean := imputers.grade_means().get(grade.name, {}).get(name):
                how = f"mean of the heats in tensile-map that meet the limits of {grade.name}"
                records.fill(name, mean, imputed("grade_mean", how, "alloy"), where)
            else:
                reason = f"not reported, and no heat of {grade.name} in tensile-map gives it"
                records.explain(name, reason, where)


def indices(records: Records, _: Imputers) -> None:
    formula = "Cr + 3.3 (Mo + 0.5 W) + 16 N"
    _index(records, "pre", formula, composition.pre, ("Mo", "N", "W"))
    formula = "Cr + 40.3 V + 2.3 Si + 10.7 Ni - 1.5 Mn"
    other = records.known("alloy_family") & (records["alloy_family"] != "ferritic-martensitic")
    records.explain("cr_equivalent", "it is defined for ferritic-martensitic steel", other)
    minors = ("V", "Si", "Ni", "Mn")
    _index(records, "cr_equivalent", formula, composition.cr_equivalent, minors, ~other)


def _index(
    records: Records,
    name: str,
    formula: str,
    equation: Callable[..., np.ndarray],
    minors: tuple[str, ...],
    applies: np.ndarray | bool = True,
) -> None:
    """An analysis that omits an element is taken to have none, unless its grade calls for it."""
    inputs = [element(symbol) for symbol in ("Cr", *minors)]
    analysed = sum(records.known(n).astype(np.int8) for n in ELEMENTS if n in records.values)
    usable = records.known("cr_wt_pct") & (analysed > 1) & applies
    records.explain(name, "the composition is unknown", ~usable)
    duplex = records["alloy_family"] == "duplex"
    for symbol in minors:
        expected = of_grade(records, methodcaller("specifies", symbol))
        lacking = (expected | (duplex & (symbol in ("Mo", "N")))) & ~records.known(element(symbol))
        records.explain(name, f"{symbol} is unknown, and this alloy contains it", lacking)
        usable &= ~lacking
    values = equation(records[inputs[0]], *map(records.or_zero, inputs[1:])).round(10)
    tests = np.flatnonzero(usable)
    for same in groups(tests, [records.known(source)[tests] for source in inputs]):
        absent = tuple(source for source in inputs if np.isnan(records[source][same[0]]))
        note = f", with no {', '.join(ELEMENTS[a].label for a in absent)} (not reported)"
        # Tungsten is analysed only where it is added, so its absence is no assumption.
        assumed = tuple(source for source in absent if source != element("W"))
        rule = replace(derived(name, formula + note * bool(absent), *inputs), assumed=assumed)
        where = np.zeros(records.size, bool)
        where[same] = True
        records.fill(name, values, rule, where)
