"""A model that reads its conditions as ingest does."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.etl.findings import summarise
from sccdb.physics.strength import time_to_failure_h
from sccdb.schemas import Kind
from sccdb.workspace.conditions import Conditions, headers_found, inexact, read_conditions
from sccdb.workspace.known import match_heats
from sccdb.workspace.selection import BOOKKEEPING
from sccdb.zoo import card, folder
from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.model import INTERVAL, Model, quantile_columns

if TYPE_CHECKING:
    from sccdb.workspace.results import Inferred
    from sccdb.workspace.screening import Screening

Table: TypeAlias = str | Path | pd.DataFrame

_ROWS_NAMED = 10
FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class Predictor:
    def __init__(self, core: Model, path: Path | None = None) -> None:
        self.core, self.path = core, path
        self.name = path.name if path else core.name
        self.problem, self.card = core.problem, core.card

    def __repr__(self) -> str:
        return f"<model {self.name}: {self.problem.target.heading}>"

    def __str__(self) -> str:
        return card.summary(self.card)

    @property
    def simulated(self) -> bool:
        return self.card["simulated"]

    def training_rows(self) -> pd.DataFrame:
        if self.path is None:
            raise UsageError(f"{self.name} is a published curve, and has no training rows.")
        return pd.read_parquet(self.path / folder.ROWS)

    def held_out(self) -> pd.DataFrame | None:
        """Each training row's prediction with its heat held out, if the card's scores were made."""
        path = self.path and self.path / folder.HELD_OUT
        return pd.read_parquet(path) if path and path.is_file() else None

    @property
    def yes_no(self) -> bool:
        return self.problem.yes_no

    @property
    def can_infer(self) -> bool:
        return bool(self.card.get("nodes"))

    @cached_property
    def _screening(self) -> "Screening":
        from sccdb.workspace.screening import Screening
        from sccdb.zoo.risk.model import RiskModel

        if not (self.can_infer and self.path and isinstance(self.core, RiskModel)):
            view = self.card["view"] if self.yes_no else "sour_service"
            raise UsageError(
                f"{self.name} has no Bayesian network to ask; use `scc predict` with it. The "
                f"default model of a yes or no has one: scc train {view}"
            )
        return Screening(self.name, self.core, self.training_rows(), self.path / folder.IMPUTERS)

    def nodes(self) -> pd.DataFrame:
        """The network's nodes, a row for each state, with its ends and its share of the tests."""
        return self._screening.nodes()

    def infer(
        self,
        given: Mapping[str, Any] | None = None,
        *,
        vary: Mapping[str, Sequence[Any]] | None = None,
        scenarios: Table | None = None,
        risk_map: bool | Sequence[str] = False,
        sheet: str | None = None,
        columns: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> "Inferred":
        """The probability of each outcome, and the likely conditions, from partial evidence.

        `given` maps a column or a usual header to text with a unit ("0.02-0.5 bar", ">40", "no"),
        a number in the stored unit, or a pair (low, high) with None for an open end. `vary` lists
        such values to combine; `scenarios` is a table of them, read with the last three options.
        `risk_map` is True for H2S and chloride, or names two nodes.
        """
        if not isinstance(given or {}, Mapping):
            raise UsageError("Give the evidence by name, as in {'H2S': '0.02-0.5 bar'}.")
        reading = {"sheet": sheet, "columns": columns, "units": units}
        if scenarios is None and any(reading.values()):
            raise UsageError("--sheet, --column and --unit are for a file of --scenarios.")
        return self._screening.infer(given or {}, vary or {}, scenarios, risk_map, reading)

    def predict(
        self,
        rows: Table,
        *,
        quantiles: Sequence[float] = (),
        known: Table | None = None,
        sheet: str | None = None,
        columns: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        constants: Mapping[str, object] | None = None,
    ) -> pd.DataFrame:
        """median, lower and upper (95%), each quantile, in_domain, reason and assumed.

        Values are in the target's unit, on the index of `rows` or by a file's row numbers.
        `known` holds results already measured on the same heats. The other options are those of
        ingest; all but `sheet` apply to `known` too. Warnings are in `attrs["warnings"]`.
        For a yes or no, `probability` takes the place of `median`.
        """
        if known is not None and self.yes_no:
            raise UsageError(f"{self.name} predicts a yes or no, and cannot use known results.")
        if known is not None and not self.core.uses_known:
            raise UsageError(f"{self.name} cannot use known results. Train with --model heatwise.")
        ours = theirs = set[str]()
        if known is not None:
            ours = headers_found(rows, self.problem.kind, sheet, columns, units)
            theirs = headers_found(known, self.problem.kind, None, columns, units)

        def options(absent: set[str]) -> dict[str, Any]:
            """A header, such as the result's, may be in only one of the two tables."""
            return {
                what: {header: value for header, value in given.items() if header not in absent}
                for what, given in (("columns", columns or {}), ("units", units or {}))
            } | {"constants": constants}

        conditions = self.read(rows, sheet=sheet, **options(theirs - ours))
        table, tests, warnings = conditions.rows, None, self._warnings(conditions)
        if known is not None:
            measured = self.read(known, results=True, **options(ours - theirs))
            table, tests = match_heats(self.problem, table, measured.rows)
            warnings += self._warnings(measured)
            if unused := len(measured.rows) - len(tests):
                warnings.append(
                    f"Not used: {unused} of {len(measured.rows)} known tests, whose heat is in no "
                    "row to predict."
                )
        assumed, imputed = self.assumptions(conditions)
        answer = self.core.predict(table, quantiles, tests, imputed)
        if self.problem.target.name == "alpha_kj_m3_s":
            answer = self._with_times(answer, table, quantiles)
        if tests is not None:
            counts = table["heat_id"].map(tests["heat_id"].value_counts())
            answer["known_tests"] = counts.fillna(0).to_numpy(int)
        answer["assumed"] = assumed
        if self.simulated:
            answer["simulated"] = True
        answer.attrs["warnings"] = warnings
        return answer

    def read(
        self,
        rows: Table,
        *,
        results: bool = False,
        kind: Kind | None = None,
        constants: Mapping[str, object] | None = None,
        **options: Any,
    ) -> Conditions:
        """Complete rows for `core`. A blank that must not be guessed is refused."""
        kind, given = kind or self.problem.kind, dict(constants or {})
        wanted = [*self.problem.features, *[self.problem.target] * results]
        own = [variable for variable in wanted if variable.name not in kind.columns]
        settings = {variable.name: given.pop(variable.name, None) for variable in own}
        imputers = self.path / folder.IMPUTERS if self.path else None
        found = read_conditions(
            rows, kind, imputers, family=self.core.family, constants=given, **options
        )
        for variable in own:
            # No column is declared for these, so the reader has kept their text.
            setting = settings[variable.name]
            header = next((h for h in found.rows if str(h).lower() == variable.name.lower()), "")
            text = pd.Series(labels(found.rows, str(header)), dtype=object).str.strip()
            text = text.mask(text == "", None if setting is None else str(setting))
            if variable.type != "text":
                words = text.map(lambda t: FLAGS.get(str(t).lower(), t))
                text = pd.to_numeric(words, errors="coerce").replace([np.inf, -np.inf], np.nan)
            found.rows[variable.name] = text.to_numpy()
        self._refuse_blanks(found, "known tests" if results else "rows to predict")
        return found

    def _refuse_blanks(self, conditions: Conditions, what: str) -> None:
        rows, faults = conditions.rows, []
        for name in self.core.required:
            by_reason: dict[str | None, list[int]] = {}
            declared = name in self.problem.kind.columns
            for row in np.flatnonzero(rows[name].isna()).tolist():
                why = conditions.why_blank(name, row) if declared else "not a plain value"
                by_reason.setdefault(why, []).append(row)
            for why, blank in by_reason.items():
                where = ", ".join(map(str, rows.index[blank[:_ROWS_NAMED]]))
                where += f" and {len(blank) - _ROWS_NAMED} more" * (len(blank) > _ROWS_NAMED)
                faults.append(f"  {name} is missing in row {where}" + f" ({why})" * bool(why))
        if faults:
            head = f"{self.name} will not guess these inputs of the {what}:"
            fix = (
                "Add them to the table, or give one value for all rows: --set 'column=VALUE UNIT'."
            )
            raise DataError("\n".join([head, *faults, *self._warnings(conditions), fix]))

    def _warnings(self, conditions: Conditions) -> list[str]:
        """The reader's, and the headers that mean nothing to it or to this model."""
        understood = {*self.problem.kind.columns, *self.problem.names, self.problem.target.name}
        understood = {name.lower() for name in (*understood, *BOOKKEEPING)}
        unread = [repr(name) for name in conditions.rows if str(name).lower() not in understood]
        note = f"Not read: {', '.join(unread)}. Name a header with --column 'HEADER=column'."
        return summarise(conditions.warnings) + [note] * bool(unread)

    def assumptions(self, conditions: Conditions) -> tuple[list[str], np.ndarray]:
        """Each row's assumptions in words, and which of its features are themselves imputed."""
        names = self.problem.names
        declared = [name for name in names if name in self.problem.kind.columns]
        assumed = conditions.assumed(declared)
        guessed = ({text.partition(" = ")[0] for text in row} for row in assumed)
        imputed = np.array([[name in row for name in names] for row in guessed], dtype=float)
        blanks = conditions.rows[names].isna().to_numpy()
        vague = inexact(conditions.records, declared)
        for row, taken, blank in zip(assumed, vague, blanks, strict=True):
            row += [*taken, *(f"{names[i]} is blank" for i in np.flatnonzero(blank))]
        return ["; ".join(row) for row in assumed], imputed.reshape(-1, len(names))

    @staticmethod
    def _with_times(
        answer: pd.DataFrame, rows: pd.DataFrame, quantiles: Sequence[float]
    ) -> pd.DataFrame:
        """A high α is a short life, so each quantile of α gives the opposite one of time."""
        toughness = numbers(rows, "toughness_mj_m3")
        opposite = dict(zip(INTERVAL, ("median", "upper", "lower"), strict=True))
        opposite |= {f"at_{name}": name for name in quantile_columns(quantiles)}
        times = {
            f"time_to_failure_{name}_h": time_to_failure_h(toughness, answer[of_alpha])
            for name, of_alpha in opposite.items()
        }
        verdict = ["in_domain", "reason"]
        return answer.assign(**times)[[*answer.columns.drop(verdict), *times, *verdict]]
