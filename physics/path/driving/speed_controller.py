"""Works the throttle and the brake to hold a speed."""

from math import copysign, sqrt

from ...snapshot import Stateful
from ...vehicle import Vehicle
from ...vehicle.driveline.drivetrain import STANDARD_GRAVITY
from ..tolerances import TINY
from .vehicle_model import VehicleModel
from .vehicle_state import VehicleState

SPEED_GAIN = 5.0  # 1/s for a car; acceleration for each m/s that it is off the wanted speed
LEARNING = 4.0  # 1/s for a car; how fast it learns the resistance that it meets
MAX_RESISTANCE = 0.5  # of the grip; more than this is a collision, and not worth learning
STALL, NUDGE = 0.4, 0.15  # s of standing when it should creep; then it presses harder by so many g a second
GRIP_USED = 0.97  # of the tyres' grip; the most that cornering and the pedals ask for together
MIN_PEDAL = 0.2  # of the grip, which the pedals have however hard it corners
LOAD_SHIFT = 1.2  # how much more than their weight at rest the driven wheels are trusted to carry


class SpeedController(Stateful):
    def __init__(self, vehicle: Vehicle, model: VehicleModel) -> None:
        self._vehicle, self._model = vehicle, model
        self._speed = vehicle.speed
        self._pushed: float | None = None  # m/s² forward that the last step should have given, if known
        self._resistance = 0.0  # m/s² backward, besides the slope's
        self._stalled = 0.0  # s for which it has stood while it should creep

    def best_gain(self, state: VehicleState) -> float:
        """The acceleration that power and traction allow at this speed, in m/s²."""
        model = self._model
        return min(
            self._vehicle.chassis.driveline.drivetrain.pulls(state.speed)[0],
            state.grip * model.grip * model.driven,
        )

    def press(
        self, wanted: float, rate: float, state: VehicleState, alone: bool, dt: float
    ) -> tuple[float, float]:
        """The throttle and brake for a speed that changes at `rate`. If `alone`, the user adds none."""
        model, speed = self._model, state.speed
        self._learn(state, dt)
        if not wanted and abs(speed) < 2 * model.creep:
            self._resistance = 0.0
            return 0.0, 1.0
        is_stalled = abs(wanted) < 2 * model.creep and abs(speed) < model.creep / 4
        self._stalled = self._stalled + dt if is_stalled else 0.0
        if self._stalled > STALL and abs(self._resistance) < MAX_RESISTANCE * state.grip * model.grip:
            self._resistance += copysign(NUDGE * state.gravity * dt, wanted)
        direction = copysign(1.0, speed if abs(speed) > model.creep else wanted)
        push = rate + SPEED_GAIN / model.froude_scale * (wanted - speed) + state.slope + self._resistance
        grip = state.grip * model.grip * GRIP_USED
        cornering = (speed * state.yaw_rate - state.tilt) / (grip + TINY)
        spare = grip * sqrt(max(1 - cornering**2, MIN_PEDAL**2))
        push = min(max(push * direction, -spare), spare * model.driven * LOAD_SHIFT + abs(state.slope))

        throttle, brake, given = self.pedals(push, speed)
        if alone and not self._vehicle.chassis.driveline.drivetrain.is_shifting:
            self._pushed = given * direction
        return throttle * direction, brake

    def pedals(self, push: float, speed: float) -> tuple[float, float, float]:
        """The throttle and brake that come nearest to `push` m/s² the way it rolls, and what they give."""
        pull, drag = self._vehicle.chassis.driveline.drivetrain.pulls(speed)
        brakes = self._vehicle.spec.brake_strength * STANDARD_GRAVITY + TINY
        throttle = min(max((push + drag) / (pull + drag + TINY), 0.0), 1.0)
        brake = min(max(-(push + drag) / brakes, 0.0), 1.0)
        return throttle, brake, throttle * (pull + drag) - drag - brake * brakes

    def _learn(self, state: VehicleState, dt: float) -> None:
        """Takes what the last step fell short by as drag, rolling resistance and the scrub of cornering."""
        model, pushed, gained = self._model, self._pushed, (state.speed - self._speed) / dt
        self._speed, self._pushed = state.speed, None
        if pushed is not None and not state.airborne and abs(state.speed) > model.creep:
            most = MAX_RESISTANCE * state.grip * model.grip
            met = min(max(pushed - state.slope - gained, -most), most)
            self._resistance += (met - self._resistance) * min(LEARNING / model.froude_scale * dt, 1.0)
