"""Judges a baked shot by playing it in Blender. It uses none of Wheelcaster's code, only its settings."""

from itertools import combinations
from math import radians
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

DEEP, TOUCHING = 0.7, 1.1  # sizes of a body's hull: one that only a plain fault reaches, and a generous one
PERSON = [(x, y, z) for x in (-0.2, 0.2) for y in (-0.2, 0.2) for z in (0.15, 1.0)]  # m, crouching too


class Fault(NamedTuple):
    what: str
    start: bpy.types.Object
    frame: int
    other: object = None  # another rig's start


class PlayedRig:
    """A rig's model as a convex hull, and its world matrix in metres on each frame on which it shows."""

    def __init__(self, start, unit):
        self.start, self.unit, self.matrices, self.steering = start, unit, {}, {}
        self.body = next(each for each in start.children if each.wheelcaster.role == "BODY")
        self.wheels = [each for each in self.body.children if each.wheelcaster.role == "WHEEL"]
        shells = [
            each for each in self.body.children if each.type == "MESH" and each.wheelcaster.role == "NONE"
        ]
        self.shell = max(shells, key=lambda each: each.dimensions.length) if self.wheels else None
        points = PERSON
        if self.shell:
            points = [self.shell.matrix_local @ each.co for each in self.shell.data.vertices]
            points = np.array(points) * self.body.matrix_world.to_scale() * unit
        mesh = bmesh.new()
        hull = bmesh.ops.convex_hull(mesh, input=[mesh.verts.new(each) for each in points])["geom"]
        self.corners = np.array(
            [[v.co for v in each.verts] for each in hull if isinstance(each, bmesh.types.BMFace)]
        )
        self.middle = np.unique(self.corners.reshape(-1, 3), axis=0).mean(axis=0)
        mesh.free()

    def read(self, frame):
        if not (self.shell and self.shell.hide_render):
            matrix = np.array(self.body.matrix_world.normalized())
            matrix[:3, 3] = np.array(self.body.matrix_world.translation) * self.unit
            self.matrices[frame] = matrix
            front = sorted(self.wheels, key=lambda each: each.location.y)[: 2 if self.wheels[2:] else 0]
            self.steering[frame] = min((abs(each.rotation_euler.z) for each in front), default=0.0)

    def place(self, frame):
        return (self.matrices[frame] @ (*self.middle, 1))[:3]

    def tree(self, frame, size):
        return tree_of((self.corners - self.middle) * size + self.middle, self.matrices[frame])


def tree_of(corners, matrix):
    points = corners.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())


class Judge:
    def __init__(self, shot):
        scene, self.shot = bpy.context.scene, shot
        self.fps = scene.render.fps / scene.render.fps_base
        starts = [each for each in scene.objects if each.wheelcaster.role in ("VEHICLE", "CHARACTER")]
        # A seated figure is part of its vehicle, and is not the standing person whose hull is judged here.
        starts = [each for each in starts if not (each.parent and each.parent.wheelcaster.role == "BODY")]
        self.rigs, self.scenery = {start: PlayedRig(start, shot.unit) for start in starts}, {}
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)
            self.scenery[frame] = [shot.ground]
            for prop in shot.props:
                corners = [[prop.data.vertices[i].co for i in face.vertices] for face in prop.data.polygons]
                self.scenery[frame].append(
                    tree_of(np.array(corners), np.array(prop.matrix_world) * shot.unit)
                )
            for rig in self.rigs.values():
                rig.read(frame)

    def faults(self):
        """The first of each sort for each rig. A locked rig was not baked, so it answers for nothing."""
        found = {}
        for rig in self.rigs.values():
            if rig.matrices and not rig.start.wheelcaster.lock_bake:
                for what, frame in self._own_faults(rig):
                    found.setdefault((what, rig), Fault(what, rig.start, frame))
        for one, other in combinations(self.rigs.values(), 2):
            if (frames := self.meetings(one, other, DEEP)) and not self._may_meet(one, other):
                is_solid = all(each.start.wheelcaster.collide_with_rigs for each in (one, other))
                found[one, other] = Fault(
                    "inside" if is_solid else "ghosting", one.start, frames[0], other.start
                )
        return list(found.values())

    def _may_meet(self, one, other):
        """Hitched rigs may. So may those that ignore each other, if they begin as one or one is not baked."""
        settings = one.start.wheelcaster, other.start.wheelcaster
        if all(each.collide_with_rigs for each in settings):
            return leader(one.start) == leader(other.start)
        begin_as_one = self.meetings(one, other, TOUCHING)[0] == min(self.scenery)
        return begin_as_one or any(each.lock_bake for each in settings)

    def meetings(self, one, other, size):
        frames = sorted(one.matrices.keys() & other.matrices.keys())
        near = (frame for frame in frames if np.linalg.norm(one.place(frame) - other.place(frame)) < 12)
        return [f for f in near if self._meet(one, other, f, size)]

    @staticmethod
    def _meet(one, other, frame, size):
        """Their surfaces cross, or the middle of one is inside the other."""
        trees = one.tree(frame, size), other.tree(frame, size)
        for tree, rig in zip(trees, (other, one), strict=True):
            if all(tree.ray_cast(rig.place(frame), way)[0] for way in np.vstack([np.eye(3), -np.eye(3)])):
                return True
        return bool(trees[0].overlap(trees[1]))

    def meets_scenery(self, rig, frame, size):
        return any(map(rig.tree(frame, size).overlap, self.scenery[frame]))

    def _own_faults(self, rig):
        frames, settings = list(rig.matrices), rig.start.wheelcaster
        places = np.array([rig.place(frame) for frame in frames])
        for frame in frames[:: max(round(self.fps / 24), 1)]:
            if self.meets_scenery(rig, frame, DEEP):
                yield "inside", frame
            if rig.steering[frame] > settings.vehicle.max_steer + radians(8):
                yield "past its lock", frame
        if places[-1, 2] < places[0, 2] - 12 and not self.shot.ground.ray_cast(places[-1], (0, 0, -1))[0]:
            yield "under the ground", frames[-1]
        steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
        for index in range(1, len(steps) - 1):
            is_meant = abs(frames[index] - self.shot.cuts.get(leader(rig.start), np.inf)) <= 2
            is_leap = steps[index] > max(steps[index - 1], steps[index + 1]) + 1.5
            if is_leap and frames[index + 1] == frames[index] + 1 and not is_meant:
                yield "jumps", frames[index]
        if len(late := places[-round(2.4 * self.fps) :]) == len(places):
            return
        if (
            abs(settings.throttle) > 0.3
            and np.ptp(late, axis=0).max() < 0.01
            and not settings.traffic.enabled
        ):
            yield "stuck", frames[-1]


def leader(start):
    return leader(start.wheelcaster.towed_by) if start.wheelcaster.towed_by else start
