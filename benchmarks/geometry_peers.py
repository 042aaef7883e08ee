"""Files and single operations on a large mesh, each beside the libraries that do the same.

python benchmarks/geometry_peers.py [PART...]     needs the `bench` extra
"""

import tempfile
from functools import partial
from pathlib import Path

import fast_simplification
import igl
import numpy as np
import potpourri3d
import pyvista
import robust_laplacian
import trimesh

import shapekit
from common import HEADER, arrays, beside, data, run_parts, shuffled
from shapekit import geometry

VERTICES, FACES = shuffled(*arrays(data("wild/igea.ply")[0]))
VERTICES = VERTICES.round(6)


def fresh() -> shapekit.Shape:
    return shapekit.CleanShape(VERTICES, FACES)


def files() -> None:
    readers = {
        "trimesh": partial(trimesh.load_mesh, process=False),
        "libigl": igl.read_triangle_mesh,
        "PyVista": pyvista.read,
    }
    writers = {
        "trimesh": lambda path: trimesh.Trimesh(VERTICES, FACES, process=False).export(path),
        "libigl": lambda path: igl.write_triangle_mesh(path, VERTICES, FACES),
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("off", "obj", "ply", "stl"):
            path = Path(folder, f"mesh.{kind}")
            peers = {name: partial(write, path) for name, write in writers.items()}
            beside(f"writing .{kind}", partial(shapekit.save, (VERTICES, FACES), path), peers)
            shapekit.save((VERTICES, FACES), path)
            peers = {name: partial(read, path) for name, read in readers.items()}
            if kind == "off":
                del peers["PyVista"]
            if kind == "stl":  # only PyVista joins its triangles up too
                peers = {"PyVista": peers["PyVista"], "trimesh": partial(trimesh.load_mesh, path)}
            beside(f"reading .{kind}", partial(shapekit.load, path), peers)


def operators() -> None:
    peers = {"robust-laplacian": partial(robust_laplacian.mesh_laplacian, VERTICES, FACES)}
    beside("the Laplacian", lambda: fresh().laplacian, peers)
    peers = {"libigl": partial(igl.principal_curvature, VERTICES, FACES, 2)}
    beside("principal curvatures", lambda: fresh().curvatures, peers)


def geodesics() -> None:
    def heat(sources: range) -> object:
        solver = potpourri3d.MeshHeatMethodDistanceSolver(VERTICES, FACES)
        return [solver.compute_distance(source) for source in sources]

    for sources in (range(1), range(40)):
        work = f"geodesic distances from {len(sources)}"
        ours = partial(lambda s: fresh().geodesic_distances(np.array(s)), sources)
        beside(work, ours, {"potpourri3d": partial(heat, sources)})


def decimation() -> None:
    peer = partial(fast_simplification.simplify, VERTICES, FACES, target_count=7200)
    ours = partial(geometry.decimate, VERTICES, FACES, 3600)
    beside("decimating to 3,600 vertices", ours, {"fast-simplification": peer})


if __name__ == "__main__":
    print(HEADER)
    run_parts(files, operators, geodesics, decimation)
