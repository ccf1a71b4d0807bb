"""Turns a bicycle's cranks, and poses the figure that is seated on or in a vehicle."""

from collections.abc import Sequence
from math import cos, sin, sqrt, tau

import numpy as np
from bpy.types import Object

from ...physics.arrays import Floats
from ...physics.filters import ease, resampled, smoothstep
from ...physics.gait import JointPoses
from ...physics.gait.built_in import ADULT_LEG
from ...physics.gait.seated import Hands, Riding, X, Y, Z, hands_on_bar, hands_on_wheel, pose_seated
from ...physics.rotations import about, about_z, apply, unit
from ..blender import animation
from ..blender.evaluation import unless_deleted
from ..errors import SceneError
from ..figure.body import Body
from ..figure.library import ClipLibrary
from ..figure.reading import read_rig_body
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.fork import Fork
from ..rig.poses import TransformTrack
from ..rig.rest_state import hand_back, seal, take_over
from ..rig.riding import rider_of
from ..rig.rigs import Rig, descendants, find_start, rest_basis
from ..simulate.actors import VehicleActor
from .extras import Shot
from .motion import Motion

MARKERS = ("seat", "grip", "footrest")
GEARING, CADENCE = 2.0, 1.5  # turns of the wheel to one of the cranks, until those make so many a second
FOOT_DOWN = (1.0, 0.2)  # m/s at which an adult's foot leaves its pedal, and at which it is on the ground
GLANCE = 0.6  # s by which the head turns into a bend before the vehicle does
MISS = 0.06  # A hand or a foot that stays this many leg lengths short is reported.


def crank_transforms(motion: Motion) -> list[TransformTrack]:
    """The cranks freewheel without throttle. Their pedals turn back as far, and so stay level."""
    if not motion.rig.cranks:
        return []
    seconds, motion = motion.times.seconds, motion.evened
    assert motion.drive and isinstance(motion.actor, VehicleActor)
    steps = np.diff(motion.times.seconds, prepend=0)
    rear = motion.actor.build.spec.wheels[motion.wheels.centers[0, :, 1].argmax()]
    rates = np.clip(motion.speeds / rear.radius / GEARING, 0, tau * CADENCE)
    pushing = ease(1.0 * (motion.drive.throttle > motion.drive.brake), 0.15 / (steps[-1] or 1))
    angles, tracks = resampled(np.cumsum(rates * pushing * steps), motion.times.seconds, seconds), []
    for index, obj in enumerate(motion.rig.cranks):
        location, rotation, _ = rest_basis(obj).decompose()
        turns = np.outer(-angles if index else angles, X) + rotation.to_euler("XYZ")
        tracks.append(TransformTrack(obj, np.tile(location, (len(angles), 1)), turns))
    return tracks


def read_rider(vehicle: Rig, figure: Rig, library: ClipLibrary) -> Body:
    """In the frame and the units of the vehicle's body."""
    body = read_rig_body(figure, 1.0, library, vehicle.in_body(figure.body))
    check_humanoid(body, figure.start)
    return body


def check_humanoid(body: Body, subject: Object) -> None:
    if missing := body.missing():
        raise SceneError(
            f'The {missing} of "{subject.name}" were not found, so it cannot be seated. If it is a person, '
            "use Rig Character and pick them under Rig > Figure > Bones."
        )


def pose_rider(
    rig: Rig, library: ClipLibrary, shot: Shot | None = None, tracks: Sequence[TransformTrack] = ()
) -> list[Note]:
    """Keys a vehicle's rider, if it has one. Without a shot it sits as at a stop, and has no keys."""
    start = rider_of(rig.start)
    if not start or start.wheelcaster.lock_bake:
        return []
    notes = [note for obj in descendants(start) for note in hand_back(obj)]
    try:
        body = read_rider(rig, Rig.of(start), library)
        assert body.humanoid
        leg, armature = body.humanoid.leg_length, body.armature
        even, turns = shot and shot.evened, {each.obj: each.rotations[:, 0] for each in tracks}
        if shot and even:
            times = shot.motion.times.seconds, even.motion.times.seconds
            turns = {obj: resampled(angles, *times) for obj, angles in turns.items()}
        ridings = [
            _riding(rig, leg, even, turns, keys) for keys in (even.motion.stints if even else [slice(1)])
        ]
    except SceneError as error:
        return [*notes, Note(str(error), Kind.SETUP, start)]
    posed, misses = zip(*(pose_seated(body.humanoid, body.figure, each) for each in ridings), strict=True)
    poses = JointPoses(*map(np.concatenate, zip(*(each.poses for each in posed), strict=True)))
    notes += take_over(armature.obj, bones=True)
    if shot:
        poses = shot.motion.at_keys(poses)
        armature.key(poses, shot.frames, shot.motion.jumps, [limb.end for limb in body.humanoid.bones.legs])
    else:
        armature.show(poses, armature.channels())
    seal(armature.obj)
    if not animation.curves(armature.obj):
        ownership.remove(filter(None, [animation.action_of(armature.obj)]))
    for limbs, marker in (("hands", "grip"), ("feet", "footrest")):
        if max(each[limbs] for each in misses) > MISS * leg:
            seat, goal = (getattr(rig.start.wheelcaster.riding, name).name for name in ("seat", marker))
            text = f'The {limbs} of "{start.name}" do not reach "{goal}". Move "{seat}", or scale the figure.'
            notes.append(Note(text, Kind.SETUP, start))
    return notes


def marker_of(rig: Rig, name: str) -> Object | None:
    obj = unless_deleted(getattr(rig.start.wheelcaster.riding, name))
    return obj if obj and obj.parent and find_start(obj) == rig.start and obj != rig.body else None


def _place(rig: Rig, name: str) -> Floats:
    if not (obj := marker_of(rig, name)):
        raise SceneError(f'"{rig.start.name}" has lost its {name.title()}. Use Seat Figure again.')
    return np.array(rig.in_body(obj).translation, np.float64)


def _riding(rig: Rig, leg: float, shot: Shot | None, turns: dict[Object, Floats], keys: slice) -> Riding:
    seat, grip, footrest = (_place(rig, name) for name in MARKERS)
    count, interval = keys.stop - (keys.start or 0), shot.interval if shot else 1.0

    def turned(obj: Object) -> Floats:
        rest = rest_basis(obj).decompose()[1].to_euler("XYZ").x
        return turns[obj][keys] - rest if obj in turns else np.zeros(count)

    def pair(left: Floats) -> Floats:
        return np.array([left, left + 2 * (seat - left) * X])

    pedals = pair(footrest)[:, None].repeat(count, axis=1)
    if rig.cranks:
        axle = np.array(rig.in_body(rig.cranks[0]).translation, np.float64)
        pedals = axle + apply(about(X, turned(rig.cranks[0])), np.outer((1, -1), footrest - axle)[:, None])
        pedals[..., 2] += 0.012 * leg  # half of a pedal's thickness
    if rig.steering_wheel and not rig.is_two_wheeler:
        hands = _on_wheel(rig, grip, turned(rig.steering_wheel), interval)
    else:
        hands = _on_bar(rig, pair(grip), shot.motion.wheels.angles[keys] if shot else None, count)
    beside = max(footrest[0] + 0.15 * leg, seat[0] + 0.35 * leg)
    ground = np.tile((beside, seat[1] - 0.3 * leg, rig.ground), (count, 1))
    down, look = np.full(count, float(rig.is_two_wheeler)), np.tile(np.eye(3), (count, 1, 1))
    if shot:
        motion, size = shot.motion, shot.actor.size
        axes, speeds = motion.axes[keys], motion.speeds[keys] / sqrt(leg * size / ADULT_LEG)
        is_upright = motion.grounded[keys] & (axes[:, 2, 2] > 0.8)
        slow = (FOOT_DOWN[0] - np.abs(speeds)) / (FOOT_DOWN[0] - FOOT_DOWN[1])
        down *= ease(smoothstep(slow) * is_upright, 0.1 / interval)
        look = _look(axes, speeds, interval)
        if (near := down > 0).any():  # The ground beside it may be a kerb, or the side of a hill.
            tops = apply(axes, ground + (0.4 * leg - rig.ground) * Z) * size + motion.positions[keys]
            reach, moving = 0.65 * leg * size, shot.world.moving
            hits = shot.world.raycast_many(tops[near], -axes[near, :, 2], reach, exclude=moving)
            ground[near, 2] += np.where(hits.found, 0.4 * leg - hits.distance / size, 0)
            ground[:, 2] = ease(ground[:, 2], 0.05 / interval)
    return Riding(seat, rig.is_two_wheeler, hands, pedals, ground, down, look, interval)


def _on_wheel(rig: Rig, grip: Floats, angles: Floats, interval: float) -> Hands:
    assert rig.steering_wheel
    matrix = np.array(rig.in_body(rig.steering_wheel), np.float64)
    column, pivot = unit(matrix[:3, 0]), matrix[:3, 3]
    way, middle = np.sign(column @ (Y + Z)), pivot + column * ((grip - pivot) @ column)
    radius, sense = float(np.linalg.norm(grip - middle)), way * np.sign(np.linalg.det(matrix))
    return hands_on_wheel(middle, way * column, radius, sense * angles, interval)


def _on_bar(rig: Rig, grips: Floats, wheel_angles: Floats | None, count: int) -> Hands:
    """Without a fork, nothing turns that the hands could follow."""
    if not (fork := Fork.of(rig)):
        return hands_on_bar(grips, grips[0], Z, np.zeros(count))
    angles = np.full(count, fork.modelled_turn)
    if wheel_angles is not None:
        front = wheel_angles[:, np.abs(wheel_angles[..., 2]).sum(axis=0).argmax()]
        angles = np.array([fork.turn(camber, yaw) for _, camber, yaw in front])
    return hands_on_bar(grips, np.array(fork.point), np.array((0, sin(fork.rake), cos(fork.rake))), angles)


def _look(axes: Floats, speeds: Floats, interval: float) -> Floats:
    """The head turns into the coming bend, and leans half as far as the vehicle."""
    headings = np.unwrap(np.arctan2(axes[:, 1, 0], axes[:, 0, 0]))
    rates = np.gradient(headings, interval) * (speeds > 0) if len(axes) > 1 else np.zeros(1)
    coming = np.interp(np.arange(len(axes)) + GLANCE / interval, np.arange(len(axes)), rates)
    yaws = ease(np.tanh(coming), 0.2 / interval)  # It looks about a second along the bend.
    return about(Y, np.arcsin(np.clip(axes[:, 2, 0], -0.8, 0.8)) / 2) @ about_z(yaws)
