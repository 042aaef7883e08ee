"""How long to train, and where to keep and show the progress."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Status:
    """Where training stands. `validation` is an error, known at the end of an epoch."""

    epoch: int
    epochs: int
    done: float  # the share of the whole
    loss: float
    validation: float | None = None


@dataclass(frozen=True)
class Plan:
    """`epochs=None` leaves the length to the method. A run resumes from its `checkpoint` file."""

    epochs: int | None = None
    seed: int = 0
    checkpoint: Path | None = None
    progress: Callable[[Status], object] = str
