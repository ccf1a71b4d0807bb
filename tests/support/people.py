"""Grounds for crowds, and what their people's skins do as Blender plays them."""

from itertools import product

import bpy
import numpy as np

from support import scenes
from support.geometry import box
from wheelcaster import scene as api
from wheelcaster.scene.rig.rigs import Rig

KERB = 0.15


def add_mesh(name, vertices, triangles, unit=1.0):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((np.asarray(vertices) / unit).tolist(), [], np.asarray(triangles).tolist())
    return scenes.link(name, mesh)


def square(side=12.0, unit=1.0):
    return add_mesh("Square", *box((-side / 2, -side / 2, -1), (side / 2, side / 2, 0)), unit)


def block(reach=40.0):
    """Two roads that cross, with signals, raised pavements and a crossing on each arm. Gives both lists."""
    add_mesh("Asphalt", *box((-reach - 20, -reach - 20, -1), (reach + 20, reach + 20, 0)))
    pavements = []
    for x, y in product((-1, 1), repeat=2):
        # The corner is cut off, to leave room for cars that turn.
        outline = [(3.7, 8), (8, 3.7), (reach, 3.7), (reach, 9), (11, 9), (9, 11), (9, reach), (3.7, reach)]
        points = [(a * x, b * y, z) for z in (KERB, 0) for a, b in outline[:: x * y]]
        mesh = bpy.data.meshes.new("Pavement")
        mesh.from_pydata(
            points, [], [range(8), *((i, i + 8, (i + 1) % 8 + 8, (i + 1) % 8) for i in range(8))]
        )
        pavements.append(scenes.link("Pavement", mesh))
    ends = np.array([(reach + 10, 0, 0), (0, reach + 10, 0)])
    roads = [api.add_lane([tuple(-end), tuple(end)]) for end in ends]
    api.make_roads(roads)
    api.add_signals((0, 0, 0))
    for place in ((10, 0, 0), (-10, 0, 0), (0, 10, 0), (0, -10, 0)):
        api.add_crossing(place)
    return roads, pavements


def skin_of(start):
    return next(obj for obj in start.children_recursive if obj.type == "MESH")


def played(people, frames):
    """(frames, people, 3): where their bodies are, or NaN while they do not render."""
    parts, rows = [(Rig.of(start).body, skin_of(start)) for start in people], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([(np.nan,) * 3 if s.hide_render else b.matrix_world.translation[:] for b, s in parts])
    return np.array(rows)


def soles(people, frames):
    """(frames, people, feet, points, 3): the undersides of walkers' boots, or NaN while they are hidden."""
    skins, rows = list(map(skin_of, people)), []
    flat = [vertex for vertex in skins[0].data.vertices if vertex.co.z < 1e-4]
    feet = [[vertex.index for vertex in flat if vertex.co.x * side > 0] for side in (1, -1)]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        for skin in skins:
            shown = skin.evaluated_get(bpy.context.view_layer.depsgraph)
            points = [[(shown.matrix_world @ shown.data.vertices[i].co)[:] for i in foot] for foot in feet]
            rows.append(np.array(points) * (np.nan if skin.hide_render else 1))
    return np.reshape(rows, (len(frames), len(skins), *rows[0].shape))
