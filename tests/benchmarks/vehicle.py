"""One step of the sedan on the terrain, beside Jolt's wheeled vehicle."""

import time

from benchmarks.report import Row, cpu_seconds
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


def jolt(mesh):
    """Seconds a step. Its vehicles stand on Y and face Z."""
    import culverin

    world = jolt_world((mesh[0][:, [0, 2, 1]] * (1, 1, -1), mesh[1]), gravity=(0, -9.81, 0))
    wheels = [{"pos": (w.center[0], -0.1, -w.center[1]), "radius": w.radius} for w in SEDAN.wheels]
    times = []
    for _ in range(3):
        body = world.create_body(
            pos=(0, 0.9, 0), size=(0.9, 0.3, 2.2), shape=culverin.SHAPE_BOX, mass=SEDAN.mass
        )
        world.step(1 / RATE)
        car = world.create_vehicle(body, wheels, "RWD")

        def run(car=car):
            for _ in range(STEPS):
                car.set_input(forward=THROTTLE, right=STEER)
                world.step(1 / RATE)

        times.append(cpu_seconds(run, repeats=1) / STEPS)
        assert sum(part**2 for part in world.get_velocity(body)) > 5**2
        car.destroy()
        world.destroy_body(body)
    return min(times)


def measure():
    mesh = terrain()
    world = world_of(mesh)
    first = ours(world)
    step = min(sum(ours(world)) for _ in range(3)) / STEPS
    yield Row("Sedan, one 1/120 s step on the terrain", step * 1e6, "µs", jolt(mesh) * 1e6, "Jolt", 10)
    yield Row("Sedan, the slowest step onto terrain not visited before", max(first) * 1e3, "ms")
