"""Vehicles and characters that go where a moving target goes."""

from math import atan2, pi, radians

import numpy as np
import pytest
from pytest import approx

from support.paths import DT
from support.vehicles import SEDAN, plain
from wheelcaster.physics import Character, CharacterSpec, Simulation, Vehicle
from wheelcaster.physics.path import Target, TargetError
from wheelcaster.physics.vectors import axes

FPS = 24


def eased(keys, seconds):
    """Metres along the way on each frame, eased from key to key."""
    times, places = np.transpose(keys)
    key = np.interp(np.arange(seconds * FPS + 1) / FPS, times, np.arange(len(times)))
    share = key % 1
    return np.interp(key // 1 + share * share * (3 - 2 * share), np.arange(len(times)), places)


def on_circle(metres, radius=30.0):
    return np.c_[5 + radius * np.sin(metres / radius), radius * (1 - np.cos(metres / radius)), metres * 0 + 1]


def chase(points, headings=None, guided=True, walker=False, smoothing=0.1):
    """On each frame: how far the rig is from the point, its heading, and its steering."""
    sim = Simulation(plain())
    body = sim.add(
        Character(sim.world, CharacterSpec(), (9, 9, 0)) if walker else Vehicle(sim.world, SEDAN, (9, 9, 0))
    )
    target = Target("Cube", 1 / FPS, points, headings)
    follower, rows = sim.follow(body, target, 0, guided=guided and not walker, smoothing=smoothing), []
    for frame in range(len(points)):
        for _ in range(5 * bool(frame)):
            sim.step(DT, {})
        if walker:
            rows.append((*body.position[:2], 0, 0))
        else:
            back = axes(body.rotation)[1]
            rows.append((*follower.anchor[:2], atan2(-back[1], -back[0]), body.wheels[0].steer_angle))
    rows = np.array(rows)
    return rows[:, :2], np.unwrap(rows[:, 2]), rows[:, 3], follower


def off(places, points):
    return np.hypot(*(places - points[:, :2]).T).max()


STOP_AND_REVERSE = [(0, 0), (0.5, 0), (4.5, 20), (5.5, 20), (8.5, 12), (12, 28)]


@pytest.mark.parametrize(("guided", "near"), [(True, 0.05), (False, 0.2)])
@pytest.mark.slow
def test_it_stops_and_reverses_with_its_target(guided, near):
    metres = eased(STOP_AND_REVERSE, 12) * (1 if guided else 0.35)  # A driver has only its engine.
    places, headings, _, follower = chase(on_circle(metres), guided=guided)
    assert off(places, on_circle(metres)) < near
    assert headings == approx(metres / 30, abs=0.15)  # It backs up, and does not turn round.
    assert not (guided and follower.errors)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_it_takes_the_noise_out_of_a_tracked_point(seed):
    true = on_circle(eased([(-4, -30), (4, 30), (5, 30), (11, 60)], 8))
    places, _, steers, follower = chase(true + np.random.default_rng(seed).normal(0, 0.03, true.shape))
    assert off(places, true) < 0.1
    assert np.ptp(places[round(4.3 * FPS) : round(4.7 * FPS)], axis=0).max() < 1e-3
    assert np.ptp(steers[FPS:]) < radians(3)
    assert not follower.errors


def test_it_backs_out_first_if_its_target_goes_farther_the_other_way():
    metres = eased([(0, 0), (1.5, -3), (4, 6)], 4)
    places, headings, _, _ = chase(on_circle(metres))
    assert off(places, on_circle(metres)) < 0.1
    assert headings == approx(metres / 30, abs=0.15)


def test_it_keeps_count_of_a_target_that_laps():
    points = on_circle(np.arange(7 * FPS) / FPS * 8, 6.0)
    points[:, :2] += np.random.default_rng(1).normal(0, 0.01, (len(points), 2))
    assert off(chase(points)[0], points) < 0.1 + 4 * 0.01


@pytest.mark.parametrize("backward", [False, True])
def test_it_takes_its_heading_from_the_target_if_asked(backward):
    times = np.arange(4 * FPS + 1) / FPS
    wanted = times * 10 / 30 + radians(40) * np.sin(times * pi / 4) ** 2 + pi * backward
    points = on_circle(times * 10)
    places, headings, _, _ = chase(points, wanted)
    assert off(places, points) < 0.03
    assert np.sin((headings - wanted) / 2) == approx(0, abs=radians(0.5))


def test_a_character_walks_waits_and_returns_with_its_target():
    points = on_circle(eased([(0, 0), (3, 4), (4, 4), (7, 1)], 7), 5.0)
    assert off(chase(points, walker=True)[0], points) < 0.1


def test_a_target_that_jumps_or_stands_is_refused():
    points = on_circle(np.arange(48) / 2.0)
    points[30:, 1] += 4
    with pytest.raises(TargetError, match="jumps") as refusal:
        chase(points)
    assert refusal.value.time == approx(30 / FPS)
    with pytest.raises(TargetError, match="does not move"):
        chase(np.random.default_rng(0).normal(0, 0.02, (100, 3)))
