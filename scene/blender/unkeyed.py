"""Values that the user has changed and not yet keyed, which any change of frame would drop."""

from collections.abc import Iterator
from contextlib import suppress
from math import isclose
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Scene

from . import animation
from .clock import current_frame

_KINDS = (
    "objects",
    "cameras",
    "lights",
    "curves",
    "shape_keys",
    "materials",
    "node_groups",
    "worlds",
    "scenes",
)


class UnkeyedValue(NamedTuple):
    holder: Any
    name: str  # of a property, or in brackets and quotes of a custom one
    value: Any

    def is_lost(self) -> bool:
        return bool(self.value != _plain(self.holder.path_resolve(self.name)))

    def put_back(self) -> None:
        if self.is_lost():
            setattr(self.holder, self.name, self.value)


def take_unkeyed_values(scene: Scene, ignoring: str) -> list[UnkeyedValue]:
    """Evaluates the frame anew, and gives what that dropped, for the caller to put back.

    Of actions with the custom property `ignoring`, only the delta transforms count.
    """
    blocks = [block for kind in _KINDS for block in getattr(bpy.data, kind) if block.is_editable]
    blocks += [tree for block in blocks if (tree := getattr(block, "node_tree", None))]
    frame = current_frame(scene)
    if values := [each for block in blocks for each in _off_their_curves(block, frame, ignoring)]:
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return [each for each in values if each.is_lost()]


def _off_their_curves(block: ID, frame: float, ignoring: str) -> Iterator[UnkeyedValue]:
    """A strip has a time and a blend of its own, so any value that one animates may be off."""
    played = {strip.action for strip in animation.strips_of(block)}
    curves = [curve for action in played for curve in animation.all_curves(action)]
    for curve in curves + animation.curves(block):
        if not (path := curve.data_path).startswith("delta_") and curve.id_data.get(ignoring):
            continue
        with suppress(ValueError, IndexError):  # A curve may outlive its property.
            value = _plain(block.path_resolve(path))
            own = value[curve.array_index] if isinstance(value, tuple) else value
            if (
                not played
                and isinstance(own, int | float)
                and isclose(own, curve.evaluate(frame), rel_tol=1e-6)
            ):
                continue
            cut = path.rindex('["') if path.endswith('"]') else path.rfind(".") + 1
            holder = block.path_resolve(path[:cut].rstrip(".")) if cut else block
            yield UnkeyedValue(holder, path[cut:], value)


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str | set) else tuple(value)
