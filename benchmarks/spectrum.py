"""128 eigenpairs from bare arrays, beside robust-laplacian with shift-invert `eigsh`, and LaPy.

    python benchmarks/spectrum.py [5000 | 50000 | 500000] [eigsh] [lapy-superlu] [lapy-cholmod]

LaPy runs if `pip install "lapy[chol]"` was done. Its operator is the plain cotangent one, so its
eigenvalues differ a little.
"""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import robust_laplacian
from scipy.sparse.linalg import eigsh

import shapekit
from common import arrays, data, shuffled, timed


def ours(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    return shapekit.Shape(vertices, faces).spectrum(128).values


def peer(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    laplacian, mass = robust_laplacian.mesh_laplacian(vertices, faces)
    return np.sort(eigsh(laplacian, 128, mass, sigma=-0.01 / mass.sum())[0])


def lapy(vertices: np.ndarray, faces: np.ndarray, use_cholmod: bool) -> np.ndarray:
    from lapy import Solver, TriaMesh

    return Solver(TriaMesh(vertices, faces), lump=True, use_cholmod=use_cholmod).eigs(128)[0]


def meshes(size: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    if size == "5000":
        return {
            "FAUST_r person": arrays(data("FAUST_r/off/tr_reg_090.off")[0]),
            "TOSCA_r horse": arrays(data("TOSCA_r/off/horse*.off")[0]),
            "SHREC11 shape, subdivided twice": arrays(data("SHREC11/*/**/*.obj")[0], 2),
        }
    if size == "50000":
        return {"TOSCA person": arrays(data("TOSCA/michael5.mat")[0])}
    return {"Igea, subdivided": arrays(data("wild/igea.ply")[0], 1)}


def main(size: str = "5000", *chosen: str) -> None:
    peers = {"eigsh": peer}
    if find_spec("lapy") and find_spec("cholespy"):
        peers["lapy-superlu"] = partial(lapy, use_cholmod=False)
        peers["lapy-cholmod"] = partial(lapy, use_cholmod=True)
    timed(ours, *arrays(data("TOSCA_lowres/cat1.mat")[0]))  # compiles
    print(
        "| mesh | vertices | order | peer | shapekit (s) | peer (s) | ratio | largest difference |"
    )
    print("|---|---|---|---|---|---|---|---|")
    repeats = 5 if size == "5000" else 1
    for name, mesh in meshes(size).items():
        orders = [("file", mesh)] + [("shuffled", shuffled(*mesh))] * (size != "500000")
        for order, given in orders:
            fast, values = timed(ours, *given, repeats=repeats)
            for rival in chosen or peers:
                slow, truth = timed(peers[rival], *given, repeats=repeats)
                difference = np.abs(values[1:] / truth[1:] - 1).max()
                row = f"{order} | {rival} | {fast:.3f} | {slow:.3f} | {slow / fast:.1f}"
                print(f"| {name} | {len(given[0]):,} | {row} | {difference:.0e} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
