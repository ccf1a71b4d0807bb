"""Where a live drive is watched from, and where Walk From Here starts."""

from math import dist, pi, radians

import bpy
import numpy as np
import pytest
from mathutils import Euler, Quaternion, Vector
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle
from wheelcaster.scene.baking.extras.cameras.aiming import trail
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.live.visitor import add_visitor, remove_visitor


def open_session(rig):
    return Session(bpy.context.scene, bpy.context.view_layer, rig.start)


def add_box(center, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=center, scale=size)


def visit(scene, eye, angles, flat=False):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return add_visitor(scene, depsgraph, scene.collection, Vector(eye), Euler(angles).to_quaternion(), flat)


@pytest.mark.parametrize("redraws", [1, 4, 60])
def test_the_lag_behind_a_steady_target_is_the_same_at_any_redraw_rate(redraws):
    lag, speed, time = 0.0, 3.0, 0.4
    for _ in range(redraws):
        lag = trail(lag, speed / redraws, 1 / redraws, time)
    assert lag == approx(speed * time * (1 - np.exp(-1 / time)))


@pytest.mark.parametrize("size", [0.07, 1.0, 3.0])
def test_the_chase_camera_looks_at_the_vehicle_from_behind(scene, size):
    add_floor()
    rig = add_vehicle(rotation=(0, 0, pi / 2))  # facing +X
    rig.start.scale *= size
    view = open_session(rig).view
    x, y, z = np.divide(view.eye, size)
    assert -10 < x < -5 and y == approx(0, abs=0.01) and 2 < z < 4
    assert (Quaternion(view.rotation) @ Vector((0, 0, -1))).angle(-Vector(view.eye)) < radians(20)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_the_camera_stays_inside_a_small_room_whichever_way_it_turns(scene, add):
    add_box((0, 0, 1), (3, 6, 2))
    session = open_session(add())
    for turn in np.random.default_rng(3).uniform(-1, 1, (60, 2)):
        session.pilot.turn(*turn)
        session.advance(1 / 30)
        room = np.subtract((1.5, 3, 1), np.abs(np.subtract(session.view.eye, (0, 0, 1))))
        assert room.min() > session.view.clearance - 1e-5


def test_the_camera_eases_back_out_after_a_wall(scene):
    add_floor()
    add_box((0, 1.5, 2), (1, 1, 4))
    session = open_session(add_character())
    assert session.view.boom < 1
    session.keys.press("left")
    booms = []
    for _ in range(150):
        session.advance(1 / 60)
        booms.append(session.view.boom)
    assert booms[-1] > 3
    assert np.abs(np.diff(booms)).max() < 0.15


def test_in_first_person_the_figure_is_hidden_and_the_eye_glides_up_a_step(scene):
    add_floor()
    add_box((0, -6, 0), (10, 10, 0.6))
    rig = add_character()
    session = open_session(rig)
    session.pilot.first_person = True
    session.keys.press("forward")
    eyes, feet = [], []
    for _ in range(90):
        session.advance(1 / 60)
        eyes.append(session.view.eye)
        feet.append(session.pose.position)
    assert not rig.body.children[0].visible_get()
    assert dist(eyes[0], feet[0]) == approx(1.65)
    assert eyes[-1][2] == approx(0.3 + 1.65, abs=1e-3)
    assert np.diff(eyes, axis=0)[:, 2].max() < 0.6 * np.diff(feet, axis=0)[:, 2].max()


@pytest.mark.parametrize(
    ("eye", "angles", "flat", "feet"),
    [
        ((1, 2, 30), (1.2, 0, 0.5), False, (1, 2, 0)),  # over the floor
        ((0, -20, 20), (pi / 4, 0, 0), False, (0, 0, 0)),  # beside it, looking at it
        ((0, -20, 1), (pi / 2, 0, 0), False, (0, 2.7, 0)),  # looking at a wall
        ((0, -4, 3), (pi / 4, 0, 0), True, (0, -1, 0)),
        ((2, 1, 500), (0, 0, 2), True, (2, 1, 0)),  # the top view
    ],
)
@pytest.mark.parametrize("unit", [1.0, 0.5])
def test_a_visitor_stands_on_the_ground_and_faces_the_way_of_the_view(scene, eye, angles, flat, feet, unit):
    scene.unit_settings.scale_length = unit
    add_floor(10)
    add_box((0, 3.5 + 0.3 / unit - 0.3, 1), (4, 1, 2))
    start = visit(scene, eye, angles, flat)
    assert start.matrix_world.translation[:] == approx(feet, abs=1e-3)
    facing = start.matrix_world.to_quaternion() @ Vector((0, -1, 0))
    assert facing[:] == approx((-np.sin(angles[2]), np.cos(angles[2]), 0), abs=1e-5)


def test_a_visitor_leaves_nothing_behind(scene):
    add_floor()
    before = set(bpy.data.user_map())
    remove_visitor(visit(scene, (0, 0, 2), (1, 0, 0)))
    assert set(bpy.data.user_map()) == before


def test_a_view_of_no_ground_is_refused(scene):
    with pytest.raises(SceneError, match="no ground"):
        visit(scene, (0, 0, 2), (1, 0, 0))
    assert not scene.objects
