"""Seeded random queries, each checked by `support.oracle`."""

from math import inf, sqrt

import numpy as np
import pytest
from pytest import approx

from support import geometry, oracle
from support.shapes import every_shape, random_unit
from wheelcaster.physics.collision import Cylinder, Sphere
from wheelcaster.physics.collision.cache.triangle_cache import TriangleCache
from wheelcaster.physics.collision.narrow_phase.frame import Frame
from wheelcaster.physics.collision.queries.sweep import Sweep
from wheelcaster.physics.vectors import (
    DOWN,
    IDENTITY,
    from_rotation_vector,
    multiply,
    normalized,
    rotate,
    unit,
)

MICRON = 1e-6
ONE = [(0, 1, 2)]
SQUARE_TURNS = [IDENTITY, (sqrt(0.5), sqrt(0.5), 0, 0), (sqrt(0.5), 0, sqrt(0.5), 0), (0.5, 0.5, 0.5, 0.5)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def general(rng):
    """A triangle from a centimetre to ten metres across, and a sweep at it."""
    corners = rng.normal(size=(3, 3)) * 10 ** rng.uniform(-2, 0.7)
    direction = random_unit(rng)
    target = rng.dirichlet((0.3, 0.3, 0.3)) @ corners + rng.normal(size=3) * 0.15
    return corners, target - np.multiply(direction, rng.uniform(-0.5, 2)), direction, random_unit(rng, 4)


def sliver(rng):
    corners, *sweep = general(rng)
    corners[2] = corners[:2].mean(axis=0) + np.multiply(random_unit(rng), 10 ** rng.uniform(-7, -3))
    return corners, *sweep


def steep(rng):
    """A large face that is all but parallel to the motion, and near enough to be scraped."""
    direction = np.array(random_unit(rng))
    across = np.array(unit(tuple(np.cross(direction, random_unit(rng)).tolist())))
    normal = np.cross(direction, across)
    along = direction + normal * rng.choice((-1, 1)) * 10 ** rng.uniform(-3, -1)
    corners = np.array([-4 * across - 3 * along, 4 * across - 3 * along, 7 * along])
    return corners, normal * rng.uniform(-0.4, 0.4), tuple(direction.tolist()), random_unit(rng, 4)


def aligned(rng):
    """Everything on a lattice, so that edges lie exactly along caps, axles, each other and the motion."""
    while True:
        corners, direction = (
            rng.integers(-4, 5, (3, 3)) * rng.integers(0, 2, (3, 3)) / 10,
            rng.integers(-1, 2, 3),
        )
        if direction.any() and np.linalg.norm(np.cross(*(corners[1:] - corners[0]))) > 1e-6:
            origin = (rng.integers(-3, 4, 3) - direction * rng.integers(0, 9)) / 10
            return corners, origin, unit(tuple(direction.tolist())), SQUARE_TURNS[rng.integers(4)]


def nearly_aligned(rng):
    corners, origin, direction, rotation = aligned(rng)
    tilt, swerve, shift = rng.normal(size=(3, 3)) * 10 ** rng.uniform(-13, -4, (3, 1))
    rotation = multiply(from_rotation_vector(tuple(tilt.tolist())), rotation)
    return corners, origin + shift, unit(tuple((direction + swerve).tolist())), rotation


def check_sweeps(shape, worlds, sweeps, exact):
    hits = [world.sweep(shape, *sweep[1:]) for world, sweep in zip(worlds, sweeps, strict=True)]
    if exact:
        earliest = latest = oracle.sweep_distances(shape, sweeps)
    else:  # a graze of up to a micron may count or not
        earliest, latest = (
            oracle.sweep_distances(shape, sweeps, grow) for grow in (MICRON / 10, -2 * MICRON)
        )
    assert np.isfinite(latest).mean() > 0.3
    for hit, low, high, (corners, origin, direction, _, rotation) in zip(
        hits, earliest, latest, sweeps, strict=True
    ):
        assert low - MICRON / 10 <= (hit.distance if hit else inf) <= high + MICRON / 10
        if hit:
            # With the shape at the hit, the point is on both surfaces and the normal's plane parts them.
            turn = oracle.rotation_matrix(rotation)
            center = origin + np.multiply(direction, hit.distance) + np.multiply(hit.normal, hit.depth)
            point, triangle = (hit.point - center) @ turn, (corners[hit.triangle] - center) @ turn
            assert oracle.outside(shape, point[:, None])[0] == approx(0, abs=MICRON)
            assert oracle.gaps_along(shape, triangle, np.array([hit.normal @ turn])) == approx(0, abs=MICRON)
            assert np.abs((triangle - point) @ turn.T @ hit.face_normal).max() < MICRON
            assert (triangle.min(axis=0) - MICRON <= point).all() and (
                point <= triangle.max(axis=0) + MICRON
            ).all()


@every_shape
@pytest.mark.parametrize("case", [general, sliver, steep, aligned, nearly_aligned])
@pytest.mark.slow
def test_sweeps_at_one_triangle(shape, case, rng, count=300):
    sweeps = [
        (c[None], origin, direction, 3.0, turn)
        for c, origin, direction, turn in (case(rng) for _ in range(count))
    ]
    worlds = [geometry.world_of((sweep[0][0], ONE)) for sweep in sweeps]
    check_sweeps(shape, worlds, sweeps, exact=case in (general, sliver))


@every_shape
@pytest.mark.parametrize(("cell", "count"), [(0.4, 30), (0.12, 5)])
def test_sweeps_at_rough_ground(shape, cell, count, rng):
    vertices, triangles = geometry.grid(
        40, cell, lambda x, y: np.sin(2 * x) * np.cos(y) / 4 + rng.random(len(x)) / 20
    )
    sweeps = []
    for _ in range(count):
        direction = unit((*rng.normal(size=2) * 0.4, -1))
        origin = (*rng.uniform(-1, 1, 2), rng.uniform(0.3, 0.8))
        sweeps.append((vertices[triangles], origin, direction, 0.7, random_unit(rng, 4)))
    check_sweeps(shape, [geometry.world_of((vertices, triangles))] * count, sweeps, exact=True)


def square_to_the_axle(case, rng):
    """The case, with the wheel turned so that it moves as a wheel does on its suspension."""
    corners, origin, direction, rotation = case(rng)
    if abs(np.dot(rotate(rotation, (1, 0, 0)), direction)) > 1e-15:
        axle = unit(
            tuple(
                np.cross(
                    direction, (1, 2, 0) if case in (aligned, nearly_aligned) else random_unit(rng)
                ).tolist()
            )
        )
        rotation = normalized((1 + axle[0], 0.0, -axle[2], axle[1])) if axle[0] > -0.99 else (0, 0, 0, 1)
    return corners, origin, direction, rotation


@pytest.mark.parametrize("case", [general, sliver, steep, aligned, nearly_aligned])
def test_wheel_casts_at_one_triangle(case, rng, count=900):
    trials = (square_to_the_axle(case, rng) for _ in range(count))
    sweeps = [(corners[None], origin, direction, 3.0, turn) for corners, origin, direction, turn in trials]
    worlds = [geometry.world_of((sweep[0][0], ONE)) for sweep in sweeps]
    check_sweeps(Cylinder(0.3, 0.2), worlds, sweeps, exact=case in (general, sliver))


@pytest.mark.parametrize("cell", [0.05, 0.2, 1.0])
@pytest.mark.parametrize("ground", ["rough", "smooth", "terraced", "soup"])
def test_wheel_casts_agree_with_the_general_sweep(ground, cell, rng):
    heights = {
        "rough": lambda x, y: rng.random(len(x)) * cell / 2,
        "terraced": lambda x, y: rng.integers(0, 3, len(x)) // 2 / 10,
    }
    vertices, triangles = geometry.grid(60, cell, heights.get(ground, geometry.terrain_height))
    if ground == "soup":
        vertices = vertices[triangles].reshape(-1, 3) + rng.normal(size=(triangles.size, 3)) * cell / 3
        triangles = np.arange(triangles.size).reshape(-1, 3)
    world, wheel = geometry.world_of((vertices, triangles)), Cylinder(0.3, 0.2)
    for trial in range(150):
        origin, half = (*rng.uniform(-1, 1, 2).tolist(), rng.uniform(0.3, 1)), rng.uniform(0, 3)
        if trial % 2:
            origin, half = tuple(np.round(origin, 1).tolist()), rng.integers(4) * np.pi / 8
        turn = (np.cos(half), 0.0, 0.0, np.sin(half))
        general_sweep = Sweep(wheel, Frame.turned(origin, turn), DOWN, DOWN, 1.5, 0.0)
        general_sweep.search(world.registry.broad_phase)
        hit, expected = (
            world.sweep(wheel, origin, DOWN, 1.5, turn),
            general_sweep.first(world.registry.colliders),
        )
        assert (hit is None) == (expected is None)
        if hit:
            assert (hit.distance, hit.depth) == approx((expected.distance, expected.depth), abs=1e-8)
            if ground != "terraced" and not trial % 2:  # elsewhere, separate contacts may tie
                assert (*hit.point, *hit.normal, *hit.face_normal) == approx(
                    (*expected.point, *expected.normal, *expected.face_normal), abs=MICRON
                )


@pytest.mark.parametrize("wheel", [Cylinder(0.5, 0.004), Cylinder(0.02, 1.5)], ids=["disc", "rod"])
def test_sweeps_of_extreme_cylinders(wheel, rng):
    sweeps = [
        (c[None], origin, direction, 3.0, turn)
        for c, origin, direction, turn in (general(rng) for _ in range(300))
    ]
    check_sweeps(wheel, [geometry.world_of((sweep[0][0], ONE)) for sweep in sweeps], sweeps, exact=True)


@every_shape
@pytest.mark.parametrize("case", [general, aligned, nearly_aligned])
def test_depths_and_gaps_are_the_shortest_move(shape, case, rng, count=70):
    for _ in range(count):
        corners, _, _, rotation = case(rng)
        center = corners[0] + rng.integers(-3, 4, 3) / 10
        near = TriangleCache(geometry.world_of((corners, ONE)))
        (hit,) = near.contacts(shape, tuple(center.tolist()), rotation, reach=1.0)
        turn = oracle.rotation_matrix(rotation)
        local = (corners - center) @ turn
        assert oracle.gaps_along(shape, local, np.array([hit.normal @ turn])) == approx(
            -hit.depth, abs=MICRON / 10
        )
        assert oracle.widest_gap(shape, local, rng) <= -hit.depth + MICRON / 10
        point = (hit.point - center - np.multiply(hit.normal, hit.depth)) @ turn
        assert oracle.outside(shape, point[:, None])[0] == approx(0, abs=MICRON)


@every_shape
def test_overlap_gives_the_deepest_of_all_contacts(shape, rng):
    world = geometry.world_of(geometry.terrain(60, 0.08))
    for _ in range(10):
        center, rotation = (*rng.uniform(-1, 1, 2).tolist(), rng.uniform(0, 0.45)), random_unit(rng, 4)
        depths = [hit.depth for hit in TriangleCache(world).contacts(shape, center, rotation)]
        assert [hit.depth for hit in world.overlap(shape, center, rotation)] == approx(depths[:1], abs=1e-8)
        assert world.intersects(shape, center, rotation) == bool(depths)


def test_rays_agree_with_solving_every_triangle(rng):
    corners = rng.uniform(-6, 6, (3000, 1, 3)) + rng.normal(size=(3000, 3, 3)) * 0.3
    world = geometry.world_of((corners.reshape(-1, 3), np.arange(9000).reshape(-1, 3)))
    for distance in [0.9, 5.0, inf] * 40:
        origin, direction = rng.uniform(-6, 6, 3), np.array(random_unit(rng))
        sides = [corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], np.tile(-direction, (3000, 1))]
        u, v, t = np.linalg.solve(np.stack(sides, axis=2), (origin - corners[:, 0])[..., None])[..., 0].T
        expected = t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0) & (t <= distance)].min(initial=inf)
        hit = world.raycast(origin, direction, distance)
        assert (hit.distance if hit else inf) == approx(expected, abs=1e-9)


def test_closest_point_is_the_largest_ball_that_fits(rng):
    vertices, triangles = geometry.terrain(40, 0.3)
    matrix = geometry.translation((1, 2, 0))
    matrix[:3, :3] += rng.normal(size=(3, 3)) * 0.3
    world = geometry.world_of((vertices, triangles), matrix=matrix)
    corners = (vertices @ matrix[:3, :3].T + matrix[:3, 3])[triangles]
    for point in rng.uniform(-9, 9, (6, 3)):
        hit = world.closest_point(point)
        assert hit.point + np.multiply(hit.normal, hit.distance) == approx(point)
        near = corners[np.linalg.norm(corners - point, axis=2).min(axis=1).argsort()[:100]]
        still = [(near, point, (0, 0, 1), 1e-9, IDENTITY)]
        assert oracle.sweep_distances(Sphere(hit.distance - MICRON), still) == inf
        assert oracle.sweep_distances(Sphere(hit.distance + MICRON), still) < inf
        assert world.closest_point(point, hit.distance - MICRON) is None
