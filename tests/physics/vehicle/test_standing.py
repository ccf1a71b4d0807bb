from dataclasses import replace
from math import dist, radians, sin

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, grid, terrain_height, translation, world_of
from support.vehicles import (
    PRESETS_AND_RATES,
    SEDAN,
    G,
    drive,
    heading,
    on_plain,
    plain,
    slope,
    steps,
    turn,
    tyre_depth,
    uprightness,
)
from wheelcaster.physics.collision import World
from wheelcaster.physics.vectors import length
from wheelcaster.physics.vehicle import PRESETS, Controls, Vehicle, VehicleSpec

each_preset = pytest.mark.parametrize(("preset", "rate"), PRESETS_AND_RATES)


@each_preset
def test_stands_still_as_modelled(preset, rate):
    spec = VehicleSpec.preset(preset)
    car = on_plain(spec)
    for _ in steps(car, 0.25, rate):
        assert length(car.position) < 1e-6
        assert sum(wheel.load for wheel in car.wheels) == approx(spec.mass * G)


@pytest.mark.parametrize(
    "spec",
    [
        replace(SEDAN, center_of_mass=(0.3, 0.7, 0.6)),
        replace(VehicleSpec.preset("truck"), center_of_mass=(-0.2, 1.9, 1.0)),
        SEDAN.with_wheels(camber=radians(8), toe=radians(1)),
    ],
)
def test_any_layout_starts_in_balance(spec):
    car = on_plain(spec)
    assert max(length(car.position) for _ in steps(car, 0.5)) < 1e-3


def test_stands_as_modelled_on_the_moon():
    world = World(gravity=(0, 0, -1.62))
    world.add_mesh(*floor())
    assert length(drive(Vehicle(world, SEDAN, (0, 0, 0)), 0.5).position) < 1e-6


@each_preset
def test_settles_after_a_drop(preset, rate):
    spec = VehicleSpec.preset(preset)
    car = Vehicle(plain(), spec, (0, 0, 2))
    assert max(tyre_depth(car) for _ in steps(car, 1, rate)) < 0.002
    drive(car, 2, rate)
    assert abs(car.position[2]) < 0.002
    assert sum(wheel.load for wheel in car.wheels) == approx(spec.mass * G, rel=0.01)


@each_preset
@pytest.mark.parametrize("facing", [0, 90])
def test_brakes_hold_on_a_slope(preset, rate, facing):
    car = Vehicle(slope(15), VehicleSpec.preset(preset), (0, 0, 0), turn("Z", facing))
    start = car.position
    assert dist(drive(car, 2, rate, brake=1).position, start) < 1e-3
    # Too slow to cover a millimetre in a minute.
    assert dist(car.position, drive(car, 1, rate, brake=1).position) < 1e-3 / 60


@pytest.mark.slow
def test_the_handbrake_holds_for_a_minute():
    car = Vehicle(slope(15), SEDAN, (0, 0, 0), turn("Z", 140))
    start = drive(car, 2, 24, handbrake=1).position
    assert dist(drive(car, 60, 24, handbrake=1).position, start) < 1e-4


def test_rolls_down_a_slope_without_brakes():
    car = drive(Vehicle(slope(10), SEDAN, (0, 0, 0)), 1)
    assert -car.speed == approx(G * (sin(radians(10)) - SEDAN.wheels[0].rolling_resistance), rel=0.06)


@each_preset
def test_steering_at_a_standstill_moves_nothing(preset, rate):
    car = on_plain(VehicleSpec.preset(preset))
    drive(drive(car, 0.6, rate, steer=1), 1.0, rate, steer=-1)
    assert car.wheels[0].steer_angle > car.spec.max_steer
    assert length(car.position) < 1e-3


@pytest.mark.parametrize("place", [(0.0, 0.0), (3.1, 7.7), (-6.0, 2.3)])
def test_settles_on_uneven_ground(place):
    car = Vehicle(world_of(grid(100, 0.25, terrain_height)), SEDAN, (*place, terrain_height(*place) + 0.2))
    assert car.settle()
    start = car.position
    assert start[:2] == approx(place)
    assert max(dist(car.position, start) for _ in steps(car, 1, brake=1)) < 0.005


def test_settles_at_speed_along_the_ground():
    car = Vehicle(slope(12), SEDAN, (0, 0, 0), speed=25)
    assert car.settle()
    assert car.speed == approx(25, rel=1e-3)
    assert car.gear > 3
    assert max(abs(wheel.travel) for _ in steps(car, 0.5) for wheel in car.wheels) < 0.02


def test_does_not_settle_in_the_air():
    car = Vehicle(plain(), SEDAN, (0, 0, 2))
    assert not car.settle()
    assert car.position == approx((0, 0, 2))


@pytest.mark.parametrize("rate", [24, 120])
def test_a_platform_carries_it(rate):
    world = world_of(box((-5, -5, -1), (5, 5, 0)))
    platform, velocity = world.colliders[0], np.array((1.0, -3.0, 1.5))
    platform.set_pose(np.eye(4), velocity)
    car = Vehicle(world, SEDAN, (0, 0, 0))
    for index in range(1, 2 * rate + 1):
        platform.set_pose(translation(velocity * index / rate), velocity)
        car.step(1 / rate)
    assert car.position == approx(velocity * 2, abs=1e-3)
    assert [wheel.spin_angle for wheel in car.wheels] == approx([0] * 4, abs=1e-3)
    assert car.speed == approx(0, abs=1e-3)


@pytest.mark.parametrize("rate", [24, 120])
def test_a_turntable_keeps_it_on_its_circle(rate):
    world = world_of(box((-9, -9, -1), (9, 9, 0)))
    table, spin = world.colliders[0], 0.5
    table.set_pose(np.eye(4), angular_velocity=(0, 0, spin))
    car, matrix = Vehicle(world, SEDAN, (5, 0, 0)), np.eye(4)
    for index in range(1, 4 * rate + 1):
        angle = spin * index / rate
        matrix[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        table.set_pose(matrix, angular_velocity=(0, 0, spin))
        car.step(1 / rate, Controls(handbrake=1))
    assert car.position == approx(matrix[:3, :3] @ (5, 0, 0), abs=0.005)
    assert heading(car) == approx(angle, abs=0.002)


def test_reset_rights_it_where_it_lies():
    car = drive(Vehicle(plain(), SEDAN, (3, 4, 1.6), turn("Y", 180)), 1)
    car.reset()
    assert uprightness(car) == approx(1)
    assert car.position == approx((3, 4, 0), abs=0.2)
    assert heading(car) == approx(0, abs=0.01)
    assert car.velocity == (0, 0, 0)


def test_reset_returns_it_to_the_level_that_it_fell_from():
    car = drive(Vehicle(world_of(floor(40)), SEDAN, (0, 10, 0), speed=20), 4, 24)
    assert car.position[2] < -10
    car.reset()
    assert -18 < car.position[1] < 0
    assert all(wheel.hit for wheel in drive(car, 0.2).wheels)


@pytest.mark.parametrize("preset", PRESETS)
def test_placed_with_the_ground_through_its_body_it_comes_up_to_stand(preset):
    spec = VehicleSpec.preset(preset)
    car = Vehicle(plain(), spec, (1, 2, -0.8 * max(z for _, _, z in spec.hull)))
    assert car.position == approx((1, 2, 0), abs=1e-3)
