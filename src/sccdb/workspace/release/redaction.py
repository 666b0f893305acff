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
_BEFORE = r"""\s"'`|*<>=,;:、，：\p{Ps}\p{Pi}\p{Han}\p{Hiragana}\p{Katakana}"""
_START = rf"(^|[{_BEFORE}])(?:file://(?:localhost)?)?"
_NAME = r"[^/\\\s]+"
_ROOTS = (
    "root|tmp|var|mnt|media|Volumes|work|workspace|data|scratch|srv|opt|private|usr|net|nfs|nas"
    "|afs|gpfs|lustre|cluster|projects?|shared?|storage|export|content"
)
_HOME = rf"(?:/?[a-z]:)?[/\\]+(?:home|users)[/\\]+{_NAME}(?:(?: {_NAME}){{1,2}}([/\\]))?"
_WINDOWS = r"(?:~|[A-Za-z]:|\\)\\(?:[^\\/:*?\r\n]+\\+)*"
_UNIX = rf"(?:~[a-z]*|(?:/?[A-Za-z]:|smb:/|afp:/)/{_NAME}|/(?:{_ROOTS}))/(?:{_NAME}/)*"
# Only the folders go: the file's own name still tells the curator what was meant.
_PATHS = (
    (f"(?i){_START}{_HOME}", r"\1~\2"),
    (_START + _WINDOWS, r"\1…/"),
    (_START + _UNIX + r"([^-+]|$)", r"\1…/\2"),
    # Under any other root it takes a file's name to tell a path from a unit such as /mg/cm2/h.
    (_START + rf"/[a-z][\w.-]+/(?:{_NAME}/)+({_NAME}\.[A-Za-z]{{2}})", r"\1…/\2"),
)
_MAY_HOLD_A_PATH = rf"\\|{_START}(?:~[a-z]*|[A-Za-z]:)?/"
_WORDS_AS_LOGINS = re.findall(
    r"\w+",
    "root user admin guest runner owner student research ubuntu debian docker"
    " will mark grant bill frank rose dean chip rich wade drew long young white black brown green",
)
_PROSE = ("notes", "reason", "skip", "description", "limits")
_EDGE = r"[^\pL\d_-]"


class Redactor:
    def __init__(self, withheld: Iterable[str], released: Iterable[str] = ()) -> None:
        self.changed: dict[str, str] = {}
        """Each text that it has changed, and what that became."""
        self.left: set[str] = set()
        """Ids of withheld sources that it met in prose, and took for words."""
        sources = sorted(withheld, key=len, reverse=True)
        described = " ".join(c.description for k in KINDS.values() for c in k.columns.values())
        ordinary = {*re.findall(r"\w+", described.lower()), *KINDS, *_WORDS_AS_LOGINS, *released}
        ordinary |= {"data", *(f"{word}s" for word in ordinary)}

        def telling(name: str) -> bool:
            """Not so "tests", "2205" or "cold-work", which in prose mean something else."""
            parts = {part for part in name.lower().split("-") if not part.isdecimal()}
            return len(name) > 3 and name.lower() not in ordinary and not parts <= ordinary

        # Nothing tells a source called "autoclave" from the word, so that is reported, not changed.
        self._words = [source for source in sources if telling(source) and source.isalpha()]
        names = [source for source in sources if telling(source) and not source.isalpha()]
        with suppress(OSError, KeyError, ImportError):
            names += filter(telling, [getpass.getuser()])
        forms = [rf"{re.escape(source)}:[^\s,;)]*[\pL\d_]" for source in sources]
        forms += map(re.escape, names)
        named = (rf"(^|{_EDGE})(?:{'|'.join(forms)})($|{_EDGE})", rf"\1{WITHHELD}\2")
        # Twice, since neighbours share the character between them.
        self._names = [named] * 2 * bool(forms)

    def column(self, texts: pa.ChunkedArray, prose: bool = False) -> pa.ChunkedArray:
        """Paths go from any text, and names only from prose, where no value can depend on them."""
        rules = [*_PATHS] * _holds(texts, _MAY_HOLD_A_PATH) + self._names * prose
        cleaned = texts
        for pattern, replacement in rules:
            cleaned = pc.replace_substring_regex(cleaned, pattern, replacement)
        if rules:
            differs = pc.not_equal(cleaned, texts)
            before, after = (column.filter(differs).to_pylist() for column in (texts, cleaned))
            self.changed.update(zip(before, after, strict=True))
        if prose:
            self.left |= {w for w in self._words if _holds(cleaned, f"(^|{_EDGE}){w}($|{_EDGE})")}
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


def _holds(texts: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())
