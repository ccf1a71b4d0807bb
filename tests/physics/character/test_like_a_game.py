"""Acceleration, air control, air jumps, coyote time and the largest drop, against kinematics."""

from math import inf

import numpy as np
import pytest
from pytest import approx

from wheelcaster.physics import CharacterSpec

G = 9.81


@pytest.mark.parametrize("rate", [24, 120])
def test_it_gains_and_loses_speed_at_its_acceleration(course, rate):
    course.floor()
    course.place((0, 0, 0), acceleration=5)
    assert course.run(1, (4, 0), rate)[0][-1, 0] == approx(4 * 1 - 4**2 / (2 * 5))
    assert course.run(1, (0, 0), rate)[0][-1, 0] == approx(4)


def test_a_wall_takes_its_speed(course):
    course.floor()
    course.wall((2, -5), (2, 5))
    course.place((0, 0, 0), acceleration=5)
    course.run(1.5, (4, 0))
    assert course.run(0.5, (-4, 0))[0][-1, 0] == approx(1.7 - 5 * 0.5**2 / 2, abs=0.03)


@pytest.mark.parametrize("share", [0, 0.25])
def test_air_control_is_a_share_of_its_acceleration(course, share):
    course.floor()
    course.place((0, 0, 0), acceleration=8, air_control=share)
    course.run(1, (4, 0))
    course.step((4, 0), jump=True)
    track, grounded = course.run(0.5, (0, 0))
    assert not grounded.any() and np.ptp(track[:, 0]) == approx(4 * 0.5 - 8 * share * 0.5**2 / 2)


@pytest.mark.parametrize(("air_jumps", "is_held", "jumps"), [(0, False, 1), (1, False, 2), (2, True, 1)])
def test_each_new_press_in_the_air_is_one_more_jump_while_it_has_any(course, air_jumps, is_held, jumps):
    course.floor()
    course.place((0, 0, 0), air_jumps=air_jumps, jump_speed=G / 2)
    for _ in range(2):  # Landing gives them back.
        heights = []
        for step in range(55 if is_held else 75):
            course.step(jump=is_held or step in (0, 30, 45)[: air_jumps + 2])
            heights.append(course.position[2])
        assert max(heights) == approx(jumps * G / 8, abs=1e-6)
        course.run(2)


@pytest.mark.parametrize(("late", "jumps"), [(0.1, True), (0.2, False)])
def test_it_can_jump_for_its_coyote_time_after_an_edge(course, late, jumps):
    course.box((-5, -5, -1), (0, 5, 0))
    walker = course.place((-0.5, 0, 0), coyote_time=0.15)
    while walker.grounded:
        course.step((4, 0))
    course.run(late, (4, 0))
    course.step((4, 0), jump=True)
    assert (course.velocity[2] > 0) == jumps
    course.step((4, 0))
    course.step((4, 0), jump=True)
    assert course.velocity[2] < 5 - 2 * G / 60


@pytest.mark.parametrize(("depth", "walks_off"), [(0.45, True), (0.55, False)])
def test_it_stops_at_a_drop_that_is_too_deep_and_goes_along_it(course, depth, walks_off):
    course.floor(-depth)
    course.box((-5, -9, -1), (0, 9, 0))
    walker = course.place((-0.5, 0, 0), max_drop=0.5)
    x, y, z = course.run(1, (2, 2))[0][-1]
    assert z == approx(-depth * walks_off, abs=1e-3) and (x > 1) == walks_off and y > 1
    if not walks_off:
        drop = walker.obstacle(course.frame[:2, 0])
        assert (x, drop.kind.name, drop.size) == (approx(0, abs=0.04), "DROP", approx(depth))


def test_setting_its_velocity_launches_it(course):
    course.floor()
    walker = course.place((0, 0, 0), air_control=0)
    walker.velocity = course.frame[:3, :3] @ (3, 0, G)
    assert course.run(1)[0][-1] == approx((3, 0, G / 2), abs=1e-6)


@pytest.mark.parametrize(
    "bad",
    [{"acceleration": 0}, {"air_control": 2}, {"air_jumps": 0.5}, {"coyote_time": -1}, {"max_drop": -inf}],
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        CharacterSpec(**bad)
