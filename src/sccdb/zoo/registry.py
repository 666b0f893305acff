"""The trainable models by name.

Each module or package in `sccdb.zoo.models` is a model: `catboost_nll.py` is `catboost-nll`, and
its `MODEL` is the Estimator. Names that start with an underscore are shared code. A module is
imported only when its model is used.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sccdb.errors import UsageError
from sccdb.zoo import models

if TYPE_CHECKING:
    from sccdb.zoo.estimator import Estimator
    from sccdb.zoo.risk.classifier import Classifier

DEFAULT, DEFAULT_CLASSIFIER = "heatwise", "blend"
CLASSIFIERS = {
    "bayesian-network": ("network.classifier", "BayesianNetwork"),
    "blend": ("blend", "Blend"),
    "logistic": ("committee", "Logistic"),
    "xgboost": ("committee", "XGBoost"),
}
"""The models of a yes-or-no target: each one's module in `sccdb.zoo.risk`, and its class."""


class MissingExtra(UsageError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put this around the import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f'This needs {error.name}. In a clone of sccdb, run: pip install ".[{extra}]"'
        raise MissingExtra(message) from error


def names() -> list[str]:
    found = (module.name for module in pkgutil.iter_modules(models.__path__))
    return sorted(name.replace("_", "-") for name in found if not name.startswith("_"))


def estimator_named(name: str) -> "type[Estimator]":
    if name in CLASSIFIERS and name not in names():
        raise UsageError(
            f"{name} predicts a yes or no, and this target is a number. The models for numbers "
            f"are: {', '.join(names())}."
        )
    if name not in names():
        raise UsageError(f"There is no model {name!r}. The models are: {', '.join(names())}.")
    return importlib.import_module(f"{models.__name__}.{name.replace('-', '_')}").MODEL


def classifier_named(name: str) -> "type[Classifier]":
    if name not in CLASSIFIERS:
        raise UsageError(
            f"There is no model {name!r} for a yes or no. Choose from: {', '.join(CLASSIFIERS)}."
        )
    module, attribute = CLASSIFIERS[name]
    return getattr(importlib.import_module(f"sccdb.zoo.risk.{module}"), attribute)
