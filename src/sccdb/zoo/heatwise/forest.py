"""Extremely randomised trees, each grown without a fifth of the heats, and kept as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sccdb.zoo.heatwise.design import Array, Index

_FOLDS = 5
_MOST_LEAVES = 2500
_LEAF = -1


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
        state = np.random.RandomState(rng.integers(2**32))
        trees, held_out = [], np.empty((len(x), rounds))
        for predictions in held_out.T:
            fold = (rng.permutation(groups) % folds)[group]
            for out in fold == np.arange(folds)[:, None]:
                tree = ExtraTreeRegressor(
                    max_features=0.5,
                    min_samples_leaf=1 + len(x) // _MOST_LEAVES,
                    random_state=state,
                ).fit(x[~out], target[~out], weight[~out], check_input=False)
                predictions[out] = tree.predict(x[out], check_input=False)
                trees.append(tree.tree_)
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

    def predict(self, inputs: Array) -> Array:
        """A row for each test and a column for each tree."""
        x = inputs.astype(np.float32)
        node = np.tile(self.roots, len(x))
        walking = np.arange(len(node))
        while len(walking := walking[self.children[node[walking], 0] != _LEAF]):
            at = node[walking]
            right = x[walking // len(self.roots), self.feature[at]] > self.threshold[at]
            node[walking] = self.children[at, right.astype(np.intp)]
        return self.value[node].reshape(len(x), len(self.roots))
