"""Splits of the rows into a part to train on and a part to test on."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sccdb.errors import DataError, UsageError
from sccdb.zoo.dataset import Dataset, Labels

HoldOut = Literal["heat", "reference", "laboratory", "row"]
Split = tuple[NDArray[np.intp], NDArray[np.intp]]

FOLDS = 5
FROZEN = "frozen_fold"
"""The column in which rows taken from a release carry their fold."""
# A group with this share of a class is placed early, while the others can still even it out.
_LARGE_SHARE = 0.05


def assign(
    groups: NDArray[Any], count: int = FOLDS, seed: int = 0, classes: NDArray[Any] | None = None
) -> NDArray[np.intp]:
    """Each row's fold. Groups stay whole, and each goes in random order to the smallest fold.

    With each row's class, a group goes to the fold with the least share of its own classes.
    """
    group_of = np.unique(groups, return_inverse=True)[1]
    class_of = np.zeros_like(group_of) if classes is None else pd.factorize(classes)[0]
    sizes = np.zeros((group_of.max(initial=-1) + 1, class_of.max(initial=0) + 1))
    np.add.at(sizes, (group_of, class_of), 1)
    order = np.random.default_rng(seed).permutation(len(sizes))
    if classes is not None:
        sizes /= sizes.sum(axis=0)
        order = order[np.argsort(sizes[order].max(axis=1) < _LARGE_SHARE, kind="stable")]
    fold_of, filled = np.zeros(len(sizes), np.intp), np.zeros((count, sizes.shape[1]))
    for group in order:
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ sizes[group]))[0]
        filled[fold_of[group]] += sizes[group]
    return fold_of[group_of]


def group_splits(
    groups: NDArray[Any], count: int = FOLDS, seed: int = 0, classes: NDArray[Any] | None = None
) -> list[Split]:
    """Training and test positions for each fold; fewer folds if there are fewer groups."""
    return by_fold(assign(groups, count, seed, classes))


def by_fold(fold: NDArray[Any]) -> list[Split]:
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in np.unique(fold)]


def check_hold_out(hold_out: str) -> None:
    if hold_out not in get_args(HoldOut):
        raise UsageError(f"Cannot hold out {hold_out!r}. Choose {', '.join(get_args(HoldOut))}.")


def splits(data: Dataset, hold_out: str = "heat", count: int = FOLDS, seed: int = 0) -> list[Split]:
    """Folds that hold out whole heats, references or laboratories, or single rows.

    A heat that a held-out reference or laboratory shares with others is kept out of training too.
    A yes-or-no target is spread as evenly over the folds as whole groups allow.
    """
    check_hold_out(hold_out)
    classes = data.value if data.problem.yes_no else None
    if hold_out == "row":
        return group_splits(np.arange(len(data)), count, seed, classes)
    groups: Labels = data.fold_group if hold_out == "heat" else getattr(data, hold_out)
    if blank := int((groups == "").sum()):
        raise DataError(
            f"{blank} of {len(data)} rows name no {hold_out}, so it cannot be held out. "
            f'Select the others with --where "{hold_out} IS NOT NULL", or hold out heats.'
        )
    if len(set(groups)) < 2:
        raise DataError(f"All rows have the same {hold_out}, so none can be held out.")
    heats = np.unique(data.fold_group, return_inverse=True)[1]
    return [
        (train[~np.isin(heats[train], heats[test])], test)
        for train, test in group_splits(groups, count, seed, classes)
    ]


def scoring_splits(rows: pd.DataFrame, data: Dataset, hold_out: str, seed: int) -> list[Split]:
    """The folds that scores are reported on: for heats, a release's own if the rows have them."""
    if hold_out == "heat" and FROZEN in rows:
        return by_fold(rows[FROZEN].to_numpy(int))
    return splits(data, hold_out, seed=seed)
