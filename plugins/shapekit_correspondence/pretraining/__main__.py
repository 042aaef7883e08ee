"""Train the shipped model from nothing but its seed.

pip install -e ".[learn,pretraining]"
python -m shapekit_correspondence.pretraining WORK_FOLDER -o general.model

The examples and a checkpoint are kept in the folder, so that a stopped run goes on.
"""

import argparse
import dataclasses
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from shapekit.cache import uncached
from shapekit_learning.lesson import Example, Lesson
from shapekit_learning.networks.spectral import DiffusionNet
from shapekit_learning.objectives import Matching
from shapekit_learning.plan import Plan, Status
from shapekit_learning.trainer import fit

from .bodies import MIRROR
from .corpus import KINDS, litter

NETWORK = DiffusionNet(width=128, blocks=6, channels=64)
HELD_OUT = 2 * len(KINDS)  # litters


class Pretraining(Matching):
    """Every template is symmetric, so each example's mirror image is one more."""

    def run(self, example: Example, random: Any = None) -> tuple[torch.Tensor, ...]:
        if random is not None and random.random() < 0.5:
            places = example.answer * np.tile(MIRROR, 2).astype(np.float32)
            example = Example(NETWORK.mirrored(example.operators), places)
        return super().run(example, random)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--litters", type=int, default=1000)
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--loss", choices=["classes", "contrastive", "both"], default="both")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with uncached():
        litters = [litter(NETWORK, n, options.seed, options.folder) for n in range(options.litters)]
    lesson = Lesson("descriptor", [*chain(*litters[HELD_OUT:])], [*chain(*litters[:HELD_OUT])])
    torch.manual_seed(options.seed)
    classified = [] if options.loss == "contrastive" else ["people", "quadrupeds"]
    objective = Pretraining(NETWORK, lesson, classified, contrastive=options.loss != "classes")
    checkpoint = options.folder / f"{options.loss}.checkpoint"
    error = fit(objective, options.epochs, Plan(None, options.seed, checkpoint, _print_epoch))
    facts = {name: getattr(options, name) for name in ("litters", "epochs", "seed", "loss")}
    model = NETWORK.as_model(lesson, objective.weights(), validation_error=error, **facts)
    halved = {k: v.astype(np.float16) if v.size > 1000 else v for k, v in model.arrays.items()}
    dataclasses.replace(model, arrays=halved).save(options.output)


def _print_epoch(status: Status) -> None:
    if status.validation is not None:
        print(
            f"epoch {status.epoch}: loss {status.loss:.3f}, error {status.validation:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
