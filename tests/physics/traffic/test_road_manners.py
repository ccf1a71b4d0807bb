"""What the manual promises of drivers: they keep junctions clear, foresee a cut-in, and merge straight on."""

from math import cos, radians, sin

import numpy as np
import pytest
from pytest import approx

from support.geometry import floor, world_of
from wheelcaster.physics import Character, CharacterControls, CharacterSpec, Simulation, VehicleSpec
from wheelcaster.physics.path import Line
from wheelcaster.physics.traffic import Car, Driver, Gauge, Lanes, Model, StopLine, Traffic

SEDAN = Model(VehicleSpec.preset("sedan"))
DT = 1 / 15
FIRM = 3.5  # m/s², the most that a driver brakes unless something cuts in


def street(lanes, cars, stop_lines=()):
    """Each lane is its two ends, and each car is its lane, its arc length and its speed."""
    world = world_of(floor(1000))
    lines = [Line(np.array([(x, y, 0.0) for x, y in ends]), closed=False) for ends in lanes]
    cars = [Car(SEDAN, lane, arc_length, Driver(speed)) for lane, arc_length, speed in cars]
    sim = Simulation(world)
    traffic = Traffic(world, Lanes(world, lines, Gauge.of([SEDAN])), cars, stop_lines, tick=DT)
    return sim, sim.add_traffic(traffic)


def states(sim, traffic, seconds, controls=None):
    for _ in range(round(seconds / DT)):
        sim.step(DT, controls or {})
        yield traffic.state_at(sim.time)


def test_a_car_waits_before_a_crossing_until_there_is_room_beyond_it():
    # The light is two and a half car lengths past the crossing, so a second car would stand across it.
    light = 2.5 * SEDAN.length
    sim, traffic = street(
        [((-80, 0), (150, 0)), ((0, -150), (0, 150))],
        [(0, 50, 8), (0, 15, 8), (1, 5, 8)],
        [StopLine((light, 2, 0), (light, -2, 0))],
    )
    traffic.flow.stops = np.array([True])
    *_, state = states(sim, traffic, 22)
    first, second, crossing = state.positions
    clear = (SEDAN.length + SEDAN.width) / 2
    assert clear < first[0] < light and second[0] < -clear
    assert crossing[1] > clear and state.speeds == approx((0, 0, 8), abs=0.1)

    traffic.flow.stops = np.array([False])
    *_, state = states(sim, traffic, 8)
    assert state.positions[1, 0] > clear


@pytest.mark.parametrize(("pace", "brakes"), [(1.5, True), (0.0, False), (-1.5, False)])
def test_a_driver_brakes_for_someone_who_will_be_in_the_lane_within_two_seconds(pace, brakes):
    sim, traffic = street([((-50, 0), (100, 0))], [(0, 20, 10)])
    spec = CharacterSpec()
    kerb = SEDAN.width / 2 + spec.radius
    walker = sim.add(Character(sim.world, spec, (0, -kerb - 2.5, 0)))
    *_, state = states(sim, traffic, 1, {walker: CharacterControls(move=(0, pace))})
    assert walker.position[1] < -kerb - 0.9
    assert state.speeds[0] < 9 if brakes else state.speeds[0] == approx(10)


def test_a_driver_brakes_harder_than_usual_when_only_that_avoids_someone():
    speed, dash = 14, 4.0
    sim, traffic = street([((-50, 0), (100, 0))], [(0, 20, speed)])
    room = 0.75 * speed**2 / (2 * FIRM)
    place = -30 + SEDAN.overhang + room
    walker = sim.add(Character(sim.world, CharacterSpec(), (place, -dash, 0)))
    speeds = [
        state.speeds[0] for state in states(sim, traffic, 1, {walker: CharacterControls(move=(0, dash))})
    ]
    *_, state = states(sim, traffic, 5)
    assert -np.diff(speeds).min() / DT > speed**2 / (2 * room)
    assert state.speeds[0] < 0.5 and state.positions[0, 0] + SEDAN.length / 2 < place - walker.spec.radius


@pytest.mark.parametrize("degrees", [(10, -50), (-50, 10)])
def test_a_lane_that_ends_on_two_others_merges_into_the_straighter(degrees):
    ways = [(cos(radians(each)), sin(radians(each))) for each in degrees]
    onward = [((0, 0), (150 * x, 150 * y)) for x, y in ways]
    sim, traffic = street([((-60, 0), (0, 0)), *onward], [(0, 45, 10)])
    *_, state = states(sim, traffic, 6)
    x, y, _ = state.positions[0]
    assert x > 20 and np.arctan2(y, x) == approx(radians(10), abs=0.01)
