"""What the manual's tables of keys promise of a live drive and a live walk."""

from math import atan2, dist

import bpy
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle
from wheelcaster.scene.live.session import Session


@pytest.fixture(autouse=True)
def ground(scene):
    add_floor()


def open_session(rig):
    return Session(bpy.context.scene, bpy.context.view_layer, rig.start)


def hold(session, actions, seconds):
    for action in actions.split():
        session.keys.press(action)
    for _ in range(round(seconds * 8)):
        session.advance(1 / 8 + 1e-9)
    session.keys.release_all()
    return session.pose


def test_forward_and_back_together_brake_and_hold():
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 5
    session = open_session(rig)
    stopped = hold(session, "forward back", 1.5).position
    assert -2.5 < stopped[1] < -(5**2) / (2 * 1.1 * 9.81)
    assert dist(hold(session, "forward back", 0.5).position, stopped) < 0.01


def test_the_camera_stays_where_the_mouse_left_it_until_the_car_drives():
    session = open_session(add_vehicle())

    def bearing(pose):
        """Of the eye, from straight behind the car."""
        return abs(atan2(session.view.eye[0] - pose.position[0], session.view.eye[1] - pose.position[1]))

    session.pilot.turn(1.0, 0.0)
    assert bearing(hold(session, "", 1)) == approx(1, abs=0.05)
    assert bearing(hold(session, "forward", 3)) < 0.15


def test_a_crouch_goes_at_half_the_walking_speed():
    rig = add_character()
    session = open_session(rig)
    before, after = (hold(session, "forward crouch", 1).position for _ in range(2))
    assert dist(before, after) == approx(rig.start.wheelcaster.character.walk_speed / 2, rel=0.02)
