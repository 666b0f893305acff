"""The published crack growth curves and oxidation formula, as models that need no training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.physics import oxidation
from sccdb.physics.base import Floats, Standing
from sccdb.physics.curves import CURVES
from sccdb.schemas import KINDS
from sccdb.zoo.dataset import Dataset, labels, numbers
from sccdb.zoo.domain import Reasons, outside, unirradiated
from sccdb.zoo.model import INTERVAL, Model, domain_columns, quantile_columns
from sccdb.zoo.problem import Problem, Variable

PUBLISHED = (*CURVES, oxidation.CAO_NAME)

_KIND = KINDS["crack_growth"]
_NICKEL = {"alloy_family": ["nickel"], "reactor_water": ["pwr"]}
_STEEL = {"alloy_family": ["austenitic"], "reactor_water": ["bwr"]}
_MEANT_FOR = {
    "mrp-55": {**_NICKEL, "alloy": ["Alloy 600"], "zone": ["base"]},
    "mrp-115": {**_NICKEL, "alloy": ["Alloy 182", "Alloy 132"], "zone": ["weld"]},
    "mrp-115-82": {**_NICKEL, "alloy": ["Alloy 82"], "zone": ["weld"]},
    "mrp-458": {**_STEEL, "reactor_water": ["pwr"], "zone": ["base"]},
    "bwrvip-14": _STEEL,
    "nureg-0313": _STEEL,
    "ford-andresen": _STEEL,
}


class PublishedCurve(Model):
    """Its rate goes under the target's name. `median` is its 50th percentile, if it has one."""

    def __init__(self, name: str) -> None:
        self.name, self.curve, self.meant_for = name, CURVES[name], _MEANT_FOR[name]
        self.family = self.meant_for["alloy_family"][0]
        features = tuple(
            Variable.of(_KIND.columns[n]) if n in _KIND.columns else Variable(n, n.capitalize())
            for n in self.curve.inputs
        )
        self.problem = Problem(
            Variable.of(_KIND.columns["cgr_mm_s"]), "log10", features, _KIND.name
        )
        curve = self.curve
        self.card = {
            "name": name,
            "model": "published curve",
            "title": curve.title,
            "applies_to": curve.applies_to,
            "target": self.problem.target.name,
            "unit": self.problem.target.unit,
            "inputs": list(curve.inputs),
            "percentile": curve.default_percentile,
            "percentiles": {str(p): str(standing) for p, standing in curve.percentiles.items()},
            "domain": {column: list(span) for column, span in curve.domain.items()},
            "standing": str(curve.standing),
            "citation": curve.citation,
            "simulated": False,
        }

    @property
    def required(self) -> list[str]:
        return self.problem.names

    def rate(self, rows: pd.DataFrame, percentile: float | None = None) -> Floats:
        """In mm/s, at one of the published percentiles, or as the curve is usually quoted."""
        inputs = {name: numbers(rows, name) for name in self.curve.inputs}
        if percentile is None:
            return self.curve.rate(**inputs)
        if percentile not in self.curve.percentiles:
            has = " and ".join(f"{p / 100:g}" for p in self.curve.percentiles) or "none"
            raise UsageError(
                f"{self.curve.title} has no quantile {percentile / 100:g}. It has {has}."
            )
        return self.curve.rate(**inputs, percentile=percentile)

    def predict(
        self,
        rows: pd.DataFrame,
        quantiles: Sequence[float] = (),
        known: pd.DataFrame | None = None,
        imputed: Floats | None = None,
    ) -> pd.DataFrame:
        curve = self.curve
        asked = {name: round(100 * level, 6) for name, level in quantile_columns(quantiles).items()}
        columns = {
            self.problem.target.name: self.rate(rows),
            "percentile": pd.array([curve.default_percentile] * len(rows), dtype="Int64"),
            "median": self.rate(rows, 50) if 50 in curve.percentiles else np.nan,
            "lower": np.nan,
            "upper": np.nan,
            **{name: self.rate(rows, percentile) for name, percentile in asked.items()},
            "standing": "; ".join(
                [str(curve.standing)]
                + [
                    f"{name} {curve.percentiles[int(p)]}"
                    for name, p in asked.items()
                    if curve.percentiles[int(p)] != curve.standing
                ]
            ),
            **domain_columns(self._reasons(rows)),
        }
        return pd.DataFrame(columns, index=rows.index)

    def _reasons(self, rows: pd.DataFrame) -> Reasons:
        ranges = {**self.curve.domain, **unirradiated()}
        reasons = outside(rows, ranges, self.meant_for, f"{self.curve.title}'s")
        for name in self.curve.domain:
            for i in np.flatnonzero(np.isnan(numbers(rows, name))):
                reasons[i].append(f"{name} is blank, so the domain cannot be checked")
        return reasons


class PublishedFormula(Model):
    """Cao's weight gain. It gives no number near a pole, or outside its stated ranges."""

    name, family = oxidation.CAO_NAME, "ferritic-martensitic"
    source_id = "scw-oxidation-cao2022"
    """The catalogue source that it was fitted on."""

    def __init__(self) -> None:
        task = Problem.of_task("scw_oxidation")
        features = tuple(Variable.of(task.kind.columns[name]) for name in oxidation.CAO_DOMAIN)
        self.problem = replace(task, features=features)
        self.card = {
            "name": self.name,
            "model": "published formula",
            "title": "Cao's formula",
            "applies_to": "ferritic-martensitic steel in supercritical water",
            "target": task.target.name,
            "unit": task.target.unit,
            "inputs": self.problem.names,
            "percentile": 50,
            "percentiles": {},
            "domain": {column: list(span) for column, span in oxidation.CAO_DOMAIN.items()},
            "standing": str(Standing.CONFIRMED),
            "citation": "Cao et al., J. Mater. Inf. 2 (2022) 4, doi:10.20517/jmi.2022.04",
            "simulated": False,
            "notes": [
                "It has poles at ordinary oxygen levels, so it gives no number within "
                f"{oxidation.CAO_POLE_CLEARANCE_PPB:g} ppb of X − √X (7 to 25 ppb; X is the Cr "
                f"equivalent), nor inside {oxidation.CAO_OXYGEN_GAP_PPB} ppb."
            ],
        }

    @property
    def required(self) -> list[str]:
        return self.problem.names

    def predict(
        self,
        rows: pd.DataFrame,
        quantiles: Sequence[float] = (),
        known: pd.DataFrame | None = None,
        imputed: Floats | None = None,
    ) -> pd.DataFrame:
        if set(quantiles) - {0.5}:
            raise UsageError(f"{self.name} is a best estimate alone, and has no other quantile.")
        inputs = {name: numbers(rows, name) for name in self.problem.names}
        gain = oxidation.cao_weight_gain_mg_dm2(**inputs, guarded=True)
        ranges = {"pressure_mpa": oxidation.CAO_PRESSURE_MPA}
        reasons = outside(rows, ranges, {"alloy_family": [self.family]}, "the formula's")
        for found, refusal in zip(reasons, oxidation.cao_refusal(**inputs), strict=True):
            found[:0] = [refusal] * bool(refusal)
        columns = {
            self.problem.target.name: gain,
            "median": gain,
            "lower": np.nan,
            "upper": np.nan,
            **dict.fromkeys(quantile_columns(quantiles), gain),
            "standing": self.card["standing"],
            **domain_columns(reasons),
        }
        return pd.DataFrame(columns, index=rows.index)


def published_model(name: str) -> PublishedCurve | PublishedFormula:
    return PublishedCurve(name) if name in CURVES else PublishedFormula()


def formula_medians(problem: Problem, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The published formula's answers inside its domain, if it predicts this target."""
    formula = PublishedFormula()
    if problem.target.name != formula.problem.target.name:
        return {}
    data = Dataset.of(problem, rows)
    answer = formula.predict(rows).assign(measured=data.value, bound=data.bound)
    answer = answer.loc[answer["in_domain"], [*INTERVAL, "in_domain", "measured", "bound"]]
    return {formula.name: answer} if len(answer) else {}


def formula_notes(rows: pd.DataFrame, medians: Mapping[str, pd.DataFrame]) -> list[str]:
    """What to say beside a score of `formula_medians`."""
    if (name := PublishedFormula.name) not in medians:
        return []
    scored = rows.loc[medians[name].index]
    notes = [
        f"{name} is scored on the {len(scored)} of {len(rows)} tests inside its ranges and clear "
        "of its poles, and the models are scored again on just those."
    ]
    if seen := int((labels(scored, "source_id") == PublishedFormula.source_id).sum()):
        notes.append(
            f"{name} was fitted on the table that {seen} of those tests come from, so its score "
            "is not one on unseen heats. The coefficients of cr_equivalent were fitted there too."
        )
    return notes


def curves_for(rows: pd.DataFrame, family: str | None) -> list[str]:
    """The curves meant for the metal and water of any of these tests, or of the family."""
    if not len(rows):
        rows = pd.DataFrame(index=[0])
    stated = labels(rows, "alloy_family")
    rows = rows.assign(alloy_family=np.where(stated == "", family or "", stated))
    return [name for name, terms in _MEANT_FOR.items() if not all(outside(rows, {}, terms, ""))]
