"""Sums up all that shapes and places some objects at any frame, from the file's data and with no evaluation.

A sum is the same at every frame, and after saving, undoing, renaming, selecting and baking.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, FCurve, Material, Mesh, Object, Scene

from ..blender import animation, rna
from ..blender.bulk import read
from ..blender.evaluation import unless_deleted
from ..blender.fingerprint import attribute_values
from ..blender.mesh import corner_vertices, face_slots, positions
from ..blender.movement import TRANSFORM
from ..rig import ownership
from ..scenery.rules import collides
from .structs import BlockSum

# These are summed apart, or only where they act.
_OF_OBJECTS = ("modifiers", "constraints", "material_slots", "vertex_groups", "field", "collision", "pose")
_BAKED = ("location", "rotation_", "delta_")
# Only a driver can read anything of these.
_SHAPELESS = (Scene, bpy.types.Camera, bpy.types.Light, bpy.types.World, bpy.types.Speaker)


class Checksums:
    """Each data-block is read once. Drop it when the file changes."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._present = scene, set(scene.objects)
        self._known: dict[ID, BlockSum] = {}
        self._links: dict[ID, int] = {}
        # The people of a crowd share a few meshes.
        self._layers, self._weights = map(lru_cache(maxsize=256), (_layers_of, _weights_of))

    def of(self, blocks: Iterable[ID | None]) -> int:
        """Of these data-blocks and all that they depend on, in any order."""
        found = list(dict.fromkeys(filter(None, blocks)))
        seen, total = set(found), 0
        for block in found:
            own = self._own(block)
            if block not in self._links:
                self._links[block] = self._linked(own)
            total += self._links[block]
            fresh = {*own.needs, *own.members} - seen
            seen |= fresh
            found += fresh
        return total

    def of_settings(self, owner: ID, groups: Iterable[Any], leaving: tuple[type, ...] = ()) -> int:
        """Of some of an owner's settings, and all that they point to, but for the types in `leaving`."""
        own = BlockSum(owner)
        for group in groups:
            own.add_settings(group, leaving)
        return self._linked(own) + self.of(own.needs)

    def _linked(self, own: BlockSum) -> int:
        """It takes in which setting points to what. It looks no further, as pointers may form a loop."""
        return crc32(repr([own.value, *(self._own(each).value for each in own.needs)]).encode())

    def _own(self, block: Any) -> BlockSum:
        if block in self._known:
            return self._known[block]
        own = self._known[block] = BlockSum(block)
        if hasattr(block, "wheelcaster"):
            # What a scene's Only and Leave Out collections do is seen in the scenery.
            own.add_settings(block.wheelcaster, (Collection,) * isinstance(block, Scene))
        if isinstance(block, Object):
            self._add_object(own, block)
        elif isinstance(block, Mesh):
            own.add(positions(block), corner_vertices(block), face_slots(block), block.shape_keys)
        elif isinstance(block, Material):
            own.add(collides(block))
        elif isinstance(block, Collection):
            own.add(block.instance_offset[:], block.hide_viewport, block.hide_render)
            own.members += (*block.objects, *block.children)
            own.add(sum(o.hide_viewport + 2 * o.hide_render for o in block.objects if not o.animation_data))
        elif isinstance(block, Action):
            _add_curves(own, animation.all_curves(block))
            own.add(block.frame_range[:])
        elif isinstance(block, bpy.types.Image):
            pixels = np.empty(len(block.pixels) if block.source in ("FILE", "GENERATED") else 0, np.float32)
            if len(pixels):
                block.pixels.foreach_get(pixels)
            own.add(block.source, pixels)
            own.add(bpy.path.basename(block.filepath), block.colorspace_settings.name)
        elif not isinstance(block, _SHAPELESS):
            own.add_struct(block, ("filepath", "interface", "edit_bones"))  # Save As rewrites paths.
        if isinstance(block, bpy.types.CacheFile):
            own.add(_file_sum(block.filepath, block))
        if isinstance(block, bpy.types.Armature):
            own.add(
                read(block.bones, "matrix_local", np.float32, 16), read(block.bones, "length", np.float32)
            )
        if isinstance(block, Scene):
            _add_curves(own, _keys_of(block, ("wheelcaster.", "gravity")))
            own.add_items(block.animation_data.nla_tracks if block.animation_data else ())
        elif not (isinstance(block, Object) and block.wheelcaster.rest.held):
            _add_animation(own, block)
        return own

    def _add_object(self, own: BlockSum, obj: Object) -> None:
        rest = obj.wheelcaster.rest
        own.add(
            obj in self._present or bool(unless_deleted(obj)), *(slot.material for slot in obj.material_slots)
        )
        own.add_struct(obj, _OF_OBJECTS + _BAKED * rest.held)
        if rest.held:  # A bake sets its transform, and the offsets on that are no part of the simulation.
            own.add(rest.location[:], rest.rotation[:])
        elif obj.pose:
            own.add_struct(obj.pose)
        if obj.wheelcaster.role not in ("NONE", "VEHICLE", "CHARACTER", "BODY"):
            own.add(obj.empty_display_size)  # It is the size of a stop line and the like.
        if obj.type == "MESH" and obj.wheelcaster.road.enabled:
            own.add(read(obj.data.edges, "vertices", np.int32, 2))
        if obj.show_only_shape_key:
            own.add(obj.active_shape_key_index)
        if obj.instance_type in ("VERTS", "FACES"):
            own.members += obj.children
        stack = [*obj.modifiers, *obj.constraints]
        ours = ownership.parts(obj) if stack else ()
        for each in (each for each in stack if each not in ours):
            own.add_struct(each, ("properties", "bakes", "node_warnings"))
            if each.type == "NODES":
                _add_node_inputs(own, each)
            elif each.type == "MESH_CACHE":
                own.add(_file_sum(each.filepath, obj))
        if any(each not in ours for each in obj.modifiers):
            self._add_what_modifiers_read(own, obj)

    def _add_what_modifiers_read(self, own: BlockSum, obj: Object) -> None:
        render = self._scene.render
        if render.use_simplify:
            own.add([getattr(render, name) for name in dir(render) if name.startswith("simplify_")])
        if obj.type == "MESH":
            own.add(*self._layers(obj.data))
            if obj.vertex_groups:
                own.add(obj.vertex_groups.keys(), self._weights(obj.data))
        if any(each.type in ("CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM") for each in obj.modifiers):
            for other in self._scene.objects:
                if any(each.type == "COLLISION" for each in other.modifiers):
                    own.members.append(other)
                if other.field and other.field.type != "NONE":
                    own.members.append(other)
                    own.add_struct(other.field)


def _layers_of(mesh: Mesh) -> Any:
    shown = mesh.copy() if mesh.is_editmode else mesh  # Edit Mode hides the attributes.
    layers = [read(shown.edges, "vertices", np.int32, 2), *attribute_values(shown)]
    if shown != mesh:
        bpy.data.meshes.remove(shown)
    return layers


def _weights_of(mesh: Mesh) -> Any:
    return np.array([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups])


def of_playback(body: Object) -> int:
    """The sum of what moves a baked body: its keys, which the user may have edited, and their offsets."""
    own = BlockSum(body)
    for curve in _keys_of(body, TRANSFORM):
        own.add(curve.mute, len(curve.modifiers), read(curve.keyframe_points, "co", np.float32, 2))
    for name in ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion"):
        own.add(name in own.animated_paths or getattr(body, name)[:])
    return own.value


def _file_sum(filepath: str, owner: ID) -> tuple[int, int]:
    """A cache may hold gigabytes, so its size and its last megabyte stand for it."""
    path = Path(bpy.path.abspath(filepath, library=owner.library))
    if not path.is_file():
        return 0, 0
    with path.open("rb") as file:
        file.seek(max((size := path.stat().st_size) - 2**20, 0))
        return size, crc32(file.read())


def _keys_of(block: Any, paths: tuple[str, ...]) -> list[FCurve]:
    drivers = block.animation_data.drivers if block.animation_data else ()
    return [curve for curve in (*animation.curves(block), *drivers) if curve.data_path.startswith(paths)]


def _add_node_inputs(own: BlockSum, modifier: Any) -> None:
    keyed = [path for path in own.animated_paths if path.startswith(modifier.path_from_id())]
    for socket, value in _node_inputs(modifier):
        if not any(f'"{socket}"' in path or f".{socket}." in path for path in keyed):
            own.add(value[:] if hasattr(value, "__len__") and not isinstance(value, ID) else value)


def _node_inputs(modifier: Any) -> Iterator[tuple[str, Any]]:
    """All that is set for each socket: its value, or the attribute to take in its place."""
    if not hasattr(modifier, "properties"):  # before Blender 5.2
        yield from sorted(modifier.items(), key=lambda item: item[0])
    elif inputs := getattr(modifier.properties, "inputs", None):
        for field in inputs.bl_rna.properties:
            if field.type == "POINTER" and field.identifier != "rna_type":
                socket = getattr(inputs, field.identifier)
                yield from ((field.identifier, getattr(socket, name)) for name in rna.editable(socket))


def _add_animation(own: BlockSum, block: Any) -> None:
    if not (data := getattr(block, "animation_data", None)):
        return
    ours = ownership.parts(block)
    _add_curves(own, [*animation.curves(block), *(each for each in data.drivers if each not in ours)])
    if tracks := [track for track in data.nla_tracks if track not in ours]:
        own.add_items(tracks)
    if tracks or animation.curves(block):
        own.add(data.action_blend_type, data.action_extrapolation, data.action_influence, data.use_nla)


def _add_curves(own: BlockSum, curves: list[FCurve]) -> None:
    for curve in curves:
        own.add_struct(curve, ("group", "color", "lock"))
        own.add(bool(curve.group and curve.group.mute))
        if driver := curve.driver:
            for variable in driver.variables:
                own.add(variable.name)
                for target in variable.targets:
                    _add_driving_value(own, target.id or bpy.context.scene, target.data_path)
            for name in curve.id_data.keys() if driver.use_self else ():
                _add_driving_value(own, curve.id_data, f'["{name}"]')


def _add_driving_value(own: BlockSum, block: Any, path: str) -> None:
    """A driver can read what no other sum has: a custom property, another add-on's, a camera's lens."""
    try:
        value = block.path_resolve(path)
    except ValueError:
        return
    whole = path if path.endswith('"]') else path.rstrip("]0123456789").removesuffix("[")
    if curves := _keys_of(block, (whole,)):
        if isinstance(block, Scene):
            _add_curves(own, [curve for curve in curves if not own.has(curve)])
    elif whole in BlockSum(block).animated_paths or whole.startswith(("frame_current", "frame_float")):
        return
    elif isinstance(value, int | float) and (isinstance(block, _SHAPELESS) or not _is_blenders(block, path)):
        own.add(value)


def _is_blenders(block: ID, path: str) -> bool:
    """Such a property is in its data-block's sum, or follows from that and may differ from frame to frame."""
    field = block.bl_rna.properties.get(re.split(r"[.\[]", path)[0])
    return bool(field and not field.is_runtime and '"]' not in path.rpartition(".")[2])
