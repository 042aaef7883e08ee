"""The prepare step: a small, connected stand-in for a shape, and the way back from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import dijkstra

from .. import geometry
from ..cache import cached, frozen
from ..shape import CleanShape, Shape
from ..spectrum import EIGENFUNCTIONS

PROXY_VERTICES = 3000
COARSE_VERTICES = 700
RELIEF_IN_FORM = 0.25

Places = tuple[np.ndarray, np.ndarray]  # (n, 3) corners on a proxy, and their weights


@dataclass(frozen=True, eq=False)
class Proxy:
    """`shape` stands in for `full`, in the same pose and units.

    Everything else describes a centred copy of unit area, so that two proxies compare.
    """

    full: Shape
    shape: CleanShape
    home: np.ndarray  # for each vertex of full.clean, a proxy vertex close by
    origin: np.ndarray  # for each proxy vertex, a vertex of full.clean at it or close by
    eigenfunctions: int = EIGENFUNCTIONS

    def __len__(self) -> int:
        return len(self.shape.vertices)

    @cached
    def size(self) -> float:
        return self.shape.area**0.5

    @cached
    def centre(self) -> np.ndarray:
        return self.areas @ self.shape.vertices

    @cached
    def points(self) -> np.ndarray:
        return (self.shape.vertices - self.centre) / self.size

    @cached
    def areas(self) -> np.ndarray:
        return self.shape.vertex_areas / self.shape.vertex_areas.sum()

    @cached
    def on_rim(self) -> np.ndarray:
        """The mask of the vertices on a boundary."""
        return np.isin(np.arange(len(self)), geometry.boundary_vertices(self.shape.faces))

    @cached
    def laplacian(self) -> scipy.sparse.csr_array:
        return self.shape.laplacian

    @cached
    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The tails and heads of the half-edges."""
        return geometry.half_edges(self.shape.faces)

    @cached
    def edge_graph(self) -> scipy.sparse.csr_array:
        return geometry.edge_graph(self.points, self.shape.faces)

    @cached
    def rim_distances(self) -> np.ndarray:
        """Along edges to the closest boundary; infinite if there is none."""
        return dijkstra(self.edge_graph, indices=np.flatnonzero(self.on_rim), min_only=True)

    @cached
    def principal_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The (3, 3) axes as columns, and the rising variances along them."""
        variances, axes = np.linalg.eigh((self.points.T * self.areas) @ self.points)
        return frozen(axes), frozen(variances)

    @cached
    def eigenvalues(self) -> np.ndarray:
        return self.shape.spectrum(self.eigenfunctions).values * self.size**2

    @cached
    def basis(self) -> np.ndarray:
        """(n, k) eigenfunctions in single precision."""
        return (self.shape.spectrum(self.eigenfunctions).vectors * self.size).astype(np.float32)

    @cached
    def relief(self) -> np.ndarray:
        """(n, 2) bands of mean curvature, standardised: ridges and cusps, then broad form."""
        bending = np.einsum("ij,ij->i", self.shape.laplacian @ self.points, self.shape.normals) / 2
        detail = self.blur(np.arcsinh(self.spread(bending, 1e-5) / 20), 1e-4)
        form = self.blur(detail, 1e-3)
        weights = self.typical_areas / self.typical_areas.sum()
        bands = np.column_stack([detail - form, form - weights @ form])
        return bands / np.sqrt(weights @ bands**2 + 1e-4)

    @cached
    def typical_areas(self) -> np.ndarray:
        """The weights by which `relief` is standardised."""
        return self.areas

    @cached
    def form(self) -> np.ndarray:
        """(n, 4) smooth normals, and the finer band of `relief` on a like scale."""
        normals = geometry.normalised(self.blur(self.shape.normals, 3e-4))
        return np.column_stack([normals, RELIEF_IN_FORM * self.relief[:, 0]]).astype(float)

    @cached
    def form_slopes(self) -> np.ndarray:
        """(n, 4, 3) gradients of `form`."""
        return geometry.vertex_gradients(self.points, self.shape.faces, self.form)

    @cached
    def frames(self) -> np.ndarray:
        """(2, n, 3) tangent axes."""
        return geometry.tangent_frames(self.shape.normals)

    @cached
    def gradient(self) -> scipy.sparse.csr_array:
        """The (2n, n) matrix that gives gradients in `frames`, two rows a vertex."""
        matrix = geometry.gradient_matrix(self.points, self.shape.faces, self.frames)
        return matrix.astype(np.float32)

    @cached
    def footing(self) -> Places:
        """The corners and weights of the place under each vertex of `full.clean`."""
        return self.locate(self.full.clean.vertices, self.home, self.shape.vertices)

    def lift(self, values: np.ndarray) -> np.ndarray:
        """(n, d) values, interpolated at each vertex of the file."""
        return self.full.lift(geometry.interpolate(values, *self.footing))

    def home_of(self, vertices: np.ndarray) -> np.ndarray:
        """A proxy vertex close to each of these vertices of the file."""
        return self.home[self.full.repair.clean_vertex[vertices]]

    def distances(self, sources: np.ndarray, limit: float = np.inf) -> np.ndarray:
        """(s, n) geodesic distances, which may be infinite past `limit`."""
        mesh = self.points, self.shape.faces, self.shape.faces_around
        return geometry.geodesic_distances(*mesh, sources, limit)

    def locate(
        self, queries: np.ndarray, near: np.ndarray, points: np.ndarray | None = None
    ) -> Places:
        """The closest places, each sought from a vertex `near`.

        With `points`, the places are on a copy whose vertices lie there.
        """
        mesh = self.points if points is None else points, self.shape.faces, self.shape.faces_around
        faces, weights = geometry.closest_points(queries, near, *mesh)
        return self.shape.faces[faces], weights

    def blur(self, values: np.ndarray, time: float) -> np.ndarray:
        """(n, ...) values after one implicit step of heat flow."""
        return self.spread((values.T * self.areas).T, time)

    def spread(self, integrals: np.ndarray, time: float) -> np.ndarray:
        """Solve `(areas + time * laplacian) x = integrals`, keeping the factors."""
        solvers = vars(self).setdefault("_solvers", {})
        if time not in solvers:
            solvers[time] = self.factored(self.areas, time * self.laplacian)
        return solvers[time].solve(integrals.reshape(len(self), -1)).reshape(integrals.shape)

    def factored(self, weights: np.ndarray, stiffness: scipy.sparse.sparray) -> geometry.Cholesky:
        """Of a matrix within the Laplacian's pattern, with (n,) weights added to its diagonal."""
        system = stiffness + scipy.sparse.diags_array(weights)
        return geometry.Cholesky(system, self.shape.dissection)

    @cached
    def coarse(self) -> CoarseProxy:
        """A far smaller proxy of this one, for trying many maps quickly."""
        vertices = self.shape.vertices
        kept, faces, home = geometry.decimate(vertices, self.shape.faces, COARSE_VERTICES)
        return CoarseProxy(self.shape, CleanShape(vertices[kept], faces), home, kept, fine=self)


@dataclass(frozen=True, eq=False, kw_only=True)
class CoarseProxy(Proxy):
    """Its functions are samples of the finer proxy's, which are more accurate than its own."""

    fine: Proxy

    @cached
    def size(self) -> float:
        return self.fine.size

    @cached
    def centre(self) -> np.ndarray:
        return self.fine.centre

    @cached
    def eigenvalues(self) -> np.ndarray:
        return self.fine.eigenvalues

    @cached
    def basis(self) -> np.ndarray:
        return self.fine.basis[self.origin]

    @cached
    def relief(self) -> np.ndarray:
        return self.fine.relief[self.origin]

    @cached
    def coarse(self) -> CoarseProxy:
        every = np.arange(len(self))
        return CoarseProxy(self.shape, self.shape, every, every, fine=self)


def prepare(
    shape: Shape,
    vertices: int = PROXY_VERTICES,
    eigenfunctions: int = EIGENFUNCTIONS,
    keep: ArrayLike = (),
) -> Proxy:
    """A proxy with at most about this many vertices, the file's vertices `keep` among them.

    A tiny mesh is subdivided instead.
    """
    points, faces = shape.clean.vertices, shape.clean.faces
    home = origin = np.arange(len(points))
    while len(points) < COARSE_VERTICES:
        points, faces, parents = geometry.subdivide(points, faces)
        origin = origin[parents]
    if len(points) > vertices:
        landmarks = shape.repair.clean_vertex[np.asarray(keep, int)]
        kept, faces, merged_into = geometry.decimate(points, faces, vertices, landmarks)
        points, home, origin = points[kept], merged_into[home], origin[kept]
    small = CleanShape(points, geometry.bridge_pieces(points, faces), path=shape.path)
    return Proxy(shape.surface, small, home, origin, eigenfunctions)
