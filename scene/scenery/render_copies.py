"""Temporary copies that evaluate in the viewport as their originals do in a render.

Blender gives its render's evaluation to render engines alone. So what differs there is copied with its render
settings in place of its viewport settings, and so is all that is built from it.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Collection, Curve, MetaBall, NodeTree, Object, ParticleSettings, Scene

from ..blender import animation, pointers
from ..blender.movement import playing_curves
from ..blender.scratch import ScratchScene
from .changes import is_simulated, shaping_data, with_dependents

# Each viewport setting of a type of modifier, and the setting that takes its place in a render.
_TWINS = {
    "SUBSURF": {"levels": "render_levels"},
    "MULTIRES": {"levels": "render_levels"},
    "SCREW": {"steps": "render_steps"},
    "OCEAN": {"viewport_resolution": "resolution"},
}
_IS_VIEWPORT = "GeometryNodeIsViewport"


def differing_data(scene: Scene) -> set[ID]:
    """All data that may have another shape in a render, by its own settings or through other data."""
    blocks = list(shaping_data())
    return with_dependents([block for block in blocks if _differs(block, scene)], blocks)


def least_triangles(obj: Object, scene: Scene) -> int:
    """What subdivision makes of a mesh in a render, known before Blender sets about it."""
    corners, render = len(obj.data.loops) if obj.type == "MESH" else 0, scene.render
    most = render.simplify_subdivision_render if render.use_simplify else 99
    for modifier in (each for each in obj.modifiers if each.show_render):
        if modifier.type in ("SUBSURF", "MULTIRES"):
            corners *= 4 ** min(modifier.render_levels, most)
        elif modifier.type in ("DECIMATE", "MASK", "NODES", "REMESH"):  # These may take faces away.
            break
    return corners // 2 if obj.type == "MESH" and corners > len(obj.data.loops) else 0


class RenderCopies:
    """Makes the copies for a scratch scene, which deletes them."""

    def __init__(self, scratch: ScratchScene, like: Scene, differing: set[ID]) -> None:
        self._scratch, self._differing = scratch, differing
        self._copies: dict[ID, ID] = {}
        ours, theirs = scratch.scene.render, like.render
        ours.use_simplify, ours.simplify_subdivision = theirs.use_simplify, theirs.simplify_subdivision_render
        ours.simplify_child_particles = theirs.simplify_child_particles_render

    def of(self, block: ID) -> ID | None:
        """The copy, or None if the block itself will do. A copy would lose the cache of a simulation."""
        if block not in self._copies and block in self._differing and not is_simulated(block):
            if isinstance(block, Collection):
                self._copies[block] = copy = self._scratch.adopt(bpy.data.collections.new(block.name), block)
                self._fill(copy, block)
            else:
                self._copies[block] = copy = self._scratch.copy_of(block)
                self._adjust(copy)
        return self._copies.get(block)

    def _fill(self, copy: Collection, original: Collection) -> None:
        copy.instance_offset, copy.hide_viewport = original.instance_offset, original.hide_viewport
        for obj in original.objects:
            copy.objects.link(self.of(obj) or obj)
        for child in original.children:
            copy.children.link(self.of(child) or child)

    def _adjust(self, copy: Any) -> None:
        for holder, name, value in list(_render_values(copy)):
            setattr(holder, name, value)
        if isinstance(copy, Object):
            self._swap_keys(copy)
            inverse, kind = copy.matrix_parent_inverse.copy(), copy.parent_type
            for holder in (copy, *pointers.holders(copy, of_data=False), *copy.particle_systems):
                pointers.repoint(holder, self.of)
            if copy.parent:  # A new parent resets these.
                copy.parent_type, copy.matrix_parent_inverse = kind, inverse
        elif isinstance(copy, NodeTree):
            for link in [link for link in copy.links if link.from_node.bl_idname == _IS_VIEWPORT]:
                copy.links.new(copy.nodes.new("FunctionNodeInputBool").outputs[0], link.to_socket)
            for holder in pointers.node_holders(copy):
                pointers.repoint(holder, self.of)
        else:
            pointers.repoint(copy, self.of)

    def _swap_keys(self, copy: Object) -> None:
        """The keys and drivers of render settings take over the viewport settings."""
        twins = _twin_paths(copy)
        if not twins:
            return
        if action := animation.action_of(copy):
            animation.assign(copy, self._scratch.copy_of(action), animation.slot_of(copy))
        for curve in (*animation.curves(copy), *copy.animation_data.drivers):
            if curve.data_path in twins.values():
                curve.mute = True
            curve.data_path = twins.get(curve.data_path, curve.data_path)


def _twins(modifier: Any) -> dict[str, str]:
    return {"show_viewport": "show_render", **_TWINS.get(modifier.type, {})}


def _twin_paths(obj: Object) -> dict[str, str]:
    """The data path of the viewport setting for that of each render setting, if any of them is animated."""
    paths = {
        modifier.path_from_id(rendered): modifier.path_from_id(shown)
        for modifier in (obj.modifiers if obj.animation_data else ())
        for shown, rendered in _twins(modifier).items()
    }
    animated = {curve.data_path for curve in playing_curves(obj)} if paths else set()
    return {} if animated.isdisjoint((*paths, *paths.values())) else paths


def _render_values(block: Any) -> Iterator[tuple[Any, str, Any]]:
    """The holder and the name of each viewport setting, with the value that a render uses."""
    if isinstance(block, Object):
        for modifier in block.modifiers:
            yield from ((modifier, name, getattr(modifier, twin)) for name, twin in _twins(modifier).items())
        if block.modifiers or block.instance_type != "NONE":
            yield block, "show_instancer_for_viewport", block.show_instancer_for_render
        for modifier in block.modifiers if block.type == "MESH" and block.data.is_editmode else ():
            yield modifier, "show_in_editmode", True
    elif isinstance(block, Curve):
        yield block, "resolution_u", block.render_resolution_u or block.resolution_u
        yield block, "resolution_v", block.render_resolution_v or block.resolution_v
    elif isinstance(block, MetaBall):
        yield block, "resolution", block.render_resolution
    elif isinstance(block, ParticleSettings) and block.render_type in ("OBJECT", "COLLECTION"):
        yield block, "display_percentage", 100
        yield block, "display_method", "RENDER"
        if block.child_type != "NONE":
            yield block, "child_percent", block.rendered_child_count


def _differs(block: ID, scene: Scene) -> bool:
    if isinstance(block, Object) and not block.modifiers and block.instance_type == "NONE":
        return False
    if isinstance(block, NodeTree):
        return any(node.bl_idname == _IS_VIEWPORT for node in block.nodes)
    if any(getattr(holder, name) != value for holder, name, value in _render_values(block)):
        return True
    render = scene.render
    if isinstance(block, ParticleSettings):
        return render.use_simplify and block.child_type != "NONE"
    if not (isinstance(block, Object) and block.modifiers):
        return False
    cap = min(render.simplify_subdivision, render.simplify_subdivision_render)
    capped = render.use_simplify and any(getattr(each, "levels", 0) > cap for each in block.modifiers)
    return capped or block.mode == "SCULPT" or bool(_twin_paths(block))
