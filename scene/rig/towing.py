"""Which rig tows which. A trailer names its tractor, and stands in its frame so that the two move as one."""

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Object

from ..blender.evaluation import unless_deleted
from ..errors import RigError
from .traffic import listed


def is_trailer(start: Object) -> bool:
    settings = start.wheelcaster
    return settings.role == "VEHICLE" and (settings.hitch.is_trailer or settings.towed_by is not None)


def make_trailer(start: Object, kind: str, location: Sequence[float]) -> None:
    """`location` is the hitch's, in the frame of the trailer's body."""
    hitch = start.wheelcaster.hitch
    hitch.is_trailer, hitch.kind, hitch.location = True, kind, location


def hitch(trailer: Object, tractor: Object) -> None:
    """Joins two start objects where they stand. Their world matrices must be up to date."""
    matrix = trailer.matrix_world.copy()
    trailer.parent, trailer.matrix_parent_inverse = tractor, tractor.matrix_world.inverted_safe()
    trailer.matrix_basis, trailer.wheelcaster.towed_by = matrix, tractor


def unhitch(trailer: Object) -> None:
    tractor, matrix = trailer.wheelcaster.towed_by, trailer.matrix_world.copy()
    trailer.wheelcaster.towed_by = None
    if tractor and trailer.parent == tractor:
        trailer.parent, trailer.matrix_world = None, matrix


def set_legs(start: Object, legs: Object, lift: float) -> None:
    """Names the part of the model that is raised by `lift` while the trailer is hitched."""
    settings = start.wheelcaster
    settings.hitch.legs, settings.hitch.leg_lift, legs.wheelcaster.collide = legs, lift, False
    tractor_chosen(start)


def tractor_chosen(start: Object) -> None:
    """Blender clears a pointer to a deleted object without calling this, so the name tells of the loss."""
    tractor, settings = start.wheelcaster.towed_by, start.wheelcaster.hitch
    settings.tractor_name = tractor.name if tractor else ""
    if tractor:  # Traffic takes no trailers.
        tractor.wheelcaster.traffic.enabled = False
    if settings.legs:
        settings.legs.delta_location.z = settings.leg_lift if tractor else 0.0


def tractor_of(start: Object) -> Object | None:
    tractor = unless_deleted(start.wheelcaster.towed_by) if start.wheelcaster.role == "VEHICLE" else None
    return tractor if tractor and tractor.wheelcaster.role == "VEHICLE" else None


def leader_of(start: Object) -> Object:
    """The vehicle at the head of its combination, which may be itself. Any loop is cut."""
    chain = [start]
    while (tractor := tractor_of(chain[0])) and tractor not in chain:
        chain.insert(0, tractor)
    return chain[0]


def combination(start: Object) -> list[Object]:
    """The start objects that are hitched together with this one, from front to back."""
    if start.wheelcaster.role != "VEHICLE":
        return [start]
    towed = [obj for obj in bpy.data.objects if obj.wheelcaster.towed_by and unless_deleted(obj)]
    members = [leader_of(start)]
    for member in members:
        members += [obj for obj in towed if tractor_of(obj) == member and obj not in members]
    return members


def with_combinations(starts: Iterable[Object], among: Sequence[Object]) -> list[Object]:
    """These start objects, and those `among` a scene's that are hitched to them, in the order of `among`."""
    wanted = list(starts)
    towing = {each for start in among if (tractor := tractor_of(start)) for each in (start, tractor)}
    members = {member for start in wanted if start in towing for member in combination(start)}
    if members.intersection(among).issubset(wanted):
        return wanted
    return [start for start in among if start in members or start in wanted]


def locked_among(starts: Sequence[Object]) -> list[Object]:
    """A combination is baked as one, so Lock Bake on any member holds for all."""
    return with_combinations([start for start in starts if start.wheelcaster.lock_bake], starts)


def check_hitches(start: Object, starts: Sequence[Object]) -> None:
    """Refuses a trailer that cannot be towed by one of these `starts`. Its whole combination is to blame."""
    settings, tractor = start.wheelcaster, tractor_of(start)
    if settings.role != "VEHICLE" or not (settings.towed_by or settings.hitch.tractor_name):
        return
    members, name = combination(start), f'"{start.name}"'
    if tractor == start:
        problem = f"{name} tows itself. Set its Towed By to another vehicle"
    elif tractor is None:
        pointer = settings.towed_by
        fault = "is no vehicle's start object" if unless_deleted(pointer) else "has been deleted"
        other = pointer.name if pointer else settings.hitch.tractor_name
        problem = f'{name} is towed by "{other}", which {fault}. Choose another tractor, or click Unhitch'
    elif tractor_of(members[0]):
        problem = f"{listed(members)} tow each other in a loop. Clear Towed By on the one that leads"
    elif len(twins := [each for each in members if tractor_of(each) == tractor]) > 1:
        problem = f'{listed(twins)} are towed by the same "{tractor.name}". Hitch one behind the other'
    elif tractor not in starts:
        problem = f'{name} is towed by "{tractor.name}", which is not in this scene. Add it, or click Unhitch'
    else:
        return
    # The vehicle that it was hitched to would drive off alone, and leave the trailer's keys behind.
    former = [each.parent for each in members if each.parent in starts and each.parent not in members]
    raise RigError(f"{problem}.", [*members, *former])
