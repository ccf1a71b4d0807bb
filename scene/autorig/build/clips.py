"""Showroom clips: animation that came with a model and opens its doors or takes it apart."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from bpy.types import Object, Scene

from ...blender import animation
from ...blender.bulk import read
from ...blender.clock import current_frame, set_frame
from ..detect.islands import lengths

_SAMPLES = 7  # The clip is looked at on this many frames.
# Another frame is only taken if the model's spread there is under this share of the current.
_TIGHTER = 0.995


def clip_frames(obj: Object) -> list[float]:
    """The first and last frames of the keys and strips that move an object or its bones, if there are any."""
    data = obj.animation_data
    if data is None:
        return []
    frames: list[float] = []
    for curve in animation.curves(obj):
        if curve.data_path.rpartition(".")[2].removeprefix("delta_").startswith(("loc", "rot", "scale")):
            values = read(curve.keyframe_points, "co", np.float32, 2)[:, 1]
            if curve.modifiers or (values != values[:1]).any():
                frames.extend(curve.range())
    for track in data.nla_tracks if data.use_nla else ():
        for strip in () if track.mute else track.strips:
            frames += (strip.frame_start, strip.frame_end)
    return frames


@contextmanager
def put_together(scene: Scene, objects: Sequence[Object]) -> Iterator[None]:
    """Holds the scene on the frame where the model is most compact, since a clip may begin with it apart."""
    meshes = [obj for obj in objects if obj.type == "MESH"]
    frames = [frame for obj in objects for frame in clip_frames(obj)]
    if not (meshes and frames):
        yield
        return
    now, body = current_frame(scene), max(meshes, key=lambda obj: obj.dimensions.length)
    best, least = now, _TIGHTER * _spread(meshes, body)
    try:
        for frame in np.linspace(min(frames), max(frames), _SAMPLES).tolist():
            set_frame(scene, frame)
            if (spread := _spread(meshes, body)) < least:
                best, least = frame, spread
        set_frame(scene, best)
        yield
    finally:
        set_frame(scene, now)


def _spread(meshes: list[Object], body: Object) -> float:
    """How large the parts are and how far from the body's middle. A wheel's spin changes neither."""
    boxes = np.array([obj.bound_box for obj in meshes], np.float64)
    matrices = np.array([obj.matrix_world for obj in meshes], np.float64)
    middles = np.einsum("nij,nj->ni", matrices[:, :3, :3], boxes.mean(axis=1)) + matrices[:, :3, 3]
    sizes = lengths(np.ptp(boxes, axis=1) * lengths(matrices[:, :3, :3].transpose(0, 2, 1)))
    own, scale = meshes.index(body), body.matrix_world.median_scale
    # A clip that shrinks the whole model, or a part to nothing, does not put it together.
    if not scale or ((sizes == 0) & np.ptp(boxes, axis=1).any(axis=1)).any():
        return np.inf
    return float((lengths(middles - middles[own]) + sizes).sum() / scale)
