"""Use as Steering Wheel: makes the selected objects turn with the steering, where rigging found none."""

from collections.abc import Sequence
from math import radians

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ..autorig.build import changes
from ..autorig.build.wheel_tags import check_local
from ..autorig.detect.islands import Islands
from ..autorig.detect.rounds import Round
from ..autorig.detect.steering_wheel import fit_ring
from ..baking.extras.material_patches import read_patches
from ..errors import SceneError
from ..rig.assemble import add_joint
from ..rig.rest_state import hand_back
from ..rig.rigs import Rig, find_role, find_start

_SAMPLES = 4000  # The rim is fitted to this many points on the objects' surface.
_WIDEST_GAP = radians(200)  # A rim may have a gap this wide, since a yoke has no upper half.


def pick_steering_wheel(scene: Scene, selected: Sequence[Object]) -> Object:
    """Hangs the objects from a new pivot on their column, and returns it. A `SceneError` changes nothing."""
    rig = _rig_of(selected)
    tops = [obj for obj in selected if not any(obj in other.children_recursive for other in selected)]
    ring = _ring_of(scene, rig, tops)
    frames = {obj: rig.in_body(obj) @ obj.matrix_basis.inverted_safe() for obj in tops}

    pivot = add_joint(rig, "Steering Wheel", rig.body, ring.center, ring.radius)
    pivot.rotation_euler = Vector(ring.axis).to_track_quat("X", "Z").to_euler()
    for obj, frame in frames.items():
        changes.adopt(obj, pivot, pivot.matrix_basis.inverted() @ frame)
    rig.start.wheelcaster.steering_wheel = pivot
    if earlier := rig.steering_wheel:
        hand_back(earlier)
        if earlier.wheelcaster.rigging.is_joint and not bpy.data.user_map(subset=[earlier])[earlier] & set(
            bpy.data.objects
        ):
            bpy.data.objects.remove(earlier)
    return pivot


def _rig_of(selected: Sequence[Object]) -> Rig:
    if not selected:
        raise SceneError("Nothing is selected. Select the objects of the steering wheel.")
    start = find_start(selected[0])
    for obj in selected:
        check_local(obj)
        holder = find_role(obj, "BODY", "WHEEL")
        on_body = holder is not None and holder != obj and holder.wheelcaster.role == "BODY"
        if not (on_body and start and start.wheelcaster.role == "VEHICLE" and find_start(obj) == start):
            raise SceneError(
                f'"{obj.name}" is no part of this vehicle\'s body. Select only the steering wheel.'
            )
        if obj.wheelcaster.rigging.is_joint:
            raise SceneError(f'"{obj.name}" is a joint of the rig. Select the meshes of the steering wheel.')
    assert start
    return Rig.of(start)


def _ring_of(scene: Scene, rig: Rig, tops: list[Object]) -> Round:
    patches = read_patches(scene, rig, [part for top in tops for part in (top, *top.children_recursive)])
    if patches:
        corners = np.concatenate([patch.corners[..., :3] for patch in patches]).reshape(-1, 3)
        model = Islands(corners, np.arange(len(corners)).reshape(-1, 3))
        points = model.scatter(np.arange(len(model.triangles)), _SAMPLES)
        if ring := fit_ring(points, model.vertices, np.eye(3), _WIDEST_GAP):
            return ring
    raise SceneError(
        f'"{tops[0].name}" is no ring that faces the driver. Separate the steering wheel from the rest, or '
        "parent it to an empty whose X is the column and choose that as Pivot."
    )
