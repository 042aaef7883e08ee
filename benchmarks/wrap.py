"""The share of folded triangles after wrapping one real mesh on another."""

import numpy as np

import shapekit
from common import data, timed
from shapekit import transfer


def main() -> None:
    print("| pairs | folded, mean | folded, worst | seconds after the match |\n|---|---|---|---|")
    for name, pattern in (
        ("FAUST", "FAUST/registrations/tr_reg_0[89]?.ply"),
        ("femur", "Femurs/meshes/*.ply"),
    ):
        paths, shares, seconds = data(pattern), [], []
        for source, target in zip(paths, paths[7:] + paths[:7], strict=True):
            found = shapekit.match(source, target)
            taken, wrapped = timed(transfer.wrap, found)
            shares.append(transfer.folded_share(wrapped, found.target))
            seconds.append(taken)
        row = f"{np.mean(shares):.2%} | {max(shares):.2%} | {np.median(seconds):.1f}"
        print(f"| {len(paths)} {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
