"""Meshes damaged as scanners and exporters do it give the sound mesh's results."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

import shapekit
from conftest import disguised, moved
from shapekit import geometry
from shapekit.api.loading import is_mesh
from shapekit.testing import sample_shape

SOUND = sample_shape()


def joined(vertices, faces, more_vertices, more_faces):
    return np.vstack([vertices, more_vertices]), np.vstack([faces, more_faces + len(vertices)])


def inner_shell(vertices, faces, random):
    inner = SOUND.vertices - random.uniform(0.02, 0.1) * SOUND.normals
    return joined(vertices, faces, inner, SOUND.faces[:, ::-1])


def second_side(vertices, faces, random):
    return joined(vertices, faces, vertices, faces[:, ::-1])


def unused_vertices(vertices, faces, random):
    return np.vstack([vertices, random.normal(0, 9, (20, 3))]), faces


def repeated_and_empty_faces(vertices, faces, random):
    some = random.choice(faces, 60)
    return vertices, np.vstack([faces, some[:40], some[40:, [0, 0, 1]]])


def any_winding(vertices, faces, random):
    return vertices, np.where(random.random((len(faces), 1)) < 0.5, faces[:, ::-1], faces)


def cracked_soup(vertices, faces, random):
    corners = vertices[faces].reshape(-1, 3)
    corners += random.normal(0, random.choice([0, 1e-6, 1e-4]), corners.shape)
    return corners, np.arange(len(corners)).reshape(-1, 3)


def far_off(vertices, faces, random):
    return vertices + 1e6, faces


UNDONE = (
    inner_shell,
    second_side,
    unused_vertices,
    repeated_and_empty_faces,
    any_winding,
    cracked_soup,
    far_off,
)


def fins(vertices, faces, random):
    edges = random.choice(faces, 20, replace=False)[:, :2]
    tips = vertices[edges].mean(axis=1) + 0.05 * SOUND.normals[edges[:, 0]]
    added = np.column_stack([edges, len(vertices) + np.arange(20)])
    return np.vstack([vertices, tips]), np.vstack([faces, added])


def faces_of_no_area(vertices, faces, random):
    vertices, crushed = vertices.copy(), random.choice(faces, 10)
    vertices[crushed] = vertices[crushed[:, :1]]
    return vertices, faces


def eyes(vertices, faces, random):
    eye = trimesh.creation.icosphere(1, 0.08)
    for place in random.choice(SOUND.vertices, 2):
        vertices, faces = joined(vertices, faces, eye.vertices + place, eye.faces)
    return vertices, faces


def damaged(damages, seed):
    mesh, random = (SOUND.vertices, SOUND.faces), np.random.default_rng(seed)
    for damage in damages:
        mesh = damage(*mesh, random)
    return shapekit.Shape(mesh[0], random.permutation(mesh[1]))


@settings(max_examples=25)
@given(chosen=st.sets(st.sampled_from(UNDONE)), seed=st.integers(0, 999))
def test_repair_finds_the_sound_surface(chosen, seed):
    clean = damaged([each for each in UNDONE if each in chosen], seed).clean
    gaps, twins = KDTree(SOUND.vertices).query(clean.vertices - 1e6 * (far_off in chosen))
    assert (len(clean.vertices), len(clean.faces)) == (len(SOUND.vertices), len(SOUND.faces))
    assert gaps.max() < 1e-3
    assert clean.normals == pytest.approx(SOUND.normals[twins], abs=0.02)


@settings(max_examples=4)
@given(chosen=st.sets(st.sampled_from(UNDONE), min_size=1), seed=st.integers(0, 999))
def test_what_repair_must_leave_still_matches(chosen, seed):
    shape = damaged([fins, faces_of_no_area, eyes, *(d for d in UNDONE if d in chosen)], seed)
    found = shapekit.match(shape, (moved(SOUND.vertices), SOUND.faces))
    places = shape.vertices - 1e6 * (far_off in chosen)
    outer = KDTree(SOUND.vertices).query(places)[0] < 1e-3
    errors = geometry.lengths(found.points - moved(places))[outer]
    assert np.mean(errors < 0.02 * found.target.area**0.5) > 0.95
    assert np.isfinite(shapekit.describe(shape)).all()


def test_an_inner_shell_has_no_match_but_a_piece_that_shows_is_kept():
    shape, count = damaged([eyes, inner_shell], 0), len(SOUND.vertices)
    assert shape.repair.kept[:-count].all()
    assert not shape.repair.kept[-count:].any()


def test_every_wild_file_matches_a_moved_copy(data):
    paths = [path for path in sorted((data / "wild").iterdir()) if is_mesh(path)]
    assert len(paths) == 23
    for shape in map(shapekit.load, paths):
        if len(shape.vertices) > 3000:
            continue  # for time
        copy, places = disguised(shape)
        found = shapekit.match(shape, copy)
        errors = geometry.lengths(found.points - copy.vertices[places])[shape.repair.kept]
        is_cube = shape.path.name == "comments.off"  # any of its symmetries is right
        assert is_cube or errors.mean() < 0.01 * copy.area**0.5, shape.name
        assert found.quality > 0.9, shape.name
