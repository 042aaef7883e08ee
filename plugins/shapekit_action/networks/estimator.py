"""Train a skeleton network with the trainer that the mesh networks use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from shapekit.cache import content_hash
from shapekit_learning.plan import Plan
from shapekit_learning.trainer import Objective, best_device, fit

from ..parts.classifiers import State
from ..parts.features import smoothed
from ..parts.timing import at_times
from ..parts.variation import shaken, varied
from ..recognizers.estimator import Estimator
from ..trajectory import Trajectory

STORED_FRAMES, BATCH = 64, 16
STANCE_KEPT = 0.3  # most of a clip's mean pose is its actor's build


class NetworkEstimator(Estimator):
    plan = Plan()

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        torch.manual_seed(self.options.seed)
        objective = _Classifying(self._module(paths[0]), _clips(paths), classes)
        objective.identity = f"{self.options} {content_hash(objective.clips, classes)}"
        fit(objective, self.options.epochs, replace(self.plan, seed=self.options.seed))
        return {name: value.cpu().numpy() for name, value in objective.network.state_dict().items()}

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        network = self._module(paths[0]).to(best_device()).eval()
        network.load_state_dict({name: torch.tensor(value) for name, value in self.state_.items()})
        times = np.linspace(0, STORED_FRAMES - 1, network.frames)
        inputs = _tensor([at_times(clip, times) for clip in _clips(paths)])
        with torch.no_grad():
            return torch.cat([network(part).mean(1) for part in inputs.split(64)]).cpu().numpy()

    def _module(self, path: Trajectory) -> Any:
        return self.options.module(path.skeleton.parents, len(self.classes_))


class _Classifying(Objective):
    """A network takes (clips, frames, joints, 3), and gives (clips, opinions, classes)."""

    def __init__(self, network: Any, clips: np.ndarray, classes: np.ndarray) -> None:
        super().__init__()
        self.network, self.clips, self.classes = network, clips, classes

    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        order = random.permutation(len(self.clips))
        return np.array_split(order, max(len(order) // BATCH, 1))

    def loss(self, batch: Any, random: np.random.Generator) -> torch.Tensor:
        inputs = [varied(self.clips[at], self.network.frames, random) for at in batch]
        inputs = [shaken(each, random) for each in inputs]
        opinions = self.network(_tensor(inputs)).transpose(1, 2)
        answers = torch.tensor(self.classes[batch, None]).to(opinions.device)
        return torch.nn.functional.cross_entropy(
            opinions, answers.expand(-1, opinions.shape[2]), label_smoothing=0.1
        )

    def validate(self) -> float:
        return 0.0  # clips are too few to hold any out, so the last epoch stands


def _clips(paths: Sequence[Trajectory]) -> np.ndarray:
    clips = np.array([smoothed(p.poses + 0.3 * p.travel[:, None], STORED_FRAMES) for p in paths])
    return 3 * (clips - (1 - STANCE_KEPT) * clips.mean(axis=1, keepdims=True))


def _tensor(clips: list[np.ndarray]) -> torch.Tensor:
    return torch.tensor(np.array(clips, np.float32), device=best_device())
