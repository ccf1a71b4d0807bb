"""Fits a Bézier spline with few points to a line of many."""

import numpy as np
from bpy.types import Curve

from ...physics.arrays import Flags, Floats
from ...physics.path import Line
from ...physics.tolerances import TINY
from .path_settings import RESOLUTION

SHARP = 0.0  # A line has a corner where the cosine of its turn at one point is below this.


def fit_knots(line: Line, aside: float, above: float) -> tuple[Floats, Flags]:
    """Gives (N, 3, 3) knots, each between its two handles, and which are corners.

    The spline stays within `aside` of the line as seen from above, and `above` in height.
    """
    points, arc_lengths = line.measured()
    ways = np.diff(points, axis=0) / np.diff(arc_lengths)[:, None]
    arriving, leaving = np.vstack([ways[:1], ways]), np.vstack([ways, ways[-1:]])
    is_sharp = (arriving * leaving)[:, :2].sum(axis=1) < SHARP
    means = (arriving + leaving) / 2
    means /= np.hypot(*means[:, :2].T)[:, None] + TINY
    # The slope is taken over a longer stretch, so that a handle on stairs follows the flight and no riser.
    lower, upper = (np.interp(arc_lengths + side * above, arc_lengths, points[:, 2]) for side in (-2, 2))
    means[:, 2] = (upper - lower) / (4 * above)
    arriving, leaving = (np.where(is_sharp[:, None], own, means) for own in (arriving, leaving))

    def handles(first: int, last: int) -> tuple[Floats, Floats]:
        reach = (arc_lengths[last] - arc_lengths[first]) / 3
        return points[first] + leaving[first] * reach, points[last] - arriving[last] * reach

    def fits(first: int, last: int) -> bool:
        lengths, (out, back) = arc_lengths[first : last + 1, None] - arc_lengths[first], handles(first, last)
        t = lengths / lengths[-1]
        s = 1 - t
        fitted = s**3 * points[first] + 3 * s * t * (s * out + t * back) + t**3 * points[last]
        x, y, z = (fitted - points[first : last + 1]).T
        along_x, along_y, _ = means[first : last + 1].T
        across = np.abs(x * along_y - y * along_x)
        return across.max() <= aside and max(np.hypot(x, y).max(), np.abs(z).max()) <= above

    knots = [0]
    for corner in [*np.flatnonzero(is_sharp).tolist(), len(points) - 1]:
        while (first := knots[-1]) < corner:
            last, beyond = (corner, corner) if fits(first, corner) else (first + 1, corner)
            while beyond - last > 1:
                middle = (last + beyond) // 2
                last, beyond = (middle, beyond) if fits(first, middle) else (last, middle)
            knots.append(last)

    outs, backs = zip(*map(handles, knots, knots[1:]), strict=True)
    lefts, rights = (2 * points[0] - outs[0], *backs), (*outs, 2 * points[-1] - backs[-1])
    return np.stack([lefts, points[knots], rights], axis=1), is_sharp[knots]


def fitted_line(line: Line, aside: float, above: float) -> Line:
    """The line that a bake reads from the spline of `fit_spline`."""
    (lefts, knots, rights), t = (
        fit_knots(line, aside, above)[0].transpose(1, 0, 2),
        np.arange(RESOLUTION)[:, None, None] / RESOLUTION,
    )
    points = (
        (1 - t) ** 3 * knots[:-1]
        + 3 * t * (1 - t) * ((1 - t) * rights[:-1] + t * lefts[1:])
        + t**3 * knots[1:]
    )
    return Line(np.vstack([*points.transpose(1, 0, 2), knots[-1]]), False)


def fit_spline(curve: Curve, line: Line, aside: float, above: float) -> None:
    """Adds the spline of `fit_knots`."""
    (knots, corners), spline = fit_knots(line, aside, above), curve.splines.new("BEZIER")
    spline.bezier_points.add(len(knots) - 1)
    for point, knot, is_sharp in zip(spline.bezier_points, knots, corners, strict=True):
        point.handle_left, point.co, point.handle_right = knot
        point.handle_left_type = point.handle_right_type = "FREE" if is_sharp else "ALIGNED"
