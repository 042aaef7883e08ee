"""Every feature on a small and a large input: as a command, and through the API cold and warm.

Cold has an empty cache of operators, and warm a full one. Compiled code is cached throughout.
"""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

from common import data, timed
from shapekit.cli import main as run_here


def linked(folder: Path, paths: list[Path]) -> Path:
    folder.mkdir(parents=True)
    for path in paths:
        (folder / path.name).symlink_to(path)
    return folder


def mesh_jobs(paths: list[Path], out: Path) -> dict[str, list[object]]:
    """What lies in `out / "new"` is deleted before each run."""
    folder, pair, mesh = linked(out / "meshes", paths), paths[:2], paths[0]
    return {
        "info": [mesh],
        "describe": [mesh, "-o", out / "a.npy"],
        "match": [*pair, "-o", out / "a.txt"],
        "symmetry": [mesh],
        "view": [*pair, "--size", 1400, 900, "--screenshot", out / "a.png"],
        "transfer": [*pair, "--wrap", "-o", out / "a.ply"],
        "differences": [*pair, "-o", out / "a.csv"],
        "interpolate": [*pair, "-o", out / "frames", "--frames", 5],
        "stats": [out / "frames", "-o", out / "stats"],
        "retrieve": [folder, "--query", mesh],
        "structure eigenmap": [mesh, "-o", out / "a.csv"],
        "structure mapper": [mesh, "-o", out / "a.json"],
        "match-all": [folder, "-o", out / "new"],
        "benchmark": ["folder", out / "frames", "--pairs", 2],
        "train": ["learned-spectral", out / "frames", "-o", out / "a.model", "--epochs", 1],
        "action track": [folder, "-o", out / "new"],
    }


def clip_jobs(out: Path) -> dict[str, list[object]]:
    linked(out / "clips" / "walk", data("CMU/bvh/07_*"))
    linked(out / "clips" / "run", data("CMU/bvh/09_*"))
    return {
        "--help": [],
        "action train": [out / "clips", "-o", out / "a.model"],
        "action predict": [out / "a.model", *data("CMU/bvh_extra/salsa_03.bvh")],
        "action view": [*data("Weizmann/*.avi"), "-o", out / "a.gif"],
        "action geodesic": [*data("Kimia99/*.png")[:2], "-o", out / "a.png"],
    }


def as_process(arguments: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "shapekit", *arguments], check=True, capture_output=True)


def in_process(arguments: list[str]) -> float:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        run_here(arguments)
    return time.perf_counter() - start


def measured(name: str, rest: list[object], out: Path) -> str:
    arguments = [*name.split(), *map(str, rest)]

    def afresh(way: Callable[[list[str]], object]) -> object:
        shutil.rmtree(out / "new", ignore_errors=True)
        return way(arguments)

    os.environ["SHAPEKIT_CACHE_DIR"] = str(out / "cache")
    warm = [afresh(in_process) for _ in range(2)][1]
    whole, cold = (timed(afresh, way)[0] for way in (as_process, in_process))
    return f"{whole:.2f} | {cold:.2f} | {warm:.2f}"


def first_run(out: Path) -> float:
    """A match that has to compile."""
    match = ["match", *data("TOSCA_lowres/horse*.mat")[:2], "-o", out / "a.txt"]
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(out / "compiled")):
        return timed(as_process, match)[0]


def main() -> None:
    print("| command | input | command (s) | cold (s) | warm (s) |\n|---|---|---|---|---|")
    inputs = {
        "small": partial(mesh_jobs, data("TOSCA_lowres/horse*.mat")[:3]),
        "large": partial(mesh_jobs, data("KIDS/0002.*.off")[:3]),
        "clips": clip_jobs,
    }
    for size, jobs in inputs.items():
        with tempfile.TemporaryDirectory() as folder:
            for name, rest in jobs(out := Path(folder)).items():
                print(f"| `{name}` | {size} | {measured(name, rest, out)} |", flush=True)
            if size == "clips":
                print(f"\nThe first match after installing: {first_run(out):.1f} s")


if __name__ == "__main__":
    main()
