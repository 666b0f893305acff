"""Candidates for the same test entered twice: near neighbours in conditions and result.

Each source is searched alone, and each pair of sources together, so the pairs do not depend on
the order in which sources came, and a new source leaves the other pairs as they were.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

_NEIGHBOURS = 6
_REACH = 1.001
# Far enough that no true twin matches, near enough that chance matches stay as likely.
_DECOY_SHIFT = 4.0
_UNKNOWN = -1e7
# Measuring the distances of this many pairs with like results is quicker than importing a tree.
_FEW_PAIRS = 1_000_000
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)

Pairs = tuple[np.ndarray, np.ndarray]


@dataclass
class Points:
    """One source's tests. Coordinates are in units of tolerance."""

    name: str
    ids: np.ndarray
    axes: np.ndarray
    """The defining conditions, then the result."""
    screens: np.ndarray
    """Further coordinates, on which twins agree unless one is NaN."""
    heats: np.ndarray | None = None
    papers: np.ndarray | None = None
    """Given, with `heats`, for a source that is new."""

    def __post_init__(self) -> None:
        self.axes = np.nan_to_num(self.axes, nan=_UNKNOWN)

    def spread(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The axes, a little apart: identical points would make one huge leaf of a tree."""
        noise = pd.util.hash_array(self.ids[rows])[:, None] * np.resize(_MIXERS, self.axes.shape[1])
        return self.axes[rows] + noise * (1e-4 / 2**64)


def candidates(new: list[Points], old: list[Points]) -> pd.DataFrame:
    """Pairs (a, b, decoy) of ids that are within 1 on every axis, and have a test of `new`.

    Decoy pairs are sought with the result shifted, so their number shows how many pairs chance
    alone would give.
    """
    found = [pd.DataFrame(np.empty(0, [("a", np.uint64), ("b", np.uint64), ("decoy", bool)]))]
    for number, source in enumerate(new):
        searches = [(source, source, _within(source))]
        for other in (*new[:number], *old):
            small, large = sorted((source, other), key=lambda s: (len(s.ids), s.name))
            searches.append((small, large, _between(small, large)))
        for first, second, search in searches:
            for decoy, (a, b) in search:
                for ours, theirs in zip(first.screens.T, second.screens.T, strict=True):
                    agree = ~(np.abs(ours[a] - theirs[b]) > _REACH)
                    a, b = a[agree], b[agree]
                if len(a):
                    low, high = np.sort([first.ids[a], second.ids[b]], axis=0)
                    found.append(pd.DataFrame({"a": low, "b": high, "decoy": decoy}))
    return pd.concat(found).drop_duplicates()


def _within(source: Points) -> Iterator[tuple[bool, Pairs]]:
    heats, papers, points = source.heats, source.papers, source.spread()
    assert heats is not None and papers is not None
    # One paper does not give one test under two heats.
    a, b = next(_neighbours(np.column_stack([pd.factorize(heats)[0] * 1e3, points])))
    yield False, (a[a != b], b[a != b])
    if (papers != papers[0]).any():
        for decoy, (a, b) in zip((False, True), _neighbours(points), strict=True):
            apart = papers[a] != papers[b]
            yield decoy, (a[apart], b[apart])


def _between(small: Points, large: Points) -> Iterator[tuple[bool, Pairs]]:
    sought = small.spread()
    rows = _in_reach(np.concatenate([sought, _shifted(sought)]), large.axes)
    if len(rows):
        found = _neighbours(large.spread(rows), sought)
        yield from ((d, (a, rows[b])) for d, (a, b) in zip((False, True), found, strict=True))


def _shifted(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points[:, :-1], points[:, -1] + _DECOY_SHIFT])


def _in_reach(sought: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The points that share a cell of a coarse grid with the surroundings of any that is sought."""
    reach, count = _REACH + 1e-3, points.shape[1]

    def cells(coordinates: np.ndarray) -> np.ndarray:
        return np.floor(coordinates / (2 * reach)).astype(np.int64) @ (8191 ** np.arange(count))

    corners = [cells(sought + corner) for corner in product((-reach, reach), repeat=count)]
    return np.flatnonzero(pd.Index(cells(points)).isin(pd.unique(np.concatenate(corners))))


def _neighbours(points: np.ndarray, sought: np.ndarray | None = None) -> Iterator[Pairs]:
    """Rows of `sought` (by default, of `points`) and of their nearest `points`; then of decoys."""
    sought = points if sought is None else sought
    order, tree = np.argsort(points[:, -1]), cache(partial(_by_tree, points))
    results = points[order, -1]
    for at in (sought, _shifted(sought)):
        first, last = (np.searchsorted(results, at[:, -1] + side) for side in (-_REACH, _REACH))
        if (counts := last - first).sum() > _FEW_PAIRS:
            yield tree()(at)
            continue
        a = np.repeat(np.arange(len(at)), counts)
        b = order[np.arange(len(a)) - np.repeat(counts.cumsum() - last, counts)]
        yield _closest(a, b, np.abs(at[a] - points[b]).max(axis=1))


def _closest(a: np.ndarray, b: np.ndarray, distance: np.ndarray) -> Pairs:
    near = np.flatnonzero(distance < _REACH)
    near = near[np.lexsort((distance[near], a[near]))]
    near = near[np.arange(len(near)) - np.searchsorted(a[near], a[near]) < _NEIGHBOURS]
    return a[near], b[near]


def _by_tree(points: np.ndarray) -> Callable[[np.ndarray], Pairs]:
    from scipy.spatial import KDTree

    tree = KDTree(points, balanced_tree=False, compact_nodes=False)

    def nearest(sought: np.ndarray) -> Pairs:
        # In the tree's own order, one search follows the path of the last.
        order = tree.indices if len(sought) == len(points) else np.arange(len(sought))
        _, near = tree.query(
            sought[order], _NEIGHBOURS, p=np.inf, distance_upper_bound=_REACH, workers=-1
        )
        hit = near < len(points)
        return np.repeat(order, hit.sum(axis=1)), near[hit]

    return nearest
