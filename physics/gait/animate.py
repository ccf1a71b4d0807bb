"""From a track and clips to the poses of a figure."""

import numpy as np

from .. import rotations
from ..arrays import Floats
from ..filters import blur, ease, smooth_below
from .figure import Figure, FigureLeg
from .footsteps import Foot, FootPlan, plan_foot
from .limb import Limb
from .mixing import Clips, Mix, mix
from .skeleton import JointPoses, PosedSkeleton
from .track import Track

HIP_BLUR = 0.15  # s. The hips glide over stairs at the height of the ground averaged over this.
DIP_BLUR = 0.07  # s. They sink this gently to where the planted feet can be reached.
WIDEST_SPLIT = 0.8  # The hips sink for a foot that is up to this share of its reach to one side.
DEEPEST_SQUAT = 0.5  # leg lengths
TIPTOE = 0.7  # rad. On stairs, the lower foot rises onto its toes by up to this before the hips sink for it.
# The heel rises by this many times what the leg lacks, since the clip's own roll undoes some.
HEEL_LIFT = 1.4
STRETCH = 0.06  # leg lengths by which the hips are higher on stairs than in a walk
TIPTOE_BLUR = 0.015  # s


def animate(figure: Figure, clips: Clips, track: Track, plant_feet: bool = True) -> JointPoses:
    """Gives a pose in the body's frame for each sample of the track."""
    is_planted = plant_feet and figure.can_plant
    mixed = mix(figure, clips, track, is_planted)
    if not is_planted:
        return mixed.poses
    facing, standing = rotations.about_z(track.headings), PosedSkeleton(figure.skeleton, clips.standing)
    places = np.array([standing.heads(leg.foot)[0] for leg in figure.legs])
    places -= places.mean(axis=0)
    # The axis across a foot stays level as the foot rolls onto its toes.
    across = [np.linalg.solve(standing.matrices(leg.foot)[0, :3, :3], (1, 0, 0)) for leg in figure.legs]
    posed = PosedSkeleton(figure.skeleton, mixed.poses)
    feet = [
        _foot(leg, posed, axis, np.sign(place[0]) * mixed.straddle, track)
        for leg, axis, place in zip(figure.legs, across, places, strict=True)
    ]
    bent, plans, heels = _planted(figure, mixed, track, feet, places[:, 1])
    # A heel is partly skinned to its shin, so bending the leg reshapes the sole. The plan is made again.
    for side, (leg, plan) in enumerate(zip(figure.legs, plans, strict=True)):
        toes = -(leg.sole_points(standing) - standing.heads(leg.foot))[0, :, 1].min()
        if toes > 0 and heels[side].any():
            pitch = -smooth_below(-np.minimum(heels[side] / toes, TIPTOE), TIPTOE_BLUR / track.interval)
            for each in (posed, bent):
                axis = rotations.unit(each.matrices(leg.foot)[:, :3, :3] @ across[side])
                each.turn(leg.foot, rotations.about(axis, pitch))
        sole = (leg.sole_points(bent) - bent.heads(leg.foot)[:, None]) @ facing.transpose(0, 2, 1)
        feet[side] = feet[side]._replace(sole=sole @ plan.turn)
    return _planted(figure, mixed, track, feet, places[:, 1])[0].poses


def _planted(
    figure: Figure, mixed: Mix, track: Track, feet: list[Foot], behind: Floats
) -> tuple[PosedSkeleton, list[FootPlan], Floats]:
    """Also gives the metres by which each heel is to rise, on a step that is lower than the other's."""
    posed, facing = PosedSkeleton(figure.skeleton, mixed.poses.copy()), rotations.about_z(track.headings)
    plans = [plan_foot(foot, side, mixed, track, figure.leg_length) for side, foot in enumerate(feet)]
    unfacing = facing.transpose(0, 2, 1)
    goals = [rotations.apply(unfacing, plan.ankle - track.positions) for plan in plans]
    axes = [posed.matrices(leg.foot)[:, :3, :3] for leg in figure.legs]

    def glided(values: Floats) -> Floats:
        return np.where(mixed.flying, values, blur(values, HIP_BLUR / track.interval, mixed.flying))

    levels = np.array([plan.level for plan in plans])
    level = glided(levels.mean(axis=0))
    if len(feet) > 2:  # A quadruped is pitched to the line that best fits the ground under its feet.
        pitch = np.arctan(glided(behind @ levels / (behind @ behind)))
        posed.swing(rotations.about(np.array((1, 0, 0)), pitch), figure.hips(posed))
    lift = level - track.positions[:, 2] - np.minimum(mixed.squat, DEEPEST_SQUAT * figure.leg_length)
    # On stairs a biped stands as tall as its legs let it.
    is_on_step = np.array([plan.turn[:, 2, 2] > 0.99 for plan in plans]) & (len(feet) == 2)
    split = glided(np.ptp(levels, axis=0) * is_on_step.all(axis=0))
    lift += np.clip(split / 2, 0, STRETCH * figure.leg_length)
    limits = [_highest_lift(limb, posed, goal) for limb, goal in zip(figure.limbs, goals, strict=True)]
    lacking = np.maximum(lift - limits, 0)
    # The hips follow an average of what the planted legs lack, and then sink by whatever is left.
    dip = -np.where(mixed.down.T, lacking, 0).max(axis=0)
    eased = ease(dip, DIP_BLUR / track.interval)
    lift += eased + smooth_below(np.minimum(dip - eased, 0), DIP_BLUR / track.interval)

    posed.shift(np.outer(lift, (0, 0, 1)))
    for limb, plan, goal, own in zip(figure.limbs, plans, goals, axes, strict=True):
        limb.reach_for(posed, goal)
        posed.turn_to(limb.end, unfacing @ plan.turn @ facing @ own)
    return posed, plans, np.clip(HEEL_LIFT * np.minimum(lacking, level - levels), 0, None) * is_on_step


def _foot(leg: FigureLeg, posed: PosedSkeleton, across: Floats, outward: Floats, track: Track) -> Foot:
    facing, ankle = rotations.about_z(track.headings), posed.heads(leg.foot)
    sole = (leg.sole_points(posed) - ankle[:, None]) @ facing.transpose(0, 2, 1)
    x, y, _ = (posed.matrices(leg.foot)[:, :3, :3] @ across).T
    ankle = rotations.apply(facing, ankle + np.outer(outward, (1, 0, 0))) + track.positions * (1, 1, 0)
    return Foot(ankle, sole, track.headings + np.arctan2(y, x))


def _highest_lift(limb: Limb, posed: PosedSkeleton, goal: Floats) -> Floats:
    hip, reach = limb.span(posed)
    x, y, z = (goal - hip).T
    aside = np.minimum(np.hypot(x, y), WIDEST_SPLIT * reach[:, 0])
    return z + np.sqrt(reach[:, 0] ** 2 - aside**2)
