from math import degrees, hypot, pi, radians

import numpy as np
import pytest
from pytest import approx

from support.crashes import placed
from support.directing import direct, mark_at, track
from support.geometry import box, floor, grid, quad, world_of
from support.paths import DT, circle, distances
from support.vehicles import SEDAN, G, plain, uprightness
from wheelcaster.physics import Controls, Simulation, VehicleSpec
from wheelcaster.physics.collision import Cylinder
from wheelcaster.physics.path import PathDriver
from wheelcaster.physics.vectors import DOWN, UP, add_scaled, axes, cross, dot, sub

BEND = track(30, (60, 25), 60)


def five_marks(fourth=7.0, third_speed=None):
    return [
        mark_at(BEND, 15, time=1.5),
        mark_at(BEND, 35, time=3.25),
        mark_at(BEND, 60, time=5.0, speed=third_speed),
        mark_at(BEND, 75, time=fourth, hold=0.5),
        mark_at(BEND, 85, time=10.5),
    ]


def road_gap(car):
    """How far the tyre that is worst off is above or inside the road."""
    casts = (
        car.world.sweep(
            Cylinder(wheel.spec.radius, wheel.spec.width),
            add_scaled(wheel.center, UP, 0.1),
            DOWN,
            1,
            wheel.rotation,
        )
        for wheel in car.wheels
    )
    return max(abs(hit.distance - 0.1) for hit in casts)


def lean(car):
    """Degrees of roll to the right, and of dive."""
    left, back, _ = axes(car.rotation)
    return degrees(left[2]), degrees(back[2])


@pytest.mark.slow
def test_it_meets_five_marks_over_hills_and_a_banked_bend():
    def ground(x, y):
        bank = 0.15 * (np.hypot(x - 25, y + 30) - 25) * np.exp(-(((y + 55) / 18) ** 2))
        return 0.5 * np.sin(y / 8) + bank

    marks, steps = five_marks(), iter(range(10**6))
    take = direct(
        BEND,
        marks,
        10.5,
        speed=10,
        world=world_of(grid(140, 1, ground)),
        watch=lambda car: 0 if next(steps) % 20 else road_gap(car),
    )
    assert distances(BEND, take.anchors).max() < 0.01
    for mark in marks:
        assert take.at(mark.time) == approx(mark.point[:2], abs=0.007)
    assert take.at(7.5) == approx(take.at(7), abs=1e-6)
    assert np.abs(np.diff(take.speeds)).max() < G * DT
    assert take.extras.max() < 0.002
    assert np.ptp(take.anchors[:, 2]) > 0.9


@pytest.mark.parametrize(("third_speed", "same_until"), [(None, 3.25), (13, 5.0)])
@pytest.mark.slow
def test_a_retimed_mark_changes_only_what_is_near_it(third_speed, same_until):
    before, after = (direct(BEND, five_marks(time, third_speed), 7.5, speed=10) for time in (7, 7 + 10 / 24))
    steps = round(same_until / DT)
    assert after.anchors[:steps] == approx(before.anchors[:steps], abs=1e-9)
    assert after.at(7 + 10 / 24) == approx(before.at(7), abs=1e-6)
    assert hypot(*(after.at(6) - before.at(6))) > 0.1


def wheel_states(car):
    """For each wheel: degrees from its plane to its travel, its rim's share of that speed, and its slide."""
    rows = []
    for wheel in car.wheels:
        velocity = np.add(car.velocity, cross(car.angular_velocity, sub(wheel.center, car.center_of_mass)))
        speed = hypot(*velocity[:2]) + 1e-9
        across = dot(axes(wheel.rotation)[0], velocity) / speed
        rows.append((degrees(np.arcsin(np.clip(across, -1, 1))), wheel.tyre.roll / speed, wheel.sliding))
    return rows


@pytest.mark.parametrize(("angle", "due"), [(15, 6.0), (45, 6.0), (45, 7.0)])
@pytest.mark.slow
def test_a_drift_is_exact_and_keeps_its_place_when_retimed(angle, due):
    marks = [
        mark_at(BEND, 25),
        mark_at(BEND, 45, drift=radians(angle)),
        mark_at(BEND, 70, drift=radians(angle), time=due),
    ]
    take = direct(BEND, marks, due, speed=12, watch=wheel_states)
    first, last = take.passing(marks[1].point), take.passing(marks[2].point)
    assert take.drifts[first:last] == approx(angle, abs=0.5)
    assert take.drifts[: take.passing(marks[0].point)] == approx(0, abs=0.1)
    front, rear = take.extras[first:last, :2], take.extras[first:last, 2:]
    assert front[..., 0] == approx(0, abs=1)
    assert front[..., 1] == approx(1, abs=0.01)
    assert rear[..., 1].min() > 1.2
    assert rear[..., 2].min() > 0.9
    assert take.car.controls.steer > 0  # to the right, against the bend
    assert take.car.controls.throttle > 0


def parking():
    """Pulls up, backs round a corner, shunts forward, and backs into the bay."""
    drawn = track(12, -3, (-8 * pi / 4, 8), -4, 3, (10 * pi / 4, -10), 5, -4, (-3, 30), -7)
    turns = np.cumsum([12, 7 + 2 * pi, 8 + 2.5 * pi])
    return drawn, [mark_at(drawn, metres, reverse=True) for metres in turns], -pi - 0.1


@pytest.mark.parametrize("anchor", ["FRONT_AXLE", "REAR_AXLE", "NOSE"])
@pytest.mark.parametrize(("guided", "near"), [(True, 0.01), (False, 0.05)])
@pytest.mark.slow
def test_it_parks_with_three_changes_of_direction(guided, near, anchor):
    drawn, marks, heading = parking()
    take = direct(drawn, marks, 21, guided, target=4, anchor=anchor)
    assert hypot(*(take.anchors[-1, :2] - drawn.points[-1, :2])) < near
    assert np.cos(take.headings[-1] - heading) > np.cos(radians(1))
    along = (take.velocities * np.column_stack([np.cos(take.headings), np.sin(take.headings)])[1:]).sum(
        axis=1
    )
    assert np.count_nonzero(np.diff(np.sign(along[np.abs(along) > 0.3]))) == 3
    assert np.abs(np.diff(np.unwrap(take.headings))).max() < 1.5 * DT
    if guided:
        assert distances(drawn, take.anchors).max() < 0.01


@pytest.mark.parametrize("guided", [True, False])
def test_it_returns_the_way_it_came_if_the_path_does_not_double_back(guided):
    marks = [mark_at(BEND, 40, reverse=True, time=5.0), mark_at(BEND, 20, hold=9, time=10.0)]
    take = direct(BEND, marks, 10.5, guided, speed=10)
    assert take.at(5) == approx(marks[0].point[:2], abs=0.05)
    assert take.anchors[-1, :2] == approx((0, -20), abs=0.05)
    assert take.headings[-1] == approx(-pi / 2, abs=0.02)


def test_a_drift_through_half_a_turn_in_reverse_leaves_nose_first():
    drawn = track(-120)
    marks = [mark_at(drawn, 12, speed=12), mark_at(drawn, 32, speed=12, drift=pi)]
    take = direct(drawn, marks, 6, lambda time: time < 4, speed=-12, target=-12)
    assert take.anchors[: round(4 / DT), 0] == approx(0, abs=1e-6)
    assert take.anchors[:, 0] == approx(0, abs=0.02)
    assert take.speeds == approx(12, rel=0.02)
    assert np.abs(take.drifts[:100]) == approx(180, abs=0.01)
    assert take.drifts[round(3 / DT) :] == approx(0, abs=0.2)
    assert take.car.speed == approx(12, rel=0.02)


def test_it_leaves_a_ramp_on_a_parabola():
    ramp = quad((-5, -10, 0), (-5, -20, 2), (5, -20, 2), (5, -10, 0))
    take = direct(
        track(100),
        [],
        4,
        speed=15,
        target=15,
        world=world_of(floor(500), ramp),
        watch=lambda car: (
            *car.center_of_mass,
            any(wheel.load for wheel in car.wheels) or bool(car.obstacle),
        ),
    )
    flight = np.flatnonzero(take.extras[:, 3] == 0)
    flight = max(np.split(flight, np.flatnonzero(np.diff(flight) > 1) + 1), key=len)
    assert len(flight) * DT > 0.7
    assert np.diff(take.extras[flight, 2], 2) / DT**2 == approx(-G, rel=0.02)
    assert take.speeds == approx(15)
    assert uprightness(take.car) > 0.99


def test_released_on_ice_it_slides_off_and_is_eased_back():
    take = direct(BEND, [], 8, lambda time: not 2.4 < time < 4, 12, 12, plain(friction=0.1), cornering=None)
    offsets, changes = distances(BEND, take.anchors), np.hypot(*np.diff(take.velocities, axis=0).T)
    assert offsets[: round(2.4 / DT)].max() < 0.01
    assert offsets[round(4 / DT)] > 3
    assert offsets[round(7.1 / DT) :].max() < 0.01
    for time in (2.4, 4):
        assert changes[round(time / DT) - 3 :][:6].max() < 1.1 * 12**2 / 25 * DT  # what the bend itself takes
    assert changes.max() < 2 * G * DT


def test_caught_again_it_makes_up_the_time_to_its_next_mark():
    mark = mark_at(BEND, 100, time=9.0, hold=1)
    take = direct(BEND, [mark], 9, lambda time: not 2 < time < 3.5, 12, world=plain(friction=0.1))
    assert take.at(9) == approx(mark.point[:2], abs=0.01)
    assert np.hypot(*np.diff(take.velocities, axis=0).T).max() < 3 * G * DT


@pytest.mark.parametrize("spec", [SEDAN, VehicleSpec.preset("truck")], ids=["sedan", "truck"])
def test_it_rolls_and_dives_as_the_driven_car_does(spec):
    def watch(car):
        return *lean(car), max(abs(wheel.slip_ratio) for wheel in car.wheels)

    def slowing(time):
        return min(20, 24 - 4 * time)

    for drawn, speed, target, axis in ((circle(40), 11, 11, 0), (track(200), 20, slowing, 1)):
        guided, driven = (
            direct(drawn, [], 4, each, speed, target, spec=spec, watch=watch) for each in (True, False)
        )
        assert driven.extras[-120:, axis].mean() > 0.3
        assert guided.extras[-120:, axis].mean() == approx(driven.extras[-120:, axis].mean(), rel=0.15)
        assert guided.extras[-120:, 2].max() < 0.01
        for control in ("steer", "throttle", "brake"):
            assert getattr(guided.car.controls, control) == approx(
                getattr(driven.car.controls, control), abs=0.06
            )
        assert not guided.causes


@pytest.mark.parametrize("spec", [SEDAN, VehicleSpec.preset("truck")], ids=["sedan", "truck"])
def test_three_g_is_done_when_guided_and_missed_when_driven(spec):
    speed = (3 * G * 25) ** 0.5
    marks = [mark_at(BEND, metres, speed=speed, time=metres / speed) for metres in (25, 95)]
    guided = direct(BEND, marks, 4, True, speed, spec=spec, watch=uprightness)
    assert distances(BEND, guided.anchors).max() < 0.01
    assert guided.extras.min() > 0.98
    error = guided.driver.errors[0]
    assert (error.cause.name, error.subject) == ("BEYOND_GRIP", marks[1])
    assert error.worst == approx(3, rel=0.1)
    driven = direct(BEND, marks, 4, False, speed, spec=spec)
    assert any(error.cause.name == "LATE" and error.subject == marks[1] for error in driven.driver.errors)


@pytest.mark.parametrize(
    "corners", [((-5, -21, 0), (5, -20, 4)), ((0.6, -20.2, 0), (0.8, -20, 4)), ((-5, -21, 1), (5, -20, 4))]
)
def test_it_passes_through_what_stands_in_its_way_and_touches_it(corners):
    world = world_of(floor(), box(*corners))
    take = direct(
        track(100), [], 3, True, 10, world=world, watch=lambda car: (uprightness(car), bool(car.obstacle))
    )
    assert take.anchors[-1] == approx((0, -30, 0), abs=0.01)
    assert take.extras[:, 0].min() > 0.995
    assert take.extras[:, 1].any()


def test_nudged_on_the_rear_quarter_it_keeps_its_line_and_rocks():
    sim = Simulation(plain())
    hero, chaser = placed(sim, SEDAN, (0, -3.4), 0, 20), placed(sim, SEDAN, (2.3, 0), -14, 23)
    driver = PathDriver(hero, [track(200)], guided=True)
    sim.add_constraint(driver.guidance.guide)
    start, rolls, hits = driver.anchor[1], [], 0
    for _ in range(round(2.5 / DT)):
        sim.step(DT, {hero: driver.controls(DT, 20, Controls(), True), chaser: Controls()})
        assert driver.anchor[:2] == approx((0, start - 20 * sim.time), abs=1e-3)
        assert axes(hero.rotation)[1][0] == approx(0, abs=1e-3)
        rolls.append(lean(hero)[0])
        hits += len(sim.impacts)
    assert hits
    assert min(rolls) < -0.1 < 0.1 < max(rolls)
    assert abs(rolls[-1]) < 0.2 * np.abs(rolls).max()
    assert chaser.position[0] > 1.5


def test_it_starts_on_the_line_and_backs_up_on_a_keyed_speed():
    drawn = track(20)
    drawn.points[:, 0] += 1.5
    take = direct(drawn, [], 12, target=lambda time: 8 if time < 5.5 else -8)
    assert take.anchors[:, 0] == approx(1.5, abs=1e-4)
    assert take.at(5.5) == approx((1.5, -20), abs=0.01)
    assert take.at(12) == approx((1.5, 0), abs=0.01)


def test_a_toy_is_guided_as_exactly():
    drawn = track(2, (3, 1.5), 2, step=0.01)
    mark = mark_at(drawn, 5, time=2.5, hold=1)
    take = direct(drawn, [mark], 3, speed=2, spec=SEDAN.scaled(0.07), watch=uprightness)
    assert take.at(2.5) == approx(mark.point[:2], abs=0.001)
    assert take.extras.min() > 0.99
