"""Asking a model's Bayesian network. Libraries load only when needed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sccdb.workspace.modelling import AnyModel, Modelling

if TYPE_CHECKING:
    from sccdb.workspace.results import Inferred


class Inference(Modelling):
    def infer(
        self, model: AnyModel, given: Mapping[str, Any] | None = None, **options: Any
    ) -> "Inferred":
        """See `Predictor.infer`. For many questions, load the model once and pass that."""
        return self._predictor(model).infer(given, **options)
