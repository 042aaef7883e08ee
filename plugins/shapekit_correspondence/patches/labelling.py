"""Give each node of a graph one label, by sequential tree-reweighted message passing."""

import numpy as np

from shapekit.geometry import kernel


def cheapest_labels(
    costs: np.ndarray, links: np.ndarray, link_costs: np.ndarray, sweeps: int = 30
) -> np.ndarray:
    """The (n,) labels with about the least total cost (Kolmogorov 2006).

    `costs` is (n, labels), `links` (l, 2) with the lower node first, and `link_costs`
    (l, labels, labels).
    """
    ends = np.argsort(links.ravel(), kind="stable")
    starts = np.searchsorted(links.ravel()[ends], np.arange(len(costs) + 1))
    both_ways = np.stack([link_costs, link_costs.swapaxes(1, 2)], axis=1)
    tables = both_ways.reshape(-1, *link_costs.shape[1:])
    return _pass_messages(costs, links.ravel(), starts, ends, tables, sweeps)


@kernel
def _pass_messages(
    costs: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    tables: np.ndarray,
    sweeps: int,
) -> np.ndarray:
    """Link i has ends 2i and 2i + 1, each with its node, its table and the message that it got."""
    count, size = costs.shape
    messages, labels = np.zeros((len(nodes), size)), np.zeros(count, np.int64)
    belief = np.empty(size)
    for sweep in range(2 * sweeps + 1):
        backward, is_last = sweep % 2, sweep == 2 * sweeps
        for step in range(count):
            node, onward = count - 1 - step if backward else step, 0
            own = ends[starts[node] : starts[node + 1]]
            for a in range(size):
                belief[a] = costs[node, a]
            for end in own:
                onward += end % 2 == backward
                is_decided = is_last and end % 2
                for a in range(size):
                    belief[a] += (
                        tables[end, a, labels[nodes[end ^ 1]]] if is_decided else messages[end, a]
                    )
            labels[node], share = belief.argmin(), 1 / max(onward, len(own) - onward, 1)
            for end in own:
                if end % 2 == backward and not is_last:
                    sent = messages[end ^ 1]
                    sent[:] = np.inf
                    for a in range(size):
                        base = share * (belief[a] - belief[labels[node]]) - messages[end, a]
                        for b in range(size):
                            sent[b] = min(sent[b], base + tables[end, a, b])
                    lowest = sent.min()
                    for b in range(size):
                        sent[b] -= lowest
    return labels
