"""A stick figure whose clips are drawn by trigonometry, so that its stride and speed are known."""

from math import radians, sqrt, tan

import numpy as np
import pytest
from pytest import approx

from wheelcaster.physics.gait import (
    Clips,
    Figure,
    FigureLeg,
    JointPoses,
    Limb,
    Skeleton,
    Track,
    animate,
    measure_clip,
    measure_jump,
)
from wheelcaster.physics.gait.footsteps import roll
from wheelcaster.physics.gait.skeleton import PosedSkeleton
from wheelcaster.physics.gait.track import GroundSamples

BONE, ANKLE, HIPS = 0.45, 0.08, 0.9  # m: a thigh or a shin, and the heights of the ankle and the hips
STRIDE, PERIOD, DUTY = 1.0, 1.0, 0.6  # m and s for two steps, and the share of them that a foot is down
DT = 1 / 60
PELVIS, THIGHS, SHINS, FEET = 1, (2, 5), (3, 6), (4, 7)


def stick_figure():
    heads = [(0, 0, 0), (0, 0, HIPS)]
    for side in (0.1, -0.1):
        heads += [(side, 0, 0), (0, 0, -BONE), (0, 0, -BONE)]
    offsets = np.tile(np.eye(4), (8, 1, 1))
    offsets[:, :3, 3] = heads
    sole = np.array([(x, y, -ANKLE, 1) for x in (-0.04, 0.04) for y in (-0.15, 0.05)])
    legs = tuple(FigureLeg(f, {f: sole}, Limb(t, s, f)) for t, s, f in zip(THIGHS, SHINS, FEET, strict=True))
    top = {PELVIS: np.array([(0, 0, 0.8, 1)])}
    return Figure(Skeleton((-1, 0, 1, 2, 3, 1, 5, 6), offsets), legs, PELVIS, 2 * BONE, HIPS, top)


FIGURE = stick_figure()


def poses_with(ankles):
    """Each ankle is (Y, lift) at every sample. A leg is an isosceles triangle, and its sole is level."""
    count = len(ankles[0][0])
    pitches = np.zeros((count, 8))
    for (y, lift), thigh in zip(ankles, THIGHS, strict=True):
        drop = HIPS - ANKLE - lift
        swing, bend = np.arctan2(y, drop), np.arccos(np.hypot(y, drop) / (2 * BONE))
        pitches[:, thigh : thigh + 3] = np.column_stack([swing - bend, 2 * bend, -swing - bend])
    rotation = np.zeros((count, 8, 4))
    rotation[..., 0], rotation[..., 1] = np.cos(pitches / 2), np.sin(pitches / 2)
    return JointPoses(np.zeros((count, 8, 3)), rotation, np.ones((count, 8, 3)))


def walking(strides=1, root_motion=False):
    phases, reach, ankles = np.linspace(0, strides, 60 * strides + 1), DUTY * STRIDE / 2, []
    for own in (phases % 1, (phases + 0.5) % 1):
        swung = np.clip((own - DUTY) / (1 - DUTY), 0, 1)
        ankles.append((np.interp(own, (0, DUTY, 1), (-reach, reach, -reach)), 0.12 * np.sin(np.pi * swung)))
    poses = poses_with(ankles)
    poses.location[:, PELVIS, 1] = -STRIDE * phases * root_motion
    return poses


def standing(count=2):
    return poses_with([(np.zeros(count), np.zeros(count))] * 2)


CLIPS = Clips(measure_clip(FIGURE, walking(), PERIOD), idle=measure_clip(FIGURE, standing(5), 1.0))


def level(gone):
    return np.zeros_like(gone)


class Walk:
    """The figure `gone` metres along -Y at each sample, on ground of `height(gone)` and of that `slope`."""

    def __init__(self, gone, height=level, slope=0.0, crouch=0.0):
        count, normal = len(gone), np.array((0, slope, 1)) / sqrt(1 + slope**2)
        positions = np.column_stack([np.zeros(count), -gone, height(gone)])

        def ground(_samples, places):
            return GroundSamples(height(-places[:, 1]), np.tile(normal, (len(places), 1)))

        track = Track(DT, positions, np.zeros(count), np.ones(count, bool), np.full(count, crouch), ground)
        posed = PosedSkeleton(FIGURE.skeleton, animate(FIGURE, CLIPS, track))
        self.hips, self.knees = (posed.heads(joint) + positions for joint in (PELVIS, SHINS[0]))
        self.soles = np.array([leg.sole_points(posed) + positions[:, None] for leg in FIGURE.legs])
        self.gaps = self.soles[..., 2] - height(-self.soles[..., 1])  # (foot, sample, corner)
        self.is_planted = (np.abs(self.gaps) < 1e-4).all(axis=2)

    def footprints(self):
        """How far along each foot comes down, in order."""
        lands = self.is_planted[:, 1:] & ~self.is_planted[:, :-1]
        return np.sort(-self.soles[:, 1:, :, 1].mean(axis=2)[lands])


def steadily(speed, seconds=5):
    return speed * np.arange(0, seconds, DT)


@pytest.mark.parametrize("strides", [1, 2])
@pytest.mark.parametrize("root_motion", [False, True], ids=["in place", "root motion"])
def test_a_clips_speed_and_stride_are_measured(strides, root_motion):
    clip = measure_clip(FIGURE, walking(strides, root_motion), strides * PERIOD)
    assert clip.velocity == approx((0, -STRIDE / PERIOD), abs=1e-6)
    assert (clip.strides, clip.stride) == (strides, approx(STRIDE))
    assert clip.start * strides % 1 == approx(DUTY / 2, abs=0.02)
    assert (clip.stance > 0).mean() == approx(DUTY, abs=0.03)


def test_a_walk_whose_feet_dip_and_hover_still_has_one_on_the_ground():
    phases, ankles = np.linspace(0, 1, 61), []
    for own in (phases % 1, (phases + 0.5) % 1):
        lift = np.interp(own, (0, 0.1, 0.2, 0.4, 0.5, 0.75, 1), (0.0, 0.07, 0.07, 0.07, 0.15, 0.22, 0.0))
        ankles.append((np.interp(own, (0, 0.5, 1), (-0.25, 0.25, -0.25)), lift))
    clip = measure_clip(FIGURE, poses_with(ankles), PERIOD)
    assert clip.speed == approx(1.0, abs=0.01) and (clip.stance > 0).any(axis=1).all()
    middle = FIGURE.legs[0].sole_points(PosedSkeleton(FIGURE.skeleton, clip.poses))[15, :, 2]
    assert middle == approx(0, abs=1e-6)


def test_a_clip_that_stands_has_no_speed():
    assert CLIPS.idle.speed == 0


def test_a_jump_keeps_its_flight_without_its_rise():
    poses, times = standing(41), np.linspace(-1, 1, 41)
    poses.location[:, PELVIS, 2] = np.maximum(0.5 - 2 * times**2, 0)
    posed = PosedSkeleton(FIGURE.skeleton, measure_jump(FIGURE, poses, 1.0).poses)
    assert posed.heads(PELVIS)[:, 2] == approx(HIPS)
    assert len(posed.heads(PELVIS)) == approx(41 / 2, abs=3)


@pytest.mark.parametrize("goal", [(0.1, -0.3, 0.3), (0.3, 0.2, 0.4), (0.1, 0, -5)])
def test_a_leg_reaches_for_a_goal_with_its_knee_forward_and_its_bones_unstretched(goal):
    posed, leg = PosedSkeleton(FIGURE.skeleton, standing(1)), FIGURE.limbs[0]
    leg.reach_for(posed, np.array([goal]))
    hip, knee, ankle = (posed.heads(joint)[0] for joint in (leg.upper, leg.lower, leg.end))
    way = goal - hip
    assert ankle == approx(
        hip + way * min(1, 2 * BONE / np.linalg.norm(way)), abs=0.01 if goal[2] < 0 else 1e-9
    )
    assert np.linalg.norm([knee - hip, ankle - knee], axis=1) == approx(BONE)
    assert knee[1] < (hip[1] + ankle[1]) / 2


@pytest.mark.parametrize("speed", [0.5, 1.0, 1.3])
def test_planted_feet_stay_still_and_strides_go_with_the_root_of_the_speed(speed):
    walk = Walk(steadily(speed))
    stays = walk.is_planted[:, 1:] & walk.is_planted[:, :-1]
    assert stays.mean() == approx(DUTY, abs=0.06)
    assert np.abs(np.diff(walk.soles, axis=1)[stays]).max() < 1e-4
    assert np.diff(walk.footprints())[:-1] == approx(STRIDE / 2 * sqrt(speed * PERIOD / STRIDE), abs=0.02)


def test_soles_lie_along_a_ramp_and_strides_shorten_on_it():
    slope = tan(radians(30))
    walk = Walk(steadily(1), lambda gone: slope * gone, slope)
    assert walk.is_planted.mean() > 0.5 and walk.gaps.min() > -1e-3
    assert np.median(np.diff(walk.footprints())) < 0.8 * STRIDE / 2


def test_on_stairs_each_sole_rests_on_one_tread_and_clears_the_steps():
    walk = Walk(steadily(0.7), lambda gone: 0.15 * np.floor(gone / 0.3))
    # The lower foot may be on its toes, so two corners of a sole are enough.
    assert ((np.abs(walk.gaps) < 1e-4).sum(axis=2) >= 2).any(axis=0).all() and walk.gaps.min() > -1e-3
    assert np.abs(np.diff(walk.hips[:, 2])).max() < 0.15 / 4  # The capsule rises a whole step at once.


@pytest.mark.parametrize("metres", [1.2, 1.35, 1.7])
def test_a_walk_of_any_length_ends_standing_with_a_whole_number_of_steps_behind_it(metres):
    there = np.clip(np.arange(-1, metres + 1, DT), 0, metres)
    walk = Walk(np.concatenate([there, metres + there]))
    assert walk.is_planted[:, -1].all()
    assert -walk.soles[:, -1, :, 1].mean(axis=1) == approx(2 * metres + 0.05, abs=0.01)
    # So the second walk sets off as the first did, on one foot or the other.
    first, second = np.split(np.sort(walk.gaps[..., 0], axis=0), 2, axis=1)
    assert second == approx(first, abs=0.005)


def test_without_a_clip_for_it_a_crouch_bends_the_knees():
    walk = Walk(np.zeros(30), crouch=0.3)
    assert walk.is_planted.all() and walk.hips[:, 2] == approx(HIPS - 0.3)
    assert walk.knees[:, 1] == approx(-sqrt(BONE**2 - ((HIPS - 0.3 - ANKLE) / 2) ** 2))


def test_a_sole_that_stretches_rests_on_its_greater_part_and_only_the_rest_slides():
    """A heel that is partly skinned to the shin moves against the other points."""
    sole = np.tile([(-0.04, -0.15, -ANKLE), (0.04, -0.15, -ANKLE), (0, 0.05, -ANKLE)], (5, 1, 1))
    sole[:, 2, 1] += np.linspace(0, 0.03, 5)
    toes = (sole + roll(sole, 2 * BONE)[:, None])[:, :2]
    assert np.ptp(toes, axis=0).max() < 1e-9
