"""Whatever is done to a file, our parsers give a sound result or a ShapekitError."""

import os
import re
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import shapekit
from shapekit import io
from shapekit.io.scanning import scan_numbers
from shapekit.io.text import Rows
from test_mesh_files import FILES, PLY, POINTS, ROWS, TRIANGLES, V_LINES, load_bytes

pytestmark = pytest.mark.filterwarnings("error")

ROUNDS = int(os.environ.get("SHAPEKIT_FUZZ_ROUNDS", 150))
PATCHES = [b"", b"-1", b"0", b"1e30", b"1e999", b"9" * 25, b"nan", b"2.5", b"\xff\xff\xff\x7f"]
PATCHES += [bytes([letter]) for letter in b'\n\r\t /\\#",;-.e\0\xe9']

PYRAMID = trimesh.Trimesh(POINTS, TRIANGLES, process=False)
STRIP = PLY.format("ascii").replace("face 2", "tristrips 1") + ROWS + "8 1 2 0 3 -1 0 4 1\n"
PAINTED = PLY.format("ascii").replace(
    "end_header",
    "property list uchar float texcoord\nproperty int texnumber\ncomment TextureFile a.png\n"
    "end_header",
)
MESHES = {name: content for name, content in FILES.items() if "windows" not in name} | {
    "binary.stl": PYRAMID.export(file_type="stl"),
    "text.stl": PYRAMID.export(file_type="stl_ascii").encode(),
    "a.glb": PYRAMID.export(file_type="glb"),
    "a.xyz": ROWS.encode(),
    "strip.ply": STRIP.encode(),
    "painted.ply": (PAINTED + ROWS + "3 0 1 2 6 0 0 1 0 1 1 0\n" * 2).encode(),
    "painted.obj": f"mtllib a.mtl\n{V_LINES}vt 0 0\nvt 1\nusemtl a\nf 1/1 2/2 3/-1\n".encode(),
}
TABLES = {
    "map.txt": (io.read_map, "0\n4\n-1\n2\n3\n"),
    "points.csv": (io.read_landmarks, 'name,x,y,z\n"a, b",0.5,1,2\nc,3,4,5\n'),
    "points.txt": (io.read_landmarks, "Title\n\n1;0,5;1;2\n2;3;4;5\n"),
    "points.fcsv": (
        io.read_landmarks,
        "# CoordinateSystem = LPS\n# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label\n"
        "1,1,2,3,0,0,0,1,1,1,0,tip\n",
    ),
    "labels.csv": (
        lambda path: io.read_field(path, shapekit.Shape(POINTS), labels=True),
        "vertex,part\n0,arm\n1,leg\n2,leg\n3,head\n4,arm\n",
    ),
    "values.tsv": (
        lambda path: io.read_field(path, shapekit.Shape(POINTS)),
        "x\ty\tz\n" + ROWS.replace(" ", "\t"),
    ),
}


def mutants(content):
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        mutant = content
        for _ in range(random.integers(1, 4)):
            spans = [word.span() for word in re.finditer(rb"[\d.]+|\S*\n", mutant)] or [(0, 0)]
            at = random.integers(len(mutant) + 1)
            choices = (at, at + random.integers(6)), spans[random.integers(len(spans))]
            start, end = choices[random.integers(2)]
            patches = [*PATCHES, random.bytes(2), 2 * mutant[start:end]]
            mutant = mutant[:start] + patches[random.integers(len(patches))] + mutant[end:]
        yield mutant


@pytest.mark.parametrize("name", MESHES)
def test_a_damaged_mesh(tmp_path, name):
    for mutant in mutants(MESHES[name]):
        with suppress(shapekit.ShapekitError):
            shape = load_bytes(tmp_path, name, mutant)
            look = shape.appearance
            assert np.isfinite(shape.vertices[shape.faces]).all()
            assert len(shape.face_materials) == len(shape.faces)
            assert look.colors is None or look.colors.shape == shape.vertices.shape
            assert look.uvs is None or len(look.uvs) == len(shape.polygons.corners)


@pytest.mark.parametrize("name", [name for name in MESHES if name[-4:] in (".ply", ".stl")])
def test_a_mesh_with_counts_is_whole_or_refused_wherever_it_is_cut(tmp_path, name):
    whole = load_bytes(tmp_path, name, MESHES[name])
    for end in range(len(MESHES[name])):
        with suppress(shapekit.ShapekitError):
            assert load_bytes(tmp_path, name, MESHES[name][:end]).hash == whole.hash


@pytest.mark.parametrize("name", TABLES)
def test_a_damaged_table(tmp_path, name):
    (read, text), path, read_count = TABLES[name], tmp_path / name, 0
    for mutant in mutants(text.encode()):
        path.write_bytes(mutant)
        try:
            read_count += read(path) is not None
        except shapekit.ShapekitError as error:
            assert name in str(error)
    assert 0 < read_count < ROUNDS


@given(
    st.lists(
        st.from_regex(r"[-+]?[0-9]{0,9}\.?[0-9]{0,9}([eE][-+]?[0-9]{0,2})?[-.,x]?", fullmatch=True),
        max_size=3,
    )
)
@settings(max_examples=500)
def test_the_scanner_reads_as_python_does_or_declines(words):
    if scanned := scan_numbers(" ".join(words).encode()):
        assert scanned[0].tobytes() == np.array([float(word) for word in words if word]).tobytes()


def test_a_long_text_reads_as_its_parts_do():
    numbers = np.random.default_rng(0).normal(0, 50, 120_000)
    forms = "%.6f %g\t%.8e\r\n\r\n %d\n" * (len(numbers) // 4)
    text = (forms % tuple(numbers)).encode()
    assert scan_numbers(text)
    rows = Rows.parse(text + b"1,5 nan\n")
    assert rows.values[:-1].tolist() == [*map(float, text.split()), 1.5]
    assert rows.sizes.tolist() == [3, 1] * 30_000 + [2]


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
@pytest.mark.parametrize("odd", [0.1, 1e-300, 1e22, np.nan, -np.inf])
def test_written_values_keep_every_digit(tmp_path, suffix, odd):
    values = np.array([[1 / 3, odd], [-0.0, 7]])
    shapekit.io.write_field(path := tmp_path / f"values{suffix}", values, ["a", "b"])
    assert np.array_equal(shapekit.io.read_table(path).values(), values, equal_nan=True)
