"""Copies of a rig that share its meshes and materials."""

from secrets import token_hex

from bpy.types import Collection, Object, ViewLayer

from ..blender import animation, pointers, rna
from ..blender.evaluation import unless_deleted
from ..blender.fingerprint import unnumbered
from ..rig import ownership, visibility
from ..rig.copying import RigCopier
from ..rig.rest_state import hand_back
from ..rig.rigs import FORMAT_VERSION, Rig, descendants, rest_basis

ARROW_SIZE = 0.25  # of a start's usual size, since a street full of arrows would hide the cars


class Pattern:
    """A rig that is made ready for traffic or a crowd, to be copied many times and then deleted."""

    def __init__(self, rig: Rig, label: str = "Traffic") -> None:
        self.objects = [rig.start, *descendants(rig.start)]
        self.from_body = (rig.body.matrix_parent_inverse @ rest_basis(rig.body)).inverted()
        for obj in self.objects:
            obj.name = f"{label} {unnumbered(obj.name).removeprefix(f'{label} ')}"
        settings = rig.start.wheelcaster
        settings.traffic.enabled = settings.delivery.channels = rig.is_vehicle
        settings.collide_with_rigs, settings.follow.preview = True, False
        rig.start.empty_display_size *= ARROW_SIZE
        self._copier = RigCopier(self.objects)

    def copy(self, collection: Collection) -> list[Object]:
        """In the order of `objects`."""
        copies, rig_id = self._copier.linked(collection), token_hex(4)
        for obj in copies:
            obj.wheelcaster.rigging.rig_id, obj.wheelcaster.rigging.given_name = rig_id, obj.name
        return copies


def stripped_copy(rig: Rig, collection: Collection, view_layer: ViewLayer) -> Rig:
    """One at rest, without the original's keys, path, extras or place."""
    extras = set(pointers.targets(rig.start.wheelcaster.delivery.made))
    originals = [rig.start, rig.body]
    for part in descendants(rig.body):  # A parent comes before its children.
        if unless_deleted(part) and part.parent in originals and part not in extras and part.type != "CAMERA":
            originals.append(part)
    copies = RigCopier(originals).linked(collection)
    start = copies[0]
    start.animation_data_clear()
    start.constraints.clear()
    start.parent = start.wheelcaster.rigging.ground = None
    settings = start.wheelcaster
    for name in ("path", "follow", "traffic", "crowd", *rna.names(type(settings), ~rna.SettingKind.SETUP)):
        settings.property_unset(name)
    settings.format_version, settings.headlights = FORMAT_VERSION, rig.start.wheelcaster.headlights
    # Parts that were hidden stay so, unless the whole rig had been put out of sight.
    is_shown = rig.start.visible_get(view_layer=view_layer)
    for original, obj in zip(originals, copies, strict=True):
        obj.hide_viewport = (
            is_shown and not original.visible_get(view_layer=view_layer) and not _is_driven(obj)
        )
        if obj.wheelcaster.rest.held:
            animation.assign(obj, None)
            for track in list(obj.animation_data.nla_tracks) if obj.animation_data else ():
                obj.animation_data.nla_tracks.remove(track)
            obj.wheelcaster.rest.action = None
            hand_back(obj)
    copy = Rig.of(start)
    visibility.clear(copy)
    ownership.remove(part for obj in copies for part in ownership.parts(obj))
    return copy


def _is_driven(obj: Object) -> bool:
    return bool(obj.animation_data and obj.animation_data.drivers.find("hide_viewport"))
