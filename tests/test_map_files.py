import numpy as np
import pytest

import shapekit
from conftest import ROOT, STANDING, WAVING
from shapekit.files import writing

FIELDS = ("indices", "triangles", "weights", "points", "confidence", "quality", "mirrored")


def test_npz_holds_everything_both_ways(people, tmp_path):
    people.save(tmp_path / "map.NPZ")
    again = shapekit.load_map(tmp_path / "map.NPZ")
    for field in FIELDS:
        assert np.array_equal(getattr(again, field), getattr(people, field))
        assert np.array_equal(getattr(again.reverse, field), getattr(people.reverse, field))
    assert again.pull(people.target.vertices) == pytest.approx(people.points)


def test_a_version_1_file_opens():
    found = shapekit.load_map(ROOT / "tests" / "stored" / "map-v1.npz")
    assert found.indices.tolist() == [3, 2, 1, 0, -1]
    assert found.reverse.indices.tolist() == [3, 2, 1, 0]
    assert found.pull([10, 20, 30, 40])[:4] == pytest.approx([40, 30, 20, 10], abs=0.1)


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "map.npz", format="shapekit-map", version=2)
    with pytest.raises(shapekit.ShapekitError, match="upgrade shapekit"):
        shapekit.load_map(tmp_path / "map.npz")


@pytest.mark.parametrize("name", ["map.npz", "map.txt", "map.npy"])
def test_given_its_shapes_a_map_runs_the_way_asked(people, tmp_path, name):
    people.save(tmp_path / name)
    assert np.array_equal(
        shapekit.load_map(tmp_path / name, STANDING, WAVING).indices, people.indices
    )
    back = shapekit.load_map(tmp_path / name, WAVING, STANDING)
    assert np.linalg.norm(back.points - people.reverse.points, axis=1).mean() < 0.015
    assert not back.mirrored


@pytest.mark.parametrize("name", ["map.npz", "map.txt"])
def test_a_map_of_other_shapes_is_refused(people, blob, tmp_path, name):
    people.save(tmp_path / name)
    with pytest.raises(shapekit.ShapekitError, match=name):
        shapekit.load_map(tmp_path / name, blob, WAVING)


def test_a_partial_text_map_stays_partial_on_the_way_back(people, tmp_path):
    upper = people.source.vertices[:, 1] > 0
    np.savetxt(tmp_path / "map.txt", np.where(upper, people.indices, -1), "%d")
    matched = shapekit.load_map(tmp_path / "map.txt", STANDING, WAVING).reverse.matched
    assert matched[people.reverse.points[:, 1] > 0.05].all()
    assert not matched[people.reverse.points[:, 1] < -0.2].any()


def test_one_based_maps(tmp_path):
    (tmp_path / "map.txt").write_text("3.0e0\n0\n1\n")
    found = shapekit.load_map(tmp_path / "map.txt", one_based=True)
    assert found.indices.tolist() == [2, -1, 0]
    assert np.array_equal(found.pull([5.0, 6, 7]), [7, np.nan, 5], equal_nan=True)
    found.save(tmp_path / "out.txt", one_based=True)
    assert (tmp_path / "out.txt").read_text() == "3\n0\n1\n"
    triangle = np.eye(3), [[0, 1, 2]]
    with pytest.raises(shapekit.ShapekitError, match="--one-based"):
        shapekit.load_map(tmp_path / "map.txt", triangle, triangle)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "map.txt").write_text("old")
    with (
        pytest.raises(shapekit.ShapekitError, match="No space"),
        writing(tmp_path / "map.txt") as file,
    ):
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
