"""Traffic on the million-triangle terrain, beside one sedan and beside Jolt's vehicles."""

import re
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np

from benchmarks.bake import FRAMES, our_car, terrain_scene
from benchmarks.report import Row, cpu_seconds, least_in_turn
from support import geometry
from support.peers import jolt_world
from support.streets import add_ring, fill
from support.traffic import SEDAN, filled, lanes_of, ring
from wheelcaster.physics import Simulation
from wheelcaster.physics.traffic import Traffic
from wheelcaster.scene.baking import resuming

RATE, SECONDS = 120, 10
SPEED = 8.0  # m/s
SPACING = 18.0  # m of lane for each car


def radii(count):
    """Of rings a lane apart, which give any count of cars the same room."""
    outward = 20 + 4.0 * np.arange(1000)
    return outward[: (2 * np.pi * outward).cumsum().searchsorted(SPACING * count) + 1]


def whole_bake():
    """From the first frame, with the terrain's trees already built."""
    bpy.ops.wheelcaster.clear_bake()
    resuming.forget()
    return cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)


def sedan_bake():
    our_car(0)
    return min(whole_bake() for _ in range(4))


def traffic_bake(count, repeats):
    terrain_scene(0)
    fill(*(add_ring(radius, z=5) for radius in radii(count)), count=count, speed=SPEED)
    return min(whole_bake() for _ in range(repeats))


def peak_megabytes():
    """From Linux's own count. That of `getrusage` starts at the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def first_bake(count):
    """Prints its seconds, and the megabytes that the cars and their bake add to the process at its peak."""
    import wheelcaster

    wheelcaster.register()
    terrain_scene(0).scale *= 2  # A thousand cars need the room.
    before = peak_megabytes()
    fill(*(add_ring(radius, z=5) for radius in radii(count)), count=count, speed=SPEED)
    seconds = cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)
    print(seconds, peak_megabytes() - before, flush=True)


def first_bake_alone(count):
    command = [sys.executable, "-c", f"from benchmarks.traffic import first_bake; first_bake({count})"]
    return map(
        float, subprocess.check_output(command, cwd=Path(__file__).parents[1]).splitlines()[-1].split()
    )


def our_physics(world, count):
    lanes = lanes_of(*(ring(radius, z=5) for radius in radii(count)), world=world)
    cars, simulation = filled(lanes, count, speeds=(SPEED, SPEED)), Simulation(world)
    traffic = simulation.add_traffic(Traffic(world, lanes, cars))
    start = time.process_time()
    for _ in range(RATE * SECONDS):
        simulation.step(1 / RATE)
    assert len(cars) == count and traffic.flow.speeds.min() > 3
    return time.process_time() - start


def jolt_physics(world, count):
    """They drive side by side, so none touches another. Jolt's vehicles stand on Y and face Z."""
    import culverin

    spec = SEDAN.spec
    wheels = [{"pos": (w.center[0], -0.1, -w.center[1]), "radius": w.radius} for w in spec.wheels]
    places = [(8.0 * (index % 20) - 80, 20.0 * (index // 20) - 90) for index in range(count)]
    bodies = [
        world.create_body(
            pos=(x, geometry.terrain_height(x, -z) + 0.9, z),
            size=(0.9, 0.3, 2.2),
            shape=culverin.SHAPE_BOX,
            mass=spec.mass,
        )
        for x, z in places
    ]
    world.step(1 / RATE)
    cars = [world.create_vehicle(body, wheels, "RWD") for body in bodies]
    for car in cars:
        car.set_input(forward=0.3)
    seconds = cpu_seconds(lambda: [world.step(1 / RATE) for _ in range(RATE * SECONDS)], repeats=1)
    assert np.median([np.linalg.norm(world.get_velocity(body)) for body in bodies]) > 3
    for car, body in zip(cars, bodies, strict=True):
        car.destroy()
        world.destroy_body(body)
    return seconds


def measure():
    mesh = geometry.terrain()
    world = geometry.world_of(mesh)
    peer = jolt_world((mesh[0][:, [0, 2, 1]] * (1, 1, -1), mesh[1]), gravity=(0, -9.81, 0))
    ours, theirs = least_in_turn(lambda: our_physics(world, 100), lambda: jolt_physics(peer, 100), repeats=3)
    yield Row("100 cars of traffic, 10 s of physics", ours, "s", theirs, "100 of Jolt's vehicles", 1)
    sedan, seconds = sedan_bake(), traffic_bake(100, repeats=4)
    yield Row(f"100 cars, a whole bake of {FRAMES} frames", seconds, "s", sedan, "one sedan", 10)
    (seconds, memory), (more_seconds, more_memory) = map(first_bake_alone, (100, 1000))
    yield Row("1,000 cars, a first bake", more_seconds, "s", seconds, "100 cars", 11)
    yield Row("1,000 cars, peak memory", more_memory, "MB", memory, "100 cars", 11)
