"""Stairs, steps to the side and back, turns on the spot, four legs, and a live walk."""

from math import atan2, pi

import numpy as np
import pytest
from pytest import approx

from support.buildings import block, build, flight, give_path, ramp
from support.figures import watch_feet
from support.humanoids import add_person, add_quadruped, bends, heads
from support.rigs import key
from wheelcaster import scene as api
from wheelcaster.scene.blender import animation
from wheelcaster.scene.live.session import Session

FLOOR = [block("Floor", (-40, -40, -1), (40, 40, 0))]
LEGS = [[f"mixamorig:{side}{bone}" for bone in ("UpLeg", "Leg", "Foot")] for side in ("Left", "Right")]
ANKLES = [leg[2] for leg in LEGS]


def baked(scene, armature, points, speed, frames, start=None):
    start = start or api.rig_character([armature])
    if points:
        give_path(start, points)
    start.wheelcaster.target_speed, scene.frame_end = speed, frames
    api.bake()
    return range(1, frames + 1)


def assert_steps(armature, ankles, ground, frames):
    feet = watch_feet(armature.children[0], ankles, ground, frames)
    assert np.nanmax(feet.slips) < 0.05 and feet.heights.min() > -0.01
    assert feet.heights.min(axis=1).max() < 0.01 and (feet.heights.max(axis=0) > 0.02).all()


@pytest.mark.slow
@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_it_slows_for_stairs_and_takes_them_upright_a_tread_at_a_time(scene, rise):
    ground, person = build(flight(rise, steps=6)), add_person()
    frames = baked(scene, person, [(0, 0, 0), (0, -6, 6 * rise)], 1.7, 115)
    left, right = (heads(person, leg, frames) for leg in LEGS)
    y = (left[:, 0, 1] + right[:, 0, 1]) / 2
    on_stairs = (y < -1.28) & (y > -2.4)
    assert 1.7 < 4 / (on_stairs.sum() / 24) < 2.5  # treads a second
    assert (y[-2] - y[-1]) * 24 == approx(1.7, abs=0.1)
    straighter = np.minimum(bends(left), bends(right))[on_stairs]
    assert np.median(straighter) < 40 and straighter.max() < 60
    assert_steps(person, ANKLES, ground, frames)


def test_a_ramp_does_not_slow_it(scene):
    build(ramp(0.3))
    person = add_person()
    y = heads(person, ["mixamorig:Hips"], baked(scene, person, [(0, 0, 0), (0, -9, 1)], 1.5, 49)[::48])[
        :, 0, 1
    ]
    assert y[0] - y[1] > 2.8


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0.7, 0.7)], ids=["left", "right", "back", "askew"])
def test_facing_its_look_it_steps_sideways_and_backward(scene, way):
    ground, person = build(FLOOR), add_person()
    start = api.rig_character([person])
    start.wheelcaster.face_look = True
    frames = baked(scene, person, [(0, 0, 0), (9 * way[0], 9 * way[1], 0)], 0.8, 40, start)
    left, right = (heads(person, leg, frames) for leg in LEGS)
    assert (left[-1, 0] - left[0, 0])[:2] == approx(np.multiply(way, 0.8 * 39 / 24), abs=0.08)
    assert (left - right)[:, 0, 0].min() > 0.19 and (left - right)[:, 2, 0].min() > 0.07  # No leg crosses.
    assert np.abs(left[:, 2] - left[:, 0])[:, :2].max() < 0.45
    assert_steps(person, ANKLES, ground, frames)


def test_it_turns_on_the_spot_in_steps(scene):
    ground, person = build(FLOOR), add_person()
    start = api.rig_character([person])
    start.wheelcaster.face_look = True
    key(start, "look", {1: (0, 0), 5: (0, 0), 6: (3.0, 0)})
    frames = baked(scene, person, None, 0, 50, start)
    points = heads(person, [LEGS[1][0], LEGS[0][0], ANKLES[0], "mixamorig:LeftToeBase"], frames)
    hips, foot = (np.unwrap([atan2(y, x) for x, y, _ in points[:, a + 1] - points[:, a]]) for a in (0, 2))
    assert hips[-1] == approx(3.0, abs=0.05) and np.abs(foot + pi / 2 - hips).max() < 0.9
    assert_steps(person, ANKLES, ground, frames)


@pytest.mark.parametrize("rise", [0.15, -0.15])
def test_a_quadruped_is_pitched_to_the_stairs_on_all_four_feet(scene, rise):
    ground, beast = build(flight(rise, 0.35)), add_quadruped()
    frames = baked(scene, beast, [(0, 0, 0), (0, -6, 10 * rise)], 1.0, 90)
    _, y, z = np.diff(heads(beast, ["Rump", "Withers"], frames[-12:]), axis=1).mean(axis=(0, 1))
    assert z / -y == approx(rise / 0.35, abs=0.08)
    feet = watch_feet(beast.children[0], [f"Paw{leg}" for leg in range(4)], ground, frames)
    assert (np.isfinite(feet.slips).mean(axis=0) > 0.4).all()
    assert np.nanmax(feet.slips) < 0.05 and feet.heights.min() > -0.01


def test_legs_move_in_a_live_walk_and_are_given_back(scene):
    build(FLOOR)
    person = add_person()
    start = api.rig_character([person])
    before = [bone.matrix_basis.copy() for bone in person.pose.bones]
    session, ahead = Session(scene, scene.view_layers[0], start), []
    session.keys.step = lambda: {"forward": 1.0}
    for _ in range(40):
        session.advance(1 / 24)
        scene.view_layers[0].update()
        left, right = (person.pose.bones[name].head.y for name in ANKLES)
        ahead.append(left - right)
    session.close()
    assert min(ahead) < -0.4 and max(ahead) > 0.4 and np.count_nonzero(np.diff(np.sign(ahead[5:]))) in (2, 3)
    assert [bone.matrix_basis for bone in person.pose.bones] == before and not animation.action_of(person)
