"""Finds a figure's feet and legs, by where its skin is and not by a naming scheme."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import cos, radians

import numpy as np

from ...physics.arrays import Flags, Floats
from ...physics.gait import Figure, FigureLeg, JointPoses, Limb
from ...physics.gait.skeleton import PosedSkeleton, SkinPoints
from ...physics.rotations import unit
from .armature import Armature
from .skin import Skin

SOLES = 0.04  # The soles are in this share of a figure's height.
HEAD = 0.15  # The head is in this share.
UPRIGHT = cos(radians(40))  # A shin is steeper than this, and so is a thigh.
LEG_SHARE = 0.48  # The legs of a figure with no knees are taken to be this share of its height.
_FOOT = re.compile("foot|ankle", re.IGNORECASE)
# A sole keeps the vertex that is outermost in each of these directions.
_DIRECTIONS = np.array([each for each in product((-4, -1, 0, 1, 4), repeat=3) if any(each)], float)

Clouds = dict[int, Floats]  # Each joint has the (N, 3) posed vertices that it moves most.


def read_figure(armature: Armature, skin: Skin, standing: JointPoses, feet: Sequence[str] = ()) -> Figure:
    """`standing` is one upright pose. The feet are found anew unless `feet` names two of its bones."""
    posed = PosedSkeleton(armature.skeleton, standing)
    points, owners = skin.posed(posed), skin.joints[:, 0]
    clouds, heights = {joint: points[owners == joint] for joint in np.unique(owners).tolist()}, points[:, 2]

    def outline(part: Flags) -> SkinPoints:
        return skin.pick(np.flatnonzero(part)[np.unique((points[part] @ _DIRECTIONS.T).argmax(axis=0))])

    def sole(foot: int) -> SkinPoints:
        part = np.isin(owners, [joint for joint in clouds if foot in armature.skeleton.lineage(joint)])
        return outline(part) if part.any() else {foot: np.array([(0.0, 0.0, 0.0, 1.0)])}

    joints = list(dict.fromkeys(armature.joints[name] for name in feet if name in armature.joints))
    if len(joints) != 2:
        joints = _find_feet(armature, posed, clouds, heights.min() + SOLES * np.ptp(heights))
    legs = tuple(_leg(foot, sole(foot), joints, posed, clouds) for foot in joints)
    lengths = [leg.limb.span(posed)[1].item() for leg in legs if leg.limb]
    trunk = min(clouds, key=lambda joint: abs(clouds[joint][:, 2].mean() - heights.mean()))
    head = outline(heights >= heights.max() - HEAD * np.ptp(heights))
    hips = [posed.heads(leg.limb.upper if leg.limb else trunk)[0, 2] for leg in legs] or posed.heads(trunk)[
        0, 2
    ]
    leg_length = float(np.mean(lengths or LEG_SHARE * np.ptp(heights)))
    return Figure(armature.skeleton, legs, trunk, leg_length, float(np.mean(hips) - heights.min()), head)


def toe_direction(figure: Figure, posed: PosedSkeleton) -> Sequence[float]:
    """A foot reaches further before its ankle than behind it. With no feet, the front is Blender's."""
    if not figure.legs:
        return (0.0, -1.0)
    left, right = (posed.heads(leg.foot)[0, :2] for leg in figure.legs)
    soles = np.concatenate([leg.sole_points(posed)[0, :, :2] for leg in figure.legs])
    square = np.array([left[1] - right[1], right[0] - left[0]])
    ahead = (soles - (left + right) / 2) @ square
    return list(square * np.sign(ahead.max() + ahead.min()))


def unbendable_bone(armature: Armature, figure: Figure) -> str | None:
    """Names a bone of the legs, or above them, that does not simply follow its keys and its parent."""
    ends = [joint for leg in figure.legs for joint in (leg.foot, leg.limb and leg.limb.lower) if joint]
    for joint in sorted({each for end in ends for each in figure.skeleton.lineage(end)} - {0}):
        owner = armature.owners[joint]
        is_plain = owner.bone.use_inherit_rotation and owner.bone.use_local_location
        if not is_plain or any(each.enabled and each.influence for each in owner.constraints):
            return owner.name
    return None


def _find_feet(armature: Armature, posed: PosedSkeleton, clouds: Clouds, level: float) -> list[int]:
    """The feet are the two that have most of the lowest vertices."""
    counts: Counter[int] = Counter()
    for joint, cloud in clouds.items():
        if count := int((cloud[:, 2] < level).sum()):
            counts[_ankle_above(joint, armature, posed, clouds)] += count
    for joint in sorted(counts):  # The end of a shin may reach down into its boot.
        if lower := [each for each in counts if joint in armature.skeleton.lineage(each)[:-1]]:
            counts[min(lower)] += counts.pop(joint)
    feet = [joint for joint, _ in counts.most_common(2)]
    is_pair = len(feet) == 2 and min(feet) not in armature.skeleton.lineage(max(feet))
    return feet if is_pair else []


def _ankle_above(joint: int, armature: Armature, posed: PosedSkeleton, clouds: Clouds) -> int:
    lineage = armature.skeleton.lineage(joint)[1:]
    if named := [each for each in lineage if each in clouds and _FOOT.search(armature.owners[each].name)]:
        return named[0]
    parent = armature.skeleton.parents[joint]
    if parent in clouds and unit(posed.heads(parent) - posed.heads(joint))[0, 2] < UPRIGHT:
        return _ankle_above(parent, armature, posed, clouds) if len(lineage) > 2 else joint
    return joint


def _leg(foot: int, sole: SkinPoints, feet: Sequence[int], posed: PosedSkeleton, clouds: Clouds) -> FigureLeg:
    lineage = posed.skeleton.lineage
    own, other = (lineage(_above(each, feet, posed, clouds)) for each in sorted(feet, key=foot.__ne__))
    chain = [joint for joint in own if joint not in other]
    places = [posed.heads(joint)[0] for joint in (*chain, foot)]
    # Some rigs have a bone from the pelvis out to the hip, and some have twist bones down the leg.
    while len(chain) > 2 and unit(places[1] - places[0]) @ unit(places[-1] - places[0]) < UPRIGHT:
        del chain[0], places[0]
    if len(chain) < 2:
        return FigureLeg(foot, sole)
    middle = (places[0] + places[-1]) / 2
    knee = min(range(1, len(chain)), key=lambda index: float(np.linalg.norm(places[index] - middle)))
    return FigureLeg(foot, sole, Limb(chain[0], chain[knee], foot))


def _above(foot: int, feet: Sequence[int], posed: PosedSkeleton, clouds: Clouds) -> int:
    """Gives a foot's parent, or the bone whose skin ends at the ankle if the feet hang from the root."""
    lineage, parent = posed.skeleton.lineage, posed.skeleton.parents[foot]
    if not all(parent in lineage(each) for each in feet):
        return parent
    ankle = posed.heads(foot)[0]
    others = [joint for joint in clouds if set(feet).isdisjoint(lineage(joint))]
    return min(others, key=lambda joint: np.linalg.norm(clouds[joint] - ankle, axis=1).min(), default=parent)
