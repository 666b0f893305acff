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


def assign(groups: NDArray[Any], count: int = FOLDS, seed: int = 0) -> NDArray[np.intp]:
    """Each row's fold. Groups stay whole, and each goes in random order to the smallest fold."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of, filled = np.zeros(len(sizes), np.intp), np.zeros(count)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[group_of]


def group_splits(groups: NDArray[Any], count: int = FOLDS, seed: int = 0) -> list[Split]:
    """Training and test positions for each fold; fewer folds if there are fewer groups."""
    return by_fold(assign(groups, count, seed))


def by_fold(fold: NDArray[Any]) -> list[Split]:
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in np.unique(fold)]


def check_hold_out(hold_out: str) -> None:
    if hold_out not in get_args(HoldOut):
        raise UsageError(f"Cannot hold out {hold_out!r}. Choose {', '.join(get_args(HoldOut))}.")


def splits(data: Dataset, hold_out: str = "heat", count: int = FOLDS, seed: int = 0) -> list[Split]:
    """Folds that hold out whole heats, references or laboratories, or single rows.

    A heat that a held-out reference or laboratory shares with others is kept out of training too.
    """
    check_hold_out(hold_out)
    if hold_out == "row":
        return group_splits(np.arange(len(data)), count, seed)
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
        for train, test in group_splits(groups, count, seed)
    ]


def scoring_splits(rows: pd.DataFrame, data: Dataset, hold_out: str, seed: int) -> list[Split]:
    """The folds that scores are reported on: for heats, a release's own if the rows have them."""
    if hold_out == "heat" and FROZEN in rows:
        return by_fold(rows[FROZEN].to_numpy(int))
    return splits(data, hold_out, seed=seed)
