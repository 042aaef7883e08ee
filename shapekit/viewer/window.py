"""Draw a scene with PyVista, and pass clicks and keys back to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyvista
from vtkmodules.vtkRenderingCore import vtkCellPicker

from .. import io
from ..appearance import Material
from ..errors import ShapekitError
from .picture import CURVE_RADIUS, MARKER_RADIUS, PLAIN, Links, Panel, Picture, Scene, as_typed

SMOOTH_FROM = 1500  # vertices; a coarser mesh looks better with its facets
CLICK_SLIP = 4  # pixels that the mouse may move in a click


class Window:
    """A panel a shape, side by side, with one camera."""

    def __init__(self, scene: Scene, size: tuple[int, int], interactive: bool) -> None:
        self.scene, self.interactive = scene, interactive
        picture = scene.picture()
        self.plotter = pyvista.Plotter(
            shape=(1, len(picture.panels)),
            window_size=list(size),
            off_screen=not interactive,
            notebook=False,
            border=False,
            title="shapekit",
        )
        self.plotter.set_background("white")
        self.plotter.link_views()
        self.plotter.enable_parallel_projection()
        self._text_scale = size[1] / 900
        self._actors: list[tuple[Any, Any]] = []
        self._surfaces: dict[Any, tuple[int, np.ndarray, np.ndarray]] = {}
        self._links: list[tuple[Any, Links]] = []
        self._slider_title: str | None = None
        self._pressed_at = (0, 0)
        self._extent = np.max(
            [np.abs(_solid(panel)).max(axis=0) for panel in picture.panels], axis=0
        )
        self._draw(picture)
        self._reset_camera()
        self.plotter.render_window.AddObserver("StartEvent", lambda *_: self._aim_links())
        if interactive:
            self._listen()

    def screenshot(self) -> np.ndarray:
        pixels = self.plotter.screenshot(return_img=True)
        self.plotter.close()
        return pixels

    def show(self) -> None:
        self.plotter.show()

    def _listen(self) -> None:
        interactor = self.plotter.iren
        interactor.clear_key_event_callbacks()
        interactor.interactor.RemoveObservers("CharEvent")  # VTK's own keys: 3 would be stereo
        interactor.style.AddObserver("CharEvent", lambda *_: None)
        interactor.add_observer("KeyPressEvent", self._on_key)
        interactor.add_observer("LeftButtonPressEvent", self._on_press)
        interactor.add_observer("LeftButtonReleaseEvent", self._on_release)

    def _keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        own = {
            "r": ("reset view", self._reset_camera),
            "q": ("quit", self.plotter.iren.terminate_app),
        }
        return self.scene.keys() | own

    def _on_key(self, *_: object) -> None:
        pressed = (self.plotter.iren.interactor.GetKeySym() or "").removeprefix("KP_").lower()
        for key, (_name, action) in self._keys().items():
            if key.lower() == pressed:
                self._do(action)

    def _on_press(self, *_: object) -> None:
        self._pressed_at = self.plotter.iren.get_event_position()

    def _on_release(self, *_: object) -> None:
        position = self.plotter.iren.get_event_position()
        if np.abs(np.subtract(position, self._pressed_at)).max() > CLICK_SLIP:
            return
        picker = vtkCellPicker()
        picker.SetTolerance(1e-4)
        picker.Pick(*position, 0, self.plotter.iren.get_poked_renderer())
        side, vertex = 0, None
        if picker.GetActor() in self._surfaces:
            side, cells, points = self._surfaces[picker.GetActor()]
            corners = cells[picker.GetCellId()]
            vertex = int(
                corners[np.linalg.norm(points[corners] - picker.GetPickPosition(), axis=1).argmin()]
            )
        self._do(partial(self.scene.click, side, vertex))

    def _do(self, action: Callable[[], None]) -> None:
        try:
            action()
            picture = self.scene.picture()
        except ShapekitError as error:
            self.scene.click(0, None)
            self.scene.status = str(error)
            picture = self.scene.picture()
        self._draw(picture)
        self.plotter.render()

    def _reset_camera(self) -> None:
        width, height = self.plotter.window_size
        aspect = width / len(self.plotter.renderers) / height
        camera = self.plotter.camera
        camera.position, camera.focal_point, camera.up = (0, 0, 4), (0, 0, 0), (0, 1, 0)
        camera.parallel_scale = max(1.3 * self._extent[1], 1.08 * self._extent[0] / aspect)
        for renderer in self.plotter.renderers:
            renderer.camera_set = True

    def _draw(self, picture: Picture) -> None:
        plotter = self.plotter
        plotter.suppress_rendering = True
        for renderer, actor in self._actors:
            renderer.remove_actor(actor, reset_camera=False)
        self._actors, self._surfaces, self._links = [], {}, []
        if plotter.scalar_bars:
            plotter.remove_scalar_bar()
        for side, panel in enumerate(picture.panels):
            plotter.subplot(0, side)
            self._draw_panel(side, panel)
            self._write(panel.title, (0.5, 0.98), "center", "top")
            if picture.links and len(picture.links.colors):
                count = len(picture.links.colors)
                lines = pyvista.line_segments_from_points(np.zeros((2 * count, 3)))
                lines.cell_data["colors"] = picture.links.colors
                self._add(
                    lines,
                    scalars="colors",
                    rgb=True,
                    line_width=2 * self._text_scale,
                    lighting=False,
                    pickable=False,
                )
                self._links.append((lines, picture.links))
        self._draw_legend(picture)
        plotter.subplot(0, 0)
        if self.interactive:
            self._write(
                "\n".join(f"{key}: {name}" for key, (name, _) in self._keys().items()),
                (0.02, 0.92),
                "left",
                "top",
            )
            self._write(self.scene.status, (0.02, 0.01), "left", "bottom")
            self._draw_slider(picture)
        plotter.suppress_rendering = False

    def _draw_panel(self, side: int, panel: Panel) -> None:
        shape = panel.shape
        look = shape.appearance
        originals, uvs, faces = io.split_at_seams(shape)
        if len(faces):  # VTK lights a face that is wound inward from behind
            inward = shape.repair.original_face[shape.repair.flipped]
            faces = faces.copy()
            faces[inward] = faces[inward, ::-1]
        for number in np.unique(shape.face_materials) if len(faces) else [-1]:
            material = look.materials[number] if number >= 0 else Material("plain")
            own = faces[shape.face_materials == number]
            points = shape.vertices[originals]
            mesh = (
                pyvista.PolyData.from_regular_faces(points, own)
                if len(own)
                else pyvista.PolyData(points)
            )
            style: dict[str, Any] = {
                "color": material.color or PLAIN,
                "ambient": 0.25,
                "diffuse": 0.8,
            }
            if look.colors is not None:
                style |= {
                    "color": None,
                    "scalars": look.colors[originals],
                    "rgb": True,
                    "preference": "point",
                }
            if material.texture and look.uvs is not None:
                mesh.active_texture_coordinates = uvs
                style["texture"] = pyvista.Texture(
                    np.array(io.open_texture(material).convert("RGB")), interpolate=True
                )
                style["color"] = style["color"] and "white"
            if not len(own):
                size = np.clip(1100 / len(points) ** 0.5, 3, 14)  # enough to hide the far side
                style |= {"render_points_as_spheres": True, "point_size": size * self._text_scale}
            smooth = len(own) and len(points) >= SMOOTH_FROM
            if smooth:
                mesh.point_data.active_normals = shape.normals[originals]
            actor = self._add(mesh, **style)
            if smooth:
                actor.prop.interpolation = "phong"
            cells = originals[own] if len(own) else originals[:, None]
            self._surfaces[actor] = side, cells, shape.vertices
        for curve in panel.curves:
            tube = pyvista.lines_from_points(curve).tube(radius=CURVE_RADIUS, n_sides=6)
            self._add(tube, color="black", pickable=False)
        for vertex, color in panel.markers:
            self._add(
                pyvista.Sphere(radius=MARKER_RADIUS, center=shape.vertices[vertex]),
                color=color,
                pickable=False,
            )

    def _draw_legend(self, picture: Picture) -> None:
        if legend := picture.legend:
            bottom = 0.04 if self.interactive else 0.015  # above the status line
            scale = pyvista.LookupTable(legend.colormap, scalar_range=(legend.low, legend.high))
            bar = self.plotter.add_scalar_bar(
                mapper=pyvista.DataSetMapper(), n_labels=3, fmt="%.3g", color="black",
                label_font_size=round(18 * self._text_scale),
                position_x=0.25, position_y=bottom, width=0.5, height=0.045,
            )  # fmt: skip
            bar.SetLookupTable(scale)
            self._write(legend.title, (0.5, bottom + 0.05), "center", "bottom")

    def _draw_slider(self, picture: Picture) -> None:
        slider = picture.slider
        if (slider and slider.title) != self._slider_title:
            self.plotter.clear_slider_widgets()
            self._slider_title = None
            if slider:
                self._slider = self.plotter.add_slider_widget(
                    lambda value: self._slider_title and self._do(partial(slider.move, value)),
                    rng=(0, slider.high), value=slider.value, title=slider.title,
                    pointa=(0.7, 0.93), pointb=(0.96, 0.93),
                    color="black", interaction_event="always", style=None, title_height=0.02,
                    slider_width=0.025, tube_width=0.005, fmt="%.0f" if slider.whole else "%.2f",
                )  # fmt: skip
                self._slider_title = slider.title
        if slider:
            self._slider.GetRepresentation().SetValue(slider.value)

    def _aim_links(self) -> None:
        """Each panel draws every line towards where the other panel shows its far end."""
        camera = self.plotter.camera
        width, height = self.plotter.window_size
        right = np.cross(camera.direction, camera.up)
        across = right / np.linalg.norm(right) * camera.parallel_scale * width / height
        for side, (lines, links) in enumerate(self._links):
            ends = np.stack([links.starts, links.ends + across], axis=1) - side * across
            lines.points = ends.reshape(-1, 3)
        bounds = [-2, 2] * 3
        self.plotter.renderer.ResetCameraClippingRange(bounds)

    def _add(self, mesh: Any, **style: Any) -> Any:
        actor = self.plotter.add_mesh(mesh, reset_camera=False, show_scalar_bar=False, **style)
        self._actors.append((self.plotter.renderer, actor))
        return actor

    def _write(self, text: str, place: tuple[float, float], across: str, down: str) -> None:
        actor = self.plotter.add_text(
            as_typed(text),
            position=place,
            font_size=round(9 * self._text_scale),
            color="black",
            viewport=True,
        )
        actor.prop.justification_horizontal, actor.prop.justification_vertical = across, down
        self._actors.append((self.plotter.renderer, actor))


def _solid(panel: Panel) -> np.ndarray:
    return panel.shape.clean.vertices if len(panel.shape.faces) else panel.shape.vertices
