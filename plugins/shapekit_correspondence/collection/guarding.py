"""Before a run, make sure that it will destroy nothing of the user's."""

from pathlib import Path

from shapekit import ShapekitError
from shapekit.files import output_folder

from .inputs import stem_of
from .jobs.work import HIDDEN, Work
from .result import CORRECTIONS, LANDMARKS, MANIFEST, PAIRS, REPORT, TEMPLATE
from .tables import TABLES


def claim(
    work: Work, source: Path, files: dict[str, Path], inputs: list[Path], all_pairs: bool
) -> None:
    """Make the output folder. Files that this run would replace must be an earlier run's."""
    folder = work.folder
    names = [MANIFEST, REPORT, TEMPLATE, LANDMARKS, PAIRS, f"{PAIRS}.csv", *TABLES]
    names += [f"{name}{suffix}" for name in files for suffix in (".txt", ".npz")]
    ours = {folder / name for name in names}
    holds_meshes = any(path.parent.resolve().is_relative_to(folder) for path in files.values())
    if holds_meshes and folder.is_relative_to(source.resolve()):
        raise ShapekitError(f"{folder}: it holds the meshes; choose another output")
    if not (folder / HIDDEN).is_dir() and (taken := sorted(filter(Path.exists, ours))):
        raise ShapekitError(f"{taken[0]}: it would be overwritten; choose another output")
    for path in (each.resolve() for each in inputs):
        if path in ours or path.parent in ours:
            raise ShapekitError(f"{path}: it is both an input and an output; copy it elsewhere")
    if (folder / PAIRS).is_dir() and not all_pairs:
        raise ShapekitError(
            f"{folder / PAIRS}: these maps would go out of date; give --all-pairs again, or "
            f"delete that folder and {PAIRS}.csv"
        )
    if edited := work.foreign([folder / name for name in TABLES]):
        raise ShapekitError(
            f"{edited[0]}: it was edited, and would be overwritten; move it away. To correct a "
            f"specimen, put a file with its name in {folder / CORRECTIONS}"
        )
    output_folder(folder)
    output_folder(folder / HIDDEN)


def adopt_edits(work: Work, files: dict[str, Path], corrections: Path) -> None:
    """Landmarks that were moved in Slicer and saved in place become corrections."""
    for path in work.foreign([work.folder / LANDMARKS / f"{name}.mrk.json" for name in files]):
        output_folder(corrections)
        if earlier := [each for each in corrections.iterdir() if stem_of(each) == stem_of(path)]:
            raise ShapekitError(
                f"{path}: it was edited, but {earlier[0]} corrects the same mesh; move it there "
                "in place of that file, or delete it"
            )
        (corrections / path.name).write_bytes(path.read_bytes())
        path.unlink()
