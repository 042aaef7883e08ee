"""Time and peak memory at 100,000 and a million vertices, each run in a process of its own.

    python benchmarks/size.py [match | spectrum | describe | cloud] [SUFFIX]

The meshes are the two samples, subdivided and shuffled. Times include starting Python, reading
and writing, with an empty cache of operators. It needs a Unix system.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import shapekit
from common import shuffled

SAMPLES = [Path(__file__).parent.parent / "meshes" / n for n in ("standing.off", "waving.ply")]
SPECTRUM = "import shapekit, sys; shapekit.load(sys.argv[1]).spectrum(128)"


def write_enlarged(sample: Path, count: int, is_cloud: bool, path: Path) -> None:
    shape, geometry = shapekit.load(sample).clean, shapekit.geometry
    mesh, rounds = (shape.vertices, shape.faces), int(np.log2(count / 900) / 2)
    while len(mesh[0]) < count / 4**rounds:
        mesh = geometry.subdivide(*mesh)[:2]
    kept, faces, _ = geometry.decimate(*mesh, count // 4**rounds + 2)
    mesh = mesh[0][kept], faces
    for _ in range(rounds):
        mesh = geometry.subdivide(*mesh)[:2]
    vertices, faces = shuffled(*mesh)
    shapekit.save((vertices.round(7), None if is_cloud else faces), path)


def measured(job: str, source: Path, target: Path) -> np.ndarray:
    """Seconds on the clock and of the processor, and gigabytes."""
    output = source.with_name("out.npy")
    match = ["-m", "shapekit", "match", source, target, "-o", output]
    arguments = {
        "spectrum": ["-c", SPECTRUM, source],
        "describe": ["-m", "shapekit", "describe", source, "-o", output],
    }.get(job, match)
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        env = os.environ | {"SHAPEKIT_CACHE_DIR": cache}
        child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{job} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return np.array([seconds, usage.ru_utime + usage.ru_stime, peak / 1e9])


def main(job: str = "match", suffix: str = ".ply") -> None:
    print(f"| {job}, {suffix} | seconds | processor seconds | GB | targets reached |")
    print("|---|---|---|---|---|")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{side}{suffix}" for side in ("source", "target")]
        for count in (4000, 100_000, 1_000_000):  # the first only compiles
            with ProcessPoolExecutor(2) as pool:  # a child would inherit this process's peak
                list(pool.map(write_enlarged, SAMPLES, [count] * 2, [job == "cloud"] * 2, paths))
            rows.append(measured(job, *paths))
            reached = ""
            if job in ("match", "cloud"):  # a blocky map would reach only the proxy's few thousand
                reached = f"{len(np.unique(np.load(Path(folder) / 'out.npy'))):,}"
            if len(rows) > 1:
                print("| {:,} | {:.1f} | {:.1f} | {:.2f} | {} |".format(count, *rows[-1], reached))
    print("| growth | {:.1f}x | {:.1f}x | {:.1f}x | |".format(*rows[2] / rows[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
