"""Taking local paths, the user's login and the names of withheld sources out of text."""

import getpass
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sccdb.schemas import KINDS

WITHHELD = "[withheld]"
_START = r"""(^|[\s"'(\[<=,;:])(?:file://(?:localhost)?)?"""
_NAME = r"[^/\\\s]+"
_ROOTS = "root|tmp|var|mnt|media|Volumes|work|data|scratch|srv|opt|private|usr|net|nfs"
_HOME = rf"(?:/?[a-z]:)?[/\\]+(?:home|users)[/\\]+{_NAME}(?:(?: {_NAME}){{1,2}}([/\\]))?"
_WINDOWS = r"(?:~|[A-Za-z]:|\\)\\(?:[^\\/:*?\r\n]+\\+)*"
_UNIX = rf"(?:~[a-z]*|/?[A-Za-z]:|/(?:{_ROOTS})|/[a-z][\w.-]+/{_NAME})/(?:{_NAME}/)*"
# Only the folders go: the file's own name still tells the curator what was meant.
_PATHS = (
    (f"(?i){_START}{_HOME}", r"\1~\2"),
    (_START + _WINDOWS, r"\1…/"),
    (_START + _UNIX, r"\1…/"),
)
_MAY_HOLD_A_PATH = rf"\\|{_START}(?:~[a-z]*|[A-Za-z]:)?/"
_COMMON_LOGINS = {"root", "user", "admin", "guest", "runner"}
_PROSE = ("notes", "reason", "skip", "description", "limits")


class Redactor:
    def __init__(self, withheld: Iterable[str], released: Iterable[str] = ()) -> None:
        self.changed = 0
        """How many texts it has changed."""
        sources = sorted(withheld, key=len, reverse=True)
        names = list(sources)
        with suppress(OSError, KeyError, ImportError):
            names.append(getpass.getuser())
        # A source may be called "tests" or "2205", which in prose means something else.
        described = " ".join(c.description for k in KINDS.values() for c in k.columns.values())
        ordinary = {*re.findall(r"\w+", described.lower()), *KINDS, *_COMMON_LOGINS, *released}
        ordinary |= {"data", *(f"{word}s" for word in ordinary)}
        telling = [
            n for n in names if len(n) > 3 and not n.isdecimal() and n.lower() not in ordinary
        ]
        forms = [rf"{re.escape(source)}:[^\s,;)]*\w" for source in sources]
        forms += map(re.escape, telling)
        named = (rf"(^|[^\pL\d_-])(?:{'|'.join(forms)})($|[^\pL\d_-])", rf"\1{WITHHELD}\2")
        # Twice, since neighbours share the character between them.
        self._names = [named] * 2 * bool(forms)

    def column(self, texts: pa.ChunkedArray, prose: bool = False) -> pa.ChunkedArray:
        """Paths go from any text, and names only from prose, where no value can depend on them."""
        rules = (
            [*_PATHS] if pc.any(pc.match_substring_regex(texts, _MAY_HOLD_A_PATH)).as_py() else []
        )
        cleaned = texts
        for pattern, replacement in rules + self._names * prose:
            cleaned = pc.replace_substring_regex(cleaned, pattern, replacement)
        if cleaned is not texts:
            self.changed += pc.sum(pc.not_equal(cleaned, texts)).as_py() or 0
        return cleaned

    def within(self, value: Any, prose: bool = False) -> Any:
        """Any text, or nest of lists and mappings of them."""
        if isinstance(value, str):
            return self.column(pa.chunked_array([[value]]), prose)[0].as_py() if value else value
        if isinstance(value, list | tuple):
            return [self.within(item, prose) for item in value]
        if isinstance(value, dict):
            return {
                self.within(key): self.within(item, prose or key in _PROSE)
                for key, item in value.items()
            }
        return value
