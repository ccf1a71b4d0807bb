"""Route To and Map Reach."""

from functools import partial
from math import ceil, isfinite

import bpy
from bpy.props import FloatProperty, FloatVectorProperty
from bpy.types import Context, Event, Object, Region

from ..physics.path import Line
from ..physics.vectors import Vec3, scale
from ..scene.blender import background
from ..scene.blender.background import Work
from ..scene.blender.clock import Clock, frame_range
from ..scene.blender.time_map import TimeMap
from ..scene.blender.units import metres_text
from ..scene.edit.manoeuvring import MARGIN, MAX_MARGIN, VehicleRouter
from ..scene.edit.marking import mark_jumps
from ..scene.edit.streets import street_router
from ..scene.errors import SceneError
from ..scene.paths.reach import Site, map_reach
from ..scene.paths.routing import Router
from ..scene.rig.assemble import writable
from ..scene.rig.directing import directed_rig, directed_rigs
from ..scene.rig.towing import leader_of
from ..ui.overlay import reach, refusal
from . import option, pointing
from .aiming import GoalPointer
from .jobs import JobOperator

_HINTS = "Click: Route there, and on to each next place     Shift Click: Add to its path     Enter, Esc: Done"


def _character(context: Context) -> Object | None:
    """The active character, or the first that the active object directs."""
    starts = directed_rigs(context.scene, context.object)
    return next((start for start in starts if start and start.wheelcaster.role == "CHARACTER"), None)


def _vehicle(context: Context) -> Object | None:
    """Likewise a vehicle, or the tractor of the active trailer, if there is no such character."""
    start = None if _character(context) else directed_rig(context.scene, context.object)
    return start and leader_of(start)


class _CharacterJob(JobOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a character, in Object Mode")
        return context.mode == "OBJECT" and _character(context) is not None


class WHEELCASTER_OT_route_to(JobOperator):
    """Click a place to get a path there. A character takes several; for a vehicle, drag its heading"""

    bl_idname = "wheelcaster.route_to"
    bl_label = "Route To"
    bl_options = {"UNDO"}
    doing = "Finding the way"
    _is_picking = _is_routing = _is_last = False
    _pointer: GoalPointer | None = None  # for a vehicle

    location: FloatVectorProperty(
        name="Location",
        description="A place on the floor, or above it",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    extend: option("Extend", "Go on from the end of the path that it has")

    use_heading: option("Use Heading", "Make a vehicle end at the heading")
    heading: FloatProperty(
        name="Heading",
        description="The rotation about Z of the vehicle, or of its last trailer, at the end",
        subtype="ANGLE",
        options={"SKIP_SAVE"},
    )
    reverse: option("Reverse", "Make a vehicle arrive backward")
    margin: FloatProperty(
        name="Margin (m)",
        description="How far a vehicle keeps from all that is beside and above it",
        default=MARGIN,
        min=0,
        max=MAX_MARGIN,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a vehicle or a character, in Object Mode")
        return context.mode == "OBJECT" and bool(_character(context) or _vehicle(context))

    def work(self, context: Context) -> Work:
        if not all(map(isfinite, (*self.location, self.heading, self.margin))):
            raise SceneError("The location, the heading and the margin must be finite numbers.")
        if start := _vehicle(context):
            if self.extend:
                raise SceneError(
                    f'"{start.name}" is a vehicle, which is routed from its start. Turn off Extend.'
                )
            driver = VehicleRouter(context.scene, context.view_layer, start)
            yield from self._drive(
                driver, scale(self.location[:], driver.unit), self.heading if self.use_heading else None
            )
            return
        router = street_router(context.scene, context.view_layer, _character(context), self.extend)
        yield from self._route(router, scale(self.location[:], router.site.unit))

    def _route(self, router: Router, place: Vec3) -> Work:
        context = bpy.context
        start, collection = _character(context), writable(context.collection)
        assert start
        try:
            yield from router.go_to(place)
        except SceneError as error:
            if self._is_picking:  # The status bar would cut the reason short.
                refusal.show(place, str(error), router.site.unit)
            raise
        self.warn(router.write(start, collection))
        mark_jumps(collection, start, router)
        length, speed = Line(router.route, False).length, start.wheelcaster.target_speed
        last = frame_range(context.scene)[0] + ceil(length / (speed or 1) * Clock.of(context.scene).fps)
        last = round(TimeMap.of(context.scene).shown(last))
        takes = f", which takes it to frame {last}" if speed > 0 else ""
        if takes and start.wheelcaster.character.slow_on_stairs:
            takes += ", or later by stairs"
        summary = router.summary and f". {router.summary}"
        self.report({"INFO"}, f'"{start.name}" has a path of {metres_text(length)}{takes}{summary}')
        self._has_routed = True

    def _drive(self, router: VehicleRouter, place: Vec3, heading: float | None) -> Work:
        context = bpy.context
        start, collection = _vehicle(context), writable(context.collection)
        assert start
        try:
            yield from router.go_to(place, heading, self.reverse, self.margin, snaps=self._is_picking)
        except SceneError as error:
            if self._is_picking:
                refusal.show(place, str(error), router.unit)
            raise
        notes = router.write(context.scene, start, collection)
        self.report({"INFO"}, router.summary(context.scene, start))
        self.warn(notes)
        self._has_routed = True

    def _aim(self, context: Context, event: Event, pointer: GoalPointer) -> set[str]:
        if self._is_routing:
            self._is_routing = "RUNNING_MODAL" in super().modal(context, event)
        elif pointing.is_done(event) or not self.poll(context):
            return self._finish(context)
        elif pointing.is_press(event, "LEFTMOUSE") and not pointing.view_under(context, event):
            return self._finish(context) | {"PASS_THROUGH"}
        elif pointer.take(context, event) and pointer.place and not background.running:
            work = self._drive(pointer.router, pointer.place, pointer.heading)
            self._is_routing = "RUNNING_MODAL" in self.start_job(context, work)
        elif pointing.is_navigation(event):
            return {"PASS_THROUGH"}
        if self._is_routing:
            return {"RUNNING_MODAL"}
        return self._finish(context) if self._has_routed else pointing.wait_for_click(context, pointer.hints)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._is_picking = not self.properties.is_property_set("location")
        if not self._is_picking:
            return super().invoke(context, event)
        self._router: Router | None = None
        self._has_routed = self._is_routing = False
        if start := _vehicle(context):
            try:
                self._pointer = GoalPointer(VehicleRouter(context.scene, context.view_layer, start), self)
            except SceneError as error:
                return self.refuse(error)
        context.window_manager.modal_handler_add(self)
        return pointing.wait_for_click(context, self._pointer.hints if self._pointer else _HINTS)

    def modal(self, context: Context, event: Event) -> set[str]:
        if not self._is_picking:
            return super().modal(context, event)
        if self._pointer:
            return self._aim(context, event, self._pointer)
        if self._is_routing:
            self._is_last |= pointing.is_done(event) and event.type != "ESC"
            result = super().modal(context, event)
            self._is_routing = "RUNNING_MODAL" in result
            if self._is_last and "FINISHED" in result:
                return self._finish(context)
            self._is_last &= self._is_routing  # After a refusal the tool goes on, to show the reason.
            return {"RUNNING_MODAL"} if self._is_routing else pointing.wait_for_click(context, _HINTS)
        if pointing.is_done(event) or not self.poll(context):
            return self._finish(context)
        if pointing.is_navigation(event):
            return {"PASS_THROUGH"}
        if pointing.is_press(event, "LEFTMOUSE"):
            region = pointing.view_under(context, event)
            return self._click(context, event, region) if region else self._finish(context) | {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._is_picking:
            self._finish(context)
        if not self._is_picking or self._is_routing:
            super().cancel(context)

    def _click(self, context: Context, event: Event, region: Region) -> set[str]:
        refusal.hide()
        try:
            background.check_idle()
            if not (self._router and self._has_routed):
                self._router = street_router(
                    context.scene, context.view_layer, _character(context), event.shift
                )
            place = self._router.place_along(*pointing.line_of_sight(region, event))
            if place is None:
                raise SceneError("There is no floor under the pointer. Click the floor to walk to.")
        except SceneError as error:
            self.refuse(error)
        else:
            self._is_routing = "RUNNING_MODAL" in self.start_job(context, self._route(self._router, place))
        return {"RUNNING_MODAL"} if self._is_routing else pointing.wait_for_click(context, _HINTS)

    def _finish(self, context: Context) -> set[str]:
        pointing.stop_waiting(context)
        refusal.hide()
        return {"FINISHED" if self._has_routed else "CANCELLED"}


class WHEELCASTER_OT_map_reach(_CharacterJob):
    """Tint the floor that the character can walk or jump to, and show the floor that it cannot"""

    bl_idname = "wheelcaster.map_reach"
    bl_label = "Map Reach"
    bl_options = {"REGISTER"}
    doing = "Mapping"

    def work(self, context: Context) -> Work:
        scene = context.scene
        found = yield from map_reach(
            Site(scene, context.view_layer, _character(context)), partial(reach.show, scene)
        )
        reach.show(scene, found)
        rest = len(found.unreached) * found.cell**2
        self.report(
            {"INFO"}, f'"{found.name}" reaches {found.area:,.0f} m². {rest:,.0f} m² near that is out of reach'
        )


class WHEELCASTER_OT_hide_reach(bpy.types.Operator):
    """Take away the tint of Map Reach"""

    bl_idname = "wheelcaster.hide_reach"
    bl_label = "Hide Reach"

    def execute(self, _context: Context) -> set[str]:
        reach.hide()
        return {"FINISHED"}


CLASSES = (WHEELCASTER_OT_route_to, WHEELCASTER_OT_map_reach, WHEELCASTER_OT_hide_reach)
