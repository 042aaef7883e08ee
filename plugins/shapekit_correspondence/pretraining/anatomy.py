"""Creatures as trees of tapered parts. The trunk is 1 long, from the hips to the shoulders."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .bodies import MIRROR, turn

Range = tuple[float, float]
Traits = dict[str, float]  # each from about 0 to 1


@dataclass(frozen=True)
class Part:
    name: str
    parent: str
    start: np.ndarray
    end: np.ndarray
    radii: Range
    width: float  # from side to side, against its depth
    blend: float  # the radius of the fillet where it meets the rest
    bend: Range  # degrees that it may pitch, nose down
    sway: float  # and about how far it turns otherwise
    present: bool = True  # one that is not still has a place on the template

    def at(self, share: float | np.ndarray) -> np.ndarray:
        return self.start + share * (self.end - self.start)


@dataclass(frozen=True)
class BodyPlan:
    """Where along the trunk the pairs of legs are, and what else there is."""

    legs: tuple[float, ...] = (0, 1)
    rider: bool = False  # an upright second trunk with arms, as a centaur has
    wings: bool = False


@dataclass
class _Builder:
    traits: Traits
    parts: dict[str, Part] = field(default_factory=dict)

    def trait(self, name: str, least: float, most: float) -> float:
        share = self.traits[name]
        return least * (most / least) ** share if least > 0 else least + (most - least) * share

    def add(
        self,
        name: str,
        parent: str,
        pitch: float,
        length: float,
        radii: Range,
        bend: Range = (0, 0),
        sway: float = 0,
        *,
        start: np.ndarray | None = None,
        spread: float = 0,
        width: float = 1,
        blend: float = 0.02,
        present: bool = True,
    ) -> Part:
        """`pitch` is in degrees above straight ahead, and `spread` in degrees out to the left."""
        start = self.parts[parent].end if start is None else start
        heading = turn([-1, 0, 0], pitch) @ turn([0, 1, 0], spread)[:, 2]
        ends = start, start + length * heading
        self.parts[name] = Part(name, parent, *ends, radii, width, blend, bend, sway, present)
        return self.parts[name]


def anatomy(plan: BodyPlan, traits: Traits) -> list[Part]:
    """The parts, parents first. Names that end in .L have a twin on the right."""
    builder = _Builder(traits)
    depth = _trunk(builder)
    _head(builder, *(_rider(builder, depth) if plan.rider else ("chest", depth)))
    _tail(builder)
    for place in plan.legs:
        _leg(builder, place, depth)
    if plan.wings:
        span, chord = builder.trait("span", 0.4, 0.9), builder.trait("chord", 0.1, 0.25)
        root = builder.parts["chest"].at(0.5) + np.array([0.4, 0.5, 0]) * depth
        flat: dict[str, Any] = {"spread": 25, "width": 0.2}
        builder.add("wing.L", "chest", 100, span, (chord, chord), (-20, 20), 25, start=root, **flat)
        builder.add("pinion.L", "wing.L", 125, span, (chord, chord / 2), (-30, 20), 20, **flat)
    left = [part for part in builder.parts.values() if part.name.endswith(".L")]
    return [*builder.parts.values(), *map(_twin, left)]


def random_traits(random: np.random.Generator) -> Traits:
    """Independent, except that stout creatures tend to be stout all over, with short legs."""
    bulk = random.random()
    traits = defaultdict[str, float](lambda: random.beta(1.3, 1.3))
    for name in ("depth", "width", "waist", "limb", "throat", "muzzle"):
        traits[name] = 0.6 * bulk + random.uniform(-0.05, 0.45)
    traits["leg"] = 0.35 * (1 - bulk) + random.uniform(0, 0.65)
    return traits


def _twin(part: Part) -> Part:
    name, parent = (each.replace(".L", ".R") for each in (part.name, part.parent))
    return replace(part, name=name, parent=parent, start=MIRROR * part.start, end=MIRROR * part.end)


def _trunk(builder: _Builder) -> float:
    trait, depth = builder.trait, builder.trait("depth", 0.17, 0.44)
    shares = trait("rump", 0.65, 1), trait("waist", 0.65, 1.15), 1.05, trait("chest", 0.8, 1.1)
    radii, parent = depth * np.array(shares), ""
    # The back stays nearly level, so that the belly takes up the differences.
    heights = 0.7 * (depth - radii) + trait("slope", -0.08, 0.12) * np.linspace(0, 1, 4)
    for at, name in enumerate(("loin", "belly", "chest")):
        pitch = np.degrees(np.arctan(3 * (heights[at + 1] - heights[at])))
        start = None if parent else np.zeros(3)
        width = trait("width", 0.62, 1.05)
        ends = radii[at], radii[at + 1]
        builder.add(name, parent, pitch, 1 / 3, ends, (-16, 16), 9, start=start, width=width)
        parent = name
    return depth


def _rider(builder: _Builder, depth: float) -> tuple[str, float]:
    trait, girth = builder.trait, 0.6 * depth
    tall, arm = trait("rider", 0.45, 0.8), trait("arm", 0.3, 0.5)
    radii = girth, 1.1 * girth
    rider = builder.add("rider", "chest", 80, tall, radii, (-20, 30), 12, width=1.3, blend=0.08)
    thick = trait("biceps", 0.05, 0.085)
    root = rider.end + np.array([1.3 * girth, 0, 0])
    radii = 1.2 * thick, 0.8 * thick
    builder.add("arm.L", "rider", -85, arm, radii, (-90, 40), 30, start=root, spread=55)
    builder.add("forearm.L", "arm.L", -60, arm, (0.8 * thick, thick / 2), (-90, 10), 12, spread=45)
    radii = 0.8 * thick, 0.7 * thick
    builder.add("hand.L", "forearm.L", -60, arm / 3, radii, (-30, 30), 20, spread=45, width=0.5)
    return "rider", girth


def _head(builder: _Builder, parent: str, depth: float) -> None:
    trait, add = builder.trait, builder.add
    skull = trait("skull", 0.1, 0.19)
    rise = trait("rise", 0, 60) + 45 * (parent == "rider")
    length = trait("neck", 0.24, 0.75) / 2
    base, top = depth * trait("throat", 0.6, 0.92), skull * trait("throat", 0.65, 1.15)
    middle = 0.4 * base + 0.6 * top
    neck: dict[str, Any] = {"width": trait("nape", 0.6, 1), "blend": 0.04}
    add("neck", parent, rise, length, (base, middle), (-25, 40), 15, **neck)
    add("nape", "neck", rise, length, (middle, top), (-20, 25), 15, **neck)
    pitch, width = trait("brow", -55, -5), trait("face", 0.7, 1.1)
    head = add("head", "nape", pitch, 0.7 * skull, (skull, skull), (-30, 25), 15, width=width)
    up = turn([-1, 0, 0], pitch)[:, 1]
    snout = 0.6 * skull + trait("snout", 0.04, 0.32)
    radii = 0.68 * skull, skull * trait("muzzle", 0.25, 0.75)
    add("snout", "head", pitch - 5, snout, radii, width=trait("nose", 0.8, 1.25), blend=0.03)
    hinge, radii = head.end - 0.5 * skull * up, (0.45 * skull, 0.5 * radii[1])
    gape = 0, max(trait("gape", -60, 40), 0)
    pitch_of_jaw = pitch - 4 - gape[1]
    add(
        "jaw",
        "head",
        pitch_of_jaw,
        0.93 * snout,
        radii,
        (-3, 5),
        start=hinge,
        width=1.3,
        blend=0.01,
    )
    for name, present in (
        ("ear", builder.traits["ear"] > 0.05),
        ("horn", trait("horn", 0, 1) > 0.9),
    ):
        size = trait(f"{name} length", 0.05, 0.2)
        root = head.start + 0.7 * skull * up
        root = root + np.array([0.5 * width * skull, 0, 0.08 * (name == "horn")])
        radii = (0.025 + 0.15 * size, 0.016) if name == "ear" else (0.03, 0.014)
        lean = pitch + trait(f"{name} lean", 80, 150)
        spread = trait(f"{name} spread", 10, 75)
        options = {"start": root, "spread": spread, "present": present, "blend": 0.01}
        add(f"{name}.L", "head", lean, size, radii, (-15, 15), 12, **options)


def _tail(builder: _Builder) -> None:
    trait, loin = builder.trait, builder.parts["loin"]
    length, thick = trait("tail", 0.2, 1.25) / 4, trait("brush", 0.02, 0.06)
    radii = (
        thick * np.array([1.2, 1, 1, 1, 0.6]) * trait("plume", 0.8, 1.9) ** np.r_[0, 0.4, 1, 1, 0]
    )
    root, parent = loin.radii[0] * np.array([0, 0.55, -0.7]), "loin"
    for at in range(4):
        pitch = 175 + trait("droop", -15, 70) * (at + 2) / 5
        ends = (radii[at], radii[at + 1])
        start = None if at else root
        builder.add(
            f"tail{at}", parent, pitch, length, ends, (-20, 35), 18, start=start, blend=0.015
        )
        parent = f"tail{at}"


def _leg(builder: _Builder, place: float, depth: float) -> None:
    trait, hind = builder.trait, place < 0.5
    parent = ("loin", "belly", "chest")[min(int(3 * place), 2)]
    trunk, thin = builder.parts[parent], trait("limb", 0.028, 0.1)
    hoof, crouch = trait("hoof", 0, 1), trait("crouch", 0.4, 1.3)
    top = depth * trait("haunch" if hind else "shoulder", 0.5, 0.75) * (1 if hind else 0.8)
    knee = 0.35 * top + thin * trait("calf", 0.6, 1.1)
    aside = max(trunk.width * depth * trait("stance", 0.45, 0.7), 1.1 * knee)
    start = trunk.at(3 * place - min(int(3 * place), 2)) + np.array([aside, -0.1 * depth, 0])
    height = 0.8 * depth + trait("leg", 0.24, 0.95) * (trait("rake", 0.9, 1.15) if hind else 1)
    cannon = (0.24 if hind else 0.14) + 0.13 * hoof
    lengths = height * np.array([0.5 * (1 - cannon), 0.5 * (1 - cannon), cannon])
    pitches = -90 + crouch * np.array([22, -36, 4] if hind else [-16, 2, 5])
    radii = top, knee, 1.15 * thin, thin
    bends = ((-55, 45), (-25, 60), (-60, 20)) if hind else ((-60, 45), (-75, 12), (-10, 95))
    for at, (pitch, length, bend) in enumerate(zip(pitches, lengths, bends, strict=True)):
        name, ends = f"leg{place}-{at}.L", (radii[at], radii[at + 1])
        options = {"start": None if at else start, "width": (0.62, 0.75, 0.9)[at], "spread": 3}
        options["blend"] = (0.05, 0.02, 0.01)[at]
        builder.add(name, parent, pitch, length, ends, bend, (10, 3, 3)[at], **options)  # type: ignore[arg-type]
        parent = name
    paw, length = thin * trait("paw", 1, 1.45), trait("toes", 0.05, 0.13)
    ends = thin, paw
    builder.add(f"paw{place}.L", parent, -10 - 50 * hoof, length, ends, (-15, 65), 5, width=1.15)
