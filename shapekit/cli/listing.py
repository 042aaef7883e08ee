"""`shapekit plugins`, and `shapekit plugins new`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import registry
from ..options import option_defaults
from ..scaffold import write_package
from .common import Json, output_option, report

plugins = typer.Typer(name="plugins", rich_markup_mode=None)


@plugins.callback(invoke_without_command=True)
def listing(context: typer.Context, as_json: Json = False) -> None:
    """List components and their options, or start a plugin."""
    if context.invoked_subcommand:
        return
    facts: dict[str, Any] = {}
    lines = []
    for kind in registry.plugins().kinds:
        lines.append(f"{kind}s")
        facts[f"{kind}s"] = entries = []
        for name, (component, plugin) in registry.plugins().provided(kind).items():
            about = (inspect.getdoc(component) or "").partition("\n")[0]
            options = option_defaults(component)
            entries.append({"name": name, "plugin": plugin, "help": about, "options": options})
            lines.append(f"  {name:16}{about} ({plugin})")
            if options:
                lines.append(
                    " " * 18 + "  ".join(f"{key}={value}" for key, value in options.items())
                )
    report(as_json, facts | {"problems": registry.plugins().problems}, lines)


@plugins.command()
def new(
    name: Annotated[str, typer.Argument(help="The descriptor's name, such as my-signature.")],
    output: Annotated[
        Path | None, output_option("FOLDER", "Where to write; by default ./NAME.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write an installable plugin package with one descriptor and its test."""
    folder = output or Path(name)
    files = write_package(name, folder)
    lines = [f"Wrote {folder}. In that folder, run: pip install -e . pytest && pytest"]
    report(as_json, {"folder": folder, "files": files}, lines)
