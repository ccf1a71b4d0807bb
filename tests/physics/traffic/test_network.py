"""From centre lines to lanes, turns and junctions."""

from math import asin, degrees, radians

import numpy as np
import pytest
from pytest import approx

from support.roads import MAPS, centre_line, circle, crossroads, map_roads, roundabout
from wheelcaster.physics.traffic.network import AMBER, GREEN, RED, Network, RoadError, SignalCycle


def ways_through(network):
    """Each pair of a place where cars come in and one that they can leave by, to the nearest 10 m."""
    edges, found = network.edges, set()
    for first in set(range(len(edges))) - {each for edge in edges for each in edge.successors}:
        waiting, seen = [first], set()
        while waiting:
            seen.add(index := waiting.pop())
            waiting += set(edges[index].successors) - seen
            if not edges[index].successors:
                ends = (edges[first].points[0], edges[index].points[-1])
                found.add(tuple(round(value, -1) for end in ends for value in end[:2].tolist()))
    return found


def greatest_steering(points, wheelbase):
    """It tows a rear axle along, and measures the angle between the body and the front's way."""
    way = points[1, :2] - points[0, :2]
    rear, greatest = points[0, :2] - way / np.linalg.norm(way) * wheelbase, 0.0
    for before, front in zip(points[:-1, :2], points[1:, :2], strict=True):
        body, way = (each / np.linalg.norm(each) for each in (front - rear, front - before))
        rear, greatest = (
            front - body * wheelbase,
            max(greatest, abs(asin(body[0] * way[1] - body[1] * way[0]))),
        )
    return degrees(greatest)


@pytest.mark.parametrize(
    ("other", "approaches", "ways"),
    [
        ([(0, -80), (0, 80)], [4], 12),
        ([(0, -80), (0, -0.5)], [3], 6),
        ([(0, -80), (0, -3.5)], [3], 6),
        ([(0, -80), (0, 0.5)], [3], 6),
        ([(0, -80, 5), (0, 80, 5)], [], 4),
        ([(-80, 8), (80, 8)], [], 4),
        ([(-80, 0), (80, 0)], [], 2),
    ],
    ids=["crossing", "just short", "to the kerb", "just past", "above", "beside", "drawn twice"],
)
def test_roads_meet_where_they_cross_or_nearly_touch_on_one_level(other, approaches, ways):
    network = Network([centre_line((-80, 0), (80, 0)), centre_line(*other)])
    assert [len(junction.approaches) for junction in network.junctions] == approaches
    assert sum(edge.is_turn for edge in network.edges) == (ways if approaches else 0)
    assert len(ways_through(network)) == ways


def test_a_dual_carriageway_crosses_in_one_junction_with_only_the_legal_turns():
    one_way = {"backward_lanes": 0}
    roads = [centre_line((-80, -6), (80, -6), **one_way), centre_line((80, 6), (-80, 6), **one_way)]
    network = Network([*roads, centre_line((0, -80), (0, 80))])
    (junction,) = network.junctions
    assert len(junction.approaches) == 4 and junction.phases == 2
    ways = ways_through(network)
    assert len(ways) == 12 and (-80, -10, -80, 10) not in ways


@pytest.mark.parametrize("name", [*MAPS, "skew", "hairpin", "small ring"])
def test_a_lorry_and_a_car_can_steer_every_turn(name):
    made = {
        "skew": [centre_line((-90, 0), (90, 0)), centre_line((-60, -60), (60, 60))],
        "hairpin": [centre_line((-90, 0), (0, 0), (-50, 70))],
        "small ring": roundabout(7),
    }
    network = Network(made[name]) if name in made else Network(*map_roads(name))
    for edge in network.edges:
        assert greatest_steering(edge.points, 4.5) < 41 and greatest_steering(edge.points, 2.76) < 35
        for following in edge.successors:
            assert network.edges[following].points[0, :2] == approx(edge.points[-1, :2], abs=0.01)
    assert any(edge.is_turn for edge in network.edges)


@pytest.mark.parametrize("pieces", [1, 4])
def test_a_one_way_ring_is_a_roundabout_that_its_arms_give_way_to(pieces):
    ring, *arms = roundabout(14)
    corners = np.vstack([circle(14), circle(14)[:1]])
    parts = [centre_line(*corners[i * 10 : i * 10 + 11], backward_lanes=0) for i in range(4)]
    network = Network([*arms, *([ring] if pieces == 1 else parts)])
    assert len(network.junctions) == 4
    for junction in network.junctions:
        assert {(each.road < 4, each.gives_way) for each in junction.approaches} == {
            (True, True),
            (False, False),
        }


def test_the_lower_priority_and_the_stem_of_a_tee_give_way():
    major, minor = crossroads()
    for roads in ([major._replace(priority=1), minor], [major, centre_line((0, -80), (0, 0))]):
        (junction,) = Network(roads).junctions
        assert all(each.gives_way == (each.road == 1) for each in junction.approaches)


@pytest.mark.parametrize("left_hand", [False, True])
def test_lanes_keep_to_the_driving_side_and_stop_lines_lie_across_them(left_hand):
    network = Network(crossroads(forward_lanes=2, backward_lanes=2, lane_width=3), left_hand)
    eastward = [e for e in network.edges if not e.is_turn and e.points[-1, 0] > e.points[0, 0] + 9]
    side = 1 if left_hand else -1
    assert sorted(side * edge.points[0, 1] for edge in eastward) == approx([1.5, 1.5, 4.5, 4.5])
    (line,) = (each.line for each in network.junctions[0].approaches if abs(each.heading) < radians(1))
    assert (line.left[1], line.right[1]) == approx((6, 0) if left_hand else (0, -6), abs=1e-6)


@pytest.mark.parametrize(
    ("road", "message"),
    [
        (centre_line((0, 50), (90, 50), forward_lanes=0, backward_lanes=0), "has no lanes at X 0 m, Y 50 m"),
        (centre_line((7, 50, 0), (7, 50, 9)), "has no length, seen from above, at X 7 m"),
        (centre_line((0, 50), (1e6, 50)), "past the limit of 200 km"),
        (centre_line((0, 50), (np.nan, 50)), "not a finite number"),
    ],
)
def test_a_bad_road_is_named_with_the_place(road, message):
    with pytest.raises(RoadError, match=message) as caught:
        Network([centre_line((0, 0), (90, 0)), road])
    assert caught.value.road == 1


def test_one_way_roads_that_meet_head_on_are_a_dead_end():
    with pytest.raises(RoadError, match="dead end with no way out at X 50 m, Y 20 m"):
        Network([centre_line((x, 20), (50, 20), backward_lanes=0) for x in (0, 100)])


def test_a_lane_that_meets_only_roads_that_lead_in_is_left_out_with_all_that_leads_only_there():
    feeders = [centre_line((90, y), (0, 0), backward_lanes=0) for y in (-90, 90)]
    network = Network(
        [centre_line((-90, 0), (-50, 0), lane_width=3), centre_line((-50, 0), (0, 0)), *feeders]
    )
    assert ways_through(network) == {(90, -90, -90, 0), (90, 90, -90, 0)}
    ((road, point, is_closed),) = network.dead_ends
    assert (road, *point, is_closed) == approx((1, 0, 0, 0, False))


@pytest.mark.parametrize(
    ("tip", "ends", "is_open"),
    [(40, "AUTO", False), (140, "AUTO", True), (40, "OPEN", True), (140, "CLOSED", False)],
)
def test_a_free_end_is_a_way_out_only_at_the_edge_unless_the_road_says_otherwise(tip, ends, is_open):
    network = Network([*crossroads(200), centre_line((60, 0), (60, tip), ends=ends)], left_hand=True)
    assert any(way[2:] == (60, tip) for way in ways_through(network)) == is_open
    assert [tuple(each.point.round()) for each in network.dead_ends] == [(60, tip, 0)] * (not is_open)
    assert len(network.junctions) == 2 and len(network.kerbs) == 12


@pytest.mark.parametrize("backward_lanes", [0, 1])
def test_a_lone_road_that_curls_inward_keeps_both_its_ends(backward_lanes):
    hook = [(-200, -200), (200, -200), (200, 200), (-200, 200), (-200, 0), (0, 0)]
    network = Network([centre_line(*hook, backward_lanes=backward_lanes)])
    assert len(ways_through(network)) == 1 + backward_lanes and not network.dead_ends


def test_signals_give_each_phase_its_green_and_amber_with_all_red_between():
    cycle = SignalCycle(2)
    shown = [tuple(cycle.advance(float(second > 0), 10, 3, 2)) for second in range(31)]
    first = [(GREEN, RED)] * 10 + [(AMBER, RED)] * 3 + [(RED, RED)] * 2
    assert shown == [*first, *(each[::-1] for each in first), (GREEN, RED)]
