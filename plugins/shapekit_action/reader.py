"""From clips of any kind to the trajectories that one model compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from shapekit import Shape, ShapekitError
from shapekit.errors import naming
from shapekit.options import name_of
from shapekit.parallel import in_parallel

from .clip import Clip
from .silhouettes.figure import Figure
from .skeletons.body import Body
from .trajectory import Trajectory

CHARTS: dict[str, Any] = {"skeleton": Body, "silhouettes": Figure}
GLIMPSE = 24  # frames that a model keeps of each training clip


@dataclass(frozen=True, eq=False)
class Reader:
    """Mesh sequences are read as skeletons: a person's joints, or else markers on `creature`."""

    charts: dict[str, Any]
    creature: Shape | None = None

    @classmethod
    def of(cls, clips: Sequence[Clip], recognizer: Any) -> "Reader":
        first = clips[0].meshes
        only_meshes = all(list(clip.forms) == ["meshes"] for clip in clips)
        creature = first.creature() if first and only_meshes and not first.is_person else None
        wanted = getattr(recognizer, "reads", CHARTS)
        kinds = [kind for kind in wanted if all(_has(clip, kind) for clip in clips)]
        if not kinds:
            others = [
                clip
                for clip in clips
                if not any(_has(clip, k) and _has(clips[0], k) for k in wanted)
            ]
            odd = (others or clips)[0]
            raise ShapekitError(
                f"{odd.name}: it has {' and '.join(odd.forms)} only; {name_of(recognizer)} needs "
                f"every clip to have {' or every one to have '.join(wanted)}"
            )
        forms = {kind: [_form(clip, kind, creature) for clip in clips] for kind in kinds}
        charts = {kind: CHARTS[kind].of(forms[kind]) for kind in kinds}
        if (most := getattr(recognizer, "most_joints", 0)) and len(charts["skeleton"].kept) > most:
            raise ShapekitError(f"{name_of(recognizer)} takes at most {most} joints; use auto")
        return cls(charts, creature)

    def trajectories(self, clips: Sequence[Clip]) -> list[dict[str, Trajectory]]:
        def read(clip: Clip) -> dict[str, Trajectory]:
            if not (kinds := [kind for kind in self.charts if _has(clip, kind)]):
                raise ShapekitError(
                    f"{clip.name}: it has {' and '.join(clip.forms)}, but the model was trained on "
                    f"{' and '.join(self.charts)}; train one on clips like it"
                )
            with naming(clip.name):
                return {kind: self.charts[kind].trajectory(clip.forms[kind]) for kind in kinds}

        return in_parallel(read, list(map(self.tracked, clips)))

    def tracked(self, clip: Clip) -> Clip:
        """With a skeleton in place of any meshes."""
        if clip.meshes is None or "skeleton" not in self.charts:
            return clip
        return replace(clip, skeleton=_form(clip, "skeleton", self.creature), meshes=None)


class Example(NamedTuple):
    """A training clip, in brief."""

    name: str
    number: int  # of its class
    seconds: float
    frames: dict[str, np.ndarray]  # for each form, (GLIMPSE, d) points and then their travel

    @classmethod
    def of(cls, clip: Clip, number: int, paths: dict[str, Trajectory]) -> "Example":
        return cls(
            clip.name, number, len(clip) / clip.fps, {k: glimpse(p) for k, p in paths.items()}
        )


def glimpse(path: Trajectory) -> np.ndarray:
    frames = np.linspace(0, len(path) - 1, GLIMPSE).round().astype(int)
    return np.hstack([path.points[frames], path.travel[frames]], dtype=np.float32)


def _has(clip: Clip, kind: str) -> bool:
    return kind in clip.forms or (kind == "skeleton" and clip.meshes is not None)


def _form(clip: Clip, kind: str, creature: Shape | None) -> Any:
    if kind in clip.forms or clip.meshes is None:
        return clip.forms[kind]
    return clip.meshes.markers(creature) if creature else clip.meshes.skeleton
