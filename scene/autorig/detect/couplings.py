"""Finds where a model parts into a tractor and its trailers.

Lengths are in the layout's frame, with the front toward −Y. Wheels differ far more in size than vehicles do
in width, so the distances between axles are judged in widths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import tolerances as tol
from .islands import Array, Islands
from .layout import WheelLayout
from .outline import BodySamples, bins, greatest
from .trailers import BALL, BALL_SETBACK, FIFTH_WHEEL, DetectedHitch

_MAX_LONG = 40  # This many of the islands that overhang a tractor are measured.


@dataclass(frozen=True, eq=False)
class Coupling:
    hitch: DetectedHitch
    first_axle: int  # This axle of the layout is the trailer's first.
    behind: Array  # It tells the triangles that are the trailer's, or those of a trailer behind it.
    sawn: Array  # It tells those that cross `tail`, and belong to both.
    tail: float  # The frame of the unit ahead ends at this Y.


class _Drawbar(NamedTuple):
    start: float
    end: float
    height: float
    seen: bool  # It is not, if the stretch is empty or widens toward the front.


def find_couplings(model: Islands, layout: WheelLayout, body: Array, insist: bool) -> list[Coupling]:
    """The joints of a combination from front to back. `insist` parts one that shows none."""
    spans = np.diff(layout.axle_places)
    gaps = [axle for axle in range(2, len(layout.axles)) if spans[axle - 1] > 3 * layout.radii.min()]
    couplings: list[Coupling] = []
    for axle in gaps:
        lead = couplings[-1].first_axle if couplings else 0
        if found := _Gap(model, layout, body, axle, lead).coupling(insist=False):
            couplings.append(found)
            body = found.behind
    if insist and gaps and not couplings:
        widest = max(gaps, key=lambda axle: spans[axle - 1])
        return list(filter(None, [_Gap(model, layout, body, widest, 0).coupling(insist=True)]))
    return couplings


def looks_articulated(layout: WheelLayout, width: float) -> bool:
    """Whether the axles stand in three groups or more."""
    return bool(np.count_nonzero(np.diff(layout.axle_places) > tol.FAR_APART * width) > 1)


def _wheelbase(places: Array) -> float:
    """From a lone front axle to the last of the group behind it, or else the longest span between axles."""
    spans = np.diff(places)
    return float(spans.sum() if len(spans) and spans[0] > 1.1 * spans[-1] else spans.max(initial=0))


class _Gap:
    """The stretch ahead of an axle, where a trailer may begin. What would tow it begins at `lead_axle`."""

    def __init__(self, model: Islands, layout: WheelLayout, body: Array, axle: int, lead_axle: int) -> None:
        self._model, self._layout, self._body, self._axle = model, layout, body, axle
        self._ahead = layout.axle_places[lead_axle:axle]
        self._last, self._next = layout.axle_places[[axle - 1, axle]]
        self._is_tractor = lead_axle == 0
        self._radius = layout.radii[layout.axles[axle - 1]].max()
        self._own = model.total(body) > 0
        self._local = layout.local(model.vertices)
        self._low, self._high = model.ranges(self._local)
        self._middles = layout.local(model.centers)
        shape = BodySamples(layout.local(model.scatter(np.flatnonzero(body))))
        self._points, self._width = shape.points, max(shape.width, np.ptp(layout.hubs[:, 0]))
        # The tractor's cab stands ahead of this, and no trailer reaches it.
        self._cab = (
            self._ahead[0] + 0.15 * np.ptp(self._ahead) if self._is_tractor else self._ahead[0] - self._width
        )
        self._long = self._own & (self._high[:, 1] > self._next - self._radius)

    def coupling(self, insist: bool) -> Coupling | None:
        base = _wheelbase(self._ahead) / self._width if self._is_tractor else np.inf
        span = (self._next - self._last) / self._width
        deck, shared = self._overhang()
        is_clear = min(base, span) > tol.FAR_APART
        if deck is None and (drawbar := self._drawbar()):
            seen = bool(drawbar.seen and base > tol.SHORTEST_TRACTOR and span > tol.AXLES_APART)
            if seen or insist or (min(base, span) > tol.AXLES_APART and self._is_tractor):
                return self._towed_by_ball(drawbar._replace(seen=seen), shared)
        if not (insist or min(base, span) > tol.AXLES_APART):
            return None
        if not shared.any():
            seen = deck is not None
            return (
                self._semi_trailer(deck, shared)
                if seen or insist or (is_clear and self._is_tractor)
                else None
            )
        if deck is not None and self._high[shared, 2].max() < deck + self._radius / 2:
            # A modeller has run one pair of rails under both.
            return self._semi_trailer(deck, shared) if insist or (is_clear and self._is_tractor) else None
        if (nose := self._slot()) is not None:
            return self._carved(nose) if insist or (is_clear and self._is_tractor) else None
        # An articulated bus has its joint about a third of the way back to the next axle.
        joint = self._last + (self._next - self._last) / 3
        hitch = DetectedHitch.at(self._layout, BALL, joint, 1.3 * self._radius, False)
        return self._sawn(hitch, np.zeros_like(self._body), self._body, joint) if insist else None

    def _overhang(self) -> tuple[float | None, Array]:
        """The height of a deck over the last axle ahead, and the islands that run through both."""
        shared = self._long & (self._low[:, 1] < self._cab)
        over = np.flatnonzero(self._long & ~shared & (self._low[:, 1] < self._last))
        heights = []
        for island in over[np.argsort(-self._model.areas[over])][:_MAX_LONG].tolist():
            _, y, z = self._layout.local(self._model.scatter(self._model.members(island), 4000)).T
            if (there := np.abs(y - self._last + self._radius / 2) < self._radius).any():
                shared[island] = z[there].min() < tol.DECK[0] * self._radius
                heights += [] if shared[island] else [float(z[there].min())]
        # A camper's or a crane's overhang is far above any fifth wheel.
        deck = min(heights, default=np.inf)
        return (deck if deck < 2 * tol.DECK[1] * self._radius else None), shared

    def _drawbar(self) -> _Drawbar | None:
        """The first narrow and low stretch between the axles."""
        x, y, z = self._points[(self._points[:, 1] > self._last) & (self._points[:, 1] < self._next)].T
        step = tol.SLICE * self._width
        count, slices = int((self._next - self._last) / step) + 1, ((y - self._last) / step).astype(int)
        widths = 2 * greatest(slices, np.abs(x), count) / self._width
        runs = np.flatnonzero(np.diff(np.r_[False, widths < tol.NARROW, False])).reshape(-1, 2)
        for first, past in runs[runs[:, 1] - runs[:, 0] >= 2]:
            start, end = self._last + step * first, self._last + step * past
            on_it = z[(y > start) & (y < end)]
            # An A-frame widens toward its trailer, and a tractor's tail is blunt.
            is_backward = widths[max(first - 2, 0)] < 0.5 < widths[min(past + 1, count - 1)]
            height = float(np.median(on_it)) if len(on_it) else 1.3 * self._radius
            return _Drawbar(start, end, height, len(on_it) > 0 and not is_backward)
        return None

    def _towed_by_ball(self, drawbar: _Drawbar, shared: Array) -> Coupling:
        """The drawbar is what runs back from the narrow stretch, and its tip may lie under the tractor."""
        start, end, height, seen = drawbar
        bar = (
            self._own & ~shared & (self._low[:, 1] < end + tol.SLICE * self._width) & (self._high[:, 1] > end)
        )
        bar &= self._low[:, 1] > self._last - self._radius
        tip = self._low[bar, 1].min(initial=end if bar.any() else start + 0.05 * self._width)
        # A coupling head of its own lies ahead of the bar, and reaches back to it.
        head = self._own & ~shared & (self._low[:, 1] > start) & (self._high[:, 1] > tip)
        tip = self._low[head, 1].min(initial=tip)
        hitch = DetectedHitch.at(self._layout, BALL, tip + BALL_SETBACK * self._width, height, seen)
        return self._parted(hitch, bar | (self._middles[:, 1] > max(tip, start)), shared, tip)

    def _semi_trailer(self, deck: float | None, shared: Array) -> Coupling:
        """The trailer is the islands that lie on the deck or behind the tractor's frame."""
        low, high, radius = self._low, self._high, self._radius
        height, own = 2.3 * radius if deck is None else deck, self._own & ~shared
        above = own & (self._middles[:, 2] > height) & (low[:, 2] > height - radius / 2)
        above &= (low[:, 1] > self._cab) & ~self._plates(height)
        frame = own & ~above & ~self._long & (low[:, 1] < self._last + 1.6 * radius)
        frame &= high[:, 1] < (self._last + self._next) / 2 + radius
        tail = high[frame, 1].max(initial=self._last + radius)
        islands = (own & self._long) | (own & (self._middles[:, 1] > tail) & ~frame)
        plates = self._plates(height) & ~islands
        y = (
            self._middles[plates, 1][self._model.areas[plates].argmax()]
            if plates.any()
            else self._driven_middle()
        )
        islands |= self._nose(above, low[islands, 1].min(initial=self._last), y)
        return self._parted(
            DetectedHitch.at(self._layout, FIFTH_WHEEL, y, height, deck is not None), islands, shared, tail
        )

    def _nose(self, above: Array, nose: float, kingpin: float) -> Array:
        """Which of the islands above the deck are the trailer's, given that it reaches at least to `nose`."""
        low, high, seam = self._low, self._high, 0.1 * self._radius
        # A body of many panels is followed forward, as far as it could swing clear of a cab.
        flanks = above & (np.maximum(high[:, 0], -low[:, 0]) > 0.35 * self._width)
        flanks &= low[:, 1] > kingpin - tol.SWING * self._width
        while nose > kingpin - 0.3 * self._width:
            if (further := low[flanks & (high[:, 1] > nose - seam), 1].min(initial=nose)) == nose:
                break
            nose = further
        # A cooling unit hangs on the nose, with grilles and badges of its own.
        islands = above & (high[:, 1] > nose - seam) & (low[:, 1] > nose - 0.3 * self._width)
        if (hung := islands & (low[:, 1] < nose - seam)).any():
            inside = (low > low[hung].min(axis=0) - seam) & (high < high[hung].max(axis=0) + seam)
            islands |= above & inside.all(axis=1)
        return np.asarray(islands)

    def _plates(self, deck: float) -> Array:
        """The islands that could be a fifth wheel: flat, on the centre line and just under the deck."""
        (x, y, _), sizes = self._middles.T, (self._high - self._low) / self._width
        plates = self._own & ((sizes[:, :2] > 0.15) & (sizes[:, :2] < 0.6)).all(axis=1) & (sizes[:, 2] < 0.15)
        plates &= (np.abs(x) < 0.05 * self._width) & (np.abs(y - self._driven_middle()) < 2 * self._radius)
        return np.asarray(plates & (np.abs(self._high[:, 2] - deck) < 0.3 * self._radius))

    def _driven_middle(self) -> float:
        return float(self._ahead[self._ahead > self._last - tol.AXLES_APART * self._width].mean())

    def _slot(self) -> float | None:
        """The Y at which the skyline first falls well below the cab's roof."""
        _, y, z = self._points[self._points[:, 1] < self._last].T
        count = max(int(np.ptp(y) / (tol.SLICE * self._width)), 1)
        skyline, places = (
            greatest(bins(y, count), z, count),
            y.min() + (np.arange(count) + 0.5) * np.ptp(y) / count,
        )
        dips = (skyline < 0.7 * np.maximum.accumulate(skyline)) & (places > self._cab)
        return float(places[dips.argmax()]) if dips.any() else None

    def _carved(self, nose: float) -> Coupling:
        """Parts a model that is all one surface by the places of its triangles."""
        x, y, z = self._points.T
        tail = self._last + 1.6 * self._radius
        flanks = (np.abs(x) > 0.35 * self._width) & (y > tail) & (y < tail + self._radius)
        deck = float(np.clip(z[flanks].min(initial=np.inf), 2 * self._radius, tol.DECK[1] * self._radius))
        _, along, up = self._layout.local(self._model.triangle_middles).T
        above = self._body & (along > nose) & (up > deck - 0.1 * self._radius)
        hitch = DetectedHitch.at(self._layout, FIFTH_WHEEL, self._driven_middle(), deck, False)
        return self._sawn(hitch, above, self._body & ~above, tail)

    def _parted(self, hitch: DetectedHitch, islands: Array, shared: Array, tail: float) -> Coupling:
        whole, both = ((each[self._model.of_triangle] & self._body) for each in (islands & ~shared, shared))
        return self._sawn(hitch, whole, both, tail)

    def _sawn(self, hitch: DetectedHitch, behind: Array, shared: Array, tail: float) -> Coupling:
        """The triangles that are `shared` go by their side of `tail`."""
        past = self._local[self._model.triangles[shared], 1] > tail
        behind, sawn = behind.copy(), np.zeros_like(shared)
        behind[shared], sawn[shared] = past.all(axis=1), past.any(axis=1) & ~past.all(axis=1)
        # A rail is sawn whole, which spares the rest of its mesh a seam and the cost of new normals.
        rails = (self._model.total(sawn) > 0) & (self._model.areas < 0.1 * self._model.areas.sum())
        sawn |= shared & rails[self._model.of_triangle]
        return Coupling(hitch, self._axle, behind & ~sawn, sawn, tail)
