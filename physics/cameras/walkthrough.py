"""Moves a camera along with a walk as an operator would, who knows the way in advance."""

from collections.abc import Sequence
from math import radians, tau
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..filters import blur, ease, smoothstep
from ..path.timing.itinerary import Itinerary

MAX_ACCELERATION = 1.15  # m/s²
MAX_TURN_RATE = radians(50)  # rad/s at a stroll. It turns as much faster as it walks.
STROLL = 1.2  # m/s
EASING_TIMES = np.arange(0, 2.05, 0.1)  # s. A change of velocity is spread over the shortest that will do.
LEEWAY = 0.9  # Radii. It stays this near the character's axis, and so out of the walls.
SWAY_BLUR = 0.1  # s
STAIR_BLUR = 0.25  # s
TURN_BLUR = 0.25  # s
AHEAD, BEHIND = 0.8, 0.2  # It looks along the way between these, in heights of the character.
PITCH = 0.6  # It tilts by this share of the slope ahead.
DWELL = 0.4  # s. It stays on what a mark looks at for this long before and after the mark.
TURNING_TIMES = np.arange(1, 6.1, 0.25)  # s. It turns to that and back in the shortest that will do.


class Gaze(NamedTuple):
    headings: Floats  # rad about Z from -Y, with no wrapping
    pitches: Floats  # rad up


class Sight(NamedTuple):
    """Something to look at."""

    samples: slice  # The character is at the mark during these.
    offsets: Floats  # (T, 3), from the camera to it


def glide(feet: Floats, grounded: Flags, interval: float, radius: float) -> Floats:
    """Eases (T, 3) places through corners, stairs and stops. The heights of jumps and falls are kept."""
    steady = grounded[2:] & grounded[1:-1] & grounded[:-2]
    best = feet
    for seconds in EASING_TIMES.tolist():
        spread, whole = seconds / interval, np.ones(len(feet))
        x, y = (blur(feet[:, axis], SWAY_BLUR / interval, whole, spread) for axis in (0, 1))
        z = np.where(grounded, blur(feet[:, 2], STAIR_BLUR / interval, grounded, spread), feet[:, 2])
        if seconds and np.hypot(x - feet[:, 0], y - feet[:, 1]).max() > LEEWAY * radius:
            break
        best = np.column_stack([x, y, z])
        jolts = np.linalg.norm(np.diff(best, 2, axis=0), axis=1)[steady]
        if jolts.max(initial=0) <= MAX_ACCELERATION * interval**2:
            break
    return best


def look_ahead(
    itinerary: Itinerary, distances: Floats, feet: Floats, grounded: Flags, interval: float, height: float
) -> Gaze:
    """It looks along the path as that is drawn, so whatever jostles the character does not turn it."""
    gains = np.diff(distances, append=distances[-1])
    is_back = gains.sum() < 0
    ahead, behind = (np.array([AHEAD, -BEHIND]) * height * (-1 if is_back else 1)).tolist()
    here, front, back = (
        np.array([itinerary.point(each + more) for each in distances.tolist()]) for more in (0, ahead, behind)
    )
    is_astray = np.hypot(*(here - feet[:, :2]).T) > AHEAD * height
    x, y = (front - np.where(is_astray[:, None], feet[:, :2], back)).T
    steps = np.hypot(*np.diff(feet[:, :2], axis=0, prepend=feet[:1, :2]).T)
    turned = MAX_TURN_RATE * np.maximum(ease(steps, TURN_BLUR / interval) / STROLL, interval).cumsum()
    # Limiting a jump spreads it over twice the time that it needs, hence the first pass.
    headings = _limited(_limited(np.unwrap(np.arctan2(x, -y)), 2 * turned), turned)

    gone, known = steps.cumsum(), grounded if grounded.any() else ~grounded
    far, near = (np.interp(gone + share * height, gone[known], feet[known, 2]) for share in (AHEAD, -BEHIND))
    pitches = PITCH * np.arctan2(far - near, (AHEAD + BEHIND) * height)
    return Gaze(ease(headings, TURN_BLUR / interval), ease(pitches, TURN_BLUR / interval))


def look_at(gaze: Gaze, sights: Sequence[Sight], interval: float) -> Gaze:
    """Turns to each sight in time for its mark, and back after it. They are in the order of travel."""
    seconds = np.arange(len(gaze.headings)) * interval
    spans = [(sight.samples.start * interval, (sight.samples.stop - 1) * interval) for sight in sights]
    for index, (sight, (first, last)) in enumerate(zip(sights, spans, strict=True)):
        x, y, z = sight.offsets.T
        turns = np.unwrap(np.arctan2(x, -y)) - gaze.headings
        turns -= tau * round(turns[sight.samples].mean() / tau)
        tilts = np.arctan2(z, np.hypot(x, y)) - gaze.pitches
        # The turn may not begin before the last mark's sight is done with.
        room = first - spans[index - 1][1] if index else np.inf
        early, late = first - seconds, seconds - last
        for duration in TURNING_TIMES.tolist():
            coming = np.clip(room, interval, duration + DWELL)
            weights = smoothstep((coming - early) / (coming * duration / (duration + DWELL)))
            weights *= smoothstep(1 - (late - DWELL) / duration)
            turned = Gaze(gaze.headings + turns * weights, gaze.pitches + tilts * weights)
            rates = np.hypot(*np.diff(turned))[weights[1:] > 0] / interval
            if rates.max(initial=0) <= 1.1 * MAX_TURN_RATE:
                break
        gaze = turned
    return gaze


def _limited(values: Floats, allowed: Floats) -> Floats:
    """Gives values that change no faster than `allowed` rises: the middle of the bounds above and below."""

    def bound_below(own: Floats) -> Floats:
        past = np.minimum.accumulate(own - allowed) + allowed
        return np.minimum(past, np.minimum.accumulate((own + allowed)[::-1])[::-1] - allowed)

    return (bound_below(values) - bound_below(-values)) / 2
