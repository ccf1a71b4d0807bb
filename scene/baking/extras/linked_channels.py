"""Keeps the channels of a linked rig. An override loses a custom property that its asset does not have."""

import bpy
from bpy.types import Object

from ...blender import animation
from ...notes import Kind, Note
from ...rig.linking import library_of
from ...rig.rigs import Rig, find_start
from .channels import BODY, PREFIX, WHEEL


def provide() -> None:
    """Gives each local rig that asks for channels their properties, baked or not, in case it gets linked."""
    for obj in bpy.data.objects:
        fields = {"BODY": BODY, "WHEEL": WHEEL}.get(obj.wheelcaster.role)
        start = find_start(obj) if fields and not (obj.library or obj.override_library) else None
        if fields and start and start.wheelcaster.delivery.channels and not obj.wheelcaster.rest.held:
            for name in (PREFIX + field for field in fields if PREFIX + field not in obj):
                obj[name] = 0.0


def restore() -> None:
    """Gives the keyed channels of overrides their properties again, once a file is opened."""
    for obj in bpy.data.objects:
        for name in _unsaved(obj):
            obj[name] = 0.0
            obj.update_tag()


def notes(rig: Rig) -> list[Note]:
    """Warns of keyed channels that the rig's library lacks, and that only `restore` brings back."""
    if not _unsaved(rig.body):
        return []
    return [
        Note(
            f'The custom properties of "{rig.start.name}" will be missing where Wheelcaster is not '
            f'installed. To keep them, turn on Channels for the rig in "{library_of(rig.body)}", and '
            "save it.",
            Kind.SETUP,
            rig.start,
        )
    ]


def _unsaved(obj: Object) -> list[str]:
    if not (obj.override_library and obj.override_library.reference):
        return []
    names = (curve.data_path[2:-2] for curve in animation.curves(obj))
    return [name for name in names if name.startswith(PREFIX) and name not in obj.override_library.reference]
