"""Blends a figure's clips by what its capsule does, and advances them by distance."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..filters import ease, runs, smoothstep
from ..tolerances import TINY
from .clip import Clip
from .figure import Figure
from .skeleton import JointPoses, blend
from .track import Track

SPEED_BLUR = 0.07  # s. The gait fades in and out over three times this, round a start or a stop.
SLOPE_BLUR = 0.2  # s
JUMP_BLUR = 0.05  # s
CROUCH_BLUR = 0.08  # s
SHORTEST_FLIGHT = 0.15  # s. A figure that is off the ground for less walks on.
# People break into a run where v² / gL reaches about a half. This is v / √L there, on Earth.
RUNNING_FROM = sqrt(0.5 * 9.81)
RUN_BLEND = 1.35  # It is all run at this many times the speed at which it starts to run.
LONGEST_STRIDE = 1.2  # A stride grows to this many times the clip's. Only the cadence rises after that.
SHORTEST_STRIDE = 0.55  # A slope shortens a stride to this share at most.
# These are in leg lengths.
STILL = 0.01  # It stands while it covers less than this each second.
NUDGE = 0.04  # It takes no step for a move that is shorter than this.
STEP_RISE = 0.21  # It shortens its steps on a slope, so that each rises by this.
TURNING_RADIUS = 0.2  # A turn counts as the way round a circle of this radius.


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
    down: Flags  # (T, 2). A foot is on the ground.
    standing: Flags
    flying: Flags
    squat: Floats  # m. The hips are to be lowered by this, for want of a clip that crouches.


class _Gait(NamedTuple):
    clip: Clip
    share: Floats
    rest: JointPoses  # A stride is shortened by blending toward this.
    is_played: bool = True  # A crouch that does not walk borrows only the timing of the walk.


def mix(figure: Figure, clips: Clips, track: Track) -> Mix:
    dt, size = track.interval, figure.leg_length
    flying = ~track.grounded
    for flight in runs(flying):
        flying[flight] = (flight.stop - flight.start) * dt > SHORTEST_FLIGHT
    moves = np.diff(np.column_stack([track.positions, track.headings * TURNING_RADIUS * size]), axis=0)
    moves = np.pad(moves, ((1, 0), (0, 0)), "edge") if len(moves) else np.zeros((1, 4))
    speeds = ease(np.linalg.norm(moves[:, (0, 1, 3)], axis=1) / dt, SPEED_BLUR / dt)
    moving = speeds > STILL * size
    for bout in runs(moving):
        moving[bout] = speeds[bout].sum() * dt > NUDGE * size
    speeds *= moving
    slopes = np.abs(ease(moves[:, 2] * ~flying, SLOPE_BLUR / dt)) / (
        ease(speeds * dt, SLOPE_BLUR / dt) + TINY
    )

    gaits = _gaits(figure, clips, track, speeds)
    sizes = [_stride_sizes(gait.clip, speeds, slopes, size) for gait in gaits]
    strides = sum(gait.share * gait.clip.stride * each for gait, each in zip(gaits, sizes, strict=True))
    phases = _phases(speeds * dt / (strides + TINY), moving)

    jumping = ease(flying.astype(float), JUMP_BLUR / dt) if clips.jump else np.zeros(len(flying))
    layers = [(clips.jump.poses.at(_flight_shares(flying)), jumping)] if clips.jump and jumping.any() else []
    for gait, each in zip(gaits, sizes, strict=True):
        share, played = gait.share * (1 - jumping), np.minimum(each, 1) * gait.is_played
        layers += [(gait.clip.poses.at(gait.clip.shares_at(phases)), share * played)]
        layers += [(gait.rest, share * (1 - played))]
    stance = np.sum([gait.share[:, None] * gait.clip.stance_at(phases) for gait in gaits], axis=0)
    down = ((stance > 0) | ~moving[:, None]) & ~flying[:, None]
    squat = ease(track.crouch, CROUCH_BLUR / dt) * (clips.crouch is None)
    return Mix(blend(layers), down, ~moving & ~flying, flying, squat)


def _gaits(figure: Figure, clips: Clips, track: Track, speeds: Floats) -> list[_Gait]:
    """Lists the gaits that are used. Their shares add up to 1."""
    seconds = np.arange(len(speeds)) * track.interval

    def on_the_spot(clip: Clip) -> JointPoses:
        return clip.poses.mean() if clip.speed else clip.poses.at(seconds / clip.duration % 1)

    walk, run, crouch = clips.walk, clips.run, clips.crouch
    idle = on_the_spot(clips.idle or walk)
    low = ease((track.crouch > 0).astype(float), CROUCH_BLUR / track.interval) * (crouch is not None)
    running: Floats = np.zeros(len(speeds))
    if run:
        first = min(max(RUNNING_FROM * sqrt(figure.leg_length), walk.speed), (walk.speed + run.speed) / 2)
        last = min(RUN_BLEND * first, run.speed)
        running = smoothstep((speeds - first) / max(last - first, TINY))
    gaits = [_Gait(walk, (1 - low) * (1 - running), idle)]
    if run:
        gaits.append(_Gait(run, (1 - low) * running, idle))
    if crouch:
        gaits.append(_Gait(crouch if crouch.speed else walk, low, on_the_spot(crouch), bool(crouch.speed)))
    return [gait for gait in gaits if gait.share.any()]


def _stride_sizes(clip: Clip, speeds: Floats, slopes: Floats, leg_length: float) -> Floats:
    """Gives each stride as a share of the clip's. People change stride and cadence alike with speed."""
    sizes = np.minimum(np.sqrt(speeds / clip.speed), LONGEST_STRIDE)
    rises = slopes * sizes * clip.stride / 2
    return sizes * np.clip(STEP_RISE * leg_length / (rises + TINY), SHORTEST_STRIDE, 1)


def _phases(gains: Floats, moving: Flags) -> Floats:
    """Fits a whole number of steps between two stops.

    The figure then always sets off and arrives with one foot under it and the other passing by, which is
    the moment of a walk that is most like standing.
    """
    for bout in runs(moving):
        if bout.stop < len(moving):
            steps = 2 * gains[bout].sum()
            gains[bout] *= max(ceil(steps - 0.25), 1) / steps
    return gains.cumsum()


def _flight_shares(flying: Flags) -> Floats:
    """Plays a jump once over each flight. Its first and last pose are held on the ground on either side."""
    flights = runs(flying)
    ends = np.array([(flight.start, flight.stop) for flight in flights], float).ravel()
    counts = np.arange(len(flights)).repeat(2)
    samples = np.arange(len(flying))
    nearest = np.interp(samples, ends, counts).round().astype(int)
    first, end = ends.reshape(-1, 2)[nearest].T
    return np.clip((samples - first) / (end - first), 0, 1)
