"""Add > Wheelcaster."""

import bpy
from bpy.types import Context, Menu

from ..scene.paths.owners import active_rig
from ..scene.settings.vehicle import TRAILER_ITEMS


class WHEELCASTER_MT_add(Menu):
    bl_label = "Wheelcaster"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        columns = self.layout.row()
        layout = columns.column()
        layout.operator_menu_enum("wheelcaster.add_vehicle", "preset", text="Vehicle", icon="AUTO")
        layout.operator("wheelcaster.add_walker", text="Person", icon="ARMATURE_DATA")
        layout.operator("wheelcaster.add_wheel", text="Wheel Caster", icon="MESH_CYLINDER")
        layout.operator_menu_enum("wheelcaster.add_camera", "kind", text="Camera", icon="VIEW_CAMERA")
        layout.separator()
        # With a vehicle active, a trailer is hitched to it. Otherwise it stands at the cursor.
        start = active_rig(context)
        adds = "add_trailer" if start and start.wheelcaster.role == "VEHICLE" else "add_vehicle"
        for preset, label, *_ in TRAILER_ITEMS:
            layout.operator(f"wheelcaster.{adds}", text=label, icon="LINKED").preset = preset
        layout.operator("wheelcaster.add_from_data_sheet", text="Vehicle from Data Sheet...", icon="TEXT")
        layout.separator()
        layout.operator("wheelcaster.add_proving_ground", text="Proving Ground", icon="MESH_GRID")
        layout.operator("wheelcaster.add_probe", text="Probe", icon="EMPTY_SINGLE_ARROW")
        layout = columns.column()
        layout.operator("wheelcaster.add_street", text="Street", icon="HOME")
        layout.operator("wheelcaster.draw_lane", text="Lane", icon="GREASEPENCIL")
        layout.operator("wheelcaster.make_roads", text="Roads from Selected", icon="GRID")
        layout.operator("wheelcaster.add_traffic", text="Traffic", icon="COMMUNITY")
        layout.operator("wheelcaster.park_cars", text="Parked Cars", icon="AUTO")
        layout.operator("wheelcaster.add_signals", text="Signals", icon="LIGHT")
        layout.operator("wheelcaster.add_bus_stop", text="Bus Stop", icon="PAUSE")
        layout.operator("wheelcaster.add_stop_line", text="Stop Line", icon="SNAP_MIDPOINT")
        layout.separator()
        layout.operator("wheelcaster.add_crowd", text="Crowd", icon="COMMUNITY")
        layout.operator("wheelcaster.add_crossing", text="Crossing", icon="ALIGN_JUSTIFY")
        layout.operator("wheelcaster.add_door", text="Door", icon="EMPTY_SINGLE_ARROW")


def _draw_in_add_menu(menu: Menu, _context: Context) -> None:
    menu.layout.menu(WHEELCASTER_MT_add.__name__, icon="AUTO")


CLASSES = (WHEELCASTER_MT_add,)


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_draw_in_add_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_draw_in_add_menu)
