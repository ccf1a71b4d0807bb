"""Evaluates the objects of the only colliding collection while they are hidden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..blender.clock import current_frame, set_frame
from ..blender.evaluation import may_appear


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
    stage = bpy.data.scenes.new("Wheelcaster stand-ins")
    copied: dict[Object, Object] = {}
    try:
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        set_frame(stage, current_frame(scene))
        for obj in sorted(needed or (), key=lambda each: each.name_full):
            shown = obj
            if obj.hide_viewport and not may_appear(obj):
                shown = obj.copy()
                copied[shown] = obj
                shown.hide_viewport = False
            stage.collection.objects.link(shown)
        layer = stage.view_layers[0]
        layer.update()
        yield EvaluatedScene(layer.depsgraph, copied)
    finally:
        bpy.data.batch_remove([stage, *copied])
