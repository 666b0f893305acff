"""Models' cards and scores as the app and the report show them."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt

from sccdb.web.charts import style

# A card quotes users' text, so only its layout is read: no link, image or HTML.
_LAYOUT = MarkdownIt("zero").enable(
    ["heading", "table", "list", "code", "fence", "backticks", "escape"]
)
_SCORES = {
    "mae": "MAE",
    "mae_sd": "± over folds",
    "mae_of_mean": "MAE of the mean",
    "rmse": "RMSE",
    "r2": "R²",
    "error_factor": "Error factor",
    "coverage": "Inside 95% interval",
    "interval_score": "Interval score",
    "brier": "Brier score",
    "brier_of_baseline": "Brier of the overall rate",
    "skill": "Skill",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "accuracy_of_baseline": "Accuracy of the majority",
    "recall": "Recall",
    "precision": "Precision",
    "specificity": "Specificity",
}
_SHARES = (
    "skill",
    "coverage",
    "accuracy",
    "accuracy_of_baseline",
    "recall",
    "precision",
    "specificity",
)
_NAMES = {
    "tests": "Tests scored",
    "outcome": "Outcome",
    "model": "Model",
    "method": "Method",
    "training": "Trained on",
    "rows": "Rows",
}
# One query gives other rows after an ingest. Older cards have no digest of their tests.
_SAME_TESTS = (
    *("sql", "view_sql", "target", "score_unit", "release"),
    *("sources", "rows", "bounds", "heats", "tests_sha256"),
)
_ONLY_IF_VARIED = ("tests", "outcome", "training")


def as_html(markdown: str) -> str:
    return _LAYOUT.render(markdown)


def _cell(name: str, value: Any) -> str:
    if pd.isna(value) or not isinstance(value, float):
        return "" if pd.isna(value) else str(value)
    return f"{value:.1%}" if name in _SHARES else style.number(value)


def readable(leaderboard: pd.DataFrame) -> pd.DataFrame:
    """A comparison's leaderboard as text, under headings in words."""
    board = leaderboard.dropna(axis=1, how="all")
    # A leaderboard of imputers has columns of its own.
    own = {name: name.replace("_", " ").capitalize() for name in board}
    return pd.DataFrame(
        {
            heading: [_cell(name, value) for value in board[name]]
            for name, heading in (_NAMES | _SCORES if "model" in board else own).items()
            if name in board and (name not in _ONLY_IF_VARIED or board[name].nunique() > 1)
        }
    )


def leaderboards(cards: Iterable[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """For each selection of measured rows, one of its cards and its models' scores on unseen
    heats, the best first. Scores on simulated rows are no accuracy, and are left out."""
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for card in cards:
        if card["scores"] and not card["simulated"]:
            alike.setdefault(tuple(str(card.get(fact)) for fact in _SAME_TESTS), []).append(card)
    for group in alike.values():
        board = pd.DataFrame(
            {**card["scores"]["heat"], "model": card["name"], "method": card["model"]}
            for card in group
        )
        error, baseline = (
            ("brier", "brier_of_baseline") if "brier" in board else ("mae", "mae_of_mean")
        )
        board = board.sort_values(error).drop(
            columns=["rmse", "interval_score", "skill"], errors="ignore"
        )
        gains = 1 - board[error] / board[baseline]
        verdicts = [f"{gain:.0%} less error" if gain >= 0.005 else "no better" for gain in gains]
        yield group[0], readable(board).assign(**{"Against the baseline": verdicts})
