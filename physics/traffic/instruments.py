"""What a car's pedals and dials would show, worked out afterwards from how it moved."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..tolerances import TINY
from ..vehicle.driveline.drivetrain import CRUISING_SHIFT, STANDARD_GRAVITY
from .ride import State
from .spec import Model

COASTING = 0.3  # m/s² that a car loses with neither pedal pressed
CREEPING = 0.5  # m/s; a slower car that is not setting off is held on the brake
SETTING_OFF = 0.2  # m/s²
HOLDING = 0.2  # of the brake pedal


class Readings(NamedTuple):
    """Each has the shape of the speeds that it was read from."""

    throttle: Floats
    brake: Floats
    steer: Floats
    gear: Floats
    rpm: Floats
    loads: Floats  # N, with one more axis for the wheels


class Instruments:
    def __init__(self, model: Model) -> None:
        self._spec, standing = model.spec, model.standing
        self._top_speeds = np.array(standing.chassis.driveline.drivetrain.top_speeds)
        springs = [wheel.suspension for wheel in standing.wheels]
        self._preloads, self._stiffnesses = np.array([(each.preload, each.stiffness) for each in springs]).T

    def read(self, state: State) -> Readings:
        """From any rows of states that are all of this model."""
        spec, speeds, rates = self._spec, state.speeds, state.accelerations
        held = (speeds < CREEPING) & (rates < SETTING_OFF)
        slowing = -rates * (rates < -COASTING) / max(spec.brake_strength * STANDARD_GRAVITY, COASTING)
        gears = (CRUISING_SHIFT * self._top_speeds[:-1]).searchsorted(speeds)
        tops = self._top_speeds[gears]
        # At full throttle, the engine gives about its power at the top speed of the gear.
        push = spec.mass * (rates + COASTING - STANDARD_GRAVITY * np.sin(state.angles[..., 0]))
        throttle = push * tops / max(spec.power, 1.0) * ~held * (slowing == 0)
        travels = state.travels[..., : len(spec.wheels)]
        return Readings(
            throttle.clip(0.0, 1.0),
            np.maximum(slowing, HOLDING * held).clip(max=1.0),
            (-state.lags / max(spec.max_steer, TINY)).clip(-1.0, 1.0),
            gears + 1.0,
            (speeds / tops * spec.max_rpm).clip(spec.idle_rpm, spec.max_rpm),
            np.maximum(self._preloads + self._stiffnesses * travels, 0.0) * state.grounded[..., None],
        )
