"""A release's title, authors and licence, from scc.toml."""

import datetime
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sccdb.errors import DataError
from sccdb.etl.descriptor import Names, Reason
from sccdb.etl.identity import slug
from sccdb.workspace.store import CONFIG, Store

EXAMPLE = """\
[release]
title = "What the data set is called"
authors = ["Family, Given", { name = "Family, Given", affiliation = "Where" }]
licence = "CC-BY-4.0"
"""
_FORMS = {
    "doi": "write it like 10.1234/example",
    "url": "write it like https://example.org/data",
    "orcid": "write it like 0000-0000-0000-0001",
}
_SPDX = (
    *(f"CC-BY{terms}-4.0" for terms in ("", "-SA", "-NC", "-ND", "-NC-SA", "-NC-ND")),
    *("CC-BY-3.0", "CC0-1.0", "ODbL-1.0", "ODC-By-1.0", "PDDL-1.0", "OGL-UK-3.0"),
    *("MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause"),
)


def spdx(licence: str) -> str | None:
    """The identifier of a usual licence for data, however it is spaced."""
    return next((name for name in _SPDX if slug(name) == slug(licence)), None)


def licence_url(licence: str) -> str | None:
    return f"https://spdx.org/licenses/{name}.html" if (name := spdx(licence)) else None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, str_strip_whitespace=True)


def _without(prefix: str) -> BeforeValidator:
    return BeforeValidator(lambda v: re.sub(prefix, "", v) if isinstance(v, str) else v)


class Author(_Strict):
    name: Reason
    """`Family, Given` for a person."""
    affiliation: str | None = None
    orcid: (
        Annotated[str, Field(pattern=r"^(\d{4}-){3}\d{3}[\dX]$"), _without(r".*orcid\.org/")] | None
    ) = None


class About(_Strict):
    title: Reason
    authors: Annotated[
        list[
            Annotated[Author, BeforeValidator(lambda v: {"name": v} if isinstance(v, str) else v)]
        ],
        Field(min_length=1),
        BeforeValidator(lambda v: [v] if isinstance(v, str) else v),
    ]
    licence: Reason
    description: str = ""
    doi: (
        Annotated[str, Field(pattern=r"^10\.\d{4,9}/[\w:/.;()\[\]-]+$"), _without(r".*doi\.org/")]
        | None
    ) = None
    url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    keywords: Names = []
    limits: Names = []
    """What the curators know to be wrong with the data, or missing from it."""
    date: datetime.date = Field(default_factory=datetime.date.today)

    @property
    def name(self) -> str:
        """For file names and identifiers."""
        return re.sub(r"[^a-z0-9]+", "-", self.title.lower())[:60].strip("-") or "release"

    @property
    def address(self) -> str | None:
        return f"https://doi.org/{self.doi}" if self.doi else self.url

    def citation(self, version: str) -> str:
        names = "; ".join(author.name for author in self.authors)
        text = f"{names} ({self.date.year}). {self.title}, version {version}. Data set."
        return f"{text} {self.address}" if self.address else text


def read(store: Store) -> About:
    """From the table [release], or else from the top of the file."""
    config: dict[str, Any] = store._read_config()
    stated = {key: config[key] for key in (*About.model_fields, "license") if key in config}
    stated |= config["release"] if isinstance(config.get("release"), dict) else {}
    if "license" in stated:
        stated["licence"] = stated.pop("license")
    try:
        about = About.model_validate(stated)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            path = [part for part in fault["loc"] if isinstance(part, str)]
            words = {
                "missing": "it is missing",
                "extra_forbidden": "there is no such setting",
                "string_pattern_mismatch": _FORMS.get(path[-1], "it is blank"),
                "model_type": "write each as a name, or as in the example",
            }
            faults.append(f"  {'.'.join(path)}: {words.get(fault['type'], fault['msg'])}")
        raise DataError(
            f"A release takes its title, authors and licence from {store.root / CONFIG}.\n"
            + "\n".join(faults)
            + f"\nWrite them at its end, like this:\n\n{EXAMPLE}"
        ) from error
    about.licence = spdx(about.licence) or about.licence
    return about
