"""The two sides of a reflection, and the curve between them."""

import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

from .. import geometry, maps
from ..shape import Shape


def side_field(found: maps.ProxyMap) -> np.ndarray:
    """(n,) half the distance to each vertex's twin: negative on side 0, and positive on side 1.

    The sides flood from a pair of twins, through the vertices that move farthest first. They
    meet where the map stands still, however thin or bent that part is.
    """
    proxy, count = found.pair.source, len(found.forward)
    moves = proxy.blur(found.images - proxy.points, 1e-5).astype(float)
    reach, shared = geometry.lengths(moves), found.shared_areas()[0] > 0
    tails, heads = proxy.edge_graph.nonzero()
    crosses = np.einsum("ij,ij->i", moves[tails], moves[heads]) < 0
    depths = np.where(crosses, 0, np.minimum(reach[tails], reach[heads]))
    seed = int(np.argmax(reach * shared))
    twin = found.forward[seed]
    # An extra vertex joins the seeds. Without it, the spanning tree falls into the two sides.
    costs = np.r_[2 + reach.max() - depths, 1, 1]
    edges = scipy.sparse.csr_matrix(  # unlike an array, it has the 32-bit indices that trees need
        (costs, (np.r_[tails, count, count], np.r_[heads, seed, twin])), (count + 1, count + 1)
    )
    tree = csgraph.minimum_spanning_tree(edges).tocsr()[:count, :count]
    pieces = csgraph.connected_components(tree, directed=False)[1]
    signs = np.where(pieces == pieces[seed], 1, -1)
    apart = (signs * proxy.areas) @ proxy.points
    return signs * np.sign(apart[np.abs(apart).argmax()]) * (reach + 1e-9) / 2


def zero_curves(shape: Shape, values: np.ndarray) -> list[np.ndarray]:
    """The (p, 3) polylines where values on `shape.clean` cross 0, the longest first.

    A closed one ends on its first point.
    """
    vertices = shape.clean.vertices
    tails, heads = geometry.half_edges(shape.clean.faces)
    cut = (values[tails] > 0) != (values[heads] > 0)  # two in each face that it crosses
    ends, numbers = np.unique(np.sort([tails[cut], heads[cut]], 0), axis=1, return_inverse=True)
    shares = values[ends[0]] / (values[ends[0]] - values[ends[1]])
    points = vertices[ends[0]] + shares[:, None] * (vertices[ends[1]] - vertices[ends[0]])
    links = scipy.sparse.csr_array(
        (np.ones(len(numbers) // 2), numbers.reshape(-1, 2).T), (len(points), len(points))
    )
    links += links.T
    pieces = csgraph.connected_components(links)[1]
    degrees = np.diff(links.indptr)
    curves = []
    for members in (np.flatnonzero(pieces == piece) for piece in np.unique(pieces)):
        start = members[degrees[members].argmin()]
        order = csgraph.depth_first_order(links, start, return_predecessors=False)
        curves.append(points[order if degrees[start] < 2 else np.r_[order, start]])
    return sorted(curves, key=lambda curve: -geometry.lengths(np.diff(curve, axis=0)).sum())
