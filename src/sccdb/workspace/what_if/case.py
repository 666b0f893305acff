"""A filled-in form: its prediction, what was worked out on the way, and what would change it."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.etl.conditions import InvalidConditions
from sccdb.schemas.common import ELEMENTS
from sccdb.workspace.assessment import USUAL_QUANTILES, assess
from sccdb.workspace.conditions import Conditions
from sccdb.workspace.explanation import as_probability
from sccdb.workspace.results import Assessment, ModelExplanation
from sccdb.workspace.variation import POINTS, axis
from sccdb.workspace.what_if import units
from sccdb.workspace.what_if.form import Form, Values
from sccdb.workspace.what_if.wording import reasons
from sccdb.zoo.dataset import feature_frame
from sccdb.zoo.explain import shapley
from sccdb.zoo.explain.subject import Subject, scale_name, scale_of, subject_of
from sccdb.zoo.risk.model import RiskModel
from sccdb.zoo.risk.outcomes import as_analysed

ESTIMATES = ("median", "lower", "upper")
_HEAT = {"heat_label": "yours"}
_POPULATION_ROWS = 300
_ASSUMPTION = re.compile(r"(\w+) (?:= (.+?) \((.+)\)|is blank)")


class Case:
    def __init__(
        self, form: Form, values: Mapping[str, Any] | None = None, known: Sequence[Values] = ()
    ) -> None:
        """`values` change the form's starting ones: numbers in stored units, or text with a unit.

        `known` are results on this heat, each `form.result` with whatever differs from these
        values. One on another composition is not used.
        """
        if strays := sorted(set(values or ()) - set(form.fields)):
            raise UsageError(f"The form has no {strays[0]!r}. It has: {', '.join(form.fields)}.")
        self.form, self.model, self.target = form, form.model, form.problem.target
        self.values: Values = {**form.start, **(values or {})}
        tests = [self.values | test for test in known]
        self.known = [test for test in tests if _analysis(test) == _analysis(self.values)]

    @cached_property
    def answer(self) -> pd.Series:
        """A row of `Predictor.predict`, with the percentiles by which a crack is assessed."""
        usual = USUAL_QUANTILES if self.target.name == "cgr_mm_s" else ()
        published = [int(p) / 100 for p in self.model.card.get("percentiles", ())]
        levels = usual if self.model.path else published
        try:
            answer = self._predict(self.form.table(self.values), self.known, quantiles=levels)
        except InvalidConditions as error:
            said = (self.form.in_words(finding.message) for finding in error.findings)
            raise DataError("\n".join(dict.fromkeys(said))) from error
        except DataError as error:
            raise DataError(self._missing() or self.form.in_words(str(error))) from error
        return answer.iloc[0]

    @cached_property
    def _conditions(self) -> Conditions:
        return self.form.read(self.form.table(self.values))

    @property
    def row(self) -> pd.DataFrame:
        """Every column of the kind, with all that was derived and imputed."""
        return self._conditions.rows

    def _predict(self, table: pd.DataFrame, known: Sequence[Values], **more: Any) -> pd.DataFrame:
        if not known:
            return self.model.predict(table, **more)
        return self.model.predict(table.assign(**_HEAT), known=self._tests(known), **more)

    def _tests(self, known: Sequence[Values]) -> pd.DataFrame:
        return pd.concat(map(self.form.table, known), ignore_index=True).assign(**_HEAT)

    def _missing(self) -> str:
        lines = []
        for name in (name for name in self.model.core.required if self.row[name].isna().any()):
            label, why = self.form.variables[name].label, self._conditions.why_blank(name, 0)
            because = f": {why}" if why else ""
            lines.append(f"{label} is needed, and will not be guessed{because}.")
        return self.form.in_words("\n".join(lines))

    def reasons(self, shown_in: Mapping[str, str] | None = None) -> list[str]:
        """Why the case is outside the model's domain; empty inside it."""
        return reasons(self.answer["reason"], self.form.problem.kind, self.form.variables, shown_in)

    @property
    def assumed(self) -> list[str]:
        """Each value that was taken for a blank, with its rule in words."""
        by_reason: dict[str, list[str]] = {}
        for part in filter(None, self.answer["assumed"].split("; ")):
            if not (found := _ASSUMPTION.fullmatch(part)):
                by_reason.setdefault("", []).append(self.form.in_words(part))
                continue
            name, value, why = found.groups()
            variable, rule = self.form.variables[name], self._conditions.records.rule(name, 0)
            why = rule.detail if rule and rule.origin == "imputed" else why
            said = f"{variable.label} = {value} {variable.unit}" if value else variable.label
            # A rule may open with the value that it gives.
            why = why and why.removeprefix(f"{value} {variable.unit}, ")
            by_reason.setdefault(why or "left blank, so unknown", []).append(said.rstrip())
        return [", ".join(said) + f": {why}" * bool(why) for why, said in by_reason.items()]

    @property
    def warnings(self) -> list[str]:
        """What the reader doubts, such as a measured ECP far from the computed one."""
        found = (w for w in self._conditions.warnings if w.code == "far-from-computed")
        return [self.form.in_words(f"{w.column}: {w.message}") for w in found]

    @property
    def derived(self) -> pd.DataFrame:
        """The physics that the model reads: each value, and how it was had."""
        form, entries = self.form, []
        wanted = {*form.fields, *form.problem.names}
        for name in (n for n in (*form.computed, form.balance) if n in wanted):
            rule, value = self._conditions.records.rule(name, 0), self.row[name].iloc[0]
            if rule and (self.values.get(name) is None or form.start.get(name) is None):
                entries.append((name, value, rule.origin, form.in_words(rule.detail)))
        return pd.DataFrame(entries, columns=["name", "value", "origin", "how"])

    def narrowing(self, shown_in: Mapping[str, str] | None = None) -> ModelExplanation:
        """Its table `narrowing` is the prediction with no known result, then with each more."""
        table = self.form.table(self.values)
        steps = (self._predict(table, self.known[:count]) for count in range(len(self.known) + 1))
        found = pd.concat(steps, ignore_index=True).filter(ESTIMATES).rename_axis("known_tests")
        result = self._explanation(shown_in or {})
        result.add("narrowing", self._in_units(found, shown_in or {}))
        return result

    def grow(self, profile: pd.DataFrame, **options: Any) -> Assessment:
        """A crack through a table of K against depth, with the rest as in the form.

        The options are those of `Workspace.assess`.
        """
        constant = self.form.table(self.values).drop(columns="k_mpa_sqrt_m", errors="ignore")
        table, known = profile.merge(constant, how="cross"), None
        if self.known:
            table, known = table.assign(**_HEAT), self._tests(self.known)
        options = {"start": None, "limit": None, "threshold": None, "quantiles": ()} | options
        result = assess(self.model, table.set_axis(profile.index), known=known, **options)
        result.notes = [self.form.in_words(note) for note in result.notes]
        return result

    def waterfall(self, shown_in: Mapping[str, str] | None = None) -> ModelExplanation:
        """Each feature's part in the prediction, before any known result moves it."""
        x, population = feature_frame(self.form.problem, self.row), self.form.population
        population = population.head(_POPULATION_ROWS)
        if isinstance(core := self.model.core, RiskModel):
            own = core.estimator
            subject = Subject(self.form.problem, own.log_odds, own.contributions)
            x, population = as_analysed(x), as_analysed(population)
        else:
            subject = subject_of(core)
        population = population[np.isfinite(subject.predict(population))]
        found = None
        if np.isfinite(subject.predict(x)).all():
            found = shapley.contributions(subject, x, population)
        if found is None or not np.isfinite(found.values).all(axis=None):
            raise DataError(
                f"{self.model.name} gives no number above zero here or nearby, so its answer "
                "cannot be split into parts."
            )
        result = self._explanation(shown_in or {})
        result.waterfall = found = replace(found, x=self._in_units(found.x, shown_in or {}))
        scale, unit = scale_of(core), result.problem.target.unit
        if unit == self.target.unit:
            return result
        ends = scale.forward(result.unscale(found.base + np.arange(3.0)))
        # Where a change of unit only shifts or stretches the scale, the steps can follow it.
        if scale.transform != "boxcox" and np.isclose(*np.diff(ends)):
            steps = found.values * (ends[1] - ends[0])
            result.waterfall = replace(found, values=steps, base=float(ends[0]))
            result.scale = result.scale.replace(f"({self.target.unit})", f"({unit})")
            result.unscale = scale.inverse
        return result

    def sweep(
        self,
        spans: Mapping[str, tuple[float, float] | None],
        shown_in: Mapping[str, str] | None = None,
    ) -> ModelExplanation:
        """What the form would answer as one or two inputs vary, each over a span or its usual one.

        Spans are in stored units. `shown_in` gives the result's units, by column.
        """
        if len(spans) not in POINTS:
            raise UsageError("A sweep takes one input or two.")
        axes = {name: self._axis(name, span, len(spans)) for name, span in spans.items()}
        changes = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
        held = self.form.table(self.values).drop(columns=list(axes), errors="ignore")
        table, rows, gaps = self._answerable(changes.merge(held, how="cross"))
        # Another composition is another heat.
        known = () if any(name in ELEMENTS for name in axes) else self.known
        answer = self._predict(table, known).rename(columns={"probability": "median"})
        if "percentile" in answer:
            answer["median"] = answer["median"].fillna(answer[self.target.name])
        if answer["median"].isna().all():
            why = self.form.in_words(answer["reason"].iloc[0])
            raise DataError(f"No point of this sweep has an answer: {why}.")
        features = (name for name in self.form.problem.names if name not in axes)
        moved = rows[[name for name in features if rows[name].nunique() > 1]]
        swept = changes.join([moved, answer.filter([*ESTIMATES, "in_domain", "reason"])])
        swept["in_domain"] = swept["in_domain"].eq(True)
        result = self._explanation(shown_in or {})
        result.sweeps[tuple(axes)] = self._in_units(swept, shown_in or {})
        if "percentile" in answer:
            line = "median" if "50" in self.model.card["percentiles"] else "only line, no median"
            result.notes.append(f"This is the curve's {line}.")
        if gaps:
            result.notes.append(f"{len(changes) - len(table)} points are blank. {gaps[0]}")
        if self.known and not known:
            result.notes.append("Your own results are left out, as the composition varies.")
        return result

    def span(self, name: str) -> tuple[float, float]:
        """An input's usual range, stretched to take in its present value."""
        variable, present = self.form.variables[name], self.row[name].dropna().tolist()
        seen = self.form.tests[name].dropna() if self.form.tests is not None else []
        ends = np.array([*(self.form.fields[name].span or ()), *present, *seen], float)
        ends = ends[ends > 0] if variable.log else ends
        if not len(ends):
            return (1.0, 1000.0) if variable.log else (0.0, 1.0)
        low, high = float(ends.min()), float(ends.max())
        return (low, high) if low < high else (low - abs(low) / 2, high + (abs(high) / 2 or 1))

    def _axis(self, name: str, span: tuple[float, float] | None, count: int) -> list[object]:
        field = self.form.fields.get(name)
        if field is None or (count > 1 and field.variable.type != "number"):
            raise UsageError(
                f"Cannot sweep {name!r}. Take one of the form's inputs, or two numbers."
            )
        if field.variable.type != "number":
            return list(field.terms or (False, True))
        low, high = span or self.span(name)
        if not low < high:
            raise UsageError(f"The sweep of {field.variable.label} must start below its end.")
        return axis(field.variable, pd.Series([low, high]), POINTS[count])

    def _answerable(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
        """The points that the model would not refuse, their complete rows, and why not others."""
        gaps: list[str] = []
        while len(table):
            try:
                found = self.form.read(table)
            except InvalidConditions as error:
                gaps.append(self.form.in_words(error.findings[0].message))
                # The header is row 1.
                faulty = [f.row - 2 for f in error.findings if f.row] or slice(None)
                table = table.drop(table.index[faulty])
                continue
            blank = found.rows[self.model.core.required].isna()
            for name in blank.columns[blank.any()]:
                why = found.why_blank(name, int(blank[name].argmax())) or "it is blank"
                gaps.append(self.form.in_words(f"There is no {name}: {why}."))
            if (whole := ~blank.any(axis=1)).any():
                return table[whole], found.rows[whole], gaps
            break
        raise DataError(f"No point of this sweep has an answer. {gaps[0]}")

    def _in_units(self, table: pd.DataFrame, shown_in: Mapping[str, str]) -> pd.DataFrame:
        measures = {name: self.target.name if name in ESTIMATES else name for name in table}
        return table.assign(
            **{
                name: units.shown(self.form.kind.columns.get(of), table[name], shown_in[of])
                for name, of in measures.items()
                if of in shown_in
            }
        )

    def _explanation(self, shown_in: Mapping[str, str]) -> ModelExplanation:
        problem, scale = self.form.problem, scale_of(self.model.core)
        variables = {
            name: replace(variable, unit=shown_in.get(name, variable.unit))
            for name, variable in self.form.variables.items()
        }
        target, column = variables[self.target.name], problem.kind.columns.get(self.target.name)
        given = [name for name, value in self.values.items() if value is not None]
        result = ModelExplanation(
            subject=self.model.name,
            simulated=self.model.simulated,
            problem=replace(
                problem, target=target, features=tuple(variables[n] for n in problem.names)
            ),
            scale=scale_name(self.model.core),
            unscale=lambda y: units.shown(column, scale.inverse(y), target.unit),
            test="",
            start=self._in_units(self.row[given], shown_in).iloc[0].to_dict(),
            variables=variables,
        )
        if self.model.yes_no:
            as_probability(result)
        return result


def _analysis(values: Values) -> Values:
    return {name: values.get(name) for name in ELEMENTS}
