"""Choosing arcs: one is kept only if it improves the answers for held-out heats."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Labels
from sccdb.zoo.folds import Split
from sccdb.zoo.risk.network.elimination import Parents, each_yes, posterior
from sccdb.zoo.risk.network.tables import Counts

Arc = tuple[str, str]
"""Parent and child."""

MOST_PARENTS = 4
_MOST_CONDITIONS_AS_PARENTS = 2


def read_arcs(texts: object, known: Collection[str]) -> list[Arc]:
    """From `parent->child`, in a list or with commas between."""
    listed = texts if isinstance(texts, list | tuple) else [texts]
    arcs = []
    for text in (part for one in listed for part in str(one).split(",")):
        parent, *rest = (name.strip() for name in re.split("->|→|:", text))
        if len(rest) != 1 or parent == rest[0]:
            raise UsageError(f"Write the arc {text!r} as 'PARENT->CHILD', with two columns.")
        if unknown := [name for name in (parent, *rest) if name not in known]:
            raise UsageError(
                f"The arc {text!r} names {unknown[0]!r}, which is no feature or outcome. "
                f"Choose from: {', '.join(known)}."
            )
        arcs.append((parent, rest[0]))
    return list(dict.fromkeys(arcs))


def parents_of(names: Iterable[str], arcs: Collection[Arc]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(sorted(a for a, b in arcs if b == name)) for name in names}


def has_cycle(arcs: Collection[Arc]) -> bool:
    try:
        TopologicalSorter(parents_of((child for _, child in arcs), arcs)).prepare()
    except CycleError:
        return True
    return False


class Gain(NamedTuple):
    """The rise in held-out log likelihood for each test, with its standard error over heats."""

    mean: float
    error: float


@dataclass(frozen=True)
class Trial:
    parent: str
    child: str
    proposed_by: str
    gain: float
    error: float
    kept: bool


class Search:
    def __init__(
        self,
        counts: Counts,
        given: Mapping[str, Floats],
        folds: list[Split],
        heat: Labels,
        required: Sequence[Arc],
        forbidden: Sequence[Arc],
        margin: float,
    ) -> None:
        """`given` has the likelihoods of the conditions, and the other nodes are the outcomes.

        An arc helps if its gain is above `margin` standard errors.
        """
        in_training = np.array([np.isin(np.arange(len(heat)), train) for train, _ in folds], float)
        self.counts, self.given = replace(counts, weights=in_training), given
        self.outcomes = [name for name in counts.nodes if name not in given]
        self.held_out, self.heat = [test for _, test in folds], pd.factorize(heat)[0]
        self.forbidden, self.margin = {frozenset(arc) for arc in forbidden}, margin
        self.trials = {arc: Trial(*arc, "the user", 0.0, 0.0, True) for arc in required}
        self.required = set(required)
        self._tables: dict[tuple[str, tuple[str, ...]], Floats] = {}
        self._joints: dict[frozenset[Arc], Floats] = {}

    @property
    def arcs(self) -> frozenset[Arc]:
        return frozenset(arc for arc, trial in self.trials.items() if trial.kept)

    @property
    def parents(self) -> Parents:
        return parents_of(self.counts.nodes, self.arcs)

    def held_out_log_odds(self) -> Floats:
        return each_yes(self._joint(self.arcs), len(self.outcomes))

    def offer(self, arcs: Iterable[Arc], proposed_by: str) -> None:
        """Keep the best of these arcs, if it helps to predict the outcomes."""
        if gains := {arc: self._gain(arc) for arc in arcs if self._allowed(arc)}:
            best = max(gains, key=lambda arc: gains[arc].mean)
            self.trials[best] = Trial(*best, proposed_by, *gains[best], self._helps(gains[best]))

    def prune(self) -> None:
        """Drop, weakest first, each arc that later ones have made needless."""
        while True:
            gains = {arc: self._gain(arc) for arc in sorted(self.arcs)}
            idle = [
                arc for arc in gains if arc not in self.required and not self._helps(gains[arc])
            ]
            weakest = min(idle, key=lambda arc: gains[arc].mean, default=None)
            for arc, (mean, error) in gains.items():
                kept = arc != weakest
                self.trials[arc] = replace(self.trials[arc], gain=mean, error=error, kept=kept)
            if weakest is None:
                return

    def offer_link(self, arc: Arc) -> None:
        """Keep an arc that helps to predict its child, and costs the outcomes nothing.

        Such arcs let partial evidence speak: CO2 says something of a pH that was not given.
        """
        if not self._allowed(arc):
            return
        child, before = arc[1], self.parents[arc[1]]
        after = parents_of([child], self.arcs | {arc})[child]
        stated = self.counts.stated([child, *after])
        gain = self._summed(stated * (self._fit(child, after) - self._fit(child, before)))
        kept = self._helps(gain) and not self._helps(self._gain(arc, reverse=True))
        self.trials[arc] = Trial(*arc, "correlation", *gain, kept)

    def _helps(self, gain: Gain) -> bool:
        return gain.mean > self.margin * gain.error

    def _allowed(self, arc: Arc) -> bool:
        parents = [*self.parents[arc[1]], arc[0]]
        return not (
            arc in self.arcs
            or frozenset(arc) in self.forbidden
            or len(parents) > MOST_PARENTS
            or len(set(parents) - set(self.outcomes)) > _MOST_CONDITIONS_AS_PARENTS
            or has_cycle(self.arcs | {arc})
        )

    def _gain(self, arc: Arc, reverse: bool = False) -> Gain:
        change = self._score(self.arcs | {arc}) - self._score(self.arcs - {arc})
        return self._summed(-change if reverse else change)

    def _summed(self, change: Floats) -> Gain:
        by_heat = np.bincount(self.heat, change - change.mean())
        return Gain(*np.round([change.mean(), np.linalg.norm(by_heat) / len(change)], 9).tolist())

    def _table(self, child: str, parents: tuple[str, ...]) -> Floats:
        if (child, parents) not in self._tables:
            self._tables[child, parents] = self.counts.table(child, parents)
        return self._tables[child, parents]

    def _fit(self, child: str, parents: tuple[str, ...]) -> Floats:
        """Each test's held-out log probability of its child's state, given its parents'."""
        found = np.empty(len(self.heat))
        for table, rows in zip(self._table(child, parents), self.held_out, strict=True):
            found[rows] = table[tuple(self.counts.codes[n][rows] for n in (*parents, child))]
        return np.log(found)

    def _joint(self, arcs: frozenset[Arc]) -> Floats:
        """Each held-out test's distribution of outcomes, given its conditions and no outcome."""
        if arcs not in self._joints:
            linked = {*self.outcomes, *(name for arc in arcs for name in arc)}
            parents = parents_of(sorted(linked), arcs)
            joint = np.empty((len(self.heat), *[2] * len(self.outcomes)))
            for fold, rows in enumerate(self.held_out):
                tables = {name: self._table(name, parents[name])[fold] for name in parents}
                given = {name: self.given[name][rows] for name in parents if name in self.given}
                joint[rows] = posterior(parents, tables, given, self.outcomes)
            self._joints[arcs] = joint
        return self._joints[arcs]

    def _score(self, arcs: frozenset[Arc]) -> Floats:
        """Each test's log probability of the outcomes that it reports."""
        chance = self._joint(arcs)
        for outcome in self.outcomes:
            reported = self.counts.nodes[outcome].certainly(self.counts.codes[outcome])
            chance = np.einsum("nk...,nk->n...", chance, reported)
        return np.log(chance)
