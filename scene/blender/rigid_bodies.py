"""Blender's own rigid-body world."""

import bpy
from bpy.types import Object, Scene

from .time_map import TimeMap

PROP = "wheelcaster_prop"  # a custom property on what Make Props has set up
RIDES = "wheelcaster_rides"  # one on a prop that stands on moving ground
MOST_WEIGHT = 200  # Blender's limit on the weight of gravity in a rigid-body world


def active_bodies(scene: Scene) -> list[Object]:
    world = scene.rigidbody_world
    members = world.collection.all_objects if world and world.collection else ()
    return [obj for obj in members if obj.rigid_body and obj.rigid_body.type == "ACTIVE"]


def has_only_props(scene: Scene) -> bool:
    """Whether nothing in the world moves until it is pushed, so that we may set its start and its gravity."""
    return all(obj.get(PROP) or obj.rigid_body.use_start_deactivated for obj in active_bodies(scene))


def enrol(obj: Object, scene: Scene) -> None:
    """Gives the object rigid-body settings."""
    if not scene.rigidbody_world:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    if obj not in world.collection.objects.values():
        world.collection.objects.link(obj)  # Blender gives the settings to whatever joins this collection.


def cover_shot(scene: Scene) -> None:
    """Has the world run for as long as the rigs do. One with the user's own simulation keeps its start."""
    time_map, cache = TimeMap.of(scene), scene.rigidbody_world.point_cache
    cache.frame_end = max(cache.frame_end, time_map.last)
    if has_only_props(scene):
        # Blender may build the world with moving ground already at its second frame, inside the props on it.
        cache.frame_start = time_map.first - any(obj.get(RIDES) for obj in active_bodies(scene))


def bake_cache(scene: Scene) -> None:
    """Simulates the world afresh and keeps the result, so that any frame can be shown alone."""
    free_cache(scene)
    # Blender would add the subframe to each frame, and steps the world only on whole ones.
    subframe, scene.frame_subframe = scene.frame_subframe, 0.0
    with bpy.context.temp_override(scene=scene, point_cache=scene.rigidbody_world.point_cache):
        bpy.ops.ptcache.bake(bake=True)
    scene.frame_subframe = subframe


def free_cache(scene: Scene) -> None:
    world = scene.rigidbody_world
    with bpy.context.temp_override(scene=scene, point_cache=world.point_cache):
        bpy.ops.ptcache.free_bake()
    world.time_scale = world.time_scale  # Setting anything makes Blender drop the frames that it has kept.


def release_props(scene: Scene) -> bool:
    """Frees a baked cache that holds only props, so that no earlier bake knocks them over. Says if it did."""
    world = scene.rigidbody_world
    if is_held := bool(world and world.point_cache.is_baked and has_only_props(scene)):
        free_cache(scene)
    return is_held
