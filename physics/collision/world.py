"""The colliders of a scene, and every query on them. Arguments are checked here and trusted inside."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from math import hypot, inf

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays, checks
from ..arrays import Floats
from ..checks import Numbers
from ..tolerances import TOUCH
from ..vectors import IDENTITY, ZERO, Quat, Vec3, length, sub, unit
from .batch import arguments
from .batch.batch import Casts
from .batch.ray_batch import RayBatch
from .batch.wheel_batch import WheelBatch
from .broad_phase.bounds import Bounds, around
from .broad_phase.proxy import UNMOVED
from .broad_phase.tile import Excluded, Rows, by_collider
from .collider import Collider, Registry
from .hit import Hit, Hits
from .limits import MAX_COORDINATE
from .mesh import TriangleMesh
from .narrow_phase.contacts import contacts, deepest
from .narrow_phase.frame import Frame
from .narrow_phase.triangle_hits import TriangleHit, foremost
from .queries.cast import Cast
from .queries.points import Closest, encloses, way_out
from .queries.ray import Ray
from .queries.sweep import Sweep
from .queries.wheel_sweep import sweep_of
from .shapes.cylinder import Cylinder
from .shapes.shape import Shape

Colliders = Iterable[Collider]


class World:
    """Triangles are solid from both sides. Every query leaves out the colliders in `exclude`."""

    def __init__(self, gravity: Numbers = (0.0, 0.0, -9.81)) -> None:
        self.gravity = checks.vector("gravity", gravity)
        self.registry = Registry()
        self._broad_phase, self._colliders = self.registry.broad_phase, self.registry.colliders

    @property
    def colliders(self) -> list[Collider]:
        """Lists the colliders in the order in which they were added."""
        return list(self._colliders.values())

    @property
    def moving(self) -> list[Collider]:
        """The colliders that their latest `set_pose` gave a velocity or an angular velocity."""
        return list(self.registry.moving)

    @property
    def revision(self) -> int:
        """Goes up whenever a collider is added, removed, moved or deformed."""
        return self._broad_phase.revision

    def changed_in(self, bounds: Bounds, revision: int) -> bool:
        """Whether anything may have changed since a `revision`, in a box (low x, y, z, high x, y, z)."""
        return revision != self._broad_phase.revision and bool(self._broad_phase.changes(bounds, revision))

    def add_mesh(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        name: str = "",
        friction: ArrayLike = 1.0,
        matrix: ArrayLike | None = None,
        solid: bool = False,
    ) -> Collider:
        """Adds a copy of (N, 3) vertices and (M, 3) indices. `friction` is one number, or M of them."""
        self._broad_phase.check_room(None, 1, len(triangles) if isinstance(triangles, Sized) else 0)
        return self.add(TriangleMesh(vertices, triangles), name, friction, matrix, solid)

    def add(
        self,
        mesh: TriangleMesh,
        name: str = "",
        friction: ArrayLike = 1.0,
        matrix: ArrayLike | None = None,
        solid: bool = False,
    ) -> Collider:
        """Adds a mesh without copying it, along with whatever has been worked out about it."""
        if not isinstance(mesh, TriangleMesh):
            raise ValueError(f"mesh must be a TriangleMesh, not {mesh!r}")
        self._broad_phase.check_room(mesh, 1)
        pose = UNMOVED if matrix is None else arrays.affine("matrix", matrix)
        frictions = arrays.frictions(friction, len(mesh.triangles))
        return self._add(mesh, [pose], name, frictions, bool(solid))[0]

    def add_instance(self, collider: Collider, matrix: ArrayLike) -> Collider:
        """Adds the collider's mesh again, with its settings. `matrix` takes the place of the collider's."""
        return self.add_instances(collider, arrays.affine("matrix", matrix)[None])[0]

    def add_instances(self, collider: Collider, matrices: ArrayLike) -> list[Collider]:
        """`add_instance` for each of (N, 4, 4) matrices."""
        if not isinstance(collider, Collider):
            raise ValueError(f"collider must be a Collider, not {collider!r}")
        mesh, name, friction, solid = collider.mesh, collider.name, collider.friction, collider.solid
        self._broad_phase.check_room(mesh, len(matrices) if isinstance(matrices, Sized) else 0)
        poses = arrays.affine("matrices", matrices, (-1, 4, 4))
        copies = self._add(mesh, poses, name, friction, solid)
        for copy in copies:
            copy.data = collider.data
        return copies

    def _add(
        self,
        mesh: TriangleMesh,
        poses: Sequence[Floats] | Floats,
        name: str,
        friction: float | Floats,
        solid: bool,
    ) -> list[Collider]:
        registry = self.registry
        proxies = self._broad_phase.add(mesh, poses, mesh.boxes_at(np.asarray(poses)), registry.serials + 1)
        added = {proxy.serial: Collider(registry, proxy, name, friction, solid) for proxy in proxies}
        registry.colliders.update(added)
        registry.serials += len(added)
        registry.solids += solid * len(added)
        return list(added.values())

    def remove(self, collider: Collider) -> None:
        if not isinstance(collider, Collider) or not self._holds(collider):
            raise ValueError(f"collider {collider!r} is not in this world")
        self._broad_phase.remove(collider.proxy)
        del self._colliders[collider.proxy.serial]
        self.registry.moving.pop(collider, None)
        self.registry.solids -= collider.solid

    def raycast(
        self, origin: Numbers, direction: Numbers, distance: float = inf, *, exclude: Colliders = ()
    ) -> Hit | None:
        """The first surface on a ray."""
        ray = Ray(*_course(origin, direction, distance))
        ray.search(self._broad_phase, self._excluded(exclude))
        return ray.first(self._colliders)

    def linecast(self, start: Numbers, end: Numbers, *, exclude: Colliders = ()) -> Hit | None:
        """The first surface from one point to another."""
        origin = _place("start", start)
        line = sub(_place("end", end), origin)
        if not any(line):
            raise ValueError("end must differ from start")
        return self.raycast(origin, unit(line), length(line), exclude=exclude)

    def sweep(
        self,
        shape: Shape,
        origin: Numbers,
        direction: Numbers,
        distance: float = inf,
        rotation: Numbers = IDENTITY,
        *,
        exclude: Colliders = (),
    ) -> Hit | None:
        """The first surface that stops a shape whose centre moves from `origin`."""
        sweep = sweep_of(_shape(shape), *_course(origin, direction, distance), _turn(rotation))
        return self._run(sweep, self._excluded(exclude))

    def _run(self, cast: Cast, exclude: Excluded) -> Hit | None:
        if self.registry.solids and isinstance(cast, Sweep):
            for hit in self._ways_out(cast.shape, cast.frame, exclude):
                return hit
        cast.search(self._broad_phase, exclude)
        return cast.first(self._colliders)

    def raycast_all(
        self, origin: Numbers, direction: Numbers, distance: float = inf, *, exclude: Colliders = ()
    ) -> list[Hit]:
        """Each collider's first hit, nearest first."""
        course = _course(origin, direction, distance)
        return self._each_collider(lambda: Ray(*course), self._excluded(exclude))

    def sweep_all(
        self,
        shape: Shape,
        origin: Numbers,
        direction: Numbers,
        distance: float = inf,
        rotation: Numbers = IDENTITY,
        *,
        exclude: Colliders = (),
    ) -> list[Hit]:
        """Each collider's first hit, nearest first."""
        arguments = (_shape(shape), *_course(origin, direction, distance), _turn(rotation))
        return self._each_collider(lambda: sweep_of(*arguments), self._excluded(exclude))

    def _each_collider(self, start: Callable[[], Cast], exclude: Excluded) -> list[Hit]:
        hits, broad_phase = [], self._broad_phase
        for proxy in broad_phase.proxies_along(start()):
            if proxy.serial in exclude:
                continue
            cast, collider = start(), self._colliders[proxy.serial]
            hit = way_out(broad_phase, cast.shape, cast.frame, collider) if isinstance(cast, Sweep) else None
            if hit is None:
                cast.search_in(broad_phase, broad_phase.own(proxy))
                hit = cast.first(self._colliders)
            if hit is not None:
                hits.append(hit)
        return sorted(hits, key=lambda hit: (hit.distance, -hit.depth, hit.collider.proxy.serial))

    def overlap(
        self, shape: Shape, center: Numbers, rotation: Numbers = IDENTITY, *, exclude: Colliders = ()
    ) -> list[Hit]:
        """Each overlapped collider's deepest contact, deepest first. A mere touch is no overlap."""
        frame, excluded = _placed(shape, center, rotation), self._excluded(exclude)
        hits = {hit.collider.proxy.serial: hit for hit in self._ways_out(shape, frame, excluded)}
        found: dict[int, list[TriangleHit]] = {}
        for rows in self._rows_near(shape, frame, {*excluded, *hits}):
            for serial, own in by_collider(rows).items():
                found.setdefault(serial, []).extend(deepest(shape, frame, own))
        for serial, overlaps in found.items():
            if overlaps:
                hit = foremost(overlaps, ZERO)
                hits[serial] = frame.hit(hit, ZERO, 0.0, -hit.distance, self._colliders)
        return sorted(hits.values(), key=lambda hit: (-hit.depth, hit.collider.proxy.serial))

    def intersects(
        self, shape: Shape, center: Numbers, rotation: Numbers = IDENTITY, *, exclude: Colliders = ()
    ) -> bool:
        """Whether `overlap` would find anything. Stops at the first triangle that it does."""
        frame, excluded = _placed(shape, center, rotation), self._excluded(exclude)
        near = self._rows_near(shape, frame, excluded)
        touched = any(any(contacts(shape, frame, rows, -TOUCH)) for rows in near)
        return touched or any(self._ways_out(shape, frame, excluded))

    def closest_point(self, point: Numbers, distance: float = inf, *, exclude: Colliders = ()) -> Hit | None:
        """The nearest surface within `distance`. The hit's normal points from there toward `point`."""
        search = Closest(_place("point", point), _distance(distance))
        search.search(self._broad_phase, self._excluded(exclude))
        return search.first(self._colliders)

    def raycast_many(
        self, origins: ArrayLike, directions: ArrayLike, distance: ArrayLike = inf, *, exclude: Colliders = ()
    ) -> Hits:
        """`raycast` from each of (N, 3) origins. One direction or distance serves for all."""
        courses, excluded = _courses(origins, directions, distance), self._excluded(exclude)
        hits = Hits(len(courses.origins))
        for row in RayBatch.fill(hits, self.registry, courses, excluded):
            hits.put(row, self._run(Ray(*courses.row(row)), excluded))
        return hits

    def sweep_many(
        self,
        shape: Shape | Sequence[Shape],
        origins: ArrayLike,
        directions: ArrayLike,
        distance: ArrayLike = inf,
        rotations: ArrayLike = IDENTITY,
        *,
        exclude: Colliders = (),
    ) -> Hits:
        """`sweep` from each of (N, 3) origins. One shape, direction, distance or rotation serves for all."""
        courses, excluded = _courses(origins, directions, distance), self._excluded(exclude)
        hits = Hits(len(courses.origins))
        shapes, turns = _shapes(shape, len(hits)), arguments.units("rotations", rotations, len(hits), 4)
        left: Iterable[int] = range(len(hits))
        if set(map(type, shapes)) == {Cylinder}:
            left = WheelBatch.fill(hits, self.registry, courses, excluded, shapes, turns)
        for row in left:
            sweep = sweep_of(shapes[row], *courses.row(row), tuple(turns[row].tolist()))
            hits.put(row, self._run(sweep, excluded))
        return hits

    def closest_points(
        self, points: ArrayLike, distance: ArrayLike = inf, *, exclude: Colliders = ()
    ) -> Hits:
        """`closest_point` for each of (N, 3) points. One distance serves for all."""
        places = arguments.places("points", points)
        distances = arguments.distances(distance, len(places))
        hits, excluded = Hits(len(places)), self._excluded(exclude)
        for row in range(len(hits)):
            search = Closest(tuple(places[row].tolist()), float(distances[row]))
            search.search(self._broad_phase, excluded)
            hits.put(row, search.first(self._colliders))
        return hits

    def contains(
        self, point: Numbers, *, solid_only: bool = False, exclude: Colliders = ()
    ) -> list[Collider]:
        """The closed meshes round a point."""
        place, excluded = _place("point", point), self._excluded(exclude)
        near = self._at(place, excluded, solid_only)
        return [collider for collider in near if encloses(self._broad_phase, collider, place)]

    def _at(self, point: Vec3, exclude: Excluded, solid_only: bool) -> list[Collider]:
        """The colliders whose bounds hold a point, oldest first."""
        if solid_only and not self.registry.solids:
            return []
        proxies = self._broad_phase.proxies_in((*point, *point))
        near = (self._colliders[proxy.serial] for proxy in proxies if proxy.serial not in exclude)
        return [collider for collider in near if collider.solid or not solid_only]

    def _ways_out(self, shape: Shape, frame: Frame, exclude: Excluded) -> Iterator[Hit]:
        for collider in self._at(frame.origin, exclude, solid_only=True):
            if hit := way_out(self._broad_phase, shape, frame, collider):
                yield hit

    def _rows_near(self, shape: Shape, frame: Frame, exclude: Excluded) -> Iterator[Rows]:
        """The triangles that a shape may touch, a tile at a time."""
        bounds = around(frame.origin, frame.extent(shape, 0.0))
        for tile in self._broad_phase.tiles_in(bounds):
            yield tile.take(tile.near(frame.origin, shape.bounding_radius), exclude, bounds)

    def _holds(self, collider: Collider) -> bool:
        return self._colliders.get(collider.proxy.serial) is collider

    def _excluded(self, exclude: Colliders) -> Excluded:
        if type(exclude) is tuple and not exclude:
            return ()
        if isinstance(exclude, Iterable):
            colliders = list(exclude)
            if all(isinstance(collider, Collider) for collider in colliders):
                return {collider.proxy.serial for collider in colliders if self._holds(collider)}
        raise ValueError(f"exclude must be a collection of colliders, not {exclude!r}")


def _place(name: str, values: Numbers) -> Vec3:
    place = checks.vector(name, values)
    if hypot(*place) > MAX_COORDINATE:
        raise ValueError(f"{name} must be within {MAX_COORDINATE:g} m of the world's origin, not {values!r}")
    return place


def _distance(distance: float) -> float:
    return inf if distance == inf else checks.number("distance", distance, 0.0)


def _course(origin: Numbers, direction: Numbers, distance: float) -> tuple[Vec3, Vec3, float]:
    if type(origin) is type(direction) is tuple and len(origin) == len(direction) == 3:
        # Plain floats are checked in one go. Any other arguments are converted and checked one by one.
        (x, y, z), (u, v, w) = origin, direction
        plain = type(x) is type(y) is type(z) is type(u) is type(v) is type(w) is type(distance) is float
        if (
            plain
            and hypot(x, y, z) <= MAX_COORDINATE
            and 0.0 < (size := hypot(u, v, w)) < inf
            and distance >= 0
        ):
            return origin, (u / size, v / size, w / size), distance
    return _place("origin", origin), checks.direction("direction", direction), _distance(distance)


def _courses(origins: ArrayLike, directions: ArrayLike, distance: ArrayLike) -> Casts:
    starts = arguments.places("origins", origins)
    ways = arguments.units("directions", directions, len(starts), 3)
    return Casts(starts, ways, arguments.distances(distance, len(starts)))


def _turn(rotation: Numbers) -> Quat:
    return IDENTITY if rotation is IDENTITY else checks.rotation("rotation", rotation)


def _shape(shape: Shape) -> Shape:
    if not isinstance(shape, Shape):
        raise ValueError(f"shape must be a Sphere, Capsule, Cylinder or Box, not {shape!r}")
    return shape


def _shapes(shape: Shape | Sequence[Shape], count: int) -> Sequence[Shape]:
    if not isinstance(shape, list | tuple):
        return [_shape(shape)] * count  # type: ignore[arg-type]
    if len(shape) != count:
        raise ValueError(f"shape must be one shape or {count} of them, not {len(shape)}")
    for each in {type(each): each for each in shape}.values():
        _shape(each)
    return shape


def _placed(shape: Shape, center: Numbers, rotation: Numbers) -> Frame:
    _shape(shape)
    return Frame.turned(_place("center", center), _turn(rotation))
