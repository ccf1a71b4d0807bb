from math import radians, tan

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize(("x", "thickness"), [(-0.15, 0.4), (0, 0.4), (0.05, 0.2), (0, 1), (0.1, 1)])
def test_leaves_a_wall_by_the_short_way(course, solid, x, thickness):
    course.floor()
    course.box((0, -5, 0), (thickness, 5, 3), solid=solid)
    walker = course.place((x, 0, 0))
    assert course.position == approx((-0.3, 0, 0), abs=1e-6)
    assert walker.grounded


@pytest.mark.parametrize("depth", [0.01, 0.3, 0.5, 0.9])
def test_rises_out_of_a_floor(course, depth):
    course.profile([(x, 0) for x in np.arange(-2, 2, 0.25)])
    assert course.place((0.1, 0, -depth)).grounded
    assert course.position == approx((0.1, 0, 0), abs=1e-6)


def test_leaves_a_floor_and_a_steep_ramp_at_once(course):
    course.ramp(60)
    walker = course.place((0, 0, -0.1))
    assert course.position == approx((-0.3 * tan(radians(30)), 0, 0), abs=1e-6)
    assert np.sum([push for _, push in walker.pushbacks], axis=0)[2] == approx(0.1)


@pytest.mark.parametrize(("start", "end"), [((1, 0.5, 0), (3.3, 0.5, 0)), ((0, -2, 0), (0, -3.3, 0))])
def test_leaves_a_solid_box_by_the_short_way(course, start, end):
    course.floor()
    course.box((-3, -3, -0.01), (3, 3, 6), solid=True)
    course.place(start)
    assert course.position == approx(end, abs=1e-6)


def test_leaves_a_solid_that_is_put_round_it(course):
    course.floor()
    box = course.box((20, -30, -1), (60, 30, 40), solid=True)
    course.place((0, 0, 0))
    course.move(box, (-30, 0, 0))
    course.step()
    assert course.position == approx((-10.3, 0, 0), abs=1e-6)


def test_stays_in_a_cube_room_under_a_sky_sphere(course):
    course.box((-3, -3, 0), (3, 3, 3))
    sky = np.random.default_rng(1).normal(size=(80, 3))
    sky *= 100 / np.linalg.norm(sky, axis=1, keepdims=True)
    course.world.add_mesh(sky, ConvexHull(sky).simplices, matrix=course.frame)
    course.place((2.8, 1, -0.01))
    track, grounded = course.run(0.5)
    assert grounded.all()
    assert track[-1] == approx((2.7, 1, 0), abs=1e-6)


def test_stays_in_a_narrow_room_whose_faces_look_inward(course):
    course.box((1, -3, 0), (0, 3, 3))
    course.place((0.1, 0, 0))
    assert course.position == approx((0.3, 0, 0), abs=1e-6)


def test_rides_ground_that_deforms(course):
    corners = np.array([(-5, -5, -1), (5, -5, 1), (5, 5, 1), (-5, 5, -1)], float)
    ground = course.quad(*corners)
    walker = course.place((0, 0, 0))
    start = course.position
    for level in 0.5 * np.sin(np.linspace(0, 6, 40)):
        ground.set_vertices(corners + np.array((0, 0, level)))
        course.step()
        assert walker.grounded
        assert course.position - start == approx((0, 0, level), abs=1e-6)
