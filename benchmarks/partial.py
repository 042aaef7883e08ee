"""Parts against wholes and against other parts: is the matched region right, and the map in it?

python benchmarks/partial.py [SET...]
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import shapekit
from common import data
from shapekit import geometry

PAIRS, PROBES = 12, 300
UNMATCHED_COST = 25.0


@dataclass(frozen=True)
class Case:
    name: str
    source: shapekit.Shape
    target: shapekit.Shape
    shared: np.ndarray  # the mask of the source's vertices that have a counterpart
    truth: np.ndarray  # (t, 2) source and target vertices


def whole_to_part(folder: str) -> Iterator[Case]:
    for path in data(f"SHREC16/{folder}/*.off"):
        whole = shapekit.load(path.parent.parent / "null" / f"{path.stem.split('_')[1]}.off")
        places = np.loadtxt(path.with_suffix(".baryc_gt"))
        corners = whole.faces[places[:, 0].astype(int) - 1]
        truth = [geometry.heaviest_corner(corners, places[:, 1:]), np.arange(len(corners))]
        shared = np.isin(np.arange(len(whole.vertices)), corners)
        yield Case(path.stem, whole, shapekit.load(path), shared, np.column_stack(truth))


def cut_by_planes(pattern: str, both: bool) -> Iterator[Case]:
    """A part of one individual, against the whole or a part of another, in another pose."""
    paths, random = data(pattern), np.random.default_rng(0)
    for number in range(PAIRS):
        ends = [paths[(3 * number + offset) % len(paths)] for offset in (0, len(paths) // 2 + 1)]
        source, target = map(shapekit.load, ends)
        here, there = map(template_vertices, ends)
        twins = there[KDTree(source.vertices[here]).query(source.vertices)[1]]
        shared = np.zeros(1)
        while not 0.3 < shared.mean() < (0.8 if both else 2):
            part, kept = cut(source, random.uniform(0.5 if both else 0.3, 0.7), random)
            other, remaining = cut(target, random.uniform(0.5, 0.7) if both else 1, random)
            shared = remaining[twins[kept >= 0]] >= 0
        truth = np.column_stack([kept[here], remaining[there]])
        name = f"{ends[0].stem} to {ends[1].stem}"
        yield Case(name, part, other, shared, truth[truth.min(axis=1) >= 0])


def template_vertices(path: Path) -> np.ndarray:
    return np.loadtxt(path.parent.parent / "corres" / f"{path.stem}.vts").astype(int) - 1


def cut(
    shape: shapekit.Shape, share: float, random: np.random.Generator
) -> tuple[shapekit.Shape, np.ndarray]:
    """The largest piece on one side of a plane, and each vertex's number in it, or -1."""
    heights = shape.vertices @ random.normal(size=3)
    faces = shape.faces[(heights <= np.quantile(heights, share))[shape.faces].all(axis=1)]
    pieces = geometry.pieces(faces, len(heights))
    kept = pieces == np.bincount(pieces).argmax()
    numbers = np.where(kept, np.cumsum(kept) - 1, -1)
    return shapekit.Shape(shape.vertices[kept], numbers[faces[kept[faces[:, 0]]]]), numbers


PEOPLE, ANIMALS = "FAUST_r/off/*0[89]?.off", "SMAL_r/shapes_test/*.off"
SETS: dict[str, Callable[[], Iterator[Case]]] = {
    "whole-to-cut": partial(whole_to_part, "cuts"),
    "whole-to-holed": partial(whole_to_part, "holes"),
    "person-part": partial(cut_by_planes, PEOPLE, both=False),
    "animal-part": partial(cut_by_planes, ANIMALS, both=False),
    "two-parts": partial(cut_by_planes, PEOPLE, both=True),
}


def measured(case: Case, random: np.random.Generator) -> tuple[float, float]:
    """With the target turned and rescaled: the IoU by area, and the mean geodesic error."""
    target = case.target
    moved = Rotation.random(random_state=random).apply(target.vertices.copy())
    found = shapekit.match(case.source, (moved * 10 ** random.uniform(-1, 2), target.faces))
    areas = case.source.vertex_areas
    iou = areas[found.matched & case.shared].sum() / areas[found.matched | case.shared].sum()
    probes, goals = case.truth[:: -(-len(case.truth) // PROBES)].T
    landed = found.indices[probes]
    edges = geometry.edge_graph(target.vertices, target.faces)
    errors = 100 * dijkstra(edges, indices=goals)[np.arange(len(goals)), landed] / target.area**0.5
    return iou, np.where((landed < 0) | np.isinf(errors), UNMATCHED_COST, errors).mean()


def main() -> None:
    print("| set | pairs | mean IoU | IoU under 0.5 | mean error | median error |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SETS:
        random = np.random.default_rng(0)
        ious, errors = np.array([measured(case, random) for case in SETS[name]()]).T
        figures = f"{ious.mean():.2f} | {np.sum(ious < 0.5)} | {errors.mean():.2f}"
        print(f"| {name} | {len(ious)} | {figures} | {np.median(errors):.2f} |", flush=True)


if __name__ == "__main__":
    main()
