from dataclasses import replace
from math import degrees, dist, pi, radians, tan

import numpy as np
import pytest
from pytest import approx

from support import vehicle_trials as trials
from support.geometry import floor, moved, quad, world_of
from support.vehicles import (
    PRESETS_AND_RATES,
    SEDAN,
    drift_angle,
    drive,
    heading,
    on_plain,
    steps,
    uprightness,
    without_aids,
    without_losses,
)
from wheelcaster.physics.vectors import UP, inverse, length, rotate
from wheelcaster.physics.vehicle import PRESETS, Vehicle, VehicleSpec


@pytest.mark.parametrize(("preset", "rate"), PRESETS_AND_RATES)
@pytest.mark.parametrize("friction", [1.0, 0.8, 0.3])
def test_stops_as_friction_allows(preset, rate, friction):
    distance, ideal, car = trials.stopping_distance(VehicleSpec.preset(preset), friction, rate)
    assert 0.9 < distance / ideal < 1.1
    assert abs(car.position[0]) < 0.02
    assert abs(heading(car)) < 0.002
    assert dist(car.position, drive(car, 1, rate, brake=1).position) < 0.005


def test_locked_wheels_slide_further_and_do_not_steer():
    spec = replace(SEDAN, abs=False, brake_strength=3)
    distance, ideal, _ = trials.stopping_distance(spec, 0.8)
    assert 1.1 < distance / ideal < 1 / spec.wheels[0].slide_grip
    locked, rolling = (drive(on_plain(each, 20), 1, brake=1, steer=1) for each in (spec, SEDAN))
    assert locked.wheels[0].slip_ratio == approx(-1)
    assert locked.wheels[0].sliding == 1
    assert abs(locked.position[0]) < abs(rolling.position[0]) / 5


def test_yaw_rate_matches_commonroad():
    ours, theirs = trials.yaw_rate_of_commonroad()
    assert ours == approx(theirs, rel=0.03)


@pytest.mark.parametrize(("name", "share"), list(zip(trials.MANOEUVRES, (0.035, 0.035, 0.03), strict=True)))
def test_yaw_rate_follows_commonroad_through_a_manoeuvre(name, share):
    ours, theirs = trials.yaw_rates_beside_commonroad(trials.MANOEUVRES[name])
    assert ours == approx(theirs, abs=share * abs(theirs).max())


def test_yaw_rate_matches_the_bicycle_model():
    ours, theirs = trials.yaw_rate_of_the_bicycle_model()
    assert ours == approx(theirs, rel=0.03)


@pytest.mark.parametrize(("preset", "rate"), PRESETS_AND_RATES)
def test_bounces_at_its_frequency(preset, rate):
    ours, expected = trials.bounce_frequency(VehicleSpec.preset(preset), rate)
    assert ours == approx(expected, rel=0.02)


def test_dives_under_braking():
    shift, expected, car = trials.load_shift_in_braking(SEDAN)
    assert shift == approx(expected, rel=0.1)
    assert car.wheels[0].travel > 0.01 > -0.01 > car.wheels[-1].travel


@pytest.mark.parametrize("preset", PRESETS)
def test_leans_out_of_a_turn(preset):
    shift, expected, car = trials.load_shift_in_cornering(VehicleSpec.preset(preset))
    assert shift == approx(expected, rel=0.1)
    assert rotate(inverse(car.rotation), UP)[0] < -0.002


def test_anti_roll_bars_stiffen_roll():
    soft, stiff = (trials.load_shift_in_cornering(SEDAN.with_wheels(anti_roll=bar))[2] for bar in (0, 1))
    assert soft.wheels[0].travel / stiff.wheels[0].travel == approx(2, rel=0.1)


def test_ackermann_wheels_share_one_centre():
    car = drive(on_plain(), 0.1, steer=-1, direct_steer=True)
    base = SEDAN.wheels[-1].center[1] - SEDAN.wheels[0].center[1]
    for wheel in car.wheels[:2]:
        assert wheel.spec.center[0] + base / tan(wheel.steer_angle) == approx(base / tan(SEDAN.max_steer))


def test_toe_scrubs_and_camber_leans():
    car = drive(on_plain(SEDAN.with_wheels(toe=radians(2), camber=radians(-3)), 10), 0.5)
    left, right = car.wheels[:2]
    assert left.local_euler[1:] == approx((radians(-3), radians(-2)))
    assert left.force[0] == approx(-right.force[0], rel=0.01)
    assert left.force[0] < -0.3 * left.load


def test_wheels_roll_forward_without_wrapping():
    car = drive(on_plain(without_losses(SEDAN), 30), 1)
    assert car.wheels[0].spin_angle == approx(30 / SEDAN.wheels[0].radius)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("share", [0.2, 0.7])
def test_aids_keep_it_upright_and_straight_through_a_slalom(preset, share):
    spec = VehicleSpec.preset(preset)
    car = on_plain(spec, spec.top_speed * share)
    for steer, throttle, brake in ((1, 1, 0), (-1, 1, 0), (1, 0, 0), (-1, 0, 1)):
        for _ in steps(car, 1.25, 24, steer=steer, throttle=throttle, brake=brake):
            assert uprightness(car) > 0.99
            assert abs(drift_angle(car)) < radians(15) or length(car.velocity) < 9


def test_throttle_against_the_motion_brakes_and_then_reverses():
    car = drive(on_plain(speed=10), 0.75, throttle=-1)
    assert 0 < car.speed < 4
    assert drive(car, 1.5, throttle=-1).speed < -4
    assert car.gear == -1
    assert drive(car, 2, throttle=1).speed > 4
    assert car.gear > 0


def test_shifts_up_to_its_top_speed():
    spec = replace(without_losses(SEDAN), top_speed=25)
    car = on_plain(spec)
    gears = [car.gear for _ in steps(car, 10, 24, throttle=1)]
    assert gears == sorted(gears)
    assert set(gears) == set(range(1, spec.gears + 1))
    assert (car.speed, car.rpm) == approx((25, spec.max_rpm), rel=0.01)


def test_power_is_what_reaches_the_road():
    spec = replace(without_losses(SEDAN), gears=1, torque_curve=(1, 1), top_speed=40)
    car = drive(on_plain(spec, 20), 1, throttle=1)
    assert car.speed - 20 == approx(spec.power / 40 / spec.mass, rel=0.05)


def test_traction_control_stops_wheelspin():
    aided, bare = (
        drive(on_plain(spec, friction=0.4), 2, throttle=1) for spec in (SEDAN, without_aids(SEDAN))
    )
    assert aided.wheels[-1].sliding == 0
    assert bare.wheels[-1].sliding == 1
    assert aided.speed > bare.speed


@pytest.mark.parametrize("traction_control", [False, True])
def test_only_a_limited_slip_differential_drives_off_ice(traction_control):
    world = world_of(quad((-50, -50, 0), (0, -50, 0), (0, 50, 0), (-50, 50, 0)))
    world.add_mesh(*quad((0, -50, 0), (50, -50, 0), (50, 50, 0), (0, 50, 0)), friction=0)
    spec = replace(SEDAN, traction_control=traction_control)
    open_, limited = (
        drive(Vehicle(world, replace(spec, differential_lock=lock), (0, 0, 0)), 2, throttle=1)
        for lock in (0, 0.3)
    )
    # Open, it gives the gripping wheel no more impulse than it spends on spinning up the other.
    spinning = open_.wheels[2].tyre
    assert open_.speed <= spinning.mass * spinning.roll / spec.mass < 2 < limited.speed
    assert open_.wheels[2].spin_angle > 5 * open_.wheels[3].spin_angle


def test_handbrake_turns_it_round():
    car = drive(on_plain(speed=20), 0.3, steer=-1)
    turned = sum(car.angular_velocity[2] / 120 for _ in steps(car, 2.5, steer=-1, handbrake=1))
    assert radians(140) < turned < radians(260)
    assert uprightness(car) > 0.99


def test_fixed_controls_hold_a_drift():
    spec = replace(SEDAN, traction_control=False, stability_control=False)
    car = drive(on_plain(spec, 13, friction=0.85), 0.35, steer=-1, handbrake=1)
    angles = [degrees(drift_angle(car)) for _ in steps(car, 6, 24, throttle=0.8, steer=-1)]
    assert -45 < min(angles) < max(angles[12:]) < -15
    assert car.speed > 10


@pytest.mark.parametrize(("preset", "rate"), [("sedan", 360), ("sedan", 24), ("truck", 50)])
def test_the_rate_hardly_matters(preset, rate):
    gap, driven = trials.gap_between_rates(VehicleSpec.preset(preset), rate)
    assert gap < 0.01 * driven


def test_the_same_drive_twice_and_far_from_the_origin():
    ends = []
    for offset in ((0, 0, 0), (0, 0, 0), (4e5, -3e5, 100)):
        car = Vehicle(world_of(moved(floor(500), offset)), SEDAN, offset)
        drive(drive(car, 2, throttle=1), 2, throttle=0.5, steer=0.7)
        ends.append(np.subtract(car.position, offset).tolist())
    assert ends[0] == ends[1]
    assert ends[2] == approx(ends[0], abs=1e-5)


@pytest.mark.parametrize("segments", [64, 256])
def test_goes_round_a_loop(segments):
    top, ideal, car = trials.round_the_loop(SEDAN, segments)
    assert 0.7 * ideal < top <= ideal
    assert car.position[1] < -5
    assert uprightness(car) > 0.95
    assert abs(heading(car)) < pi / 18
