"""One recording, in whichever forms there are of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .silhouettes.contours import Silhouettes
    from .skeletons.motion import Motion
    from .surfaces.sequence import MeshSequence

KINDS = "skeleton", "silhouettes", "meshes"


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    skeleton: Motion | None = None
    silhouettes: Silhouettes | None = None
    meshes: MeshSequence | None = None

    @property
    def forms(self) -> dict[str, Any]:
        return {kind: form for kind in KINDS if (form := getattr(self, kind)) is not None}

    @property
    def fps(self) -> float:
        return next(iter(self.forms.values())).fps

    @property
    def is_seen(self) -> bool:
        """Whether anyone is there in most frames."""
        if self.skeleton is None:
            return self.silhouettes is None or bool(self.silhouettes.seen.mean() > 0.3)
        joints = np.sum(~np.isnan(self.skeleton.positions[..., 0]), axis=2).max(axis=0)
        return bool(np.mean(joints > 1) > 0.3)

    def __len__(self) -> int:
        return len(next(iter(self.forms.values())))

    def __getitem__(self, frames: slice) -> Clip:
        """Frames count as in its first form, and the others are cut at the same share."""
        start, stop, _ = frames.indices(len(self))
        parts = {}
        for kind, form in self.forms.items():
            first = start * len(form) // len(self)
            parts[kind] = form[first : max(stop * len(form) // len(self), first + 1)]
        return replace(self, **parts)
