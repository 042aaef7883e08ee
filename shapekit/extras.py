"""Say how to install what a plain install leaves out."""

import importlib.util

from .errors import ShapekitError

_EXTRAS = {
    "learn": ("PyTorch and PyG", ["torch", "torch_geometric"]),
    "cluster": ("Dask", ["distributed"]),
}


def require_extra(extra: str, purpose: str) -> None:
    title, modules = _EXTRAS[extra]
    if not all(map(importlib.util.find_spec, modules)):
        raise ShapekitError(
            f"{purpose} needs {title}; in shapekit's folder, run: pip install '.[{extra}]'"
        )
