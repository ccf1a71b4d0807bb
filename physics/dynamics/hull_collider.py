"""Keeps the body's hull out of the scenery. Arrays are in the body's frame, about its centre of mass."""

from math import dist, hypot, sqrt
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..collision import Collider, World
from ..collision.broad_phase.bounds import Bounds, around, grown, meet
from ..collision.broad_phase.tile import keys_of, without
from ..collision.cache.triangle_cache import TriangleCache
from ..collision.narrow_phase.sat import clearances, contact_normals, contact_points, spread
from ..collision.shapes.convex_hull import ConvexHull
from ..collision.shapes.decomposition import PartPoints
from ..collision.shapes.surface import BodySurface, piece_hulls
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vectors import ZERO, Quat, Vec3, add, add_scaled, axes, dot, from_rotation_vector, length, scale, sub
from .contact import ContactConstraint, warm_start_from
from .rigid_body import RigidBody
from .tolerances import MAX_SLOP, MAX_WARM_START, REACH, SLOP

LOOKAHEAD = 10  # steps of straight travel that one look at the scenery covers
FAR_LOOKAHEAD = 30  # steps that it covers after one that found open ground
OPEN_GROUND = 128  # triangles at most, all well under the hull
HORIZON = 0.5  # wheel radii round the hull that such a look covers
PATIENCE = 5  # steps to wait before looking ahead again, after the way was not clear
CRUSH = 3.0  # reaches by which a mover must enter the hull to count as crushing it
MAX_TRIANGLES, MAX_CONTACTS = 24, 12


class Nearby(NamedTuple):
    corners: Floats  # (N, 3, 3) at the start of the step
    normals: Floats  # (N, 3)
    keys: Integers  # (N,)
    motion: Floats | None  # (N, 3, 3) of the corners during the step, if any move


class HullTouches(NamedTuple):
    triangles: Integers  # of those that are `Nearby`
    points: Floats  # on the body
    normals: Floats
    gaps: Floats  # at the end of the step


class Corridor(NamedTuple):
    """A straight path along which the hull stays `clearance` away from everything."""

    start: Vec3
    path: Vec3
    rotation: Quat
    clearance: float
    region: Bounds  # The corridor no longer holds once scenery changes in this box.


class HullCollider(Stateful):
    def __init__(
        self,
        world: World,
        body: RigidBody,
        points: PartPoints,
        origin: Vec3,
        friction: float,
        wheel_radius: float,
        surface: BodySurface | None,
    ) -> None:
        """`origin` is the centre of mass, in the frame of the `points` and of the model's `surface`."""
        self._world, self._body, self._near = world, body, TriangleCache(world)
        self._friction = friction
        self._hull = ConvexHull.of(np.subtract(points, origin))
        self._surface, self._origin = surface, origin
        self.radius = float(np.linalg.norm(self._hull.corners, axis=1).max())
        self.thickness = float(np.ptp(self._hull.corners, axis=0).min())
        self.reach, self._horizon = REACH * wheel_radius, HORIZON * wheel_radius
        self.slop = min(SLOP * wheel_radius, MAX_SLOP)
        self._max_warm_start = MAX_WARM_START * body.mass * length(world.gravity)
        self.crushers: list[Collider] = []  # movers that it lets through until they are clear of it
        self.restart()

    def restart(self) -> None:
        self._corridor = Corridor(ZERO, ZERO, self._body.rotation, 0.0, (*ZERO, *ZERO))
        self._revision = -1  # of the world, when the corridor was last known to hold
        self._wait, self._lookahead = 0, LOOKAHEAD
        self.crushers.clear()
        self._earlier: list[ContactConstraint] = []
        self._ignored: Integers = np.empty(0, np.intp)

    def is_embedded(self) -> bool:
        return bool(len(self._embedded()))

    def ignore_embedded(self) -> None:
        """Ignores the triangles that are deep in the hull until it leaves them, so it does not jump out."""
        self._ignored = self._embedded()

    def _pieces(self) -> list[ConvexHull]:
        pieces = piece_hulls(self._surface, self._origin) if self._surface else []
        return pieces if len(pieces) > 1 else []

    def _embedded(self) -> Integers:
        near, _ = self._gather(self._hull.corners, 0.0, 0.0, 0.0)
        keys = self._embedded_in(self._hull, near)
        if len(keys) and (pieces := self._pieces()):
            return np.unique(np.concatenate([self._embedded_in(piece, near) for piece in pieces]))
        return keys

    def _embedded_in(self, hull: ConvexHull, near: Nearby) -> Integers:
        keys: list[Integers] = [np.empty(0, np.intp)]
        deep = (clearances(hull, hull.corners, near.corners, near.normals) < -self._horizon / 2).nonzero()[0]
        for start in range(0, len(deep), MAX_TRIANGLES):
            part = deep[start : start + MAX_TRIANGLES]
            corners = near.corners[part]
            normals = contact_normals(hull, hull.corners, corners, corners, near.normals[part], self.reach)
            keys.append(near.keys[part][contact_points(hull, corners, normals, -self._horizon / 2)[0]])
        return np.unique(np.concatenate(keys))

    def is_clear(self, dt: float, time_left: float) -> bool:
        """Whether the hull surely touches nothing in this step. Mostly a few multiplications."""
        if self.crushers:
            region = around(self._body.center, (self.radius,) * 3)
            self.crushers[:] = [mover for mover in self.crushers if meet(mover.proxy.bounds, region)]
        if not self._in_corridor(dt):
            self._wait -= 1
            if self._wait >= 0:
                return False
            was_far = self._lookahead > LOOKAHEAD
            self._look_ahead(dt, time_left)
            if was_far and not self._in_corridor(dt):
                self._look_ahead(dt, time_left)
            if not self._in_corridor(dt):
                self._wait = PATIENCE
                return False
        self._earlier = []
        return True

    def _in_corridor(self, dt: float) -> bool:
        body, (start, path, (w, x, y, z), clearance, region) = self._body, self._corridor
        if self._world.changed_in(region, self._revision):
            return False
        self._revision = self._world.revision
        offset = sub(add_scaled(body.center, body.velocity, dt), start)
        share = min(max(dot(offset, path) / (dot(path, path) + TINY), 0.0), 1.0)
        q = body.rotation
        cosine = w * q[0] + x * q[1] + y * q[2] + z * q[3]
        turn = 2 * sqrt(max(1 - cosine * cosine, 0.0)) + hypot(body.wx, body.wy, body.wz) * dt
        return dist(offset, scale(path, share)) + turn * self.radius < clearance

    def _look_ahead(self, dt: float, time_left: float) -> None:
        body, corners = self._body, self._hull.corners
        path = scale((body.vx, body.vy, body.vz), self._lookahead * dt)
        swept = np.concatenate([corners, corners + path])
        rows, drops, has_movers = self._rows_near(swept, self._horizon, time_left + dt)
        # On open road, the drop from the hull's floor to the ground is clearance enough.
        clearance = self._horizon
        if not has_movers:
            clearance = max(float(drops.min(initial=clearance)), clearance / 2)
        close = rows.compress(drops < clearance, 0)
        self._lookahead = LOOKAHEAD if len(close) or len(rows) > OPEN_GROUND else FAR_LOOKAHEAD
        if len(close):
            near, gaps = self._measured(close, swept, has_movers, dt, time_left)
            clearance = float(gaps.min(initial=clearance)) if near.motion is None else 0.0
        size = self.radius + self._horizon + length(path)
        region = around(body.center, (size, size, size))
        self._corridor = Corridor(
            body.center, body.to_world(path), body.rotation, clearance - self.reach, region
        )
        self._revision = self._world.revision

    def _gather(self, moved: Floats, reach: float, dt: float, time_left: float) -> tuple[Nearby, Floats]:
        """The triangles that may be within `reach` of the hull on its way to `moved`, with clearances."""
        swept = np.concatenate([self._hull.corners, moved])
        rows, drops, has_movers = self._rows_near(swept, reach, time_left + dt)
        return self._measured(rows.compress(drops < reach, 0), swept, has_movers, dt, time_left)

    def _rows_near(self, swept: Floats, reach: float, seconds: float) -> tuple[Floats, Floats, bool]:
        """The triangles round some points, how far each is under the lowest, and whether a mover is near."""
        body, up = self._body, np.array(self._body.axes[2])
        placed = np.array(body.axes).T @ swept.T
        low, high = add(placed.min(1).tolist(), body.center), add(placed.max(1).tolist(), body.center)
        floor, swing = float(swept[:, 2].min()) + dot(body.center, body.axes[2]), 0.0
        if sweeps := self._mover_sweeps(grown((*low, *high), reach), seconds):
            # A mover that passes through the hull in that time now stands as much farther on.
            travels = np.array([ZERO, *(travel for travel, _ in sweeps)])
            low, high = add(low, travels.min(0).tolist()), add(high, travels.max(0).tolist())
            swing = max(swing for _, swing in sweeps)
            floor += float((travels @ up).min()) - swing
        rows = self._near.batch(grown((*low, *high), reach + swing))
        if len(self._ignored):
            keys = keys_of(rows)
            self._ignored = self._ignored[np.isin(self._ignored, keys)]
            rows = rows[~np.isin(keys, self._ignored)]
        rows = without(rows, [crusher.proxy.serial for crusher in self.crushers])
        tops = np.maximum(np.maximum(rows[:, :3] @ up, rows[:, 3:6] @ up), rows[:, 6:9] @ up)
        return rows, floor - tops, bool(sweeps)

    def _measured(
        self, rows: Floats, swept: Floats, has_movers: bool, dt: float, time_left: float
    ) -> tuple[Nearby, Floats]:
        """Those triangles in the body's frame, and their clearances from the hull's `swept` corners."""
        body, frame, keys = self._body, np.array(self._body.axes), keys_of(rows)
        corners = rows[:, :9].reshape(-1, 3, 3)
        velocities = self._velocities(corners, keys) if has_movers else None
        reached = corners = ((corners - body.center).reshape(-1, 3) @ frame.T).reshape(-1, 3, 3)
        motion = None
        if velocities is not None:
            velocities = velocities @ frame.T
            corners, motion = corners - velocities * (time_left + dt), velocities * dt
            reached = np.concatenate([corners, corners + motion], axis=1)
        near = Nearby(corners, rows[:, 9:12] @ frame.T, keys, motion)
        return near, clearances(self._hull, swept, reached, near.normals) if len(keys) else np.empty(0)

    def _mover_sweeps(self, bounds: Bounds, seconds: float) -> list[tuple[Vec3, float]]:
        """For each mover that lately came through a box: how far, and how much its turning may add."""
        sweeps = []
        for mover in self._world.moving:
            travel = scale(mover.velocity_at(self._body.center), seconds)
            swing = min(length(mover.angular_velocity) * seconds, 1.0) * (self.radius + length(travel))
            if meet(mover.proxy.bounds, grown(bounds, length(travel) + swing)):
                sweeps.append((travel, swing))
        return sweeps

    def yield_to_crushers(self, contacts: list[ContactConstraint], bottomed: bool, dt: float) -> bool:
        """Lets through each mover that squeezes it against something else, since still scenery must hold.

        `bottomed` says that a spring is on its stop. Returns whether there was any such mover.
        """

        def is_opposed(push: ContactConstraint) -> bool:
            others = (each for each in contacts if each.load and each.collider is not push.collider)
            return (bottomed and push.normal[2] < 0) or any(
                each.body is not self._body or dot(each.normal, push.normal) < 0
                for each in others
                if self._body in each.body.bodies
            )

        crushers = {
            contact.collider
            for contact in contacts
            if contact.body is self._body and contact.depth_after(dt) > CRUSH * self.reach
            if contact.collider and contact.collider in self._world.moving and is_opposed(contact)
        }
        for contact in contacts:
            if contact.body is self._body and contact.collider in crushers:
                contact.max_load = 0.0
        self.crushers += [mover for mover in self._world.moving if mover in crushers]
        return bool(crushers)

    def _velocities(self, corners: Floats, keys: Integers) -> Floats | None:
        owners = [self._near.owner(key)[0] for key in keys.tolist()]
        velocities = None
        for collider in dict.fromkeys(owners):
            if collider.velocity != ZERO or collider.angular_velocity != ZERO:
                own = np.array([owner is collider for owner in owners])
                velocities = np.zeros_like(corners) if velocities is None else velocities
                arms = corners[own] - collider.matrix[:3, 3]
                velocities[own] = np.cross(collider.angular_velocity, arms) + collider.velocity
        return velocities

    def contacts(self, dt: float, time_left: float) -> list[ContactConstraint]:
        """What the hull would meet at the body's velocity. Scenery is posed `time_left` seconds ahead."""
        body, hull, reach = self._body, self._hull, self.reach
        travel = np.array((body.vx, body.vy, body.vz)) * dt
        turn = np.array(axes(from_rotation_vector((body.wx * dt, body.wy * dt, body.wz * dt))))
        near, gaps = self._gather(hull.corners @ turn + travel, reach, dt, time_left)
        found = self._touches(hull, near, gaps, turn, travel)
        if found and self._may_be_hollow(found, travel) and (pieces := self._pieces()):
            reached = near.corners
            if near.motion is not None:
                reached = np.concatenate([reached, reached + near.motion], axis=1)
            each: list[HullTouches] = []
            for piece in pieces:
                swept = np.concatenate([piece.corners, piece.corners @ turn + travel])
                gaps = clearances(piece, swept, reached, near.normals)
                each += filter(None, [self._touches(piece, near, gaps, turn, travel)])
            found = HullTouches(*map(np.concatenate, zip(*each, strict=True))) if each else None
        if not found:
            return []
        triangles, points, normals, gaps = found
        return [
            self._contact(int(near.keys[triangles[i]]), points[i], normals[i], float(gaps[i]), dt)
            for i in spread(
                np.concatenate([points, normals * self.radius], axis=1), gaps, MAX_CONTACTS, reach
            )
        ]

    def _may_be_hollow(self, found: HullTouches, travel: Floats) -> bool:
        """The hull's corners are the model's own, so the hull alone settles what has only reached those."""
        if not self._surface:
            return False
        apart = np.abs(found.points[:, None] - self._hull.corners).max(axis=2).min(axis=1)
        return bool(apart.max() > self.reach or (found.gaps - found.normals @ travel).min() < -self.reach)

    def _touches(
        self, hull: ConvexHull, near: Nearby, gaps: Floats, turn: Floats, travel: Floats
    ) -> HullTouches | None:
        chosen, reach = (gaps < self.reach).nonzero()[0], self.reach
        if not len(chosen):
            return None
        if len(chosen) > MAX_TRIANGLES:
            places = np.concatenate(
                [near.corners[chosen].mean(axis=1), near.normals[chosen] * self.radius], axis=1
            )
            chosen = chosen[spread(places, gaps[chosen], MAX_TRIANGLES, 0.0)]
        before = near.corners[chosen]
        after = before if near.motion is None else before + near.motion[chosen]
        normals = contact_normals(
            hull, hull.corners @ turn + travel, before, after, near.normals[chosen], reach
        )
        owners, points, gaps = contact_points(hull, (after - travel) @ turn.T, normals @ turn.T, reach)
        return HullTouches(chosen[owners], points, normals[owners], gaps) if len(owners) else None

    def _contact(
        self, key: int, point: Floats, normal: Floats, final_gap: float, dt: float
    ) -> ContactConstraint:
        body, (collider, triangle) = self._body, self._near.owner(key)
        arm, direction = tuple(point.tolist()), tuple(normal.tolist())
        surface = body.surface_velocity(collider, triangle, arm, dt)
        gap = final_gap - dot(sub(body.velocity_at(arm), surface), direction) * dt
        contact = ContactConstraint(
            body, arm, direction, gap, self._friction * collider.friction_at(triangle), surface
        )
        contact.collider, contact.slop = collider, self.slop
        contact.reach = contact.max_correction = self.reach
        return contact

    def warm_start(self, contacts: list[ContactConstraint], dt: float) -> None:
        """Starts each contact from the force that it had in the last step."""
        warm_start_from(self._earlier, contacts, self._max_warm_start, dt)
        self._earlier = contacts
