from dataclasses import replace
from math import dist

import numpy as np
import pytest
from pytest import approx

from support.crashes import TRUCK, Yard, depth_between, flatbed, momentum, placed, total_energy
from support.geometry import box, floor, joined, quad, world_of
from support.vehicles import RATES, SEDAN, G, drift_angle, heading, hull_corners, plain, without_losses
from wheelcaster.physics import Controls, Simulation, Vehicle
from wheelcaster.physics.collision.shapes.decomposition import convex_parts
from wheelcaster.physics.dynamics.kinematic_body import KinematicBody
from wheelcaster.physics.vectors import add, length
from wheelcaster.physics.vehicle.outline import outline_of

COASTER = without_losses(SEDAN)
BRAKES = Controls(brake=1)
# Where the struck car stands, its heading in degrees and its speed. The other comes from the origin along -Y.
HITS = {
    "rear": ((0, -6), 0, 3),
    "head-on": ((0.2, -7), 180, 10),
    "side": ((0, -5), 90, 0),
    "corner": ((1.6, -6), 35, 0),
}


def run(sim, seconds, rate=120, controls=None):
    for _ in range(round(seconds * rate)):
        sim.step(1 / rate, controls)
        yield sim


@pytest.mark.parametrize("ratio", [1, 10])
@pytest.mark.parametrize(
    ("hit", "rate"), [(hit, RATES[(i + j) % 4]) for i, hit in enumerate(HITS) for j in (0, 2)]
)
def test_a_hit_on_ice_keeps_momentum_and_gains_no_energy(hit, rate, ratio):
    sim = Simulation(plain(friction=0))
    cars = [placed(sim, replace(COASTER, mass=1500 * ratio), (0, 0), 0, 15), placed(sim, COASTER, *HITS[hit])]
    before, energy, impulse = momentum(cars), total_energy(cars), 0
    for _ in run(sim, 0.5, rate):
        assert depth_between(*cars) < 0.02
        assert total_energy(cars) < energy + 1e-3 * cars[0].spec.mass * 15**2 / 2
        impulse += sum(impact.impulse for impact in sim.impacts if impact.other in cars)
    assert impulse > 3000
    assert dist(momentum(cars), before) < 0.01 * cars[0].spec.mass * 15


def test_an_impact_gives_the_impulse_and_the_speed_of_the_hit():
    sim = Simulation(plain(friction=0))
    one, other = placed(sim, COASTER, (0, 0), 0, 6), placed(sim, COASTER, (0, -5), 180, 4)
    impacts = [impact for _ in run(sim, 0.3) for impact in sim.impacts]
    first = impacts[0]
    assert (first.body, first.other) == (one, other)
    assert first.speed == approx(10, rel=0.01)
    assert first.normal == approx((0, 1, 0), abs=0.02)
    assert first.point[1] == approx(-2.22 - 0.56 * 0.6, abs=0.06)
    # Equal masses that do not bounce each change by half the closing speed.
    assert sum(impact.impulse for impact in impacts) == approx(1500 * 5, rel=0.03)
    assert abs(heading(one)) < 1e-3


@pytest.mark.parametrize("rate", [24, 120])
@pytest.mark.parametrize("offset", [0, 0.9, 1.4])
def test_head_on_at_twice_200_kmh_never_passes_through(rate, offset):
    sim = Simulation(plain())
    one, other = placed(sim, SEDAN, (0, 0), 0, 55.6), placed(sim, SEDAN, (offset, -11.3), 180, 55.6)
    hits = 0
    for _ in run(sim, 0.25, rate):
        assert depth_between(one, other) < 0.02
        hits += len(sim.impacts)
    assert hits
    assert length(one.velocity) < 45


def test_cars_pass_within_a_hand_at_speed_untouched():
    sim = Simulation(plain())
    one = placed(sim, COASTER, (0, 0), 0, 55)
    placed(sim, COASTER, (1.85, -11.3), 180, 55)
    assert not any(sim.impacts for _ in run(sim, 0.3))
    assert one.velocity == approx((0, -55, 0), abs=0.01)


@pytest.mark.slow
def test_a_spinning_car_throws_none_of_five_parked_on_ice():
    sim = Simulation(plain(friction=0.05))
    cars = [placed(sim, SEDAN, (0.3 * index, -6 - 2.1 * index), 90) for index in range(5)]
    cars.append(placed(sim, SEDAN, (0, 0), 0, 20))
    cars[-1].angular_velocity = (0, 0, 4)
    energy = total_energy(cars)
    for _ in run(sim, 1):
        assert total_energy(cars) < energy * 1.001
        assert max(car.position[2] for car in cars) < 0.5
    assert length(cars[4].velocity) > 0.5


@pytest.mark.parametrize("speed", [1, 15])
def test_a_truck_does_not_push_a_car_through_a_wall(speed):
    sim = Simulation(world_of(floor(), quad((-9, -7, 0), (9, -7, 0), (9, -7, 5), (-9, -7, 5))))
    truck, car = placed(sim, TRUCK, (0, -0.8), 0, speed), placed(sim, SEDAN, (0, -6), 90)
    for _ in run(sim, 1.2, controls={truck: Controls(throttle=1)}):
        assert hull_corners(car)[:, 1].min() > -7.02
        assert depth_between(truck, car) < 0.02
        assert car.center_of_mass[2] < 1
    assert abs(truck.speed) < 0.2
    assert not sim.passing_through


def test_a_nudge_on_the_rear_quarter_spins_a_car():
    sim = Simulation(plain())
    bare = replace(SEDAN, stability_control=False, steering_assist=False)
    victim, chaser = placed(sim, bare, (0, -3.4), 0, 20), placed(sim, SEDAN, (2.3, 0), -14, 23)
    assert max(abs(drift_angle(victim)) for _ in run(sim, 1.5, controls={chaser: Controls(throttle=1)})) > 0.5


def test_a_flatbed_bears_a_car_and_carries_it_off():
    sim = Simulation(plain())
    truck = placed(sim, flatbed(), (0, 0))
    car = sim.add(Vehicle(sim.world, SEDAN, (0, 0.3, 0.75)))
    assert max(abs(car.velocity[2]) for _ in run(sim, 2.5, 60, {car: BRAKES, truck: BRAKES})) < 0.2
    assert sum(wheel.load for wheel in truck.wheels) == approx((12000 + 1500) * G, rel=0.005)
    assert sum(wheel.load for wheel in car.wheels) == approx(1500 * G, rel=0.005)
    spin = car.wheels[0].spin_angle
    for _ in run(sim, 2.5, 60, {car: BRAKES, truck: Controls(throttle=0.5)}):
        assert car.position[1] - truck.position[1] == approx(0.3, abs=0.03)
    assert truck.speed > 3
    assert car.wheels[0].spin_angle == approx(spin, abs=1e-3)


def test_a_car_drives_up_a_ramp_onto_a_flatbed():
    ramp = quad((-2, 14, 0), (2, 14, 0), (2, 4.05, 0.75), (-2, 4.05, 0.75))
    sim = Simulation(world_of(floor(), ramp))
    truck, car = placed(sim, flatbed(), (0, 0)), placed(sim, SEDAN, (0, 17), 0, 6.5)
    for _ in range(6 * 60):
        sim.step(1 / 60, {truck: BRAKES, car: BRAKES if car.position[1] < 1.5 else Controls(throttle=0.1)})
    assert all(wheel.hit.point[2] > 0.7 and wheel.hit.point[1] < 4 for wheel in car.wheels)
    assert sum(wheel.load for wheel in truck.wheels) == approx(13500 * G, rel=0.01)


def test_an_open_bed_is_a_bed():
    walls = [box((x - 0.04, -1.5, 0.8), (x + 0.04, 4, 1.5)) for x in (-1.2, 1.2)]
    ends = [box((-1.24, -4, 0.5), (1.24, -1.5, 2.8)), box((-1.24, 3.92, 0.8), (1.24, 4, 1.5))]
    parts = convex_parts(*joined(box((-1.24, -1.5, 0.5), (1.24, 4, 0.8)), *walls, *ends))
    sim = Simulation(plain())
    truck = placed(sim, replace(TRUCK, parts=parts).with_wheels(radius=0.39), (0, 0))
    car = sim.add(Vehicle(sim.world, SEDAN.scaled(0.8), (0, 1.2, 1.6)))
    for _ in run(sim, 2.5, 60, {car: BRAKES, truck: BRAKES}):
        pass
    assert car.position[2] - truck.position[2] == approx(0.8, abs=0.03)


def test_rigs_that_start_inside_each_other_ignore_each_other_until_apart():
    sim = Simulation(plain())
    one, other = placed(sim, COASTER, (0, 0), 0, 5), placed(sim, COASTER, (0.5, 1))
    sim.step(1 / 120)
    assert sim.passing_through == [(one, other)]
    assert not any(sim.impacts for _ in run(sim, 0.8))
    assert length(other.velocity) < 1e-3
    assert not sim.passing_through
    one.velocity = (0, 8, 0)
    assert any(sim.impacts for _ in run(sim, 0.5))


def test_rigs_meet_only_if_both_collide():
    sim = Simulation(plain())
    one = placed(sim, COASTER, (0, 0), 0, 20)
    sim.add(Vehicle(sim.world, SEDAN, (0, -5, 0)), collide_with_rigs=False)
    assert not any(sim.impacts for _ in run(sim, 0.5))
    assert one.speed == approx(20)


def test_a_kinematic_body_pushes_a_car_at_its_own_speed():
    sim = Simulation(plain(friction=0))
    car = placed(sim, COASTER, (0, -5), 180)
    pusher = sim.add(KinematicBody(outline_of(SEDAN), SEDAN.center_of_mass, (1, 0, 0, 0)))
    for step in range(1, 25):
        pusher.move_to(add(SEDAN.center_of_mass, (0, -10 * step / 24, 0)), (1, 0, 0, 0), 1 / 24)
        sim.step(1 / 24)
    assert car.velocity[1] == approx(-10, rel=0.03)
    assert hull_corners(car)[:, 1].max() < -10 - 2.22 + 0.02


@pytest.mark.slow
def test_six_vehicles_in_a_walled_yard():
    yard = Yard(seed=1)
    findings = yard.soak(4)
    assert findings.impacts > 10
    assert findings.deepest < 0.02
    assert findings.outside < 0.02
    assert findings.gained < 0.01
    again = Yard(seed=1)
    again.soak(4, judge=False)
    assert np.array_equal([car.position for car in yard.cars], [car.position for car in again.cars])
