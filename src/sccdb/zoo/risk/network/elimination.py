"""Exact inference for many tests and many versions of the tables at once.

pyAgrum answers one question at a time, which is too slow to score an arc or to resample.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sccdb.physics.base import Floats

Parents = Mapping[str, tuple[str, ...]]


def posterior(
    parents: Parents,
    tables: Mapping[str, Floats],
    likelihoods: Mapping[str, Floats],
    asked: Sequence[str],
) -> Floats:
    """The joint distribution of `asked`, by variable elimination. Leading axes broadcast."""
    number = {name: i for i, name in enumerate(parents)}
    sizes = [tables[name].shape[-1] for name in parents]
    factors = [(tables[n], [number[name] for name in (*parents[n], n)]) for n in parents]
    factors += [(values, [number[name]]) for name, values in likelihoods.items()]
    # With the long, leading axes innermost in memory, einsum runs several times as fast.
    factors = [(np.asfortranarray(values, float), axes) for values, axes in factors]

    def around(node: int) -> list[int]:
        return sorted({other for _, axes in factors if node in axes for other in axes} - {node})

    left = [number[name] for name in parents if name not in asked]
    while left:
        node = min(left, key=lambda node: math.prod(sizes[other] for other in around(node)))
        left.remove(node)
        kept = around(node)
        summed = _product([factor for factor in factors if node in factor[1]], kept)
        factors = [*(factor for factor in factors if node not in factor[1]), (summed, kept)]
    joint = _product(factors, [number[name] for name in asked])
    return joint / joint.sum(axis=tuple(range(-len(asked), 0)), keepdims=True)


def _product(factors: list[tuple[Floats, list[int]]], kept: list[int]) -> Floats:
    operands: list[Any] = [part for values, axes in factors for part in (values, [..., *axes])]
    operands.append([..., *kept])
    return np.einsum(*operands, order="F")


def each_yes(joint: Floats, count: int) -> Floats:
    """From the joint of `count` yes-or-no nodes, the log odds of each, along the last axis."""
    axes = range(-count, 0)
    margins = (joint.sum(axis=tuple(a for a in axes if a != axis)) for axis in axes)
    return np.stack([np.log(margin[..., 1] / margin[..., 0]) for margin in margins], axis=-1)
