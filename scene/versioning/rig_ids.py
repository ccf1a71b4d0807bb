"""Format 1 had no rig ids, by which Remove Rig finds the parts that have lost their parent."""

from secrets import token_hex

from bpy.types import Object

from ..blender.hierarchy import children_of
from ..rig.linking import is_linked
from ..rig.rigs import START_ROLES, descendants, find_start

_BROKEN = "broken"  # Nothing says which rig a loose part came from, so all that is broken shares this id.


def was_rigged(obj: Object) -> bool:
    if not obj.wheelcaster.is_property_set("rigging"):
        return False
    rigging = obj.wheelcaster.rigging
    return bool(rigging.piece_of or rigging.is_joint or rigging.original.moved)


def name_rig(start: Object) -> None:
    """What the user has parented to the rig gets no id."""
    if not start.wheelcaster.rigging.rig_id:
        has_body = any(child.wheelcaster.role == "BODY" for child in children_of(start))
        rig_id = token_hex(4) if has_body else _BROKEN
        for obj in (start, *descendants(start)):
            if obj.wheelcaster.role in (*START_ROLES, "BODY", "WHEEL") or was_rigged(obj):
                _name(obj, rig_id)


def name_remnant(obj: Object) -> None:
    """For a part that had fallen off its rig already."""
    carries_model = obj.wheelcaster.role == "WHEEL" and any(map(was_rigged, children_of(obj)))
    if (carries_model or was_rigged(obj)) and not find_start(obj):
        _name(obj, _BROKEN)


def _name(obj: Object, rig_id: str) -> None:
    """A linked rig cannot be removed, and would get another id each time that the file is opened."""
    if not (obj.wheelcaster.rigging.rig_id or is_linked(obj)):
        obj.wheelcaster.rigging.rig_id = rig_id
