"""Conformance checks for plugin authors. Each raises an `AssertionError` that says what is wrong.

Each takes a component's class, an instance of it, or its registered name.
"""

import dataclasses
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from . import geometry, maps
from .api.describing import describe
from .api.matching import match
from .api.symmetries import find_symmetry
from .errors import ShapekitError
from .files import PathLike
from .options import name_of
from .registry import plugins
from .shape import Shape

_TURN = geometry.closest_rotation(np.random.default_rng(0).normal(size=(3, 3)))
_MOVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "rigid motion": lambda vertices: vertices @ _TURN + [3, -2, 5],
    "scale": lambda vertices: 37 * vertices,
}


@cache
def sample_shape(symmetric: bool = False) -> Shape:
    """A closed, lumpy shape of 1,026 vertices, with no symmetry or with the mirror x = 0."""
    vertices = np.vstack([np.eye(3), -np.eye(3)])
    faces = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
    for _ in range(4):
        vertices, faces, _ = geometry.subdivide(vertices, faces)
    random = np.random.default_rng(1)
    directions = geometry.normalised(vertices + random.normal(0, 0.005, vertices.shape))
    peaks = geometry.normalised(random.normal(size=(7, 3))).T
    lumps = np.exp(9 * (directions @ peaks - 1))
    if symmetric:
        lumps = (lumps + np.exp(9 * (directions * [-1, 1, 1] @ peaks - 1))) / 2
    radii = 1 + lumps @ np.linspace(0.3, 1.2, 7)
    return Shape(directions * radii[:, None] * [1.3, 1, 0.8], faces).clean


def check_descriptor(descriptor: Any, tolerance: float = 0.01) -> None:
    """It gives finite (n, d) values, the same each time and in any vertex order.

    They also stay the same under each of "rigid motion" and "scale" in its `invariant_to`,
    to within `tolerance` of each channel's size.
    """
    compute = _checked_component("descriptor", descriptor)
    shape = sample_shape()

    def run(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
        return _without_errors(lambda: describe(Shape(vertices, faces), compute)).astype(float)

    def require_same(other: np.ndarray, change: str) -> None:
        _require(
            other.shape == values.shape, compute, f"changes its number of channels with {change}"
        )
        sizes = np.linalg.norm(values, axis=0)
        worst = np.max(
            np.linalg.norm(other - values, axis=0) / (sizes + 1e-6 * sizes.max() + 1e-300)
        )
        _require(worst <= tolerance, compute, f"changes by {worst:.1%} with {change}")

    values = run(shape.vertices, shape.faces)
    _require(
        np.array_equal(values, run(shape.vertices, shape.faces)), compute, "is not deterministic"
    )
    shuffled, places = _shuffled(shape)
    require_same(run(shuffled.vertices, shuffled.faces)[places], "vertex order")
    for change in getattr(compute, "invariant_to", ()):
        _require(
            change in _MOVES, compute, f"has {change!r} in invariant_to, not one of {list(_MOVES)}"
        )
        require_same(run(_MOVES[change](shape.vertices), shape.faces), change)


def check_matcher(matcher: Any) -> None:
    """It gives a valid map, the same each time, and takes landmarks.

    It also finds a reordered copy of a shape, moved as its `invariant_to` says.
    """
    run, shape = _checked_component("matcher", matcher), sample_shape()
    copy, places = _shuffled(shape)
    for change in getattr(run, "invariant_to", ()):
        copy = Shape(_MOVES[change](copy.vertices), copy.faces)
    found, again = (_without_errors(lambda: match(shape, copy, run)) for _ in range(2))
    _require(np.array_equal(found.indices, again.indices), run, "is not deterministic")
    error = np.nanmean(maps.geodesic_errors(found, maps.between_vertices(shape, copy, places)))
    _require(error < 5, run, f"is {error:.1f}% off on a reordered copy of a shape")
    _without_errors(lambda: match(shape, copy, run, landmarks=[(0, places[0]), (9, places[9])]))


def check_proposal(proposal: Any) -> None:
    """It gives valid maps, or none, the same each time, with landmarks and without."""
    propose, shape = _checked_component("proposal", proposal), sample_shape()
    copy, places = _shuffled(shape)
    for pinned in ([], [0, 9, 500]):
        landmarks = np.column_stack([pinned, places[pinned]]).astype(int)
        pair = maps.Pair(maps.prepare(shape), maps.prepare(copy), landmarks)
        try:
            first, second = (
                [maps.checked_map(m, pair).forward.tolist() for m in propose(pair)] for _ in "12"
            )
        except ValueError as error:
            raise AssertionError(f"{name_of(propose)}: {error}") from error
        _require(first == second, propose, "is not deterministic")


def check_detector(detector: Any) -> None:
    """It finds the mirror of a shape that has just one, the same each time."""
    run = _checked_component("detector", detector)
    shape = sample_shape(symmetric=True)
    found, again = (_without_errors(lambda: find_symmetry(shape, run)) for _ in range(2))
    _require(np.array_equal(found.indices, again.indices), run, "is not deterministic")
    misses = geometry.lengths(found.map.points - shape.vertices * [-1, 1, 1]) / shape.area**0.5
    _require(misses.mean() < 0.05, run, "does not find the mirror of a symmetric shape")


def check_network(network: Any) -> None:
    """Its module gives `width` features a vertex, can learn, and runs from its saved weights."""
    import torch

    made = _checked_component("network", network)
    operators = made.operators(proxy := made.prepare(sample_shape()))
    tensors = {name: torch.tensor(array) for name, array in operators.items()}
    module = made.build(operators["inputs"].shape[1]).eval()
    features = module({k: t.float() if t.is_floating_point() else t for k, t in tensors.items()})
    wanted = len(proxy), made.width
    _require(features.shape == wanted, made, f"gives {tuple(features.shape)} values, not {wanted}")
    features.square().mean().backward()
    for name, weight in module.named_parameters():
        learns = weight.grad is not None and weight.grad.isfinite().all()
        _require(learns or not weight.requires_grad, made, f"gives {name} no finite gradient")
    weights = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
    gaps = made.forward(weights, operators) - features.detach().numpy()
    same = np.abs(gaps).max() <= 1e-3 * features.abs().max().item()
    _require(same, made, "gives other values from its saved weights")


def check_dataset(dataset: Any, folder: PathLike) -> None:
    """It finds meshes in `folder` with truths that fit them, and refuses an empty folder."""
    read = _checked_component("dataset", dataset)
    found = _without_errors(lambda: read(Path(folder)))
    names = [each.name for each in found.specimens]
    _require(0 < len(names) == len(set(names)), read, "must find specimens, with distinct names")
    for specimen in dict.fromkeys(each for pair in found.pairs for each in pair):
        _require(specimen.truth, read, f"pairs {specimen.name}, which has no truth")
        vertices, points = specimen.truth(shape := _without_errors(specimen.load))
        fits = len(vertices) == len(points) and 0 <= min(vertices) <= max(vertices)
        fits = fits and max(vertices) < len(shape.vertices)
        _require(fits, read, f"gives {specimen.name} a truth that does not fit its vertices")
    with TemporaryDirectory() as empty, suppress(ShapekitError):
        read(Path(empty))
        _require(False, read, "must raise ShapekitError for an empty folder")


def check_format(format: Any, sample: PathLike | None = None) -> None:
    """It reads `sample`, or what its own `write` wrote, and refuses the first half of that."""
    read, shape = _checked_component("format", format), sample_shape()
    fine = read.suffixes and all(s.startswith(".") and s == s.lower() for s in read.suffixes)
    _require(fine, read, "needs `suffixes` in lower case, such as ('.abc',)")
    _require(
        sample or hasattr(read, "write"), read, "cannot write, so give check_format a sample file"
    )
    with TemporaryDirectory() as folder:
        path = Path(sample or Path(folder) / f"whole{read.suffixes[0]}")
        if not sample:
            read.write(shape, path)
        loaded = _without_errors(lambda: read(path))
        _require(isinstance(loaded, Shape), read, "must return a Shape")
        if not sample:
            same = loaded.faces.shape == shape.faces.shape and np.allclose(
                loaded.vertices[loaded.faces], shape.vertices[shape.faces], atol=1e-5
            )
            _require(same, read, "does not read back the triangles that it wrote")
        half = Path(folder) / f"half{path.suffix}"
        half.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        try:
            read(half)
        except (ShapekitError, FileNotFoundError):
            pass
        except Exception as error:
            raise AssertionError(
                f"{read.name} must raise ShapekitError for a damaged file"
            ) from error


def check_command(command: Any) -> None:
    """Typer accepts it, and it has help."""
    import typer
    from typer.testing import CliRunner

    app = command = (
        plugins().components("command")[command] if isinstance(command, str) else command
    )
    if not isinstance(command, typer.Typer):
        _require(command.__doc__, command, "needs a docstring, which is its help")
        (app := typer.Typer()).command()(command)
    result = CliRunner().invoke(app, ["--help"])
    _require(result.exit_code == 0, command, f"cannot show its help: {result.exception}")


def _checked_component(kind: str, component: Any) -> Any:
    made = _without_errors(lambda: plugins().create(kind, component))
    _require(isinstance(getattr(made, "name", None), str), made, "needs a `name`")
    _require(
        dataclasses.is_dataclass(made), made, "must be a dataclass, whose fields are its options"
    )
    invented = (inspect.getdoc(made) or "").startswith(f"{type(made).__name__}(")
    _require(not invented, made, "needs a docstring, which is its help")
    return made


def _shuffled(shape: Shape) -> tuple[Shape, np.ndarray]:
    """A reordered copy, and where each vertex is in it."""
    random = np.random.default_rng(2)
    places = random.permutation(len(shape.vertices))
    return Shape(
        shape.vertices[np.argsort(places)], random.permutation(places[shape.faces])
    ), places


def _without_errors(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except ShapekitError as error:
        raise AssertionError(str(error)) from error


def _require(condition: object, component: Any, problem: str) -> None:
    if not condition:
        raise AssertionError(f"{name_of(component)} {problem}")
