import itertools

import numpy as np
import trimesh

import shapekit
from conftest import moved
from shapekit import geometry, maps
from shapekit_correspondence.patches.damage import handles, is_open
from shapekit_correspondence.patches.labelling import cheapest_labels


def part_of(shape, mask):
    """The faces within the mask as a shape, and which of the vertices it has."""
    kept, faces = np.unique(shape.faces[mask[shape.faces].all(axis=1)], return_inverse=True)
    return shapekit.Shape(shape.vertices[kept], faces.reshape(-1, 3)), kept


def overlap(mask, other):
    return np.sum(mask & other) / np.sum(mask | other)


def misses(found, goals):
    return geometry.lengths(found.points - goals) / found.target.area**0.5


def test_a_rescaled_part_and_a_whole_in_another_pose(people):
    standing, waving = people.shapes
    part, kept = part_of(standing, standing.vertices[:, 1] > 0.1)
    found = shapekit.match(waving, (moved(part.vertices), part.faces))
    assert overlap(found.matched, np.isin(people.reverse.indices, kept)) > 0.9
    assert found.reverse.matched.all()
    assert np.mean(misses(found.reverse, people.points[kept])) < 0.02
    assert np.nanmean(misses(found, moved(people.reverse.points))) < 0.03
    assert found.quality > 0.5
    assert not found.mirrored


def test_two_parts_match_only_where_they_overlap(blob):
    heights = blob.vertices[:, np.ptp(blob.vertices, axis=0).argmax()]
    upper, on_upper = part_of(blob, heights > np.quantile(heights, 0.25))
    lower, on_lower = part_of(blob, heights < np.quantile(heights, 0.75))
    found = shapekit.match(upper, (moved(lower.vertices), lower.faces))
    assert overlap(found.matched, np.isin(on_upper, on_lower)) > 0.85
    assert overlap(found.reverse.matched, np.isin(on_lower, on_upper)) > 0.85
    assert np.nanmedian(misses(found, moved(upper.vertices))) < 0.005


def test_a_holed_mirror_image_of_a_handed_shape(blob):
    holes = blob.geodesic_distances(blob.farthest_points(6)).min(axis=0) < 0.1 * blob.area**0.5
    holed, kept = part_of(blob, ~holes)
    found = shapekit.match((holed.vertices * [-1, 1, 1], holed.faces[:, ::-1]), blob)
    assert found.mirrored
    assert np.mean(found.indices == kept) > 0.9
    assert overlap(found.reverse.matched, ~holes) > 0.85


def test_handles_and_rims_are_counted(sphere):
    torus = shapekit.load(trimesh.creation.torus(1, 0.3))
    bowl = part_of(sphere, sphere.vertices[:, 2] < 0)[0]
    proxies = [maps.prepare(shape) for shape in (sphere, torus, bowl)]
    assert list(map(handles, proxies)) == [0, 1, 0]
    assert list(map(is_open, proxies)) == [False, False, True]


def test_the_labels_of_a_chain_are_the_cheapest_of_all():
    random, links = np.random.default_rng(0), np.array([(0, 1), (1, 2), (2, 3), (3, 4)])
    costs, link_costs = random.random((5, 3)), 2 * random.random((4, 3, 3))

    def total(labels):
        ends = np.array(labels)[links.T]
        return costs[range(5), labels].sum() + link_costs[range(4), *ends].sum()

    best = min(itertools.product(range(3), repeat=5), key=total)
    assert tuple(cheapest_labels(costs, links, link_costs)) == best != tuple(costs.argmin(axis=1))


def test_real_merged_limbs_come_apart_and_leave_nothing_unmatched(data):
    found = shapekit.match(data / "TOPKIDS/kid25.off", data / "TOPKIDS/kid00.off")
    here, there = np.loadtxt(data / "TOPKIDS/kid25_ref.txt", int).T - 1
    gaps = geometry.lengths(found.points[here] - found.target.vertices[there])
    assert np.nanmean(gaps) < 0.03 * found.target.area**0.5
    for way in (found, found.reverse):
        assert np.array_equal(way.matched, way.source.repair.kept)
