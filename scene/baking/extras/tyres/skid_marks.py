"""Skid marks and wet tracks: one mesh, whose faces a stock Geometry Nodes tree reveals in time."""

from collections.abc import Iterator
from math import dist
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, NodeTree, Object

from .....physics import vectors
from .....physics.arrays import Floats
from .....physics.vectors import Vec3
from .....physics.vehicle import WheelSpec
from ....blender.bulk import fill_mesh
from ....blender.nodes import empty_material, modifier_tree
from ....notes import Note
from ....simulate.actors import VehicleActor
from ....simulate.ground import has_setting
from ..objects import emptied_mesh, new_object, shared
from ..shot import Shot
from .contacts import WheelTrack

NAME = "Wheelcaster Skid Marks"
LIFT = 0.015  # A mark lies this many radii of the wheel above the ground, so that the two do not flicker.
WIDTH = 0.85  # in widths of the tyre
SHORTEST = 0.05  # A tyre that has moved less than this many radii adds no face yet.
# The base colour, roughness, specular level and opacity. A tyre wipes the water off, so its track is dull.
_RUBBER, _TRACK = (0.008, 0.9, 0.1, 0.8), (0.045, 0.65, 0.35, 0.55)


class _Print(NamedTuple):
    """A line across a mark."""

    frame: float
    strength: float
    middle: Vec3
    normal: Vec3  # of the ground


def make(shot: Shot) -> Object:
    obj = new_object(shot.rig, "Skid Marks", bpy.data.meshes.new(NAME), shot.rig.start)
    obj.data.materials.append(shared(bpy.data.materials, NAME, _material, *_RUBBER))
    obj.modifiers.new("Reveal", "NODES").node_group = shared(bpy.data.node_groups, NAME, _reveal)
    obj.visible_shadow = False
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    assert isinstance(shot.actor, VehicleActor)
    corners: list[Vec3] = []
    faces, frames, strengths, slots = [], [], [], []
    for index, (track, wheel) in enumerate(zip(shot.shown_tracks, shot.actor.build.spec.wheels, strict=True)):
        wet = has_setting(track.hits, "wet")
        lift = LIFT * (1 + index / 16) * wheel.radius  # A rear tyre may run in the very track of a front one.
        kinds = enumerate((track.sliding * ~wet, 1.0 * wet))
        for slot, mark in ((s, mark) for s, each in kinds for mark in _marks(shot, track, wheel, each, lift)):
            for at, line in enumerate(mark[1:], len(corners) // 2):
                faces.append((2 * at, 2 * at + 1, 2 * at + 3, 2 * at + 2))
                frames.append(line.frame)
                slots.append(slot)
            corners += _edges(mark, WIDTH * wheel.width / 2)
            strengths += [line.strength for line in mark]
    mesh = emptied_mesh(obj)
    points = shot.in_parent(np.reshape(corners, (-1, 3)), shot.motion.start_matrices[0])
    fill_mesh(mesh, points, np.array(faces), strength=np.repeat(strengths, 2))
    mesh.attributes.new("frame", "FLOAT", "FACE").data.foreach_set("value", frames)
    if any(slots):
        if len(mesh.materials) == 1:
            mesh.materials.append(shared(bpy.data.materials, "Wheelcaster Wet Tracks", _material, *_TRACK))
        mesh.polygons.foreach_set("material_index", slots)
    return []


def _marks(
    shot: Shot, track: WheelTrack, wheel: WheelSpec, strengths: Floats, lift: float
) -> Iterator[list[_Print]]:
    """Each unbroken mark of one tyre."""
    jumped = np.append(False, shot.motion.jumps[:-1])
    middles = track.patches + track.normals * lift
    lines = map(_Print, shot.frames, strengths.tolist(), middles.tolist(), track.normals.tolist())
    mark: list[_Print] = []
    for line, prints in zip(lines, track.touching & ~track.carried & ~jumped, strict=True):
        if prints and mark and dist(line.middle, mark[-1].middle) < SHORTEST * wheel.radius:
            continue
        if prints and (line.strength or (mark and mark[-1].strength)):
            mark.append(line)  # A mark begins and ends on a line without strength, and so fades in and out.
            continue
        if len(mark) > 1:
            yield mark
        mark = [line] if prints else []
    if len(mark) > 1:
        yield mark


def _edges(mark: list[_Print], half_width: float) -> Iterator[Vec3]:
    """The two ends of each line. It lies square to the mark, so that a sideways slide has a width too."""
    for before, line, after in zip([mark[0], *mark[:-1]], mark, [*mark[1:], mark[-1]], strict=True):
        left = vectors.cross(line.normal, vectors.sub(after.middle, before.middle))
        size = vectors.length(left)
        for side in (half_width, -half_width):
            yield vectors.add_scaled(line.middle, left, side / size if size else 0.0)


def _material(name: str, grey: float, roughness: float, specular: float, opacity: float) -> Material:
    material, nodes = empty_material(name)
    material.diffuse_color, material.roughness = (grey, grey, grey, opacity), roughness
    material.surface_render_method = "BLENDED"
    strength = nodes.add("ShaderNodeAttribute", attribute_name="strength")[2]
    inputs = {
        "Base Color": (grey, grey, grey, 1),
        "Roughness": roughness,
        "Specular IOR Level": specular,
        "Alpha": nodes.math("MULTIPLY", strength, opacity),
    }
    nodes.add("ShaderNodeOutputMaterial", {"Surface": nodes.add("ShaderNodeBsdfPrincipled", inputs)[0]})
    return material


def _reveal(name: str) -> NodeTree:
    """Deletes the faces whose `frame` is still to come."""
    nodes, given = modifier_tree(name)
    to_come = nodes.math("GREATER_THAN", nodes.attribute("frame"), nodes.frame())
    inputs = {"Geometry": given["Geometry"], "Selection": to_come}
    nodes.add("NodeGroupOutput", {0: nodes.add("GeometryNodeDeleteGeometry", inputs, domain="FACE")[0]})
    return nodes.tree
