"""Makes an action into a loop on the spot, and measures its gait."""

from dataclasses import dataclass, replace
from math import hypot, sqrt

import numpy as np

from .. import rotations
from ..arrays import Flags, Floats
from ..filters import points_at, runs
from .figure import Figure, FigureLeg
from .skeleton import JointPoses, PosedSkeleton

# The distances are in leg lengths.
ROOT_MOTION = 0.2  # A clip whose hips travel further than this has root motion.
DOWN = 0.035  # A sole this near its height in the middle of a stance is on the ground.
FLYING = 0.1  # A jump is in the air while both soles are this high.
SLOWEST = 0.15  # A clip that covers less than this each second stands still.
PASSING = 0.4  # A foot passes under the body within this share of its swing to either side.
KEEPING_PACE = 0.4  # A planted foot moves back at this share of the clip's speed at least.
STUMBLE = 0.08  # A stance that is broken for less than this share of a stride is one stance.
DUTY = 0.6  # A foot is taken to be down for this share of a stride, where that cannot be measured.
WALKING = 2.5  # m/s for each root of a metre of leg. A slower gait has no flight, however its feet hover.
LEAST_DUTY = 0.54  # In such a gait, a foot is down for this share of a stride at least.


@dataclass(frozen=True)
class Clip:
    """A loop whose last sample is its first, with the hips over the origin and the feet on Z = 0.

    A gait's phase counts strides. It is a whole number when the first foot is in the middle of its stance.
    """

    poses: JointPoses
    duration: float  # s
    velocity: tuple[float, float] = (0.0, 0.0)  # m/s. It travels at this, or would if it had root motion.
    strides: int = 1  # It takes this many, each of a left step and a right one.
    start: float = 0.0  # Phase 0 is at this share of the loop.
    # For (samples, feet), how many strides a foot is into its stance, or out of it.
    stance: Floats | None = None

    @property
    def speed(self) -> float:
        return hypot(*self.velocity)

    @property
    def stride(self) -> float:
        return self.speed * self.duration / self.strides

    def shares_at(self, phases: Floats) -> Floats:
        return np.mod(self.start + phases / self.strides, 1.0)

    def stance_at(self, phases: Floats, feet: int) -> Floats:
        """Gives (T, feet), above 0 where a foot is down."""
        if self.stance is None:
            return DUTY / 2 - np.abs((phases[:, None] + (0.5, 0.0, 0.0, 0.5)[:feet]) % 1 - 0.5)
        places, shares = np.linspace(0, 1, len(self.stance)), self.shares_at(phases)
        return points_at(self.stance, places, shares)


def measure_clip(figure: Figure, poses: JointPoses, duration: float) -> Clip:
    """The poses are evenly spaced over the duration. They may be on the spot or have root motion."""
    hips = figure.hips(PosedSkeleton(figure.skeleton, poses))
    travel = hips[-1, :2] - hips[0, :2]
    posed = _on_the_spot(figure, _looped(poses))
    clip = Clip(posed.poses, duration)
    if hypot(*travel) > ROOT_MOTION * figure.leg_length:
        x, y = (travel / duration).tolist()
        clip = replace(clip, velocity=(x, y))
    return _with_gait(figure, clip, posed) if figure.legs else clip


def measure_jump(figure: Figure, poses: JointPoses, duration: float) -> Clip:
    """Keeps the part of a jump that is in the air, without its rise, since the capsule does the rising."""
    if figure.legs:
        posed = PosedSkeleton(figure.skeleton, poses)
        lowest = np.min([leg.sole_points(posed)[..., 2].min(axis=1) for leg in figure.legs], axis=0)
        if flights := runs(lowest > lowest.min() + FLYING * figure.leg_length):
            flight = max(flights, key=lambda run: run.stop - run.start)
            poses = JointPoses(*(values[flight] for values in poses))
    posed = PosedSkeleton(figure.skeleton, poses.copy())
    moves = -figure.hips(posed)
    moves[:, 2] = np.minimum(moves[:, 2] + figure.hip_height, 0)
    posed.shift(moves)
    return Clip(posed.poses, duration)


def _looped(poses: JointPoses) -> JointPoses:
    """Spreads the difference between the ends over the loop, which also takes out root motion."""
    turns = poses.rotation.copy()
    turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=-1) < 0, -1, 1), axis=0)[..., None]
    shares = np.linspace(0, 1, len(turns))[:, None, None]
    location, scale = (values - shares * (values[-1] - values[0]) for values in (poses.location, poses.scale))
    turns -= shares * (turns[-1] - rotations.aligned(turns[0], turns[-1]))
    return JointPoses(location, rotations.unit(turns), scale)


def _on_the_spot(figure: Figure, poses: JointPoses) -> PosedSkeleton:
    posed = PosedSkeleton(figure.skeleton, poses)
    move = -figure.hips(posed).mean(axis=0)
    move[2] = -np.mean([_floor(leg, posed) for leg in figure.legs] or 0.0)
    posed.shift(move)
    return posed


def _floor(leg: FigureLeg, posed: PosedSkeleton) -> float:
    """A foot passes under the body twice in a stride, and is on the ground the lower time.

    Its lowest point of all would not do, since many clips dip a heel or a toe into the ground.
    """
    heights, swing = leg.sole_points(posed)[:-1, :, 2].min(axis=1), posed.heads(leg.foot)[:, :2]
    swing = swing - swing.mean(axis=0)
    along = swing @ np.linalg.eigh(swing.T @ swing)[1][:, -1]
    passes = np.abs(along[:-1]) <= PASSING * np.abs(along).max()
    ways = (heights[passes & (way * np.diff(along) >= 0)] for way in (1, -1))
    return float(min((np.median(each) for each in ways if len(each)), default=heights.min()))


def _with_gait(figure: Figure, clip: Clip, posed: PosedSkeleton) -> Clip:
    """A foot is down while its lowest point is low, and moves back as the ground would."""
    count = len(clip.poses.location) - 1
    heights, slips = np.empty((count, len(figure.legs))), np.empty((count, len(figure.legs), 2))
    for side, leg in enumerate(figure.legs):
        sole = leg.sole_points(posed)[:-1]
        lowest = np.arange(count), sole[..., 2].argmin(axis=1)
        moves = (np.roll(sole, -1, axis=0) - np.roll(sole, 1, axis=0))[lowest]
        heights[:, side], slips[:, side] = sole[lowest][:, 2], moves[:, :2] * count / (2 * clip.duration)
    low = heights < np.add([_floor(leg, posed) for leg in figure.legs], DOWN * figure.leg_length)
    bearing = low & (heights <= heights.min(axis=1, keepdims=True))
    velocity = np.array(clip.velocity) if clip.speed else -np.median(slips[bearing], axis=0)
    if hypot(*velocity) < SLOWEST * figure.leg_length:
        return clip
    swings = [(posed.heads(leg.foot) - figure.hips(posed))[:-1, :2] @ velocity for leg in figure.legs]
    strides = int(np.abs(np.fft.rfft(swings)).sum(axis=0)[1:].argmax()) + 1
    down = low & (-slips @ velocity > KEEPING_PACE * (velocity @ velocity))
    x, y = velocity.tolist()
    clip = replace(clip, velocity=(x, y), strides=strides)
    if not down.any(axis=0).all():
        return clip
    stance = np.column_stack([_depths(column, strides) for column in down.T])
    if clip.speed < WALKING * sqrt(figure.leg_length):
        stance += np.maximum(LEAST_DUTY / 2 - stance.max(axis=0), 0)
    return replace(clip, start=int(stance[:, 0].argmax()) / count, stance=np.vstack([stance, stance[:1]]))


def _depths(down: Flags, strides: int) -> Floats:
    """Gives how many strides each sample of a loop is inside the nearest stance, or below 0 outside it."""
    count, thrice = len(down), np.tile(down, 3)
    for gap in runs(~thrice):
        thrice[gap] = gap.stop - gap.start < STUMBLE * count / strides
    stances = [run for run in runs(thrice) if count <= run.stop - 1 < 2 * count] or [slice(0, count // 2)]
    stances = sorted(stances, key=lambda run: run.start - run.stop)[:strides]
    middles = np.array([(run.start + run.stop - 1) / 2 for run in stances])
    halves = np.array([(run.stop - run.start) / 2 for run in stances])
    apart = np.abs((np.arange(count)[:, None] - middles + count / 2) % count - count / 2)
    return (halves - apart).max(axis=1) * strides / count
