"""What an older format made without a stamp gets one here, if the user can be seen not to have changed it.

Format 1 had no stamps at all, and format 2 had none on the drivers that hide a car of the traffic.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1

from bpy.types import Object, bpy_struct

from ..autorig.removal import has_additions
from ..blender import animation, rna
from ..blender.fingerprint import unnumbered
from ..rig import ownership, visibility
from ..rig.linking import is_linked
from ..rig.rest_state import TRANSFORM_PATHS, move_to_rest
from ..rig.rigs import descendants
from ..rig.traffic import is_traffic

# The extras of format 1, with the label in the name of each.
_EXTRAS = {
    "eye_camera": "Eye Camera",
    "chase_camera": "Chase Camera",
    "onboard_camera": "On-Board Camera",
    "skid_marks": "Skid Marks",
    "collider": "Collider",
}
# What format 1 left out of its fingerprints.
_VOLATILE = (
    *("name", "tag", "matrix_", "dimensions", "active", "is_", "select", "execution_time", "texspace_"),
    "wheelcaster",
)


def stamp_piece(obj: Object) -> None:
    """For a piece that Rig Vehicle split from a model, and for the object that it was split from."""
    rigging = obj.wheelcaster.rigging
    if rigging.piece_of:
        if _lacks_stamp(obj) and not (has_additions(obj) or _is_animated(obj)):
            with _at_rest(obj):
                ownership.stamp(obj)
    elif rigging.original.mesh and obj.type == "MESH" and _lacks_stamp(obj.data):
        ownership.stamp(obj.data)


def stamp_extras(start: Object) -> None:
    """The old fingerprint differs between Blender versions too. An extra that stays unstamped is kept."""
    for kind, label in _EXTRAS.items():
        obj = getattr(start.wheelcaster.delivery.made, kind)
        if obj and obj.data and _lacks_stamp(obj) and label in obj.name:
            with _at_rest(obj):
                if _fingerprint(obj) == obj.wheelcaster.delivery.fingerprint:
                    ownership.stamp(obj, kind)


def stamp_visibility(start: Object) -> None:
    """Ours are the drivers that pass on nothing but the body's keyed property."""
    for part in descendants(start):
        for curve in part.animation_data.drivers if part.animation_data and not part.library else ():
            reads = [variable.targets[0].data_path for variable in curve.driver.variables]
            is_plain = curve.driver.type == "SUM" and reads == [f'["{visibility.HIDDEN}"]']
            if is_plain and curve.data_path in visibility.SWITCHES and not ownership.is_stamped(curve):
                ownership.stamp(curve, visibility.KIND)


def stamp_strips(start: Object) -> None:
    """A bake that was put in a strip had a mark, and the stamp of its keys tells whether it is changed."""
    for action in {strip.action for part in descendants(start) for strip in animation.strips_of(part)}:
        if action.get("wheelcaster_in_strip") and not is_linked(action) and ownership.is_untouched(action):
            ownership.stamp(action, ownership.IN_STRIP)


def name_traffic_parts(start: Object) -> None:
    """Add Traffic began every name alike, and only a copy has a mesh of its own beside a namesake."""
    parts = list(descendants(start)) if is_traffic(start) else []
    shared = {unnumbered(part.name) for part in parts if part.data and part.data.users > 1}
    for part in parts:
        is_copy = part.data and part.data.users == 1 and unnumbered(part.name) in shared
        if part.name.startswith("Traffic ") and not (is_copy or part.wheelcaster.rigging.given_name):
            part.wheelcaster.rigging.given_name = part.name


def _lacks_stamp(block: Object) -> bool:
    return not (ownership.is_stamped(block) or is_linked(block))


@contextmanager
def _at_rest(obj: Object) -> Iterator[None]:
    """A stamp is compared once the bake is cleared, so it has to hold the transform without the bake."""
    if not obj.wheelcaster.rest.held:
        yield
        return
    mode, transform = obj.rotation_mode, {name: getattr(obj, name)[:] for name in TRANSFORM_PATHS}
    move_to_rest(obj)
    try:
        yield
    finally:
        obj.rotation_mode = mode
        for name, value in transform.items():
            setattr(obj, name, value)


def _is_animated(block: Object) -> bool:
    """By anything but a bake."""
    data, action = block.animation_data, animation.action_of(block)
    return bool(data and (data.drivers or data.nla_tracks or (action and not action.get(ownership.BAKED))))


def _fingerprint(obj: Object) -> str:
    parts = [obj, obj.rigid_body, *obj.modifiers, *obj.constraints]
    parts += [obj.data, obj.data.dof] if obj.type == "CAMERA" else []
    state = [_plain(part, name) for part in parts if part for name in rna.editable(part, _VOLATILE)]
    state += [slot.name for slot in obj.material_slots]
    for owner in (obj, obj.data):
        state.append(_is_animated(owner))
        state.append([key for key, value in owner.items() if isinstance(value, int | float | str)])
    return sha1(repr(state).encode(), usedforsecurity=False).hexdigest()


def _plain(struct: bpy_struct, name: str) -> object:
    field, value = struct.bl_rna.properties[name], getattr(struct, name)
    if field.type == "POINTER":
        return value is not None
    if field.type == "FLOAT":
        return [each + 0.0 for each in (value if field.is_array else [value])]  # -0.0 + 0.0 is 0.0
    if isinstance(value, set):
        return sorted(value)
    return tuple(value) if getattr(field, "is_array", False) else value
