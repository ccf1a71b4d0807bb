"""The audit on whole events as the simulation makes them: a roll, a staged crash, and waiting traffic."""

from math import pi

import bpy
import pytest
from pytest import approx

from support.geometry import box
from support.models import add_object
from support.rigs import add_floor, key
from support.streets import played
from wheelcaster import scene as api
from wheelcaster.scene.rig.rigs import Rig

pytestmark = pytest.mark.usefixtures("scene")


def bake(frames):
    bpy.context.scene.frame_end = frames
    return [note for note in api.bake().notes if note.kind != "HINT" or note.frame]


def lone_car(length, speed):
    add_floor()
    lane = api.add_lane([(0, length / 2, 0), (0, -length / 2, 0)])
    return api.add_traffic([lane], count=1, speed=speed)[0]


def test_a_car_that_ends_on_its_roof_overturns():
    add_floor()
    car = api.add_vehicle()
    car.location.z, car.rotation_euler.y = 1.6, pi
    (note,) = bake(6)
    assert (note.kind, note.subject) == ("FALL", car) and "overturns" in note.text


@pytest.mark.slow
@pytest.mark.parametrize(("at_first", "kind"), [(True, "CRASH"), (False, "HIT")])
def test_a_hit_is_a_staged_crash_if_guided_was_keyed_off_for_it(at_first, kind):
    add_floor()
    car = api.add_vehicle()
    api.add_path(car, [car.location, (0, -40, 0)])
    car.wheelcaster.start_speed = car.wheelcaster.target_speed = 10
    key(car, "follow.guided", {1: at_first, 3: False})
    wall = add_object("Wall", box((-9, -6, 0), (9, -5, 3)))
    assert [note.kind for note in bake(10) if note.other == wall] == [kind]


@pytest.mark.slow
@pytest.mark.parametrize(("seconds", "is_stuck"), [(15, False), (30, True)])
def test_traffic_that_stands_for_long_with_no_light_to_wait_at_is_stuck(scene, seconds, is_stuck):
    scene.render.fps = 1
    car = lone_car(30, 6)
    add_object("Barrier", box((-3, -13, 0), (3, -12, 1)))
    notes = [note for note in bake(seconds) if "stops for good" in note.text]
    assert [(note.kind, note.subject) for note in notes] == [("BLOCKED", car)] * is_stuck


@pytest.mark.slow
def test_traffic_that_waits_at_a_light_is_no_fault(scene):
    scene.render.fps = 1
    car = lone_car(30, 6)
    bpy.ops.wheelcaster.add_stop_line(location=(0, -12, 0))
    bpy.context.object.wheelcaster.traffic.stop = True
    assert bake(32) == []
    places, shown, _, _ = played([Rig.of(car)], [10, 32])
    assert shown.all() and places[0] == approx(places[1], abs=0.1)


def test_traffic_does_not_pause_between_two_frames_before_it_leaves(scene):
    scene.wheelcaster.keys_per_frame = 2
    car = lone_car(20, 12)
    assert bake(36) == []
    assert not played([Rig.of(car)], range(1, 37))[1].all()
