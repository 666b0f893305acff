"""SHAP values and their interactions: the model's own if it has them, else by sampling."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.explain.subject import Subject, answered

BACKGROUND_ROWS = 16
SAMPLED_COALITIONS = 96
PAIRED_FEATURES = 6
"""Without a native route, interactions are found among this many leading features."""


@dataclass(frozen=True, eq=False)
class Contributions:
    """For each row, `base` plus its values is the prediction on the modelling scale."""

    x: pd.DataFrame
    values: pd.DataFrame
    base: float
    method: str

    @property
    def importance(self) -> pd.Series:
        """Mean absolute contribution, largest first."""
        return self.values.abs().mean().sort_values(ascending=False, kind="stable")

    def of(self, rows: pd.Index) -> "Contributions":
        return Contributions(self.x.loc[rows], self.values.loc[rows], self.base, self.method)


class _Mixer:
    """Rows as integer codes, so that text and blanks can be mixed between rows like numbers."""

    def __init__(self, subject: Subject, x: pd.DataFrame, population: pd.DataFrame) -> None:
        # Evenly spread over the predictions, a few rows have nearly the mean of them all.
        ranked = np.argsort(subject.predict(population), kind="stable")
        parts = np.array_split(ranked, min(BACKGROUND_ROWS, len(ranked)))
        both = pd.concat([x, population.iloc[[part[len(part) // 2] for part in parts]]])
        coded = {name: pd.factorize(both[name], use_na_sentinel=False) for name in both}
        codes = np.column_stack([codes for codes, _ in coded.values()])
        self.rows, self.background = codes[: len(x)], codes[len(x) :]
        self.levels = {name: levels for name, (_, levels) in coded.items()}
        self.subject = subject

    def predict(self, codes: np.ndarray) -> Floats:
        distinct, which = np.unique(codes.astype(int), axis=0, return_inverse=True)
        columns = zip(self.levels.items(), distinct.T, strict=True)
        x = pd.DataFrame({name: levels[column] for (name, levels), column in columns})
        return answered(self.subject.predict(x))[which.ravel()]


def contributions(
    subject: Subject, x: pd.DataFrame, population: pd.DataFrame, seed: int = 0
) -> Contributions:
    """Of the rows `x`. Sampled values are measured from the mean prediction for `population`."""
    native = subject.contributions(x)
    if native is not None:
        values, base, method = native[:, :-1], native[0, -1], "the model's own exact values"
    else:
        import shap

        mixer = _Mixer(subject, x, population)
        explainer = shap.KernelExplainer(mixer.predict, mixer.background)
        with _seeded(seed):
            samples = 2 * x.shape[1] + SAMPLED_COALITIONS
            values = explainer.shap_values(mixer.rows, nsamples=samples, l1_reg=False, silent=True)
        base = explainer.expected_value
        method = f"Kernel SHAP against {len(mixer.background)} background tests"
    return Contributions(x, pd.DataFrame(values, x.index, x.columns), float(base), method)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """shap draws from NumPy's global generator, which belongs to the caller."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def interactions(
    subject: Subject, x: pd.DataFrame, cohorts: dict[str, pd.Index], ranked: dict[str, list[str]]
) -> pd.DataFrame:
    """Each pair's mean absolute interaction in each cohort of `x`, the strongest first."""
    needed = x.loc[np.unique(np.concatenate(list(cohorts.values())))]
    native, entries = subject.interactions(needed), []
    for cohort, index in cohorts.items():
        if native is None:
            names = ranked[cohort][:PAIRED_FEATURES]
            pairs = _exact_pairs(_Mixer(subject, x.loc[index], x), names)
        else:
            # The libraries give half of an interaction to each of its two features.
            names, pairs = list(x.columns), 2 * native[needed.index.get_indexer(index)]
        strength = np.abs(pairs).mean(axis=0)
        couples = itertools.combinations(range(len(names)), 2)
        entries += [
            (cohort, len(index), names[i], names[j], strength[i, j])
            for i, j in sorted(couples, key=lambda couple: -strength[couple])
        ]
    return pd.DataFrame(entries, columns=["cohort", "tests", "feature", "other", "interaction"])


def _exact_pairs(mixer: _Mixer, names: list[str]) -> Floats:
    """The Shapley interaction index over every coalition, with all other features as one player."""
    player = np.array([names.index(n) if n in names else len(names) for n in mixer.levels])
    players = int(player.max()) + 1
    coalitions = np.arange(2**players)
    present = (coalitions[:, None] >> player & 1).astype(bool)[:, None, :]
    mixed = (np.where(present, row, mixer.background).reshape(-1, len(row)) for row in mixer.rows)
    worth = np.array([mixer.predict(m).reshape(len(coalitions), -1).mean(axis=1) for m in mixed])
    pairs = np.zeros((len(worth), len(names), len(names)))
    for i, j in itertools.combinations(range(len(names)), 2):
        a, b = 1 << i, 1 << j
        rest = coalitions[coalitions & (a | b) == 0]
        weight = [1 / ((players - 1) * math.comb(players - 2, int(s).bit_count())) for s in rest]
        joint = worth[:, rest | a | b] - worth[:, rest | a] - worth[:, rest | b] + worth[:, rest]
        pairs[:, i, j] = pairs[:, j, i] = joint @ weight
    return pairs
