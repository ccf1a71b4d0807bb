"""From a track and clips to the poses of a figure."""

import numpy as np

from .. import rotations
from ..arrays import Floats
from ..filters import blur, smooth_below
from .figure import Figure, FigureLeg
from .footsteps import Foot, FootPlan, plan_foot
from .mixing import Clips, Mix, mix
from .skeleton import JointPoses, PosedSkeleton
from .track import Track

HIP_BLUR = 0.15  # s. The hips glide over stairs at the height of the ground averaged over this.
DIP_BLUR = 0.07  # s. They sink this gently to where the planted feet can be reached.
WIDEST_SPLIT = 0.8  # The hips sink for a foot that is up to this share of its reach to one side.
DEEPEST_SQUAT = 0.5  # leg lengths


def animate(figure: Figure, clips: Clips, track: Track, plant_feet: bool = True) -> JointPoses:
    """Gives a pose in the body's frame for each sample of the track."""
    mixed = mix(figure, clips, track)
    if not (plant_feet and figure.can_plant):
        return mixed.poses
    posed, facing = PosedSkeleton(figure.skeleton, mixed.poses), rotations.about_z(track.headings)
    standing = PosedSkeleton(figure.skeleton, clips.standing)
    feet = [_foot(leg, posed, standing, track) for leg in figure.legs]
    posed, plans = _planted(figure, mixed, track, feet)
    # A heel is partly skinned to its shin, so bending the leg reshapes the sole. The plan is made again.
    for side, (leg, plan) in enumerate(zip(figure.legs, plans, strict=True)):
        sole = (leg.sole_points(posed) - posed.heads(leg.foot)[:, None]) @ facing.transpose(0, 2, 1)
        feet[side] = feet[side]._replace(sole=sole @ plan.turn)
    return _planted(figure, mixed, track, feet)[0].poses


def _planted(
    figure: Figure, mixed: Mix, track: Track, feet: list[Foot]
) -> tuple[PosedSkeleton, list[FootPlan]]:
    posed, facing = PosedSkeleton(figure.skeleton, mixed.poses.copy()), rotations.about_z(track.headings)
    plans = [plan_foot(foot, side, mixed, track, figure.leg_length) for side, foot in enumerate(feet)]
    unfacing = facing.transpose(0, 2, 1)
    goals = [rotations.apply(unfacing, plan.ankle - track.positions) for plan in plans]

    level = np.mean([plan.level for plan in plans], axis=0)
    level = np.where(mixed.flying, level, blur(level, HIP_BLUR / track.interval, mixed.flying))
    lift = level - track.positions[:, 2] - np.minimum(mixed.squat, DEEPEST_SQUAT * figure.leg_length)
    limits = [_highest_lift(leg, posed, goal) for leg, goal in zip(figure.legs, goals, strict=True)]
    dip = np.where(mixed.down.T, np.minimum(limits - lift, 0), 0).min(axis=0)
    lift += smooth_below(dip, DIP_BLUR / track.interval)

    posed.shift(np.outer(lift, (0, 0, 1)))
    for leg, plan, goal in zip(figure.legs, plans, goals, strict=True):
        axes = unfacing @ plan.turn @ facing @ posed.matrices(leg.foot)[:, :3, :3]
        assert leg.limb
        leg.limb.reach_for(posed, goal)
        posed.turn_to(leg.foot, axes)
    return posed, plans


def _foot(leg: FigureLeg, posed: PosedSkeleton, standing: PosedSkeleton, track: Track) -> Foot:
    facing, ankle = rotations.about_z(track.headings), posed.heads(leg.foot)
    sole = (leg.sole_points(posed) - ankle[:, None]) @ facing.transpose(0, 2, 1)
    # The yaw is read from the axis across the foot, which stays level as the foot rolls onto its toes.
    across = np.linalg.solve(standing.matrices(leg.foot)[0, :3, :3], (1, 0, 0))
    x, y, _ = (posed.matrices(leg.foot)[:, :3, :3] @ across).T
    ankle = rotations.apply(facing, ankle) + track.positions * (1, 1, 0)
    return Foot(ankle, sole, track.headings + np.arctan2(y, x))


def _highest_lift(leg: FigureLeg, posed: PosedSkeleton, goal: Floats) -> Floats:
    assert leg.limb
    hip, reach = leg.limb.span(posed)
    x, y, z = (goal - hip).T
    aside = np.minimum(np.hypot(x, y), WIDEST_SPLIT * reach[:, 0])
    return z + np.sqrt(reach[:, 0] ** 2 - aside**2)
