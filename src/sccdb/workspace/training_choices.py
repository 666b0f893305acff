"""What a view offers to someone setting up a training run, without loading its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sccdb.db import sql
from sccdb.db.reader import reads_simulated
from sccdb.schemas import KINDS, TASKS
from sccdb.workspace.store import Store
from sccdb.zoo.problem import Variable

MOST_TERMS = 500
_LABELS = {"source_id": "Source", "heat_id": "Heat"}
_TYPES = {"VARCHAR": "text", "BOOLEAN": "flag"}
_NUMBERS = ("DOUBLE", "FLOAT", "DECIMAL", "INTEGER", "BIGINT", "HUGEINT", "SMALLINT", "TINYINT")


@dataclass(frozen=True)
class Choices:
    store: Store
    relation: str
    """The view, as SQL names it."""
    variables: dict[str, Variable]
    """The columns that have a value."""
    targets: list[str]
    usual_target: str | None
    """A task's own. A user's view may declare one too, which `train` finds."""
    simulated: bool

    def terms(self, name: str) -> list[str]:
        """A column's commonest values, as text."""
        column = sql.name(name)
        found = self.store.query(
            f"SELECT {column}::VARCHAR AS term FROM {self.relation} WHERE {column} IS NOT NULL"
            f" GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {MOST_TERMS}"
        )
        return found["term"].tolist()

    def count(self, target: str | None, where: str | None) -> tuple[int, int | None]:
        """The rows that have the target and meet the condition, and their heats if it has any."""
        heats = "count(DISTINCT heat_id)" if "heat_id" in self.variables else "NULL"
        wanted = f"{sql.name(target)} IS NOT NULL" if target else "true"
        query = f"SELECT count(*), {heats} FROM {self.relation} WHERE {wanted}"
        with self.store.database() as database:
            return database.run(query + f" AND ({where}\n)" * bool(where)).fetchall()[0]


def choices(store: Store, view: str) -> Choices:
    plain = view.removeprefix("simulated.")
    kind, task = TASKS.get(plain, (KINDS.get(plain), None))
    relation = view if kind else sql.name(view)
    with store.database() as database:
        types = {row[0]: row[1] for row in database.run(f"DESCRIBE {relation}").fetchall()}
        counts = database.run(f"SELECT count(COLUMNS(*)) FROM {relation}").fetchall()[0]
    declared = {n: c for k in ([kind] if kind else KINDS.values()) for n, c in k.columns.items()}
    variables = {}
    for (name, stored), count in zip(types.items(), counts, strict=True):
        held = "number" if stored.startswith(_NUMBERS) else _TYPES.get(stored)
        if count and name in declared:
            variables[name] = Variable.of(declared[name])
        elif count and held and (name in _LABELS or not kind):
            variables[name] = Variable(name, _LABELS.get(name, name), type=held)  # type: ignore[arg-type]
    wanted = (
        [*([task.target] if task else ()), *(c.name for c in kind.results)] if kind else variables
    )
    targets = [n for n in dict.fromkeys(wanted) if n in variables and variables[n].type != "text"]
    simulated = reads_simulated(store.database_path, store.views_dir, f"FROM {relation}")
    return Choices(store, relation, variables, targets, task.target if task else None, simulated)


def condition(
    among: Mapping[str, Sequence[str]],
    between: Mapping[str, tuple[float | None, float | None]],
    typed: str = "",
) -> str | None:
    """SQL for rows with one of the terms, inside the closed ranges, and meeting typed SQL."""
    parts = [
        f"{sql.name(name)}::VARCHAR IN ({', '.join(map(sql.text, terms))})"
        for name, terms in among.items()
        if terms
    ]
    parts += [
        f"{sql.name(name)} {sign} {float(end)!r}"
        for name, ends in between.items()
        for sign, end in zip((">=", "<="), ends, strict=True)
        if end is not None
    ]
    if typed := typed.strip():
        parts.append(f"({typed}\n)" if parts else typed)
    return " AND ".join(parts) or None
