"""The parts of the Move panel for a curve, a road, its furniture, the traffic or a crowd."""

from bpy.types import Collection, Context, Object, UILayout

from ..scene.rig.crowd import crowd_of, is_in_crowd, people_among, people_text
from ..scene.rig.rigs import find_role, find_start
from ..scene.rig.traffic import STREET_ROLES, cars_among, cars_text, group_of, is_road, is_traffic, listed
from ..scene.settings.roads import road_fields
from . import RigPanel, draw_group
from .fields import draw_field


def draw_road(layout: UILayout, context: Context, obj: Object) -> None:
    settings = obj.wheelcaster
    if settings.role == "STOP_LINE":
        layout.use_property_decorate = True
        layout.prop(settings.traffic, "stop")
        return
    if settings.role in ("CROSSING", "DOOR"):
        _draw_for_people(layout, "crowd")
        return
    if settings.role == "BUS_STOP":
        layout.prop(settings.bus_stop, "dwell")
        picked = [each.start for each in settings.bus_stop.vehicles if each.start]
        layout.label(text=f"For {listed(picked) or 'every bus'}", translate=False)
        layout.operator("wheelcaster.pick_callers", icon="RESTRICT_SELECT_OFF")
    elif settings.role in STREET_ROLES:
        signals = (find_role(obj, "SIGNALS") or obj).wheelcaster.signals
        keyable = layout.column(align=True)
        keyable.use_property_decorate = True
        for name in ("green", "amber", "all_red", "offset"):
            keyable.prop(signals, name)
    elif is_road(obj):
        draw_group(layout, settings.road, "enabled", *road_fields(), "ends")
        layout.row().prop(context.scene.wheelcaster, "driving_side", expand=True)
    else:
        layout.operator("wheelcaster.make_roads", icon="GRID")
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("wheelcaster.add_traffic", icon="COMMUNITY")
    row.operator("wheelcaster.park_cars", icon="AUTO")
    _draw_furnishing(column)


def _draw_furnishing(layout: UILayout) -> None:
    row = layout.row(align=True)
    for name in ("Signals", "Stop Line", "Bus Stop"):
        row.operator(f"wheelcaster.add_{name.lower().replace(' ', '_')}", text=name)


def _draw_for_people(layout: UILayout, *more: str) -> None:
    row = layout.row(align=True)
    for name in (*more, "crossing", "door"):
        row.operator(f"wheelcaster.add_{name}", text=name.title())


def draw_traffic(layout: UILayout, start: Object) -> None:
    group = group_of(start)
    _draw_members(layout, group, cars_text(len(cars_among(group.objects))), "remove_traffic")
    _draw_furnishing(layout)
    _draw_for_people(layout, "crowd")


def draw_crowd(layout: UILayout, start: Object) -> None:
    group = crowd_of(start)
    _draw_members(layout, group, people_text(len(people_among(group.objects))), "remove_crowd")
    _draw_for_people(layout)


def _draw_members(layout: UILayout, group: Collection, count: str, remover: str) -> None:
    row = layout.row(align=True)
    row.label(text=f"{group.name}: {count}", icon="OUTLINER_COLLECTION", translate=False)
    row.prop(
        group.wheelcaster, "lock_bake", text="", icon="LOCKED" if group.wheelcaster.lock_bake else "UNLOCKED"
    )
    row.operator(f"wheelcaster.{remover}", text="", icon="TRASH")
    draw_field(layout, group.wheelcaster, "speed")


class WHEELCASTER_PT_traffic(RigPanel):
    bl_label = "This Car"
    bl_parent_id = "WHEELCASTER_PT_move"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = find_start(context.object)
        return start is not None and is_traffic(start)

    def draw_rig(self, _context: Context, start: Object) -> None:
        layout, settings = self.layout, start.wheelcaster
        layout.prop(settings, "path", text="Lane")
        draw_field(layout, settings, "target_speed")
        draw_group(layout, settings.traffic, "headway", "acceleration", "seed")
        keyable = layout.column(align=True)
        keyable.use_property_decorate = True
        keyable.prop(settings.traffic, "enabled")
        keyable.prop(settings.follow, "guided")
        row = layout.row(align=True)
        for way in ("DRIVEN", "GUIDED"):
            row.operator("wheelcaster.leave_traffic", text=f"Make {way.title()}").way = way
        layout.operator("wheelcaster.drive", text="Drive It Away", icon="PLAY")


class WHEELCASTER_PT_person(RigPanel):
    bl_label = "This Person"
    bl_parent_id = "WHEELCASTER_PT_move"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = find_start(context.object)
        return start is not None and is_in_crowd(start)

    def draw_rig(self, _context: Context, start: Object) -> None:
        draw_field(self.layout, start.wheelcaster, "target_speed")
        draw_group(self.layout, start.wheelcaster.crowd, "stands", "party", "seed")
        self.layout.operator("wheelcaster.leave_crowd", icon="ARMATURE_DATA")


CLASSES = (WHEELCASTER_PT_traffic, WHEELCASTER_PT_person)
