"""Blends a figure's clips by what its capsule does, and advances them by distance."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Flags, Floats
from ..filters import ease, runs, smoothstep
from ..tolerances import TINY
from .clip import Clip
from .figure import Figure
from .skeleton import JointPoses, PosedSkeleton, blend
from .track import Track

SPEED_BLUR = 0.07  # s. The gait fades in and out over three times this, round a start or a stop.
SLOPE_BLUR = 0.2  # s
JUMP_BLUR = 0.05  # s
CROUCH_BLUR = 0.08  # s
SHORTEST_FLIGHT = 0.15  # s. A figure that is off the ground for less walks on.
# People break into a run where v² / gL reaches about a half. This is v / √L there, on Earth.
RUNNING_FROM = sqrt(0.5 * 9.81)
RUN_BLEND = 1.35  # It is all run at this many times the speed at which it starts to run.
UNDER_WAY = 0.3  # The idle has faded out at this share of the walk's speed.
LONGEST_STRIDE = 1.2  # A stride grows to this many times the clip's. Only the cadence rises after that.
SHORTEST_STRIDE = 0.55  # A slope shortens a stride to this share at most.
# These are in leg lengths.
STILL = 0.01  # It stands while it covers less than this each second.
NUDGE = 0.04  # It takes no step for a move that is shorter than this.
STEP_RISE = 0.21  # It shortens its steps on a slope, so that each rises by this.
TURNING_RADIUS = 0.3  # A turn counts as the way round a circle of this radius, or of that of its feet.
SIDE_STRIDE = 0.7  # A stride to the side is this long at a speed of 1 m/s for each root of a metre of leg.
RISER = 0.06  # Level ground that changes by more than this is a step.
TREAD = 0.7  # Steps that are nearer to each other than this are stairs.
BACK_STRIDE = 0.75  # A stride backward is this share of one forward.
STRADDLE = 0.22  # Each foot keeps this share of a side stride further out, so that the two never cross.
# Seconds for each root of a metre of leg. A figure that is faster takes stairs two at a time.
QUICKEST_TREAD = 0.27


@dataclass(frozen=True)
class Clips:
    walk: Clip
    idle: Clip | None = None
    run: Clip | None = None
    jump: Clip | None = None
    crouch: Clip | None = None

    @property
    def standing(self) -> JointPoses:
        return (self.idle or self.walk).poses.mean()


class Mix(NamedTuple):
    poses: JointPoses
    down: Flags  # (T, feet). A foot is on the ground.
    standing: Flags
    flying: Flags
    squat: Floats  # m. The hips are to be lowered by this, for want of a clip that crouches.
    straddle: Floats  # m. Each foot is to be this much further out.
    phases: Floats


class _Gait(NamedTuple):
    clip: Clip
    share: Floats
    rest: JointPoses  # A stride is shortened by blending toward this.
    is_played: bool = True  # A crouch that does not walk borrows only the timing of the walk.


def mix(
    figure: Figure, clips: Clips, track: Track, is_planted: bool, start: tuple[float, float] = (0.0, 0.0)
) -> Mix:
    """`start` is the phase of the gait and the second of the idle, before the first sample.

    If the feet are to be planted, the planting makes the steps to the side and those of a turn. The clips
    then play only for the way that it goes forward or back.
    """
    dt, size = track.interval, figure.leg_length
    flying = ~track.grounded
    for flight in runs(flying):
        flying[flight] = (flight.stop - flight.start) * dt > SHORTEST_FLIGHT or flying[flight.start :].all()
    standing = PosedSkeleton(figure.skeleton, clips.standing)
    radius = max([TURNING_RADIUS * size, *(abs(standing.heads(leg.foot)[0, 1]) for leg in figure.legs[2:])])
    moves = np.diff(np.column_stack([track.positions, track.headings * radius]), axis=0)
    moves = np.pad(moves, ((1, 0), (0, 0)), "edge") if len(moves) else np.zeros((1, 4))
    speeds = ease(np.linalg.norm(moves[:, (0, 1, 3)], axis=1) / dt, SPEED_BLUR / dt)
    own = rotations.apply(rotations.about_z(-track.headings), moves[:, :3])
    aside, back = (ease(each / dt, SPEED_BLUR / dt) / (speeds + TINY) for each in own.T[:2])
    moving = speeds > STILL * size
    for bout in runs(moving):
        moving[bout] = speeds[bout].sum() * dt > NUDGE * size or bout.stop == len(moving)
    speeds *= moving
    rises = np.abs(ease(moves[:, 2] * ~flying, SLOPE_BLUR / dt))
    slopes = rises / (ease(speeds * dt, SLOPE_BLUR / dt) + TINY)

    along = np.minimum(np.abs(back), 1) if is_planted else np.ones(len(back))
    gaits = _gaits(figure, clips, track, speeds, along, start[1])
    sideways = SIDE_STRIDE * size * np.sqrt(speeds / sqrt(size))
    strides = [
        _strides(gait.clip, speeds, slopes, size) * np.where(back > 0, BACK_STRIDE, 1) for gait in gaits
    ]
    strides = [
        each / np.hypot(along, np.sqrt(1 - along**2) * each / (sideways + TINY) + TINY) for each in strides
    ]
    stride = np.sum([gait.share * each for gait, each in zip(gaits, strides, strict=True)], axis=0)
    natural = speeds * dt / (stride + TINY)
    treads = _treads(track, size) if is_planted and len(figure.legs) == 2 else []
    gains = _fitted(natural, moving, treads, QUICKEST_TREAD * sqrt(size) / dt)
    phases: Floats = start[0] + gains.cumsum()
    stretch = ease((natural + TINY) / (gains + TINY), SPEED_BLUR / dt)

    jumping = ease(flying.astype(float), JUMP_BLUR / dt) if clips.jump else np.zeros(len(flying))
    layers = [(clips.jump.poses.at(_flight_shares(flying)), jumping)] if clips.jump and jumping.any() else []
    # A walk backward is the walk in reverse.
    backward = smoothstep(0.5 + 2 * back)
    stance = np.zeros((len(speeds), max(len(figure.legs), 2)))
    for gait, each in zip(gaits, strides, strict=True):
        share = gait.share * (1 - jumping)
        played = np.minimum(each * stretch * along / gait.clip.stride, 1) * gait.is_played
        for way, part in ((1.0, 1 - backward), (-1.0, backward)):
            if part.any():
                layers += [(gait.clip.poses.at(gait.clip.shares_at(way * phases)), share * played * part)]
                stance += (gait.share * part)[:, None] * gait.clip.stance_at(way * phases, stance.shape[1])
        layers += [(gait.rest, share * (1 - played))]
    down = ((stance > 0) | ~moving[:, None]) & ~flying[:, None]
    squat = ease(track.crouch, CROUCH_BLUR / dt) * (clips.crouch is None)
    straddle = STRADDLE * stride * stretch * np.abs(aside)
    return Mix(blend(layers), down, ~moving & ~flying, flying, squat, straddle, phases)


def _gaits(
    figure: Figure, clips: Clips, track: Track, speeds: Floats, along: Floats, second: float
) -> list[_Gait]:
    """Lists the gaits that are used. Their shares add up to 1."""
    seconds = second + np.arange(len(speeds), dtype=float) * track.interval

    def on_the_spot(clip: Clip) -> JointPoses:
        return clip.poses.mean() if clip.speed else clip.poses.at(seconds / clip.duration % 1)

    walk, run, crouch = clips.walk, clips.run, clips.crouch
    # An idle may crouch or stand at ease, so it has no part in a walk that is merely slow.
    going = ease(smoothstep(speeds / (UNDER_WAY * walk.speed)), SPEED_BLUR / track.interval)
    idle = blend([(on_the_spot(clips.idle or walk), 1 - going), (walk.poses.mean(), going)])
    low = ease((track.crouch > 0).astype(float), CROUCH_BLUR / track.interval) * (crouch is not None)
    running: Floats = np.zeros(len(speeds))
    if run:
        first = min(max(RUNNING_FROM * sqrt(figure.leg_length), walk.speed), (walk.speed + run.speed) / 2)
        last = min(RUN_BLEND * first, run.speed)
        running = smoothstep((speeds * along - first) / max(last - first, TINY))
    gaits = [_Gait(walk, (1 - low) * (1 - running), idle)]
    if run:
        gaits.append(_Gait(run, (1 - low) * running, idle))
    if crouch:
        gaits.append(_Gait(crouch if crouch.speed else walk, low, on_the_spot(crouch), bool(crouch.speed)))
    return [gait for gait in gaits if gait.share.any()]


def _strides(clip: Clip, speeds: Floats, slopes: Floats, leg_length: float) -> Floats:
    """Gives the length of a stride forward. People change stride and cadence alike with speed."""
    strides = clip.stride * np.minimum(np.sqrt(speeds / clip.speed), LONGEST_STRIDE)
    return strides * np.clip(STEP_RISE * leg_length / (slopes * strides / 2 + TINY), SHORTEST_STRIDE, 1)


def _treads(track: Track, leg_length: float) -> list[int]:
    """Lists the samples at which the figure is over the middle of a stair's tread."""
    heights, normals = track.ground(np.arange(len(track.positions)), track.positions[:, :2])
    known = np.flatnonzero(np.isfinite(heights) & track.grounded)
    is_level = normals[known, 2] > 0.99
    risers = known[1:][(np.abs(np.diff(heights[known])) > RISER * leg_length) & is_level[1:] & is_level[:-1]]
    gone = np.append(0, np.linalg.norm(np.diff(track.positions[:, :2], axis=0), axis=1).cumsum())
    edges = (gone[risers] + gone[risers - 1]) / 2
    middles = ((edges[1:] + edges[:-1]) / 2)[np.diff(edges) < TREAD * leg_length]
    return np.searchsorted(gone, middles).tolist()


def _fitted(natural: Floats, moving: Flags, treads: list[int], quickest: float) -> Floats:
    """Changes each sample's gain of phase, so that whole steps lead to every stop and every tread.

    The figure then always sets off and arrives with one foot under it and the other passing by, which is
    the moment of a walk that is most like standing. On stairs, that foot is in the middle of a tread.
    """
    gains = natural.copy()
    for bout in runs(moving):
        first, stops = bout.start, bout.stop < len(moving)
        for tread in (each for each in treads if bout.start < each < bout.stop):
            steps, left = 2 * gains[first:tread].sum(), 2 * gains[tread : bout.stop].sum()
            if steps > 0.5 and tread - first >= quickest and (left > 0.5 or not stops):
                gains[first:tread] *= round(steps) / steps
                first = tread
        if stops:
            steps = 2 * gains[first : bout.stop].sum()
            gains[first : bout.stop] *= max(ceil(steps - 0.25), 1) / steps
    return gains


def _flight_shares(flying: Flags) -> Floats:
    """Plays a jump once over each flight. Its first and last pose are held on the ground on either side."""
    flights = runs(flying)
    ends = np.array([(flight.start, flight.stop) for flight in flights], float).ravel()
    counts = np.arange(len(flights)).repeat(2)
    samples = np.arange(len(flying))
    nearest = np.interp(samples, ends, counts).round().astype(int)
    first, end = ends.reshape(-1, 2)[nearest].T
    return np.clip((samples - first) / (end - first), 0, 1)
