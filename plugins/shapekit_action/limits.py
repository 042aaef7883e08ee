"""What every kind of clip must satisfy."""

from shapekit import ShapekitError

USUAL_FPS = 30.0  # where neither the file nor the user says
MOST_FRAMES = 1_000_000


def check_frames(count: int, fps: float) -> None:
    if not 2 <= count <= MOST_FRAMES:
        raise ShapekitError(f"it has {count:,} frames; a clip needs 2 to {MOST_FRAMES:,}")
    if not 0 < fps < 1e6:
        raise ShapekitError(f"its frame rate is {fps:g}; give a positive one with --fps")
