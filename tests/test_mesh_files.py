import codecs
import json
import socket
import struct
from io import BytesIO

import numpy as np
import pytest
import pyvista
import scipy.io
import trimesh
from PIL import Image

import shapekit
from shapekit.appearance import Appearance, Material, Polygons

POINTS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, 1]]
TRIANGLES = [[0, 1, 2], [0, 2, 3], [0, 4, 1]]
ROWS = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n.5 .5 1\n"
FACES = "4 0 1 2 3\n3 0 4 1\n"
V_LINES = "".join(f"v {row}\n" for row in ROWS.splitlines())
PLY = (
    "ply\nformat {} 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
)


def binary_ply(order, name):
    body = struct.pack(f"{order}15fB4iB3i", *np.ravel(POINTS), 4, 0, 1, 2, 3, 3, 0, 4, 1)
    return PLY.format(name).encode() + body


TEXTS = {
    "plain.off": f"OFF\n5 2 0\n{ROWS}{FACES}",
    "counts.OFF": f"OFF 5 2 0\n\n# a comment\n{ROWS}\n{FACES}",
    "colours.off": "COFF\n5 2 0\n"
    + ROWS.replace("\n", " 9 9 9 255\n")
    + FACES.replace("\n", " 1 0 0\n"),
    "plain.obj": f"{V_LINES}f 1 2 3 4\nf 1 5 2\n",
    "negative.obj": f"{V_LINES}f -5 -4 -3 -2\nf -5 -1 \\\n-4\n",
    "a é.obj": f"# caf\xe9\nmtllib gone.mtl\n{V_LINES}"
    "vn 0 0 1\ng a\nf 1//1 2//1 3//1 4//1\ng b\nf 1 5 2\n",
    "commas.obj": V_LINES.replace(".5", "0,5") + "f\t1 2 3 4 # quad\nf 1 5 2",
    "normals.off": "NOFF\n5 2 0\n" + ROWS.replace("\n", " 0 0 1\n") + FACES,
    "indented.obj": f"# C:\\models\\\n{V_LINES}f 1 2 3 4\nf 1 5 2".replace("\n", " 1 0 0\n  ", 6),
    "comment.ply": PLY.format("ascii").replace("\nel", "\ncomment format binary_big\nel", 1)
    + ROWS
    + FACES,
    "plain.ply": PLY.format("ascii") + ROWS + FACES,
}
FILES = {name: text.encode("latin-1") for name, text in TEXTS.items()}
FILES |= {
    f"windows {name}": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
    for name, text in FILES.items()
}
FILES |= {
    "little.ply": binary_ply("<", "binary_little_endian"),
    "big.ply": binary_ply(">", "binary_big_endian"),
}


def load_bytes(folder, name, content):
    (folder / name).write_bytes(content)
    return shapekit.load(folder / name)


@pytest.mark.parametrize("name", FILES)
def test_forms_of_one_mesh(tmp_path, name):
    shape = load_bytes(tmp_path, name, FILES[name])
    assert shape.vertices.tolist() == POINTS
    assert shape.faces.tolist() == TRIANGLES
    assert shape.polygons.sizes.tolist() == [4, 3]


def test_obj_keeps_its_order_through_seams_groups_and_unused_vertices(tmp_path):
    text = f"v 7 7 7\n{V_LINES}vt 0 0\nvt 1 0\nvt 1 1\n"
    text += "usemtl a\nf 6/1 2/2 3/3\nusemtl b\nf 3/1 2/3 5/2\n"
    shape = load_bytes(tmp_path, "seams.obj", text.encode())
    assert shape.vertices.tolist() == [[7, 7, 7], *POINTS]
    assert shape.faces.tolist() == [[5, 1, 2], [2, 1, 4]]
    assert shape.appearance.uvs.tolist() == [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [1, 0]]
    assert shape.face_materials.tolist() == [0, 1]


@pytest.mark.parametrize("kind", ["stl", "stl_ascii"])
def test_stl_vertices_are_its_distinct_positions_in_order(tmp_path, kind):
    content = trimesh.Trimesh(POINTS, [[4, 1, 0], [0, 1, 2]], process=False).export(file_type=kind)
    content = content.encode() if kind == "stl_ascii" else b"solid" + content[5:]
    shape = load_bytes(tmp_path, "a.stl", content)
    assert shape.vertices.tolist() == [POINTS[i] for i in (4, 1, 0, 2)]
    assert shape.faces.tolist() == [[0, 1, 2], [2, 1, 3]]


def test_gltf_is_in_scene_order_with_transforms(tmp_path):
    mesh, scene = trimesh.Trimesh(POINTS, TRIANGLES, process=False), trimesh.Scene()
    for name, x in (("z", 10), ("a", 20), ("m", 30)):
        scene.add_geometry(
            mesh, name, transform=trimesh.transformations.translation_matrix([x, 0, 0])
        )
    shape = load_bytes(tmp_path, "a.glb", scene.export(file_type="glb"))
    assert shape.vertices[::5, 0].tolist() == [10, 20, 30]


def test_tosca_formats_count_from_one(tmp_path):
    surface = dict(zip("XYZ", np.transpose(POINTS), strict=True), TRIV=np.add(TRIANGLES, 1))
    scipy.io.savemat(tmp_path / "a.mat", {"surface": surface})
    np.savetxt(tmp_path / "a.vert", POINTS)
    np.savetxt(tmp_path / "a.tri", surface["TRIV"], "%d")
    for name in ("a.mat", "a.vert", "a.tri"):
        shape = shapekit.load(tmp_path / name)
        assert (shape.vertices.tolist(), shape.faces.tolist()) == (POINTS, TRIANGLES)


def test_objects_in_memory():
    polydata = pyvista.PolyData(np.array(POINTS), [4, 0, 1, 2, 3, 3, 0, 4, 1])
    for source in (
        polydata,
        trimesh.Trimesh(POINTS, TRIANGLES, process=False),
        (POINTS, TRIANGLES),
    ):
        shape = shapekit.load(source)
        assert (shape.vertices.tolist(), shape.faces.tolist()) == (POINTS, TRIANGLES)
    assert shapekit.load(pyvista.ImageData(dimensions=(3, 3, 3))).area == pytest.approx(24)
    strip = pyvista.PolyData(np.array(POINTS), strips=[4, 0, 1, 3, 2])
    assert shapekit.load(strip).faces.tolist() == [[0, 1, 3], [3, 1, 2]]


@pytest.fixture
def painted():
    Image.new("RGB", (2, 2), "red").save(image := BytesIO(), "png")
    random = np.random.default_rng(0)
    colors, uvs = random.integers(2, 255, (5, 3)).astype(np.uint8), random.random((7, 2))
    look = Appearance(
        colors, uvs, (Material("my skin", texture=image.getvalue()),), np.zeros(2, int)
    )
    return shapekit.Shape(
        np.add(POINTS, 1e6 + 1e-3),
        Polygons(np.array([4, 3]), np.array([0, 1, 2, 3, 0, 4, 1])),
        look,
    )


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".off", ".vtp", ".vtk", ".vtu"])
def test_writing_keeps_order_polygons_and_digits(tmp_path, painted, suffix):
    shapekit.save(painted, tmp_path / f"a b{suffix}")
    again = shapekit.load(tmp_path / f"a b{suffix}")
    assert np.array_equal(again.vertices, painted.vertices)
    assert np.array_equal(again.polygons.corners, painted.polygons.corners)
    assert np.array_equal(again.appearance.colors, painted.appearance.colors)
    if suffix in (".obj", ".ply"):
        assert again.appearance.uvs == pytest.approx(painted.appearance.uvs)
        assert (
            again.appearance.materials[0].texture.read_bytes()
            == painted.appearance.materials[0].texture
        )


@pytest.mark.parametrize("suffix", [".obj", ".ply", ".off", ".stl", ".glb", ".gltf"])
def test_another_library_reads_what_is_written(tmp_path, blob, suffix):
    shapekit.save(blob, tmp_path / f"a{suffix}")
    assert trimesh.load_mesh(tmp_path / f"a{suffix}").area == pytest.approx(blob.area)


@pytest.mark.parametrize("suffix", [".ply", ".off", ".stl", ".glb", ".gltf", ".vtp", ".vtk"])
@pytest.mark.parametrize("share", [0.001, 0.3, 0.6, 0.95])
def test_a_truncated_file_is_refused_by_name(tmp_path, blob, suffix, share, capfd):
    shapekit.save(blob, whole := tmp_path / f"whole{suffix}")
    with pytest.raises(shapekit.ShapekitError, match=f"cut{suffix}: "):
        load_bytes(
            tmp_path, f"cut{suffix}", whole.read_bytes()[: int(share * whole.stat().st_size)]
        )
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.off", "", "empty"),
        ("a.off", f"OFF\n999 2 0\n{ROWS}", "ends before its 1001 vertices and faces"),
        ("a.off", f"OFF\n5 1 0\n{ROWS}{FACES}", "more than its header counts"),
        ("a.ply", PLY.format("ascii") + ROWS + FACES * 2, "more than its header counts"),
        ("a.obj", "v 0 0 0\nv 1 1e31 0", "vertex 1 has .* over 1e"),
        ("a.off", f"OFF\n5 1 0\n{ROWS}3 0 1 5", "uses vertex 5"),
        ("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3", "vertex 1 has a NaN"),
        ("a.obj", "v 0 0 0\nv 1 abc 0", "'abc' stands where a number should"),
        ("a.obj", f"{V_LINES}f 1 2 3\nf 1 2", "cut short"),
        ("a.obj", "<html>Not found</html>", "no vertices"),
        ("a.fbx", "binary", "convert it to"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, text, cause):
    with pytest.raises(shapekit.ShapekitError, match=f"{name}: .*{cause}"):
        load_bytes(tmp_path, name, text.encode())


@pytest.mark.parametrize(
    ("uri", "loads"),
    [("b é.bin", True), ("b%20%C3%A9.bin", True), ("https://example.invalid/gone.bin", False)],
)
def test_gltf_finds_its_buffer_on_the_disk_only(tmp_path, monkeypatch, uri, loads):
    monkeypatch.setattr(socket, "getaddrinfo", pytest.fail)
    files = trimesh.Trimesh(POINTS, TRIANGLES, process=False).export(
        file_type="gltf", merge_buffers=True
    )
    header = json.loads(files["model.gltf"])
    (tmp_path / "b é.bin").write_bytes(files[header["buffers"][0]["uri"]])
    header["buffers"][0]["uri"] = uri
    content = codecs.BOM_UTF8 + json.dumps(header).encode()
    if loads:
        assert load_bytes(tmp_path, "a.GLTF", content).vertices.tolist() == POINTS
    else:
        with pytest.raises(shapekit.ShapekitError, match=r"it needs the file gone\.bin"):
            load_bytes(tmp_path, "a.gltf", content)


def test_materials_on_a_network_are_looked_for_beside_the_mesh(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", pytest.fail)
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd https://example.invalid/skin.png")
    text = f"mtllib //example.invalid/share/a.mtl\nusemtl skin\n{V_LINES}f 1 2 3"
    (skin,) = load_bytes(tmp_path, "a.obj", text.encode()).appearance.materials
    assert skin.texture.is_relative_to(tmp_path)


@pytest.mark.parametrize(
    ("name", "vertices", "faces"),
    [
        ("wild/spot.obj", 2930, 5856),
        ("wild/suzanne.obj", 507, 968),
        ("wild/stanford-bunny.obj", 35947, 69451),
        ("wild/igea.ply", 134345, 268686),
        ("wild/fuze.ply", 502, 1000),
        ("wild/comments.off", 8, 12),
        ("wild/Duck.glb", 2399, 4212),
        ("wild/teapot.stl", 480, 894),
        ("TOSCA/michael5.mat", 52565, 105032),
        ("TOSCA_lowres/cat0.vert", 3400, 6768),
    ],
)
def test_real_files(data, name, vertices, faces):
    shape = shapekit.load(data / name)
    assert (len(shape.vertices), len(shape.faces)) == (vertices, faces)
