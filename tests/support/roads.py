"""Centre lines for tests."""

import json

import numpy as np

from support.assets import asset
from wheelcaster.physics.path import Line
from wheelcaster.physics.traffic.network import Road

MAPS = ("berlin", "bristol", "georgia_roundabout", "tempe")


def centre_line(*points, closed=False, **settings):
    return Road(Line(np.array([(*point, 0.0)[:3] for point in points], float), closed), **settings)


def circle(radius):
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def crossroads(reach=100, **settings):
    return [
        centre_line((-reach, 0), (reach, 0), **settings),
        centre_line((0, -reach), (0, reach), **settings),
    ]


def roundabout(radius, reach=100, lanes=1):
    ways = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    ring = centre_line(*circle(radius), closed=True, forward_lanes=lanes, backward_lanes=0)
    return [ring, *(centre_line(way * radius, way * reach) for way in ways)]


def grid(columns, rows, block=80, stub=60, **settings):
    right, top = (columns - 1) * block, (rows - 1) * block
    along = [centre_line((-stub, i * block), (right + stub, i * block), **settings) for i in range(rows)]
    return along + [
        centre_line((i * block, -stub), (i * block, top + stub), **settings) for i in range(columns)
    ]


def map_roads(name):
    """Its roads, and whether they are driven on the left."""
    found = json.loads(asset(f"roads/{name}.json").read_text("utf-8"))
    roads = [centre_line(*road["points"], backward_lanes=int(not road["one_way"])) for road in found["roads"]]
    return roads, found["driving_side"] == "LEFT"
