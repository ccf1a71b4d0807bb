"""Borrows a 3D viewport for a live drive, and gives it back as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Area, Context, SpaceView3D
from mathutils import Quaternion, Vector

from ..scene.errors import SceneError
from ..scene.live.camera import Viewpoint

LENS = 38.0  # mm of the viewport, for about 87° across
NEAR = 0.5  # of the eye's clearance, so that not even the corners of the near plane reach into a wall
FAR = 10_000.0  # clearances that can be seen at least
_CLUTTER = (
    "show_cursor",
    "show_extras",
    "show_object_origins",
    "show_outline_selected",
    "show_relationship_lines",
    "show_text",
)


def find_viewport(context: Context) -> Area:
    """The viewport that the operator was called from, or else the window's largest."""
    areas = [area for area in context.screen.areas if area.type == "VIEW_3D"] if context.screen else []
    if not areas:
        raise SceneError("A live drive needs a 3D Viewport. Open one in this window.")
    return context.area if context.area in areas else max(areas, key=lambda area: area.width * area.height)


def eye_of(space: SpaceView3D) -> tuple[Vector, Quaternion]:
    """Where a viewport looks from. An orthographic one sees from half its range behind its centre."""
    region = space.region_3d
    eye, rotation, _ = region.view_matrix.inverted().decompose()
    if region.view_perspective == "ORTHO":
        eye = region.view_location + rotation @ Vector((0, 0, space.clip_end / 2))
    return eye, rotation


@contextmanager
def borrowing(space: SpaceView3D, view: Viewpoint, unit: float) -> Iterator[None]:
    """Makes it a free perspective view with nothing of the editor's in the way. `unit` is in metres."""
    region, clearance = space.region_3d, view.clearance / unit
    far = max(space.clip_end, FAR * clearance)
    was_side_view = region.is_orthographic_side_view
    changes: list[tuple[Any, str, Any]] = [
        (space, "lock_object", None),
        (space, "lock_cursor", False),
        (space, "show_gizmo", False),
        (space, "lens", LENS),
        (space, "clip_start", NEAR * clearance),
        (space, "clip_end", far),
        *((space.overlay, name, False) for name in _CLUTTER),
        (region, "view_perspective", "PERSP"),
        (region, "lock_rotation", False),
        (region, "view_distance", clearance),
    ]
    saved = [(owner, name, getattr(owner, name)) for owner, name, _ in changes]
    saved += [(region, name, getattr(region, name).copy()) for name in ("view_location", "view_rotation")]
    try:
        for owner, name, value in changes:
            setattr(owner, name, value)
        region.is_orthographic_side_view = False
        yield
    finally:
        for owner, name, value in saved:
            setattr(owner, name, value)
        region.is_orthographic_side_view = was_side_view


def look_through(space: SpaceView3D, view: Viewpoint, unit: float) -> None:
    region, rotation = space.region_3d, Quaternion(view.rotation)
    # The grid takes its spacing from the distance to the view's centre, so that is kept well ahead.
    region.view_distance = distance = max(view.boom, view.clearance / NEAR) / unit
    region.view_rotation = rotation
    region.view_location = Vector(view.eye) / unit + rotation @ Vector((0, 0, -distance))
