"""Make `person.model`: the default synthetic body, and its joints as mixes of its vertices.

pip install -e ".[pretraining]"
python -m shapekit_action.surfaces.make_template
"""

import numpy as np

import shapekit
from shapekit import geometry
from shapekit_correspondence.pretraining import people

from ..skeletons.layout import load_layout
from .joints import LAYOUT, TEMPLATE

BODIES, VERTICES, NEIGHBOURS = 300, 3600, 120
SLIP = 0.02  # metres: the error of a match, against which the weights are kept even
CENTRAL = {"hips": "spine05", "spine": "spine03", "neck": "neck01", "head": "head"}
SIDED = {
    "shoulder": "upperarm01",
    "elbow": "lowerarm01",
    "wrist": "wrist",
    "hand": "finger3-1",
    "hip": "upperleg01",
    "knee": "lowerleg01",
    "ankle": "foot",
    "foot": "toe3-1",
}


def template_bones() -> list[int]:
    """The rig's bone that starts at each joint of the layout."""
    bones = dict(CENTRAL)
    for side in ("left", "right"):
        bones |= {f"{side} {part}": f"{bone}.{side[0].upper()}" for part, bone in SIDED.items()}
    meanings = load_layout(LAYOUT).meanings
    return [
        people.bone_names().index(bones[each])
        for each in sorted(meanings, key=meanings.__getitem__)
    ]


def main() -> None:
    default = people.rigged()
    bones = template_bones()
    random = np.random.default_rng(0)
    kept, faces, _ = geometry.decimate(default.body.vertices, default.body.faces, VERTICES)
    template = shapekit.Shape(default.body.vertices[kept], faces)
    rigs = (people.rigged(random) for _ in range(BODIES))
    posed = [rig.moved(people.random_pose(rig.joints, random)) for rig in rigs]
    skins = np.array([rig.body.vertices[kept] for rig in posed])
    weights = np.zeros((len(bones), len(kept)), np.float32)
    for row, bone in zip(weights, bones, strict=True):
        # Nearness along the surface keeps the other thigh and the chest out.
        closest = geometry.lengths(template.vertices - default.joints[bone]).argmin()
        reach = geometry.lengths(template.vertices - default.joints[bone])
        near = np.argsort(reach + 0.2 * template.geodesic_distances(closest))[:NEIGHBOURS]
        offsets = skins[:, near] - np.array([rig.joints[bone] for rig in posed])[:, None]
        moments = np.einsum("bik,bjk->ij", offsets, offsets) / BODIES + SLIP**2 * np.eye(NEIGHBOURS)
        row[near] = np.linalg.solve(moments, np.ones(NEIGHBOURS))
        row /= row.sum()
    arrays: dict[str, np.ndarray] = {
        "vertices": template.vertices.astype(np.float32),
        "faces": faces.astype(np.int16),
    }
    shapekit.Model("person", {}, arrays | {"weights": weights.astype(np.float16)}).save(TEMPLATE)


if __name__ == "__main__":
    main()
