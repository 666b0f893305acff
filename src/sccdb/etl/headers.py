"""What a header means: which column of a kind, in which unit."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from sccdb.etl.cells import without_footnote
from sccdb.etl.units import Unit, parse_unit, stored_unit, take_log
from sccdb.schemas import Column, Kind
from sccdb.schemas.common import ELEMENTS
from sccdb.schemas.spelling import fold, split

_STATISTIC = re.compile(
    r"(?i)(?<![a-z])(?:(?P<mean>avg|ave|average|mean|measured)|(?P<_max>max(?:imum)?)"
    r"|(?P<_min>min(?:imum)?)|(?P<_uncertainty>s\.?d|s\.?e|std(?:\.? ?dev)?|error|±))(?![a-z])\.?"
)
_FILLER = re.compile(
    r"(?i)(?<![a-z])(?:conc(?:entration)?|content|level|value|test(?:ing)?|diss(?:olved)?|nominal"
    r"|the|composition|specific|per unit area|offset|0[.,]2 ?%)(?![a-z])"
)
# A place or a temperature that may, or may not, be that of the test.
_UNSETTLED = re.compile(
    r"(?i)(?:inlet|outlet|effluent|feed)|(?:at |@)? ?\d{2,3} ?°? ?[CFK]?(?![a-z\d])"
)
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_MAX_HEADER_CHARACTERS = 120
# What may stand where a unit would, on a column that needs none, without changing its meaning.
_HARMLESS = re.compile(
    r"(?i)y(es)?(or)?no?|true(or)?false|tf|01|10|1yes0no|0no1yes|15|calc(ulated)?|meas(ured)?|rt|2\dc"
    r"|insitu|kminkmax|\d\dn"
)
_ROOM_FOR_A_UNIT = re.compile(r"\s*[(\[{\n]|, |\s*[x×*] ?10")
# Titles under which a plain name is not the test's own value, and the columns that they affect.
_TITLES = (
    (
        re.compile(r"(?i)treatment|\bage?ing|anneal|temper(ing|ed)|sensiti|\bpre-|\bprior|weld"),
        {"temperature_c", "exposure_h", "pressure_mpa"},
    ),
    (re.compile(r"(?i)oxide|\bscale|film|water|solution|impurit|deposit|filler|coating"), ELEMENTS),
    (re.compile(r"(?i)predict|calculat|computed|estimated|\bmodel|\bfit(ted)?\b|simulat"), None),
)


@dataclass(frozen=True)
class Meaning:
    column: Column
    unit: Unit | None = None
    unknown_unit: str = ""
    """Text that stands where the unit should, but is none of this column's."""
    compound: str = ""
    """The header names a compound, such as H3BO3, rather than the species that we store."""
    log_base: float | None = None


@cache
def _names(kind: Kind) -> dict[str, list[tuple[Column, str]]]:
    """Each folded name to the columns it may mean, with the compound that it names."""
    names: dict[str, dict[Column, str]] = defaultdict(dict)
    for column in kind.columns.values():
        if column.computed:
            continue
        own_name = (column.name,) if not column.unit else ()
        for spelling in (column.label, *own_name, *split(column.spellings)):
            names[fold(spelling)][column] = ""
        for compound in column.quantity.compounds if column.quantity else ():
            names[fold(compound)][column] = compound
    for spellings, choices in kind.ambiguous.items():
        for spelling in split(spellings):
            names[fold(spelling)] = {kind.columns[name]: "" for name in choices}
    return {name: list(columns.items()) for name, columns in names.items() if name}


@cache
def _undecided(kind: Kind) -> set[str]:
    return {fold(spelling) for spellings in kind.ambiguous for spelling in split(spellings)}


def _named(name: str, kind: Kind) -> list[tuple[Column, str]]:
    """The columns that a name means, also as in `Growth rate, da/dt` or `Boron content`."""
    names = _names(kind)
    if found := names.get(fold(name)):
        return found
    name = _FILLER.sub("", name)
    if found := names.get(fold(name)):
        return found
    if fold(_UNSETTLED.sub("", name)) in _undecided(kind):
        return names[fold(_UNSETTLED.sub("", name))]
    for gap in re.finditer(r"[\s,(]+", name):
        words, symbol = (
            names.get(fold(part), []) for part in (name[: gap.start()], name[gap.end() :])
        )
        # Both halves must say the same.
        if both := [entry for entry in words if entry in symbol]:
            return both
    return []


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """Every way to divide a header into a name and a unit, longest name first."""
    yield text, ""
    for group in _BRACKETS.finditer(text):
        yield text[: group.start()] + " " + text[group.end() :], group[0]
    for boundary in reversed(
        list(re.finditer(r"(?<=[^\s(\[{])[\s(\[{,/_:°%×]|(?<=[a-z]{3})[A-Z]", text))
    ):
        yield text[: boundary.start()], text[boundary.start() :]
    if leading := re.match(r"(?i)(?:wt|at|mass)?[. ]*%|pp[mb]\b", text):
        yield text[leading.end() :], leading[0]


def _meaning(column: Column, compound: str, name: str, rest: str) -> Meaning | None:
    """What a name of this column means, given the rest of its header."""
    quantity = column.quantity
    if column.name in ELEMENTS and re.search(r"\w[./]\w", name):
        # S/N is a serial number, not tin.
        return None
    if not fold(rest):
        # A scale such as HV is its own unit.
        own = parse_unit(name, quantity) if quantity and quantity.unit == "dimensionless" else None
        return Meaning(column, own, compound=compound)
    unit = parse_unit(rest, quantity) if quantity else None
    if unit or _is_aside(rest, column):
        return Meaning(column, unit, compound=compound)
    if column.type != "text" and column.name not in ELEMENTS and _ROOM_FOR_A_UNIT.match(rest):
        return Meaning(column, unknown_unit=rest.strip(" ,\n"), compound=compound)
    return None


def _is_aside(rest: str, column: Column) -> bool:
    """A remark in brackets that leaves the column's meaning as it is."""
    if not _BRACKETS.fullmatch(rest.strip()):
        return False
    if column.flag or (column.quantity and column.quantity.unit_optional):
        return bool(_HARMLESS.fullmatch(fold(rest)))
    return column.quantity is None


def _read(text: str, kind: Kind) -> list[Meaning]:
    doubtful: list[Meaning] = []
    unitless: list[Meaning] = []
    for name, rest in _cuts(text):
        found = [m for entry in _named(name, kind) if (m := _meaning(*entry, name, rest))]
        doubtful += [meaning for meaning in found if meaning.unknown_unit]
        clear = [meaning for meaning in found if not meaning.unknown_unit]
        # In "Hardness (HV)" the whole is a name too, but a later cut gives it a unit.
        named = [meaning.column for meaning in unitless or clear]
        if with_unit := [m for m in clear if m.unit and m.column in named]:
            return with_unit
        unitless = unitless or clear
    return unitless or list({meaning.column: meaning for meaning in doubtful}.values())


def is_clear(meanings: Sequence[Meaning]) -> bool:
    return bool(meanings) and not meanings[0].unknown_unit


@lru_cache(maxsize=1 << 16)
def _meanings(text: str, kind: Kind) -> list[Meaning]:
    if len(text) > _MAX_HEADER_CHARACTERS:
        return []
    if "_" in text and (column := kind.columns.get(text)) and not column.computed:
        return [Meaning(column, stored_unit(column.quantity) if column.quantity else None)]
    temperature = kind.columns["temperature_c"]
    if temperature.quantity and (axis := parse_unit(text, temperature.quantity)) and axis.numerator:
        return [Meaning(temperature, axis)]
    body, log_base = take_log(without_footnote(text))
    if log_base:
        return [replace(m, log_base=log_base) for m in _meanings(body.strip(), kind)]
    found = _read(body, kind)
    for statistic in () if is_clear(found) else _STATISTIC.finditer(body):
        suffix = "" if statistic["mean"] else statistic.lastgroup
        rest = (body[: statistic.start()] + body[statistic.end() :]).strip()
        if variants := [
            replace(meaning, column=kind.columns[name])
            for meaning in _read(rest, kind)
            if (name := f"{meaning.column.name}{suffix}") in kind.columns
        ]:
            return variants
    lower = text.lower()
    return found or (_meanings(lower, kind) if lower != text and lower in kind.columns else [])


def meanings(parts: Sequence[str], kind: Kind) -> list[Meaning]:
    """The readings of a header written on one row or on several, from the top down."""
    joined = _meanings(" ".join(parts), kind)
    if len(parts) == 1 or (
        is_clear(joined) and (joined[0].column.quantity or not _meanings(parts[-1], kind))
    ):
        return joined
    # The top part may be a group's title, such as "Composition, wt%".
    below = meanings(parts[1:], kind)
    if below and _is_retitled(parts[0], below[0].column):
        return []
    if below and not (
        len(parts) == 2 and (above := _meanings(parts[0], kind)) and _is_unit(parts[1], above)
    ):
        return [m if m.unit else replace(m, unit=unit_within(parts[0], m.column)) for m in below]
    # Or the bottom part may be a unit that we do not know.
    return joined or _meanings(f"{' '.join(parts[:-1])} ({parts[-1]})", kind)


def changes_meaning(title: str) -> bool:
    return any(pattern.search(title) for pattern, _ in _TITLES)


def _is_retitled(title: str, column: Column) -> bool:
    """`Temperature` under `Ageing` is not the test's, nor `Fe` under `Oxide` the metal's."""
    return any(
        pattern.search(title)
        and (column.role == "result" if names is None else column.name in names)
        for pattern, names in _TITLES
    )


def _is_unit(text: str, of: Sequence[Meaning]) -> bool:
    return any(m.column.quantity and parse_unit(text, m.column.quantity) for m in of)


def unit_within(text: str, column: Column) -> Unit | None:
    """The unit that ends a header whose name we need not know."""
    if column.quantity is None or len(text) > _MAX_HEADER_CHARACTERS:
        return None
    rests = sorted({rest for _, rest in _cuts(f"_ {text}") if fold(rest)}, key=len, reverse=True)
    # In "rate (g/m2 h)" the tail "h)" is not the unit.
    whole = (r for r in rests if r.count("(") == r.count(")") and r.count("[") == r.count("]"))
    units = (parse_unit(rest, column.quantity) for rest in whole if not _after_unit(text, rest))
    return next((unit for unit in units if unit), None)


def _after_unit(text: str, rest: str) -> bool:
    """The tail is the denominator of a longer unit, as in `flux mg/h`, or the header's own name."""
    head = text.removesuffix(rest.lstrip())
    return (rest.startswith("/") and " " in head) or (not head and len(fold(text)) == 1)


def near_match(text: str, kind: Kind) -> Column | None:
    names = [name for name in _names(kind) if len(name) > 4]
    name = fold(_BRACKETS.sub("", text[:_MAX_HEADER_CHARACTERS]))
    close = difflib.get_close_matches(name, names, 1, cutoff=0.85)
    if not close and len(name) > 3:
        # An abbreviation, or a known name with a word added.
        close = sorted(
            (n for n in names if n.startswith(name) or (len(n) > 7 and n in name)), key=len
        )
    return _names(kind)[close[0]][0][0] if close else None
