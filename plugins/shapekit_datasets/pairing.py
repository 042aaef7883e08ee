"""Choose the pairs to score."""

import re
from pathlib import Path

import numpy as np

import shapekit
from shapekit.files import reading
from shapekit.io.tables import read_lines

from .dataset import Pairs, Specimen

HEADERS = ("source", "src", "from"), ("target", "tgt", "to")


def listed_pairs(path: Path, specimens: list[Specimen], skip_absent: bool = False) -> Pairs:
    """The pairs in a file with a source's name and a target's on each line, or under a header."""
    named = {n.lower(): s for s in specimens for n in (s.path.name, s.path.stem, s.name)}
    pairs: Pairs = []
    columns: list[int] = []
    with reading(path) as file:
        for number, line in read_lines(file):
            cells = re.split(r"[\t,;|]", line) if re.search(r"[\t,;|]", line) else line.split()
            names = [cell.strip().strip("\"'").lower() for cell in cells]
            titles = [[at for at, name in enumerate(names) if name in role] for role in HEADERS]
            if all(titles) and not pairs and not named.keys() & names:
                columns = [each[0] for each in titles]
            names = [name for at in columns for name in names[at : at + 1]] or names
            found = [named[name] for name in names if name in named]
            if len(found) == 2:
                if not all(each.truth for each in found) or found[0].template != found[1].template:
                    raise shapekit.ShapekitError(f"line {number}: that pair has no ground truth")
                pairs.append((found[0], found[1]))
            elif not skip_absent and (found or pairs):  # else a title or a header
                raise shapekit.ShapekitError(
                    f"line {number}: give the names of two of the folder's meshes, not {line!r}"
                )
        if not pairs and not skip_absent:
            raise shapekit.ShapekitError("it names no two of the folder's meshes on one line")
    return list(dict.fromkeys(pairs))


def sampled_pairs(pairs: Pairs, count: int, seed: int) -> Pairs:
    """A random choice, in which each source comes up about equally often."""
    random = np.random.default_rng(seed)
    turns = {}
    seen = dict[Specimen, int]()
    for at in random.permutation(len(pairs)):
        turns[at] = seen[pairs[at][0]] = seen.get(pairs[at][0], 0) + 1
    return [pairs[at] for at in sorted(sorted(turns, key=turns.__getitem__)[:count])]
