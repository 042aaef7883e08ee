"""The base of every mesh network: how it is trained, and how its model is run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

import shapekit
from shapekit import geometry, maps
from shapekit.cache import cached
from shapekit.extras import require_extra
from shapekit.options import require_at_least

from .learned import Learned, Operators
from .lesson import MATCHING_TASKS, TASKS, Lesson
from .plan import Plan


@dataclass(frozen=True)
class Network(Learned):
    """A subclass gives `build`, and adds to `operators` what its module needs.

    `channels` is the size of the descriptor that the matching tasks learn.
    """

    tasks = TASKS
    visits: ClassVar[int] = 2000  # meshes that a default run trains on, repeats included
    width: int = 64
    channels: int = 64

    def __post_init__(self) -> None:
        require_at_least(self, width=1, channels=2)
        super().__post_init__()

    def build(self, inputs: int) -> Any:
        """A torch module from the operators, as tensors, to (n, width) features."""
        raise NotImplementedError

    def operators(self, proxy: maps.Proxy) -> Operators:
        from .operators.inputs import input_features

        return {"inputs": input_features(proxy), "areas": proxy.areas.astype(np.float32)}

    def varied(self, operators: Operators, random: np.random.Generator) -> Operators:
        """The operators for one step of training. `rows` says so if they are for fewer vertices."""
        return operators

    def fit(self, lesson: Lesson, plan: Plan) -> shapekit.Model:
        import torch

        from .objectives import Classifying, Matching
        from .trainer import fit

        torch.manual_seed(plan.seed)
        if lesson.task in MATCHING_TASKS:
            classified = list(lesson.groups()) if lesson.task == "correspondence" else []
            objective: Any = Matching(self, lesson, classified, contrastive=not classified)
        else:
            objective = Classifying(self, lesson)
        epochs = plan.epochs or int(np.clip(self.visits / len(lesson.training), 10, 300))
        error = fit(objective, epochs, plan)
        facts = {"epochs": epochs, "seed": plan.seed, "validation_error": error}
        return self.as_model(lesson, objective.weights(), **facts)

    def outputs(self, operators: Operators) -> np.ndarray:
        return head_outputs(self.scores(operators), self.trained.about["task"])

    def scores(self, operators: Operators) -> np.ndarray:
        """(n, d) raw values of the head."""
        weights = self.weights
        inputs = (operators["inputs"] - weights["centre"]) @ weights["whitening"]
        body = {k.removeprefix("body."): v for k, v in weights.items() if k.startswith("body.")}
        features = self.forward(body, operators | {"inputs": inputs})
        return features @ weights["head.weight"].T + weights["head.bias"]

    @cached
    def weights(self) -> dict[str, np.ndarray]:
        arrays = self.trained.arrays.items()
        return {k: v.astype(np.float32) if v.dtype.kind == "f" else v for k, v in arrays}

    def forward(self, weights: dict[str, np.ndarray], operators: Operators) -> np.ndarray:
        """`build`'s module with these weights, applied to these operators."""
        require_extra("learn", f"running {self.name}")
        import torch

        from .objectives import as_tensors
        from .trainer import best_device

        module = self.build(operators["inputs"].shape[1]).to(best_device()).eval()
        module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        with torch.no_grad():
            return module(as_tensors(operators, best_device())).cpu().numpy()


def head_outputs(scores: np.ndarray, task: str) -> np.ndarray:
    """Unit features for the matching tasks; else each label's probability."""
    if task in MATCHING_TASKS:
        return geometry.normalised(scores)
    from scipy.special import softmax

    return softmax(scores, axis=-1)
