"""Chooses among the triangles that a query met at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ...tolerances import PARALLEL, ROUNDING, TOUCH
from ...vectors import Vec3, dot
from ..shapes.shape import Triangle
from .triangle import FACE

RANK_DIGITS = 8  # decimals to which ties are ranked, so that rounding does not decide them


class TriangleHit(NamedTuple):
    """A triangle that a query met, in the shape's frame."""

    distance: float  # negative for a depth
    point: Vec3
    normal: Vec3
    kind: int  # FACE or EDGE
    serial: float  # of its collider
    triangle: float  # its index there
    corners: Triangle


# Makes a `TriangleHit` of a tuple, in half the time of its own constructor.
new_hit: Callable[[tuple[object, ...]], TriangleHit] = partial(tuple.__new__, TriangleHit)


def face_normal(hit: TriangleHit, motion: Vec3) -> Vec3:
    """The triangle's normal on the side of the contact normal, or failing that against the motion."""
    x, y, z = hit.corners[9:]
    u, v, w = hit.normal
    side = x * u + y * v + z * w
    if -PARALLEL <= side <= PARALLEL:
        side = -dot((x, y, z), motion)
    return (x, y, z) if side >= 0.0 else (-x, -y, -z)


class Occluders:
    """Tells which triangles are only more of a surface that has been met, and need not be solved.

    One behind the plane of a contact is met no sooner, and behind that face's plane too it is no new surface.
    """

    def __init__(self, skin: float) -> None:
        """A triangle may stick out of the planes by `skin`."""
        self._skin, self._planes = skin, list[tuple[float, ...]]()

    def add(self, hit: TriangleHit) -> None:
        normal, face = hit.normal, face_normal(hit, hit.normal)
        levels = (dot(each, hit.point) + self._skin for each in (normal, face))
        self._planes.insert(0, (*normal, *face, *levels))

    def hide(self, triangle: Triangle) -> bool:
        ax, ay, az, bx, by, bz, cx, cy, cz, _, _, _ = triangle
        return any(
            max(x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz) <= level
            and max(u * ax + v * ay + w * az, u * bx + v * by + w * bz, u * cx + v * cy + w * cz) <= other
            for x, y, z, u, v, w, level, other in self._planes
        )


def foremost(hits: Sequence[TriangleHit], motion: Vec3) -> TriangleHit:
    """The nearest or deepest. Of those that tie, as at an edge, the open face most opposed to the motion.

    The choice does not depend on the order of `hits`, so neither does any answer on what was cached.
    """
    if len(hits) == 1:
        return hits[0]
    if len(hits) == 2 and (clear := _clear_winner(hits[0], hits[1], motion)):
        return clear
    least = min(hits).distance + ROUNDING
    tied = [hit for hit in hits if hit.distance <= least]
    if len(tied) == 1:
        return tied[0]
    faces = [hit for hit in tied if hit.kind == FACE]
    ranked = []
    for hit in faces or tied:
        _, point, normal, _, serial, index, _ = hit
        face = face_normal(hit, motion)
        opposed = dot(face, motion) if any(motion) else -dot(face, normal)
        rank = (round(opposed, RANK_DIGITS), round(dot(point, point), RANK_DIGITS), serial, index)
        ranked.append((rank, face, hit))
    ranked.sort()
    for _, face, hit in ranked:
        if faces or not _hidden(hit.point, face, tied):
            return hit
    _, _, first = ranked[0]
    return first


def _clear_winner(one: TriangleHit, other: TriangleHit, motion: Vec3) -> TriangleHit | None:
    """The usual tie, of the two faces at an edge, without the cost of ranking. None if it is not so plain."""
    if one.kind == FACE or other.kind == FACE or abs(one.distance - other.distance) > ROUNDING / 2:
        return None
    face, other_face, (x, y, z) = face_normal(one, motion), face_normal(other, motion), motion
    lead = (other_face[0] - face[0]) * x + (other_face[1] - face[1]) * y + (other_face[2] - face[2]) * z
    if lead < 0.0:
        one, other, face, lead = other, one, other_face, -lead
    return one if lead > TOUCH and not _hidden(one.point, face, (other,)) else None


def _hidden(point: Vec3, face: Vec3, hits: Sequence[TriangleHit]) -> bool:
    """Whether another triangle stands in front of a face, as a ramp does of the inner side of its back."""
    x, y, z = face
    level = dot(point, face) + TOUCH
    for hit in hits:
        ax, ay, az, bx, by, bz, cx, cy, cz, _, _, _ = hit.corners
        if max(x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz) > level:
            return True
    return False
