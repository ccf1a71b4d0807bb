"""Traces the ground under a route, whatever level the line was drawn at."""

from collections.abc import Iterator, Sequence
from math import ceil, cos, inf, isnan, nan, sin
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..collision import Hit, World
from ..vectors import DOWN
from .route import Route

MAX_RAYS = 2000
HEADROOM = 0.5  # of the follower's size, above the last ground, so that a ray under a bridge starts below it
STEEPEST = 0.5  # rise over run that the ground may gain between two rays
UPRIGHT = 0.5  # the least Z of a normal that counts as a road's


class RoadProfile(NamedTuple):
    """Each has an entry for every sample of the route."""

    frictions: Floats
    slopes: Floats  # rise over run, along it
    banks: Floats  # rise over run, toward its right
    crests: Floats  # 1/m by which the slope falls; 0 in a dip


def trace_ground(
    world: World,
    places: Sequence[Sequence[float]],
    first: int,
    level: float,
    headroom: float,
    depth: float = inf,
    guesses: Sequence[float] = (),
    step: float = 0.0,
    longest_hole: int = 0,
) -> Iterator[tuple[int, float, Hit | None, int]]:
    """Follows one surface both ways from the place `first`, over a hill and under a bridge.

    Each ray starts `headroom` above the last ground, at first `level`, and goes `depth` down. A guessed
    height within `step` of the last saves its ray. Any other is taken only after `longest_hole` misses, which
    bridges a crack. It yields each place's index, height and hit, and how many in a row had no ground.
    """
    for indices in (range(first, len(places)), range(first, -1, -1)):
        height, missing = level, 0
        for index in indices:
            found, hit = guesses[index] if guesses else nan, None
            if not abs(found - height) < step:
                hit = world.raycast((places[index][0], places[index][1], height + headroom), DOWN, depth)
                found = hit.point[2] if hit else found if missing == longest_hole else nan
            height, missing = (height, missing + 1) if isnan(found) else (found, 0)
            yield index, height, hit, missing


def trace_road(world: World, route: Route, arc_length: float, level: float, size: float) -> RoadProfile:
    """Casts rays both ways along the route, from the height `level` at `arc_length`."""
    count = min(ceil(route.length / size), MAX_RAYS) + 1
    arc_lengths = np.linspace(0.0, route.length, count)
    start = int(np.abs(arc_lengths - arc_length).argmin())
    above = HEADROOM * size + STEEPEST * arc_lengths[1]
    # A loop counts as more of the road at its foot, since no ray from above can follow it.
    looping = np.array([route.frame(each) is not None for each in arc_lengths.tolist()])
    feet = arc_lengths[np.maximum.accumulate(np.arange(count) * ~looping)]
    places, found = [route.at(each) for each in feet.tolist()], np.empty((count, 3))
    for index, height, hit, _ in trace_ground(world, places, start, level, above):
        if hit:
            (x, y, z), heading = hit.face_normal, places[index][2]
            friction, bank = hit.friction, (y * cos(heading) - x * sin(heading)) / z if z > UPRIGHT else 0.0
        elif index == start:
            friction, bank = 1.0, 0.0
        found[index] = friction, height, bank
    frictions, levels, banks = found.T
    samples = np.linspace(0.0, route.length, len(route.points))
    before = np.minimum((samples / arc_lengths[1]).astype(int), count - 2)
    # Springs soak up what is shorter than the vehicle, so those bumps are averaged out.
    slopes = _averaged(np.clip(np.gradient(levels, arc_lengths[1]), -STEEPEST, STEEPEST))
    crests = np.maximum(-np.gradient(slopes, arc_lengths[1]), 0.0)
    return RoadProfile(
        np.minimum(frictions[before], frictions[before + 1]),
        *(np.interp(samples, arc_lengths, values) for values in (slopes, _averaged(banks), crests)),
    )


def _averaged(values: Floats) -> Floats:
    return np.convolve(np.pad(values, 1, "edge"), (0.25, 0.5, 0.25), "valid")
