"""`time`: all pairs of FAUST_r's test shapes beside separate matches, and two workers beside one.
`memory`: the peak of the command and of its worker, on 100 and on 1,000 shapes.
"""

import subprocess
import sys
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np

import shapekit
from common import data, timed

# Prints the peak memory of the command, and of its largest worker, in kilobytes on Linux.
COMMAND = """
import atexit, resource
own = lambda: open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
atexit.register(lambda: print(own(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
import shapekit.__main__
"""


def match_all(folder: Path, *options: str) -> list[int]:
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-c", COMMAND, "match-all", folder, "-o", output, *options]
        printed = subprocess.check_output(command, stderr=subprocess.DEVNULL)
    return [int(each) // 1024 for each in printed.split()[-2:]]


def times(folder: Path) -> None:
    files = data("FAUST_r/off/tr_reg_0[89]?.off")
    for path in files:
        (folder / path.name).symlink_to(path)
    pairs = list(permutations(files, 2))
    match_all(Path("meshes"), "--all-pairs")  # compiles
    shapekit.match(*pairs[0])
    separate = np.mean([timed(shapekit.match, *pair)[0] for pair in pairs[::21]])
    one, two = (timed(match_all, folder, "--all-pairs", "--workers", n)[0] for n in "12")
    print(f"a separate match: {separate:.3f} s")
    print(f"{len(pairs)} pairs: {one:.1f} s on one worker, {two:.1f} s on two ({one / two:.2f}x)")
    print(f"a pair on two: {two / len(pairs):.3f} s, or {two / len(pairs) / separate:.2f} of that")


def memory(folder: Path) -> None:
    person = shapekit.load("meshes/waving.ply").clean
    random = np.random.default_rng(0)
    for number in range(1, 1001):
        stretched = person.vertices * random.uniform(0.9, 1.1, 3)
        shapekit.save((stretched, person.faces), folder / f"{number}.ply")
        if number in (100, 1000):
            command, worker = match_all(folder, "--workers", "1")
            print(f"{number} shapes: {command} MB, and {worker} MB in the worker", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"time": times, "memory": memory}[sys.argv[1]](Path(scratch))
