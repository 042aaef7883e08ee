import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import shapekit
from conftest import disguised, relative, with_junk
from shapekit import geometry, io, maps
from shapekit.cli import main
from shapekit_correspondence.collection import load_collection, match_all

MARKED = [5, 300, 700, 1000]
QUICK = {"method": "descriptor", "repair": False, "workers": 0}
NEAREST = """
import os
from dataclasses import dataclass
import shapekit

@dataclass(frozen=True)
class Nearest:
    '''Closest points.'''
    name = "nearest"
    shift: int = 0

    def __call__(self, pair):
        if pair.target.shape.path.stem == "fatal":
            os._exit(1)
        found = shapekit.geometry.nearest(pair.source.points, pair.target.points)
        return (found + self.shift) % len(pair.target)

@shapekit.hookimpl
def shapekit_matchers():
    return [Nearest]
"""


@pytest.fixture(scope="module")
def bones(tmp_path_factory):
    """Four moved and shuffled relatives, one mirrored, and where each has the first's vertices."""
    folder, truth = tmp_path_factory.mktemp("bones"), {"a": np.arange(1026)}
    shapekit.save(relative(0), folder / "a.ply")
    for seed, name in enumerate("bcd", 1):
        shape, truth[name] = disguised(relative(seed), seed)
        hand = [-1 if name == "c" else 1, 1, 1]
        shapekit.save((shape.vertices * hand, shape.faces), folder / f"{name}.ply")
    rows = zip("pqrs", *relative(0).vertices[MARKED].T, strict=True)
    io.write_table(folder / "a.csv", [["name", "x", "y", "z"], *rows])
    return folder, truth


@pytest.fixture(scope="module")
def study(bones, tmp_path_factory):
    return rerun(bones, tmp_path_factory.mktemp("study"))


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study.folder, tmp_path / "copy")


@pytest.fixture
def meshes(family, tmp_path):
    return shutil.copytree(family, tmp_path / "meshes")


def rerun(bones, output, **options):
    options = {"workers": 0, "all_pairs": True} | options
    return match_all(bones[0], output, "a", points=bones[0] / "a.csv", **options)


def contents(folder, pattern="*.txt"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob(pattern)}


def miss(shape, found, true):
    return geometry.lengths(shape.vertices[found] - shape.vertices[true]).mean() / shape.area**0.5


def test_maps_and_landmarks_reach_every_shape(bones, study):
    folder, truth = bones
    assert [each.mirrored for each in study.members] == [False, False, True, False]
    for name, marks in zip(study.names, study.landmarks, strict=True):
        shape = shapekit.load(folder / f"{name}.ply")
        indices = np.loadtxt(study.folder / f"{name}.txt", int)
        assert miss(shape, indices, truth[name]) < 0.02
        assert np.array_equal(indices, study.map(name).indices)
        assert np.abs(marks - shape.vertices[truth[name][MARKED]]).max() < 0.05 * shape.area**0.5
        slicer = io.read_landmarks(study.folder / "landmarks" / f"{name}.mrk.json")
        assert slicer.names == list("pqrs")
        assert np.allclose(slicer.values, marks)
    assert np.array_equal(study.map("a").indices, truth["a"])


def test_tables_hold_the_landmarks(study):
    header, *rows = csv.reader((study.folder / "landmarks.csv").read_text().splitlines())
    assert header[:5] == ["name", "p_x", "p_y", "p_z", "q_x"]
    assert np.allclose(np.array(rows)[:, 1:].astype(float), study.landmarks.reshape(4, 12))
    blocks = np.reshape((study.folder / "landmarks.tps").read_text().splitlines(), (4, 6))
    assert blocks[2, [0, -1]].tolist() == ["LM3=4", "ID=c"]
    assert np.allclose(np.loadtxt(blocks[2, 1:-1]), study.landmarks[2])
    assert np.array_equal(load_collection(study.folder).landmarks, study.landmarks)


def test_all_pairs(bones, study):
    assert len(contents(study.folder / "pairs")) == 12
    for source, target in ("bc", "cb", "da"):
        found, truth = study.map(source, target), bones[1]
        assert miss(found.target, found.indices[truth[source]], truth[target]) < 0.02
        assert found.mirrored == ("c" in (source, target))


def test_without_repair_it_gives_the_maps_of_match(bones, tmp_path):
    template = with_junk(relative(7))
    shapekit.save(template, outside := tmp_path / "outside.obj")
    found = match_all(bones[0], tmp_path / "out", outside, repair=False, workers=0)
    separate = shapekit.match(outside, bones[0] / "c.ply")
    assert found.names == list("abcd")
    assert np.array_equal(found.map("c").indices, separate.indices)


@dataclass(frozen=True)
class WrongOnce:
    """Closest points, but a half turn from 0 to 3."""

    name = "wrong-once"

    def __call__(self, pair):
        is_wrong = {pair.source.shape.path.stem, pair.target.shape.path.stem} == {"0", "3"}
        turned = pair.source.points * ([-1, -1, 1] if is_wrong else 1)
        return maps.ProxyMap.from_features(pair, turned, pair.target.points)


def test_routes_outvote_a_wrong_map(family, tmp_path):
    shape, every = relative(3), np.arange(1026)
    plain = match_all(family, tmp_path, "0", method=WrongOnce(), repair=False, workers=0)
    assert miss(shape, plain.map("3").indices, every) > 0.2
    mended = match_all(family, tmp_path, "0", method=WrongOnce(), workers=0)
    assert miss(shape, mended.map("3").indices, every) < 0.02
    assert [each.how for each in mended.members] == ["template", "refined", "refined", "rerouted"]
    assert (mended.members[3].agreeing, mended.members[3].routes) == (2, 3)


def test_the_central_shape_is_the_template(tmp_path, blob):
    (folder := tmp_path / "meshes").mkdir()
    for name, length in (("a", 0.6), ("b", 1.7), ("c", 1.0)):
        shapekit.save((blob.vertices * [length, 1, 1], blob.faces), folder / f"{name}.off")
    for _ in range(2):  # the second run must not take the first's output for a specimen
        found = match_all(folder, folder / "out", **QUICK)
        assert (Path(found.template_file).stem, found.names) == ("c", list("abc"))


@pytest.mark.parametrize("form", ["named", "in order", "in place", "pairs"])
def test_a_correction_changes_one_specimen(bones, study, copy, form):
    shape, place = shapekit.load(bones[0] / "b.ply"), study.landmarks[1, 2]
    vertex = np.argsort(geometry.lengths(shape.vertices - place))[8]
    (copy / "corrections").mkdir()
    cells, markups = " ".join(map(str, shape.vertices[vertex])), copy / "landmarks" / "b.mrk.json"
    if form == "in place":
        edited = json.loads(markups.read_text())
        edited["markups"][0]["controlPoints"][2]["position"] = shape.vertices[vertex].tolist()
        markups.write_text(json.dumps(edited))
    else:
        texts = {"named": f"r {cells}", "pairs": f"{MARKED[2]} {vertex}"}
        text = texts.get(form, f"NA NA NA\nNA NA NA\n{cells}\nNA NA NA")
        (copy / "corrections" / "b.txt").write_text(text)
    for _ in range(2):
        found = rerun(bones, copy)
        assert found.members[1].how == "corrected"
        assert np.allclose(found.landmarks[1, 2], shape.vertices[vertex], atol=1e-4)
        assert found.map("b").indices[MARKED[2]] == vertex
        assert np.array_equal(found.landmarks[[0, 2, 3]], study.landmarks[[0, 2, 3]])


def test_a_rerun_mends_damage_and_keeps_the_rest(bones, study, copy):
    (copy / "b.txt").write_text("1\n")
    (copy / "pairs" / "c" / "d.txt").unlink()
    untouched = (copy / "c.txt").stat().st_mtime_ns
    rerun(bones, copy)
    assert contents(copy) == contents(study.folder)
    assert (copy / "c.txt").stat().st_mtime_ns == untouched


def test_it_resumes_after_an_interruption(meshes, tmp_path):
    def interrupt(step):
        if step == "Matching the template: 2 of 3":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        match_all(meshes, tmp_path / "cut", progress=interrupt, **QUICK)
    with pytest.raises(shapekit.ShapekitError, match="no finished collection"):
        load_collection(tmp_path / "cut")
    assert match_all(meshes, tmp_path / "cut", **QUICK).reused >= 7
    assert contents(tmp_path / "cut") == contents(match_all(meshes, tmp_path / "o", **QUICK).folder)


def test_nothing_stale_survives_a_change(meshes, run):
    Path("nearest.py").write_text(NEAREST)
    command = "--plugin nearest.py match-all meshes --template 0 --method nearest --no-repair"

    def again(*more):
        run(*command.split(), "-o", "out", "--workers", 0, *more)
        return contents(Path("out"))

    first = again()
    assert again("--set", "nearest.shift=1") != first == again()
    Path("nearest.py").write_text(NEAREST.replace("= 0", "= 2"))
    assert again() != first
    Path("nearest.py").write_text(NEAREST)
    (meshes / "3.ply").replace(meshes / "2.ply")
    assert again() == {Path(f"{a}.txt"): first[Path(f"{b}.txt")] for a, b in ("00", "11", "23")}


def test_workers_take_plugins_and_outlive_bad_files(meshes, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nearest.py").write_text(NEAREST)
    (meshes / "broken.ply").write_text("ply\nnonsense")
    (meshes / "3.ply").rename(meshes / "fatal.ply")
    (meshes / "2.ply").rename(meshes / "=1+<b>.ply")
    command = "--plugin nearest.py match-all meshes -o out --template 0 --method nearest --json"
    with pytest.raises(SystemExit) as exit:
        main([*command.split(), "--no-repair", "--workers", "2", "--set", "nearest.shift=3"])
    out, err = capsys.readouterr()
    assert exit.value.code == 2
    assert "broken.ply" in err
    assert re.search("fatal.ply: its worker died", err)
    assert set(json.loads(out)["failures"]) == {"broken", "fatal"}
    assert np.median(np.loadtxt("out/1.txt") - np.arange(1026)) == 3
    assert "\n'=1+<b>," in Path("out/specimens.csv").read_text()
    page = Path("out/report.html").read_text()
    assert "=1+&lt;b&gt;.ply" in page
    assert "broken.ply" in page
    qualities = [float(each) for each in re.findall(r"quality ([\d.]+)", page)]
    assert qualities == sorted(qualities)
    assert len(qualities) == 3


def test_dask_survives_a_killed_worker_with_the_same_results(bones, study, tmp_path):
    distributed = pytest.importorskip("distributed")
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact, started = tmp_path / "scheduler.json", []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *private, "--scheduler-file", contact]
        home = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=home, stderr=subprocess.DEVNULL))

    def kill_one(step):
        if step == "Matching the template: 1 of 3":
            started[1].kill()

    try:
        dask("scheduler", "--port", "0")
        for _ in range(2):
            dask("worker", "--nthreads", "1", "--no-nanny")
        while not contact.exists() and started[0].poll() is None:
            time.sleep(0.1)
        with distributed.Client(scheduler_file=contact, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
            rerun(bones, tmp_path / "out", workers=None, scheduler=address, progress=kill_one)
            assert len(client.nthreads()) == 1
    finally:
        for process in started:
            process.kill()
            process.wait()
    for pattern in ("*.txt", "*.csv", "*.html"):
        assert contents(tmp_path / "out", pattern) == contents(study.folder, pattern)


@pytest.mark.parametrize(
    ("file", "text", "arguments", "message"),
    [
        ("meshes/deeper/1.OFF", "", "", "have one stem"),
        ("out/1.txt", "mine", "", "would be overwritten"),
        ("p.csv", "5", "--points p.csv", "--template"),
        ("p.csv", "90,90,90", "--points p.csv --template 0", "placed on that mesh"),
        ("bad.off", "OFF", "--template bad.off", "bad.off"),
        ("out/corrections/9.csv", "1,2", "", "no mesh has this name"),
        ("out/corrections/1.csv", "1,2,3", "", "--points"),
        ("p.csv", "", "-o meshes", "holds the meshes"),
        ("p.csv", "", "--scheduler nowhere", "--scheduler or --workers"),
    ],
)
def test_bad_input(run, meshes, file, text, arguments, message):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(text)
    command = f"match-all meshes -o out --workers 0 {arguments}"
    assert message in run(*command.split(), fails=True)
    assert Path(file).read_text() == text


def test_a_rerun_destroys_no_work(bones, copy):
    with pytest.raises(shapekit.ShapekitError, match="--all-pairs again"):
        rerun(bones, copy, all_pairs=False)
    (copy / "specimens.csv").write_text("name,species\n")
    with pytest.raises(shapekit.ShapekitError, match="was edited"):
        rerun(bones, copy)


def test_stats_of_a_collection(bones, copy, run):
    facts = json.loads(run("stats", copy, "--json"))
    assert facts["mirrored"] == [False, False, True, False]
    sizes = np.array(facts["centroid_sizes"])
    assert np.allclose(sizes[1:] / sizes[0], 7, rtol=0.08)
    table = io.read_table(copy / "stats" / "scores.csv")
    assert table.values(table.titled("distance")).max() < 0.06
    assert "3 specimens of 4 points" in run("stats", copy, "--landmarks", "--exclude", "b")
    assert "no specimen is named 'z'" in run("stats", copy, "--exclude", "z", fails=True)
