"""Samples the motion of rigs into a clip: a tree of nodes, each with a matrix at every key.

Exporters know nothing of unwrapped angles. They write each key's rotation alone and players take the short
way between keys, so a wheel that turns more than half a turn from one key to the next would run backward. A
clip therefore has as many keys a frame as its fastest wheel needs.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, pi, tan
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene
from numpy.typing import NDArray

from ...physics.arrays import Floats
from ..baking.extras.channels import BODY, PREFIX, WHEEL, data_path
from ..baking.extras.tyres.squash import hub_drops
from ..blender import animation
from ..blender.bulk import read
from ..blender.clock import Clock, shown_range
from ..blender.hierarchy import holder_of
from ..blender.movement import TRANSFORM, may_move, playing_curves, rides_on_data
from ..blender.scratch import ScratchScene
from ..errors import SceneError
from ..rig.fork import Fork
from ..rig.rigs import Rig, rest_basis
from .matrices import inverse, scaling
from .parts import may_vanish, parts_of, shown_parts

WIDEST_TURN = pi / 2  # rad between two keys of a wheel
MAX_KEYS_PER_FRAME = 64
MAX_KEYS = 1_000_000  # in a clip; some exporters take one key a frame, and Blender has few more frames

Mask = NDArray[np.bool_]  # one flag for each key
_NOT_EXPORTED = (*TRANSFORM, "pose.", "wheelcaster.", "hide_", "rigid_body.")


class Curve(NamedTuple):
    """The values of an animated setting, such as a shape key, a camera's lens or a channel."""

    owner: ID  # an object, its data or its shape keys
    data_path: str
    component: int
    values: list[float]

    @property
    def channel(self) -> str:
        """The name of the custom property if it is one of a bake's channels, and otherwise empty."""
        return self.data_path[2:-2] if self.data_path.startswith(f'["{PREFIX}') else ""


@dataclass(eq=False)
class Node:
    """An object, or one bone of an armature. A start has no parent, and its matrices turn units to metres."""

    obj: Object
    parent: "Node | None"
    local: Floats  # (keys, 4, 4) under the parent, or (1, 4, 4) if nothing moves it there
    rest: Floats  # (4, 4) under the parent, without the shot's animation
    moves: bool
    bone: str = ""
    curves: list[Curve] = field(default_factory=list)
    is_shown: bool = False  # whether it renders at any time
    gone: Mask | None = None  # the keys at which it and all under it are out of sight, if its parent is not

    @cached_property
    def world(self) -> Floats:
        return self.parent.world @ self.local if self.parent else self.local


@dataclass(frozen=True)
class ExportClip:
    rigs: Sequence[Rig]
    nodes: list[Node]  # each after its parent
    count: int  # of keys
    fps: float  # the scene's
    keys_per_frame: int
    scene: Scene
    first_frame: int

    @property
    def keys_per_second(self) -> float:
        return self.fps * self.keys_per_frame

    def node(self, obj: Object) -> Node:
        return next(node for node in self.nodes if node.obj == obj)


def sample_clip(scene: Scene, rigs: Sequence[Rig], squashed: bool = False) -> ExportClip:
    """Samples the scene's frame range in a scratch scene, so that the user's own never changes frame.

    Unless the file is to have `squashed` tyres, the hubs stand as high as round ones need.
    """
    parts = [part for rig in rigs for part in parts_of(rig)]
    per_frame, (first, last) = _keys_per_frame(parts), shown_range(scene)
    count = (last - first) * per_frame + 1
    if count > MAX_KEYS:
        raise SceneError(
            f'The clip of "{rigs[0].start.name}" would have {count:,} keys, and can have '
            f"{MAX_KEYS:,} at most. Shorten the frame range."
        )
    starts = [rig.start for rig in rigs]
    samplers = {part: _Sampler(part, part in starts) for part in parts}
    needed = [each for each in samplers.values() if each.is_needed]
    with ScratchScene(scene, first) as scratch:
        shown = [scratch.add(each.obj) for each in needed]
        for key in range(count):
            depsgraph = scratch.evaluate(first + key / per_frame)
            for sampler, obj in zip(needed, shown, strict=True):
                if not key:
                    sampler.bind(obj, depsgraph)
                sampler.sample()
    nodes = _nodes(samplers, scene.unit_settings.scale_length)
    shown_ones = shown_parts(scene, parts)
    for node in nodes:
        node.is_shown = node.obj in shown_ones and not node.bone
    # Visibility changes from one rendered frame to the next, and a jump may lie anywhere between the two.
    keys = np.arange(count)
    around = [keys // per_frame * per_frame, -(-keys // per_frame) * per_frame]
    hidden = {
        part: np.array(each.hidden)[np.array(around)].any(axis=0)
        for part, each in samplers.items()
        if any(each.hidden)
    }
    _vanish(nodes, hidden)
    clip = ExportClip(rigs, nodes, count, Clock.of(scene).fps, per_frame, scene, first)
    for rig in () if squashed else rigs:
        _raise_hubs(clip, rig)
    return clip


def _vanish(nodes: list[Node], hidden: dict[Object, Mask]) -> None:
    """Sets `gone`, and holds what is gone where it was last seen or will next be, so that no jump shows."""
    seen: dict[Node, Mask] = {}  # whether anything on it or under it renders, for those that have anything
    for node in reversed(nodes):
        if node.is_shown and (node.obj.is_instancer or node.obj.type not in ("EMPTY", "CAMERA", "ARMATURE")):
            seen[node] = seen.get(node, False) | ~hidden.get(node.obj, np.zeros(1, bool))
        if node.parent and node.parent.parent and node in seen:
            seen[node.parent] = seen.get(node.parent, False) | seen[node]
    for node, own in seen.items():
        if node.parent and (~own & seen.get(node.parent, True)).any():
            node.gone, node.moves, keys = ~own, True, np.flatnonzero(own)
            if len(keys) and len(node.local) > 1:
                node.local = node.local[keys[np.searchsorted((keys[1:] + keys[:-1]) / 2, range(len(own)))]]


def _raise_hubs(clip: ExportClip, rig: Rig) -> None:
    frames, fork = clip.first_frame + np.arange(clip.count, dtype=float) / clip.keys_per_frame, Fork.of(rig)
    for caster, drops in hub_drops(rig, frames).items():
        up = (0, tan(fork.rake) if fork and fork.caster == caster else 0, 1, 0)
        for obj in (caster, *(each for each in rig.followers if each.wheelcaster.steers_with == caster)):
            node = clip.node(obj)
            assert node.parent
            way = inverse(node.parent.world[0]) @ clip.node(rig.body).world[0] @ up
            node.local = node.local + np.outer(way, (0, 0, 0, 1)) * drops[:, None, None]


def _keys_per_frame(parts: list[Object]) -> int:
    # A part needs a key to leave on and one to return on.
    needed = 2.0 if any(map(may_vanish, parts)) else 1.0
    for curve in (curve for part in parts if part.wheelcaster.rest.held for curve in animation.curves(part)):
        if curve.data_path in ("location", "rotation_euler") and len(curve.keyframe_points) > 1:
            gaps, changes = np.diff(read(curve.keyframe_points, "co", np.float32, 2), axis=0).T
            needed = max(needed, round(1 / np.median(gaps)))
            if curve.data_path == "rotation_euler":
                needed = max(needed, np.abs(changes / gaps).max() / WIDEST_TURN)
    # It is a power of two, since the FBX exporter adds the step up and has to land on whole frames.
    return min(MAX_KEYS_PER_FRAME, 1 << (ceil(needed) - 1).bit_length())


class _Sampler:
    """Collects what changes about one object, key by key."""

    def __init__(self, obj: Object, is_start: bool) -> None:
        self.obj, self.is_start = obj, is_start
        self.moves = may_move(obj, parents=False, simulated=False) or (is_start and obj.parent is not None)
        is_constrained = any(constraint.enabled for constraint in obj.constraints)
        # Otherwise its own transform says where it is, free of the rounding in world matrices.
        self.by_world = is_start or is_constrained or obj.parent_type == "BONE" or rides_on_data(obj)
        self.curves = list(_animated_settings(obj))
        self.vanishes = may_vanish(obj)
        self.is_needed = any((self.moves, self.by_world, obj.type == "ARMATURE", self.curves, self.vanishes))
        self.hidden: list[bool] = []
        self.matrices: list[Floats] = []
        self.parents: list[Floats] = []
        self.poses: list[Floats] = []

    def bind(self, shown: Object, depsgraph: Depsgraph) -> None:
        """`shown` is the object or its copy. Evaluated data stays valid from frame to frame."""
        self._evaluated = shown.evaluated_get(depsgraph)
        owners = (shown if curve.owner == self.obj else curve.owner for curve in self.curves)
        self._owners = [owner.evaluated_get(depsgraph) for owner in owners]

    def sample(self) -> None:
        obj = self._evaluated
        if self.moves or not self.matrices:
            self.matrices.append((obj.matrix_world if self.by_world else obj.matrix_basis).copy())
            if self.by_world and not self.is_start:
                self.parents.append(_parent_world(obj))
        if self.vanishes:
            self.hidden.append(obj.hide_render)
        if obj.pose:
            self.poses.append(read(obj.pose.bones, "matrix", np.float32, 16))
        for owner, curve in zip(self._owners, self.curves, strict=True):
            value = owner.path_resolve(curve.data_path)
            curve.values.append(value if isinstance(value, int | float) else value[curve.component])

    def local(self) -> Floats:
        matrices = np.array(self.matrices or [self.obj.matrix_basis], np.float64)
        if self.is_start:
            return matrices
        if self.by_world:
            return inverse(np.array(self.parents, np.float64)) @ matrices
        return np.array(self.obj.matrix_parent_inverse, np.float64) @ matrices


def _parent_bone(obj: Object) -> str:
    pose = obj.parent.pose if obj.parent and obj.parent_type == "BONE" else None
    return obj.parent_bone if pose and obj.parent_bone in pose.bones else ""


def _parent_world(obj: Object) -> Floats:
    matrix = np.array(holder_of(obj).matrix_world, np.float64)
    bone = _parent_bone(obj)
    return matrix @ np.array(obj.parent.pose.bones[bone].matrix, np.float64) if bone else matrix


def _animated_settings(obj: Object) -> Iterator[Curve]:
    # In traffic, a channel that stays the same has no keys.
    channels = [(data_path(name), 0) for name in (*BODY, *WHEEL) if obj.wheelcaster.rest.held]
    for owner in filter(None, (obj, obj.data)):
        keyed = [(curve.data_path, curve.array_index) for curve in playing_curves(owner)]
        for path, component in dict.fromkeys(keyed + channels * (owner == obj)):
            with suppress(ValueError):  # The curve's property is gone.
                if not path.startswith(_NOT_EXPORTED) and not isinstance(owner.path_resolve(path), str | set):
                    yield Curve(owner, path, component, [])
    shapes = getattr(obj.data, "shape_keys", None)
    if shapes and shapes.animation_data:
        yield from (Curve(shapes, shape.path_from_id("value"), 0, []) for shape in shapes.key_blocks[1:])


def _nodes(samplers: dict[Object, _Sampler], unit: float) -> list[Node]:
    nodes: dict[tuple[Object, str], Node] = {}
    for obj, sampler in samplers.items():
        parent = None if sampler.is_start else nodes[holder_of(obj), _parent_bone(obj)]
        local = sampler.local() if parent else scaling(unit) @ sampler.local()
        rest = _rest(obj) if sampler.moves and not sampler.by_world else None
        nodes[obj, ""] = Node(
            obj, parent, local, local[0] if rest is None else rest, sampler.moves, "", sampler.curves
        )
        if sampler.poses:
            nodes |= {(obj, node.bone): node for node in _bone_nodes(nodes[obj, ""], sampler.poses)}
    return list(nodes.values())


def _rest(obj: Object) -> Floats | None:
    """Where a moving part stands whatever the shot, if anything says so."""
    if obj.wheelcaster.rest.held:
        return np.array(obj.matrix_parent_inverse @ rest_basis(obj), np.float64)
    if obj.override_library:
        return np.array(obj.matrix_parent_inverse @ obj.override_library.reference.matrix_basis, np.float64)
    return None


def _bone_nodes(armature: Node, samples: list[Floats]) -> Iterator[Node]:
    obj = armature.obj
    columns = np.array(samples, np.float64).reshape(len(samples), -1, 4, 4)
    poses = dict(zip(obj.pose.bones.keys(), columns.transpose(1, 0, 3, 2), strict=True))
    nodes: dict[str, Node] = {}
    for bone in obj.data.bones:  # Blender lists each bone after its parent.
        local, rest, parent = poses[bone.name], np.array(bone.matrix_local, np.float64), armature
        if bone.parent:
            local = inverse(poses[bone.parent.name]) @ local
            rest = inverse(np.array(bone.parent.matrix_local, np.float64)) @ rest
            parent = nodes[bone.parent.name]
        nodes[bone.name] = Node(obj, parent, local, rest, True, bone.name)
        yield nodes[bone.name]
