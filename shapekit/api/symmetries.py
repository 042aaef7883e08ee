"""Prepare a shape, and run a symmetry detector on it."""

from typing import Any

from .. import maps, symmetry
from ..errors import blaming_the_plugin
from ..options import name_of
from ..parallel import single_threaded_blas
from ..registry import plugins
from .loading import ShapeLike, load
from .matching import proxy_for


def find_symmetry(
    shape: ShapeLike,
    method: Any = "self-match",
    *,
    progress: "maps.Progress | None" = None,
    **options: Any,
) -> "symmetry.Symmetry":
    """The dominant symmetry of a shape in any pose, with the `others`; or one that is not `found`.

    Other keywords are options of the method.
    """
    detector = plugins().create("detector", method, **options)
    report = progress or str
    report("Preparing the mesh")
    with single_threaded_blas():
        proxy = proxy_for(detector, load(shape))
        pair = maps.Pair(proxy, proxy, progress=report)
        with blaming_the_plugin(f"detector {name_of(detector)}"):
            detected = [maps.checked_map(found, pair) for found in detector(pair)]
    return symmetry.Symmetry(pair, detected)
