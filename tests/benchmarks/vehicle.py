"""One step of the sedan on the terrain, beside Jolt's wheeled vehicle."""

import time

from benchmarks.report import Row, cpu_seconds, least_in_turn
from support.geometry import terrain, world_of
from support.peers import jolt_world
from support.vehicles import SEDAN
from wheelcaster.physics.vehicle import Controls, Vehicle

RATE, STEPS = 120, 1200
THROTTLE, STEER = 0.5, 0.1  # from rest, a wide arc that stays on the terrain


def ours(world):
    """The seconds that each step took."""
    car, controls, times = (
        Vehicle(world, SEDAN, (0, 0, 0)),
        Controls(throttle=THROTTLE, steer=STEER, direct_steer=True),
        [],
    )
    car.settle()
    for _ in range(STEPS):
        start = time.process_time()
        car.step(1 / RATE, controls)
        times.append(time.process_time() - start)
    assert car.speed > 5
    return times


def jolt(world):
    """The seconds that the steps took. Its vehicles stand on Y and face Z."""
    import culverin

    wheels = [{"pos": (w.center[0], -0.1, -w.center[1]), "radius": w.radius} for w in SEDAN.wheels]
    body = world.create_body(pos=(0, 0.9, 0), size=(0.9, 0.3, 2.2), shape=culverin.SHAPE_BOX, mass=SEDAN.mass)
    world.step(1 / RATE)
    car = world.create_vehicle(body, wheels, "RWD")

    def run():
        for _ in range(STEPS):
            car.set_input(forward=THROTTLE, right=STEER)
            world.step(1 / RATE)

    seconds = cpu_seconds(run, repeats=1)
    assert sum(part**2 for part in world.get_velocity(body)) > 5**2
    car.destroy()
    world.destroy_body(body)
    return seconds


def measure():
    mesh = terrain()
    world = world_of(mesh)
    peer = jolt_world((mesh[0][:, [0, 2, 1]] * (1, 1, -1), mesh[1]), gravity=(0, -9.81, 0))
    first = ours(world)
    our_time, their_time = least_in_turn(lambda: sum(ours(world)), lambda: jolt(peer), repeats=9)
    each = 1e6 / STEPS
    yield Row("Sedan, one 1/120 s step on the terrain", our_time * each, "µs", their_time * each, "Jolt", 10)
    yield Row("Sedan, the slowest step onto terrain not visited before", max(first) * 1e3, "ms")
