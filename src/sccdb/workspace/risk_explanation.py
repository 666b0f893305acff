"""Explaining a model of a yes or no: in log odds, and through its network if it has one."""

import pandas as pd
from scipy.special import expit

from sccdb.errors import UsageError
from sccdb.workspace.explanation import Explainer, Request, as_probability
from sccdb.workspace.predictor import Predictor
from sccdb.zoo.dataset import numbers
from sccdb.zoo.explain import importance
from sccdb.zoo.explain.subject import Predict, Subject, within_sentence
from sccdb.zoo.folds import splits
from sccdb.zoo.risk.classifier import Classifier
from sccdb.zoo.risk.model import RiskModel, RiskRecipe
from sccdb.zoo.risk.network import effects
from sccdb.zoo.risk.outcomes import as_analysed


def _probability(classifier: Classifier) -> Predict:
    return lambda x: expit(classifier.log_odds(x))


class RiskExplainer(Explainer):
    def __init__(
        self, model: Predictor, rows: pd.DataFrame, simulated: bool, asked: Request
    ) -> None:
        assert isinstance(model.core, RiskModel)
        self.classifier = own = model.core.estimator
        self.parts += ("network",) * bool(own.network)
        if "network" in asked.parts and not own.network:
            raise UsageError(f"{model.name} has no network. The default model has one.")
        super().__init__(model, as_analysed(rows), simulated, asked)
        self.subject = Subject(self.problem, own.log_odds, own.contributions, own.interactions)
        as_probability(self.result)

    def _permutation(self) -> None:
        """In probability, since the log odds of a plain yes or no are infinite."""
        own, seed = self.classifier, self.asked.seed
        recipe = RiskRecipe(self.model.core.name, own.seed, own.settings)
        folds = (
            (_probability(recipe.fit(self.problem, self.rows.iloc[train]).estimator), test)
            for train, test in splits(self.data, "heat", seed=seed)
        )
        self._add("permutation", importance.permutation(folds, self.data.x, self.data.y, seed))
        self.result.tables["permutation"]["scale"] = within_sentence(
            self.result.problem.target.label
        )

    def _sweep(self) -> None:
        super()._sweep()
        for name, table in self.result.tables.items():
            if name.startswith("sweep_"):
                self.result.tables[name] = table.rename(columns={"median": "probability"})

    def _network(self) -> None:
        network, result = self.classifier.network, self.result
        assert network
        result.variables |= {name: node.variable for name, node in network.nodes.items()}
        result.add("arcs", effects.arcs(network))
        result.add("nodes", self.model.nodes())
        values = self.data.x.assign(**{name: numbers(self.rows, name) for name in network.outcomes})
        if len(by_state := effects.effects(network, values, self.asked.seed)):
            result.add("effects", effects.spans(by_state))
            result.add("effects_by_state", by_state)
        result.files["network.bif"] = network.beliefs.bif()
