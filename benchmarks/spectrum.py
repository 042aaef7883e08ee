"""128 eigenpairs from bare arrays, beside robust-laplacian with shift-invert `eigsh`."""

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


def main() -> None:
    person, cat = data("FAUST_r/off/tr_reg_090.off")[0], data("TOSCA_lowres/cat1.mat")[0]
    meshes = {
        "FAUST_r person": arrays(person),
        "TOSCA_r horse": arrays(data("TOSCA_r/off/horse*.off")[0]),
        "SHREC11 shape, subdivided twice": arrays(data("SHREC11/*/**/*.obj")[0], 2),
        "TOSCA person": arrays(data("TOSCA/michael5.mat")[0]),
        "TOSCA cat, subdivided twice": arrays(cat, 2),
    }
    ours(*arrays(cat))  # compiles
    print("| mesh | vertices | order | shapekit (s) | eigsh (s) | ratio | largest difference |")
    print("|---|---|---|---|---|---|---|")
    for name, mesh in meshes.items():
        for order, given in (("file", mesh), ("shuffled", shuffled(*mesh))):
            repeats = 7 if len(given[0]) < 10_000 else 3
            (fast, values), (slow, truth) = (
                timed(f, *given, repeats=repeats) for f in (ours, peer)
            )
            difference = np.abs(values[1:] / truth[1:] - 1).max()
            row = f"{len(given[0]):,} | {order} | {fast:.3f} | {slow:.3f} | {slow / fast:.1f}"
            print(f"| {name} | {row} | {difference:.0e} |", flush=True)


if __name__ == "__main__":
    main()
