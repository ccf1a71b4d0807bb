"""A temporary scene, in which objects are evaluated without any change to them or to the user's scene.

`evaluated` keeps hidden objects hidden, so Blender lists neither them nor their instances. Here they show.
Here too a copy can be given other modifier settings than the user's object has.
"""

from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, Depsgraph, Object, Scene
from mathutils import Matrix

from .clock import set_frame
from .movement import may_appear
from .pointers import local_copy


class ScratchScene:
    """Use it in a `with` block, at whose end the scene and its copies are deleted."""

    def __init__(self, like: Scene, frame: float) -> None:
        self.scene = bpy.data.scenes.new("Wheelcaster Scratch")
        self.originals: dict[ID, ID] = {}  # the user's data for each copy
        self.scene.render.fps, self.scene.render.fps_base = like.render.fps, like.render.fps_base
        self.scene.frame_start, self.scene.frame_end = like.frame_start, like.frame_end
        self.scene.camera = like.camera  # Nodes can ask for it.
        set_frame(self.scene, frame)

    def __enter__(self) -> "ScratchScene":
        return self

    def __exit__(self, *_error: object) -> None:
        bpy.data.batch_remove([self.scene, *self.originals])

    def add(self, obj: Object) -> Object:
        """Puts an object in the scene and returns it. One that is always disabled is replaced by a copy."""
        if obj.hide_viewport and not may_appear(obj):
            return self.add_copy(obj)
        self.scene.collection.objects.link(obj)
        return obj

    def add_copy(self, obj: Object) -> Object:
        """Puts a visible copy in the scene, which the caller may change."""
        copy = self.copy_of(obj)
        copy.hide_viewport = False
        self.scene.collection.objects.link(copy)
        return copy

    def copy_of(self, block: ID) -> ID:
        """A copy that is in no scene, and is deleted with this one."""
        return self.adopt(local_copy(block), block)

    def adopt(self, copy: ID, original: ID) -> ID:
        self.originals[copy] = self.originals.get(original, original)
        return copy

    def evaluate(self, frame: float) -> Depsgraph:
        """Unlike an update of a view layer, this writes none of its results to the user's objects."""
        self.scene.frame_set(int(frame // 1), subframe=frame % 1)
        return self.scene.view_layers[0].depsgraph


def visiting(scene: Scene, obj: Object, frames: Iterable[float]) -> Iterator[Object]:
    """An object as it is evaluated at each frame, while the scene stays at its own. Run it to its end."""
    with ScratchScene(scene, 0) as scratch:
        shown = scratch.add(obj)
        for frame in frames:
            yield shown.evaluated_get(scratch.evaluate(frame))


def matrices_at(scene: Scene, obj: Object, frames: Iterable[float]) -> list[Matrix]:
    return [each.matrix_world.copy() for each in visiting(scene, obj, frames)]
