"""Moves the colliders of animated scenery smoothly between frames, and gives them their velocities."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...physics.arrays import Floats
from ...physics.collision import Collider, World
from ...physics.vectors import ZERO, add_scaled, sub
from .far_instances import Spheres, placed, round_points, touching
from .parts import SceneryPart, add_parts
from .screw_motion import ScrewMotion
from .survey import InstanceId
from .tolerances import RIGID

# A deforming mesh with more instances jumps from frame to frame, since each needs a copy at every step.
MAX_BLENDED = 8
_STILL = (ZERO, ZERO)  # a velocity and an angular velocity


class Mover:
    """The colliders of one animated part of the scenery.

    Each is kept for as long as it can be, since a body that stands on one remembers it from step to step.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._part: SceneryPart | None = None
        self._colliders: dict[InstanceId, Collider] = {}
        self._glides: dict[Collider, ScrewMotion] = {}
        self._earlier: dict[Collider, ScrewMotion] = {}  # of the frame before, until a step is past it
        self._blend: tuple[Floats, Floats] | None = None  # the vertices, and how far they go in this frame
        self._extent: Spheres | None = None

    def begin(
        self, now: SceneryPart | None, then: SceneryPart | None, duration: float, near: Spheres | None = None
    ) -> None:
        """Starts a frame, in which the colliders go from `now` to `then` in `duration` seconds.

        Given `near`, the instances that keep out of those spheres stay where they were last put.
        """
        if now is then is self._part and not (self._glides or self._earlier or self._blend):
            return
        self._replace_colliders(now)
        self._leave_earlier()
        self._earlier = self._glides
        moving, glides, blend = self._glides, {}, None
        if now and then:
            moves = _moves(now, then, near)
            glides = {self._colliders[name]: ScrewMotion(a, b, duration) for name, a, b in moves}
            if now.surface.digest != then.surface.digest and _blendable(now, then):
                blend = now.surface.mesh.vertices, then.surface.mesh.vertices - now.surface.mesh.vertices
        deformed = self._blend or (self._part and now and self._part.surface.digest != now.surface.digest)
        self._part, self._glides, self._blend, self._extent = now, glides, blend, None
        if blend or deformed:
            rates = blend[1] / duration if blend else None
            for collider in self._colliders.values():
                collider.vertex_velocities = rates
        if now:
            self._settle(now, moving, bool(deformed and not blend), near)

    def reaches(self, near: Spheres) -> bool:
        """Whether any collider may be within the spheres, where it was last put."""
        if self._extent is None and self._part:
            self._extent = _extent(self._part, np.array([each.matrix for each in self._colliders.values()]))
        return bool(self._part and self._extent is not None and touching(self._extent, near).any())

    def pose(self, share: float, overhang: float) -> None:
        """Moves the colliders a share of the way through the frame.

        A body takes a collider's velocity for that of the whole step, of which the share `overhang` lay in
        the frame before. Otherwise a mover that stops dead would seem to have stood at its end all along.
        """
        for collider, glide in self._glides.items():
            collider.set_pose(*glide.at(share))
        if overhang > 0:
            self._blend_velocities(overhang)
        else:
            self._leave_earlier()
        if self._blend:
            vertices = self._blend[0] + share * self._blend[1]
            for collider in self._colliders.values():
                collider.set_vertices(vertices)

    def _blend_velocities(self, overhang: float) -> None:
        """Takes back that share of the change which each velocity made at the frame."""
        for collider in self._earlier | self._glides:
            earlier, glide = self._earlier.get(collider), self._glides.get(collider)
            before = earlier.at(1.0)[1:] if earlier else _STILL
            after = glide.at(0.0)[1:] if glide else _STILL
            now = (collider.velocity, collider.angular_velocity) if glide else _STILL
            changes = map(sub, before, after)
            collider.set_checked_velocity(
                *(add_scaled(own, change, overhang) for own, change in zip(now, changes, strict=True))
            )

    def _leave_earlier(self) -> None:
        for collider in self._earlier.keys() - self._glides.keys():
            collider.set_checked_velocity(*_STILL)
        self._earlier = {}

    def _replace_colliders(self, now: SceneryPart | None) -> None:
        """Removes the colliders that are gone or have other triangles now, and adds the new ones."""
        before = self._part
        lasting = set(now.ids) if before and now and _blendable(before, now) else set()
        for name in [name for name in self._colliders if name not in lasting]:
            del self._world.registry.animated[self._colliders[name]]
            self._world.remove(self._colliders.pop(name))
        if now is None:
            return
        if before and not _same_settings(before, now):
            for collider in self._colliders.values():
                collider.friction, collider.solid, collider.data = now.friction, now.solid, now.origin
        if rows := [row for row, name in enumerate(now.ids) if name not in self._colliders]:
            added = add_parts(self._world, [replace(now, matrices=now.matrices[rows])])
            self._colliders.update(zip((now.ids[row] for row in rows), added, strict=True))
            self._world.registry.animated.update(dict.fromkeys(added))

    def _settle(
        self, now: SceneryPart, were_moving: Container[Collider], reshape: bool, near: Spheres | None
    ) -> None:
        """Places the colliders that `pose` will not move in this frame.

        The others are left alone, because a body on one measures its travel from one pose to the next.
        """
        colliders = [self._colliders[name] for name in now.ids]
        matrices = np.array([collider.matrix for collider in colliders], np.float64)
        moved = (matrices != now.matrices).any(axis=(1, 2))
        if near is not None:
            moved &= _comes_near(now, matrices, now.matrices, near)
        for collider, matrix, has_moved in zip(colliders, now.matrices, moved.tolist(), strict=True):
            if (has_moved or collider in were_moving) and collider not in self._glides:
                collider.set_pose(matrix)
            if reshape and collider.mesh is not now.surface.mesh:
                collider.set_vertices(now.surface.mesh.vertices)


def as_rigid_motion(before: SceneryPart, now: SceneryPart) -> SceneryPart:
    """`now` with the mesh of `before`, if its vertices have only moved as one; or else `now` as it is.

    A platform that is carried by a bone, a shape key or a node then has a velocity like any other. The best
    rotation is Kabsch's: the orthogonal factor of the covariance of the two sets of points.
    """
    if before.surface.digest == now.surface.digest or not _same_triangles(before, now):
        return now
    old, new = before.surface.mesh.vertices, now.surface.mesh.vertices
    old_middle, new_middle = old.mean(axis=0), new.mean(axis=0)
    left, _, right = np.linalg.svd((new - new_middle).T @ (old - old_middle))
    motion = np.eye(4)
    motion[:3, :3] = turn = (left * (1, 1, np.sign(np.linalg.det(left @ right)))) @ right
    motion[:3, 3] = new_middle - turn @ old_middle
    if np.abs(old @ turn.T + motion[:3, 3] - new).max() > RIGID * np.abs(new).max():
        return now
    return replace(now, surface=before.surface, matrices=now.matrices @ motion)


def _same_triangles(one: SceneryPart, other: SceneryPart) -> bool:
    a, b = one.surface.mesh, other.surface.mesh
    return len(a.vertices) == len(b.vertices) and np.array_equal(a.triangles, b.triangles)


def _blendable(one: SceneryPart, other: SceneryPart) -> bool:
    if one.surface.digest == other.surface.digest:
        return True
    return len(other.ids) <= MAX_BLENDED and _same_triangles(one, other)


def _same_settings(one: SceneryPart, other: SceneryPart) -> bool:
    return one.solid == other.solid and (
        one.friction is other.friction or np.array_equal(one.friction, other.friction)
    )


def _extent(part: SceneryPart, matrices: Floats) -> Spheres:
    return placed(round_points(part.surface.mesh.vertices), matrices)


def _comes_near(part: SceneryPart, starts: Floats, ends: Floats, near: Spheres) -> NDArray[np.bool_]:
    """For each instance, whether it may enter the spheres on its way from one matrix to the other."""
    first, last = _extent(part, starts), _extent(part, ends)
    first[:, 3] = np.maximum(first[:, 3], last[:, 3]) + np.linalg.norm(last[:, :3] - first[:, :3], axis=1)
    return touching(first, near)


def _moves(
    now: SceneryPart, then: SceneryPart, near: Spheres | None
) -> list[tuple[InstanceId, Floats, Floats]]:
    """The instances in both parts that move, with both matrices. One that gets mirrored jumps instead."""
    rows = {name: row for row, name in enumerate(then.ids)}
    later = np.array([rows.get(name, -1) for name in now.ids])
    ends = then.matrices[later]
    moved = (later >= 0) & (ends != now.matrices).any(axis=(1, 2))
    moving = np.flatnonzero(moved if near is None else moved & _comes_near(now, now.matrices, ends, near))
    moving = moving[np.linalg.det(now.matrices[moving]) * np.linalg.det(ends[moving]) > 0]
    return [(now.ids[row], now.matrices[row], ends[row]) for row in moving.tolist()]
