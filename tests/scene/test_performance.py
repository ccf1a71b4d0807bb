"""Notes on the body's motion, and life. Both are measured on the objects as their keys play."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle, key, keys_of, matrix_at
from support.shots import along, car_on_bend, put_mark
from wheelcaster import scene as api
from wheelcaster.scene.rig.rigs import Rig

pytestmark = pytest.mark.usefixtures("scene")


def played(car, unit=1.0):
    """Bakes. Gives the matrices of the body, (frames, 4, 4), and of the wheels, (frames, wheels, 4, 4)."""
    assert not [note for note in api.bake().warnings if note.kind in ("OVERLAP", "JUMP", "STEERING")]
    frames = range(1, bpy.context.scene.frame_end + 1)
    rows = np.array([[matrix_at(each, frame) for each in (car.body, *car.wheels)] for frame in frames])
    return rows[:, 0] * [[unit], [unit], [unit], [1]], rows[:, 1:] * [[unit], [unit], [unit], [1]]


def rolls(body):
    return np.degrees(np.arcsin(body[:, 2, 0] / np.linalg.norm(body[:, :3, 0], axis=1)))


def pitches(body):
    return np.degrees(np.arcsin(body[:, 2, 1] / np.linalg.norm(body[:, :3, 1], axis=1)))


def steering(body, wheels):
    axle = np.einsum("kij,ki->kj", body[:, :3, :3], wheels[:, 0, :3, 0])
    return np.degrees(np.arctan(axle[:, 1] / axle[:, 0]))


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_keyed_roll_is_multiplied_and_the_wheels_stay(unit):
    car = car_on_bend(speed=11, frames=130, unit=unit)
    body, wheels = played(car, unit)
    key(car.start, "performance.roll", {90: 1, 110: 3})
    more, same = played(car, unit)
    assert abs(rolls(body)[-1]) > 1
    assert rolls(more)[110:] == approx(3 * rolls(body)[110:], rel=0.02)
    assert more[:89] == approx(body[:89], abs=1e-4)
    assert pitches(more) == approx(pitches(body), abs=0.01)
    assert more[:, :3, 3] == approx(body[:, :3, 3], abs=1e-3)
    assert same == approx(wheels, abs=1e-4)


def test_pitch_and_bounce_are_multiplied_apart():
    add_floor()
    bpy.context.scene.frame_end = 30
    car = add_vehicle()
    settings = car.start.wheelcaster
    settings.start_speed, settings.brake = 20, 0.3
    body, wheels = played(car)
    settings.performance.pitch = 2
    more, same = played(car)
    assert pitches(more)[-1] == approx(2 * pitches(body)[-1], rel=0.02) and abs(pitches(body)[-1]) > 0.3
    assert same == approx(wheels, abs=1e-4)

    settings.brake, settings.start_speed, settings.vehicle.downforce_area = 0, 60, 0.5
    settings.performance.pitch = 1
    sunk = played(car)[0][-1, 2, 3]
    settings.performance.bounce = 3
    assert played(car)[0][-1, 2, 3] == approx(3 * sunk, rel=0.05) and sunk < -0.005


def test_the_most_roll_keeps_the_body_out_of_the_road():
    car = car_on_bend(speed=13, frames=100)
    car.start.wheelcaster.performance.roll = 10
    body, _ = played(car)
    hull = np.array(api.spec_of(car.start).hull)
    assert (body[:, 2, :3] @ hull.T + body[:, 2, 3:]).min() > -0.03 and abs(rolls(body)[-1]) > 20


@pytest.mark.slow
@pytest.mark.parametrize(("drift", "least", "most"), [(0, 0.05, 0.5), (0.4, 0.5, 5)])
def test_life_stirs_the_steering_and_the_body_but_not_the_line(drift, least, most):
    car = car_on_bend(speed=12, frames=160)
    for metres in (40, 78):
        put_mark(car, along(metres), drift=drift)
    body, wheels = played(car)
    car.start.wheelcaster.performance.property_unset("life")
    lively, same = played(car)
    steady = slice(95, None)
    assert least < np.ptp((steering(lively, same) - steering(body, wheels))[steady]) < most
    assert 0.05 < np.ptp((rolls(lively) - rolls(body))[steady]) < 0.5
    assert same[..., 3] == approx(wheels[..., 3], abs=1e-4)
    anchor = (0, api.spec_of(car.start).wheels[0].center[1], 0, 1)
    assert np.linalg.norm((lively - body) @ anchor, axis=1).max() < 0.01


def test_life_goes_by_its_seed_and_is_still_while_the_car_stands():
    add_floor()
    bpy.context.scene.frame_end = 24
    car = Rig.of(api.add_vehicle())
    standing = played(car)
    car.start.wheelcaster.performance.life = 0
    assert all(one == approx(other, abs=1e-6) for one, other in zip(standing, played(car), strict=True))
    car.start.wheelcaster.performance.life, car.start.wheelcaster.start_speed = 1, 15
    takes = []
    for seed in (0, 1, 0):
        car.start.wheelcaster.performance.seed = seed
        assert api.is_stale(car.start)
        api.bake()
        takes.append(keys_of(car.body, *car.wheels))
    assert takes[0] == takes[2] != takes[1]


def test_a_trailer_stays_on_the_hitch():
    add_floor()
    bpy.context.scene.frame_end = 24
    car = add_vehicle("van")
    bpy.ops.wheelcaster.add_trailer(preset="trailer")
    trailer = next(Rig.of(obj) for obj in bpy.data.objects if obj.wheelcaster.towed_by)
    hitch = (*api.spec_of(trailer.start).hitch, 1)
    settings = car.start.wheelcaster
    settings.start_speed, settings.brake, settings.steer = 14, 0.4, 0.3
    settings.performance.pitch = settings.performance.roll = 3
    body, towed = played(car)[0], played(trailer)[0]
    on_tractor = np.linalg.inv(body) @ towed @ hitch
    assert np.ptp(on_tractor, axis=0).max() < 0.005 and np.ptp(pitches(body)) > 1
