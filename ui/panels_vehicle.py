"""The sidebar's panels for tuning a vehicle and its wheels."""

from math import isclose
from typing import Any

from bpy.types import Context, Object, UILayout

from ..scene.blender.units import number_text
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import descendants, find_role, find_start
from ..scene.rig.traffic import is_traffic
from . import RigPanel, SidebarPanel, draw_group, split_layout


class WHEELCASTER_PT_vehicle(RigPanel):
    bl_label = "Vehicle"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("VEHICLE",)

    def draw_rig(self, context: Context, start: Object) -> None:
        settings = start.wheelcaster.vehicle
        draw_group(self.layout, settings, "mass", "kilowatts", "grip", "softness")
        self.layout.prop(start.wheelcaster, "collide_with_rigs")
        size = (
            start.matrix_world.median_scale * context.scene.unit_settings.scale_length / settings.stated_scale
        )
        if not isclose(size, 1, rel_tol=0.01):
            self.layout.label(
                text=f"Resized ×{number_text(size)}: weighs {number_text(settings.mass * size**3)} kg",
                icon="INFO",
            )


class WHEELCASTER_PT_performance(RigPanel):
    bl_label = "Performance"
    bl_order = 3
    bl_parent_id = "WHEELCASTER_PT_move"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("VEHICLE",)

    def draw_rig(self, _context: Context, start: Object) -> None:
        self.layout.use_property_decorate = True
        draw_group(self.layout, start.wheelcaster.performance, "roll", "pitch", "bounce")
        if not is_traffic(start):
            draw_group(self.layout, start.wheelcaster.performance, "life", "seed")


class TuningPanel(RigPanel):
    bl_parent_id = "WHEELCASTER_PT_vehicle"
    bl_options = {"DEFAULT_CLOSED"}
    groups: tuple[tuple[str, ...], ...] = ()  # of vehicle settings
    per_axle: tuple[str, ...] = ()

    def draw_rig(self, _context: Context, start: Object) -> None:
        settings = start.wheelcaster.vehicle
        if self.per_axle:
            _draw_axles(self.layout, settings, self.per_axle)
        for names in self.groups:
            draw_group(self.layout, settings, *names)


def _draw_axles(layout: UILayout, settings: Any, names: tuple[str, ...]) -> None:
    """A table with a column for the front and one for the rear."""
    split = layout.split(factor=0.4)
    split.use_property_split = False
    labels, values = split.column(align=True), split.row(align=True)
    labels.alignment = "RIGHT"
    labels.label(text="")
    for name in names:
        labels.label(text=settings.front.bl_rna.properties[name].name)
    for title, axle in (("Front", settings.front), ("Rear", settings.rear)):
        column = values.column(align=True)
        column.label(text=title)
        for name in names:
            column.prop(axle, name, text="")


class WHEELCASTER_PT_suspension(TuningPanel):
    bl_label = "Suspension"
    per_axle = ("frequency", "bump_damping", "rebound_damping", "anti_roll", "camber", "toe")
    groups = (("bump_travel", "droop_travel"),)


class WHEELCASTER_PT_tyres(TuningPanel):
    bl_label = "Tyres"
    per_axle = ("grip_factor", "slide_grip", "cornering_stiffness", "slip_stiffness", "rolling_resistance")
    groups = (("probe",),)


class WHEELCASTER_PT_drivetrain(TuningPanel):
    bl_label = "Drivetrain"
    groups = (
        ("drive", "differential_lock"),
        ("top_speed", "gears", "shift_time"),
        ("idle_rpm", "max_rpm", "engine_braking"),
        ("torque_curve",),
    )


class WHEELCASTER_PT_steering(TuningPanel):
    bl_label = "Steering and Brakes"
    groups = (
        ("steered_axle", "max_steer", "ackermann", "steer_time"),
        ("brake_strength", "brake_balance", "handbrake_strength"),
    )


class WHEELCASTER_PT_two_wheeler(TuningPanel):
    bl_label = "Two-Wheeler"

    @classmethod
    def poll(cls, context: Context) -> bool:
        """A tricycle may have a fork too."""
        if not super().poll(context):
            return False
        start = active_rig(context)
        assert start
        wheels = [part for part in descendants(start) if part.wheelcaster.role == "WHEEL"]
        return bool(start.wheelcaster.fork) or len(wheels) in (2, 3)

    def draw_rig(self, _context: Context, start: Object) -> None:
        draw_group(self.layout, start.wheelcaster.vehicle, "max_lean")
        draw_group(self.layout, start.wheelcaster, "fork")


class WHEELCASTER_PT_body(TuningPanel):
    bl_label = "Body"
    groups = (("center_of_mass",), ("clearance", "body_friction"), ("drag_area", "downforce_area"))


class WHEELCASTER_PT_aids(TuningPanel):
    bl_label = "Driving Aids"
    groups = (("abs", "traction_control", "stability_control", "steering_assist", "burnout"),)


class WHEELCASTER_PT_wheel(SidebarPanel):
    bl_label = "Wheel"
    bl_parent_id = "WHEELCASTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 9

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(find_start(find_role(context.object, "WHEEL")))

    def draw(self, context: Context) -> None:
        layout, caster = split_layout(self.layout), find_role(context.object, "WHEEL")
        assert caster
        settings = caster.wheelcaster
        draw_group(layout, settings, "radius", "width", "resolution")
        draw_group(layout, settings.wheel, "steered", *["steer_share"] * (settings.wheel.steered == "ON"))
        draw_group(layout, settings.wheel, "driven", "handbrake")
        if settings.rest.held:
            draw_group(layout, settings.rest, "location")


CLASSES = (
    WHEELCASTER_PT_wheel,
    WHEELCASTER_PT_vehicle,
    WHEELCASTER_PT_suspension,
    WHEELCASTER_PT_tyres,
    WHEELCASTER_PT_drivetrain,
    WHEELCASTER_PT_steering,
    WHEELCASTER_PT_two_wheeler,
    WHEELCASTER_PT_body,
    WHEELCASTER_PT_aids,
    WHEELCASTER_PT_performance,
)
