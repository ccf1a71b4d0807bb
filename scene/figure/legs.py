"""Finds a figure's feet and legs, by where its skin is and not by a naming scheme."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product
from math import cos, radians

import numpy as np

from ...physics.arrays import Flags, Floats
from ...physics.gait import Figure, FigureLeg, HumanBones, JointPoses, Limb
from ...physics.gait.skeleton import PosedSkeleton, SkinPoints
from ...physics.rotations import unit
from .armature import Armature
from .skin import Skin

SOLES = 0.04  # The soles are in this share of a figure's height.
LOWEST = 8  # The skin of so many bones may hang below the feet, as that of a weapon or a tail does.
WHEELBASE = 0.25  # Fore feet and hind feet are this share of the height apart at least.
HEAD = 0.15  # The head is in this share.
UPRIGHT = cos(radians(40))  # A shin is steeper than this, and so is a thigh.
LEG_SHARE = 0.48  # The legs of a figure with no knees are taken to be this share of its height.
_FOOT = re.compile("foot|ankle", re.IGNORECASE)
# A sole keeps the vertex that is outermost in each of these directions.
_DIRECTIONS = np.array([each for each in product((-4, -1, 0, 1, 4), repeat=3) if any(each)], float)

Clouds = dict[int, Floats]  # Each joint has the (N, 3) posed vertices that it moves most.


def read_figure(
    armature: Armature, skin: Skin, standing: JointPoses, feet: Sequence[str], human: HumanBones | None
) -> Figure:
    """`standing` is one upright pose. The feet are a humanoid's, or the bones that `feet` names, or found."""
    posed, lineage = PosedSkeleton(armature.skeleton, standing), armature.skeleton.lineage
    points, owners = skin.posed(posed), skin.joints[:, 0]
    clouds, heights = {joint: points[owners == joint] for joint in np.unique(owners).tolist()}, points[:, 2]

    def under(top: int) -> Flags:
        return np.isin(owners, [joint for joint in clouds if top in lineage(joint)])

    def outline(part: Flags) -> SkinPoints:
        return skin.pick(np.flatnonzero(part)[np.unique((points[part] @ _DIRECTIONS.T).argmax(axis=0))])

    def sole(foot: int) -> SkinPoints:
        part = under(foot)
        if not part.any():  # The shin moves the whole boot.
            part = under(armature.skeleton.parents[foot])
            part &= heights < heights[part].min(initial=np.inf) + 2 * SOLES * np.ptp(heights)
        return outline(part) if part.any() else {foot: np.array([(0.0, 0.0, 0.0, 1.0)])}

    if human:
        legs = tuple(FigureLeg(leg.end, sole(leg.end), leg) for leg in human.legs)
    else:
        named = list(dict.fromkeys(armature.joints[name] for name in feet if name in armature.joints))
        joints = _find_feet(armature, posed, clouds, float(np.ptp(heights)))
        joints = named if len(named) == 2 and not set(named) <= set(joints) else joints
        legs = tuple(_leg(foot, sole(foot), joints, posed, clouds) for foot in joints)
    floor = min((leg.sole_points(posed)[..., 2].min() for leg in legs), default=heights.min())
    top = under(human.head) if human and human.head else np.zeros(len(heights), bool)
    top = top if top.any() else ~top
    height = heights[top].max() - floor
    lengths = [leg.limb.span(posed)[1].item() for leg in legs if leg.limb]
    middle = points.mean(axis=0)
    trunk = min(clouds, key=lambda joint: np.linalg.norm((clouds[joint].mean(axis=0) - middle) * (3, 3, 1)))
    head = outline(top & (heights >= floor + (1 - HEAD) * height))
    hips = [posed.heads(leg.limb.upper if leg.limb else trunk)[0, 2] for leg in legs] or posed.heads(trunk)[
        0, 2
    ]
    leg_length = float(np.mean(lengths or LEG_SHARE * height))
    return Figure(armature.skeleton, legs, trunk, leg_length, float(np.mean(hips) - floor), head)


def toe_direction(figure: Figure, posed: PosedSkeleton) -> Sequence[float]:
    """A foot reaches further before its ankle than behind it. With no feet, the front is Blender's."""
    if not figure.legs:
        return (0.0, -1.0)
    left, right = (posed.heads(leg.foot)[0, :2] for leg in figure.legs[:2])
    soles = np.concatenate([leg.sole_points(posed)[0, :, :2] for leg in figure.legs[:2]])
    square = np.array([left[1] - right[1], right[0] - left[0]])
    ahead = (soles - (left + right) / 2) @ square
    return list(square * np.sign(ahead.max() + ahead.min()))


def _find_feet(armature: Armature, posed: PosedSkeleton, clouds: Clouds, height: float) -> list[int]:
    """The feet are the lowest pair of like parts, and any second pair that stands well before or behind."""
    lineage = armature.skeleton.lineage

    def pairs(feet: list[int]) -> list[tuple[int, int]]:
        return [
            (one, other)
            for one, other in combinations(feet, 2)
            if len(lineage(one)) == len(lineage(other))
            and abs((posed.heads(one) - posed.heads(other))[0, 2]) < 2 * SOLES * height
        ]

    lows = sorted(float(cloud[:, 2].min()) for cloud in clouds.values())[:LOWEST]
    for low in lows:
        if first := next(iter(pairs(_lowest_parts(armature, posed, clouds, low + SOLES * height))), None):
            for second in pairs(_lowest_parts(armature, posed, clouds, low + 3 * SOLES * height)):
                gaps = [np.linalg.norm(posed.heads(a) - posed.heads(b)) for a, b in product(first, second)]
                if min(gaps) > WHEELBASE * height:
                    return [*first, *second]
            return list(first)
    feet = _lowest_parts(armature, posed, clouds, lows[0] + SOLES * height)[:2]
    return feet if len(feet) == 2 else []


def _lowest_parts(armature: Armature, posed: PosedSkeleton, clouds: Clouds, level: float) -> list[int]:
    """Lists the ankles of all that has skin below a level, those with most vertices there first."""
    counts: Counter[int] = Counter()
    lineage = armature.skeleton.lineage
    for joint, cloud in clouds.items():
        if count := int((cloud[:, 2] < level).sum()):
            counts[_ankle_above(joint, armature, posed, clouds)] += count
    for joint in sorted(counts, key=lambda each: len(lineage(each))):  # A shin may reach down into its boot.
        if lower := [each for each in counts if joint in lineage(each)[:-1]]:
            counts[min(lower)] += counts.pop(joint)
    return [joint for joint, _ in counts.most_common()]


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
    own, *others = (lineage(_above(each, feet, posed, clouds)) for each in sorted(feet, key=foot.__ne__))
    chain = [joint for joint in own if not any(joint in other for other in others)]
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
