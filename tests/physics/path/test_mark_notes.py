"""A mark's offset, landing and kick."""

from math import tau

import numpy as np
import pytest
from pytest import approx

from support.directing import direct, mark_at, track
from support.geometry import floor, quad, world_of
from support.paths import DT, circle, distances, line, straight
from support.vehicles import SEDAN, plain
from wheelcaster.physics import Character, CharacterSpec, Simulation, Vehicle
from wheelcaster.physics.path import Mark, MarkError
from wheelcaster.physics.path.joining import join
from wheelcaster.physics.path.timing.itinerary import Itinerary

ROAD = straight(200)


def laid_out(drawn, marks):
    return Itinerary(join([drawn], (0, 0, 0), -tau / 4, 1, 2.7), marks, 2.7, 5)


def jump_world():
    return world_of(floor(500), quad((-5, -40, 0), (-5, -48, 1.4), (5, -48, 1.4), (5, -40, 0)))


def test_an_offset_moves_the_line_at_its_mark_and_leaves_frames_and_other_marks():
    bend = track(10, (40, 25), 30)
    marks = [mark_at(bend, metres, time=metres / 14) for metres in (7, 28, 49)]
    marks[1] = marks[1]._replace(offset=1.0)
    take = direct(bend, marks, 3.5, speed=14)
    centre, point = np.array((25, -10)), np.array(marks[1].point[:2])
    assert take.at(2) == approx(point + (centre - point) / 25, abs=0.01)
    for mark in marks[::2]:
        assert take.at(mark.time) == approx(mark.point[:2], abs=0.01)
    assert distances(bend, take.anchors[:60]).max() < 0.01


def test_the_steering_has_no_step_at_a_mark_with_an_offset():
    marks = [mark_at(ROAD, 20), mark_at(ROAD, 45, offset=2), mark_at(ROAD, 70)]
    bends = laid_out(ROAD, marks).legs[0].route.curvatures
    assert np.abs(np.diff(bends)).max() < 0.15 * bends.max()


def test_each_lap_has_its_own_offsets():
    marks = [Mark("Inside", (40, 0, 0), offset=2), Mark("Outside", (40, 0, 0), offset=-1)]
    itinerary = laid_out(circle(20), marks)
    found = [itinerary.point(distance) for distance in (0, *itinerary.distances)]
    assert np.array(found) == approx(np.array([(0, 0), (38, 0), (41, 0)]), abs=0.03)


def test_a_rig_backs_away_from_where_an_offset_put_it():
    itinerary = laid_out(ROAD, [mark_at(ROAD, 60, offset=2, reverse=True), mark_at(ROAD, 20)])
    turn, back = itinerary.distances
    found = [itinerary.point(distance) for distance in (turn - 0.01, turn + 0.01, back)]
    assert np.array(found) == approx(np.array([(2, -59.99), (2, -59.99), (0, -20)]), abs=0.01)


def tyres_down(car):
    """The Y of a tyre that bears a load, if any does, and the speed over the ground."""
    return next((wheel.hit.point[1] for wheel in car.wheels if wheel.hit and wheel.load), np.nan), np.hypot(
        *car.velocity[:2]
    )


@pytest.mark.parametrize(
    ("guided", "spot", "time"), [(True, 66, None), (False, 62, None), (False, 70, None), (True, 72, 4.5)]
)
@pytest.mark.slow
def test_a_jump_lands_on_its_mark(guided, spot, time):
    marks = [mark_at(ROAD, spot, land=True, time=time)]
    take = direct(ROAD, marks, 5, guided, 15, 15, jump_world(), watch=tyres_down)
    flight = np.flatnonzero(np.isnan(take.extras[:, 0]))
    flight = max(np.split(flight, np.flatnonzero(np.diff(flight) > 1) + 1), key=len)
    assert take.extras[flight[-1] + 1, 0] == approx(-spot, abs=0.3)
    speeds = take.speeds[flight] if guided else take.extras[flight, 1]  # of the anchor, or the centre of mass
    assert speeds.max() < speeds[0] + 0.01
    assert time is None or take.at(time) == approx((0, -spot), abs=0.01)
    assert not take.causes & {"LANDS_SHORT", "LANDS_LONG"}


@pytest.mark.slow
def test_a_driver_tells_how_near_it_got_to_a_landing_that_is_too_far():
    take = direct(ROAD, [mark_at(ROAD, 95, land=True)], 7, False, 0, 30, jump_world(), watch=tyres_down)
    (error,) = (each for each in take.driver.errors if each.cause.name == "LANDS_SHORT")
    assert error.worst == approx(95 + take.extras[round(error.first / DT) - 1, 0], abs=0.3)


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        (mark_at(ROAD, 30, land=True), '"30 m" has Land on, but no jump'),
        (mark_at(ROAD, 0, land=True), '"0 m" has Land on, but no jump'),
        (mark_at(ROAD, 70, land=True, speed=9), '"70 m" has Land on, which chooses its speed'),
    ],
)
def test_a_landing_that_cannot_be_is_refused_by_name(mark, words):
    with pytest.raises(MarkError, match=words):
        direct(ROAD, [mark], 0, world=jump_world())


@pytest.mark.parametrize(("kick", "guided"), [(5, True), (-5, False)])
@pytest.mark.slow
def test_a_kick_at_speed_releases_the_car_into_a_full_roll(kick, guided):
    sim = Simulation(plain())
    car = sim.add(Vehicle(sim.world, SEDAN, (0, 0, 0), speed=25))
    sim.follow(car, ROAD, 25, [mark_at(ROAD, 8, kick=kick)], guided)
    roll = 0.0
    for _ in range(round(2.5 / DT)):
        sim.step(DT)
        roll -= car.chassis.body.wy * DT
        assert abs(roll) < 0.01 or car.position[1] < -6
    assert roll * np.sign(kick) > tau - 0.1  # It may end on its wheels again.
    assert not car.chassis.body.is_guided


def test_a_character_takes_no_kick():
    sim = Simulation(plain())
    with pytest.raises(ValueError, match="only for a vehicle"):
        sim.follow(
            sim.add(Character(sim.world, CharacterSpec(), (0, 0, 0))), ROAD, 1, [mark_at(ROAD, 2, kick=3)]
        )


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("behind", [1.4, 3.5])
def test_a_car_waits_for_a_mark_that_is_under_its_middle_or_its_tail(guided, behind):
    road = line([0, 0], [10, -60])
    take = direct(road, [Mark("Go", (0, behind, 0), time=0.5)], 1.5, guided)
    assert take.at(0.5) == approx((0, 0), abs=0.01)
    assert take.at(1.5)[1] < -0.5


def test_a_mark_that_is_well_behind_the_car_is_refused():
    with pytest.raises(MarkError, match="lies behind"):
        laid_out(line([0, 0], [10, -60]), [Mark("Go", (0, 6, 0))])


def test_the_turning_gathers_from_nothing_where_a_drift_begins_and_ends():
    marks = [mark_at(ROAD, 5), mark_at(ROAD, 25, drift=0.5), mark_at(ROAD, 45)]
    gains = np.diff(direct(ROAD, marks, 2.5, speed=20, target=20).headings[::5], 2)
    assert np.abs(np.diff(gains)).max() < 0.45 * np.abs(gains).max()


def test_the_wheels_turn_over_gently_while_it_waits_to_reverse():
    marks = [Mark("Line", (0, -3, 0), time=1.5, hold=1, reverse=True)]
    take = direct(
        line([0, 0, 3], [0, -3, 7]),
        marks,
        2.5,
        speed=3,
        watch=lambda car: (car.wheels[0].steer_angle, car.chassis.controls.steer),
    )
    for angles in take.extras[round(1.4 / DT) :: 5].T:
        assert np.ptp(angles) > 0.2
        assert np.abs(np.diff(angles)).max() < 0.12 * np.ptp(angles)


def longest_flight(take):
    steps = np.flatnonzero(np.isnan(take.extras[:-1, 0]))
    return max(np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1), key=len)


@pytest.mark.parametrize(
    ("marks", "target"),
    [
        ([mark_at(ROAD, 30, speed=20), mark_at(ROAD, 95, speed=12)], 20),
        ([mark_at(ROAD, 100, time=7, hold=1)], 20),
        ([mark_at(ROAD, 130, time=5.5)], 20),
        ([], lambda time: 20 - 3 * max(time - 2, 0)),
    ],
    ids=["slowing", "stop", "frame", "keyed"],
)
@pytest.mark.slow
def test_a_guided_car_keeps_its_speed_in_the_air_and_still_meets_its_marks(marks, target):
    take = direct(ROAD, marks, 7, speed=20, target=target, world=jump_world(), watch=tyres_down)
    flight = longest_flight(take)
    assert len(flight) * DT > 0.7
    assert np.ptp(take.speeds[flight]) < 0.15
    assert np.abs(np.diff(take.speeds)).max() < 15 * DT
    assert "SPEED_IN_AIR" not in take.causes
    for mark in marks:
        assert mark.time is None or take.at(mark.time) == approx(mark.point[:2], abs=0.01)
        assert mark.speed is None or take.speeds[take.passing(mark.point)] == approx(mark.speed, abs=0.1)


@pytest.mark.parametrize(("last", "causes"), [(20, set()), (15, {"SPEED_IN_AIR"})])
def test_it_tells_of_a_mark_in_mid_flight_that_changes_its_speed(last, causes):
    marks = [mark_at(ROAD, 40, speed=20), mark_at(ROAD, 62, speed=last)]
    assert direct(ROAD, marks, 3.5, speed=20, target=20, world=jump_world()).causes == causes


def test_a_guided_cars_wheels_keep_their_spin_in_the_air():
    def watch(car):
        return tyres_down(car)[0], *(wheel.tyre.roll for wheel in car.wheels)

    take = direct(ROAD, [], 3.6, True, 20, 20, jump_world(), watch=watch)
    rims = take.extras[longest_flight(take), 1:]
    assert len(rims) * DT > 0.7
    assert rims == approx(np.full(rims.shape, 20), rel=0.03)


def test_an_offset_turns_back_in_one_curve():
    itinerary = laid_out(ROAD, [mark_at(ROAD, 20), mark_at(ROAD, 45, offset=2), mark_at(ROAD, 70)])
    offsets = [itinerary.point(itinerary.distances[1] + way)[0] for way in range(-25, 26)]
    bends = np.diff(offsets, 2)
    assert max(offsets) == approx(2, abs=0.002)
    assert bends[24] < 0.9 * bends.min()


def test_the_turning_of_a_drifting_car_gathers_evenly_through_a_mark_with_an_offset():
    marks = [mark_at(ROAD, at, offset=by, drift=0.5) for at, by in ((10, 0), (35, 1), (80, 0))]
    gains = np.diff(direct(ROAD, marks, 2.1, speed=20, target=20).headings[::5], 2) * 24**2
    assert np.abs(np.diff(gains[38:44])).max() < 0.25  # rad/s² in a frame
