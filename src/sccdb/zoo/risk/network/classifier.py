"""The network as a model of the zoo."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from sccdb.errors import DataError, UsageError
from sccdb.physics import sour
from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Labels
from sccdb.zoo.estimator import read_json, write_json
from sccdb.zoo.folds import splits
from sccdb.zoo.problem import Problem
from sccdb.zoo.risk.classifier import Classifier, scatter
from sccdb.zoo.risk.network.elimination import each_yes, posterior
from sccdb.zoo.risk.network.nodes import NO_YES, Node
from sccdb.zoo.risk.network.proposals import Shap, strongest
from sccdb.zoo.risk.network.structure import (
    MOST_PARENTS,
    Search,
    Trial,
    has_cycle,
    parents_of,
    read_arcs,
)
from sccdb.zoo.risk.network.tables import Counts
from sccdb.zoo.risk.outcomes import Tests

if TYPE_CHECKING:
    from sccdb.zoo.risk.network.beliefs import Beliefs

_PAIRS_TRIED = 10
_LEAST_CORRELATION = 0.3
_CASES_AT_ONCE = 10_000


class BayesianNetwork(Classifier):
    """An augmented naive Bayes network, whose arcs each improve its answers for held-out heats."""

    defaults: ClassVar[dict[str, Any]] = {
        "nodes": 10,
        "bins": 7,
        "margin": 1.0,
        "resamples": 100,
        "require": [],
        "forbid": [],
        "cracks_imply_pits": False,
    }
    can_be_zero = ("margin",)
    at_most: ClassVar[Mapping[str, float]] = {"nodes": 20, "bins": 12, "resamples": 1000}

    def __init__(
        self, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(problem, seed, settings)
        self.network = self
        for name, least in (("bins", 2), ("resamples", 20)):
            if self.settings[name] < least:
                raise UsageError(f"The setting {name} takes at least {least}.")
        if not isinstance(self.settings["cracks_imply_pits"], bool):
            raise UsageError("The setting cracks_imply_pits takes true or false.")
        results = (column.name for column in problem.kind.results if column.flag)
        known = list(dict.fromkeys([problem.target.name, *results, *problem.names]))
        self.required = read_arcs(self.settings["require"], known)
        self.forbidden = read_arcs(self.settings["forbid"], known)
        if both := set(self.required) & set(self.forbidden):
            raise UsageError(f"The arc {'->'.join(min(both))} is both required and forbidden.")
        if has_cycle(self.required):
            raise UsageError("The required arcs form a cycle, which a network cannot have.")
        if any(len(found) > MOST_PARENTS for found in parents_of(known, self.required).values()):
            raise UsageError(f"No node can be required to have more than {MOST_PARENTS} parents.")

    def learn(self, tests: Tests) -> None:
        self.outcomes = [outcome.name for outcome in tests.outcomes]
        seen = pd.DataFrame(tests.seen, columns=self.outcomes)
        if self.settings["cracks_imply_pits"] and {"scc", "pitting"} <= set(seen):
            seen.loc[seen["pitting"].isna() & (seen["scc"] == 1), "pitting"] = 1.0
        shap = Shap.fit(tests, self.seed)
        self.nodes = {outcome.name: Node(outcome, NO_YES) for outcome in tests.outcomes}
        self.nodes |= self._conditions(tests.x, shap.ranked)
        if absent := sorted({name for arc in self.required for name in arc} - set(self.nodes)):
            raise DataError(f"{absent[0]} varies too little in these tests to have an arc.")
        values = tests.x.join(seen)
        codes = {name: node.codes(values[name]) for name, node in self.nodes.items()}
        weights = _resampled(tests.fold_group, self.settings["resamples"], self.seed)
        counts = Counts(self.nodes, codes, self.outcomes[0], weights)
        search = self._search(tests, counts, shap)
        self.trials, self.parents = list(search.trials.values()), search.parents
        tables = {name: counts.table(name, parents) for name, parents in self.parents.items()}
        self.tables = {name: table[0] for name, table in tables.items()}
        self.resamples: dict[str, Any] = {n: t[1:].astype(np.float32) for n, t in tables.items()}
        held_out = expit(search.held_out_log_odds())
        self.scatter = [
            scatter(tests, *columns) for columns in zip(held_out.T, tests.seen.T, strict=True)
        ]

    def _conditions(self, x: pd.DataFrame, ranked: list[str]) -> dict[str, Node]:
        """First those that the field sets limits on, so that Cr, say, cannot stand in for PRE."""
        kind = self.problem.kind
        thresholds = sour.THRESHOLDS if "h2s_bar" in kind.columns else {}
        fixed = {*thresholds, *kind.essential, *(name for arc in self.required for name in arc)}
        variables = {feature.name: feature for feature in self.problem.features}
        nodes: dict[str, Node] = {}
        for name in sorted(ranked, key=lambda name: name not in fixed):
            if x[name].nunique() > 1 and (name in fixed or len(nodes) < self.settings["nodes"]):
                cuts = thresholds.get(name, ())
                node = Node.fit(variables[name], x[name], self.settings["bins"], cuts)
                nodes |= {name: node} if len(node) > 1 else {}
        return nodes

    def _search(self, tests: Tests, counts: Counts, shap: Shap) -> Search:
        folds, conditions = splits(tests, "heat", seed=self.seed), self.conditions
        rules = self.required, self.forbidden, self.settings["margin"]
        search = Search(counts, self.likelihoods(tests.x), folds, tests.fold_group, *rules)
        for arc in combinations(self.outcomes, 2):
            search.offer([arc], "both outcomes")
        for name in conditions:
            for outcome in shap.outcomes_of(name):
                search.offer([(outcome, name)], "SHAP importance")
        for pair in strongest(shap.interaction, conditions, 0)[:_PAIRS_TRIED]:
            search.offer([pair, pair[::-1]], "SHAP interaction")
        # An effect that was lost in the noise at first may show once the others are allowed for.
        for name in (name for name in conditions if search.parents[name]):
            for outcome in shap.outcomes_of(name):
                search.offer([(outcome, name)], "SHAP importance")
        search.prune()
        ordered = [name for name in conditions if self.nodes[name].variable.type != "text"]
        # An arc leads away from what bears on the outcomes, and so changes their odds least.
        ordered.sort(key=lambda name: not search.parents[name])
        correlations = tests.x[ordered].corr("spearman")
        for pair in strongest(correlations, ordered, _LEAST_CORRELATION)[:_PAIRS_TRIED]:
            search.offer_link(pair)
        return search

    @property
    def conditions(self) -> list[str]:
        return [name for name in self.nodes if name not in self.outcomes]

    @property
    def arcs(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.kept]

    @property
    def influential(self) -> set[str]:
        """The nodes that some chain of arcs joins to an outcome."""
        found = set(self.outcomes)
        ends = [{arc.parent, arc.child} for arc in self.arcs]
        while more := set().union(*(pair for pair in ends if pair & found)) - found:
            found |= more
        return found

    @cached_property
    def beliefs(self) -> "Beliefs":
        from sccdb.zoo.risk.network.beliefs import Beliefs

        return Beliefs(self.nodes, self.parents, self.tables)

    def likelihoods(self, x: pd.DataFrame) -> dict[str, Floats]:
        """Of the conditions alone, so that no outcome of a test can inform its prediction."""
        nodes = (self.nodes[name] for name in self.conditions)
        return {node.name: node.likelihoods(x[node.name]) for node in nodes}

    def posteriors(
        self, given: Mapping[str, Floats], cases: int, asked: Sequence[str], resampled: bool = False
    ) -> Floats:
        """The joint of `asked`, with an axis for the cases and one for the tables' versions."""
        tables = self.resamples if resampled else {n: t[None] for n, t in self.tables.items()}
        size = _CASES_AT_ONCE // len(tables[asked[0]])
        given = {asked[0]: np.ones((cases, len(self.nodes[asked[0]])))} | dict(given)
        chunks = (
            {name: values[start : start + size, None] for name, values in given.items()}
            for start in range(0, max(cases, 1), size)
        )
        return np.concatenate([posterior(self.parents, tables, one, asked) for one in chunks])

    def outcome_log_odds(self, x: pd.DataFrame) -> dict[str, Floats]:
        joint = self.posteriors(self.likelihoods(x), len(x), self.outcomes)[:, 0]
        return dict(zip(self.outcomes, each_yes(joint, len(self.outcomes)).T, strict=True))

    def outcome_doubt(
        self, given: Mapping[str, Floats], values: pd.DataFrame, outcome: str
    ) -> Floats:
        """Over resamples of the heats, from one heat to the next, and past the outermost bins.

        `values` has a row for each case, with the numbers that are known better than by their bins.
        Beyond an outer bin's centre the answer stays flat, though the trend may go on.
        """

        def log_odds(changes: Mapping[str, Floats], resampled: bool = False) -> Floats:
            joint = self.posteriors({**given, **changes}, len(values), [outcome], resampled)
            return each_yes(joint, 1)[..., 0]

        binned, drift = log_odds({})[:, 0], np.zeros(len(values))
        for node in (self.nodes[name] for name in given if name in values):
            if node.edges and node.name in self.influential:
                beside, share = node.leaning(values[node.name].to_numpy(float))
                if (beyond := np.minimum(share, 0)).any():
                    drift += beyond * (log_odds({node.name: node.certainly(beside)})[:, 0] - binned)
        variance = ((log_odds({}, resampled=True) - binned[:, None]) ** 2).mean(axis=1) + drift**2
        return np.sqrt(variance + self.scatter[self.outcomes.index(outcome)] ** 2)

    def log_odds(self, x: pd.DataFrame) -> Floats:
        return self.outcome_log_odds(x)[self.outcomes[0]]

    def doubt(self, x: pd.DataFrame) -> Floats:
        return self.outcome_doubt(self.likelihoods(x), x, self.outcomes[0])

    def facts(self) -> dict[str, Any]:
        scatters = zip(self.outcomes, self.scatter, strict=True)
        return {
            "arcs": [f"{arc.parent} → {arc.child}" for arc in self.arcs] or "none helped",
            "arcs tried": len(self.trials),
            "nodes with no effect": [name for name in self.nodes if name not in self.influential],
            "doubt from heats and misfit (log odds)": [f"{name} {sd:.2f}" for name, sd in scatters],
        }

    def save(self, folder: Path) -> None:
        state = {
            "outcomes": self.outcomes,
            "nodes": [asdict(node) for node in self.nodes.values()],
            "trials": [asdict(trial) for trial in self.trials],
            "scatter": self.scatter,
        }
        write_json(folder / "network.json", state)
        arrays = {
            f"{kind}_{i}": tables[name]
            for kind, tables in (("table", self.tables), ("resamples", self.resamples))
            for i, name in enumerate(self.nodes)
        }
        np.savez_compressed(folder / "tables.npz", allow_pickle=False, **arrays)

    def load(self, folder: Path) -> None:
        state = read_json(folder / "network.json")
        self.outcomes, self.scatter = state["outcomes"], state["scatter"]
        self.nodes = {node.name: node for node in map(Node.from_json, state["nodes"])}
        self.trials = [Trial(**trial) for trial in state["trials"]]
        self.parents = parents_of(self.nodes, [(arc.parent, arc.child) for arc in self.arcs])
        with np.load(folder / "tables.npz", allow_pickle=False) as arrays:
            self.tables, self.resamples = (
                {name: arrays[f"{kind}_{i}"] for i, name in enumerate(self.nodes)}
                for kind in ("table", "resamples")
            )


def _resampled(heat: Labels, count: int, seed: int) -> Floats:
    """Equal weights for the tests, then `count` Bayesian bootstraps of whole heats."""
    which, heats = pd.factorize(heat)
    draws = np.random.default_rng(seed).dirichlet(np.ones(len(heats)), count) * len(heats)
    return np.vstack([np.ones(len(which)), draws[:, which]])
