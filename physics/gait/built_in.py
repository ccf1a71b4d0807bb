"""Our own idle, walk and run, fitted to a humanoid.

The legs follow the usual shapes of a person's joint angles over a stride. The stride's length and the height
of the hips then come from the figure's own legs and soles, and the feet are planted on level ground.
"""

from dataclasses import replace
from math import asin, sqrt, tau
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Floats
from ..filters import ease
from .animate import animate
from .clip import Clip
from .figure import Figure
from .footsteps import roll
from .humanoid import SIDES, Humanoid
from .mixing import Clips
from .retarget import HumanMotion, perform
from .skeleton import JointPoses, PosedSkeleton
from .track import Track, level_ground

SAMPLES = 48  # in a loop
ADULT_LEG = 0.85  # m from hip to ankle. Times go with the square root of a leg beside this.
ADULT_FOOT = 0.33  # leg lengths. A longer foot rolls less, so that it lifts its ankle no higher.
STEP_WIDTH = 0.7  # The feet land this share of the hips' width apart, if there is room for them.
TOE_OUT = 5  # degrees

Curve = dict[int, float]  # degrees at each percentage of a stride, from when the foot lands


class _Style(NamedTuple):
    """Angles are in degrees and lengths in legs. The left foot lands at the start of a stride."""

    period: float  # s
    duty: float  # A foot is down for this share of a stride.
    thigh: Curve  # forward from upright
    knee: Curve
    foot: Curve  # toes up from level
    bounce: float  # The hips are this far above their mean in the middle of a stance.
    sway: float
    twist: float  # of the hips about Z. The chest twists the other way.
    lean: float
    arm: tuple[float, float]  # its mean angle forward, and its swing
    elbow: tuple[float, float]
    curl: float  # rad


# fmt: off
_STYLES = {
    "idle": _Style(4.0, 1.0, {0: 3}, {0: 7}, {0: 0}, 0.0, 0.012, 0, 0, (-3, 0), (14, 0), 0.3),
    "walk": _Style(
        1.06, 0.6,
        {0: 23, 10: 21, 20: 12, 30: 1, 40: -10, 50: -18, 56: -17, 62: -8, 70: 9, 80: 23, 88: 27, 95: 25},
        {0: 4, 6: 11, 15: 18, 25: 13, 40: 5, 50: 11, 60: 37, 68: 60, 74: 63, 80: 52, 90: 18, 97: 1},
        {0: 19, 5: 7, 9: 0, 35: 0, 42: -4, 50: -15, 57: -38, 63: -58, 70: -54, 80: -27, 90: 4, 97: 21},
        0.02, 0.02, 5, 3, (-4, 16), (22, 11), 0.3,
    ),
    "run": _Style(
        0.72, 0.34,
        {0: 27, 10: 23, 20: 5, 30: -16, 38: -24, 48: -17, 60: 6, 72: 33, 82: 44, 92: 35},
        {0: 18, 8: 35, 15: 41, 25: 28, 34: 15, 42: 26, 52: 63, 64: 97, 72: 95, 82: 63, 92: 22},
        {0: 8, 6: 0, 17: 0, 25: -14, 34: -50, 48: -85, 60: -98, 72: -62, 85: -12, 95: 10},
        -0.04, 0.008, 7, 9, (-14, 30), (88, 14), 0.8,
    ),
}
# fmt: on
BUILT_IN = tuple(_STYLES)


def built_in_clip(figure: Figure, human: Humanoid, kind: str, spread: float) -> Clip:
    """The arms hang `spread` radians out from upright, which keeps them clear of the body."""
    style, phases = _STYLES[kind], np.linspace(0, 1, SAMPLES + 1)
    turns = _legs(figure, human, style, phases) | _trunk_and_arms(style, phases, np.degrees(spread))
    hips = np.outer(np.cos(tau * phases), (style.sway, 0, 0))
    hips[:, 2] = style.bounce * np.cos(2 * tau * phases)
    curl = np.full(len(phases), style.curl)
    posed = PosedSkeleton(figure.skeleton, perform(human, HumanMotion(hips, turns, (curl, curl))))
    foot = max(figure.legs, key=lambda leg: posed.heads(leg.foot)[0, 0])
    posed.shift(np.array((0, 0, -foot.sole_points(posed)[0, :, 2].min())))
    duration = style.period * sqrt(human.leg_length / ADULT_LEG)
    if kind == "idle":
        stands = Clip(posed.poses, duration)
        return replace(
            stands, poses=_planted(figure, Clips(replace(stands, velocity=(0, -1)), stands), stands)
        )
    stance = style.duty / 2 - np.abs((phases[:, None] + (0.5, 0.0)) % 1 - 0.5)
    down = np.arange(-(half := int(style.duty * SAMPLES / 2)), half + 1) % SAMPLES
    ankles = posed.heads(foot.foot)[down]
    rolled = ankles - roll(foot.sole_points(posed)[down] - ankles[:, None], figure.leg_length)
    speed = float(rolled[-1, 1] - rolled[0, 1]) * SAMPLES / (2 * half * duration)
    clip = Clip(posed.poses, duration, (0.0, -speed), stance=stance)
    return replace(clip, poses=_planted(figure, Clips(clip), clip))


def _planted(figure: Figure, clips: Clips, clip: Clip) -> JointPoses:
    """Plays three loops on level ground, and keeps the middle one."""
    count, interval = 3 * SAMPLES, clip.duration / SAMPLES
    positions, zeros = np.outer(np.arange(count) * interval, (*clip.velocity, 0)), np.zeros(count)
    poses = animate(figure, clips, Track(interval, positions, zeros, zeros == 0, zeros, level_ground))
    return JointPoses(*(each[SAMPLES - 1 + np.arange(SAMPLES + 1) % SAMPLES] for each in poses))


def _legs(figure: Figure, human: Humanoid, style: _Style, phases: Floats) -> dict[str, list[Floats]]:
    """A phase of 0 is the middle of the left foot's stance."""
    posed, size = human.posed(1), human.leg_length
    width, length, _ = np.ptp(figure.legs[0].sole_points(posed)[0], axis=0)
    hip = abs(posed.heads(human.bones.legs[0].upper)[0, 0] - human.hips(posed)[0, 0])
    apart = max(hip * (STEP_WIDTH if style.duty < 1 else 1.1), 0.6 * width)
    inward = np.degrees(asin(np.clip((hip - apart) / size, -0.3, 0.3)))
    turns = {}
    for side, sign in enumerate(SIDES):
        own = phases + style.duty / 2 + side / 2
        thigh, knee, foot = (_sampled(curve, own) for curve in (style.thigh, style.knee, style.foot))
        lifted = np.clip(np.abs((own - style.duty / 2 + 0.5) % 1 - 0.5) / (style.duty / 2) - 0.85, 0, 0.5) * 2
        foot *= 1 - (1 - lifted) * (1 - min(1, ADULT_FOOT * size / max(length, 1e-9)))
        leaning, out = _turn("y", sign * inward), _turn("z", sign * TOE_OUT)
        turns[f"thigh{side}"] = [leaning @ _turn("x", -thigh)]
        turns[f"shin{side}"] = [leaning @ _turn("x", knee - thigh)]
        turns[f"foot{side}"] = [out @ _turn("x", -foot)]
        # The toes stay on the ground while the heel rises.
        turns[f"toe{side}"] = [out @ _turn("x", -np.maximum(foot, np.minimum(foot + 40 * (1 - lifted), 0)))]
    return turns


def _trunk_and_arms(style: _Style, phases: Floats, spread: float) -> dict[str, list[Floats]]:
    ahead = np.cos(tau * (phases + 0.3))  # It is 1 with the left leg ahead.
    loaded, breath = np.cos(tau * (phases + 0.1)), np.sin(tau * phases) * (style.duty == 1)
    hips = _turn("z", -style.twist * ahead) @ _turn("y", -(1 + style.twist / 2) * loaded)
    lean = style.lean + style.twist / 8 * np.cos(2 * tau * (phases + 0.1))
    chest = _turn("z", style.twist * ahead) @ _turn("y", loaded) @ _turn("x", lean - 0.7 * breath)
    turns = {"hips": [hips @ _turn("x", 0.6 * lean)], "spine": [chest]}
    turns["head"] = [_turn("z", 2 * breath) @ _turn("x", 0.3 * lean)]
    for side, sign in enumerate(SIDES):
        # The forearm lags a little behind the upper arm.
        swing, late = -sign * ahead, -sign * np.cos(tau * (phases + 0.25))
        bend = style.elbow[0] + style.elbow[1] * late + breath
        hanging = _turn("z", -sign * style.elbow[0] / 4) @ _turn(
            "y", sign * (90 - spread - style.elbow[0] / 16)
        )
        arm = _turn("z", style.twist * ahead) @ _turn("x", -style.arm[0] - style.arm[1] * swing) @ hanging
        turns[f"collar{side}"] = [
            chest @ _turn("z", -sign * 3 * swing * (style.duty < 1)) @ _turn("y", sign * 6)
        ]
        turns[f"arm{side}"] = [arm]
        turns[f"forearm{side}"] = [arm @ _turn("z", -sign * bend)]
        turns[f"hand{side}"] = [arm @ _turn("z", -sign * bend) @ _turn("y", sign * 8)]
    return turns


def _sampled(curve: Curve, phases: Floats) -> Floats:
    """Rounds off the corners between the curve's points."""
    percents = np.arange(-100, 200)
    rounded = ease(np.interp(percents, list(curve), list(curve.values()), period=100), 2.0)
    return np.interp(phases % 1 * 100, percents, rounded)


def _turn(axis: str, degrees: Floats | float) -> Floats:
    return rotations.about(np.eye(3)["xyz".index(axis)], np.radians(degrees))
