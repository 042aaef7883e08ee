"""The error of maps through the collection, beside separate matches to the same template.

python benchmarks/collections_accuracy.py SET [TEMPLATE...], where a template is a name,
`central`, or `every:N` for every Nth shape. For `faust`, it matches all pairs, and scores a fifth.
"""

import sys
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np

import shapekit
from common import data
from shapekit_correspondence.collection import match_all
from shapekit_datasets import Specimen, load_dataset
from shapekit_datasets.benchmarking.measures import path_errors, probe_rows

SETS = {
    "molars": "Molars",
    "femurs": "Femurs",
    "smal": "SMAL_r",
    "faust": "FAUST_r",
}
PROBES = 100


def errors(source: Specimen, target: Specimen, *candidates: np.ndarray) -> list[float]:
    """The mean path along edges from each map's vertex to the true one, as in benchmarks.md."""
    shape = target.load()
    here, there = source.truth(source.load()).paired_with(target.truth(shape))
    few = probe_rows(len(here), shape, PROBES)
    return [path_errors(shape, each[here[few]], there[few]).mean() for each in candidates]


def main(name: str, *templates: str) -> None:
    specimens = {each.path.stem: each for each in load_dataset(data(SETS[name])[0]).test}
    chosen = [
        each
        for given in templates or ["central"]
        for each in (list(specimens)[:: int(given[6:])] if given.startswith("every:") else [given])
    ]
    print("| template | maps | separate | collection | change |\n|---|---|---|---|---|")
    means = []
    with tempfile.TemporaryDirectory() as scratch:
        (meshes := Path(scratch, "meshes")).mkdir()
        for each in specimens.values():
            (meshes / each.path.name).symlink_to(each.path)
        for template in chosen:
            given = None if template == "central" else template
            in_pairs = name == "faust"
            found = match_all(meshes, Path(scratch, "out"), given, all_pairs=in_pairs, workers=1)
            start = Path(found.template_file).stem
            pairs = [(start, other) for other in specimens if other != start]
            rows = []
            for a, b in list(permutations(specimens, 2))[::5] if in_pairs else pairs:
                ours = found.map(a, b) if in_pairs else found.map(b)
                separate = shapekit.match(specimens[a].path, specimens[b].path)
                rows.append(errors(specimens[a], specimens[b], separate.indices, ours.indices))
            means.append(np.mean(rows, axis=0))
            show(start + " (central)" * (given is None), len(rows), *means[-1])
    if len(means) > 1:
        show("mean", len(rows) * len(means), *np.mean(means, axis=0))


def show(title: str, count: int, before: float, after: float) -> None:
    change = after / before - 1
    print(f"| {title} | {count} | {before:.2f} | {after:.2f} | {change:+.0%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
