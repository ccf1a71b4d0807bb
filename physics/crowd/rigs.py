"""How people make way for the bodies of a simulation, which never make way for them."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..traffic import ObstacleBox
from .avoidance import FASTEST, RADIUS, SKIN, Limits, veer
from .grid import CELL, NOWHERE, STEP, FloorGrid
from .plane import Plan, directions, limited, plan_of
from .walls import HEADROOM

FORESIGHT = 3.0  # s for which people keep a rig's way clear
MOVING = 0.3  # m/s; a slower rig is walked round
BERTH, BERTH_TIME = 0.25, 0.04  # m that people leave it, and as much more as it covers in these seconds
NOTICE = 1.5  # m from a rig, at which they begin to go round it
REACTION = 0.3  # s in which they mean to be clear


def nodes_under(boxes: Sequence[ObstacleBox], grid: FloorGrid) -> Integers:
    """Those that the vehicles which stand still leave no room on."""
    found = [np.array([NOWHERE])]
    for center, across, (x, y, z), velocity, is_person in boxes:
        if not is_person and hypot(*velocity) < MOVING / 10:
            xs, ys = (np.arange(-half - RADIUS, half + RADIUS + CELL / 2, CELL / 2) for half in (x, y))
            places = np.round(plan_of(center), 1) + (xs + 1j * ys[:, None]).ravel() * np.round(
                plan_of(across), 2
            )
            found.append(grid.find(places, np.full(len(places), center[2] - z), 1.0))
    return np.unique(np.concatenate(found))[1:]


class RigBoxes:
    """Each person is paired with the rigs that are near or coming."""

    is_constant = True

    def __init__(self, boxes: Sequence[ObstacleBox], places: Plan, heights: Floats) -> None:
        centers, across, sizes, velocities, is_person = (np.array(each) for each in zip(*boxes, strict=True))
        offsets, velocities = places[:, None] - plan_of(centers), plan_of(velocities)
        reaches = np.abs(plan_of(sizes)) + NOTICE
        self.rows, own = (np.abs(offsets) < reaches + FORESIGHT * np.abs(velocities)).nonzero()
        offsets = offsets[self.rows, own]
        rises, slack = centers[own, 2] - heights[self.rows], sizes[own, 2] + np.abs(offsets) / 6  # for a hill
        is_level = (rises + slack > STEP) & (rises - slack < HEADROOM)
        self.rows, own, self._offsets = self.rows[is_level], own[is_level], offsets[is_level]
        self._axes, self._sizes, self._velocities = plan_of(across)[own], plan_of(sizes)[own], velocities[own]
        self._places, self._heights, self._is_person = places[self.rows], heights[self.rows], is_person[own]
        local, half = self._offsets * self._axes.conj(), self._sizes
        x, y = np.abs(local.real) - half.real, np.abs(local.imag) - half.imag
        outward = np.where(
            np.maximum(x, y) > 0, np.maximum(x, 0) + 1j * np.maximum(y, 0), np.where(x > y, 1, 1j)
        )
        outward = np.copysign(outward.real, local.real) + 1j * np.copysign(outward.imag, local.imag)
        self._normals = directions(outward) * self._axes
        self.gaps = np.where(np.maximum(x, y) > 0, np.abs(outward), np.maximum(x, y)) - RADIUS

    def steer(self, velocities: Plan, grid: FloorGrid) -> tuple[Plan, Flags]:
        """Velocities that go round the rigs and out of their way, and who has to hurry for that."""
        rows, speeds, velocities = self.rows, np.abs(self._velocities), velocities.copy()
        ahead = np.where(speeds > MOVING, directions(self._velocities), -directions(velocities[rows]))
        turn, own = self._axes * ahead.conj(), self._offsets * ahead.conj()
        long, wide = (
            np.abs(t.real) * self._sizes.real + np.abs(t.imag) * self._sizes.imag for t in (turn, turn * 1j)
        )
        wide = wide + RADIUS + BERTH + BERTH_TIME * speeds
        # Each takes the nearer side, unless only the other has ground to stand on.
        sides = np.where(own.imag < 0.0, -1.0, 1.0)
        near, far = (
            grid.find(self._places + 1j * ahead * (side * (wide - BERTH) - own.imag), self._heights, 1.0)
            != NOWHERE
            for side in (sides, -sides)
        )
        sides = np.where(far & ~near & (np.abs(own.imag) < wide - BERTH), -sides, sides)
        # The ways to the goals lead round the vehicles that stand, which leaves the figures.
        is_met = self._is_person & (speeds <= MOVING) & (own.real > -long) & (np.abs(own.imag) < wide)
        sines, nearness = wide / (wide + np.maximum(self.gaps - BERTH, 0.0)), 1.0 - self.gaps / NOTICE
        np.add.at(velocities, rows, veer(self._normals, sines, velocities[rows], nearness * is_met, sides))
        is_ahead = (speeds > MOVING) & (own.real > -long) & (own.real < long + FORESIGHT * speeds)
        least = np.minimum((wide - sides * own.imag) / REACTION, np.minimum(1.0 + speeds / 2, FASTEST))
        least = np.where(is_ahead, least, -np.inf)
        most = least.argsort(kind="stable")  # Of several rigs, the most pressing is written last.
        self._aside = rows[most], (1j * ahead * sides)[most], least[most]
        velocities[rows[most]] = limited(velocities[rows[most]], *self._aside[1:])
        return velocities, np.bincount(rows, (least > 0.0) | (self.gaps < 0.0), len(velocities)) > 0

    def limits(self, places: Plan, elapsed: float) -> tuple[Limits, Limits]:
        """They keep people out of the rigs' ways and off the rigs, so many seconds after `steer`."""
        moves = places[self.rows] - self._places - self._velocities * elapsed
        gaps = self.gaps + (moves * self._normals.conj()).real - SKIN
        least = np.minimum((self._velocities * self._normals.conj()).real - gaps / REACTION, 1.0)
        most = least.argsort(kind="stable")
        return self._aside, (self.rows[most], self._normals[most], least[most])
