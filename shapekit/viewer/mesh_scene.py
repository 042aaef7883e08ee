"""One mesh, in its own colours or coloured by the channels of a per-vertex array."""

from collections.abc import Callable

import numpy as np

from ..appearance import Appearance
from ..errors import ShapekitError
from ..shape import Shape
from .palette import Legend
from .picture import PICKED, Panel, Picture, Slider, title_of


class MeshScene:
    def __init__(
        self,
        shape: Shape,
        points: np.ndarray,
        values: np.ndarray | None,
        titles: list[str],
        channel: int,
    ) -> None:
        if values is not None and not 0 <= channel < len(titles):
            raise ShapekitError(
                f"there is no channel {channel}; choose from 0 to {len(titles) - 1}"
            )
        self.shape, self.points, self.values, self.titles = shape, points, values, titles
        self.channel, self.status = channel, ""
        self.picked: int | None = None

    def picture(self) -> Picture:
        legend = slider = None
        look = self.shape.appearance.without_missing_textures()
        if self.values is not None:
            values = self.values[:, self.channel]
            legend = Legend.fitting(self.titles[self.channel], values)
            look = Appearance(legend.colors(values))
        if len(self.titles) > 1:
            slider = Slider("channel", self.channel, len(self.titles) - 1, True, self._show_channel)
        markers = [] if self.picked is None else [(self.picked, PICKED)]
        panel = Panel(
            Shape(self.points, self.shape.polygons, look), title_of(self.shape, ""), markers
        )
        return Picture([panel], legend, slider=slider)

    def keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        if len(self.titles) < 2:
            return {}
        return {
            "Left": ("previous channel", lambda: self._show_channel(self.channel - 1)),
            "Right": ("next channel", lambda: self._show_channel(self.channel + 1)),
        }

    def click(self, panel: int, vertex: int | None) -> None:
        self.picked, self.status = vertex, ""
        if vertex is not None:
            x, y, z = self.shape.vertices[vertex]
            self.status = f"vertex {vertex} at ({x:.6g}, {y:.6g}, {z:.6g})"
            if self.values is not None:
                self.status += f": {self.values[vertex, self.channel]:.6g}"

    def _show_channel(self, channel: float) -> None:
        self.channel = min(max(round(channel), 0), len(self.titles) - 1)
        self.click(0, self.picked)
