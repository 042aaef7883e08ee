"""Shape models from automatic correspondences, with their tables and figures in OUTPUT.

python benchmarks/collections_models.py OUTPUT
"""

import sys
from pathlib import Path

from common import data
from shapekit_analysis import shape_model
from shapekit_correspondence.collection import match_all


def main(output: Path) -> None:
    femurs = shape_model(match_all(data("Femurs/meshes")[0], output / "femurs", workers=1))
    femurs.save(output / "femurs" / "stats")
    print("| modes | compactness | generalisation (mm) | specificity (mm) |\n|---|---|---|---|")
    for count in (1, 2, 5, 10, 15):
        share, error, gap = (each[count - 1] for each in femurs.evaluation)
        print(f"| {count} | {share:.0%} | {error:.2f} | {gap:.2f} |", flush=True)

    people = shape_model(match_all(data("FAUST_r/off")[0], output / "faust", workers=1), "pose")
    people.save(output / "faust" / "stats")
    scores = people.scores[:, :6].reshape(10, 10, 6)  # people, poses, modes
    for cause, across in (("pose", 0), ("person", 1)):
        shares = scores.mean(axis=across).var(axis=0) / scores.var(axis=(0, 1))
        print(f"FAUST_r, the share of each first mode that the {cause} explains: {shares.round(2)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
