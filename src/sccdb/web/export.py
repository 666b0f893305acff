"""A result's figures, and a folder of them with its tables."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from sccdb.atomic import staged
from sccdb.db.spreadsheet import inert
from sccdb.errors import UsageError
from sccdb.web.charts import (
    classification,
    comparison,
    discovery,
    imputers,
    inference,
    influence,
    life,
    network,
    shap,
    style,
    sweeps,
)
from sccdb.workspace.discovered import Discovered
from sccdb.workspace.results import Assessment, Comparison, Inferred, ModelExplanation, Result

INDEX = "index.txt"
_FILES = "Files written by sccdb:"
_DPI = 150


def figures(result: Result) -> Iterator[tuple[str, Figure]]:
    """Every chart that the result has the tables for, with a name."""
    charts: list = []
    if isinstance(result, Assessment):
        charts = [("path", life.depth_against_time)]
    elif isinstance(result, Discovered):
        yield from discovery.figures(result)
    elif isinstance(result, Inferred):
        charts = [
            ("map", inference.risk_map),
            ("scenarios", inference.scenarios),
            ("conditions", inference.conditions),
        ]
    elif isinstance(result, Comparison) and "imputed" in result.tables:
        charts = [("imputed", imputers.distributions), ("imputed", imputers.hidden_values)]
    elif isinstance(result, Comparison) and result.problem.yes_no:
        charts = [
            ("leaderboard", classification.leaderboard),
            ("roc", classification.roc),
            ("reliability", classification.reliability),
            ("leaderboard", classification.confusion),
        ]
    elif isinstance(result, Comparison):
        charts = [
            ("leaderboard", comparison.leaderboard),
            ("predictions", comparison.parity),
            ("calibration", comparison.intervals),
            ("calibration", comparison.calibration),
            ("computed", comparison.computed),
        ]
    elif isinstance(result, ModelExplanation):
        yield from _shap_and_sweeps(result)
        charts = [
            ("arcs", network.network),
            ("arcs", network.arc_strengths),
            ("effects", network.effects),
            ("permutation", influence.permutation),
            ("stepwise", influence.stepwise),
            ("relative_importance", influence.relative_importance),
            ("correlation", influence.correlation),
            ("correlation", influence.spider),
        ]
    yield from (
        (chart.__name__, chart(result)) for table, chart in charts if table in result.tables
    )


def _shap_and_sweeps(result: ModelExplanation) -> Iterator[tuple[str, Figure]]:
    for number, cohort in enumerate(result.cohorts):
        suffix = f"_cohort_{number}" * bool(number)
        yield f"shap_summary{suffix}", shap.summary(result, cohort)
        yield f"shap_dependence{suffix}", shap.dependence(result, cohort)
        if "shap_interaction" in result.tables:
            yield f"shap_interaction{suffix}", shap.interaction(result, cohort)
    if result.cohorts:
        yield "shap_bar", shap.bar(result)
        yield "shap_waterfall", shap.waterfall(result)
    for names in result.sweeps:
        draw = sweeps.one_variable if len(names) == 1 else sweeps.two_variables
        yield f"sweep_{'_and_'.join(names)}", draw(result, *names)


def file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)


def check_folder(folder: Path) -> None:
    """Only an earlier export may be replaced, and only if nothing has been added to it."""
    if not folder.exists():
        return
    index = folder / INDEX
    listed = (
        index.read_text("utf-8", "replace").rpartition(_FILES) if index.is_file() else ("",) * 3
    )
    ours = {INDEX, *listed[2].split()} if listed[1] else set()
    if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
        raise UsageError(f"{folder} holds files that sccdb did not write. Choose another --out.")


def save(result: Result, folder: str | Path) -> Path:
    """Figures as PNG and SVG, tables as CSV, and the notes in index.txt."""
    folder = Path(folder).resolve()
    check_folder(folder)
    with staged(folder) as draft:
        draft.mkdir()
        for name, table in result.tables.items():
            _write_table(table, draft / f"{file_name(name)}.csv")
        for name, text in result.files.items():
            (draft / name).write_text(text, encoding="utf-8")
        for name, figure in figures(result):
            _lay_out(figure)
            figure.savefig(draft / f"{file_name(name)}.png", dpi=_DPI)
            figure.savefig(draft / f"{file_name(name)}.svg", dpi=_DPI, metadata={"Date": None})
        notes = [result.subject, *[style.SIMULATED] * result.simulated, *result.notes]
        lines = [*notes, "", _FILES, *sorted(path.name for path in draft.iterdir()), ""]
        (draft / INDEX).write_text("\n".join(lines), encoding="utf-8")
    return folder


def _lay_out(figure: Figure) -> None:
    """Once. While a figure has a layout engine, even an idle one, each save draws it twice."""
    figure.set_dpi(_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def _write_table(table: pd.DataFrame, path: Path) -> None:
    # Excel reads °, µ and √ rightly only after a byte order mark.
    table.map(inert).rename(columns=inert).to_csv(path, index=False, encoding="utf-8-sig")
