"""The passive rigid bodies that hold props up."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...physics import Collider, World
from ...physics.arrays import Floats
from ..blender.bulk import fill_mesh
from ..blender.movement import may_move
from ..blender.rigid_bodies import enrol
from ..rig import ownership
from ..rig.assemble import attach
from ..rig.linking import is_linked
from ..scenery.sources import Origin

REACH = 50.0  # Scenery within this many metres of a prop stops it.
COPIED_REACH = 20.0  # The same for instances, since a copy of a whole forest would fill the memory.
MARGIN = 0.002  # m; Blender's default of 4 cm leaves props hovering.
FRICTION = 0.8  # Blender multiplies those of two bodies.
_GROUND = "wheelcaster_prop_ground"  # a custom property that marks the copy


def add_body(obj: Object, scene: Scene, kind: str, shape: str) -> None:
    enrol(obj, scene)
    body = obj.rigid_body
    body.type, body.collision_shape, body.mesh_source, body.friction = kind, shape, "FINAL", FRICTION
    body.use_margin, body.collision_margin = True, min(MARGIN / scene.unit_settings.scale_length, 1)


def make_ground(scene: Scene, world: World, places: Floats) -> None:
    """The scenery near the props becomes passive. What cannot be a rigid body is copied into one mesh."""
    copied = []
    for collider in world.colliders:
        low, high = collider.bounds
        gap = np.linalg.norm(places - places.clip(low, high), axis=1).min()
        if gap > REACH:
            continue
        origin: Origin = collider.data
        obj = origin.owner.find(bpy.data.objects)
        assert obj
        if obj.type != "MESH" or origin.source != origin.owner or is_linked(obj):
            copied += [collider] * bool(gap < COPIED_REACH)
        elif not obj.rigid_body:
            add_body(obj, scene, "PASSIVE", "MESH")
            obj.rigid_body.kinematic = may_move(obj)
    ownership.discard(obj for obj in scene.objects if obj.get(_GROUND))
    if copied:
        _copy_ground(scene, copied)


def _copy_ground(scene: Scene, colliders: list[Collider]) -> None:
    corners = np.concatenate(
        [
            (each.mesh.vertices @ each.matrix[:3, :3].T + each.matrix[:3, 3])[each.mesh.triangles]
            for each in colliders
        ]
    )
    mesh = bpy.data.meshes.new("Prop Ground")
    fill_mesh(mesh, corners / scene.unit_settings.scale_length, np.arange(3 * len(corners)).reshape(-1, 3))
    obj = attach(scene.collection, "Prop Ground", mesh, None)
    obj.display_type, obj.hide_render, obj.hide_select, obj.wheelcaster.collide = "BOUNDS", True, True, False
    add_body(obj, scene, "PASSIVE", "MESH")
    obj[_GROUND] = True
    ownership.stamp(obj)
