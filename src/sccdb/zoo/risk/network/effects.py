"""How strong each arc is, and what each node does to an outcome."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.risk.network.classifier import BayesianNetwork

_MOST_TESTS = 300


def arcs(network: BayesianNetwork) -> pd.DataFrame:
    """Every arc that was tried. Those kept come first, the strongest at the top."""
    strengths = [
        network.beliefs.strength(arc.parent, arc.child) if arc.kept else np.nan
        for arc in network.trials
    ]
    columns = ["parent", "child", "kept", "kl_bits", "gain", "error", "proposed_by"]
    table = pd.DataFrame(map(asdict, network.trials), columns=columns).assign(kl_bits=strengths)
    table = table.rename(columns={"gain": "held_out_gain", "error": "gain_standard_error"})
    return table.sort_values("kl_bits", ascending=False, ignore_index=True)


def effects(network: BayesianNetwork, values: pd.DataFrame, seed: int) -> pd.DataFrame:
    """An outcome's mean probability if every test were put in one state of one node.

    `values` has the tests' conditions and outcomes. For the total effect the other conditions are
    held as they were. For the direct effect on the target, the other outcomes are held too.
    """
    target, *others = network.outcomes
    plans = [("direct", target, [*others, *network.conditions])]
    plans += [("total", name, network.conditions) for name in network.outcomes if others]
    parts = []
    for kind, outcome, held in plans:
        tests = values.dropna(subset=others) if kind == "direct" else values
        tests = tests.sample(min(len(tests), _MOST_TESTS), random_state=seed)
        nodes = [network.nodes[name] for name in held]
        given = {node.name: node.likelihoods(tests[node.name]) for node in nodes}
        for node in nodes:
            means = np.array(
                [
                    _mean_chance(network, given | {node.name: node.certainly(state)}, outcome)
                    for state in np.arange(len(node))[:, None].repeat(len(tests), axis=1)
                ]
            )
            about = {"effect": kind, "outcome": outcome, "node": node.name, "state": node.states}
            parts.append(pd.DataFrame(about | {"probability": means}))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _mean_chance(network: BayesianNetwork, given: dict[str, Floats], outcome: str) -> float:
    cases = len(next(iter(given.values())))
    return float(network.posteriors(given, cases, [outcome])[:, 0, 1].mean())


def spans(by_state: pd.DataFrame) -> pd.DataFrame:
    """For each node, the probability in its last state less that in its first, and their range."""
    groups = by_state.groupby(["effect", "outcome", "node"], sort=False)["probability"]
    table = groups.agg(change=lambda p: p.iloc[-1] - p.iloc[0], span=np.ptp)
    return table.round(12).reset_index()
