"""`source.toml`: everything about a source that its files do not say themselves."""

import hashlib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sccdb.errors import DataError

FORMAT = 1
NAME = "source.toml"
TRANSCRIPT = ".transcript.parquet"
_PREAMBLE = """\
# Describes the files beside it, which are never edited. Change it, then run `scc ingest`.
# To correct a cell, add [[tables.corrections]] with cell, old, new and reason.
# To rule on a test, add [[tables.rulings]] with rows, verdict (in, out or reject) and reason.
"""


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*", name) or name.lower() == NAME:
        raise ValueError("must be the name of a file beside source.toml, with no folder")
    return name


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


FileName = Annotated[str, AfterValidator(_plain_name)]
Text = Annotated[str, BeforeValidator(_as_text)]
Reason = Annotated[str, Field(pattern=r"\S")]
Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
PointNumber = Annotated[int, Field(gt=0)]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class File(_Strict):
    name: FileName
    sha256: Checksum
    url: str | None = None
    transcript: Checksum | None = None
    """The checksum of the file's transcript, where the folder holds that in its place."""

    @property
    def stored_name(self) -> str:
        return self.name + TRANSCRIPT * bool(self.transcript)

    @property
    def stored_sha256(self) -> str:
        return self.transcript or self.sha256


class Correction(_Strict):
    cell: Annotated[str, Field(pattern=r"^[A-Za-z]{1,3}[1-9]\d*(:[A-Za-z]{1,3}[1-9]\d*)?$")]
    old: Text
    new: Text
    reason: Reason


class Ruling(_Strict):
    verdict: Literal["in", "out", "reject", "replicate"]
    reason: Reason
    rows: list[int] = []
    records: Names = []


class Sheet(_Strict):
    """Where a table is, and how to read its cells."""

    file: FileName
    sheet: str | None = None
    header_rows: list[Annotated[int, Field(gt=0)]] | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[Text] = []
    fill_down: Names = []
    columns: dict[str, str] = {}
    units: dict[str, str] = {}
    words: dict[str, dict[str, Text]] = {}
    corrections: list[Correction] = []
    private: Names = []
    """Headers of unmodelled columns that no release may hold."""


class Join(Sheet):
    on: Annotated[Names, Field(min_length=1)]


class Point(_Strict):
    series: Text | None = None
    point: Annotated[list[PointNumber], BeforeValidator(lambda v: [v] if isinstance(v, int) else v)]
    bound: Literal["<", ">"] | None = None
    set: dict[str, Text] = {}


class Segment(_Strict):
    """The stretch of a crack length trace between two of its points."""

    series: Text | None = None
    start: PointNumber
    end: PointNumber
    set: dict[str, Text] = {}


class Plot(_Strict):
    """The axes of a digitised figure, each as `column=UNIT`."""

    x: str
    y: str
    resolution: Text | None = None
    """The least change of crack length that a trace can show."""
    skip: dict[str, Reason] = {}
    """Series that are not tests, such as a fitted line, each with the reason."""
    series: dict[str, dict[str, Text]] = {}
    points: list[Point] = []
    segments: list[Segment] = []


class Table(Sheet):
    """A table with one test in each row."""

    kind: str
    name: str | None = None
    key: str | None = None
    constants: dict[str, Text] = {}
    plot: Plot | None = None
    joins: list[Join] = []
    rulings: list[Ruling] = []


class Alias(_Strict):
    """A heat that other references know too, under the name `same_as`."""

    heat: Text
    same_as: Text
    reference: Text | None = None


class FromRelease(_Strict):
    """The release that a source was taken from."""

    title: str
    authors: list[str]
    version: str
    sha256: Checksum
    source: str
    """Its id there."""
    delivered: Checksum
    """A hash of the descriptor as it came, which shows whether it has been edited since."""


class Descriptor(_Strict):
    format: int = FORMAT
    citation: str = ""
    doi: str = ""
    licence: str = ""
    redistributable: bool = False
    second_hand: bool = False
    simulated: bool = False
    skip_invalid: bool = False
    notes: str = ""
    files: list[File]
    tables: Annotated[list[Table], Field(min_length=1)]
    aliases: list[Alias] = []
    release: FromRelease | None = None


def load(folder: Path) -> Descriptor:
    path = folder / NAME
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read {path}: {error}") from error
    if isinstance(version := content.get("format"), int) and version > FORMAT:
        raise DataError(f"{path} has format {version}, from a newer sccdb. Upgrade sccdb.")
    return checked(content, str(path))


def checked(content: dict[str, Any], origin: str) -> Descriptor:
    try:
        descriptor = Descriptor.model_validate(content)
    except ValidationError as error:
        faults = (
            f"  {'.'.join(str(p + 1 if isinstance(p, int) else p) for p in fault['loc'])}: "
            + fault["msg"].replace("Extra inputs are not permitted", "there is no such setting")
            for fault in error.errors()
        )
        raise DataError(f"Mend {origin}:\n" + "\n".join(faults)) from error
    used = {sheet.file for table in descriptor.tables for sheet in (table, *table.joins)}
    if unlisted := used - {file.name for file in descriptor.files}:
        raise DataError(f"Mend {origin}: [[files]] has no entry for {', '.join(sorted(unlisted))}.")
    return descriptor


def dumps(descriptor: Descriptor, previous: str = "") -> str:
    """The descriptor as TOML, keeping the comments and layout of its previous text."""
    import tomlkit

    # What a curator is expected to fill in is written even while blank.
    always = {"format", "citation", "doi", "licence", "redistributable"}
    content = descriptor.model_dump(include=always) | descriptor.model_dump(exclude_defaults=True)
    document = tomlkit.parse(previous or _PREAMBLE)
    _update(document, content)
    return tomlkit.dumps(document)


def _update(old: Any, new: dict[str, Any]) -> None:
    for key in [key for key in old if key not in new]:
        del old[key]
    for key, value in new.items():
        held = old.get(key)
        if held == value:
            continue
        if isinstance(held, dict) and isinstance(value, dict):
            _update(held, value)
        elif key in ("tables", "files") and held and len(held) == len(value):
            for old_item, new_item in zip(held, value, strict=True):
                _update(old_item, new_item)
        else:
            old[key] = value


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
