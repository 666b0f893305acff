"""What to ask of someone who wants a prediction: what they know, not what the model reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.schemas import Column
from sccdb.schemas.common import ELEMENTS, elements
from sccdb.workspace.conditions import Conditions, read_conditions
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.what_if import units
from sccdb.workspace.what_if.wording import in_words
from sccdb.zoo import folder
from sccdb.zoo.dataset import feature_frame, labels
from sccdb.zoo.explain.subject import typical
from sccdb.zoo.problem import Variable

Values = dict[str, Any]
"""By column, in stored units; None for a blank."""
Section = Literal["conditions", "composition", "optional", "measured"]

TYPICAL = "A typical test"
MOST_STARTS = 500
_WATER = (
    *("temperature_c", "boron_ppm", "lithium_ppm"),
    *("conductivity_25c_us_cm", "chloride_ppb", "sulfate_ppb", "dosed_as"),
)
# By completion step: each value that it computes, and what a user gives in its place.
_COMPUTED: dict[str, dict[str, tuple[str, ...]]] = {
    "indices": {
        "pre": elements("Cr Mo W N"),
        "cr_equivalent": elements("Cr V Si Ni Mn"),
    },
    "yield_strength": {"yield_strength_mpa": ("temperature_c", "cold_work_pct")},
    "loading": {"f_c": ("load_ratio", "frequency_hz", "hold_time_s")},
    "stress_ratio": {"stress_ratio": ("applied_stress_mpa", "yield_strength_mpa")},
    "water": {"ph": _WATER, "conductivity_us_cm": _WATER},
    "ecp": {
        "ecp_v_she": (
            *("oxygen_ppb", "hydrogen_ppb", "peroxide_ppb", "ph"),
            *("flow_velocity_cm_s", "hydraulic_diameter_cm"),
        )
    },
}
# "0CW" follows from no cold work, and would contradict any that the user then entered.
_IMPLIED = ("orientation",)
_PLANT = {"k_mpa_sqrt_m": 30.0, "cold_work_pct": 20.0, "exponent": 0.6}
_BWR = {"temperature_c": 288.0, "oxygen_ppb": 200.0, "conductivity_25c_us_cm": 0.1}
_PUBLISHED_START = {
    "bwr": _PLANT | _BWR,
    "pwr": _PLANT | {"temperature_c": 325.0, "oxygen_ppb": 0.0},
    "": {"temperature_c": 500.0, "exposure_h": 1000.0, "oxygen_ppb": 200.0}
    | dict(zip(elements("Cr V Si Ni Mn"), (9.0, 0.2, 0.3, 0.2, 0.45), strict=True)),
}
_BACKGROUND_ROWS = 200


@dataclass(frozen=True, eq=False)
class Field:
    variable: Variable
    column: Column | None
    """None for a column that the user's own view computes."""
    section: Section
    """`optional` starts blank. `measured` is computed unless it is given."""
    start: Any
    span: tuple[float, float] | None
    """The range of the training rows, or the published one."""
    terms: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def units(self) -> tuple[str, ...]:
        return units.choices(self.column)


class Form:
    def __init__(self, model: Predictor, start: str = TYPICAL) -> None:
        """`start` is one of `Form.starts(model)`."""
        self.model, self.problem, self.kind = model, model.problem, model.problem.kind
        declared = map(Variable.of, self.kind.columns.values())
        own = (*self.problem.features, self.problem.target)
        self.variables = {variable.name: variable for variable in (*declared, *own)}
        self.computed = {
            name: inputs
            for step in self.kind.steps
            for name, inputs in _COMPUTED.get(step, {}).items()
        }
        self.tests = model.training_rows() if model.path else None
        target = self.problem.target.name
        self.result = "time_to_failure_h" if target == "alpha_kj_m3_s" else target
        """What a test measures: the target, or what the target is computed from."""
        names = self._inputs()
        test = self._starting_test(start)
        # With no composition to go by, the metal is taken to be of the starting test's family.
        family = not any(name in ELEMENTS for name in names) and test.get("alloy_family")
        self.context = {"alloy_family": family} if family else {}
        self.balance = self._base_metal(test)
        """The element that makes up the rest, unless it is given."""
        values = self._starting_values(names, test)
        self.fields = {name: self._field(name, values[name]) for name in names}
        self.start: Values = values

    @staticmethod
    def starts(model: Predictor) -> list[str]:
        """A typical test, then each alloy or heat of the training rows, the commonest first."""
        groups = _groups(model.training_rows()).value_counts().index if model.path else []
        return [TYPICAL, *groups[:MOST_STARTS]]

    def table(self, values: Mapping[str, Any]) -> pd.DataFrame:
        """The values as a row for `Predictor.predict`."""
        given = {name: value for name, value in values.items() if value is not None}
        rest = {self.balance: "balance"} if self.balance else {}
        return pd.DataFrame([{"temperature_c": None} | self.context | rest | given])

    def read(self, table: pd.DataFrame) -> Conditions:
        """With everything derived and imputed, and any blank left blank."""
        imputers = self.model.path and self.model.path / folder.IMPUTERS
        own = [name for name in table if name not in self.kind.columns]
        found = read_conditions(table, self.kind, imputers, family=self.model.core.family)
        found.rows = found.rows.assign(**table[own].to_dict("series"))
        absent = [name for name in self.problem.names if name not in found.rows]
        found.rows[absent] = np.nan
        return found

    def in_words(self, text: str) -> str:
        return in_words(text, self.variables)

    @cached_property
    def population(self) -> pd.DataFrame:
        """Features to measure this form against: training rows, or points across a published
        domain, which are no tests."""
        if self.tests is not None:
            size = min(len(self.tests), 10 * _BACKGROUND_ROWS)
            return feature_frame(self.problem, self.tests.sample(size, random_state=0))
        start = self.read(self.table(self.start)).rows.iloc[0]
        random = np.random.default_rng(0)
        names = self.problem.names
        low, high = np.transpose([self._span(name, start[name]) or (0, 0) for name in names])
        return pd.DataFrame(
            random.uniform(low, high, (_BACKGROUND_ROWS, len(names))), columns=names
        )

    def _inputs(self) -> list[str]:
        """The features, whatever they are computed from, and whatever the domain asks about."""
        names = [*self.problem.names, *self.model.card.get("domain", ())]
        for name in names:
            names += [behind for behind in self.computed.get(name, ()) if behind not in names]
        first = [name for name in self.kind.defining if name in names]
        order = [*first, *self.kind.columns, *names]
        asked = (n for n in dict.fromkeys(order) if n in names)
        return [n for n in asked if n not in self.kind.columns or not self.kind.columns[n].computed]

    def _starting_test(self, start: str) -> Values:
        if self.tests is None:
            water = getattr(self.model.core, "meant_for", {}).get("reactor_water", [""])[0]
            return dict(_PUBLISHED_START[water])
        rows = self.tests if start == TYPICAL else self.tests[_groups(self.tests) == start]
        if rows.empty:
            raise UsageError(f"{self.model.name} has no test of {start!r} to start from.")
        row = rows.iloc[[typical(self.problem, feature_frame(self.problem, rows))]]
        return row.dropna(axis=1).to_dict("records")[0]

    def _base_metal(self, test: Values) -> str | None:
        amounts = {
            name: test[name] for name in self.problem.names if name in ELEMENTS and name in test
        }
        whole = abs(sum(amounts.values()) - 100) < 2
        return max(amounts, key=amounts.__getitem__) if whole else None

    def _starting_values(self, names: list[str], test: Values) -> Values:
        """The test's own, less whatever the reader would compute or assume again."""
        filled = {*self.computed, *_IMPLIED, *test.get("imputed_columns", ()), self.balance}
        values = {name: None if name in filled else test.get(name) for name in names}
        # Inputs are put back before what is computed from them.
        for group in ([n for n in names if n not in self.computed], *([n] for n in self.computed)):
            if open_names := [n for n in group if n in names and n in filled and n in test]:
                found = self.read(self.table(values)).rows.iloc[0]
                values |= {name: test[name] for name in open_names if pd.isna(found[name])}
        return values

    def _field(self, name: str, start: Any) -> Field:
        column, section = self.kind.columns.get(name), self._section(name, start)
        seen = () if self.tests is None else sorted(set(labels(self.tests, name)) - {""})
        variable = self.variables[name]
        terms = tuple((column and column.terms) or seen) if variable.type == "text" else ()
        span = self._span(name, start) if variable.type == "number" else None
        return Field(variable, column, section, start, span, terms)

    def _section(self, name: str, start: Any) -> Section:
        if name in ELEMENTS:
            return "composition"
        if start is None and name in self.computed:
            return "measured"
        expected = name in self.problem.names or name in ("oxygen_ppb", "hydrogen_ppb")
        return "conditions" if start is not None or expected else "optional"

    def _span(self, name: str, start: float | None) -> tuple[float, float] | None:
        if self.tests is not None:
            seen = self.tests[name].dropna()
            return (float(seen.min()), float(seen.max())) if len(seen) else None
        published = self.model.card["domain"].get(name)
        return tuple(published) if published else (start / 2, start * 2) if start else None


def _groups(tests: pd.DataFrame) -> pd.Series:
    """Each test's alloy, else its heat, else its main elements; and its water."""
    analysis = tests[list(elements("Cr Ni Mo Mn Al"))].astype(float).round(1)
    distinct = analysis.drop_duplicates()
    named = [
        " ".join(f"{amount:g}{ELEMENTS[name].label}" for name, amount in row.items() if amount > 0)
        for row in distinct.to_dict("records")
    ]
    names = analysis.merge(distinct.assign(name=named), how="left")["name"].to_numpy(object)
    for name in ("heat_label", "alloy"):
        names = np.where(labels(tests, name) == "", names, labels(tests, name))
    groups = pd.Series(names, tests.index).replace("", "Other metal")
    water = pd.Series(labels(tests, "reactor_water"), tests.index).str.upper()
    return groups + (" in " + water + " water").where(water != "", "")
