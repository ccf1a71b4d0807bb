"""Keeps the hulls of two bodies out of each other. Arrays are in the first body's frame."""

from math import cos, dist
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..collision.narrow_phase.gjk import Separation, gap_along, separation
from ..collision.narrow_phase.manifold import clip_faces, spread_patch
from ..snapshot import Stateful
from ..vectors import Quat, Vec3, add, add_scaled, axes, cross, dot, inverse, multiply, rotate, scale, sub
from .body_pair import BodyPair
from .body_shape import BodyShape
from .contact import ContactConstraint, warm_start_from
from .tolerances import MAX_SLOP, MAX_WARM_START, REACH, SLOP

MAX_CONTACTS = 4  # between two parts
BOX_AXES = np.concatenate([np.eye(3), -np.eye(3)]).tolist()
# In reaches: bodies that begin deeper than the first in each other, or come deeper than the second, are not
# pushed apart.
STARTING_DEPTH, CRUSHING_DEPTH = 2.0, 12.0

PartPair = tuple[int, int]


class _Point(NamedTuple):
    arm: Vec3  # on the first body
    other_arm: Vec3  # on the second, in its own frame
    normal: Vec3


class _Cache(NamedTuple):
    """The contacts of two bodies hold until one has moved by `room` metres against the other."""

    place: Vec3  # of the second body, as the first sees it
    turn: Quat
    room: float
    points: tuple[_Point, ...]


class _Placed(Stateful):
    """The second body's parts as the first sees them, `seconds` from now."""

    def __init__(self, first: BodyShape, second: BodyShape, seconds: float) -> None:
        (center, rotation), (other_center, other) = first.pose_after(seconds), second.pose_after(seconds)
        into = inverse(rotation)
        self.rotation, self.shift = multiply(into, other), rotate(into, sub(other_center, center))
        turn = axes(self.rotation)
        self.ways = [*turn, *[scale(axis, -1.0) for axis in turn]]  # the second body's axes, either way
        self.corners: Floats = second.outline.corners.dot(np.array(turn)) + self.shift


class PairCollider(Stateful):
    """One exists while two bodies are near each other. Its methods are those of a `HullCollider`.

    Contacts are speculative. Any axis that separates two parts now is safe to hold them apart by, so the one
    that needs least correction at the end of the substep is taken. That stops any speed, yet lets cars pass
    within a hair of each other, and slide over the seams between parts.
    """

    def __init__(
        self,
        first: BodyShape,
        second: BodyShape,
        gravity: float,
        jointed: bool = False,
        free_swing: float = 0.0,
    ) -> None:
        """The parts of `jointed` bodies that touch at the start belong to the joint, and never collide.

        Parts that meet within `free_swing` radians of straight pass through each other, until they part.
        """
        self.shapes, self.pair, self.jointed = (first, second), BodyPair(first.body, second.body), jointed
        self.reach = min(first.outline.reach, second.outline.reach)
        self._slop = min(self.reach * SLOP / REACH, MAX_SLOP)
        self._friction = (first.outline.friction * second.outline.friction) ** 0.5
        masses = [body.mass for body in self.pair.bodies if np.isfinite(body.mass)]
        self._max_warm_start = MAX_WARM_START * sum(masses) * gravity
        self._separations: dict[PartPair, Separation] = {}  # the last that was found for each two parts
        self._cache: _Cache | None = None
        self._earlier: list[ContactConstraint] = []
        self._skipped = self._overlapping(self.reach) if jointed else []
        self._free_swing = free_swing
        self._passing: list[PartPair] = []
        self.is_ignored = not jointed and bool(self._overlapping(-STARTING_DEPTH * self.reach))

    @property
    def was_pressed(self) -> bool:
        """Whether the two pushed each other in the last substep."""
        return any(contact.load for contact in self._earlier)

    def is_clear(self, dt: float, time_left: float) -> bool:
        first, second = self.shapes
        if self.is_ignored and self._overlapping(self.reach):
            return True
        self.is_ignored = False
        cache = self._fresh_cache(dt)
        if not cache.points if cache else first.gap_to(second) > self._closing() * dt + self.reach:
            self._earlier = []
            return True
        return False

    def contacts(self, dt: float, time_left: float) -> list[ContactConstraint]:
        """What the hulls would meet at the bodies' velocities."""
        first, second = self.pair.bodies
        if cache := self._fresh_cache(dt):
            return [
                self._contact(
                    point,
                    dot(
                        sub(first.point(point.arm), second.point(point.other_arm)),
                        first.to_world(point.normal),
                    ),
                )
                for point in cache.points
            ]
        contacts = []
        for point, final_gap in self._narrow_phase(dt):
            parting = dot(first.velocity_at(point.arm), point.normal)
            parting -= dot(second.velocity_at(point.other_arm), self.pair.in_second(point.normal))
            contacts.append(self._contact(point, final_gap - parting * dt))
        return contacts

    def will_touch(self, dt: float) -> bool:
        """Whether the two would meet within `dt`, at their present velocities."""
        return not self.is_clear(dt, 0.0) and any(each.depth_after(dt) > 0 for each in self.contacts(dt, 0.0))

    def _closing(self) -> float:
        """The most speed that any point of the second body has, as the first sees it."""
        first, second = self.pair.bodies
        spin = first.angular_velocity
        carried = add(first.velocity, cross(spin, sub(second.center, first.center)))
        return (
            dist(second.velocity, carried)
            + dist(second.angular_velocity, spin) * self.shapes[1].outline.radius
        )

    def _relative_pose(self) -> tuple[Vec3, Quat]:
        first, second = self.pair.bodies
        return first.to_local(sub(second.center, first.center)), multiply(
            inverse(first.rotation), second.rotation
        )

    def _fresh_cache(self, dt: float) -> _Cache | None:
        """What was last found, if it still holds at the end of this substep."""
        cache = self._cache
        if cache is None:
            return None
        place, turn = self._relative_pose()
        drift = dist(place, cache.place) + 2 * dist(turn, cache.turn) * self.shapes[1].outline.radius
        return cache if drift + self._closing() * dt < cache.room else None

    def _narrow_phase(self, dt: float) -> list[tuple[_Point, float]]:
        """The points of contact, each with its gap at the end of the substep."""
        first, second = self.shapes
        start, end = _Placed(first, second, 0.0), _Placed(first, second, dt)
        known = self._separations
        ways = np.array([*BOX_AXES, *start.ways, *[each.axis for each in known.values()]])
        before, after = self._gaps(start, ways), self._gaps(end, ways)
        unsure = np.minimum(before + 2 * self.reach, after).max(axis=2) < self.reach
        far = CRUSHING_DEPTH * self.reach
        self._separations = {key: each for key, each in known.items() if before[key].max() < far}
        self._cache, points = None, []
        clearances = after.max(axis=2)
        passing, self._passing = self._passing, []
        swings_freely = self._free_swing and abs(end.rotation[0]) > cos(self._free_swing / 2)
        for i, j in zip(*[each.tolist() for each in unsure.nonzero()], strict=True):
            if (i, j) in self._skipped:
                clearances[i, j] = np.inf
                continue
            own, now, then = first.outline.corners[i], start.corners[j], end.corners[j]
            safe = before[i, j] > -self.reach
            if safe.any():
                best = int(np.where(safe, after[i, j], -np.inf).argmax())
                axis, gap = tuple(ways[best].tolist()), float(before[i, j, best])
            else:
                axis, gap, _, _ = separation(
                    own, now, tuple(ways[before[i, j].argmax()].tolist()), self.reach
                )
            if gap < -CRUSHING_DEPTH * self.reach and not self.jointed:
                self.is_ignored = True
                return []
            found = separation(own, then, axis, self.reach, known[i, j].simplex if (i, j) in known else ())
            if gap_along(own, now, found.axis) < min(gap, 0.0) - self.reach:
                found = Separation(axis, gap_along(own, then, axis), found.point)
            self._separations[i, j], clearances[i, j] = found, found.gap
            if found.gap < self.reach and (swings_freely or (i, j) in passing):
                self._passing.append((i, j))
                clearances[i, j] = far
            elif found.gap < self.reach:
                points += self._manifold((i, j), found, end)
        room = max(float(clearances.min()), self.reach) - self.reach / 2 - self._closing() * dt
        self._cache = _Cache(*self._relative_pose(), room, tuple(point for point, _ in points))
        return points

    def warm_start(self, contacts: list[ContactConstraint], dt: float) -> None:
        warm_start_from(self._earlier, contacts, self._max_warm_start, dt)
        self._earlier = contacts

    def _gaps(self, placed: _Placed, ways: Floats) -> Floats:
        """(P, Q, A): between each part of the first and each of the second, along each axis."""
        own, other = self.shapes[0].outline.corners @ ways.T, placed.corners @ ways.T
        return own.min(axis=1)[:, None] - other.max(axis=1)

    def _overlapping(self, limit: float) -> list[PartPair]:
        """The parts that are less than `limit` apart."""
        first, second = self.shapes
        if first.gap_to(second) > limit:
            return []
        placed = _Placed(first, second, 0.0)
        ways = np.array([*BOX_AXES, *placed.ways])
        gaps, found = self._gaps(placed, ways), []
        for i, j in np.argwhere(gaps.max(axis=2) < limit).tolist():
            axis = tuple(ways[gaps[i, j].argmax()].tolist())
            if separation(first.outline.corners[i], placed.corners[j], axis, self.reach).gap < limit:
                found.append((i, j))
        return found

    def _manifold(self, key: PartPair, found: Separation, end: _Placed) -> list[tuple[_Point, float]]:
        """The nearest point, and the corners of the patch round it in which the two parts touch."""
        own, other = (shape.outline.parts[index] for shape, index in zip(self.shapes, key, strict=True))
        axis, back = found.axis, inverse(end.rotation)
        face, other_face = own.leading_face(scale(axis, -1.0)), other.leading_face(rotate(back, axis))
        corners = own.corners.take(face.ring, 0), end.corners[key[1]].take(other_face.ring, 0)
        patch = clip_faces(corners[0].tolist(), face.normal, corners[1].tolist(), axis)
        patch = [(point, gap) for point, gap in patch if gap < self.reach]
        if all(gap > found.gap + self._slop for _, gap in patch):
            patch.append((found.point, found.gap))
        patch = spread_patch(patch, MAX_CONTACTS, 2 * self.reach)
        return [
            (_Point(arm, rotate(back, sub(add_scaled(arm, axis, -gap), end.shift)), axis), gap)
            for arm, gap in patch
        ]

    def _contact(self, point: _Point, gap: float) -> ContactConstraint:
        pair = BodyPair(*self.pair.bodies, point.other_arm)
        contact = ContactConstraint(pair, point.arm, point.normal, gap, self._friction)
        contact.slop, contact.reach, contact.max_correction = self._slop, self.reach, 3 * self.reach
        return contact
