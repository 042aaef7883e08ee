"""Say how to install what a plain install leaves out."""

import importlib.util

import shapekit


def require_torch(purpose: str) -> None:
    if not all(map(importlib.util.find_spec, ("torch", "torch_geometric"))):
        raise shapekit.ShapekitError(
            f"{purpose} needs PyTorch and PyG; in shapekit's folder, run: pip install '.[learn]'"
        )
