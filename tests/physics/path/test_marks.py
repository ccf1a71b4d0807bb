from math import radians

import numpy as np
import pytest
from pytest import approx

from support.directing import direct, mark_at, track
from support.paths import DT, circle, hairpin
from support.vehicles import plain
from wheelcaster.physics.path import Arrival, Line, Mark, MarkError
from wheelcaster.physics.path.joining import join
from wheelcaster.physics.path.timing.itinerary import Itinerary

BEND = track(30, (60, 25), 60)
ROAD = track(200)


def laid_out(lines, marks=(), at=(0, 0, 0)):
    return Itinerary(join(lines, at, -np.pi / 2, 1, 2.7), marks, 2.7, 5)


@pytest.mark.parametrize(("height", "lap"), [(0, 0), (5, 1)], ids=["underpass", "bridge"])
def test_a_mark_takes_the_level_that_is_nearer(height, lap):
    # Three quarters of a turn bring the road back across itself, 20 m from the start.
    drawn = track(40, (30 * np.pi, 20), 40)
    drawn.points[:, 2] = np.interp(drawn.measured()[1], (40, 40 + 30 * np.pi), (0, 5))
    # Seen from above it lies exactly on the other level's line.
    point = (0, -20.5, height) if lap else (0.5, -20, height)
    (distance,) = laid_out([drawn], [Mark("Cross", point)]).distances
    assert distance == approx(20 + lap * (40 + 30 * np.pi), abs=0.02)


@pytest.mark.parametrize("height", [3, 8])
@pytest.mark.parametrize("upstairs", [False, True])
def test_of_two_stacked_splines_the_nearer_in_3d_is_taken(height, upstairs):
    own = Line(np.add([(2, 80, 0), (2, -50, 0)], (0, 0, height * upstairs)), False)
    other = Line(np.add([(0, 0, 0), (0, -90, 0)], (0, 0, height * (not upstairs))), False)
    for lines in ([own, other], [other, own]):
        assert laid_out(lines, at=(0, 0, height * upstairs)).point(10) == approx((2, -10), abs=0.01)


def test_marks_count_laps_of_a_closed_path():
    marks = [Mark("Lap", (40, 0, 0)), Mark("Again", (40, 0, 0)), Mark("Home", (0, 0, 0))]
    assert laid_out([circle(20)], marks).distances == approx(np.array([1, 3, 4]) * np.pi * 20, abs=0.02)


@pytest.mark.parametrize("guided", [True, False])
def test_stops_and_speeds_between_two_frames_share_the_time(guided):
    marks = [
        mark_at(ROAD, 20, speed=9),
        mark_at(ROAD, 35, speed=9),
        mark_at(ROAD, 55, hold=1.0),
        mark_at(ROAD, 75, time=12.0, speed=6),
    ]
    take = direct(ROAD, marks, 14, guided, speed=10, target=4)
    near = 0.001 if guided else 0.15
    assert take.at(12) == approx((0, -75), abs=near)
    assert take.speeds[take.passing(marks[0].point) : take.passing(marks[1].point)] == approx(
        9, abs=0.01 + 2 * near
    )
    easing = 2 * np.sqrt(2 * 0.01 / 12)  # s under 1 cm/s, into the stop and out of it at 12 m/s³
    assert np.count_nonzero(take.speeds < 0.01) * DT == approx(1 + easing, abs=0.02 + 2 * near)
    assert take.speeds[[round(12 / DT) - 1, -1]] == approx((6, 4), abs=0.02 + near)
    assert not take.causes


def test_a_driver_gains_time_on_the_straights_for_a_hairpin():
    drawn = hairpin(60)
    mark = mark_at(drawn, 150, time=12.5, hold=1.0)
    take = direct(drawn, [mark], 12.5, False, speed=15)
    assert take.at(12.5) == approx(mark.point[:2], abs=0.27)
    assert not take.causes


def test_a_driver_tells_what_it_misses():
    marks = [
        mark_at(BEND, 8, speed=30),
        mark_at(BEND, 16, drift=radians(60)),
        mark_at(BEND, 20, hold=0.5),
    ]
    take = direct(BEND, marks, 8, False, speed=8, world=plain(friction=0.2))
    missed = {(error.cause.name, error.subject) for error in take.driver.errors}
    assert missed >= set(zip(("WRONG_SPEED", "WRONG_DRIFT", "OVERSHOOT"), marks, strict=True))


@pytest.mark.parametrize("guided", [True, False])
def test_an_arrival_counts_as_one_mark(guided):
    marks = [mark_at(ROAD, 60, time=6.0)]
    take = direct(ROAD, marks, 6, guided, speed=8, arrival=Arrival((3, -25, 0), 3.0))
    assert (take.at(3)[1], take.at(6)[1]) == approx((-25, -60), abs=0.001 if guided else 0.1)


def test_a_hold_at_the_start_makes_it_wait():
    take = direct(ROAD, [mark_at(ROAD, 0, hold=1.0)], 2, speed=5)
    assert take.at(1) == approx((0, 0), abs=1e-3)
    # It takes a quarter of a second to reach 3 m/s², which costs half of that time.
    assert take.speeds[-1] == approx(3 * (1 - 0.125), abs=0.05)


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        ([Mark("Far", (40, -20, 0))], '"Far" is 40.0 m from the path'),
        ([Mark("High", (0, -20, 30))], '"High" is 30.0 m from the path'),
        ([mark_at(ROAD, 50), mark_at(ROAD, 49)], '"49 m" is out of order.*"50 m"'),
        ([mark_at(ROAD, 50), mark_at(ROAD, 10)], '"10 m" is out of order.*"50 m"'),
        ([mark_at(ROAD, 50, reverse=True), mark_at(ROAD, 60)], '"60 m" is out of order'),
        ([mark_at(ROAD, 20, time=3.0), mark_at(ROAD, 50, time=2.0)], '"50 m" is out of order.*"20 m"'),
        ([mark_at(ROAD, 20, hold=3.0), mark_at(ROAD, 50, time=2.0)], '"50 m" is out of order.*holds'),
        ([mark_at(ROAD, 20, time=0.0)], '"20 m" has a Frame that is not after the start'),
        ([mark_at(ROAD, 20, speed=5, hold=1.0)], '"20 m" has both a Speed and a Hold'),
        ([mark_at(ROAD, 20, speed=5, reverse=True)], '"20 m" has both a Speed and Reverse'),
        ([mark_at(ROAD, 20, speed=5), mark_at(ROAD, 20.01, speed=9)], '"20.01 m" is at the same place'),
        ([mark_at(ROAD, 0, speed=5, time=2.0)], '"0 m" has a Speed and a later Frame'),
    ],
)
def test_bad_marks_are_refused_by_name(marks, words):
    with pytest.raises(MarkError, match=words):
        direct(ROAD, marks, 0)
