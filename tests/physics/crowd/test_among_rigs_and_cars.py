"""A crowd in a simulation: with heroes, with traffic at crossings, and in snapshots."""

import numpy as np
import pytest

from support.crashes import placed
from support.geometry import box, floor, world_of
from support.pedestrians import COARSE, TICK, Junction, patch, pavements_of, record, scattered
from support.traffic import SEDAN, lane, lanes_of
from support.vehicles import without_losses
from wheelcaster.physics import Character, CharacterSpec, Simulation
from wheelcaster.physics.arrays import phasors
from wheelcaster.physics.crowd import RADIUS, Crossing, Crowd, Person, place_people
from wheelcaster.physics.traffic import Car, Driver, StopLine, Traffic


def gaps_to_sedan(places, middles):
    """From people's middles to the outline of a sedan that lies along Y."""
    own = places - np.reshape(middles, (-1, 1))
    return np.hypot(*np.maximum([np.abs(own.real) - SEDAN.width / 2, np.abs(own.imag) - SEDAN.length / 2], 0))


def longest(flags):
    """The seconds for which each column is true at a stretch."""
    runs = best = np.zeros(flags.shape[1])
    for row in flags:
        best = np.maximum(best, runs := (runs + COARSE) * row)
    return best


@pytest.mark.parametrize("speed", [2, 9])
def test_people_make_way_for_a_car(speed):
    pavements = pavements_of([patch(-7, -14, 7, 0)], [floor(200, -0.001)])
    sim, track = Simulation(pavements.world), []
    car = placed(sim, without_losses(SEDAN.spec), (0, 3 + 2.5 * speed), 0, speed)
    sim.add_crowd(Crowd(pavements, place_people(pavements, 60, 2)))
    run = record(sim, 2.5 + 14 / speed, lambda: track.append(complex(*car.position[:2])))
    assert np.nanmin(gaps_to_sedan(run.places[:-1], track[1:])) > RADIUS - 0.02
    assert track[-1].imag < -10 and run.closest > 0.3999


def test_people_make_way_for_a_figure_who_keeps_to_his_line():
    pavements = pavements_of([patch(-2, -12, 2, 3)])
    sim, track = Simulation(pavements.world), []
    hero = sim.add(Character(sim.world, CharacterSpec(), (0, 2, 0)))
    sim.add_crowd(Crowd(pavements, place_people(pavements, 30, 1, taken=[(0, 2, 0), (0, 1.3, 0)])))
    sim.follow(hero, [(0, 2, 0), (0, -11, 0)], 1.4)
    run = record(sim, 8, lambda: track.append(complex(*hero.position[:2])))
    assert np.nanmin(np.abs(run.places[:-1].T - track[1:])) > RADIUS + hero.spec.radius - 0.02
    assert abs(track[-1] + 9.15j) < 0.1


@pytest.mark.parametrize("wall", [False, True])
def test_people_go_round_a_parked_car(wall):
    walls = [box((-9, 2.5, 0), (9, 3, 3))] * wall
    pavements = pavements_of([patch(-9, -6, 9, 6)], walls, doors=[(8, 0.6, 0)])
    sim = Simulation(pavements.world)
    placed(sim, SEDAN.spec, (0, 0))
    sim.add_crowd(Crowd(pavements, scattered(6, (-6, -1), (-3, 2), 0)))
    run = record(sim, 19)
    assert np.nanmin(gaps_to_sedan(run.places, [0])) > RADIUS - 0.02 and not run.shown[-1].any()


@pytest.mark.parametrize("signals", [True, False])
@pytest.mark.slow
def test_people_and_turning_cars_take_turns_at_a_junction(signals):
    junction = Junction(80, 14, signals)
    run = junction.run(90 if signals else 50)
    x, y = np.abs(run.places.real), np.abs(run.places.imag)
    on_road = np.minimum(x, y) < 3.5
    assert np.abs(np.maximum(x, y)[on_road] - 11).max() < 1.7 and on_road.any(axis=0).sum() > 40
    assert junction.gap_to_cars(run) > 0.4
    # A cycle takes 34 s, so a car or a person may lose one turn to the other, and no more.
    assert longest(np.array([(cars.speeds < 0.1) & cars.shown for cars in junction.cars])).max() < 58
    assert longest((run.speeds < 0.1) & (np.minimum(x, y) < 5.5) & (run.walked > 5)).max() < (
        68 if signals else 40
    )
    assert longest(on_road & (run.speeds < 0.2)).max() < 4
    assert junction.traffic.flow.odometers.mean() > 60
    for index, approach in enumerate(junction.approaches):
        own = run.places * phasors(-approach.heading)
        is_on = (np.abs(own.imag) < 3.5) & (own.real < 0)
        steps_out = (is_on[1:] & ~is_on[:-1]).any(axis=1)
        assert steps_out.any() and np.array(junction.reds)[1:, index][steps_out].all()


@pytest.mark.slow
def test_two_platoons_pass_on_a_crossing_by_keeping_right():
    options = {"lanes": [(lane((-30, 0), (30, 0)).points, 7.0)], "doors": [(-7, 8, 0), (-7, -8, 0)]}
    pavements = pavements_of(
        [patch(-8, -9, 8, 9)], crossings=[Crossing((0, -3.7, 0), (0, 3.7, 0))], **options
    )
    north, south = scattered(30, (-3, -7), (3, -4), 0, [0]), scattered(30, (-3, 4), (3, 7), 1, [1])
    places = record(Crowd(pavements, north + south), 28).places
    x = np.where(np.abs(places.imag) < 2, places.real, np.nan)
    assert np.nanmean(x[:, :30]) > RADIUS and np.nanmean(x[:, 30:]) < -RADIUS
    assert not (places[-1, :30].imag < 3.5).any() and not (places[-1, 30:].imag > -3.5).any()


def test_nobody_turns_back_in_the_middle_of_a_crossing():
    options = {"lanes": [(lane((-30, 0), (30, 0)).points, 7.0)]}
    ground = [patch(-2, -6, 2, 6)]
    pavements = pavements_of(ground, crossings=[Crossing((0, -3.7, 0), (0, 3.7, 0))], **options)
    for seed in range(1, 7):
        y = record(Crowd(pavements, [Person((0, -5, 0), seed=seed)], COARSE), 12).places[:, 0].imag
        steps = np.diff(y)
        assert not ((steps[1:] * steps[:-1] < 0) & (np.abs(y[1:-1]) < 3)).any()


def street(cars, stop_lines=()):
    road = lane((-80, 0), (300, 0))
    crossings = [Crossing((0, -2, 0), (0, 2, 0))]
    options = {"lanes": [(road.points, 3.5)], "crossings": crossings, "doors": [(6, 5, 0)]}
    pavements = pavements_of([patch(-8, -6, 8, 6)], [floor(900, -0.001)], **options)
    sim = Simulation(pavements.world)
    sim.add_crowd(Crowd(pavements, [Person((-5, -5, 0), door=0)], COARSE))
    return sim, sim.add_traffic(Traffic(sim.world, lanes_of(road, world=sim.world), cars, stop_lines, COARSE))


def test_a_stream_of_cars_stops_for_one_person_and_goes_on():
    sim, traffic = street([Car(SEDAN, 0, 70 - 16 * row, Driver(10)) for row in range(5)])
    speeds = []
    run = record(sim, 17, lambda: speeds.append(traffic.flow.speeds))
    assert not run.shown[-1, 0] and np.min(speeds) < 3 and speeds[-1].min() > 3


@pytest.mark.slow
def test_a_light_that_never_changes_keeps_nobody_for_ever():
    sim, _ = street([Car(SEDAN, 0, 10)], [StopLine((-3, 2, 0), (-3, -2, 0))])
    run = record(sim, 75)
    assert run.places[50 * 15, 0].imag < -1.9 and not run.shown[-1, 0]


@pytest.mark.parametrize("x", [-0.9, -3.0])
@pytest.mark.slow
def test_a_walker_who_crosses_through_a_queue_and_the_cars_all_go_on(x):
    sim = Simulation(world_of(floor(900)))
    cars = [Car(SEDAN, 0, 78 - 6.6 * row) for row in range(4)]
    lanes = lanes_of(lane((-80, 0), (300, 0)), world=sim.world)
    traffic = Traffic(sim.world, lanes, cars, [StopLine((0, 2, 0), (0, -2, 0))])
    traffic.flow.stops = np.array([True])
    walker = sim.add(Character(sim.world, CharacterSpec(), (x, -4, 0)))
    sim.add_traffic(traffic)
    sim.follow(walker, [(x, -4, 0), (x, 4, 0)], 1.3)
    for tick in range(20 * 24):
        traffic.flow.stops = np.array([tick < 5 * 24])
        sim.step(TICK)
    assert walker.position[1] > 3.9 and traffic.flow.odometers.min() > 30


def test_a_restored_crowd_goes_on_bit_for_bit():
    junction = Junction(30, 6, True)
    sim = junction.simulation
    placed(sim, SEDAN.spec, (-12, -12))
    record(sim, 2.05)
    saved, first = sim.snapshot(), record(sim, 3)
    sim.restore(saved)
    for one, other in zip(first, record(sim, 3), strict=True):
        np.testing.assert_array_equal(one, other)


def test_between_ticks_people_are_between_their_places():
    pavements = pavements_of([floor(30)])
    sim, places = Simulation(pavements.world), []
    crowd = sim.add_crowd(Crowd(pavements, [Person((0, 0, 0), speed=1.2)]))
    for _ in range(60):
        sim.step(1 / 120)
        places.append(crowd.state_at(sim.time).positions[0])
    assert np.linalg.norm(np.diff(places, axis=0), axis=1) == pytest.approx(0.01, rel=0.03)
