import csv
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

import shapekit
import shapekit_datasets
from conftest import disguised, grid, relative
from shapekit import geometry, testing
from shapekit_datasets import benchmark, load_dataset
from shapekit_datasets.benchmarking import measures
from shapekit_datasets.benchmarking.reporting import _plot


@pytest.mark.parametrize(
    ("name", "folder", "shapes", "training", "pairs"),
    [
        ("faust", "FAUST", 100, 80, 380),
        ("faust", "FAUST_r", 100, 80, 380),
        ("kids", "KIDS", 12, 12, 132),
        ("topkids", "TOPKIDS", 26, 26, 25),
        ("shrec16", "SHREC16", 56, 56, 48),
        ("smal", "SMAL_r", 49, 32, 272),
        ("folder", "Molars", 29, 29, 812),
    ],
)
def test_real_layouts_are_recognised(data, name, folder, shapes, training, pairs):
    found = load_dataset(data / folder)
    assert (found.name, len(found.specimens)) == (name, shapes)
    assert (len(found.training), len(found.pairs)) == (training, pairs)


@pytest.mark.parametrize(
    ("name", "folder"),
    [("tosca", "TOSCA_r_noniso"), ("topkids", "TOPKIDS"), ("shrec16", "SHREC16/cuts")],
)
def test_real_datasets_conform(data, name, folder):
    testing.check_dataset(name, data / folder)


def test_a_real_part_lies_on_its_whole(data):
    part, whole = load_dataset("shrec16", data / "SHREC16/cuts").pairs[0]
    shapes = part.load(), whole.load()
    here, there = part.truth(shapes[0]).paired_with(whole.truth(shapes[1]))
    images = shapes[1].vertices[there][np.argsort(here)][shapes[0].faces]
    assert np.median(geometry.lengths(images[:, 0] - images[:, 1])) < 0.02 * shapes[1].area ** 0.5


@pytest.mark.parametrize("name", ["faust", "tosca", "kids", "topkids", "shrec16", "smal"])
def test_a_missing_dataset_says_where_to_get_it(run, name):
    assert f"get {name} from" in run("benchmark", name, "nowhere", fails=True)


def test_toscas_own_layout_pairs_within_a_class(tmp_path, blob):
    for name, shape in (("cat0", blob), ("cat10", relative(1)), ("wolf0", disguised(blob)[0])):
        np.savetxt(tmp_path / f"{name}.vert", shape.vertices)
        np.savetxt(tmp_path / f"{name}.tri", shape.faces + 1, "%d")
    pairs = [(a.name, b.name) for a, b in load_dataset(tmp_path).pairs]
    assert pairs == [("cat0", "cat10"), ("cat10", "cat0")]


@pytest.mark.parametrize("truth", ["order", "vts", "landmarks"])
def test_each_form_of_a_users_truth(tmp_path, truth):
    for number in range(3):
        shape, places = relative(number), np.arange(1026)
        if truth != "order":
            shape, places = disguised(shape, number)
        shapekit.save(shape, tmp_path / f"{number}.ply")
        if truth == "vts":
            np.savetxt(tmp_path / f"{number}.vts", places + 1, "%d")
        if truth == "landmarks":
            np.savetxt(tmp_path / f"{number}.csv", shape.vertices[places[::100]], delimiter=",")
    testing.check_dataset("folder", tmp_path)
    (result,) = benchmark(tmp_path, pairs=3)
    assert len({pair["source"] for pair in result.pairs}) == 3
    assert result.error < 2


def test_meshes_with_no_truth_are_refused(run, blob):
    for number in range(2):
        shapekit.save(disguised(blob, number)[0], f"{number}.ply")
    assert "no two of its meshes" in run("benchmark", "folder", ".", fails=True)


def test_another_tools_maps_get_the_standard_error(run, family):
    target, indices = shapekit.load(family / "1.ply"), np.roll(np.arange(1026), 1)
    indices[:100] = -1
    Path("theirs").mkdir()
    np.savetxt("theirs/0_1.txt", indices + 1, "%d")
    arguments = "--maps", "theirs", "--one-based", "--points", 1026, "--json"
    (result,) = json.loads(run("benchmark", "folder", family, *arguments))["results"]
    paths = dijkstra(geometry.edge_graph(target.vertices, target.faces))[np.arange(1026), indices]
    expected = np.where(indices < 0, 25, 100 * paths / target.area**0.5)
    assert result["error"] == pytest.approx(expected.mean())
    assert result["unmatched"] == pytest.approx(100 / 1026)


def test_the_report_overlays_matchers_and_descriptors(run, family):
    arguments = "--method", "auto", "--descriptor", "hks", "--descriptor", "wks", "--pairs", 2
    assert "Pairs scored: 2 " in run("benchmark", "folder", family, *arguments, "-o", "out")
    assert {path.name for path in Path("out").glob("*.png")} == {"error.png", "cmc.png", "roc.png"}
    with Path("out/pairs.csv").open() as file:
        errors = {row["method"]: float(row["error"]) for row in csv.DictReader(file)}
    assert list(errors) == ["auto", "hks", "wks"]
    assert errors["auto"] < errors["hks"]


def test_a_logarithmic_axis_has_plain_numbers(tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        _plot(path := tmp_path / "a.svg", "", ["a"], [([1e-3, 1], [0, 1])], "x", "y", True)
        assert ">0.01<" in path.read_text()


def test_a_known_layout_with_no_truth_is_searched_but_not_scored(run, blob, sphere):
    Path("kids").mkdir()
    for name, shape in (("kid00", blob), ("kid01", sphere)):
        shapekit.save(shape, f"kids/{name}.off")
    assert "kid01" in run("retrieve", "kids", "--query", "kids/kid00.off")
    assert "in common; get kids from" in run("benchmark", "kids", "kids", fails=True)


def test_an_interrupted_run_resumes(family):
    calls = []

    @dataclass(frozen=True)
    class Stopping:
        name = "stopping"

        def __call__(self, pair):
            calls.append(pair)
            if len(calls) == 3:
                raise KeyboardInterrupt
            return np.arange(len(pair.source))

    with pytest.raises(KeyboardInterrupt):
        benchmark(family, methods=Stopping(), pairs=4, disguise=False)
    (result,) = benchmark(family, methods=Stopping(), pairs=4, disguise=False)
    assert (len(calls), len(result.pairs), result.error) == (5, 4, 0)


def test_the_measures_of_an_isometry_and_of_a_collapse():
    plane, same = grid(10), np.arange(100)
    assert measures.dirichlet_energy(plane, plane, same) == pytest.approx(1)
    assert measures.coverage(plane, same) == pytest.approx(1)
    assert measures.dirichlet_energy(plane, plane, 0 * same + 55) == pytest.approx(0)
    assert measures.coverage(plane, 0 * same + 55) == pytest.approx(1 / 81)


def test_the_curves_of_a_perfect_and_a_useless_descriptor(tmp_path, blob):
    for name in "ab":
        shapekit.save(blob, tmp_path / f"{name}.ply")
    descriptors = [lambda shape: shape.vertices, lambda shape: 0 * shape.vertices]
    perfect, useless = benchmark(tmp_path, descriptors=descriptors, disguise=False)
    assert (perfect.summary["hit_rate"], perfect.summary["roc_auc"]) == pytest.approx((1, 1))
    assert (useless.summary["hit_rate"], useless.summary["roc_auc"]) == pytest.approx((0, 0.5))


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n2 0\n",
        "error,target,source\n3,1,0\n1,0,2\n",
        "Pairs\r\n\r\nsource;target\r\n0.PLY;1.ply\r\n;\r\n2;0",
        '"0","1"\n2\t0\n',
    ],
)
def test_a_list_of_pairs_as_people_save_it(family, tmp_path, text):
    (tmp_path / "pairs.txt").write_bytes(text.encode())
    (result,) = benchmark(family, descriptors="hks", pairs=tmp_path / "pairs.txt")
    assert [pair["source"] + pair["target"] for pair in result.pairs] == ["01", "20"]


def test_a_pyg_dataset(family, tmp_path):
    from torch_geometric.loader import DataLoader

    for split in ("train", "test"):
        shutil.copytree(family, tmp_path / split)
    dataset = shapekit_datasets.PygDataset(tmp_path, split="test")
    assert (len(dataset), len(dataset.pairs)) == (4, 12)
    batch = next(iter(DataLoader(dataset, batch_size=2)))
    assert batch.pos.shape == (2052, 3)
    assert batch.face.max() == batch.truth_index.max() == 2051
    assert batch.truth_point.max() == 1025
