"""The manual says what the code does."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest
import typer

from sccdb.cli import application
from sccdb.etl import descriptor
from sccdb.etl.findings import CODES
from sccdb.schemas import KINDS, TASKS

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
COMMANDS = typer.main.get_command(application()).commands


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_is_in_the_manual(name):
    assert "scc " in COMMANDS[name].help + (COMMANDS[name].epilog or "")
    assert any(f"scc {name}" in text for text in PAGES.values())


def test_each_finding_and_view_is_in_the_manual():
    for code, (severity, meaning) in CODES.items():
        assert f"| `{code}` | {severity} | {meaning} |" in PAGES[ROOT / "docs/reading-files.md"]
    assert all(f"`{view}`" in PAGES[ROOT / "docs/database.md"] for view in (*KINDS, *TASKS))


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
            assert (path.parent / link).exists(), f"{path.name}: {link}"
        assert path.name == "README.md" or f"docs/{path.name}" in PAGES[ROOT / "README.md"]


def test_the_reference_is_what_the_code_generates():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert PAGES[ROOT / "docs" / name] == text, "Run: python docs/generate.py"


def test_the_example_descriptor_is_valid():
    (text,) = blocks("docs/sources.md", "toml")
    assert descriptor.checked(tomllib.loads(text), "the example").tables[0].joins[0].on == ["Heat"]


def test_the_example_queries_run(ws):
    (text,) = blocks("docs/database.md", "sql")
    assert all(ws.query(query).columns.size for query in text.splitlines())


def test_the_readmes_tour_runs(ws, scc, real_data, monkeypatch, tmp_path):
    monkeypatch.setenv("SCC_MIRROR", str(real_data))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conditions.csv").write_text(blocks("README.md", "csv")[0], encoding="utf-8")
    for line in blocks("README.md", "sh")[-1].splitlines():
        status, _, err = scc(*shlex.split(line, comments=True)[1:])
        assert status == 0, f"{line}\n{err}"
    names = {}
    exec(blocks("README.md", "python")[0], names)
    assert names["model"].predict(names["rows"])["median"].between(1, 5000).all()
