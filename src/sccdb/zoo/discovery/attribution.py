"""What boosted trees say of the symbols: which matter, how, and which tests stand apart."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sccdb.physics.base import Floats, Mask
from sccdb.zoo.dataset import Labels
from sccdb.zoo.discovery.tree_shap import interactions
from sccdb.zoo.folds import by_fold, group_splits

SIGMAS = 3
_COMMON = {"colsample_bynode": 0.5, "max_bin": 32, "nthread": 1, "base_score": 0.0}
# Ranking symbols takes many rough fits; screening and SHAP values take a few close ones.
_ROUGH = {"max_depth": 3, "learning_rate": 0.4}, 15
_CLOSE = {"max_depth": 5, "learning_rate": 0.35}, 28
_CLOSEST = {"max_depth": 4, "learning_rate": 0.2}, 70
_SELECTION_FOLDS, _SCREENING_FOLDS = 3, 5
_EXPLAINED_ROWS = 200
_MOST_KEPT, _FEWEST_SPARE = 10, 4


@dataclass(frozen=True, eq=False)
class Shap:
    names: list[str]
    rows: np.ndarray
    interactions: Floats
    """For each row a symmetric matrix, whose sum and `base` add up to the prediction."""
    base: float

    def total(self, name: str) -> Floats:
        return self.interactions[:, self.names.index(name)].sum(axis=1)

    def pure(self, name: str) -> Floats:
        """What is left of its SHAP value without any interaction."""
        place = self.names.index(name)
        return self.interactions[:, place, place]

    def joint(self, first: str, second: str) -> Floats:
        """Both pure values, and the interaction of the two."""
        places = [self.names.index(first), self.names.index(second)]
        return self.interactions[:, places][:, :, places].sum(axis=(1, 2))


@dataclass(frozen=True)
class Step:
    names: tuple[str, ...]
    rmse: float
    """On held-out heats."""


class _Trees:
    def __init__(self, x: Floats, y: Floats, recipe: tuple[dict, int], seed: int) -> None:
        # Imported here, so that a saved formula answers without it.
        import xgboost

        self.matrix = partial(xgboost.DMatrix, nthread=1)
        self.centre, self.size = float(y.mean()), float(y.std()) or 1.0
        matrix = self.matrix(x, (y - self.centre) / self.size)
        self.booster = xgboost.train({**_COMMON, **recipe[0], "seed": seed}, matrix, recipe[1])

    def answer(self, x: Floats, **what: Any) -> Floats:
        """Measured from `centre`."""
        return self.size * self.booster.predict(self.matrix(x), **what).astype(float)


@dataclass(frozen=True, eq=False)
class Boosting:
    symbols: Mapping[str, Floats]
    y: Floats
    seed: int

    def _matrix(self, names: Sequence[str]) -> Floats:
        return np.column_stack([self.symbols[name] for name in names])

    def eliminate(self, heats: Labels, lines: Floats, keep: Collection[str]) -> list[Step]:
        """Backward selection: drop the symbol of least mean |SHAP|, or several of many, and refit.

        The trees start from a straight-line fit to `lines`, the kinetic law. Trees cannot extend
        that law to a new heat's temperature, and their error there would drown all else.
        """
        folds = [
            (train, test, self.y - lines @ np.linalg.lstsq(lines[train], self.y[train])[0])
            for train, test in group_splits(heats, _SELECTION_FOLDS, self.seed)
        ]
        names, steps = list(self.symbols), []
        # Trees on few heats are a blunt judge, so they leave some symbols for the later tests.
        fewest = len(set(keep) & set(names)) + _FEWEST_SPARE
        while True:
            x, squares, importance = self._matrix(names), 0.0, np.zeros(len(names))
            for train, test, rest in folds:
                trees = _Trees(x[train], rest[train], _ROUGH, self.seed)
                parts = trees.answer(x[test], pred_contribs=True)
                squares += np.sum((rest[test] - trees.centre - parts.sum(axis=1)) ** 2)
                importance += np.abs(parts[:, :-1]).sum(axis=0)
            steps.append(Step(tuple(names), float(np.sqrt(squares / len(x)))))
            if len(names) <= fewest:
                return steps
            spare = [
                names[i] for i in np.argsort(importance, kind="stable") if names[i] not in keep
            ]
            names = [name for name in names if name not in spare[: max(len(spare) // 4, 1)]]

    def screen(self, names: Sequence[str]) -> tuple[Floats, Mask]:
        """Each row's error when it is held out but its heat is not, and those beyond 3σ."""
        x, errors = self._matrix(names), np.empty(len(self.y))
        turn = np.argsort(np.random.default_rng(self.seed).permutation(len(x)))
        for train, test in by_fold(turn % _SCREENING_FOLDS):
            trees = _Trees(x[train], self.y[train], _CLOSE, self.seed)
            errors[test] = self.y[test] - trees.centre - trees.answer(x[test])
        return errors, np.abs(errors - errors.mean()) > SIGMAS * errors.std()

    def explain(self, names: list[str], usable: Mask, lines: Mapping[str, Floats]) -> Shap:
        """Trees fitted to the usable rows, and explained on a random sample of them.

        They start from a straight line in each of `lines`, which adds to that symbol's pure value.
        """
        x, train = self._matrix(names), np.flatnonzero(usable)
        rows = np.sort(np.random.default_rng(self.seed).permutation(train)[:_EXPLAINED_ROWS])
        straight = np.zeros_like(x)
        for name, values in lines.items():
            straight[:, names.index(name)] = values - values[train].mean()
        straight *= np.linalg.lstsq(straight[train], self.y[train])[0]
        trees = _Trees(x[train], (self.y - straight.sum(axis=1))[train], _CLOSEST, self.seed)
        pairs, base = interactions(trees.booster, x[rows], int(_CLOSEST[0]["max_depth"]))
        whole = trees.size * pairs + straight[rows, None] * np.eye(len(names))
        return Shap(names, rows, whole, trees.centre + trees.size * base)


def best_step(steps: Sequence[Step]) -> Step:
    """The least error, among the sets that are small enough to expand."""
    allowed = [step for step in steps[:-1] if len(step.names) <= _MOST_KEPT]
    return min([steps[-1], *allowed], key=lambda step: step.rmse)
