"""What the user's actions mean to a vehicle and to a character, and where each is watched from."""

from abc import ABC, abstractmethod
from math import atan2, exp, hypot, radians, remainder, tau

import numpy as np

from ...physics import World, vectors
from ...physics.character.placing import floor_in_sight
from ...physics.character.stairs import StairPace
from ..baking.extras.cameras.aiming import Look, direction, look_of, trail
from ..baking.extras.cameras.eyes import EYE_DROP
from ..rig.inputs import Inputs
from ..rig.poses import Pose
from ..simulate.actors import Actor, CharacterActor, VehicleActor
from .camera import SpringArm, Viewpoint
from .keys import Actions

STEEPEST_LOOK = radians(89)
ZOOM_RANGE = (0.3, 4.0)  # of the boom's usual length
CLEARANCE = 0.3  # between the eye and scenery, as a share of the body's least half size

CHASE_LENGTH = 1.5  # lengths of the vehicle
CHASE_HEIGHT = 1.2  # of the pivot, in heights of the vehicle
TWO_WHEELER_LENGTH = 2.6  # heights; it is framed as if it were at least this long
CHASE_PITCH = radians(-9)
TURN_LAG = 0.3  # s by which the chase camera trails a turn, so that a drift is seen from the side
GLANCE_TIME = 1.0  # s of driving for the chase camera to swing most of the way back behind the vehicle
PARKED = 0.2  # lengths of the vehicle a second; below it the camera stays where the mouse left it
PARKING_BRAKE = 0.5  # stops a vehicle firmly after its take, and holds it on a hill

FOLLOW_LENGTH = 2.4  # heights of the character
FOLLOW_PITCH = radians(-9)
IN_THE_WAY = 2.0  # radii; with a shorter boom, the figure would fill the view
CROUCH_PACE = 0.5  # of the walking speed


class Pilot(ABC):
    """Stands between the user and one actor."""

    boom: SpringArm

    def __init__(self) -> None:
        self.yaw = self.pitch = 0.0  # rad that the mouse has turned the view, to the left and up
        self.first_person = False
        self._zoom = 1.0

    def turn(self, left: float, up: float) -> None:
        self.yaw += left
        self.pitch = _level(self.pitch + up)

    def zoom(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, ZOOM_RANGE[0]), ZOOM_RANGE[1])

    def replayed(self, keyed: Inputs) -> Inputs:
        """What the new take must hold, for a step of the old one that has just been played."""
        return keyed

    def hides_body(self, view: Viewpoint) -> bool:
        return False

    @abstractmethod
    def inputs(self, actions: Actions, keyed: Inputs, steps_left: int) -> Inputs:
        """The `keyed` inputs with all that a take records replaced. `steps_left` counts this one."""

    @abstractmethod
    def let_go(self, last: Inputs) -> Inputs:
        """The inputs for the rest of the frame range, after the drive."""

    @abstractmethod
    def view(self, pose: Pose, seconds: float) -> Viewpoint:
        """The view of a pose, `seconds` after the last view."""

    @abstractmethod
    def cut(self) -> None:
        """Makes the next view a fresh start."""


class VehiclePilot(Pilot):
    def __init__(self, actor: VehicleActor, world: World) -> None:
        super().__init__()
        hull = np.array(actor.build.spec.hull)
        hubs = np.array([wheel.center for wheel in actor.build.spec.wheels])
        x, y, _ = ((hull.min(axis=0) + hull.max(axis=0)) / 2).tolist()
        self._anchor = (x, y, float(hull[:, 2].mean()))
        whole = np.vstack([hull, *actor.towed])
        self._height = float(whole[:, 2].max())
        self._length = float(np.ptp(np.vstack([whole, hubs]), axis=0).max())
        if actor.build.spec.is_two_wheeler:
            # It is short for its height, and its hull ends short of its tyres.
            self._length = max(self._length, TWO_WHEELER_LENGTH * self._height)
        least = max(np.ptp(hull, axis=0).min(), actor.build.spec.wheels[0].radius)
        self.boom = SpringArm(world, CLEARANCE * float(least) / 2, self._height / 2)
        self.cut()

    def inputs(self, actions: Actions, keyed: Inputs, steps_left: int) -> Inputs:
        throttle = _axis(actions, "forward", "back") or actions.get("throttle", 0.0)
        brake = actions.get("brake", 0.0)
        if brake and not throttle:  # Alone, the trigger brakes and then reverses, as the key does.
            throttle, brake = -brake, 0.0
        return keyed._replace(
            throttle=throttle,
            brake=1.0 if {"forward", "back"} <= actions.keys() else brake,
            steer=_axis(actions, "right", "left"),
            handbrake=float("handbrake" in actions),
            reset=float("reset" in actions),
        )

    def let_go(self, last: Inputs) -> Inputs:
        return Inputs(brake=PARKING_BRAKE)

    def cut(self) -> None:
        self.boom.cut()
        self._course: Look | None = None  # where the vehicle pointed at the last view
        self._lags = (0.0, 0.0)

    def view(self, pose: Pose, seconds: float) -> Viewpoint:
        course = look_of(pose.rotation)
        before, self._course = self._course or course, course
        heading_lag, pitch_lag = (
            remainder(trail(lag, remainder(now - then, tau), seconds, TURN_LAG), tau)
            for lag, now, then in zip(self._lags, course, before, strict=True)
        )
        self._lags = heading_lag, pitch_lag
        if abs(pose.speed) > PARKED * self._length:
            kept = exp(-seconds / GLANCE_TIME)
            self.yaw, self.pitch = remainder(self.yaw, tau) * kept, self.pitch * kept
        # Half of a slope's pitch shows the road ahead, and still lets the slope be seen as one.
        look = (
            course.heading - heading_lag + self.yaw,
            _level(CHASE_PITCH + (course.pitch - pitch_lag) / 2 + self.pitch),
        )
        anchor = vectors.add(pose.position, vectors.rotate(pose.rotation, self._anchor))
        rise = CHASE_HEIGHT * self._height - self._anchor[2]
        length = 0.0 if self.first_person else CHASE_LENGTH * self._length * self._zoom
        return self.boom.view(anchor, rise, look, length, seconds)


class Walker(Pilot):
    def __init__(self, actor: CharacterActor, world: World) -> None:
        super().__init__()
        self._actor, self._gait = actor, actor.rig.start.wheelcaster.character
        self._looked_freely, actor.free_look = actor.free_look, True
        self._stairs = StairPace()
        self._recorded = (0.0, 0.0)  # the yaw and pitch of the last step
        self._view: Viewpoint | None = None
        self._is_teleporting, self._teleport_to = False, vectors.ZERO
        self.has_missed = False  # The teleport key is down, and no floor is under the crosshair.
        self.boom = SpringArm(
            world, CLEARANCE * actor.spec.radius, actor.spec.step_height + actor.spec.radius
        )

    def replayed(self, keyed: Inputs) -> Inputs:
        """A take without keys on `look` looked the way that the body faced. The new one has to key that."""
        actor = self._actor
        actor.free_look = self._looked_freely
        gaze = actor.gaze(keyed.yaw)
        actor.free_look = True
        self._recorded = self.yaw, self.pitch = gaze - actor.gaze(0.0), keyed.pitch
        return keyed._replace(yaw=self.yaw)

    def inputs(self, actions: Actions, keyed: Inputs, steps_left: int) -> Inputs:
        # The mouse is heard once a redraw. Its turn is spread over the steps, or a baked camera would judder.
        self._recorded = yaw, pitch = (
            self.yaw - (self.yaw - self._recorded[0]) * (1 - 1 / steps_left),
            self.pitch - (self.pitch - self._recorded[1]) * (1 - 1 / steps_left),
        )
        ahead, aside = _axis(actions, "forward", "back"), _axis(actions, "left", "right")
        if self._actor.character.crouching:
            speed = CROUCH_PACE * self._gait.walk_speed
        else:
            run = actions.get("run", 0.0)
            speed = (1 - run) * self._gait.walk_speed + run * self._gait.run_speed
        speed *= min(hypot(ahead, aside), 1.0)
        way = direction(self._actor.gaze(yaw) + atan2(aside, ahead), 0.0)
        speed = self._actor.pace(self._stairs, way[:2], speed)
        x, y, _ = vectors.scale(way, speed) if ahead or aside else vectors.ZERO
        switches = {name: float(name in actions) for name in ("jump", "crouch", "reset")}
        self._aim_teleport("teleport" in actions)
        switches["teleport"] = float(self._is_teleporting)
        place = dict(zip(("teleport_x", "teleport_y", "teleport_z"), self._teleport_to, strict=True))
        return keyed._replace(move_x=x, move_y=y, yaw=yaw, pitch=pitch, **switches, **place)

    def _aim_teleport(self, is_pressed: bool) -> None:
        """The place is chosen once for each press."""
        if is_pressed and not self._is_teleporting and self._view:
            actor, way = self._actor, self._view.direction
            spec, world = actor.spec, actor.character.world
            if place := floor_in_sight(world, self._view.eye, way, spec.radius, spec.slope_limit):
                self._is_teleporting, self._teleport_to = True, vectors.scale(place, 1 / actor.unit)
        self._is_teleporting &= is_pressed
        self.has_missed = is_pressed and not self._is_teleporting

    def let_go(self, last: Inputs) -> Inputs:
        return Inputs(yaw=last.yaw, pitch=last.pitch)

    def cut(self) -> None:
        self.boom.cut()

    def view(self, pose: Pose, seconds: float) -> Viewpoint:
        spec = self._actor.spec
        head = vectors.add_scaled(pose.position, vectors.UP, pose.height - spec.radius)
        tilt, length = (
            (0.0, 0.0) if self.first_person else (FOLLOW_PITCH, FOLLOW_LENGTH * spec.height * self._zoom)
        )
        look = self._actor.gaze(self.yaw), _level(self.pitch + tilt)
        self._view = self.boom.view(head, (1 - EYE_DROP) * spec.radius, look, length, seconds)
        return self._view

    def hides_body(self, view: Viewpoint) -> bool:
        return view.boom < IN_THE_WAY * self._actor.spec.radius


def pilot_for(actor: Actor, world: World) -> Pilot:
    if isinstance(actor, VehicleActor):
        return VehiclePilot(actor, world)
    assert isinstance(actor, CharacterActor)
    return Walker(actor, world)


def _axis(actions: Actions, positive: str, negative: str) -> float:
    return actions.get(positive, 0.0) - actions.get(negative, 0.0)


def _level(pitch: float) -> float:
    return min(max(pitch, -STEEPEST_LOOK), STEEPEST_LOOK)
