import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
import trimesh

import shapekit
from conftest import STANDING, disguised, grid, soup, with_junk
from shapekit import cache, geometry


def test_sphere_has_its_known_eigenvalues(sphere):
    degrees = np.repeat(np.arange(8), 2 * np.arange(8) + 1)
    assert sphere.spectrum(64).values == pytest.approx(degrees * (degrees + 1), rel=0.03)


def test_square_has_its_neumann_eigenvalues():
    expected = np.sort([np.pi**2 * (i * i + j * j) for i in range(5) for j in range(5)])[:12]
    assert grid(60).spectrum(12).values == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("count", [1, 2, 17, 128, 300])
def test_agrees_with_arpack(count):
    shape = shapekit.load(STANDING)
    spectrum = shape.spectrum(count)
    values = np.sort(scipy.sparse.linalg.eigsh(shape.laplacian, count, shape.mass, sigma=-0.1)[0])
    assert spectrum.values == pytest.approx(values, rel=1e-4, abs=1e-8)
    assert spectrum.project(spectrum.vectors) == pytest.approx(np.eye(count), abs=1e-4)
    forces = shape.laplacian @ spectrum.vectors - shape.mass @ spectrum.vectors * spectrum.values
    residuals = np.sqrt((1 / shape.vertex_areas) @ forces**2)
    assert np.all(residuals[1:] < 0.02 * spectrum.values[1:])


def test_repeated_eigenvalues_beyond_one_block_are_all_found():
    # Forty equal paths from one hub: each of their modes occurs 39 times.
    arms, length = 40, 40
    heads = np.arange(1, arms * length + 1)
    tails = np.where(heads % length == 1, 0, heads - 1)
    links = scipy.sparse.csr_array((np.ones(len(heads)), (tails, heads)), (len(heads) + 1,) * 2)
    laplacian = scipy.sparse.csgraph.laplacian(links + links.T)
    values, _ = geometry.solve_spectrum(laplacian, np.ones(len(heads) + 1), 60)
    assert values == pytest.approx(np.linalg.eigvalsh(laplacian.toarray())[:60], rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("count", [2, 6, 33])
def test_long_slivers_as_cad_exports_them(count):
    rod = shapekit.load(trimesh.creation.cylinder(1, 30, sections=400))
    exact = scipy.linalg.eigvalsh(rod.laplacian.toarray(), rod.mass.toarray())[:count]
    assert rod.spectrum(count).values == pytest.approx(exact, rel=1e-4, abs=1e-6)


def test_identical_pieces_each_contribute():
    ball = trimesh.creation.icosphere(2)
    many = trimesh.util.concatenate(
        [ball.copy().apply_translation([3 * i, 0, 0]) for i in range(20)]
    )
    spectrum = shapekit.load(many).spectrum(80)
    alone = shapekit.load(ball).spectrum(4).values
    assert spectrum.values == pytest.approx(np.repeat(alone, 20), rel=1e-5)
    assert spectrum.project(spectrum.vectors) == pytest.approx(np.eye(80), abs=1e-5)


@pytest.mark.parametrize("dropped", [0, 300])
def test_the_operator_is_its_authors(blob, dropped):
    reference = pytest.importorskip("robust_laplacian")
    points = blob.vertices * [1, 0.2, 5] + np.random.default_rng(0).normal(0, 0.02, (1026, 3))
    clean = shapekit.Shape(points, blob.faces[dropped:]).clean
    laplacian, mass = reference.mesh_laplacian(clean.vertices, clean.faces)
    assert abs(clean.laplacian - laplacian).max() < 1e-9
    assert clean.vertex_areas == pytest.approx(mass.diagonal())


def test_three_sheets_on_an_edge_keep_their_area_and_positive_weights():
    points = [[0, 0, 0], [4, 0, 0], [2, 1, 0], [2, -1, 0], [2, 0, 1]]
    book = shapekit.Shape(points, [[0, 1, 2], [0, 1, 3], [0, 1, 4]])
    assert book.vertex_areas.sum() == pytest.approx(6)
    assert np.triu(book.laplacian.toarray(), 1).max() <= 0


def test_a_single_triangle():
    triangle = shapekit.load((np.eye(3), [[0, 1, 2]]))
    assert triangle.spectrum(3).values == pytest.approx([0, 3, 3], rel=1e-3)
    with pytest.raises(shapekit.ShapekitError, match="1 to 3 eigenfunctions"):
        triangle.spectrum(4)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_values_are_in_the_shapes_own_units(blob, scale):
    copy = disguised(blob)[0]
    values = shapekit.Shape(copy.vertices * scale, copy.faces).spectrum(30).values
    assert values * (7 * scale) ** 2 == pytest.approx(blob.spectrum(30).values, rel=1e-4)


@pytest.mark.parametrize("damage", [soup, with_junk])
def test_operators_on_file_vertices_keep_the_eigen_equation(blob, damage):
    shape = damage(blob)
    spectrum = shape.spectrum(10)
    assert spectrum.values == pytest.approx(blob.spectrum(10).values, rel=1e-4)
    assert shape.mass.sum() == pytest.approx(blob.area, rel=0.01)
    expected = shape.mass @ spectrum.vectors * spectrum.values
    assert shape.laplacian @ spectrum.vectors == pytest.approx(expected, abs=1e-4)


def test_cholesky_solves_any_number_of_columns(blob):
    matrix = blob.laplacian + blob.mass
    right = np.random.default_rng(0).normal(size=(len(blob.vertices), 21))
    assert matrix @ geometry.Cholesky(matrix).solve(right) == pytest.approx(right, abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 5, 13, 60, 400])
@pytest.mark.parametrize("links", [0, 0.5, 3, 30])
def test_cholesky_solves_any_pattern(count, links):
    random = np.random.default_rng(count)
    edges = scipy.sparse.random_array((count, count), density=min(links / count, 1), rng=random)
    laplacian = scipy.sparse.csgraph.laplacian(edges + edges.T)
    right, dissection = random.normal(size=(count, 3)), geometry.dissect(laplacian)
    for share in (1, 0):  # its dissection also serves a matrix with fewer entries
        matrix = share * laplacian + scipy.sparse.eye_array(count)
        solution = geometry.Cholesky(matrix, dissection).solve(right)
        assert solution == pytest.approx(np.linalg.solve(matrix.toarray(), right), abs=1e-5)


def test_cholesky_passes_over_stored_zeros():
    rows, columns = np.indices((40, 40)).reshape(2, -1)
    matrix = scipy.sparse.csr_array((2.0 * (rows == columns), (rows, columns)))
    assert geometry.Cholesky(matrix).solve(np.ones((40, 1))) == pytest.approx(0.5)


def test_fronts_stay_narrow_on_a_grid_and_around_a_hub():
    cone = shapekit.load(trimesh.creation.cone(1, 2, sections=5000))
    for shape, widest in ((grid(100), 400), (cone, 30)):
        assert np.diff(geometry.dissect(shape.laplacian).starts).max() < widest


class TestCache:
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("SHAPEKIT_CACHE_DIR", str(tmp_path))

    def fresh(self, blob, count=20):
        return shapekit.Shape(blob.vertices, blob.faces).spectrum(count)

    def test_is_used(self, blob, monkeypatch):
        first = self.fresh(blob)
        monkeypatch.setattr(geometry, "solve_spectrum", None)
        assert np.array_equal(self.fresh(blob).vectors, first.vectors)

    @pytest.mark.parametrize(
        "damage", [lambda b: b[:999], lambda b: b[:999] + bytes(99) + b[1098:]]
    )
    def test_survives_damage(self, blob, tmp_path, damage):
        first = self.fresh(blob)
        (entry,) = tmp_path.iterdir()
        entry.write_bytes(damage(entry.read_bytes()))
        assert np.array_equal(self.fresh(blob).vectors, first.vectors)

    def test_survives_an_unusable_folder(self, blob, monkeypatch):
        monkeypatch.setenv("SHAPEKIT_CACHE_DIR", str(STANDING / "cache"))
        assert len(self.fresh(blob).values) == 20

    def test_is_bounded_and_leaves_other_files(self, blob, tmp_path, monkeypatch):
        monkeypatch.setattr(cache, "MAX_BYTES", 300_000)
        (tmp_path / "mine.npz").write_bytes(bytes(10))
        for count in range(20, 26):
            self.fresh(blob, count)
        assert 100_000 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 300_000
        assert (tmp_path / "mine.npz").exists()
