"""The character's shape, and the only place that asks the world about it. Positions are those of the feet."""

from collections.abc import Callable, Iterable, Sequence
from math import cos, sqrt, tan
from typing import NamedTuple

from ..arrays import Floats
from ..collision import Capsule, Collider, Hit, Sphere, World
from ..collision.broad_phase.bounds import grown
from ..collision.cache.body_cache import BodyCache
from ..collision.cache.layered_cache import LayeredCache
from ..snapshot import Stateful
from ..vectors import Vec3, add, add_scaled, dot, length, scale, sub
from .planes import Plane
from .spec import CharacterSpec
from .tolerances import (
    FLUSH,
    MAX_OCCLUDERS,
    NEGLIGIBLE,
    ON_FACE,
    PARALLEL,
    SKIN,
    SLOPE_SLACK,
    STEEPEST,
    TOUCH,
)

ColliderFilter = Callable[[Collider], bool]


class ContactPlane(NamedTuple):
    """A surface at or near the shape. It is kept as a plane, which stays valid when the shape moves."""

    hit: Hit
    normal: Vec3
    rest: Vec3  # The feet are here when the shape just touches the surface.
    is_floor: bool  # The surface is flat enough to stand on, and is under the lowest sphere.

    def plane(self, feet: Vec3) -> Plane:
        return self.normal, dot(self.normal, sub(self.rest, feet))

    def depth_at(self, feet: Vec3) -> float:
        return dot(self.normal, sub(self.rest, feet))

    @property
    def on_face(self) -> bool:
        return dot(self.normal, self.hit.face_normal) >= ON_FACE


class CastResult(NamedTuple):
    feet: Vec3  # The shape stops here.
    fraction: float  # It has made this share of the move.
    contact: ContactPlane | None


class CharacterPart(NamedTuple):
    """The capsule, or one sphere of the stack."""

    shape: Capsule | Sphere
    core: Capsule | Sphere  # Sweeps use this shape, which is thinner by the skin.
    lift: float  # m, from the feet to its centre
    cache: LayeredCache

    def center(self, feet: Vec3) -> Vec3:
        return (feet[0], feet[1], feet[2] + self.lift)


class CharacterShape(Stateful):
    def __init__(
        self, world: World, spec: CharacterSpec, height: float, rigs: Sequence[BodyCache] = ()
    ) -> None:
        """Its owner keeps `rigs` filled with the other bodies that are near."""
        self.world, self.rigs = world, rigs
        self.spec = spec
        self.radius = radius = float(spec.radius)
        self.height = 2 * radius if spec.spheres == 1 else float(height)
        slope_limit = min(spec.slope_limit + SLOPE_SLACK, STEEPEST)
        self.cos_slope_limit = cos(slope_limit)  # A walkable normal has at least this Z.
        self.tan_slope_limit = tan(slope_limit)
        if spec.spheres:
            spacing = (self.height - 2 * radius) / max(spec.spheres - 1, 1)
            self.parts = [
                CharacterPart(
                    Sphere(radius), Sphere(radius - SKIN), radius + index * spacing, LayeredCache(world, rigs)
                )
                for index in range(spec.spheres)
            ]
        else:
            core = Capsule(radius - SKIN, max(height - 2 * SKIN, 2 * (radius - SKIN)))
            self.parts = [CharacterPart(Capsule(radius, height), core, height / 2, LayeredCache(world, rigs))]
        # Each collider that moves in this step has the matrix here that it had at the last step.
        self.movers: dict[Collider, Floats] = {}
        self.raycast = self.parts[0].cache.raycast
        self._touching: list[ContactPlane] = []
        self._touching_feet: Vec3 | None = None
        self._touching_revision = -1

    def touching(self, feet: Vec3) -> list[ContactPlane]:
        """Lists what the shape touches or overlaps. The answer is kept until it or what is near changes."""
        if feet != self._touching_feet or self.changed_near(feet, self._touching_revision):
            self._touching_feet, self._touching = feet, self.contacts(feet, TOUCH)
        self._touching_revision = self.world.revision
        return self._touching

    def changed_near(self, feet: Vec3, revision: int) -> bool:
        """Whether the scenery round it may have changed since that revision of the world."""
        if revision == self.world.revision:
            return False
        return self.world.changed_in(grown((*feet, *feet), 2 * self.height), revision)

    def forget_touching(self) -> None:
        self._touching_feet = None

    def contacts(self, feet: Vec3, reach: float) -> list[ContactPlane]:
        return [
            self._contact(part, hit, add_scaled(feet, hit.normal, hit.depth))
            for part in self.parts
            for hit in _exposed(part.cache.contacts(part.shape, part.center(feet), reach=reach))
        ]

    def cast(self, feet: Vec3, move: Vec3, only: ColliderFilter | None = None) -> CastResult:
        """Sweeps along `move`, against the colliders that `only` accepts if it is given."""
        distance = length(move)
        if distance < NEGLIGIBLE:
            return CastResult(feet, 1.0, None)
        direction = scale(move, 1 / distance)
        reached, first = distance, None
        for part in self.parts:
            hit = self._sweep(part, feet, direction, distance, only)
            if hit and hit.distance <= reached:
                reached, first = hit.distance, (part, hit)
        if first is None:
            return CastResult(add(feet, move), 1.0, None)
        part, hit = first
        rest = add_scaled(add_scaled(feet, direction, reached), hit.normal, SKIN + hit.depth)
        # Back off to where the true shape touches. Going back by s past an edge opens a gap of up to
        # s² / 2r, so a grazing sweep backs off only so far that the edge is still touched.
        closing = max(-dot(direction, hit.normal), SKIN / sqrt(self.radius * TOUCH))
        reached = max(reached - SKIN / closing, 0.0)
        stop = add_scaled(feet, direction, reached)
        return CastResult(stop, reached / distance, self._contact(part, hit, rest))

    def _sweep(
        self, part: CharacterPart, feet: Vec3, direction: Vec3, distance: float, only: ColliderFilter | None
    ) -> Hit | None:
        center = part.center(feet)
        if only:
            hits = [
                hit
                for world in (self.world, *(rig.world for rig in self.rigs))
                for hit in world.sweep_all(part.core, center, direction, distance)
                if only(hit.collider)
            ]
        else:
            first = part.cache.sweep(part.core, center, direction, distance)
            if first is None or dot(first.normal, direction) < -PARALLEL:
                return first
            hits = part.cache.sweep_each(part.core, center, direction, distance, within=distance)
        # A shape that is squeezed may still move along or away from what it overlaps.
        return next((hit for hit in hits if hit.distance or dot(hit.normal, direction) < -PARALLEL), None)

    def _contact(self, part: CharacterPart, hit: Hit, rest: Vec3) -> ContactPlane:
        return ContactPlane(
            hit, hit.normal, rest, hit.normal[2] >= self.cos_slope_limit and part is self.parts[0]
        )


def _exposed(hits: Iterable[Hit]) -> list[Hit]:
    """Drops each hit that lies in or behind the plane of a deeper one, such as a flat floor's inner edges."""
    kept: list[Hit] = []
    for hit in hits:
        if all(dot(sub(hit.point, deeper.point), deeper.normal) > FLUSH for deeper in kept[:MAX_OCCLUDERS]):
            kept.append(hit)
    return kept
