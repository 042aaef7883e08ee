"""glTF and GLB, through trimesh."""

import json
import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import sibling, writing
from ..limits import check_counts
from ..shape import Shape
from .text import read_ascii
from .trimeshes import from_parts, to_trimeshes

_LOADED_MODES = (0, 1, 4, 5)  # the primitives that trimesh loads: points, lines, triangles, strips


class _Companions:
    """Gives trimesh the buffers and images that a scene names, from the disk only."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, uri: str) -> bytes:
        name = uri.rpartition("/")[2] if "://" in uri else uri
        file = sibling(self.path, os.fsencode(name))
        file = file if file.exists() else sibling(self.path, unquote_to_bytes(name))
        is_beside = not os.path.relpath(file, self.path.parent).startswith("..")
        if not (is_beside and file.is_file()):  # a scene must not draw in a user's other files
            raise ShapekitError(f"it needs the file {file.name}; put that beside it")
        return file.read_bytes()


def read_gltf(path: Path) -> Shape:
    """The primitives' vertices in scene order, placed by their nodes' transforms."""
    with blaming_the_file("glTF"):
        text = data = read_ascii(path)
        if is_binary := data.startswith(b"glTF"):
            text = data[20 : 20 + int.from_bytes(data[12:16], "little")]
        header = json.loads(text)
        if packed := [e for e in header.get("extensionsRequired", []) if "compression" in e]:
            raise ShapekitError(f"it is packed with {packed[0]}; export it without compression")
        if not header.get("scenes"):
            raise ShapekitError("it has no scene; export it again")
        # trimesh's own graph does not keep the order of the nodes.
        roots = header["scenes"][header.get("scene", 0)].get("nodes", [])
        placements = list(_placements(dict(enumerate(header.get("nodes", []))), roots, np.eye(4)))
        _check_size(header, [mesh for mesh, _ in placements])

        import trimesh

        scene = trimesh.load_scene(
            BytesIO(data), "glb" if is_binary else "gltf", _Companions(path), process=False
        )
        loaded = iter(scene.geometry.values())
        meshes = [
            [next(loaded) for part in mesh["primitives"] if part.get("mode", 4) in _LOADED_MODES]
            for mesh in header.get("meshes", [])
        ]
        parts = [
            part.copy().apply_transform(transform)
            for mesh, transform in placements
            for part in meshes[mesh]
            if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)
        ]
        return from_parts(parts, path)


def _check_size(header: dict[str, Any], placed: list[int]) -> None:
    """A small file may place one mesh many times."""
    counts = [accessor["count"] for accessor in header.get("accessors", [])]
    parts = [part for mesh in placed for part in header["meshes"][mesh]["primitives"]]
    vertices = sum(counts[part["attributes"]["POSITION"]] for part in parts)
    corners = sum(counts[part["indices"]] for part in parts if "indices" in part)
    check_counts(vertices, max([corners, *counts]) // 3)


def _placements(nodes: dict[int, Any], numbers: list[int], parent: np.ndarray) -> Iterator[Any]:
    """Each mesh's number and transform, depth first. Uses up `nodes`."""
    from scipy.spatial.transform import Rotation

    for number in numbers:
        if (node := nodes.pop(number, None)) is None:
            raise ShapekitError(f"its node {number} is missing or used twice; export it again")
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
