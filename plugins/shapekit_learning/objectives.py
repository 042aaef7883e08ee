"""The losses of the tasks that mesh networks learn."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from shapekit import geometry

from .learned import Operators
from .lesson import Example, Lesson, matching_error
from .network import Network, head_outputs
from .trainer import Objective

BATCH = 4  # meshes
QUERIES, OPTIONS = 256, 1024  # vertices that pick in a matching loss, and those they pick from
ANCHORS = 1024  # classes of a template
TOLERANCE = 0.015  # on a template of unit area: places this close count as nearly right
SHARPNESS = 40.0  # of the softmax over cosines


def as_tensors(operators: Operators, device: torch.device) -> dict[str, torch.Tensor]:
    tensors = {name: torch.tensor(array, device=device) for name, array in operators.items()}
    return {name: t.float() if t.is_floating_point() else t for name, t in tensors.items()}


class MeshObjective(Objective):
    """A network between the whitening of its inputs and a linear head."""

    batch = BATCH

    def __init__(self, network: Network, lesson: Lesson, outputs: int) -> None:
        super().__init__()
        self.network, self.lesson = network, lesson
        self.identity = f"{network.name} {network.options} {lesson.task} {lesson.hash}"
        inputs = np.vstack([each.operators["inputs"][::20] for each in lesson.training])
        self.register_buffer("centre", torch.tensor(inputs.mean(axis=0, dtype=float)).float())
        self.register_buffer("whitening", torch.tensor(_whitening(inputs)).float())
        self.body = network.build(inputs.shape[1])
        self.head = torch.nn.Linear(network.width, outputs)

    def batches(self, random: np.random.Generator) -> list[list[Example]]:
        shuffled = [self.lesson.training[i] for i in random.permutation(len(self.lesson.training))]
        return [shuffled[at : at + self.batch] for at in range(0, len(shuffled), self.batch)]

    def run(self, example: Example, random: Any = None) -> tuple[torch.Tensor, ...]:
        """The head's outputs, the answers and the areas, at the rows that this step uses."""
        operators = example.operators
        if random is not None:
            operators = self.network.varied(operators, random)
        tensors = as_tensors(operators, self.centre.device)
        with torch.autocast(self.centre.device.type, enabled=False):
            tensors["inputs"] = (tensors["inputs"] - self.centre) @ self.whitening
        answer = example.answer
        if answer.ndim and "rows" in operators:
            answer = answer[operators["rows"]]
        outputs = self.head(self.body(tensors)).float()
        return outputs, torch.tensor(answer, device=outputs.device), tensors["areas"]

    def weights(self) -> dict[str, np.ndarray]:
        """What a model file keeps."""
        state = self.state_dict().items()
        return {k: v.cpu().numpy() for k, v in state if not k.startswith(("classes", "anchors"))}


class Classifying(MeshObjective):
    """A label for each vertex, or a class for the whole shape."""

    def __init__(self, network: Network, lesson: Lesson) -> None:
        super().__init__(network, lesson, len(lesson.labels))

    def loss(self, batch: list[Example], random: np.random.Generator) -> torch.Tensor:
        return torch.stack([self._judge(example, random)[0] for example in batch]).mean()

    def validate(self) -> float:
        losses, wrong = torch.tensor([self._judge(each) for each in self.lesson.validation]).T
        return float(100 * wrong.mean() + 1e-3 * losses.mean())  # the loss only settles ties

    def _judge(self, example: Example, random: Any = None) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss, and the share that is wrong."""
        scores, answers, areas = self.run(example, random)
        if not answers.ndim:
            scores = (areas[:, None] * scores).sum(0, keepdim=True)
            answers = answers[None]
            areas = areas.sum()[None]
        losses = functional.cross_entropy(scores, answers, reduction="none", label_smoothing=0.1)
        return (areas * losses).sum(), (areas * (scores.argmax(1) != answers)).sum()


class Matching(MeshObjective):
    """Unit features that are alike at the same place.

    The templates in `classified` are cut into classes, which vertices learn to name. With
    `contrastive`, each vertex also learns to pick its partner on another shape.
    """

    def __init__(
        self, network: Network, lesson: Lesson, classified: list[str], contrastive: bool
    ) -> None:
        super().__init__(network, lesson, network.channels)
        self.groups = lesson.groups()
        self.classified = classified
        self.contrastive = contrastive
        self.anchors = [torch.tensor(_anchors(self.groups[name])) for name in classified]
        # With a third axis they go to Adam, as a table should.
        tables = (0.1 * torch.randn(1, len(each), network.channels) for each in self.anchors)
        self.classes = torch.nn.ParameterList(tables)

    def batches(self, random: np.random.Generator) -> list[list[Example]]:
        if not self.contrastive:
            return super().batches(random)
        pairs = []
        for group in self.groups.values():
            order = np.resize(random.permutation(len(group)), len(group) + len(group) % 2)
            pairs += [[group[i], group[j]] for i, j in order.reshape(-1, 2)]
        shuffled = [example for at in random.permutation(len(pairs)) for example in pairs[at]]
        return [shuffled[at : at + self.batch] for at in range(0, len(shuffled), self.batch)]

    def loss(self, batch: list[Example], random: np.random.Generator) -> torch.Tensor:
        known = [self._known(example, random) for example in batch]
        losses = []
        with torch.autocast(self.centre.device.type, enabled=False):
            for at, (example, (features, places)) in enumerate(zip(batch, known, strict=True)):
                queries = features[:QUERIES], places[:QUERIES]
                if example.group in self.classified:
                    number = self.classified.index(example.group)
                    classes = functional.normalize(self.classes[number][0])
                    losses.append(_picking_loss(*queries, classes, self.anchors[number].to(places)))
                if self.contrastive:
                    losses.append(_picking_loss(*queries, *known[at ^ 1]))
        return torch.stack(losses).mean()

    def validate(self) -> float:
        def features(example: Example) -> np.ndarray:
            return head_outputs(self.run(example)[0].cpu().numpy(), self.lesson.task)

        errors = [
            matching_error([features(a), features(b)], [a.answer, b.answer])
            for a, b in self.lesson.validation_pairs()
        ]
        return float(np.mean(errors))

    def _known(self, example: Example, random: np.random.Generator) -> tuple[torch.Tensor, ...]:
        """Features and places of up to `OPTIONS` vertices, in a random order."""
        outputs, places, _ = self.run(example, random)
        rows = places[:, 0].isfinite().nonzero()[:, 0]
        rows = rows[torch.randperm(len(rows))[:OPTIONS]]
        return functional.normalize(outputs[rows]), places[rows]


def _picking_loss(
    features: torch.Tensor, places: torch.Tensor, options: torch.Tensor, at: torch.Tensor
) -> torch.Tensor:
    """The cross entropy of picking among `options`, where those near in place are right."""
    if not len(places) or not len(at):
        return features.sum() * 0
    with torch.no_grad():
        scale = 1 / TOLERANCE**2
        closeness = torch.addmm(-scale / 2 * (at**2).sum(1), scale * places, at.T)
        nearest = closeness.amax(1, keepdim=True)
        has_partner = scale * (places**2).sum(1) - 2 * nearest[:, 0] < 3**2
        right = closeness.sub_(nearest).clamp_(min=-30).exp_()  # denormal numbers are slow
        right /= right.sum(1, keepdim=True)
    logits = SHARPNESS * features @ options.T  # bounded, so safe to exponentiate
    losses = logits.exp().sum(1).log() - (logits * right).sum(1)
    return (losses * has_partner).sum() / len(losses)


def _anchors(examples: list[Example]) -> np.ndarray:
    """Evenly spread places of their template."""
    places = np.vstack([each.answer for each in examples[:12]])
    places = places[np.isfinite(places[:, 0])]
    return places[geometry.spread_rows(places, ANCHORS, TOLERANCE)]


def _whitening(inputs: np.ndarray) -> np.ndarray:
    """A matrix that nearly decorrelates the columns, without blowing up their noise."""
    spreads = inputs.std(axis=0, dtype=float) + 1e-2
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs / spreads, rowvar=False)))
    return (axes / np.sqrt(variances + 0.05)) @ axes.T / spreads[:, None]
