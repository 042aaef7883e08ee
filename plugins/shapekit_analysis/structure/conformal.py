"""Conformal maps of a disc-like surface to the unit disc, and of a closed one to the sphere."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import splu

import shapekit
from shapekit import geometry
from shapekit.api.loading import ShapeLike
from shapekit.files import PathLike
from shapekit.viewer.figures import draw_mesh, panels
from shapekit.viewer.palette import smooth_colors
from shapekit.viewer.posing import posed

FLOW_TIME, FLOW_STEPS = 1.0, 12
CENTRING_STEPS, CENTRED = 200, 1e-8


@dataclass(frozen=True, eq=False)
class ConformalMap:
    """(n, 3) `points` for the vertices of `shape`: on the sphere, or on the disc where z is 0."""

    shape: shapekit.Shape
    domain: str
    points: np.ndarray

    @property
    def mesh(self) -> shapekit.Shape:
        """The shape's polygons and colours, laid on the domain."""
        return shapekit.Shape(self.points, self.shape.polygons, self.shape.appearance)

    @property
    def angle_error(self) -> float:
        """The mean change in the triangles' angles, in degrees."""
        clean = self.shape.clean
        before, after = (_angles(each[clean.faces]) for each in (clean.vertices, self._welded))
        return float(np.degrees(np.abs(after - before)).mean())

    @property
    def folded(self) -> float:
        """The share of triangles that land face down."""
        faces = self.shape.clean.faces
        up = [0, 0, 1] if self.domain == "disc" else self._welded[faces[:, 0]]
        return float(np.mean(np.sum(geometry.area_vectors(self._welded, faces) * up, axis=1) < 0))

    @property
    def _welded(self) -> np.ndarray:
        return self.points[self.shape.repair.original_vertex]

    def plot(self, path: PathLike) -> None:
        """The shape beside its image, in like colours, with its relief as shading."""
        clean, kept = self.shape.clean, self.shape.repair.original_vertex
        bending = np.arcsinh(clean.curvatures.mean * clean.area**0.5 / 20)
        colors = smooth_colors(clean) * (0.8 + 0.2 * np.tanh(bending))[:, None]
        with panels(path, 1, 2) as ((left, right),):
            draw_mesh(left, posed(self.shape)[kept], clean.faces, colors, "shape")
            draw_mesh(right, self._welded / 2, clean.faces, colors, self.domain)


def conformal_map(shape: ShapeLike) -> ConformalMap:
    """To the disc if the shape has one boundary, and to the sphere if it has none."""
    shape = shapekit.load(shape).surface
    clean = shape.clean
    lone, paired = geometry.pair_half_edges(clean.faces)
    tails, heads = geometry.half_edges(clean.faces)
    is_surface = len(lone) + paired.size == clean.faces.size
    is_surface &= len(np.unique(tails[lone])) == len(lone)
    if not is_surface or geometry.pieces(clean.faces, len(clean.vertices)).any():
        raise shapekit.ShapekitError(
            f"{shape.name}: it is in pieces, or sheets meet at an edge; remesh it as one surface"
        )
    euler = len(clean.vertices) - len(lone) - len(paired) + len(clean.faces)
    if euler != (1 if len(lone) else 2):
        raise shapekit.ShapekitError(
            f"{shape.name}: it has handles or several holes (Euler characteristic {euler}); "
            "fill or cut them, to leave a disc or a sphere"
        )
    if not len(lone):
        return ConformalMap(shape, "sphere", shape.lift(_to_sphere(clean)))
    following = dict(zip(tails[lone], heads[lone], strict=True))
    rim = [tails[lone[0]]]
    while len(rim) < len(lone):
        rim.append(following[rim[-1]])
    return ConformalMap(shape, "disc", shape.lift(_to_disc(clean, np.array(rim))))


def _to_disc(shape: shapekit.CleanShape, rim: np.ndarray) -> np.ndarray:
    """The Riemann map is harmonic, and spaces the rim by harmonic measure from the centre."""
    points = np.zeros_like(shape.vertices)
    inside = np.setdiff1d(np.arange(len(points)), rim)
    if not len(inside):
        raise shapekit.ShapekitError(f"{shape.name}: all its vertices are on its rim; subdivide it")
    solve = splu(shape.laplacian[inside][:, inside].tocsc()).solve
    coupling = -shape.laplacian[inside][:, rim]
    is_centre = np.arange(len(inside)) == solve(shape.vertex_areas[inside]).argmax()
    measure = coupling.T @ solve(is_centre.astype(float))
    angles = 2 * np.pi * (np.cumsum(measure) - measure / 2) / measure.sum()
    points[rim, :2] = np.column_stack([np.cos(angles), np.sin(angles)])
    points[inside] = solve(coupling @ points[rim])
    return points


def _to_sphere(shape: shapekit.CleanShape) -> np.ndarray:
    """Conformalised mean curvature flow (Kazhdan et al. 2012), then Moebius centring.

    From the shape itself, the flow would shrink a long bone to a needle; so it starts from the
    punctured map, and only evens out that map's error around its pole.
    """
    masses = shape.vertex_areas / shape.vertex_areas.sum()
    points = _centred(_punctured(shape, masses), masses)
    for _ in range(FLOW_STEPS):
        areas = geometry.face_areas(points, shape.faces)
        shares = geometry.sum_at_vertices(areas, shape.faces, len(points)) / (3 * areas.sum())
        system = scipy.sparse.diags_array(shares) + FLOW_TIME * shape.laplacian
        points = splu(system.tocsc()).solve(shares[:, None] * points)
        points = geometry.normalised(points - shares @ points)
    points = _centred(points, masses)
    return points * [np.sign(np.linalg.det(points[shape.faces]).sum()), 1, 1]


def _punctured(shape: shapekit.CleanShape, masses: np.ndarray) -> np.ndarray:
    """The map of Haker et al. (2000): a dipole's field on the plane, wrapped on the sphere."""
    centres = shape.vertices[shape.faces].mean(axis=1)
    pole = shape.faces[[geometry.lengths(centres - masses @ shape.vertices).argmin()]]
    frame = geometry.tangent_frames(
        geometry.normalised(geometry.area_vectors(shape.vertices, pole))
    )
    dipoles = np.zeros((len(masses), 2))
    dipoles[pole[0]] = geometry.hat_gradients(shape.vertices, pole)[0][0] @ frame[:, 0].T
    plane = splu((shape.laplacian + scipy.sparse.diags_array(1e-9 * masses)).tocsc()).solve(dipoles)
    plane -= masses @ plane
    plane /= np.median(geometry.lengths(plane))
    squares = np.sum(plane**2, axis=1, keepdims=True)
    return np.hstack([2 * plane, squares - 1]) / (squares + 1)


def _centred(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The inversions that put the shape's centre of mass at the origin (Baden et al. 2018)."""
    for _ in range(CENTRING_STEPS):
        centre = shares @ points
        if np.linalg.norm(centre) < CENTRED:
            break
        step = -np.linalg.solve(2 * (np.eye(3) - (points.T * shares) @ points), centre)
        step /= max(1, 2 * np.linalg.norm(step))
        moved = points + step
        points = (1 - step @ step) * moved / np.sum(moved**2, axis=1, keepdims=True) + step
    return points


def _angles(corners: np.ndarray) -> np.ndarray:
    ahead, behind = (np.roll(corners, shift, axis=1) - corners for shift in (-1, 1))
    return np.arctan2(geometry.lengths(np.cross(ahead, behind)), np.sum(ahead * behind, axis=2))
