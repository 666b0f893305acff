"""Joining heats that may be the same melt, so that no fold can split them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sccdb.etl.heats import ELEMENTS_THAT_NAME_A_HEAT
from sccdb.schemas.common import ELEMENTS, elements

# Two analyses that agree in this many elements and differ in one hold a typo.
AGREEING_DESPITE_A_TYPO = 5
_FINE = elements("C N P S B Nb Ti V")
_MOST_PATTERNS = 300

Links = Iterator[tuple[np.ndarray, np.ndarray]]


def fold_groups(analyses: pd.DataFrame, twins: pd.DataFrame) -> pd.DataFrame:
    """heat_id and fold_group, from each heat's reported analyses and from pairs of heat ids."""
    heat_of, heats = pd.factorize(analyses["heat_id"], sort=True)
    # Iron is the balance, so it repeats any difference in the others.
    names = [name for name in ELEMENTS if name != "fe_wt_pct" and analyses[name].any()]
    amounts = analyses[names].fillna(0).to_numpy(float)
    decimals = np.array([100 if name in _FINE else 10 for name in names])
    rounded = np.where(amounts > 0, np.floor(amounts * decimals + 0.5 + 1e-9) + 1, 0)
    pairs = [(heat_of[a], heat_of[b]) for a, b in (*_typos(amounts), *_abridged(rounded))]
    pairs.append((heats.get_indexer(twins.iloc[:, 0]), heats.get_indexer(twins.iloc[:, 1])))
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    # A group is named after its first heat, whatever order the sources came in.
    return pd.DataFrame({"heat_id": heats, "fold_group": heats[_lowest(len(heats), first, second)]})


def _lowest(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The lowest number that links join each number to. scipy's takes too long to import."""
    root = np.arange(count)
    while (root[first] != root[second]).any():
        low, high = np.sort([root[first], root[second]], axis=0)
        np.minimum.at(root, high, low)
        while (root != root[root]).any():
            root = root[root]
    return root


def _hashes(amounts: np.ndarray) -> np.ndarray:
    """A hash of each amount with its element, whose sums identify sets of them; 0 if unreported."""
    salted = pd.util.hash_array(amounts.ravel()).reshape(amounts.shape) + np.arange(
        amounts.shape[1], dtype=np.uint64
    )
    return np.where(amounts > 0, pd.util.hash_array(salted.ravel()).reshape(amounts.shape), 0)


def _link(rows: np.ndarray, keys: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row with the first anchor row that has its key."""
    codes = pd.factorize(keys)[0]
    anchor_of = np.full(len(rows), -1)
    anchor_of[codes[anchors][::-1]] = rows[anchors][::-1]
    found = anchor_of[codes]
    return rows[found >= 0], found[found >= 0]


def _typos(amounts: np.ndarray) -> Links:
    hashes, reported = _hashes(amounts), amounts > 0
    total, count = hashes.sum(axis=1), reported.sum(axis=1)
    for element in np.flatnonzero(reported.any(axis=0)):
        rows = np.flatnonzero(count - reported[:, element] >= AGREEING_DESPITE_A_TYPO)
        yield _link(rows, total[rows] - hashes[rows, element], np.ones(len(rows), bool))


def _abridged(rounded: np.ndarray) -> Links:
    """An analysis that is another one rounded, or with elements left out."""
    hashes, reported = _hashes(rounded), rounded > 0
    bits = reported @ (1 << np.arange(reported.shape[1], dtype=np.int64))
    patterns, firsts, counts = np.unique(bits, return_index=True, return_counts=True)
    for index in np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]:
        pattern, given = patterns[index], reported[firsts[index]]
        if given.sum() >= ELEMENTS_THAT_NAME_A_HEAT:
            rows = np.flatnonzero(bits & pattern == pattern)
            yield _link(rows, hashes[np.ix_(rows, given)].sum(axis=1), bits[rows] == pattern)
