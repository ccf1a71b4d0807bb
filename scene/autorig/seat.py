"""Finds where a person sits on or in a vehicle's model, and where the left hand and foot go.

It measures the model at life size, in metres, with Z up from the ground.
"""

from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils.bvhtree import BVHTree

from ...physics.arrays import Floats
from ...physics.rotations import about, unit
from ..baking.extras.material_patches import read_patches
from ..errors import SceneError
from ..rig.fork import Fork
from ..rig.rigs import Rig, descendants
from ..rig.specs import metres_per_unit
from .detect.islands import Islands

_UP, _DOWN, _AHEAD, _BACK = (0, 0, 1), (0, 0, -1), (0, -1, 0), (0, 1, 0)
LIFE_SIZE = (0.75, 1.33)  # A vehicle that is within these shares of its usual size is taken to be life size.
_HEADROOM = 1.02  # from a seat to the roof


class SeatPlaces(NamedTuple):
    seat: Floats
    grip: Floats
    footrest: Floats
    axle: Floats | None = None  # of a bicycle's cranks


class _Surface:
    def __init__(self, scene: Scene, rig: Rig, parts: list[Object], origin: Floats, life: float) -> None:
        patches = read_patches(scene, rig, parts)
        corners = np.concatenate([np.empty((0, 3, 3)), *(each.corners[..., :3] for each in patches)])
        if not len(corners):
            raise SceneError(
                f'"{(parts or [rig.body])[0].name}" has no model to seat a figure by. Give it one.'
            )
        self.corners = (corners.reshape(-1, 3) - origin) * life
        triangles = np.arange(len(self.corners)).reshape(-1, 3)
        self.points = Islands(self.corners, triangles).scatter(np.arange(len(triangles)))
        self._tree = BVHTree.FromPolygons(self.corners.tolist(), triangles.tolist())

    def gap(
        self, origin: Floats | tuple[float, ...], way: tuple[int, ...], reach: float, miss: float
    ) -> float:
        """How far a ray goes, or `miss` if it meets nothing within `reach`."""
        distance = self._tree.ray_cast(origin, way, reach)[3]
        return miss if distance is None else distance

    def top(self, x: float, y: float) -> float:
        return 10 - self.gap((x, y, 10), _DOWN, 10, 10)

    def within(self, low: tuple[float, ...], high: tuple[float, ...]) -> Floats:
        return self.points[((self.points > low) & (self.points < high)).all(axis=1)]


def life_of(scene: Scene, rig: Rig) -> float:
    """The metres that a unit of a vehicle's body would be at life size."""
    size, life = metres_per_unit(scene, rig), rig.start.wheelcaster.rigging.life_scale or 1.0
    return size if LIFE_SIZE[0] < size / life < LIFE_SIZE[1] else life


def find_places(scene: Scene, rig: Rig, life: float) -> SeatPlaces:
    """In the body's frame, a unit of which is `life` metres at life size."""
    hubs = np.array([rig.in_body(wheel).translation for wheel in rig.wheels], np.float64)
    rear = rig.wheels[hubs[:, 1].argmax()]
    radius = rear.wheelcaster.radius * rig.in_body(rear).median_scale
    origin = np.array(rig.in_body(rear).translation) - (0, 0, radius)
    origin[0] = origin[0] if rig.is_two_wheeler else hubs[:, 0].mean()

    def surface(top: Object | None) -> _Surface | None:
        parts = [top, *descendants(top)] if top else []
        spinning = {part for wheel in rig.wheels for part in (wheel, *descendants(wheel))}
        parts = [each for each in parts if each not in spinning]
        solid = [each for each in parts if each.type == "MESH" and each.wheelcaster.collide]
        return top and _Surface(scene, rig, solid or parts, origin, life)

    model = surface(rig.body)
    assert model
    if rig.is_two_wheeler:
        fork, base = Fork.of(rig), np.ptp(hubs[:, 1]) * life
        bar = model.within((-9, -1.2 * base, 0), (9, -0.5 * base, 9))
        if fork and any(part.type == "MESH" for part in descendants(fork.obj)) and (own := surface(fork.obj)):
            pivot = (np.array(fork.point) - origin) * life
            turn = about(np.array((0, np.sin(fork.rake), np.cos(fork.rake))), np.array(fork.modelled_turn))
            bar = (own.points - pivot) @ turn + pivot
        is_pedalled = bool(rig.cranks) or rig.start.wheelcaster.rigging.preset == "bicycle"
        places = _astride(model, _grip(bar if len(bar) else model.points), base, radius * life, is_pedalled)
    elif rig.steering_wheel and (ring := surface(rig.steering_wheel)):
        matrix = np.array(rig.in_body(rig.steering_wheel), np.float64)
        column, pivot = unit(matrix[:3, 0]), (matrix[:3, 3] - origin) * life
        along = (ring.points - pivot) @ column
        radii = np.linalg.norm(ring.points - pivot - np.outer(along, column), axis=1)
        rim = radii > 0.8 * np.percentile(radii, 99)
        places = _at_the_wheel(model, pivot + column * np.median(along[rim]), np.median(radii[rim]))
    else:  # The driver is taken to sit on the left, a little behind where the roof begins.
        (_, front, _), (side, back, _) = model.points.min(axis=0), model.points.max(axis=0)
        # A lorry's load may be higher than its cab.
        cab = 1.5 if back - front > 6.5 else 0.6 * (back - front)
        ahead = model.points[model.points[:, 1] < front + cab]
        height = ahead[:, 2].max()
        roof = max(ahead[ahead[:, 2] > height - 0.1, 1].min(), front + 0.8)
        places = _at_the_wheel(model, np.array((0.36 * side, roof, np.clip(height - 0.65, 0.6, 1.9))), 0.17)
    return SeatPlaces(*(each / life + origin for each in places if each is not None))


def _grip(bar: Floats) -> Floats:
    """The grips are among the widest parts. Mirrors are higher, and levers further ahead."""
    bar = np.abs(bar * (1, 0, 0)) + bar * (0, 1, 1)
    bar = bar[bar[:, 2] >= 0.65 * np.percentile(bar[:, 2], 95)]
    wide = bar[bar[:, 0] >= 0.7 * bar[:, 0].max()]
    near = wide[np.linalg.norm((wide - wide[(wide @ (0, 1, -1.5)).argmax()])[:, 1:], axis=1) < 0.05]
    return np.median(bar[np.linalg.norm(bar - near[near[:, 0].argmax()], axis=1) < 0.11], axis=0)


def _astride(model: _Surface, grip: Floats, base: float, radius: float, is_pedalled: bool) -> SeatPlaces:
    """The rear hub is at Y = 0. Rays beside the middle miss a bicycle's tubes, and meet a saddle."""
    along = grip[1] + np.arange(0.35, 0.95, 0.02)
    tops = np.array([min(model.top(x, y) for x in (-0.035, 0.035)) for y in along])
    if is_pedalled:
        tops[along < -0.41 * base] = 0  # A saddle is behind the cranks, unlike a battery or a bag.
        y, z = along[tops > tops.max() - 0.03].mean(), tops.max()
    else:  # It is the lowest stretch that is long enough to sit on, at about an arm's length.
        spans = np.lib.stride_tricks.sliding_window_view(tops, 7)
        costs = spans.max(axis=1) + 0.6 * np.abs(along[3:-3] - grip[1] - 0.6)
        best = 3 + (costs + (spans.min(axis=1) < 0.55 * grip[2])).argmin()
        y, z = along[best], tops[best]
    seat = np.array((0, y, z if z > 0.5 * grip[2] else 0.8 * grip[2]))
    if is_pedalled:
        low = model.within((-9, -0.41 * base - 0.25, 0.05), (9, -0.41 * base + 0.25, radius + 0.2))
        axle, crank = np.array((0, -0.41 * base, 0.82 * radius)), np.array((0.12, 0.165, 0))
        if len(low):
            left, right = (np.median(low[x >= x.max() - 0.04], axis=0) for x in (low[:, 0], -low[:, 0]))
            if 0.15 < np.linalg.norm((left - right)[1:]) < 0.45:
                axle, crank = (left + right) / 2 * (0, 1, 1), (left - right) / 2 - (0.02, 0, 0)
        return SeatPlaces(seat, grip, axle + crank, axle)
    floors = [(model.top(0.12, y), y) for y in seat[1] - np.arange(0.4, 0.75, 0.05)]
    boards = [(0.12, y, z) for z, y in floors if 0 < z < 0.6 * seat[2] > model.top(0, y)]
    if boards:  # A scooter has a floor in the place of a tank.
        return SeatPlaces(
            seat, grip, np.array(min(boards, key=lambda at: at[2] + 0.1 * abs(seat[1] - at[1] - 0.6)))
        )
    low = model.within((0, seat[1] - 0.5, 0.3 * seat[2]), (9, seat[1], 0.55 * seat[2]))
    peg = np.median(low[low[:, 0] > low[:, 0].max() - 0.03], axis=0) if len(low) else seat * (0, 1, 0.4)
    return SeatPlaces(seat, grip, np.array((max(peg[0] - 0.03, 0.17), peg[1], peg[2] + 0.015)))


def _at_the_wheel(model: _Surface, wheel: Floats, radius: float) -> SeatPlaces:
    """What the model lacks of a cabin is put where it usually is."""
    x, y, z = wheel
    back = model.gap((x, y + 0.3, z - 0.1), _BACK, 0.6, 0.3)
    y += np.clip(back + 0.3 - 0.17, 0.3, 0.52)
    roof = z + 0.2 + model.gap((x, y, z + 0.2), _UP, 2, 2)
    cushion = z - 0.15 - model.gap((x, y - 0.05, z - 0.15), _DOWN, 0.45, 0.2)
    z = max(min(cushion, roof - _HEADROOM), min(cushion, 0.2))
    floor = z + 0.05 - model.gap((x + 0.15, y - 0.6, z + 0.05), _DOWN, 0.55, np.clip(z - 0.15, 0.05, 0.3))
    stretch = np.interp(z - floor, (0, 0.25, 0.5), (0.88, 0.8, 0.6))
    ahead = min(stretch, 0.5 + model.gap((x + 0.15, y - 0.55, floor + 0.15), _AHEAD, 1, 1))
    toes = np.interp(z - floor, (0, 0.4), (0.13, 0.03))  # The heel stays on the floor.
    return SeatPlaces(
        np.array((x, y, z)), np.add(wheel, (radius, 0, 0)), np.array((x + 0.13, y - ahead, floor + toes))
    )
