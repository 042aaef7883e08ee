"""From a few rough symmetries to the whole group that they generate."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from shapekit import maps, symmetry

GROWTH = 1.6  # a true new symmetry at least doubles the group, though a few products may fail


def generated(
    candidates: Iterable[maps.ProxyMap],
    settled: Callable[[maps.ProxyMap], maps.ProxyMap],
    accepted: Callable[[maps.ProxyMap], bool],
) -> list[maps.ProxyMap]:
    """The accepted among the candidates and their products, without the identity.

    `settled` mends a product's drift. It stops once the group seems continuous.
    """
    members: list[maps.ProxyMap] = []
    generators: list[maps.ProxyMap] = []

    def is_new(found: maps.ProxyMap) -> bool:
        return not any(symmetry.is_same(found, known) for known in (None, *members))

    for candidate in filter(accepted, filter(is_new, candidates)):
        before = len(members)
        generators.append(candidate)
        members.append(candidate)
        for member in members:  # which grows meanwhile
            products = (symmetry.composed(member, generator) for generator in generators)
            mended = map(settled, filter(is_new, products))
            members.extend(filter(accepted, filter(is_new, mended)))
            if len(members) > symmetry.MOST_SYMMETRIES:
                return members
        if len(members) + 1 < GROWTH * (before + 1):
            del members[before:], generators[-1]
    return members
