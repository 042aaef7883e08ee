"""The synthetic examples, in litters that each depend on one seed alone."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

import shapekit
from shapekit_learning import Network
from shapekit_learning.lesson import Example

from .bodies import Body
from .creatures import Species
from .damage import scanned
from .people import person

LITTER = 6
# Litters take these kinds in turn.
_ROUND = "people", "quadrupeds", "people", "invented", "people", "quadrupeds", "people"
KINDS = *_ROUND, *_ROUND, "people", "quadrupeds"

_quadrupeds = cache(Species.quadrupeds)


def template_of(number: int) -> str:
    kind = KINDS[number % len(KINDS)]
    return f"{kind} {number}" if kind == "invented" else kind


def bodies(number: int, seed: int) -> Iterator[Body]:
    """The bodies of one litter."""
    random = np.random.default_rng([seed, number])
    kind = KINDS[number % len(KINDS)]
    if kind == "people":
        yield from (scanned(person(random), random) for _ in range(LITTER))
        return
    species = Species.invented(random) if kind == "invented" else _quadrupeds()
    for creature in (species.creature(random) for _ in range(LITTER // 2)):
        yield from (scanned(creature.posed(random), random) for _ in range(2))


def litter(network: Network, number: int, seed: int, folder: Path) -> list[Example]:
    """Its examples, made now or read from `folder`."""
    path = folder / f"{seed}-{number}.litter"
    if not path.exists():
        arrays: dict[str, np.ndarray] = {}
        for at, body in enumerate(bodies(number, seed)):
            proxy = network.prepare(body.shape)
            places = body.places[proxy.origin].astype(np.float32)
            made = network.operators(proxy) | {"answer": places}
            made |= {name: made[name].astype(np.float16) for name in ("basis", "slopes")}
            arrays |= {f"{at}/{name}": array for name, array in made.items()}
        shapekit.Model("litter", {}, arrays).save(path)
    arrays, examples = shapekit.load_model(path).arrays, []
    for at in range(LITTER):
        own = {k.partition("/")[2]: v for k, v in arrays.items() if k.startswith(f"{at}/")}
        examples.append(Example(own, own.pop("answer"), template_of(number)))
    return examples
