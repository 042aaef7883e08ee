"""Play a clip in PyVista, beside the training clip that is most like it."""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pyvista

from shapekit.files import writing
from shapekit.viewer.opengl import require_opengl
from shapekit.viewer.picture import as_typed

from ..explaining import Explanation
from ..parts.timing import thinned
from ..trajectory import Trajectory
from .plots import segments

SIZE, GIF_FRAMES = (480, 520), 80  # a panel's pixels


def play(
    path: Trajectory, name: str, seconds: float, why: Explanation | None, gif: Path | None
) -> None:
    require_opengl(on_screen=gif is None)
    panels = [(name, np.hstack([path.points, path.travel]), list[float]())]
    if why:
        deciding = sorted(why.weights, key=why.weights.__getitem__, reverse=True)[:3]
        title = f"{name}\n{why.label} ({why.probability:.0%})"
        title += f"\nby {', '.join(deciding)}" * bool(deciding)
        panels = [(title, panels[0][1], list(why.weights.values()))]
        panels.append((f"nearest training clip\n{Path(why.nearest.name).name}", why.beside, []))
    with pyvista.vtk_verbosity("error"):
        size = [SIZE[0] * len(panels), SIZE[1]]
        plotter = pyvista.Plotter(
            shape=(1, len(panels)), window_size=size, off_screen=bool(gif), border=False
        )
        plotter.set_background("white")
        movers = []
        for side, panel in enumerate(panels):
            plotter.subplot(0, side)
            movers.append(_add(plotter, path.space, *panel))

        def show(frame: int) -> None:
            for move in movers:
                move(frame)
            plotter.render()

        if gif:
            return _record(plotter, show, thinned(np.arange(len(path)), GIF_FRAMES), seconds, gif)
        frames = cycle(range(len(path)))
        plotter.iren.initialize()
        plotter.add_timer_event(
            10**9, max(int(1000 * seconds / len(path)), 1), lambda _: show(next(frames))
        )
        return plotter.show()


def _add(
    plotter: Any, space: Any, title: str, frames: np.ndarray, weights: list[float]
) -> Callable[[int], None]:
    """Draws a figure over a floor that slides past, and returns what moves it to a frame."""
    lines = np.array([segments(space, frame[:-3]) + frame[-3:] * [0, 1, 0] for frame in frames])
    bones = pyvista.line_segments_from_points(lines[0].reshape(-1, 3))
    plotter.add_mesh(bones, color="#34495e", line_width=4)
    low, high = lines.min(axis=(0, 1, 2)), lines.max(axis=(0, 1, 2))
    tile, is_solid = (high - low).max() / 4, hasattr(space, "bones")
    floor = pyvista.Plane(
        center=(0, low[1], 0), direction=(0, 1, 0), i_size=10 * tile, j_size=10 * tile
    )
    rest = floor.points.copy()
    joints = pyvista.PolyData(frames[0, :-3].reshape(-1, 3) if is_solid else None)
    if is_solid:
        plotter.add_mesh(floor, style="wireframe", color="#c8ccd0", lighting=False)
        joints["weights"] = weights or np.zeros(joints.n_points)
        style = {"cmap": "coolwarm", "clim": (-0.6, 1), "render_points_as_spheres": True}
        plotter.add_mesh(joints, point_size=15, show_scalar_bar=False, **style)
    plotter.add_text(as_typed(title), font_size=9, color="black")
    middle = (low + high) / 2 + [0, tile / 3, 0]
    plotter.camera_position = (
        middle + tile * np.array([5 * is_solid, 2 * is_solid, 10]),
        middle,
        (0, 1, 0),
    )

    def move(frame: int) -> None:
        bones.points = lines[frame].reshape(-1, 3)
        floor.points = (
            rest - (frames[frame, -3:] + tile / 2) % tile * [1, 0, 1] + [tile / 2, 0, tile / 2]
        )
        if is_solid:
            joints.points = frames[frame, :-3].reshape(-1, 3) + frames[frame, -3:] * [0, 1, 0]

    return move


def _record(
    plotter: Any, show: Callable[[int], None], frames: np.ndarray, seconds: float, gif: Path
) -> None:
    from PIL import Image

    plotter.show(auto_close=False)
    images = []
    for frame in frames:
        show(frame)
        images.append(Image.fromarray(plotter.screenshot(return_img=True)))
    plotter.close()
    with writing(gif) as file:
        pause = np.clip(1000 * seconds / len(frames), 20, 200)
        images[0].save(file, "gif", save_all=True, append_images=images[1:], duration=pause, loop=0)
