"""The manual's examples run, in order, and it leaves out no hook or command."""

import re
import shlex
import shutil
import sys
import types
from pathlib import Path

import pytest

import shapekit
from conftest import ROOT
from shapekit import cli, hooks, testing

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HOOKS = [name for name in vars(hooks) if name.startswith("shapekit_")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, run, monkeypatch, request):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!https:)([^)#]+)", text):
        assert (page.parent / link).exists()
    if "screenshot" in text:
        request.getfixturevalue("needs_opengl")
    shutil.copytree(ROOT / "meshes", "meshes")
    monkeypatch.syspath_prepend(Path.cwd())
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.S):
        if language == "sh":
            for command in re.findall(r"(?m)(?:^|&& )shapekit (.*)", code):
                run(*shlex.split(command))
        elif named := re.match(r"# (\w+\.py)\n", code):
            Path(named[1]).write_text(code)
        else:
            monkeypatch.setitem(sys.modules, "example", module := types.ModuleType("example"))
            exec(code, vars(module))


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_has_an_example_and_a_check(hook):
    text = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    check = f"check_{hook.removeprefix('shapekit_').removesuffix('s')}"
    assert f"| `{hook}` |" in text
    assert f"def {hook}()" in text
    assert check in text
    assert hasattr(testing, check)


def test_every_command_and_component_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    shapekit.plugins().register(cli, "commands")
    for name in shapekit.plugins().components("command"):
        assert f"shapekit {name}" in manual
    for kind in set(shapekit.plugins().kinds) - {"format"}:
        for name in shapekit.plugins().components(kind):
            assert f"`{name}`" in manual
