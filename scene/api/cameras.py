"""Adds cameras to rigs, and cuts between them."""

from typing import Any

import numpy as np
from bpy.types import Object, TimelineMarker
from mathutils import Matrix

from ..baking.extras.cameras.filming import film
from ..blender.rollback import all_or_nothing
from ..edit import cameras
from ..errors import ArgumentError, SceneError
from ..notes import Note, worst_first
from ..rig.cameras import KINDS, cameras_among
from ..rig.rigs import Rig
from ..scenery import Scenery
from . import arguments


def add_camera(start: Object, kind: str = "TRACKING", view: Any = None, lens: float | None = None) -> Object:
    """A camera that films the rig, and is now the scene's. `view` is its world matrix at this frame."""
    scene, layer = arguments.current()
    arguments.home(None, scene)
    rig, kind = (
        Rig.of(arguments.start(start, scene)),
        arguments.choice("kind", kind, (each[0] for each in KINDS)),
    )
    if view is not None and not (
        isinstance(view, Matrix) and np.shape(view) == (4, 4) and np.isfinite(view).all()
    ):
        raise ArgumentError(f"view must be a finite 4 by 4 Matrix, not {view!r}")
    lens = None if lens is None else arguments.number("lens", lens, 1, 5000)
    camera = cameras.add_camera(scene, Scenery(scene, layer.depsgraph).world, rig, kind, view, lens)
    layer.update()
    return camera


def update_cameras() -> list[Note]:
    """Keys every camera anew from its rig's keys. Call it after keying a setting or moving a tripod."""
    scene, layer = arguments.current()
    with all_or_nothing(scene, found := cameras_among(scene.objects)):
        notes = film(scene, Scenery(scene, layer.depsgraph).world, found)
    layer.update()
    return worst_first(notes)


def cut_here(camera: Object, frame: int | None = None) -> TimelineMarker:
    """Cuts to any camera at a frame, by default the current one."""
    scene, _ = arguments.current()
    if arguments.one("camera", camera, scene).type != "CAMERA":
        raise SceneError(f'"{camera.name}" is no camera.')
    last = arguments.LAST_FRAME
    return cameras.cut_to(
        scene, camera, scene.frame_current if frame is None else arguments.whole("frame", frame, -last, last)
    )
