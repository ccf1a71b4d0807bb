"""A rolling wheel's cache rules out most triangles by their distance, and must lose none that matters."""

import pickle
from copy import deepcopy
from math import cos, sin

import numpy as np
import pytest
from pytest import approx

from support import geometry, oracle
from support.geometry import ball, moved, world_of
from wheelcaster.physics import Controls, Cylinder, Sphere, Vehicle, VehicleSpec
from wheelcaster.physics.collision.cache.distance_bounds import DistanceBounds
from wheelcaster.physics.collision.cache.triangle_cache import TriangleCache
from wheelcaster.physics.vectors import DOWN, from_rotation_vector, multiply, rotate

WHEEL = Cylinder(0.33, 0.22)
ROUGH = geometry.terrain(60, 0.15), geometry.stairs(3, width=1, landing=1), moved(ball(0.4, 10), (2, 1, 0))


def casts(count, offset=0.0):
    """A leaning wheel circles over bumps, stairs and a ball, from inside them to high above."""
    rng = np.random.default_rng(0)
    for angle in np.linspace(0, 12, count).tolist():
        x, y = (angle / 5 + 0.3) * cos(angle), (angle / 5 + 0.3) * sin(angle)
        z = float(geometry.terrain_height(x, y)) + rng.uniform(0.3, 0.8)
        lean = from_rotation_vector(tuple(rng.normal(0, 0.2, 3).tolist()))
        turn = multiply(lean, from_rotation_vector((0.0, 0.0, angle)))
        yield (x + offset, y + offset, z + offset), rotate(lean, DOWN), 0.4, turn


@pytest.mark.parametrize("offset", [0.0, 5e5])
def test_it_finds_what_the_world_finds(offset):
    world = world_of(*(moved(mesh, (offset,) * 3) for mesh in ROUGH))
    cache, kinds = TriangleCache(world), set()
    for cast in casts(250, offset):
        ours, theirs = cache.sweep(WHEEL, *cast), world.sweep(WHEEL, *cast)
        assert (ours is None) == (theirs is None)
        kinds.add(ours and ours.distance > 0)
        if ours:
            assert (ours.distance, ours.depth) == approx((theirs.distance, theirs.depth), abs=1e-8)
    assert kinds == {None, True, False}


@pytest.mark.slow
def test_it_agrees_with_the_independent_solver():
    vertices, triangles = geometry.joined(*ROUGH)
    cache, sweeps = TriangleCache(world_of(*ROUGH)), list(casts(60))
    truth = oracle.sweep_distances(WHEEL, [(vertices[triangles], *cast) for cast in sweeps])
    ours = [hit.distance if (hit := cache.sweep(WHEEL, *cast)) else np.inf for cast in sweeps]
    assert ours == approx(list(truth), abs=1e-6)


@pytest.mark.parametrize("within", [0.0, 0.01])
def test_no_bit_of_an_answer_depends_on_what_it_held_before(within):
    world = world_of(*ROUGH)
    cache = TriangleCache(world)
    for cast in casts(100):
        fresh = TriangleCache(world)
        assert cache.sweep_each(WHEEL, *cast, within) == fresh.sweep_each(WHEEL, *cast, within)


def test_a_bound_is_the_true_distance_or_less():
    corners = np.random.default_rng(1).normal(size=(120, 3))
    cache = TriangleCache(world_of((corners, np.arange(120).reshape(-1, 3))))
    point = (0.2, -0.1, 0.3)
    bounds = np.sqrt(DistanceBounds(cache.batch((-9, -9, -9, 9, 9, 9))).squares(point))
    hits = sorted(cache.contacts(Sphere(1e-4), point, reach=9), key=lambda hit: hit.triangle)
    shortfalls = np.array([1e-4 - hit.depth for hit in hits]) - bounds
    assert shortfalls.min() > -1e-9 and np.median(shortfalls) < 1e-9


@pytest.mark.parametrize("copy", [deepcopy, lambda car: pickle.loads(pickle.dumps(car))])
def test_a_copy_of_a_car_and_its_world_drives_on_alike(copy):
    car = Vehicle(world_of(geometry.terrain(60)), VehicleSpec.preset("sedan"), (0, 3, 0), speed=6)
    car.step(1 / 20)
    twin = copy(car)
    for each in (car, twin):
        for _ in range(6):
            each.step(1 / 20, Controls(throttle=1))
    assert twin.position == approx(car.position, abs=1e-9)


@pytest.mark.parametrize("slope", [0.0, 0.25])
def test_the_short_cut_for_flat_ground_gives_the_same_bits_or_nothing(slope):
    ground = geometry.grid(8, 1.0, lambda x, y: slope * x)
    world = world_of(ground, ground, geometry.box((1, 1, -1), (2, 2, 0.1 + slope)))
    cache, landed = TriangleCache(world), 0
    for cast in casts(300):
        swept = cache.sweep(WHEEL, *cast)
        if hit := cache.land(WHEEL, *cast):
            assert hit == swept
            landed += 1
    assert 50 < landed < 280
