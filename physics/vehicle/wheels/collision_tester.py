"""Finds the ground under one wheel, and the walls in its way."""

from collections.abc import Collection, Sequence

from ...collision import Collider, Cylinder, Hit, Sphere, World
from ...collision.cache.layered_cache import LayeredCache
from ...collision.cache.protocol import CollisionCache
from ...dynamics.tolerances import MAX_SLOP, REACH, SAME_SURFACE, SLOP
from ...snapshot import Stateful
from ...vectors import Quat, Vec3, add_scaled, dot, length, scale, sub
from ..base_spec import WheelSpec
from ..tolerances import SAME_DIRECTION

# Cosine between a contact normal and the suspension. Steeper contacts cannot lift the wheel: they are walls.
STEEPEST = 0.2
# The cast starts this many radii above the hub. It is less than STEEPEST, so no wall's top is taken for road.
HEADROOM = 0.15

Rise = tuple[float, Hit]  # how far up the wheel must move to just touch, and what it touches there
Gap = tuple[float, Hit]  # the distance along the hit's normal, below 0 for an overlap


class WheelCollisionTester(Stateful):
    """Casts are made along the suspension, about a hub that is where the wheel is expected to be."""

    def __init__(self, world: World, spec: WheelSpec, kind: str, ignored: Collection[Collider]) -> None:
        self.others: list[CollisionCache] = []  # of the bodies that are within the wheel's reach
        self.slop = min(SLOP * spec.radius, MAX_SLOP)
        self._near, self._ignored = LayeredCache(world, self.others, ignored, self.slop / 2), ignored
        self._radius = spec.radius
        self._shape: Cylinder | Sphere = Sphere(spec.radius)
        if kind == "CYLINDER":
            self._shape = Cylinder(spec.radius, spec.width)
        self._is_ray = kind == "RAY"

    def set_width(self, width: float) -> None:
        """From now on it casts a cylinder of this width."""
        self._shape = Cylinder(self._radius, width)

    def _ray(self, hub: Vec3, up: Vec3, above: float, below: float) -> Rise | None:
        """The first thing under the middle of a wheel that comes down from `above` the hub to `below` it."""
        hit = self._near.raycast(add_scaled(hub, up, above), scale(up, -1), above + below + self._radius)
        return None if hit is None else (above + self._radius - hit.distance, hit)

    def road(self, hub: Vec3, rotation: Quat, up: Vec3, below: float, wedged: bool) -> list[Rise] | None:
        """Lists the road, highest first. It gives None if the wheel starts overlapped, or meets a wall.

        With `wedged`, surfaces just under the first are listed too.
        """
        above, (x, y, z) = HEADROOM * self._radius, up
        if self._is_ray:
            found = self._ray(hub, up, above, below)
            return [found] if found and dot(found[1].normal, up) >= STEEPEST else []
        origin, down = (hub[0] + x * above, hub[1] + y * above, hub[2] + z * above), (-x, -y, -z)
        if type(self._shape) is Cylinder and not (self.others or self._ignored):
            hit = self._near.scenery.land(self._shape, origin, down, above + below, rotation)
            if hit is not None:
                return [(above - hit.distance, hit)]
        if wedged:
            within = REACH * self._radius
            hits = self._near.sweep_each(self._shape, origin, down, above + below, rotation, within)
            hit = hits[0] if hits else None
        else:
            hit = self._near.sweep(self._shape, origin, down, above + below, rotation)
        if hit is None:
            return []
        if not hit.distance or dot(hit.normal, up) < STEEPEST:
            return None
        return (
            [(above - each.distance, each) for each in self._exposed(hits)]
            if wedged
            else [(above - hit.distance, hit)]
        )

    def road_among_walls(self, hub: Vec3, rotation: Quat, up: Vec3, below: float) -> list[Rise]:
        """The road, highest first, past whatever is beside or above the wheel.

        It is cast from just high enough to free it of what it has sunk into, so it never hops onto a ledge.
        """
        reach = REACH * self._radius
        if self._is_ray:
            found = self._ray(hub, up, self._radius, below)
            return [found] if found else []
        above, walls = 0.0, []
        for hit in self._exposed(self._near.contacts(self._shape, hub, rotation, reach)):
            lift = dot(hit.normal, up)
            if lift < STEEPEST and hit.depth < reach:
                walls.append(hit)
            else:
                above = max(above, 2 * hit.depth / max(lift, STEEPEST))
        above = min(above + reach, self._radius)
        origin, distance = add_scaled(hub, up, above), above + below
        hits = self._near.sweep_each(self._shape, origin, scale(up, -1), distance, rotation, distance)
        hits = [hit for hit in hits if not hit.distance or dot(sub(hit.point, hub), up) < 0]
        return [(above - hit.distance, hit) for hit in self._exposed(hits, walls) if hit.distance]

    def walls_crossed(self, start: Vec3, hub: Vec3, rotation: Quat, up: Vec3) -> list[Gap]:
        """The walls that the wheel ran into on its way from `start`, and how far past them it went."""
        motion = sub(hub, start)
        distance = length(motion)
        if distance < self.slop:
            return []
        way = scale(motion, 1 / distance)
        hits = self._exposed(self._near.sweep_each(self._shape, start, way, distance, rotation, distance))
        walls = (hit for hit in hits if dot(hit.normal, up) < STEEPEST)
        return [((distance - hit.distance) * dot(way, hit.normal) - hit.depth, hit) for hit in walls]

    def walls(self, hub: Vec3, rotation: Quat, road: list[Hit]) -> list[Gap]:
        """Lists what the wheel touches besides `road`, each with its gap."""
        hits = self._near.contacts(self._shape, hub, rotation, REACH * self._radius)
        return [(-hit.depth, hit) for hit in self._exposed(hits, road)]

    def _exposed(self, hits: list[Hit], known: Sequence[Hit] = ()) -> list[Hit]:
        """Leaves out hits on or behind the plane of an earlier one: the inner edges of the same surface."""
        kept = list(known)
        count = len(kept)
        for hit in sorted(hits, key=lambda hit: (hit.distance if hit.depth >= 0 else 0.0, -hit.depth)):
            if not any(self._hides(other, hit) for other in kept):
                kept.append(hit)
        return kept[count:]

    def _hides(self, front: Hit, hit: Hit) -> bool:
        if dot(hit.normal, front.normal) > SAME_SURFACE:
            return True
        if dot(sub(hit.point, front.point), front.normal) > self.slop:
            return False
        if dot(hit.normal, hit.face_normal) < SAME_DIRECTION:
            return True
        # A wall may be touched at its very foot. Unlike the side of a tile in the floor, it rises from there.
        mesh, matrix = hit.collider.mesh, hit.collider.matrix
        corners = mesh.vertices[mesh.triangles[hit.triangle]] @ matrix[:3, :3].T + matrix[:3, 3]
        return bool(((corners - front.point) @ front.normal).max() <= self.slop)
