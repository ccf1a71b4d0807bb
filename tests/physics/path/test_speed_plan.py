"""The speed that marks lead to. Most of these run the planner alone, as a guided vehicle obeys it."""

from math import inf, pi

import numpy as np
import pytest
from pytest import approx

from support.directing import direct, mark_at
from support.paths import DT, hairpin, straight
from wheelcaster.physics.path.joining import join
from wheelcaster.physics.path.timing.itinerary import Itinerary
from wheelcaster.physics.path.timing.setpoints import Progress
from wheelcaster.physics.path.timing.span import MotionLimits, Pace, Span, Stretch
from wheelcaster.physics.path.timing.speed_planner import SpeedPlanner

ROAD = straight(600)
LIMITS = MotionLimits(2.7, 3.0, 4.0, 0.1, 1.5, 12.0)
MAX_JERK = 15.0


def planned(marks, seconds, speed, target=0.0, road=ROAD):
    """The distance after each step."""
    itinerary = Itinerary(join([road], (0, 0, 0), -pi / 2, 1, 2.7), marks, 2.7, 5)
    planner, distances, now = SpeedPlanner(itinerary, LIMITS, speed), [0.0], speed
    for _ in range(round(seconds / DT)):
        setpoint = planner.advance(DT, Progress((0, 0, 0), distances[-1], 0, now, target, inf, True))
        distances.append(setpoint.distance)
        now = setpoint.speed
    return np.array(distances)


def derivative(distances, order):
    return np.diff(distances, order) / DT**order


def swings(speeds):
    """The m/s that it gains and loses again."""
    return (np.abs(np.diff(speeds)).sum() - abs(speeds[-1] - speeds[0])) / 2


def approach(stop=334 / 24):
    return [
        mark_at(ROAD, 115, time=98 / 24),
        mark_at(ROAD, 142, speed=18),
        mark_at(ROAD, 230, time=244 / 24),
        mark_at(ROAD, 280, time=stop, hold=5),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_span_joins_its_ends_smoothly_and_never_goes_back(seed):
    duration, length, first, last = np.random.default_rng(seed).uniform((0.5, 5, 0, 0), (20, 200, 40, 40))
    span = Span.of(0, 0, Stretch(duration, length, Pace(first), Pace(last)), LIMITS)
    times = np.linspace(0, duration, 2001)
    distances, speeds, _ = np.array([span.at(t) for t in times]).T
    assert (distances[0], speeds[0], speeds[-1]) == approx((0, first, last), abs=1e-6)
    assert np.diff(distances) / times[1] == approx((speeds[1:] + speeds[:-1]) / 2, abs=0.01)
    assert speeds.min() > -1e-9


def test_a_hard_approach_has_no_pop_and_no_dip_and_eases_into_its_stop():
    distances = planned(approach(), 15, 28)
    assert distances[[490, 1220, 1670]] == approx((115, 230, 280), abs=1e-3)
    assert np.abs(derivative(distances, 3)).max() < MAX_JERK
    assert derivative(distances, 1)[:1220].min() > 17.7
    assert derivative(distances, 1).max() < 28.7
    assert abs(derivative(distances, 2)[1664]) < 1


def test_a_stop_that_is_too_near_to_ease_into_stays_within_grip():
    distances = planned([mark_at(ROAD, 15, time=2.0, hold=1)], 2.5, 13.3)
    assert np.abs(derivative(distances, 2)).max() < 9.81
    assert np.abs(derivative(distances, 3)).max() < 3 * MAX_JERK


@pytest.mark.parametrize("seed", range(20))
def test_marks_read_off_a_smooth_drive_give_one_as_smooth_that_swings_no_more(seed):
    random, times = np.random.default_rng(seed), np.arange(round(16 / DT) + 1) * DT
    first, middle, last = random.uniform(6, 24, 3)
    eased = [(1 - np.cos(np.clip((times - start) / 7, 0, 1) * pi)) / 2 for start in (0.5, 8.5)]
    speeds = first + (middle - first) * eased[0] + (last - middle) * eased[1]
    drive, marks = np.append(0, np.cumsum(speeds[1:] + speeds[:-1]) * DT / 2), []
    for step in np.arange(1, 5) * 480 - random.integers(0, 200, 4):
        timed, paced = [(True, False), (False, True), (True, True)][random.integers(3)]
        settings = {"time": times[step] if timed else None, "speed": speeds[step] if paced else None}
        marks.append(mark_at(ROAD, drive[step], **settings))
    distances = planned(marks, 16, first, last)
    for mark in marks:
        assert mark.time is None or distances[round(mark.time / DT)] == approx(-mark.point[1], abs=1e-3)
    assert np.abs(derivative(distances, 3)).max() < MAX_JERK
    own = derivative(distances, 1)
    assert speeds.min() - 1 < own.min() < own.max() < speeds.max() + 1


@pytest.mark.parametrize(("last", "metres"), [(10, 120), (10, 180), (30, 225), (0, 160), (0, 60)])
def test_speed_goes_only_one_way_where_the_marks_allow_that(last, metres):
    distances = planned([mark_at(ROAD, metres, time=10.0, speed=last)], 10, 20)
    assert swings(derivative(distances, 1)) < 1e-6
    assert np.abs(derivative(distances, 3)).max() < MAX_JERK


@pytest.mark.parametrize("marks", [[], [mark_at(ROAD, 4, hold=0.5), mark_at(ROAD, 30, speed=6)]])
def test_it_sets_off_and_stops_at_the_end_of_its_path_gently(marks):
    distances = planned(marks, 18, 0.0, 12, straight(70))
    assert distances[-1] == approx(70, abs=1e-6)
    assert np.abs(derivative(np.append([0, 0], distances), 3)).max() < MAX_JERK
    assert np.abs(derivative(distances, 2)).max() < 4.5


@pytest.mark.parametrize("by", ["time", "speed"])
def test_retiming_a_stop_leaves_the_drift_before_it_alone(by):
    def marks(stop):
        paces = (3.0, 5.0, 7.2) if by == "time" else (17, 16, 15)
        drift = zip((50, 82, 115), (0, 0.6, 0), paces, strict=True)
        return [
            *(mark_at(ROAD, metres, drift=angle, **{by: pace}) for metres, angle, pace in drift),
            mark_at(ROAD, 170, time=stop, hold=1),
        ]

    before, after = (planned(marks(stop), 14, 17) for stop in (12.5, 13.5))
    assert np.array_equal(after[before <= 115], before[before <= 115])
    assert (before[1500], after[1620]) == approx((170, 170), abs=1e-3)
    assert after[1380] < before[1380] - 1


def test_hundreds_of_marks_off_a_track_give_back_its_acceleration():
    times = np.arange(201) * 0.2
    drive = 12 * times + 3 * np.sin(times)
    marks = [
        mark_at(ROAD, metres, time=time, after=gone)
        for metres, time, gone in zip(drive, times, np.diff(drive, prepend=0), strict=True)
    ]
    marks[0], marks[-1] = marks[0]._replace(speed=15.0), marks[-1]._replace(speed=12 + 3 * np.cos(40))
    accelerations = derivative(planned(marks, 39, 15), 2)
    assert accelerations == approx(-3 * np.sin(np.arange(1, len(accelerations) + 1) * DT), abs=0.05)


@pytest.mark.slow
def test_a_driver_who_gains_time_for_a_bend_does_not_stutter():
    drawn = hairpin(100)
    marks = [mark_at(drawn, 160, time=11.0)]
    take = direct(drawn, marks, 11, False, 15, watch=lambda car: car.controls.brake > 0.05)
    assert np.count_nonzero(np.diff(take.extras)) <= 2
    assert take.at(11) == approx(marks[0].point[:2], abs=0.27)
