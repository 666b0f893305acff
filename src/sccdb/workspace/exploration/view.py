"""A view's rows in memory, with what each column means."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from sccdb.db import SCHEMAS, sql
from sccdb.db.reader import Database, reads_simulated
from sccdb.errors import SccError, UsageError
from sccdb.physics.base import Range
from sccdb.schemas import KINDS, TASKS, Kind, Task
from sccdb.schemas.common import ELEMENTS, elements
from sccdb.workspace.selection import FEWEST_ROWS, with_stored_columns
from sccdb.workspace.store import Store
from sccdb.zoo.dataset import numbers
from sccdb.zoo.problem import Variable

UNKNOWN = "unknown"
_LISTS = ("imputed_columns", "inexact_columns")
_LABELS = {
    "record_id": "Test",
    "source_id": "Source",
    "heat_id": "Heat",
    "heat_label": "Heat as labelled",
    "fold_group": "Fold group",
    "ruling": "Ruling",
    "ruling_reason": "Reason for the ruling",
    "imputed_columns": "Imputed columns",
    "inexact_columns": "Inexact columns",
}
_NAMES, _MAIN_ELEMENTS = ("heat_label", "alloy"), elements("Cr Ni Mo")
_NUMERIC = ("floating", "integer", "decimal", "mixed-integer-float")


@dataclass(frozen=True, eq=False)
class View:
    name: str
    rows: pd.DataFrame = field(repr=False)
    """The columns that have a value. Any bound, of a condition too, is in `<column>_bound`."""
    variables: dict[str, Variable] = field(repr=False)
    """The columns that can be plotted and filtered on."""
    simulated: bool
    kind: Kind | None = field(default=None, repr=False)
    task: Task | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    dropped_bounds: tuple[str, ...] = ()
    """The stored bounds of results that a user's view shows without them."""

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise UsageError(f"{self.name} has no column {name!r} with a value in it.")
        return self.variables[name]

    def words(self, name: str) -> pd.Series:
        """A column as the text by which it is filtered and grouped."""
        values = self.rows[name]
        if self.variable(name).type == "flag":
            values = values.map({True: "yes", False: "no"})
        return values.astype("str").fillna(UNKNOWN)

    def imputed(self, name: str) -> np.ndarray:
        """Where a column is imputed, or derived from an assumption."""
        if "imputed_columns" not in self.rows:
            return np.zeros(len(self.rows), bool)
        lists = self.rows["imputed_columns"].cat
        # A blank has the code -1, and so takes the last answer.
        answers = [name in listed.split(", ") for listed in lists.categories] + [False]
        return np.array(answers)[lists.codes]

    def query(self) -> tuple[str, list[object]]:
        """SQL and parameters that give just these rows, as `Workspace.export` takes them."""
        built_in = self.name.removeprefix("simulated.") in (*KINDS, *TASKS)
        view = self.name if built_in else sql.name(self.name)
        if self.kind is None:
            numbered = "row_number() OVER () - 1 IN (SELECT unnest(?::BIGINT[]))"
            return f"FROM (FROM {view} ORDER BY ALL) QUALIFY {numbered}", [self.rows.index.tolist()]
        filled = f"COLUMNS(lambda c: c IN ({', '.join(map(sql.text, self.rows))}))"
        chosen = "record_id IN (SELECT unnest(?::VARCHAR[]))"
        if built_in:
            return f"SELECT {filled} FROM {view} WHERE {chosen}", [self.rows["record_id"].tolist()]
        # A number must not leave without its bound, even if the user's view drops that.
        bounds = "".join(f", t.{name}" for name in self.dropped_bounds)
        tests = f"{'simulated.' * self.simulated}{self.kind.name}"
        joined = f"SELECT v.*{bounds} FROM {view} v JOIN {tests} t USING (record_id) WHERE {chosen}"
        return joined, [self.rows["record_id"].tolist()]

    def filter(
        self,
        among: Mapping[str, Collection[str]] | None = None,
        between: Mapping[str, tuple[float | None, float | None]] | None = None,
    ) -> Self:
        """The rows with one of the given words, and inside the given closed ranges. None is an open
        end. A bound counts as its limit, and an unknown value is in no range."""
        keep = np.ones(len(self.rows), bool)
        for name, words in (among or {}).items():
            keep &= self.words(name).isin(words).to_numpy() if words else True
        for name, (low, high) in (between or {}).items():
            if self.variable(name).type != "number":
                raise UsageError(f"{name} is not a number, so it has no range.")
            if low is not None or high is not None:
                span = Range(-np.inf if low is None else low, np.inf if high is None else high)
                keep &= span.contains(numbers(self.rows, name))
        return self if keep.all() else replace(self, rows=self.rows[keep])


def choices(view: View, name: str) -> dict[str, str]:
    """The words of a column, each as it is offered in a filter. A heat is also described, because
    its id may be no more than a hash of its composition."""
    names = {word: word for word in view.words(name).unique()}
    if name == "heat_id" and view.kind:
        firsts = view.rows.drop_duplicates(name).set_index(name)
        for heat, row in firsts.filter([*_NAMES, *_MAIN_ELEMENTS]).to_dict("index").items():
            words = [row[n] for n in _NAMES if isinstance(row.get(n), str)]
            shares = [f"{row[n]:g}{ELEMENTS[n].label}" for n in _MAIN_ELEMENTS if row.get(n, 0) > 0]
            names[heat] = " · ".join([*(words or filter(None, [" ".join(shares)])), str(heat)])
    return dict(sorted(names.items(), key=lambda item: item[1]))


class Listed(NamedTuple):
    description: str
    rows: int | None
    """None for a user's view, which may be slow to count."""


def list_views(store: Store) -> dict[str, Listed]:
    """The built-in views that have rows, and the user's own. Simulated ones come last."""
    with store.database() as database:
        measured, simulated = (_built_in(database, schema) for schema in SCHEMAS)
    own = {
        path.stem: Listed(f"Your own, from views/{path.name}.", None)
        for path in sorted(store.views_dir.glob("*.sql"))
        if path.stem not in (*KINDS, *TASKS)
    }
    return measured | own | {f"simulated.{name}": view for name, view in simulated.items()}


def _built_in(database: Database, schema: str) -> dict[str, Listed]:
    stored = dict(
        database.run(f"SELECT kind, count(*) FROM {schema}.records GROUP BY 1").fetchall()
    )
    views = {}
    for name, (kind, task) in TASKS.items():
        count = f"SELECT count(*) FROM {schema}.{name}"
        if kind.name in stored and (rows := database.run(count).fetchall()[0][0]):
            views[name] = Listed(task.description, rows)
    return views | {
        name: Listed(f"{kind.description} Every test of this kind.", stored[name])
        for name, kind in KINDS.items()
        if name in stored
    }


def unused_tests(store: Store, source_id: str, kind: Kind) -> str:
    """Why any of a source's measured tests are in no task view, by the view that they come nearest
    to entering. Empty if there are none."""
    reasons = store.query(
        """
        WITH unused AS (
            FROM left_out WHERE source_id = ? AND list_contains(?, task)
            QUALIFY count(DISTINCT task) OVER (PARTITION BY record_id) = ?)
        SELECT task, reason, count(*) AS tests,
            (SELECT count(DISTINCT record_id) FROM unused) AS total
        FROM unused GROUP BY task, reason ORDER BY tests DESC, reason""",
        [source_id, tasks := [task.name for task in kind.tasks], len(tasks)],
    )
    if reasons.empty:
        return ""
    nearest = reasons.groupby("task")["tests"].sum()[tasks].idxmin()
    lines = (f"{r.tests:,}: {r.reason}" for r in reasons[reasons["task"] == nearest].itertuples())
    head = (
        f"Stored in {kind.name}, but in no task view: {reasons['total'].iat[0]:,} of these tests."
        f" The nearest view, {nearest}, leaves out (one test can have several reasons):"
    )
    return "\n• ".join([head, *lines])


def usual_view(views: Mapping[str, Listed]) -> str:
    """The first that has enough measured tests to be worth a look, else the first."""
    measured = (name for name in views if not name.startswith("simulated."))
    return next((n for n in measured if (views[n].rows or 0) >= FEWEST_ROWS), next(iter(views)))


def load_view(store: Store, name: str, most: int | None = None) -> View:
    """A kind's view, a task view, either of them under `simulated.`, or a user's own.

    A built-in view with more than `most` rows gives a repeatable sample of so many.
    """
    plain = name.removeprefix("simulated.")
    schema = "main" if plain == name else "simulated"
    if plain in KINDS or plain in TASKS:
        kind, task = TASKS[plain] if plain in TASKS else (KINDS[plain], None)
        joined = ", ".join(f"nullif(array_to_string({n}, ', '), '') AS {n}" for n in _LISTS)
        tests, notes = f"{schema}.{plain}", []
        if most and (count := store.query(f"SELECT count(*) FROM {tests}").iat[0, 0]) > most:
            # DuckDB applies a comparison before the view sorts its rows, but a join only after.
            sample = f"SELECT hash(record_id) AS h FROM {tests} ORDER BY h LIMIT {most:d}"
            last = store.query(f"SELECT max(h) FROM ({sample})").iat[0, 0]
            tests += f" WHERE hash(record_id) <= {last} ORDER BY record_id"
            notes.append(f"This is a random sample of the view's {count:,} rows.")
        rows = _filled_columns(store, f"SELECT * REPLACE ({joined}) FROM {tests}")
        return _of_tests(store, View(name, rows, {}, schema != "main", kind, task, tuple(notes)))
    if store.view_sql(name) is None:
        raise UsageError(f"There is no view {name!r}. Choose from: {', '.join(list_views(store))}.")
    return _own_view(store, name)


def _filled_columns(store: Store, query: str) -> pd.DataFrame:
    """By way of Arrow, which is twice as fast: most columns are text, or have no value."""
    with store.database() as database:
        database.check(query)
        table = database.connection.sql(query).to_arrow_table()
    filled = (name for name in table.column_names if table[name].null_count < len(table))
    table = table.select(list(dict.fromkeys(["record_id", *filled, *_LISTS])))
    return table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)


def _own_view(store: Store, name: str) -> View:
    """Bounds and imputations come from the stored tests, even if the view leaves them out."""
    query = f"FROM {sql.name(name)}"
    # In a fixed order, so that a row's number finds it again.
    shown = store.query(f"{query} ORDER BY ALL")
    simulated = reads_simulated(store.database_path, store.views_dir, query)
    try:
        kind, _, rows, computed = with_stored_columns(store, name, shown)
    except SccError:
        note = (
            "Its rows are not single tests of one kind, each with its record_id. So units, imputed"
            " values and any bounds that it leaves out cannot be shown."
        )
        return _described(View(name, shown, {}, simulated, notes=(note,)), {})
    given = shown.set_index("record_id").loc[rows["record_id"]].reset_index()
    for column in _LISTS:
        rows[column] = rows[column].map(", ".join, na_action="ignore").replace("", None)
    # A column whose meaning the view has changed is no longer the declared one.
    changed = sorted(computed & set(kind.columns))
    rows[changed] = given[changed]
    view = _of_tests(store, View(name, rows, {}, simulated, kind), changed)
    first = {n: view.variables[n] for n in shown if n in view.variables}
    notes = [
        f"The view computes {column}, so no point is drawn as a bound of it. To mark them, add a"
        f" column {column}_bound."
        for column in sorted(computed)
        if column in first
        and first[column].type == "number"
        and f"{column}_bound" not in view.rows
        and any(f"{result.name}_bound" in view.rows for result in kind.results)
    ]
    bounds = (f"{column}_bound" for column in shown)
    dropped = tuple(b for b in bounds if b in kind.columns and b in view.rows and b not in shown)
    return replace(
        view, variables=first | view.variables, notes=tuple(notes), dropped_bounds=dropped
    )


def _of_tests(store: Store, view: View, changed: Collection[str] = ()) -> View:
    assert view.kind
    schema = "simulated" if view.simulated else "main"
    bounds = store.query(f"FROM {schema}.qualifiers WHERE bound IS NOT NULL")
    ids = view.rows["record_id"]
    added = {
        f"{column}_bound": ids.map(found.set_index("record_id")["bound"])
        for column, found in bounds.groupby("column_name")
        if column in view.rows and f"{column}_bound" not in view.rows
    }
    rows = view.rows.assign(**added).astype(dict.fromkeys(_LISTS, "category"))
    columns = view.kind.columns
    known = {n: Variable.of(column) for n, column in columns.items() if n not in changed}
    known |= {n: Variable(n, label, type="text") for n, label in _LABELS.items()}
    for name in added:
        known[name] = Variable(name, f"{columns[name[:-6]].label} bound", type="text")
    return _described(replace(view, rows=rows), known)


def _described(view: View, known: Mapping[str, Variable]) -> View:
    rows = view.rows.dropna(axis="columns", how="all")
    variables = {n: known.get(n) or _undeclared(rows[n]) for n in rows if n != "simulated"}
    return replace(view, rows=rows.copy(), variables=variables)


def _undeclared(values: pd.Series) -> Variable:
    held, name = infer_dtype(values), str(values.name)
    if held in _NUMERIC:
        known = values.dropna().astype(float)
        return Variable(name, name, log=bool(0 < 1000 * known.min() < known.max()))
    return Variable(name, name, type="flag" if held == "boolean" else "text")
