"""Train each learned method with `shapekit train`'s defaults, and score it on the test shapes.

python benchmarks/learning.py WORK_FOLDER [NAME...]

NAME is a descriptor, `shrec11` or `operators`. The folder keeps the models for later runs.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import shapekit
import shapekit_datasets
import shapekit_learning
from common import data, timed

NAMES = (
    "hks wks learned-spectral spectral-cnn lscnn gcnn acnn monet diffusion-net shrec11 operators"
)
PAIRS, SHAPES_A_CLASS = 40, 10


def trained(name: str, folder: Path, model: Path) -> float:
    """The minutes of processor time that the command took, summed over the cores."""
    clock = model.with_suffix(".minutes")
    if not model.exists():
        start = sum(os.times()[2:4])
        command = [sys.executable, "-m", "shapekit", "train", name, folder, "-o", model]
        subprocess.run(command, check=True, stdout=sys.stderr)
        clock.write_text(json.dumps((sum(os.times()[2:4]) - start) / 60))
    return json.loads(clock.read_text())


def on_faust(name: str, work: Path) -> str:
    (folder,) = data("FAUST_r")
    pairs = work / "pairs.txt"
    random = np.random.default_rng(0)
    numbers = [(i % 20, (i + random.integers(1, 20)) % 20) for i in range(PAIRS)]
    pairs.write_text("".join(f"tr_reg_0{80 + a} tr_reg_0{80 + b}\n" for a, b in numbers))
    model, minutes = None, ""
    if hasattr(shapekit.plugins().components("descriptor")[name], "fit"):
        minutes = f"{trained(name, folder, model := work / f'{name}.model'):.1f}"
    errors = []
    for refine, forgiven in ((False, False), (False, True), (True, False)):
        options = {"descriptor": name, "model": model, "refine": refine}
        method = shapekit.plugins().create("matcher", "descriptor", **options)
        (result,) = shapekit_datasets.benchmark(
            "faust", folder, methods=method, pairs=pairs, forgive_flips=forgiven
        )
        errors.append(f"{result.error:.2f}")
    return f"| `{name}` | {minutes} | {' | '.join(errors)} |"


def on_shrec11(work: Path) -> str:
    random, tests = np.random.default_rng(0), []
    for folder in (each for each in data("SHREC11/*") if each.is_dir()):
        meshes = sorted(folder.rglob("*.obj"))
        for rank, at in enumerate(random.permutation(len(meshes))):
            link = work / "shrec11" / folder.name / meshes[at].name
            if rank >= SHAPES_A_CLASS:
                tests.append((meshes[at], folder.name))
            elif not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(meshes[at].resolve())
    minutes = trained("diffusion-net", work / "shrec11", path := work / "shrec11.model")
    model = shapekit.load_model(path)
    right = sum(shapekit_learning.predict(model, mesh).label == label for mesh, label in tests)
    return f"SHREC11: {right} of {len(tests)} right, after {minutes:.1f} core-minutes"


def preparing(_: Path) -> str:
    def prepare(name: str, path: Path) -> None:
        network = shapekit.plugins().create("network", name)
        network.operators(network.prepare(shapekit.load(path)))

    path = data("FAUST/registrations/*.ply")[0]
    names = ("diffusion-net", "monet", "acnn")
    seconds = [f"{name} {timed(prepare, name, path, repeats=5)[0]:.2f}" for name in names]
    return f"Seconds to prepare 6,890 vertices: {', '.join(seconds)}"


def main() -> None:
    work = Path(sys.argv[1])
    work.mkdir(parents=True, exist_ok=True)
    print("| descriptor | training (core-minutes) | bare | bare, flips forgiven | refined |")
    print("|---|---|---|---|---|")
    for name in sys.argv[2:] or NAMES.split():
        others = {"shrec11": on_shrec11, "operators": preparing}
        print(others.get(name, partial(on_faust, name))(work), flush=True)


if __name__ == "__main__":
    main()
