"""Tells whether an object can move or appear in the course of a shot, without visiting any frame."""

from collections.abc import Iterator
from itertools import chain

from bpy.types import ID, FCurve, NlaStrip, NlaTrack, Object

from .animation import all_curves, curves

# The data paths of what places an object begin with one of these.
TRANSFORM = ("location", "rotation_", "scale", "delta_", "constraints[")


def may_move(
    obj: Object, keys: tuple[str, ...] = TRANSFORM, *, parents: bool = True, simulated: bool = True
) -> bool:
    """Whether an object's place can differ from one frame to another. In doubt, it can.

    Of its own action, only the curves whose data paths begin with one of `keys` count. Without `parents`,
    the question is whether it moves relative to its parent, or to the bone that it hangs from. Without
    `simulated`, its being an active rigid body does not count.
    """
    return bool(
        any(curve.data_path.startswith(keys) and not curve.mute for curve in curves(obj))
        or any(curve.data_path.startswith(TRANSFORM) and not curve.mute for curve in _layered_curves(obj))
        or any(constraint.enabled for constraint in obj.constraints)
        or (simulated and obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        or rides_on_data(obj)
        or (parents and obj.parent and (obj.parent_type == "BONE" or may_move(obj.parent)))
    )


def rides_on_data(obj: Object) -> bool:
    """Whether it hangs from its parent's vertices, or travels along its parent by Path Animation."""
    parent = obj.parent
    if parent is None or obj.parent_type != "OBJECT":
        return parent is not None and obj.parent_type != "BONE"
    return bool(parent.type == "CURVE" and parent.data.use_path and parent.data.animation_data)


def may_appear(obj: Object) -> bool:
    """Whether an object's visibility is animated."""
    return any(curve.data_path == "hide_viewport" for curve in playing_curves(obj))


def playing_curves(owner: ID) -> Iterator[FCurve]:
    """The curves of the owner's action, drivers and NLA strips, without those that are muted."""
    return (curve for curve in chain(curves(owner), _layered_curves(owner)) if not curve.mute)


def _layered_curves(owner: ID) -> Iterator[FCurve]:
    if data := owner.animation_data:
        yield from data.drivers
        for track in data.nla_tracks if data.use_nla else ():
            if track.is_solo or not track.mute:
                yield from _strip_curves(track)


def _strip_curves(holder: NlaTrack | NlaStrip) -> Iterator[FCurve]:
    for strip in holder.strips:
        yield from all_curves(strip.action) if strip.action else _strip_curves(strip)
