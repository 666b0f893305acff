"""The workspace's models, each read once until it is trained again."""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any

from sccdb import Workspace, load_model
from sccdb.errors import DataError
from sccdb.workspace.predictor import Predictor
from sccdb.zoo import folder

CHOSEN = "predict.model"
"""The key of the model that the page Predict opens with."""


def stamp(workspace: Workspace, name: str) -> Hashable:
    manifest = workspace.models_dir / name / folder.MANIFEST
    return manifest.is_file() and manifest.stat().st_mtime_ns


def cards(workspace: Workspace) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The trained models' cards, the measured first; and why any folder could not be read."""
    found, faults = {}, []
    for path in workspace.model_folders():
        try:
            found[path.name] = _card(path, stamp(workspace, path.name))
        except DataError as error:
            faults.append(str(error))
    return dict(sorted(found.items(), key=lambda entry: entry[1]["simulated"])), faults


def model(workspace: Workspace, name: str) -> Predictor:
    """Trained or published."""
    written = stamp(workspace, name)
    return _model(workspace.models_dir / name if written else name, written)


def title(card: dict[str, Any]) -> str:
    """A model as a list of them names it."""
    if "citation" in card:
        return f"{card['name']}: published, for {card['applies_to']}"
    rows = f"{card['rows']:,} {'SIMULATED rows' if card['simulated'] else 'tests'}"
    where = " ".join(card["sql"].partition(" WHERE ")[2].split())[:80]
    return f"{card['name']}: {card['model']}, {rows} {where}".rstrip()


@lru_cache(256)
def _card(path: Path, stamp: Hashable) -> dict[str, Any]:
    return folder.read_card(path)


@lru_cache(16)
def _model(path_or_curve: Path | str, stamp: Hashable) -> Predictor:
    return load_model(path_or_curve)
