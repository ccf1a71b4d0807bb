"""The character that Walk From Here stands in the scene."""

from math import atan2

import bpy
from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Matrix, Quaternion, Vector

from ...physics.character.placing import floor_in_sight
from ...physics.vectors import DOWN
from ..errors import SceneError
from ..models import character_figure, stock
from ..rig.assemble import attach, writable
from ..rig.rest_state import name_members
from ..rig.rigs import descendants
from ..scenery import Scenery


def add_visitor(
    scene: Scene, depsgraph: Depsgraph, collection: Collection, eye: Vector, rotation: Quaternion, flat: bool
) -> Object:
    """A character that faces the way of a view, on the ground below it, or else on what it looks at.

    An orthographic view is `flat`. Its eye has no true place, so what it looks at comes first.
    """
    writable(collection)
    unit = scene.unit_settings.scale_length
    world = Scenery(scene, depsgraph, follow=False).world
    origin, forward = (eye * unit)[:], (rotation @ Vector((0, 0, -1)))[:]
    build, ground = scene.wheelcaster.visitor, world.raycast(origin, DOWN)
    below, ahead = (
        ground and ground.point,
        floor_in_sight(world, origin, forward, build.radius, build.slope_limit),
    )
    feet = (ahead or below) if flat else (below or ahead)
    if feet is None:
        raise SceneError("There is no ground below the view or in the middle of it. Aim it at a floor.")
    right = rotation @ Vector((1, 0, 0))  # unlike the line of sight, this has a heading in the top view too
    turn = Quaternion((0, 0, 1), atan2(-right.y, -right.x))
    rig = stock.add_character(
        collection, Matrix.LocRotScale(Vector(feet) / unit, turn, [1 / unit] * 3), False
    )
    for name in type(build).__annotations__:
        setattr(rig.start.wheelcaster.character, name, getattr(build, name))
    rig.start.wheelcaster.target_speed = build.walk_speed
    attach(
        collection,
        "Character Figure",
        character_figure(build.radius, max(build.height, 2 * build.radius)),
        rig.body,
    )
    name_members(rig.start)
    return rig.start


def remove_visitor(start: Object) -> None:
    """With the mesh of its figure, and the materials that nothing else uses."""
    objects = [start, *descendants(start)]
    meshes = {obj.data for obj in objects if obj.data}
    materials = {material for mesh in meshes for material in mesh.materials}
    bpy.data.batch_remove([*objects, *meshes])
    bpy.data.batch_remove([material for material in materials if not material.users])
