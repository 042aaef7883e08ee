"""A shape model as files: tables, the mean, and the figures of a paper."""

from pathlib import Path

import numpy as np

import shapekit
from shapekit import io
from shapekit.files import PathLike, output_folder
from shapekit.viewer.figures import panels, plot
from shapekit_correspondence.collection.tables import printable

from ..scatter import scatter
from ..scenes import plot_morphs
from .model import ShapeModel
from .spaces import PoseSpace

DRAWN_MODES, DRAWN_REACH = 6, 2


def write_model(model: ShapeModel, folder: PathLike) -> list[Path]:
    names = "scores.csv", "modes.csv", "mean.ply", "scores.png", "modes.png", "evaluation.png"
    files = scores, modes, mean, *plots = [output_folder(folder) / name for name in names]
    letter = "PG" if isinstance(model.space, PoseSpace) else "PC"
    titles = [f"{letter}{number + 1}" for number in range(len(model.modes))]
    specimens = [*map(printable, model.names)]
    sizes = model.alignment.centroid_sizes

    columns = specimens, sizes, model.specimens.mirrored.astype(int), model.alignment.distances
    header = "name", "centroid_size", "mirrored", "procrustes_distance", *titles
    io.write_table(scores, [header, *zip(*columns, *model.scores.T, strict=True)])
    measures = [[*each, *["NA"] * (len(titles) - len(each))] for each in model.evaluation[1:]]
    shares = model.variances, model.explained, np.cumsum(model.explained)
    header = "mode", "variance", "share", *model.evaluation._fields
    io.write_table(modes, [header, *zip(titles, *shares, *measures, strict=True)])
    shapekit.save(model.mean, mean)

    with plot(plots[0], 5.5, 4.5) as axes:
        scatter(axes, model.scores, specimens)
        labels = [f"{t} ({share:.0%})" for t, share in zip(titles, model.explained, strict=True)]
        axes.set(xlabel=labels[0], ylabel=[*labels, ""][1])
    morphs = model.morphs(DRAWN_REACH)[:DRAWN_MODES]
    plot_morphs(plots[1], morphs, np.linspace(0, 1, 5), relief=letter == "PC")
    units = "share of the variance", *["RMS distance" if letter == "PC" else "distance"] * 2
    with panels(plots[2], 1, 3, (3, 2.6)) as (row,):
        for axes, (title, curve), unit in zip(
            row, model.evaluation._asdict().items(), units, strict=True
        ):
            axes.plot(np.arange(1, len(curve) + 1), curve, ".-")
            axes.set(title=title, xlabel="modes", ylabel=unit)
            axes.locator_params("x", integer=True)
            axes.grid(alpha=0.3)
    return files
