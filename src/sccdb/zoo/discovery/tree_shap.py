"""The SHAP interaction values of shallow XGBoost trees, for all rows and leaves at once.

They equal XGBoost's `pred_interactions`, which walks every tree twice for each feature and row.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from sccdb.physics.base import Floats
from sccdb.zoo.threads import runs

_VALUES_AT_ONCE = 2**16


def _leaves(tree: dict[str, Any], features: int) -> Iterator[tuple[float, Floats]]:
    """Each leaf's value, and for each feature its limits and the share of rows that met them."""
    cover, cuts = tree["sum_hessian"], tree["split_conditions"]
    waiting = [(0, np.repeat([[-np.inf], [np.inf], [1.0]], features, axis=1))]
    while waiting:
        node, box = waiting.pop()
        if tree["left_children"][node] < 0:
            yield cuts[node], box
            continue
        feature = tree["split_indices"][node]
        for end, child in enumerate((tree["right_children"][node], tree["left_children"][node])):
            inner = box.copy()
            inner[end, feature] = (max, min)[end](box[end, feature], cuts[node])
            inner[2, feature] *= cover[child] / cover[node]
            waiting.append((child, inner))


def interactions(booster: Any, x: Floats, depth: int) -> tuple[Floats, float]:
    """A matrix for each row of `x`, which has no blanks, and the base that they are added to.

    A leaf is worth its value times a factor for each feature: whether the row meets its limits if
    the feature is known, else the share. Shapley's weights then come to an integral along the
    line from the shares to the row (Owen's formula), and a few Gauss points give it exactly.
    """
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    leaves = [leaf for tree in trees for leaf in _leaves(tree, x.shape[1])]
    value, boxes = (np.array(part) for part in zip(*leaves, strict=True))
    low, high, share = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    # XGBoost compares in single precision.
    low, high, at = (part.astype(np.float32) for part in (low, high, x[..., None]))
    points, weights = np.polynomial.legendre.leggauss((depth + 1) // 2)
    pairs, totals = np.zeros((*x.shape, x.shape[1])), np.zeros(x.shape)
    for rows in runs(len(x), _VALUES_AT_ONCE // share.size):
        step = ((low <= at[rows]) & (at[rows] < high)) - share
        for along, weight in zip((points + 1) / 2, weights / 2, strict=True):
            factors = share + along * step
            slopes = step / factors
            single = slopes * (weight * value * factors.prod(axis=1))[:, None]
            totals[rows] += single.sum(axis=2)
            pairs[rows] += single @ slopes.mT / 2
    own = np.arange(x.shape[1])
    pairs[:, own, own] += totals - pairs.sum(axis=2)
    return pairs, float(value @ share.prod(axis=0))
