"""Score FAUST's own mirror against FAUST_r's .sym.vts files, and ours against FAUST's own.

The template's mirror is the pairing of its vertices that keeps the edges of the mesh.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import shapekit
from common import data
from shapekit import geometry
from shapekit_datasets import load_dataset
from shapekit_datasets.benchmarking.measures import path_errors, probe_rows


def template_mirror() -> np.ndarray:
    standing = [shapekit.load(path) for path in data("FAUST/registrations/*0[0-7]0.ply")]
    mean = shapekit.Shape(np.mean([each.vertices for each in standing], axis=0), standing[0].faces)
    linked = geometry.edge_graph(mean.vertices, mean.faces).astype(bool).astype(float)
    average = (linked / linked.sum(axis=1)[:, None]).tocsr()
    normals = 0.01 * mean.normals
    images = shapekit.find_symmetry(mean).map.points
    twins = np.arange(len(normals))
    for number in range(7):
        costs = cdist(np.c_[images, normals * [-1, 1, 1]], np.c_[mean.vertices, normals]) ** 2
        if number > 1:
            costs -= 2e-5 * (linked @ linked[twins]).toarray()
        twins = linear_sum_assignment(costs)[1]
        moves = mean.vertices[twins] - images
        for _ in range(12):
            moves = average @ moves
        images = images + moves
    print(f"It keeps {linked[twins][:, twins].multiply(linked).sum() / linked.sum():.2%} of edges.")
    return twins


def main() -> None:
    mirror, errors = template_mirror(), []
    for specimen in load_dataset(*data("FAUST_r")).test:
        shape = specimen.load()
        (path,) = data(f"FAUST/registrations/{specimen.name}.ply")
        original = shapekit.match(shape, path)
        own = KDTree(shape.vertices).query(original.pull(original.reverse.points[mirror]))[1]
        here, listed = specimen.twins(shape)
        rows = probe_rows(len(here), shape, None)
        here = here[rows]
        listed = listed[rows]
        ours = shapekit.find_symmetry(shape).indices
        contests = (own[here], listed), (ours[here], listed), (ours[here], own[here])
        errors.append([path_errors(shape, *each).mean() for each in contests])
    names = (
        "FAUST's mirror against .sym.vts",
        "ours against .sym.vts",
        "ours against FAUST's mirror",
    )
    for name, error in zip(names, np.mean(errors, axis=0), strict=True):
        print(f"{name}: {error:.2f}")


if __name__ == "__main__":
    main()
