from math import cos, radians, sin, tan

import numpy as np
import pytest
from pytest import approx

from support.courses import RATES


def push_and_leave(course, move):
    course.run(1, move)
    track, grounded = course.run(5, move)
    assert grounded.all()
    assert np.abs(track - track[0]).max() < 1e-6
    assert course.run(0.5, (-2, 0))[0][-1] == approx(track[-1] - (1, 0, 0), abs=1e-6)
    return track[-1]


@pytest.mark.parametrize("degrees", [10, 30, 90, 120])
def test_is_still_in_a_corner_and_walks_out(course, degrees):
    half = radians(degrees) / 2
    course.floor()
    for side in (1, -1):
        course.wall((0, 0), (-9 * cos(half), side * 9 * sin(half)))
    nook = -0.3 / sin(half)
    course.place((nook - 1, 0, 0))
    assert push_and_leave(course, (4, 0.3)) == approx((nook, 0, 0), abs=1e-6)


@pytest.mark.parametrize("degrees", [3, 15, 50])
def test_is_still_in_a_wedge_and_walks_out(course, degrees):
    slope = radians(degrees)
    course.floor()
    course.profile([(-60, 60 * tan(slope)), (0, 0)])
    nook = -(1.5 + 0.3 / cos(slope)) / tan(slope)
    course.place((nook - 1, 0, 0))
    assert push_and_leave(course, (4, 0)) == approx((nook, 0, 0), abs=1e-6)


def test_is_still_where_a_ramp_meets_the_ceiling(course):
    course.ramp(15)
    course.profile([(-9, 2.2), (9, 2.2)])
    course.place((-1, 0, 0))
    course.run(1, (4, 0))
    track, _ = course.run(2, (4, 0))
    assert np.abs(track - track[0]).max() < 1e-6
    assert course.run(1, (-4, 0))[0][-1, 2] == approx(0, abs=1e-6)
    assert track[-1, 2] == approx(0.4, abs=1e-6)


@pytest.mark.parametrize("lean", [-0.01, 0, 0.01])
@pytest.mark.parametrize("rate", [24, 120])
def test_keeps_its_speed_along_a_wall_of_many_panels(course, lean, rate):
    course.floor()
    top = -3 * tan(radians(lean))
    for x in np.arange(-1, 6, 0.5):
        course.quad((x, 0, 0), (x + 0.5, 0, 0), (x + 0.5, top, 3), (x, top, 3))
    course.place((0, 0.5, 0))
    track, grounded = course.run(1, (5, -1), rate)
    assert grounded.all()
    assert np.diff(track[:, 0]) == approx(5 / rate, abs=1e-6)
    assert course.velocity == approx((5, 0, 0), abs=1e-4)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("height", [0, 2], ids=["walking", "falling"])
@pytest.mark.parametrize("speed", [300, 9000])
def test_never_passes_through_a_single_quad(course, rate, height, speed):
    course.floor()
    course.wall((5, -5), (5, 5))
    course.place((0, 0, height))
    track, _ = course.run(max(10 / speed, 2 / rate), (speed, 0), rate)
    assert track[:, 0].max() == approx(4.7, abs=1e-6)


def test_a_long_fall_ends_on_a_single_quad(course):
    course.floor()
    course.place((0, 0, 2000))
    track, _ = course.run(21, rate=10)
    assert track[:, 2].min() == approx(0, abs=1e-6)
    assert course.walker.grounded
