"""`Simulation.follow`, and snapshots of all that a simulation can hold."""

from math import inf, nan, pi

import numpy as np
import pytest
from pytest import approx

from support.vehicles import SEDAN, plain
from wheelcaster.physics import (
    Car,
    Character,
    CharacterControls,
    CharacterSpec,
    Controls,
    Driver,
    Gauge,
    Lanes,
    Line,
    Mark,
    MarkError,
    Model,
    Simulation,
    Stateful,
    Traffic,
    Vehicle,
    VehicleSpec,
)
from wheelcaster.physics.dynamics.kinematic_body import KinematicBody
from wheelcaster.physics.path import Arrival
from wheelcaster.physics.vehicle.outline import outline_of

DT = 1 / 120
ROAD = [(0, 10, 0), (0, -90, 0)]


def run(sim, seconds, controls=None):
    for _ in range(round(seconds / DT)):
        sim.step(DT, controls)


def car_in(sim, x=0, speed=0.0, spec=SEDAN, kind=Vehicle):
    car = sim.add(kind(sim.world, spec, (x, 0, 0), speed=speed))
    car.settle()
    return car


def combination_in(sim, x=0):
    tractor, spec = car_in(sim, x), VehicleSpec.preset("trailer")
    trailer = sim.add(Vehicle(sim.world, spec, (x, 5.9, 0)))
    return tractor, trailer, sim.hitch(tractor, trailer, trailer.point(spec.hitch))


def person_in(sim, x=0):
    return sim.add(Character(sim.world, CharacterSpec(), (x, 0, 0)))


@pytest.mark.parametrize(("guided", "near"), [(True, 1e-6), (False, 0.15)])
def test_a_car_meets_its_mark(guided, near):
    sim = Simulation(plain())
    driver = sim.follow(car_in(sim, speed=6), ROAD, 6, [Mark("Gate", (0, -15, 0), time=2)], guided)
    run(sim, 2)
    assert driver.anchor[:2] == approx((0, -15), abs=near)
    assert not driver.errors


def test_a_walker_takes_the_line_as_drawn_and_keeps_its_own_controls():
    sim = Simulation(plain())
    person = person_in(sim)
    walker = sim.follow(person, [(0, 9, 0), (0, -9, 0)], 1.5)
    run(sim, 1, {person: CharacterControls(crouch=True)})
    assert person.velocity == approx((0, -1.5, 0), abs=1e-6)
    assert person.crouching
    walker.target_speed = 0
    run(sim, 0.5)
    assert person.velocity == approx((0, 0, 0), abs=1e-6)


def test_a_walker_sets_off_the_way_that_it_faces():
    sim = Simulation(plain())
    person = person_in(sim)
    sim.follow(person, [(0, 9, 0), (0, -9, 0)], 1.5, heading=pi)
    run(sim, 0.5)
    assert person.velocity == approx((0, 1.5, 0), abs=1e-6)


def test_a_guided_combination_backs_its_trailer_along_the_line():
    sim = Simulation(plain())
    tractor, trailer, _ = combination_in(sim)
    sim.follow(tractor, [(0.5, 60, 0), (0.5, -9, 0)], -2, guided=True)
    run(sim, 1)
    assert trailer.position[0] == approx(0.5, abs=0.01)
    assert trailer.speed == approx(-2, abs=0.05)


@pytest.mark.parametrize("let_go", ["switch", "unfollow"])
def test_a_car_that_is_let_go_answers_its_own_controls(let_go):
    sim = Simulation(plain())
    car = car_in(sim, speed=5)
    driver, braking = sim.follow(car, ROAD, 5, guided=True), {car: Controls(brake=1)}
    run(sim, 0.2, braking)
    assert car.speed == approx(5, abs=0.01)
    if let_go == "switch":
        driver.guided = False
    else:
        sim.unfollow(car)
    run(sim, 1, braking)
    assert car.speed == approx(0, abs=0.1)


@pytest.mark.parametrize("guided", [False, True])
def test_it_waits_for_an_arrival_at_its_starting_place(guided):
    sim = Simulation(plain())
    car = car_in(sim)
    axle = (0, SEDAN.wheels[0].center[1], 0)
    sim.follow(car, ROAD, 3, guided=guided, arrival=Arrival(axle, 0.6))
    run(sim, 0.6)
    assert car.position[1] == approx(0, abs=0.01)
    run(sim, 0.5)
    assert car.speed > 1


@pytest.mark.parametrize("guided", [False, True])
def test_a_trailer_leads_to_an_arrival_behind_it(guided):
    sim = Simulation(plain())
    tractor, trailer, _ = combination_in(sim)
    sim.follow(tractor, [(0, 60, 0), (0, -60, 0)], 3, guided=guided, arrival=Arrival((0, 9, 0), 2.5))
    run(sim, 2.5)
    assert trailer.point(trailer.spec.wheels[0].center)[1] == approx(9, abs=0.15)


def test_a_removed_body_takes_its_follower_along():
    sim = Simulation(plain())
    car = car_in(sim)
    driver = sim.follow(car, ROAD, 5, guided=True)
    sim.remove(car)
    run(sim, 0.1)
    assert driver.time == 0


def test_trailers_do_not_change_under_a_driver():
    sim = Simulation(plain())
    tractor, trailer, joint = combination_in(sim)
    with pytest.raises(ValueError, match="its tractor"):
        sim.follow(trailer, ROAD, 5)
    sim.follow(tractor, ROAD, 5)
    for change in (lambda: sim.remove(trailer), lambda: sim.remove_constraint(joint)):
        with pytest.raises(ValueError, match="unfollow"):
            change()
    sim.unfollow(tractor)
    sim.remove_constraint(joint)
    sim.follow(tractor, ROAD, 5)
    with pytest.raises(ValueError, match="unfollow"):
        sim.hitch(tractor, trailer, trailer.point(trailer.spec.hitch))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("body", None),
        ("points", [(0, 0), (1, 1)]),
        ("points", [(0, 0, 0)]),
        ("points", [(0, 0, 0), (nan, 0, 0)]),
        ("points", [(1, 1, 0), (1, 1, 5)]),
        ("points", "road"),
        ("points", []),
        ("speed", inf),
        ("marks", [(0, -5, 0)]),
        ("marks", Mark("One", (0, -5, 0))),
        ("guided", "yes"),
        ("anchor", "TAIL"),
        ("cornering", 0),
        ("heading", nan),
    ],
)
def test_bad_arguments_are_refused_by_name_and_change_nothing(name, value):
    sim = Simulation(plain())
    car = car_in(sim, x=1)
    before, good = car.position, {"body": car, "points": ROAD, "speed": 5, "guided": True}
    with pytest.raises(ValueError, match=name):
        sim.follow(**{**good, name: value})
    assert car.position == before
    sim.follow(**good)
    with pytest.raises(ValueError, match="already"):
        sim.follow(**good)


@pytest.mark.parametrize("wrong", [{"point": (0, 1)}, {"point": (50, 0, 0)}, {"speed": -1}, {"time": nan}])
def test_a_bad_mark_is_named(wrong):
    sim = Simulation(plain())
    with pytest.raises(MarkError, match="Gate"):
        sim.follow(car_in(sim), ROAD, 5, [Mark("Gate", (0, -9, 0))._replace(**wrong)])


def test_a_character_is_not_guided():
    sim = Simulation(plain())
    with pytest.raises(ValueError, match="guided"):
        sim.follow(person_in(sim), ROAD, 1, guided=True)


class Taxi(Vehicle):
    fare = 0


@pytest.mark.slow
def test_every_kind_of_body_and_follower_goes_on_bit_for_bit():
    sim = Simulation(plain())
    cars = [
        car_in(sim, 0, 5, kind=Taxi),
        car_in(sim, 8, 5),
        car_in(sim, 16, 5, VehicleSpec.preset("motorcycle")),
    ]
    pulling, backing = combination_in(sim, 24), combination_in(sim, 32)
    people = [person_in(sim, 40), person_in(sim, 40.8)]
    parked = KinematicBody(outline_of(SEDAN), (0.9, -8, SEDAN.center_of_mass[2]), (1.0, 0.0, 0.0, 0.0))
    sim.add(parked)
    followers = []
    for body, speed in zip([*cars, pulling[0], backing[0], *people], [5, 5, 5, 4, -2, 1.4, 1.4], strict=True):
        x = body.position[0]
        marks = [Mark("Gate", (x, -5, 0), speed=speed)] if speed > 0 else []
        points = [(x, 40, 0), (x, -4, 0), (x + 4, -40, 0)]
        followers.append(sim.follow(body, points, speed, marks, guided=body in (cars[1], pulling[0])))
    model = Model(SEDAN)
    lanes = Lanes(sim.world, [Line(np.array([(-4.0, 20, 0), (-4, -60, 0)]), False)], Gauge.of([model]))
    traffic = sim.add_traffic(Traffic(sim.world, lanes, [Car(model, 0, 15, Driver(speed=6))]))
    bodies = [*cars, pulling[0], pulling[1], backing[0], backing[1], *people]

    def track():
        rows = []
        for step in range(90):
            followers[1].guided = not 20 < step < 50
            sim.step(DT)
            cars[0].fare += 1
            rows.append(
                (
                    [(body.position, body.velocity) for body in bodies],
                    [(each.distance, [*each.passages], repr(each.errors)) for each in followers],
                    (traffic.state_at(sim.time).positions.tolist(), sim.impacts, cars[0].fare),
                )
            )
        return rows

    run(sim, 0.3)
    saved, first = sim.snapshot(), track()
    assert any(impacts for *_, (_, impacts, _) in first)
    assert followers[1].passages
    for _ in range(2):
        sim.restore(saved)
        assert track() == first


def test_a_snapshot_refuses_what_it_could_not_restore():
    class Meter:
        pass

    class SavedMeter(Stateful):
        pass

    sim = Simulation(plain())
    taxi = car_in(sim, kind=Taxi)
    taxi.meter = Meter()
    with pytest.raises(ValueError, match="Meter"):
        sim.snapshot()
    taxi.meter = SavedMeter()
    taxi.meter.trips = trips = np.zeros(3)
    saved = sim.snapshot()
    with pytest.raises(ValueError, match="read-only"):
        trips += 1
    taxi.meter.trips = trips + 1
    sim.restore(saved)
    assert not taxi.meter.trips.any()
