"""The queries by which rigs meet: casts at a body in its own frame, and the contact of two hulls."""

from math import sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import nnls

from support.geometry import ball, world_of
from support.shapes import every_shape
from wheelcaster.physics.collision import TriangleMesh
from wheelcaster.physics.collision.cache.body_cache import BodyCache
from wheelcaster.physics.collision.narrow_phase.gjk import separation
from wheelcaster.physics.collision.narrow_phase.manifold import clip_faces
from wheelcaster.physics.vectors import DOWN, UP, ZERO, add, normalized, sub, unit


def numbers(hit):
    return (hit.distance, hit.depth, *hit.point, *hit.normal)


@every_shape
def test_a_body_is_hit_where_its_posed_mesh_is(shape):
    rng, (vertices, triangles) = np.random.default_rng(0), ball(1.0, 10)
    mesh = vertices * (2, 1, 0.7), triangles
    body = BodyCache(TriangleMesh(*mesh))
    for _ in range(4):
        center, away = map(tuple, (rng.normal(size=(2, 3)) * ((99,), (1,))).tolist())
        rotation, turn = map(normalized, rng.normal(size=(2, 4)).tolist())
        body.set_pose(center, rotation, ZERO, ZERO)
        world = world_of(mesh, matrix=body.collider.matrix)
        course = add(center, tuple(4 * x for x in unit(away))), unit(sub(ZERO, away)), 5.0
        assert numbers(body.raycast(*course)) == approx(numbers(world.raycast(*course)), abs=1e-8)
        hit = body.sweep(shape, *course, turn)
        assert hit.collider is body.collider and hit.distance > 0
        assert numbers(hit) == approx(numbers(world.sweep(shape, *course, turn)), abs=1e-8)
        assert body.sweep_each(shape, *course, turn, 0.1)[0] == hit
        sunk = add(course[0], tuple((hit.distance + 0.01) * x for x in course[1]))
        assert body.contacts(shape, sunk, turn)[0].depth == approx(world.overlap(shape, sunk, turn)[0].depth)


def test_a_square_turned_on_another_touches_in_an_octagon():
    underside = [(1, 1, 0.1), (1, -1, 0.1), (-1, -1, 0.1), (-1, 1, 0.1)]
    diamond = [(sqrt(2), 0, 0), (0, sqrt(2), 0), (-sqrt(2), 0, 0), (0, -sqrt(2), 0)]
    points, gaps = zip(*clip_faces(underside, DOWN, diamond, UP), strict=True)
    assert gaps == approx([0.1] * 8) and len(set(points)) == 8
    assert np.sort(np.abs(points)) == approx(np.tile((0.1, sqrt(2) - 1, 1), (8, 1)))
    assert clip_faces(underside, DOWN, [add(point, (3, 0, 0)) for point in diamond], UP) == []


@pytest.mark.parametrize("seed", range(10))
def test_the_gap_between_two_hulls_is_that_of_least_squares(seed):
    first, second = np.random.default_rng(seed).uniform(-1, 1, (2, 12, 3))
    first += (2.5, 1, 0)
    # The last row keeps the weights of the differences from 0. It changes their sum, and not their ratios.
    differences = (first[:, None] - second).reshape(-1, 3)
    weights, _ = nnls(np.vstack([differences.T, np.ones(len(differences))]), (0, 0, 0, 1))
    weights /= weights.sum()
    found = separation(first, second, (1.0, 0.0, 0.0), 0.01)
    assert np.multiply(found.axis, found.gap) == approx(weights @ differences, abs=1e-6)
    assert found.point == approx(weights @ first.repeat(12, axis=0), abs=1e-5)
    first += (0.1, -0.3, 0.2)
    cold, warm = (separation(first, second, found.axis, 0.01, start) for start in ((), found.simplex))
    assert warm.gap == approx(cold.gap, abs=1e-8)
