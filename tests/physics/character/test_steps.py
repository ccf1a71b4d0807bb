from math import radians, sqrt, tan

import numpy as np
import pytest
from pytest import approx

from support.courses import RATES, Course


@pytest.mark.parametrize(("rise", "tread"), [(0.3, 0.3), (0.17, 0.28)])
@pytest.mark.parametrize(("speed", "rate"), [(0.5, 60), (1.5, 120), (6, 24), (6, 360)])
def test_walks_stairs_up_and_down_at_full_speed(course, rise, tread, speed, rate):
    course.stairs(rise, tread, 3)
    course.place((-0.5, 0, 0))
    for way, level in ((1, 3 * rise), (-1, 0)):
        track, grounded = course.run(1.5 / speed, (way * speed, 0), rate)
        assert grounded.all()
        assert np.diff(track[:, 0]) == approx(way * speed / rate, rel=0.01)
        assert track[:, 1] == approx(0, abs=1e-6)
        assert track[-1, 2] == approx(level, abs=1e-6)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("rise", [0.17, 0.3, 0.34])
def test_creeps_onto_a_step_and_off_it(rise, rate):
    course = Course(heading=1)
    course.stairs(rise, 0.3, 2)
    course.place((-0.31, 0, 0))
    for way in (1, -1):
        track, grounded = course.run(1.25, (way * 0.1, 0), rate)
        assert grounded.all()
        assert np.diff(track[:, 0]) == approx(way * 0.1 / rate, rel=0.01)
        assert track[-1, 2] > 0.1 if way > 0 else track[-1, 2] == approx(0, abs=1e-6)


@pytest.mark.parametrize("radius", [0.1, 0.3, 0.6])
def test_takes_stairs_at_a_slant_without_drifting(course, radius):
    course.stairs(0.2, 0.25, 5)
    course.place((-1, 0, 0), radius=radius)
    track, grounded = course.run(1.5, (2, 3))
    assert grounded.all()
    assert track[-1] == approx((2, 4.5, 1), abs=1e-3)


def test_climbs_stairs_while_brushing_their_wall(course):
    course.stairs(0.2, 0.25, 5)
    course.wall((-5, 0.4), (5, 0.4))
    course.place((-1, 0, 0))
    track, grounded = course.run(1.5, (2, 1))
    assert grounded.all()
    assert track[-1] == approx((2, 0.1, 1), abs=1e-3)


def test_climbs_open_treads(course):
    course.floor()
    for i in range(5):
        course.box((i * 0.25, -1, i * 0.2 + 0.16), (i * 0.25 + (0.28 if i < 4 else 3), 1, i * 0.2 + 0.2))
    course.place((-1, 0, 0))
    track, grounded = course.run(1.5, (2, 0))
    assert grounded.all()
    assert track[-1] == approx((2, 0, 1), abs=1e-3)


@pytest.mark.parametrize(("radius", "step_height"), [(0.3, 0.35), (0.5, 0.35), (0.15, 0.5), (0.3, 0.05)])
@pytest.mark.parametrize(("speed", "rate"), [(1, 60), (8, 24)])
@pytest.mark.parametrize("excess", [-0.01, 0.01])
def test_climbs_a_ledge_only_within_the_step_height(course, radius, step_height, speed, rate, excess):
    course.stairs(step_height + excess, 1, 1)
    course.place((-0.6, 0, 0), radius=radius, step_height=step_height)
    track, grounded = course.run(1 / speed, (speed, 0), rate)
    assert grounded.all()
    assert track[:, 2].max() == approx(step_height + excess if excess < 0 else 0, abs=1e-4)


@pytest.mark.parametrize("lean", [-1e-7, 0, 1e-7])
def test_does_not_climb_a_low_wall(course, lean):
    course.profile([(-5, 0), (0, 0), (lean, 0.8), (5, 0.8)])
    course.place((-1, 0, 0))
    track, _ = course.run(1, (3, 0))
    assert track[-1] == approx((-0.3, 0, 0), abs=1e-6)


@pytest.mark.parametrize("start", [-3, 0], ids=["ceiling", "doorway"])
@pytest.mark.parametrize("room", [1.7, 1.82])
def test_steps_up_only_where_it_fits(course, start, room):
    course.stairs(0.2, 1, 1)
    course.box((start, -5, 0.2 + room), (5, 5, 4))
    course.place((-1, 0, 0))
    track, grounded = course.run(1, (2, 0))
    assert grounded.all()
    assert track[:, 2].max() == approx(0.2 if room > 1.8 else 0, abs=1e-6)
    assert (track[-1, 0] > 0.9) == (room > 1.8)


@pytest.mark.parametrize(
    "obstacle",
    [
        [(0, 0), (0.25 / tan(radians(60)), 0.25), (0.4, 0.25), (0.5, 0)],
        [(0, 0), (0, 0.2), (0, 0)],
        [(0, 0), (0, -5), (0.55, -5), (0.55, 0)],
    ],
    ids=["bevelled kerb", "sheet", "gap"],
)
def test_walks_over_small_obstacles(course, obstacle):
    course.profile([(-5, 0), *obstacle, (5, 0)])
    course.place((-0.5, 0, 0))
    track, _ = course.run(2, (1, 0))
    assert track[-1, 0] > 1
    assert track[-1, 2] == approx(0, abs=1e-6)


@pytest.mark.parametrize(("depth", "stays"), [(0.3, True), (0.4, False), (5, False)])
def test_hangs_on_an_edge_only_over_a_step(course, depth, stays):
    course.profile([(-5, 0), (0, 0), (0, -depth), (5, -depth)])
    hanging = sqrt(0.3**2 - 0.28**2) - 0.3
    assert course.place((0.28, 0, hanging)).grounded == stays
    track, _ = course.run(1.5)
    assert track[-1, 2] == approx(hanging if stays else -depth, abs=1e-6)


@pytest.mark.parametrize(("depth", "stays_grounded"), [(0.34, True), (0.4, False)])
@pytest.mark.parametrize("speed", [1, 8])
def test_steps_down_only_within_the_step_height(course, depth, stays_grounded, speed):
    course.profile([(-5, 0), (0, 0), (0, -depth), (50, -depth)])
    course.place((-0.2, 0, 0))
    track, grounded = course.run(1, (speed, 0))
    assert grounded.all() == stays_grounded
    assert track[-1, 2] == approx(-depth, abs=1e-6)
