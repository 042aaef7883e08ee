"""What the benchmarks share: the data folder, disguised meshes, and a clock with a cold cache."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import shapekit

HEADER = "| work | peer | shapekit (s) | peer (s) | ratio |\n|---|---|---|---|---|"


def data(pattern: str) -> list[Path]:
    if "SHAPEKIT_DATA" not in os.environ:
        raise SystemExit("Set SHAPEKIT_DATA to the folder that docs/benchmarks.md describes.")
    return sorted(Path(os.environ["SHAPEKIT_DATA"]).glob(pattern))


def shuffled(
    vertices: np.ndarray, faces: np.ndarray, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Rotated and reordered, so that a tidy file order helps nobody."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(vertices))
    turned = vertices[order] @ Rotation.random(random_state=random).as_matrix()
    return turned, random.permutation(np.argsort(order)[faces])


def arrays(path: Path, subdivisions: int = 0) -> tuple[np.ndarray, np.ndarray]:
    shape = shapekit.load(path).clean
    vertices, faces = shape.vertices.copy(), shape.faces.copy()
    for _ in range(subdivisions):
        vertices, faces, _ = shapekit.geometry.subdivide(vertices, faces)
    return vertices, faces


def timed(
    work: Callable[..., object], *arguments: object, repeats: int = 1, pause: float = 0.2
) -> tuple[float, object]:
    """The median seconds, each run with an empty cache of operators, and the last result."""
    seconds = []
    for _ in range(repeats):
        time.sleep(pause)  # lets the last job's BLAS threads stop spinning
        with tempfile.TemporaryDirectory() as folder:
            os.environ["SHAPEKIT_CACHE_DIR"] = folder
            start = time.perf_counter()
            result = work(*arguments)
            seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def beside(
    work: str, ours: Callable[[], object], peers: dict[str, Callable[[], object]], repeats: int = 3
) -> None:
    """Print a row of a table under `HEADER`, with the fastest of the peers."""
    timed(ours)  # compiles
    fast = timed(ours, repeats=max(repeats, 3))[0]
    slow, peer = min((timed(run, repeats=repeats)[0], name) for name, run in peers.items())
    print(f"| {work} | {peer} | {fast:.3g} | {slow:.3g} | {slow / fast:.1f} |", flush=True)


def run_parts(*parts: Callable[[], None]) -> None:
    """Those that the command line names, or else all."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
