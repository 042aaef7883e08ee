"""Whole processes, start-up included, with nothing cached but compiled code."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import data, timed


def run(*arguments: object) -> None:
    command = [sys.executable, "-m", "shapekit", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def main() -> None:
    first, second = data("KIDS/*.isometry.3.off")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        picture = ["--size", 1400, 900, "--screenshot", folder / "a.png"]
        commands = {
            "`--help`": ["--help"],
            "`info`": ["info", first],
            "`describe`": ["describe", first, "-o", folder / "hks.npy"],
            "`match`": ["match", first, second, "-o", folder / "map.txt"],
            "`view --screenshot`, matching included": ["view", first, second, *picture],
            "`transfer --wrap`": ["transfer", first, second, "--wrap", "-o", folder / "a.ply"],
        }
        print("| command | seconds |\n|---|---|")
        for title, arguments in commands.items():
            print(f"| {title} | {timed(run, *arguments, repeats=5)[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
