"""A car of the traffic that is directed on its own, and may leave it within the shot."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ....physics import CharacterControls, Controls, Simulation, vectors
from ....physics.traffic import State, Traffic
from ....physics.vehicle.vehicle import COASTING
from ...blender.clock import Clock
from ...blender.movement import may_move, playing_curves
from ...errors import blaming
from ...rig import specs
from ...rig.inputs import Inputs
from ...rig.poses import Pose, wheel_poses
from ..actors import VehicleActor
from .fleet import TrafficCar

_PEDALS = ("throttle", "brake", "steer", "handbrake")
# The first three need no more than the arrays hold, and only characters have the last.
_PLAIN_EXTRAS = ("lights", "beams", "collider", "eye_camera")


def is_directed(start: Object) -> bool:
    """Whether a car has anything that the arrays of traffic cannot hold: keys, controls or extras."""
    settings, delivery = start.wheelcaster, start.wheelcaster.delivery
    extras = (name for name in type(delivery.made).__annotations__ if name not in _PLAIN_EXTRAS)
    return (
        may_move(start)
        or any(not curve.data_path.startswith("hide_") for curve in playing_curves(start))
        or any(getattr(settings, name) for name in _PEDALS)
        or any(getattr(settings.performance, name) != 1 for name in ("roll", "pitch", "bounce"))
        or any(getattr(delivery, name) or getattr(delivery.made, name) for name in extras)
    )


class TrafficActor(VehicleActor):
    """It leaves for good once it is hit, In Traffic is off, Guided is on, or a pedal or the steering is used.

    Until then its vehicle stands by outside the simulation, and its poses are the traffic's.
    """

    def __init__(
        self, scene: Scene, member: TrafficCar, depsgraph: Depsgraph, row: int, cars_now: Callable[[], State]
    ) -> None:
        super().__init__(scene, member.rig, depsgraph)
        self._prototype, self._row, self._cars_now = member.prototype, row, cars_now
        self.has_left, self._shown = False, True

    def enter(self, physics: Simulation) -> None:
        self._physics = physics
        with specs.naming(self.rig.start):
            self.state.body = self._enter(physics.world)

    def take_up_path(self, physics: Simulation) -> None:
        """It has none to follow while it is in the traffic."""

    def join(self, traffic: Traffic, on_leaving: Callable[["TrafficActor"], None]) -> None:
        """Call it before the traffic starts."""
        self._traffic, self._on_leaving = traffic, on_leaving
        self._want(self.controls.at(self._clock.first_frame).target_speed)

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        if not self.has_left:
            used = any(getattr(inputs, name) for name in _PEDALS)
            if not (self._cars_now().shown[self._row] and (used or inputs.guided or not inputs.in_traffic)):
                self.state.inputs = inputs
                self._want(inputs.target_speed)
                return None
            self._leave()
        controls = super().before_step(inputs)
        # The driver of a car that was hit brakes, unless the user takes over.
        return None if controls is COASTING and self._row in self._traffic.wrecks else controls

    def after_step(self) -> None:
        if not self.has_left and (wreck := self._traffic.wrecks.get(self._row)):
            self.state.body, self.has_left = wreck.vehicle, True
            self._on_leaving(self)
        if self.has_left:
            super().after_step()
        elif self._cars_now().shown[self._row] != self._shown:
            self._shown, self.state.resets = not self._shown, self.state.resets + 1

    def pose(self) -> Pose:
        if self.has_left:
            return super().pose()
        own, model = self._cars_now().take(np.array([self._row])), self._prototype.model
        position, rotation = tuple(own.positions[0].tolist()), tuple(own.rotations[0].tolist())
        dials = (each[0].tolist() for each in self._prototype.instruments.read(own))
        throttle, brake, steer, gear, rpm, loads = dials
        up, wheels = vectors.rotate(rotation, vectors.UP), []
        rolling = wheel_poses(model, float(own.lags[0]), own.travels[0].tolist(), own.spins[0].tolist())
        for wheel, spec, load in zip(rolling, model.spec.wheels, loads, strict=True):
            hub = vectors.add(position, vectors.rotate(rotation, wheel.center))
            wheels.append(wheel._replace(load=load, contact=(vectors.add_scaled(hub, up, -spec.radius), up)))
        return Pose(
            position,
            rotation,
            float(own.speeds[0]),
            bool(own.grounded[0]),
            self.state.resets,
            tuple(wheels),
            rpm,
            round(gear),
            controls=Controls(throttle, brake, steer),
            hidden=not own.shown[0],
            indicator=float(own.indicators[0]),
        )

    def clear_of_ground(self, pose: Pose) -> Pose:
        return super().clear_of_ground(pose) if self.has_left else pose

    def _want(self, speed: float) -> None:
        flow, speed = self._traffic.flow, max(speed, 0.0)
        if speed != flow.wanted_speeds[self._row]:
            flow.wanted_speeds = flow.wanted_speeds.copy()
            flow.wanted_speeds[self._row] = speed

    def _leave(self) -> None:
        """The vehicle enters where the car is. Its follower's clock starts now, so marks are due sooner."""
        pose, late = self.pose(), self._physics.time
        self._home = vectors.sub(pose.position, vectors.rotate(pose.rotation, self._prototype.lift))
        self._home_rotation, self._start_speed = pose.rotation, pose.speed
        if course := self.course:
            marks = [
                each if each.time is None else each._replace(time=each.time - late) for each in course.marks
            ]
            arrival = course.arrival and course.arrival._replace(time=course.arrival.time - late)
            # The path of a car on a road is the centre line, and it is to keep to its lane.
            way = self._traffic.flow.way_on_road(self._row)
            self.course = replace(course, lines=[way] if way else course.lines, marks=marks, arrival=arrival)
        self._clock = Clock(round(self._clock.first_frame + late * self._clock.fps), self._clock.fps)
        self._traffic.flow.release(self._row)
        self.has_left = True
        with blaming(self.rig.start):
            super().enter(self._physics)
            super().take_up_path(self._physics)
        self._on_leaving(self)
        for wheel, rolling in zip(self.vehicle.wheels, pose.wheels, strict=True):
            wheel.spin_angle = rolling.angles[0]
