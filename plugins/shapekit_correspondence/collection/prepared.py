"""Prepare each shape once, and bring its proxy back in whichever worker needs it."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import shapekit
from shapekit import maps
from shapekit.api.matching import proxy_for
from shapekit.fingerprint import digest_of

from .jobs.runner import Job
from .jobs.work import Draft, Keyed, Work

AT_HAND = 9  # proxies that a worker keeps in memory
SIGNATURE_MODES = 20


@dataclass(frozen=True)
class Mesh:
    """A prepared file. Only its content counts in a key, so that it may be moved."""

    path: Path = field(repr=False)
    prepared: Keyed

    @property
    def signature(self) -> list[float]:
        """Close for shapes that are alike, whatever their size and handedness."""
        return self.prepared.value["signature"]


class RestoredShape(shapekit.CleanShape):
    """A proxy's mesh, with the operators that were computed for it."""

    def __init__(self, stored: dict[str, np.ndarray], path: Path) -> None:
        super().__init__(stored["vertices"], stored["faces"], path=path)
        areas = stored["areas"]
        matrix = (stored[part] for part in ("data", "indices", "indptr"))
        known = shapekit.Spectrum(stored["values"], stored["vectors"].astype(float), areas)
        laplacian = scipy.sparse.csr_array(tuple(matrix))
        vars(self).update(laplacian=laplacian, vertex_areas=areas, known=known)

    def spectrum(self, count: int = 128) -> shapekit.Spectrum:
        known = vars(self)["known"]
        return known if count == len(known.values) else super().spectrum(count)


def prepare_file(job: Job, path: Path) -> tuple[Keyed, bool]:
    """Every run reads the file: its mesh may lie partly in others, as a glTF's does."""
    shape = shapekit.load(path)
    return job.once(_prepare, Keyed(shape.hash + digest_of(path), shape))


def _prepare(job: Job, draft: Draft, loaded: Keyed) -> dict[str, Any]:
    proxy = proxy_for(job.recipe.adopt(), loaded.value)
    small, spectrum = proxy.shape, proxy.shape.spectrum(proxy.eigenfunctions)
    draft.keep(
        {"vertices": small.vertices, "faces": small.faces, "areas": small.vertex_areas}
        | {"home": proxy.home, "origin": proxy.origin, "values": spectrum.values}
        | {"vectors": spectrum.vectors.astype(np.float32)}
        | {part: getattr(small.laplacian, part) for part in ("data", "indices", "indptr")}
    )
    extents = proxy.principal_axes[1].clip(1e-4) ** 0.5
    signature = np.log([*proxy.eigenvalues[1 : SIGNATURE_MODES + 1].clip(1e-4), *extents])
    return {"hash": loaded.value.hash, "signature": signature.tolist()}


@lru_cache(AT_HAND)
def proxy_of(work: Work, mesh: Mesh, liftable: bool = False) -> maps.Proxy:
    """Unless it must be `liftable`, it stands for itself, and the file is not read."""
    stored = work.arrays(mesh.prepared)
    small, count = RestoredShape(stored, mesh.path), len(stored["values"])
    if not liftable:
        return own_proxy(small, count)
    full = shapekit.load(mesh.path)
    if full.hash != mesh.prepared.value["hash"]:
        raise shapekit.ShapekitError(f"{mesh.path}: it changed during the run; run it again")
    return maps.Proxy(full.surface, small, stored["home"], stored["origin"], count)


def own_proxy(shape: shapekit.CleanShape, eigenfunctions: int) -> maps.Proxy:
    every = np.arange(len(shape.vertices))
    return maps.Proxy(shape, shape, every, every, eigenfunctions)
