"""A map offers the jumps that the parabola allows, and the controller makes each one."""

from math import atan, dist, sqrt

import numpy as np
import pytest
from pytest import approx

from support.assets import level_meshes
from support.buildings import block, ramp, turned, world_with
from support.geometry import box, joined
from wheelcaster.physics import Character, CharacterSpec, Mark, Simulation, WalkMap
from wheelcaster.physics.navigation import unreached
from wheelcaster.physics.navigation.jumps import Jumper

GRAVITY, JUMP, RUN = 25, 7, 4.17
HIGH = JUMP**2 / (2 * GRAVITY)


def player(**settings):
    return CharacterSpec(radius=0.3, height=1, jump_speed=JUMP, **settings)


def level(parts, heading=0.0):
    world = world_with(parts, heading)
    world.gravity = (0, 0, -GRAVITY)
    return world


def two_platforms(gap, rise, heading=0.0):
    far = block("Far", (gap, -0.6, rise - 0.3), (gap + 1.2, 0.6, rise))
    return level([block("Near", (-2, -0.6, -0.3), (0, 0.6, 0)), far], heading)


def follow(world, spec, reach, goal):
    """Takes the route as a rig does, at another rate than the map's, and gives where it ends."""
    route, sim = reach.route(reach.start, goal), Simulation(world)
    ends = [
        (point, speed)
        for jump in reach.jumps_on(route)
        for point, speed in ((jump.takeoff, RUN), (jump.landing, 0))
    ]
    body = sim.add(Character(world, spec, reach.start))
    sim.follow(body, route, 2.5, [Mark("", point, jump=speed) for point, speed in ends])
    while (
        sim.time < 30
        and body.position[2] > -9
        and not (body.grounded and dist(body.position, route[-1]) < 0.1)
    ):
        sim.step(1 / 120)
    return body.position


@pytest.mark.parametrize(
    ("settings", "rise", "heading"),
    [
        ({}, 0, 0.4),
        ({"air_jumps": 1, "acceleration": 15, "air_control": 0}, 0.8, 2.0),
        ({"coyote_time": 0.15}, -1, 0),
    ],
)
def test_a_gap_with_a_tenth_to_spare_is_jumped_and_one_too_far_is_named(settings, rise, heading):
    spec, count = player(**settings), 1 + settings.get("air_jumps", 0)
    late = spec.coyote_time
    sunk = GRAVITY * late**2 / 2
    flight = late + count * (JUMP + sqrt(JUMP**2 - 2 * GRAVITY * (rise + sunk) / count)) / GRAVITY
    widest = RUN * flight + 2 * spec.radius * sqrt(0.5)  # The round foot holds until it is 45° past an edge.
    for share in (0.9, 1.05):
        world, goal = two_platforms(share * widest, rise, heading), (share * widest + 0.6, 0, rise)
        reach = WalkMap(world, spec, turned((-1, 0, 0), heading), jump_run_speed=RUN)
        assert reach.reaches(goal := turned(goal, heading)) == (share < 1)
        if share < 1:
            assert follow(world, spec, reach, goal) == approx(goal, abs=0.1)
            assert (reach.past_a_jump == (turned(reach.points, -heading)[:, 0] > 1)).all()
        else:
            assert [miss.gap for miss in reach.near_misses] == [approx(share * widest, abs=0.06)]


@pytest.mark.parametrize(("share", "air_jumps"), [(0.95, 0), (0.95, 1), (1.15, 1)])
def test_a_shelf_overhead_is_reached_round_its_edge_if_it_is_low_enough(share, air_jumps):
    top, spec = share * HIGH * (1 + air_jumps), player(air_jumps=air_jumps)
    world = level([block("Floor", (-2, -1, -1), (2, 1, 0)), block("Shelf", (0, -1, top - 0.1), (2, 1, top))])
    reach = WalkMap(world, spec, (-1.5, 0, 0), jump_run_speed=RUN)
    assert reach.reaches((1, 0, top)) == (share < 1)
    assert share > 1 or follow(world, spec, reach, (1, 0, top)) == approx((1, 0, top), abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(("height", "clears"), [(1.6, True), (2.2, False)])
def test_a_fence_takes_both_jumps(height, clears):
    world = level([block("Floor", (-2, -1, -1), (2, 1, 0)), block("Fence", (0, -9, 0), (0.02, 9, height))])
    assert WalkMap(world, player(air_jumps=1), (-1, 0, 0), jump_run_speed=RUN).reaches((1, 0, 0)) == clears


@pytest.mark.parametrize("rise", [0.6, -0.6])
def test_the_height_of_a_jump_is_no_step_or_drop_of_the_route(rise):
    far = block("Far", (0.5, -0.6, rise - 0.3), (2.5, 0.6, rise))
    mat = block("Mat", (1.6, -0.6, rise), (2.5, 0.6, rise + 0.05))
    world = level([block("Near", (-2, -0.6, -0.3), (-0.5, 0.6, 0)), far, mat])
    reach = WalkMap(world, player(), (-1.5, 0, 0), jump_run_speed=RUN)
    found = reach.hardest(reach.route(reach.start, (2.1, 0, rise + 0.05)))
    assert [(each.kind.name, each.size) for each in found] == [("STEP", approx(0.05, abs=1e-3))]


def test_a_run_up_may_end_with_less_than_the_shortest_step_left():
    reach = WalkMap(two_platforms(2, 0), player(), (-0.1, 0, 0), jump_run_speed=RUN)
    _, arc = reach._jumper._fly(0, (-0.1 + 0.0009 * RUN, 0, 0), (2.2, 0, 0))  # noqa: SLF001
    assert arc[-1] == approx((2.2, 0, 0), abs=0.15)


def test_without_ways_back_the_same_floor_is_reached_by_fewer_jumps():
    stones = [block("Stone", (2 * x, -0.5, -0.3), (2 * x + 1, 0.5, 0)) for x in range(3)]
    both, onward = (WalkMap(level(stones), player(), (0.5, 0, 0), explore=False) for _ in range(2))
    for reach in (both, onward):
        reach.allow_jumps(RUN, ways_back=reach is both)
        list(reach.explore())
        assert reach.reaches((4.5, 0, 0)) and len(reach.jumps_needed) == 2
    assert (len(both.jumps), len(onward.jumps)) == (4, 2)


def test_no_jump_is_tried_onto_floor_with_no_headroom(monkeypatch):
    monkeypatch.setattr(Jumper, "_fly", lambda *_: pytest.fail("It jumped"))
    parts = [block("Floor", (-2, -1, -1), (2, 1, 0)), block("Duct", (0, -2, 0.8), (3, 2, 3))]
    assert not WalkMap(level(parts), player(), (-1, 0, 0), jump_run_speed=RUN).reaches((1, 0, 0))


def test_a_second_survey_looks_again_only_near_what_was_jumped_to(monkeypatch):
    floors = [block("Floor", (x, -1, -1), (x + 2, 1, 0)) for x in (-8, 0, 3)]
    reach = WalkMap(level([*floors, block("Wall", (5, -1, -1), (7, 1, 1.5))]), player(), (1, 0, 0))
    places, find = [], unreached.find_blockage
    monkeypatch.setattr(unreached, "find_blockage", lambda *args: places.append(args[2]) or find(*args))
    list(reach.unreached())
    reach.allow_jumps(RUN)
    list(reach.explore())
    list(reach.unreached())
    assert reach.reaches((4, 0, 0))
    assert (sum(x < 0 for x, _, _ in places), sum(x > 5 for x, _, _ in places)) == (1, 2)


def test_a_jump_between_facing_sides_keeps_off_their_corners():
    jump = WalkMap(two_platforms(1.5, 0), player(), (-1, 0, 0), jump_run_speed=RUN).jumps_needed[0]
    assert np.abs(jump.arc[:, 1]).max() < 0.3


def test_a_point_in_the_air_counts_if_the_head_gets_to_it():
    reach = WalkMap(two_platforms(1, 0), player(), (-1, 0, 0), jump_run_speed=RUN)
    assert [reach.reaches((-1, 0, share * HIGH + 1)) for share in (0.7, 1.05)] == [True, False]
    assert reach.reaches((0.5, 0, 1)) and not reach.reaches((0.5, 5, 1))


@pytest.mark.slow
def test_a_real_level_is_crossed_by_the_jumps_that_its_map_offers():
    world, spec = level(level_meshes("kenney_platformer.glb")), player(air_jumps=1)
    reach = WalkMap(world, spec, (0, 0, 0.6), jump_run_speed=RUN)
    under = {hit.collider.name for point in reach.points[::4] if (hit := world.closest_point(point, 0.2))}
    # That brick is 2.7 m above the floor under it, and 5 m from any that is higher.
    assert {each.name for each in world.colliders} - under - {"flag"} == {"brick3"}
    for goal in ((-22, 4.7, 2.06), (0.8, 6.8, 3.5), (-6.7, 2, 4.22)):
        assert follow(world, spec, reach, goal) == approx(goal, abs=0.15)


def test_a_wheelchair_takes_the_ramp_down_and_the_report_has_its_slope_and_door():
    spec = CharacterSpec(radius=0.35, height=1.3, slope_limit=atan(1 / 12), step_height=0.015, max_drop=0.015)
    parts = [
        *ramp(-atan(1 / 14), 1.4),
        block("Terrace", (2, -2, -1), (4, 2, 0)),
        block("Road", (2, -12, -1), (4, -2, -0.1)),
        block("Sill", (2.5, 0, 0), (3.5, 1, 0.01)),
        ("Gate", *joined(box((-2, -3.6, -1), (-0.45, -3.5, 2)), box((0.45, -3.6, -1), (4, -3.5, 2)))),
    ]
    reach = WalkMap(world_with(parts), spec, (3, 0.5, 0.01), distance=7)
    assert not reach.past_a_drop.any()
    found = {each.kind.name: each.size for each in reach.hardest(reach.route(reach.start, (0, -4.5, -0.1)))}
    assert found == approx({"GAP": 0.9, "SLOPE": atan(1 / 14), "DROP": 0.01}, abs=2e-3)
    route = reach.route(reach.start, (3, -2.6, -0.1))
    assert route[:, 0].min() < 2 and np.diff(route[:, 2]).min() > -0.02


@pytest.mark.slow
def test_in_a_real_office_no_route_has_a_step_and_its_doors_are_measured():
    spec = CharacterSpec(radius=0.35, height=1.3, slope_limit=atan(1 / 12), step_height=0.015, max_drop=0.015)
    meshes = level_meshes("osrf_office.obj")
    low, high = meshes[0][1].min(axis=0), meshes[0][1].max(axis=0)
    world = world_with([*meshes, block("Floor", (*low[:2], low[2] - 1), (*high[:2], low[2]))])
    rng = np.random.default_rng(1)
    places = ((*rng.uniform(0.7 * low + 0.3 * high, 0.3 * low + 0.7 * high)[:2], low[2]) for _ in range(99))
    start = next(each for each in places if not world.closest_point(np.add(each, (0, 0, 1)), 0.9))
    reach = WalkMap(world, spec, start, distance=9)
    for goal in rng.choice(reach.points, 4):
        route = reach.route(start, goal)
        found = {each.kind.name: each for each in reach.hardest(route)}
        assert np.ptp(route[:, 2]) <= 0.015 and all(
            found[k].size <= 0.015 for k in found.keys() & {"STEP", "DROP"}
        )
        if gap := found.get("GAP"):
            assert 2 * world.closest_point((*gap.point[:2], low[2] + 1)).distance == approx(
                gap.size, abs=0.02
            )
            assert gap.size >= 0.7
