"""Poses a humanoid on a saddle or in a driver's seat.

All is in the vehicle's frame, in any one unit, with a row for each of T keys. Pairs have the left first.
"""

from math import radians
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Floats
from ..filters import smooth_below, smoothstep
from ..rotations import about, about_z, apply, unit
from ..tolerances import TINY
from .figure import Figure
from .humanoid import SIDES, Humanoid
from .skeleton import PosedSkeleton

X, Y, Z = np.eye(3)
# These lengths are in legs.
CUSHION = 0.09  # from a seat up to the hip joints
PALM = (0.085, 0.035)  # from the wrist to what a hand holds: along the fingers, and out of the palm
SHUFFLE = (0.05, 0.15, 0.5)  # The hips sink into a seat, and leave it for the pedals and for the ground.
EASY_ARM, EASY_LEG = 0.94, 0.975  # A limb stretches to this share of its length before the body helps it.
# A hand lets go when the rim has carried it this far from its place, and can be carried no further than that.
LET_GO, FURTHEST = radians(55), radians(90)
HOME = radians(80)  # from the top of a steering wheel to each hand's place
REGRIP_TIME = 0.25  # s


class Hands(NamedTuple):
    places: Floats  # (2, T, 3) that they close round
    fingers: Floats  # (2, T, 3): the way from the wrist to the knuckles
    backs: Floats  # (2, T, 3): roughly the way that their backs face
    lifts: Floats  # (2, T), from 0 where a hand grips to 1 where it is open
    twist: Floats  # (T,) rad about Z by which they take the shoulders along


class Riding(NamedTuple):
    seat: Floats  # (3,), on its surface
    is_astride: bool
    hands: Hands
    pedals: Floats  # (2, T, 3) under the balls of the feet
    ground: Floats  # (T, 3) where the left foot is put down
    down: Floats  # (T,), from 0 where that foot is on its pedal to 1 on the ground
    look: Floats  # (T, 3, 3): the turn of the head
    interval: float  # s between keys


def hands_on_bar(grips: Floats, pivot: Floats, axis: Floats, angles: Floats) -> Hands:
    """The (2, 3) grips are those of a handlebar that points straight ahead."""
    turns = about(axis, angles)
    places = apply(turns, (grips - pivot)[:, None]) + pivot
    fingers = apply(turns, unit(np.array([[(0.15 * side, -1, -0.35)] for side in SIDES])))
    return Hands(places, fingers, np.stack([turns @ Z] * 2), np.zeros((2, len(angles))), 0.5 * angles)


def hands_on_wheel(middle: Floats, axis: Floats, radius: float, angles: Floats, interval: float) -> Hands:
    """`axis` points at the driver, and `angles` turn about it."""
    top = unit(np.cross(axis, -X))
    carried, lifts = _regripped(angles, interval)
    outward = about(axis, carried + HOME * np.array(SIDES)[:, None]) @ top
    places = middle + radius * (outward + 0.4 * lifts[..., None] * axis)
    fingers = unit(0.35 * outward - 0.6 * axis - Y)
    across = places[0] - places[1]  # A shoulder goes forward with the hand that is further away.
    return Hands(places, fingers, outward + 0.5 * axis, lifts, 0.3 * across[:, 1] / radius)


def _regripped(angles: Floats, interval: float) -> tuple[Floats, Floats]:
    """Gives each hand's angle from its place, and its lift. One holds on while the other moves."""
    offsets = np.full(2, angles[0] if abs(angles[0]) < LET_GO else 0.0)
    carried, lifts = np.zeros((2, 2, len(angles)))
    moving, share, start, goal = None, 0.0, 0.0, 0.0
    for key, step in enumerate(np.diff(angles, prepend=angles[0])):
        offsets = np.clip(offsets + step, -FURTHEST, FURTHEST)
        # Once the wheel is straight again, a hand goes back to its place.
        is_straight = abs(angles[key]) < LET_GO / 4 and abs(step) < LET_GO * interval
        strain = np.abs(offsets) - (LET_GO / 3 if is_straight else LET_GO)
        if moving is None and strain.max() > 0:
            moving, share = int(strain.argmax()), 0.0
            start = offsets[moving]
            goal = angles[key] if is_straight else -np.sign(start) * LET_GO / 3
        elif moving is not None:
            share = min(share + interval / REGRIP_TIME, 1.0)
            offsets[moving] = start + (goal - start) * smoothstep(np.array(share))
            lifts[moving, key] = 4 * share * (1 - share)
            moving = moving if share < 1 else None
        carried[:, key] = offsets
    return carried, lifts


def pose_seated(human: Humanoid, figure: Figure, riding: Riding) -> tuple[PosedSkeleton, dict[str, float]]:
    """Gives too by how much the "hands" and the "feet" fall short at worst."""
    bones, hands, leg = human.bones, riding.hands, human.leg_length
    ankles, feet = _feet(human, figure, riding)
    hips = _hips(human, riding, ankles)
    backs = unit(hands.backs - hands.fingers * (hands.backs * hands.fingers).sum(axis=-1, keepdims=True))
    wrists = hands.places + leg * (PALM[1] * backs - PALM[0] * hands.fingers)
    posed = _trunk(human, _lean(human, riding, wrists - hips), hands.twist)
    human.place_hips(posed, hips)
    if bones.head:
        for joint in bones.neck[:1]:
            halfway = rotations.to_quaternions(human.turn_of(posed, joint) + riding.look)
            human.set_turn(posed, joint, rotations.to_matrices(halfway))
        human.set_turn(posed, bones.head, riding.look)
    for side, sign in enumerate(SIDES):
        # Knees go round a tank, and so as far out as the pegs are.
        splay = abs(riding.pedals[side, 0, 0] - riding.seat[0]) / leg
        knee = np.array((sign * max(5 * (splay - 0.13), 0.05), -1, 0.6))
        knee = knee if riding.is_astride else np.array((sign * 0.9, -1, 2))
        bones.legs[side].reach_for(posed, ankles[side], knee)
        human.set_turn(posed, bones.legs[side].end, feet[side])
        arm, along = bones.arms[side], sign * hands.fingers[side]
        arm.reach_for(posed, wrists[side], np.array((sign * 0.6, 0.3, -1)))
        # The forearm takes half of the hand's roll, or the wrist's skin would wring.
        forearm = human.turn_of(posed, arm.lower)
        _, y, z = apply(forearm.transpose(0, 2, 1), backs[side]).T
        human.set_turn(posed, arm.lower, forearm @ about(X, np.unwrap(np.arctan2(-y, z)) / 2))
        human.set_turn(posed, arm.end, np.stack([along, np.cross(backs[side], along), backs[side]], -1))
        human.curl(posed, side, 1.1 - 0.8 * hands.lifts[side])
    misses = {
        name: float(np.linalg.norm([posed.heads(limb.end) for limb in limbs] - goals, axis=-1).max())
        for name, limbs, goals in (("hands", bones.arms, wrists), ("feet", bones.legs, ankles))
    }
    return posed, misses


def _feet(human: Humanoid, figure: Figure, riding: Riding) -> tuple[Floats, Floats]:
    """Gives the ankles and the turns of the feet. Toes point down the further, the lower their pedal is."""
    standing, leg, down = human.posed(1), human.leg_length, riding.down[:, None]
    soles = [each.sole_points(standing)[0] - standing.heads(each.foot) for each in figure.legs]
    _, toe, sole = np.concatenate(soles).min(axis=0) if soles else (0, -0.2 * leg, -0.1 * leg)
    below = (riding.seat[2] - riding.pedals[..., 2]) / leg
    pitch = np.interp(below, (0, 0.35, 0.7, 1.05), (-0.8, -0.3, 0.1, 0.55))
    places = riding.pedals.copy()
    # The foot goes out before it goes down, which takes it round its pedal.
    places[0] += (riding.ground - places[0]) * np.hstack([1 - (1 - down) ** 2, down, down**2])
    pitch[0] *= 1 - riding.down
    turns = about(X, pitch)
    return places - turns @ np.array((0, 0.6 * toe, sole)), turns


def _hips(human: Humanoid, riding: Riding, ankles: Floats) -> Floats:
    """They slide off the seat as far as the legs need."""
    standing, leg = human.posed(1), human.leg_length
    seated = riding.seat + CUSHION * leg * Z
    joints = np.array([standing.heads(each.upper) for each in human.bones.legs]) - human.hips(standing)

    def slid(lengths: Floats) -> Floats:
        sunk = np.minimum(lengths, SHUFFLE[0] * leg) * riding.is_astride
        return np.outer(lengths - sunk, unit(-Y - 0.8 * riding.is_astride * Z)) - np.outer(sunk, Z)

    slides = np.linspace(0, SHUFFLE[2] * leg, 21)
    spans = np.linalg.norm((ankles - joints - seated)[:, :, None] - slid(slides), axis=-1)
    needed = _least(spans.max(axis=0) - EASY_LEG * leg, slides)
    pedalling = min(needed[riding.down < 0.01].max(initial=0), SHUFFLE[1] * leg)
    standing_still = needed[riding.down > 0.9].max(initial=pedalling)
    return seated + slid(pedalling + (standing_still - pedalling) * riding.down)


def _lean(human: Humanoid, riding: Riding, wrists: Floats) -> Floats:
    """Gives the least lean forward at which the arms reach `wrists`, which are measured from the hips."""
    leans = np.linspace(0.1 if riding.is_astride else -0.2, 1.3, 25)
    tried = _trunk(human, leans, np.zeros(len(leans)))
    excess = []
    for arm, goals in zip(human.bones.arms, apply(about_z(-riding.hands.twist), wrists), strict=True):
        shoulders, length = arm.span(tried)
        spans = np.linalg.norm(goals[:, None] - (shoulders - human.hips(tried)), axis=-1)
        excess.append(spans - EASY_ARM * length[0])
    return -smooth_below(-_least(np.max(excess, axis=0), leans), 0.1 / riding.interval)


def _trunk(human: Humanoid, leans: Floats, twists: Floats) -> PosedSkeleton:
    """The pelvis takes half of a lean, and the back curves through the rest."""
    posed, joints = human.posed(len(leans)), (human.bones.hips, *human.bones.spine)
    for joint, share in zip(joints, np.linspace(1, 0, len(joints))[::-1], strict=True):
        turns = about_z(twists * share**0.5) @ about(X, leans * (0.5 + 0.6 * share**0.5))
        human.set_turn(posed, joint, turns)
    return posed


def _least(excess: Floats, values: Floats) -> Floats:
    """For each row, gives the value at which it first falls to 0, or else that at which it is lowest."""
    goal, rows = np.maximum(excess.min(axis=1), 0), np.arange(len(excess))
    after = (excess <= goal[:, None]).argmax(axis=1)
    before = np.maximum(after - 1, 0)
    share = (excess[rows, before] - goal) / (excess[rows, before] - excess[rows, after] + TINY)
    return values[before] + share * (values[after] - values[before])
