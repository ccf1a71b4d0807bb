"""Finds what is left of a rig whose start, body or casters were deleted, and puts it together for removal."""

from bpy.types import Object, Scene
from mathutils import Matrix

from ..blender.evaluation import unless_deleted
from ..rig.assemble import attach
from ..rig.rigs import START_ROLES, descendants, find_start, starts_in
from .build.changes import hang

SKELETON = (*START_ROLES, "BODY", "WHEEL")  # the roles of the objects that a rig consists of


def find_rig(obj: Object | None) -> Object | None:
    """The start object of the rig that an object is in, or the top one of the remains that it is in."""
    if start := find_start(obj):
        return start
    while obj is not None and not _is_remnant(obj):
        obj = obj.parent
    return obj


def gather(scene: Scene, root: Object) -> tuple[Object | None, list[Object]]:
    """The start object, if it is still there, and the objects that have fallen off it. It changes nothing."""
    rig_id = root.wheelcaster.rigging.rig_id
    alike = [start for start in starts_in(scene) if start.wheelcaster.rigging.rig_id == rig_id]
    bodiless = [start for start in alike if _body_of(start) is None]
    start = root if root.wheelcaster.role in START_ROLES else None
    if start is None and root.wheelcaster.role != "BODY":
        start = next(iter(bodiless), None)
    grounds = {each.wheelcaster.rigging.ground for each in starts_in(scene)}
    loose = [
        obj
        for obj in scene.objects
        if _is_remnant(obj) and obj.wheelcaster.rigging.rig_id == rig_id and obj not in grounds
    ]
    bodies = [obj for obj in loose if obj.wheelcaster.role == "BODY"]
    if root in bodies:
        return None, [root, *(obj for obj in loose if rig_id and obj not in bodies)]
    loose = [obj for obj in loose if obj not in bodies]
    if start is None:
        return None, list(dict.fromkeys([root, *loose]))
    if _body_of(start) is None:
        return start, loose
    # Clear Parent resets the parent inverse, and deleting a caster leaves that of its children.
    is_alone = bool(rig_id) and len(alike) <= 1
    return start, [obj for obj in loose if is_alone and obj.matrix_parent_inverse != Matrix()]


def mend(scene: Scene, start: Object | None, loose: list[Object]) -> Object:
    """Gives the rig a start and a body again, with the loose objects under them. Returns the start."""
    collection = scene.collection
    if start is None:
        start = attach(collection, "Start", None, None)
        start.wheelcaster.role, start.wheelcaster.rigging.home = "VEHICLE", Matrix()
    for obj in (start, *descendants(start)):
        if obj.wheelcaster.role in SKELETON and not unless_deleted(obj):
            collection.objects.link(obj)
    for obj in loose:
        if obj.wheelcaster.role == "BODY":
            hang(obj, start, obj.matrix_parent_inverse.copy())
    body = _body_of(start)
    if body is None:
        body = attach(collection, "Body", None, start)
        body.wheelcaster.role = "BODY"
    for obj in loose:
        if obj != body:
            hang(obj, body, obj.matrix_parent_inverse.copy())
    return start


def _body_of(start: Object) -> Object | None:
    return next((child for child in start.children if child.wheelcaster.role == "BODY"), None)


def _is_remnant(obj: Object) -> bool:
    """Whether it has no parent, and was once in a rig. One that was put together by hand has no rig id."""
    settings, rigging = obj.wheelcaster, obj.wheelcaster.rigging
    if obj.parent or settings.role in START_ROLES:
        return False
    was_baked = settings.role == "WHEEL" and settings.rest.held
    return bool(rigging.rig_id) or settings.role == "BODY" or rigging.is_joint or was_baked
