import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import shapekit
from conftest import ROOT, disguised, relative
from shapekit import testing
from shapekit_datasets import benchmark
from shapekit_learning import Status, predict, train

NETWORKS = list(shapekit.plugins().components("network"))
SMALL = {"width": 32, "eigenfunctions": 32}


@pytest.fixture(scope="module")
def model(family, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "family.model"
    train("diffusion-net", family, path, epochs=40, **SMALL)
    return path


def share_near(indices, shape, places):
    """The share of vertices that land within two edges or so of their place."""
    gaps = np.linalg.norm(shape.vertices[indices] - shape.vertices[places], axis=1)
    return np.mean(gaps < 0.08 * shape.area**0.5)


@pytest.mark.parametrize("name", [*NETWORKS, "learned-spectral"])
def test_each_method_learns_to_match_unseen_shapes(family, name):
    options = {"epochs": 30, **SMALL} if name in NETWORKS else {}
    options |= {"samples": 256} if name in ("gcnn", "acnn", "monet") else {}
    trained = train(name, family, **options)
    target, places = disguised(relative(8))
    found = shapekit.match(relative(7), target, "descriptor", model=trained, refine=False)
    assert share_near(found.indices, target, places) > 0.85


def test_a_trained_network_is_a_conforming_descriptor(model):
    testing.check_descriptor(shapekit.plugins().create("descriptor", "diffusion-net", model=model))


def test_a_stopped_run_resumes_to_the_same_model(family, tmp_path):
    def stop(status):
        if isinstance(status, Status) and status.epoch == 3:
            raise KeyboardInterrupt

    path, seen = tmp_path / "m.model", []
    with pytest.raises(KeyboardInterrupt):
        train("diffusion-net", family, path, epochs=4, progress=stop, **SMALL)
    assert [each.name for each in tmp_path.iterdir()] == ["m.model.checkpoint"]
    resumed = train("diffusion-net", family, path, epochs=4, progress=seen.append, **SMALL)
    assert {each.epoch for each in seen if isinstance(each, Status)} == {3, 4}
    assert [each.name for each in tmp_path.iterdir()] == ["m.model"]
    assert resumed.hash == train("diffusion-net", family, epochs=4, **SMALL).hash
    assert resumed.hash != train("diffusion-net", family, epochs=4, seed=1, **SMALL).hash


def test_test_shapes_stay_out_of_training(family, tmp_path):
    shutil.copytree(family, tmp_path / "train")
    (tmp_path / "test").mkdir()
    shapekit.save(relative(9), tmp_path / "test" / "9.ply")
    about = train("learned-spectral", tmp_path).about
    assert (about["training_shapes"], about["validation_shapes"]) == (3, 1)
    assert shapekit.load(tmp_path / "test" / "9.ply").hash[:16] not in about["seen"]


def test_scoring_on_training_shapes_is_pointed_out(family, model):
    with pytest.warns(UserWarning, match="was trained on 2 of these 2 shapes"):
        benchmark(family, models=model, pairs=1)


def test_a_folder_with_no_truth_teaches_itself(tmp_path):
    for number in range(4):
        shapekit.save(disguised(relative(number), number)[0], tmp_path / f"{number}.ply")
    trained = train("diffusion-net", tmp_path, epochs=30, **SMALL)
    assert trained.about["self_taught"]
    target, places = disguised(relative(8))
    found = shapekit.match(relative(7), target, "descriptor", model=trained, refine=False)
    assert share_near(found.indices, target, places) > 0.85


def test_labels_from_the_command_line(run, family, blob):
    shutil.copytree(family, "parts")
    names = np.where(blob.vertices[:, 0] > 0, "front", "back")
    for number in range(4):
        Path(f"parts/{number}.labels").write_text("\n".join(names))
    run("train", "diffusion-net", "parts", "-o", "m", "--epochs", 30)
    shape, places = disguised(relative(7))
    shapekit.save(shape, "new.ply")
    run("predict", "m", "new.ply", "-o", "labels.txt")
    assert np.mean(np.loadtxt("labels.txt", str)[places] == names) > 0.95


def test_classes_from_the_command_line(run):
    for label, stretch in (("=round", 1), ("long", 2.5)):
        Path("kinds", label, "deep").mkdir(parents=True)
        for number in range(4):
            shape = relative(number)
            path = f"kinds/{label}/deep/{number}.off" if number else f"{label}.off"
            shapekit.save((shape.vertices * [stretch, 1, 1], shape.faces), path)
    facts = json.loads(run("train", "diffusion-net", "kinds", "-o", "m", "--epochs", 15, "--json"))
    assert facts["task"] == "classes"
    rows = json.loads(run("predict", "m", "=round.off", "long.off", "-o", "out.csv", "--json"))
    assert [row["label"] for row in rows] == ["=round", "long"]
    assert "'=round" in Path("out.csv").read_text()


def test_every_command_takes_a_model(run, family, model):
    a, b = family / "0.ply", family / "1.ply"
    run("describe", a, "--model", model, "-o", "values.npy")
    assert np.array_equal(np.load("values.npy"), shapekit.describe(a, "diffusion-net", model=model))
    run("view", a, "--model", model, "--export", "one.glb")
    run("view", a, b, "--model", model, "--export", "two.glb")
    for method in ("auto", "functional-map", "descriptor"):
        run("match", a, b, "--method", method, "--model", model, "-o", "map.txt")
        assert share_near(np.loadtxt("map.txt", int), shapekit.load(b), np.arange(1026)) > 0.95


def test_mistakes_with_models_are_named(run, family, model):
    mesh = family / "0.ply"
    Path("half").write_bytes(model.read_bytes()[:5000])
    safetensors.numpy.save_file({"x": np.ones(1)}, "foreign")
    safetensors.numpy.save_file({}, "future", {"shapekit-model": '{"version": 2}'})
    for arguments, cause in (
        (["--descriptor", "monet"], "shapekit train monet"),
        (["--descriptor", "monet", "--model", model], "trained as diffusion-net"),
        (["--descriptor", "hks", "--model", model], "hks has no option 'model'"),
        (["--model", "half"], "half: cannot be read as a shapekit model"),
        (["--model", "foreign"], "foreign: "),
        (["--model", "future"], "upgrade"),
    ):
        assert cause in run("describe", mesh, *arguments, "-o", "x.npy", fails=True)
    assert "trained for matching" in run("predict", model, mesh, fails=True)
    assert "cannot be trained" in run("train", "hks", family, "-o", "m", fails=True)
    assert "also an input" in run("train", "monet", family, "-o", mesh, fails=True)
    assert "a file of labels" in run(
        "train", "monet", family, "-o", "m", "--task", "labels", fails=True
    )


def test_what_works_without_torch(run, family, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install '.[learn]'" in run("train", "monet", family, "-o", "m", fails=True)
    run("train", "learned-spectral", family, "-o", "m")
    for path in ("m", model):
        run("describe", family / "0.ply", "--model", path, "-o", "x.npy")


def test_a_version_1_model_opens(blob):
    found = predict(ROOT / "tests" / "stored" / "labels-v1.model", blob)
    assert found.labels.tolist() == ["back", "front"]
    assert found.probabilities[[0, 2, 3, 500], 1] == pytest.approx(
        [0.955, 0.471, 0.124, 0.958], abs=0.005
    )
