"""What a walk map reaches, what it says is in the way, and whether its routes can be walked."""

from math import dist, pi, radians

import numpy as np
import pytest
from pytest import approx

from support.assets import inventory, level_meshes
from support.buildings import (
    STOREY,
    block,
    failed_routes,
    house,
    partition,
    room,
    turned,
    walk_route,
    world_with,
)
from support.geometry import quads
from wheelcaster.physics import CharacterSpec, WalkMap
from wheelcaster.physics.character.obstacles import Barrier

SPEC = CharacterSpec()
HERE, THERE = (-1.1, 0.3, 0), (1.2, -0.4, 0)
HALF = 1.8


def mapped(*parts, spec=SPEC, start=HERE, heading=0.0):
    return WalkMap(world_with([*room(HALF), *parts], heading), spec, turned(start, heading))


def wall(width, **more):
    return partition("Partition", 0.37, width, span=(-HALF, HALF), **more)


def platform(height):
    return block("Platform", (0.03, -HALF, 0), (HALF, HALF, height))


@pytest.mark.parametrize("heading", [0.0, 0.6])
def test_a_slot_narrower_than_the_body_is_closed_and_is_measured(heading):
    reach, there = mapped(wall(0.5), heading=heading), turned(THERE, heading)
    assert not reach.reaches(there) and reach.route(reach.start, there) is None
    obstacle = reach.obstacle(there)
    assert (obstacle.kind, obstacle.collider.name) == (Barrier.GAP, "Partition")
    assert obstacle.size == approx(0.5, abs=0.01)


@pytest.mark.parametrize("heading", [0.0, 0.5, 0.9])
def test_a_door_that_lacks_a_few_millimetres_is_measured_too(heading):
    parts = [block("Left", (-3, 0, 0), (0.13, 0.2, 2.5)), block("Right", (1.03, 0, 0), (3, 0.2, 2.5))]
    world = world_with([block("Floor", (-2, -2, -1), (2, 2, 0)), *parts], heading)
    chair = CharacterSpec(radius=0.453, height=1.3, step_height=0.02)
    obstacle = WalkMap(world, chair, turned((-1, -1, 0), heading), 0.3775).obstacle(
        turned((-1, 1.2, 0), heading)
    )
    assert (obstacle.kind, obstacle.size) == (Barrier.GAP, approx(0.9, abs=0.002))


@pytest.mark.parametrize("heading", [0.0, 0.3, pi / 4])
def test_a_door_just_wider_than_the_body_is_walked_however_it_lies_on_the_grid(heading):
    parts, ends = [*room(HALF), wall(0.66)], turned([HERE, THERE], heading)
    world = world_with(parts, heading)
    route = WalkMap(world, SPEC, ends[0]).route(*ends)
    assert walk_route(world, SPEC, route)[-1] == approx(ends[1], abs=0.03)


@pytest.mark.parametrize(("step_height", "is_open"), [(0.35, False), (0.45, True)])
def test_a_step_is_open_only_to_a_character_that_can_take_it(step_height, is_open):
    reach, top = mapped(platform(0.4), spec=CharacterSpec(step_height=step_height)), (1.2, 0, 0.4)
    assert reach.reaches(top) == is_open
    obstacle = reach.obstacle(top)
    assert obstacle is None if is_open else (obstacle.kind, obstacle.size) == (Barrier.STEP, approx(0.4))


def test_a_drop_goes_one_way():
    top = (1.2, 0, 0.9)
    reach = mapped(platform(0.9), start=top)
    route = reach.route(top, HERE)
    assert walk_route(world_with([*room(HALF), platform(0.9)]), SPEC, route)[-1] == approx(HERE, abs=0.03)
    assert reach.route(HERE, top) is None
    assert reach.obstacle(top, origin=HERE).size == approx(0.9)
    assert (reach.past_a_drop == (reach.points[:, 2] < 0.45)).all()


def test_a_low_lintel_is_measured():
    obstacle = mapped(wall(1.2, lintel=1.5)).obstacle(THERE)
    assert (obstacle.kind, obstacle.size) == (Barrier.HEADROOM, approx(1.5))


@pytest.mark.parametrize(("limit", "is_open"), [(40, False), (50, True)])
def test_a_slope_is_open_only_under_the_slope_limit(limit, is_open):
    corners = [(x, y, z) for x, z in ((-0.3, 0), (0.5, 0.8), (HALF, 0.8)) for y in (-HALF, HALF)]
    bank = ("Bank", *quads(corners, [(0, 2, 3, 1), (2, 4, 5, 3)]))
    reach, top = mapped(bank, spec=CharacterSpec(slope_limit=radians(limit))), (1.2, 0, 0.8)
    assert reach.reaches(top) == is_open
    obstacle = reach.obstacle(top)
    assert obstacle is None if is_open else (obstacle.kind, obstacle.size) == (Barrier.SLOPE, approx(pi / 4))


@pytest.mark.parametrize("size", [0.05, 4.0])
def test_a_mouse_and_a_giant_find_a_door_of_their_own_size(size):
    world = world_with(
        [(name, np.multiply(points, size), faces) for name, points, faces in (*room(HALF), wall(0.8))]
    )
    spec = CharacterSpec(radius=0.3 * size, height=1.8 * size, step_height=0.35 * size)
    assert WalkMap(world, spec, np.multiply(HERE, size), 0.25 * size).reaches(np.multiply(THERE, size))


@pytest.mark.slow
def test_a_route_round_a_corner_keeps_room_from_it_and_has_no_kink():
    world = world_with([*room(3), block("Pier", (-3, -0.5, 0), (0, 0.5, 2.8))])
    route = WalkMap(world, SPEC, (-2, -2, 0)).route((-2, -2, 0), (-2, 2, 0))
    outside = np.maximum(np.abs(route[:, :2] - (-1.5, 0)) - (1.5, 0.5), 0)
    assert np.hypot(*outside.T).min() > 1.5 * SPEC.radius
    x, y, _ = np.diff(route, axis=0).T
    assert (np.abs(np.diff(np.unwrap(np.arctan2(y, x)))) / np.hypot(x, y)[1:]).max() < 1 / SPEC.radius
    assert np.hypot(x, y).sum() < 1.3 * (2 * dist((-2, -2), (0, -0.5)) + 1)  # A taut string is this long.


def test_two_routes_join_in_a_bend_through_their_corner():
    reach = WalkMap(world_with([block("Floor", (-9, -9, -1), (9, 9, 0))]), SPEC, (0, 0, 0), distance=5)
    route = reach.join(reach.route((-4, 0, 0), (0, 0, 0)), reach.route((0, 0, 0), (0, 4, 0)))
    x, y, _ = np.diff(route, axis=0).T
    assert np.abs(np.diff(np.arctan2(y, x))).max() < radians(20)
    assert np.linalg.norm(route, axis=1).min() < 1e-2


def test_a_map_grows_in_slices_and_ends_at_its_distance():
    field = world_with([block("Field", (-900, -900, -1), (900, 900, 0))])
    reach = WalkMap(field, SPEC, (0, 0, 0), distance=6, explore=False)
    first = next(reach.explore())
    assert reach.area < 1
    shares = [first, *reach.explore()]
    assert 0 < shares[0] < shares[-1] <= 1
    assert reach.is_cut_short and reach.area == approx(pi * 6**2, rel=0.1)


@pytest.mark.slow
def test_a_floor_past_the_limit_is_refused_before_much_is_mapped():
    reach = WalkMap(
        world_with([block("Field", (-900, -900, -1), (900, 900, 0))]), SPEC, (0, 0, 0), explore=False
    )
    with pytest.raises(ValueError, match="larger than 100,000 m²"):
        list(reach.explore())
    assert reach.area < 500


@pytest.mark.parametrize(
    ("name", "value"),
    [("start", (50, 0, 0)), ("start", (0, np.nan, 0)), ("cell", 0), ("distance", -1), ("spec", None)],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        WalkMap(world_with(room()), **{"spec": SPEC, "start": HERE, name: value})


@pytest.mark.slow
def test_routes_through_three_storeys_are_walked():
    world = world_with(house(), 0.3)
    reach = WalkMap(world, SPEC, (0, 0, 0))
    assert all(reach.reaches(turned((-4, 4, storey * STOREY), 0.3)) for storey in range(3))
    assert len(failed_routes(world, SPEC, reach, 100)) <= 1


@pytest.mark.slow
def test_routes_through_the_inn_are_walked():
    world = world_with(level_meshes("fantasy_inn.glb"))
    reach = WalkMap(world, SPEC, inventory()["levels"]["fantasy_inn.glb"]["spawn"])
    assert np.ptp(reach.points[:, 2]) > 4  # It has found the cellar and the landing.
    assert len(failed_routes(world, SPEC, reach, 100)) <= 1


def test_a_map_that_is_aimed_first_fills_the_ellipse_of_the_short_ways_and_in_the_end_all():
    world, start, goal, length = world_with(room(4)), (-2, 0, 0), (2, 0, 0), 5.0
    aimed, whole = WalkMap(world, SPEC, start, explore=False), WalkMap(world, SPEC, start)
    aimed.aim(goal, length)
    next(share for share in aimed.explore() if aimed.covered)

    def ways(walk_map):
        return sum(np.linalg.norm(walk_map.points - end, axis=1) for end in (start, goal))

    assert aimed.covered == length and ways(aimed).max() <= length + 2 * aimed.cell
    assert (ways(aimed) < 0.99 * length).sum() == (ways(whole) < 0.99 * length).sum()
    list(aimed.explore())
    assert aimed.area == approx(whole.area, rel=0.01)
