"""Borrows a rig's objects and the current frame to show a live drive, and gives them back as they were."""

from collections.abc import Sequence

from bpy.types import Action, Object, PoseBone, Scene, ViewLayer

from ..blender import animation, rigid_bodies
from ..rig import visibility
from ..rig.rest_state import TRANSFORM_PATHS
from ..rig.rigs import Rig, descendants


class SavedSceneState:
    """The drive sets its own transforms after each change of frame, but where it lifts the keys."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rig: Rig) -> None:
        self._scene, self._view_layer = scene, view_layer
        self._frame = scene.frame_current, scene.frame_subframe
        self._transforms: list[tuple[Object, str, str, dict[str, tuple[float, ...]]]] = []
        self._figure = [
            obj for obj in (rig.body, *descendants(rig.body)) if obj.visible_get(view_layer=view_layer)
        ]
        self._selected = set(view_layer.objects.selected)
        self._hidden: list[Object] = []
        self._stale: list[Object] = []
        self._scales: dict[Object, tuple[float, ...]] = {}  # of the bodies that are shrunk out of sight
        self._lifted: list[tuple[Object, Action, str]] = []
        self._released_props = rigid_bodies.release_props(scene)

    def borrow(self, rig: Rig) -> None:
        """Call it for each rig that the drive moves, before it does."""
        self._transforms += [(obj, "", obj.rotation_mode, _transform(obj)) for obj in rig.moving]
        marks = rig.start.wheelcaster.delivery.made.skid_marks  # They belong to the earlier bake.
        if marks and marks.visible_get(view_layer=self._view_layer):
            self._stale.append(marks)

    def lift_keys(self, rigs: Sequence[Rig]) -> bool:
        """Takes away the actions that would undo a pose at a change of frame, unless something else would."""
        animated = [obj for rig in rigs for obj in rig.moving if obj.animation_data]
        for data in (obj.animation_data for obj in animated):
            if data.nla_tracks or any(each.data_path in TRANSFORM_PATHS for each in data.drivers):
                return False
        for obj in filter(animation.action_of, animated):
            self._lifted.append((obj, obj.animation_data.action, animation.slot_of(obj)))
            animation.assign(obj, None)
        return True

    def borrow_pose(self, armature: Object) -> None:
        self._transforms.append((armature, "", armature.rotation_mode, _transform(armature)))
        self._transforms += [
            (armature, bone.name, bone.rotation_mode, _transform(bone)) for bone in armature.pose.bones
        ]

    def hide(self, figure: bool) -> None:
        """Hide what an earlier bake left on the ground, and with `figure` all that hangs under the body."""
        self._hide_only([*self._stale, *(self._figure if figure else ())])

    def show_body(self, body: Object, shown: bool) -> None:
        """Hides a car that is off its lane, whatever an earlier bake says. It is fastest to shrink it."""
        visibility.show_now(body)
        if shown and body in self._scales:
            body.scale = self._scales.pop(body)
        elif not (shown or body in self._scales):
            self._scales[body], body.scale = body.scale[:], (0.0, 0.0, 0.0)

    def give_back(self) -> None:
        self._hide_only([])
        for obj, action, slot in self._lifted:
            if _exists(obj):
                animation.assign(obj, action, slot)
        if self._released_props:
            rigid_bodies.bake_cache(self._scene)
        self._scene.frame_set(self._frame[0], subframe=self._frame[1])
        for obj, bone, mode, values in self._transforms:
            if _exists(obj) and (owner := obj.pose.bones.get(bone) if bone else obj):
                owner.rotation_mode = mode
                for path, value in values.items():
                    setattr(owner, path, value)
        self._view_layer.update()

    def _hide_only(self, objects: list[Object]) -> None:
        if objects == self._hidden:
            return
        for obj in filter(_exists, self._hidden):
            obj.hide_set(False, view_layer=self._view_layer)
        self._view_layer.update()  # only then can they be selected
        for obj in filter(_exists, self._hidden):
            obj.select_set(obj in self._selected, view_layer=self._view_layer)
        self._hidden = objects
        for obj in objects:
            obj.hide_set(True, view_layer=self._view_layer)


def _transform(owner: Object | PoseBone) -> dict[str, tuple[float, ...]]:
    return {path: getattr(owner, path)[:] for path in (*TRANSFORM_PATHS, "scale")}


def _exists(obj: Object) -> bool:
    """Another window or a script can delete an object during a drive."""
    try:
        return bool(obj.users)
    except ReferenceError:
        return False
