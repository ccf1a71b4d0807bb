"""Evaluates the objects of the only colliding collection while they are hidden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bpy.types import Depsgraph, Object, Scene

from ..blender.clock import current_frame
from ..blender.scratch import ScratchScene


class EvaluatedScene(NamedTuple):
    """An evaluated scene to read from."""

    depsgraph: Depsgraph
    copied: dict[Object, Object]  # the user's object for each temporary copy


@contextmanager
def view_of(scene: Scene, depsgraph: Depsgraph, needed: set[Object] | None) -> Iterator[EvaluatedScene]:
    """The scene's own evaluation if that has all the needed objects, or else that of a temporary scene.

    Blender does not evaluate what is hidden, and showing it for a moment would write to the user's data.
    """
    if all(obj.visible_get(view_layer=depsgraph.view_layer) for obj in needed or ()):
        yield EvaluatedScene(depsgraph, {})
        return
    with ScratchScene(scene, current_frame(scene)) as scratch:
        for obj in sorted(needed or (), key=lambda each: each.name_full):
            scratch.add(obj)
        layer = scratch.scene.view_layers[0]
        layer.update()
        yield EvaluatedScene(layer.depsgraph, scratch.originals)
