"""Discovering a formula. Libraries are imported only when they are needed."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sccdb.errors import UsageError
from sccdb.workspace.modelling import Modelling, check_seed, default_name
from sccdb.workspace.store import quiet

if TYPE_CHECKING:
    from sccdb.workspace.discovered import Discovered
    from sccdb.workspace.selection import Selection


class Discovery(Modelling):
    def discover(
        self,
        view: str,
        *,
        target: str | None = None,
        where: str | None = None,
        features: Sequence[str] | None = None,
        base: str | None = None,
        constants: int | None = None,
        transform: str | None = None,
        settings: Mapping[str, Any] | None = None,
        name: str | None = None,
        seed: int = 0,
        release: str | Path | None = None,
        progress: Callable[[str], None] = quiet,
    ) -> "Discovered":
        """Find a short equation for a view, score it on unseen heats, and save it as a model.

        `base` is the element whose equivalent is fitted, by default chromium. `constants` is the
        most fitted numbers that the equation may have, by default eight.
        """
        from sccdb.workspace.discovered import describe
        from sccdb.zoo.dataset import Dataset
        from sccdb.zoo.discovery.symbols import element_named
        from sccdb.zoo.discovery.trial import FormulaRecipe, discovery_of, trial
        from sccdb.zoo.folds import scoring_splits

        check_seed(seed)
        element = element_named(base) if base else None
        asked = {"base": element and element.label, "constants": constants}
        settings = {**(settings or {}), **{k: v for k, v in asked.items() if v is not None}}
        store, chosen = self._select(release, view, target, where, features, transform)
        notes = chosen.notes
        if chosen.problem.yes_no:
            raise UsageError(
                f"{chosen.problem.target.name} is a yes or no, and a formula gives a number. "
                f"For its probability, run: scc train {view}"
            )
        chosen.require_enough()
        if element and (element.name not in chosen.rows or chosen.rows[element.name].nunique() < 2):
            raise UsageError(f"{element.label} does not vary in {view}. Choose another --base.")
        if not features and (more := _other_elements(chosen, bool(element))):
            features = [*chosen.problem.names, *more]
            notes = [*notes, f"These elements join the usual features: {', '.join(more)}."]
            chosen = self._select(release, view, target, where, features, transform)[1]
        problem, rows = chosen.problem, chosen.rows
        recipe = FormulaRecipe(seed=seed, settings=settings)
        name = name or default_name(chosen, recipe, target, where, features, transform)
        model = self._train(store, chosen, recipe, name, "heat", progress)
        folds = scoring_splits(rows, Dataset.of(problem, rows), "heat", seed)
        tried = trial(recipe, problem, rows, folds, progress)
        result = describe(model, discovery_of(recipe.fit(problem, rows, False)), rows, tried)
        result.notes += notes + _left_out(model.card["left_out"])
        return result


def _left_out(counts: Mapping[str, int]) -> list[str]:
    from sccdb.zoo.card import left_out

    return [left_out(counts)] * bool(counts)


def _other_elements(chosen: "Selection", wanted: bool) -> list[str]:
    """A task lists its paper's elements, and these tests may vary others. Not the balance."""
    from sccdb.schemas.common import ELEMENTS

    problem, analyses = chosen.problem, chosen.rows.filter(ELEMENTS).astype(float)
    if chosen.view_sql or not (wanted or set(problem.names) & set(ELEMENTS)):
        return []
    balance = analyses.columns[analyses.median() > 50]
    varied = analyses.columns[analyses.nunique() > 1].difference(balance, sort=False)
    return [name for name in varied if name not in (*problem.names, problem.target.name)]
