"""Ten times the terrain's area, beside the terrain itself."""

import subprocess
import sys
import tracemalloc
from functools import partial
from math import sqrt
from pathlib import Path

from benchmarks.report import Row, cpu_seconds, least_in_turn
from benchmarks.vehicle import STEPS, ours
from support.geometry import terrain, world_of
from wheelcaster.physics.vectors import DOWN

SIZES = (708, round(708 * sqrt(10)))  # cells along a side


def ready(mesh):
    world = world_of(mesh)
    assert world.raycast((0, 0, 9), DOWN)
    return world


def set_up_seconds(cells):
    """In a new process. In an old one the small terrain would reuse freed memory, and the large could not."""
    command = [sys.executable, "-m", "benchmarks.scaling", str(cells)]
    return float(subprocess.check_output(command, cwd=Path(__file__).parents[1]).splitlines()[-1])


def driven(cells):
    """A world after one drive, the bytes that it holds, and the most bytes a triangle on the way."""
    mesh = terrain(cells)
    tracemalloc.start()
    ours(world := ready(mesh))
    held, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return world, held, most / len(mesh[1])


def step_microseconds(world):
    return sum(ours(world)) / STEPS * 1e6


def measure():
    work, peer = "Ten times the terrain's area", "the terrain"
    small, large = least_in_turn(*(partial(set_up_seconds, cells) for cells in SIZES), repeats=5)
    yield Row(f"{work}: set-up", large, "s", small, peer, 11)
    worlds, held, peaks = zip(*map(driven, SIZES), strict=True)
    small, large = least_in_turn(*(partial(step_microseconds, world) for world in worlds), repeats=7)
    yield Row(f"{work}: step", large, "µs", small, peer, 1.3)
    yield Row(f"{work}: memory", held[1] / 1e6, "MB", held[0] / 1e6, peer, 11)
    yield Row(f"{work}: memory a triangle, at its peak", peaks[1], "bytes", target=200)


if __name__ == "__main__":
    print(cpu_seconds(partial(ready, terrain(int(sys.argv[1]))), repeats=1))
