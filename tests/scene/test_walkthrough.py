"""The eye camera of a character on a path."""

from math import atan, degrees, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.buildings import block, build, flight, give_path, partition
from support.figures import add_figure, skin_at
from support.rigs import add_character, matrix_at, position_at
from wheelcaster.scene.rig.rigs import Rig

FLOOR = block("Floor", (-20, -20, -1), (20, 20, 0))
ZIGZAG = [(0, 0, 0), (0, -3, 0), (3, -3, 0), (3, -6, 0)]


def film(start, points, frames, speed=1.2):
    """Gives the camera's places and lines of sight."""
    give_path(start, points)
    start.wheelcaster.target_speed, bpy.context.scene.frame_end = speed, frames
    bpy.ops.wheelcaster.bake()
    camera = start.wheelcaster.delivery.made.eye_camera
    matrices = np.array([matrix_at(camera, frame).normalized() for frame in range(1, frames + 1)], float)
    return matrices[:, :3, 3], -matrices[:, :3, 2]


def turn_rates(sights):
    return np.degrees(np.linalg.norm(np.diff(sights, axis=0), axis=1)) * 24


def accelerations(places):
    return np.linalg.norm(np.diff(places, 2, axis=0), axis=1) * 24**2


def test_it_eases_through_right_angles_and_into_the_stop(scene):
    build([FLOOR])
    places, sights = film(add_character().start, ZIGZAG, 250)
    assert turn_rates(sights).max() < 60 and accelerations(places).max() < 1.5
    assert places[-1, :2] == approx((3, -6), abs=0.01) and sights[-1] == approx((0, -1, 0), abs=0.01)
    assert sights[np.argmax(places[:, 1] < -2.5), 0] > 0.3  # It looks round the corner before it gets there.


def test_with_it_off_the_camera_stays_on_the_body(scene):
    build([FLOOR])
    rig = add_character()
    rig.start.wheelcaster.character.walkthrough = False
    places, sights = film(rig.start, ZIGZAG, 80)
    assert places[62, :2] == approx(position_at(rig.body, 63)[:2], abs=1e-4)
    assert turn_rates(sights).max() > 200


def test_brushing_a_door_jamb_does_not_turn_it(scene):
    build([FLOOR, partition("Wall", 0.22, 0.8, x=2.5)])
    rig = add_character()
    places, sights = film(rig.start, [(0, 0, 0), (6, 0, 0)], 100)
    assert max(position_at(rig.body, frame)[1] for frame in range(45, 60)) > 0.1
    assert degrees(np.abs(sights[:, 1]).max()) < 2 and accelerations(places).max() < 1.5


@pytest.mark.parametrize("rise", [0.18, -0.18])
def test_it_pitches_with_stairs_and_glides_over_them(scene, rise):
    build(flight(rise, steps=14))
    places, sights = film(add_character().start, [(0, 0, 0), (0, -8, 14 * rise)], 140)
    assert 0.4 < np.arcsin(sights[50, 2]) / atan(rise / 0.28) < 1 and abs(sights[-1, 2]) < 0.01
    assert turn_rates(sights).max() < 60 and accelerations(places).max() < 1.5


def test_it_turns_to_what_a_mark_looks_at_and_back(scene):
    build([FLOOR])
    rig = add_character()
    mark = rig.start.wheelcaster.follow.marks.add()
    for name, location in (("object", (0, -5, 0)), ("look_at", (3, -6, 2.5))):
        bpy.ops.object.empty_add(location=location)
        setattr(mark, name, bpy.context.object)
    mark.hold, mark.look_at.hide_viewport = 20, True
    places, sights = film(rig.start, [(0, 0, 0), (0, -15, 0)], 240)
    wanted = (3, -6, 2.5) - places[115]
    assert sights[115] == approx(wanted / np.linalg.norm(wanted), abs=radians(1))
    assert sights[0] == approx((0, -1, 0), abs=0.01) and sights[-1] == approx((0, -1, 0), abs=0.01)
    assert turn_rates(sights).max() < 60 and accelerations(places).max() < 1.5


def test_a_head_that_leans_forward_is_never_in_the_picture(scene):
    build([FLOOR])
    _, mesh = add_figure()
    for vertex in mesh.data.vertices:
        vertex.co.y -= 0.2 * (vertex.co.z > 1.7)
    bpy.ops.wheelcaster.rig_character()
    start = bpy.context.object
    places, sights = film(start, [(0, 0, 0), (0, -2, 0)], 60)
    assert Rig.of(start).is_baked
    for index in range(0, 60, 3):
        skin = skin_at(mesh, index + 1)
        depths = (skin[skin[:, 2] > 1.5] - places[index]) @ sights[index]
        assert depths.max() < start.wheelcaster.delivery.made.eye_camera.data.clip_start
