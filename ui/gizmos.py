"""Handles in the viewport for the active caster, probe, character, vehicle's body or mark."""

from itertools import pairwise
from math import cos, pi, sin

import bpy
from bpy.types import Context, Event
from bpy_extras.view3d_utils import region_2d_to_location_3d, region_2d_to_vector_3d
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_line_line

from .gizmo_handles import MAX_HANDLES, Handle, drift_handles, handles_of
from .overlay import redraw
from .preferences import color

HANDLE_SIZE = 0.16  # of the size of Blender's own gizmos
PRECISE = 0.1  # share of the mouse's motion that counts while Shift is held
END_ON = 0.999  # cosine between an axis and the view, above which the mouse cannot say how far along it is


def _cone(tip: float, sides: int = 12) -> list[tuple[float, float, float]]:
    """Triangles from a ring round the origin to a point on the Z axis."""
    ring = [(cos(2 * pi * i / sides) / 2, sin(2 * pi * i / sides) / 2, 0.0) for i in range(sides + 1)]
    return [corner for edge in pairwise(ring) for corner in (*edge, (0.0, 0.0, tip))]


class WHEELCASTER_GT_handle(bpy.types.Gizmo):
    """A cone that slides along its axis, or a diamond that moves freely.

    Blender's own arrow makes no undo step when an add-on uses it.
    """

    bl_idname = "WHEELCASTER_GT_handle"

    handle: Handle  # replaced before each redraw, so an undo cannot leave it pointing at freed data

    def setup(self) -> None:
        self.cone = self.new_custom_shape("TRIS", _cone(1.5) + _cone(0.0))
        self.diamond = self.new_custom_shape("TRIS", _cone(0.6) + _cone(-0.6))

    def show(self, handle: Handle) -> None:
        self.handle = handle
        turn = handle.axis.to_track_quat("Z", "Y") if handle.axis else None
        self.matrix_basis = Matrix.LocRotScale(handle.position, turn, None)
        self.matrix_offset = Matrix.Translation((0, 0, handle.standoff))
        self.color = color(handle.color)[:3]

    def draw(self, context: Context) -> None:
        self.draw_select(context, None)

    def draw_select(self, context: Context, select_id: int | None) -> None:
        self.draw_custom_shape(self.cone if self.handle.axis else self.diamond, select_id=select_id)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.dragged = self.handle
        self.mouse = _under_mouse(context, event, self.dragged)
        self.travelled = Vector()
        context.area.header_text_set(self.dragged.describe())
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: set[str]) -> set[str]:
        mouse = _under_mouse(context, event, self.dragged)
        if mouse != self.mouse:
            self.travelled += (mouse - self.mouse) * (PRECISE if "PRECISE" in tweak else 1.0)
            self.mouse = mouse
            self.dragged.move(self.travelled)
            context.area.header_text_set(self.dragged.describe())
            redraw()
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool) -> None:
        context.area.header_text_set(None)
        if cancel:
            self.dragged.move(Vector())
            redraw()
        elif self.travelled.length:
            bpy.ops.ed.undo_push(message=self.dragged.label)


def _under_mouse(context: Context, event: Event, handle: Handle) -> Vector:
    """The point nearest the mouse that a handle can be moved to."""
    view = (context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y))
    point = region_2d_to_location_3d(*view, handle.position)
    if handle.axis is None:
        return point
    sight = region_2d_to_vector_3d(*view)
    if abs(sight.dot(handle.axis)) > END_ON:
        return handle.position
    return intersect_line_line(handle.position, handle.position + handle.axis, point, point + sight)[0]


class WHEELCASTER_GGT_handles(bpy.types.GizmoGroup):
    bl_idname = "WHEELCASTER_GGT_handles"
    bl_label = "Wheelcaster"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(
            context.mode == "OBJECT"
            and context.space_data.show_gizmo_context
            and obj
            and (obj.wheelcaster.role not in ("NONE", "VEHICLE") or drift_handles(context.scene, obj))
            and obj.is_editable
            and obj.select_get()
            and obj.visible_get()
        )

    def setup(self, context: Context) -> None:
        for _ in range(MAX_HANDLES):
            gizmo = self.gizmos.new(WHEELCASTER_GT_handle.bl_idname)
            gizmo.hide = True
            gizmo.scale_basis = HANDLE_SIZE
            gizmo.use_draw_modal = gizmo.use_draw_offset_scale = True
            gizmo.alpha, gizmo.alpha_highlight, gizmo.color_highlight = 0.9, 1.0, (1.0, 1.0, 1.0)

    def refresh(self, context: Context) -> None:
        handles = handles_of(context.object) or drift_handles(context.scene, context.object)
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(handles)
            if not gizmo.hide:
                gizmo.show(handles[index])

    def draw_prepare(self, context: Context) -> None:
        self.refresh(context)


CLASSES = (WHEELCASTER_GT_handle, WHEELCASTER_GGT_handles)
