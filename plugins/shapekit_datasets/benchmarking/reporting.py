"""A benchmark's results as a table for the terminal, CSV files and plots."""

from pathlib import Path
from typing import Any

import numpy as np

from shapekit import io
from shapekit.viewer.figures import plot

from .results import COLUMNS, Result

# For each plot: its curve, its axes' labels, and whether x is logarithmic.
PLOTS: dict[str, tuple[Any, str, str, bool]] = {
    "error": (Result.error_curve, "geodesic error (x100)", "share of points within it", False),
    "cmc": (Result.cmc_curve, "best matches, as a share of the target", "hit rate", True),
    "roc": (Result.roc_curve, "false positive rate", "true positive rate", False),
}
FORMATS = {"pairs": "d", "error": ".2f", "median": ".2f", "failed": "d", "coverage": ".0%"}
FORMATS |= {"smoothness": ".2f", "seconds": ".2f", "hit_rate": ".0%", "roc_auc": ".3f"}


def as_lines(results: list[Result]) -> list[str]:
    summaries = [result.summary for result in results]
    shown = [key for key in FORMATS if any(key in summary for summary in summaries)]
    rows = [["method", *(key.replace("_", " ") for key in shown)]]
    for summary in summaries:
        values = ((summary.get(key, np.nan), FORMATS[key]) for key in shown)
        rows.append([summary["name"], *("-" if np.isnan(v) else format(v, f) for v, f in values)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def write_report(results: list[Result], title: str, folder: Path) -> list[Path]:
    """Writes each pair's scores, and each plot with its points. Returns the files."""
    rows = [[r.name, *(pair[key] for key in COLUMNS)] for r in results for pair in r.pairs]
    files = [folder / "pairs.csv"]
    io.write_table(files[0], [["method", *COLUMNS], *rows])
    for kind, (curve_of, *axes) in PLOTS.items():
        shown = [result for result in results if kind == "error" or result.is_descriptor]
        if not shown:
            continue
        files += [folder / f"{kind}.png", folder / f"{kind}.csv"]
        curves = {result: curve_of(result) for result in shown}
        names = [f"{r.name} ({r.error:.2f})" if kind == "error" else r.name for r in shown]
        _plot(files[-2], title, names, list(curves.values()), *axes)
        points = [[r.name, *xy] for r, c in curves.items() for xy in np.transpose(c).tolist()]
        io.write_table(files[-1], [["method", *axes[:2]], *points])
    return files


def _plot(path: Path, title: str, names: list[str], curves: list[Any], *axes: Any) -> None:
    across, up, logarithmic = axes
    styles = "-", "--", ":"
    with plot(path, 6, 4.5) as panel:
        lines = [panel.plot(*curve, styles[at // 10 % 3])[0] for at, curve in enumerate(curves)]
        panel.set(title=title, xlabel=across, ylabel=up, ylim=(0, 1.01))
        panel.set_xscale("log" if logarithmic else "linear")
        panel.xaxis.set_major_formatter("{x:g}")  # the default would be typeset mathematics
        panel.margins(x=0)
        panel.grid(alpha=0.3)
        panel.legend(lines, names, loc="best")
