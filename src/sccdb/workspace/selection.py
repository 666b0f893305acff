"""From a view to the rows, target and features that a model may learn from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from sccdb.db import sql
from sccdb.errors import DataError, UsageError
from sccdb.schemas import KINDS, TASKS, Kind, Task
from sccdb.schemas.kind import Transform
from sccdb.workspace.store import Store
from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.problem import Problem, Variable
from sccdb.zoo.published import curves_for

FEWEST_ROWS, FEWEST_HEATS, FEWEST_HEATS_OF_EACH = 20, 5, 3
BOOKKEEPING = (
    *("record_id", "source_id", "heat_id", "fold_group", "simulated"),
    *("ruling", "ruling_reason", "imputed_columns", "inexact_columns"),
)
"""What the rows of a view carry besides their kind's columns."""
_DECLARATION = re.compile(r"(?i)--\s*(target|features|transform)\s*:(.*)")
_SAME_ORDER = 0.999


@dataclass
class Selection:
    view: str
    sql: str
    view_sql: str | None
    problem: Problem
    rows: pd.DataFrame
    """Every stored column of each test, with the view's own columns beside them."""
    simulated: bool
    left_out: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    release: dict[str, str] | None = None
    """The title, version and sha256 of the release that the rows and their folds come from."""

    def leave_out(self, which: np.ndarray | pd.Series, reason: str) -> None:
        if count := int(which.sum()):
            self.left_out[reason] = self.left_out.get(reason, 0) + count
            self.rows = self.rows[~np.asarray(which)].reset_index(drop=True)

    @property
    def bounded(self) -> np.ndarray:
        return labels(self.rows, f"{self.problem.target.name}_bound") != ""

    def require_enough(self) -> None:
        measured = self.rows[~self.bounded]
        heats, target = measured["fold_group"].nunique(), self.problem.target.name
        if len(measured) < FEWEST_ROWS or heats < FEWEST_HEATS:
            raise DataError(self._too_few(len(measured), heats))
        if measured[target].nunique() == 1:
            raise DataError(f"Every row of {self.view} has the same {target}: nothing to learn.")
        if self.problem.yes_no:
            by_answer = measured.groupby(target)["fold_group"].nunique()
            if by_answer.min() < FEWEST_HEATS_OF_EACH:
                raise DataError(
                    f"{target} is {'yes' if by_answer.idxmin() else 'no'} in only "
                    f"{by_answer.min()} of the {heats} heats of {self.view}. To learn both answers "
                    f"and test them on other heats takes {FEWEST_HEATS_OF_EACH} heats with each."
                )
        if not self.problem.features:
            raise DataError(f"{self.view} has no input with values. Name some with --feature.")

    def _too_few(self, rows: int, heats: int) -> str:
        from sccdb.zoo.card import left_out

        problem = self.problem
        lines = [
            f"{self.view} has {rows} measured rows from {heats} distinct heats. To judge a model "
            f"on heats that it has not seen takes {FEWEST_ROWS} rows and {FEWEST_HEATS} heats."
        ]
        if problem.target.name == "cgr_mm_s":
            # With no rows to go by, the view's name says which water is meant.
            water = {"igscc_bwr": "bwr", "igscc_pwr": "pwr"}.get(problem.task_name or "")
            tests = self.rows if len(self.rows) else pd.DataFrame({"reactor_water": [water]})
            if curves := curves_for(tests, problem.task.family if problem.task else None):
                lines.append(
                    f"These published curves apply and need no training: {', '.join(curves)}. "
                    f"Run: scc predict {curves[0]} FILE"
                )
        if self.rows.empty and not self.left_out:
            lines.append("`scc sources` lists the catalogue, and `scc ingest` adds tests.")
        return "\n".join(lines + [left_out(self.left_out)] * bool(self.left_out))


def select(
    store: Store,
    view: str,
    target: str | None = None,
    where: str | None = None,
    features: Sequence[str] | None = None,
    transform: str | None = None,
) -> Selection:
    """Arguments override what a user's view declares, which overrides a task's own choices."""
    name = view.lower().removeprefix("simulated.")
    schema = "main" if name == view.lower() else "simulated"
    built_in = name in TASKS or name in KINDS
    text = None if built_in else store.view_sql(view)
    if not built_in and text is None:
        own = [path.stem for path in sorted(store.views_dir.glob("*.sql"))]
        raise UsageError(
            f"There is no view {view!r} to train on. Choose from: "
            f"{', '.join([*TASKS, *KINDS, *own])}."
        )
    only = f" WHERE ({where}\n)" if where and "--" in where else f" WHERE ({where})" * bool(where)
    query = f"SELECT * FROM {view.lower() if built_in else sql.name(view)}{only}"
    shown = store.query(query)
    if built_in:
        kind, rows, computed = TASKS[name][0] if name in TASKS else KINDS[name], shown, set[str]()
    else:
        kind, schema, rows, computed = with_stored_columns(store, view, shown)

    declared = _declarations(text or "")
    own_task = TASKS[name][1] if name in TASKS else None
    target = target or declared.get("target") or _default_target(view, kind, own_task, shown)
    _check_column(view, target, shown, kind, computed)
    variable = _variable(target, kind, rows)
    if variable.type == "text":
        raise UsageError(f"{target} is text, and these models predict only numbers or a yes or no.")
    if target not in kind.columns and is_integer_dtype(rows[target]) and _zero_or_one(rows[target]):
        variable = replace(variable, type="flag")
    task = own_task or _likeliest_task(kind, target, rows)
    usual = task.transform if task and task.target == target else None
    transform = transform or declared.get("transform") or usual
    scale = _transform(transform or ("log10" if variable.log else "identity"))
    if variable.type == "flag" and scale != "identity":
        raise UsageError(f"{target} is a yes or no, which takes no transform.")
    problem = Problem(variable, scale, (), kind.name, task.name if task else None)
    selection = Selection(view, query, text, problem, rows, schema == "simulated")
    if own_task:
        # The tests that `where` asks for, before the task's exclusions.
        asked = f"SELECT record_id FROM {schema}.{kind.name} AS {name}{only}"
        reasons = store.query(
            f"SELECT reason, count(*) AS tests FROM {schema}.left_out WHERE task = {sql.text(name)}"
            f" AND record_id IN ({asked}) GROUP BY reason ORDER BY tests DESC, reason"
        )
        selection.left_out |= zip(reasons["reason"], reasons["tests"].tolist(), strict=True)
    _keep_learnable(selection, shown)

    rules = _rules(store, schema, selection.rows)
    named = features or re.findall(r"[^\s,]+", declared.get("features", ""))
    whole = set(kind.columns) <= set(shown)
    offered = named or (task.features if task and whole else _inputs(kind, shown, computed))
    for feature in named:
        _check_column(view, feature, shown, kind, computed)
    kept = _features(selection, list(dict.fromkeys(offered)), bool(named), rules)
    selection.problem = Problem(variable, scale, kept, kind.name, problem.task_name)
    if not usual and target in set(rules.loc[rules["origin"] == "derived", "column_name"]):
        selection.notes.append(
            f"Some or all values of {target} come from a formula. On those rows a score shows "
            "only how well the model copies that formula."
        )
    return selection


def _declarations(text: str) -> dict[str, str]:
    found = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        if not line.startswith("--"):
            break
        if match := _DECLARATION.match(line):
            found[match[1].lower()] = match[2].strip()
    return found


def with_stored_columns(
    store: Store, view: str, shown: pd.DataFrame
) -> tuple[Kind, str, pd.DataFrame, set[str]]:
    """Heats, rulings and bounds come from the stored tests, whatever a user's view says."""
    if "record_id" not in shown:
        raise UsageError(
            f"Add record_id to views/{view}.sql. Without it there is no telling which rows share "
            "a heat, or which were ruled out."
        )
    if shown.empty:
        raise DataError(f"No rows of {view} are selected, so there is nothing to train on.")
    ids = labels(shown, "record_id")
    homes = store.query(
        "SELECT * FROM (SELECT record_id, kind, 'main' AS home FROM main.records UNION ALL"
        " SELECT record_id, kind, 'simulated' FROM simulated.records)"
        " WHERE record_id IN (SELECT unnest(?::VARCHAR[]))",
        [ids.tolist()],
    )
    if strays := sorted(set(ids) - set(homes["record_id"])):
        raise DataError(f"{view} has a record_id that is no stored test's: {strays[0]!r}.")
    if len(places := homes[["kind", "home"]].drop_duplicates()) > 1:
        raise DataError(f"{view} mixes kinds of test, or measured and simulated ones. Select one.")
    if len(set(ids)) < len(ids):
        raise DataError(
            f"{view} repeats some tests, which would then count twice. Check its joins."
        )
    kind_name, schema = places.iloc[0]
    stored = store.query(f"SELECT * FROM {schema}.{kind_name}")
    # A user's view need not have a stable order, and the folds and the fit depend on one.
    stored = stored[stored["record_id"].isin(ids)].reset_index(drop=True)
    given = shown.set_axis(ids).loc[stored["record_id"]].reset_index(drop=True)
    kind, computed = KINDS[kind_name], set(shown) - set(stored)
    for name in set(shown) & set(kind.columns):
        if kind.columns[name].role == "input" and _agree(stored[name], given[name]):
            # The view may fill blanks, as in coalesce(oxygen_ppb, 0).
            stored[name] = given[name]
        elif not (_agree(stored[name], given[name]) and _agree(given[name], stored[name])):
            computed.add(name)
    return kind, schema, stored.join(given.drop(columns=list(stored), errors="ignore")), computed


def _agree(stored: pd.Series, given: pd.Series) -> bool:
    stated = stored.notna()
    first, second = (s[stated].to_numpy(object, na_value=None) for s in (stored, given))
    return bool((first == second).all())


def _check_column(
    view: str, name: str, shown: pd.DataFrame, kind: Kind, computed: set[str]
) -> None:
    if name not in shown:
        raise UsageError(f"{view} has no column {name!r}. See `scc columns {kind.name}`.")
    if name in computed and name in kind.columns:
        raise UsageError(f"{view} changes the meaning of {name}. Give its column another name.")


def _default_target(view: str, kind: Kind, task: Task | None, shown: pd.DataFrame) -> str:
    if task:
        return task.target
    results = [c.name for c in kind.results if c.name in shown]
    if len(results) != 1:
        such_as = f", such as {' or '.join(results)}" * bool(results)
        raise UsageError(f"Say what to predict from {view} with --target{such_as}.")
    return results[0]


def _likeliest_task(kind: Kind, target: str, rows: pd.DataFrame) -> Task | None:
    families = set(labels(rows, "alloy_family")) - {""}
    tasks = (task for task in kind.tasks if task.target == target)
    return next((t for t in tasks if t.family is None or families <= {t.family}), None)


def _transform(name: str) -> Transform:
    for transform in get_args(Transform):
        if name.lower().replace("-", "") == transform:
            return transform
    raise UsageError(f"There is no transform {name!r}. Choose {', '.join(get_args(Transform))}.")


def _variable(name: str, kind: Kind, rows: pd.DataFrame) -> Variable:
    if name in kind.columns:
        return Variable.of(kind.columns[name])
    if is_bool_dtype(rows[name]):
        return Variable(name, name, type="flag")
    return Variable(name, name, type="number" if is_numeric_dtype(rows[name]) else "text")


def _zero_or_one(values: pd.Series) -> bool:
    return set(values.dropna()) == {0, 1}


def _keep_learnable(selection: Selection, shown: pd.DataFrame) -> None:
    kind, target = selection.problem.kind, selection.problem.target.name
    leave_out = selection.leave_out
    leave_out(labels(selection.rows, "ruling") == "out", "ruled out by the curator")
    for word in sorted(set(labels(selection.rows, f"{target}_outcome")) - {""}):
        wordy = labels(selection.rows, f"{target}_outcome") == word
        leave_out(wordy & np.isnan(numbers(selection.rows, target)), f"{word}, with no number")
    lacking = "yes or no" if selection.problem.yes_no else "number"
    leave_out(~np.isfinite(numbers(selection.rows, target)), f"no {lacking} for {target}")
    guessed = [
        target in np.atleast_1d(names).tolist()
        for names in selection.rows["imputed_columns"].fillna("")
    ]
    leave_out(np.array(guessed, dtype=bool), f"{target} is imputed, not measured")
    if selection.problem.transform != "identity":
        reason = f"{target} is not above zero, which {selection.problem.transform} needs"
        leave_out(numbers(selection.rows, target) <= 0, reason)
    if target not in kind.columns and f"{target}_bound" not in shown:
        bounded = [n.removesuffix("_bound") for n in kind.columns if n.endswith("_bound")]
        for name in [n for n in bounded if n in (selection.view_sql or "").lower()] or bounded:
            reason = f"{name} is a bound, and the view has no {target}_bound"
            leave_out(labels(selection.rows, f"{name}_bound") != "", reason)


def _inputs(kind: Kind, shown: pd.DataFrame, computed: set[str]) -> list[str]:
    inputs = (name for name, column in kind.columns.items() if column.role == "input")
    return [name for name in inputs if name in shown and name not in computed]


def _rules(store: Store, schema: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Each column that these rows' sources derive or impute, against each column that it reads."""
    return store.query(
        f"SELECT DISTINCT column_name, origin, unnest(inputs) AS input FROM {schema}.rules"
        " WHERE origin IN ('derived', 'imputed') AND source_id IN (SELECT unnest(?::VARCHAR[]))",
        [sorted(set(rows["source_id"]))],
    )


def _features(
    selection: Selection, offered: list[str], named: bool, rules: pd.DataFrame
) -> tuple[Variable, ...]:
    kind, target, rows = selection.problem.kind, selection.problem.target.name, selection.rows
    tainted = {target}
    if target not in kind.columns:
        # The view's own target may be a stored column in another unit.
        filled = (n for n in kind.columns if n in rows and rows[n].count() >= FEWEST_ROWS)
        tainted |= {name for name in filled if _same_order(rows, name, target)}
    while more := set(rules.loc[rules["input"].isin(tainted), "column_name"]) - tainted:
        tainted |= more
    kept, blank = [], []
    for name in offered:
        if fault := _leak(name, kind, rows, target, tainted):
            if named:
                raise UsageError(f"{name} cannot be a feature: it {fault}.")
            if name != target:
                selection.notes.append(f"{name} is not a feature: it {fault}.")
        elif rows[name].isna().all():
            blank.append(name)
        else:
            kept.append(_variable(name, kind, rows))
    if blank and (named or selection.problem.task):
        selection.notes.append(f"Blank in every row, so not features: {', '.join(blank)}.")
    return tuple(kept)


def _leak(name: str, kind: Kind, rows: pd.DataFrame, target: str, tainted: set[str]) -> str | None:
    if name in tainted:
        if name == target:
            return "is the target"
        restated = target not in kind.columns and _same_order(rows, name, target)
        return f"is {target} on another scale" if restated else f"is computed from {target}"
    if name in BOOKKEEPING or name.endswith("_columns"):
        return "identifies a test, and does not describe it"
    if name in kind.columns:
        after = kind.columns[name].role in ("result", "aftermath")
        return "is known only once the test has run" if after else None
    if _same_order(rows, name, target):
        return f"puts the rows in the same order as {target}, so it must be computed from it"
    if _gives_away(rows, name, target):
        return f"tells every yes of {target} from every no, so it must be computed from it"
    return None


def _gives_away(rows: pd.DataFrame, name: str, target: str) -> bool:
    pair = rows[[name, target]].dropna()
    if not _zero_or_one(pair[target]):
        return False
    yes, no = (pair[name][pair[target] == answer] for answer in (1, 0))
    if is_numeric_dtype(pair[name]):
        return bool(yes.min() > no.max() or yes.max() < no.min())
    return set(yes).isdisjoint(no)


def _same_order(rows: pd.DataFrame, name: str, target: str) -> bool:
    pair = rows[[name, target]].dropna()
    varies = is_numeric_dtype(pair[name]) and (pair.nunique() > 2).all()
    return bool(varies and abs(pair.astype(float).corr("spearman").to_numpy()[0, 1]) > _SAME_ORDER)
