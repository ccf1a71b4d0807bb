"""A pre-roll has the shot open in mid-motion."""

from math import atan, sqrt

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle, keys_of, matrix_at, position_at
from wheelcaster.scene.blender.clock import frame_range

RADIUS, SPEED = 30, 12


@pytest.fixture
def car(scene):
    """At speed on a circle."""
    scene.frame_end = 24
    add_floor()
    bpy.ops.curve.primitive_bezier_circle_add(radius=RADIUS, location=(RADIUS, -1.38, 0))
    path, rig = bpy.context.object, add_vehicle()
    settings = rig.start.wheelcaster
    settings.path, settings.start_speed, settings.target_speed = path, SPEED, SPEED
    return rig


def lean(rig, frame):
    return matrix_at(rig.body, frame).col[0].z


def test_the_shot_opens_leaning_and_steering_as_it_goes_on(scene, car):
    scene.wheelcaster.pre_roll = 72
    bpy.ops.wheelcaster.bake()
    assert lean(car, 1) > 0.01
    assert lean(car, 1) == approx(lean(car, 24), rel=0.1)
    scene.frame_set(1)
    wheelbase = abs(car.wheels[0].location.y - car.wheels[2].location.y)
    steering = np.mean([wheel.rotation_euler.z for wheel in car.wheels[:2]])
    assert steering == approx(atan(wheelbase / sqrt(RADIUS**2 - wheelbase**2)), rel=0.25)


@pytest.mark.parametrize("shutter", [0.5, 2])
def test_the_first_and_last_frames_have_their_whole_motion_blur(scene, car, shutter):
    scene.wheelcaster.pre_roll, scene.render.motion_blur_shutter = 6, shutter
    bpy.ops.wheelcaster.bake()
    for frame, way in ((1, -1), (24, 1)):
        blur = position_at(car.body, frame + way * shutter) - position_at(car.body, frame)
        assert np.linalg.norm(blur) == approx(SPEED * shutter / 24, rel=0.1)


def test_without_it_only_the_frame_range_is_keyed(scene, car):
    bpy.ops.wheelcaster.bake()
    assert [frame for frame, _ in keys_of(car.body)[0]["location", 0]] == list(range(1, 25))


def test_pre_roll_counts_frames_of_the_keys_under_time_stretching(scene):
    scene.render.frame_map_old, scene.render.frame_map_new = 100, 200
    scene.frame_start, scene.wheelcaster.pre_roll = 20, 6
    assert frame_range(scene)[0] == 20 / 2 - 6
