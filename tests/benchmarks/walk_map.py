"""The walk map and its routes, counted in steps of the character that they are for."""

import tracemalloc
from functools import partial

import numpy as np

from benchmarks.character import our_walk
from benchmarks.report import Row, cpu_seconds
from support.assets import inventory, level_meshes
from support.buildings import block, failed_routes, house, room, world_with
from support.random_walk import shared_level, walks
from wheelcaster.physics import CharacterSpec, WalkMap

STEPS = 2000
ROUTES = 40
WITHIN = 20  # m from the start, for the routes that are walked


def measure():
    name, spec = "fantasy_inn.glb", CharacterSpec()
    level, start = shared_level(name), inventory()["levels"][name]["spawn"]
    spells = [(track[0].tolist(), controls) for track, controls in walks(level, spec, STEPS, seed=1)]
    step = sum(cpu_seconds(partial(our_walk, level.world, spec, *spell)) for spell in spells) / STEPS * 1e3
    mapping = cpu_seconds(lambda: WalkMap(level.world, spec, start), repeats=2) * 1e3
    yield Row(f"Walk map of `{name}`", mapping, "ms", step, "a character's step", 30_000)

    reach = WalkMap(level.world, spec, start)
    pairs = np.random.default_rng(1).choice(reach.points, (ROUTES, 2))
    times = np.array([cpu_seconds(partial(reach.route, *pair), repeats=2) for pair in pairs]) * 1e3
    yield Row(f"A route on it: mean of {ROUTES}", times.mean(), "ms", step, "a character's step", 300)
    yield Row(f"A route on it: slowest of {ROUTES}", times.max(), "ms", step, "a character's step", 300)

    platforms, player = (
        world_with(level_meshes("kenney_platformer.glb")),
        CharacterSpec(0.3, 1, jump_speed=7, air_jumps=1),
    )
    platforms.gravity = (0, 0, -25)
    jumping = (
        cpu_seconds(lambda: WalkMap(platforms, player, (0, 0, 0.6), jump_run_speed=4.17), repeats=2) * 1e3
    )
    yield Row(
        "Walk map of `kenney_platformer.glb` with jumps", jumping, "ms", step, "a character's step", 30_000
    )

    small, large = (_hall(half, spec) for half in (15, 30))
    for index, (kind, unit) in enumerate((("time", "ms"), ("memory", "MB"))):
        yield Row(f"Walk map of a 60 m hall: {kind}", large[index], unit, small[index], "a 30 m hall", 4.5)
    field = world_with([block("Field", (-2000, -2000, -1), (2000, 2000, 0))])
    yield Row(
        "Refusing to map a 4 km field", cpu_seconds(partial(_refused, field, spec), repeats=1), "s", target=2
    )

    for name, world, start in _levels():
        failed = failed_routes(world, spec, WalkMap(world, spec, start, distance=WITHIN), 100)
        yield Row(f"Of 100 routes in {name}, not walked to the end", len(failed), "", target=1, counted=True)


def _levels():
    yield "a house of three storeys", world_with(house(), 0.3), (0, 0, 0)
    for name, facts in inventory()["levels"].items():
        yield f"`{name}`", world_with(level_meshes(name)), facts["spawn"]


def _hall(half, spec):
    work = partial(WalkMap, world_with(room(half)), spec, (0, 0, 0))
    seconds = cpu_seconds(work, repeats=1)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds * 1e3, peak / 1e6


def _refused(world, spec):
    try:
        WalkMap(world, spec, (0, 0, 0))
    except ValueError:
        return
    raise AssertionError("it was mapped")
