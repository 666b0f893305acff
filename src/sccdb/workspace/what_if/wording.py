"""Messages about columns, for someone who knows them only by a form's labels."""

import re
from collections.abc import Mapping

from sccdb.zoo.problem import Variable


def in_words(text: str, variables: Mapping[str, Variable]) -> str:
    """With each column's name replaced by its label and unit."""
    return re.sub(
        r"\b(\w+_\w+|ph|pre)\b",
        lambda found: variable.heading if (variable := variables.get(found[0])) else found[0],
        text,
    )
