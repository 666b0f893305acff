"""What every command needs: the workspace, common options, and printing."""

import csv
import json
import math
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

import sccdb
from sccdb.db.spreadsheet import inert
from sccdb.errors import UsageError
from sccdb.workspace.store import Store, find_root

TABLE_ROWS = 200
_LOG_SECONDS = 10
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Settings:
    workspace: Path | None = None


settings = Settings()


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _repeated(flag: str, metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        flag, metavar=metavar, help=f"{help} Repeatable."
    )
    return option


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print.")
]
ReleaseOption = Annotated[
    str | None, typer.Option(help="Take the rows and their frozen folds from this release.")
]
SheetOption = Annotated[str | None, typer.Option("--sheet", help="The sheet to read.")]
ColumnOption = Annotated[
    list[str] | None, _repeated("--column", "HEADER=column", "What a header means, or 'ignore'.")
]
UnitOption = Annotated[list[str] | None, _repeated("--unit", "HEADER=UNIT", "A header's unit.")]
SetOption = Annotated[
    list[str] | None, _repeated("--set", "'column=VALUE UNIT'", "A value for rows that give none.")
]


def workspace() -> "sccdb.Workspace":
    return sccdb.open(settings.workspace)


def store() -> Store:
    """The workspace for reading only, which loads none of the rest."""
    return Store(find_root(settings.workspace))


def pairs(options: Sequence[str] | None) -> dict[str, str]:
    """`a=b` options as a mapping. A header may itself contain `=`."""
    found = {}
    for option in options or ():
        name, equals, value = re.sub(r"=([<>])=", r"=\1", option).rpartition("=")
        if not equals or not name.strip():
            raise UsageError(f"Write {option!r} as NAME=VALUE.")
        found[name.strip()] = value.strip()
    return found


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Text from data must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


@contextmanager
def progress(description: str) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal, else a line now and then. Yields a function that sets the text."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(message: str) -> None:
            nonlocal last
            if time.monotonic() - last > _LOG_SECONDS:
                say(message)
                last = time.monotonic()

        yield log
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(description)) as status:
        yield lambda message: status.update(Text(message))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], format: Format) -> None:
    plain = ([_plain(value) for value in row] for row in rows)
    if format is Format.table:
        _print_table(columns, plain)
    elif format is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(inert, columns))
        writer.writerows(map(inert, row) for row in plain)
    else:
        print("[", end="")
        for index, row in enumerate(plain):
            record = json.dumps(
                dict(zip(columns, row, strict=True)), ensure_ascii=False, default=str
            )
            print(",\n " * bool(index) + record, end="")
        print("]")


def _plain(value: object) -> object:
    """A value of any library as one of JSON's; what is not finite is unknown."""
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "as_tuple"):
        value = float(str(value))
    unknown = type(value).__name__ == "NAType" or (
        isinstance(value, float) and not math.isfinite(value)
    )
    return None if unknown else value


def _print_table(columns: Sequence[str], rows: Iterator[list[object]]) -> None:
    """Never wrapped to the terminal's width: a clipped number would be a wrong one."""
    from rich.cells import cell_len

    shown = list(islice(rows, TABLE_ROWS))
    numeric = [any(isinstance(row[i], int | float) for row in shown) for i in range(len(columns))]
    texts = [[_cell(value) for value in row] for row in (columns, *shown)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    texts.insert(1, ["-" * width for width in widths])
    for row in texts:
        padded = (
            " " * (width - cell_len(text)) + text
            if right
            else text + " " * (width - cell_len(text))
            for text, width, right in zip(row, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip())
    if next(rows, None) is not None:
        say(f"Only the first {TABLE_ROWS} rows are shown. --format csv gives them all.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = (
        "; ".join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )
    return printable(" ".join(text.split()))
