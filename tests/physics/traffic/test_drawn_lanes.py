"""Lanes that are drawn one by one fork and join."""

from math import pi

import numpy as np
import pytest

from support.traffic import SEDAN, TRUCK, VAN, Run, filled, lane, lanes_of, ring
from wheelcaster.physics.traffic import Car, Driver, StopLine

COARSE = 0.25  # s; a tick as long as the time between two decisions


def arc(center, radius, first, last):
    angles = np.radians(np.linspace(first, last, round(abs(last - first) / 5) + 1))
    return [(center[0] + radius * np.cos(a), center[1] + radius * np.sin(a)) for a in angles]


def turned(points, quarters):
    return [
        ((complex(*point) * 1j**quarters).real, (complex(*point) * 1j**quarters).imag) for point in points
    ]


def places(points):
    return {tuple(np.rint(np.divide(point, 20)) * 20) for point in points}


@pytest.mark.parametrize("radius", [10, 20, 35])
def test_a_lane_that_ends_on_a_closed_one_gives_way_and_never_fills_it(radius):
    lanes = lanes_of(ring(radius), lane((radius + 30, -90), (radius, 0)))
    first = round(0.3 * radius)
    cars = [Car(SEDAN, 0, 20 * i) for i in range(first)] + [Car(SEDAN, 1, 6 + 7 * i) for i in range(11)]
    run = Run(lanes, cars, tick=COARSE).go(60)
    on_ring = np.hypot(*run.fronts().T) < radius + 0.1
    assert (
        first < on_ring.sum() < 0.6 * 2 * pi * radius / (SEDAN.length + lanes.gauge.gap)
        and run.flow.speeds[on_ring].min() > 1
        and run.hardest < 4
    )


@pytest.mark.slow
def test_four_routes_that_each_take_the_third_exit_make_one_roundabout_that_flows():
    way = [(100, 2), (22, 2), *arc((0, 0), 14, 30, 240), (-2, -22), (-2, -100)]
    lanes = lanes_of(*(lane(*turned(way, quarters)) for quarters in range(4)))
    run = Run(lanes, filled(lanes, 28), tick=COARSE).go(120)
    assert len(run.driven) == 28 and len(run.vanished) > 32 and run.longest_stand.max() < 45
    assert places(run.appeared) == places(run.vanished) == {(100, 0), (0, 100), (-100, 0), (0, -100)}


def test_cars_leave_a_ring_by_lanes_that_start_on_it_and_come_back_only_at_the_edge():
    exits = [lane(*turned([(20, 0), (26, 20), (40, 60)], quarters)) for quarters in (0, 2)]
    lanes = lanes_of(ring(20), *exits, lane((60, 40), (20, 26), (0, 20)))
    run = Run(lanes, [Car(SEDAN, 0, 15 * i) for i in range(8)], tick=COARSE).go(70)
    assert places(run.vanished) == {(40, 60), (-40, -60)} and places(run.appeared) == {(60, 40)}


def test_three_routes_that_share_an_approach_are_all_taken():
    ends = [[*arc((0, 12), 12, -90, 0), (12, 60)], [(60, 0)], [*arc((0, -12), 12, 90, 0), (12, -60)]]
    lanes = lanes_of(*(lane((-80, 0), *end) for end in ends))
    run = Run(lanes, filled(lanes, 10), tick=COARSE).go(70)
    assert places(run.vanished) == {(20, 60), (60, 0), (20, -60)} and places(run.appeared) == {(-80, 0)}


def test_green_flows_where_the_turning_lanes_begin_just_before_the_stop_lines():
    turns = [[(-9, -2), *arc((-8, -8), 6, 85, 0), (-2, -60)], [(-9, -2), *arc((-8, 8), 10, -85, 0), (2, 60)]]
    lines = [lane(*turned(way, quarters)) for quarters in range(4) for way in ([(-80, -2), (80, -2)], *turns)]
    stop_lines = [StopLine(*((*end, 0) for end in turned([(-8, 0), (-8, -4)], q))) for q in range(4)]
    lanes = lanes_of(*lines)
    run = Run(lanes, filled(lanes, 30), stop_lines, tick=COARSE)
    for green in (0, 1, 0):
        run.flow.stops = np.arange(4) % 2 != green
        waiting = (np.abs(run.fronts()[:, 1 - green]) < 3) & (run.flow.places[1] > 0) & run.flow.shown
        before = run.driven.copy()
        assert ((run.go(25).driven - before)[waiting] > 30).sum() >= 6
    assert run.longest_stand.max() < 60


def test_a_slip_road_gives_way_to_a_motorway_with_1200_cars_an_hour():
    lanes = lanes_of(lane((-900, 0), (780, 0)), lane((-400, -50), (0, 0)))
    motorway = np.cumsum(np.tile((70, 84, 100, 82), 5)) - 40  # 84 m apart on average, at 28 m/s
    cars = [Car(SEDAN, 0, place, Driver(28)) for place in motorway]
    run = Run(lanes, cars + [Car(SEDAN, 1, 10 + 130 * i, Driver(26)) for i in range(3)], tick=COARSE)
    slowest = []
    run.go(
        25,
        lambda run: slowest.append(
            run.flow.speeds[:20][run.flow.shown[:20] & (run.fronts()[:20, 1] > -0.1)].min()
        ),
    )
    assert min(slowest) > 0.8 * 28 and (run.fronts()[20:, 0] > 20).any()


def test_two_lorries_and_vans_take_every_way_of_a_fork_untouched():
    lanes = lanes_of(
        lane((-80, 0), (0, 0)),
        lane((0, 0), (80, 0)),
        lane(*arc((0, 8), 8, -90, 0), (8, 80)),
        models=(VAN, TRUCK),
    )
    run = Run(lanes, filled(lanes, 8, (VAN, TRUCK)), tick=COARSE).go(50)
    assert places(run.vanished) == {(80, 0), (0, 80)} and run.steering < 40 * pi / 180
