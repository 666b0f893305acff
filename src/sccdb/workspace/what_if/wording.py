"""Messages about columns, for someone who knows them only by a form's labels."""

import re
from collections.abc import Mapping

from sccdb.schemas import Kind
from sccdb.workspace.what_if import units
from sccdb.zoo.problem import Variable

_OUT_OF_RANGE = re.compile(r"^(\w+) = (\S+) (is outside .+ range,) (\S+) to (\S+)$")


def in_words(text: str, variables: Mapping[str, Variable]) -> str:
    """With each column's name replaced by its label and unit."""
    return re.sub(
        r"\b(\w+_\w+|ph|pre)\b",
        lambda found: variable.heading if (variable := variables.get(found[0])) else found[0],
        text,
    )


def reasons(
    reason: str, kind: Kind, variables: Mapping[str, Variable], shown_in: Mapping[str, str] | None
) -> list[str]:
    """A prediction's `reason`, part by part, with any range in the unit that the user chose."""

    def converted(found: re.Match[str]) -> str:
        name, value, outside, low, high = found.groups()
        if name not in variables:
            return found[0]
        unit = (shown_in or {}).get(name, variables[name].unit)
        value, low, high = units.shown(kind.columns.get(name), [value, low, high], unit)
        said = f"{variables[name].label}, {value:.6g} {unit}".rstrip()
        return f"{said}, {outside} {low:.6g} to {high:.6g} {unit}".rstrip()

    parts = filter(None, reason.split("; "))
    return [in_words(_OUT_OF_RANGE.sub(converted, part), variables) for part in parts]
