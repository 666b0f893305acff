"""From the catalogue to a database and trained models, in one step."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sccdb.workspace.curation import Curation
from sccdb.workspace.modelling import Modelling
from sccdb.workspace.store import quiet

if TYPE_CHECKING:
    from sccdb.workspace.outcome import Outcome
    from sccdb.workspace.predictor import Predictor

# Each view to train on, and the source without which it has no rows.
_MODELS = {
    "scw_oxidation": "scw-oxidation-cao2022",
    "yield_strength": "tensile-map",
    "pitting_potential": "localised-corrosion-nyby2021",
    "simulated.pwscc": "simulated-pwscc",
    "simulated.sour_service": "simulated-sour-service",
}
# Its scores would take ten times as long as its fit, and on simulated rows they are no accuracy.
_UNSCORED = ("simulated.sour_service",)


@dataclass
class Start:
    ingested: "Outcome"
    skipped: dict[str, str]
    """Each source that could not be had, and how to get it."""
    models: list["Predictor"] = field(default_factory=list)


class Quickstart(Curation, Modelling):
    def quickstart(self, progress: Callable[[str], None] = quiet) -> Start:
        """Ingest every catalogue source that can be had, and train the default model on them.

        A model that the workspace already has under the same name is kept.
        """
        from sccdb import catalogue
        from sccdb.workspace import transaction

        jobs, skipped = [], {}
        with transaction.locked(self, progress), tempfile.TemporaryDirectory() as scratch:
            for name in catalogue.names():
                progress(f"Getting {name}")
                try:
                    jobs.append(self._named(name, Path(scratch)))
                except catalogue.Unavailable as error:
                    skipped[name] = str(error)
            start = Start(transaction.commit(self, jobs, progress), skipped)
        for view in (view for view, source in _MODELS.items() if source not in skipped):
            progress(f"Training on {view}")
            if (kept := self.models_dir / view).exists():
                start.models.append(self.model(kept))
            else:
                start.models.append(self.train(view, validate=view not in _UNSCORED))
        return start
