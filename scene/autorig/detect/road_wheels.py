"""Settles which of a model's round parts it stands on, or says why it is no vehicle."""

from typing import NamedTuple

import numpy as np

from ....physics.vehicle.base_spec import MAX_WHEELS
from . import tolerances as tol
from .backdrop import backdrop, has_tracks, is_ball
from .candidates import marked_wheels, merge_coaxial, round_islands, welded_tyres, with_tread
from .carriers import BODY
from .islands import Array, Islands
from .layout import WheelLayout, find_layout, stands_with
from .outline import BodySamples
from .rounds import UP, Round, is_upright
from .trailers import lone_hitch, one_axle
from .two_wheelers import in_line, is_astride

_MAX_WELDED = 24  # This many islands are searched for welded tyres.
_MARK = "Select a wheel's objects or faces, use Mark as Wheel, and rig again"
_TRACKS = (
    "runs on tracks, and only wheels are simulated. To drive it with its tracks still, use Mark as Wheel on "
    f"4 to {MAX_WHEELS} of its road wheels, and rig again"
)


class DetectionError(Exception):
    """Completes a sentence that begins with the model's name."""


class RoadWheels(NamedTuple):
    layout: WheelLayout
    others: list[Round]  # These round things are no part of the layout.
    scenery: Array  # It is the `backdrop`.
    shortfall: str  # It is the reason to give if these wheels prove too few.

    @property
    def strays(self) -> list[Round]:
        """The wheels that stand on the same ground, and out of line with the layout."""
        return [other for other in self.others if is_upright(other) and stands_with(other, self.layout)]

    @property
    def own_strays(self) -> list[Round]:
        """Those of them that are part of the vehicle, unlike a tyre that stands beside it."""
        return [stray for stray in self.strays if (self.scenery[list(stray.islands)] == BODY).any()]


def find_road_wheels(model: Islands, marked: Array) -> RoadWheels:
    rounds = round_islands(model) + (marked_wheels(model, marked) if marked.any() else [])
    found, wheels = _candidates(model, rounds)
    layout = _layout(wheels)
    islands = _reaching_down(model, layout, found)
    if welded := [tyre for island in islands for tyre in welded_tyres(model, island)]:
        found, wheels = _candidates(model, rounds + welded)
        layout = _layout(wheels)
    if layout is None:
        raise _refusal(model, np.full(model.count, BODY), _shortfall(found, wheels))
    taken = frozenset().union(*(wheel.islands for wheel in layout.wheels))
    others = [other for other in found if not other.islands & taken]
    return RoadWheels(layout, others, backdrop(model, layout), _shortfall(found, wheels))


def check_road_wheels(model: Islands, road: RoadWheels, trailer: bool | None) -> None:
    """With `trailer` true, one axle is enough even if no hitch is seen."""
    layout = road.layout
    if len(layout.wheels) == 2 and not _needs_only_two(model, road, bool(trailer)):
        raise _refusal(model, road.scenery, road.shortfall)
    if len(layout.axles) == 1 and trailer is False:
        raise DetectionError("has one axle, so it can only be a trailer. Set Trailer to Auto")
    if fault := _fault(model, road):
        raise _refusal(model, road.scenery, fault)


def check_wheel_count(model: Islands, road: RoadWheels, count: int) -> None:
    if count > MAX_WHEELS:
        raise _refusal(
            model,
            road.scenery,
            f"has {count} road wheels, and a rig takes at most {MAX_WHEELS}. Select one vehicle, or leave "
            "some wheels out of the selection",
        )


def _refusal(model: Islands, scenery: Array, reason: str) -> DetectionError:
    own = np.flatnonzero(scenery[model.of_triangle] == BODY)
    return DetectionError(_TRACKS if len(own) and has_tracks(model, own) else reason)


def _layout(wheels: list[Round]) -> WheelLayout | None:
    """Two large wheels on the ground outweigh small round things in pairs, such as mirrors and lamps."""
    paired = find_layout(wheels)
    if paired is None:
        return in_line(wheels) or one_axle(wheels)
    ground = min(wheel.bottom(UP) for wheel in paired.wheels)
    gaps = {
        wheel: (wheel.bottom(UP) - ground) / wheel.radius
        for wheel in wheels
        if wheel.radius > 1.5 * paired.radii.max()
    }
    large = [wheel for wheel, gap in gaps.items() if gap < tol.ON_GROUND]
    # A stand with rollers of its own may lift one wheel of a motorcycle.
    lifted = [wheel for wheel, gap in gaps.items() if large and gap < tol.ON_STAND]
    return in_line(large) or one_axle(large) or in_line(lifted) or paired


def _needs_only_two(model: Islands, road: RoadWheels, is_trailer: bool) -> bool:
    """Whether it is a two-wheeler or a trailer, and not a car whose other wheels were missed."""
    layout = road.layout
    if all(wheel.marked for wheel in layout.wheels):
        return True
    own = road.scenery == BODY
    own[
        [
            island
            for wheel in layout.wheels
            for island in wheel.islands
            if model.sizes[island] < 4 * wheel.radius
        ]
    ] = False
    if road.own_strays or len(road.strays) > 1 or not own.any():
        return False
    surface = model.scatter(np.flatnonzero(own[model.of_triangle]))
    if len(layout.axles) == 2:
        return is_astride(layout, layout.local(surface))
    return is_trailer or any(
        lone_hitch(way, BodySamples(way.local(surface)), False) for way in (layout, layout.turned())
    )


def _fault(model: Islands, road: RoadWheels) -> str:
    layout, count = road.layout, len(road.layout.wheels)
    if all(wheel.marked for wheel in layout.wheels):
        return ""
    if find_layout(road.strays) is not None:
        count += len(road.strays)
        return f"has {count} wheels on the ground that are not one vehicle's. Rig one at a time"
    radius = layout.radii.max()
    heights = (model.triangle_middles - layout.origin) @ layout.axes[2]
    sunk = (heights < -2 * tol.ON_GROUND * radius) & (road.scenery[model.of_triangle] == BODY)
    if model.triangle_areas[sunk].sum() > count * radius**2:
        return (
            f"has {count} round parts set out like wheels, but it reaches well below them. "
            f"Stand it on its wheels, with Z up. Or: {_MARK}"
        )
    return ""


def _candidates(model: Islands, rounds: list[Round]) -> tuple[list[Round], list[Round]]:
    """All round things, and those of them that could roll."""
    found = merge_coaxial([with_tread(model, wheel) for wheel in merge_coaxial(rounds)])
    return found, [wheel for wheel in found if wheel.marked or is_upright(wheel)]


def _reaching_down(model: Islands, layout: WheelLayout | None, found: list[Round]) -> list[int]:
    """Islands that are not round but stand as low as wheels would, the largest first."""
    heights = model.high[:, 2] - model.low[:, 2]
    if layout is None:
        low = model.low[:, 2] <= np.percentile(model.triangle_middles[:, 2], 25)
    else:
        ground = max(wheel.center[2] - (1 - tol.ON_GROUND) * wheel.radius for wheel in layout.wheels)
        low = (model.low[:, 2] <= ground) & (heights > layout.radii.min())
    low[[island for wheel in found for island in wheel.islands]] = False
    islands = np.flatnonzero(low & (heights > 0))
    tallest = islands[np.argsort(-heights[islands])][:_MAX_WELDED].tolist()
    return [island for island in tallest if not is_ball(model, island)]


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def _shortfall(found: list[Round], upright: list[Round]) -> str:
    if not found:
        return f"has no round parts that could be wheels. Select the whole vehicle. Or: {_MARK}"
    return (
        f"has {_count(len(found), 'round part')}, {len(upright) or 'none'} of them upright, but not the "
        "wheels of a car, a trailer or a two-wheeler, standing on one plane. "
        f"Select the whole vehicle and stand it on its wheels, with Z up. Or: {_MARK}"
    )
