"""A trained model on disk. Loading one runs no code from it."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sccdb.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.zoo.trained import TrainedModel

FORMAT = 2
"""Format 2 added yes-or-no targets. Other models are still written as 1, for older readers."""
MANIFEST = "model.json"
IMPUTERS = "imputers"
ROWS = "rows.parquet"
HELD_OUT = "held_out.parquet"
_CARD = "card.json"


def holds_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def write(folder: Path, model: "TrainedModel", rows: "pd.DataFrame") -> None:
    """Call this last: the manifest lists whatever the folder holds."""
    from sccdb.zoo.card import markdown
    from sccdb.zoo.estimator import write_json

    model.save(folder)
    rows.to_parquet(folder / ROWS, index=False)
    write_json(folder / _CARD, model.card)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    digests = {path.relative_to(folder).as_posix(): _digest(path) for path in files}
    version = FORMAT if model.problem.yes_no else 1
    write_json(folder / MANIFEST, {"format": version, "sha256": digests})
    (folder / "card.md").write_text(markdown(model.card), encoding="utf-8")


def read_card(folder: Path) -> dict[str, Any]:
    """The card, once the folder is known to be whole and of a format that we know."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise DataError(
                f"The model in {folder} has format {manifest['format']}, from a newer sccdb. "
                "Upgrade."
            )
        for name, digest in manifest["sha256"].items():
            if not (folder / name).is_file() or _digest(folder / name) != digest:
                raise ValueError(f"{name} is missing or has changed")
        return {**json.loads((folder / _CARD).read_bytes()), "name": folder.name}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DataError(f"The model in {folder} is damaged ({error}). Train it again.") from error


def read(folder: Path) -> "TrainedModel":
    from sccdb.zoo.trained import TrainedModel

    card = read_card(folder)
    if card.get("yes_no"):
        from sccdb.zoo.risk.model import RiskModel

        model: TrainedModel = RiskModel.load(folder)
    else:
        model = TrainedModel.load(folder)
    model.card = card
    return model


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
