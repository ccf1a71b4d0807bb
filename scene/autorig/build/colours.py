"""Finds red faces, by material or texture. Tail lights tell the rear when the shape does not."""

import numpy as np
from bpy.types import Depsgraph, Image, Material, Mesh

from ...blender.bulk import read
from ...blender.mesh import shown_slots
from ..detect.islands import Array
from .model import SourceModel, drawn_instances, has_faces

_MAX_PIXELS = 2048 * 2048  # Larger textures take longer to read than the hint is worth.


def red_triangles(model: SourceModel, depsgraph: Depsgraph) -> Array:
    red = np.zeros(len(model.triangles), bool)
    unread = {obj: iter(surfaces) for obj, surfaces in model.surfaces.items()}
    textures: dict[Image, Array] = {}
    for owner, instance in drawn_instances(depsgraph):
        if owner not in unread or not has_faces(instance):
            continue
        surface, mesh = next(unread[owner]), instance.object.data
        slots = shown_slots(mesh, len(instance.object.material_slots))
        faces = np.zeros(len(slots), bool)
        for index, slot in enumerate(instance.object.material_slots):
            if slot.material and (mine := slots == index).any():
                faces |= mine & _red_faces(mesh, slot.material.original, textures)
        red[surface.span] = faces[surface.faces]
    return red


def _red_faces(mesh: Mesh, material: Material, textures: dict[Image, Array]) -> Array:
    nodes = material.node_tree.nodes if material.node_tree else ()
    base = next((node.inputs["Base Color"] for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    if base is None or not base.links:
        plain = [material.diffuse_color, *([base.default_value] if base else [])]
        return np.array(_is_red(np.abs(plain) ** (1 / 2.2)).any())
    image = getattr(base.links[0].from_node, "image", None)
    if not (image and mesh.uv_layers and image.channels == 4 and 0 < np.prod(image.size) <= _MAX_PIXELS):
        return np.array(False)
    if image not in textures:
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        textures[image] = _is_red(pixels.reshape(image.size[1], image.size[0], 4))
    starts = read(mesh.polygons, "loop_start", np.int32)
    uv = np.add.reduceat(read(mesh.uv_layers[0].uv, "vector", np.float32, 2), starts)
    uv = np.nan_to_num(uv / np.diff(starts, append=len(mesh.loops))[:, None], posinf=0, neginf=0)
    column, row = (np.floor(uv % 1 * image.size).astype(int) % image.size).T
    return textures[image][row, column]


def _is_red(colours: Array) -> Array:
    """Whether each sRGB colour, given along the last axis, is red. Amber does not count."""
    red = colours[..., 0]
    return (red > 0.35) & (np.maximum(colours[..., 1], colours[..., 2]) < 0.48 * red)
