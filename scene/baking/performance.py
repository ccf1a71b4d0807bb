"""Scales how a vehicle's body moves on its springs, and adds life, once its motion is finished.

The body is moved over wheels that stay where they are in the world, so no line, timing or contact changes.
"""

from dataclasses import replace
from math import radians, tau
from random import Random

import numpy as np

from ...physics import Vehicle, VehicleSpec
from ...physics.arrays import Floats
from ...physics.filters import blur_twice, smoothstep
from ...physics.rotations import apply, euler_quaternions, relative_to, to_matrices
from ...physics.tolerances import TINY
from ..blender.clock import STEP
from ..rig.traffic import is_traffic
from ..simulate.actors import VehicleActor
from .motion import Motion

# Times, speeds and lengths are for a car.
QUICKEST = 0.05  # s; what the springs do faster than this is a wheel's doing, and not the body's
# At full life and speed, the most that each is: m of heave, rad of pitch and roll, and rad of steering.
LIFE = (0.006, radians(0.15), radians(0.35), radians(0.5))
SLIDING_STEER = radians(7)  # the steering's, in a full drift
FULL_SLIDE = radians(20)  # of slip angle
FULL_SPEED = 12.0  # m/s
RATES = (1.7, 2.0, 2.3, 0.7)  # Hz round which each swings
BAND = 0.55  # the standard deviation of the logarithm of those rates
WAVELENGTHS = np.geomspace(0.3, 150.0, 40)  # m


def perform(motion: Motion, tractor: tuple[Motion, Motion] | None = None) -> Motion:
    """A trailer stays on the hitch of its `tractor`, which is given as simulated and as performed."""
    if not (isinstance(motion.actor, VehicleActor) and motion.drive):
        return motion
    frames, car = motion.times.actions.tolist(), motion.actor.vehicle
    *gains, life = (
        np.array(motion.controls.switch(f"performance_{name}", frames))
        for name in ("bounce", "pitch", "roll", "life")
    )
    excess, life = np.column_stack(gains) - 1, life * (not is_traffic(motion.rig.start))
    if not (excess.any() or life.any() or (tractor and tractor[0] is not tractor[1])):
        return motion
    moves = np.zeros((len(frames), 4))
    if excess.any():
        moves[:, :3] = _scaled(motion, car, excess)
    if life.any():
        moves += _life(motion, car) * life[:, None]
    heave, pitch, roll, steer = moves.T
    pivot = np.array((*car.spec.center_of_mass[:2], 0.0))
    turns = _turns(pitch, roll)
    shifts = pivot - to_matrices(turns) @ pivot + np.outer(heave, (0, 0, 1))
    if tractor and car.spec.hitch:
        hitch = np.array(car.spec.hitch)
        wanted = _carried_along(hitch, motion, *tractor)
        axle = np.mean([wheel.center[1] for wheel in car.spec.wheels])
        rise = (wanted - to_matrices(turns) @ hitch - shifts)[:, 2]
        turns = _turns(pitch + rise / (hitch[1] - axle), roll)
        shifts = wanted - to_matrices(turns) @ hitch
    return _moved(motion, car.spec, turns, shifts, steer)


def _turns(pitch: Floats, roll: Floats) -> Floats:
    return euler_quaternions(np.column_stack([pitch, roll, np.zeros(len(roll))]))


def _carried_along(point: Floats, motion: Motion, before: Motion, after: Motion) -> Floats:
    """Where a point of one body comes to be in that body's frame, if it goes with the change of another."""
    own = apply(before.axes.swapaxes(1, 2), motion.positions + motion.axes @ point - before.positions)
    return apply(motion.axes.swapaxes(1, 2), after.positions + apply(after.axes, own) - motion.positions)


def _smoothed(values: Floats, seconds: Floats, sigma: float) -> Floats:
    """Over seconds of action, however the keys are spaced."""
    even = np.arange(seconds[0], seconds[-1] + 2 * STEP, STEP)
    rows = np.interp(even, seconds, values)
    return np.interp(seconds, even, blur_twice(rows, sigma / STEP, lambda row, by: np.pad(row, by, "edge")))


def _scaled(motion: Motion, car: Vehicle, excess: Floats) -> Floats:
    """(keys, 3): the heave, pitch and roll to add. The body's own are those against the plane of its hubs."""
    spec, rests = car.spec, np.array([wheel.mount.rest for wheel in car.wheels])

    def rises(points: Floats) -> Floats:
        x, y, _ = (points - spec.center_of_mass).T
        return np.array([np.ones(len(x)), y, -x * (not spec.is_two_wheeler)])

    own = (rests[:, 2] - motion.wheels.centers[..., 2]) @ np.linalg.pinv(rises(rests))
    sigma = QUICKEST * car.chassis.froude_scale
    added = np.column_stack([_smoothed(each, motion.times.seconds, sigma) for each in own.T]) * excess
    # Bounce ends at the springs' stops, and a body that would lean into the road is lifted clear of it.
    wheel, hull = spec.wheels[0], np.array(spec.hull)
    added[:, 0] = added[:, 0].clip(
        np.minimum(-wheel.bump_travel - own[:, 0], 0.0), np.maximum(wheel.droop_travel - own[:, 0], 0.0)
    )
    before, after = ((hull[:, 2] + each @ rises(hull)).min(axis=1) for each in (own, own + added))
    added[:, 0] += np.maximum(np.minimum(before, 0.0) - after, 0.0)
    return added


def _life(motion: Motion, car: Vehicle) -> Floats:
    """(keys, 4): heave, pitch, roll and steering.

    The road is a sum of waves in space, of which a vehicle feels those that it meets at about its own rates.
    So what it does at a place depends on its speed there alone, and no retiming elsewhere changes that.
    """
    pace, seconds, wheels = car.chassis.froude_scale, motion.times.seconds, motion.wheels
    slips = (np.abs(wheels.slip_angle) * wheels.touching).max(axis=1)
    slips, grounded = (
        _smoothed(each, seconds, 3 * QUICKEST * pace) for each in (slips, 1.0 * motion.grounded)
    )
    speeds = np.abs(motion.speeds) / np.cos(slips.clip(0.0, radians(60))) / pace
    random, places = Random(motion.rig.start.wheelcaster.performance.seed), motion.positions / pace**2
    swings = []
    for rate in RATES:
        ways, phases = np.array([random.random() for _ in range(2 * len(WAVELENGTHS))]).reshape(2, -1) * tau
        waves = np.sin(places[:, :2] @ [np.cos(ways), np.sin(ways)] * (tau / WAVELENGTHS) + phases)
        weights = np.exp(-0.5 * (np.log(speeds[:, None] / WAVELENGTHS / rate + TINY) / BAND) ** 2)
        swings.append(np.tanh((waves * weights).sum(axis=1) / 3))
    sizes = np.tile(np.multiply(LIFE, (pace**2, 1, 1, 1)), (len(speeds), 1))
    sizes[:, 3] += SLIDING_STEER * smoothstep(slips / FULL_SLIDE)
    sizes *= (np.tanh(speeds / FULL_SPEED) * grounded.clip(0.0, 1.0))[:, None]
    if car.spec.is_two_wheeler:  # Its lean and its steering are its balance.
        sizes[:, 2:] = 0.0
    # Near full lock, a driver can only correct the other way.
    angles = wheels.angles[..., 2] @ _steering(car.spec) / max(np.square(_steering(car.spec)).sum(), TINY)
    swings[3] -= np.sign(angles) * (1 + (np.abs(angles) - car.spec.max_steer) / (sizes[:, 3] + TINY)).clip(
        0, 1
    )
    return np.column_stack(swings) * sizes


def _steering(spec: VehicleSpec) -> Floats:
    return np.array([wheel.steer for wheel in spec.wheels])


def _moved(motion: Motion, spec: VehicleSpec, turns: Floats, shifts: Floats, steer: Floats) -> Motion:
    """The body is turned and shifted in its own frame, and the wheels are only steered."""
    assert motion.drive
    wheels, back = motion.wheels, to_matrices(turns).swapaxes(1, 2)[:, None]
    spins, leans, yaws = np.moveaxis(wheels.angles, 2, 0)
    yaws = yaws + np.outer(steer, _steering(spec))
    hubs = back @ to_matrices(euler_quaternions(np.stack([0 * leans, leans, yaws], axis=2)))
    angles = (
        spins + np.arctan2(hubs[..., 2, 1], hubs[..., 2, 2]),
        -np.arcsin(hubs[..., 2, 0].clip(-1.0, 1.0)),
        np.arctan2(hubs[..., 1, 0], hubs[..., 0, 0]),
    )
    steered = (motion.drive.steer - steer * _steering(spec).any() / max(spec.max_steer, TINY)).clip(-1.0, 1.0)
    return replace(
        motion,
        positions=motion.positions + apply(motion.axes, shifts),
        rotations=relative_to(turns, motion.rotations * (1, -1, -1, -1)),
        wheels=wheels._replace(
            centers=apply(back, wheels.centers - shifts[:, None]), angles=np.stack(angles, axis=2)
        ),
        drive=motion.drive._replace(steer=steered),
    )
