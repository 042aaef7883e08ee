"""glTF and GLB, through trimesh."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import writing
from ..shape import Shape
from .trimeshes import from_parts, to_trimeshes

_LOADED_MODES = (0, 1, 4, 5)  # the primitives that trimesh loads: points, lines, triangles, strips


def read_gltf(path: Path) -> Shape:
    """The primitives' vertices in scene order, placed by their nodes' transforms."""
    import trimesh

    with blaming_the_file("glTF"):
        data = path.read_bytes()
        if data.startswith(b"glTF"):
            data = data[20 : 20 + int.from_bytes(data[12:16], "little")]
        header = json.loads(data)
        if packed := [e for e in header.get("extensionsRequired", []) if "compression" in e]:
            raise ShapekitError(f"it is packed with {packed[0]}; export it without compression")
        loaded = iter(trimesh.load_scene(path, process=False).geometry.values())
        meshes = [
            [next(loaded) for part in mesh["primitives"] if part.get("mode", 4) in _LOADED_MODES]
            for mesh in header.get("meshes", [])
        ]
        # trimesh's own graph does not keep the order of the nodes.
        roots = header["scenes"][header.get("scene", 0)].get("nodes", [])
        parts = [
            part.copy().apply_transform(transform)
            for mesh, transform in _placements(header.get("nodes", []), roots, np.eye(4))
            for part in meshes[mesh]
            if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)
        ]
        return from_parts(parts, path)


def _placements(nodes: list[Any], numbers: list[int], parent: np.ndarray) -> Iterator[Any]:
    """Each mesh's number and transform, depth first."""
    from scipy.spatial.transform import Rotation

    for node in (nodes[number] for number in numbers):
        local = np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix()
        local[:3] = np.column_stack([turn * node.get("scale", 1), node.get("translation", [0] * 3)])
        transform = parent @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local)
        if "mesh" in node:
            yield node["mesh"], transform
        yield from _placements(nodes, node.get("children", []), transform)


def write_gltf(shape: Shape, path: Path) -> None:
    import trimesh

    write_scene(trimesh.Scene(to_trimeshes(shape)), path)


def write_scene(scene: Any, path: Path) -> None:
    """A trimesh scene as one self-contained `.glb` or `.gltf` file."""
    from trimesh.exchange import gltf

    with writing(path) as file:
        if path.suffix.lower() == ".glb":
            file.write(gltf.export_glb(scene))
        else:
            file.write(
                gltf.export_gltf(scene, embed_buffers=True, merge_buffers=True)["model.gltf"]
            )
