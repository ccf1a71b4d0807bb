"""A driver is more careful in reverse: it takes bends slower, and never folds a trailer."""

from math import atan, degrees, pi, sqrt

import numpy as np
import pytest
from pytest import approx

from support.directing import track
from support.paths import DT, circle, follow
from support.trailers import SEMI, Combination
from support.vehicles import SEDAN, G
from wheelcaster.physics import Controls
from wheelcaster.physics.path import CombinationDriver, Line


def test_a_bend_is_taken_slower_in_reverse():
    radius, share = 25, 0.3
    allowed = sqrt(share * min(wheel.grip for wheel in SEDAN.wheels) * G * radius)
    forward, backward = (
        abs(follow(circle(radius), way * 12, 5, speed=way * 4, cornering=share).speeds[-1]) for way in (1, -1)
    )
    assert forward == approx(allowed, rel=0.05)
    assert 0.5 * allowed < backward < 0.7 * allowed


@pytest.mark.slow
def test_a_bend_that_needs_a_hitch_past_55_degrees_is_missed():
    train, radius = Combination(SEMI), 3.0
    spec = train.trailer.spec
    length = np.mean([wheel.center[1] for wheel in spec.wheels]) - spec.hitch[1]
    assert degrees(atan(length / radius)) > 65  # the angle that would keep the trailer's axle on the bend
    drawn = track(-8, (-3 * pi * radius, radius))
    driver = CombinationDriver(train.tractor, [Line(drawn.points + train.axle * (1, 1, 0), False)], -2)
    angles = []
    for _ in range(round(9 / DT)):
        train.sim.step(DT, {train.tractor: driver.controls(DT, -2, Controls())})
        angles.append(abs(degrees(train.angle)))
    assert 50 < max(angles) < 57
