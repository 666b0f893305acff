"""Write the two reference pages from the code. Run: python docs/generate.py"""

import inspect
from pathlib import Path

import typer

from sccdb.cli import application
from sccdb.schemas import KINDS
from sccdb.schemas.column import ANY
from sccdb.schemas.common import ELEMENTS

NOTICE = "Generated from the code by `python docs/generate.py`."


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def parameter_row(parameter):
    argument = parameter.param_type_name == "argument"
    names = [parameter.name.upper()] if argument else parameter.opts + parameter.secondary_opts
    plain = isinstance(parameter.default, str | int | float) and parameter.default is not False
    default = f" Default: `{parameter.default}`." if plain and parameter.default != "" else ""
    return ", ".join(f"`{name}`" for name in names), (parameter.help or "") + default


def command_sections(command, name):
    about, _, example = (
        inspect.cleandoc(command.help or "").replace("\b\n", "").partition("Example: ")
    )
    yield f"## `{name}`\n\n{about.strip()}"
    if example:
        yield "\n".join(f"    {line.strip()}" for line in example.splitlines())
    if command.params:
        yield table(["Argument or option", "Meaning"], map(parameter_row, command.params))
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_sections(inner, f"{name} {word}")


def commands():
    yield f"# Commands\n\n{NOTICE}"
    yield (
        "Exit status 0 is success, 1 a fault in the data and 2 wrong usage. Data goes to stdout,\n"
        "messages and progress to stderr. Ctrl-C leaves the workspace as it was."
    )
    yield from command_sections(typer.main.get_command(application()), "scc")


def column_table(columns):
    def allowed(column):
        if column.type == "number":
            return "" if column.limits == ANY else "{:g} to {:g}".format(*column.limits)
        return "yes, no" if column.flag else ", ".join(column.terms)

    rows = ([f"`{c.name}`", c.unit, c.role, allowed(c), c.description] for c in columns)
    return table(["Column", "Unit", "Role", "Allowed", "Meaning"], rows)


def columns():
    yield f"# Columns\n\n{NOTICE} `scc columns KIND` prints one kind's."
    yield (
        "Only an `input` becomes a feature by default. An `aftermath` is known only once the test\n"
        "has run, and a `label` identifies or describes. [The database](database.md) has the\n"
        "columns that the views add."
    )
    first, *others = (kind.columns for kind in KINDS.values())
    shared = [c for name, c in first.items() if all(kind.get(name) == c for kind in others)]
    yield "## In every kind"
    yield column_table(column for column in shared if column.name not in ELEMENTS)
    yield "## Composition, in every kind"
    yield column_table(column for column in shared if column.name in ELEMENTS)
    for kind in KINDS.values():
        yield f"## `{kind.name}`\n\n{kind.description}"
        yield column_table(column for column in kind.columns.values() if column not in shared)


def pages():
    return {f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (commands, columns)}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
