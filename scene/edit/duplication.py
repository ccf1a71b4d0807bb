"""Duplicate Rig: a copy that shares nothing with the original but materials and its path."""

import numpy as np
from bpy.types import Object, ViewLayer
from mathutils import Vector

from ..autorig.build.changes import frame_of
from ..autorig.build.wheel_tags import check_local
from ..baking import clear_bake
from ..blender import animation
from ..blender.evaluation import unless_deleted
from ..rig import towing
from ..rig.copying import RigCopier
from ..rig.rest_state import name_members
from ..rig.rigs import Rig

_SPACING = 1.6  # The copy stands this many widths of the rig to its left.
_LEAST_WIDTH = 3.0  # A rig counts as at least this many wheel radii wide.


def duplicate_rig(start: Object, view_layer: ViewLayer) -> Object:
    """The start object of a copy that stands beside the original, with its takes and without its bake.

    A combination is copied whole.
    """
    starts = towing.combination(start)
    width = max(_width(Rig.of(each)) for each in starts)
    family = dict.fromkeys(obj for each in starts for obj in (each, *each.children_recursive))
    originals = [obj for obj in family if unless_deleted(obj)]
    for obj in originals:
        check_local(obj)
        animation.check_not_tweaking(obj)
    objects = RigCopier(originals).independent()
    copies = dict(zip(originals, objects, strict=True))
    view_layer.update()
    for original, obj in copies.items():
        if obj.name in view_layer.objects:
            obj.hide_set(original.hide_get(view_layer=view_layer), view_layer=view_layer)

    shift = starts[0].matrix_world.to_3x3() @ Vector((_SPACING * width, 0, 0))
    for original in starts:
        copy = copies[original]
        _disown(copy, set(objects))
        name_members(copy)
        if original.parent not in family:
            copy.location += frame_of(original, False).to_3x3().inverted_safe() @ shift
        if copy.wheelcaster.towed_by:
            towing.tractor_chosen(copy)
    clear_bake([copies[each] for each in starts])
    view_layer.update()
    return copies[start]


def _disown(start: Object, own: set[Object]) -> None:
    """Makes a copy forget what was not copied with it, such as the original's ground and skid marks."""
    start.wheelcaster.lock_bake, start.wheelcaster.rigging.ground = False, None
    extras = start.wheelcaster.delivery.made
    for setting in extras.bl_rna.properties:
        if isinstance(value := getattr(extras, setting.identifier), Object) and value not in own:
            setattr(extras, setting.identifier, None)


def _width(rig: Rig) -> float:
    if not rig.wheels:
        return 2 * rig.start.wheelcaster.character.radius
    track = np.ptp([rig.in_body(caster).translation.x for caster in rig.wheels])
    over_tyres = float(track) + max(caster.wheelcaster.width for caster in rig.wheels)
    # A two-wheeler has no track, and needs room for its handlebar and to lean.
    return max(over_tyres, _LEAST_WIDTH * max(caster.wheelcaster.radius for caster in rig.wheels))
