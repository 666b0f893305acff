"""What is to be predicted, and from what."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from sccdb.schemas import KINDS, TASKS, Column, Kind, Task
from sccdb.schemas.kind import Transform


@dataclass(frozen=True)
class Variable:
    """A feature or target: a declared column, or one that a user's view computes."""

    name: str
    label: str
    unit: str = ""
    type: Literal["number", "flag", "text"] = "number"
    log: bool = False
    """It spans decades."""

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(column.name, column.label, column.unit, column.type, column.log)

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True)
class Problem:
    target: Variable
    transform: Transform
    features: tuple[Variable, ...]
    kind_name: str
    task_name: str | None = None

    @classmethod
    def of_task(cls, name: str) -> Self:
        kind, task = TASKS[name]
        features = tuple(Variable.of(kind.columns[feature]) for feature in task.features)
        return cls(
            Variable.of(kind.columns[task.target]), task.transform, features, kind.name, name
        )

    @property
    def kind(self) -> Kind:
        return KINDS[self.kind_name]

    @property
    def task(self) -> Task | None:
        return TASKS[self.task_name][1] if self.task_name else None

    @property
    def yes_no(self) -> bool:
        return self.target.type == "flag"

    @property
    def names(self) -> list[str]:
        """The features' names, in order."""
        return [feature.name for feature in self.features]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> Self:
        features = tuple(Variable(**feature) for feature in state["features"])
        return cls(**{**state, "target": Variable(**state["target"]), "features": features})
