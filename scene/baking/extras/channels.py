"""Measurements as keyed custom properties, which drivers and nodes can read without the add-on."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Object
from numpy.typing import ArrayLike

from ....physics.arrays import Floats
from ...blender import animation
from ...rig.rest_state import clear_curves
from ...rig.rigs import Rig, descendants
from ...simulate.actors import VehicleActor
from ..motion import Motion
from . import signals

PREFIX = "wheelcaster_"  # This keeps the channels apart from the user's own properties.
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
# Each is read from the field of that name in `WheelMotion`.
WHEEL = {
    "load": "Force on the ground, in newtons",
    "slip_ratio": "Slip along the tyre: above 0 in wheelspin, -1 when locked",
    "slip_angle": "Slip across the tyre, in radians",
    "sliding": "0 while the tyre grips, 1 in a full slide",
}
_STEPPED = ("grounded", "gear", "reverse", "indicator", "flash", "headlights")  # They jump from key to key.
_WIRED = ("indicator", "flash", "headlights")  # A trailer has these from its tractor.


def measure(motion: Motion) -> dict[str, Floats]:
    """Those channels of `BODY` that the rig has, at each key."""
    strides = np.linalg.norm(np.diff(motion.positions, axis=0), axis=1) * ~motion.jumps[:-1]
    distances = np.append(0.0, strides.cumsum())
    values: dict[str, ArrayLike] = {
        "speed": motion.speeds,
        "distance": distances,
        "grounded": motion.grounded,
        "impact": motion.impacts,
    }
    if motion.drive:
        sides = signals.indicator(motion, distances)
        values |= motion.drive._asdict() | {
            "reverse": motion.drive.gear < 0,
            "indicator": sides,
            "flash": signals.flashing(sides, motion.times.seconds),
            "headlights": motion.controls.switch("headlights", motion.times.actions.tolist()),
        }
    if motion.leader:
        ahead = measure(motion.leader)
        values |= {name: ahead[name] for name in _WIRED}
    return {name: np.asarray(each, np.float64) for name, each in values.items()}


def write(motion: Motion) -> None:
    for field, values in measure(motion).items():
        _key(motion, motion.rig.body, field, values)
    for index, mount in enumerate(
        motion.actor.build.mounts if isinstance(motion.actor, VehicleActor) else ()
    ):
        for field in WHEEL:
            _key(motion, motion.own(mount.caster), field, getattr(motion.wheels, field)[:, index])


def clear(rigs: Iterable[Rig]) -> None:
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
    """Adds the properties without keys, since Blender disables a driver that reads a missing one."""
    for name in (PREFIX + field for field in fields if PREFIX + field not in obj):
        obj[name] = 0.0
        obj.update_tag()  # Without this, the evaluated object may lack the new property.


def _key(motion: Motion, obj: Object, field: str, values: Floats) -> None:
    provide(obj, [field])
    obj.id_properties_ui(PREFIX + field).update(description=BODY.get(field) or WHEEL[field])
    write = animation.write_unless_constant if motion.background else animation.write_curve
    write(obj, data_path(field), 0, motion.times.frames, values, field in _STEPPED)


def _paths_read(obj: Object, others: set[ID]) -> Iterator[str]:
    """The data paths of the object that its own drivers read, or those of the `others` that use it."""
    users = {obj, *others}
    for owner in (*users, *(getattr(user, "node_tree", None) for user in users)):
        data = getattr(owner, "animation_data", None)
        for curve in data.drivers if data else ():
            for variable in curve.driver.variables:
                yield from (target.data_path for target in variable.targets if target.id == obj)
