"""The `shapekit` command. Each module is one subcommand: parse, call the API, print."""

import argparse
import atexit
import gc
import inspect
import io
import logging
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import PluginWarning, ShapekitError
from ..files import protected, protecting
from ..hooks import hookimpl
from ..registry import plugins


@hookimpl
def shapekit_commands() -> list[Any]:
    from . import describe, info, listing, match, transfer, view

    return [
        match.match,
        view.view,
        transfer.transfer,
        describe.describe,
        info.info,
        listing.plugins,
    ]


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"shapekit: {record.getMessage()}", file=sys.stderr)


_NOTICES = _Notices()


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # a process of our own: collecting would spend a fifth of a match
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file name may not fit the locale
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("shapekit").addHandler(_NOTICES)
    logging.getLogger("shapekit").setLevel(logging.INFO)
    with warnings.catch_warnings(), protecting():
        warnings.showwarning = lambda message, *_, **__: print(
            f"shapekit: {message}", file=sys.stderr
        )
        warnings.simplefilter("always", PluginWarning)
        try:
            # Plugins may add commands, so they load before the command line is parsed.
            early = argparse.ArgumentParser("shapekit", add_help=False, allow_abbrev=False)
            early.add_argument("--plugin", action="append", default=[])
            known, rest = early.parse_known_args(arguments)
            _build(known.plugin)(rest, prog_name="shapekit")
        except ShapekitError as error:
            print(f"shapekit: {error}", file=sys.stderr)
            sys.exit(2)
        except MemoryError:
            print("shapekit: out of memory; simplify the input, or free some", file=sys.stderr)
            sys.exit(2)


def _build(plugin_files: list[str]) -> typer.Typer:
    registry = plugins()
    if not registry.manager.has_plugin("shapekit-cli"):
        registry.register(sys.modules[__name__], "shapekit-cli")
    for path in plugin_files:
        registry.load_file(protected(Path(path)))
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    commands = registry.provided("command")
    for name in sorted(commands, key=lambda name: commands[name][1] != "shapekit-cli"):
        command = commands[name][0]
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            summary = (inspect.getdoc(command) or "").partition("\n")[0]
            app.command(name, short_help=summary)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"shapekit {version('shapekit')}")
        raise typer.Exit


def _options(
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE.py", help="Load a plugin from a file.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Dense correspondence and spectral analysis of 3D shapes."""
