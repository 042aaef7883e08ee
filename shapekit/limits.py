"""The most that shapekit takes on. More is refused before it costs time or memory."""

from .errors import ShapekitError

VERTICES = 20_000_000
FACES = 40_000_000
FILE_BYTES = 4_000_000_000
COORDINATE = 1e30  # single precision must hold it
EIGENFUNCTIONS = 2000
SPECTRUM_ENTRIES = 1_000_000_000  # vertices times eigenfunctions


def check_counts(vertices: int = 0, faces: int = 0) -> None:
    for count, most, what in ((vertices, VERTICES, "vertices"), (faces, FACES, "faces")):
        if count > most:
            raise ShapekitError(
                f"it counts {count:,} {what}, and the limit is {most:,}; "
                "simplify it, or save it again if that count is wrong"
            )
