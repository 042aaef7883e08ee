"""What scanners and remeshers do to a body."""

import numpy as np
import scipy.ndimage
from scipy.spatial import KDTree

from shapekit import geometry

from .bodies import Body, waves
from .voxels import Grid

MERGED, CUT, HOLED, NOISY = 0.13, 0.09, 0.07, 0.15  # how often


def scanned(body: Body, random: np.random.Generator) -> Body:
    """Of unit area before any damage, a little warped, and triangulated anew."""
    points = body.vertices / body.shape.area**0.5
    points = points + random.uniform(0, 0.012) * waves(points, 0.15, random, 3)
    body = body.moved_to(points)
    bumps = 0.002 * waves(points, 0.04, random) + 0.0007 * waves(points, 0.012, random)
    smooth = body.smoothed(points, random.choice([0, 1, 2, 4], p=[0.5, 0.25, 0.15, 0.1]))
    body = body.moved_to(smooth + max(random.uniform(-0.7, 1), 0) * bumps * body.shape.normals)
    if random.random() < MERGED:
        body = _merged(body, random)
    # Decimating a distorted copy gives uneven triangles, and ragged fingers and ears.
    guide = body.smoothed(body.vertices, random.choice([0, 3, 10]))
    guide = guide + random.uniform(0, 0.02) * waves(guide, 0.06, random, 3)
    body = body.decimated(int(random.triangular(1800, 5000, 8000)), guide)
    kind = random.random()
    if kind < CUT:
        body = _cut(body, random)
    elif kind < CUT + HOLED:
        body = _holed(body, random)
    noise = random.uniform(0, 0.0015) * (random.random() < NOISY)
    return body.moved_to(body.vertices + random.normal(0, noise, body.vertices.shape))


def _merged(body: Body, random: np.random.Generator) -> Body:
    """Only the outer surface, joined wherever limbs touch or nearly do."""
    grid = Grid.around(body.vertices, random.uniform(0.0045, 0.008))
    inside = scipy.ndimage.gaussian_filter(grid.filled(body.vertices, body.faces), 0.7, truncate=2)
    vertices, faces = grid.surface(inside, random.uniform(0.2, 0.5))
    outer = Body(vertices, faces, vertices).largest_piece().decimated(8000)
    sides = [np.hstack([each.vertices, 0.01 * each.shape.normals]) for each in (body, outer)]
    triangles, weights = body.shape.closest_points(
        outer.vertices, KDTree(sides[0]).query(sides[1])[1]
    )
    places = geometry.interpolate(body.places, body.faces[triangles], weights)
    return Body(outer.vertices, outer.faces, places)


def _cut(body: Body, random: np.random.Generator) -> Body:
    """By a plane through the posed body or its template, or around an extremity."""
    kind, lost = random.integers(4), random.uniform(0.1, 0.6)
    if kind == 0:
        tip, lost = random.choice(body.shape.farthest_points(5)), lost / 2
        heights = body.shape.geodesic_distances(tip)
    else:
        heights = (body.vertices if kind == 1 else body.places[:, :3]) @ random.normal(size=3)
    return body.largest_piece(heights > np.quantile(heights, lost))


def _holed(body: Body, random: np.random.Generator) -> Body:
    seeds = random.choice(len(body.vertices), random.integers(4, 40))
    distances = (body.shape.geodesic_distances(seeds).T * random.uniform(1, 2, len(seeds))).min(1)
    return body.largest_piece(distances > np.quantile(distances, random.uniform(0.05, 0.5)))
