"""The audit of a bake's finished poses: what it finds, what it lets pass, and one note for one event."""

from dataclasses import replace
from math import pi, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes
from support.geometry import box
from support.models import add_object
from support.rigs import add_floor, key
from wheelcaster import scene as api
from wheelcaster.scene.baking import job

pytestmark = pytest.mark.usefixtures("scene")


def bake(frames, starts=None):
    bpy.context.scene.frame_end = frames
    return [note for note in api.bake(starts).notes if note.kind != "HINT" or note.frame]


def rolling(preset="sedan", location=(0, 0, 0), heading=0.0, speed=10):
    car = api.add_vehicle(preset, location, heading)
    car.wheelcaster.start_speed = speed
    return car


def nose(car):
    return -min(y for _, y, _ in api.spec_of(car).hull)


@pytest.fixture
def spoil(monkeypatch):
    """Changes each finished motion, as a mechanism with a fault would."""

    def install(change):
        sound = job.actor_motion
        monkeypatch.setattr(job, "actor_motion", lambda *given: change(sound(*given)))

    return install


def shifted(way, first=12):
    """Adds `way(seconds since the key `first`)` to the places from that key on."""

    def change(motion):
        places = motion.positions.copy()
        places[first:] += [way(each / 24) for each in range(len(places) - first)]
        return replace(motion, positions=places)

    return change


@pytest.mark.parametrize("unit", [1.0, 0.01])
@pytest.mark.parametrize(
    "corners", [((-9, -5.01, 0), (9, -5, 3)), ((0.3, -5.02, 0), (0.32, -5, 3))], ids=["wall", "thin pole"]
)
def test_a_body_that_enters_scenery_is_named_with_the_frame(scene, spoil, corners, unit):
    scene.unit_settings.scale_length = unit
    add_floor(200 / unit)
    car = api.add_vehicle()
    wall = add_object("Wall", box(*np.divide(corners, unit)))
    spoil(shifted(lambda seconds: (0, -8 * seconds**2, 0), 0))
    (note,) = bake(24)
    assert (note.kind, note.subject, note.other) == ("OVERLAP", car, wall)
    assert note.frame == approx(1 + 24 * ((5 - nose(car)) / 8) ** 0.5, abs=1.6)


def test_a_wall_that_is_passed_between_two_keys_is_found(spoil):
    add_floor()
    api.add_character()
    wall = add_object("Wall", box((-9, -1.51, 0), (9, -1.5, 3)))
    spoil(shifted(lambda seconds: (0, -24 * seconds, 0), 0))
    assert [(note.other, note.frame) for note in bake(6)] == [(wall, 3)]


@pytest.mark.parametrize("travel", [0.2, -0.2])
def test_a_moving_wall_that_is_passed_between_two_keys_is_found(spoil, travel):
    add_floor()
    api.add_character()
    wall = add_object("Wall", box((-9, -1.51, 0), (9, -1.5, 3)))
    scenes.key(wall, "location", 1, {1: 0, 6: travel})
    spoil(shifted(lambda seconds: (0, -24 * seconds, 0), 0))
    assert [(note.other, note.frame) for note in bake(6)] == [(wall, 3)]


def test_wheels_that_sink_into_the_ground_are_found(spoil):
    floor = add_floor()
    api.add_vehicle()
    spoil(lambda m: replace(m, wheels=m.wheels._replace(centers=m.wheels.centers - (0, 0, 0.2))))
    assert [(note.kind, note.other) for note in bake(4)] == [("OVERLAP", floor)]


def test_a_fall_through_the_floor_is_one_note(spoil):
    floor = add_floor()
    api.add_vehicle()
    fall = shifted(lambda seconds: (0, 0, -5 * seconds**2))
    spoil(lambda m: replace(fall(m), grounded=np.arange(48) < 12))
    (note,) = bake(48)
    assert (note.kind, note.other) == ("FALL", floor) and "falls through" in note.text


def test_a_car_that_drives_off_the_edge_falls_off_it():
    roof = add_object("Roof", box((-4, -4, -1), (4, 4, 0)))
    rolling()
    (note,) = bake(48)
    assert (note.kind, note.other) == ("FALL", roof) and "falls off" in note.text


def test_a_rig_under_the_ground_is_told_so():
    person = api.add_character()
    add_floor(location=(0, 0, 5))
    (note,) = bake(6)
    assert note.subject == person and 'starts under "Plane"' in note.text


@pytest.mark.parametrize(
    ("way", "words"),
    [(lambda _: (3, 0, 0), "jumps by 3 m"), (lambda seconds: (0, -9 * seconds, 0), "speed by 32 km/h")],
)
def test_a_jump_in_place_or_speed(spoil, way, words):
    add_floor()
    api.add_vehicle()
    spoil(shifted(way))
    (note,) = bake(24)
    assert (note.kind, note.frame) == ("JUMP", 13) and words in note.text


def test_steering_past_the_lock(spoil):
    add_floor()
    api.add_vehicle()

    def steered(motion):
        angles = motion.wheels.angles.copy()
        angles[5:, :2, 2] = radians(60)
        return replace(motion, wheels=motion.wheels._replace(angles=angles))

    spoil(steered)
    (note,) = bake(12)
    assert (note.kind, note.frame) == ("STEERING", 6) and "60°" in note.text


@pytest.mark.parametrize("preset", ["sedan", "truck", "motorcycle"])
def test_full_lock_is_not_past_it(preset):
    add_floor()
    rolling(preset, speed=2).wheelcaster.steer = 1
    assert bake(24) == []


@pytest.mark.slow
def test_a_car_that_pushes_a_wall_to_the_end_is_stuck_against_it():
    add_floor()
    car = rolling(speed=1)
    car.wheelcaster.throttle = 0.3
    wall = add_object("Wall", box((-4, -4, 0), (4, -nose(car) - 0.2, 2)))
    (note,) = bake(64)
    assert (note.kind, note.other) == ("BLOCKED", wall) and 'stuck against "Wall"' in note.text


def test_rigs_that_ignore_each_other_and_meet_are_told_why():
    add_floor()
    one, other = rolling(), api.add_vehicle(location=(0, -8, 0))
    other.wheelcaster.collide_with_rigs = False
    (note,) = bake(24)
    assert {note.subject, note.other} == {one, other} and f'Collide With Rigs for "{other.name}"' in note.text
    assert not note.is_warning
    assert note.frame == approx(1 + 2.4 * (8 - np.ptp(api.spec_of(one).hull, axis=0)[1]), abs=2)


def test_a_rider_that_starts_in_its_vehicle_is_no_fault():
    add_floor()
    api.add_vehicle("van")
    api.add_character().wheelcaster.collide_with_rigs = False
    assert bake(6) == []


def test_a_rig_that_plays_back_is_audited_against(spoil):
    add_floor()
    parked = api.add_vehicle("sedan", (3, 0, 0))
    bake(24)
    person = api.add_character()
    spoil(shifted(lambda seconds: (4 * seconds, 0, 0), 0))
    (note,) = bake(24, [person])
    assert (note.kind, note.subject, note.other) == ("OVERLAP", person, parked)


@pytest.mark.parametrize(("heights", "is_met"), [({1: 0, 20: 0, 21: 9}, True), ({1: 9, 20: 9, 21: 0}, False)])
def test_moving_scenery_counts_where_it_is_at_each_key(spoil, heights, is_met):
    """The walker is at the gate on frame 10."""
    add_floor()
    api.add_character()
    gate = add_object("Gate", box((-9, -1.55, 0), (9, -1.5, 3)))
    scenes.key(gate, "location", 2, heights)
    spoil(shifted(lambda seconds: (0, -4 * seconds, 0), 0))
    assert [note.other for note in bake(24)] == [gate] * is_met


def test_traffic_through_a_house_is_one_note(monkeypatch):
    sound, aside = job.traffic_motions, shifted(lambda _: (5, 0, 0), 0)
    monkeypatch.setattr(job, "traffic_motions", lambda *given: map(aside, sound(*given)))
    add_floor()
    cars = api.add_traffic([api.add_lane([(0, 40, 0), (0, -40, 0)])], count=4, speed=12)
    house = add_object("House", box((5.3, -30, 0), (12, 30, 5)))
    (note,) = bake(48)
    assert (note.kind, note.other) == ("OVERLAP", house) and note.subject in cars
    assert " more." in note.text and "lane" in note.text


@pytest.mark.slow
def test_a_staged_crash_is_one_piece_of_information():
    add_floor()
    cars = rolling(location=(0, 8, 0)), rolling(location=(-8, 0, 0), heading=pi / 2)
    for car, end in zip(cars, [(0, -40, 0), (40, 0, 0)], strict=True):
        api.add_path(car, [car.location, end])
        car.wheelcaster.target_speed = 10
    cars[0].wheelcaster.follow.release_on_hit = True
    (note,) = bake(48)
    assert (note.kind, note.is_warning, {note.subject, note.other}) == ("CRASH", False, set(cars))


def test_a_kerb_a_jump_and_a_reset_are_no_faults():
    add_floor()
    car = rolling(speed=12)
    add_object("Kerb", box((-4, -12, 0), (4, -4, 0.1)))
    key(car, "reset", {1: False, 30: True})
    person = api.add_character((9, 0, 0))
    add_object("Step", box((7, -9, 0), (11, -1, 0.34)))
    key(person, "jump", {1: False, 15: True})
    key(person, "move", {1: (0, -4), 30: (0, -4), 31: (0, 0)})
    person.wheelcaster.teleport_to = (-20, 0, 0)
    key(person, "teleport", {1: False, 34: True})
    assert bake(40) == []


def test_a_pole_on_finely_divided_ground_is_found_and_the_ground_is_not(spoil):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=60, y_subdivisions=60, size=24, rotation=(0.2, 0, 0))
    api.add_vehicle(location=(0, 6, 3), tilt=(0.2, 0)).wheelcaster.brake = 1
    pole = add_object("Pole", box((0.3, -5.02, -3), (0.32, -5, 3)))
    spoil(shifted(lambda seconds: np.array([0, -np.cos(0.2), -np.sin(0.2)]) * 12 * seconds, 0))
    assert [note.other for note in bake(24)] == [pole]
