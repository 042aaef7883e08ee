"""Each shape's last steps: the user's corrections, then its map, landmarks and thumbnail."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

import shapekit
from shapekit import geometry, io, maps
from shapekit.api.matching import checked_landmarks
from shapekit.appearance import with_grey
from shapekit.files import reading
from shapekit.transfer import carry_points, locate_landmarks
from shapekit.viewer.palette import smooth_colors
from shapekit.viewer.posing import facing_alike, posed
from shapekit.viewer.sketch import sketch

from .inputs import Correction
from .jobs.runner import Job
from .jobs.work import Draft, Keyed
from .links import Link, keep_link, matched, pair_of
from .prepared import Mesh, proxy_of
from .result import LANDMARKS, TEMPLATE

CLOSE_ENOUGH = 0.05  # a map that misses the corrections by less needs no new search


def identity(job: Job, draft: Draft, template: Mesh) -> dict[str, Any]:
    """The template's link to itself."""
    proxy = proxy_of(job.work, template, True)
    shape, every = proxy.full, np.arange(len(proxy))
    Link.of(maps.ProxyMap(maps.Pair(proxy, proxy), every, every)).keep(draft)
    same = np.where(shape.repair.kept, np.arange(len(shape.vertices)), -1)
    stored = maps.between_vertices(shape, shape, same).stored
    way = replace(stored.forward, confidence=shape.repair.kept.astype(float))
    io.write_map(draft.kept(".map.npz"), io.StoredMap(way, way, 1.0))
    shapekit.save(shapekit.Shape(shape.vertices, shape.polygons), draft.output(TEMPLATE))
    return {"whole": True, "lifted": True, "is_template": True}


def correct(
    job: Job,
    draft: Draft,
    template: Mesh,
    mesh: Mesh,
    done: Keyed,
    correction: Keyed,
    points: Keyed | None,
    one_based: bool,
) -> dict[str, Any]:
    """Bend the collection's map through the corrections, or search again from them."""
    pair = pair_of(job, template, mesh, liftable=True)
    pins, placed = _pins(correction.value, pair, points and points.value, one_based)  # type: ignore[arg-type]
    ends = zip((pair.source, pair.target), pins.T, strict=True)
    pair = replace(pair, landmarks=np.column_stack([p.home_of(v) for p, v in ends]))
    before = [Link.stored(job.work, done).on(pair)] if done.value["whole"] else []
    candidates = [maps.register_both_ways(each) for each in before]
    if not before or maps.landmark_error(before[0]) > CLOSE_ENOUGH:
        candidates.append(matched(job, pair))
    best = max(candidates, key=maps.score)
    maps.lift(best, pins).save(draft.kept(".map.npz"))
    return keep_link(draft, best, pair) | {"lifted": True, "placed": placed}


def _pins(
    correction: Correction, pair: maps.Pair, points: io.Landmarks | None, one_based: bool
) -> tuple[np.ndarray, list[Any]]:
    """Pairs of the files' vertices, and each corrected landmark's row and place."""
    shapes = pair.source.full, pair.target.full
    if correction.landmarks is None or points is None:
        return checked_landmarks(correction.path, *shapes, first=one_based), []
    with reading(correction.path):
        places = locate_landmarks(correction.landmarks, shapes[1], one_based)[0]
    given = np.isfinite(places).all(axis=1)
    rows, places = np.array(correction.rows)[given], places[given]
    both = np.isfinite(points.values[rows]).all(axis=1)
    ends = zip(shapes, (points.values[rows[both]], places[both]), strict=True)
    pins = np.column_stack([_closest_vertices(*each) for each in ends])
    pins = pins[np.unique(pins[:, 0], return_index=True)[1]]
    return pins, [*zip(rows.tolist(), places.tolist(), strict=True)]


def publish(
    job: Job,
    draft: Draft,
    template: Mesh,
    name: str | None,
    mesh: Mesh,
    done: Keyed,
    points: Keyed | None,
    one_based: bool,
) -> dict[str, Any]:
    """With no `name`, for a template from outside the folder, it makes only the thumbnail."""
    pair = pair_of(job, template, mesh, liftable=True)
    source, target = pair.source.full, pair.target.full
    if done.value.get("lifted"):
        stored = io.read_map(job.work.kept(done, ".map.npz"))
        found = shapekit.Correspondence(stored, source, target)
    else:
        found = maps.lift(Link.stored(job.work, done).on(pair))

    carried = np.empty((0, 3))
    if points:
        is_template = done.value.get("is_template")
        carried = (
            points.value.values.copy() if is_template else carry_points(found, points.value.values)
        )
        for row, place in done.value.get("placed", ()):
            carried[row] = place
    _thumbnail(found, pair.target, carried).save(draft.kept(".jpg"), quality=85)
    if name is not None:
        found.save(draft.output(f"{name}.txt"), one_based)
        found.save(draft.output(f"{name}.npz"))
    if name is not None and points:
        space = locate_landmarks(io.Landmarks(np.zeros((1, 1))), target)[1]
        markups = replace(points.value, values=carried, space=space)
        io.write_landmarks(draft.output(f"{LANDMARKS}/{name}.mrk.json"), markups)
    return {
        "quality": found.quality,
        "mirrored": bool(found.mirrored),
        "matched": float(found.matched[source.repair.kept].mean()),
        "landmarks": [[None if np.isnan(x) else x for x in row] for row in carried.tolist()],
    }


def _thumbnail(found: shapekit.Correspondence, proxy: maps.Proxy, marks: np.ndarray) -> Image.Image:
    """The target from the front and from behind, standing and coloured as the template is."""
    template, shape = found.shapes
    back = found.reverse
    points = facing_alike(back, posed(template))
    drawn = shape.repair.original_vertex[proxy.origin]
    points /= 2.1 * np.abs(points[drawn]).max()
    colors = with_grey(back.pull(smooth_colors(template))[drawn])
    dots = points[_closest_vertices(shape, marks[np.isfinite(marks).all(axis=1)])]
    views = (
        sketch(points[drawn] * turn, proxy.shape.faces, colors, dots * turn)
        for turn in ([1, 1, 1], [-1, 1, -1])
    )
    return Image.fromarray(np.hstack([np.asarray(each) for each in views]))


def _closest_vertices(shape: shapekit.Shape, points: np.ndarray) -> np.ndarray:
    if not len(points):
        return np.empty(0, int)
    return shape.repair.original_vertex[geometry.nearest(points, shape.clean.vertices)]
