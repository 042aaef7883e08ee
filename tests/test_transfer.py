from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shapekit
from conftest import STANDING, WAVING, moved, with_junk
from shapekit import geometry, io, transfer
from shapekit.appearance import Appearance, Material

RAS = np.array([-1, -1, 1])


@pytest.fixture(scope="module")
def remeshed(blob):
    """The same surface, moved, with other vertices."""
    vertices, faces, _ = geometry.subdivide(*geometry.subdivide(blob.vertices, blob.faces)[:2])
    kept, faces, _ = geometry.decimate(vertices, faces, 2500)
    return shapekit.Shape(moved(vertices[kept]), faces), vertices[kept]


@pytest.fixture
def files(blob, remeshed, run):
    shapekit.save(blob, "from.ply")
    shapekit.save(remeshed[0], "to.ply")
    return lambda *arguments, **options: run(
        "transfer", "from.ply", "to.ply", *arguments, **options
    )


@pytest.fixture
def marks(blob):
    return blob.vertices[blob.faces[[3, 900, 1500, 2000]]].mean(axis=1)


def test_plain_points_stay_plain(files, marks):
    np.savetxt("in.txt", marks)
    files("--points", "in.txt", "-o", "out.txt")
    assert np.loadtxt("out.txt") == pytest.approx(moved(marks), abs=0.5)


@pytest.mark.parametrize("first", [0, 1])
def test_vertex_numbers_stay_vertex_numbers(files, first):
    Path("in.txt").write_text(f"nose {7 + first}\ntail {1025 + first}\n")
    files("--points", "in.txt", "-o", "out.txt", *["--one-based"] * first)
    rows = [line.split() for line in Path("out.txt").read_text().splitlines()]
    assert [name for name, _ in rows] == ["nose", "tail"]
    expected = shapekit.match("from.ply", "to.ply").indices[[7, 1025]] + first
    assert [int(number) for _, number in rows] == expected.tolist()


@pytest.mark.parametrize("name", ["in.fcsv", "in.mrk.json"])
@pytest.mark.parametrize("space", ["RAS", "LPS"])
@pytest.mark.parametrize("mesh_space", ["RAS", "LPS"])
def test_slicer_points_keep_their_names_and_space(files, marks, name, space, mesh_space):
    flip = 1 if space == mesh_space else RAS
    io.write_landmarks(name, io.Landmarks(marks * flip, list("abcd"), space=space))
    files("--points", name, "-o", f"out{name[2:]}")
    carried = io.read_landmarks(f"out{name[2:]}")
    assert (carried.names, carried.space) == (list("abcd"), space)
    assert carried.values == pytest.approx(moved(marks) * flip, abs=0.5)
    files("--points", name, "-o", "out.csv")
    assert io.read_landmarks("out.csv").values == pytest.approx(moved(marks), abs=0.5)


def test_slicers_csv_stays_in_the_space_of_its_header(files, marks):
    np.savetxt("in.csv", marks * RAS, "p,%f,%f,%f,1", header="label,r,a,s,defined", comments="")
    files("--points", "in.csv", "-o", "out.csv")
    assert io.read_landmarks("out.csv").values == pytest.approx(moved(marks) * RAS, abs=0.5)


def test_a_missing_point_stays_missing(files, marks):
    Path("in.csv").write_text("name,x,y,z\na,{},{},{}\nlost,NA,NA,NA\n".format(*marks[0]))
    assert "1 of the 2 points" in files("--points", "in.csv", "-o", "out.csv")
    assert Path("out.csv").read_text().endswith("lost,nan,nan,nan\n")


def test_points_in_other_units_are_refused(files, marks):
    np.savetxt("in.txt", marks * 1000)
    assert "in.txt: point" in files("--points", "in.txt", "-o", "out.txt", fails=True)


def test_labels_are_never_blended(files, blob, remeshed):
    np.savetxt("in.txt", np.where(blob.vertices[:, 0] > 0, 10, 20), "%d")
    files("--labels", "in.txt", "-o", "out.txt")
    labels = np.loadtxt("out.txt", int)
    assert set(labels) == {10, 20}
    assert np.mean((labels == 10) == (remeshed[1][:, 0] > 0)) > 0.97


def test_skin_weights_still_sum_to_one_at_every_vertex(blob, remeshed):
    weights = np.exp(blob.vertices) / np.exp(blob.vertices).sum(axis=1, keepdims=True)
    carried = transfer.carry_values(shapekit.match(blob, with_junk(remeshed[0])), weights)
    assert carried.sum(axis=1) == pytest.approx(1)


def test_a_saved_map_serves_either_way(people, run):
    np.save("heights.npy", people.source.vertices[:, 1])
    people.save("there.npz")
    people.reverse.save("back.npz")
    for name in ("there.npz", "back.npz"):
        run("transfer", STANDING, WAVING, "--values", "heights.npy", "--map", name, "-o", "out.npy")
        assert np.load("out.npy") == pytest.approx(people.reverse.points[:, 1])


def test_vertex_colours(files, blob, remeshed):
    colors = (128 + 40 * blob.vertices).astype(np.uint8)
    shapekit.save(shapekit.Shape(blob.vertices, blob.faces, Appearance(colors)), "from.ply")
    files("--colors", "-o", "out.obj")
    assert shapekit.load("out.obj").appearance.colors == pytest.approx(
        128 + 40 * remeshed[1], abs=7
    )
    assert "use .off" in files("--colors", "-o", "out.stl", fails=True)


def test_a_texture_is_not_smeared_along_seams(files, blob, remeshed):
    # Two charts, front and back, far apart in the image.
    def chart(points, front):
        return 0.5 + 0.06 * points[..., :2] + np.where(front, 0.25, -0.25)[:, None, None] * [1, 0]

    corners = blob.vertices[blob.faces]
    uvs = chart(corners, corners[..., 2].mean(axis=1) > 0).reshape(-1, 2)
    Image.new("RGB", (4, 4), "blue").save(image := BytesIO(), "png")
    look = Appearance(None, uvs, (Material("skin", texture=image.getvalue()),), np.zeros(2048, int))
    shapekit.save(shapekit.Shape(blob.vertices, blob.faces, look), "from.ply")
    files("--texture", "-o", "out.obj")
    out = shapekit.load("out.obj")
    assert np.array_equal(out.vertices, remeshed[0].vertices)
    assert out.appearance.materials[0].texture.read_bytes() == image.getvalue()
    carried = out.appearance.uvs.reshape(-1, 3, 2)
    expected = chart(remeshed[1][out.faces], carried[:, 0, 0] > 0.5)
    assert carried == pytest.approx(expected, abs=0.012)


def test_only_images_are_copied_as_textures(files, blob):
    Path("notes.txt").write_text("private")
    Path("m.mtl").write_text("newmtl a\nmap_Kd notes.txt\n")
    Path("a.obj").write_text(
        "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1"
    )
    with pytest.raises(shapekit.ShapekitError, match=r"notes\.txt: cannot be read as an image"):
        shapekit.save("a.obj", "b.obj")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "choose one"),
        (["--wrap", "--colors"], "choose one"),
        (["--texture"], "no UVs"),
        (["--colors"], "no colours"),
    ],
)
def test_refusals(files, options, cause):
    assert cause in files(*options, "-o", "out.obj", fails=True)


def test_wrapping_lies_on_the_target_with_few_folds(people):
    wrapped = transfer.wrap(people)
    assert np.array_equal(wrapped.faces, people.source.faces)
    on_target = people.target.point_at(*people.target.closest_points(wrapped.vertices))
    assert np.linalg.norm(on_target - wrapped.vertices, axis=1).mean() < 1e-4
    assert transfer.folded_share(wrapped, people.target) < 0.01


def test_a_mirrored_wrap_faces_outward(blob):
    mirrored = shapekit.Shape(blob.vertices * [-1, 1, 1], blob.faces[:, ::-1])
    wrapped = transfer.wrap(shapekit.match(blob, mirrored))
    assert wrapped.vertices == pytest.approx(mirrored.vertices, abs=0.01)
    assert not wrapped.repair.flipped.any()


def test_wrapping_keeps_real_quads_and_uvs(data, run):
    template = shapekit.load(data / "wild/quadknot.obj")
    shapekit.save((moved(template.vertices), template.faces), "scan.stl")
    run("transfer", template.path, "scan.stl", "--wrap", "-o", "out.obj")
    wrapped = shapekit.load("out.obj")
    assert set(wrapped.polygons.sizes) == {4}
    assert np.array_equal(wrapped.polygons.corners, template.polygons.corners)
    assert np.array_equal(wrapped.appearance.uvs, template.appearance.uvs)


@pytest.mark.parametrize(
    "names",
    [
        ("FAUST/registrations/tr_reg_081.ply", "FAUST/registrations/tr_reg_097.ply"),
        ("Femurs/meshes/z001_L.ply", "Femurs/meshes/z062_R.ply"),
    ],
)
def test_real_wraps_have_few_folds(data, names):
    found = shapekit.match(*(data / name for name in names))
    assert transfer.folded_share(transfer.wrap(found), found.target) < 0.005
