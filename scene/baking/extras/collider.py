"""A rig's outline as an animated, passive member of Blender's rigid-body world, which knocks props over."""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
from bpy.types import Object, Scene

from ....physics.arrays import Floats
from ...blender import animation, rigid_bodies
from ...blender.clock import frame_range, set_frame
from ...blender.time_map import TimeMap
from ...notes import Kind, Note
from ...rig.ownership import BAKED
from ...scenery.gravity import match_gravity
from ...simulate.simulation import keeping_frame
from . import objects
from .prop_speed import match_time_scale, restore_speed
from .shot import Shot

KIND = "collider"
REACH = 30.0  # m from a rig's outline. A prop may be knocked this far into the way of another rig.
_LAYERS = "rigid_body.collision_collections"


def wanting(shots: Sequence[Shot]) -> list[Shot]:
    """Those that come near a rigid body. A rig that was added after Make Props gets its switch turned on."""
    scene = shots[0].scene
    if not (bodies := rigid_bodies.active_bodies(scene)):
        return [shot for shot in shots if shot.rig.start.wheelcaster.delivery.collider]
    with keeping_frame(scene):
        set_frame(scene, min(TimeMap.of(scene).first, scene.rigidbody_world.point_cache.frame_start))
        places = np.array([obj.matrix_world.translation for obj in bodies]) * shots[0].actor.unit
    has_props, near = any(obj.get(rigid_bodies.PROP) for obj in bodies), []
    for shot in shots:
        delivery = shot.rig.start.wheelcaster.delivery
        if has_props and not delivery.is_property_set(KIND):
            delivery.collider = True
        # The user's own simulation may throw its bodies anywhere.
        if delivery.collider and (not rigid_bodies.has_only_props(scene) or _comes_near(shot, places)):
            near.append(shot)
    return near


def _comes_near(shot: Shot, places: Floats) -> bool:
    """Heights do not count, as a prop may fall."""
    reach = REACH + np.linalg.norm(shot.outline(), axis=1).max()
    way = shot.motion.positions[~shot.motion.hidden, :2]
    return any((np.linalg.norm(way - place[:2], axis=1) < reach).any() for place in places)


def make(shot: Shot) -> Object:
    obj = objects.new_object(shot.rig, "Collider", bpy.data.meshes.new("Collider"), shot.rig.body)
    obj.display_type, obj.hide_render = "WIRE", True
    rigid_bodies.enrol(obj, shot.scene)
    body = obj.rigid_body
    body.type, body.kinematic, body.collision_shape = "PASSIVE", True, "CONVEX_HULL"
    body.use_margin, body.collision_margin = True, 0  # The default of 4 cm would swamp a toy.
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    hull = bmesh.new()
    for point in shot.in_body(shot.outline()):
        hull.verts.new(point)
    bmesh.ops.convex_hull(hull, input=hull.verts)
    bmesh.ops.delete(hull, geom=[vertex for vertex in hull.verts if not vertex.link_faces])
    hull.to_mesh(objects.emptied_mesh(obj))
    hull.free()
    rigid_bodies.enrol(obj, shot.scene)
    clear(obj)
    _key_absences(obj, shot)
    return []


def _key_absences(obj: Object, shot: Shot) -> None:
    """Bullet sweeps the collider from one frame's place to the next, so it meets nothing across a jump."""
    frames, motion = shot.motion.times.frames, shot.motion
    away = np.ceil(frames[motion.hidden | np.roll(motion.jumps, 1)])
    if not len(away):
        return
    whole = np.arange(frames[0], frames[-1] + 1)
    if animation.action_of(obj) is None:
        animation.assign(obj, bpy.data.actions.new(f"{obj.name} Bake"))
        obj.animation_data.action[BAKED] = True
    for index in np.flatnonzero(obj.rigid_body.collision_collections).tolist():
        animation.write_changes(obj, _LAYERS, index, whole, ~np.isin(whole, [*away, *away + 1]), held=True)


def clear(obj: Object) -> None:
    """Removes the keys of `_key_absences`."""
    curves = [curve for curve in animation.curves(obj) if curve.data_path == _LAYERS]
    for curve in curves if obj.rigid_body else ():
        obj.rigid_body.collision_collections[curve.array_index] = True
        animation.remove_curve(obj, curve)
    action = animation.action_of(obj)
    if curves and action and action.get(BAKED) and not animation.all_curves(action):
        bpy.data.actions.remove(action)


def settle(scene: Scene, always: bool = False) -> list[Note]:
    """Brings the rigid-body world into line with the colliders, once a bake is written.

    Its cache is baked, so that any frame renders alone. That of a simulation of the user's own stays live,
    unless it was baked before, or playing the scene would begin too late to fill it.
    """
    restore_speed(scene)
    world = scene.rigidbody_world
    made = (obj.wheelcaster.delivery.made for obj in scene.objects if obj.wheelcaster.role != "NONE")
    if not (world and world.enabled and any(each.collider for each in made)):
        return []
    was_baked = world.point_cache.is_baked
    rigid_bodies.free_cache(scene)
    rigid_bodies.cover_shot(scene)
    notes = match_gravity(scene) + match_time_scale(scene)
    bodies, is_early = rigid_bodies.active_bodies(scene), frame_range(scene)[0] < scene.frame_start
    is_ours = all(obj.get(rigid_bodies.PROP) for obj in bodies)
    if bodies and (always or was_baked or is_ours or (is_early and rigid_bodies.has_only_props(scene))):
        rigid_bodies.bake_cache(scene)
    if astray := [obj for obj in bodies if obj.get(rigid_bodies.PROP) and _is_off_its_origin(obj)]:
        more = f" and {len(astray) - 1:,} more" * (len(astray) > 1)
        text = f'The origin lies outside "{astray[0].name}"{more}, so it falls wrongly. Use Make Props again.'
        notes.append(Note(text, Kind.SETUP, astray[0]))
    return notes


def _is_off_its_origin(obj: Object) -> bool:
    """Blender takes the origin for the centre of mass, and applying the location moves it far away."""
    corners = np.array(obj.bound_box)
    return bool((np.abs(corners.mean(axis=0)) > np.ptp(corners, axis=0)).any())
