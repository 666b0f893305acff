"""The default model behind the zoo's interface."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from sccdb.zoo.dataset import Dataset, Known, Labels
from sccdb.zoo.distribution import Distribution
from sccdb.zoo.estimator import Estimator
from sccdb.zoo.heatwise.blend import Blend
from sccdb.zoo.heatwise.design import Array
from sccdb.zoo.heatwise.known import knowing
from sccdb.zoo.heatwise.storage import flatten, restore
from sccdb.zoo.heatwise.translation import Translation

_TRANSLATION = TypeAdapter(Translation)


class Heatwise(Estimator):
    """The kind's physics, a Gaussian process with heat and laboratory effects, and extra trees."""

    uses_bounds = True
    uses_known = True
    calibrated = True
    widens = True

    def fit(self, data: Dataset) -> None:
        self.translation = Translation.fit(data)
        # At these sizes NumPy's and SciPy's thread pools only get in each other's way.
        with threadpool_limits(1):
            self.blend = Blend.fit(
                self.translation.training_design(data),
                self.translation.evidence(data),
                pd.factorize(data.fold_group, sort=True)[0],
                laboratories=len(self.translation.laboratories) > 1,
                seed=self.seed,
            )

    def predict(self, x: pd.DataFrame) -> Distribution:
        return self.predict_by(x, np.full(len(x), ""))

    def median(self, x: pd.DataFrame) -> Array:
        design = self.translation.new_design(x, np.zeros(len(x)), np.full(len(x), ""))
        centre = self.blend.centre(design)[0]
        return self.translation.distribution(x, centre, np.zeros(len(x)), self.blend.spread).median

    def predict_by(self, x: pd.DataFrame, tested_by: Labels) -> Distribution:
        forecast = self.blend.predict(self.translation.new_design(x, np.zeros(len(x)), tested_by))
        return self.translation.distribution(x, forecast.centre, forecast.scale, self.blend.spread)

    def predict_known(self, x: pd.DataFrame, known: Known) -> Distribution:
        tests = known.tests
        tested_by = np.full(len(x), "") if known.tested_by is None else known.tested_by
        both = self.translation.new_design(
            pd.concat([x, tests.x], ignore_index=True),
            np.concatenate([known.heat, tests.heat]),
            np.concatenate([tested_by, tests.tested_by]),
        )
        updated = knowing(
            self.blend, both[: len(x)], both[len(x) :], self.translation.evidence(tests)
        )
        return self.translation.distribution(x, *updated, self.blend.spread)

    def facts(self) -> dict[str, Any]:
        """Scatter is a standard deviation, and None where the rows cannot show it."""
        translation, process = self.translation, self.blend.process
        size, unit = translation.scatter_unit()
        facts: dict[str, Any] = {
            f"{source} scatter": float(f"{deviation * size:.3g}") or None
            for source, deviation in process.scatter().items()
        }
        return {**facts, "unit of scatter": unit, "starting curves": translation.curves}

    def save(self, folder: Path) -> None:
        (folder / "heatwise.json").write_bytes(_TRANSLATION.dump_json(self.translation))
        np.savez_compressed(folder / "heatwise.npz", allow_pickle=False, **flatten(self.blend))

    def load(self, folder: Path) -> None:
        self.translation = _TRANSLATION.validate_json((folder / "heatwise.json").read_bytes())
        with np.load(folder / "heatwise.npz", allow_pickle=False) as arrays:
            self.blend = restore(Blend, arrays)
