"""A body as other bodies meet it: convex parts for hulls, and the same as triangles for casts."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from math import dist, hypot
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..collision import Collider, TriangleMesh
from ..collision.cache.body_cache import BodyCache
from ..collision.shapes.convex_hull import ConvexHull
from ..collision.shapes.decomposition import PartPoints
from ..snapshot import Stateful
from ..tolerances import FLAT, TOUCH
from ..vectors import ZERO, Quat, Vec3, add, add_scaled, dot, from_rotation_vector, multiply, scale, sub
from .rigid_body import RigidBody


class Face(NamedTuple):
    ring: list[int]  # its corners, which wind round the normal
    normal: Vec3  # outward


class ConvexPart:
    """A convex hull with the corners of its faces in order, and those faces cut into triangles."""

    def __init__(self, points: PartPoints) -> None:
        hull = ConvexHull.of(points)
        self.corners, self.normals, self.offsets = hull.corners, hull.normals, hull.offsets
        corners, self.faces = hull.corners, list[Face]()
        tolerance = float(np.ptp(corners, axis=0).max()) * FLAT * 2
        for normal, offset in zip(hull.normals, hull.offsets, strict=True):
            ring = (corners @ normal >= offset - tolerance).nonzero()[0]
            spokes = corners[ring] - corners[ring].mean(axis=0)
            ring = ring[np.arctan2(spokes @ np.cross(normal, spokes[0]), spokes @ spokes[0]).argsort()]
            self.faces.append(Face(ring.tolist(), tuple(normal.tolist())))
        # Each row has the indices of three corners.
        self.triangles = np.array([(ring[0], *pair) for ring, _ in self.faces for pair in pairwise(ring[1:])])
        # For each corner: the unit direction of each edge that leaves it, and the faces along that edge.
        self._edges: list[list[tuple[Vec3, list[Face]]]] = [[] for _ in corners]
        for ends, way in zip(hull.edges.tolist(), hull.directions.tolist(), strict=True):
            faces = [face for face in self.faces if ends[0] in face.ring and ends[1] in face.ring]
            self._edges[ends[0]].append((tuple(way), faces))
            self._edges[ends[1]].append((scale(way, -1.0), faces))

    def leading_face(self, direction: Vec3) -> Face:
        """The face that it would land on, moving that way. It has the leading corner's flattest edge."""
        edges = self._edges[self.corners.dot(direction).argmax()]
        _, faces = max(edges, key=lambda edge: dot(edge[0], direction))
        return max(faces, key=lambda face: dot(face.normal, direction))

    is_constant = True


convex_part = lru_cache(maxsize=512)(ConvexPart)


class Outline:
    """The geometry of a shape, about the centre of mass. What is costly is built when first touched."""

    is_constant = True

    def __init__(
        self, parts: Sequence[PartPoints], wheels: Sequence[PartPoints], friction: float, reach: float
    ) -> None:
        """Only casts see the `wheels`. What is within `reach` metres is a contact already."""
        self.part_points, self._wheel_points, self.friction, self.reach = parts, wheels, friction, reach
        everything = np.concatenate([np.array(part) for part in (*parts, *wheels)])
        low, high = everything.min(axis=0), everything.max(axis=0)
        self.middle: Vec3 = tuple(((low + high) / 2).tolist())
        self.half_size: Vec3 = tuple(((high - low) / 2).tolist())
        self.radius = float(np.linalg.norm(everything, axis=1).max())

    @cached_property
    def parts(self) -> list[ConvexPart]:
        return [convex_part(points) for points in self.part_points]

    @cached_property
    def corners(self) -> Floats:
        """(P, V, 3): the corners of each part, repeated to make the counts equal."""
        count = max(len(part.corners) for part in self.parts)
        return np.array([np.resize(part.corners, (count, 3)) for part in self.parts])

    @cached_property
    def _solids(self) -> list[ConvexPart]:
        return [*self.parts, *map(convex_part, self._wheel_points)]

    @cached_property
    def planes(self) -> tuple[Floats, Floats, list[int]]:
        """The normals and offsets of the faces of its parts and wheels, and where each one's faces begin."""
        hulls = self._solids
        firsts = np.cumsum([0, *(len(hull.offsets) for hull in hulls[:-1])]).tolist()
        return (
            np.concatenate([hull.normals for hull in hulls]),
            np.concatenate([hull.offsets for hull in hulls]),
            firsts,
        )

    @cached_property
    def mesh(self) -> TriangleMesh:
        solids = self._solids
        firsts = np.cumsum([0, *(len(solid.corners) for solid in solids)])
        triangles = [solid.triangles + first for solid, first in zip(solids, firsts, strict=False)]
        return TriangleMesh(np.concatenate([solid.corners for solid in solids]), np.concatenate(triangles))


class _WheelGap(NamedTuple):
    pose: tuple[Vec3, Vec3, Vec3]  # the wheel's hub, half axle and half travel, in the body's frame
    gap: float


class _Target:
    """The collider that casts hit, in a world of its own. Its `data` is the rigid body."""

    is_constant = True  # Snapshots skip it, because `BodyShape` holds its pose.

    def __init__(self, body: RigidBody, outline: Outline) -> None:
        self._body, self._outline = body, outline
        self.pose: object = None
        self.wheel_gaps: dict[object, _WheelGap] = {}  # They only save work, and change no answer.

    @cached_property
    def cache(self) -> BodyCache:
        cache = BodyCache(self._outline.mesh)
        cache.collider.data = self._body
        return cache


class BodyShape(Stateful):
    def __init__(self, body: RigidBody, outline: Outline) -> None:
        self.body, self.outline = body, outline
        self._target = _Target(body, outline)
        self._pose: tuple[Vec3, Quat, Vec3, Vec3] | None = None

    @property
    def collider(self) -> Collider:
        return self._target.cache.collider

    @property
    def cache(self) -> BodyCache:
        return self._target.cache

    @property
    def top_speed(self) -> float:
        """The most that any point of it can have, in m/s."""
        body = self.body
        return hypot(body.vx, body.vy, body.vz) + self.spin_speed

    @property
    def spin_speed(self) -> float:
        body = self.body
        return hypot(body.wx, body.wy, body.wz) * self.outline.radius

    def pose_after(self, seconds: float) -> tuple[Vec3, Quat]:
        """Its centre and rotation, if it keeps its velocity."""
        body = self.body
        if not seconds:
            return body.center, body.rotation
        turn = from_rotation_vector(scale((body.wx, body.wy, body.wz), seconds))
        return add_scaled(body.center, body.velocity, seconds), multiply(body.rotation, turn)

    def pose_collider(self, seconds: float = 0.0, offset: Vec3 = ZERO) -> None:
        """Stands its collider where the body is in so many seconds, moved by `offset`."""
        center, rotation = self.pose_after(seconds)
        self._pose = (add(center, offset), rotation, self.body.velocity, self.body.angular_velocity)
        self.restore_collider()

    def restore_collider(self) -> None:
        """Brings the collider, which no snapshot holds, into line with the pose that it was last given."""
        if self._pose is not None and self._pose != self._target.pose:
            self._target.pose = self._pose
            self.cache.set_pose(*self._pose)

    def gap_to_point(self, point: Vec3) -> float:
        """A distance by which a point of the world surely misses it."""
        x, y, z = self.body.to_local(sub(point, self.body.center))
        (u, v, w), (a, b, c) = self.outline.middle, self.outline.half_size
        return max(abs(x - u) - a, abs(y - v) - b, abs(z - w) - c)

    def gap_to_points(self, points: Sequence[Vec3]) -> float:
        """The same from its faces, for the nearest of some points. It is below 0 only if one is inside."""
        normals, offsets, firsts = self.outline.planes
        local = np.array([self.body.to_local(sub(point, self.body.center)) for point in points])
        return float(np.maximum.reduceat(local @ normals.T - offsets, firsts, axis=1).min())

    def is_near_wheel(
        self, wheel: object, hub: Vec3, half_axle: Vec3, radius: float, half_travel: Vec3, margin: float
    ) -> bool:
        """False if a cylinder that slides either way along `half_travel` surely misses it by `margin`."""
        body, half_width = self.body, hypot(*half_axle)
        pose = body.to_local(sub(hub, body.center)), body.to_local(half_axle), body.to_local(half_travel)
        if last := self._target.wheel_gaps.get(wheel):
            # The gap has changed by no more than the wheel has moved against it, which often settles it.
            moved, turned, slid = map(dist, pose, last.pose)
            if moved + turned * (1 + 2 * radius / half_width) + slid + TOUCH < abs(last.gap - margin):
                return last.gap < margin
        normals, offsets, firsts = self.outline.planes
        heights, sides, slides = np.array(pose) @ normals.T
        rims = np.sqrt(np.abs(1 - (sides / half_width) ** 2)) * radius
        gap = float(
            np.maximum.reduceat(heights - offsets - np.abs(sides) - np.abs(slides) - rims, firsts).min()
        )
        self._target.wheel_gaps[wheel] = _WheelGap(pose, gap)
        return gap < margin

    def gap_to(self, other: "BodyShape") -> float:
        """A distance by which the two surely miss each other, from the boxes round them."""
        between = sub(self.body.point(self.outline.middle), other.body.point(other.outline.middle))
        return max(_box_gap(self, other, between), _box_gap(other, self, between))


def _box_gap(one: BodyShape, other: BodyShape, between: Vec3) -> float:
    """The widest gap along the axes of the first."""
    (a, b, c), to_local = other.outline.half_size, one.body.to_local
    columns = (to_local(between), one.outline.half_size, *map(to_local, other.body.axes))
    return max(
        [
            abs(apart) - half - a * abs(x) - b * abs(y) - c * abs(z)
            for apart, half, x, y, z in zip(*columns, strict=True)
        ]
    )
