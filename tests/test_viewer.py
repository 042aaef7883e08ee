import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageGrab

import shapekit
from conftest import STANDING, WAVING, disguised, with_junk
from shapekit.appearance import GREY
from shapekit.viewer import MODES
from shapekit.viewer.pair_scene import PairScene
from shapekit.viewer.posing import posed


def scene_of(found, **options):
    return PairScene(found, posed(found.target), **options)


def test_the_source_is_turned_to_face_as_the_target_does(blob):
    copy, places = disguised(blob)
    source, target = (
        panel.shape for panel in scene_of(shapekit.match(blob, copy)).picture().panels
    )
    assert source.vertices == pytest.approx(target.vertices[places], abs=1e-3)
    assert source.appearance.colors == pytest.approx(
        target.appearance.colors[places].astype(int), abs=2
    )


def test_unmatched_vertices_are_grey(blob):
    colors = (
        scene_of(shapekit.match(with_junk(blob), blob)).picture().panels[0].shape.appearance.colors
    )
    assert np.all(colors[-3:] == GREY)


def test_the_morph_ends_on_the_target(people):
    scene = scene_of(people, mode="morph")
    scene.picture().slider.move(1.0)
    assert scene.picture().panels[0].shape.vertices == pytest.approx(
        people.pull(posed(people.target))
    )


def test_a_click_shows_the_match_and_the_descriptor_distance(people):
    scene = scene_of(people, descriptor="hks")
    scene.click(1, 40)
    picture = scene.picture()
    assert [panel.markers[0][0] for panel in picture.panels] == [people.reverse.indices[40], 40]
    gaps = np.linalg.norm(
        shapekit.describe(people.source) - shapekit.describe(people.target)[40], axis=1
    )
    assert picture.panels[0].shape.appearance.colors == pytest.approx(
        picture.legend.colors(gaps).astype(int), abs=4
    )


def test_saving_never_replaces_an_earlier_sessions_map(people, run):
    Path("map-1.npz").write_text("earlier")
    scene_of(people).keys()["s"][1]()
    assert Path("map-1.npz").read_text() == "earlier"
    assert np.array_equal(shapekit.load_map("map-2.npz").indices, people.indices)


def test_each_mode_draws_a_different_picture_of_both_shapes(people, tmp_path, needs_opengl):
    pictures = []
    for mode in MODES:
        people.show(mode=mode, truth=people, screenshot=tmp_path / "a.png", size=(600, 400))
        pixels = np.array(Image.open(tmp_path / "a.png")).astype(int)
        assert pixels.shape == (400, 600, 3)
        for half in (pixels[:, :300], pixels[:, 300:]):
            assert np.mean(np.ptp(half, axis=2) > 20) > 0.04
        assert all(np.abs(pixels - other).mean() > 0.5 for other in pictures)
        pictures.append(pixels)


def test_one_mesh_by_descriptor_eigenfunction_or_file(run, needs_opengl):
    np.savetxt("heights.txt", shapekit.load(WAVING).vertices[:, 1])
    pictures = set()
    for options in (
        [],
        ["--descriptor", "wks", "--channel", 9],
        ["--eigenfunctions", 8],
        ["--values", "heights.txt"],
    ):
        run("view", WAVING, *options, "--screenshot", "a.png")
        pictures.add(Path("a.png").read_bytes())
    assert len(pictures) == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([WAVING, "--descriptor", "hks", "--channel", 16], "0 to 15"),
        ([WAVING, "--mode", "checker"], "one shape has no option"),
        ([WAVING, "--up", "north"], "up must be"),
        ([STANDING, WAVING, "--mode", "error"], "--truth"),
        ([STANDING, WAVING, "--truth", "same-order"], "same number"),
    ],
)
def test_refusals(run, arguments, cause):
    assert cause in run("view", *arguments, "--export", "a.glb", fails=True)


def test_exports_hold_both_shapes_and_names_stay_text(run, people):
    shutil.copy(STANDING, "<b onclick=x>.off")
    run("view", STANDING, WAVING, "--export", "a.gltf")
    assert [
        len(mesh.vertices) for mesh in trimesh.load("a.gltf", process=False).geometry.values()
    ] == [6000, 5000]
    run("view", "<b onclick=x>.off", WAVING, "--mode", "lines", "--export", "a.html")
    assert "&lt;b onclick=x&gt;.off" in Path("a.html").read_text(encoding="utf-8")


def test_show_draws_inside_a_notebook(people, monkeypatch):
    display = pytest.importorskip("IPython.display")
    shown = []
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    monkeypatch.setattr(display, "display_html", lambda page, raw: shown.append(page))
    people.show(mode="checker")
    people.target.show(people.reverse.confidence)
    assert [page[:16] for page in shown] == ['<iframe srcdoc="'] * 2


def view_process(*arguments, **environment):
    command = [sys.executable, "-m", "shapekit", "view", *map(str, arguments)]
    inherited = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    return subprocess.Popen(command, env=inherited | environment, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="hides Mesa")
def test_with_no_opengl_it_says_what_to_install(tmp_path):
    hidden = {
        "__EGL_VENDOR_LIBRARY_FILENAMES": "none",
        "VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow",
    }
    process = view_process(WAVING, "--screenshot", tmp_path / "a.png", **hidden)
    assert "apt install libegl1" in process.communicate()[1]
    assert process.returncode == 2


@pytest.fixture
def display(needs_opengl):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-noreset",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1400x900x24",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_a_real_window_with_real_clicks_and_keys(display, tmp_path):
    def screen():
        return np.array(ImageGrab.grab(xdisplay=display)).astype(int)

    def wait_for(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)

    def act(words, changes=np.s_[:]):
        before = screen()[changes]
        subprocess.run(
            ["xdotool", *words.split()], env=os.environ | {"DISPLAY": display}, check=True
        )
        wait_for(lambda: np.abs(screen()[changes] - before).sum() > 2000)

    right_shape, status = np.s_[150:750, 750:], np.s_[875:, :700]
    process = view_process(STANDING, WAVING, "-o", tmp_path / "map.npz", DISPLAY=display)
    try:
        wait_for(lambda: np.mean(np.ptp(screen()[right_shape], axis=2) > 40) > 0.05)
        act("mousemove 350 330 click 1", right_shape)  # the descriptor distance
        act("key 2", right_shape)
        act("key 5", status)  # there is no ground truth
        act("key l", status)
        act("mousemove 350 330 click 1", status)
        act("mousemove 1050 360 click 1", status)
        act("key m", status)
        act("key s", status)
        act(
            "mousemove 600 700 mousedown 1 sleep 0.3 mousemove 690 700 sleep 0.3 mouseup 1",
            right_shape,
        )
        subprocess.run(["xdotool", "key", "q"], env=os.environ | {"DISPLAY": display}, check=True)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    finally:
        process.kill()
    ((on_source, on_target),) = np.loadtxt(tmp_path / "map.landmarks.txt", int, skiprows=1, ndmin=2)
    found = shapekit.load_map(tmp_path / "map.npz", STANDING, WAVING)
    assert found.indices[on_source] == on_target
    assert found.source.vertices[on_source] == pytest.approx([0, 0.3, 0.1], abs=0.15)  # the chest
