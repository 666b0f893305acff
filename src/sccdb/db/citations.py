"""What to cite for some tests, and BibTeX for it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

_TEX = {c: f"\\{c}" for c in "&%$#_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "@": r"{\char64}",
}


@dataclass(frozen=True)
class Citation:
    """A reference that tests cite, with the source through which they came."""

    reference: str
    doi: str | None
    tests: int
    source_id: str
    source_citation: str | None
    source_doi: str | None
    licence: str | None
    redistributable: bool
    simulated: bool


def bibtex(citations: Iterable[Citation]) -> str:
    """An entry for each reference and each source's own paper. Citations are stored as one text,
    so each is given whole as the title rather than split by guesswork."""
    works: dict[str, tuple[str, str | None]] = {}
    for c in citations:
        own = (c.source_citation or c.source_doi, c.source_doi, "")
        # "[3]" means a different paper in each source.
        local = not c.doi and not re.search(r"[^\W\d]{4}", c.reference)
        for text, doi, scope in (own, (c.reference, c.doi, f" in {c.source_id}" * local)):
            if text:
                text = f"SIMULATED, not measured: {text}" if c.simulated else text + scope
                works.setdefault(doi.lower() if doi else text, (text, doi))
    return "\n".join(sorted(_entry(identity, *work) for identity, work in works.items()))


def _entry(identity: str, text: str, doi: str | None) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    word, year = re.search(r"[a-z]{2,20}", plain), re.search(r"\b(19|20)\d\d\b", plain)
    key = f"{word[0] if word else 'ref'}{year[0] if year else ''}"
    key += f"-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"
    title = "".join(_TEX.get(character, character) for character in " ".join(text.split()))
    fields = [f"  title = {{{{{title}}}}}", f"  key = {{{key}}}"]
    if doi and not re.search(r"[\s{}\\]", doi):
        fields.append(f"  doi = {{{doi}}}")
    return f"@misc{{{key},\n" + ",\n".join(fields) + "\n}\n"
