"""Guides vehicles along seeded random paths over real levels, and judges them by their poses alone.

Run it for a longer soak: `python tests/support/guided_soak.py FIRST_SEED COUNT`.
"""

import os
import sys
from functools import cache
from math import degrees, pi, radians
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy  # noqa: F401  (mathutils needs it)
from mathutils.bvhtree import BVHTree

from support.assets import level_meshes
from support.geometry import joined, world_of
from support.paths import DT, distances
from support.trailers import CARAVAN, SEMI, Combination
from wheelcaster.physics import Line, Mark
from wheelcaster.physics.vectors import axes, from_rotation_vector
from wheelcaster.physics.vehicle.presets.stock import ALL_PRESETS, TRAILERS

LEVELS = ("../towns/truck_town.glb", "recast_undulating.obj", "desert_track.glb")
PRESETS = [*([name] for name in ALL_PRESETS if name not in TRAILERS), CARAVAN, SEMI]


@cache
def level(name):
    """Its world, and a tree of the same triangles for the judge."""
    meshes = [mesh[1:] for mesh in level_meshes(name)]
    vertices, triangles = joined(*meshes)
    return world_of(*meshes), BVHTree.FromPolygons(vertices.tolist(), triangles.tolist()), vertices


def random_line(tree, vertices, length, random):
    """It wanders over whatever lies under the sky, and begins on open, level ground."""
    low, high = np.quantile(vertices, (0.02, 0.98), axis=0)
    top = vertices[:, 2].max() + 1
    while True:
        along = np.arange(0, length, 0.5)
        bends = sum(np.sin(along / random.uniform(6, 30) + random.uniform(0, 7)) for _ in range(2)) * 0.03
        headings = random.uniform(0, 2 * pi) + bends.cumsum() * 0.5
        places = (
            random.uniform(low, high)[:2] + np.c_[np.cos(headings), np.sin(headings)].cumsum(axis=0) * 0.5
        )
        hits = [tree.ray_cast((*place, top), (0, 0, -1))[0] for place in places]
        if all(hits) and np.ptp([hit.z for hit in hits[:20]]) < 1:
            return Line(np.array([hit[:] for hit in hits])[10:], False), headings.item(10)


def judge(world, tree, specs, line, heading, speed, marks, seconds):
    """The worst of each thing that must not happen."""
    train = Combination(specs, world, position=(0, 0, 1000))
    sim, car = train.sim, train.tractor
    x, y, z = line.points[0].tolist()
    car.place((x, y, z + 0.1), from_rotation_vector((0, 0, heading + pi / 2)), speed)
    driver = sim.follow(car, line, speed, marks, True)
    centres, ups, anchors, buried, longest = [], [], [], 0.0, 0.0
    lowest = 1.0
    for _ in range(round(seconds / DT)):
        sim.step(DT, {})
        lowest = min(lowest, *(axes(each.rotation)[2][2] for each in train.vehicles))
        centres.append(car.center_of_mass), ups.append(axes(car.rotation)[2]), anchors.append(driver.anchor)
        under, over = (tree.ray_cast(centres[-1], (0, 0, way))[0] for way in (-1, 1))
        buried = buried + DT if over and not under else 0.0
        longest = max(longest, buried)
    centres, ups = np.array(centres), np.array(ups)
    rise = (centres[24:, 2] - centres[:-24, 2]) / (24 * DT)
    return {
        "tilt": degrees(np.arccos(lowest)),
        "tumble": np.linalg.norm(ups[6:] - ups[:-6], axis=1).max() / (6 * DT),
        "rise": rise.max() / speed,
        "over": (centres[:, 2].max() - line.points[:, 2].max()) / (2 + speed**2 / 40),
        "buried": longest,
        "astray": distances(line, np.array(anchors)).max(),
    }


LIMITS = {"tilt": 80, "tumble": 8, "rise": 2.2, "over": 1, "buried": 0.5, "astray": 0.02}


def soak(seed, seconds=3.0):
    """A description of the run, and its figures that are over the limits."""
    random = np.random.default_rng(seed)
    name, preset = LEVELS[seed % len(LEVELS)], PRESETS[seed % len(PRESETS)]
    world, tree, vertices = level(name)
    speed = random.uniform(4, 22)
    line, heading = random_line(tree, vertices, speed * seconds + 15, random)
    drift = radians(random.uniform(-50, 50)) * (random.random() < 0.7)
    marks = [
        Mark(str(share), tuple(line.point_at(share)), drift=angle)
        for share, angle in ((0.2, 0), (0.45, drift), (0.75, 0))
    ]
    worst = judge(world, tree, preset, line, heading, speed, marks, seconds)
    text = f"{seed} {name[-16:]} {preset} {speed:.0f} m/s {degrees(drift):.0f}° " + " ".join(
        f"{key} {value:.2f}" for key, value in worst.items()
    )
    return text, {key: value for key, value in worst.items() if not value <= LIMITS[key]}


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for each in range(first, first + count):
        print(*soak(each), flush=True)
    os._exit(0)
