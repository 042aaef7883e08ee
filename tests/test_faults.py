"""Kills, full disks, bad caches, and outputs that are inputs."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shapekit
from shapekit import limits
from shapekit.appearance import Appearance, Material
from test_mesh_files import PLY, ROWS, V_LINES

resource = pytest.importorskip("resource")


@contextmanager
def full_disk(room):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def python(code, *arguments, **variables):
    command, env = [sys.executable, "-c", code, *arguments], os.environ | variables
    return subprocess.run(command, env=env, capture_output=True, text=True)


def eigenvalues(shape):
    return shapekit.Shape(shape.vertices, shape.faces).spectrum(5).values.tolist()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHAPEKIT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".off", ".stl", ".glb", ".vtk", ".vtp"])
def test_a_full_disk_leaves_the_old_mesh_and_its_materials(tmp_path, blob, suffix):
    look = Appearance(None, None, (Material("red", (1, 0, 0)),), np.zeros(len(blob.faces), int))
    old = {tmp_path / f"a{suffix}", tmp_path / "a.obj.mtl"}
    for path in old:
        path.write_text("old")
    with pytest.raises(shapekit.ShapekitError, match="cannot be written"), full_disk(5000):
        shapekit.save(shapekit.Shape(blob.vertices, blob.faces, look), tmp_path / f"a{suffix}")
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(old, "old")


def test_a_kill_leaves_the_old_file(tmp_path):
    (path := tmp_path / "map.txt").write_text("old")
    code = """import os, sys, shapekit.files
with shapekit.files.writing(sys.argv[1]) as file:
    file.write(bytes(10**6))
    os.kill(os.getpid(), 9)"""
    assert python(code, path).returncode == -signal.SIGKILL
    assert path.read_text() == "old"


def test_a_damaged_cache_entry_is_never_believed(cache, blob):
    expected = eigenvalues(blob)
    (entry,) = cache.iterdir()
    sound = entry.read_bytes()
    damaged = [b"", sound[:-30], sound.replace(b"(5,)", b"(4,)"), sound.replace(b"<f8", b"<f4")]
    for at in np.random.default_rng(0).integers(-400, 900, 20):
        damaged.append(sound[:at] + b"\xff" + sound[at + 1 :])
    for content in damaged:
        entry.write_bytes(content)
        assert eigenvalues(blob) == expected


def test_a_cache_that_cannot_be_written_only_costs_time(cache, blob, monkeypatch):
    expected = eigenvalues(blob)
    next(cache.iterdir()).unlink()
    with full_disk(1000):
        assert eigenvalues(blob) == expected
    assert not list(cache.iterdir())
    monkeypatch.setenv("SHAPEKIT_CACHE_DIR", __file__)
    assert eigenvalues(blob) == expected


def test_processes_share_a_cache_that_keeps_evicting(cache, blob):
    code = """import shapekit.cache, shapekit.testing
shapekit.cache.MAX_BYTES, shape = 80_000, shapekit.testing.sample_shape()
for scale in [1, 2, 4] * 10:
    print(shapekit.Shape(scale * shape.vertices, shape.faces).spectrum(5).values[4] * scale**2)"""
    with ThreadPoolExecutor() as pool:
        printed = "".join(done.stdout for done in pool.map(python, [code] * 2))
    assert np.array(printed.split(), float) == pytest.approx([eigenvalues(blob)[4]] * 60, 1e-3)


def test_kernels_run_when_their_cache_is_damaged_or_has_no_place(tmp_path):
    code = "from shapekit.io.scanning import scan_numbers; print(int(scan_numbers(b'14')[0][0]))"
    place = {
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    python(code, **place)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert python(code, **place).stdout == "14\n"
    assert python(code, **place | {"NUMBA_CACHE_DIR": __file__}).stdout == "14\n"


@pytest.mark.parametrize("output", ["a.mtl", "skin.png"])
def test_an_output_never_replaces_what_an_input_refers_to(run, output):
    Path("a.obj").write_text(f"mtllib a.mtl\nusemtl a\n{V_LINES}f 1 2 3 4\nf 1 5 2")
    Path("a.mtl").write_text("newmtl a\nmap_Kd skin.png")
    Image.new("RGB", (2, 2)).save("skin.png")
    before = Path(output).read_bytes()
    error = run("describe", "a.obj", "--descriptor", "curvature", "-o", output, fails=True)
    assert "also an input" in error
    assert Path(output).read_bytes() == before


def test_a_map_is_not_saved_over_its_mesh(blob, tmp_path):
    shapekit.save(blob, path := tmp_path / "a.ply")
    shape = shapekit.load(path)
    with pytest.raises(shapekit.ShapekitError, match="also an input"):
        shapekit.maps.between_vertices(shape, shape, np.arange(len(blob.vertices))).save(path)


BINARY_PLY = PLY.format("binary_little_endian")
SCENE = {
    "scenes": [{"nodes": list(range(30))}],
    "nodes": [{"mesh": 0}] * 30,
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"count": 10**6}],
}


@pytest.mark.parametrize(
    ("name", "start", "size", "cause"),
    [
        ("a.obj", V_LINES, limits.FILE_BYTES + 1, "the limit is 4 GB"),
        ("a.off", f"OFF\n{10**12} 2 0\n{ROWS}", 10**9, "the limit is 20,000,000"),
        ("a.ply", BINARY_PLY.replace("face 2", f"face {10**8}"), 10**9, "the limit is 40,000,000"),
        ("a.ply", BINARY_PLY.replace("vertex 5", f"vertex {10**7}"), 10**8, "ends before"),
        ("a.ply", PLY.format("ascii").replace("vertex 5", f"vertex {10**7}"), 10**8, "ends before"),
        ("a.stl", " " * 80 + "\0\0\0\2", 10**9, "ends before its 33554432 triangles"),
        ("a.gltf", json.dumps(SCENE), 0, "30,000,000 vertices"),
    ],
    ids=range(7),
)
def test_too_much_is_refused_without_reading_it(tmp_path, monkeypatch, name, start, size, cause):
    (path := tmp_path / name).write_text(start)
    if size:
        os.truncate(path, size)  # sparse, so it takes no room
        monkeypatch.setattr(Path, "read_bytes", pytest.fail)
    with pytest.raises(shapekit.ShapekitError, match=cause):
        shapekit.load(path)


def test_too_large_a_spectrum_is_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(shapekit.geometry, "repair_mesh", pytest.fail)
    with pytest.raises(shapekit.ShapekitError, match="1 to 1000 eigenfunctions"):
        shapekit.Shape(np.zeros((10**6, 3)), [[0, 1, 2]]).spectrum(1500)
