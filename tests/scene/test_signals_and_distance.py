"""What the indicator and the distance channels leave out."""

from math import radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.directing import track
from support.rigs import add_floor, add_vehicle, key, position_at
from support.scenes import curve_through


def baked_channel(rig, name):
    scene, values = bpy.context.scene, []
    rig.start.wheelcaster.delivery.channels = True
    bpy.ops.wheelcaster.bake()
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        values.append(rig.body[f"wheelcaster_{name}"])
    return np.array(values)


@pytest.mark.parametrize(("degrees", "sides"), [(30, {0}), (55, {0, -1})])
def test_only_a_turn_of_over_40_degrees_is_signalled(scene, degrees, sides):
    scene.render.fps, scene.frame_end = 10, 30
    add_floor()
    rig = add_vehicle(location=(0, 1.38, 0))
    settings = rig.start.wheelcaster
    settings.path = curve_through(track(5, (12 * radians(degrees), 12), 40, step=1.0).points, "POLY")
    settings.start_speed = settings.target_speed = 10
    settings.follow.guided = True
    assert set(baked_channel(rig, "indicator")) == sides


def test_the_jump_of_a_reset_is_no_distance_travelled(scene):
    scene.frame_end = 24
    add_floor()
    rig = add_vehicle()
    rig.start.location.z = 20
    key(rig.start, "reset", {1: False, 12: True})
    distances = baked_channel(rig, "distance")
    heights = np.array([position_at(rig.body, frame)[2] for frame in range(1, 25)])
    *strides, jump = np.sort(np.abs(np.diff(heights)))
    assert jump > 10 and distances[-1] == approx(sum(strides), abs=0.01)
