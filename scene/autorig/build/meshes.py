"""Cuts meshes apart: copies some of a mesh's faces with all that they carry, or saws it along a plane."""

from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix, Vector

from ...blender import animation
from ...blender.bulk import read
from ..detect.islands import Array

# For each type of attribute: the name of its values, how many an element has, and their type.
_LAYOUTS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int8),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "INT16_2D": ("value", 2, np.int16),
    "INT32_2D": ("value", 2, np.int32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color_srgb", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
}
_KEY_SETTINGS = ("slider_min", "slider_max", "value", "mute", "interpolation", "vertex_group")


def _attribute(mesh: Mesh, name: str) -> Array:
    found = mesh.attributes[name]
    key, width, dtype = _LAYOUTS[found.data_type]
    return read(found.data, key, dtype, width)


def set_attribute(mesh: Mesh, name: str, kind: str, domain: str, values: Array) -> None:
    target = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    key, _, dtype = _LAYOUTS[kind]
    target.data.foreach_set(key, values.astype(dtype, copy=False).ravel())


def face_values(mesh: Mesh, name: str) -> Array:
    """A face attribute, which is zero where the mesh has none."""
    found = mesh.attributes.get(name)
    return (
        _attribute(mesh, name) if found and found.domain == "FACE" else np.zeros(len(mesh.polygons), np.int8)
    )


class Cutter:
    """Makes meshes from sets of one mesh's faces. The mesh itself is only read."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._sizes = np.diff(read(mesh.polygons, "loop_start", np.int32), append=len(mesh.loops))
        self._values = {
            each.name: _attribute(mesh, each.name) for each in mesh.attributes if each.data_type in _LAYOUTS
        }

    def has_seam(self, faces: Array) -> bool:
        """Whether these faces share a vertex with the others."""
        corners, vertices = np.repeat(faces, self._sizes), self._values[".corner_vert"]
        return bool(_among(vertices[corners], len(self.mesh.vertices))[vertices[~corners]].any())

    def cut(self, name: str, faces: Array, loose: bool = False) -> Mesh:
        """A mesh of the faces that are true, and with `loose` the vertices and edges that are in no face."""
        source, values = self.mesh, self._values
        corners = np.repeat(faces, self._sizes)
        edges = _among(values[".corner_edge"][corners], len(source.edges))
        if loose:
            edges |= ~_among(values[".corner_edge"], len(source.edges))
        points = _among(values[".edge_verts"][edges], len(source.vertices))
        if loose:
            points |= ~_among(values[".edge_verts"], len(source.vertices))
        masks = {"POINT": points, "EDGE": edges, "FACE": faces, "CORNER": corners}
        kept = {domain: np.flatnonzero(mask) for domain, mask in masks.items()}
        point_index, edge_index = np.cumsum(points) - 1, np.cumsum(edges) - 1
        renumbering = {".corner_vert": point_index, ".edge_verts": point_index, ".corner_edge": edge_index}

        mesh = bpy.data.meshes.new(name)
        for elements, domain in zip(
            (mesh.vertices, mesh.edges, mesh.polygons, mesh.loops), kept, strict=True
        ):
            elements.add(len(kept[domain]))
        sizes = self._sizes[faces]
        mesh.polygons.foreach_set("loop_start", (np.cumsum(sizes) - sizes).astype(np.int32))
        for key, whole in values.items():
            found = source.attributes[key]
            if key in renumbering or not found.is_internal:
                part = whole.take(kept[found.domain], axis=0)
                part = renumbering[key][part] if key in renumbering else part
                set_attribute(mesh, key, found.data_type, found.domain, part)
        mesh.update()
        self._copy_settings(mesh)
        self._copy_normals(mesh, faces, kept["CORNER"])
        self._copy_deformation(mesh, kept["POINT"])
        return mesh

    def _copy_settings(self, mesh: Mesh) -> None:
        source = self.mesh
        for material in source.materials:
            mesh.materials.append(material)
        for key, value in source.items():
            mesh[key] = value
        for layer in source.uv_layers:
            mesh.uv_layers[layer.name].active_render = layer.active_render
        if source.uv_layers.active:
            mesh.uv_layers.active = mesh.uv_layers[source.uv_layers.active.name]
        for key in ("active_color_name", "default_color_name"):
            setattr(mesh.attributes, key, getattr(source.attributes, key))
        # Generated texture coordinates follow a mesh's bounds unless they are pinned.
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = source.texspace_location, source.texspace_size

    def _copy_normals(self, mesh: Mesh, faces: Array, corners: Array) -> None:
        """Normals are stored relative to the faces round a vertex, so at a seam they must be set anew."""
        source = self.mesh
        stored_apart = source.has_custom_normals and not mesh.has_custom_normals  # before Blender 4.4
        if stored_apart or (source.normals_domain != "FACE" and self.has_seam(faces)):
            normals = read(source.corner_normals, "vector", np.float32, 3)[corners]
            mesh.normals_split_custom_set(normals.tolist())  # Blender reads a list far faster than an array.

    def _copy_deformation(self, mesh: Mesh, points: Array) -> None:
        """Vertex groups and shape keys live on the mesh, but only an object can add them."""
        source, target = bpy.data.objects.new("", self.mesh), bpy.data.objects.new("", mesh)
        groups = [target.vertex_groups.new(name=group.name) for group in source.vertex_groups]
        if groups:
            vertices = self.mesh.vertices
            members: dict[tuple[int, float], list[int]] = {}
            for new, old in enumerate(points.tolist()):
                for member in vertices[old].groups:
                    members.setdefault((member.group, member.weight), []).append(new)
            for (group, weight), indices in members.items():
                if group < len(groups):
                    groups[group].add(indices, weight, "REPLACE")
        if self.mesh.shape_keys:
            _copy_shape_keys(self.mesh.shape_keys, target, points)
        bpy.data.batch_remove((source, target))


def _among(indices: Array, count: int) -> Array:
    used = np.zeros(count, bool)
    used[indices] = True
    return used


def _copy_shape_keys(keys: bpy.types.Key, target: Object, points: Array) -> None:
    for block in keys.key_blocks:
        copy = target.shape_key_add(name=block.name, from_mix=False)
        copy.data.foreach_set("co", read(block.data, "co", np.float32, 3)[points].ravel())
        for name in _KEY_SETTINGS:
            setattr(copy, name, getattr(block, name))
    copies = target.data.shape_keys
    copies.use_relative, copies.eval_time = keys.use_relative, keys.eval_time
    for block, copy in zip(keys.key_blocks, copies.key_blocks, strict=True):
        copy.relative_key = copies.key_blocks[block.relative_key.name]
    animation.assign(copies, animation.action_of(keys), animation.slot_of(keys))
    for driver in keys.animation_data.drivers if keys.animation_data else ():
        copies.animation_data_create().drivers.from_existing(src_driver=driver)


def saw(mesh: Mesh, matrix: Matrix, point: Array, normal: Array) -> Mesh:
    """Takes what lies past a plane of the world off a mesh that has this world matrix, and returns it."""
    past = mesh.copy()
    plane = {
        "plane_co": matrix.inverted_safe() @ Vector(point),
        "plane_no": (matrix.to_3x3().transposed() @ Vector(normal)).normalized(),
    }
    for half in (mesh, past):
        work = bmesh.new()
        work.from_mesh(half)
        everything = [*work.verts, *work.edges, *work.faces]
        bmesh.ops.bisect_plane(
            work, geom=everything, clear_outer=half is mesh, clear_inner=half is past, **plane
        )
        work.to_mesh(half)
        work.free()
    return past
