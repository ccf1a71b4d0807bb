"""Finds the pose in which a vehicle stands still on its springs."""

from collections.abc import Sequence
from functools import reduce
from math import atan2

import numpy as np

from ..arrays import Floats
from ..collision import World
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vectors import (
    ZERO,
    Quat,
    Vec3,
    add,
    add_scaled,
    cross,
    dot,
    from_rotation_vector,
    length,
    multiply,
    rotate,
    scale,
    sub,
    unit,
)
from .chassis import Chassis
from .controller import up_of
from .layout import axles
from .tolerances import SETTLED
from .wheels.wheel import Wheel

NEWTON_STEPS = 40
LARGEST_MOVE = 0.5  # wheel radii that the body may move in one Newton step
STEEPEST_GROUND = 0.5  # cosine; steeper faces are not stood on


def turned_to(rotation: Quat, up: Vec3) -> Quat:
    """The least further turn that points the Z axis of `rotation` along `up`."""
    own = rotate(rotation, (0.0, 0.0, 1.0))
    axis = cross(own, up)
    size = length(axis)
    axis = scale(axis, 1 / size) if size > TINY else rotate(rotation, (0.0, 1.0, 0.0))
    return multiply(from_rotation_vector(scale(axis, atan2(size, dot(own, up)))), rotation)


def upright(rotation: Quat, up: Vec3) -> Quat:
    """Levels a rotation, with the front pointing the same way as seen from above."""
    level = turned_to(rotation, up)
    old, new = rotate(rotation, (0.0, -1.0, 0.0)), rotate(level, (0.0, -1.0, 0.0))
    return multiply(from_rotation_vector(scale(up, atan2(dot(cross(new, old), up), dot(new, old)))), level)


class RestPoseSolver(Stateful):
    """Moves the body up, down and about level axes, keeping its origin over the same spot."""

    def __init__(self, world: World, chassis: Chassis, center_of_mass: Vec3) -> None:
        self._world, self._body, self._center_of_mass = world, chassis.body, center_of_mass
        self._wheels = wheels = chassis.wheels
        self._radius = max(wheel.spec.radius for wheel in wheels)
        self._leans = chassis.controller.leans  # Such a vehicle stands plumb, and only pitches.
        self.headroom = 2 * self._radius  # m above its origin from which it looks for the ground
        self.reach = max(wheel.spec.radius + wheel.spec.droop_travel for wheel in wheels)

    def put(self, position: Vec3, rotation: Quat) -> None:
        self._body.place(add(position, rotate(rotation, self._center_of_mass)), rotation)

    @property
    def position(self) -> Vec3:
        return self._body.point(scale(self._center_of_mass, -1))

    def stand(self, reach: float, above: float = 0.0) -> bool:
        """Rests it on ground from `reach` below its origin to `above` over it. Without any it stays put."""
        body = self._body
        center, rotation = body.center, body.rotation
        if self._lay_on_ground(reach, max(above, self.headroom)) and self._balance():
            return True
        body.place(center, rotation)
        return False

    def hang(self, hitch: Vec3, point: Vec3, rotation: Quat, wheels: Sequence[Wheel]) -> None:
        """Holds a trailer's `hitch` at a `point`, and pitches and rolls it until it rests on its `wheels`."""
        body, up = self._body, up_of(self._world)
        arms = np.array(
            [(wheel.spec.center[1] - hitch[1], hitch[0] - wheel.spec.center[0]) for wheel in wheels]
        )
        reach = float(arms[:, 0].mean()) / 3
        for step in range(NEWTON_STEPS):
            self.put(sub(point, rotate(rotation, hitch)), rotation)
            if step:
                road = [wheel.contact.ground(self.reach) for wheel in wheels]
                rises = [rise[0] if rise else None for rise in road]
            else:  # The wheels may start under the ground or far above it, where their own casts miss it.
                above = max(self.headroom, hitch[2])
                spots = (add(self.position, body.to_world((*wheel.spec.center[:2], 0.0))) for wheel in wheels)
                hits = [
                    self._world.raycast(add_scaled(spot, up, above), scale(up, -1), above + reach)
                    for spot in spots
                ]
                rises = [above - hit.distance if hit else None for hit in hits]
            found = [index for index, rise in enumerate(rises) if rise is not None]
            if len(found) < 2:
                return
            turn = np.linalg.lstsq(arms[found], np.array(rises)[found].astype(np.float64), rcond=0.01)[0]
            if step and np.abs(arms @ turn).max() < SETTLED * self._radius:
                return
            rotation = multiply(rotation, from_rotation_vector((float(turn[0]), float(turn[1]), 0.0)))
        self.put(sub(point, rotate(rotation, hitch)), rotation)

    def _lay_on_ground(self, reach: float, above: float) -> bool:
        body, up, position = self._body, up_of(self._world), self.position
        if dot(body.axes[2], up) < STEEPEST_GROUND:
            return False
        spots = [
            position,
            *(add(position, body.to_world((*wheel.spec.center[:2], 0.0))) for wheel in self._wheels),
        ]
        casts = (
            self._world.raycast(add_scaled(spot, up, above), scale(up, -1), above + reach) for spot in spots
        )
        hits = [hit for hit in casts if hit is not None and dot(hit.face_normal, up) > STEEPEST_GROUND]
        if not hits:
            return False
        normal = unit(_total([hit.face_normal for hit in hits]))
        lift = max(dot(sub(hit.point, position), normal) for hit in hits) / dot(normal, up)
        rotation = body.rotation
        if self._leans:
            rotation = upright(rotation, up)
            left = rotate(rotation, (1.0, 0.0, 0.0))
            normal = unit(add_scaled(normal, left, -dot(normal, left)))
        self.put(add_scaled(position, up, lift), turned_to(rotation, normal))
        return True

    def _balance(self) -> bool:
        """Newton's method on heave, pitch and roll. The tyres hold whatever pulls along the ground."""
        body, wheels, up = self._body, self._wheels, up_of(self._world)
        # Travel that each wheel loses as the body rises, or turns about its X and Y axes.
        arms = np.array([(1.0, wheel.spec.center[1], -wheel.spec.center[0]) for wheel in wheels])
        springs = np.array([wheel.suspension.stiffness for wheel in wheels])
        bars = _bars(wheels)
        preloads = np.array([wheel.suspension.preload for wheel in wheels])
        droops = np.array([wheel.spec.droop_travel for wheel in wheels])
        # The shares hold the weight on a hitch as well as its own.
        borne = sum(wheel.share for wheel in wheels)
        x, y = (sum(wheel.share * wheel.spec.center[axis] for wheel in wheels) / borne for axis in (0, 1))
        stiffness = np.diag(springs) + bars
        free = slice(2 if self._leans else 3)
        compliance = np.zeros((3, 3))
        compliance[free, free] = np.linalg.inv((arms.T @ stiffness @ arms)[free, free])
        for _ in range(NEWTON_STEPS):
            road = [wheel.contact.ground(self.reach) for wheel in wheels]
            if sum(rise is not None for rise in road) < max(len(wheels) // 2 + 1, free.stop):
                return False
            travel = np.array([rise[0] if rise else -np.inf for rise in road])
            forces = np.maximum(preloads + stiffness @ np.maximum(travel, -droops), 0.0) * (travel > -droops)
            normal = body.to_local(unit(_total([rise[1].face_normal for rise in road if rise])))
            weight = scale(body.to_local(self._world.gravity), body.mass * borne)
            moment = cross((x, y, self._center_of_mass[2]), weight)
            heave, pitch, roll = compliance @ (
                arms.T @ forces + (dot(weight, normal) * normal[2], moment[0], moment[1])
            )
            move = float(np.abs(arms @ (heave, pitch, roll)).max())
            if move < SETTLED * self._radius:
                break
            share = min(1.0, LARGEST_MOVE * self._radius / move)
            turn = from_rotation_vector((float(pitch) * share, float(roll) * share, 0.0))
            lift = float(heave) * share / max(dot(body.axes[2], up), STEEPEST_GROUND)
            self.put(add_scaled(self.position, up, lift), multiply(body.rotation, turn))
        return dot(body.axes[2], up) > STEEPEST_GROUND


def _bars(wheels: Sequence[Wheel]) -> Floats:
    """The anti-roll bars' force on each wheel for a metre of each wheel's travel."""
    bars = np.zeros((len(wheels), len(wheels)))
    for row in axles([wheel.spec for wheel in wheels]):
        bars[np.ix_(row, row)] = wheels[row[0]].suspension.bar * (np.eye(len(row)) - 1 / len(row))
    return bars


def _total(vectors: list[Vec3]) -> Vec3:
    return reduce(add, vectors, ZERO)
