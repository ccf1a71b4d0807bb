"""Following, giving way, entering and stopping."""

from math import cos, pi, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, moved, world_of
from support.traffic import SEDAN, TRUCK, VAN, Run, filled, lane, lanes_of, ring
from wheelcaster.physics.traffic import Car, Driver, LaneError, StopLine, spread_cars
from wheelcaster.physics.traffic.lanes import BEND_GRIP

MIXED = (SEDAN, VAN, TRUCK)


def crossroads(reach=150):
    ends = [(-reach, -1.8), (reach, -1.8)]
    turns = [(cos(turn * pi / 2), sin(turn * pi / 2)) for turn in range(4)]
    return [lane(*((c * x - s * y, s * x + c * y) for x, y in ends)) for c, s in turns]


def eight(size=60):
    angles = np.linspace(0, 2 * pi, 120, endpoint=False)
    return lane(*zip(size * np.sin(angles), size * np.sin(2 * angles) / 2, strict=True), closed=True)


@pytest.mark.slow
def test_mixed_speeds_on_a_ring_never_touch_or_brake_hard_in_five_minutes():
    lanes = lanes_of(ring(80), models=MIXED)
    cars = filled(lanes, 20, MIXED, speeds=(5, 25))
    run = Run(lanes, cars).go(300)
    assert run.hardest < 4
    assert run.flow.speeds == approx(min(car.driver.speed for car in cars), rel=0.02)


def test_a_follower_settles_at_the_gap_that_the_model_asks_for():
    lanes = lanes_of(lane((0, 0), (1900, 0)))
    run = Run(lanes, [Car(SEDAN, 0, 90, Driver(10)), Car(SEDAN, 0, 10, Driver(20, headway=1.5))]).go(60)
    gap = -np.diff(run.flow.places[1])[0] - SEDAN.length
    assert gap == approx(lanes.gauge.gap + 10 * 1.5 * sqrt(SEDAN.length / 4.5), rel=0.01)


def test_drivers_slow_for_a_bend():
    run = Run(lanes_of(ring(15)), [Car(SEDAN, 0, 0, Driver(30))]).go(10)
    assert run.flow.speeds[0] ** 2 / 15 == approx(BEND_GRIP, rel=0.05)


def test_four_cars_that_reach_a_crossing_at_once_are_all_through_in_20_seconds():
    run = Run(lanes_of(*crossroads(400)), [Car(SEDAN, index, 350, Driver(12)) for index in range(4)]).go(20)
    assert (run.flow.places[1] > 410).all() and run.hardest < 4


@pytest.mark.parametrize("degrees", [8, 30, 60, 90])
def test_two_cars_that_reach_a_merge_at_once_both_go_on_along_the_one_lane(degrees):
    side = (-100 * cos(degrees * pi / 180), 100 * sin(degrees * pi / 180))
    lanes = lanes_of(lane((-100, 0), (900, 0)), lane(side, (0, 0)))
    run = Run(lanes, [Car(SEDAN, index, 40, Driver(12)) for index in range(2)]).go(20)
    x, y = run.fronts().T
    assert (x > 30).all() and y == approx(0, abs=1e-3) and run.hardest < 4


NETWORKS = {
    "crossroads": lambda: crossroads(100),
    "a figure of eight": lambda: [eight()],
    "two rings that cross": lambda: [ring(40), ring(40, (45, 0), start=2.17)],
    "a grid": lambda: [
        lane(*ends[:: 1 if offset % 60 else -1])
        for offset in (-30, 0, 30)
        for ends in ([(-90, offset), (90, offset)], [(offset, -90), (offset, 90)])
    ],
    "lanes that merge and part": lambda: [
        lane((-150, 0), (150, 0)),
        lane((-150, 40), (-50, 0), (50, 0), (150, 40)),
        lane((-60, -90), (0, 0)),
    ],
    "a lane that starts on another": lambda: [lane((-150, 0), (150, 0)), lane((0, 0), (60, 5), (150, 60))],
    "a ramp onto a ring": lambda: [ring(60), lane((60, -90), (60, 0))],
    "a loop of two curves": lambda: [
        lane((0, 0), (100, 0), (100, 60), (50, 60)),
        lane((50, 60), (-50, 60), (-50, 0), (0, 0)),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("network", NETWORKS)
def test_dense_traffic_keeps_moving_untouched(network):
    lanes = lanes_of(*NETWORKS[network](), models=MIXED)
    run = Run(lanes, filled(lanes, round(lanes.lengths.sum() / 22), MIXED)).go(40)
    before = run.driven.copy()
    run.go(50)
    assert run.hardest < 4
    assert np.median(run.driven - before) > 40 and (run.driven > 10).all()


@pytest.mark.slow
def test_a_lane_that_is_full_still_moves():
    lanes = lanes_of(eight(40))
    cars = filled(lanes, 1000)
    assert len(cars) > 0.5 * lanes.lengths[0] / SEDAN.length
    assert (Run(lanes, cars).go(60).driven > 20).all()


def test_cars_leave_an_open_lane_at_speed_and_come_back_at_its_start():
    lanes = lanes_of(lane((0, 0), (200, 0)))
    run = Run(lanes, filled(lanes, 9, speeds=(12, 12))).go(5)  # They start unevenly spaced.
    for _ in range(60):
        flow = run.go(1).flow
        assert (flow.speeds[flow.shown] > 9).all() and flow.shown.sum() >= 7
    assert (run.entries >= 3).all()


@pytest.mark.parametrize("closed", [False, True])
def test_cars_that_start_in_each_other_are_moved_apart(closed):
    lanes = lanes_of(ring(12) if closed else lane((0, 0), (60, 0)))
    cars = spread_cars(lanes, [Car(SEDAN, 0, place) for place in (2, 8, 8, 9, 74 if closed else 55)])
    assert (Run(lanes, cars).go(15).driven > 5).all()


def test_a_closed_lane_that_is_too_short_for_its_cars_is_refused():
    with pytest.raises(LaneError, match=r"has 20 cars on it, and holds 1[23]"):
        spread_cars(lanes_of(ring(12)), [Car(SEDAN, 0, 0)] * 20)


def test_a_stop_line_holds_a_queue_and_lets_it_go():
    lanes = lanes_of(lane((0, 0), (600, 0)), lane((600, 4), (0, 4)))
    cars = [Car(SEDAN, 0, place, Driver(12)) for place in (195, 150, 120, 90)] + [Car(SEDAN, 1, 300)]
    run = Run(lanes, cars, [StopLine((200, 2, 0), (200, -2, 0))])
    run.flow.stops = np.array([True])
    too_near, *queue, oncoming = run.go(25).flow.places[1] + SEDAN.overhang
    assert too_near > 400 and oncoming > 500 and 198 < queue[0] < 200 and run.hardest < 4
    assert -np.diff(queue) == approx(SEDAN.length + lanes.gauge.gap, abs=0.3)
    run.flow.stops = np.array([False])
    assert (run.go(15).flow.places[1][1:4] > 230).all()


def test_a_car_at_a_red_light_does_not_hold_up_the_crossing_lane():
    lanes = lanes_of(lane((-200, 0), (200, 0)), lane((0, -200), (0, 200)))
    run = Run(lanes, [Car(SEDAN, 0, 160), Car(SEDAN, 1, 100)], [StopLine((-6, 2, 0), (-6, -2, 0))])
    run.flow.stops = np.array([True])
    assert run.go(15).driven[1] == approx(15 * 12, rel=0.01) and run.flow.speeds[0] < 0.1


def test_lanes_at_two_heights_do_not_give_way():
    world = world_of(floor(900), box((-3, -200, 5.5), (3, 200, 6)))
    lanes = lanes_of(lane((-200, 0), (200, 0)), lane((0, -200, 6), (0, 200, 6)), world=world)
    flow = Run(lanes, [Car(SEDAN, index, 150) for index in range(2)]).flow
    for _ in range(200):
        flow.advance(1 / 24, [])
        assert flow.speeds == approx(12)


def test_a_lane_over_nothing_is_refused_with_the_place():
    world = world_of(floor(100), moved(floor(100), (120, 0, 0)))
    with pytest.raises(LaneError, match=r"no ground under it at X 5. m") as caught:
        lanes_of(lane((-40, 9), (40, 9)), lane((0, 0), (150, 0)), world=world)
    assert caught.value.lane == 1
