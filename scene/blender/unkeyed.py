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

    def put_back(self) -> None:
        if self.value != _plain(self.holder.path_resolve(self.name)):
            setattr(self.holder, self.name, self.value)


def unkeyed_values(scene: Scene, ignoring: str) -> list[UnkeyedValue]:
    """Those that differ from their curves. Actions with the custom property `ignoring` are passed over."""
    blocks = [block for kind in _KINDS for block in getattr(bpy.data, kind) if block.is_editable]
    blocks += [tree for block in blocks if (tree := getattr(block, "node_tree", None))]
    keyed = (each for each in blocks if (action := animation.action_of(each)) and not action.get(ignoring))
    return [value for block in keyed for value in _off_their_curves(block, current_frame(scene))]


def _off_their_curves(block: ID, frame: float) -> Iterator[UnkeyedValue]:
    for curve in animation.curves(block):
        with suppress(ValueError, IndexError):  # A curve may outlive its property.
            path = curve.data_path
            value = _plain(block.path_resolve(path))
            own = value[curve.array_index] if isinstance(value, tuple) else value
            if isinstance(own, int | float) and isclose(own, curve.evaluate(frame), rel_tol=1e-6):
                continue
            cut = path.rindex('["') if path.endswith('"]') else path.rfind(".") + 1
            holder = block.path_resolve(path[:cut].rstrip(".")) if cut else block
            yield UnkeyedValue(holder, path[cut:], value)


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str | set) else tuple(value)
