"""Traffic on roads: junctions, lane changes, bus stops and what stands in the way."""

from dataclasses import replace
from math import radians

import numpy as np
import pytest
from pytest import approx

from support.geometry import box, floor, world_of
from support.junction_trials import TRIALS, run_trial
from support.roads import MAPS, centre_line, crossroads, grid, map_roads, roundabout
from support.traffic import SEDAN, TICK, TRUCK, VAN, Run, filled, lane, lanes_of
from wheelcaster.physics import Simulation
from wheelcaster.physics.traffic import BusStop, Car, Driver, Network, ObstacleBox, Traffic, settle_cars

TOWN = (SEDAN, SEDAN, SEDAN, VAN, TRUCK)
COARSE = 0.25  # s; a tick as long as the time between two decisions


def roads_of(roads, left_hand=False, models=(SEDAN,), world=None):
    return lanes_of(network=Network(roads, left_hand), models=models, world=world)


def car_at(lanes, x, y, speed=12, model=SEDAN, seed=0):
    edge, arc_length = lanes.locate((x, y, 0), [i for i, e in enumerate(lanes.edges) if not e.is_turn])
    return Car(model, 0, arc_length, Driver(speed, seed=seed), edge=edge)


def turning(lanes, x, y, side, **settings):
    """A car whose seed takes it to that side at the next junction."""
    for seed in range(1, 99):
        car = car_at(lanes, x, y, seed=seed, **settings)
        if lanes.edges[Run(lanes, [car]).flow.routes.edges[0, 1]].side == side:
            return car
    raise AssertionError("no seed leads that way")


def parked(x, y, model=SEDAN):
    return ObstacleBox((x, y, 1), (1, 0), (model.length / 2, model.width / 2, 1), (0, 0, 0))


def avenue(length=600, **settings):
    return centre_line((0, 0), (length, 0), **{"forward_lanes": 2, "backward_lanes": 2, **settings})


def tracks(run, seconds):
    """For each tick and car: X, Y, the speed and the indicator."""
    rows = []
    run.go(seconds, lambda r: rows.append(np.column_stack([r.fronts(), r.flow.speeds, r.flow.indicators])))
    return np.array(rows)


@pytest.mark.slow
@pytest.mark.parametrize("metres_a_car", [70, 22])
@pytest.mark.parametrize("name", MAPS)
def test_a_real_map_flows_for_two_minutes_on_every_lane_and_only_its_edge_lets_cars_in_and_out(
    name, metres_a_car
):
    roads, left_hand = map_roads(name)
    lanes = roads_of(roads, left_hand, TOWN)
    run = Run(lanes, filled(lanes, round(lanes.lengths.sum() / metres_a_car), TOWN), tick=COARSE).go(120)
    assert run.used >= {index for index, edge in enumerate(lanes.edges) if not edge.is_turn}
    assert run.longest_stand.max() < 90 and np.median(run.driven) > 100 and run.hardest < 4
    points = np.concatenate([road.line.points[:, :2] for road in roads])
    tips = points[(points[:, None] == points).all(axis=2).sum(axis=1) == 1]
    tips = [
        tip for tip in tips if any((tip == road.line.points[[0, -1], :2]).all(axis=1).any() for road in roads)
    ]
    ends = np.array([*run.appeared, *run.vanished])
    assert len(ends) > 20 and np.linalg.norm(ends[:, None] - tips, axis=2).min(axis=1).max() < TRUCK.length


@pytest.mark.slow
@pytest.mark.parametrize(
    "roads",
    [grid(3, 3, block=45, stub=0), roundabout(7, 60), roundabout(20, 70, lanes=2)],
    ids=["a closed grid", "a small roundabout", "a roundabout of two lanes"],
)
def test_a_network_that_is_filled_to_the_last_place_never_locks(roads):
    lanes = roads_of(roads, models=TOWN)
    run = Run(lanes, filled(lanes, 500, TOWN), tick=COARSE).go(60)
    before = run.driven.copy()
    assert np.median(run.go(70).driven - before) > 30 and run.stood.max() < 90


# SUMO 1.29's figures, from `benchmarks/traffic_validation.py`. The roundabout's is with our measures.
@pytest.mark.slow
@pytest.mark.parametrize(("trial", "cars_an_hour"), [(0, 1635), (3, 2085), (4, 1329)])
def test_a_junction_passes_within_a_quarter_of_what_sumo_does(trial, cars_an_hour):
    run, passed = run_trial(list(TRIALS.values())[trial], 140)
    assert passed == approx(cars_an_hour, rel=0.25) and run.longest_stand.max() < 80


def test_a_driver_waits_before_a_junction_until_there_is_room_beyond_it():
    lanes = roads_of([centre_line((-100, 0), (100, 0), backward_lanes=0), centre_line((0, -100), (0, 100))])
    first = turning(lanes, -30, 0, side=0)
    queue = [car_at(lanes, x, 0, speed=0) for x in (15, 22)]
    run = Run(lanes, [first, turning(lanes, 2, -90, side=0), *queue], tick=COARSE)
    waiting, crossing = run.go(9).fronts()[:2]
    assert waiting[0] + SEDAN.overhang < -3.5 and crossing[1] > 0


def test_a_queue_leaves_a_green_light_at_1500_to_2000_cars_an_hour():
    network = Network([centre_line((-200, 0), (300, 0), backward_lanes=0), centre_line((0, -50), (0, 50))])
    lanes = lanes_of(network=network)
    cars = [turning(lanes, -20, 0, side=0, speed=13.9)] * 14
    cars = [replace(car, arc_length=car.arc_length - 6.6 * i) for i, car in enumerate(cars)]
    run = Run(lanes, cars, [each.line for each in network.junctions[0].approaches], tick=COARSE, stops=True)
    run.go(15).flow.stops = np.zeros(3, bool)
    passing = (tracks(run, 36)[..., 0] > -8).argmax(axis=0) * COARSE
    assert 1500 < 3600 / np.diff(passing[3:]).mean() < 2000


def test_a_car_that_has_been_let_go_does_not_hold_up_the_others_if_its_light_turns_red_at_once():
    network = Network(crossroads())
    lanes, approaches = lanes_of(network=network), network.junctions[0].approaches
    run = Run(
        lanes,
        [turning(lanes, -30, -2, side=0), turning(lanes, 2, -30, side=0)],
        [a.line for a in approaches],
        tick=COARSE,
        stops=True,
    )
    along_x = np.array([abs(np.cos(each.heading)) > 0.5 for each in approaches])
    for stops, seconds in ((along_x | True, 12), (~along_x, COARSE), (along_x, 8)):
        run.flow.stops = stops
        run.go(seconds)
    assert run.fronts()[0, 0] < -8 and run.fronts()[1, 1] > 15


@pytest.mark.parametrize("case", ["from a minor road", "across oncoming cars"])
def test_a_driver_who_gives_way_waits_for_a_gap_and_slows_nobody(case):
    major, minor = crossroads(250)
    lanes = roads_of([major._replace(priority=1), minor])
    stream = turning(lanes, 50, 2, side=0)
    stream = [replace(stream, arc_length=stream.arc_length - 27 * i) for i in range(6)]
    waiting = (
        turning(lanes, 2, -45, side=0) if case == "from a minor road" else turning(lanes, -45, -2, side=-1)
    )
    played = tracks(Run(lanes, [waiting, *stream], tick=COARSE), 24)
    assert played[:, 1:, 2] == approx(12, abs=0.01) and played[:, 0, 2].min() < 0.5
    assert (played[:, 0, 1] > 2).argmax() > (played[:, -1, 0] < 0).argmax() > 0


@pytest.mark.parametrize("side", [-1, 1])
def test_a_driver_signals_before_and_through_a_turn_and_not_after_it(side):
    lanes = roads_of(crossroads())
    x, y, _, indicators = tracks(Run(lanes, [turning(lanes, -90, -2, side)], tick=COARSE), 18)[:, 0].T
    assert y[-1] * side < -30 and (indicators[(x > -25) & (np.abs(y) < 7)] == side).all()
    assert not indicators[(x < -70) | (np.abs(y) > 12)].any()


def test_a_car_overtakes_a_slow_lorry_with_its_indicator_on_a_curve_that_it_can_steer_and_moves_back():
    lanes = roads_of([avenue()], models=(SEDAN, TRUCK))
    run = Run(lanes, [car_at(lanes, 10, -5, 13), car_at(lanes, 80, -5, 6, TRUCK)])
    car, lorry = tracks(run, 26).transpose(1, 2, 0)
    assert car[0, -1] > lorry[0, -1] + 50 and lorry[1] == approx(-5.25) and car[2].min() > 10
    assert (car[1].max(), car[1, -1]) == approx((-1.75, -5.25))
    sideways = np.diff(car[1])
    assert (car[3, 1:][np.abs(sideways) > 1e-3] == -np.sign(sideways[np.abs(sideways) > 1e-3])).all()
    assert (car[3] != 0).argmax() < (sideways > 1e-6).argmax() - 0.5 / TICK
    assert np.abs(np.diff(car[1], 2)).max() / TICK**2 < 2.5


def test_a_bus_dwells_at_its_stop_by_the_kerb_and_cars_go_round_it():
    lanes = roads_of([avenue()], models=(SEDAN, TRUCK))
    cars = [car_at(lanes, 70, -2, 10, TRUCK), *(car_at(lanes, x, -5) for x in (40, 10))]
    run = Run(lanes, cars, bus_stops=[BusStop((180, -8, 0), 10, [0])], tick=COARSE)
    x, y, speeds, _ = tracks(run, 34).transpose(2, 1, 0)
    standing = speeds[0] < 0.3
    assert standing.sum() * COARSE == approx(10, abs=1) and speeds[0, -1] > 3
    assert x[0, standing] + TRUCK.overhang == approx(180, abs=1) and y[0, standing] == approx(-5.25)
    assert (x[1:, standing][:, -1] > 190).all()


def test_cars_leave_a_lane_before_it_ends():
    lanes = roads_of([avenue(300), centre_line((300, 0), (700, 0))])
    run = Run(lanes, [car_at(lanes, 10 + 45 * i, -2 - 3 * (i % 2)) for i in range(5)], tick=COARSE)
    x, y, speeds, _ = tracks(run, 30).T
    assert (x[:, -1] > 320).all() and y[:, -1] == approx(-1.75) and speeds.min() > 6
    assert y[(x > 270) & (x < 280)] == approx(-5.25, abs=0.1)  # The lane by the kerb is the one that goes on.


@pytest.mark.slow
def test_drivers_change_to_the_lane_for_their_turn():
    lanes = roads_of([avenue(400), centre_line((300, -60), (300, 60))])
    turned_left = 0
    for seed in range(1, 7):
        x, y, _, _ = tracks(Run(lanes, [car_at(lanes, 160, -5, seed=seed)], tick=COARSE), 18)[:, 0].T
        turned_left += y.max() > 10
        assert y[(x > 280).argmax()] == approx(-1.75 if y.max() > 10 else -5.25)
    assert turned_left


def test_the_other_driving_side_gives_the_mirror_image():
    roads = [
        avenue(200),
        centre_line((90, -70), (110, 70)),
        centre_line((100, 0), (160, 80), backward_lanes=0),
    ]
    mirrored = [
        road._replace(line=road.line._replace(points=road.line.points * (1, -1, 1))) for road in roads
    ]
    right, left = (roads_of(*each, models=TOWN) for each in ((roads, False), (mirrored, True)))
    one, other = (tracks(Run(lanes, filled(lanes, 20, TOWN), tick=COARSE), 20) for lanes in (right, left))
    assert one == approx(other * (1, -1, 1, -1), abs=1e-6) and np.abs(one[..., 3]).max() == 1


@pytest.mark.parametrize("side", [-1, 1])
def test_a_lorry_turns_a_tight_corner_past_a_waiting_lorry_without_touching_it(side):
    network = Network(crossroads(lane_width=2.9))
    lanes, approaches = lanes_of(network=network, models=(SEDAN, TRUCK)), network.junctions[0].approaches
    cars = [turning(lanes, -60, -1, side, model=TRUCK), car_at(lanes, side, -30 * side, model=TRUCK)]
    stops = np.array([abs(np.sin(each.heading)) > 0.5 for each in approaches])
    run = Run(lanes, cars, [each.line for each in approaches], tick=0.1, stops=stops)
    lorry, waiting = run.go(16).fronts()
    assert (
        lorry[1] * side < -25
        and 8 < abs(waiting[1]) < 30
        and run.flow.speeds[1] < 0.1
        and run.steering < radians(41)
    )


@pytest.mark.parametrize(("model", "aside"), [(SEDAN, SEDAN.width + 0.25), (TRUCK, 2.6)])
def test_cars_pass_what_is_parked_just_clear_of_them(model, aside):
    mix = (SEDAN,) if model is SEDAN else (SEDAN, TRUCK)
    lanes = lanes_of(lane((0, 0), (300, 0)), models=mix)
    run = Run(
        lanes,
        [Car(each, 0, 50 - 35 * i) for i, each in enumerate(mix)],
        obstacles=[parked(90, aside, model)],
        tick=COARSE,
    )
    assert tracks(run, 10)[..., 2] == approx(12)


@pytest.mark.parametrize("thing", ["rig", "barrier", "house", "pole"])
@pytest.mark.parametrize("has_second_lane", [False, True])
def test_cars_stop_for_what_stands_in_their_lane_or_go_round_it_by_another(thing, has_second_lane):
    shapes = {
        "barrier": box((100, -3.2, 0), (100.3, -0.3, 0.8)),
        "house": box((100, -12, 0), (112, -0.2, 7)),
        "pole": box((100, -2.4, 0), (100.1, -2.3, 3)),
    }
    world = world_of(floor(2000), *([shapes[thing]] if thing in shapes else []))
    road = (
        avenue(backward_lanes=0)
        if has_second_lane
        else centre_line((0, -1.75), (600, -1.75), backward_lanes=0)
    )
    lanes = roads_of([road], world=world)
    rigs = [parked(100 + SEDAN.length / 2, -1.75)] * (thing == "rig")
    run = Run(lanes, [car_at(lanes, x, -2) for x in (85, 60, 10)], obstacles=rigs, tick=COARSE)
    x, y, _, _ = tracks(run, 22).T
    abreast = (x + SEDAN.overhang > 100) & (x < 104)
    assert (y[abreast] > 0.8).all() and ((x[:, -1] > 120) == has_second_lane).all() and x[0, -1] > 95


def test_a_kerb_a_slope_and_a_high_bridge_stop_nobody_and_a_low_one_only_lorries():
    world = world_of(
        floor(2000),
        box((50, -9, 0), (52, 9, 0.15)),
        box((80, -9, 4), (90, 9, 5)),
        box((120, -9, 2.8), (130, 9, 4)),
    )
    lanes = lanes_of(lane((0, 0), (400, 0)), world=world, models=(SEDAN, TRUCK))
    car, lorry = Run(lanes, [Car(SEDAN, 0, 40), Car(TRUCK, 0, 10)], tick=COARSE).go(20).fronts()
    assert car[0] > 250 and 112 < lorry[0] < 119


def test_cars_go_on_once_a_gate_has_been_moved_out_of_their_way():
    world = world_of(floor(2000))
    gate = world.add_mesh(*box((60, -2, 0.8), (60.2, 2, 1)))
    run = Run(lanes_of(lane((0, 0), (400, 0)), world=world), [Car(SEDAN, 0, 10)], tick=COARSE).go(15)
    assert 55 < run.fronts()[0, 0] < 59
    gate.set_pose([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 3), (0, 0, 0, 1)])
    assert run.go(8).fronts()[0, 0] > 80


def test_drivers_keep_out_of_a_street_that_is_barred():
    lanes = roads_of(crossroads(60), world=world_of(floor(2000), box((-4, 40, 0), (4, 41, 1))))
    run = Run(lanes, [car_at(lanes, x, -2, seed=x + 99) for x in (-50, -40, -30, -20)], tick=COARSE)
    assert tracks(run, 50)[..., 1].max() < 5 and len(run.vanished) > 8


def test_cars_drive_out_of_a_cul_de_sac_and_neither_appear_nor_vanish_in_it():
    lanes = roads_of([*crossroads(110), centre_line((30, 0), (30, 25))])
    cars = [car_at(lanes, 28, 18), *(car_at(lanes, x, y, seed=x) for x in (50, 70, 90) for y in (-2, 2))]
    run = Run(lanes, cars, tick=COARSE).go(60)
    ends = np.array([*run.appeared, *run.vanished])
    assert len(ends) > 20 and np.abs(ends).max(axis=1).min() > 100 and run.driven[0] > 100


def test_a_shot_opens_with_queues_at_the_red_lights():
    network = Network(crossroads())
    lanes, lines = lanes_of(network=network), [each.line for each in network.junctions[0].approaches]
    cars = settle_cars(lanes, filled(lanes, 16), range(len(lanes.edges)), [], lines)
    run = Run(lanes, cars, lines, stops=True)
    assert (run.flow.speeds < 1).sum() > 10 and run.go(2).hardest < 2.5


def test_a_snapshot_repeats_turns_and_lane_changes():
    world = world_of(floor(2000))
    lanes = roads_of([avenue(300), centre_line((200, -60), (200, 60))], world=world)
    simulation = Simulation(world)
    traffic = simulation.add_traffic(Traffic(world, lanes, filled(lanes, 20), tick=1 / 15))

    def go(steps):
        for _ in range(steps):
            simulation.step(1 / 15)
        return traffic.state_at(simulation.time).positions.tolist()

    go(20)
    changing = np.bincount(traffic.flow._changes.changes.cars) > 0  # noqa: SLF001
    saved, first = simulation.snapshot(), go(70)
    simulation.restore(saved)
    assert go(70) == first and changing.any()
