"""Takes a combination along a line. Forward the tractor leads, and in reverse the last trailer."""

from collections.abc import Sequence
from math import atan, cos, pi, remainder, sin, tan, tau

from ...vectors import Vec3, add, cross, sub
from ...vehicle import Vehicle
from ..follower import Arrival
from ..route import Line
from ..timing.itinerary import Leg
from ..timing.marks import Mark, MarkError
from ..timing.setpoints import Progress, Setpoint
from .backing import Backing
from .combination import Combination
from .combination_guidance import CombinationGuidance
from .driver import PathDriver
from .vehicle_model import VehicleModel
from .vehicle_state import VehicleState


class CombinationDriver(PathDriver):
    guidance: CombinationGuidance

    def __init__(
        self,
        vehicle: Vehicle,
        lines: Sequence[Line],
        direction: float = 1.0,
        cornering: float | None = 0.85,
        arrival: Arrival | None = None,
        marks: Sequence[Mark] = (),
        anchor: str = "FRONT_AXLE",
        guided: bool = False,
        smoothing: float = 0.0,
    ) -> None:
        for mark in marks:
            if abs(mark.drift) >= pi / 2:
                raise MarkError(mark, "has a Drift that would turn it into its trailer. Keep that under 90°")
        model = VehicleModel.of(vehicle)
        self._combination = combination = Combination(vehicle, model)
        self._tightest = tan(model.lock) / model.wheelbase
        self._backs = (vehicle.speed if marks and abs(vehicle.speed) > model.creep else direction) < 0
        self._backing: Backing | None = None  # its plan in reverse while driven; guided, `guidance` has one
        self.lead_gap = combination.pivot[1] - model.anchor(anchor, vehicle)[1] + combination.span
        super().__init__(vehicle, lines, direction, cornering, arrival, marks, anchor, guided, smoothing)
        if any(leg.route.looping.any() for leg in self.itinerary.legs):
            raise ValueError("has a vertical loop, which a vehicle with a trailer cannot follow")

    @property
    def anchor(self) -> Vec3:
        return self._combination.tail if self._backs else super().anchor

    def _lead_heading(self, state: VehicleState) -> float:
        return self._combination.headings[-1] if self._backs else state.heading

    def _make_guidance(self, guided: bool) -> CombinationGuidance:
        guidance = CombinationGuidance(self._combination, self._model, self._anchor)
        if guided and self._backs:
            guidance.backing = Backing(
                self._combination, self.route, self.leg.start, self._tightest, on_line=True
            )
        return guidance

    def _progress(self, state: VehicleState, target_speed: float, guided: bool) -> Progress:
        seen = super()._progress(state, target_speed, guided)
        if not self._backs:
            return seen
        last, heading = self._combination.links[-1].hitch.trailer, self.place.heading
        x, y, _ = add(last.velocity, cross(last.angular_velocity, sub(seen.point, last.center_of_mass)))
        return seen._replace(speed=(x * cos(heading) + y * sin(heading)) * self.leg.direction)

    def _take_setpoint(self, dt: float, seen: Progress) -> Setpoint:
        leg, setpoint = self.leg, super()._take_setpoint(dt, seen)
        if self.itinerary.marks:
            heads = self.leg.direction
        elif seen.held:
            heads = setpoint.speed * self.leg.direction
        else:
            heads = self._state.speed if abs(self._state.speed) > self._model.creep else seen.target_speed
        if self.leg is not leg or (heads and (heads < 0) != self._backs):
            self._change_lead(heads < 0, setpoint, same_leg=self.leg is leg)
        if seen.held:
            self._backing = None
            if self._backs and not self.guidance.backing:
                self.guidance.backing = self._plan(self.leg.arc_length_at(setpoint.distance))
        return setpoint

    def _change_lead(self, backs: bool, setpoint: Setpoint, same_leg: bool) -> None:
        """Hands the lead to the combination's other end. Within a leg, the metres travelled do not jump."""
        leg, before = self.leg, self.place.arc_length
        self._backs, self._backing = backs, None
        self.point = x, y, _ = self.anchor
        arc_length = (
            before + self.lead_gap * (-1 if backs else 1)
            if same_leg
            else leg.arc_length_at(setpoint.distance)
        )
        for _ in range(3):
            self.place = self.route.locate(x, y, arc_length, self.size)
            arc_length = self.place.arc_length
        if same_leg:
            self.leg = leg._replace(start=leg.start + arc_length - before)
        self.has_joined = False
        self.guidance.release()
        self._take_up_route(self._steering.angle)

    def _guided_leg(self, setpoint: Setpoint) -> Leg:
        return self.leg

    def _plan(self, arc_length: float) -> Backing:
        return Backing(self._combination, self.route, arc_length, self._tightest, on_line=False)

    def _steer(self, state: VehicleState, backward: bool, alone: bool, dt: float) -> float:
        if not self._backs:
            return super()._steer(state, backward, alone, dt)
        self._backing = self._backing or self._plan(self.place.arc_length)
        curvature = self._backing.curvature(self.place.arc_length, state.speed)
        askew = remainder(self._lead_heading(state) - self.place.heading, tau)
        return self._steering.take_over(atan(curvature * self._model.wheelbase), askew, dt)
