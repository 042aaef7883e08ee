"""Files to map with nothing cached, beside pyFM's README recipe. Needs the `bench` extra."""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh

import shapekit
from common import arrays, data, shuffled, timed

# Prints the peak memory of a fresh process, in kilobytes on Linux.
COMMAND = """
import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
import shapekit.__main__
"""


def pyfm(source: Path, target: Path) -> np.ndarray:
    def unit_area(path: Path) -> TriMesh:
        shape = shapekit.load(path)
        centred = shape.vertices - shape.vertices.mean(axis=0)
        return TriMesh(centred / shape.area**0.5, shape.faces.copy())

    model = FunctionalMapping(unit_area(target), unit_area(source))
    model.preprocess(descr_type="WKS", subsample_step=2)
    model.fit(K=30, w_descr=1, w_lap=0.1, w_dcomm=1, w_orient=1)
    return model.get_p2p(model.zoomout_refine(nit=16, step=5))


def command(source: Path, target: Path) -> int:
    arguments = ["match", source, target, "-o", source.with_suffix(".txt")]
    return int(subprocess.check_output([sys.executable, "-c", COMMAND, *arguments]).split()[-1])


def main() -> None:
    sets = {
        "FAUST_r": (data("FAUST_r/off/tr_reg_0[89]?.off")[::3], 0),
        "femurs": (data("Femurs/meshes/*.ply")[:7], 0),
        "KIDS": (data("KIDS/*.off")[::2], 0),
        "KIDS, subdivided twice": (data("KIDS/*.off")[::6], 2),
    }
    print("| pairs | vertices | `match` (s) | command (s) | its memory (MB) | pyFM (s) | ratio |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (paths, subdivisions) in sets.items():
            files = [Path(folder) / f"{number}.ply" for number in range(len(paths))]
            for path, file in zip(paths, files, strict=True):
                shapekit.save(mesh := shuffled(*arrays(path, subdivisions)), file)
            pairs = list(pairwise(files))
            shapekit.match(*pairs[0])  # compiles
            ours = np.mean([timed(shapekit.match, *pair)[0] for pair in pairs])
            whole, peaks = np.transpose([timed(command, *pair) for pair in pairs])
            row = f"{len(mesh[0]):,} | {ours:.2f} | {whole.mean():.2f} | {peaks.max() / 1024:.0f}"
            peer = " | "
            if name == "FAUST_r":
                pyfm(*pairs[0])
                slow = np.mean([timed(pyfm, *pair)[0] for pair in pairs])
                peer = f"{slow:.2f} | {slow / ours:.1f}"
            print(f"| {name} | {row} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
