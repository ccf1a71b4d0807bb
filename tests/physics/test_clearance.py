"""Gaps against linear programs, and envelopes against the outlines that they are made of."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from wheelcaster.physics import World
from wheelcaster.physics.arrays import phasors
from wheelcaster.physics.clearance.envelope import envelope
from wheelcaster.physics.clearance.gauge import GapGauge
from wheelcaster.physics.clearance.passage import MovingShape, pass_through


def least_rise(lower, upper):
    """How far a triangle can rise before it meets another."""
    same_place = np.vstack([np.hstack([lower[:, :2].T, -upper[:, :2].T]), np.eye(2).repeat(3, axis=1)])
    best = linprog(np.append(-lower[:, 2], upper[:, 2]), A_eq=same_place, b_eq=[0, 0, 1, 1])
    return best.fun if best.success else np.inf


@pytest.mark.parametrize("seed", range(3))
def test_the_gap_overhead_is_the_least_of_all_pairs_of_triangles(seed):
    random = np.random.default_rng(seed)
    own, over = (
        random.uniform(-1, 1, (n, 1, 3)) * (1, 1, 0.2) + random.uniform(-0.6, 0.6, (n, 3, 3)) for n in (20, 4)
    )
    over[..., 2] += 2
    axes, place, world = Rotation.random(random_state=seed).as_matrix(), random.uniform(-500, 500, 3), World()
    world.add_mesh(over.reshape(-1, 3) @ axes.T + place, np.arange(12).reshape(-1, 3))
    gauge = GapGauge("head", 5, 0)
    pass_through(
        world,
        [],
        [],
        [(MovingShape(own, place[None], axes[None], np.ones(1, bool), np.zeros(1, int)), gauge)],
    )
    (gap,) = gauge.gaps.values()
    assert gap.distance == pytest.approx(min(least_rise(*pair) for pair in product(own, over)), abs=1e-3)


def windings(loops, point):
    spokes = (loops - point) @ (1, 1j)
    return np.round(np.angle(np.roll(spokes, -1, axis=-1) / spokes).sum(axis=-1) / (2 * np.pi))


@pytest.mark.parametrize("seed", range(3))
def test_an_envelope_holds_what_the_outline_ever_covers_and_no_more(seed):
    random, time = np.random.default_rng(seed), np.linspace(0, 1, 8001)
    outline = np.array([1 - 3j, 1 - 2.6j, 1.4 - 2.5j, 1 - 2.4j, 1 + 1j, -1 + 1j, -1 - 3j])
    speeds = 30 * np.sin(random.uniform(3, 9) * time + 1)  # It reverses.
    facing = phasors((speeds * np.sin(random.uniform(2, 12) * time) / 3).cumsum() / len(time))
    run = ((-1j * facing * speeds).cumsum() / len(time))[:, None] + facing[:, None] * outline
    run = np.stack([run.real, run.imag], axis=2) + 1000
    loops, inside = envelope([run[::8]]), 0
    for point in random.uniform(run.min(axis=(0, 1)), run.max(axis=(0, 1)), (100, 2)):
        is_covered = windings(run[np.abs(run[:, 0] - point).max(axis=1) < 5], point).any()
        near = point + 0.006 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
        assert is_covered in [sum(windings(loop, each) for loop in loops) for each in near]
        inside += is_covered
    assert 10 < inside < 90
