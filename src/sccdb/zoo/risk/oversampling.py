"""SMOTE-NC, for rows that are trained on and never scored."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sccdb.physics.base import Floats
from sccdb.zoo.encoding import Encoder
from sccdb.zoo.problem import Problem

_NEIGHBOURS = 5


class Sample(NamedTuple):
    matrix: Floats
    y: Floats
    shift: float
    """How far the synthetic rows have moved the log odds of a yes."""


def nominal_columns(problem: Problem, encoder: Encoder) -> list[list[int]]:
    """For each text or yes-or-no feature, its columns in the encoder's matrix."""
    names = (feature.name for feature in problem.features if feature.type != "number")
    groups = ([i for i, t in enumerate(encoder.terms) if t.feature == name] for name in names)
    return [columns for columns in groups if columns]


def oversample(
    matrix: Floats, y: Floats, nominal: list[list[int]], ratio: float, seed: int
) -> Sample:
    """Append rows of the rarer outcome until they number `ratio` of the commoner's."""
    counts = np.bincount(y.astype(int), minlength=2)
    rare, wanted = int(counts.argmin()), round(ratio * counts.max())
    numeric = [i for i in range(matrix.shape[1]) if not any(i in group for group in nominal)]
    if wanted <= counts[rare] or counts[rare] < 2 or not numeric:
        return Sample(matrix, y, 0.0)
    from imblearn.over_sampling import SMOTE, SMOTENC

    levels = [np.unique(matrix[:, group], axis=0, return_inverse=True) for group in nominal]
    coded = np.column_stack([matrix[:, numeric], *(codes for _, codes in levels)])
    # Without a nominal column SMOTE-NC is plain SMOTE, and its class refuses to run.
    method = partial(SMOTENC, list(range(len(numeric), coded.shape[1]))) if nominal else SMOTE
    sampler = method(
        sampling_strategy={rare: wanted},
        k_neighbors=min(_NEIGHBOURS, int(counts[rare]) - 1),
        random_state=seed,
    )
    coded, labels = sampler.fit_resample(coded, y.astype(int))
    grown = np.empty((len(coded), matrix.shape[1]))
    grown[:, numeric] = coded[:, : len(numeric)]
    for i, (group, (patterns, _)) in enumerate(zip(nominal, levels, strict=True)):
        grown[:, group] = patterns[coded[:, len(numeric) + i].astype(int)]
    shift = np.log(wanted / counts[rare]) * (1 if rare else -1)
    return Sample(grown, labels.astype(float), float(shift))
