"""What is wrong with one rig's own motion: it falls, is stuck, jumps, or steers past its lock."""

from collections.abc import Iterator
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from ....physics import VehicleSpec, World
from ....physics.arrays import Flags, Integers
from ....physics.collision.audit import BodyTrack, MoverLog
from ....physics.vectors import DOWN, UP
from ...blender.units import angle_text, metres_text, speed_text
from ...notes import Kind
from ...rig.traffic import is_traffic
from ...simulate.actors import VehicleActor
from ..motion import Motion

HARDEST = 50.0  # m/s², or five times what tyres can give
JOLT = 1.0  # m/s for a body of 1 m radius, which a bump may add to that at once
LEAP = 0.25  # of a vehicle's radius; so much more travel than in the keys on either side is a jump
LOCK_MARGIN = 0.07  # rad
STANDING = 0.05  # of its radius; a rig that stays within this of its last place is standing
PUSHING = 2.0  # s for which a rig must have pushed in vain by the end, to be stuck
QUEUING, AT_A_LIGHT = 20.0, 120.0  # s; the same for traffic, without and with junctions or lights to wait at
OVERTURNED = 0.2  # A body whose up axis has less Z than this is on its side or its roof.


class Finding(NamedTuple):
    kind: Kind
    key: int  # at which it begins
    text: str  # what the rig does; its name comes before, and the frame after
    way_out: str = ""
    other: str = ""  # the name of what it met
    topic: str = ""  # Findings are alike if they share this, or else their text.


def movement_faults(motion: Motion, track: BodyTrack, world: World, movers: MoverLog) -> Iterator[Finding]:
    yield from _fall(motion, track, world)
    yield from _stuck(motion, track)
    yield from _jump(motion, track, movers)
    if isinstance(motion.actor, VehicleActor):
        yield from _past_lock(motion, motion.actor.build.spec)


def _since(flags: Flags) -> int:
    """The key from which the flags hold to the end. If the last is off, that is one past the end."""
    return int(np.flatnonzero(np.append(True, ~flags))[-1])


def _fall(motion: Motion, track: BodyTrack, world: World) -> Iterator[Finding]:
    if motion.grounded[-1] or motion.hidden[-1]:
        return
    key, first, last = _since(~motion.grounded), track.centers[0].tolist(), track.centers[-1].tolist()
    below = world.raycast(last, DOWN)
    if not key and not (below and below.distance < track.radius):
        roof = None if world.raycast(first, DOWN) else world.raycast(first, UP)
        text = f'starts under "{roof.collider.name}", and ' if roof else ""
        yield Finding(
            Kind.FALL, 0, f"{text}never stands on anything", "Use Place to stand it on the scenery."
        )
    elif not below and track.centers[key - 1, 2] - last[2] > 2 * track.radius:
        edge = world.closest_point(motion.positions[key - 1].tolist())
        name = edge.collider.name if edge else ""
        text = f'falls off "{name}"' if name else "falls"
        yield Finding(Kind.FALL, key, text, "There is no ground below it.", name)
    elif below and below.distance < track.radius and track.axes[-1, 2, 2] < OVERTURNED:
        key = min(_since(track.axes[:, 2, 2] < OVERTURNED), len(track.axes) - 1)
        yield Finding(Kind.FALL, key, "overturns", "Slow it there, or key Reset to right it.")


def _stuck(motion: Motion, track: BodyTrack) -> Iterator[Finding]:
    seconds, start = motion.times.seconds, motion.rig.start
    stands = (np.abs(track.centers - track.centers[-1]) < STANDING * track.radius).all(axis=1) & track.shown
    if not stands[-1] or seconds[-1] - seconds[_since(stands)] < PUSHING:
        return
    key, wish = _since(stands), motion.controls.at(float(motion.times.actions[-1]))
    if is_traffic(start) and wish.in_traffic:
        waited = (seconds[-1] - seconds[key]) * (wish.target_speed > 0)
        if waited > (AT_A_LIGHT if motion.may_queue else QUEUING):
            yield Finding(Kind.BLOCKED, key, "stops for good", "Look for what blocks its lane.")
        return
    if motion.background and motion.walk:
        if (
            wish.target_speed > 0
            and not start.wheelcaster.crowd.stands
            and seconds[-1] - seconds[key] > AT_A_LIGHT
        ):
            yield Finding(Kind.BLOCKED, key, "stops for good", "Look for what blocks the pavement.")
        return
    if drive := motion.drive:
        pushes = (drive.throttle > 0.1) & (drive.brake == 0) & (drive.handbrake == 0) & (not motion.leader)
    else:
        lately = motion.times.actions[seconds >= seconds[-1] - PUSHING].tolist()
        moves = (hypot(each.move_x, each.move_y) for each in map(motion.controls.at, lately))
        pushes = np.full(len(seconds), min(moves) * PUSHING > track.radius)
    key = _since(stands & pushes & ~motion.wheels.carried.any(axis=1))
    if key < len(seconds) and seconds[-1] - seconds[key] >= PUSHING:
        yield Finding(Kind.BLOCKED, max(key, 1), "gets stuck for good", "Clear its way, or key Reset.")


def _jump(motion: Motion, track: BodyTrack, movers: MoverLog) -> Iterator[Finding]:
    """A character changes its speed at once and steps up, so only a long jump in place counts for it."""
    ends = motion.times.at_full_speed
    if not len(keys := ends[:-1]):
        return
    spans, ways = np.diff(motion.times.seconds[ends]), np.diff(track.centers[ends], axis=0)
    is_cut = np.logical_or.reduceat((motion.jumps | motion.hidden)[: ends[-1]], keys)
    travels = np.add.reduceat(track.travels[: ends[-1]], keys)
    speeds = (travels if motion.drive else np.linalg.norm(ways, axis=1)) / spans
    around = np.pad(np.where(is_cut, np.inf, speeds), 1, constant_values=np.inf)
    excess = (speeds - np.maximum(around[:-2], around[2:]) - HARDEST * spans) * spans
    leaps = (excess > track.radius * (LEAP if motion.drive else 1.0)) & ~is_cut
    if motion.walk:
        within = (range(ends[row] + 1, ends[row + 1] + 1) for row in np.flatnonzero(leaps))
        leaps[leaps] = [not any(movers.pushes(track, key) for key in own) for own in within]
    if leaps.any():
        key, text = int(ends[leaps.argmax() + 1]), f"jumps by {metres_text(travels[leaps.argmax()])}"
        yield Finding(Kind.JUMP, key, text, "Look at its path and its marks there.", topic="place")
    elif motion.drive and len(keys) > 1:
        changes, ups = np.diff(ways / spans[:, None], axis=0), track.axes[keys[1:], :, 2]
        along = np.linalg.norm(changes - ups * np.einsum("ki,ki->k", changes, ups)[:, None], axis=1)
        jolts = (along > HARDEST * spans[1:] + JOLT * sqrt(track.radius)) & ~(is_cut[1:] | is_cut[:-1])
        if jolts.any() and (jolts := jolts & ~_is_struck(motion, track, ends)[1:-1]).any():
            text = f"changes its speed by {speed_text(along[jolts.argmax()])} at once"
            key = int(keys[jolts.argmax() + 1])
            yield Finding(Kind.JUMP, key, text, "Give it more time or room there.", topic="speed")


def _is_struck(motion: Motion, track: BodyTrack, keys: Integers) -> Flags:
    """For each of the keys, whether a hit, a landing or a kerb within two of them explains a jolt."""
    wheels = motion.wheels
    is_aslant = np.einsum("kwi,ki->kw", wheels.normals, track.axes[:, :, 2]) < 0.95
    lands = np.diff(wheels.touching, axis=0, prepend=wheels.touching[:1])
    struck = (motion.impacts > 0) | (lands | (wheels.touching & is_aslant)).any(axis=1)
    if motion.leader:
        struck |= motion.leader.impacts > 0
    return np.asarray(np.convolve(np.logical_or.reduceat(struck, keys), np.ones(5))[2:-2] > 0)


def _past_lock(motion: Motion, spec: VehicleSpec) -> Iterator[Finding]:
    """The lock is that of a wheel in the middle of the axle, whose cotangent is the mean of the others'."""
    most = max(abs(wheel.steer) for wheel in spec.wheels)
    steered = [index for index, wheel in enumerate(spec.wheels) if abs(wheel.steer) == most]
    own = np.maximum(np.abs(motion.wheels.angles[:, steered, 2]), 1e-3)
    angles = np.arctan2(1.0, (1 / np.tan(own)).mean(axis=1)) * ~motion.hidden
    if most and (past := angles > spec.max_steer + LOCK_MARGIN).any():
        text = f"steers {angle_text(angles.max())}, past its lock of {angle_text(spec.max_steer)},"
        yield Finding(Kind.STEERING, int(past.argmax()), text, "Widen the bend.", topic="lock")
