"""From the triangles of a model to its wheels, its front and what moves with what. Needs no Blender data."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from . import tolerances as tol
from .backdrop import backdrop, has_tracks
from .bends import Bend, find_bends
from .carriers import (
    BODY,
    FORK,
    HELPER,
    STEERING_WHEEL,
    body_of,
    is_running_gear,
    legs_of,
    sawn,
    spinning,
    steering,
    trailer_of,
)
from .couplings import Coupling, find_couplings, looks_articulated
from .front import front_votes, tail_light_vote
from .islands import Array, Islands
from .kinds import Proportions
from .labels import PartLabel, matching
from .layout import WheelLayout, stand
from .outline import BodySamples, centre_line
from .parts import assign_carriers
from .posture import TIPPINGS, levelled
from .road_wheels import DetectionError, RoadWheels, check_road_wheels, check_wheel_count, find_road_wheels
from .rounds import Round
from .steering_wheel import find_steering_wheel, turning_triangles
from .trailers import FIFTH_WHEEL, DetectedHitch, find_legs, lone_hitch, without_jockey_wheel
from .two_wheelers import DetectedFork, find_fork

_BRAKE_WORDS = re.compile(r"\b(call?ipers?|brakes?)\b")


@dataclass(frozen=True, eq=False)
class Unit:
    """What becomes one rig: a vehicle or a trailer."""

    layout: WheelLayout  # It is ordered, and its wheels' carriers are numbered on from the unit ahead.
    shape: Proportions
    hitch: DetectedHitch | None = None  # Only a trailer has one.
    seam: Array | None = None  # Faces that it shares with the unit ahead are cut across at this world point.


@dataclass(frozen=True, eq=False)
class Detection:
    layout: WheelLayout  # It is ordered, and has the wheels of all the units.
    units: list[Unit]  # They run from front to back.
    carriers: Array  # There is one for each triangle; see carriers.py.
    length: float
    front_signs: list[str]  # They told the front, the strongest first. There are none if the user told it.
    sure_of_front: bool
    steering_wheel: Round | None
    fork: DetectedFork | None
    on_tracks: bool
    stray_wheels: int  # They stand on the ground out of line with the others, and stay with the body.
    may_have_trailer: bool  # Its axles are those of a combination, but no joint was found.
    tipping: Array | None = None  # This rotation took it from upright to how it lies, if it does.

    def unit_of(self, carrier: int) -> int:
        """The index of the unit that a carrier is part of."""
        ends = np.cumsum([len(unit.layout.wheels) for unit in self.units])
        if BODY < carrier < STEERING_WHEEL:
            return int(np.searchsorted(ends, (carrier - 1) // 2, "right"))
        return trailer_of(carrier)


class _Hints(NamedTuple):
    """All that `detect` is given beside the triangles."""

    labels: Sequence[PartLabel]
    marked: Array
    forward: Sequence[float] | None
    red: Callable[[], Array] | None
    trailer: bool | None


class _Towing(NamedTuple):
    """What says that a model is or has a trailer, if it faces one way."""

    own: DetectedHitch | None = None
    couplings: Sequence[Coupling] = ()

    @property
    def is_seen(self) -> bool:
        hitch = self.couplings[0].hitch if self.couplings else self.own
        return hitch is not None and hitch.seen


def detect(
    vertices: Array,
    triangles: Array,
    labels: Sequence[PartLabel] = (),
    marked: Array | None = None,
    forward: Sequence[float] | None = None,
    red: Callable[[], Array] | None = None,
    trailer: bool | None = None,
) -> Detection:
    """`vertices` (N, 3) have any unit. `marked` tells the triangles that the user calls wheels.

    `red` tells the red ones. It is slow, so it is only asked when the front is in doubt. `trailer` is the
    user's word on whether the model is or has one.
    """
    marked = np.zeros(len(triangles), bool) if marked is None else marked
    hints = _Hints(labels, marked, forward, red, trailer)
    try:
        return _read_standing(Islands(vertices, triangles), hints)
    except DetectionError:
        ways = []
        for turn in () if marked.any() else TIPPINGS:  # Marked wheels are taken on trust, any way up.
            with suppress(DetectionError):
                found = _read_standing(Islands(vertices @ turn, triangles), hints)
                # Two round things of any kind pass too easily for a trailer's axle.
                if len(found.layout.axles) > 1 and not found.stray_wheels:
                    ways.append(_tipped(found, turn))
        if not ways:
            raise
        # Upside down, a body that is high above its wheels passes for a plinth.
        return max(ways, key=lambda way: int(np.count_nonzero(way.carriers >= BODY)))


def _tipped(found: Detection, turn: Array) -> Detection:
    """What was found in the model stood upright, as it lies."""
    pivot = np.zeros(3)
    units = [
        replace(
            unit,
            layout=unit.layout.rotated(turn, pivot),
            hitch=unit.hitch and unit.hitch._replace(point=turn @ unit.hitch.point),
            seam=None if unit.seam is None else turn @ unit.seam,
        )
        for unit in found.units
    ]
    ring = found.steering_wheel and found.steering_wheel.rotated(turn, pivot)
    return replace(
        found, layout=found.layout.rotated(turn, pivot), units=units, steering_wheel=ring, tipping=turn
    )


def _read_standing(model: Islands, hints: _Hints) -> Detection:
    marked, trailer = hints.marked, hints.trailer
    road = find_road_wheels(model, marked)
    for bend in find_bends(model, road.layout, road.others) if trailer is not False else ():
        with suppress(DetectionError):
            straight = bend.straightened(model)
            found = _read_road(straight, find_road_wheels(straight, marked), hints)
            if bent := _bent(found, bend, model, bool(trailer)):
                return bent
    return _read_road(model, road, hints)


def _bent(found: Detection, bend: Bend, model: Islands, insist: bool) -> Detection | None:
    """What was found in the straightened model, as it is modelled, if it has a joint at the bend."""
    turned = bend.towed[model.of_triangle]
    is_towed = [
        turned[found.carriers == spinning(first)].any()
        for first in np.cumsum([0, *(len(unit.layout.wheels) for unit in found.units[:-1])])
    ]
    joint = is_towed.count(False)
    if not 0 < joint < len(is_towed) or any(is_towed[:joint]):
        return None
    units = found.units[:joint]
    for unit in found.units[joint:]:
        assert unit.hitch
        layout, place = unit.layout.rotated(bend.turn, bend.pivot), unit.layout.local(unit.hitch.point)
        if len(units) == joint:
            pivot = unit.layout.local(bend.pivot)
            if not (insist or unit.hitch.seen) or abs(pivot[1] - place[1]) > unit.shape.width:
                return None
            place[:2] = pivot[:2]
        hitch = unit.hitch._replace(point=layout.origin + place @ layout.axes)
        units.append(replace(unit, layout=layout, hitch=hitch))
    wheels = [wheel for unit in units for wheel in unit.layout.wheels]
    return replace(found, layout=replace(found.layout, wheels=wheels), units=units)


def _read_road(model: Islands, road: RoadWheels, hints: _Hints) -> Detection:
    check_road_wheels(model, road, hints.trailer)
    if hints.trailer is not False and (propped := without_jockey_wheel(road.layout)) is not road.layout:
        found = _read(model, road._replace(layout=propped), hints)
        if hints.trailer or any(unit.hitch and unit.hitch.seen for unit in found.units):
            return found
    return _read(model, road, hints)


def _read(model: Islands, road: RoadWheels, hints: _Hints) -> Detection:
    labels, marked, forward, red, trailer = hints
    layout, scenery = road.layout.ordered(), road.scenery
    if len(layout.axles) == 1:
        layout = levelled(model, layout, scenery[model.of_triangle] == BODY)
        scenery = np.where(scenery == HELPER, backdrop(model, layout), scenery)
    carriers = assign_carriers(model, layout, scenery, marked, _named_brakes(model, labels))
    body = carriers == BODY
    solid = body if body.any() else carriers > BODY
    surface = model.scatter(np.flatnonzero(solid))
    if len(layout.wheels) > 2 and (left := centre_line(layout, surface)) is not None:
        layout = stand(layout.wheels, left)
    ways = {1: layout, -1: layout.turned().ordered()}
    shapes = {way: BodySamples(each.local(surface)) for way, each in ways.items()}
    column = None if layout.is_in_line else find_steering_wheel(model, layout, body, shapes[1], labels)
    towings = {
        way: _towing(model, each, shapes[way], solid, False) if trailer is not False else _Towing()
        for way, each in ways.items()
    }

    if column and not trailer and np.ptp(layout.axle_places) > shapes[1].length / 3:
        # What has a steering wheel and a wheelbase drives itself, whatever sticks out of it.
        towings = {way: each._replace(own=None) for way, each in towings.items()}

    votes = {}
    if forward is None:
        votes = front_votes(model, layout, shapes[1], road.others, labels, column.ring if column else None)
        votes["hitch"] = 12.0 * (towings[1].is_seen - towings[-1].is_seen)
        if red and not _is_clear(votes):
            votes["red lights"] = tail_light_vote(model, layout, solid, red())
    vote = sum(votes.values()) if forward is None else _asked(layout, forward)
    way = -1 if vote < 0 else 1
    carriers, layout, towing = _renumbered(carriers, layout, ways[way]), ways[way], towings[way]
    if trailer and not (towing.own or towing.couplings):
        towing = _towing(model, layout, shapes[way], solid, True)
    if towing.own:
        column = None  # It would be the cargo's.
    if layout.is_in_line and trailer:
        raise DetectionError("is a two-wheeler, which can neither be nor tow a trailer. Set Trailer to Auto")

    for index, coupling in enumerate(towing.couplings, 1):
        carriers[coupling.behind], carriers[coupling.sawn] = body_of(index), sawn(index)
    units = _units(model, layout, carriers, surface, towing)
    for index, unit in enumerate(units):
        if unit.hitch:
            carriers[find_legs(model, unit.layout, carriers == body_of(index))] = legs_of(index)
    check_wheel_count(model, road, max(len(unit.layout.wheels) for unit in units))
    if column and (carriers[column.triangles] == BODY).all():
        carriers[turning_triangles(model, column, carriers == BODY, labels)] = STEERING_WHEEL
    else:
        column = None
    fork = None
    if layout.is_in_line:
        fork = find_fork(model, layout, body, carriers == steering(0), labels)
        carriers[fork.triangles], carriers[fork.unsprung] = FORK, steering(0)
    return Detection(
        layout,
        units,
        carriers,
        float(np.ptp(_points(model, layout, carriers >= BODY)[:, 1])),
        _telling(votes),
        forward is not None or _is_clear(votes),
        column.ring if column else None,
        fork,
        len(layout.axles) > 2 and has_tracks(model, np.flatnonzero(carriers >= BODY)),
        len(road.own_strays),
        trailer is None and len(units) == 1 and looks_articulated(layout, units[0].shape.width),
    )


def _towing(model: Islands, layout: WheelLayout, shape: BodySamples, body: Array, insist: bool) -> _Towing:
    if layout.is_in_line:
        return _Towing()
    couplings = find_couplings(model, layout, body, insist)
    return _Towing(
        None if couplings else lone_hitch(layout, shape, insist or len(layout.axles) == 1), couplings
    )


def _units(
    model: Islands, layout: WheelLayout, carriers: Array, surface: Array, towing: _Towing
) -> list[Unit]:
    if not towing.couplings:
        return [Unit(layout, _proportions(layout, surface, towing.own, None), towing.own)]
    firsts = [0, *(coupling.first_axle for coupling in towing.couplings), len(layout.axles)]
    hitches = [None, *(coupling.hitch for coupling in towing.couplings), None]
    seams = [None, *(layout.origin + coupling.tail * layout.axes[1] for coupling in towing.couplings)]
    units: list[Unit] = []
    for index, (first, end) in enumerate(pairwise(firsts)):
        own = _own_layout(layout, layout.axles[first:end])
        if hitch := hitches[index]:
            hitches[index] = hitch.at_bend(units[-1].layout, own)
        triangles = np.flatnonzero(carriers == body_of(index))
        points = model.scatter(triangles) if len(triangles) else surface
        shape = _proportions(own, points, hitches[index], hitches[index + 1])
        units.append(Unit(own, shape, hitches[index], seams[index]))
    return units


def _own_layout(layout: WheelLayout, axles: list[Array]) -> WheelLayout:
    """The wheels of one unit, in a frame of their own, which is turned if the combination is bent."""
    wheels = [layout.wheels[wheel] for wheel in np.sort(np.concatenate(axles))]
    lines = [layout.hubs[axle.min()] - layout.hubs[axle.max()] for axle in axles]
    x, y, _ = np.sum(lines, axis=0)
    left = np.array([x, y, 0.0]) @ layout.axes if abs(y) > tol.BENT * x else layout.axes[0]
    return stand(wheels, left)


def _proportions(
    layout: WheelLayout, surface: Array, hitch: DetectedHitch | None, behind: DetectedHitch | None
) -> Proportions:
    shape = Proportions.of(layout, BodySamples(layout.local(surface)))
    if hitch:
        return shape._replace(hitch=hitch.kind, hitch_height=float(layout.local(hitch.point)[2]))
    return shape._replace(is_tractor=behind.kind == FIFTH_WHEEL) if behind else shape


def _is_clear(votes: dict[str, float]) -> bool:
    """A long bonnet can pass for a load bed, so the outline counts for little here."""
    way = np.sign(sum(votes.values()))
    return bool(
        way * sum(votes.values()) - max(way * votes.get("outline", 0) - tol.OUTLINE_VOTE, 0) >= tol.CLEAR_VOTE
    )


def _telling(votes: dict[str, float]) -> list[str]:
    """The signs that count most on the winning side."""
    way = np.sign(sum(votes.values()))
    signs = sorted(votes, key=lambda sign: -way * votes[sign])
    return signs[:1] + [sign for sign in signs[1:3] if way * votes[sign] >= 1]


def _points(model: Islands, layout: WheelLayout, triangles: Array) -> Array:
    used = np.zeros(len(model.vertices), bool)
    used[model.triangles[triangles]] = True
    return layout.local(model.vertices[used])


def _named_brakes(model: Islands, labels: Sequence[PartLabel]) -> Array:
    named = np.zeros(model.count, bool)
    for label in matching(labels, _BRAKE_WORDS):
        named[model.of_triangle[label.triangles]] = True
    return named


def _asked(layout: WheelLayout, forward: Sequence[float]) -> float:
    agreement = -float(layout.axes[1] @ forward)
    if abs(agreement) < 1 - tol.TREAD:
        raise DetectionError("has its axles along the direction given as forward. Choose another, or Auto")
    return agreement


def _renumbered(carriers: Array, before: WheelLayout, after: WheelLayout) -> Array:
    place = {id(wheel.center): index for index, wheel in enumerate(after.wheels)}
    shifts = [2 * (place[id(wheel.center)] - index) for index, wheel in enumerate(before.wheels)]
    return carriers + np.r_[0, np.repeat(shifts, 2)][carriers * is_running_gear(carriers)]
