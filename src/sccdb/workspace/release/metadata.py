"""A release as programs read it: a Frictionless data package, Croissant and CITATION.cff."""

from pathlib import Path
from typing import Any

import yaml
from pydantic_core import to_json

from sccdb.db import released
from sccdb.db.publish import Field, Table
from sccdb.etl.words import normal_doi
from sccdb.workspace.release.about import Author, licence_url, spdx
from sccdb.workspace.release.contents import Contents

Json = dict[str, Any]

_TYPES = {
    "DOUBLE": ("number", "sc:Float"),
    "INTEGER": ("integer", "sc:Integer"),
    "BOOLEAN": ("boolean", "sc:Boolean"),
    "VARCHAR": ("string", "sc:Text"),
}
_MEDIA = {"csv": "text/csv", "parquet": "application/x-parquet"}
_CROISSANT_TERMS = """citeAs column extract field fileProperty fileObject fileSet format includes
    isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace
    samplingRate separator source subField transform equivalentProperty"""
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}


def write(folder: Path, held: Contents, checksums: dict[str, str]) -> None:
    texts = {
        "datapackage.json": _json(_data_package(held, checksums)),
        "croissant.json": _json(_croissant(held, checksums)),
        "CITATION.cff": yaml.safe_dump(_citation(held), sort_keys=False, allow_unicode=True),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def _json(content: Json) -> str:
    return to_json(content, indent=1).decode() + "\n"


def _given(content: Json) -> Json:
    return {key: value for key, value in content.items() if value}


def _orcid(author: Author) -> str | None:
    return author.orcid and f"https://orcid.org/{author.orcid}"


def _data_package(held: Contents, checksums: dict[str, str]) -> Json:
    about = held.about

    def field(table: Table, column: Field, form: str) -> Json:
        type = "string" if column.type.endswith("[]") else _TYPES[column.type][0]
        if form == "parquet":
            # Frictionless reads Parquet through pandas: a list is no JSON array there, and whole
            # numbers with a gap among them are floats.
            type = "any" if column.type.endswith("[]") else type.replace("integer", "number")
        return _given(
            {
                "name": column.name,
                "type": type,
                "description": column.description,
                "unit": held.unit(table.name, column.name),
            }
        )

    def resource(table: Table, path: str) -> Json:
        form = path.rpartition(".")[2]
        schema: Json = {"fields": [field(table, column, form) for column in table.fields]}
        if table.name in released.VIEWS:
            schema["primaryKey"] = ["record_id"]
        text = {"encoding": "utf-8", "dialect": {"csv": {"delimiter": ",", "quoteChar": '"'}}}
        return {
            "name": table.name + f"-{form}" * (form != "csv"),
            "description": table.description,
            "path": path,
            "format": form,
            "mediatype": _MEDIA[form],
            "hash": f"sha256:{checksums[path]}",
            **(text if form == "csv" else {}),
            "schema": schema,
        }

    licence = {"name": spdx(about.licence), "title": about.licence}
    return _given(
        {
            "name": about.name,
            "id": about.address,
            "title": about.title,
            "description": held.description,
            "version": held.version,
            "created": f"{about.date}T00:00:00Z",
            "homepage": about.url,
            "keywords": about.keywords,
            "licenses": [_given(licence | {"path": licence_url(about.licence) or "LICENCES.md"})],
            "contributors": [
                _given(
                    {
                        "title": a.name,
                        "role": "author",
                        "organization": a.affiliation,
                        "path": _orcid(a),
                    }
                )
                for a in about.authors
            ],
            "sources": [
                _given(
                    {
                        "title": source.citation or source_id,
                        "path": source.doi and f"https://doi.org/{normal_doi(source.doi)}",
                    }
                )
                for source_id, source in held.sources.items()
            ],
            "resources": [
                resource(table, path)
                for table in held.tables.values()
                for path in released.files_of(table.name)
            ],
        }
    )


def _croissant(held: Contents, checksums: dict[str, str]) -> Json:
    about = held.about
    tables = {released.files_of(n)[0]: held.tables[n] for n in (*held.views, "folds")}

    def field(table: Table, column: Field, path: str) -> Json:
        return _given(
            {
                "@type": "cr:Field",
                "@id": f"{table.name}/{column.name}",
                "name": column.name,
                "description": column.description,
                "dataType": _TYPES[column.type.removesuffix("[]")][1],
                "repeated": column.type.endswith("[]"),
                "source": {"fileObject": {"@id": path}, "extract": {"column": column.name}},
            }
        )

    def filled(table: Table) -> list[Field]:
        coverage = held.views[table.name].coverage if table.name in held.views else {}
        return [f for f in table.fields if f.name not in coverage or coverage[f.name].known]

    return _given(
        {
            "@context": _CONTEXT,
            "@type": "sc:Dataset",
            "conformsTo": "http://mlcommons.org/croissant/1.0",
            "name": about.name,
            "alternateName": about.title,
            "description": held.description,
            "version": held.version,
            "datePublished": about.date.isoformat(),
            "license": licence_url(about.licence) or about.licence,
            "url": about.address,
            "keywords": about.keywords,
            "citeAs": about.citation(held.version),
            "creator": [
                _given({"@type": "sc:Person", "name": author.name, "url": _orcid(author)})
                for author in about.authors
            ],
            "distribution": [
                {
                    "@type": "cr:FileObject",
                    "@id": path,
                    "name": path,
                    "contentUrl": path,
                    "encodingFormat": _MEDIA["parquet"],
                    "sha256": checksums[path],
                }
                for path in tables
            ],
            "recordSet": [
                {
                    "@type": "cr:RecordSet",
                    "@id": table.name,
                    "name": table.name,
                    "description": table.description,
                    "field": [field(table, column, path) for column in filled(table)],
                }
                for path, table in tables.items()
            ],
        }
    )


def _citation(held: Contents) -> Json:
    about = held.about

    def author(person: Author) -> Json:
        family, _, given = (part.strip() for part in person.name.partition(","))
        # Without a comma there is no telling a person's family name, or a person from a group.
        named = {"family-names": family, "given-names": given, "affiliation": person.affiliation}
        return _given((named if given else {"name": person.name}) | {"orcid": _orcid(person)})

    authors = {author_.model_dump_json(): author(author_) for author_ in about.authors}
    return _given(
        {
            "cff-version": "1.2.0",
            "message": "Please cite this data set, and the papers in references.bib whose tests"
            " you use. The terms are in LICENCES.md.",
            "type": "dataset",
            "title": about.title,
            "abstract": held.description,
            "version": held.version,
            "date-released": about.date.isoformat(),
            "doi": about.doi,
            "url": about.url,
            "license": spdx(about.licence),
            "keywords": list(dict.fromkeys(filter(None, about.keywords))),
            "authors": list(authors.values()),
        }
    )
