"""A model as the explanations see it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from sccdb.errors import DataError
from sccdb.physics.base import Floats
from sccdb.zoo.encoding import Encoder
from sccdb.zoo.explain import trees
from sccdb.zoo.model import Model
from sccdb.zoo.problem import Problem
from sccdb.zoo.published import PublishedCurve, PublishedFormula
from sccdb.zoo.scale import Scale
from sccdb.zoo.trained import TrainedModel

Predict = Callable[[pd.DataFrame], Floats]
"""From a `feature_frame` to the median, on the modelling scale."""
Native = Callable[[pd.DataFrame], Floats | None]


@dataclass(frozen=True)
class Subject:
    problem: Problem
    predict: Predict
    contributions: Native = lambda x: None
    interactions: Native = lambda x: None
    """Both give None if the model has no route of its own."""


def subject_of(model: Model) -> Subject:
    """A published curve is explained by its median, or by its only line."""
    if isinstance(model, PublishedCurve):
        percentile = 50 if 50 in model.curve.percentiles else None
        return Subject(model.problem, lambda x: scale_of(model).forward(model.rate(x, percentile)))
    if isinstance(model, PublishedFormula):
        return Subject(model.problem, lambda x: np.log10(model.predict(x)["median"].to_numpy()))
    assert isinstance(model, TrainedModel)
    own = model.estimator
    return Subject(
        model.problem,
        own.median,
        own.contributions,
        partial(trees.interactions, model),
    )


def answered(predictions: Floats) -> Floats:
    """For methods that mix the inputs of different tests, which a fixed formula may refuse."""
    if np.isnan(predictions).any():
        raise DataError(
            "This model gives no number for some mixtures of these tests' inputs, as near a pole, "
            "so its answer cannot be split among them. Sweeps still show how it behaves: "
            "`scc explain MODEL --only sweep`."
        )
    return predictions


def scale_of(model: Model) -> Scale:
    return model.scale if isinstance(model, TrainedModel) else Scale("log10")


def scale_name(model: Model) -> str:
    scale = scale_of(model)
    form = {"identity": "", "log10": "log10 ", "boxcox": f"Box-Cox (λ = {scale.power:.2f}) "}
    return form[scale.transform] + within_sentence(model.problem.target.heading)


def within_sentence(label: str) -> str:
    """Without its opening capital, unless that belongs to a symbol such as ECP or Cr."""
    return label[0].lower() + label[1:] if re.match("[A-Z][a-z]{2}", label) else label


def numeric(problem: Problem, x: pd.DataFrame) -> pd.DataFrame:
    """The numbers and flags that vary; those that span decades, as logarithms."""
    terms = (term for term in Encoder.fit(problem, x).terms if term.form != "is")
    return pd.DataFrame({term.feature: term.raw(x) for term in terms}, index=x.index)


def typical(problem: Problem, x: pd.DataFrame) -> int:
    """The position of the row nearest to the medians, among those with the fewest blanks."""
    ranks = numeric(problem, x).rank(pct=True)
    distance = (ranks - ranks.median()).abs().sum(axis=1)
    return int(np.lexsort((distance, x.isna().sum(axis=1)))[0])
