"""Write the sample meshes: two posed `anny` bodies, triangulated differently.

pip install -e ".[pretraining]" && python meshes/make_samples.py
"""

from pathlib import Path

import anny
import numpy as np
import torch
from scipy.spatial.transform import Rotation

import shapekit
from shapekit import geometry

FOLDER = Path(__file__).parent

# A body's vertex count, its build, and its bones' rotation vectors in degrees.
BODIES = {
    "standing": (
        6000,
        {"gender": 1.0, "age": 0.7, "weight": 0.5, "muscle": 0.5},
        {"upperarm01.L": (0, -10, 0), "upperarm01.R": (0, 10, 0)},
    ),
    "waving": (
        5000,
        {"gender": 0.0, "age": 0.8, "weight": 0.8, "muscle": 0.7},
        {
            "clavicle.R": (0, 15, 0),
            "upperarm01.R": (0, 45, 0),
            "lowerarm01.R": (0, 50, 0),
            "upperleg01.L": (-45, -15, 0),
            "lowerleg01.L": (65, 0, 0),
            "spine03": (0, 8, 10),
            "head": (0, 0, -20),
        },
    ),
}
# Points of the standing body, each the farthest vertex in a direction.
LANDMARKS = {"crown": (0, 1, 0), "left hand": (1, 0, 0), "right hand": (-1, 0, 0)}
LANDMARKS |= {"left toe": (0.3, -1, 1), "right toe": (-0.3, -1, 1)}


def posed(model: anny.Anny, build: dict[str, float], pose: dict[str, tuple]) -> np.ndarray:
    """The body's vertices in metres, with y up."""
    transforms = np.tile(np.eye(4), (1, model.bone_count, 1, 1))
    for bone, degrees in pose.items():
        turn = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
        transforms[0, model.bone_labels.index(bone), :3, :3] = turn
    output = model(pose_parameters=torch.tensor(transforms).float(), phenotype_kwargs=build)
    x, y, z = output["vertices"][0].numpy().T
    return np.column_stack([x, z, -y])


def skin(vertices: np.ndarray, faces: np.ndarray, count: int) -> shapekit.Shape:
    """The largest piece, without the eyes and tongue, on `count` vertices."""
    labels = geometry.pieces(faces, len(vertices))
    body = shapekit.Shape(
        vertices, faces[labels[faces[:, 0]] == np.bincount(labels).argmax()]
    ).clean
    kept, fewer, _ = geometry.decimate(body.vertices, body.faces, count)
    return shapekit.Shape(body.vertices[kept].round(5), fewer)


def main() -> None:
    model = anny.Anny().to(dtype=torch.float32)
    shapes = {}
    for name, (count, build, pose) in BODIES.items():
        shapes[name] = skin(posed(model, build, pose), np.asarray(model.faces), count)
    shapekit.save(shapes["standing"], FOLDER / "standing.off")
    shapekit.save(shapes["waving"], FOLDER / "waving.ply")
    vertices = shapes["standing"].vertices
    points = vertices[(vertices @ np.transpose(list(LANDMARKS.values()))).argmax(axis=0)]
    rows = [f"{name},{x},{y},{z}\n" for name, (x, y, z) in zip(LANDMARKS, points, strict=True)]
    (FOLDER / "standing.csv").write_text("".join(["name,x,y,z\n", *rows]))


if __name__ == "__main__":
    main()
