"""One closed contour a frame, from masks that may be empty or in pieces."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from shapekit import ShapekitError

from ..limits import USUAL_FPS, check_frames
from ..spaces.curves import evenly_spaced

OUTLINE_POINTS = 128
GRID = 32  # cells a side, of the picture kept of each frame
WINDOW = 1.5  # that picture's side, in the body's usual heights
NEAR = 0.15  # pieces this close to the main one, in its heights, belong to it
MOST_PIXELS = 4096**2


@dataclass(frozen=True, eq=False, repr=False)
class Silhouettes:
    """A figure in each frame. x is to the right and y is up, in pixels."""

    outlines: np.ndarray  # (frames, points, 2)
    pictures: np.ndarray  # (frames, GRID, GRID) from 0 to 255: how full each cell about it is
    centres: np.ndarray  # (frames, 2)
    seen: np.ndarray  # (frames,) false where a frame took its neighbour's figure
    height: float
    fps: float = USUAL_FPS

    def __len__(self) -> int:
        return len(self.outlines)

    def __getitem__(self, frames: slice) -> "Silhouettes":
        parts = {
            name: getattr(self, name)[frames]
            for name in ("outlines", "pictures", "centres", "seen")
        }
        return replace(self, **parts)

    def __repr__(self) -> str:
        return f"<Silhouettes: {len(self)} frames at {self.fps:g} a second>"

    @classmethod
    def from_frames(cls, frames: np.ndarray, fps: float = USUAL_FPS) -> "Silhouettes":
        """From (frames, height, width) masks, depths, or grey levels from a fixed camera."""
        check_frames(len(frames), fps)
        if frames[0].size > MOST_PIXELS:
            raise ShapekitError(f"its frames are {frames.shape[1:]}; shrink them to 4096 a side")
        return cls.from_masks(foreground(frames), fps)

    @classmethod
    def from_masks(cls, masks: Iterable[np.ndarray], fps: float = USUAL_FPS) -> "Silhouettes":
        """A frame whose figure is missing, or of an odd size, takes its neighbour's."""
        from scipy.ndimage import median_filter

        figures = [figure_in(mask) for mask in masks]
        check_frames(len(figures), fps)
        areas = np.array([np.count_nonzero(figure) for figure, _ in figures])
        if not (shown := np.flatnonzero(areas)).size:
            raise ShapekitError(
                "no frame shows a figure; check the masks, or that the camera is fixed"
            )
        ratios = areas[shown] / median_filter(areas[shown], 7, mode="mirror")
        good = shown[(abs(np.log(ratios)) < 0.25) & (areas[shown] > 0.3 * np.median(areas[shown]))]
        good = good if len(good) else shown
        height = float(np.percentile([len(figures[at][0]) for at in good], 80))
        outlines = np.array([outline_of(figures[at][0]) + figures[at][1] for at in good])
        pictures, centres = zip(*(_picture(*figures[at], height) for at in good), strict=True)
        times = np.arange(len(figures))
        nearest = np.interp(times, good, np.arange(len(good))).round().astype(int)
        path = np.column_stack([np.interp(times, good, axis) for axis in np.transpose(centres)])
        moved = outlines[nearest] + (path - np.array(centres)[nearest])[:, None]
        return cls(
            moved.astype(np.float32),
            np.array(pictures)[nearest],
            path,
            np.isin(times, good),
            height,
            fps,
        )


def foreground(frames: np.ndarray) -> Iterable[np.ndarray]:
    """A mask of each frame. The background is what its border mostly shows."""
    if frames.dtype == bool:
        frames = frames.view(np.uint8)
    frames = np.nan_to_num(frames) if frames.dtype.kind == "f" else frames
    sample = frames[:: -(-len(frames) // 20)]
    border = np.hstack([sample[:, 0], sample[:, -1], sample[:, :, 0], sample[:, :, -1]])
    level = np.median(border).item()
    contrast = abs(sample.astype(np.float32) - level)
    plain = 0.04 * contrast.max()
    if np.mean(abs(border - level) <= plain) > 0.75 and np.mean(contrast <= plain) > 0.4:
        cut = np.median(contrast[contrast > plain]) / 2 if contrast.any() else 0
        return (frames > level + cut) | (frames < level - cut)
    if frames.dtype == np.uint8:
        from .footage import moving_parts

        return moving_parts(frames)
    # Depth: whatever stands well before the farthest that each pixel sees.
    behind = np.percentile(sample, 90, axis=0)
    return (frames > 0) & (frames < 0.93 * behind)


def figure_in(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest piece with those near it, joined and cropped; and its top left corner."""
    import cv2

    count, labels, boxes, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask, np.uint8))
    if count < 2 or boxes[1:, 4].max() < 12:
        return np.zeros((0, 0), np.uint8), np.zeros(2)
    main = 1 + boxes[1:, 4].argmax()
    pieces = [main]
    rest = [at for at in range(1, count) if boxes[at, 4] > 0.01 * boxes[main, 4]]
    bridges = []
    for at in sorted(set(rest) - {main}, key=lambda at: -boxes[at, 4])[:8]:
        edges = [_boundary(side) for side in (np.isin(labels, pieces), labels == at)]
        gaps = np.linalg.norm(edges[0][:, None] - edges[1], axis=2)
        if gaps.min() < NEAR * max(*boxes[main, 2:4], *boxes[at, 2:4]):
            pieces.append(at)
            here, there = np.unravel_index(gaps.argmin(), gaps.shape)
            bridges.append([edges[0][here], edges[1][there]])
    left, top = boxes[pieces, :2].min(0)
    right, bottom = (boxes[:, :2] + boxes[:, 2:4])[pieces].max(0)
    window = labels[top:bottom, left:right]
    figure = (np.isin(window, pieces) if bridges else window == main).astype(np.uint8)
    for bridge in bridges:
        cv2.line(
            figure,
            *(tuple((end - [left, top]).tolist()) for end in bridge),
            1,
            max(len(figure) // 30, 2),
        )
    return figure, np.array([left, -top], float)


def outline_of(figure: np.ndarray) -> np.ndarray:
    """(points, 2) along the outer edge of a mask's largest piece, smoothed of its pixels."""
    import cv2
    from scipy.ndimage import gaussian_filter1d

    doubled = cv2.resize(np.pad(figure * np.uint8(255), 1), None, fx=2, fy=2) > 100
    found = cv2.findContours(doubled.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    edge = (max(found, key=len)[:, 0] / 2 - 1.25) * [1, -1]
    return evenly_spaced(gaussian_filter1d(edge, 1.5, axis=0, mode="wrap"), OUTLINE_POINTS)


def _boundary(mask: np.ndarray) -> np.ndarray:
    import cv2

    points = np.vstack(
        cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    )
    return points[:: -(-len(points) // 400), 0]


def _picture(
    figure: np.ndarray, corner: np.ndarray, height: float
) -> tuple[np.ndarray, np.ndarray]:
    """The figure on a grid about its centre, and that centre."""
    import cv2

    rows, columns = np.nonzero(figure)
    middle = np.array([np.median(columns), rows.mean()])
    zoom = 4 * GRID / (WINDOW * height)
    placing = np.column_stack([zoom * np.eye(2), 2 * GRID - 0.5 - zoom * middle])
    fine = cv2.warpAffine(figure * np.uint8(255), placing, (4 * GRID, 4 * GRID))
    return cv2.resize(fine, (GRID, GRID), interpolation=cv2.INTER_AREA), corner + middle * [1, -1]
