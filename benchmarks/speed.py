"""Run every timing in turn, on a quiet machine. Needs the `bench` and `pretraining` extras."""

import subprocess
import sys
from pathlib import Path

TIMINGS = (
    "features.py",
    "match.py",
    "peers.py",
    "geometry_peers.py",
    "spectrum.py 5000",
    "spectrum.py 50000",
    "spectrum.py 500000",
    "size.py match",
    "size.py spectrum",
    "collections_speed.py time",
    "sequences.py speed",
    "actions.py auto curves",
)

if __name__ == "__main__":
    for timing in TIMINGS:
        script, *arguments = timing.split()
        print(f"\n## {timing}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments], check=True)
