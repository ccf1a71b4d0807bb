"""Loops that many figures share, and how each figure plays them so that its feet hold.

A pose is the idle, blended toward the walk, plus layers that each raise one foot. That is all linear in the
joints' channels, so an animation system can play it from a few curves of time and weight.
"""

from collections.abc import Callable
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Flags, Floats, Integers
from ..filters import ease, smooth_below, smoothstep
from ..tolerances import TINY
from .animate import animate
from .figure import Figure
from .mixing import SHORTEST_STRIDE, SLOPE_BLUR, STEP_RISE, Clips, mix
from .skeleton import JointPoses, PosedSkeleton, Skeleton, blend
from .track import Track, level_ground

SAMPLES = 48  # to a stride
PROBES = 7  # points from toe to heel, under which the ground is looked for
OVERHANG = 0.06  # They reach this share of a foot past its ends, since a corner may meet a step first.
IDLE_RATE = 12  # samples a second
USUAL_PACE = 1.4  # m/s for each root of a metre of leg
FULL_STRIDE = 0.7  # Below this share of the loop's speed, strides shorten.
SETTING_OFF = 0.15  # Below this share of it, the walk fades into the idle.
SPEED_BLUR, HIP_BLUR, DRIFT_BLUR = 0.15, 0.06, 0.6  # s
# These are in leg lengths.
RAISES = (
    0.0,
    0.05,
    0.2,
    0.45,
)  # A foot rises from each to the next by one layer, since a knee bends unevenly.
PIVOT = 0.15  # A turn counts as the way round a circle of this radius.
SWAY = 0.12  # The body leaves its line by this much at most, to keep a foot still.
FLUSH = 0.006  # A sole that is this near the ground is on it.
GRAIN = 0.03  # The ground is looked for once in a square of this size.


class LoopPlay(NamedTuple):
    """How one figure plays the loops, at each sample."""

    shifts: Floats  # (T, 3) by which its body leaves its track
    cycles: Floats  # of the walk so far
    going: Floats  # the weight of the walk over the idle
    raises: Floats  # (T, layers): the weight of each layer


class GaitLoops:
    """Each loop's last sample is its first."""

    def __init__(self, figure: Figure, clips: Clips, plant_feet: bool) -> None:
        self._figure, strides = figure, clips.walk.strides
        self.speed = USUAL_PACE * sqrt(figure.leg_length)
        # The middle of a long, straight walk has the feet planted, whatever the clip's own do.
        clips, steps = Clips(clips.walk, clips.idle), np.arange(5.0 * strides * SAMPLES)
        step, is_planted = clips.walk.stride / SAMPLES, plant_feet and figure.can_plant
        way = np.outer(steps, (0.0, -step, 0.0))
        track = Track(step / self.speed, way, 0 * steps, steps >= 0, 0 * steps, level_ground)
        mixed = mix(figure, clips, track, is_planted)
        places = np.interp(np.linspace(2, 3, strides * SAMPLES + 1) * strides, mixed.phases, steps)
        self.length = float(np.ptp(places)) * step  # m that one loop of the walk covers
        self._stride, self._down = self.length / strides, mixed.down[places.round().astype(int)]
        places[-1] = places[0]
        self.walk = animate(figure, clips, track, plant_feet).at(places / steps[-1])
        self.idle_time = clips.idle.duration if clips.idle else 1.0
        count = max(round(IDLE_RATE * self.idle_time), SAMPLES // 2) + 1
        self.idle = (clips.idle.poses if clips.idle else clips.standing).at(np.linspace(0, 1, count))
        # Each layer is the difference between two walks.
        self.layers: list[tuple[JointPoses, JointPoses]] = []
        for limb in figure.limbs if is_planted else ():
            raised = [PosedSkeleton(figure.skeleton, self.walk.copy()) for _ in RAISES]
            for posed, height in zip(raised[1:], RAISES[1:], strict=True):
                axes = posed.matrices(limb.end)[:, :3, :3]
                limb.reach_for(posed, posed.heads(limb.end) + np.array((0, 0, height * figure.leg_length)))
                posed.turn_to(limb.end, axes)
            self.layers += pairwise(posed.poses for posed in raised)
        self._keep_legs()

    def _keep_legs(self) -> None:
        """Following the feet of hundreds of figures is quick with the joints that move the soles alone."""
        figure, skeleton = self._figure, self._figure.skeleton
        kept = sorted({each for leg in figure.legs for joint in leg.sole for each in skeleton.lineage(joint)})
        index = {-1: -1} | {joint: at for at, joint in enumerate(kept)}
        self._legs = Skeleton(tuple(index[skeleton.parents[each]] for each in kept), skeleton.offsets[kept])
        self._soles = [{index[joint]: points for joint, points in leg.sole.items()} for leg in figure.legs]

        def cut(poses: JointPoses) -> JointPoses:
            location, rotation, scale = (values[:, kept] for values in poses)
            return JointPoses(location, rotations.aligned(rotation, self.walk.rotation[:1, kept]), scale)

        self._walk, self._idle = cut(self.walk), cut(self.idle)
        poses = JointPoses(*map(np.concatenate, zip(self._walk, self._idle, strict=True)))
        for sole, points in zip(self._soles, self._sole_points(poses), strict=True):
            outermost = np.unique((points @ np.transpose([(0, 0, 1), (0, 1, 2), (0, -1, 2)])).argmin(axis=1))
            sole.update({joint: own[outermost] for joint, own in sole.items()})
        self._layers = [[b - a for a, b in zip(*map(cut, pair), strict=True)] for pair in self.layers]

    def play(
        self,
        interval: float,
        positions: Floats,
        headings: Floats,
        phase: float,
        idled: Floats,
        ground: Callable[[Floats], Floats],
    ) -> LoopPlay:
        """For a walk at evenly spaced moments. It starts at `phase`, and is `idled` loops into the idle.

        `ground` gives the height of the ground near each of some points.
        """
        size = self._figure.leg_length
        moves = np.diff(positions, axis=0, prepend=positions[:1])
        ways = np.hypot(moves[:, 0], moves[:, 1])
        ways = np.maximum(ways, PIVOT * size * np.abs(np.diff(headings, prepend=headings[0])))
        ways[0] = ways[:2].max()
        paces = ease(ways, SPEED_BLUR / interval) / (interval * self.speed)
        climbs = np.abs(ease(moves[:, 2], SLOPE_BLUR / interval)) / (ease(ways, SLOPE_BLUR / interval) + TINY)
        going = np.minimum(np.sqrt(paces / FULL_STRIDE), 1) * smoothstep(paces / SETTING_OFF)
        going *= np.clip(STEP_RISE * size / (climbs * self._stride / 2 + TINY), SHORTEST_STRIDE, 1)
        cycles = (ways / (np.maximum(going, SETTING_OFF) * self.length)).cumsum()
        cycles += phase - cycles[0]
        play = LoopPlay(np.zeros_like(positions), cycles, going, np.zeros((len(ways), len(self._layers))))
        if not self._soles:
            return play
        poses = blend([(self._idle.at(idled % 1), 1 - going), (self._walk.at(cycles % 1), going)])
        samples = (cycles % 1 * (len(self._down) - 1)).round().astype(int)
        down = self._down[samples].T | (going < SETTING_OFF)
        turns, soles = rotations.about_z(headings).transpose(0, 2, 1), self._sole_points(poses)
        world = [sole @ turns + positions[:, None] * (1, 1, 0) for sole in soles]
        play.shifts[:, :2] = np.clip(_held(world, down, DRIFT_BLUR / interval), -SWAY * size, SWAY * size)

        # The ground is taken to be level wherever the track is, for some way ahead and behind.
        gone, risen = ways.cumsum(), np.abs(moves[:, 2]).cumsum()
        is_uneven = (
            np.interp(gone + size, gone, risen) - np.interp(gone - size, gone, risen) > FLUSH * size / 4
        )

        levels, track = np.empty(down.shape), play.shifts + positions * (0, 0, 1)
        for level, own, sole, stance in zip(levels, world, soles, down, strict=True):
            low = sole[stance if stance.any() else ~stance].mean(axis=0)
            toe, heel = (own[:, (way * low[:, 1] - 2 * low[:, 2]).argmax()] for way in (-1, 1))
            over = OVERHANG * (toe - heel)
            points = np.linspace(toe + over, heel - over, PROBES)
            places = points * (1, 1, 0) + track
            if is_uneven.any():
                asked = places[:, is_uneven].reshape(-1, 3)
                cells = (asked / (GRAIN * size)).round() @ (1, 1e5, 1e10)
                _, firsts, owners = np.unique(cells, return_index=True, return_inverse=True)
                places[:, is_uneven, 2] = ground(asked[firsts])[owners].reshape(PROBES, -1)
            rests = (places - points)[..., 2].max(axis=0)
            stance[[0, -1]] = True
            level[:] = _stepped((rests + points[..., 2].min(axis=0))[stance], stance)
            # A foot in the air is lifted over whatever it would still brush.
            level -= smooth_below(np.minimum(level - rests, 0) * ~stance, HIP_BLUR / 2 / interval) * ~stance
        base, lowest = smooth_below(levels.min(axis=0), HIP_BLUR / interval), _lowest(soles)
        if self._layers and (levels - base).max() > FLUSH * size:
            lifts = wanted = np.where(levels - base > FLUSH * size, levels - base, 0.0)
            flat = lowest
            for _ in range(3):  # A layer does less to a leg that is straighter than in the walk.
                weights = (lifts[:, None] / size - np.array(RAISES[:-1])[:, None]) / np.diff(RAISES)[:, None]
                play.raises[:] = np.clip(weights, 0, 1).reshape(-1, len(ways)).T
                lowest = _lowest(self._sole_points(self._raised(poses, samples, play.raises)))
                lifts = (lifts + wanted - (lowest - flat)) * (wanted > 0)
        gaps = np.where(down | ~down.any(axis=0), base + lowest - levels, np.inf).min(axis=0)
        play.shifts[:, 2] = base - positions[:, 2] - gaps + np.clip(gaps, -FLUSH * size, FLUSH * size)
        return play

    def _sole_points(self, poses: JointPoses) -> list[Floats]:
        return list(map(PosedSkeleton(self._legs, poses).skinned, self._soles))

    def _raised(self, poses: JointPoses, samples: Integers, weights: Floats) -> JointPoses:
        poses = poses.copy()
        for layer, own in zip(self._layers, weights.T, strict=True):
            keys = np.flatnonzero(own)
            for values, change in zip(poses, layer, strict=True):
                values[keys] += own[keys, None, None] * change[samples[keys]]
        return poses


def _lowest(soles: list[Floats]) -> Floats:
    return np.array([sole[..., 2].min(axis=1) for sole in soles])


def _held(soles: list[Floats], down: Flags, sigma: float) -> Floats:
    """(T, 2): the shifts that take back what the lowest planted foot slips, but for its slow drift."""
    keys = np.arange(down.shape[1] - 1)
    heights = np.where(down, _lowest(soles), np.inf)
    bearing, slips = (heights[:, 1:] + heights[:, :-1]).argmin(axis=0), np.zeros((down.shape[1], 2))
    for side, sole in enumerate(soles):
        points = (sole[1:, :, 2] + sole[:-1, :, 2]).argmin(axis=1)
        is_bearing = (bearing == side) & down[side, 1:] & down[side, :-1]
        slips[1:][is_bearing] = (sole[keys + 1, points] - sole[keys, points])[is_bearing, :2]
    return np.column_stack([ease(each, sigma) - each for each in slips.cumsum(axis=0).T])


def _stepped(levels: Floats, down: Flags) -> Floats:
    """Fills in the levels of a foot between its stances. It rises early and sinks late, to clear an edge."""
    known = np.flatnonzero(down)
    places = np.interp(np.arange(len(down)), known, np.arange(len(known)))
    before, after, shares = levels[places.astype(int)], levels[np.ceil(places).astype(int)], places % 1
    return before + (after - before) * np.where(after > before, 1 - (1 - shares) ** 3, shares**3)
