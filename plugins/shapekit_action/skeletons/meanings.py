"""What a joint's name means, whichever sensor or rig it comes from."""

import re
from collections.abc import Sequence

# Likelier names come first, and each joint is used once. So `LeftHand` is the wrist in a rig with
# no `LeftWrist`, and `LeftShoulder` is only the collar in one that has a `LeftArm`.
CENTRAL = {
    "hips": "hips hipcenter spinebase pelvis midhip hip root",
    "spine": "spinemid abdomen spine lowerback torso chest",
    "neck": "shouldercenter spineshoulder lowerneck neck neck01",
    "head": "head nose",
}
SIDED = {
    "shoulder": "upperarm upperarm01 uparm arm shldr humerus shoulder",
    "elbow": "elbow forearm lowerarm lowerarm01 lowarm radius",
    "wrist": "wrist hand",
    "hand": "hand palm mid1 handmiddle1 middle01 handindex1 index handend wristend",
    "hip": "upleg upperleg upperleg01 thigh femur hip",
    "knee": "knee shin calf lowerleg lowerleg01 lowleg tibia leg",
    "ankle": "ankle foot",
    "foot": "foot toebase toe toes toe0 ball footindex bigtoe footend ankleend",
}
SIDES = "left", "right"
LIMBS = [
    f"{side} {part}"
    for side in SIDES
    for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
]


def parsed(name: str) -> tuple[str, str]:
    """A name's side and the rest of it: `mixamorig:LeftUpLeg` gives ("left", "upleg")."""
    own = re.sub(r"(?i)^(.*[:|]|mixamorig\d*|bip\d+)", "", name)
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", own)]
    for side in SIDES:
        if side in words or side[0] in words:
            return side, "".join(word for word in words if word not in (side, side[0]))
    joined = "".join(words)
    parts = " ".join(SIDED.values()).split()
    for side in SIDES:
        if joined.startswith(side) or (joined[:1] == side[0] and joined[1:] in parts):
            return side, joined.removeprefix(side if joined.startswith(side) else side[0])
    return "", joined


def meanings_of(names: Sequence[str]) -> dict[str, int]:
    """The joint for each meaning that is there, such as "neck" or "left elbow"."""
    free = {parsed(name): at for at, name in reversed(list(enumerate(names)))}
    found = {}
    for side, table in (("", CENTRAL), *((side, SIDED) for side in SIDES)):
        for meaning, spellings in table.items():
            keys = [(side, word) for word in spellings.split() if (side, word) in free]
            if keys:
                found[f"{side} {meaning}".strip()] = free.pop(keys[0])
    return found
