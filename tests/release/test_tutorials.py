"""The tutorials and the page of queries run as they are written."""

import re
import shlex
import tomllib
from pathlib import Path

import duckdb
import pytest

import sccdb
from sccdb.cli import main
from sccdb.workspace.release.about import About

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    """Each fenced block's language and text, and the file that the line above it names."""
    pattern = r"(?:(?:Save as|Add to) `([^`]+)`:\n\n)?```(\w+)\n(.*?)```"
    return re.findall(pattern, (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    def follow(page):
        monkeypatch.chdir(tmp_path)
        names, printed = {}, ""
        for file, language, text in blocks(page):
            if file:
                with Path(file).open("a", encoding="utf-8") as saved:
                    saved.write(text)
            elif language == "text":
                assert [line for line in text.splitlines() if line not in printed] == [], printed
            elif language == "python":
                exec(text, names)
            else:
                for program, *arguments in map(shlex.split, text.splitlines()):
                    if program == "cd":
                        monkeypatch.chdir(*arguments)
                        continue
                    with pytest.raises(SystemExit) as stop:
                        main(arguments)
                    assert stop.value.code == 0, capsys.readouterr().err
            printed = capsys.readouterr().out

    return follow


def test_using_a_release(follow, real_data, monkeypatch):
    monkeypatch.setenv("SCC_MIRROR", str(real_data))
    page = "tutorial-using-a-release.md"
    follow(page)
    *plain, _ = (text for _, language, text in blocks(page) if language == "python")
    assert plain and not any("sccdb" in text for text in plain)


def test_from_a_figure_to_a_release(follow, ws):
    follow("tutorial-figure-to-release.md")
    ws.ingest("releases/1.0.1.zip")
    assert str(ws.why("fig3:Heat B:1")) == str(sccdb.open().why("fig3:Heat B:1"))


def test_each_useful_query_finds_rows(study):
    release = sccdb.load_release(study.made.folder)
    with (
        release.database() as opened,
        duckdb.connect(study.made.folder / "scc.duckdb", read_only=True) as plain,
    ):
        for _, _, query in blocks("queries.md"):
            assert len(opened.run(query).fetchall()) == len(plain.sql(query).fetchall()) > 0, query
            assert "folds" in query or len(study.ws.query(query))


def test_the_example_settings_are_valid():
    ((_, _, text),) = blocks("releases.md")
    assert About.model_validate(tomllib.loads(text)["release"]).authors[1].orcid
