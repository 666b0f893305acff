"""Comparing names the way people write them."""

import re
import unicodedata
from collections.abc import Mapping

_LOOK_ALIKES = str.maketrans(
    {"μ": "u", "√": "sqrt", "δ": "delta", "∆": "delta", "σ": "sigma", "κ": "kappa", "%": "pct"}
    | {"α": "alpha", "ε": "epsilon", "ν": "nu", "ω": "ohm", "+": "plus"}
)
_SEPARATORS = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Reduce text to what tells it apart: no case, spacing, punctuation or superscripts."""
    plain = unicodedata.normalize("NFKC", text.replace("º", "")).casefold()
    return _SEPARATORS.sub("", plain.translate(_LOOK_ALIKES))


def split(spellings: str) -> tuple[str, ...]:
    """The spellings in a list written as `one | two | three`."""
    return tuple(part.strip() for part in spellings.split("|") if part.strip())


def lexicon(terms: Mapping[str, str]) -> dict[str, str]:
    """Each folded spelling, and each term itself, to its term."""
    return {
        fold(text) or text: term for term, texts in terms.items() for text in (term, *split(texts))
    }
