"""Each row of a batch is the answer of the single query."""

from math import inf, nan

import numpy as np
import pytest
from pytest import approx

from support import geometry
from support.geometry import ball, box, floor, moved, translation, world_of
from support.shapes import every_shape
from wheelcaster.physics import Cylinder, Sphere, World
from wheelcaster.physics.collision.batch import batch
from wheelcaster.physics.collision.batch.ray_batch import RayBatch
from wheelcaster.physics.collision.batch.wheel_field import WheelCasts, WheelField
from wheelcaster.physics.vectors import DOWN, IDENTITY, UP, axes, from_rotation_vector

MICRON = 1e-6

pytestmark = pytest.mark.usefixtures("always_in_batches")


@pytest.fixture(scope="module", params=[0.0, 5e5], ids=["near", "far"])
def yard(request):
    """Rough ground with stairs, a solid block, a ball and a moved plank on it, and its offset."""
    offset = np.array((1, -1, 0.3)) * request.param
    meshes = geometry.terrain(90, 0.1), geometry.stairs(5, width=2, landing=1), moved(ball(0.7), (2, 2, 0.5))
    world = world_of(*(moved(mesh, offset) for mesh in meshes))
    world.add_mesh(*moved(box((-4, 1, -1), (-2, 3, 1)), offset), solid=True)
    world.add_mesh(*box((2, -3, 0), (4, -2, 0.1))).set_pose(translation(np.add(offset, (0, 0, 0.6))))
    return world, offset


def places(offset, count):
    """Half are on round coordinates, where they meet edges and corners."""
    points = np.random.default_rng(0).uniform((-5, -5, -0.2), (5, 5, 1.6), (count, 3))
    points[::2] = points[::2].round(1)
    return points + offset


def assert_same(hits, singles):
    assert hits.found.tolist() == [hit is not None for hit in singles]
    assert hits.found.any() and not hits.found.all()
    assert (hits.distance[~hits.found] == inf).all()
    for hit, single in zip(hits, singles, strict=True):
        if single:
            assert (hit.collider, hit.triangle) == (single.collider, single.triangle)
            ours, theirs = ((h.distance, h.depth, *h.point, *h.normal, *h.face_normal) for h in (hit, single))
            assert np.abs(np.subtract(ours, theirs)).max() < MICRON


@pytest.mark.parametrize("excluded", [0, 1])
def test_rays(yard, excluded):
    world, offset = yard
    origins, rng = places(offset, 1500), np.random.default_rng(1)
    directions, distances = rng.normal(size=origins.shape), rng.choice([0.5, 3, inf], len(origins))
    directions[:600], directions[600:800] = DOWN, (0, -2, 0)
    without = {"exclude": world.colliders[1 : 1 + excluded]}
    singles = [world.raycast(*row, **without) for row in zip(origins, directions, distances, strict=True)]
    assert_same(world.raycast_many(origins, directions, distances, **without), singles)


@every_shape
def test_sweeps(yard, shape):
    world, offset = yard
    origins, rng = places(offset, 80), np.random.default_rng(1)
    directions, turns = rng.normal(size=origins.shape), rng.normal(size=(len(origins), 4))
    directions[:40], turns[:20] = DOWN, (1, 0, 0, 0)
    singles = [world.sweep(shape, o, d, 1, q) for o, d, q in zip(origins, directions, turns, strict=True)]
    assert any(hit and hit.depth for hit in singles)
    assert_same(world.sweep_many(shape, origins, directions, 1, rotations=turns), singles)


@pytest.mark.parametrize("distance", [0.6, inf])
def test_wheels(yard, distance):
    world, offset = yard
    origins, wheel = places(offset, 600), Cylinder(0.3, 0.2)
    halves = np.random.default_rng(1).uniform(0, np.pi, len(origins)) * (np.arange(len(origins)) % 4 > 0)
    turns = np.column_stack([np.cos(halves), 0 * halves, 0 * halves, np.sin(halves)])
    singles = [world.sweep(wheel, o, DOWN, distance, q) for o, q in zip(origins, turns, strict=True)]
    assert_same(world.sweep_many(wheel, origins, DOWN, distance, turns), singles)


def test_each_row_may_have_its_own_shape(yard):
    world, offset = yard
    origins, sizes = places(offset, 200), np.random.default_rng(1).uniform(0.1, 0.5, (200, 2))
    wheels = [Cylinder(*size) for size in sizes]
    for shapes in (wheels, [Sphere(0.3), *wheels[1:]]):
        singles = [world.sweep(shape, o, DOWN, 0.6) for shape, o in zip(shapes, origins, strict=True)]
        assert_same(world.sweep_many(shapes, origins, DOWN, 0.6), singles)


def test_closest_points(yard):
    world, offset = yard
    points = places(offset, 300)
    assert_same(world.closest_points(points, 0.8), [world.closest_point(point, 0.8) for point in points])


def test_no_rows_and_no_scenery():
    assert len(world_of(floor()).raycast_many([], DOWN)) == 0
    assert list(World().sweep_many(Cylinder(1, 1), [UP, UP], DOWN)) == [None, None]


def test_a_direction_may_have_any_length():
    hits = world_of(floor()).raycast_many([UP, UP], [(0, 0, -1e-300), (0, 0, -1e200)])
    assert hits.distance == approx([1, 1])


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("origins.*row 1", lambda world: world.raycast_many([UP, (0, nan, 0)], DOWN)),
        ("origins.*row 1", lambda world: world.raycast_many([UP, (0, 0)], DOWN)),
        ("origins.*shape", lambda world: world.raycast_many(UP, DOWN)),
        ("directions.*row 2", lambda world: world.raycast_many([UP] * 3, [DOWN, DOWN, (0, 0, 0)])),
        ("directions.*row 0", lambda world: world.raycast_many([UP], [(inf, 0, 0)])),
        ("directions.*shape", lambda world: world.raycast_many([UP] * 3, [DOWN] * 2)),
        ("distance.*row 1", lambda world: world.raycast_many([UP] * 2, DOWN, [1, nan])),
        ("distance", lambda world: world.closest_points([UP], -1)),
        ("points.*row 0", lambda world: world.closest_points([(0, 0, 1e13)])),
        ("rotations.*row 0", lambda world: world.sweep_many(Sphere(1), [UP], DOWN, 1, [(0, 0, 0, 0)])),
        ("shape.*2 of them", lambda world: world.sweep_many([Sphere(1)], [UP] * 2, DOWN, 1)),
        ("shape", lambda world: world.sweep_many("ball", [UP], DOWN, 1)),
    ],
)
def test_a_bad_argument_is_named_with_its_row(message, call):
    with pytest.raises(ValueError, match=message):
        call(world_of(floor()))


def test_rows_keep_their_places_through_sorting_and_chunks(monkeypatch):
    monkeypatch.setattr(batch, "SORTED", 250)
    monkeypatch.setattr(RayBatch, "size", 64)
    origins = np.random.default_rng(0).uniform((-9, -9, 1), (9, 9, 5), (560, 3))
    assert world_of(floor()).raycast_many(origins, DOWN).distance == approx(origins[:, 2])


def test_a_field_lands_wheels_as_its_world_does_while_that_changes(yard):
    still, offset = yard
    world = World()
    for collider in still.colliders:
        world.add(collider.mesh, collider.matrix)
    field, rng = WheelField(world, [(*(offset - 7), *(offset + 7))], 0.6), np.random.default_rng(1)
    origins, (radii, halves) = places(offset, 120) + UP, rng.uniform(0.1, 0.4, (2, 120))
    turns = [from_rotation_vector(each) for each in rng.uniform(-1, 1, (120, 3)) * (0.2, 0.2, 3)]
    turns[::4] = [IDENTITY] * 30
    axles, backs, ups = np.array([axes(turn) for turn in turns]).transpose(1, 2, 0)
    casts = WheelCasts(origins.T, axles, -backs, ups, radii, halves, np.full(120, 1.5))
    for moves in (False, True):
        if moves:
            world.colliders[1].set_pose(translation((1, 0, 0.3)))
        hits = world.sweep_many(list(map(Cylinder, radii, 2 * halves)), origins, -ups.T, 1.5, turns)
        distances, sines = field.sweep_many(casts)
        clear, landed = hits.distance > 0, hits.found & (hits.distance > 0)
        assert distances[clear] == approx(hits.distance[clear], abs=MICRON) and 30 < landed.sum() < 110
        assert (sines * radii)[landed] == approx(
            ((origins - hits.point).T * backs).sum(axis=0)[landed], abs=1e-5
        )
