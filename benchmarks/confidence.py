"""How well `quality` tells failed pairs from good ones, and `confidence` ranks a map's errors."""

import numpy as np

import shapekit
from common import data
from shapekit_datasets import load_dataset
from shapekit_datasets.benchmarking.measures import path_errors, probe_rows
from shapekit_datasets.pairing import sampled_pairs

FOLDERS = "FAUST_r TOSCA_r SMAL_r TOSCA_r_noniso Femurs Molars TOPKIDS SHREC16/holes SHREC16/cuts"
PAIRS = 8


def main() -> None:
    qualities: dict[bool, list[float]] = {False: [], True: []}
    print("| set | error of the more confident half | of the rest |\n|---|---|---|")
    for folder in FOLDERS.split():
        dataset, halves = load_dataset(*data(folder)), []
        for source, target in sampled_pairs(dataset.pairs, PAIRS, seed=1):
            shapes = source.load(), target.load()
            here, there = source.truth(shapes[0]).paired_with(target.truth(shapes[1]))
            rows = probe_rows(len(here), shapes[1], 200)
            found = shapekit.match(*shapes)
            errors = path_errors(shapes[1], found.indices[here[rows]], there[rows])
            ranked = errors[np.argsort(-found.confidence[here[rows]])]
            halves.append([half.mean() for half in np.array_split(ranked, 2)])
            qualities[errors.mean() > dataset.failure].append(found.quality)
        print("| {} | {:.2f} | {:.2f} |".format(folder, *np.mean(halves, axis=0)), flush=True)
    good, failed = np.array(qualities[False]), np.array(qualities[True])
    print(f"AUC {np.mean(good[:, None] > failed):.3f}. Under 0.5:", end=" ")
    print(f"{sum(failed < 0.5)} of {len(failed)} failed, {sum(good < 0.5)} of {len(good)} good.")
    print(
        "A teapot to a person:", shapekit.match(*data("wild/teapot.stl"), data("FAUST_r/off/*")[0])
    )


if __name__ == "__main__":
    main()
