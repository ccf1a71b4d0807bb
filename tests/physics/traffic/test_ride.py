"""Traffic on the road, and among other bodies."""

from math import atan, radians, sqrt

import numpy as np
import pytest
from pytest import approx

from support import geometry
from support.geometry import floor, world_of
from support.traffic import SEDAN, TICK, TRUCK, lane, lanes_of, ring
from wheelcaster.physics import Character, CharacterSpec, Controls, Simulation, Vehicle, VehicleSpec
from wheelcaster.physics.traffic import Car, Driver, Model, StopLine, Traffic
from wheelcaster.physics.vectors import rotate

ALONG_X = (sqrt(0.5), 0, 0, sqrt(0.5))


def simulation_of(world, lines, cars, *bodies, stop_lines=()):
    simulation = Simulation(world)
    for body in bodies:
        simulation.add(body)
    lanes = lanes_of(*lines, world=world, models=[car.model for car in cars])
    return simulation, simulation.add_traffic(Traffic(world, lanes, cars, stop_lines))


def states(simulation, traffic, seconds, dt=TICK):
    for _ in range(round(seconds / dt)):
        simulation.step(dt)
        yield traffic.state_at(simulation.time)


def hubs(state, car, model):
    turn = tuple(state.rotations[car])
    places = [
        np.add(w.center, (0, 0, travel))
        for w, travel in zip(model.spec.wheels, state.travels[car], strict=False)
    ]
    return np.array([rotate(turn, place) for place in places]) + state.positions[car]


@pytest.mark.parametrize("dt", [TICK, pytest.param(1 / 50, marks=pytest.mark.slow)])
def test_tyres_keep_to_speed_bumps_and_a_hill_and_roll_without_slip(dt):
    """The lane is drawn flat, and a floor runs on under the hill."""
    y = np.linspace(0, -120, 2401)
    z = (
        0.08 * np.maximum(1 - ((y + 20) / 0.5) ** 2, 0)
        + 4 * np.sin(np.clip((-y - 40) / 70, 0, 1) * np.pi) ** 2
    )
    world = world_of(geometry.strip(list(zip(y, z, strict=True))), floor(400, -0.01))
    cars = [Car(SEDAN, 0, 16, Driver(9)), Car(TRUCK, 1, 12, Driver(9))]
    run = list(states(*simulation_of(world, [lane((x, 0), (x, -120)) for x in (-2.5, 2.5)], cars), 8, dt))
    for index, car in enumerate(cars):
        tracks = np.array([hubs(state, index, car.model) for state in run])
        radii = np.array([wheel.radius for wheel in car.model.spec.wheels])
        gaps = np.hypot(tracks[..., 1, None] - y, tracks[..., 2, None] - z).min(axis=2) - radii
        assert np.abs(gaps).max() < 0.002 and tracks[..., 2].max() > 4
        rolled = np.linalg.norm(np.diff(tracks, axis=0), axis=2).sum(axis=0)
        turned = (run[-1].spins - run[0].spins)[index, : len(radii)] + run[-1].angles[index, 0]
        assert turned * radii == approx(rolled, rel=0.003)
    assert min(state.angles[0, 0] for state in run) == approx(-atan(4 * np.pi / 70), abs=0.02)


def test_a_nose_that_lifts_off_a_sharp_crest_comes_down_again():
    world = world_of(geometry.strip([(0, 0), (-20, 0), (-23, 1.6), (-120, 1.6)]))
    run = states(*simulation_of(world, [lane((0, 0), (0, -120))], [Car(SEDAN, 0, 12)]), 2.5)
    tracks = np.array([hubs(state, 0, SEDAN) for state in run])
    on_top = tracks[tracks[..., 1].max(axis=1) < -25]
    assert len(on_top) > 10 and on_top[..., 2] == approx(1.6 + SEDAN.spec.wheels[0].radius, abs=0.002)


def test_in_a_bend_it_steers_about_one_centre_and_leans_out():
    *_, state = states(*simulation_of(world_of(floor(400)), [ring(12)], [Car(SEDAN, 0, 0)]), 6)
    rear_radius = sqrt(12**2 - SEDAN.wheelbase**2)
    places, track = hubs(state, 0, SEDAN), SEDAN.spec.wheels[0].center[0]
    assert np.hypot(*places[2:, :2].mean(axis=0)) == approx(rear_radius, abs=0.02)
    turns = [atan(SEDAN.wheelbase / (rear_radius + side * track)) for side in (-1, 1)]
    assert SEDAN.steer_angles(state.lags)[0] == approx([*turns, 0, 0], abs=0.005)
    assert radians(0.3) < -state.angles[0, 1] < radians(3)


def test_a_forklift_steers_its_rear_wheels_so_that_none_slides_sideways():
    forklift = Model(VehicleSpec.preset("forklift"))
    *_, state = states(*simulation_of(world_of(floor(400)), [ring(8)], [Car(forklift, 0, 0)]), 4)
    turns, outward = forklift.steer_angles(state.lags)[0], hubs(state, 0, forklift)[:, :2]
    x, y = (outward / np.linalg.norm(outward, axis=1, keepdims=True)).T
    axles = state.angles[0, 2] + turns  # Each points at the middle of the ring.
    assert x * np.sin(axles) - y * np.cos(axles) == approx(0, abs=0.01)
    assert not turns[:2].any() and (turns[2:] < -radians(8)).all()


def test_a_two_wheeler_leans_into_a_bend_as_far_as_balances_it():
    bike = Model(VehicleSpec.preset("motorcycle"))
    *_, state = states(*simulation_of(world_of(floor(400)), [ring(20)], [Car(bike, 0, 0)]), 4)
    assert (
        state.angles[0, 1] == approx(atan(state.speeds[0] ** 2 / 20 / 9.81), rel=0.05) and state.speeds[0] > 6
    )


def test_it_dives_as_it_brakes():
    lines, stop = [lane((0, 0), (300, 0))], StopLine((70, 2, 0), (70, -2, 0))
    simulation, traffic = simulation_of(world_of(floor(900)), lines, [Car(SEDAN, 0, 20)], stop_lines=[stop])
    traffic.flow.stops = np.array([True])
    hardest = min(states(simulation, traffic, 5), key=lambda state: state.accelerations[0])
    assert radians(0.1) < hardest.angles[0, 0] < radians(2)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["car", "person"])
def test_it_stops_for_a_body_in_its_lane_but_not_for_one_beside_it(kind):
    world = world_of(floor(900))
    if kind == "car":
        body, half = Vehicle(world, SEDAN.spec, (60, 0, 0), ALONG_X), SEDAN.length / 2
    else:
        body, half = Character(world, CharacterSpec(), (60, 0, 0)), CharacterSpec().radius
    lines, cars = [lane((0, y), (300, y)) for y in (0, 3.2)], [Car(SEDAN, index, 10) for index in range(2)]
    *_, state = states(*simulation_of(world, lines, cars, body), 12)
    assert state.speeds == approx([0, 12], abs=0.05)
    assert 60 - half - state.positions[0, 0] - SEDAN.length / 2 == approx(2, abs=0.5)


def test_a_hero_that_hits_a_car_knocks_it_on_and_a_snapshot_repeats_that():
    world = world_of(floor(900))
    hero = Vehicle(world, SEDAN.spec, (20, 0, 0), ALONG_X, speed=12)
    simulation, traffic = simulation_of(world, [lane((0, 0), (300, 0))], [Car(SEDAN, 0, 32, Driver(3))], hero)

    def go(steps):
        met = set()
        for _ in range(steps):
            simulation.step(1 / 120, {hero: Controls()})
            met |= {impact.other for impact in simulation.impacts}
        met = [wreck.vehicle in met for wreck in traffic.wrecks.values()]
        return met, hero.position, hero.speed, traffic.state_at(simulation.time).positions.tolist()

    go(33)
    saved, first = simulation.snapshot(), go(150)
    met, position, speed, (place,) = first
    assert met == [True] and 3.5 < speed < (12 + 3) / 2 and place[0] - position[0] > SEDAN.length - 0.1
    assert traffic.flow.released[0]
    simulation.restore(saved)
    assert go(150) == first
