"""A scatter plot of specimens."""

from collections.abc import Sequence
from typing import Any

import numpy as np

MOST_NAMED = 40


def scatter(
    axes: Any, places: np.ndarray, names: Sequence[str], classes: Sequence[str | None] = ()
) -> None:
    """The first two columns of `places`: in a colour a class, or else named if they are few."""
    places = np.column_stack([places, np.zeros((len(places), 2))])[:, :2]
    kinds = np.array([each or "" for each in classes or [""] * len(names)])
    known = list(dict.fromkeys(kinds))
    marks = [
        axes.scatter(*places[kinds == kind].T, 14, f"C{at % 10}", "os^Dv"[at // 10 % 5])
        for at, kind in enumerate(known)
    ]
    if len(known) > 1:
        columns = 1 + len(known) // 21
        axes.figure.legend(marks, known, loc="outside right center", fontsize=7, ncols=columns)
    elif len(names) <= MOST_NAMED:
        axes.margins(0.12)
        for name, place in zip(names, places, strict=True):
            axes.annotate(name, place, (3, 2), textcoords="offset points", fontsize=6)
