"""Ten times the terrain's area, beside the terrain itself."""

import tracemalloc
from math import sqrt

from benchmarks.report import Row, cpu_seconds
from benchmarks.vehicle import STEPS, ours
from support.geometry import terrain, world_of
from wheelcaster.physics.vectors import DOWN


def ready(mesh):
    world = world_of(mesh)
    assert world.raycast((0, 0, 9), DOWN)
    return world


def figures(cells):
    """Seconds to set up, seconds a step, and the bytes held after a drive and at most."""
    mesh = terrain(cells)
    set_up = cpu_seconds(lambda: ready(mesh))
    tracemalloc.start()
    ours(world := ready(mesh))
    held, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return set_up, min(sum(ours(world)) for _ in range(5)) / STEPS, held, most, len(mesh[1])


def measure():
    small, large = figures(708), figures(round(708 * sqrt(10)))
    work, peer = "Ten times the terrain's area", "the terrain"
    yield Row(f"{work}: step", large[1] * 1e6, "µs", small[1] * 1e6, peer, 1.3)
    yield Row(f"{work}: set-up", large[0], "s", small[0], peer, 11)
    yield Row(f"{work}: memory", large[2] / 1e6, "MB", small[2] / 1e6, peer, 11)
    yield Row(f"{work}: memory a triangle, at its peak", large[3] / large[4], "bytes", target=200)
