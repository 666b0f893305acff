"""What a release says of itself in release.json, and the checksums that follow from that."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from sccdb.errors import DataError
from sccdb.etl.descriptor import Checksum

FORMAT = 1
MANIFEST, SUMS, SOURCES, DATABASE = "release.json", "SHA256SUMS", "sources", "scc.duckdb"
_PART = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_NAME = rf"{_PART}(/{_PART})*"
"""A path that stays inside the release on every system."""


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: int = FORMAT
    title: str
    version: str
    date: str
    licence: str
    authors: list[str]
    made_by: str
    follows: list[Checksum] = []
    """The checksums of its earlier versions."""
    sources: list[Annotated[str, Field(pattern=f"^{_PART}$")]]
    rows: dict[str, int]
    """Of each table."""
    files: dict[Annotated[str, StringConstraints(pattern=f"^{_NAME}$")], Checksum] = {}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sums_text(files: dict[str, str]) -> bytes:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{files[name]}  {name}\n" for name in sorted(files)).encode()


def parse_sums(content: bytes) -> dict[str, str]:
    lines = content.decode(errors="replace").split("\n")
    matches = (re.fullmatch(rf"([0-9a-f]{{64}})  ({_NAME})\r?", line) for line in lines)
    return {match[2]: match[1] for match in matches if match}


def seal(folder: Path, manifest: Manifest) -> str:
    """Write release.json and SHA256SUMS. The checksum of the latter identifies the release."""
    content = manifest.model_dump_json(indent=1).encode() + b"\n"
    sums = sums_text(manifest.files | {MANIFEST: digest(content)})
    (folder / MANIFEST).write_bytes(content)
    (folder / SUMS).write_bytes(sums)
    return digest(sums)


def parse(content: bytes, origin: str) -> Manifest | None:
    """None if it is damaged."""
    try:
        stated = json.loads(content)
        if stated["format"] > FORMAT:
            raise DataError(
                f"The release {origin} has format {stated['format']}, from a newer sccdb. Upgrade"
                " sccdb, or read its Parquet and CSV files with any other tool."
            )
        return Manifest.model_validate(stated)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def version_order(version: str) -> list[tuple[int, int | str]]:
    """Sorts 1.9 before 1.10, and 1.0-rc1 before 1.0 and 1.0.1."""
    parts = re.findall(r"\d{1,18}|[a-z]+", re.sub(r"^v(?=\d)", "", version.lower()))
    return [(2, int(part)) if part.isdecimal() else (0, part) for part in parts] + [(1, 0)]
