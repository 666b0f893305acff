"""Which tests lie near a set of conditions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sccdb.physics.base import Mask, Range
from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.problem import Variable
from sccdb.zoo.risk.network.nodes import NO_YES, Finding

FACTOR = 2.0
"""How far to either side is near, for a variable that spans decades."""
REACH = {"temperature_c": 20.0, "ph": 0.5, "pre": 2.0, "stress_ratio": 0.15}
"""The same for some others. For the rest it is half the tests' standard deviation."""


class Neighbours:
    def __init__(self, rows: pd.DataFrame, variables: Mapping[str, Variable]) -> None:
        self.variables, self.size = variables, len(rows)
        self.values = {
            name: labels(rows, name) if variable.type == "text" else numbers(rows, name)
            for name, variable in variables.items()
        }

    def near(self, evidence: Mapping[str, Finding]) -> Mask:
        """A test is near if it is so in every respect given. A blank is near nothing."""
        near = np.ones(self.size, bool)
        for name in set(evidence) & set(self.variables):
            finding, values = evidence[name], self.values[name]
            if isinstance(finding, Range):
                near &= self._window(name, finding).contains(values)
            else:
                is_text = self.variables[name].type == "text"
                near &= values == (finding if is_text else NO_YES.index(finding))
        return near

    def _window(self, name: str, given: Range) -> Range:
        """A value or a narrow range is widened about its middle. A wide range stands."""
        if not np.isfinite(given).all():
            return given
        if self.variables[name].log:
            middle = float(np.sqrt(max(given.low * given.high, 0)))
            low, high = middle / FACTOR, middle * FACTOR
        else:
            reach = REACH.get(name) or float(np.nanstd(self.values[name])) / 2
            low, high = float(np.mean(given)) - reach, float(np.mean(given)) + reach
        return Range(min(low, given.low), max(high, given.high))
