"""Add Trailer and Unhitch."""

from bpy.props import EnumProperty
from bpy.types import Context

from ..scene.edit.coupling import add_trailer, hitch_up
from ..scene.errors import SceneError
from ..scene.paths.owners import active_rig
from ..scene.rig import towing
from ..scene.rig.assemble import writable
from ..scene.rig.reading import reading_rigs
from ..scene.rig.rigs import find_start
from ..scene.settings.vehicle import TRAILER_ITEMS
from . import InObjectMode, SceneOperator, select_only


class WHEELCASTER_OT_add_trailer(SceneOperator, InObjectMode):
    """Add a trailer, hitched behind the active vehicle and any trailers that it has"""

    bl_idname = "wheelcaster.add_trailer"
    bl_label = "Add Trailer"

    preset: EnumProperty(name="Preset", description="The kind of trailer", items=TRAILER_ITEMS)

    def run(self, context: Context) -> None:
        start = active_rig(context)
        if start is None or start.wheelcaster.role != "VEHICLE":
            raise SceneError("No vehicle is active. Click any part of the one that is to tow the trailer.")
        collection = writable(context.collection)
        with reading_rigs(context.view_layer):
            trailer = add_trailer(context.scene, context.view_layer, collection, start, self.preset)
        select_only(context, trailer.start)


class WHEELCASTER_OT_hitch_trailer(SceneOperator, InObjectMode):
    """Move the selected trailer onto the hitch of the other selected vehicle, or of the one that tows it"""

    bl_idname = "wheelcaster.hitch_trailer"
    bl_label = "Hitch Up"

    def run(self, context: Context) -> None:
        # The active one comes last, so that it tows if both are trailers.
        objects = [*(obj for obj in context.selected_objects if obj != context.object), context.object]
        starts = dict.fromkeys(find_start(obj) for obj in objects)
        vehicles = [start for start in starts if start and start.wheelcaster.role == "VEHICLE"]
        trailer = next(filter(towing.is_trailer, vehicles), None)
        others = [start for start in vehicles if start != trailer] or [trailer and towing.tractor_of(trailer)]
        if trailer is None or len(others) > 1 or others[0] is None:
            raise SceneError("Select one trailer, and the one vehicle that is to tow it.")
        with reading_rigs(context.view_layer):
            hitch_up(context.scene, context.view_layer, trailer, others[0])


class WHEELCASTER_OT_unhitch(SceneOperator):
    """Leave the trailer standing on its legs where it starts"""

    bl_idname = "wheelcaster.unhitch"
    bl_label = "Unhitch"

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        return bool(start and (start.wheelcaster.towed_by or start.wheelcaster.hitch.tractor_name))

    def run(self, context: Context) -> None:
        towing.unhitch(active_rig(context))


CLASSES = (WHEELCASTER_OT_add_trailer, WHEELCASTER_OT_hitch_trailer, WHEELCASTER_OT_unhitch)
