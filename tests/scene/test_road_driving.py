"""What cars on roads do, as their keys and the bake's notes tell it."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support.geometry import box
from support.random_shots import add_mesh
from support.rigs import add_floor, key, position_at
from support.streets import add_lane, select
from wheelcaster import scene as api
from wheelcaster.scene.rig.rigs import Rig


def car_going_west(scene, lanes=1):
    """At X 150 m, in the lane by the kerb of a road that was drawn eastward."""
    add_floor()
    road = add_lane((0, 0), (200, 0), name="Road")
    api.make_roads([road], forward_lanes=lanes, backward_lanes=lanes)
    (car,) = api.add_traffic([road], count=1, speed=10)
    car.location.xy, car.rotation_mode = (150, 3.5 * lanes - 1.75), "XYZ"
    car.rotation_euler, scene.frame_end = (0, 0, -np.pi / 2), 60
    bpy.context.view_layer.update()
    return car, Rig.of(car).body


@pytest.mark.slow
def test_a_car_signals_and_goes_round_a_barrier_that_the_bake_names(scene):
    car, body = car_going_west(scene, lanes=2)
    barrier = add_mesh("Barrier", *box((89, 4, 0), (90, 7, 1)))
    scene.frame_end = 170
    (note,) = api.bake().notes
    assert note.subject == barrier and 'on "Road" at X 9' in note.text
    rows = np.array(
        [(*position_at(body, frame)[:2], body["wheelcaster_indicator"]) for frame in range(1, 171, 3)]
    )
    x, y, indicators = rows.T
    assert x[-1] < 88 and y[np.abs(x - 90) < 3] == approx(1.75, abs=0.1)
    assert (indicators[(y > 2.2) & (y < 5) & (x > 90)] == -1).all() and car.wheelcaster.traffic.enabled


@pytest.mark.parametrize("when", ["from the start", pytest.param("within the shot", marks=pytest.mark.slow)])
def test_a_car_that_leaves_the_traffic_keeps_to_its_lane_and_not_to_the_centre_line(scene, when):
    car, body = car_going_west(scene)
    if when == "from the start":
        select(car)
        bpy.ops.wheelcaster.leave_traffic(way="GUIDED")
    else:
        key(car, "follow.guided", {1: False, 5: True})
    api.bake()
    x, y, _ = position_at(body, 60)
    assert x < 132 and y == approx(1.75, abs=0.05)
