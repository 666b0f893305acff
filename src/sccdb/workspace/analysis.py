"""Assessing a crack, and comparing and explaining models. Libraries load only when needed."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sccdb.errors import DataError, UsageError
from sccdb.workspace.modelling import AnyModel, Modelling
from sccdb.workspace.store import quiet

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.workspace.explanation import Sweep
    from sccdb.workspace.predictor import Predictor, Table
    from sccdb.workspace.results import Assessment, Comparison, ModelExplanation


def _listed(given: str | Sequence[Any]) -> Sequence[Any]:
    return [given] if isinstance(given, str) else given


class Analysis(Modelling):
    def assess(
        self,
        model: AnyModel,
        table: "Table",
        *,
        start: str | float | None = None,
        limit: str | float | None = None,
        threshold: str | float | None = None,
        quantiles: Sequence[float] = (),
        **reading: Any,
    ) -> "Assessment":
        """Grow a crack through a table of K against depth, by default from end to end.

        `start`, `limit` and `threshold` are text with a unit, or numbers in mm and MPa√m.
        `sheet`, `columns`, `units` and `constants` are as for `predict`.
        """
        from sccdb.workspace.assessment import assess

        return assess(self._predictor(model), table, start, limit, threshold, quantiles, **reading)

    def compare(
        self,
        view: str,
        models: str | Sequence[str] = (),
        *,
        target: str | None = None,
        where: str | None = None,
        features: Sequence[str] | None = None,
        hold_out: str = "heat",
        seed: int = 0,
        imputers: bool = False,
        release: str | Path | None = None,
        progress: Callable[[str], None] = quiet,
    ) -> "Comparison":
        """Score models, or "all", and the published curves on the same folds. Nothing is saved.

        With `imputers`, score the classifiers' imputers in their place.
        """
        from sccdb.workspace.comparison import compare
        from sccdb.zoo.folds import check_hold_out

        check_hold_out(hold_out)
        store, chosen = self._select(release, view, target, where, features)
        return compare(store, chosen, _listed(models), hold_out, seed, progress, imputers)

    def held_out(self, model: AnyModel) -> "Comparison | None":
        """How a trained model did on unseen heats, with no retraining. None if never scored."""
        from sccdb.workspace.comparison import of_card

        return of_card(self._predictor(model))

    def explain(
        self,
        model: AnyModel,
        *,
        parts: str | Sequence[str] = (),
        cohorts: str | Sequence[str] = (),
        sweeps: "str | Sequence[Sweep]" = (),
        record: str | None = None,
        constants: Mapping[str, object] | None = None,
        view: str | None = None,
        seed: int = 0,
        progress: Callable[[str], None] = quiet,
    ) -> "ModelExplanation":
        """Explain a trained model on its training rows, or a published curve on those of `view`.

        `cohorts` are SQL conditions. A sweep is a column, or a list of one or two, each a name or
        (name, low, high). Sweeps start from `record`, or a typical test, changed by `constants`.
        """
        from sccdb.workspace.explanation import Request, explainer_of

        found = self._predictor(model)
        if found.path and view:
            raise UsageError(f"{found.name} is explained on its training rows. Leave out --view.")
        rows, simulated = (
            (found.training_rows(), found.simulated) if found.path else self._inside(found, view)
        )
        lists = _listed(parts), _listed(cohorts), _listed(sweeps)
        asked = Request(*lists, record, constants or {}, seed)
        return explainer_of(found)(found, rows, simulated, asked).run(progress)

    def _inside(self, curve: "Predictor", view: str | None) -> tuple["pd.DataFrame", bool]:
        """A published curve has no rows of its own, so it borrows the tests in its domain."""
        from sccdb.workspace.selection import select

        view = (
            view
            or curve.problem.task_name
            or ("pwscc" if curve.core.family == "nickel" else "igscc")
        )
        chosen = select(self, view, curve.problem.target.name)
        answer = curve.core.predict(chosen.rows)
        rows = chosen.rows[answer["in_domain"] & (answer[curve.problem.target.name] > 0)]
        if len(rows) < 2:
            raise DataError(
                f"{view} has {len(rows)} tests in the domain of {curve.name}, too few. "
                "Name another view with --view."
            )
        return rows, chosen.simulated
