"""How each kind of camera moves with its subject. Rows are evenly spaced in action time, and hold no jump.

A look is a heading, about Z from -Y, and a pitch upward. Times and speeds are for a car.
"""

from math import cos, exp, pi, radians, remainder, sqrt, tau
from random import Random
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, phasors
from ..filters import blur, smoothstep
from ..rotations import apply, euler_quaternions, to_matrices
from ..tolerances import TINY

CAR = 4.5  # m
STEEPEST = pi / 2 - 1e-4  # Straight down, a look has no heading.
BOUNCE_BLUR, SLOPE_BLUR = 0.25, 0.3  # s over which an arm averages its subject's height, and its slope
MOST_SLACK = 0.4  # of an arm's length; the most that its subject gains or falls back
CRAWL = 0.05  # m/s. Below this a subject has no course, and its nose stands in for that.
FLIGHT_BLURS = np.geomspace(0.3, 20, 24)  # s. A drone's line is averaged over the shortest that will do.
LOOK_AHEAD, GLANCE = 1.0, 0.7  # A driver turns by this share to where the vehicle will be in so many seconds.
SWAY, TILT = 0.005, radians(0.25)  # m and rad by which a head gives way to 1 m/s²
JOLT = 15.0  # m/s², which tyres cannot give. What is beyond it is an impact.
RINGING = 0.3  # s in which the shake of an impact dies away
# Hz, and the size at full shake in fields of view: of an operator's hands, of speed, and of an impact.
SHAKES = ((0.2, 1.2, 0.008), (3.0, 9.0, 0.004), (4.0, 9.0, 0.04))
FAST = 25.0  # m/s


class Subject(NamedTuple):
    interval: float  # s from one row to the next
    positions: Floats  # (T, 3) m, of the ground under it
    axes: Floats  # (T, 3, 3)
    length: float  # m
    height: float

    @property
    def pace(self) -> float:
        """Its Froude scale."""
        return sqrt(self.length / CAR)

    @property
    def noses(self) -> Floats:
        return looks_along(-self.axes[:, :, 1])

    def smooth(self, values: Floats, seconds: float) -> Floats:
        if values.ndim > 1:
            return np.column_stack([self.smooth(column, seconds) for column in values.T])
        return blur(values, seconds / self.interval, [0] * len(values)) if seconds > TINY else values

    def shifted(self, values: Floats, seconds: float) -> Floats:
        """The values of so many seconds later."""
        rows = np.arange(len(values))
        columns = [np.interp(rows + seconds / self.interval, rows, each) for each in np.atleast_2d(values.T)]
        return np.column_stack(columns).reshape(values.shape)

    def lagged(self, values: Floats, lag: float) -> Floats:
        return self.smooth(self.shifted(values, -lag), lag * 0.7)

    def rate(self, values: Floats) -> Floats:
        return np.gradient(values, self.interval, axis=0) if len(values) > 1 else np.zeros_like(values)


def looks_along(ways: Floats) -> Floats:
    x, y, z = ways.T
    return np.column_stack([np.unwrap(np.arctan2(x, -y)), np.arctan2(z, np.hypot(x, y))])


def ways_of(headings: Floats, pitches: Floats | float) -> Floats:
    level = np.cos(pitches)
    return np.column_stack(
        [np.sin(headings) * level, -np.cos(headings) * level, np.sin(pitches) + 0 * headings]
    )


def camera_axes(looks: Floats) -> Floats:
    """A camera looks along its -Z."""
    return turns(np.column_stack([pi / 2 + looks[:, 1], np.zeros(len(looks)), pi + looks[:, 0]]))


def turns(angles: Floats) -> Floats:
    return to_matrices(euler_quaternions(angles))


def course(subject: Subject, lag: float) -> Floats:
    """The heading of the line that it travels on, so neither a drift, a spin nor reversing swings it."""
    x, y, _ = subject.rate(subject.smooth(subject.positions, lag / 2)).T
    noses = subject.noses[:, 0]
    # Doubling the angle makes a line of a direction.
    lines = np.hypot(x, y) * phasors(2 * np.arctan2(x, -y)) + CRAWL * subject.pace * phasors(2 * noses)
    headings = np.unwrap(np.angle(lines)) / 2
    headings += pi * round((noses[0] - headings[0]) / pi)
    # A line cannot be told from its reverse, so a subject that goes on the other way is caught up with.
    ahead = (x * np.sin(noses) - y * np.cos(noses) > 2 * subject.pace) * np.cos(noses - headings)
    latest = np.maximum.accumulate(np.where(np.abs(ahead) > 0.9, np.arange(len(ahead)), 0))
    reversals = np.diff(ahead[latest] < -0.9, prepend=False).cumsum()
    return subject.lagged(headings + subject.smooth(pi * reversals, 0.8 * bool(reversals.any())), lag)


def trailed_nose(subject: Subject, lag: float) -> Floats:
    """The heading of a game's camera, which shows a drift from the side."""
    noses, share = subject.noses.tolist(), 1 - exp(-subject.interval / (lag + TINY))
    headings = [noses[0][0]]
    for heading, pitch in noses[1:]:
        # A vehicle that points up or down has no heading worth following.
        headings.append(headings[-1] + remainder(heading - headings[-1], tau) * share * cos(pitch))
    return np.array(headings)


def aims_at(subject: Subject, heights: Floats) -> Floats:
    x, y, z = subject.positions.T
    return np.column_stack([x, y, subject.smooth(z, BOUNCE_BLUR) + heights * subject.height])


def slopes(subject: Subject, orbits: Floats) -> Floats:
    """The pitch of an arm. Where the road under its end is higher, a level arm would run into it."""
    along = subject.smooth(subject.noses[:, 1], SLOPE_BLUR) * np.cos(orbits)
    return np.minimum(along, along / 2)


def arm(headings: Floats, pitches: Floats, distances: Floats, rises: Floats) -> Floats:
    """From the aim to a camera that looks along the headings."""
    pitches = np.clip(pitches - np.arctan2(rises, distances), -STEEPEST, STEEPEST)
    return -ways_of(headings, pitches) * np.hypot(distances, rises)[:, None]


def slack(subject: Subject, headings: Floats, lag: float, distances: Floats) -> Floats:
    """From the subject to a camera car that answers its changes of speed late: by acceleration times lag²."""
    blurred, ways = 0.6 * lag, ways_of(headings, 0.0)
    line = subject.smooth(subject.positions, blurred)
    accelerations = subject.rate(subject.rate(line))
    # A blur alone would cut inside each bend.
    line = line - accelerations * blurred**2 / 2
    offsets = line - ways * (accelerations * ways).sum(axis=1, keepdims=True) * lag**2 - subject.positions
    most = MOST_SLACK * distances[:, None]
    return _within(offsets * (1, 1, 0), most)


def flight(subject: Subject, places: Floats, acceleration: float) -> Floats:
    """The places, averaged until no more acceleration is needed than that."""
    low, high = 0, len(FLIGHT_BLURS) - 1
    while low < high:
        middle = (low + high) // 2
        changes = np.diff(subject.smooth(places, FLIGHT_BLURS[middle]), 2, axis=0)
        fits = np.linalg.norm(changes, axis=1).max(initial=0) <= acceleration * subject.interval**2
        low, high = (low, middle) if fits else (middle + 1, high)
    return subject.smooth(places, FLIGHT_BLURS[low])


def pan(subject: Subject, sights: Floats, astray: Floats, lag: float, lead: Floats, fields: Floats) -> Floats:
    """The looks of an operator who aims `astray` of the `sights`, and late, but keeps the subject in frame.

    `lead` is the share of the room beside the subject that is given up to where it is going.
    """
    looks = looks_along(sights)
    spans = 2 * np.arctan2(subject.length / 2, np.linalg.norm(sights, axis=1))
    room = np.maximum(fields - spans, 0.3 * fields) / 2
    errors = (looks_along(sights + astray) - looks + pi) % tau - pi
    late = subject.lagged(looks, lag) - looks
    most = np.outer(room, (1, 0.5))
    looks = looks + most * (0.6 * np.tanh(errors / (0.6 * most)) + 0.25 * np.tanh(late / (0.25 * most)))
    if lead.any():
        across = (subject.rate(subject.positions) * ways_of(looks[:, 0] + pi / 2, 0.0)).sum(axis=1)
        looks[:, 0] += lead * room * subject.smooth(np.tanh(across / (3 * subject.pace)), 0.3)
    if lag and (overhead := smoothstep((np.abs(looks[:, 1]) - 1.1) / 0.3)).any():
        looks[:, 0] += overhead * (subject.smooth(looks[:, 0], 0.6) - looks[:, 0])  # It would whip round.
    return looks


def flex(subject: Subject, lag: float) -> Floats:
    """The turns, in the world, by which a soft clamp is behind the body."""
    if not lag:
        return np.broadcast_to(np.eye(3), subject.axes.shape)
    left, _, right = np.linalg.svd(subject.lagged(subject.axes.reshape(-1, 9), lag).reshape(-1, 3, 3))
    return left @ right @ subject.axes.swapaxes(1, 2)


def head(subject: Subject, lag: float) -> tuple[Floats, Floats]:
    """The shifts and turns, in the world, of a driver who looks into bends and is thrown about."""
    back, pace = subject.axes.swapaxes(1, 2), subject.pace
    felt = apply(back, subject.rate(subject.rate(subject.smooth(subject.positions, 0.08 * pace))))
    felt = _within(subject.lagged(felt, lag), JOLT)
    x, y, _ = apply(back, subject.shifted(subject.positions, LOOK_AHEAD * pace) - subject.positions).T
    glances = GLANCE * np.arctan2(x, np.abs(y)) * smoothstep(-y / subject.length)
    angles = np.column_stack([TILT * felt[:, 1], -TILT * felt[:, 0], subject.lagged(glances, lag)])
    return apply(subject.axes, felt * (-1, -1, -0.3) * SWAY * pace**2), subject.axes @ turns(angles) @ back


def unrest(subject: Subject) -> Floats:
    """(T, 2), from 0 to 1: how fast the subject goes, and how hard it has just been hit."""
    velocities = subject.rate(subject.positions)
    # A difference that looks only back, so that nothing shakes before the hit.
    steps = np.diff(subject.positions, 2, axis=0) / subject.interval
    gains = np.maximum(np.linalg.norm(steps, axis=1) - JOLT * subject.interval, 0)
    fading = np.exp(-np.arange(0, 6 * RINGING, subject.interval) / RINGING)
    hits = np.convolve(np.append((0, 0), gains), fading)[: len(velocities)]
    return np.tanh(np.column_stack([np.linalg.norm(velocities, axis=1) / FAST, hits / 5]) / subject.pace)


def shake(seconds: Floats, seed: int, strengths: Floats) -> Floats:
    """(T, 3) turns about a camera's own axes, in fields of view. `strengths` has a column for each band."""
    random, total = Random(seed), np.zeros((len(seconds), 3))
    for (low, high, size), strength in zip(SHAKES, strengths.T, strict=True):
        shares, phases = np.array([random.random() for _ in range(30)]).reshape(2, 3, 5)
        rates = low * (high / low) ** ((np.arange(5) + shares) / 5)
        waves = np.sin(tau * (seconds[:, None, None] * rates + phases)) * np.sqrt(low / rates)
        total += waves.sum(axis=2) * size / 2 * strength[:, None]
    return total


def _within(vectors: Floats, most: Floats | float) -> Floats:
    """Short vectors stay as they are, and long ones come softly up to a limit."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) + TINY
    return vectors * most * np.tanh(lengths / most) / lengths
