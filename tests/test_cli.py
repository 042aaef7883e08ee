import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shapekit
from conftest import STANDING, WAVING


def test_match_writes_each_form_and_says_so(run, people):
    out = run("match", STANDING, WAVING, "-o", "map", "-o", "map.npz", "-o", "pair.ply")
    assert len(out.splitlines()) == 3
    assert "good match" in out
    assert np.array_equal(np.loadtxt("map"), people.indices)
    assert np.array_equal(shapekit.load_map("map.npz").reverse.indices, people.reverse.indices)
    on_source, on_target = (
        shapekit.load(n).appearance.colors for n in ("pair.ply", "pair.target.ply")
    )
    assert on_source == pytest.approx(people.pull(on_target), abs=1)


def test_match_for_matlab(run):
    Path("pairs.csv").write_text("Target;Source\n1;6000\n")
    out = run(
        "match",
        STANDING,
        WAVING,
        "-o",
        "m.txt",
        "--one-based",
        "--landmarks",
        "pairs.csv",
        "--json",
    )
    assert json.loads(out)["matched"] == 6000
    assert np.loadtxt("m.txt")[-1] == 1


def test_describe_writes_exactly_the_path_given(run):
    run("describe", WAVING, "--descriptor", "WKS", "--set", "wks.channels=5", "-o", "out.NPY")
    run("describe", WAVING, "--descriptor", "wks", "--set", "wks.channels=5", "-o", "out.csv")
    expected = shapekit.describe(WAVING, "wks", channels=5)
    assert np.array_equal(np.load("out.NPY"), expected)
    assert np.array_equal(np.loadtxt("out.csv", delimiter=","), expected)


def test_help_starts_with_match_and_cuts_no_summary_short(run):
    commands = run("--help").partition("Commands:")[2]
    assert commands.split()[0] == "match"
    assert "..." not in commands


def test_info_and_plugins(run):
    facts = json.loads(run("info", WAVING, "--json"))
    assert (facts["vertices"], facts["pieces"], facts["closed"]) == (5000, 1, True)
    listed = json.loads(run("plugins", "--json"))
    assert [each["name"] for each in listed["matchers"]] == ["auto", "functional-map", "descriptor"]
    assert "channels=16" in run("plugins")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.ply", WAVING, "-o", "m.txt"], "gone.ply: no such file"),
        ([STANDING, "empty.off", "-o", "m.txt"], "empty.off: the file is empty"),
        ([STANDING, "cloud.xyz", "-o", "m.txt"], "cloud.xyz: its points do not form a surface"),
        ([STANDING, ".", "-o", "m.txt"], "folder"),
        ([STANDING, WAVING], "-o map.txt"),
        ([STANDING, WAVING, "-o", "no/m.txt"], "there is no folder no"),
        ([STANDING, WAVING, "-o", "m.obj"], "use .txt, .npz or .ply"),
        ([STANDING, WAVING, "-o", WAVING], "also an input"),
        (
            [STANDING, WAVING, "-o", "m.txt", "--landmarks", "far.txt"],
            "far.txt: landmark 5000 is not",
        ),
        ([STANDING, WAVING, "-o", "m.txt", "--method", "best"], "choose from auto"),
        ([STANDING, WAVING, "-o", "m.txt", "--descriptor", "hks"], "goes with functional-map"),
        (
            [STANDING, WAVING, "-o", "m.txt", "--method", "descriptor", "--descriptor", "x"],
            "choose from",
        ),
        ([STANDING, WAVING, "-o", "m.txt", "--set", "auto.vertices=lots"], "takes int"),
        ([STANDING, WAVING, "-o", "m.txt", "--set", "vertices"], "name.option=value"),
        ([STANDING, WAVING, "-o", "m.txt", "--set", "rigid.count=0"], "1 or more"),
    ],
)
def test_bad_input_gets_one_message_before_any_long_work(run, monkeypatch, arguments, cause):
    monkeypatch.setattr(shapekit.geometry, "solve_spectrum", None)
    Path("empty.off").touch()
    Path("cloud.xyz").write_text("1 2 3\n4 5 6\n")
    Path("far.txt").write_text("0 0\n1 5000\n")
    assert cause in run("match", *arguments, fails=True)
    assert not Path("m.txt").exists()


def test_progress_shows_on_a_terminal(tmp_path):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [
        sys.executable,
        "-m",
        "shapekit",
        "match",
        STANDING,
        WAVING,
        "-o",
        tmp_path / "m.txt",
    ]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(screen, 4096):
                shown += chunk
    assert process.returncode == 0
    assert b"Lifting the map" in shown


def test_only_a_first_run_says_that_it_compiles(tmp_path):
    command = [sys.executable, "-m", "shapekit", "describe", WAVING, "-o", tmp_path / "out.npy"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "SHAPEKIT_CACHE_DIR": os.devnull}
    first, second = (subprocess.run(command, env=env, capture_output=True) for _ in range(2))
    assert (first.stderr.count(b"compiling for this machine"), second.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], "numba scipy trimesh pyvista matplotlib rich"),
        (["plugins"], "numba scipy trimesh pyvista matplotlib"),
        (["info", WAVING], "numba trimesh pyvista matplotlib"),
        (["describe", WAVING, "-o", "out.npy"], "trimesh pyvista matplotlib"),
        (["match", STANDING, WAVING, "-o", "out.ply"], "trimesh pyvista matplotlib"),
        (["transfer", STANDING, WAVING, "--wrap", "-o", "out.obj"], "trimesh pyvista matplotlib"),
        (["view", WAVING, "--export", "out.glb"], "numba pyvista"),
    ],
)
def test_commands_import_only_what_they_use(tmp_path, arguments, unused):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    script += "import shapekit.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"torch", *unused.split()} & set(done.stdout.splitlines()[-1].split())
