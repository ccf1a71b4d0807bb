"""Axis-aligned boxes, still and moving."""

from math import hypot

from ...vectors import Vec3

Bounds = tuple[float, float, float, float, float, float]  # low x, y, z, then high x, y, z

MISSED = (1.0, 0.0)


class SweptBox:
    """A box of half-size `extent` that moves from `origin` along a unit `direction`, as far as `limit`."""

    __slots__ = ("direction", "extent", "limit", "origin")

    def __init__(self, origin: Vec3, direction: Vec3, extent: Vec3, limit: float) -> None:
        self.origin, self.direction, self.extent, self.limit = origin, direction, extent, limit

    def span(self, bounds: Bounds) -> tuple[float, float]:
        """The travels at which it enters and leaves a box. If it misses, the first is the greater."""
        (x, y, z), (dx, dy, dz), (u, v, w) = self.origin, self.direction, self.extent
        x0, y0, z0, x1, y1, z1 = bounds
        first, last = 0.0, self.limit
        # The three axes are spelled out, because every query comes through here.
        x0, y0, z0, x1, y1, z1 = x0 - u - x, y0 - v - y, z0 - w - z, x1 + u - x, y1 + v - y, z1 + w - z
        if dx:
            low, high = (x0 / dx, x1 / dx) if dx > 0.0 else (x1 / dx, x0 / dx)
            first, last = low if low > first else first, high if high < last else last
        elif x0 > 0.0 or x1 < 0.0:
            return MISSED
        if dy:
            low, high = (y0 / dy, y1 / dy) if dy > 0.0 else (y1 / dy, y0 / dy)
            first, last = low if low > first else first, high if high < last else last
        elif y0 > 0.0 or y1 < 0.0:
            return MISSED
        if dz:
            low, high = (z0 / dz, z1 / dz) if dz > 0.0 else (z1 / dz, z0 / dz)
            return low if low > first else first, high if high < last else last
        return MISSED if z0 > 0.0 or z1 < 0.0 else (first, last)

    def meets(self, bounds: Bounds) -> bool:
        first, last = self.span(bounds)
        return first <= last

    def between(self, first: float, last: float) -> Bounds:
        """The box round a stretch of its way."""
        (x, y, z), (dx, dy, dz), (u, v, w) = self.origin, self.direction, self.extent
        middle, half = (first + last) / 2, (last - first) / 2
        x, y, z = x + dx * middle, y + dy * middle, z + dz * middle
        u, v, w = u + abs(dx) * half, v + abs(dy) * half, w + abs(dz) * half
        return (x - u, y - v, z - w, x + u, y + v, z + w)


def meet(a: Bounds, b: Bounds) -> bool:
    return a[0] <= b[3] and a[3] >= b[0] and a[1] <= b[4] and a[4] >= b[1] and a[2] <= b[5] and a[5] >= b[2]


def around(center: Vec3, extent: Vec3) -> Bounds:
    (x, y, z), (u, v, w) = center, extent
    return (x - u, y - v, z - w, x + u, y + v, z + w)


def grown(bounds: Bounds, margin: float) -> Bounds:
    x0, y0, z0, x1, y1, z1 = bounds
    return (x0 - margin, y0 - margin, z0 - margin, x1 + margin, y1 + margin, z1 + margin)


def union(a: Bounds, b: Bounds) -> Bounds:
    x0, y0, z0, x1, y1, z1 = (*map(min, a[:3], b[:3]), *map(max, a[3:], b[3:]))
    return (x0, y0, z0, x1, y1, z1)


def distance_to(bounds: Bounds, point: Vec3) -> float:
    x0, y0, z0, x1, y1, z1 = bounds
    x, y, z = point
    return hypot(
        x0 - x if x < x0 else x - x1 if x > x1 else 0.0,
        y0 - y if y < y0 else y - y1 if y > y1 else 0.0,
        z0 - z if z < z0 else z - z1 if z > z1 else 0.0,
    )
