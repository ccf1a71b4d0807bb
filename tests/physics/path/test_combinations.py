"""A combination follows a line with its tractor, and reverses along it with its last trailer."""

from math import degrees, dist, pi

import numpy as np
import pytest
from pytest import approx

from support.directing import mark_at, track
from support.geometry import grid, world_of
from support.paths import DT, distances
from support.trailers import CARAVAN, SEMI, Combination
from support.vehicles import heading, uprightness
from wheelcaster.physics import Controls
from wheelcaster.physics.path import CombinationDriver, Line, MarkError

both = pytest.mark.parametrize("names", [CARAVAN, SEMI], ids=["caravan", "semi"])
either_way = pytest.mark.parametrize("guided", [None, True], ids=["driven", "guided"])


def from_point(drawn, point):
    return Line(drawn.points + np.array((*point[:2], 0)), drawn.closed)


def front_axle(train):
    return train.tractor.point((0, train.tractor.spec.wheels[0].center[1], 0))


def follow(train, drawn, seconds, target, guided=None, **more):
    """Gives the driver after each step. `target` may be a function of time."""
    target_at = target if callable(target) else lambda _: target
    driver = CombinationDriver(train.tractor, [drawn], target_at(0), guided=guided, **more)
    for guide in driver.guidance.guides:
        train.sim.add_constraint(guide)
    for step in range(round(seconds / DT)):
        controls = driver.controls(DT, target_at(step * DT), Controls(), bool(guided))
        train.sim.step(DT, {train.tractor: controls})
        assert train.gap < 1e-3
        yield driver


def slip(trailer):
    """Degrees by which the middle of its wheels slides sideways."""
    return abs(degrees(np.mean([wheel.slip_angle for wheel in trailer.wheels])))


@pytest.mark.slow
@both
def test_reversing_along_a_straight_shrinks_the_hitchs_angle(names):
    train = Combination(names, degrees=5)
    drawn = from_point(track(-60), front_axle(train))
    start = train.axle
    for _ in follow(train, drawn, 11.5, -3):
        assert abs(degrees(train.angle)) < 20
    assert train.axle[1] - start[1] > 30
    assert abs(degrees(train.angle)) < 0.5 and abs(train.axle[0]) < 0.05


@pytest.mark.slow
@either_way
@pytest.mark.parametrize(
    ("names", "radius"),
    [(CARAVAN, 12), (SEMI, 20), ((*CARAVAN, "trailer"), 25)],
    ids=["caravan", "semi", "two"],
)
def test_the_trailer_leads_round_a_bend_and_stops_at_the_end(names, radius, guided):
    train = Combination(names)
    drawn = from_point(track(-12, (-radius * pi / 2, radius), -1.3 * radius), train.axle)
    tails = [driver.anchor for driver in follow(train, drawn, drawn.length / 3 + 3, -3, guided)]
    assert distances(drawn, tails).max() < (0.01 if guided else 0.3)
    assert dist(tails[-1][:2], drawn.points[-1, :2]) < (0.01 if guided else 0.1 * len(train.joints))
    assert degrees(heading(train.trailer)) == approx(-90, abs=1)


@pytest.mark.slow
@either_way
def test_a_lorry_pulls_past_a_bay_and_backs_into_it(guided):
    train = Combination(SEMI, speed=6)
    drawn = from_point(track(30, -16, (-9 * pi, 18), -20), front_axle(train))
    marks = [mark_at(drawn, 30, reverse=True), mark_at(drawn, drawn.length - 1, hold=60)]
    velocities = []
    for driver in follow(train, drawn, 27, 4, guided, marks=marks):  # noqa: B007
        velocities.append(train.tractor.velocity[:2])
    assert driver.anchor[:2] == approx(marks[1].point[:2], abs=0.01 if guided else 0.1)
    assert degrees(heading(train.trailer)) == approx(-90, abs=1)
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() < 0.15


@both
def test_a_guided_combination_keeps_its_line_and_its_feet_in_a_bend_that_it_could_not_drive(names):
    world = world_of(grid(60, 4, lambda x, y: 0.3 * np.sin(x / 9) * np.sin(y / 11)))
    train = Combination(names, world, speed=18)
    drawn = from_point(track(10, (25 * pi / 2, 25), 60), front_axle(train))
    anchors = []
    for driver in follow(train, drawn, 4, 18, guided=True):
        anchors.append(driver.anchor)
        assert uprightness(train.trailer) > 0.98 and slip(train.trailer) < 3
    assert distances(drawn, anchors).max() < 0.01


@pytest.mark.slow
def test_a_driver_slows_for_a_bend_so_that_the_trailer_stays_up():
    train = Combination(SEMI, speed=16)
    drawn = from_point(track(40, (20 * pi / 2, 20), 60), front_axle(train))
    anchors = []
    for driver in follow(train, drawn, 9, 16):
        anchors.append(driver.anchor)
        assert min(wheel.load for wheel in train.trailer.wheels) > 0
    assert distances(drawn, anchors).max() < 0.25
    assert degrees(heading(train.tractor)) == approx(90, abs=2)


@pytest.mark.slow
@either_way
def test_a_keyed_speed_that_turns_round_hands_the_lead_to_the_trailer(guided):
    train = Combination(CARAVAN, speed=4)
    drawn = from_point(track(8, (40, 20)), front_axle(train))
    for driver in follow(train, drawn, 14, lambda time: 4 if time < 7 else -2, guided):  # noqa: B007
        assert abs(degrees(train.angle)) < 35
    assert distances(drawn, [train.axle])[0] < 0.1
    assert train.tractor.speed == approx(-2, rel=0.1)


def test_a_drift_that_would_fold_the_combination_is_refused():
    train, drawn = Combination(CARAVAN), track(100)
    with pytest.raises(MarkError, match='"50 m" has a Drift'):
        CombinationDriver(train.tractor, [drawn], marks=[mark_at(drawn, 50, drift=pi)])
