"""The fitted network in pyAgrum, which answers single questions and writes BIF."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyagrum

from sccdb.physics.base import Floats
from sccdb.zoo.risk.network.elimination import Parents
from sccdb.zoo.risk.network.nodes import Node


class Beliefs:
    def __init__(
        self, nodes: Mapping[str, Node], parents: Parents, tables: Mapping[str, Floats]
    ) -> None:
        self.parents = parents
        self.names = dict(zip(nodes, _identifiers(nodes), strict=True))
        self.net = pyagrum.BayesNet("sccdb")
        for name, node in nodes.items():
            self.net.add(pyagrum.LabelizedVariable(self.names[name], "", _labels(node)))
        for child in nodes:
            # pyAgrum's arrays have the parent that was added last on their first axis.
            for parent in reversed(parents[child]):
                self.net.addArc(self.names[parent], self.names[child])
            self.net.cpt(self.names[child]).fillWith(tables[child].ravel().tolist())

    def _engine(self) -> Any:
        engine = pyagrum.LazyPropagation(self.net)
        engine.setNumberOfThreads(1)
        return engine

    def posteriors(self, given: Mapping[str, Floats], asked: Iterable[str]) -> dict[str, Floats]:
        """Each asked node's distribution, given a likelihood for each state of some nodes."""
        engine = self._engine()
        for name, likelihood in given.items():
            engine.addEvidence(self.names[name], likelihood.tolist())
        return {name: np.array(engine.posterior(self.names[name]).tolist()) for name in asked}

    def strength(self, parent: str, child: str) -> float:
        """In bits, the KL divergence from this network to the nearest one without the arc."""
        family = {self.names[name] for name in (child, *self.parents[child])}
        engine = self._engine()
        engine.addJointTarget(family)
        tensor = engine.jointPosterior(family)
        axes = tensor.names[::-1]
        joint, (up, down) = tensor.toarray(), (axes.index(self.names[n]) for n in (parent, child))
        apart = joint.sum(up, keepdims=True) * joint.sum(down, keepdims=True)
        return float((joint * np.log2(joint * joint.sum((up, down), keepdims=True) / apart)).sum())

    def bif(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "network.bif")
            self.net.saveBIF(str(path))
            return path.read_text(encoding="utf-8")


def _labels(node: Node) -> list[str]:
    if node.terms:
        return _identifiers(node.terms)
    words = (s.replace("≤", "up to").replace(">", "above") for s in node.states)
    words = (word if word[0].isalpha() else f"from {word}" for word in words)
    return _identifiers(word.replace(".", "p").replace("-", "m") for word in words)


def _identifiers(texts: Iterable[str]) -> list[str]:
    """BIF allows only ASCII letters, digits and underscores, with no digit first."""
    words = [re.sub(r"\W+|^(?=\d)", "_", text, flags=re.ASCII) for text in texts]
    words = [word if word[:1].isalpha() else f"x{word}" for word in words]
    return words if len(set(words)) == len(words) else [f"{w}_{i}" for i, w in enumerate(words)]
