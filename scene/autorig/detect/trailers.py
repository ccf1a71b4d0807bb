"""Finds what tells a trailer that stands alone: its axle, its hitch and its legs.

Lengths are in the layout's frame, with the front toward −Y.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from . import tolerances as tol
from .islands import Array, Islands, lengths
from .layout import WheelLayout, stand
from .outline import BodySamples
from .rounds import Round, unit

BALL, FIFTH_WHEEL = "BALL", "FIFTH_WHEEL"
BALL_SETBACK = 0.025  # A ball sits this share of the width behind the drawbar's tip.
LEG_LIFT = 0.8  # A hitched trailer has its legs wound up by this many wheel radii.


class DetectedHitch(NamedTuple):
    kind: str
    point: Array  # It is in the world.
    seen: bool  # A drawbar or a deck over the tractor's axles is there. Otherwise only the axles suggest it.

    @classmethod
    def at(cls, layout: WheelLayout, kind: str, y: float, z: float, seen: bool) -> "DetectedHitch":
        """One on the layout's centre line."""
        return cls(kind, layout.origin + np.array([0.0, y, z]) @ layout.axes, seen)

    def at_bend(self, tractor: WheelLayout, trailer: WheelLayout) -> "DetectedHitch":
        """Moved to where the two centre lines cross, if they do so nearby."""
        lefts = np.array([tractor.axes[0], trailer.axes[0]])
        offsets = [each.local(self.point)[0] for each in (tractor, trailer)]
        shift = np.linalg.lstsq(lefts, offsets, rcond=tol.LEVEL)[0]
        return self._replace(point=self.point - shift) if lengths(shift) < 2 * trailer.radii.max() else self


def one_axle(candidates: list[Round]) -> WheelLayout | None:
    """The largest two wheels that are side by side, as a caravan's are."""
    wheels = sorted(candidates, key=lambda wheel: (not wheel.marked, -wheel.radius))
    for a, b in combinations(wheels[:6], 2):
        line = unit(a.center - b.center)
        alike = abs(a.radius - b.radius) < tol.SAME_SIZE * a.radius
        abreast = min(abs(line @ a.axis), abs(line @ b.axis)) > tol.PARALLEL
        if alike and abreast and lengths(a.center - b.center) > 2 * a.radius:
            return stand([a, b], line)
    return None


def without_jockey_wheel(layout: WheelLayout) -> WheelLayout:
    """Leaves out small lone wheels, such as the one that props up a drawbar."""
    small = [
        axle[0]
        for axle in layout.axles
        if len(axle) == 1 and layout.radii[axle[0]] < 0.6 * layout.radii.max()
    ]
    wheels = [wheel for index, wheel in enumerate(layout.wheels) if index not in small]
    return stand(wheels, layout.axes[0]) if small and len(wheels) > 1 else layout


def lone_hitch(layout: WheelLayout, shape: BodySamples, insist: bool) -> DetectedHitch | None:
    """The hitch of a model that is all trailer, by a drawbar or a raised nose far ahead of its wheels."""
    layout_y = layout.axle_places
    points, radius = shape.points, layout.radii.max()
    width, nose = max(shape.width, np.ptp(layout.hubs[:, 0])), points[:, 1].min()
    overhang = layout_y[0] - nose
    grouped = np.ptp(layout_y) < 0.7 * overhang
    tip = points[points[:, 1] < nose + (0.15 if grouped else 0.4) * width]
    # A wagon's wheels are of a size, unlike those of a dragster with its wheelie bar.
    is_long = overhang > 0.7 * width and (grouped or layout.radii.min() > 0.75 * radius)
    if is_long and np.ptp(tip[:, 0]) < tol.NARROW * width and np.median(tip[:, 2]) < 3.5 * radius:
        end = tip[tip[:, 1] < nose + 3 * BALL_SETBACK * width]
        return DetectedHitch.at(layout, BALL, nose + BALL_SETBACK * width, np.median(end[:, 2]), True)
    front = points[(points[:, 1] < nose + 0.9 * width) & (np.abs(points[:, 0]) < 0.3 * width)]
    raised = len(front) > 0 and np.percentile(front[:, 2], 5) > 1.6 * radius
    seen = bool(grouped and raised and overhang > max(1.2 * width, points[:, 1].max() - layout_y[-1]))
    if not (insist or seen):
        return None
    if not raised:
        return DetectedHitch.at(layout, BALL, nose, tip[:, 2].min(), False)
    y, z = _kingpin(front, nose, width)
    return DetectedHitch.at(layout, FIFTH_WHEEL, y, z, seen)


def _kingpin(front: Array, nose: float, width: float) -> tuple[float, float]:
    """Where something small hangs under the nose on the centre line, and the height of the plate over it."""
    lowest = front[front[:, 2].argmin()]
    pin = lengths((front - lowest)[:, :2]) < 0.08 * width
    around = front[~pin & (np.abs(front[:, 1] - lowest[1]) < 0.15 * width), 2]
    if abs(lowest[0]) < 0.04 * width and len(around) and around.min() > lowest[2] + 0.015 * width:
        return front[pin & (front[:, 2] < around.min()), 1].mean(), around.min()
    y = nose + tol.KINGPIN * width
    return y, front[np.argsort(np.abs(front[:, 1] - y))[: len(front) // 4 + 1], 2].min()


def find_legs(model: Islands, layout: WheelLayout, body: Array) -> Array:
    """Tells the triangles of what stands on the road ahead of a trailer's wheels. `body` is the trailer's."""
    radius = layout.radii.max()
    low, high = model.ranges(layout.local(model.vertices))
    posts = (model.total(body) > 0) & (high[:, 1] < layout.axle_places[0] - 2 * radius)
    posts &= (high - low)[:, 1] < 2 * radius
    legs = posts & (low[:, 2] < tol.FOOT * radius)
    # A jockey wheel's fork and a leg's inner tube go up with the foot.
    for foot in np.flatnonzero(legs)[: tol.MAX_ISLANDS].tolist():
        meets = ((low < high[foot] + tol.SEAM * radius) & (high > low[foot] - tol.SEAM * radius)).all(axis=1)
        legs |= posts & meets & (low[:, 2] < radius)
    return body & legs[model.of_triangle]
