"""A seeded random walk with jumps, and a judge that shares no geometry code with the controller."""

from dataclasses import dataclass
from math import cos, dist, pi, sin

import numpy as np
from scipy.spatial.transform import Rotation

from wheelcaster.physics.character import Character

from .assets import inventory, level_meshes
from .geometry import box, joined, world_of

LEVELS = ("fantasy_inn.glb", "recast_nav_test.obj", "recast_undulating.obj", "ecctrl_test_map.glb")
DT = 1 / 60
SPELL = 500  # steps from one starting place to the next
STILL = 0.01  # m. A body that stays this near one place for half a second is tried for being stuck.


class Level:
    def __init__(self, meshes, spawn):
        self.meshes, self.spawn = meshes, spawn
        self.world = world_of(*meshes)
        vertices, triangles = joined(*self.meshes)
        corners = np.asarray(vertices, float)[triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        self.corners = corners[areas > 1e-12]
        self.low, self.high = self.corners.min(axis=1), self.corners.max(axis=1)
        self.bottom = self.low[:, 2].min()
        flat = normals[:, 2] > 0.8 * areas
        # Capped, or one vast floor would get every start.
        self.floors, self.weights = corners[flat], np.minimum(areas[flat], 10)

    def starts(self, rng, spec):
        """The spawn, then random places just over a floor where the body is clear of everything."""
        yield self.spawn
        while True:
            floor = rng.choice(self.floors, p=self.weights / self.weights.sum())
            feet = floor.mean(axis=0) + np.array((0, 0, spec.radius))
            if self.clearances(feet[None], spec)[0] > 0:
                yield feet

    def clearances(self, track, spec):
        """The gap round a body at each of (N, 3) feet: below 0 if sunk, `inf` if nothing is near."""
        radius, top = spec.radius, spec.height - spec.radius
        spines = [(z, z) for z in np.linspace(radius, top, spec.spheres)] or [(radius, top)]
        gaps = np.full(len(track), np.inf)
        for bottom, top in spines:
            start, end = track + np.array((0, 0, bottom)), track + np.array((0, 0, top))
            step, corners = self._pairs(start - radius, end + radius)
            np.minimum.at(gaps, step, _distances(start[step], end[step], corners) - radius)
        return gaps

    def crossings(self, track, spec):
        """How often the centre of the round foot or head went through a triangle between two steps."""
        count = 0
        for height in (spec.radius, spec.height - spec.radius):
            start, end = track[:-1] + np.array((0, 0, height)), track[1:] + np.array((0, 0, height))
            step, corners = self._pairs(np.minimum(start, end), np.maximum(start, end))
            count += _pierces(start[step], end[step], corners).sum()
        return int(count)

    def _pairs(self, low, high):
        near = np.flatnonzero(((self.low <= high.max(axis=0)) & (self.high >= low.min(axis=0))).all(axis=1))
        step, index = np.nonzero(
            ((self.low[near] <= high[:, None]) & (self.high[near] >= low[:, None])).all(axis=2)
        )
        return step, self.corners[near[index]]


def shared_level(name):
    return Level([mesh[1:] for mesh in level_meshes(name)], inventory()["levels"][name]["spawn"])


def rubble(seed):
    """A yard heaped with boxes of all sizes and at all angles, which run through each other."""
    rng = np.random.default_rng(seed)
    meshes = [box((-6, -6, -1), (6, 6, 0))]
    for _ in range(70):
        half = rng.uniform(0.1, 1, 3) ** 2
        vertices, triangles = box(-half, half)
        turn = Rotation.from_rotvec(rng.normal(size=3) * (rng.choice((0, 0.1, 1)), 0.01, 2))
        meshes.append((turn.apply(vertices) + rng.uniform((-5, -5, -0.3), (5, 5, 1.5)), triangles))
    return Level(meshes, (0, 0, 3))


def controls(rng):
    """Endless (move, jump): a new heading and speed every 0.2 to 1.5 s, and a jump every 2 s on average."""
    while True:
        heading, speed = rng.uniform(0, 2 * pi), rng.uniform(1, 6)
        for jump in rng.random(rng.integers(12, 90)) < DT / 2:
            yield (speed * cos(heading), speed * sin(heading)), bool(jump)


def walks(level, spec, steps, seed):
    """Yields the (N, 3) track and the controls of each spell, which ends early in a fall out of the level."""
    rng = np.random.default_rng(seed)
    starts, inputs = level.starts(rng, spec), controls(rng)
    while steps > 0:
        walker = Character(level.world, spec, next(starts))
        track, used = [walker.position], []
        while len(used) < min(SPELL, steps) and walker.position[2] > level.bottom - spec.height:
            used.append(next(inputs))
            walker.step(DT, *used[-1])
            track.append(walker.position)
        steps -= len(used)
        yield np.array(track), used


@dataclass
class Verdict:
    deepest: float = 0.0  # m
    crossings: int = 0
    stuck: int = 0
    walked: float = 0.0  # m, seen from above


def judge(level, spec, steps, seed=1):
    verdict = Verdict()
    for track, _ in walks(level, spec, steps, seed):
        verdict.walked += np.linalg.norm(np.diff(track[:, :2], axis=0), axis=1).sum()
        for first in range(0, len(track) - 1, 30):
            part = track[first : first + 31]
            verdict.deepest = max(verdict.deepest, -level.clearances(part, spec).min())
            verdict.crossings += level.crossings(part, spec)
            if len(part) > 30 and np.ptp(part, axis=0).max() < STILL:
                verdict.stuck += not _gets_away(level, spec, part[-1])
    return verdict


def _gets_away(level, spec, feet):
    """Whether half a second's walk or jump, in one of 16 directions, takes a body its radius from there."""
    for jump in (False, True):
        for heading in np.arange(16) * pi / 8:
            walker = Character(level.world, spec, feet)
            for _ in range(30):
                walker.step(DT, (2 * cos(heading), 2 * sin(heading)), jump)
                if dist(walker.position, feet) > spec.radius:
                    return True
    return False


def _dot(a, b):
    return np.einsum("ij,ij->i", a, b)


def _edges(corners):
    return [(corners[:, i], corners[:, (i + 1) % 3]) for i in range(3)]


def _pierces(start, end, corners):
    """By signed volumes: the ends are on either side, and the line passes each edge the same way round."""
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    straddles = _dot(start - corners[:, 0], normal) * _dot(end - corners[:, 0], normal) < 0
    turns = np.array([_dot(np.cross(a - start, b - start), end - start) for a, b in _edges(corners)])
    return straddles & ((turns >= 0).all(axis=0) | (turns <= 0).all(axis=0))


def _distances(start, end, corners):
    """From upright segments to triangles: 0 if pierced, else from an end to the face, or to an edge."""
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    best = np.where(_pierces(start, end, corners), 0.0, np.inf)
    for point in (start, end):
        over = np.all([_dot(np.cross(b - a, point - a), normal) >= 0 for a, b in _edges(corners)], axis=0)
        best = np.minimum(best, np.where(over, np.abs(_dot(point - corners[:, 0], normal)), np.inf))
    for a, b in _edges(corners):
        edge = b - a
        # The edge's nearest point is its nearest to either end, or its nearest to the axis seen from above.
        for target, along in ((start, edge), (end, edge), (start, edge * (1, 1, 0))):
            share = np.clip(_dot(target - a, along) / np.maximum(_dot(along, along), 1e-30), 0, 1)
            point = a + share[:, None] * edge
            best = np.minimum(best, np.linalg.norm(point - np.clip(point, start, end), axis=1))
    return best
