"""The synthetic creatures. People need `anny`, which the tests do not install."""

import numpy as np
import pytest

from shapekit import geometry
from shapekit_correspondence.pretraining.corpus import KINDS, bodies
from shapekit_correspondence.proposals.learned import shipped_network
from shapekit_learning.lesson import matching_error


@pytest.mark.parametrize("kind", ["quadrupeds", "invented"])
def test_a_litter_follows_from_its_seed_and_has_a_smooth_truth(kind):
    body, again = (next(bodies(KINDS.index(kind), seed=5)) for _ in range(2))
    assert np.array_equal(body.vertices, again.vertices)
    tails, heads = geometry.half_edges(body.faces)
    assert np.median(geometry.lengths(body.places[tails, :3] - body.places[heads, :3])) < 0.03


def test_the_shipped_model_matches_creatures_that_it_has_not_seen():
    network, litter = shipped_network(), bodies(KINDS.index("quadrupeds"), seed=6)
    pair = next(litter), next(litter)
    proxies = [network.prepare(body.shape) for body in pair]
    features = [network.outputs(network.operators(proxy)) for proxy in proxies]
    places = [body.places[proxy.origin] for body, proxy in zip(pair, proxies, strict=True)]
    assert matching_error(features, places) < 3
