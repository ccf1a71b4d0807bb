"""One step of each two-wheeler on the terrain, beside the sedan's on the same course."""

import time

from benchmarks.report import Row, least_in_turn
from support.geometry import terrain, world_of
from wheelcaster.physics.vehicle import Controls, Vehicle, VehicleSpec
from wheelcaster.physics.vehicle.presets.stock import TWO_WHEELERS

RATE, STEPS = 120, 600
SPEED, RADIUS = 7.0, 25.0  # m/s and m


def seconds(world, preset):
    spec = VehicleSpec.preset(preset)
    vehicle = Vehicle(world, spec, (0, 0, 0), speed=SPEED)
    vehicle.settle()
    steer = (spec.wheels[-1].center[1] - spec.wheels[0].center[1]) / RADIUS / spec.max_steer
    pushing, coasting = (Controls(throttle, steer=steer, direct_steer=True) for throttle in (0.5, 0.0))
    start = time.process_time()
    for _ in range(STEPS):
        vehicle.step(1 / RATE, pushing if vehicle.speed < SPEED else coasting)
    taken = time.process_time() - start
    assert vehicle.speed > SPEED / 2 and not vehicle.has_fallen
    return taken


def measure():
    world = world_of(terrain(400))
    runs = (lambda preset=preset: seconds(world, preset) for preset in ("sedan", *TWO_WHEELERS))
    sedan, *others = (each * 1e6 / STEPS for each in least_in_turn(*runs, repeats=5))
    for preset, own in zip(TWO_WHEELERS, others, strict=True):
        yield Row(f"{preset.title()}, one step of a bend on the terrain", own, "µs", sedan, "Sedan", 1)
