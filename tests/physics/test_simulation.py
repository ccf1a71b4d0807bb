from dataclasses import replace
from math import dist

import numpy as np
import pytest
from pytest import approx

from support.crashes import flatbed, placed
from support.geometry import box, floor, grid, terrain_height, world_of
from support.vehicles import RATES, SEDAN, plain, without_losses
from wheelcaster.physics import (
    Character,
    CharacterControls,
    CharacterSpec,
    Controls,
    Simulation,
    SimulationError,
    Vehicle,
    World,
)
from wheelcaster.physics.vectors import cross, dot, inverse, rotate

COASTER = without_losses(SEDAN)


def state(*bodies):
    return [(body.position, body.velocity, getattr(body, "rotation", None)) for body in bodies]


def test_bodies_that_are_apart_move_as_each_does_alone():
    world = world_of(grid(120, 0.5, terrain_height))
    sim, driving = Simulation(world), Controls(throttle=1, steer=0.2)
    cars = [Vehicle(world, SEDAN, (0, 0, 0)) for _ in range(2)]
    walkers = [Character(world, CharacterSpec(), (20, 20, 2)) for _ in range(2)]
    assert sim.add(cars[0]) is cars[0]
    sim.add(walkers[0])
    idle = sim.add(Vehicle(world, SEDAN, (-20, 0, 1)))
    for _ in range(90):
        sim.step(1 / 60, {cars[0]: driving, walkers[0]: CharacterControls(move=(1, 0), jump=True)})
        cars[1].step(1 / 60, driving)
        walkers[1].step(1 / 60, (1, 0), jump=True)
    assert state(cars[0], walkers[0]) == state(cars[1], walkers[1])
    assert cars[0].speed > 3
    assert idle.controls.throttle == 0
    assert sim.time == approx(1.5)


@pytest.mark.slow
@pytest.mark.parametrize("saved_at", [0, 25, 50])
def test_a_restored_simulation_goes_on_bit_for_bit(saved_at):
    sim = Simulation(world_of(floor(), box((-9, -14, 0), (9, -13, 3))))
    truck, trailer = placed(sim, flatbed(), (0, 0), 0, 9), placed(sim, SEDAN, (0, 7), 0, 9)
    sim.hitch(truck, trailer, (0, 4.4, 0.5))
    bodies = [
        truck,
        trailer,
        placed(sim, SEDAN, (1, -8), 80),
        sim.add(Character(sim.world, CharacterSpec(), (0, 0, 0.75))),
    ]

    def run(count):
        track = []
        for _ in range(count):
            sim.step(1 / 60, {truck: Controls(throttle=1, steer=0.1), bodies[3]: CharacterControls((0.3, 0))})
            track.append((sim.time, state(*bodies), sim.impacts))
        return track

    run(saved_at)
    saved, then = sim.snapshot(), state(*bodies)
    first = run(90 - saved_at)
    assert any(impacts for *_, impacts in first)
    for _ in range(2):
        sim.restore(saved)
        assert state(*bodies) == then
        assert run(90 - saved_at) == first


def test_a_hit_on_the_scenery_names_its_collider_and_takes_the_momentum():
    world = plain(friction=0)
    wall = world.add_mesh(*box((-9, -6, 0), (9, -5, 3)), friction=0)
    sim = Simulation(world)
    car, impacts = placed(sim, COASTER, (0, 0), 0, 8), []
    for _ in range(60):
        sim.step(1 / 120)
        impacts += sim.impacts
    assert {(impact.body, impact.other) for impact in impacts} == {(car, wall)}
    assert impacts[0].point[1] == approx(-5, abs=0.07)
    assert impacts[0].normal == approx((0, 1, 0), abs=1e-3)
    assert sum(impact.impulse for impact in impacts) == approx(SEDAN.mass * (8 + car.velocity[1]), rel=0.01)


def in_space(kind):
    """Two bodies of unlike mass that are joined, and then set tumbling with nothing else acting on them."""
    sim = Simulation(World((0, 0, 0)))
    one, other = placed(sim, COASTER, (0, 0)), placed(sim, replace(COASTER, mass=500), (0, 8))
    joint = sim.hitch(one, other, (0, 4, 0.5), kind)
    one.velocity, one.angular_velocity, other.angular_velocity = (1, 0, 0.4), (0.1, 0.8, 0), (0, 0, 0.2)
    return sim, one, other, joint


def totals(*cars):
    """Momentum, angular momentum about the origin, and kinetic energy."""
    momentum, angular, energy = np.zeros(3), np.zeros(3), 0
    for car in cars:
        spin = np.array(rotate(inverse(car.rotation), car.angular_velocity))
        own = np.array(car.velocity) * car.spec.mass
        momentum += own
        angular += np.add(cross(car.center_of_mass, own), rotate(car.rotation, spin * car.inertia))
        energy += (own @ car.velocity + spin**2 @ car.inertia) / 2
    return momentum, angular, energy


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("kind", ["BALL", "FIFTH_WHEEL"])
def test_a_joint_holds_and_keeps_momentum(kind, rate):
    sim, one, other, _ = in_space(kind)
    momentum, angular, energy = totals(one, other)
    for _ in range(2 * rate):
        sim.step(1 / rate)
        ends = [np.add(car.position, rotate(car.rotation, (0, y, 0.5))) for car, y in ((one, 4), (other, -4))]
        assert dist(*ends) < 1e-4
        assert totals(one, other)[2] <= energy * (1 + 1e-6)
    assert totals(one, other)[0] == approx(momentum, abs=1e-6)
    assert totals(one, other)[1] == approx(angular, abs=0.01 * np.linalg.norm(angular))
    roll = dot(rotate(one.rotation, (1, 0, 0)), rotate(other.rotation, (0, 0, 1)))
    assert abs(roll) < 1e-4 if kind == "FIFTH_WHEEL" else abs(roll) > 0.5


def test_bad_arguments_are_named_and_move_nothing():
    sim = Simulation(plain())
    car, other = placed(sim, SEDAN, (0, 0), 0, 5), placed(sim, SEDAN, (0, 6))
    stranger = Vehicle(sim.world, SEDAN, (9, 0, 0))
    sim.hitch(car, other, (0, 3, 0.5))
    for name, call in [
        ("world", lambda: Simulation(None)),
        ("body", lambda: sim.add("car")),
        ("body", lambda: sim.add(car)),
        ("world", lambda: sim.add(Vehicle(plain(), SEDAN, (0, 0, 0)))),
        ("dt", lambda: sim.step(0)),
        ("controls", lambda: sim.step(0.01, {stranger: Controls()})),
        ("controls", lambda: sim.step(0.01, {car: CharacterControls()})),
        ("move", lambda: CharacterControls(move=(float("nan"), 0))),
        ("state", lambda: sim.restore(Simulation(sim.world).snapshot())),
        ("kind", lambda: sim.hitch(car, other, (0, 0, 0), "ROPE")),
        ("trailer", lambda: sim.hitch(car, stranger, (0, 0, 0))),
        ("trailer", lambda: sim.hitch(car, car, (0, 0, 0))),
        ("trailer", lambda: sim.hitch(other, car, (0, 0, 0))),
    ]:
        with pytest.raises(ValueError, match=name):
            call()
    assert (sim.time, car.position) == (0, (0, 0, 0))


def test_a_failure_names_the_bodies_that_were_solved_together():
    sim = Simulation(plain())
    car, _ = (
        placed(sim, SEDAN, (0, 0)),
        sim.add(Vehicle(sim.world, SEDAN, (0, 50, 0)), collide_with_rigs=False),
    )
    car.velocity = (1e200, 0, 0)
    with pytest.raises(SimulationError) as raised:
        sim.step(0.01)
    assert raised.value.bodies == (car,)
