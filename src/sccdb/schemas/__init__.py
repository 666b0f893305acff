"""What a record is: its columns, their units and vocabularies, and the modelling tasks."""

from sccdb.errors import UsageError
from sccdb.schemas.column import Column
from sccdb.schemas.kind import Kind, Task
from sccdb.schemas.kinds import (
    crack_growth,
    exposure_test,
    localised_corrosion,
    oxidation,
    tensile,
    time_to_failure,
)

__all__ = ["KINDS", "TASKS", "Column", "Kind", "Task", "kind_named"]

KINDS: dict[str, Kind] = {
    module.KIND.name: module.KIND
    for module in (
        crack_growth,
        time_to_failure,
        exposure_test,
        localised_corrosion,
        oxidation,
        tensile,
    )
}
TASKS: dict[str, tuple[Kind, Task]] = {
    task.name: (kind, task) for kind in KINDS.values() for task in kind.tasks
}


def kind_named(name: str) -> Kind:
    """The kind of that name, however its words are joined."""
    key = name.strip().lower().replace("-", "_").replace(" ", "_")
    if key in KINDS:
        return KINDS[key]
    if key in TASKS:
        raise UsageError(f"{key} is a view, not a kind. Its kind is {TASKS[key][0].name}.")
    raise UsageError(f"There is no kind {name!r}. The kinds are: {', '.join(KINDS)}.")
