import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import shapekit
from conftest import ROOT, WAVING
from shapekit import cli, options, testing

EXAMPLE = ROOT / "plugins" / "example"
BUILT_IN = [
    (kind, name)
    for kind in ("descriptor", "matcher", "proposal", "detector", "network")
    for name, component in shapekit.plugins().components(kind).items()
    if kind != "descriptor" or not hasattr(component, "fit")  # those need a model
]


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_built_ins_conform(kind, name):
    getattr(testing, f"check_{kind}")(name)


@pytest.mark.parametrize("name", ["off", "obj", "ply", "stl", "gltf", "vtk"])
def test_built_in_formats_conform(name):
    testing.check_format(name)


def test_built_in_commands_conform():
    for command in cli.shapekit_commands():
        testing.check_command(command)


def descriptor(compute, invariant_to=()):
    members = {"name": "mine", "__doc__": "Mine.", "invariant_to": invariant_to}
    return dataclass(type("Mine", (), members | {"__call__": staticmethod(compute)}))


@pytest.mark.parametrize(
    ("faulty", "problem"),
    [
        (descriptor(lambda s: s.vertices.T), r"returned an array of shape \(3, 1026\)"),
        (descriptor(lambda s: s.vertices * np.nan), "not all finite"),
        (descriptor(lambda s: s.vertexes), r"failed with AttributeError.*test_plugins\.py"),
        (descriptor(lambda s: np.random.default_rng().random(1026)), "not deterministic"),
        (descriptor(lambda s: np.arange(1026)), "with vertex order"),
        (descriptor(lambda s: s.normals, ["rigid motion"]), "with rigid motion"),
        (descriptor(lambda s: s.curvatures.mean, ["scale"]), "with scale"),
    ],
)
def test_the_check_catches_faults(faulty, problem):
    with pytest.raises(AssertionError, match=f"mine .*{problem}"):
        testing.check_descriptor(faulty)


def test_a_plugin_file_describes_and_matches(run):
    plugin = "--plugin", EXAMPLE / "shapekit_height.py"
    run(
        *plugin,
        "describe",
        WAVING,
        "--descriptor",
        "height",
        "--set",
        "height.axis=2",
        "-o",
        "h.npy",
    )
    depths = shapekit.load(WAVING).vertices[:, 2:]
    assert np.load("h.npy") == pytest.approx(depths - depths.min())
    for method in ("functional-map", "descriptor"):
        run(
            "match",
            WAVING,
            WAVING,
            "--method",
            method,
            "--descriptor",
            "height",
            "-o",
            "m.txt",
            *plugin,
        )
        assert np.mean(np.loadtxt("m.txt") == np.arange(5000)) > 0.9


@pytest.mark.parametrize(
    ("code", "cause"), [("import nothing_here", "ModuleNotFoundError"), ("x = 1", "no hook")]
)
def test_a_plugin_file_that_cannot_work_is_an_error(run, code, cause):
    Path("mine.py").write_text(code)
    assert cause in run("--plugin", "mine.py", "plugins", fails=True)


HOOK = """
import shapekit

class Mine:
    name = {!r}

    def __call__(self, _):
        return 1 / 0

@shapekit.hookimpl
def {}():
    return {}
"""


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("raise RuntimeError('no licence')", "plugin aardvark failed to load .*no licence"),
        (HOOK.format("hks", "shapekit_descriptors", "[Mine]"), "plugin aardvark reuses .*'hks'"),
        (HOOK.format("", "shapekit_descriptors", "None"), "plugin aardvark failed to list"),
        (
            HOOK.format("mine", "shapekit_proposals", "[Mine]"),
            "proposal mine failed with ZeroDivision",
        ),
    ],
)
def test_a_broken_installed_plugin_is_named_and_the_rest_works(
    tmp_path, monkeypatch, blob, code, problem
):
    (tmp_path / "aardvark.py").write_text(code)
    (about := tmp_path / "aardvark-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: aardvark\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[shapekit]\naardvark = aardvark\n")
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("aardvark", None)
    shapekit.plugins.cache_clear()
    with pytest.warns(shapekit.PluginWarning, match=problem):
        assert shapekit.describe(blob, "hks").shape == (1026, 16)
        assert shapekit.match(blob, blob).quality > 0.9


def test_a_matcher_that_returns_nonsense_is_named(blob):
    with pytest.raises(
        shapekit.ShapekitError, match=r"matcher mine .* 1026 integers from 0 to 1025"
    ):
        shapekit.match(blob, blob, descriptor(lambda pair: np.full(1026, 5000)))


def test_new_writes_the_example_and_its_test_passes(run):
    files = json.loads(run("plugins", "new", "height", "--json"))["files"]
    for file in map(Path, files):
        assert file.read_text() == (EXAMPLE / file.name).read_text()
    assert "exists already" in run("plugins", "new", "height", fails=True)
    assert "taken" in run("plugins", "new", "hks", fails=True)
    run("plugins", "new", "my-2nd_try")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="my-2nd_try", check=True)


@dataclass
class Everything:
    number: float = 1
    switch: bool = True
    word: str = ""
    scales: tuple[float, ...] = ()
    limit: int | None = 3


@pytest.mark.parametrize(
    ("option", "text", "value"),
    [
        ("number", "1e-3", 0.001),
        ("switch", "False", False),
        ("word", "007", "007"),
        ("scales", "1, 2.5", (1, 2.5)),
        ("limit", "none", None),
    ],
)
def test_set_follows_the_fields_type(option, text, value):
    assert options.parse_option(Everything, option, text) == value
