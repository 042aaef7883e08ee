"""`shapekit action`."""

import typer

from . import recognizing, showing

action = typer.Typer(
    name="action",
    help="Recognise actions in skeletons, silhouettes and meshes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
for _command in (
    recognizing.evaluate,
    recognizing.train,
    recognizing.predict,
    showing.view,
    showing.track,
    showing.shapes,
    showing.geodesic,
):
    action.command()(_command)
