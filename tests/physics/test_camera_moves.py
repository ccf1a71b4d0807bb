"""How cameras move with a subject whose motion is known."""

from math import pi

import numpy as np
from pytest import approx

from support import geometry
from wheelcaster.physics import World
from wheelcaster.physics.cameras import moves
from wheelcaster.physics.cameras.clearance import keep_clear
from wheelcaster.physics.rotations import about_z

SECONDS = np.arange(240) / 24


def subject(x, y, headings=0.0):
    x, y, headings, _ = np.broadcast_arrays(x, y, headings, SECONDS)
    return moves.Subject(1 / 24, np.column_stack([x, y, 0 * x]).astype(float), about_z(headings), 4.5, 1.4)


def cleared(meshes, offset):
    world, aims = World(), subject(0, -10 * SECONDS).positions + np.array((0, 0, 0.7))
    for mesh in meshes:
        world.add_mesh(*mesh)
    return aims + offset, keep_clear(world, aims, aims + offset, 1 / 24, 0.2, 0.25, 0.4)


def test_neither_a_drift_nor_backing_up_swings_the_arm():
    assert moves.course(subject(0, -20 * SECONDS, np.sin(SECONDS)), 0.5) == approx(0, abs=0.01)
    assert moves.course(subject(0, -10 * np.sin(SECONDS / 2)), 0.5) == approx(0, abs=0.01)


def test_the_arm_comes_round_once_its_subject_has_turned_about():
    headings = moves.course(subject(0, 4 * np.abs(SECONDS - 4), pi * (SECONDS > 4)), 0.5)
    assert np.cos(headings[[0, -1]]) == approx([1, -1], abs=0.01) and np.abs(np.diff(headings)).max() < 0.1


def test_a_drone_takes_a_corner_within_its_acceleration():
    car = subject(20 * np.maximum(SECONDS - 5, 0), -20 * np.minimum(SECONDS, 5))
    places = moves.flight(car, car.positions, 6)
    assert 4.5 < np.linalg.norm(np.diff(places, 2, axis=0), axis=1).max() * 24**2 <= 6
    assert places[[0, -1]] == approx(car.positions[[0, -1]])


def test_unrest_answers_speed_and_begins_with_an_impact():
    speeds, hits = moves.unrest(subject(0, -15 * np.minimum(SECONDS, 5))).T
    assert speeds[60] > 0.5 and speeds[-1] == 0
    assert hits[:121].max() == 0 and hits[121] > 0.9 and hits[170] < 0.01


def test_it_rises_over_a_bank_and_keeps_its_distance():
    bank = [(2, 20, 0), (2, -120, 0), (22, -120, 10), (22, 20, 10)], [(0, 1, 2), (0, 2, 3)]
    wanted, places = cleared([bank], (8, 0, 0))
    assert places[:, :2] == approx(wanted[:, :2]) and places[:, 2] == approx(3.2, abs=0.03)


def test_it_moves_in_before_a_wall_and_lets_a_post_pass():
    wall, post = geometry.box((4, -80, 0), (20, -60, 5)), geometry.box((4, -20.3, 0), (4.6, -19.7, 5))
    x, y, _ = cleared([wall, post], (8, 0, 0))[1].T
    assert x[(y > -80) & (y < -60)].max() < 3.9 and x[y > -40] == approx(8)
    assert np.abs(np.diff(x)).max() < 0.4


def test_it_dodges_a_post_that_is_in_its_own_way():
    x, y, _ = cleared([geometry.box((7.5, -20.3, 0), (8.5, -19.7, 5))], (8, 0, 0))[1].T
    assert x[np.abs(y + 20) < 0.5].max() < 7.5
