import json

import numpy as np
import pytest

import shapekit
from shapekit import io

POINTS = [[1.5, -2, 3], [4, 5.25, -6]]


def read(folder, text, name="points.csv"):
    (folder / name).write_bytes(text.encode())
    return io.read_landmarks(folder / name)


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2 3\n4   5.25 -6",
        "1.5 -2\t3\n4\t5.25 -6\n",
        "1.5\t-2\t3\r4\t5.25\t-6\r",
        "\ufeffX,Y,Z\r\n1.5,-2,3\r\n,,\r\n4,5.25,-6\r\n\r\n",
        "Femur 12, left side\n\nx;y;z\n1,5;-2;3\n4;5,25;-6\n",
        "1,5 -2,0 3,0\n4,0 5,25 -6,0\n",
        "# picked by hand\n1.5, -2, 3,\n4, 5.25, \u22126,\n",
        'id,x,y,z\n1,"1,5",-2,3\n2,4,"5,25",-6\n',
        "z (mm)|x (mm)|y (mm)|weight\n3|1.5|-2|1\n-6|4|5.25|1\n",
        "1 1.5 -2 3\n2 4 5.25 -6\n",
        "left knee 1.5 -2 3\nnose 4 5.25 -6\n",
    ],
)
def test_forms_of_one_table(tmp_path, text):
    assert read(tmp_path, text).values.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 5\n6 7 8\n", "line 2"),
        ("1 2\n4 5 6\n7 8 9\n", "line 1"),
        ("oops,2,3\n4,5,6\n7,8,9\n", "line 1"),
        ("nose,1,2\nchin,4,5,6\near,7,8,9\n", "line 1"),
        ("1,2,3\n4,oops,6\n7,8,9\n", "line 2"),
        ("1,5,2,5,3,5\n4,5,5,5,6,5\n", "6 columns"),
        ("a,1,2,3\nb,4,5,6\nSource: our lab\n", "line 3"),
        ("x,y,z\n", "no numbers"),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, text, cause):
    with pytest.raises(shapekit.ShapekitError, match=f"points.csv: .*{cause}"):
        read(tmp_path, text)


def test_a_table_keeps_its_other_columns(tmp_path):
    landmarks = read(tmp_path, "Name;X;Y;Z;Note\n007;1.5;-2;3;sure\nknee;4;5.25;-6;\n")
    assert landmarks.names == ["007", "knee"]
    io.write_landmarks(tmp_path / "out.csv", landmarks)
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "points.csv").read_text()


def test_names_never_become_formulas(tmp_path):
    names = ["=SUM(A1)", "-left, upper"]
    io.write_landmarks(tmp_path / "out.csv", io.Landmarks(np.array(POINTS), names))
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "'=SUM(A1),1.5,-2,3"
    assert io.read_landmarks(tmp_path / "out.csv").names == names


@pytest.mark.parametrize("name", ["a.fcsv", "a.mrk.json"])
def test_slicer_files_round_trip(tmp_path, name):
    values = np.array([*POINTS, [np.nan] * 3])
    io.write_landmarks(
        tmp_path / name, io.Landmarks(values, ["a, b", "é", "lost"], ["x", "", ""], "RAS")
    )
    again = io.read_landmarks(tmp_path / name)
    assert (again.names, again.descriptions, again.space) == (
        ["a, b", "é", "lost"],
        ["x", "", ""],
        "RAS",
    )
    assert np.array_equal(again.values, values, equal_nan=True)


def test_real_slicer_files(data):
    fcsv, markups = (
        io.read_landmarks(data / "Slicer" / n) for n in ("A_J_skull_.fcsv", "A_J.mrk.json")
    )
    assert (fcsv.space, fcsv.names[0]) == ("RAS", "A_J_Skull-1")
    assert fcsv.values[0].tolist() == [-18.4718, -11.5644, 17.3914]
    points = json.loads((data / "Slicer" / "A_J.mrk.json").read_text())["markups"][0][
        "controlPoints"
    ]
    assert (markups.space, len(markups.values)) == ("LPS", len(points))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7\n8\n7\n", [7, 8, 7]),
        ("vertex,label\n0,7\n1,8\n2,7\n", [7, 8, 7]),
        ("part\nleft arm\neye\nleft arm\n", ["left arm", "eye", "left arm"]),
        ("part,note\n7,sure\n8,sure\n7,sure\n", [7, 8, 7]),
        ("0;arm\n1;eye\n2;arm\n", ["arm", "eye", "arm"]),
        ("0 left arm\n1 eye\n2 left arm\n", ["left arm", "eye", "left arm"]),
        ("part,vertex\narm,0.0\neye,1.0\narm,2.0\n", ["arm", "eye", "arm"]),
        ("vertex,Label,note\n0,arm,a\n1,,b\n2,arm,\n", ["arm", "", "arm"]),
        ("e\nee\ne\n", ["e", "ee", "e"]),
    ],
)
def test_labels(tmp_path, text, expected):
    (tmp_path / "labels.txt").write_text(text)
    triangle = shapekit.load((np.eye(3), [[0, 1, 2]]))
    assert io.read_field(tmp_path / "labels.txt", triangle, labels=True).values.tolist() == expected


def test_a_spreadsheets_total_is_not_a_point(tmp_path):
    (tmp_path / "a.csv").write_text("name,x,y,z\ntip,1,2,3\ntoe,1,1,1\nTotal,2,3,4\n")
    with pytest.raises(shapekit.ShapekitError, match="'Total', is not a point"):
        io.read_landmarks(tmp_path / "a.csv")


def test_round_thousands_are_not_taken_for_decimals(tmp_path):
    (path := tmp_path / "pairs.csv").write_text('12,"3,000"\n40,7\n')
    with pytest.raises(shapekit.ShapekitError, match="thousands"):
        shapekit.io.read_table(path).values()
