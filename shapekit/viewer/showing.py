"""`shapekit.view`: show a scene in a window, a notebook or a file."""

import html
import sys
from pathlib import Path
from typing import Any

from .. import maps
from ..api.loading import ShapeLike
from ..errors import ShapekitError
from ..files import PathLike, check_output, writing
from ..symmetry import Symmetry
from . import export as exporting
from .opengl import require_opengl, start_probe
from .picture import Scene
from .scenes import scene_of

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

    scene = scene_of(subject, target, **options)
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
        show_scene(scene, size)


def show_scene(scene: Scene, size: tuple[int, int] | None = None) -> None:
    """Open a window on any scene, a plugin's included."""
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
