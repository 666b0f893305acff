"""Explaining one model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit

from sccdb.db.connection import connect
from sccdb.db.reader import Database, seal
from sccdb.errors import DataError, UsageError
from sccdb.etl.conditions import InvalidConditions
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.results import ALL, ModelExplanation
from sccdb.workspace.variation import POINTS, Variation, axis, inputs_of
from sccdb.zoo.dataset import Dataset, feature_frame
from sccdb.zoo.explain import importance, shapley
from sccdb.zoo.explain.subject import scale_name, scale_of, subject_of, typical, within_sentence
from sccdb.zoo.problem import Variable
from sccdb.zoo.published import PublishedCurve
from sccdb.zoo.validation import Progress

PARTS = ("shap", "interaction", "permutation", "sweep", "stepwise", "correlation")
EXACT_ROWS, SAMPLED_ROWS, PAIRED_ROWS, COHORT_ROWS = 2000, 100, 24, 30
"""How many tests get exact SHAP values, sampled ones and interactions; and a cohort's fewest."""

Axis = str | tuple[str, object, object]
"""A column, alone or with the two ends of its range."""
Sweep = str | Sequence[Axis]


@dataclass
class Request:
    parts: Sequence[str]
    cohorts: Sequence[str]
    sweeps: Sequence[Sweep]
    record: str | None
    constants: Mapping[str, object]
    seed: int


def as_probability(result: ModelExplanation) -> None:
    """Have its charts speak of the probability of a yes, and of log odds."""
    name, label = result.problem.target.name, within_sentence(result.problem.target.label)
    result.problem = replace(result.problem, target=Variable(name, f"Probability of {label}"))
    result.scale, result.unscale = f"log odds of {label}", expit


def explainer_of(model: Predictor) -> type["Explainer"]:
    if not model.yes_no:
        return Explainer
    from sccdb.workspace.risk_explanation import RiskExplainer

    return RiskExplainer


class Explainer:
    parts: tuple[str, ...] = PARTS

    def __init__(
        self, model: Predictor, rows: pd.DataFrame, simulated: bool, asked: Request
    ) -> None:
        if unknown := sorted(set(asked.parts) - set(self.parts)):
            choices = ", ".join(self.parts)
            raise UsageError(
                f"There is no part {unknown[0]!r} for this model. Choose from: {choices}."
            )
        self.model, self.rows, self.asked = model, rows.reset_index(drop=True), asked
        self.problem, self.subject = model.problem, subject_of(model.core)
        self.data = Dataset.of(self.problem, self.rows, scale_of(model.core))
        self.masks = _cohorts(self.rows, asked.cohorts)
        self.row = self.rows.iloc[[self._position()]]
        declared = map(Variable.of, self.problem.kind.columns.values())
        own = (*self.problem.features, self.problem.target)
        self.result = ModelExplanation(
            subject=model.name,
            simulated=simulated,
            problem=self.problem,
            scale=scale_name(model.core),
            unscale=self.data.scale.inverse,
            test=self.row["record_id"].iloc[0],
            variables={variable.name: variable for variable in (*declared, *own)},
        )
        self.variation = Variation(model, self.row)
        if asked.constants:
            self.variation = self.variation.with_values(
                {self._input(name).name: text for name, text in asked.constants.items()}
            )
            changes = ", ".join(f"{name} = {text}" for name, text in asked.constants.items())
            self.result.test += f" with {changes}"
        self.test = feature_frame(self.problem, self.variation.test)
        self.result.start = self.test.iloc[0].to_dict()
        if isinstance(model.core, PublishedCurve):
            line = (
                "median" if 50 in model.core.curve.percentiles else "only line, which is no median"
            )
            self.result.notes.append(f"{model.name} is explained by its {line}.")
        self.sweeps = [self._axes(sweep) for sweep in asked.sweeps]

    def run(self, progress: Progress) -> ModelExplanation:
        parts = set(self.asked.parts or self.parts)
        parts |= {"shap"} if "interaction" in parts or self.asked.cohorts else set()
        parts |= {"sweep"} if self.sweeps else set()
        for part in (part for part in self.parts if part in parts):
            progress(f"Explaining: {part}")
            getattr(self, f"_{part}")()
        return self.result

    def _position(self) -> int:
        if self.asked.record is None:
            return typical(self.problem, self.data.x)
        if not len(found := np.flatnonzero(self.rows["record_id"] == self.asked.record)):
            raise UsageError(
                f"{self.asked.record!r} is not among the tests explained, whose ids look like "
                f"{self.rows['record_id'].iloc[0]!r}."
            )
        return int(found[0])

    def _input(self, name: str) -> Variable:
        if name not in (*self.problem.names, *inputs_of(self.problem.kind, [name])):
            kind = self.problem.kind_name
            raise UsageError(f"{name!r} is no input of {kind}. `scc columns {kind}` lists them.")
        return self.result.variables[name]

    def _shap(self) -> None:
        x, seed, result = self.data.x, self.asked.seed, self.result
        exact = self.subject.contributions(x.head(1)) is not None
        order = x.index[np.random.default_rng(seed).permutation(len(x))]
        sample = order[: EXACT_ROWS if exact else SAMPLED_ROWS]
        self.members = {ALL: sample}
        for name, mask in self.masks.items():
            self.members[name] = order[mask[order]][: max(COHORT_ROWS, mask[sample].sum())]
        needed = np.unique(np.concatenate(list(self.members.values())))
        found = shapley.contributions(self.subject, x.loc[needed], x, seed)
        result.cohorts = {
            name: found.of(index.sort_values()) for name, index in self.members.items()
        }
        result.waterfall = shapley.contributions(self.subject, self.test, x, seed)
        parts = found.values.add_prefix("shap_").assign(base=found.base)
        parts = parts.assign(prediction=self.subject.predict(found.x), scale=result.scale)
        result.add("shap_values", self.rows.loc[needed, ["record_id"]].join([found.x, parts]))
        means = {name: cohort.importance for name, cohort in result.cohorts.items()}
        table = pd.concat(means, names=["cohort", "feature"]).reset_index(name="mean_abs_shap")
        self._add("shap_importance", table)
        one = {"value": self.test.iloc[0], "contribution": result.waterfall.values.iloc[0]}
        table = pd.DataFrame(one).rename_axis("feature").reset_index()
        self._add("shap_waterfall", table.assign(base=found.base))

    def _add(self, name: str, table: pd.DataFrame) -> None:
        headings = [self.result.variables[feature].heading for feature in table["feature"]]
        self.result.add(name, table.assign(label=headings, scale=self.result.scale))

    def _interaction(self) -> None:
        if len(self.problem.names) < 2:
            return
        samples = {name: index[:PAIRED_ROWS] for name, index in self.members.items()}
        ranked = {name: list(found.importance.index) for name, found in self.result.cohorts.items()}
        self._add(
            "shap_interaction", shapley.interactions(self.subject, self.data.x, samples, ranked)
        )

    def _permutation(self) -> None:
        data, seed = self.data, self.asked.seed
        if data.exact.any():
            folds = importance.refitted(self.model.core, self.rows, data, seed)
            self._add("permutation", importance.permutation(folds, data.x, data.y, seed))

    def _axes(self, sweep: Sweep) -> dict[str, list[object]]:
        asked = [sweep] if isinstance(sweep, str) else list(sweep)
        if len(asked) not in POINTS:
            raise UsageError("A sweep takes one column or two.")
        axes = {}
        for one in asked:
            name, *ends = (one,) if isinstance(one, str) else one
            variable = self._input(str(name))
            seen = (
                pd.Series(self.variation.values(variable.name, ends)) if ends else self.rows[name]
            )
            if seen.nunique() < 2:
                raise UsageError(f"{name} does not vary. Give it a range: --sweep {name}=LOW..HIGH")
            if name in axes or (len(asked) > 1 and variable.type != "number"):
                raise UsageError("A sweep of two columns takes two different numbers.")
            axes[variable.name] = axis(variable, seen, POINTS[len(asked)])
        return axes

    def _usual_sweeps(self) -> Iterator[Sweep]:
        """The conditions that define a test, oxygen, and the features that matter most."""
        leading = list(self.result.cohorts[ALL].importance.index[:3]) if self.result.cohorts else []
        felt = {*self.problem.names}.union(
            *(self.variation.sources.get(name, ()) for name in self.problem.names)
        )
        names = [
            name
            for name in dict.fromkeys([*self.problem.kind.defining, "oxygen_ppb", *leading])
            if name in felt and name in self.rows and self.rows[name].nunique() > 1
        ]
        yield from names
        if len(pair := [n for n in names if self.result.variables[n].type == "number"][:2]) == 2:
            yield pair

    def _sweep(self) -> None:
        result = self.result
        own = [name for name in self.problem.names if name not in self.problem.kind.columns]
        if own and self.model.path:
            result.notes.append(f"Sweeps do not recompute the view's own {', '.join(own)}.")
        for axes in self.sweeps or map(self._axes, self._usual_sweeps()):
            said = " and ".join(axes)
            try:
                table = self.variation.sweep(axes)
                if table["median"].isna().all():
                    raise DataError(f"Test {result.test}: {table['reason'].iloc[0]}.")
            except DataError as error:
                # The reader would give the same fault for point after point.
                fault = error.findings[0].message if isinstance(error, InvalidConditions) else error
                if self.sweeps:
                    raise DataError(f"Cannot sweep {said}. {fault}") from error
                result.notes.append(f"No sweep of {said}. {fault}")
                continue
            if len(gaps := table["reason"][table["median"].isna()]):
                result.notes.append(
                    f"The sweep of {said} has {len(gaps)} blank points: {gaps.iloc[0]}. "
                    "Start from another test with --record, or add to this one with --set."
                )
            result.sweeps[tuple(axes)] = table
            result.add(f"sweep_{'_and_'.join(axes)}", table)
            if replaced := self.variation.followers(list(axes)) & self.variation.measured:
                names = ", ".join(sorted(replaced))
                result.notes.append(f"The sweep of {said} uses computed, not reported, {names}.")

    def _stepwise(self) -> None:
        x, target = self.data.x, self.problem.target.name
        steps = importance.stepwise(self.problem, x, self.test)
        features = steps.reset_index(drop=True)
        predicted = self.subject.predict(features)
        whole = self.variation.test.drop(columns=list(x)).merge(features, how="cross")
        table = pd.DataFrame(
            {
                "step": ["all at minimum", *steps.index[1:]],
                "label": [None, *(self.result.variables[name].heading for name in steps.index[1:])],
                "from": [None, *(steps[name].iloc[0] for name in steps.index[1:])],
                "to": [None, *(steps[name].iloc[-1] for name in steps.index[1:])],
                target: self.result.unscale(predicted),
                "on_scale": predicted,
                "change": np.diff(predicted, prepend=np.nan),
                "in_domain": self.model.core.predict(whole)["in_domain"],
            }
        )
        position = self.row.index[0]
        if self.data.exact[position] and not (self.asked.constants or self.problem.yes_no):
            y = self.data.y[position]
            last = {target: self.data.value[position], "on_scale": y, "change": y - predicted[-1]}
            table = pd.concat(
                [table, pd.DataFrame([{"step": "measured", **last}])], ignore_index=True
            )
        self.result.add("stepwise", table.assign(scale=self.result.scale))
        if len(index := importance.relative_importance(self.subject, x, self.test)):
            self._add("relative_importance", index)

    def _correlation(self) -> None:
        exact = self.data.take(self.data.exact)
        if len(matrix := importance.correlations(self.problem, exact.x, exact.y)) > 1:
            self.result.add("correlation", matrix.rename_axis("variable").reset_index())


def _cohorts(rows: pd.DataFrame, conditions: Sequence[str]) -> dict[str, np.ndarray]:
    """A lone condition is set against its opposite. The SQL sees these rows and nothing else."""
    masks = {}
    with connect() as connection:
        connection.register("tests", rows.assign(_position=range(len(rows))))
        seal(connection)
        for condition in conditions:
            query = f"SELECT _position, ({condition}\n)::BOOLEAN AS met FROM tests ORDER BY 1"
            try:
                met = Database(connection, {}).run(query).df()["met"].astype("boolean")
            except (duckdb.Error, KeyError) as error:
                raise UsageError(f"Cannot select the cohort {condition!r}: {error}") from error
            if len(met) != len(rows) or not met.any():
                raise UsageError(f"No test is in the cohort {condition!r}.")
            masks[condition] = met.to_numpy(bool, na_value=False)
            if len(conditions) == 1 and (~met).any():
                masks[f"NOT ({condition})"] = (~met).to_numpy(bool, na_value=False)
    return masks
