"""A shape's own frame: triangles go in, and hits come out."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..tolerances import PARALLEL, ROUNDING, TOUCH
from ..vectors import IDENTITY, Quat, Vec3, axes, dot
from .arrays import Floats
from .collider import Collider
from .hit import Hit
from .shape import Shape, Triangle
from .tile import KEY_STRIDE
from .triangle import FACE

# A triangle that was met: the distance (negative for a depth), the point and the normal in the shape's frame,
# how it was met, its key, and the triangle.
Meeting = tuple[float, Vec3, Vec3, int, int, Triangle]

UPRIGHT = axes(IDENTITY)
RANK_DIGITS = 8  # decimals to which ties are ranked, so that rounding does not decide them


class Frame:
    __slots__ = ("axes", "origin")

    def __init__(self, origin: Vec3, rotation: Quat) -> None:
        self.origin = origin
        self.axes = UPRIGHT if rotation == IDENTITY else axes(rotation)

    def extent(self, shape: Shape, margin: float) -> Vec3:
        """Half the size of the shape's bounding box in world space, grown by `margin` and by a touch."""
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        margin += 2 * TOUCH
        return (
            shape.extent(a, d, g) + margin,
            shape.extent(b, e, h) + margin,
            shape.extent(c, f, i) + margin,
        )

    def local(self, rows: Floats) -> Floats:
        """(N, 12) triangles from world space. The origin comes off first, which is exact nearby."""
        x, y, z = self.origin
        rows = rows - np.array((x, y, z, x, y, z, x, y, z, 0.0, 0.0, 0.0))
        if self.axes is UPRIGHT:
            return rows
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        return rows.reshape(-1, 3).dot(np.array((a, d, g, b, e, h, c, f, i)).reshape(3, 3)).reshape(-1, 12)

    def local_direction(self, direction: Vec3) -> Vec3:
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        x, y, z = direction
        return (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)

    def hit(
        self, meeting: Meeting, motion: Vec3, distance: float, depth: float, colliders: Mapping[int, Collider]
    ) -> Hit:
        _, (x, y, z), (u, v, w), kind, key, _ = meeting
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        ox, oy, oz = self.origin
        point = (ox + (a * x + d * y + g * z), oy + (b * x + e * y + h * z), oz + (c * x + f * y + i * z))
        face = normal = (a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w)
        if kind != FACE:
            u, v, w = _face_normal(meeting, motion)
            face = (a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w)
        return Hit(distance, depth, point, normal, face, colliders[key // KEY_STRIDE], key % KEY_STRIDE)


def _face_normal(meeting: Meeting, motion: Vec3) -> Vec3:
    """The triangle's normal on the side of the contact normal, or failing that against the motion."""
    x, y, z = meeting[5][9:]
    side = dot((x, y, z), meeting[2])
    if abs(side) <= PARALLEL:
        side = -dot((x, y, z), motion)
    return (x, y, z) if side >= 0.0 else (-x, -y, -z)


def foremost(meetings: Sequence[Meeting], motion: Vec3) -> Meeting:
    """The nearest or deepest. Of those that tie, as at an edge, the open face most opposed to the motion.

    The choice does not depend on the order of `meetings`, so neither does any answer on what was cached.
    """
    if len(meetings) == 1:
        return meetings[0]
    least = min(meetings)[0] + ROUNDING
    tied = [meeting for meeting in meetings if meeting[0] <= least]
    tied = [meeting for meeting in tied if meeting[3] == FACE] or tied
    if len(tied) == 1:
        return tied[0]
    ranked = []
    for meeting in tied:
        _, point, normal, _, key, _ = meeting
        face = _face_normal(meeting, motion)
        opposed = dot(face, motion) if any(motion) else -dot(face, normal)
        ranked.append(
            (round(opposed, RANK_DIGITS), round(dot(point, point), RANK_DIGITS), key, face, meeting)
        )
    ranked.sort()
    for *_, face, meeting in ranked:
        if not _hidden(meeting[1], face, tied):
            return meeting
    return ranked[0][-1]


def _hidden(point: Vec3, face: Vec3, meetings: Sequence[Meeting]) -> bool:
    """Whether another triangle stands in front of a face, as a ramp does of the inner side of its back."""
    x, y, z = face
    level = dot(point, face) + TOUCH
    for meeting in meetings:
        ax, ay, az, bx, by, bz, cx, cy, cz = meeting[5][:9]
        if max(x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz) > level:
            return True
    return False
