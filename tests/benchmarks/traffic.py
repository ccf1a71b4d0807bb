"""Traffic on the million-triangle terrain and in a town, beside one sedan, Jolt's vehicles and SUMO."""

import re
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import bpy
import numpy as np

from benchmarks import sumo
from benchmarks.bake import FRAMES, our_car, terrain_scene
from benchmarks.report import Row, cpu_seconds, least_in_turn
from support import geometry
from support.junction_trials import SIGNAL_TIMES
from support.peers import jolt_world
from support.roads import grid
from support.streets import add_lane, add_ring, fill, select
from support.traffic import SEDAN, TICK, TRUCK, VAN, filled, lanes_of, ring
from wheelcaster import scene
from wheelcaster.physics import Simulation
from wheelcaster.physics.traffic import Flow, Network, SignalCycle, Traffic
from wheelcaster.physics.traffic.network import GREEN
from wheelcaster.scene.baking import resuming

RATE, SECONDS = 120, 10
SPEED = 8.0  # m/s
SPACING = 18.0  # m of lane for each car
BLOCK, STUB = 80, 60  # m between two junctions, and out to the edge
SIDES = {100: 4, 1000: 13}  # junctions along each side of the town, by its cars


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


def town(count, side):
    """Flat ground with that many junctions along each side, all with signals."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=4000)
    bpy.context.scene.frame_end = FRAMES
    if not count:
        scene.add_vehicle().wheelcaster.throttle = 0.3
        return
    roads = [add_lane(*road.line.points.tolist(), name="Road") for road in grid(side, side, BLOCK, STUB)]
    select(*roads)
    bpy.ops.wheelcaster.make_roads()
    for x, y in product(range(side), repeat=2):
        bpy.ops.wheelcaster.add_signals(location=(x * BLOCK, y * BLOCK, 0))
    scene.add_traffic(roads, count)


def town_bake(count):
    town(count, SIDES[100])
    return min(whole_bake() for _ in range(3))


def town_flow(seconds):
    """Of 100 cars, without wheels and keys."""
    network, mix = Network(grid(SIDES[100], SIDES[100], BLOCK, STUB)), (*[SEDAN] * 9, VAN, VAN, TRUCK)
    lanes, cycle = lanes_of(network=network, models=mix), SignalCycle(2)
    approaches = [each for junction in network.junctions for each in junction.approaches]
    flow, phases = (
        Flow(lanes, filled(lanes, 100, mix), [a.line for a in approaches]),
        [a.phase for a in approaches],
    )
    flow.start([])
    start = time.process_time()
    for _ in range(round(seconds / TICK)):
        flow.stops = np.take(cycle.advance(TICK, *SIGNAL_TIMES), phases) != GREEN
        flow.advance(TICK, [])
    return time.process_time() - start


def first_bake(count):
    """Prints its seconds, and the megabytes that the town and its bake add to the process at its peak."""
    import wheelcaster

    wheelcaster.register()
    before = peak_megabytes()
    town(count, SIDES[count])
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
    seconds, sedan = town_bake(100), town_bake(0)
    yield Row(f"100 cars in a town, a whole bake of {FRAMES} frames", seconds, "s", sedan, "one sedan", 6)
    theirs = sumo.grid_seconds(SIDES[100], SIDES[100], BLOCK, STUB, 100, 70, round(TICK, 3))
    yield Row("Their flow alone, 70 s", min(town_flow(70) for _ in range(3)), "s", theirs, "SUMO", 5)
    (seconds, memory), (more_seconds, more_memory) = map(first_bake_alone, (100, 1000))
    yield Row("1,000 cars on ten times the roads, a first bake", more_seconds, "s", seconds, "100 cars", 11)
    yield Row("1,000 cars, peak memory", more_memory, "MB", memory, "100 cars", 11)
