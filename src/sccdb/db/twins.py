"""Candidates for the same test entered twice: near neighbours in conditions and result.

A test's key sorts it by the cell of a grid that its conditions fall in, then by its result. Its
neighbours therefore stand beside it in that order, or beside the same place in an adjacent cell.

Each source is searched alone, and each pair of sources together, so the pairs do not depend on
the order in which sources came, and a new source leaves the other pairs as they were.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from sccdb import cores

UNKNOWN = -8000
"""The coordinate of a condition that is not given, beyond that of any that is."""

_REACH = 1.001
# Where tests crowd together, each is compared with so many results on either side in a cell: its
# share of the comparisons, within these bounds.
_COMPARISONS, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 1_000_000, 4, 100
# Far enough that no true twin matches, near enough that chance matches stay as likely.
_DECOY_SHIFT = 4
# A key counts 1,024 steps to a tolerance of the result, within a cell of 2^24 steps.
_STEPS, _CELL, _CELLS_ACROSS = 1 << 10, 1 << 24, 4099
_REACH_STEPS = int(_REACH * _STEPS) + 2
_STRETCH_BITS = 11
_BLOCK_ROWS = 8192

Pairs = tuple[np.ndarray, np.ndarray]
Found = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The ids of pairs, and whether each is a decoy."""


@dataclass
class Points:
    """One source's tests. Coordinates, which have a row each, are in units of tolerance."""

    rank: tuple[int, str]
    """The source's size and name."""
    ids: np.ndarray
    keys: np.ndarray
    axes: np.ndarray
    """The defining conditions, then the result."""
    screens: np.ndarray
    """Further coordinates, on which twins agree unless one is NaN."""
    heats: np.ndarray
    papers: np.ndarray

    def sorted(self) -> "Points":
        order = np.lexsort((self.ids, self.keys))
        arrays = {k: v.take(order, axis=-1) for k, v in vars(self).items() if k != "rank"}
        return Points(self.rank, **arrays)


def key(*axes: str) -> str:
    """The SQL for a test's key, from that for its coordinates."""
    cells = (
        f"floor(({axis}) / {_REACH})::BIGINT * {stride}"
        for axis, stride in zip(axes, _strides(len(axes) - 1), strict=False)
    )
    return f"{' + '.join(cells)} + floor(({axes[-1]}) * {_STEPS})::BIGINT"


def stretch(key: str) -> str:
    """The SQL for the short stretch of keys that holds this one."""
    return f"({key}) >> {_STRETCH_BITS}"


def stretches_near(sources: Sequence[Points]) -> np.ndarray:
    """Every stretch that can hold a twin or a decoy of these tests."""
    held = pd.unique(np.concatenate([source.keys for source in sources]) >> _STRETCH_BITS)
    span = ((_DECOY_SHIFT * _STEPS + _REACH_STEPS) >> _STRETCH_BITS) + 1
    along = pd.unique(np.add.outer(held, np.arange(-span, span + 1)).ravel())
    return pd.unique(np.add.outer(_adjacent(sources[0]) >> _STRETCH_BITS, along).ravel())


def candidates(new: Sequence[Points], old: Sequence[Points]) -> pd.DataFrame:
    """Pairs (a, b, decoy) of ids that are within 1 on every axis, and have a test of `new`.

    Decoy pairs are sought with the result shifted, so their number shows how many pairs chance
    alone would give.
    """
    new, old = ([source.sorted() for source in group] for group in (new, old))
    found: list[Found] = []
    for number, source in enumerate(new):
        found += _within(source)
        for other in (*new[:number], *old):
            small, large = sorted((source, other), key=lambda points: points.rank)
            for decoy in (False, True):
                a, b = _neighbours(small, large, _adjacent(small), decoy)
                found.append((small.ids[a], large.ids[b], np.full(len(a), decoy)))
    a, b, decoys = map(np.concatenate, zip(*found, strict=True))
    pairs = pd.DataFrame({"a": np.minimum(a, b), "b": np.maximum(a, b), "decoy": decoys})
    return pairs[a != b].drop_duplicates()


def _within(source: Points) -> Iterator[Found]:
    cells = _adjacent(source)
    # Of two tests in different cells, only one need look for the other.
    onward = cells[cells >= 0]
    # One paper does not give one test under two heats, so each heat gets cells of its own.
    by_heat = replace(source, keys=source.keys + source.heats.view(np.int64) * _CELL).sorted()
    a, b = _neighbours(by_heat, by_heat, onward, decoy=False)
    kept = by_heat.heats[a] == by_heat.heats[b]
    yield by_heat.ids[a[kept]], by_heat.ids[b[kept]], np.zeros(kept.sum(), bool)
    for decoy in (False, True) if (source.papers != source.papers[0]).any() else ():
        a, b = _neighbours(source, source, cells if decoy else onward, decoy)
        kept = source.papers[a] != source.papers[b]
        yield source.ids[a[kept]], source.ids[b[kept]], np.full(kept.sum(), decoy)


def _strides(conditions: int) -> list[int]:
    return [_CELL * _CELLS_ACROSS**axis for axis in range(conditions)]


def _adjacent(points: Points) -> np.ndarray:
    """What to add to a key to move it into each of the cells around it, or to leave it."""
    strides = _strides(len(points.axes) - 1)
    return np.array(list(product((-1, 0, 1), repeat=len(strides)))) @ np.array(strides)


def _neighbours(sought: Points, among: Points, cells: np.ndarray, decoy: bool) -> Pairs:
    """The places in `sought` and in `among` of the tests that are within reach of each other."""
    shifts = [0] * (len(sought.screens) + len(sought.axes) - 1) + [_DECOY_SHIFT * decoy]
    compared = (*sought.screens, *sought.axes), (*among.screens, *among.axes), shifts
    most = min(max(_COMPARISONS // among.rank[0], _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)

    def search(start: int) -> Pairs:
        keys = sought.keys[start : start + _BLOCK_ROWS]
        a, b = _beside(np.add.outer(cells + shifts[-1] * _STEPS, keys).ravel(), among.keys, most)
        a = np.tile(np.arange(start, start + len(keys)), len(cells))[a]
        for ours, theirs, shift in zip(*compared, strict=True):
            agree = np.flatnonzero(~(np.abs(ours[a] + shift - theirs[b]) > _REACH))
            a, b = a[agree], b[agree]
        return a, b

    blocks = cores.each(search, range(0, len(sought.keys), _BLOCK_ROWS))
    a, b = map(np.concatenate, zip(*blocks, strict=True))
    return a, b


def _beside(sought: np.ndarray, keys: np.ndarray, most: int) -> Pairs:
    """The places of the sought keys, and of the `most` sorted `keys` in reach on either side."""
    above, found = np.searchsorted(keys, sought), []
    for first, step, end in ((above, 1, len(keys)), (above - 1, -1, -1)):
        a = np.flatnonzero(first != end)
        b = first[a]
        for _ in range(most):
            near = np.abs(keys.take(b, mode="clip") - sought[a]) <= _REACH_STEPS
            near = np.flatnonzero(near & (b != end))
            a, b = a[near], b[near]
            found.append((a, b))
            if not len(a):
                break
            b = b + step
    a, b = map(np.concatenate, zip(*found, strict=True))
    return a, b
