"""A scratch scene in metres, whose clip starts at frame 0, for Blender's exporters to write."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from math import ceil
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Modifier, Object, bpy_prop_collection
from mathutils import Matrix

from ...physics.arrays import Floats
from ..blender import animation
from ..notes import Kind, Note
from .clip import Curve, ExportClip, Mask
from .matrices import SLACK, decompose, inverse, is_sheared

VANISHED = 1e-4  # the scale of what is out of sight; at 0, exporters lose the poses of its children


class Bone(NamedTuple):
    name: str
    parent: str  # empty for a root; a parent comes before its children
    rest: Floats  # (4, 4) in the armature's frame, without scale
    motion: Floats  # (keys, 4, 4) in the armature's frame: it takes a point from its rest to where it is
    length: float
    deforms: bool = True
    gone: Mask | None = None  # as a node's


class Stage:
    """All that it makes goes when `undo` closes."""

    def __init__(self, clip: ExportClip, name: str, fps: float, undo: ExitStack) -> None:
        self.clip, self.notes = clip, list[Note]()
        self.properties: dict[Object, dict[str, Curve]] = {}  # the keyed ones, by object and by name
        self.bodies: set[Object] = set()  # the stand-ins of the rigs' bodies
        self.for_unreal = False
        self._made: list[ID] = []
        self._lent: list[tuple[ID, str]] = []
        self._named: set[ID] = set()
        self.scene = bpy.data.scenes.new("Stage")
        undo.callback(self._clear)
        self.rename(self.scene, name, bpy.data.scenes)
        self.scene.render.fps, self.scene.render.fps_base = ceil(fps), ceil(fps) / fps
        self.step = fps / clip.keys_per_second  # frames from one key to the next
        self.frames = np.arange(clip.count) * self.step
        self.scene.frame_start, self.scene.frame_end = 0, ceil(self.frames[-1])
        self.scene.frame_current = 0

    def own(self, block: ID) -> ID:
        self._made.append(block)
        return block

    def owns(self, block: ID) -> bool:
        return block in self._made

    def rename(self, block: ID, name: str, kind: bpy_prop_collection) -> None:
        """Borrows the name from whatever has it, since the file calls things by their names here."""
        holder = kind.get((name, None))
        self._named.add(block)
        if holder and holder not in self._named:
            self._lent.append((holder, name))
            holder.name = "Exporting"
        block.name = name

    def add(self, obj: Object, name: str, parent: Object | None = None) -> Object:
        self.scene.collection.objects.link(obj)
        self.rename(obj, name, bpy.data.objects)
        obj.parent, obj.parent_type, obj.matrix_parent_inverse = parent, "OBJECT", Matrix()
        return obj

    def add_new(self, name: str, data: ID | None = None, parent: Object | None = None) -> Object:
        return self.add(bpy.data.objects.new("New", data), name, parent)

    def add_armature(self, name: str, bones: Sequence[Bone]) -> Object:
        obj = self.add_new(name, self.own(bpy.data.armatures.new("New")))
        self.scene.view_layers[0].objects.active = obj
        with self.as_context(active_object=obj, object=obj):
            bpy.ops.object.mode_set(mode="EDIT")
            for bone in bones:
                new = obj.data.edit_bones.new(bone.name)
                new.tail, new.use_deform = (0, bone.length, 0), bone.deforms
                new.matrix, new.parent = Matrix(bone.rest), obj.data.edit_bones.get(bone.parent)
            bpy.ops.object.mode_set(mode="OBJECT")
        # Blender stores a bone as two points and a roll, so its rest is not quite the one that it was given.
        rests = {bone.name: np.array(bone.matrix_local, np.float64) for bone in obj.data.bones}
        motions = {bone.name: bone.motion for bone in bones}
        for bone in bones:
            own = inverse(motions[bone.parent]) @ bone.motion if bone.parent else bone.motion
            pose = inverse(rests[bone.name]) @ own @ rests[bone.name]
            self.move(obj.pose.bones[bone.name], pose, True, bone.gone)
        return obj

    def move(self, thing: Any, matrices: Floats, keyed: bool, gone: Mask | None = None) -> None:
        """Gives an object or a pose bone a plain transform that follows the matrices.

        It shrinks to a point where it is `gone`, since that is the one way to hide that every format has.
        """
        if is_sheared(matrices):
            self.notes.append(
                Note(
                    f'"{thing.name}" shears as it moves, which the file cannot hold. '
                    "Apply the scale of what it hangs from.",
                    Kind.EXPORT,
                    self.clip.rigs[0].start,
                )
            )
        thing.rotation_mode = "QUATERNION"
        channels = decompose(matrices)
        if gone is not None:
            channels, keyed = (
                channels._replace(scale=np.where(gone[:, None], VANISHED, 1) * channels.scale),
                True,
            )
        for name, rows in channels._asdict().items():
            setattr(thing, name, rows[0])
            spread = np.ptp(rows, axis=0).max()
            if (
                name == "scale"
                and gone is None
                and spread < SLACK
                and (isinstance(thing, Object) or np.allclose(rows, 1, SLACK))
            ):
                continue
            if keyed:
                # A part that stands still has keys too, so that playing this clip undoes the one before.
                keys = slice(None) if spread > 1e-7 else [0, -1]
                rows = np.broadcast_to(rows, (len(self.frames), rows.shape[1]))
                self._give_action(thing.id_data)
                animation.write_rows(thing.id_data, thing.path_from_id(name), self.frames[keys], rows[keys])

    def key(self, owner: ID, curve: Curve) -> None:
        self._give_action(owner)
        animation.write_curve(owner, curve.data_path, curve.component, self.frames, curve.values)

    def key_properties(self, obj: Object, channels: Mapping[str, Curve]) -> None:
        for name, curve in channels.items():
            self.properties.setdefault(obj, {})[name] = curve
            obj[name] = float(curve.values[0])
            self.key(obj, curve._replace(data_path=f'["{name}"]'))

    def skins(self) -> list[Modifier]:
        return [each for obj in self.scene.objects for each in obj.modifiers if each.type == "ARMATURE"]

    def show_rest(self) -> None:
        """Goes to a frame past the clip, and keys every bone at rest there."""
        frame = self.scene.frame_end + 1
        for obj in self.scene.objects:
            for curve in animation.curves(obj) if obj.pose else ():
                rest = bpy.types.PoseBone.bl_rna.properties[curve.data_path.rpartition(".")[2]].default_array
                curve.keyframe_points.insert(frame, rest[curve.array_index], options={"FAST"})
        self.scene.frame_set(frame)

    @contextmanager
    def as_context(self, **members: object) -> Iterator[None]:
        """Operators work on the stage within the block. Blender moves the window there, so it is put back."""
        window = bpy.context.window
        shown = {name: getattr(window, name) for name in ("scene", "view_layer")} if window else {}
        try:
            with bpy.context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0], **members):
                yield
        finally:
            for name, value in shown.items():
                if getattr(window, name) != value:
                    setattr(window, name, value)

    def _give_action(self, owner: ID) -> None:
        if animation.action_of(owner) is None:
            animation.assign(owner, self.own(bpy.data.actions.new(owner.name)))

    def _clear(self) -> None:
        bpy.data.batch_remove({*self.scene.objects, *self._made})
        bpy.data.scenes.remove(self.scene)
        for holder, name in self._lent:
            holder.name = name
