"""Brings a rig's extras into line with its switches after a bake, and takes them away with it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from bpy.types import Object, Scene

from ...notes import Note
from ...rig import ownership, visibility
from ...rig.rigs import Rig
from . import cameras, channels, collider, lamps, objects, skid_marks, smoke, tyre_squash
from .shot import Shot


class _Extra(NamedTuple):
    roles: tuple[str, ...]
    make: Callable[[Shot], Object]
    update: Callable[[Object, Shot], list[Note]] | None = None  # returns notes for the user
    clear: Callable[[Object], list[Note]] | None = None


def _empty(obj: Object) -> list[Note]:
    objects.emptied_mesh(obj)
    return []


_VEHICLE, _CHARACTER = ("VEHICLE",), ("CHARACTER",)
# By the name of the switch in `delivery`, which is also that of the pointer in `delivery.made`.
_EXTRAS = {
    "eye_camera": _Extra(_CHARACTER, cameras.make_eye, cameras.key_eye, cameras.clear),
    "chase_camera": _Extra(_VEHICLE + _CHARACTER, cameras.make_chase, cameras.key_chase, cameras.clear),
    "onboard_camera": _Extra(_VEHICLE, cameras.make_onboard),
    "skid_marks": _Extra(_VEHICLE, skid_marks.make, skid_marks.update, _empty),
    "smoke": _Extra(_VEHICLE, smoke.make, smoke.update, _empty),
    "tyre_squash": _Extra(_VEHICLE, tyre_squash.make, tyre_squash.update, _empty),
    "lights": _Extra(_VEHICLE, lamps.make, lamps.update, _empty),
    "collider": _Extra(_VEHICLE + _CHARACTER, collider.make, collider.update),
}
_TRACES = ("skid_marks", "smoke")  # They go where the body is shown, with all the user's offsets.


def deliver(shot: Shot) -> list[Note]:
    """Call it once the rig's keys are written. Returns notes for the user."""
    visibility.clear(shot.rig)
    has_channels = shot.rig.start.wheelcaster.delivery.channels
    if has_channels:  # They go in first and come out last, since the lamps' drivers read them.
        channels.write(shot)
    notes = [note for kind in _EXTRAS if kind not in _TRACES for note in _deliver(shot, kind)]
    if not has_channels:
        channels.clear(shot.rig)
    visibility.write(shot.rig, shot.frames, [pose.hidden for pose in shot.poses])
    return notes


def deliver_traces(shot: Shot) -> list[Note]:
    """Call it last, once the user's NLA layers lie over the keys again. Returns notes for the user."""
    return [note for kind in _TRACES for note in _deliver(shot, kind)]


def choose_camera(scene: Scene, rigs: Sequence[Rig]) -> None:
    """Gives a scene without a camera one of the rigs'. A vehicle's comes first, since it was asked for."""
    if scene.camera is None:
        made = (
            objects.find(rig, kind)
            for rig in sorted(rigs, key=lambda rig: not rig.is_vehicle)
            for kind in _EXTRAS
            if kind.endswith("camera") and getattr(rig.start.wheelcaster.delivery, kind)
        )
        scene.camera = next(filter(None, made), None)


def _deliver(shot: Shot, kind: str) -> list[Note]:
    rig, extra = shot.rig, _EXTRAS[kind]
    settings = rig.start.wheelcaster.delivery
    wanted = getattr(settings, kind) and (settings.channels or kind != "lights")
    if not (wanted and rig.start.wheelcaster.role in extra.roles):
        return _withdraw(rig, kind)
    notes = _let_go_if_remodelled(rig, kind)
    obj = objects.find(rig, kind) or objects.adopt(rig, kind, extra.make(shot))
    if extra.update:
        with _rewriting(obj):
            notes += extra.update(obj, shot)
    return notes


def withdraw(rig: Rig) -> list[Note]:
    """Call it before the rig's keys are cleared. Returns notes for the user."""
    visibility.clear(rig)
    notes = [note for kind in _EXTRAS for note in _withdraw(rig, kind)]
    channels.clear(rig)
    return notes


def _withdraw(rig: Rig, kind: str) -> list[Note]:
    notes = _let_go_if_remodelled(rig, kind)
    if kind == tyre_squash.KIND:
        notes += tyre_squash.remove_modifiers(rig)
    obj, clear = objects.find(rig, kind), _EXTRAS[kind].clear
    if obj is None:
        setattr(rig.start.wheelcaster.delivery.made, kind, None)
        return notes
    if clear:
        with _rewriting(obj):
            notes += clear(obj)
    return notes + objects.discard(rig, kind, obj)


def _let_go_if_remodelled(rig: Rig, kind: str) -> list[Note]:
    obj = objects.find(rig, kind)
    return [objects.let_go(rig, kind, obj)] if obj and objects.is_remodelled(obj) else []


def _rewriting(obj: Object) -> AbstractContextManager[None]:
    """A linked duplicate that shared the mesh keeps the old one."""
    if obj.type != "MESH":
        return nullcontext()
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    return ownership.editing(obj.data, obj)
