"""From the text of a numeric column to values in the stored unit, with what qualifies them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sccdb.etl import cells, units
from sccdb.etl.batch import Batch
from sccdb.etl.cells import Cell, CellError
from sccdb.etl.fields import Field
from sccdb.etl.units import Unit
from sccdb.schemas import units as declared
from sccdb.schemas.spelling import fold, lexicon
from sccdb.schemas.units import Quantity

BALANCE = "balance"
_BALANCE_WORDS = {"bal", "balance", "base", "rem", "remainder", "rest", "matrix"}
_ABSENCE_WORDS = {"none", "nil"}
_ROOM_WORDS = {"rt", "room", "roomtemperature", "roomtemp", "ambient"}
_ROOM_TEMPERATURE = Cell(25.0, approximate=True, unit="°C")
_GROUPED = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_FOOTNOTE_LETTER = re.compile(r"\s*(\([a-h]\)|\b[a-d])$")


@dataclass
class Numbers:
    """Some tests' readings, all in one unit and qualified in one way."""

    tests: np.ndarray
    unit: Unit | None
    value: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    uncertainty: np.ndarray | None = None
    bound: str = ""
    approximate: bool = False
    outcome: str = ""

    @property
    def qualifier(self) -> str:
        spread = "range" if self.low is not None else "±" if self.uncertainty is not None else ""
        return self.bound or spread or "~" * self.approximate


def read_plain(field: Field) -> tuple[Numbers, np.ndarray]:
    """The plain numbers, parsed all at once, and the tests that have some other text."""
    table, texts = field.table, field.texts
    commas = table.decimal == "," and field.position is not None
    simple = pc.replace_substring(texts, ",", ".") if commas else texts
    is_plain = pc.match_substring_regex(simple, cells.PLAIN).to_numpy()
    if not table.point_is_decimal and field.position is not None:
        is_plain = is_plain & ~pc.match_substring_regex(texts, _GROUPED).to_numpy()
    values = pc.cast(simple if is_plain.all() else simple.filter(is_plain), "float64").to_numpy()
    rest = np.flatnonzero(~is_plain & pc.not_equal(texts, "").to_numpy())
    return Numbers(np.flatnonzero(is_plain), field.unit, values), rest


def read(
    batch: Batch, field: Field, quantity: Quantity, plain: Numbers, rest: np.ndarray
) -> list[Numbers]:
    """Add the `rest`, parsed once for each distinct text, and convert them all."""
    parts = [plain] if plain.tests.size else []
    if rest.size:
        parts += _read_written(batch, field, quantity, rest)
    settled = (_with_unit(batch, field, quantity, part) for part in parts)
    return [_converted(batch, field, quantity, part) for part in settled if part]


def _read_written(
    batch: Batch, field: Field, quantity: Quantity, tests: np.ndarray
) -> list[Numbers]:
    codes, texts = pd.factorize(field.texts.take(tests).to_pandas())
    outcomes = lexicon(field.column.outcomes)
    forms: dict[tuple[object, ...], int] = {}
    form_of, figures = np.full(len(texts), -1), np.full((len(texts), 4), np.nan)
    errors: dict[int, CellError] = {}
    shapes: list[tuple[Cell, Unit | None]] = []
    for code, text in enumerate(texts):
        try:
            cell, unit = _read_cell(text, field, quantity, outcomes)
        except CellError as error:
            if field.column.remarks and error.code in ("unreadable-value", "unknown-unit"):
                error = CellError("remark", "Kept as text; the number is left unknown.")
            errors[code] = error
            continue
        figures[code] = row = cell.value, cell.low, cell.high, cell.uncertainty
        form = (unit, cell.bound, cell.approximate, cell.outcome, *(x == x for x in row))
        if cell.value == cell.value or cell.outcome:
            form_of[code] = forms.setdefault(form, len(forms))
            shapes += [(cell, unit)] * (len(forms) - len(shapes))
    for index in np.flatnonzero(np.isin(codes, list(errors))):
        fault = errors[codes[index]]
        batch.report(
            tests[index], field.finding(fault.code, fault.message, fault.fix, tests[index])
        )
    parts = []
    for number, (cell, unit) in enumerate(shapes):
        chosen = form_of[codes] == number
        value, *spread = figures[codes[chosen]].T
        low, high, uncertainty = (None if np.isnan(x[0]) else x for x in spread)
        said = cell.bound, cell.approximate, cell.outcome
        parts.append(Numbers(tests[chosen], unit, value, low, high, uncertainty, *said))
    return parts


def _read_cell(
    text: str, field: Field, quantity: Quantity, outcomes: dict[str, str]
) -> tuple[Cell, Unit | None]:
    word = fold(cells.without_footnote(text))
    if word not in outcomes and cells.is_missing(cells.without_footnote(text) or text):
        return Cell(), None
    if quantity is declared.COMPOSITION and word in _BALANCE_WORDS:
        return Cell(outcome=BALANCE), field.unit
    if word in _ABSENCE_WORDS and (quantity.species or field.column.name == "cold_work_pct"):
        return Cell(0.0), field.unit
    if quantity is declared.TEMPERATURE and word in _ROOM_WORDS:
        cell = _ROOM_TEMPERATURE
    else:
        cell = cells.parse(text, field.decimal_mark(text), outcomes)
    return _unit_in_cell(cell, field, quantity)


def _unit_in_cell(cell: Cell, field: Field, quantity: Quantity) -> tuple[Cell, Unit | None]:
    text = cell.unit
    if not text:
        return cell, field.unit
    unit = units.parse_unit(text, quantity)
    if text == "%" and cell.uncertainty == cell.uncertainty and quantity.unit != "percent":
        return replace(cell, uncertainty=abs(cell.value) * cell.uncertainty / 100), field.unit
    if unit and field.unit:
        if re.fullmatch(r"\([a-h]\)", text):
            raise CellError("unreadable-value", f"{text} may be a unit or a footnote.")
        # The header may name at%, the electrode or the compound, and the cell only "%" or "mV".
        if text == "%" and field.unit.expression == units.ATOMIC:
            return cell, field.unit
        electrode = unit.electrode or field.unit.electrode
        unit = replace(unit, electrode=electrode, compound=unit.compound or field.unit.compound)
    if unit:
        return cell, unit
    if (shorter := _FOOTNOTE_LETTER.sub("", text)) != text:
        return _unit_in_cell(replace(cell, unit=shorter), field, quantity)
    if (shorter := re.sub(r"(?i)\s*\(?\bmin\b\.?\)?$", "", text)) != text and not cell.bound:
        return _unit_in_cell(replace(cell, unit=shorter, bound=">"), field, quantity)
    fix = f"Write the number with a unit such as {field.column.unit}." if field.column.unit else ""
    raise CellError("unknown-unit", f"{text!r} is not a unit of {field.column.name}.", fix)


def _with_unit(batch: Batch, field: Field, quantity: Quantity, part: Numbers) -> Numbers | None:
    if part.unit:
        if part.unit.compound or not (quantity.compounds and field.compound):
            return part
        # The unit stands in the cell, and the compound in the header.
        if quantity.basis == "brine":
            return replace(part, unit=replace(part.unit, compound=field.compound))
        choices = (quantity.species, field.compound)
        message = f"The figures may be the mass of {' or of '.join(choices)}."
        fix = " or ".join(f"'{part.unit.text} as {choice}'" for choice in choices)
        batch.findings.append(field.finding("ambiguous-header", message, f"Write {fix}."))
        return None
    stored = replace(units.stored_unit(quantity), log_base=field.log_base)
    # Zero is zero in every unit of a quantity that has a true zero.
    true_zero = quantity not in (declared.POTENTIAL, declared.TEMPERATURE)
    figures = part.value[~np.isnan(part.value)]
    if quantity.unit_optional or not figures.size or (true_zero and not figures.any()):
        return replace(part, unit=stored)
    if quantity is declared.COMPOSITION:
        message = "Element columns with no unit are read as wt%."
        batch.findings.append(field.table.grid.finding("assumed-wt-pct", message))
        return replace(part, unit=replace(stored, text="bare"))
    example = f"{field.label}={quantity.symbol}"
    fix = f"State the unit that the figures are in, as in --unit '{example}'."
    if field.position is None:
        fix = f"Write the unit after the value, as in '{field.label}=1 {quantity.symbol}'."
    batch.findings.append(field.finding("missing-unit", f"{field.column.name} needs a unit.", fix))
    return None


def _converted(batch: Batch, field: Field, quantity: Quantity, part: Numbers) -> Numbers:
    unit = part.unit
    assert unit

    def convert(values: np.ndarray) -> np.ndarray:
        return units.convert(values, unit, quantity)

    result = replace(part, value=convert(part.value))
    if field.column.name.endswith("_uncertainty"):
        result.value = units.tidy(result.value - convert(np.zeros(1)))
    if part.low is not None and part.high is not None:
        result.low, result.high = np.sort([convert(part.low), convert(part.high)], axis=0)
    if part.uncertainty is not None:
        result.uncertainty = units.tidy(abs(convert(part.value + part.uncertainty) - result.value))
    if unit.numerator or unit.scale < 0:
        result.bound = {"<": ">", ">": "<"}.get(part.bound, "")
    for test in part.tests[~np.isfinite(result.value) & ~np.isnan(part.value)]:
        message = f"Outside the range in which {unit.text} converts to {quantity.symbol}."
        fix = f"Give it in {quantity.symbol}."
        batch.report(test, field.finding("not-convertible", message, fix, test))
    return result
