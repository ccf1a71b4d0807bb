"""Hitches, against statics, geometry and CommonRoad's model of a lorry."""

from dataclasses import replace
from math import degrees, pi, radians

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull

from support.crashes import total_energy
from support.geometry import box, floor, grid, world_of
from support.trailers import CARAVAN, SEMI, Combination, lane_change, slow_circle, tow_point
from support.vehicles import SEDAN, G, drive, heading, plain, slope, uprightness
from wheelcaster.physics import Controls, Cylinder, Simulation, Vehicle, VehicleSpec

both = pytest.mark.parametrize("names", [CARAVAN, SEMI], ids=["caravan", "semi"])


def load(vehicle):
    return sum(wheel.load for wheel in vehicle.wheels)


def roll(vehicle):
    return degrees(np.subtract(vehicle.point((1, 0, 0)), vehicle.position)[2])


@pytest.mark.parametrize("name", ["trailer", "semi_trailer"])
def test_an_unhitched_trailer_stands_level_on_its_legs_and_holds_on_a_slope(name):
    trailer = drive(Vehicle(plain(), VehicleSpec.preset(name), (0, 0, 0)), 1)
    assert trailer.point(trailer.spec.hitch) == approx(trailer.spec.hitch, abs=1e-3)
    assert 0.5 < load(trailer) / (trailer.spec.mass * G) < 0.95
    trailer = Vehicle(slope(8), trailer.spec, (0, 0, 0))
    trailer.settle()
    before = drive(trailer, 1).position
    assert drive(trailer, 2).position == approx(before, abs=2e-3)


@both
def test_the_hitch_bears_what_the_lever_rule_gives_and_nothing_bounces(names):
    train = Combination(names)
    spec, home = train.trailer.spec, train.trailer.position
    for _ in train.steps(1):
        assert train.trailer.position == approx(home, abs=1e-3)
    axle = np.mean([wheel.center[1] for wheel in spec.wheels])
    nose = spec.mass * G * (axle - spec.center_of_mass[1]) / (axle - spec.hitch[1])
    assert -train.joints[0].force[2] == approx(nose, rel=0.01)
    assert load(train.tractor) == approx(train.tractor.spec.mass * G + nose, rel=0.002)


@pytest.mark.parametrize("rate", [24, 120])
@pytest.mark.slow
def test_on_a_slow_circle_the_axle_runs_inside_the_hitch_by_pythagoras(rate):
    ours, reference = slow_circle(rate)
    assert ours == approx(reference, rel=0.01)


def test_a_lane_change_swings_the_hitch_as_commonroads_lorry_does():
    ours, theirs = lane_change()
    assert np.abs(theirs).max() > 5
    assert ours == approx(theirs, abs=1)


def test_two_trailers_stay_hitched_through_a_bend_and_a_stop_and_gain_no_energy():
    train = Combination(("offroad", "trailer", "trailer"), speed=8)
    energy = total_energy(train.vehicles)
    mass = sum(each.spec.mass for each in train.vehicles)
    while heading(train.tractor) < pi / 2 or train.tractor.speed > 0.01:
        turning = heading(train.tractor) < pi / 2
        train.sim.step(1 / 120, {train.tractor: Controls(steer=-0.7) if turning else Controls(brake=1)})
        assert train.gap < 1e-3
        assert total_energy(train.vehicles) < energy + 0.05 * mass
        energy = min(energy, total_energy(train.vehicles))
        assert train.sim.time < 10
    assert min(map(uprightness, train.vehicles)) > 0.99


@both
@pytest.mark.parametrize("controls", [{"brake": 1}, {"throttle": -1}], ids=["pedal", "throttle"])
def test_the_trailer_brakes_with_its_tractor(names, controls):
    train = Combination(names, speed=20).drive(1, **controls)
    assert train.trailer.controls.brake == 1
    grip = min(wheel.grip for each in train.vehicles for wheel in each.spec.wheels)
    assert 20 - train.tractor.speed == approx(grip * G, rel=0.2)
    assert abs(train.angle) < radians(1)


@pytest.mark.parametrize(("kind", "passes"), [("FIFTH_WHEEL", True), ("BALL", False)])
def test_a_kerb_under_the_trailer_rolls_the_tractor_through_a_fifth_wheel_only(kind, passes):
    world = world_of(floor(), box((0.5, 5, 0), (2, 14, 0.2)))
    train = Combination(SEMI, world, kind=kind).drive(4, handbrake=1)
    assert roll(train.trailer) > 2
    assert roll(train.tractor) == (approx(roll(train.trailer), abs=0.05) if passes else approx(0, abs=0.1))


@both
@pytest.mark.slow
def test_reversing_at_full_lock_jackknifes_until_the_bodies_touch(names):
    train, touched = Combination(names), False
    for _ in range(9 * 60):
        train.cruise(-2, 1, 60)
        touched = touched or any(hit.other in train.vehicles for hit in train.sim.impacts)
        assert train.gap < 2e-3
    assert touched and abs(train.angle) > radians(45)
    cab, load = (
        np.array([*map(each.point, [*each.spec.parts, each.spec.hull][0])]) for each in train.vehicles
    )
    assert -ConvexHull((cab[:, None] - load).reshape(-1, 3)).equations[:, 3].max() < 0.02


@both
@pytest.mark.slow
def test_a_jerk_of_the_wheel_at_motorway_speed_dies_away(names):
    train = Combination(names, speed=25).drive(0.4, steer=0.5)
    angles = [abs(train.angle) for _ in train.steps(5, 60, throttle=0.3)]
    assert max(angles[-60:]) < max(angles) / 5


def test_reset_stands_the_whole_combination_up_in_line():
    train = Combination(SEMI, speed=5).drive(3, throttle=0.5, steer=1)
    assert abs(train.angle) > 0.3
    train.trailer.reset()
    home = train.tractor.position
    train.drive(0.5)
    assert (train.angle, train.gap, train.trailer.speed) == approx((0, 0, 0), abs=2e-3)
    assert train.tractor.position == approx(home, abs=2e-3)


def test_a_semi_trailer_starts_with_every_tyre_on_ground_that_twists():
    ground = grid(60, 1.0, lambda x, y: 0.003 * x * y)
    train = Combination(SEMI, world_of(ground))
    train.tractor.settle()
    for vehicle in train.vehicles:
        for wheel in vehicle.wheels:
            tyre = Cylinder(wheel.spec.radius, wheel.spec.width)
            above = np.add(vehicle.point(wheel.local_center), (0, 0, 0.1))
            hit = train.sim.world.sweep(tyre, above, (0, 0, -1), 1, wheel.rotation)
            assert hit.distance == approx(0.1, abs=1e-3)


def test_an_unhitched_trailer_is_left_standing():
    train = Combination(CARAVAN)
    train.sim.remove_constraint(train.joints[0])
    home = train.trailer.position
    train.drive(1.5, throttle=1)
    assert train.tractor.speed > 4 and train.trailer.position == approx(home, abs=2e-3)


@pytest.mark.slow
def test_a_car_that_drives_onto_a_flat_trailer_is_carried_and_weighed():
    stock = VehicleSpec.preset("semi_trailer")
    deck = [(x, y, z) for x in (-1.27, 1.27) for y in (-6.8, 6.8) for z in (1.22, 1.3)]
    flat = replace(stock, hull=deck, parts=(), mass=7000, center_of_mass=(0, 0.3, 0.9))
    world = world_of(floor(1000), box((-3, 13.4, 0), (3, 30, 1.3)))
    train = Combination(("semi_truck", flat), world)
    empty = sum(map(load, train.drive(0.2).vehicles))
    car = train.sim.add(Vehicle(world, SEDAN, (0, 16, 1.3), speed=3))
    while car.position[1] > 10.2:
        train.sim.step(1 / 120, {train.tractor: Controls(handbrake=1), car: Controls(throttle=0.1)})
    for _ in range(360):
        train.sim.step(1 / 120, {train.tractor: Controls(handbrake=1), car: Controls(brake=1)})
    assert sum(map(load, train.vehicles)) - empty == approx(SEDAN.mass * G, rel=0.03)
    seat = np.subtract(car.position, train.trailer.position)
    for _ in range(360):
        train.sim.step(1 / 120, {train.tractor: Controls(throttle=0.6), car: Controls(brake=1)})
    assert train.trailer.speed > 3
    assert np.subtract(car.position, train.trailer.position) == approx(seat, abs=0.03)


def test_bad_hitches_are_refused():
    sim, spec = Simulation(plain()), VehicleSpec.preset("trailer")
    car, trailer = (
        sim.add(Vehicle(sim.world, SEDAN, (0, 0, 0))),
        sim.add(Vehicle(sim.world, spec, (0, 5.89, 0))),
    )
    with pytest.raises(ValueError, match=r"point must be at both vehicles, not 7.7 m from the tractor"):
        sim.hitch(car, trailer, (0, 10.02, 0.5))
    sim.hitch(car, trailer, tow_point(SEDAN, spec))
    for pair in ((car, car), (car, trailer), (trailer, car)):
        with pytest.raises(ValueError, match="trailer must not"):
            sim.hitch(*pair, (0, 0, 0))
    with pytest.raises(ValueError, match="hitch must lie ahead"):
        replace(spec, hitch=(0, 1, 0.4))
