import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import settings
from scipy.spatial.transform import Rotation

import shapekit
from shapekit.cli import main
from shapekit.geometry.jit import COMPILING
from shapekit.testing import sample_shape
from shapekit.viewer import opengl

ROOT = Path(__file__).parent.parent
STANDING, WAVING = ROOT / "meshes" / "standing.off", ROOT / "meshes" / "waving.ply"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SHAPEKIT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def fresh_registry():
    yield
    shapekit.plugins.cache_clear()


@pytest.fixture(scope="session")
def data():
    """The folder of public research data, which is not part of the project."""
    if "SHAPEKIT_DATA" not in os.environ:
        pytest.skip("SHAPEKIT_DATA is not set")
    return Path(os.environ["SHAPEKIT_DATA"])


@pytest.fixture(scope="session")
def sphere():
    return shapekit.load(trimesh.creation.icosphere(4))


@pytest.fixture(scope="session")
def blob():
    return shapekit.Shape(sample_shape().vertices, sample_shape().faces)


@pytest.fixture(scope="session")
def family(tmp_path_factory):
    """A folder of four meshes that share their vertex order."""
    folder = tmp_path_factory.mktemp("family")
    for number in range(4):
        shapekit.save(relative(number), folder / f"{number}.ply")
    return folder


@pytest.fixture(scope="session")
def people():
    return shapekit.match(STANDING, WAVING)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in a scratch folder. Returns its stdout, or its error if it `fails`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        shapekit.plugins.cache_clear()
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        err = err.replace(f"shapekit: {COMPILING}\n", "")
        assert exit.value.code == (2 if fails else 0), err
        if fails:
            assert not out
            assert len(err.splitlines()) == 1, err
        return err if fails else out

    return run


@pytest.fixture
def needs_opengl():
    try:
        opengl.require_opengl(on_screen=False)
    except shapekit.ShapekitError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def moved(points, seed=0):
    return 7 * points @ Rotation.random(random_state=seed).as_matrix() + [30, -4, 9]


def disguised(shape, seed=0):
    """A moved and shuffled copy, and where each vertex is in it."""
    random = np.random.default_rng(seed)
    places = random.permutation(len(shape.vertices))
    vertices = moved(shape.vertices, seed)[np.argsort(places)]
    return shapekit.Shape(vertices, random.permutation(places[shape.faces])), places


def relative(seed):
    """The sample shape, smoothly bent."""
    random, shape = np.random.default_rng(seed), sample_shape()
    bends = np.sin(shape.vertices @ random.normal(0, 0.6, (3, 3)) + random.uniform(0, 6, 3))
    return shapekit.Shape(shape.vertices + 0.08 * bends, shape.faces)


def soup(shape):
    corners = shape.vertices[shape.faces].reshape(-1, 3)
    return shapekit.Shape(corners, np.arange(len(corners)).reshape(-1, 3))


def with_junk(shape):
    """An unused vertex first, and a speck last."""
    count = len(shape.vertices)
    speck = shape.vertices[0] * 1.5 + 1e-3 * np.eye(3)
    vertices = np.vstack([[9, 9, 9], shape.vertices, speck])
    return shapekit.Shape(vertices, np.vstack([shape.faces, count + np.arange(3)]) + 1)


def grid(side=30):
    """The unit square."""
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2)
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    vertices = np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()])
    return shapekit.Shape(vertices, corner + np.array([0, 1, side + 1, side]))
