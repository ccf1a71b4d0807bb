"""The float32 trees lose nothing: each answer is that of the exact test on every triangle."""

from math import inf

import numpy as np
import pytest
from pytest import approx

from support import geometry
from support.geometry import box, floor, joined, moved, quad, translation, world_of
from wheelcaster.physics import Character, CharacterSpec, Controls, Cylinder, Sphere, Vehicle, VehicleSpec
from wheelcaster.physics.collision.broad_phase import broad_phase
from wheelcaster.physics.collision.cache.triangle_cache import TriangleCache
from wheelcaster.physics.collision.queries.points import Closest
from wheelcaster.physics.collision.queries.ray import Ray
from wheelcaster.physics.collision.queries.wheel_sweep import sweep_of
from wheelcaster.physics.vectors import DOWN, IDENTITY, unit

EVERYWHERE = (-inf, -inf, -inf, inf, inf, inf)

pytestmark = pytest.mark.usefixtures("always_in_batches")


def soup(corners):
    return corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)


def needles(rng):
    starts, ways = rng.uniform(-20, 20, (2, 150, 1, 3))
    widths = rng.normal(size=(150, 3, 3)) * 10 ** rng.uniform(-6, -1, (150, 1, 1))
    return soup(starts + ways * np.array((-1, 0.3, 1))[:, None] + widths)


LEVELS = {
    "needles": needles,
    "every scale": lambda rng: soup(
        (rng.normal(size=(400, 1, 3)) * 3 + rng.normal(size=(400, 3, 3)))
        * 10 ** rng.uniform(-3, 3, (400, 1, 1))
    ),
    "a fine patch on a vast floor": lambda rng: joined(floor(2e4), geometry.terrain(14, 0.02)),
    "all in one place": lambda rng: soup(np.tile(rng.normal(size=(1, 3, 3)), (300, 1, 1))),
}


def distances(hits):
    return [hit.distance if hit else inf for hit in hits]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.slow
def test_queries_that_skim_edges_find_what_testing_every_triangle_finds(level, monkeypatch):
    monkeypatch.setattr(broad_phase, "TILE_SIZE", 64)
    rng = np.random.default_rng(0)
    vertices, triangles = LEVELS[level](rng)
    world, bead = world_of((vertices, triangles)), Sphere(0.01)
    rows, colliders = TriangleCache(world).batch(EVERYWHERE), world.registry.colliders
    a, b, c = vertices[triangles[rng.integers(len(triangles), size=100)]].transpose(1, 0, 2)
    targets = a + (b - a) * rng.random((100, 1)) + unit_rows(c - a) * rng.uniform(-1e-7, 1e-7, (100, 1))
    ways = unit_rows(rng.normal(size=targets.shape))
    origins = targets - ways * 10 ** rng.uniform(-2, 1, (100, 1))

    def on_all(search):
        search.offer(rows)
        return search.first(colliders)

    courses = [(tuple(o), tuple(w), inf) for o, w in zip(origins.tolist(), ways.tolist(), strict=True)]
    expected = approx(distances(on_all(Ray(*course)) for course in courses), abs=1e-8)
    assert distances(world.raycast(*course) for course in courses) == expected
    assert world.raycast_many(origins, ways).distance.tolist() == expected
    expected = distances(on_all(sweep_of(bead, *course, IDENTITY)) for course in courses[:30])
    assert distances(world.sweep(bead, *course) for course in courses[:30]) == approx(expected, abs=1e-8)
    expected = distances(on_all(Closest(origin, inf)) for origin, _, _ in courses)
    assert world.closest_points(origins).distance.tolist() == approx(expected, abs=1e-8)


def unit_rows(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("gap", [1e-8, -1e-8, 1e-5])
def test_the_nearer_of_two_sheets_wins_however_close_they_are(gap):
    world = world_of(floor(500, 100.0), floor(500, 100.0 + gap))
    upper, origin = world.colliders[gap > 0], (123.4, -77.7, 130)
    assert world.raycast(origin, (0.3, 0.2, -1)).collider is upper
    assert world.raycast_many([origin], (0.3, 0.2, -1))[0].collider is upper
    assert world.closest_point(origin).collider is upper
    assert world.sweep(Cylinder(0.3, 0.2), origin, DOWN).collider is upper


@pytest.mark.parametrize("slope", [1e-2, 1e-4, 1e-6])
def test_no_grazing_ray_passes_through_a_floor_of_many_tiles(slope):
    world = world_of(geometry.grid(100, 1.0, lambda x, y: 0.3 * x + 7))
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-20, 20, (2, 200))
    y[::2] = y[::2].round()
    way, lengths = np.array(unit((0, 1, -slope))), 10 ** rng.uniform(-1, 1.3, 200)
    origins = np.column_stack([x, y, 0.3 * x + 7]) - way * lengths[:, None]
    assert distances(world.raycast(origin, way) for origin in origins) == approx(lengths, abs=1e-6)
    assert world.raycast_many(origins, way, lengths + 0.01).distance == approx(lengths, abs=1e-6)


def test_answers_outlast_the_tiles_being_dropped(monkeypatch):
    monkeypatch.setattr(broad_phase, "KEPT_TRIANGLES", 3000)
    world = world_of(geometry.grid(100, 1.0, lambda x, y: 0.1 * x))
    origins = np.random.default_rng(0).uniform((-49, -49, 9), (49, 49, 9), (300, 3))
    assert world.raycast_many(origins, DOWN).point[:, 2] == approx(0.1 * origins[:, 0])
    assert sum(len(tile.rows) for tile in world.registry.broad_phase.shared().tiles.values()) < 8000


def test_a_cache_lists_the_same_triangles_whether_or_not_a_collider_has_ever_moved():
    def listed(move):
        world = world_of(box((-1, -1, 0), (1, 1, 1)), geometry.terrain(80, 0.1))
        cache = TriangleCache(world)
        cache.triangles((0.0, 0.0, 0.0), (2.0, 2.0, 2.0))
        for offset in move:
            world.colliders[0].set_pose(translation(offset))
        near = cache.triangles((-1.5, -1.5, -1.0), (1.5, 1.5, 1.0))
        return [(t.a, t.b, t.c, t.normal, t.triangle) for t in near]

    assert listed([]) == listed([(5, 0, 0), (0, 0, 0)])


def test_changes_are_told_by_region():
    world = world_of(floor(2), moved(floor(2), (50, 0, 0)))
    here, (_, far), revision = (-2, -2, -2, 2, 2, 2), world.colliders, world.revision
    far.set_pose(translation((-20, 0, 0)))
    world.remove(world.add_mesh(*quad((9, 0, 0), (9, 1, 0), (9, 1, 1), (9, 0, 1))))
    assert world.revision > revision and not world.changed_in(here, revision)
    far.set_pose(translation((-90, 0, 0)))  # it passes right through
    assert world.changed_in(here, revision) and not world.changed_in(here, world.revision)


def test_a_collider_that_moves_far_away_costs_bodies_no_query(monkeypatch):
    queries = []
    for name in ("batch", "contacts", "sweep", "_fetch"):
        query = getattr(TriangleCache, name)
        monkeypatch.setattr(
            TriangleCache, name, lambda *a, query=query, **k: queries.append(1) or query(*a, **k)
        )

    def run(speed):
        queries.clear()
        world = world_of(floor(), box((500, 0, 0), (501, 1, 1)))
        car, walker = (
            Vehicle(world, VehicleSpec.preset("sedan"), (0, 0, 0)),
            Character(world, CharacterSpec(), (9, 0, 0)),
        )
        for step in range(100):
            world.colliders[1].set_pose(translation((speed * step / 120, 0, 0)), (speed, 0, 0))
            car.step(1 / 120, Controls(throttle=1))
            walker.step(1 / 120, (1, 0))
        return len(queries), car.position, walker.position

    assert run(30) == run(0)


def test_a_ray_goes_on_from_the_surface_that_it_starts_on_and_past_excluded_ones():
    world = world_of(*(floor(50, height) for height in (0.0, 1.0, 1.0001, 3.0)))
    origins = np.random.default_rng(0).uniform((-9, -9, 0), (9, 9, 0), (40, 3))
    way, without = (0.6, 0.0, 0.8), {"exclude": world.colliders[1:3]}
    assert distances(world.raycast(origin, way) for origin in origins) == approx([1 / 0.8] * 40)
    assert distances(world.raycast(origin, way, **without) for origin in origins) == approx([3 / 0.8] * 40)
    assert world.raycast_many(origins, way, **without).distance == approx(3 / 0.8)
