"""Each force beside the tyres' and springs' own, against the value that its formula gives."""

from dataclasses import replace
from itertools import pairwise
from math import cos, radians, sin, sqrt

import pytest
from pytest import approx

from support.vehicles import SEDAN, G, drive, on_plain, slope, steps, without_aids, without_losses
from wheelcaster.physics import PRESETS, Vehicle, VehicleSpec, World
from wheelcaster.physics.vectors import inverse, length, rotate
from wheelcaster.physics.vehicle.wheels.wheel import CAMBER_THRUST, SPIN_INERTIA

AIR = 1.225  # kg/m³
COASTER = without_losses(SEDAN)
ROLLING_MASS = SEDAN.mass * (1 + SPIN_INERTIA)  # The wheels have to slow down too.


def test_drag_slows_a_coasting_car_along_a_hyperbola():
    # m dv/dt = -ρ A v² / 2, so 1/v grows evenly.
    car = drive(on_plain(replace(COASTER, drag_area=2.0), 50), 3)
    assert 1 / car.speed - 1 / 50 == approx(AIR * 2.0 / 2 * 3 / ROLLING_MASS, rel=0.01)


def test_downforce_adds_to_the_load_on_the_wheels():
    car = drive(on_plain(replace(COASTER, downforce_area=2.0), 50), 3)
    extra = sum(wheel.load for wheel in car.wheels) - SEDAN.mass * G
    assert extra == approx(AIR * 2.0 / 2 * car.speed**2, rel=0.02)


def test_engine_braking_is_its_share_of_the_peak_torque():
    # With one gear and a flat curve, the peak pull is the power over the top speed.
    spec = replace(COASTER, gears=1, torque_curve=(1, 1), top_speed=40, engine_braking=0.3)
    car = drive(on_plain(spec, 30), 0.5)
    before, after = car.speed, drive(car, 0.5).speed
    idle, revs = spec.idle_rpm / spec.max_rpm, (before + after) / 2 / 40
    drag = 0.3 * spec.power / 40 * (revs - idle) / (1 - idle)
    assert (before - after) / 0.5 == approx(drag / ROLLING_MASS, rel=0.02)


def test_a_spinning_body_precesses_as_eulers_equations_say():
    # In the frame of a top that is symmetric about Z, the spin circles at ω (Iz - Ix) / Ix.
    car = Vehicle(World((0, 0, 0)), replace(COASTER, gyration=(1, 1, 1.3)), (0, 0, 0))
    car.angular_velocity = (0.5, 0, 2)
    angle = 2 * (1.3**2 - 1)
    spin = rotate(inverse(drive(car, 1).rotation), car.angular_velocity)
    assert spin == approx((0.5 * cos(angle), 0.5 * sin(angle), 2), abs=0.01)


def test_camber_thrusts_each_wheel_the_way_that_it_leans():
    lean = radians(6)
    car = drive(on_plain(without_aids(COASTER).with_wheels(camber=lean), 20), 1)
    for wheel in car.wheels:
        thrust = wheel.spec.cornering_stiffness * CAMBER_THRUST * sin(lean) * wheel.load
        outward = 1 if wheel.spec.center[0] > 0 else -1
        assert wheel.force[0] * outward == approx(thrust, rel=0.03)
        assert thrust > 200


@pytest.mark.parametrize("degrees", [14, 16, 18, 20, 22])
def test_the_truck_does_not_hunt_between_gears_on_a_hill(degrees):
    truck = Vehicle(slope(degrees), VehicleSpec.preset("truck"), (0, 0, 0))
    truck.settle()
    gears = [truck.gear for _ in steps(truck, 15, 24, throttle=1)]
    assert sum(a != b for a, b in pairwise(gears)) <= 4
    assert truck.speed > 2


@pytest.mark.parametrize("preset", PRESETS[:5])
def test_throttle_and_brake_together_are_a_burnout(preset):
    car = drive(on_plain(VehicleSpec.preset(preset)), 3, 60, throttle=1, brake=1)
    assert length((*car.position[:2], 0)) < 0.03
    spinning = [wheel for wheel in car.wheels if wheel.spin_angle * wheel.spec.radius > 5]
    assert len(spinning) == 2
    assert all(wheel.spec.driven and wheel.sliding == 1 for wheel in spinning)
    assert drive(car, 2, 60, throttle=1).speed > sqrt(2)


def test_without_burnouts_the_brakes_hold_every_wheel():
    car = drive(on_plain(replace(SEDAN, burnout=False)), 1, throttle=1, brake=1)
    assert all(abs(wheel.spin_angle) < 0.2 for wheel in car.wheels)
