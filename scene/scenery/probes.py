"""Probes and lone casters as queries on a world."""

from dataclasses import dataclass, replace
from math import inf

import bpy
from bpy.types import Collection, Object, Scene

from ...physics import vectors
from ...physics.collision import Box, Capsule, Cylinder, Hit, Shape, Sphere, World
from ...physics.collision.limits import MAX_COORDINATE
from ...physics.tolerances import TOUCH
from ...physics.vectors import DOWN, Quat, Vec3
from ..rig.assemble import attach
from ..rig.rigs import find_role

MARKER_SIZE = 0.15  # m
EXIT_REACH = (2.0, 8.0, 32.0)  # in sizes of a sunk shape: how far out a free place for it is looked for


@dataclass(frozen=True)
class Query:
    """A cast in world space and metres."""

    shape: Shape | None  # None for a ray
    origin: Vec3
    rotation: Quat
    direction: Vec3
    distance: float
    all_hits: bool = False
    is_wheel: bool = False  # A wheel that is sunk to its hub and beyond belongs on top, not underneath.

    def center_at(self, distance: float) -> Vec3:
        return vectors.add_scaled(self.origin, self.direction, distance)

    def hits(self, world: World) -> list[Hit]:
        """All that it starts in, or else what it meets first. With `all_hits`, each collider's first."""
        course = (self.origin, self.direction, self.distance)
        if self.shape is None:
            found = world.raycast_all(*course) if self.all_hits else [world.raycast(*course)]
        elif self.all_hits:
            found = world.sweep_all(self.shape, *course, self.rotation)
        else:
            found = world.overlap(self.shape, self.origin, self.rotation)
            found = found or [world.sweep(self.shape, *course, self.rotation)]
        return [self._freeing(world, hit) if hit.depth else hit for hit in found if hit]

    def _freeing(self, world: World, hit: Hit) -> Hit:
        """An overlap whose normal and depth free the shape of the collider, not just of one triangle."""
        back = vectors.scale(self.direction, -1.0)
        ways = (hit.normal, hit.face_normal, vectors.scale(hit.face_normal, -1.0), back)
        exits = [found for way in dict.fromkeys(ways) if (found := self._exit(world, hit, way))]

        def cost(found: Hit) -> float:
            sinking = max(vectors.dot(found.normal, self.direction), 0.0)
            return found.depth * (1 + self.is_wheel * sinking)

        return min(exits, key=cost, default=hit)

    def _exit(self, world: World, hit: Hit, way: Vec3) -> Hit | None:
        """How far the shape has to move along `way`, found by sweeping it back from a free place."""
        assert self.shape
        size = max(self.shape.extent(*axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        for offset in (hit.depth + TOUCH, *(reach * size for reach in EXIT_REACH)):
            place = vectors.add_scaled(self.origin, way, offset)
            for met in world.sweep_all(self.shape, place, vectors.scale(way, -1.0), offset, self.rotation):
                if met.collider is hit.collider and not met.depth:
                    return replace(met, distance=0.0, depth=offset - met.distance, normal=way)
        return None


def add_probe(collection: Collection, shape: str, unit: float) -> Object:
    """With its default sizes taken as metres, where a Blender unit is `unit` of them."""
    obj = attach(collection, "Probe", None, None)
    obj.empty_display_size = MARKER_SIZE / unit
    obj.wheelcaster.role = "PROBE"
    settings = obj.wheelcaster.probe
    settings.shape = shape
    for name in ("radius", "width", "height", "size", "distance"):
        setattr(settings, name, getattr(settings, name) / unit)
    return obj


def size_of(obj: Object) -> float:
    """How much an object's scale enlarges its shape, which keeps its proportions."""
    return max(map(abs, obj.matrix_world.to_scale()))


def probe_query(probe: Object, unit: float) -> Query | None:
    """None while the probe has no size or no place."""
    settings, size, pose = probe.wheelcaster.probe, size_of(probe) * unit, _pose(probe, unit)
    if pose is None:
        return None
    radius = settings.radius * size
    shapes: dict[str, Shape | None] = {
        "RAY": None,
        "SPHERE": Sphere(radius),
        "CAPSULE": Capsule(radius, max(settings.height * size, 2 * radius)),
        "CYLINDER": Cylinder(radius, settings.width * size),
        "BOX": Box(vectors.scale(settings.size, size)),
    }
    direction = vectors.rotate(pose[1], aim_of(probe))
    return Query(shapes[settings.shape], *pose, direction, settings.distance * size, settings.all_hits)


def aim_of(probe: Object) -> Vec3:
    """The unit direction in the probe's own axes: down, if none is set."""
    aim = tuple(probe.wheelcaster.probe.direction)
    return vectors.unit(aim) if 0 < vectors.length(aim) < inf else DOWN


def query_of(obj: Object, unit: float) -> Query | None:
    """What a probe or a caster casts. A vehicle's caster falls along its suspension, however far."""
    query = probe_query(obj, unit)
    if query is None or obj.wheelcaster.role != "WHEEL":
        return query
    settings, size, body = obj.wheelcaster, size_of(obj) * unit, find_role(obj.parent, "BODY")
    if carrier := body and _pose(body, unit):
        query = replace(query, direction=vectors.rotate(carrier[1], DOWN), distance=inf, all_hits=False)
    return replace(query, shape=Cylinder(settings.radius * size, settings.width * size), is_wheel=True)


def length_text(scene: Scene, metres: float) -> str:
    """In the scene's own system of units."""
    return bpy.utils.units.to_string(scene.unit_settings.system, "LENGTH", metres, precision=4)


def _pose(obj: Object, unit: float) -> tuple[Vec3, Quat] | None:
    location, rotation, scale = obj.matrix_world.decompose()
    origin = vectors.scale(location, unit)
    if not (vectors.length(origin) < MAX_COORDINATE and all(0 < abs(each) < inf for each in scale)):
        return None
    return origin, vectors.normalized(tuple(rotation))
