"""What a rig's body carries besides its own parts: objects that follow it, and other rigs."""

from collections.abc import Iterable

from bpy.types import Object

from ..blender.evaluation import unless_deleted
from ..blender.movement import playing_curves
from ..notes import Note
from .rest_state import hand_back
from .rigs import descendants, find_start

_CARRYING_CONSTRAINTS = {"ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS"}
_SETTING_OFF = ("throttle", "start_speed", "move", "jump", "teleport")


def carrying_body(obj: Object | None) -> Object | None:
    """The body that an object is, or hangs from by parents, constraints or an armature."""
    pending, seen = [obj], {None}
    for each in pending:
        if each and each not in seen:
            if each.wheelcaster.role == "BODY":
                return each
            seen.add(each)
            pending += (
                [each.parent, *_carriers(each)] if each.constraints or each.modifiers else [each.parent]
            )
    return None


def _carriers(obj: Object) -> list[Object | None]:
    """A ground that copies only a car's X and Y, to seem endless, is not carried by it."""
    found = [each.object for each in obj.modifiers if each.type == "ARMATURE"]
    for each in (each for each in obj.constraints if each.type in _CARRYING_CONSTRAINTS and each.enabled):
        keyed = any(curve.data_path == each.path_from_id("influence") for curve in playing_curves(obj))
        if (each.influence or keyed) and getattr(each, "use_z", True):
            found += [holder.target for holder in getattr(each, "targets", [each])]
    return found


def is_passenger(start: Object) -> bool:
    """Whether a rig hangs from another's body and has nowhere to go, so that it is simply carried along."""
    settings = start.wheelcaster
    if settings.role == "BODY" or not carrying_body(start) or settings.towed_by:
        return False
    if mount_of(start):
        return True
    keyed = {curve.data_path.removeprefix("wheelcaster.") for curve in playing_curves(start)}
    moves = (
        settings.throttle or settings.start_speed or any(settings.move) or keyed.intersection(_SETTING_OFF)
    )
    return not (moves or unless_deleted(settings.path) or unless_deleted(settings.follow.target))


def rider_of(start: Object) -> Object | None:
    """The start object of the figure that is seated on or in a vehicle. Another parent takes it off."""
    rider = unless_deleted(start.wheelcaster.riding.rider)
    is_on = (
        rider and rider.parent and rider.parent.wheelcaster.role == "BODY" and rider.parent.parent == start
    )
    return rider if is_on else None


def mount_of(start: Object) -> Object | None:
    """The start object of the vehicle that a figure is seated on."""
    vehicle = unless_deleted(find_start(start.parent))
    return vehicle if vehicle and rider_of(vehicle) == start else None


def as_mounts(starts: Iterable[Object]) -> list[Object]:
    """A seated figure is baked and cleared with its vehicle, which takes its place here."""
    return list(dict.fromkeys(mount_of(start) or start for start in starts))


def with_rider(start: Object) -> list[Object]:
    """All below a start object that its bake may change."""
    rider = rider_of(start)
    return [*descendants(start), *(descendants(rider) if rider else ())]


def unseat(start: Object) -> list[Note]:
    """Parts a figure from its vehicle, given either, and gives it its own pose back. It keeps its parent."""
    vehicle = mount_of(start) or start
    if not (rider := rider_of(vehicle)):
        return []
    vehicle.wheelcaster.riding.rider = None
    return [note for obj in descendants(rider) for note in hand_back(obj)]
