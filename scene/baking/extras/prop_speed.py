"""Has Blender's rigid-body world follow the Time Scale, by a driver that holds keys for its Speed."""

import numpy as np
from bpy.types import Scene

from ...blender import animation
from ...blender.rigid_bodies import active_bodies, has_only_props
from ...blender.time_map import TimeMap
from ...notes import Kind, Note
from ...rig import ownership

PATH = "rigidbody_world.time_scale"
KIND = "prop speed"


def restore_speed(scene: Scene) -> None:
    if ours := ownership.parts(scene, KIND):
        ownership.remove(ours)
        if scene.rigidbody_world:
            scene.rigidbody_world.time_scale = scene.wheelcaster.prop_speed


def match_time_scale(scene: Scene) -> list[Note]:
    """A simulation of the user's own is scenery, which plays on the timeline. So its Speed stays theirs.

    Call `restore_speed` first.
    """
    world, time_map = scene.rigidbody_world, TimeMap.of(scene)
    if time_map.is_plain or not active_bodies(scene):
        return []
    drivers = scene.animation_data.drivers if scene.animation_data else ()
    if any(curve.data_path == PATH for curve in (*drivers, *animation.curves(scene))):
        return []
    if not has_only_props(scene):
        text = (
            f'The rigid bodies of "{scene.name}" ignore the Time Scale, since some are not props. Use Make '
            "Props on those, or key Speed in the Rigid Body World."
        )
        return [Note(text, Kind.SETUP)]
    scene.wheelcaster.prop_speed = world.time_scale
    frames = np.arange(time_map.first, time_map.last + 1.0)
    # Blender takes the Speed at a frame for the step that ends there.
    speeds = world.time_scale * (time_map.action(frames) - time_map.action(frames - 1))
    ownership.stamp(animation.drive_by_frame(scene, PATH, np.column_stack([frames, speeds])), KIND)
    return []
