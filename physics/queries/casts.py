"""The search for the first triangle that a ray or a moving shape meets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from math import inf, sqrt

from ..tolerances import PARALLEL, ROUNDING, TOUCH
from ..vectors import IDENTITY, Quat, Vec3
from .collider import Collider
from .frame import Frame, Meeting, foremost
from .hit import Hit
from .index import ColliderIndex, Excluded, triangles_along, triangles_in
from .shape import Shape, Triangle
from .tile import Batch
from .tree import Bounds, Path
from .triangle import EDGE, FACE, sweep_triangle

# A cast takes all triangles in the box round it, if its travel off its main axis is within this many metres
# and its whole travel within the second. Otherwise it follows its path, tile by tile.
SHORT_SIDEWAYS = 1.0
SHORT_TRAVEL = 8.0


class Cast(ABC):
    """Is offered triangles, and keeps those met no later than `within` after the first."""

    __slots__ = ("direction", "distance", "extent", "frame", "limit", "meetings", "motion", "within")

    frame: Frame
    direction: Vec3  # in world space
    motion: Vec3  # the same in the shape's frame
    extent: Vec3
    distance: float
    within: float
    limit: float  # nothing met after this travel matters any more
    meetings: list[Meeting]

    @abstractmethod
    def offer(self, batch: Batch) -> None: ...

    def bounds(self) -> Bounds | None:
        """The box round a short cast; None for a long one."""
        distance = self.distance
        if distance > SHORT_TRAVEL:
            return None
        (x, y, z), (dx, dy, dz), (u, v, w) = self.frame.origin, self.direction, self.extent
        dx, dy, dz = dx * distance / 2, dy * distance / 2, dz * distance / 2
        i, j, k = abs(dx), abs(dy), abs(dz)
        if distance > SHORT_SIDEWAYS and 2 * (i + j + k - max(i, j, k)) > SHORT_SIDEWAYS:
            return None
        x, y, z, u, v, w = x + dx, y + dy, z + dz, u + i, v + j, w + k
        return (x - u, y - v, z - w, x + u, y + v, z + w)

    def path(self) -> Path:
        return Path(self.frame.origin, self.direction, self.extent, self.limit)

    def colliders(self, index: ColliderIndex, exclude: Excluded) -> Iterable[Collider]:
        """Every collider that it could meet."""
        bounds = self.bounds()
        return index.colliders_in(bounds, exclude) if bounds else index.colliders_along(self.path(), exclude)

    def search(self, index: ColliderIndex, exclude: Excluded = (), only: Collider | None = None) -> None:
        bounds = self.bounds()
        if bounds is not None:
            self.offer(triangles_in([only] if only else index.colliders_in(bounds, exclude), bounds))
            return
        path = self.path()
        for batch in triangles_along([only] if only else index.colliders_along(path, exclude), path):
            self.offer(batch)
            path.length = self.limit

    def _keep(self, meeting: Meeting) -> None:
        self.meetings.append(meeting)
        limit = (meeting[0] if meeting[0] > 0.0 else 0.0) + self.within + ROUNDING
        if limit < self.limit:
            self.limit = limit

    def _hit(self, meeting: Meeting, colliders: Mapping[int, Collider]) -> Hit:
        travel = meeting[0]
        if travel <= 0.0:
            return self.frame.hit(meeting, self.motion, 0.0, abs(travel), colliders)
        return self.frame.hit(meeting, self.motion, min(travel, self.distance), 0.0, colliders)

    def first(self, colliders: Mapping[int, Collider]) -> Hit | None:
        return self._hit(foremost(self.meetings, self.motion), colliders) if self.meetings else None

    def each(self, colliders: Mapping[int, Collider]) -> list[Hit]:
        """All that were kept, nearest first, starting with the one that `first` gives."""
        kept = sorted(meeting for meeting in self.meetings if meeting[0] <= self.limit)
        if len(kept) > 1:
            first = foremost(kept, self.motion)
            kept.sort(key=lambda meeting: meeting is not first)
        return [self._hit(meeting, colliders) for meeting in kept]


class Ray(Cast):
    __slots__ = ()

    def __init__(self, origin: Vec3, direction: Vec3, distance: float) -> None:
        self.frame = Frame(origin, IDENTITY)
        self.direction = self.motion = direction
        self.extent = (TOUCH, TOUCH, TOUCH)
        self.distance, self.within, self.limit = distance, 0.0, distance + ROUNDING
        self.meetings = []

    def offer(self, batch: Batch) -> None:
        dx, dy, dz = self.direction
        for triangle, key in zip(self.frame.local(batch.rows).tolist(), batch.keys.tolist(), strict=True):
            ax, ay, az, _, _, _, _, _, _, nx, ny, nz = triangle
            closing, level = nx * dx + ny * dy + nz * dz, nx * ax + ny * ay + nz * az
            if abs(closing) <= PARALLEL:
                continue
            # A ray that starts on a face has no side, so the winding says whether it goes in or out.
            travel = level / closing
            if abs(level) <= ROUNDING:
                travel = max(travel, 0.0) if closing < 0.0 else -1.0
            if 0.0 <= travel <= self.limit:
                point = (travel * dx, travel * dy, travel * dz)
                inset = _inset(triangle, point)
                if inset >= -ROUNDING:
                    normal = (nx, ny, nz) if closing < 0.0 else (-nx, -ny, -nz)
                    self._keep((travel, point, normal, FACE if inset > ROUNDING else EDGE, key, triangle))


def _inset(triangle: Triangle, point: Vec3) -> float:
    """How far a point of the triangle's plane is inside it. Negative outside."""
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    px, py, pz = point
    least = inf
    for x, y, z, ex, ey, ez in (
        (ax - px, ay - py, az - pz, bx - ax, by - ay, bz - az),
        (bx - px, by - py, bz - pz, cx - bx, cy - by, cz - bz),
        (cx - px, cy - py, cz - pz, ax - cx, ay - cy, az - cz),
    ):
        square = ex * ex + ey * ey + ez * ez
        inset = (x * (ey * nz - ez * ny) + y * (ez * nx - ex * nz) + z * (ex * ny - ey * nx)) / sqrt(square)
        if inset < -ROUNDING:
            return inset
        if inset <= 0.0:
            # Measured to the edge itself, or the slack would draw a sliver's tip out into a long needle.
            share = min(max(-(x * ex + y * ey + z * ez) / square, 0.0), 1.0)
            inset = -sqrt((x + share * ex) ** 2 + (y + share * ey) ** 2 + (z + share * ez) ** 2)
            least = inset if least > 0.0 else max(least, inset)
        elif inset < least:
            least = inset
    return least


class Sweep(Cast):
    __slots__ = ("shape",)

    def __init__(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat,
        within: float = 0.0,
    ) -> None:
        self.shape = shape
        self.frame = frame = Frame(origin, rotation)
        self.direction, self.motion = direction, frame.local_direction(direction)
        self.extent = frame.extent(shape, 0.0)
        self.distance, self.within, self.limit = distance, within, distance + ROUNDING
        self.meetings = []

    def offer(self, batch: Batch) -> None:
        """No triangle is met before its plane is, so planes bound the search and order it."""
        if not len(batch.keys):
            return
        shape, motion = self.shape, self.motion
        dx, dy, dz = motion
        waiting = []
        for triangle, key in zip(self.frame.local(batch.rows).tolist(), batch.keys.tolist(), strict=True):
            ax, ay, az, _, _, _, _, _, _, nx, ny, nz = triangle
            closing, level = nx * dx + ny * dy + nz * dz, nx * ax + ny * ay + nz * az
            if closing < 0.0:
                closing, level = -closing, -level
            extent = shape.extent(nx, ny, nz)
            if level + extent <= TOUCH:
                continue
            gap = level - extent
            if closing > PARALLEL:
                waiting.append((gap / closing, key, triangle))
            elif gap < -TOUCH:
                waiting.append((-inf, key, triangle))
        waiting.sort()
        for earliest, key, triangle in waiting:
            if earliest > self.limit:
                break
            entry = sweep_triangle(shape, triangle, motion)
            if entry is not None and entry[0] <= self.limit:
                self._keep((*entry, key, triangle))
