"""Single jobs beside the best peer for each. Needs the `bench` and `learn` extras.

python benchmarks/peers.py [PART...]     the parts are the functions in `PARTS`
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import shapekit
from common import arrays, data, shuffled, timed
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


def row(work: str, peer: str, ours, theirs, repeats: int = 3, note: str = "") -> None:
    ours()  # compiles
    fast = timed(ours, repeats=max(repeats, 3))[0]
    slow = timed(theirs, repeats=repeats)[0]
    print(f"| {work}{note} | {peer} | {fast:.3g} | {slow:.3g} | {slow / fast:.1f} |", flush=True)


def process() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pair = data("FAUST_r/off/tr_reg_08[37].off")
        output = Path(folder, "map.txt")
        row(
            "a FAUST_r pair, as a whole process",
            "a pyFM script",
            lambda: subprocess.check_output(
                [sys.executable, "-m", "shapekit", "match", *pair, "-o", output]
            ),
            lambda: subprocess.check_output([sys.executable, "-c", PYFM_SCRIPT, *pair, output]),
            repeats=2,
        )


def femurs() -> None:
    from match import pyfm

    pair = sorted(data("Femurs/meshes/*.ply"), key=lambda path: abs(len(arrays(path)[0]) - 20_000))[
        :2
    ]
    row("a femur pair", "pyFM", lambda: shapekit.match(*pair), lambda: pyfm(*pair), repeats=1)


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
        row(work, "pyFM", lambda p=path: ours(p), lambda p=path: theirs(p), repeats)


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

    row("ZoomOut from 20 to 100 functions", "pyFM", ours, theirs, repeats=1)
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
        row(f"a training step of `{name}`", peer, step(ours), step(theirs), repeats=5)


def dtw() -> None:
    from dtaidistance import dtw_ndim
    from tslearn.metrics import cdist_dtw

    import shapekit_action as action

    found = action.load_dataset("utd-mhad", *data("UTD-MHAD"))
    clips = [clip.skeleton.positions[0].reshape(len(clip), -1).copy() for clip in found.clips[::6]]
    assert np.allclose(action.dtw_distances(clips[:4]), cdist_dtw(clips[:4]))
    peers = {
        "dtaidistance": dtw_ndim.distance_matrix_fast,
        "tslearn": lambda c: cdist_dtw(c, n_jobs=-1),
    }
    for name, peer in peers.items():
        work = f"DTW between all of {len(clips)} skeleton clips"
        row(
            work,
            name,
            lambda: action.dtw_distances(clips),
            lambda peer=peer: peer(clips),
            repeats=1,
        )


PARTS = process, femurs, signatures, zoomout, training, dtw

if __name__ == "__main__":
    print("| work | peer | shapekit (s) | peer (s) | ratio |\n|---|---|---|---|---|")
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
