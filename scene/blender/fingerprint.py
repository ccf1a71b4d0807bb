"""What a data-block or a part of one is like now, to tell later whether anyone has changed it.

A fingerprint has a checksum for each setting. Blender versions and other add-ons differ in their settings, so
two fingerprints are compared only where both have one.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Mesh, NodeTree, Object, bpy_struct

from . import animation, rna
from .bulk import read
from .mesh import corner_vertices, face_slots

Fingerprint = dict[str, int]
Entries = Iterator[tuple[str, object]]

# Settings that change by themselves, or by looking at the object.
VOLATILE = (
    *("name", "tag", "matrix_", "dimensions", "active", "is_", "select", "execution_time", "texspace_"),
    *("show_expanded", "open_", "use_extra_user", "use_nodes", "paint_", "wheelcaster", "bl_"),
    *("use_backface_culling_lightprobe_volume", "subsurface_method"),  # A newer Blender rewrites these.
)
_NESTED = ("rigid_body", "dof", "driver")
_LISTS = (
    "modifiers",
    "constraints",
    "variables",
    "targets",
    "strips",
    "vertex_groups",
    "splines",
    "points",
    "bezier_points",
)
# Attributes that Edit Mode or a newer Blender adds and drops by itself.
_IMPLIED = ("material_index", "sharp_face", "sharp_edge", "custom_normal", "uv_seam")
_BEZIER = 2  # a value of `Keyframe.interpolation`


def fingerprint(thing: bpy_struct, skips: Callable[[bpy_struct], bool] = lambda _part: False) -> Fingerprint:
    """`skips` picks the modifiers, constraints, drivers, tracks and actions that are to be left out."""
    return {
        key: crc32(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        for key, value in _entries(thing, skips)
    }


def differences(before: Fingerprint, after: Fingerprint) -> set[str]:
    return {key for key in before.keys() & after.keys() if before[key] != after[key]}


def unnumbered(name: str) -> str:
    """A name without the number that Blender gives to copies, and to appended data whose name is taken."""
    return re.sub(r"\.\d{3,}$", "", name)


def _entries(thing: Any, skips: Callable[[bpy_struct], bool]) -> Entries:
    if isinstance(thing, ID):
        yield from _block(thing, skips)
    if isinstance(thing, FCurve):
        yield from _curve(thing)
    elif isinstance(thing, bpy.types.Light) and thing.animation_data:  # What a driver sets is no edit.
        yield from _settings(thing, [curve.data_path for curve in thing.animation_data.drivers])
    elif not isinstance(thing, Action | Mesh | NodeTree):
        yield from _settings(thing)
    for name in _NESTED:
        if inner := getattr(thing, name, None):
            yield from _under(name, _entries(inner, skips))
    for name in _LISTS:
        if hasattr(thing, name):
            yield from _listed(name, [each for each in getattr(thing, name) if not skips(each)], skips)
    if isinstance(thing, bpy.types.NodesModifier):
        yield "inputs", [_plain(value) for _, value in node_inputs(thing)]


def _block(block: ID, skips: Callable[[bpy_struct], bool]) -> Entries:
    yield "name", unnumbered(block.name)
    simple = {key: value for key, value in block.items() if isinstance(value, int | float | str)}
    yield "properties", sorted(item for item in simple.items() if not item[0].startswith("wheelcaster"))
    data = getattr(block, "animation_data", None)
    yield "action", bool(data and data.action and not skips(data.action))
    for name in ("drivers", "nla_tracks"):
        yield from _listed(name, [each for each in getattr(data, name, ()) if not skips(each)], skips)
    if isinstance(block, Object):
        yield "type", block.type
        yield "data_name", block.data and unnumbered(block.data.name)
        yield "rigid_body", bool(block.rigid_body)
        slots = block.material_slots
        yield "materials", [slot.name for slot in slots if slot.link == "OBJECT"]
    elif isinstance(block, Mesh):
        yield "materials", [material and unnumbered(material.name) for material in block.materials]
        yield "geometry", [crc32(each.tobytes()) for each in _geometry(block)]
        yield "shape_keys", bool(block.shape_keys)
    elif isinstance(block, Action):
        curves = {f"{each.data_path}[{each.array_index}]": each for each in animation.all_curves(block)}
        yield "curves", sorted(curves)
        for name, curve in curves.items():
            yield from _under(name, _entries(curve, skips))
    elif isinstance(block, NodeTree):
        yield from _nodes(block)
    elif tree := getattr(block, "node_tree", None):
        yield from _under("node_tree", _block(tree, skips))


def _under(prefix: str, entries: Entries) -> Entries:
    return ((f"{prefix}/{key}", value) for key, value in entries)


def _listed(name: str, items: list[bpy_struct], skips: Callable[[bpy_struct], bool]) -> Entries:
    yield name, [getattr(item, "name", "") for item in items]
    for index, item in enumerate(items):
        yield from _under(f"{name}/{index}", _entries(item, skips))


def _settings(struct: bpy_struct, leaving: Collection[str] = ()) -> Entries:
    return (
        (name, _plain(getattr(struct, name)))
        for name in rna.editable(struct, VOLATILE)
        if name not in leaving
    )


def _plain(value: Any) -> object:
    """Of a pointer only its presence counts, since the user may rename what it points at."""
    if isinstance(value, float):
        return round(value, 5) + 0.0  # -0.0 + 0.0 is 0.0
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, bpy_struct):
        return "set"
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return int(value) if isinstance(value, bool) else value
    return [_plain(each) for each in value]


def node_inputs(modifier: Any) -> Iterator[tuple[str, Any]]:
    """The identifier and the value of each input of a Geometry Nodes modifier."""
    for socket in modifier.node_group.interface.items_tree if modifier.node_group else ():
        if getattr(socket, "in_out", "") == "INPUT" and hasattr(socket, "default_value"):
            if hasattr(modifier, "properties"):  # from Blender 5.2 on
                value = getattr(modifier.properties.inputs, socket.identifier).value
            else:
                value = modifier.get(socket.identifier)
            if socket.socket_type != "NodeSocketMenu":  # Its value is a number or a name, by version.
                yield socket.identifier, value


def _curve(curve: FCurve) -> Entries:
    keys = curve.keyframe_points
    modes = read(keys, "interpolation", np.int32)
    fields = ("co", "handle_left", "handle_right") if (modes == _BEZIER).any() else ("co",)
    yield "keys", np.concatenate([modes, *(read(keys, field, np.float32, 2).ravel() for field in fields)])
    yield "playback", (curve.data_path, curve.array_index, curve.mute, curve.extrapolation)


def _geometry(mesh: Mesh) -> Iterator[Any]:
    yield corner_vertices(mesh)
    yield face_slots(mesh)
    sharp = mesh.attributes.get("sharp_face")
    yield ~read(sharp.data, "value", bool) if sharp else np.ones(len(mesh.polygons), bool)
    yield from attribute_values(mesh)


def attribute_values(mesh: Mesh) -> Iterator[Any]:
    """An array for each attribute that the user can see, such as the positions, a UV map or the creases."""
    for layer in sorted(mesh.attributes, key=lambda layer: layer.name):
        if len(layer.data) and not layer.name.startswith(".") and layer.name not in _IMPLIED:
            field = next(each for each in layer.data[0].bl_rna.properties if each.identifier != "rna_type")
            if field.type != "STRING":
                kind = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}[field.type]
                yield read(layer.data, field.identifier, kind, field.array_length or 1)


def _nodes(tree: NodeTree) -> Entries:
    yield "nodes", sorted(node.name for node in tree.nodes)
    yield "links", sorted((link.from_node.name, link.to_node.name) for link in tree.links)
    common = set(bpy.types.Node.bl_rna.properties.keys())
    for node in tree.nodes:
        yield from _under(f"nodes/{node.name}", _settings(node, common))
        for socket in node.inputs:
            yield f"nodes/{node.name}/{socket.identifier}", _plain(getattr(socket, "default_value", None))
