"""Keeps the channels of a linked rig. An override loses a custom property that its asset does not have."""

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...blender import animation
from ...blender.bulk import read
from ...notes import Kind, Note
from ...rig import ownership
from ...rig.linking import library_of
from ...rig.rigs import Rig, descendants, find_start
from .channels import BODY, PREFIX, WHEEL


def provide() -> None:
    """Gives each local rig that asks for channels their properties, baked or not, in case it gets linked."""
    for obj in bpy.data.objects:
        fields = {"BODY": BODY, "WHEEL": WHEEL}.get(obj.wheelcaster.role)
        start = find_start(obj) if fields and not (obj.library or obj.override_library) else None
        if fields and start and start.wheelcaster.delivery.has_channels and not obj.wheelcaster.rest.held:
            for name in (PREFIX + field for field in fields if PREFIX + field not in obj):
                obj[name] = 0.0


def restore() -> None:
    """Gives the keyed channels of overrides their properties again, once a file is opened."""
    for obj in bpy.data.objects:
        for name in _unsaved(obj):
            obj[name] = 0.0
            obj.update_tag()


def copy_to_extras(rig: Rig) -> None:
    """Gives our lamps their own copies of the channels that the body would lose, so they light anywhere."""
    if not rig.body.override_library:
        return
    unsaved, curves = _unsaved(rig.body), {curve.data_path: curve for curve in animation.curves(rig.body)}
    for obj in (each for each in descendants(rig.body) if not (each.library or each.override_library)):
        owners = [
            each for each in (obj, obj.data) if each and each.animation_data and ownership.is_stamped(each)
        ]
        drivers = (curve.driver for owner in owners for curve in owner.animation_data.drivers)
        targets = [
            target
            for target in (
                target for each in drivers for variable in each.variables for target in variable.targets
            )
            if target.data_path in curves
            and (target.id == obj or (target.id == rig.body and target.data_path[2:-2] in unsaved))
        ]
        with ownership.editing(*{obj, *owners} if targets else ()):
            for data_path in sorted({target.data_path for target in targets}):
                _drive_by_frame(obj, curves[data_path])
            for target in targets:
                target.id = obj


def _drive_by_frame(obj: Object, source: FCurve) -> None:
    obj[source.data_path[2:-2]] = 0.0
    keys = source.keyframe_points
    points, modes = read(keys, "co", np.float32, 2), read(keys, "interpolation", np.int32)
    animation.drive_by_frame(obj, source.data_path, points, modes)


def notes(rig: Rig) -> list[Note]:
    """Warns of keyed channels that the rig's library lacks, and that only `restore` brings back."""
    if not _unsaved(rig.body):
        return []
    return [
        Note(
            f'The custom properties of "{rig.start.name}" will be missing where Wheelcaster is not '
            "installed, though its lamps will light. To keep them, turn on Channels for the rig in "
            f'"{library_of(rig.body)}", and save it.',
            Kind.SETUP,
            rig.start,
        )
    ]


def _unsaved(obj: Object) -> list[str]:
    if not (obj.override_library and obj.override_library.reference):
        return []
    names = (curve.data_path[2:-2] for curve in animation.curves(obj))
    return [name for name in names if name.startswith(PREFIX) and name not in obj.override_library.reference]
