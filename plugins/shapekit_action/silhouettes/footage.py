"""Read images and video."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapekit import ShapekitError
from shapekit.errors import blaming_the_file, naming
from shapekit.files import reading

from ..limits import USUAL_FPS
from .contours import Silhouettes, figure_in, foreground, outline_of

IMAGES = ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".pbm"
VIDEOS = ".avi", ".mp4", ".mov", ".mkv", ".webm"
TALLEST = 360  # pixels; larger footage is thinned
BACKGROUND_FRAMES = 40


def read_image(path: Path) -> np.ndarray:
    """(height, width) levels, or (height, width, 3) colours. Transparency is a mask."""
    from PIL import Image

    with reading(path) as file, blaming_the_file("an image"), Image.open(file) as image:
        if image.has_transparency_data and np.ptp(alpha := np.array(image.convert("RGBA"))[..., 3]):
            return alpha > 127
        return np.array(
            image if image.mode[0] in "1LIF" and image.mode != "LA" else image.convert("RGB")
        )


def read_outline(path: Path) -> np.ndarray:
    """(points, 2) around the figure in an image with a plain background."""
    (mask,) = foreground(np.atleast_3d(read_image(path)).mean(axis=2)[None])
    if not (figure := figure_in(mask)[0]).size:
        raise ShapekitError(f"{path}: it shows no figure on a plain background; give a mask")
    return outline_of(figure)


def read_images(paths: list[Path]) -> Silhouettes:
    """Masks, depth maps or photographs from a fixed camera."""
    frames = [_thinned(read_image(path)) for path in paths]
    for path, frame in zip(paths, frames, strict=True):
        if frame.shape[:2] != frames[0].shape[:2]:
            raise ShapekitError(f"{path}: its size differs from {paths[0].name}'s; make them alike")
    stack = np.stack(np.broadcast_arrays(*map(np.atleast_3d, frames)))
    with naming(paths[0].parent):
        if stack.shape[3] == 1 or not np.ptp(stack[:: len(stack) // 4 + 1], axis=3).any():
            return Silhouettes.from_frames(stack[..., 0], USUAL_FPS)
        return Silhouettes.from_masks(moving_parts(stack), USUAL_FPS)


def read_video(path: Path) -> Silhouettes:
    import av  # OpenCV's own reader crashes on some uncompressed files

    # No protocols, so that a playlist in disguise opens nothing else.
    with (
        blaming_the_file("a video"),
        path.open("rb") as file,
        av.open(file, "r", options={"protocol_whitelist": "none"}) as video,
    ):
        fps = float(video.streams.video[0].average_rate or USUAL_FPS)
        frames = [_thinned(frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]
        stack = np.stack(frames)
    return Silhouettes.from_masks(moving_parts(stack), fps)


def moving_parts(frames: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of what differs from a fixed background, by OpenCV's mixture of Gaussians."""
    import cv2

    subtractor = cv2.createBackgroundSubtractorMOG2(varThreshold=40)
    # Taught the median, so that whoever is there in the first frame is not background.
    background = np.median(frames[:: -(-len(frames) // BACKGROUND_FRAMES)], axis=0)
    subtractor.apply(background.astype(np.uint8), learningRate=1)
    for frame in frames:
        yield subtractor.apply(frame, learningRate=0) == 255


def _thinned(frame: np.ndarray) -> np.ndarray:
    step = -(-len(frame) // TALLEST)
    return np.ascontiguousarray(frame[::step, ::step])
