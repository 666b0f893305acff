"""What the analyses return. `sccdb.web.export` draws and saves them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from sccdb.physics.base import Floats, Range
from sccdb.zoo.explain.shapley import Contributions
from sccdb.zoo.problem import Problem, Variable

ALL = "all tests"
SIMULATED = "SIMULATED DATA: this shows the method, and says nothing of real metal."


def percent(share: float) -> str:
    """A small risk is never shown as none, nor a large one as certain."""
    if 1e-9 < share < 0.005 or 0.995 <= share < 1 - 1e-9:
        return "<1" if share < 0.5 else ">99"
    return f"{100 * share:.0f}"


@dataclass(kw_only=True, eq=False)
class Result:
    subject: str
    """The model or the view."""
    simulated: bool
    """It rests on simulated rows, and so says nothing of real metal."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict, repr=False)
    """Text to save beside the tables, by file name."""

    def add(self, name: str, table: pd.DataFrame) -> None:
        """A table may travel alone, so each one says if it is simulated."""
        self.tables[name] = table.assign(simulated=True) if self.simulated else table


@dataclass(kw_only=True, eq=False)
class Inferred(Result):
    """A network's answer to one set of evidence, with any scenarios and map asked for."""

    evidence: dict[str, Range | str] = field(repr=False)
    """As it was understood, in the stored units."""
    given: dict[str, str]
    """The same in words."""
    variables: dict[str, Variable] = field(repr=False)
    outcomes: list[str]
    """Those that the evidence leaves open."""
    backward: bool
    """The evidence includes an outcome."""
    real_tests_near: int
    simulated_tests_near: int
    iso: str
    """Against the ISO 15156-3 limits, or empty where they do not apply."""
    reason: str
    """Why the evidence is outside the model's domain, if it is."""
    doubts: list[str]
    """Those of the notes that say that the network has not proved itself."""
    varied: list[str] = field(default_factory=list, repr=False)
    """The conditions in which the scenarios differ from the evidence."""
    map_axes: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def answer(self) -> pd.DataFrame:
        """For each open outcome, its probability and 95% interval, and the tests near."""
        return self.tables["answer"]

    @property
    def in_domain(self) -> bool:
        return not self.reason


@dataclass(kw_only=True, eq=False)
class Assessment(Result):
    start_mm: float
    limit_mm: float

    @property
    def lives(self) -> pd.DataFrame:
        """For each quantile, the time to the limit or the depth of arrest."""
        return self.tables["lives"]

    @property
    def path(self) -> pd.DataFrame:
        """Depth against time, for each quantile."""
        return self.tables["path"]


@dataclass(kw_only=True, eq=False)
class Comparison(Result):
    problem: Problem = field(repr=False)
    hold_out: str
    scale: str
    """The scale of the scores, in words."""

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.tables["leaderboard"]


@dataclass(kw_only=True, eq=False)
class ModelExplanation(Result):
    problem: Problem = field(repr=False)
    scale: str
    """The scale of contributions and changes, in words."""
    unscale: Callable[[Floats], Floats] = field(repr=False)
    """From that scale to the target's unit."""
    test: str
    """The test that the waterfall, sweeps, stepwise table and relative importance start from."""
    start: dict[str, object] = field(default_factory=dict, repr=False)
    """That test's features."""
    variables: dict[str, Variable] = field(repr=False)
    """The features, the target and whatever else is swept."""
    cohorts: dict[str, Contributions] = field(default_factory=dict, repr=False)
    """SHAP values by cohort, starting with `ALL`."""
    waterfall: Contributions | None = field(default=None, repr=False)
    sweeps: dict[tuple[str, ...], pd.DataFrame] = field(default_factory=dict, repr=False)
