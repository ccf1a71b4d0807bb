"""Measurements as keyed custom properties, which drivers and nodes can read without the add-on."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Object
from numpy.typing import ArrayLike

from ...blender import animation
from ...blender.clock import Clock
from ...rig.poses import jumps
from ...rig.rest_state import clear_curves
from ...rig.rigs import Rig, descendants
from ...simulate.actors import VehicleActor
from ..motion import Motion
from . import signals
from .shot import Floats, Shot

PREFIX = "wheelcaster_"  # It keeps them apart from the user's own properties.
BODY = {
    "speed": "Speed in m/s, below 0 in reverse",
    "distance": "Metres travelled so far, forward or backward",
    "grounded": "1 while on the ground, 0 in the air",
    "impact": "The m/s by which hits have changed the velocity since the key before",
    "rpm": "Revolutions of the engine a minute",
    "gear": "Gear",
    "throttle": "How far the accelerator is pressed, from 0 to 1, in reverse too",
    "brake": "How far the brake pedal is pressed, from 0 to 1",
    "handbrake": "How far the handbrake is pulled, from 0 to 1",
    "steer": "Share of full lock, above 0 to the right",
    "reverse": "1 in reverse gear, else 0",
    "indicator": "-1 while signalling left, 1 while signalling right, else 0",
    "flash": "The indicator as it flashes: 0 between flashes",
    "headlights": "1 while the head lamps are on, else 0",
}
# Each is read from the field of that name in the wheel's pose.
WHEEL = {
    "load": "Force on the ground, in newtons",
    "slip_ratio": "Slip along the tyre: above 0 in wheelspin, -1 when locked",
    "slip_angle": "Slip across the tyre, in radians",
    "sliding": "0 while the tyre grips, 1 in a full slide",
}
_STEPPED = ("grounded", "gear", "reverse", "indicator", "flash", "headlights")  # They jump from key to key.
_WIRED = ("indicator", "flash", "headlights")  # A trailer has these from its tractor.


def measure(motion: Motion, clock: Clock) -> dict[str, Floats]:
    """Those channels of `BODY` that the rig has, at each frame."""
    poses = motion.poses
    strides = np.linalg.norm(np.diff([pose.position for pose in poses], axis=0), axis=1)
    distances = np.concatenate([[0.0], np.cumsum(np.where(jumps(poses)[:-1], 0.0, strides))])
    values: dict[str, ArrayLike] = {
        "speed": [pose.speed for pose in poses],
        "distance": distances,
        "grounded": [pose.grounded for pose in poses],
        "impact": np.diff([pose.impact_total for pose in poses], prepend=poses[0].impact_total),
    }
    if isinstance(motion.actor, VehicleActor):
        sides = signals.indicator(motion, distances, clock)
        values |= {
            "rpm": [pose.rpm for pose in poses],
            "gear": [pose.gear for pose in poses],
            "throttle": [abs(pose.controls.throttle) for pose in poses],
            "brake": [pose.controls.brake for pose in poses],
            "handbrake": [pose.controls.handbrake for pose in poses],
            "steer": [pose.controls.steer for pose in poses],
            "reverse": [pose.gear < 0 for pose in poses],
            "indicator": sides,
            "flash": signals.flashing(sides, np.array(motion.frames), clock),
            "headlights": motion.actor.controls.switch("headlights", motion.frames),
        }
    if motion.leader:
        ahead = measure(motion.leader, clock)
        values |= {name: ahead[name] for name in _WIRED}
    return {name: np.array(each, np.float64) for name, each in values.items()}


def write(shot: Shot) -> None:
    actor = shot.actor
    for field, values in measure(
        Motion(actor, shot.frames, list(shot.poses), shot.leader), Clock.of(shot.scene)
    ).items():
        key(shot.rig.body, field, shot.frames, values)
    for index, mount in enumerate(actor.build.mounts if isinstance(actor, VehicleActor) else ()):
        for field in WHEEL:
            measured = [getattr(pose.wheels[index], field) for pose in shot.poses]
            key(mount.caster, field, shot.frames, measured)


def clear(*rigs: Rig) -> None:
    """A property that a driver reads stays, at 0, since Blender would disable the driver without it."""
    parts = (obj for rig in rigs for obj in (rig.body, *descendants(rig.body)))
    held = {obj: own for obj in parts if (own := [each for each in (*BODY, *WHEEL) if PREFIX + each in obj])}
    users = bpy.data.user_map(subset=list(held)) if held else {}
    for obj, fields in held.items():
        action = animation.action_of(obj)
        if action and action.users > 1:
            animation.assign(obj, action.copy(), animation.slot_of(obj))
        clear_curves(obj, [data_path(field) for field in fields])
        read = set(_paths_read(obj, users[obj]))
        for field in fields:
            if data_path(field) in read:
                obj[PREFIX + field] = 0.0
            else:
                del obj[PREFIX + field]


def data_path(field: str) -> str:
    return f'["{PREFIX}{field}"]'


def provide(obj: Object, fields: Iterable[str] = BODY) -> None:
    """Gives it the properties, which a driver needs from the start."""
    for name in (PREFIX + field for field in fields if PREFIX + field not in obj):
        obj[name] = 0.0
        obj.update_tag()  # Without this, the evaluated object may lack the new property.


def key(obj: Object, field: str, frames: ArrayLike, values: ArrayLike, sparse: bool = False) -> None:
    """A `sparse` channel has no keys where it stays the same."""
    provide(obj, [field])
    obj.id_properties_ui(PREFIX + field).update(description=BODY.get(field) or WHEEL[field])
    write = animation.write_changes if sparse else animation.write_curve
    write(obj, data_path(field), 0, frames, values, field in _STEPPED)


def _paths_read(obj: Object, others: set[ID]) -> Iterator[str]:
    """The data paths of the object that its own drivers read, or those of the `others` that use it."""
    users = {obj, *others}
    for owner in (*users, *(getattr(user, "node_tree", None) for user in users)):
        data = getattr(owner, "animation_data", None)
        for curve in data.drivers if data else ():
            for variable in curve.driver.variables:
                yield from (target.data_path for target in variable.targets if target.id == obj)
