"""Finished trials, a line of JSON each, so that a search resumes where it stopped."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from sccdb.zoo.dataset import Dataset
from sccdb.zoo.tuning.spaces import Settings

FORMAT = 1


@dataclass(frozen=True)
class Trial:
    number: int
    settings: Settings
    errors: list[float | None]
    """The loss on each fold. A pruned trial lacks some."""

    @property
    def complete(self) -> bool:
        return None not in self.errors


def journal_name(data: Dataset, *search: Any) -> str:
    """Other rows, another search or another version give another name, so none is ever reused."""
    rows = data.x.assign(_y=data.y, _group=data.fold_group)
    digest = hashlib.sha256(pd.util.hash_pandas_object(rows).to_numpy().tobytes())
    digest.update(repr((FORMAT, version("sccdb"), data.problem, search)).encode())
    return f"{digest.hexdigest()[:20]}.jsonl"


def read_trials(path: Path) -> list[Trial]:
    trials = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError, TypeError):  # A line that a kill cut short is run again.
            trial = Trial(**json.loads(line))
            trials[trial.number] = trial
    return list(trials.values())


def append_trial(path: Path, trial: Trial) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        # The newline comes first, to end any line that was cut short.
        file.write("\n" + json.dumps(asdict(trial)))
