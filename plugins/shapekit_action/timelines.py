"""Find the actions in a long recording."""

from typing import Any, NamedTuple

import numpy as np

from .loading import load_clip
from .model import ActionModel
from .reader import glimpse

GROWTH = 1.5  # from one window's length to the next
SHIFTS = 4  # windows that start within one length
LIKELY = 0.5  # what a window's probability must beat
SLACK = 0.15  # in a logarithm, beyond a class's own spread
BATCH = 256
DENSER = 0.5  # the power of its length by which a window counts, so that it does not sprawl


class Span(NamedTuple):
    """Frames from `start` up to `stop`."""

    start: int
    stop: int
    label: Any
    probability: float


def timeline(model: ActionModel, recording: Any) -> list[Span]:
    """The windows that best explain it, none overlapping. Between them, nothing is recognised.

    A window counts by its probability, and by how usual its length and extent are for its class.
    """
    clip = model.reader_.tracked(load_clip(recording, model.layout, model.fps))
    examples = model.examples_
    classes = np.array([each.number for each in model.examples_])
    usual, spread = _norms(np.log([clip.fps * each.seconds for each in examples]), classes)
    extents = {
        kind: _norms(np.array([_extent(each.frames[kind]) for each in examples]), classes)
        for kind in model.estimators_
    }
    lengths = np.exp(np.arange(usual.min() - 0.25, usual.max() + 0.5, np.log(GROWTH)))
    windows = [
        (start, start + length)
        for length in np.unique(lengths.clip(min(4, len(clip)), len(clip)).astype(int)).tolist()
        for start in sorted(
            {*range(0, len(clip) - length, max(length // SHIFTS, 1)), len(clip) - length}
        )
        if clip[start : start + length].is_seen
    ]
    spans, gains = [], []
    for first in range(0, len(windows), BATCH):
        some = windows[first : first + BATCH]
        paths = model.trajectories([clip[start:stop] for start, stop in some])
        for (start, stop), path, chances in zip(
            some, paths, model.probabilities(paths), strict=True
        ):
            best = chances.argmax()
            length = stop - start
            kind = next(iter(path))
            odd_length = (np.log(length) - usual[best]) / spread[best]
            odd_extent = (_extent(glimpse(path[kind])) - extents[kind][0][best]) / extents[kind][1][
                best
            ]
            usualness = 1 / (1 + (odd_length / 2) ** 4 + (odd_extent / 2) ** 4)
            spans.append(Span(start, stop, model.classes_[best].item(), float(chances[best])))
            gains.append(length**DENSER * (chances[best] * usualness - LIKELY))
    return _merged(_best_apart(spans, gains))


def _extent(frames: np.ndarray) -> float:
    """The logarithm of how far a clip ranges."""
    return float(np.log(frames.var(axis=0).sum() + 1e-12)) / 2


def _norms(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's usual value, and its spread with some slack."""
    each = [values[classes == number] for number in range(classes.max() + 1)]
    return np.array(list(map(np.median, each))), SLACK + np.array(list(map(np.std, each)))


def _best_apart(spans: list[Span], gains: list[float]) -> list[Span]:
    """Weighted interval scheduling."""
    order = sorted(range(len(spans)), key=lambda at: spans[at].stop)
    before = np.searchsorted(
        [spans[at].stop for at in order], [spans[at].start for at in order], "right"
    )
    totals = [0.0]
    for at, earlier in zip(order, before, strict=True):
        totals.append(max(totals[-1], totals[earlier] + gains[at]))
    chosen, rank = list[Span](), len(order)
    while rank:
        is_taken = totals[rank] > totals[rank - 1]
        chosen += [spans[order[rank - 1]]] * bool(is_taken)
        rank = before[rank - 1] if is_taken else rank - 1
    return chosen[::-1]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in spans:
        last = merged[-1] if merged else None
        if (
            last
            and last.label == span.label
            and span.start - last.stop < (span.stop - span.start) / 2
        ):
            merged[-1] = last._replace(
                stop=span.stop, probability=max(last.probability, span.probability)
            )
        else:
            merged.append(span)
    return merged
