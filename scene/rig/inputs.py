"""Reads a rig's keyable controls at any fractional frame."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import floor
from typing import NamedTuple

from bpy.types import Object, Scene

from ..blender import animation
from ..blender.clock import Clock, current_frame, set_frame
from ..blender.scratch import visiting
from .towing import is_trailer, leader_of
from .traffic import is_traffic

_FRAMES_A_VISIT = 24  # that are read in one scratch scene


class Inputs(NamedTuple):
    """The value of every control during one step. Switches are 0 or 1."""

    throttle: float = 0.0
    brake: float = 0.0
    steer: float = 0.0
    handbrake: float = 0.0
    move_x: float = 0.0
    move_y: float = 0.0
    jump: float = 0.0
    crouch: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0
    reset: float = 0.0
    target_speed: float = 0.0
    guided: float = 0.0
    in_traffic: float = 0.0
    teleport: float = 0.0
    teleport_x: float = 0.0  # in the scene's units
    teleport_y: float = 0.0
    teleport_z: float = 0.0
    face_look: float = 0.0


class Channel(NamedTuple):
    """Where a field of `Inputs` is stored in `object.wheelcaster`."""

    field: str
    name: str
    component: int = 0

    @property
    def data_path(self) -> str:
        return f"wheelcaster.{self.name}"


_RESET = Channel("reset", "reset")
_GUIDED = Channel("guided", "follow.guided")
# These belong to the path, and a take leaves them alone.
_OF_PATH = (Channel("target_speed", "target_speed"), _GUIDED, Channel("in_traffic", "traffic.enabled"))
_FACE_LOOK = Channel("face_look", "face_look")  # A take leaves this alone too.
# The performance, the switches of lamps and stop lines, and the times of signals. No physics reads them.
_SWITCHES = (
    *(Channel(f"performance_{name}", f"performance.{name}") for name in ("roll", "pitch", "bounce", "life")),
    Channel("indicator", "indicator"),
    Channel("headlights", "headlights"),
    Channel("stop", "traffic.stop"),
    *(Channel(name, f"signals.{name}") for name in ("green", "amber", "all_red")),
)
# What a live drive records.
RECORDED = {
    "VEHICLE": (*(Channel(name, name) for name in ("throttle", "brake", "steer", "handbrake")), _RESET),
    "CHARACTER": (
        Channel("move_x", "move", 0),
        Channel("move_y", "move", 1),
        Channel("jump", "jump"),
        Channel("crouch", "crouch"),
        Channel("yaw", "look", 0),
        Channel("pitch", "look", 1),
        Channel("teleport", "teleport"),
        *(Channel(f"teleport_{axis}", "teleport_to", index) for index, axis in enumerate("xyz")),
        _RESET,
    ),
}


def is_driven(start: Object, channel: Channel) -> bool:
    driver = start.animation_data and start.animation_data.drivers.find(
        channel.data_path, index=channel.component
    )
    return bool(driver) and not driver.mute


def delay_of(start: Object) -> int:
    """The frames by which all that a rig does comes later. A trailer has its tractor's, and traffic none."""
    leader = leader_of(start)
    return 0 if is_traffic(leader) or is_trailer(leader) else int(leader.wheelcaster.time_offset)


class InputReader:
    """The action's curves are read directly. Drivers and NLA strips need Blender to visit each frame."""

    def __init__(self, scene: Scene, start: Object, may_change_frame: bool = True) -> None:
        """Unless it `may_change_frame`, it visits them in a scratch scene."""
        self._scene, self._start, self._may_change_frame = scene, start, may_change_frame
        self.delay = delay_of(start)
        self._channels = (*RECORDED.get(start.wheelcaster.role, ()), *_OF_PATH, _FACE_LOOK)
        self._switches = {channel.field: channel for channel in _SWITCHES}
        self._curves = {
            (curve.data_path, curve.array_index): curve
            for curve in animation.curves(start)
            if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
        }
        self._visit, self._visit_apart = cache(self._values_at), cache(self._values_apart)
        self._constant = {channel.field: self._value(channel) for channel in self._channels}
        self._animated = {
            channel.field: source for channel in self._channels if (source := self._source(channel))
        }

    def is_animated(self, field: str) -> bool:
        return field in self._animated

    def at(self, frame: float) -> Inputs:
        frame -= self.delay
        return Inputs(**self._constant | {field: source(frame) for field, source in self._animated.items()})

    def switch(self, name: str, frames: Sequence[float]) -> list[float]:
        """The value of a switch at each of the frames. The scene's current frame is put back."""
        channel, now = self._switches[name], current_frame(self._scene)
        source = self._source(channel)
        values = (
            [source(frame - self.delay) for frame in frames]
            if source
            else [self._value(channel)] * len(frames)
        )
        if current_frame(self._scene) != now:
            set_frame(self._scene, now)
        return values

    def setting_off(self, clock: Clock) -> float:
        """The first target speed that is not zero, as far as its own keys tell."""
        curve = self._curves.get(("wheelcaster.target_speed", 0))
        if curve is None:
            return self.at(clock.first_frame + self.delay).target_speed
        later = (key.co.y for key in curve.keyframe_points if key.co.x > clock.first_frame)
        return curve.evaluate(clock.first_frame) or next(filter(None, later), 0.0)

    def starts_guided(self, clock: Clock) -> bool:
        if curve := self._curves.get((_GUIDED.data_path, 0)):
            return bool(curve.evaluate(clock.first_frame) >= 0.5)
        return bool(self.at(clock.first_frame + self.delay).guided)

    def _source(self, channel: Channel) -> Callable[[float], float] | None:
        data = self._start.animation_data
        curve = self._curves.get((channel.data_path, channel.component))
        layered = data and data.use_nla and any(track.strips and not track.mute for track in data.nla_tracks)
        replaces = data and data.action_blend_type == "REPLACE" and data.action_influence == 1
        group, _, name = channel.data_path.rpartition(".")
        definition = self._start.path_resolve(group).bl_rna.properties[name]
        switch = definition.type != "FLOAT"
        if is_driven(self._start, channel) or (layered and not (curve and replaces)):
            return partial(self._between_frames, channel.field, switch)
        if curve is None:
            return None
        if definition.type == "ENUM":
            return lambda frame: round(curve.evaluate(frame))
        if switch:
            return lambda frame: float(curve.evaluate(frame) >= 0.5)
        low, high = definition.hard_min, definition.hard_max  # Bézier keys overshoot
        return lambda frame: min(max(curve.evaluate(frame), low), high)

    def _between_frames(self, field: str, switch: bool, frame: float) -> float:
        whole = floor(frame)
        before = self._visit(whole)[field]
        return before if switch else before + (self._visit(whole + 1)[field] - before) * (frame - whole)

    def _values_at(self, frame: int) -> dict[str, float]:
        if not self._may_change_frame:
            return self._visit_apart(frame // _FRAMES_A_VISIT)[frame % _FRAMES_A_VISIT]
        set_frame(self._scene, frame)
        return self._values(self._start)

    def _values_apart(self, batch: int) -> list[dict[str, float]]:
        frames = range(batch * _FRAMES_A_VISIT, (batch + 1) * _FRAMES_A_VISIT)
        return list(map(self._values, visiting(self._scene, self._start, frames)))

    def _values(self, start: Object) -> dict[str, float]:
        return {each.field: self._value(each, start) for each in (*self._channels, *self._switches.values())}

    def _value(self, channel: Channel, start: Object | None = None) -> float:
        value = (start or self._start).path_resolve(channel.data_path)
        if isinstance(value, str):
            return float(self._start.wheelcaster.bl_rna.properties[channel.name].enum_items[value].value)
        return float(value if isinstance(value, int | float) else value[channel.component])
