"""Single jobs beside the best peer for each. Needs the `bench` and `learn` extras.

python benchmarks/peers.py [PART...]     the parts are the functions on the last line
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import shapekit
from common import HEADER, arrays, beside, data, run_parts, shuffled
from shapekit import maps

PYFM_SCRIPT = """
import sys, numpy
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh
source, target = (TriMesh.load(path, area_normalize=True, center=True) for path in sys.argv[1:3])
model = FunctionalMapping(target, source)
model.preprocess(descr_type="WKS", subsample_step=2)
model.fit(K=30, w_descr=1, w_lap=0.1, w_dcomm=1, w_orient=1)
numpy.savetxt(sys.argv[3], model.get_p2p(model.zoomout_refine(nit=16, step=5)), "%d")
"""


def process() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pair, output = data("FAUST_r/off/tr_reg_08[37].off"), Path(folder, "map.txt")
        ours = [sys.executable, "-m", "shapekit", "match", *pair, "-o", output]
        theirs = [sys.executable, "-c", PYFM_SCRIPT, *pair, output]
        beside(
            "a FAUST_r pair, as a whole process",
            partial(subprocess.check_output, ours),
            {"a pyFM script": partial(subprocess.check_output, theirs)},
        )


def femurs() -> None:
    from match import pyfm

    paths = sorted(data("Femurs/meshes/*.ply"), key=lambda p: abs(len(arrays(p)[0]) - 20_000))
    ours, theirs = partial(shapekit.match, *paths[:2]), partial(pyfm, *paths[:2])
    beside("the two femurs closest to 20,000 vertices", ours, {"pyFM": theirs}, repeats=1)


def signatures() -> None:
    from pyFM import signatures
    from pyFM.mesh import TriMesh

    def ours(path: Path) -> object:
        shape = shapekit.load(path)
        return [
            shapekit.describe(shape, n, channels=100, eigenfunctions=128) for n in ("hks", "wks")
        ]

    def theirs(path: Path) -> object:
        mesh = TriMesh.load(path).process(k=128)
        return signatures.mesh_HKS(mesh, 100), signatures.mesh_WKS(mesh, 100)

    for path, repeats in ((data("SMAL_r/shapes_test/*.off")[0], 3), (data("KIDS/*.off")[0], 1)):
        work = f"HKS and WKS from a file of {len(arrays(path)[0]):,} vertices"
        beside(work, partial(ours, path), {"pyFM": partial(theirs, path)}, repeats)


def zoomout() -> None:
    """From one rough map and the same eigenfunctions, on meshes that share their vertex order."""
    from pyFM.refine import zoomout_refine

    paths = data("FAUST/registrations/tr_reg_08[15].ply")
    pair = maps.Pair(*(maps.prepare(shapekit.load(path), 7000, 100) for path in paths))
    source = pair.source
    target = pair.target
    every = np.arange(len(pair.source))
    matrix = maps.to_functional(maps.ProxyMap(pair, every, every), 20)
    rough, found = maps.from_functional(pair, matrix), {}

    def ours() -> None:
        found["ours"] = maps.zoomout(rough, range(20, 101, 5), orthogonal=False).forward

    def theirs() -> None:
        bases = target.basis.astype(float), source.basis.astype(float)
        options = {"nit": 16, "step": 5, "A2": source.areas, "return_p2p": True, "n_jobs": -1}
        found["theirs"] = zoomout_refine(matrix, *bases, **options)[1]

    beside("ZoomOut from 20 to 100 functions", ours, {"pyFM": theirs}, repeats=1)
    errors = {
        name: target.distances(every[::20])[range(len(every[::20])), each[::20]]
        for name, each in found.items()
    }
    print(
        "ZoomOut's errors:",
        {name: round(100 * float(e.mean()), 2) for name, e in errors.items()},
        file=sys.stderr,
    )


def training() -> None:
    import torch

    import stock_layers
    from shapekit_learning.objectives import as_tensors

    shape = shapekit.Shape(*shuffled(*arrays(data("SMAL_r/shapes_test/*.off")[0])))
    for name, peer in (("monet", "PyG's GMMConv"), ("diffusion-net", "stock torch layers")):
        network = shapekit.plugins().create("network", name)
        operators = as_tensors(
            network.operators(proxy := network.prepare(shape)), torch.device("cpu")
        )
        ours = network.build(inputs := operators["inputs"].shape[1])
        if name == "monet":
            theirs = stock_layers.with_gmm_convolutions(network.build(inputs))
        else:
            theirs = stock_layers.DiffusionNet(inputs, network.width, network.blocks, proxy)

        def step(module, operators=operators):
            optimiser = torch.optim.Adam(module.parameters())
            return lambda: (module(operators).square().mean().backward(), optimiser.step())

        step(theirs)()
        beside(f"a training step of `{name}`", step(ours), {peer: step(theirs)}, repeats=5)


def dtw() -> None:
    from dtaidistance import dtw_ndim
    from tslearn.metrics import cdist_dtw

    import shapekit_action as action

    found = action.load_dataset("utd-mhad", *data("UTD-MHAD"))
    clips = [clip.skeleton.positions[0].reshape(len(clip), -1).copy() for clip in found.clips[::6]]
    assert np.allclose(action.dtw_distances(clips[:4]), cdist_dtw(clips[:4]))
    peers = {
        "dtaidistance": partial(dtw_ndim.distance_matrix_fast, clips),
        "tslearn": partial(cdist_dtw, clips, n_jobs=-1),
    }
    work = f"DTW between all of {len(clips)} skeleton clips"
    beside(work, partial(action.dtw_distances, clips), peers)


if __name__ == "__main__":
    print(HEADER)
    run_parts(process, femurs, signatures, zoomout, training, dtw)
