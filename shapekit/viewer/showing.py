"""`shapekit.view`: build the scene for what was given, and show it where it was asked for."""

import html
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from .. import io, maps
from ..api.describing import as_descriptor, describe
from ..api.loading import ShapeLike, load
from ..api.matching import checked_landmarks, match
from ..api.stored import load_map
from ..api.symmetries import find_symmetry
from ..errors import ShapekitError
from ..files import PathLike, check_output, writing
from ..options import name_of
from ..registry import plugins
from ..shape import Shape
from ..symmetry import Symmetry
from . import export as exporting
from .mesh_scene import MeshScene
from .opengl import require_opengl, start_probe
from .pair_scene import MODES, PairScene
from .picture import Scene
from .posing import posed
from .symmetry_scene import SymmetryScene

IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
LARGEST = 8192


def view(
    subject: "ShapeLike | maps.Correspondence | Symmetry",
    target: ShapeLike = None,
    *,
    screenshot: PathLike | None = None,
    export: PathLike | None = None,
    size: tuple[int, int] | None = None,
    window: bool | None = None,
    **options: Any,
) -> None:
    """Show one shape, two shapes matched, a `Correspondence` or a `Symmetry`.

    It opens a window, or draws in the notebook if there is one, unless `screenshot` or `export`
    names a file to write instead. docs/viewer.md lists the other options.
    """
    outputs = screenshot or export
    in_notebook = window is None and not outputs and "ipykernel" in sys.modules
    window = not outputs and not in_notebook if window is None else window
    for path, suffixes in ((screenshot, IMAGES), (export, exporting.SUFFIXES)):
        if path:
            check_output(path)
            if Path(path).suffix.lower() not in suffixes:
                raise ShapekitError(f"{path}: name it with one of {', '.join(suffixes)}")
    if size and not 100 <= min(size) <= max(size) <= LARGEST:
        raise ShapekitError(f"a picture's sides must be 100 to {LARGEST} pixels, not {size}")
    if window or screenshot:
        start_probe()

    if options.pop("symmetry", False) or isinstance(subject, Symmetry):
        scene = _symmetry_scene(subject, target, **options)
    elif target is not None or isinstance(subject, maps.Correspondence):
        scene = _pair_scene(subject, target, **options)
    else:
        scene = _mesh_scene(load(subject), **options)
    if export:
        exporting.export(scene.picture(), Path(export))
    if in_notebook:
        from IPython.display import display_html

        page = html.escape(exporting.as_html(scene.picture()))
        display_html(
            f'<iframe srcdoc="{page}" width="100%" height="500" style="border:0"></iframe>',
            raw=True,
        )
    if screenshot:
        _photograph(scene, Path(screenshot), size)
    if window:
        _open(scene, size or (1400, 900), interactive=True).show()


def _open(scene: Scene, size: tuple[int, int], interactive: bool) -> Any:
    import pyvista

    from .window import Window

    require_opengl(on_screen=interactive)
    with pyvista.vtk_verbosity("error"):  # it warns of the missing display before it uses EGL
        return Window(scene, size, interactive)


def _photograph(scene: Scene, path: Path, size: tuple[int, int] | None) -> None:
    from PIL import Image, ImageOps

    pixels = _open(scene, size or (2000, 1400), interactive=False).screenshot()
    image = Image.fromarray(pixels)
    if size is None:  # trimmed to what is drawn
        image = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), 30, "white")
    with writing(path) as file:
        image.save(
            file, Image.registered_extensions()[path.suffix.lower()], dpi=(300, 300), quality=95
        )


def _mesh_scene(
    shape: Shape,
    *,
    descriptor: Any = None,
    model: Any = None,
    eigenfunctions: int | None = None,
    values: Any = None,
    channel: int | None = None,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others, "one shape")
    if descriptor is not None or model is not None:
        descriptor = as_descriptor(descriptor, model=model)
    if sum(each is not None for each in (descriptor, eigenfunctions, values)) > 1:
        raise ShapekitError("colour by only one of a descriptor, eigenfunctions and values")
    name, header = "value", list[str]()
    if descriptor is not None:
        name, values = name_of(descriptor), describe(shape, descriptor)
        labels = getattr(getattr(descriptor, "model", None), "about", {}).get("labels", ())
        header = [f"probability of {label}" for label in labels]
    elif eigenfunctions is not None:
        name, values = "eigenfunction", shape.spectrum(eigenfunctions).vectors
        channel = min(1, eigenfunctions - 1) if channel is None else channel  # 0 is constant
    elif isinstance(values, str | os.PathLike):
        name, (values, header) = Path(values).name, io.read_field(values, shape, labels=True)
    if values is None:
        return MeshScene(shape, posed(shape, up, turn), None, [], 0)
    values = np.atleast_1d(values)
    if len(values) != len(shape.vertices):
        raise ShapekitError(
            f"give a value for each of {len(shape.vertices)} vertices, not {len(values)}"
        )
    if values.dtype.kind not in "biuf":  # names
        values = np.unique(values, return_inverse=True)[1]
    values = values.reshape(len(values), -1).astype(float)
    count = values.shape[1]
    titles = header or ([f"{name} {number}" for number in range(count)] if count > 1 else [name])
    return MeshScene(shape, posed(shape, up, turn), values, titles, channel or 0)


def _pair_scene(
    subject: Any,
    target: ShapeLike,
    *,
    map: PathLike | None = None,
    mode: str | None = None,
    truth: Any = None,
    descriptor: Any = None,
    model: Any = None,
    landmarks: Any = None,
    method: Any = "auto",
    output: PathLike | None = None,
    morph: float = 0.5,
    one_based: bool = False,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others, "two shapes")
    mode = mode or ("colors" if truth is None else "error")
    if mode not in MODES:
        raise ShapekitError(f"there is no mode {mode!r}; choose from {', '.join(MODES)}")
    if mode == "error" and truth is None:
        raise ShapekitError("the error needs a ground-truth map; give one with --truth")
    descriptor = as_descriptor(descriptor, "wks", model=model)
    if model is not None:
        method = plugins().create("matcher", method, model=model)
    found = subject if isinstance(subject, maps.Correspondence) else None
    shapes = found.shapes if found else (load(subject), load(target))
    points, pins = (
        posed(shapes[1], up, turn),
        checked_landmarks(landmarks, *shapes, first=one_based),
    )
    if output:
        check_output(output, [shape.path for shape in shapes])
    if isinstance(truth, str) and truth == "same-order":
        if len(shapes[0].vertices) != len(shapes[1].vertices):
            raise ShapekitError("same-order needs two shapes with the same number of vertices")
        truth = np.arange(len(points))
    if isinstance(truth, str | os.PathLike):
        truth = load_map(truth, *shapes, one_based=one_based)
    elif truth is not None and not isinstance(truth, maps.Correspondence):
        truth = maps.between_vertices(*shapes, truth)
    if map is not None:
        found = load_map(map, *shapes, one_based=one_based)
    found = found or match(*shapes, method, landmarks=pins)
    pairs = [(a, b) for a, b in pins.tolist()]
    return PairScene(
        found,
        points,
        mode,
        truth,
        descriptor,
        pairs,
        method,
        Path(output) if output else None,
        morph,
        one_based,
    )


def _symmetry_scene(
    subject: Any,
    target: ShapeLike,
    *,
    mode: str = "colors",
    method: Any = "self-match",
    rigid: bool = False,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others if target is None else {"target": target}, "a symmetry")
    found = subject if isinstance(subject, Symmetry) else find_symmetry(subject, method)
    return SymmetryScene(found, posed(found.shape, up, turn), mode, rigid)


def _refuse(options: dict[str, Any], subject: str) -> None:
    if options:
        raise ShapekitError(
            f"a view of {subject} has no option {next(iter(options))!r}; leave it out"
        )
