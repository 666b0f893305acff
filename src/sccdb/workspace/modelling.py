"""Training, finding and using models. Libraries are imported only when they are needed."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from sccdb.atomic import staged
from sccdb.errors import DataError, UsageError
from sccdb.workspace.store import FOLDER_NAME, Store, quiet
from sccdb.zoo import folder, registry

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.workspace.predictor import Predictor, Table
    from sccdb.workspace.selection import Selection
    from sccdb.zoo.problem import Problem
    from sccdb.zoo.trained import Recipe
    from sccdb.zoo.tuning.search import Tuner

AnyModel: TypeAlias = "str | Path | Predictor"

_LISTING = ("name", "model", "view", "target", "rows", "heats")
_LISTING_SCORES = {name: f"unseen_heat_{name}" for name in ("mae", "coverage", "auc", "brier")}


def load_model(path_or_curve: str | Path) -> "Predictor":
    """A model's folder, or a published curve by name. Neither needs a workspace."""
    from sccdb.workspace.predictor import Predictor
    from sccdb.zoo.published import PUBLISHED, published_model

    if is_curve(path_or_curve):
        return Predictor(published_model(str(path_or_curve).lower()))
    if not folder.holds_model(path := Path(path_or_curve)):
        raise UsageError(
            f"{str(path_or_curve)!r} is no model's folder and no published curve "
            f"({', '.join(PUBLISHED)}). `scc models` lists the models, and `scc train` makes one."
        )
    return Predictor(folder.read(path.resolve()), path.resolve())


def is_curve(name: str | Path) -> bool:
    from sccdb.physics.curves import CURVES
    from sccdb.physics.oxidation import CAO_NAME

    return isinstance(name, str) and name.lower() in (*CURVES, CAO_NAME)


def list_models(folders: Sequence[Path] = ()) -> "pd.DataFrame":
    """These trained models, then the published curves."""
    import pandas as pd

    from sccdb.zoo.published import PUBLISHED, published_model

    entries: list[dict[str, Any]] = []
    for path in folders:
        try:
            card = folder.read_card(path)
        except DataError as error:
            entries.append({"name": path.name, "note": str(error)})
            continue
        scores = {} if card["simulated"] else card["scores"].get("heat", {})
        note = f"MAE in {card['score_unit']}" if scores else "not cross-validated"
        if "brier" in scores:
            note = f"the majority class has a Brier score of {scores['brier_of_baseline']:.3g}"
        entries.append(
            {key: card[key] for key in _LISTING}
            | {column: scores.get(key) for key, column in _LISTING_SCORES.items()}
            | {"note": "simulated rows: no accuracy to report" if card["simulated"] else note}
        )
    for card in (published_model(name).card for name in PUBLISHED):
        percentile = f"{card['percentile']}th percentile; " * bool(card["percentile"])
        note = f"{card['applies_to']}; {percentile}constants {card['standing']}"
        entries.append({key: card.get(key) for key in _LISTING} | {"note": note})
    listing = pd.DataFrame(entries, columns=[*_LISTING, *_LISTING_SCORES.values(), "note"])
    return listing.astype({"rows": "Int64", "heats": "Int64"})


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31 - 1:
        raise UsageError(f"A seed lies between 0 and {2**31 - 2}.")


def recipe_for(
    problem: "Problem",
    model: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    tuner: "Tuner | None" = None,
) -> "Recipe":
    """The model of that name for this kind of target, or the default one."""
    from sccdb.zoo.trained import Recipe

    make, check = Recipe, registry.estimator_named
    if problem.yes_no:
        from sccdb.zoo.risk.model import RiskRecipe

        make, check = RiskRecipe, registry.classifier_named
    check(name := (model or make().model).lower())
    return make(name, seed, settings or {}, tuner)


class Modelling(Store):
    def train(
        self,
        view: str,
        model: str | None = None,
        target: str | None = None,
        where: str | None = None,
        hold_out: str = "heat",
        validate: bool = True,
        features: Sequence[str] | None = None,
        name: str | None = None,
        seed: int = 0,
        *,
        transform: str | None = None,
        settings: Mapping[str, Any] | None = None,
        tune: bool = False,
        trials: int | None = None,
        cluster: str | None = None,
        release: str | Path | None = None,
        progress: Callable[[str], None] = quiet,
    ) -> "Predictor":
        """Fit a model to a view, score it on unseen heats, and save it under `models/`.

        `validate=False` skips the scores on the card; the interval is calibrated either way.
        With `release`, a version, path or URL, the rows and the folds are that release's.
        """
        from sccdb.zoo import folds

        if model and is_curve(model):
            raise UsageError(f"{model} needs no training. Run: scc predict {model} FILE")
        check_seed(seed)
        folds.check_hold_out(hold_out)
        if hold_out != "heat" and not validate:
            raise UsageError("--hold-out asks for a score, and --no-validate for none. Choose one.")
        tuner = None
        if tune or trials is not None or cluster:
            from sccdb.zoo.tuning.search import Tuner

            show, step = progress, ""

            def progress(message: str) -> None:
                nonlocal step
                show(step := message)

            def report(done: int, total: int) -> None:
                show(f"{step}: tuning, trial {done} of {total}")

            tuner = Tuner(trials, cluster, self.cache_dir / "tuning", report)
        store, chosen = self._select(release, view, target, where, features, transform)
        recipe = recipe_for(chosen.problem, model, seed, settings, tuner)
        name = name or default_name(chosen, recipe, target, where, features, transform)
        return self._train(store, chosen, recipe, name, hold_out if validate else None, progress)

    def _train(
        self,
        store: Store,
        chosen: "Selection",
        recipe: "Recipe",
        name: str,
        hold_out: str | None,
        progress: Callable[[str], None],
    ) -> "Predictor":
        """Score unless `hold_out` is None, fit and save. `chosen` loses the rows left unused."""
        from sccdb.workspace.conditions import save_imputers
        from sccdb.zoo import card, leaderboard, validation

        problem, rows, path = chosen.problem, chosen.rows, self._destination(name)
        chosen.require_enough()
        # A model that cannot learn from bounds is still scored and calibrated against them.
        levels, ways = [] if problem.yes_no else leaderboard.LEVELS, {}
        if hold_out:
            ways = validation.held_out_by_way(recipe, problem, rows, hold_out, progress, levels)
        progress("Fitting to all rows")
        trained = recipe.fit(problem, rows)
        if not trained.estimator.uses_bounds:
            chosen.leave_out(chosen.bounded, f"a bound, which {recipe.model} cannot use")
        trained.card = {
            "name": path.name,
            "view": chosen.view,
            "simulated": chosen.simulated,
            "scores": {
                way: validation.card_scores(recipe.model, problem, rows, found)
                for way, found in ways.items()
            },
            **card.describe(trained, chosen.rows),
            "tests_sha256": card.tests_digest(problem, rows),
            "tuned": recipe.tuner is not None,
            "sql": chosen.sql,
            "view_sql": chosen.view_sql,
            "sources": sorted(set(chosen.rows["source_id"])),
            "left_out": chosen.left_out,
            "notes": chosen.notes,
            "release": chosen.release,
        }
        with staged(path) as draft:
            draft.mkdir()
            save_imputers(store, problem.kind, draft / folder.IMPUTERS)
            if ways:
                held_out = rows[["record_id"]].join(ways["heat"], how="inner")
                held_out.to_parquet(draft / folder.HELD_OUT, index=False)
            folder.write(draft, trained, chosen.rows)
        return load_model(path)

    def models(self) -> "pd.DataFrame":
        """The trained models and the published curves, one a row."""
        return list_models(self.model_folders())

    def model(self, name: str | Path) -> "Predictor":
        """By its name, its folder, or its view if only one model was trained on that."""
        if isinstance(name, str) and not is_curve(name):
            if folder.holds_model(self.models_dir / name):
                return load_model(self.models_dir / name)
            alike = [path for path in self.model_folders() if path.name.startswith(f"{name}-")]
            if len(alike) > 1:
                raise UsageError(f"Which model? {', '.join(path.name for path in alike)}.")
            if alike and not folder.holds_model(Path(name)):
                return load_model(alike[0])
        return load_model(name)

    def predict(self, model: str | Path, rows: "Table", **options: Any) -> "pd.DataFrame":
        """See `Predictor.predict`."""
        return self.model(model).predict(rows, **options)

    def _predictor(self, model: AnyModel) -> "Predictor":
        return self.model(model) if isinstance(model, str | Path) else model

    def _select(self, release: str | Path | None, *request: Any) -> tuple[Store, "Selection"]:
        """The rows to learn from, and where they are kept: here, or in a release."""
        from sccdb.workspace.release import load_release
        from sccdb.workspace.selection import select

        if release is None:
            return self, select(self, *request)
        opened = load_release(self.release_named(release))
        return opened, opened.select(*request)

    def model_folders(self) -> list[Path]:
        return sorted(filter(folder.holds_model, self.models_dir.glob("[!.]*")))

    def _destination(self, name: str) -> Path:
        path = self.models_dir / name
        if not FOLDER_NAME.fullmatch(name) or is_curve(name):
            raise UsageError(
                f"A model cannot be called {name!r}. Give --name letters, digits, '-' and '_' "
                "that are not a published curve's name."
            )
        if path.exists() and not folder.holds_model(path):
            raise UsageError(f"{path} exists and is not a model. Choose another --name.")
        return path


def default_name(
    chosen: "Selection",
    recipe: "Recipe",
    target: str | None,
    where: str | None,
    features: Sequence[str] | None,
    transform: str | None,
) -> str:
    """Only the same request gets the same name, so a variant never replaces the full model."""
    unusual = recipe.model if recipe.model != recipe_for(chosen.problem).model else None
    parts = [chosen.view, target, unusual]
    choices: list[Any] = [where, features and list(features), transform, recipe.settings]
    choices += [recipe.tuner and ["tuned"], *([chosen.release["sha256"]] if chosen.release else [])]
    if any(choices):
        parts.append(hashlib.sha256(repr([c or None for c in choices]).encode()).hexdigest()[:6])
    return re.sub(r"[^\w.-]+", "_", "-".join(part for part in parts if isinstance(part, str)))
