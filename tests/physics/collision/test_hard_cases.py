"""Scenes on which game engines' casts go wrong. Each answer follows from the geometry."""

from math import acos, degrees, inf, isfinite, sqrt

import numpy as np
import pytest
from pytest import approx

from support import geometry
from support.geometry import box, floor, grid, joined, moved, quad, world_of
from support.shapes import REACH, every_shape, random_unit
from wheelcaster.physics import Cylinder, Sphere
from wheelcaster.physics.collision.queries.sweep import Sweep
from wheelcaster.physics.vectors import DOWN, UP

MICRON = 1e-6
WHEEL = Cylinder(0.3, 0.2)
ON_END = (sqrt(0.5), 0, sqrt(0.5), 0)


@every_shape
@pytest.mark.parametrize("size", [10, 1000, 10_000])
def test_a_floor_of_any_size_is_hit_exactly(shape, size):
    hit = world_of(floor(size)).sweep(shape, (0.37 * size, -0.21 * size, 1.7), DOWN, 5)
    assert hit.distance == approx(1.7 - REACH, abs=1e-9)
    assert hit.normal == hit.face_normal == UP


@every_shape
@pytest.mark.parametrize("by_matrix", [False, True])
@pytest.mark.parametrize("far", [5e3, 5e5])
def test_answers_are_the_same_far_from_the_origin(shape, far, by_matrix):
    mesh, offset, rng = geometry.terrain(30, 0.2), np.array((far, -far, far / 3)), np.random.default_rng(0)
    home = world_of(mesh)
    away = world_of(mesh, matrix=geometry.translation(offset)) if by_matrix else world_of(moved(mesh, offset))
    for _ in range(40):
        origin, turn = np.array((*rng.uniform(-1, 1, 2), 1.2)), random_unit(rng, 4)
        direction = (*rng.normal(size=2) * 0.2, -1)
        near, distant = (
            home.sweep(shape, origin, direction, 3, turn),
            away.sweep(shape, origin + offset, direction, 3, turn),
        )
        assert distant.distance == approx(near.distance, abs=MICRON)
        assert distant.normal == approx(near.normal, abs=MICRON)


@pytest.mark.parametrize("shape", [WHEEL, Sphere(0.3)], ids=["wheel", "ball"])
def test_a_round_shape_bridges_a_gap_and_meets_a_kerb_on_its_edge(shape):
    gap = world_of(box((-2, -2, -1), (2, -0.1, 0)), box((-2, 0.1, -1), (2, 2, 0)))
    assert gap.sweep(shape, (0, 0, 1), DOWN, 2).distance == approx(1 - sqrt(0.3**2 - 0.1**2), abs=1e-9)

    hit = world_of(floor(), box((-2, -3, 0), (2, -1, 0.1))).sweep(shape, (0, 0, 0.3), (0, -1, 0), 2)
    assert 1 - hit.distance == approx(sqrt(0.3**2 - 0.2**2), abs=1e-9)
    assert degrees(acos(hit.normal[2])) == approx(degrees(acos(0.2 / 0.3)))
    assert hit.face_normal == approx((0, 1, 0))


@every_shape
@pytest.mark.parametrize("gap", [0, 5e-7, -5e-7])
def test_inner_edges_and_flush_seams_stop_no_slide(shape, gap):
    tiles = [box((x, y, -1), (x + 1, y + 1, 0)) for x in range(-3, 3) for y in range(-3, 3)]
    rng = np.random.default_rng(0)
    for world in (world_of(grid(24)), world_of(*tiles)):
        for angle in (0, np.pi / 2, np.pi / 4, *rng.uniform(0, 7, 12)):
            origin, along = (*rng.integers(-4, 5, 2) / 4, REACH + gap), (np.cos(angle), np.sin(angle))
            assert world.sweep(shape, origin, (*along, 0), 1.5) is None
            hit = world.sweep(shape, origin, (*along, -0.01), 1.5)
            assert hit.normal == approx(UP, abs=MICRON)


@every_shape
def test_slivers_doubles_and_flipped_faces_change_nothing(shape):
    vertices, triangles = grid(8, 0.5)
    junk = np.array(
        [
            [(-2, 0, 0), (2, 0, 0), (0, 1e-9, 0)],  # a sliver in the floor
            [(-1, -1, 0), (1, 1, 0), (0, 0, 0)],  # three in a line
            [(0.5, 0.5, 0)] * 3,
            [(9, 0, 1), (19, 0, 1), (14, 1e-8, 1)],  # a needle that points at the casts
        ]
    )
    mesh = joined(
        (vertices, triangles[:, ::-1]),
        (vertices, triangles[::3]),
        (junk.reshape(-1, 3), np.arange(12).reshape(-1, 3)),
    )
    world = world_of(mesh)
    for x, y in [(0, 0), (0.5, 0.5), *np.random.default_rng(0).uniform(-1, 1, (40, 2))]:
        hit = world.sweep(shape, (x, y, 2), DOWN, 3)
        assert (hit.distance, *hit.normal, *hit.face_normal) == approx((2 - REACH, *UP, *UP), abs=1e-9)
        assert world.raycast((x, y, 2), DOWN).distance == approx(2)
        assert world.sweep(shape, (x, y, -2), UP, 3).normal == approx(DOWN)


@pytest.mark.parametrize("shape", [None, Sphere(1e-4), WHEEL], ids=["ray", "bead", "wheel"])
def test_nothing_slips_through_a_shared_edge_or_vertex(shape):
    rng = np.random.default_rng(0)
    vertices, triangles = grid(2, 1, lambda x, y: 0.1 * x - 0.2 * np.abs(y))
    world, hub = world_of((vertices, triangles)), vertices[4]
    for count in range(10_000 if shape is None else 2000):
        target = hub + (vertices[rng.integers(9)] - hub) * rng.uniform(0, 0.5) * (count % 2)
        direction = np.array((*rng.uniform(-0.5, 0.5, 2), -1))
        origin = target + rng.uniform(-1e-6, 1e-6, 3) * (count % 5 > 0) - direction
        assert (
            world.raycast(origin, direction, 3) if shape is None else world.sweep(shape, origin, direction, 3)
        )


@every_shape
@pytest.mark.parametrize("direction", [DOWN, UP, (1, 0, 0)])
def test_a_sweep_that_starts_overlapped_tells_the_way_out(shape, direction):
    hit = world_of(floor()).sweep(shape, (1, 2, REACH - 0.04), direction, 1)
    assert (hit.distance, hit.depth, *hit.normal) == approx((0, 0.04, *UP), abs=1e-9)


@every_shape
def test_a_gap_of_a_micron_is_measured(shape):
    hit = world_of(floor()).sweep(shape, (1, 2, REACH + MICRON), DOWN, 1)
    assert (hit.distance, hit.depth) == approx((MICRON, 0), abs=1e-12)


def test_a_cap_that_lands_on_a_ledge_by_a_centimetre_is_pushed_straight_up():
    hit = world_of(box((0.29, -2, -1), (2, 2, 0))).sweep(WHEEL, (0, 0, 1), DOWN, 2, ON_END)
    assert (hit.distance, *hit.normal) == approx((0.9, *UP), abs=1e-9)


@every_shape
@pytest.mark.parametrize("size", [1e-40, 1e-300, 1e200])
def test_a_direction_may_have_any_length(shape, size):
    assert world_of(floor()).sweep(shape, (0, 0, 1), (0, 0, -size), 2).distance == approx(1 - REACH)


def test_a_long_sweep_looks_only_at_what_lies_along_it(monkeypatch):
    wall = quad((340, 360, -9), (360, 340, -9), (360, 340, 9), (340, 360, 9))
    world, offered = world_of(geometry.terrain(708, 1.0), wall), []
    offer = Sweep.offer
    monkeypatch.setattr(Sweep, "offer", lambda self, rows: offered.append(len(rows)) or offer(self, rows))
    hit = world.sweep(Sphere(0.3), (-350, -350, 0.94), (1, 1, 0), inf)
    assert isfinite(hit.distance)
    assert hit.distance == approx(700 * sqrt(2) - 0.3)
    assert sum(offered) < 4 * 2 * 700  # triangles in a band of cells along the diagonal
