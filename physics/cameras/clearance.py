"""Keeps a camera above the ground and out of walls. Scenery that moves is left out."""

import numpy as np

from ..arrays import Floats
from ..collision import Hits, World
from ..filters import runs, smooth_below
from ..rotations import unit
from ..tolerances import TINY

SPACING = 0.1  # s between two looks at the scenery
GROUND = 0.7  # The Z of a normal is above this where the camera rises over a surface, and does not move in.
PASSES = 3
_UP = np.array((0.0, 0.0, 1.0))


def keep_clear(
    world: World, aims: Floats, places: Floats, interval: float, margin: float, ease: float, patience: float
) -> Floats:
    """Lifts the places over the ground, and draws them in toward the aims where a wall is in the way.

    Both begin early, over about `ease` seconds. What hides the aim for less than `patience` seconds, and
    never meets the camera, just passes by. With no patience at all the camera is never lifted.
    """
    rows = np.arange(len(places))
    picks = np.union1d(rows[:: max(int(SPACING / interval), 1)], rows[-1:])

    def eased(needs: Floats) -> Floats:
        return -smooth_below(-np.interp(rows, picks, needs), ease / interval)[:, None]

    for _ in range(PASSES if patience else 0):
        ends = places[picks] - margin * _UP
        hits = _between(world, aims[picks], ends)
        depths = ((hits.point - ends) * hits.normal).sum(axis=1) / np.maximum(hits.normal[:, 2], GROUND)
        if (lifts := depths * (hits.normal[:, 2] > GROUND)).max() < margin / 10:
            break
        places = places + eased(lifts) * _UP
    for _ in range(PASSES):
        if not (pulls := _pulls(world, aims[picks], places[picks], picks * interval, margin, patience)).any():
            break
        reaches = np.linalg.norm(places - aims, axis=1, keepdims=True)
        places = places - unit(places - aims) * np.minimum(eased(pulls), np.maximum(reaches - margin, 0))
    return places


def surfaced(world: World, aim: Floats, place: Floats, margin: float) -> Floats:
    """Where a tripod that was put under the ground or in a wall stands. It may hide behind things."""
    moving = list(world.registry.animated)
    if world.contains(place, exclude=moving) and (hit := world.linecast(place, aim, exclude=moving)):
        place = hit.point + unit(aim - place) * margin
    below, above = (world.raycast(place, way * _UP, exclude=moving) for way in (-1, 1))
    ground = below or above
    return place + _UP * max(ground.point[2] + margin - place[2], 0) if ground else place


def _pulls(
    world: World, aims: Floats, places: Floats, seconds: Floats, margin: float, patience: float
) -> Floats:
    """How far each place has to move in. Rays go from the aim to points round it, and along its own path."""
    ways, reaches = unit(places - aims), np.linalg.norm(places - aims, axis=1)
    sides = unit(np.cross(ways, _UP))
    ups = np.cross(sides, ways)
    ends = [places + margin * (ways + each) for each in (sides, -sides, ups, *[-ups] * (not patience))]
    starts = [aims] * len(ends)
    hits = _between(world, np.vstack([*starts, places]), np.vstack([*ends, places[1:], places[-1:]]))
    *sights, path = hits.distance.reshape(-1, len(places))
    shares = np.min(sights, axis=0) / np.hypot(reaches + margin, margin)
    pulls = np.maximum(1 - shares, 0) * (reaches + margin)
    meets = np.convolve(np.isfinite(path), (1, 1))[:-1] > 0
    for run in runs(pulls > 0):
        is_brief = seconds[run.stop - 1] - seconds[run.start] < patience and 0 < run.start < run.stop < len(
            pulls
        )
        if is_brief and not meets[run].any():
            pulls[run] = 0
    pulls = np.maximum(pulls, 2 * margin * meets)
    return pulls * (pulls > margin / 10)


def _between(world: World, starts: Floats, ends: Floats) -> Hits:
    lengths = np.linalg.norm(ends - starts, axis=1)
    ways = np.where(lengths[:, None] > TINY, ends - starts, _UP)
    return world.raycast_many(starts, ways, lengths, exclude=list(world.registry.animated))
