"""Apply a model of labels or of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import shapekit
from shapekit.api.describing import as_descriptor
from shapekit.errors import blaming_the_plugin

from .network import Network, head_outputs


@dataclass(frozen=True, eq=False)
class Prediction:
    """`probabilities` has a column for each of `labels`; for a label a vertex, also a row each."""

    labels: np.ndarray
    probabilities: np.ndarray

    @property
    def label(self) -> Any:
        """The likeliest: the shape's class, or an (n,) array."""
        best = self.labels[self.probabilities.argmax(axis=-1)]
        return best if np.ndim(best) else best.item()

    @property
    def probability(self) -> Any:
        best = self.probabilities.max(axis=-1)
        return best if np.ndim(best) else float(best)


def predict(model: Any, shape: Any) -> Prediction:
    """The class of a shape, or a label for each of its vertices, as the model was trained."""
    network = predictor(model)
    about = network.trained.about
    labels = np.array(network.trained.about["labels"])
    if about["task"] == "labels":
        return Prediction(labels, shapekit.describe(shape, network))
    proxy = network.prepare(shapekit.load(shape))
    with blaming_the_plugin(network.name):
        scores = proxy.areas @ network.scores(network.operators(proxy))
    return Prediction(labels, head_outputs(scores, "classes"))


def predictor(model: Any) -> Network:
    network = model if isinstance(model, Network) else as_descriptor(model=model)
    if not network.trained.about["labels"]:
        raise shapekit.ShapekitError(
            f"{network.trained.path or 'the model'}: it was trained for matching, not on labels "
            "or classes; give it as --model to `shapekit match` or `shapekit describe`"
        )
    return network
