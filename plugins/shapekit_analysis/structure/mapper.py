"""Mapper graphs (Singh et al. 2007) of a function on a surface."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph, csr_array

import shapekit
from shapekit import geometry
from shapekit.api.loading import ShapeLike
from shapekit.files import PathLike, writing
from shapekit.viewer.figures import draw_legend, draw_mesh, panels
from shapekit.viewer.palette import Legend
from shapekit.viewer.posing import posed

FORMAT, VERSION = "shapekit-mapper", 1
ECCENTRICITY_SAMPLES = 40


@dataclass(frozen=True, eq=False)
class MapperGraph:
    """Each of the `nodes` is an array of the file's vertices. (e, 2) `edges` join nodes."""

    shape: shapekit.Shape
    values: np.ndarray  # (n, d)
    nodes: list[np.ndarray]
    edges: np.ndarray

    @property
    def loops(self) -> int:
        """The number of independent cycles."""
        count = len(self.nodes)
        graph = csr_array((np.ones(len(self.edges)), self.edges.T), (count, count))
        return len(self.edges) - count + int(csgraph.connected_components(graph, False)[0])

    @property
    def ends(self) -> int:
        """The number of nodes with one neighbour."""
        return int(np.sum(np.bincount(self.edges.ravel()) == 1))

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each node's mean of (n, ...) values."""
        return np.array([values[members].mean(axis=0) for members in self.nodes])

    def save(self, path: PathLike) -> None:
        columns = self.nodes, self.means(self.shape.vertices), self.means(self.values)
        nodes = [
            {"vertices": members.tolist(), "position": place.tolist(), "value": value.tolist()}
            for members, place, value in zip(*columns, strict=True)
        ]
        graph = {"format": FORMAT, "version": VERSION, "nodes": nodes, "edges": self.edges.tolist()}
        with writing(path) as file:
            file.write(json.dumps(graph).encode())

    def plot(self, path: PathLike) -> None:
        """The shape coloured by the function, beside the graph with each node where it lies."""
        points, kept = posed(self.shape), self.shape.repair.original_vertex
        faces, values = self.shape.clean.faces, self.values[:, 0]
        legend = Legend.fitting("", values[kept])
        places = self.means(points)[:, :2]
        with panels(path, 1, 2, (4, 3.6)) as ((left, right),):
            draw_mesh(left, points[kept], faces, legend.colors(values[kept]), "function")
            draw_mesh(right, points[kept], faces, (330, 330, 330), "Mapper graph")
            right.plot(*places[self.edges].T, color="black", linewidth=0.8)
            right.scatter(*places.T, 16, legend.colors(self.means(values)) / 255, zorder=3)
            draw_legend(left, legend)


def mapper_graph(
    shape: ShapeLike, values: ArrayLike | None = None, intervals: int = 12, overlap: float = 0.35
) -> MapperGraph:
    """The graph of one or two values a vertex; by default, of the mean geodesic distance.

    A node is a connected part of the surface whose values lie in one of the overlapping intervals.
    """
    import kmapper

    shape = shapekit.load(shape).surface
    if intervals < 1 or not 0 < overlap < 1:
        raise shapekit.ShapekitError("ask for 1 or more intervals, and an overlap between 0 and 1")
    lens = np.atleast_1d(_eccentricity(shape) if values is None else values).astype(float)
    lens = lens.reshape(len(lens), -1)
    if len(lens) != len(shape.vertices) or lens.shape[1] > 2:
        raise shapekit.ShapekitError(
            f"give one or two values for each of the {len(shape.vertices)} vertices of "
            f"{shape.name}, not an array of shape {lens.shape}"
        )
    welded = lens[shape.repair.original_vertex]
    known = np.flatnonzero(np.isfinite(welded).all(axis=1))
    if not len(known) or not np.ptp(welded[known], axis=0).all():
        raise shapekit.ShapekitError(f"the values on {shape.name} do not vary; give others")
    graph = kmapper.KeplerMapper().map(
        welded[known],
        known[:, None],
        clusterer=_Pieces(geometry.edge_graph(shape.clean.vertices, shape.clean.faces)),
        cover=kmapper.Cover(intervals, overlap),
    )
    numbers = {name: number for number, name in enumerate(graph["nodes"])}
    edges = [(numbers[a], numbers[b]) for a, others in graph["links"].items() for b in others]
    nodes = [shape.repair.original_vertex[known[each]] for each in graph["nodes"].values()]
    return MapperGraph(shape, lens, nodes, np.array(edges, int).reshape(-1, 2))


@dataclass(frozen=True)
class _Pieces:
    """A clusterer for kmapper that follows the mesh, so that limbs that touch stay apart."""

    edges: csr_array

    def get_params(self) -> dict[str, Any]:
        return {"min_samples": 1}

    def fit_predict(self, rows: np.ndarray) -> np.ndarray:
        vertices = rows[:, 0].astype(int)
        return csgraph.connected_components(self.edges[vertices][:, vertices], False)[1]


def _eccentricity(shape: shapekit.Shape) -> np.ndarray:
    proxy = shapekit.maps.prepare(shape)
    distances = proxy.distances(proxy.shape.farthest_points(ECCENTRICITY_SAMPLES))
    shares = np.bincount(distances.argmin(axis=0), proxy.areas, len(distances))
    return proxy.lift(proxy.size * (shares @ distances)[:, None])
