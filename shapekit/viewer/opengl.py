"""Find out whether VTK can draw here. It crashes when it cannot, so another process tries."""

import subprocess
import sys
from functools import cache

from ..errors import ShapekitError

_TRY = """
import vtkmodules.vtkRenderingOpenGL2
from vtkmodules.vtkRenderingCore import vtkRenderWindow
window = vtkRenderWindow()
window.SetOffScreenRendering(True)
window.Render()
print(window.GetClassName() if window.SupportsOpenGL() else "")
"""


@cache
def start_probe() -> "subprocess.Popen[str]":
    """Start trying, so that the answer is there when it is needed."""
    command = [sys.executable, "-P", "-c", _TRY]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


@cache
def _backend() -> str:
    return start_probe().communicate()[0].strip()


def require_opengl(on_screen: bool) -> None:
    backend = _backend()
    if not backend:
        raise ShapekitError(
            "no OpenGL is available to draw with; install Mesa (Debian or Ubuntu: apt install "
            "libegl1 libgl1 libgl1-mesa-dri; conda: mesalib), or use --export scene.html"
        )
    if on_screen and ("EGL" in backend or "OSOpenGL" in backend):
        raise ShapekitError(
            "there is no display to open a window on; use --screenshot picture.png or "
            "--export scene.html"
        )
