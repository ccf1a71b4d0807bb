"""Reads actions as clips for any figure, whichever armature they were made for.

One library serves a whole bake, so that figures which share clips read them once.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...physics.gait import Clip, Humanoid, measure_clip, measure_jump
from ...physics.gait.built_in import built_in_clip
from ...physics.gait.retarget import HumanMotion, capture, perform
from ..errors import SceneError
from ..rig.clip_sources import action_owners
from ..rig.ownership import BAKED
from ..rig.rigs import find_start
from .armature import Armature, SharedReads
from .body import Body, missing_bones, read_armature, read_humanoid
from .skin import is_skinned_to, parent_matrix

# Rest poses are one if their axes differ by less, and their joints by this share of the size.
SAME_REST = 2e-3
_Result = TypeVar("_Result")


class ClipLibrary:
    def __init__(self, fps: float) -> None:
        self.fps = fps
        self.shared: SharedReads = {}

    @cached_property
    def owners(self) -> dict[Action, list[Object]]:
        return action_owners()

    @cached_property
    def spare_actions(self) -> list[Action]:
        """Those of armatures that move no mesh, which is how a file of clips comes in."""
        free = {obj for owners in self.owners.values() for obj in owners if not find_start(obj)}
        spare = {obj for obj in free if obj.users_collection and not self._skins(obj)}
        actions = (action for action, owners in self.owners.items() if spare.intersection(owners))
        return sorted((action for action in actions if not action.get(BAKED)), key=lambda action: action.name)

    def source_of(self, action: Action, obj: Object, kept: Object | None = None) -> Object:
        """Gives the armature that an action was made for, or `obj` if that has the same rest pose."""
        owners = self.owners.get(action, [])
        if obj in owners and action not in self.spare_actions:
            owners = []
        source = kept if kept and kept.type == "ARMATURE" else next(iter(owners), obj)
        return obj if source == obj or _rests_alike(source, obj) else source

    def clip(self, body: Body, action: Action, kind: str = "", kept: Object | None = None) -> Clip:
        """`kept` is the action's armature as the rig has it. A `SceneError` says why it does not fit."""
        source = self.source_of(action, body.armature.obj, kept)
        measure = measure_jump if kind == "jump" else measure_clip
        own = None if source == body.armature.obj else source

        def read() -> Clip:
            if body.armature.curves_in(action) and not (own and body.humanoid):
                poses, frames = body.armature.sample(action)
            else:
                motion, frames = self._motion(action, own or self._any_that_fits(action), body)
                assert body.humanoid
                poses = perform(body.humanoid, motion)
            return measure(body.figure, poses, frames / self.fps)

        return self._once((_build(body), action, own, measure), read)

    def built_in(self, body: Body, kind: str) -> Clip:
        human, build = body.humanoid, _build(body)
        assert human
        spread = self._once((build, "spread"), body.arm_spread)
        return self._once((build, kind), lambda: built_in_clip(body.figure, human, kind, spread))

    def _motion(self, action: Action, source: Object | None, body: Body) -> tuple[HumanMotion, float]:
        name = body.armature.obj.name
        if source is None:
            raise SceneError(
                f'The clip "{action.name}" is not for the bones of "{name}", and its own armature is gone. '
                "Import it again, or choose another."
            )
        if not body.humanoid:
            raise SceneError(
                f'"{name}" cannot take the clip "{action.name}" from "{source.name}": its {body.missing()} '
                "were not found. Pick them under Rig > Figure > Bones."
            )
        armature, human = self._once(("source", source), lambda: self._source(source, action))
        if not human or (body.humanoid.bones.arms and not human.bones.arms):
            raise SceneError(
                f'"{name}" cannot take the clip "{action.name}": the {missing_bones(human)} '
                f'of "{source.name}" were not found. Select it, and pick them under Humanoid Bones.'
            )

        def read() -> tuple[HumanMotion, float]:
            poses, frames = armature.sample(action)
            return capture(human, poses), frames

        return self._once(("motion", action, source), read)

    def _source(self, obj: Object, action: Action) -> tuple[Armature, Humanoid | None]:
        armature, _ = read_armature(obj, Matrix(parent_matrix(obj)), self._skins(obj), self.shared)
        return armature, read_humanoid(armature, action, obj.wheelcaster.clips, is_turned=True)[1]

    def _any_that_fits(self, action: Action) -> Object | None:
        armatures = (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.pose)
        return next((obj for obj in armatures if Armature(obj, Matrix()).curves_in(action)), None)

    def _skins(self, armature: Object) -> list[Object]:
        meshes = self._once(
            "meshes", lambda: [obj for obj in bpy.data.objects if obj.vertex_groups or obj.parent_bone]
        )
        return [obj for obj in meshes if is_skinned_to(obj, armature)]

    def _once(self, key: Hashable, read: Callable[[], _Result]) -> _Result:
        if key not in self.shared:
            self.shared[key] = read()
        return self.shared[key]


def _build(body: Body) -> Hashable:
    """It is the same for figures that are built and sized alike, such as copies of one rig."""
    arrays = (body.figure.skeleton.offsets, *body.standing, body.skin.points)
    bones = body.humanoid and tuple(body.humanoid.bones.parts())
    feet = tuple(leg.foot for leg in body.figure.legs)
    return tuple(body.armature.joints), bones, feet, *(hash((each.round(5) + 0).tobytes()) for each in arrays)


def _rests_alike(source: Object, obj: Object) -> bool:
    pairs = [
        (bone.matrix_local, own.matrix_local)
        for bone in source.data.bones
        if (own := obj.data.bones.get(bone.name))
    ]
    if 2 * len(pairs) <= len(source.data.bones):
        return False
    rests = np.array(pairs)[..., :3, :]
    gaps = np.abs(rests[:, 0] - rests[:, 1])
    return bool(
        gaps[..., :3].max() < SAME_REST and gaps[..., 3].max() <= SAME_REST * np.abs(rests[..., 3]).max()
    )
