from math import pi, sqrt

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, quad, terrain, world_of
from support.paths import DT, circle, eight, follow, hairpin, line, slalom, straight
from support.vehicles import SEDAN, G, plain, slope, turn, without_aids
from wheelcaster.physics import PRESETS, Controls, VehicleSpec
from wheelcaster.physics.path import Arrival

NEAR = 0.15  # m
every_preset = pytest.mark.parametrize("spec", [*map(VehicleSpec.preset, PRESETS)], ids=PRESETS)


@every_preset
def test_it_holds_the_line_and_the_speed_through_a_slalom(spec):
    run = follow(slalom(400), 12, 14, spec)
    assert run.offsets.max() < NEAR
    assert run.speed_error(12) < 0.03
    assert not run.causes


@every_preset
@pytest.mark.slow
def test_it_slows_for_a_hairpin_and_stops_at_the_end(spec):
    run = follow(hairpin(60), 30, 21, spec)
    assert run.offsets.max() < NEAR
    assert run.noses[-1, :2] == approx((24, 0), abs=0.05)
    assert run.speeds[-1] == approx(0, abs=1e-3)
    assert run.speeds[run.noses[:, 1].argmin()] < sqrt(spec.wheels[0].grip * G * 12)
    assert "BEND" in run.causes


def test_it_opens_at_speed_in_a_bend_near_the_limit_of_grip():
    speed = sqrt(0.8 * G * 30)
    run = follow(circle(30), speed, 6, speed=speed)
    assert run.offsets.max() < NEAR
    assert run.speeds == approx(speed, rel=0.03)


@every_preset
def test_it_knows_that_it_has_joined_a_line_that_is_all_bend(spec):
    # In a bend the front axle travels along the line while the body points outside it.
    run = follow(circle(20), 6, 5, spec, at=(0.5, 0, 0), speed=6)
    assert run.offsets[-1] < NEAR
    assert run.driver.has_joined
    assert not run.causes


@pytest.mark.slow
def test_it_laps_a_closed_line_that_crosses_itself():
    drawn = eight(50)
    run = follow(drawn, 9, 45, speed=9)
    assert run.offsets.max() < NEAR
    assert run.driver.place.arc_length == approx(9 * 45, rel=0.02)
    assert run.driver.place.arc_length > drawn.measured()[1][-1]


@pytest.mark.parametrize(
    "world", [lambda: slope(8), lambda: world_of(terrain(400, 0.5))], ids=["slope", "hills"]
)
@pytest.mark.slow
def test_the_ground_need_not_be_level(world):
    run = follow(circle(30), 8, 15, world=world())
    assert run.offsets.max() < NEAR
    assert run.speed_error(8) < 0.03


def test_it_slows_ahead_of_ice():
    world = world_of(quad((-99, -60, 0), (99, -60, 0), (99, 99, 0), (-99, 99, 0)))
    world.add_mesh(*quad((-99, -199, 0), (99, -199, 0), (99, -60, 0), (-99, -60, 0)), friction=0.2)
    run = follow(hairpin(62), 25, 16, world=world)
    assert run.noses[-1, 0] > 20
    assert run.offsets.max() < NEAR


@pytest.mark.parametrize(
    "spec", [without_aids(SEDAN), SEDAN.with_drive("FRONT")], ids=["no aids", "front drive"]
)
def test_other_builds_follow_as_well(spec):
    assert follow(eight(), 30, 15, spec).offsets.max() < NEAR


def test_a_toy_follows_to_scale():
    run = follow(circle(2), 2, 5, SEDAN.scaled(0.07))
    assert run.offsets.max() < NEAR * 0.07
    assert run.speed_error(2) < 0.03


@pytest.mark.parametrize("speed", [-2, -8])
@pytest.mark.slow
def test_it_reverses_along_the_line(speed):
    run = follow(eight(60), speed, 20)
    assert run.offsets.max() < NEAR
    assert run.speeds.min() == approx(speed, rel=0.03)
    assert run.driver.place.arc_length < -30


def test_it_backs_up_the_way_that_it_came():
    run = follow(slalom(), lambda time: 8 if time < 5 else -4, 19)
    assert run.offsets.max() < NEAR
    assert run.noses[:, 1].min() < -30
    assert run.noses[-1, :2] == approx((0, 0), abs=0.1)


def test_it_follows_a_keyed_speed():
    run = follow(straight(500), lambda time: 10 + 3 * np.sin(time / 2), 12, speed=10)
    assert run.speeds == approx(10 + 3 * np.sin(np.arange(len(run.speeds)) * DT / 2), rel=0.03)


def test_at_a_target_of_zero_it_stands_on_a_hill():
    run = follow(straight(50), 0, 3, world=slope(12))
    assert np.ptp(run.noses[60:], axis=0).max() < 1e-3


@pytest.mark.parametrize(
    ("at", "degrees", "end"),
    [((40, 20, 0), 0, -100), ((3, 60, 0), 0, -100), ((0, 0, 0), 180, -100), ((20, -140, 0), 180, 0)],
    ids=["beside", "before", "facing away", "beyond"],
)
@pytest.mark.slow
def test_it_finds_its_way_onto_the_line(at, degrees, end):
    run = follow(straight(100), 12, 22, at=at, rotation=turn("Z", degrees))
    assert run.noses[-1, :2] == approx((0, end), abs=0.05)
    assert run.offsets[np.abs(run.noses[:, 1] - end) < 50].max() < NEAR
    assert not run.causes


def test_steering_stays_calm_on_a_nearly_straight_line_with_jitter():
    y = np.linspace(0, 200, 700)
    x = 0.2 * np.sin(y / 40) + np.random.default_rng(0).normal(0, 0.0005, len(y))
    run = follow(line(x, -y), 10, 12)
    assert np.abs(run.steers[120:]).max() * SEDAN.max_steer < np.radians(0.5)


def test_steering_is_steady_round_a_coarse_polygon():
    run = follow(circle(30, count=48), 10, 12, speed=10)
    assert run.offsets.max() < NEAR
    assert np.ptp(run.steers[360:]) * SEDAN.max_steer < np.radians(0.5)


def test_a_keyed_handbrake_swings_the_tail_and_the_driver_recovers():
    def pull(time):
        return Controls(handbrake=float(2 < time < 2.6))

    calm, pulled = follow(circle(30), 14, 8, speed=14), follow(circle(30), 14, 8, speed=14, keyed=pull)
    assert calm.steers[120:].max() < 0 < pulled.steers.max()  # it steers into the slide
    assert pulled.offsets[-1] < NEAR


def test_keyed_steering_adds_to_the_drivers():
    run = follow(straight(200), 10, 4, speed=10, keyed=lambda time: Controls(steer=0.5 * (time > 3)))
    assert run.noses[-1, 0] < -1
    assert run.causes == {"KEYED"}


@pytest.mark.parametrize(("point", "time"), [((24, -30, 0), 14), ((24, 0, 0), 25), ((0, -20, 0), 5)])
@pytest.mark.slow
def test_it_arrives_on_time(point, time):
    run = follow(hairpin(60), 3, time, arrival=Arrival(point, time))
    assert run.noses[-1, :2] == approx(point[:2], abs=NEAR)
    assert not run.causes


def test_it_backs_up_to_an_arrival_that_lies_behind():
    run = follow(straight(60), 3, 4, at=(0, -30, 0), arrival=Arrival((0, -24, 0), 4))
    assert run.noses[-1, :2] == approx((0, -24), abs=NEAR)


@pytest.mark.parametrize("hair", [-1e-3, -1e-9, 0, 1e-9, 1e-3])
@pytest.mark.parametrize(("laps", "driven"), [(0, 1), (1, 1), (3, 3)])
def test_an_arrival_at_the_start_of_a_circuit_is_whole_laps_away_on_either_side(hair, laps, driven):
    arrival = Arrival((0, 0, 0), 60, laps)
    driver = follow(circle(20), 3, 1 / 120, at=(0, hair, 0), arrival=arrival).driver
    assert driver.itinerary.distances == approx([driven * 2 * pi * 20], abs=NEAR)
    assert driver.place.arc_length == approx(0, abs=NEAR)


@pytest.mark.slow
def test_it_arrives_after_laps():
    run = follow(circle(20), 3, 20, arrival=Arrival((40, 0, 0), 20, laps=1))
    assert run.driver.place.arc_length == approx(3 * pi * 20, abs=NEAR)


@pytest.mark.parametrize(
    ("cause", "trial"),
    [
        ("NO_GRIP", lambda: follow(hairpin(40), 25, 4, speed=25, cornering=None)),
        ("TIGHT_BEND", lambda: follow(line([0, 0, 30], [0, -20, -20]), 5, 8)),
        (
            "BLOCKED",
            lambda: follow(straight(50), 3, 7, world=world_of(floor(), box((-5, -9, 0), (5, -8, 3)))),
        ),
        ("TOO_SLOW", lambda: follow(straight(2000), 90, 3, speed=60)),
        ("TOO_SLOW", lambda: follow(straight(3000), 30, 3, world=plain(friction=0.05))),
        ("LATE", lambda: follow(straight(500), 5, 3, arrival=Arrival((0, -400, 0), 3))),
        ("EARLY", lambda: follow(straight(500), 5, 3, speed=30, arrival=Arrival((0, -5, 0), 3))),
    ],
)
def test_it_says_why_it_could_not(cause, trial):
    assert cause in trial().causes


def test_it_refuses_what_it_cannot_follow():
    with pytest.raises(ValueError, match="no length"):
        follow(line([1, 1], [2, 2]), 5, 1)
    with pytest.raises(ValueError, match="limit"):
        follow(straight(1e7), 5, 1)
    with pytest.raises(ValueError, match="front axle steers"):
        follow(straight(10), 5, 1, SEDAN.with_wheels(steer=0))
