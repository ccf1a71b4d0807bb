"""Place, Draw Path and Draw Lane: the tools that put a rig or a curve on the ground under the pointer."""

from math import atan2, dist

import bpy
from bpy.types import Context, Event, Object
from mathutils import Euler, Vector

from ..physics.vectors import scale
from ..scene.blender import background
from ..scene.blender.clock import set_frame
from ..scene.blender.time_map import TimeMap
from ..scene.edit.placing import Placer
from ..scene.errors import SceneError
from ..scene.paths import drawing
from ..scene.paths.owners import active_rig
from ..scene.rig.assemble import writable
from ..scene.rig.directing import directed_rig
from ..scene.rig.linking import unlock
from ..scene.rig.rigs import Rig
from ..scene.scenery import Scenery
from . import InObjectMode, pointing, report_notes, select_only

NEAR = 12  # pixels within which two places of the pointer count as one


class GroundTool(bpy.types.Operator):
    """It reads the scenery once, and is one undo step however many clicks it takes."""

    bl_options = {"UNDO"}
    hints = ""
    subject = ""  # the name of the object that it works on; it stops if another window makes another active

    def begin(self, context: Context) -> None:
        raise NotImplementedError

    def handle(self, context: Context, event: Event, ground: Vector | None) -> bool:
        """`ground` is the point of the scenery under the pointer. Returns whether the tool has ended."""
        raise NotImplementedError

    def end(self, context: Context, event: Event) -> bool:
        """Returns whether anything has changed."""
        raise NotImplementedError

    def invoke(self, context: Context, _event: Event) -> set[str]:
        try:
            background.check_idle()
            self.begin(context)
            self.world = Scenery(context.scene, context.evaluated_depsgraph_get(), follow=False).world
        except SceneError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return pointing.wait_for_click(context, self.hints)

    def modal(self, context: Context, event: Event) -> set[str]:
        if not self.poll(context) or self.subject not in ("", context.object and context.object.name):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "MOUSEMOVE" and pointing.is_navigation(event) and not pointing.is_done(event):
            return {"PASS_THROUGH"}
        region, ground, unit = (
            pointing.view_under(context, event),
            None,
            context.scene.unit_settings.scale_length,
        )
        if region:
            origin, direction = pointing.line_of_sight(region, event)
            hit = self.world.raycast(scale(origin, unit), direction)
            ground = Vector(hit.point) / unit if hit else None
        is_click = pointing.is_press(event, "LEFTMOUSE")
        if is_click and region and ground is None:
            self.report({"WARNING"}, "There is no ground under the pointer")
        has_left = is_click and not region
        if not (has_left or pointing.is_done(event) or self.handle(context, event, ground)):
            return {"RUNNING_MODAL"}
        pointing.stop_waiting(context)
        result = {"FINISHED" if self.end(context, event) else "CANCELLED"}
        return result | {"PASS_THROUGH"} if has_left else result

    def cancel(self, context: Context) -> None:
        pointing.stop_waiting(context)


class WHEELCASTER_OT_place_rig(GroundTool):
    """Click the ground to stand the rig there. Drag to turn it the way that it is to face"""

    bl_idname = "wheelcaster.place_rig"
    bl_label = "Place"
    hints = "Click: Stand it there     Drag: Turn it toward the pointer     Esc: Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a vehicle or character, in Object Mode")
        return context.mode == "OBJECT" and active_rig(context) is not None

    def begin(self, context: Context) -> None:
        if Rig.of(start := active_rig(context)).is_baked:  # Only then is it seen at its start.
            set_frame(context.scene, TimeMap.of(context.scene).first)
        self._placer = Placer(context.scene, context.evaluated_depsgraph_get(), start)
        self.subject = context.object.name
        self._pressed: tuple[Vector, tuple[int, int]] | None = None

    def handle(self, context: Context, event: Event, ground: Vector | None) -> bool:
        pixel, heading = (event.mouse_x, event.mouse_y), self._placer.heading
        if ground is not None and pointing.is_press(event, "LEFTMOUSE"):
            self._pressed = ground, pixel
        if ground is not None and self._pressed:
            x, y, _ = ground - self._pressed[0]
            heading = atan2(x, -y) if dist(pixel, self._pressed[1]) > NEAR else heading
            ground = self._pressed[0]
        if ground is not None:
            self._placer.stand(context.scene, self.world, ground, Euler((0.0, 0.0, heading)))
        return bool(self._pressed) and (event.type, event.value) == ("LEFTMOUSE", "RELEASE")

    def end(self, context: Context, event: Event) -> bool:
        is_placed = bool(self._pressed) and event.type == "LEFTMOUSE"
        if not is_placed:
            self._placer.put_back(context.scene)
        return is_placed


class CurveTool(GroundTool):
    """Each click adds a point."""

    hints = "Click: Add a point     Click the first: Close the loop     Backspace: Back     Enter, Esc: Done"

    def write(self, context: Context, closed: bool) -> None:
        raise NotImplementedError

    def begin(self, context: Context) -> None:
        writable(context.collection)
        self.points: list[Vector] = []
        self._has_drawn = False

    def handle(self, context: Context, event: Event, ground: Vector | None) -> bool:
        points, closed = self.points, False
        if pointing.is_press(event, "BACK_SPACE") and len(points) > 2:
            points.pop()
        elif ground is not None and pointing.is_press(event, "LEFTMOUSE"):
            if points and pointing.pixels_from(context, event, points[-1]) < NEAR:
                return False
            closed = len(points) > 2 and pointing.pixels_from(context, event, points[0]) < NEAR
            points += [] if closed else [ground]
        else:
            return False
        if len(points) > 1:
            self.write(context, closed)
            self._has_drawn = True
        return closed

    def end(self, _context: Context, _event: Event) -> bool:
        return self._has_drawn


class WHEELCASTER_OT_draw_path(CurveTool):
    """Click along the ground, where each bend begins and ends, to lead a path from the rig's start"""

    bl_idname = "wheelcaster.draw_path"
    bl_label = "Draw Path"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a vehicle or character of this file, its path or a mark, in Object Mode")
        start = active_rig(context)
        return context.mode == "OBJECT" and start is not None and start.is_editable

    def begin(self, context: Context) -> None:
        super().begin(context)
        start = active_rig(context)
        unlock(start)
        self.points.append(Rig.of(start).home().translation)
        select_only(context, start)  # A path that is replaced would no longer lead to the rig.
        self.subject = context.object.name

    def write(self, context: Context, closed: bool) -> None:
        path, notes = drawing.renew_path(context.object, context.collection)
        drawing.lead_through(path, self.points, closed)
        report_notes(self, notes)


class WHEELCASTER_OT_draw_lane(CurveTool, InObjectMode):
    """Click along a road, the way that the cars go, to draw a curve for Add Traffic"""

    bl_idname = "wheelcaster.draw_lane"
    bl_label = "Draw Lane"

    def write(self, context: Context, closed: bool) -> None:
        if not self._has_drawn:
            lanes = [obj for obj in context.selected_objects if _is_lane(context, obj)]
            select_only(context, drawing.new_curve(context.collection, "Lane"))
            self.subject = context.object.name
            for lane in lanes:  # Add Traffic takes the selected ones.
                lane.select_set(True)
        drawing.lead_through(context.object, self.points, closed)


def _is_lane(context: Context, obj: Object) -> bool:
    return obj.type == "CURVE" and directed_rig(context.scene, obj) is None


CLASSES = (WHEELCASTER_OT_place_rig, WHEELCASTER_OT_draw_path, WHEELCASTER_OT_draw_lane)
