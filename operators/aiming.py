"""Route To's pointer for a vehicle: a press gives the place, and a drag the way that it is to face."""

from math import atan2, tau
from typing import Any

from bpy.types import Context, Event
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ..physics.vectors import UP, Vec3
from ..scene.blender.units import metres_text
from ..scene.edit.manoeuvring import VehicleRouter
from ..ui.overlay import refusal
from . import pointing

DRAG = 12  # pixels, within which a press is only a click
MARGIN_KEYS = {"UP_ARROW": 0.05, "DOWN_ARROW": -0.05}  # m


class GoalPointer:
    def __init__(self, router: VehicleRouter, options: Any) -> None:
        """It changes the `reverse` and the `margin` of the operator's `options`."""
        self.router, self._options = router, options
        self.place: Vec3 | None = None
        self.heading: float | None = None
        self._is_down = False

    @property
    def hints(self) -> str:
        return (
            "Click: End there     Drag: End there, facing that way     "
            f"R: Arrive {'backward' if self._options.reverse else 'either way'}     "
            f"Up, Down: Margin {metres_text(self._options.margin)}     Esc: Cancel"
        )

    def take(self, context: Context, event: Event) -> bool:
        """Gives whether the event has settled the goal."""
        if event.value == "PRESS":
            self._options.reverse ^= pointing.is_press(event, "R")
            self._options.margin += MARGIN_KEYS.get(event.type, 0.0)
        region, router = pointing.view_under(context, event), self.router
        if region and pointing.is_press(event, "LEFTMOUSE") and not event.alt:
            self.place, self.heading = router.place_along(*pointing.line_of_sight(region, event)), None
            self._is_down = self.place is not None
        if not (self._is_down and self.place):
            return False
        anchor = Vector(self.place) / router.unit
        if region and pointing.pixels_from(context, event, anchor) > DRAG:
            eye, sight = map(Vector, pointing.line_of_sight(region, event))
            if tip := intersect_line_plane(eye, eye + sight, anchor, UP):
                self.heading = atan2(tip.y - anchor.y, tip.x - anchor.x) + tau / 4
                refusal.show_outlines(router.outlines(self.place, self.heading), router.unit)
        self._is_down = (event.type, event.value) != ("LEFTMOUSE", "RELEASE")
        return not self._is_down
