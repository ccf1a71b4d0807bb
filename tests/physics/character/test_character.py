from dataclasses import replace
from math import inf, nan, sqrt

import numpy as np
import pytest
from pytest import approx

from support.courses import RATES, Course
from wheelcaster.physics.character import CharacterSpec


def test_starts_grounded_and_meets_the_wanted_velocity_at_once(course):
    course.floor()
    assert course.place((0, 0, 0)).grounded
    course.step((3, -4))
    assert course.velocity == approx((3, -4, 0), abs=1e-6)
    assert course.position == approx((3 / 60, -4 / 60, 0), abs=1e-9)


@pytest.mark.parametrize("rate", [10, *RATES, 1000])
def test_a_jump_follows_the_parabola(rate):
    course = Course()
    course.floor()
    course.place((0, 0, 0), jump_speed=9.81 / 2)
    course.step((1, 0), rate, jump=True)
    track, grounded = course.run(1.2, (1, 0), rate)
    time = np.arange(1, len(track) + 1) / rate
    assert track[:, 2] == approx(np.maximum(9.81 / 2 * time * (1 - time), 0), abs=1e-4)
    assert track[:, 0] == approx(time)
    assert not grounded[time < 0.999].any()
    assert grounded[time > 1.001].all()


def test_holding_jump_hops_from_the_ground_only(course):
    course.floor()
    course.place((0, 0, 0))
    track, grounded = course.run(2.5, jump=True)
    assert track[:, 2].max() == approx(5**2 / (2 * 9.81), abs=1e-3)
    assert grounded.sum() == 3


def test_a_ceiling_ends_a_jump(course):
    course.floor()
    course.floor(2.1)
    course.place((0, 0, 0))
    course.step(jump=True)
    while course.position[2] < 0.3 - 1e-6:
        course.step()
    assert course.velocity[2] <= 0
    assert course.run(sqrt(2 * 0.3 / 9.81) + 1 / 60)[1][-1]


def test_jumps_onto_a_ledge_too_high_to_step(course):
    course.stairs(1, 1, 1)
    course.place((-0.3, 0, 0))
    course.step((2, 0), jump=True)
    assert course.run(1.5, (2, 0))[0][-1, 2] == approx(1, abs=1e-6)


def test_crouches_under_a_beam_and_stands_only_past_it(course):
    course.floor()
    course.box((0, -5, 1.2), (1, 5, 3))
    walker = course.place((-1, 0, 0))
    assert course.run(1, (2, 0))[0][-1, 0] == approx(-0.3, abs=1e-6)
    course.run(0.4, (2, 0), crouch=True)
    course.run(0.2)
    assert walker.crouching
    assert walker.height == approx(1.08)
    assert course.run(0.5, (2, 0))[0][-1] == approx((1.5, 0, 0), abs=1e-6)
    assert not walker.crouching
    assert walker.height == 1.8


@pytest.mark.parametrize(("spheres", "reach"), [(0, -0.3), (1, 1), (2, 1), (4, -sqrt(0.05)), (7, -0.3)])
def test_a_stack_is_its_spheres_and_no_more(spheres, reach):
    course = Course(spheres=spheres)
    course.floor()
    course.profile([(0, 0.9), (5, 0.9)])
    course.place((-1, 0, 0))
    assert course.run(1, (2, 0))[0][-1] == approx((reach, 0, 0), abs=1e-4)


def test_reset_returns_to_the_last_footing_where_it_is_now(course):
    island = course.box((-1, -1, -1), (1, 1, 0))
    walker = course.place((0, 0, 0))
    course.run(2, (2, 0))
    assert course.position[2] < -5
    course.move(island, (0, 7, 0))
    walker.reset()
    assert walker.grounded
    assert walker.velocity == (0, 0, 0)
    assert course.position == approx((1, 7, 0), abs=2 / 60 + 1e-6)


def test_reset_returns_to_the_start_if_it_never_stood(course):
    walker = course.place((1, 2, 3))
    course.run(0.5)
    walker.reset()
    assert course.position == approx((1, 2, 3))


def test_probe_describes_a_floor(course):
    floor = course.floor()
    walker = course.place((1, 2, 0.5))
    ground = walker.probe_ground()
    assert ground.collider is floor
    assert ground.walkable
    assert ground.distance == approx(0.5)
    assert ground.point == approx(np.subtract(walker.position, (0, 0, 0.5)), abs=1e-6)
    assert ground.normal == approx((0, 0, 1), abs=1e-6)
    assert len(ground.faces) == 1
    assert walker.probe_ground(0.4) is None


@pytest.mark.parametrize(("past", "walkable"), [(0.1, True), (0.28, False)])
def test_probe_gives_both_faces_of_an_edge(past, walkable):
    course = Course()
    course.box((-5, -5, -5), (0, 5, 0))
    ground = course.place((past, 0, 0.1)).probe_ground()
    rise = sqrt(0.3**2 - past**2)
    assert ground.walkable == walkable
    assert ground.distance == approx(0.4 - rise, abs=1e-6)
    assert ground.normal == approx((past / 0.3, 0, rise / 0.3), abs=1e-4)
    assert ground.face_normal == approx((0, 0, 1))
    assert np.array([face.face_normal for face in ground.faces]) == approx(np.array([(0, 0, 1), (1, 0, 0)]))


def test_the_same_controls_give_the_same_walk_probed_or_not():
    def walk(probed):
        course = Course()
        course.stairs(0.2, 0.3, 8)
        walker = course.place((-1, 0, 0))
        for x, y in np.random.default_rng(3).uniform(-3, 6, (100, 2)):
            course.step((x, y), jump=x > 5.8)
            if probed:
                walker.probe_ground()
            yield walker.position

    assert list(walk(False)) == list(walk(True))


def test_the_crouch_follows_the_height_unless_it_is_given():
    assert replace(CharacterSpec(), height=1.0).crouched_height == approx(0.6)
    assert CharacterSpec(height=0.7).crouched_height == approx(0.6)
    assert CharacterSpec(crouch_height=1.5).crouched_height == 1.5


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("radius", 0),
        ("radius", nan),
        ("height", 0.5),
        ("slope_limit", 45),
        ("step_height", -0.1),
        ("jump_speed", inf),
        ("spheres", -1),
        ("spheres", 2.5),
        ("crouch_height", 2),
    ],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        CharacterSpec(**{name: value})


@pytest.mark.parametrize(
    ("name", "value"), [("dt", 0), ("dt", 0.2), ("move", (nan, 0)), ("move", (1, 2, 3)), ("move", (1e9, 0))]
)
def test_bad_controls_are_refused_by_name_and_change_nothing(name, value):
    walker = Course().place((0, 0, 0))
    with pytest.raises(ValueError, match=name):
        walker.step(**{"dt": 1 / 60, name: value})
    assert walker.position == (0, 0, 0)
