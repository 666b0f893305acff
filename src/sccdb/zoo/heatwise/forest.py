"""Extremely randomised trees, each grown without a fifth of the heats, and kept as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sccdb.zoo.heatwise.design import Array, Index
from sccdb.zoo.threads import runs, side_by_side

_FOLDS = 5
_MOST_LEAVES = 2500
_LEAF = -1
_TREE_SEEDS = 2**31 - 1
# Walks, each of one row down one tree, go together in numbers that stay in the processor's cache.
_ROWS_AT_ONCE, _WALKS_AT_ONCE = 2**13, 2**15
_STEPS_AT_ONCE = 4


@dataclass(frozen=True)
class Forest:
    """The nodes of all the trees, end to end."""

    roots: Index
    children: Index
    feature: Index
    threshold: Array
    value: Array

    @classmethod
    def grow(
        cls,
        inputs: Array,
        target: Array,
        weight: Array,
        group: Index,
        rounds: int,
        rng: np.random.Generator,
    ) -> tuple[Self, Array]:
        """The forest, and each test's predictions by the trees that never saw its group."""
        # Predicting needs only the arrays, and scikit-learn takes a second to import.
        from sklearn.tree import ExtraTreeRegressor

        # The last column is never split on. It lets a tree grow where no input varies.
        x = np.ascontiguousarray(np.pad(inputs, [(0, 0), (0, 1)]), dtype=np.float32)
        groups = group.max() + 1
        folds = min(_FOLDS, groups)
        seed, held_out = rng.integers(2**32), np.empty((len(x), rounds))
        fold_by_round = [(rng.permutation(groups) % folds)[group] for _ in range(rounds)]

        def grow_round(number: int) -> list[Any]:
            # Each tree draws one seed from a single stream, whichever thread grows it.
            state, grown = np.random.RandomState(seed), []
            state.randint(_TREE_SEEDS, size=number * folds)
            for out in fold_by_round[number] == np.arange(folds)[:, None]:
                tree = ExtraTreeRegressor(
                    max_features=0.5,
                    min_samples_leaf=1 + len(x) // _MOST_LEAVES,
                    random_state=state,
                ).fit(x[~out], target[~out], weight[~out], check_input=False)
                held_out[out, number] = tree.predict(x[out], check_input=False)
                grown.append(tree.tree_)
            return grown

        def grow_rounds(some: slice) -> list[Any]:
            return [tree for number in range(rounds)[some] for tree in grow_round(number)]

        batches = side_by_side(grow_rounds, runs(rounds, _ROWS_AT_ONCE // len(x)))
        trees = [tree for batch in batches for tree in batch]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.column_stack([t.children_left, t.children_right]) for t in trees]
        forest = cls(
            roots,
            np.vstack(
                [np.where(c < 0, _LEAF, c + r) for c, r in zip(children, roots, strict=True)]
            ),
            np.concatenate([tree.feature for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value.ravel() for tree in trees]),
        )
        return forest, held_out

    @cached_property
    def _steps(self) -> tuple[Index, Index]:
        """Each node's feature, and all the children in a line. A leaf leads to itself."""
        leaf, own = self.children == _LEAF, np.arange(len(self.children))[:, None]
        return np.maximum(self.feature, 0), np.where(leaf, own, self.children).ravel()

    def predict(self, inputs: Array) -> Array:
        """A row for each test and a column for each tree."""
        x = np.ascontiguousarray(inputs, dtype=np.float32).astype(float)
        answers = np.empty((len(self.roots), len(x)))
        if not x.shape[1]:
            x = np.zeros((len(x), 1))  # the column that `grow` adds

        def fill(part: tuple[slice, slice]) -> None:
            answers[part] = self.value[self._leaves(self.roots[part[0]], x[part[1]])]

        trees = runs(len(self.roots), _WALKS_AT_ONCE // np.clip(len(x), 1, _ROWS_AT_ONCE))
        side_by_side(fill, [(some, rows) for rows in runs(len(x), _ROWS_AT_ONCE) for some in trees])
        return answers.T

    def _leaves(self, roots: Index, x: Array) -> Index:
        feature, children = self._steps
        node, row = np.repeat(roots, len(x)), np.tile(np.arange(len(x)) * x.shape[1], len(roots))
        leaves, walking = node.copy(), np.arange(len(node))
        while len(walking):
            for _ in range(_STEPS_AT_ONCE):
                right = x.take(row + feature.take(node)) > self.threshold.take(node)
                node = children.take(2 * node + right)
            leaves[walking] = node
            going = np.flatnonzero(children.take(2 * node) != node)
            node, row, walking = node.take(going), row.take(going), walking.take(going)
        return leaves.reshape(len(roots), len(x))
