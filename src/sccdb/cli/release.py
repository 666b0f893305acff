"""Commands that make, check and compare releases."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sccdb.cli.shared import Format, FormatOption, print_rows, printable, progress, say, workspace
from sccdb.workspace.release import UNCITED, diff_releases, verify_release
from sccdb.workspace.store import NoWorkspace

if TYPE_CHECKING:
    from sccdb.workspace.release.creation import Created

app = typer.Typer()
release = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    release,
    name="release",
    help="Make, check and compare citable releases.\n\nExample: scc release create 1.0.0",
)

_RELEASE = "A release's folder, zip or URL, or a version made here."
_SOURCE = Annotated[str, typer.Argument(help="The source's id.")]


@release.command()
def create(
    version: Annotated[str, typer.Argument(help="Such as 1.0.0.")],
    since: Annotated[
        str | None, typer.Option(help="The release that its notes compare with; else the last.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Write the redistributable sources to releases/VERSION and a zip of it.

    Example: scc release create 1.0.0
    """
    with progress("Releasing") as update:
        made = workspace().create_release(version, since, update)
    if format is Format.json:
        print(json.dumps(asdict(made), indent=1, ensure_ascii=False, default=str))
    elif format is Format.csv:
        rows = [(source, tests, None) for source, tests in made.released.items()]
        withheld = [(source, 0, reason) for source, reason in made.withheld.items()]
        print_rows(("source_id", "tests_released", "withheld_because"), rows + withheld, format)
    else:
        print(printable("\n".join(_created(made))))


def _created(made: "Created") -> Iterator[str]:
    yield f"Released {made.version} as {made.folder} and {made.zip.name}"
    yield f"sha256 {made.sha256}"
    yield from (f"  {source}: {tests:,} tests" for source, tests in made.released.items())
    if made.withheld:
        yield "\nWithheld:"
        yield from (f"  {source}: {reason}" for source, reason in made.withheld.items())
        if any("redistributable" in reason for reason in made.withheld.values()):
            yield "  If one is yours to pass on: scc release allow SOURCE --licence CC-BY-4.0"
    if made.helped:
        yield "\nReleased values that were imputed with a withheld source's help:"
        for (source, rule, derived), group in groupby(
            made.helped, lambda h: (h.source_id, h.rule, h.derived)
        ):
            helped = list(group)
            columns = ", ".join(f"{h.column} ({h.values:,})" for h in helped)
            how = f"{source}, by the rule {rule} from {', '.join(helped[0].withheld)}"
            yield f"    and computed from those: {columns}" if derived else f"  {how}: {columns}"
        rules = ", ".join(sorted({f"'{helped.rule}'" for helped in made.helped}))
        query = f"select record_id, column_name from provenance where rule in ({rules})"
        yield f'  To list them: scc query "{query}"'
    if made.changes:
        yield "\nSince the earlier release: " + "\n  ".join(made.changes)
    yield from (f"\n{note}" for note in made.notes)


@release.command()
def verify(
    path: Annotated[str, typer.Argument(help=_RELEASE)],
    sha256: Annotated[
        str | None, typer.Option(help="The checksum that a card or a paper gives for it.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Find any changed, missing or extra file. It needs no workspace.

    Example: scc release verify releases/1.0.0.zip
    """
    with progress("Verifying") as update:
        found = verify_release(_located(path), sha256, update)
    if format is Format.json:
        print(json.dumps({"ok": found.ok, **asdict(found)}, indent=1, ensure_ascii=False))
    elif format is Format.csv:
        print_rows(("fault", "file"), found.faults(), format)
    elif found.ok:
        print(printable(f"{found.title} {found.version}: all {found.files} files are intact."))
        print(f"sha256 {found.sha256}")
    else:
        print(printable("\n".join(f"{fault}: {name}" for fault, name in found.faults())))
    if not found.ok:
        say(f"{path} is not as it was released.")
    raise typer.Exit(0 if found.ok else 1)


@release.command()
def diff(
    earlier: Annotated[str, typer.Argument(help=_RELEASE)],
    later: Annotated[str, typer.Argument(help="Another.")],
    format: FormatOption = Format.table,
) -> None:
    """List the records added and removed and the values changed, with reasons.

    Example: scc release diff releases/1.0.0 releases/1.1.0 --format json
    """
    with progress("Comparing") as update:
        changes = diff_releases(_located(earlier), _located(later), update)
    if format is Format.json:
        sys.stdout.writelines(changes.json())
        return
    columns = ["record_id", "column_name", "old", "new", "reason"]
    rows = (
        (change, *(None if value != value else value for value in row))
        for change, table in changes.tables.items()
        for row in table.reindex(columns=columns).itertuples(index=False)
    )
    if format is Format.table:
        print(printable(str(changes)))
        if not any(map(len, changes.tables.values())):
            return
        print()
    print_rows(["change", *columns], rows, format)


def _located(name: str) -> str | Path:
    with suppress(NoWorkspace):
        return workspace().release_named(name)
    return name


@release.command()
def allow(
    source: _SOURCE,
    licence: Annotated[str | None, typer.Option(help="Its terms, such as CC-BY-4.0.")] = None,
) -> None:
    """Mark a source redistributable, so that releases hold it.

    Example: scc release allow tests --licence CC-BY-4.0
    """
    with progress(f"Marking {source}") as update:
        workspace().allow(source, licence, update)
    say(f"{source} will be in the next release.")
    if source in workspace().query(UNCITED)["source_id"].tolist():
        say(f"It has no citation. Fill in citation in data/raw/{source}/source.toml.")


@release.command()
def withhold(source: _SOURCE) -> None:
    """Keep a source out of later releases.

    Example: scc release withhold tests
    """
    with progress(f"Marking {source}") as update:
        workspace().withhold(source, update)
    say(f"{source} will be in no later release. Those already made still hold what they did.")
