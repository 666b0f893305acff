"""The pages of a release that people read: README, notes, licences and bibliography."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jinja2

from sccdb.db.citations import bibtex
from sccdb.schemas import KINDS, TASKS
from sccdb.workspace.release.about import licence_url
from sccdb.workspace.release.changes import counted
from sccdb.workspace.release.contents import Contents
from sccdb.workspace.selection import FEWEST_HEATS, FEWEST_ROWS


def _plain(value: object) -> str:
    """Users' text stays text in Markdown, and on one line."""
    text = f"{value:,}" if isinstance(value, int) else " ".join(str(value).split())
    return re.sub(r"[\\`*<\[\]|]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)


def write(folder: Path, held: Contents, earlier: str | None, changes: list[str]) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, _Code) else _plain(value),
    )
    environment.filters["literal"] = lambda text: _Code(repr(str(text)))
    tests = Counter[str]()
    for citation in held.citations:
        tests[citation.source_id] += citation.tests
    known = {
        "held": held,
        "about": held.about,
        "kinds": [view for name, view in held.views.items() if name in KINDS],
        "tasks": [(view, TASKS[name][1]) for name, view in held.views.items() if name in TASKS],
        "tests": tests,
        "limits": list(_limits(held)),
        "licence_url": licence_url,
        "earlier": earlier,
        "changes": changes,
    }
    for name in ("README.md", "CHANGES.md", "LICENCES.md"):
        page = environment.get_template(f"{name}.jinja").render(known)
        (folder / name).write_bytes(page.encode())
    (folder / "references.bib").write_bytes(bibtex(held.citations).encode())


class _Code(str):
    """Text for a code block, which takes no escapes."""


def _limits(held: Contents) -> Iterator[str]:
    yield from held.about.limits
    for name, view in held.views.items():
        if name in TASKS and (view.tests - view.bounds < FEWEST_ROWS or view.groups < FEWEST_HEATS):
            yield (
                f"{name} has {counted(view.tests, 'test')} in {counted(view.groups, 'fold group')}:"
                " too few to judge a model on heats that it has not seen."
            )
        elif name in TASKS and max(view.folds) > view.tests / 2:
            yield f"One fold of {name} holds over half its tests, since a heat is never split."
        if name in KINDS and view.bounds:
            yield (
                f"{name} has {counted(view.bounds, 'result')} given as a bound. The value is then"
                " only a limit, and its bound column says on which side."
            )
        if name in KINDS and view.with_imputed:
            yield (
                f"{name} has {counted(view.with_imputed, 'test')} with values that are imputed, or"
                " computed from an assumption. imputed_columns names them."
            )
    counts = held.counts | {name: held.tables[name].rows for name in ("duplicates", "rejected")}
    for name, noun, text in (
        ("digitised", "test", "Read from figures, so only as exact as the drawing: {}."),
        (
            "unlabelled",
            "test",
            "With no heat label or composition, so grouped by paper and alloy: {}.",
        ),
        ("duplicates", "pair", "Records that seem to be one test: {}. Both are kept, in one fold."),
        ("ruled_out", "test", "Ruled out by the curators, so in no task view: {}."),
        ("rejected", "row", "Read but rejected, with reasons in curation/rejected: {}."),
        ("warnings", "warning", "Validation left {}, in curation/findings."),
        (
            "learned",
            "",
            "Some imputations learned from tensile tests that need not be in this release.",
        ),
    ):
        if counts[name]:
            yield text.format(counted(counts[name], noun))
    for source_id, source in held.sources.items():
        if source.second_hand:
            yield f"{source_id} quotes its values from another paper's account of them."
        if source.notes:
            yield f"{source_id}: {source.notes}"
    yield (
        "The tests are those that were published or shared, not a sample of service conditions."
        " Tests on one heat are near copies, so scores on random rows flatter a model."
    )
