"""The sidebar's parts for characters: their build, their skinned figure, and where they can go."""

from bpy.types import Context, Object, UILayout

from ..physics.gait.anatomy import PICKS
from ..scene.errors import SceneError
from ..scene.figure.clips import KINDS
from ..scene.figure.reading import armature_of
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import Rig, find_start
from . import RigPanel, SidebarPanel, casts, draw_group, split_layout


class WHEELCASTER_PT_character(RigPanel):
    bl_label = "Character"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("CHARACTER",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        settings = start.wheelcaster.character
        draw_group(self.layout, settings, "radius", "height")
        draw_group(self.layout, settings, "step_height", "slope_limit")
        draw_group(self.layout, settings, "walk_speed", "run_speed", "jump_speed")
        draw_group(self.layout, settings, "turn_time", "slow_on_stairs", "spheres")
        draw_group(self.layout, settings, "map_distance", "walkthrough")
        self.layout.prop(start.wheelcaster, "collide_with_rigs")


class WHEELCASTER_PT_game_movement(RigPanel):
    bl_label = "Game Movement"
    bl_parent_id = "WHEELCASTER_PT_character"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("CHARACTER",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        settings = start.wheelcaster.character
        draw_group(self.layout, settings, "acceleration", "air_control", "air_jumps", "coyote_time")
        draw_group(self.layout, settings, "use_max_drop", *("max_drop",) * settings.use_max_drop)
        draw_group(self.layout, settings, "route_jumps")


class WHEELCASTER_PT_figure(RigPanel):
    bl_label = "Figure"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("CHARACTER",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        layout, clips = self.layout, start.wheelcaster.clips
        if _armature(start) is None:
            layout.label(text="Its body has no armature", icon="INFO")
        draw_group(layout, clips, *KINDS)
        layout.operator("wheelcaster.find_clips", icon="VIEWZOOM")
        draw_group(layout, clips, "built_in", "plant_feet")


class WHEELCASTER_PT_bones(RigPanel):
    bl_label = "Bones"
    bl_parent_id = "WHEELCASTER_PT_figure"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("CHARACTER",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        if armature := _armature(start):
            _draw_picks(self.layout, start, armature)


class WHEELCASTER_PT_rider(RigPanel):
    bl_label = "Rider"
    bl_order = 1
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("VEHICLE",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        row = self.layout.row(align=True)
        row.operator("wheelcaster.seat_figure", icon="ARMATURE_DATA")
        row.operator("wheelcaster.seat_figure", text="Add Rider", icon="ADD").stock = True
        draw_group(self.layout, start.wheelcaster.riding, "seat", "grip", "footrest", "cranks")


class WHEELCASTER_PT_humanoid_bones(SidebarPanel):
    """For an armature that lends its clips."""

    bl_label = "Humanoid Bones"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and obj.type == "ARMATURE" and obj.animation_data and not find_start(obj))

    def draw(self, context: Context) -> None:
        _draw_picks(split_layout(self.layout), context.object, context.object)


def _armature(start: Object) -> Object | None:
    try:
        return armature_of(Rig.of(start))
    except SceneError:
        return None


def _draw_picks(layout: UILayout, holder: Object, armature: Object) -> None:
    layout.label(text="Empty ones are found for you")
    for first in range(0, len(PICKS), 3):
        column = layout.column(align=True)
        for name in PICKS[first : first + 3]:
            column.prop_search(holder.wheelcaster.clips, name, armature.data, "bones")


class WHEELCASTER_PT_visitor(SidebarPanel):
    bl_label = "Walk Settings"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_cast = context.object and context.object.wheelcaster.role in casts.TITLES
        return not (is_cast or active_rig(context))

    def draw(self, context: Context) -> None:
        layout, visitor = split_layout(self.layout), context.scene.wheelcaster.visitor
        draw_group(layout, visitor, "height", "radius", "step_height", "slope_limit")
        draw_group(layout, visitor, "walk_speed", "run_speed")


CLASSES = (
    WHEELCASTER_PT_character,
    WHEELCASTER_PT_game_movement,
    WHEELCASTER_PT_figure,
    WHEELCASTER_PT_bones,
    WHEELCASTER_PT_rider,
    WHEELCASTER_PT_humanoid_bones,
    WHEELCASTER_PT_visitor,
)
