"""Every feature on a small and a large input: as a command, and through the API cold and warm.

Cold has an empty cache of operators, and warm a full one. Compiled code is cached throughout.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import data, timed
from shapekit.cli import main as run_here


def jobs(out: Path) -> dict[str, list[list[object]]]:
    small = data("TOSCA_lowres/horse*.mat")[:2]
    pairs = [small, data("KIDS/*.isometry.3.off")]
    (bvh,) = data("CMU/bvh_extra/salsa_03.bvh")
    (video,) = data("Weizmann/*.avi")
    for name, paths in {"walk": data("CMU/bvh/07_*"), "run": data("CMU/bvh/09_*")}.items():
        (out / "clips" / name).mkdir(parents=True)
        for path in paths:
            (out / "clips" / name / path.name).symlink_to(path)
    picture = ["--size", 1400, 900, "--screenshot", out / "a.png"]
    return {
        "--help": [["--help"]],
        "info": [["info", a] for a, _ in pairs],
        "describe": [["describe", a, "-o", out / "a.npy"] for a, _ in pairs],
        "match": [["match", *pair, "-o", out / "a.txt"] for pair in pairs],
        "symmetry": [["symmetry", a] for a, _ in pairs],
        "view --screenshot": [["view", *pair, *picture] for pair in pairs],
        "transfer --wrap": [["transfer", *small, "--wrap", "-o", out / "a.ply"]],
        "differences": [["differences", *small, "-o", out / "a.csv"]],
        "interpolate": [["interpolate", *small, "-o", out / "frames", "--frames", 5]],
        "stats": [["stats", out / "frames", "-o", out / "stats"]],
        "retrieve --query": [["retrieve", out / "frames", "--query", small[0]]],
        "structure mapper": [["structure", "mapper", small[0], "-o", out / "a.json"]],
        "action train": [["action", "train", out / "clips", "-o", out / "a.model"]],
        "action predict": [["action", "predict", out / "a.model", bvh]],
        "action view, a video": [["action", "view", video, "-o", out / "a.gif"]],
    }


def as_process(arguments: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "shapekit", *arguments], check=True, capture_output=True)


def in_process(arguments: list[str]) -> float:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        run_here(arguments)
    return time.perf_counter() - start


def main() -> None:
    print("| feature | input | command (s) | cold (s) | warm (s) |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, sizes in jobs(Path(folder)).items():
            for size, job in zip(("small", "large"), sizes, strict=False):
                os.environ["SHAPEKIT_CACHE_DIR"], arguments = folder, list(map(str, job))
                warm = [in_process(arguments) for _ in range(2)][1]
                whole, cold = (timed(way, arguments)[0] for way in (as_process, in_process))
                print(f"| `{name}` | {size} | {whole:.2f} | {cold:.2f} | {warm:.2f} |", flush=True)


if __name__ == "__main__":
    main()
