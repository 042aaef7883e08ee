"""How often a symmetry is missed or invented, and the time beside a match's."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import shapekit
from common import arrays, data, shuffled, timed

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from symmetric import lumpy

SYMMETRIC = "FAUST_r/off/*0[89]?.off TOSCA_r/off/* SMAL_r/shapes_test/* TOPKIDS/*.off FAUST_scans/*"
ASYMMETRIC = "Femurs/meshes/*.ply Molars/meshes/*.off"
GENERATED, REAL = 20, 12  # shapes in a set


def main() -> None:
    sets = {
        f"generated, {m=}": [lumpy(seed, m) for seed in range(GENERATED)] for m in (True, False)
    }
    patterns = f"{SYMMETRIC} {ASYMMETRIC} SHREC11/*/test/*.obj".split()
    sets |= {each: data(each)[:: -(-len(data(each)) // REAL)] for each in patterns}
    print("| shapes | count | found | as partial | with further ones | seconds |")
    print("|---|---|---|---|---|---|")
    for name, shapes in sets.items():

        def detect(mesh: object) -> tuple[bool, ...]:
            found = shapekit.find_symmetry(mesh)
            return found.found, found.found and found.extent < 1, bool(found.others)

        meshes = [shuffled(*arrays(shape)) for shape in shapes]
        seconds, facts = zip(*(timed(detect, mesh, pause=0) for mesh in meshes), strict=True)
        counts = " | ".join(map(str, np.sum(facts, axis=0)))
        print(f"| {name} | {len(shapes)} | {counts} | {np.median(seconds):.2f} |", flush=True)
        if name.startswith("FAUST_r"):
            matches = [timed(shapekit.match, *pair, pause=0)[0] for pair in pairwise(meshes)]
            print(f"| a match between two of those | | | | | {np.median(matches):.2f} |")


if __name__ == "__main__":
    main()
