"""A model's card: what it learnt from, and how far it can be trusted."""

import hashlib
import inspect
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import pandas as pd

from sccdb.zoo.dataset import Dataset
from sccdb.zoo.problem import Problem
from sccdb.zoo.scores import scale_in_words
from sccdb.zoo.trained import TrainedModel

Card = dict[str, Any]

SIMULATED = (
    "Trained on SIMULATED rows. Its scores show only that the software works. They are not "
    "accuracy, and its predictions say nothing about real metal."
)
_LIBRARIES = "sccdb numpy pandas scipy scikit-learn catboost xgboost xgboost-cpu torch duckdb"
_YES_NO_LIBRARIES = "imbalanced-learn pyagrum"
_HELD_OUT = {
    "heat": "Unseen heats",
    "reference": "Unseen references",
    "laboratory": "Unseen laboratories",
    "row": "Random rows",
}
_SCORES = {
    "r2": ("R²", ".3f"),
    "mae": ("MAE", ".3g"),
    "rmse": ("RMSE", ".3g"),
    "error_factor": ("Error factor", ".3g"),
    "coverage": ("95% coverage", ".1%"),
    "interval_score": ("Interval score", ".3g"),
    "bounds_reached": ("Bounds reached", ".1%"),
    "mae_of_mean": ("MAE of the mean", ".3g"),
}
_YES_NO_SCORES = {
    "auc": ("AUC", ".3f"),
    "brier": ("Brier", ".3f"),
    "accuracy": ("Accuracy", ".1%"),
    "recall": ("Recall", ".1%"),
    "precision": ("Precision", ".1%"),
    "specificity": ("Specificity", ".1%"),
    "f1": ("F1", ".3f"),
}


def describe(model: TrainedModel, rows: pd.DataFrame) -> Card:
    """The part of a card that a model and its training rows determine."""
    problem, estimator = model.problem, model.estimator
    data = Dataset.of(problem, rows, model.scale)
    return {
        "model": model.name,
        "description": (inspect.getdoc(estimator) or "").partition("\n")[0],
        "target": problem.target.name,
        "unit": problem.target.unit,
        "scale": asdict(model.scale),
        "score_unit": scale_in_words(problem),
        "rows": len(data),
        "bounds": int((~data.exact).sum()),
        "heats": len(set(data.heat)),
        "fold_groups": len(set(data.fold_group)),
        "rows_sha256": _digest(data.x, data),
        "features": [
            {
                "name": feature.name,
                "unit": feature.unit,
                "range": list(model.domain.ranges.get(feature.name, ())) or None,
                "terms": model.domain.terms.get(feature.name),
                "blank": int(data.x[feature.name].isna().sum()),
            }
            for feature in problem.features
        ],
        "facts": estimator.facts(),
        "remarks": estimator.remarks(),
        "settings": estimator.settings,
        "seed": estimator.seed,
        "versions": _versions(f"{_LIBRARIES} {_YES_NO_LIBRARIES * problem.yes_no}"),
    } | (_describe_classifier(estimator, data) if problem.yes_no else {})


def tests_digest(problem: Problem, rows: pd.DataFrame) -> str:
    """The same for two models only if they were scored on the same tests, whatever they read.

    Every stored input counts, so a correction to any of them tells the two apart.
    """
    inputs = [name for name, column in problem.kind.columns.items() if column.role == "input"]
    stated = rows.filter(["record_id", *inputs]).dropna(axis=1, how="all")
    return _digest(stated, Dataset.of(problem, rows))


def _digest(columns: pd.DataFrame, data: Dataset) -> str:
    table = columns.assign(_value=data.value, _bound=data.bound, _group=data.fold_group)
    return hashlib.sha256(table.to_csv(index=False, lineterminator="\n").encode()).hexdigest()


def _describe_classifier(classifier: Any, data: Dataset) -> Card:
    nodes = classifier.network.nodes if classifier.network else {}
    return {
        "yes_no": True,
        "yes": int(data.value.sum()),
        "score_unit": "probability",
        "nodes": {name: node.states for name, node in nodes.items()},
    }


def _versions(libraries: str) -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in libraries.split():
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def summary(card: Card) -> str:
    """What to tell someone who has just trained or chosen the model, as Markdown."""
    return "\n\n".join(_summary(card) if "scores" in card else _curve(card))


def markdown(card: Card) -> str:
    parts = [f"# {card['name']}", summary(card), *(_details(card) if "scores" in card else ())]
    return "\n\n".join(parts) + "\n"


def _summary(card: Card) -> Iterator[str]:
    if card["simulated"]:
        yield SIMULATED
    bounds = f", {card['bounds']} of them bounds," if card["bounds"] else ""
    target = _with_unit(card["target"], card["unit"])
    if card.get("yes_no"):
        target, bounds = f"the probability of {target}", f", {card['yes']} of them yes,"
    yield (
        f"{card['model']} predicts {target} from {card['rows']} "
        f"rows{bounds} of {card['view']}: {card['heats']} heats in {card['fold_groups']} groups."
    )
    yield from card.get("remarks", ())
    if card.get("release"):
        yield release_note(card["release"])
    if card["scores"]:
        yield from _yes_no_scores(card) if card.get("yes_no") else _scores(card)
    else:
        yield "Not cross-validated, so its accuracy is unknown."
    if card["left_out"]:
        yield left_out(card["left_out"])
    yield from card["notes"]


def release_note(release: Mapping[str, str]) -> str:
    return (
        f"The rows and their folds of heats are those of the release {release['title']}, "
        f"version {release['version']} (SHA-256 {release['sha256']})."
    )


def left_out(counts: Mapping[str, int]) -> str:
    lines = (f"- {count}: {reason}" for reason, count in counts.items())
    return "\n".join(["Tests left out (one can have several reasons):", *lines])


def _score_table(
    card: Card, scores: Mapping[str, Mapping[str, Any]], shown: Mapping[str, tuple[str, str]]
) -> str:
    return _table(
        ["Simulated, held out" if card["simulated"] else "Held out"]
        + [label for label, _ in shown.values()],
        (
            [name]
            + ["" if row.get(k) is None else format(row[k], form) for k, (_, form) in shown.items()]
            for name, row in scores.items()
        ),
    )


def _scores(card: Card) -> Iterator[str]:
    scores = card["scores"]
    shown = {key: how for key, how in _SCORES.items() if scores["heat"][key] is not None}
    yield _score_table(card, {_HELD_OUT[way]: found for way, found in scores.items()}, shown)
    by_fold = [mae for mae in scores["heat"]["mae_by_fold"] if mae is not None]
    yield (
        f"Errors are in {card['score_unit']}. On unseen heats the folds' MAE runs from "
        f"{min(by_fold):.3g} to {max(by_fold):.3g}. Random rows put each heat on both sides of "
        "the split: use them only to compare with papers."
    )
    if scores["heat"]["mae"] >= scores["heat"]["mae_of_mean"]:
        yield "On unseen heats this model is no better than the mean."
    if scores["heat"]["coverage"] < 0.9:
        yield "Its 95% intervals are too narrow on unseen heats."


def _yes_no_scores(card: Card) -> Iterator[str]:
    heat = card["scores"]["heat"]
    rows = {_HELD_OUT[way]: found for way, found in card["scores"].items()}
    rows["Majority class"] = {name: heat[f"{name}_of_baseline"] for name in ("brier", "accuracy")}
    rows |= {f"Network, {outcome}": found for outcome, found in heat["network"].items()}
    yield _score_table(card, rows, _YES_NO_SCORES)
    by_fold = [auc for auc in heat["auc_by_fold"] if auc is not None]
    yield (
        f"On unseen heats, with a probability above a half taken as yes, it finds "
        f"{heat['true_yes']} yeses and misses {heat['false_no']}; it finds {heat['true_no']} noes "
        f"and takes {heat['false_yes']} for yes. It removes {heat['skill']:z.0%} of the majority "
        f"class's Brier score (95% interval {heat['skill_lower']:z.0%} to "
        f"{heat['skill_upper']:z.0%})."
        + (
            f" The folds' AUC runs from {min(by_fold):.2f} to {max(by_fold):.2f}."
            if by_fold
            else ""
        )
        + " The network, which `scc infer` asks, is scored on unseen heats." * bool(heat["network"])
        + " Random rows put each heat on both sides of the split: use them only to compare with "
        "papers."
    )
    if heat["skill_lower"] <= 0:
        yield "On unseen heats this model is not shown to be better than the majority class."


def network_doubts(card: Card) -> list[str]:
    """What to say with an answer from a network that has not proved itself."""
    if not (heat := card["scores"].get("heat")):
        return ["This network was not cross-validated, so its accuracy is unknown."]
    return [
        f"For {outcome} on unseen heats, this network is not shown to beat the majority class."
        for outcome, found in ({card["target"]: heat} | heat["network"]).items()
        if found["skill_lower"] <= 0
    ]


def _details(card: Card) -> Iterator[str]:
    yield "## Model"
    yield card["description"]
    scale = card["scale"]
    power = f", λ = {scale['power']:.3g}" if scale["transform"] == "boxcox" else ""
    named = "log odds" if card.get("yes_no") else scale["transform"] + power
    yield _list(
        {"scale": named, **card["facts"], **card["settings"]}
        | {"tuned": card["tuned"], "seed": card["seed"]}
    )
    if card.get("nodes"):
        yield "## Nodes"
        yield _table(["Node", "States"], ([n, "; ".join(s)] for n, s in card["nodes"].items()))
    yield "## Features"
    yield _table(
        ["Feature", "Unit", "Training range", "Blank rows"],
        (
            [f["name"], f["unit"], _span(f["range"]) or ", ".join(f["terms"]), str(f["blank"])]
            for f in card["features"]
        ),
    )
    yield "## Rows"
    for sql in filter(None, (card["sql"], card["view_sql"])):
        yield "\n".join(f"    {line}" for line in sql.splitlines())
    yield _list({"sources": card["sources"], "SHA-256 of the rows": card["rows_sha256"]})
    yield "## Versions"
    yield _list(card["versions"])


def _curve(card: Card) -> Iterator[str]:
    percentile = card["percentile"]
    which = f"its {percentile}th percentile" if percentile else "a line with no stated percentile"
    yield (
        f"{card['title']} is a published curve for {card['applies_to']}. "
        f"{_with_unit(card['target'], card['unit'])} is {which}. It has no interval."
    )
    yield _list(
        {
            "inputs": card["inputs"],
            "domain": [f"{name} {_span(span)}" for name, span in card["domain"].items()],
            "standing of its constants": card["standing"],
            "percentiles": [f"{p}th ({how})" for p, how in card["percentiles"].items()],
            "source": card["citation"],
        }
    )
    yield from card.get("notes", ())


def _with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def _span(ends: Sequence[float] | None) -> str:
    return f"{ends[0]:.4g} to {ends[1]:.4g}" if ends else ""


def _list(items: Mapping[str, Any]) -> str:
    return "\n".join(
        f"- {label}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for label, value in items.items()
        if value is not None and value != []
    )


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    cells = [[re.sub(r"([|<])", r"\\\1", " ".join(c.split())) for c in r] for r in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
