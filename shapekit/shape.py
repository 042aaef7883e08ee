"""A mesh as its file holds it, with operators computed on demand."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import geometry, limits
from .appearance import Appearance, Polygons
from .cache import cached, content_hash, frozen, on_disk
from .errors import ShapekitError
from .parallel import in_parallel
from .spectrum import Spectrum
from .validation import checked_polygons, checked_vertices

if TYPE_CHECKING:
    import scipy.sparse


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Shape:
    """An immutable mesh or point cloud whose vertex i is its file's vertex i.

    Everything is computed on `clean`, a repaired copy or a surface through the points, and
    returned for each vertex here.
    """

    vertices: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3): the polygons, as fans of triangles
    polygons: Polygons
    appearance: Appearance
    path: Path | None

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | Polygons | None = None,
        appearance: Appearance | None = None,
        path: Path | None = None,
    ) -> None:
        points = checked_vertices(vertices)
        polygons = checked_polygons([] if faces is None else faces, len(points))
        vars(self).update(
            vertices=frozen(points),
            faces=frozen(polygons.corners[polygons.fans()]),
            polygons=polygons,
            appearance=appearance or Appearance(),
            path=path,
            _spectra={},
        )

    def __repr__(self) -> str:
        return f"<Shape {self.name}: {len(self.vertices)} vertices, {len(self.faces)} triangles>"

    @property
    def name(self) -> str:
        return str(self.path or "(unnamed)")

    @cached
    def hash(self) -> str:
        """Identifies the vertices and faces, wherever they came from."""
        return content_hash(self.vertices, self.faces)

    @cached
    def face_materials(self) -> np.ndarray:
        """(m,) each triangle's index in `appearance.materials`, or -1."""
        numbers = self.appearance.polygon_materials
        if numbers is None:
            return np.full(len(self.faces), -1)
        return np.repeat(numbers, np.maximum(self.polygons.sizes - 2, 0))

    @cached
    def repair(self) -> geometry.Repair:
        """How `clean` relates to this mesh."""
        if self.is_cloud:
            repair = geometry.reconstruct(self.vertices)
            fault = "its points do not form a surface; give more of them, or a mesh"
        else:
            repair = geometry.repair_mesh(self.vertices, self.faces)
            fault = "its faces have no area; export the mesh again"
        if not len(repair.faces):
            raise ShapekitError(f"{self.name}: {fault}")
        return repair

    @property
    def is_cloud(self) -> bool:
        """Whether it was given with no faces."""
        return not np.any(self.polygons.sizes >= 3)

    @property
    def surface(self) -> Shape:
        """The shape itself; for a point cloud, a twin whose `faces` join its points.

        The twin has no `polygons`, so it is still drawn and written as a cloud.
        """
        return self if len(self.faces) else self._twin

    @cached
    def _twin(self) -> Shape:
        twin = object.__new__(Shape)
        faces = self.repair.original_vertex[self.repair.faces]
        vars(twin).update(vars(self), faces=frozen(faces), hash=self.hash, _clean=self.clean)
        vars(twin).pop("face_materials", None)
        return twin

    @property
    def clean(self) -> CleanShape:
        """In the same pose and units, with seams welded and specks dropped, facing outward."""
        return self._clean

    @cached
    def _clean(self) -> CleanShape:
        return CleanShape(self.repair.vertices, self.repair.faces, path=self.path)

    def lift(self, values: np.ndarray) -> np.ndarray:
        """Values on `clean`, for each vertex here. A dropped vertex takes its nearest one's."""
        return values.take(self.repair.clean_vertex, axis=0)

    @cached
    def area(self) -> float:
        return float(geometry.face_areas(self.clean.vertices, self.clean.faces).sum())

    @cached
    def normals(self) -> np.ndarray:
        """(n, 3) outward unit normals."""
        return self.lift(self.clean.normals)

    @cached
    def curvatures(self) -> geometry.Curvatures:
        return geometry.Curvatures(*(frozen(self.lift(each)) for each in self.clean.curvatures))

    @cached
    def vertex_areas(self) -> np.ndarray:
        """(n,) areas. Welded vertices share theirs, and a dropped one has none."""
        return self._shares @ self.clean.vertex_areas

    @cached
    def mass(self) -> scipy.sparse.csr_array:
        """The (n, n) diagonal matrix of `vertex_areas`."""
        import scipy.sparse

        return scipy.sparse.diags_array(self.vertex_areas, format="csr")

    @cached
    def laplacian(self) -> scipy.sparse.csr_array:
        """The (n, n) positive semi-definite stiffness matrix L, with `L x = value * mass x`."""
        return (self._shares @ self.clean.laplacian @ self._shares.T).tocsr()

    @cached
    def _shares(self) -> scipy.sparse.csr_array:
        import scipy.sparse

        kept = np.flatnonzero(self.repair.kept)
        welded = self.repair.clean_vertex[kept]
        size = len(self.vertices), len(self.clean.vertices)
        return scipy.sparse.csr_array((1 / np.bincount(welded)[welded], (kept, welded)), size)

    def spectrum(self, count: int = 128) -> Spectrum:
        """The `count` lowest eigenpairs of the Laplace-Beltrami operator, in the shape's units."""
        most = min(limits.EIGENFUNCTIONS, limits.SPECTRUM_ENTRIES // len(self.vertices))
        is_allowed = isinstance(count, int | np.integer) and 1 <= count <= most
        if is_allowed or len(self.vertices) < most:  # a large mesh is refused before its repair
            most = min(most, len(self.clean.vertices))
        if not is_allowed or count > most:
            raise ShapekitError(f"{self.name}: ask for 1 to {most} eigenfunctions, not {count}")
        spectra = vars(self)["_spectra"]
        if count not in spectra:
            values, vectors = self.clean._eigenpairs(count)
            vectors = frozen(self.lift(vectors).astype(float))
            spectra[count] = Spectrum(frozen(values), vectors, self.vertex_areas)
        return spectra[count]

    def geodesic_distances(self, sources: ArrayLike) -> np.ndarray:
        """(n,) distances along the surface from one vertex, or (s, n) from each of several."""
        clean, sources = self.clean, self.checked_indices(sources, "source")
        starts = self.repair.clean_vertex[sources.ravel()]
        march = partial(
            geometry.geodesic_distances, clean.vertices, clean.faces, clean.faces_around
        )
        found = np.vstack(in_parallel(march, np.array_split(starts, len(starts) // 8 + 1)))
        return self.lift(found.T).T.reshape(*sources.shape, len(self.vertices))

    def farthest_points(self, count: int) -> np.ndarray:
        """`count` evenly spread vertices, extremities first."""
        clean = self.clean
        if not 1 <= count <= len(clean.vertices):
            raise ShapekitError(f"{self.name}: ask for 1 to {len(clean.vertices)} points")
        chosen = geometry.farthest_points(clean.vertices, clean.faces, clean.faces_around, count)
        return self.repair.original_vertex[chosen]

    def closest_points(
        self, points: ArrayLike, near: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The (p,) rows of `surface.faces` and (p, 3) weights of the closest points.

        With a vertex `near` each point, the search stays on that part of the surface.
        """
        clean = self.clean
        repair = self.repair
        points = np.asarray(points, float).reshape(-1, 3)
        mesh = clean.vertices, clean.faces
        if near is None:
            starts = repair.original_vertex[geometry.starting_vertices(points, *mesh)]
            tries = [self.closest_points(points, start) for start in starts.T]
            places = np.array([self.point_at(*each) for each in tries])
            best = geometry.lengths(places - points).argmin(axis=0), np.arange(len(points))
            return np.array([t for t, _ in tries])[best], np.array([w for _, w in tries])[best]
        faces, weights = geometry.closest_points(
            points, repair.clean_vertex[near], *mesh, clean.faces_around
        )
        flipped = repair.flipped[faces]
        weights[flipped] = weights[flipped, ::-1]
        return repair.original_face[faces], weights

    def point_at(self, triangles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The (p, 3) points with these barycentric weights in these rows of `surface.faces`."""
        corners = self.surface.faces.take(triangles, axis=0)
        return geometry.interpolate(self.vertices, corners, weights)

    def show(self, values: Any = None, **options: Any) -> Any:
        """View it, coloured by (n, ...) values or a file of them. See `shapekit.view`."""
        from .viewer import view

        return view(self, values=values, **options)

    def checked_indices(self, indices: ArrayLike, role: str, first: int = 0) -> np.ndarray:
        """Vertex numbers that count from `first`, as indices. An error calls them `role`."""
        given, last = np.asarray(indices), len(self.vertices) - 1 + first
        if given.dtype.kind not in "iuf":
            raise ShapekitError(f"a {role} must be a vertex number, not {given.ravel()[:1]}")
        wrong = given[~((given >= first) & (given <= last) & (given == np.round(given)))]
        if wrong.size:
            raise ShapekitError(
                f"{role} {wrong[0]:.10g} is not a vertex of {self.name}; "
                f"its vertices are numbered {first} to {last}"
            )
        return given.astype(np.int64) - first


class CleanShape(Shape):
    """A mesh that needs no repair: the one that operators and descriptors really run on."""

    @property
    def clean(self) -> CleanShape:
        return self

    @cached
    def repair(self) -> geometry.Repair:
        vertices, faces = np.arange(len(self.vertices)), np.arange(len(self.faces))
        kept, flipped = np.ones(len(vertices), bool), np.zeros(len(faces), bool)
        return geometry.Repair(self.vertices, self.faces, vertices, kept, vertices, faces, flipped)

    def lift(self, values: np.ndarray) -> np.ndarray:
        return values

    @cached
    def faces_around(self) -> geometry.Lists:
        return geometry.faces_around(self.faces, len(self.vertices))

    @cached
    def neighbours(self) -> geometry.Lists:
        return geometry.neighbours(self.faces, len(self.vertices))

    @cached
    def normals(self) -> np.ndarray:
        return geometry.vertex_normals(self.vertices, self.faces)

    @cached
    def curvatures(self) -> geometry.Curvatures:
        return geometry.principal_curvatures(self.vertices, self.faces)

    @cached
    def _operator(self) -> tuple[scipy.sparse.csr_array, np.ndarray]:
        return geometry.laplace_beltrami(self.vertices, self.faces)

    @cached
    def laplacian(self) -> scipy.sparse.csr_array:
        return self._operator[0]

    @cached
    def vertex_areas(self) -> np.ndarray:
        return self._operator[1]

    @cached
    def dissection(self) -> geometry.Dissection:
        return geometry.dissect(self.laplacian)

    def _eigenpairs(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        def solve() -> tuple[np.ndarray, ...]:
            areas = self.vertex_areas
            return *geometry.solve_spectrum(self.laplacian, areas, count), areas

        values, vectors, areas = on_disk(f"spectrum{count}-{self.hash}", solve)
        vars(self).setdefault("vertex_areas", frozen(areas))  # spares building the operator
        return values, vectors
