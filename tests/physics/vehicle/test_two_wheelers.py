from dataclasses import replace
from math import atan, cos, degrees, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from support.crashes import placed
from support.directing import direct, mark_at, track
from support.geometry import box, floor, ramp, strip, world_of
from support.paths import follow, hairpin
from support.vehicle_trials import lean_on_a_circle
from support.vehicles import SEDAN, G, drive, on_plain, plain, slope, steps, turn, uprightness, without_losses
from wheelcaster.physics import Controls, Simulation, Vehicle, VehicleSpec
from wheelcaster.physics.vectors import dot, from_rotation_vector, length, rotate, sub
from wheelcaster.physics.vehicle.presets.stock import TWO_WHEELERS

MOTORCYCLE, BICYCLE = SPECS = [VehicleSpec.preset(name) for name in TWO_WHEELERS]
both = pytest.mark.parametrize("spec", SPECS, ids=TWO_WHEELERS)


def lean_of(bike):
    """Degrees to the left of plumb, from its pose alone."""
    return -degrees(np.arcsin(rotate(bike.rotation, (1, 0, 0))[2]))


def with_fork(spec, **fork):
    return replace(spec, wheels=(replace(spec.wheels[0], **fork), spec.wheels[1]))


@pytest.mark.parametrize("spec", [MOTORCYCLE, replace(BICYCLE, power=2000)], ids=TWO_WHEELERS)
def test_on_a_thin_tyre_it_leans_as_a_pendulum_does_and_the_rider_holds_nothing(spec):
    lean, _, bike = lean_on_a_circle(spec.with_wheels(width=0.01))
    assert lean == approx(degrees(atan(12**2 / (30 * G))), abs=0.7)
    # Were the lean a degree off the balance, the rider would have this torque to hold.
    assert abs(bike.chassis.controller.torque) < spec.mass * G * spec.center_of_mass[2] * radians(1)


def test_a_wide_tyre_needs_more_lean_and_its_round_crown_stays_on_the_ground():
    bike = drive(on_plain(without_losses(MOTORCYCLE), 15), 2, steer=1)
    assert -lean_of(bike) > degrees(atan(-bike.speed * bike.angular_velocity[2] / G)) + 2
    for wheel in bike.wheels:
        crown, axle = wheel.spec.width / 2, rotate(wheel.rotation, (1, 0, 0))
        assert wheel.center[2] == approx(
            (wheel.spec.radius - crown) * sqrt(1 - axle[2] ** 2) + crown, abs=1e-3
        )


@pytest.mark.parametrize("most", [20, 35])
def test_full_steering_keeps_to_the_most_lean(most):
    bike = drive(on_plain(without_losses(replace(MOTORCYCLE, max_lean=radians(most))), 15), 2, 30, steer=-1)
    assert lean_of(bike) == approx(most, abs=2)


@both
@pytest.mark.parametrize("heading", [0, 90])
def test_at_rest_it_stands_plumb_along_a_slope_and_across_it(spec, heading):
    bike = Vehicle(slope(12), spec, (0, 0, 0), turn("Z", heading))
    assert bike.settle()
    start = bike.position
    drive(bike, 1, 30, brake=1, steer=1)
    assert lean_of(bike) == approx(0, abs=0.1)
    assert length(sub(bike.position, start)) < 0.03 and all(wheel.load for wheel in bike.wheels)


@pytest.mark.slow
def test_it_stays_up_from_rest_to_sixty_through_a_swerve_and_back_to_rest():
    bike = on_plain(MOTORCYCLE)
    assert drive(bike, 17, 24, throttle=1).speed > 60
    for controls in ({"steer": 1, "throttle": 1}, {"steer": -1, "throttle": 1}, {"steer": -1, "brake": 1}):
        for _ in steps(bike, 1.5, 24, **controls):
            assert abs(bike.wheels[1].slip_angle) < radians(10)
    drive(bike, 8, 24, brake=1)
    assert (bike.speed, uprightness(bike), bike.has_fallen) == (
        approx(0, abs=1e-3),
        approx(1, abs=1e-3),
        False,
    )


def test_brakes_that_could_throw_it_over_the_handlebar_are_eased():
    bike = on_plain(replace(BICYCLE, brake_strength=3, center_of_mass=(0, 0, 1)), 8)
    assert min(uprightness(bike) for _ in steps(bike, 3.5, 30, brake=1)) > cos(radians(10))
    assert bike.speed == approx(0, abs=0.01)


@pytest.mark.parametrize(("spec", "speed"), [(MOTORCYCLE, 15), (BICYCLE, 7)], ids=TWO_WHEELERS)
@pytest.mark.parametrize(
    "obstacle", [box((-50, -90, 0), (50, -2, 0.15)), ramp(15, 4, start=-2)], ids=["kerb", "jump"]
)
def test_it_stays_up_over_a_kerb_and_a_jump_that_it_meets_askew(spec, speed, obstacle):
    bike = Vehicle(world_of(floor(500), obstacle), spec, (0, 0, 0), turn("Z", 20), speed)
    assert sum(not all(wheel.load for wheel in bike.wheels) for _ in steps(bike, 2.6, 30))
    assert uprightness(bike) > 0.98 and bike.speed > speed / 3 and not bike.has_fallen


def test_rake_neither_drives_nor_brakes_it_over_bumps():
    bumps = [box((-5, -y - 0.5, 0), (5, -y, 0.04)) for y in (3, 7, 11)]
    bikes = [
        Vehicle(
            world_of(floor(500), *bumps), with_fork(without_losses(MOTORCYCLE), rake=rake), (0, 0, 0), speed=8
        )
        for rake in (0, radians(25))
    ]
    upright, raked = (drive(bike, 2, 30).speed for bike in bikes)
    assert raked == approx(upright, rel=0.01) and 7 < raked < 8


@pytest.mark.parametrize("rake", [0, radians(25)])
def test_the_front_wheel_turns_about_the_raked_axis_and_slides_along_it(rake):
    spec = with_fork(MOTORCYCLE, rake=rake)
    front = drive(on_plain(spec, 4), 0.6, steer=-1, brake=0.3).wheels[0]
    axis, ahead = np.array((0, sin(rake), cos(rake))), np.array((0, -cos(rake), sin(rake)))
    _, camber, yaw = front.local_euler
    axle = rotate(from_rotation_vector((0, 0, yaw)), rotate(from_rotation_vector((0, camber, 0)), (1, 0, 0)))
    assert yaw > 0.2 and front.travel > 0.005 and dot(axle, axis) == approx(0, abs=1e-12)
    arm = np.subtract(front.local_center, spec.wheels[0].center) + ahead * front.spec.fork_offset
    assert np.cross(axis, arm) == approx(np.multiply(axle, front.spec.fork_offset), abs=1e-12)


@pytest.mark.slow
@both
def test_hit_from_the_side_it_falls_slides_and_rests_and_reset_stands_it_up(spec):
    sim = Simulation(plain())
    bike, car = placed(sim, spec, (0, 0)), placed(sim, SEDAN, (-3, 0), 90, 6)
    for step in range(120):
        sim.step(1 / 30, {car: Controls(brake=float(step > 4)), bike: Controls(throttle=float(step > 30))})
    assert bike.has_fallen and uprightness(bike) < 0.4 and bike.position[0] > 2
    assert length(bike.velocity) < 0.01 and all(wheel.tyre.roll == 0 for wheel in bike.wheels)
    bike.reset()
    assert uprightness(bike) == approx(1) and drive(bike, 1, 30, throttle=1).speed > 1


@pytest.mark.parametrize(("speed", "falls"), [(1.5, False), (9, True)])
def test_it_bumps_a_wall_at_a_walk_and_falls_at_speed(speed, falls):
    bike = Vehicle(world_of(floor(), box((-9, -9, 0), (9, -1.5, 3))), MOTORCYCLE, (0, 0, 0), speed=speed)
    drive(bike, 1.5, 30)
    assert (bike.has_fallen, uprightness(bike) < 0.5) == (falls, falls)


@pytest.mark.slow
@both
def test_it_slows_for_a_hairpin_and_holds_the_line(spec):
    run = follow(hairpin(40), 30, 20, spec)
    assert run.offsets.max() < 0.15 and run.causes == {"BEND"}
    assert run.noses[-1, :2] == approx((24, 0), abs=0.05)


def test_guided_it_opens_leaning_changes_sides_with_the_bend_and_stops_upright_on_its_mark():
    drawn = track((15, 20), (20, -20), 10)
    mark = mark_at(drawn, 40, hold=5.0)
    take = direct(drawn, [mark], 5.5, speed=10, spec=MOTORCYCLE.with_wheels(width=0.01), watch=lean_of)
    ideal = degrees(atan(10**2 / (20 * G)))
    assert take.extras[[0, 60, 300]] == approx((ideal, ideal, -ideal), abs=2.5)
    # Its middle is half a wheelbase behind the anchor, and passes the change of bend at 15 m.
    assert np.argmax(take.extras < 0) / 120 == approx((15 + 0.74) / 10, abs=0.1)
    assert take.anchors[-1, :2] == approx(mark.point[:2], abs=0.01) and abs(take.extras[-1]) < 1


def test_in_a_guided_drift_it_leans_for_its_course_and_not_for_its_yaw():
    drawn = track(45)
    marks = [mark_at(drawn, 5), mark_at(drawn, 20, drift=radians(30)), mark_at(drawn, 35)]
    take = direct(drawn, marks, 3, speed=12, target=12, spec=MOTORCYCLE, watch=lean_of)
    # Easing to 30° in 1.25 s swings the tail, 1.44 m behind the anchor. The yaw alone would ask for 37°.
    swing = 1.44 * 6 * radians(30) / 1.25**2
    assert take.drifts.max() > 29 and np.abs(take.extras).max() < degrees(atan(swing / G))


def test_a_jolt_does_not_roll_a_guided_one_over():
    def jolted(bike):
        if -3.05 < bike.position[1] < -2.95:
            bike.angular_velocity = (0, 9, 0)
        return lean_of(bike)

    assert np.abs(direct(track(20), [], 1, speed=10, spec=MOTORCYCLE, watch=jolted).extras).max() < 2


def test_it_rides_straight_round_a_loop():
    angles = np.linspace(0, 1.5 * np.pi, 150)
    loop = strip([(30, 0), *zip(-5 - 12 * np.sin(angles), 12 * (1 - np.cos(angles)), strict=True)])
    bike = Vehicle(world_of(loop), MOTORCYCLE, (0, 0, 0), speed=30)
    bike.velocity = (0.05, -30, 0)
    drive(bike, 2, 30)
    assert uprightness(bike) < -0.8 and abs(bike.position[0]) < 0.2 and not bike.has_fallen


@pytest.mark.slow
def test_fallen_on_its_path_it_does_not_blame_the_ground():
    def kicked(bike):
        if bike.position[1] < 0.5 and not bike.has_fallen:
            bike.velocity = (4, 0, 0)
        return 0

    take = direct(track(50), [], 2.2, guided=False, speed=3, spec=MOTORCYCLE, watch=kicked)
    assert take.car.has_fallen and not take.causes & {"BLOCKED", "HELD_BACK", "TOO_SLOW"}


def test_a_snapshot_goes_on_bit_for_bit():
    sim = Simulation(plain())
    bike, ends = placed(sim, MOTORCYCLE, (0, 0), speed=10), []
    sim.step(0.1, {bike: Controls(steer=1)})
    state = sim.snapshot()
    for _ in range(2):
        for _ in range(6):
            sim.step(0.1, {bike: Controls(steer=1)})
        ends.append((bike.position, bike.rotation))
        sim.restore(state)
    assert ends[0] == ends[1]


@pytest.mark.parametrize("size", [0.3, 2.5])
def test_a_fitted_model_of_any_size_leans_without_its_stand_dragging(size):
    wheels = [((0, y * size, 0.22 * size), 0.22 * size, 0.1 * size) for y in (-0.6, 0.6)]
    points = np.array(box((-0.3, -0.5, 0.02), (0.3, 0.8, 1.1))[0]) * size
    bike = on_plain(without_losses(VehicleSpec.fitted("motorcycle", wheels, points)), 12 * sqrt(size))
    assert all(bike.obstacle is None for _ in steps(bike, 1.5 * sqrt(size), 30, steer=1))
    assert -lean_of(bike) > 35


def test_a_preset_for_the_wrong_number_of_wheels_is_refused():
    for name, other in (("sedan", MOTORCYCLE), ("bicycle", SEDAN)):
        with pytest.raises(ValueError, match=f"preset '{name}' is for"):
            VehicleSpec.fitted(name, [(wheel.center, wheel.radius, wheel.width) for wheel in other.wheels])


def test_a_car_with_the_wheels_of_one_side_is_refused():
    with pytest.raises(ValueError, match="center_of_mass must lie over 2 wheels in line"):
        replace(SEDAN, wheels=SEDAN.wheels[::2])
