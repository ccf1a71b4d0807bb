"""Joins all that a rig shows into one mesh, skinned to its skeleton."""

from contextlib import ExitStack
from itertools import zip_longest

import bpy
import numpy as np
from bpy.types import Key, Mesh, Object

from ..blender.bulk import read
from ..notes import Kind, Note
from .clip import Node
from .materials import uv_renamer
from .parts import has_shape, shapes_of, skinning, transform
from .skeleton import MESH, ExportSkeleton
from .stage import Stage


def stage_skin(stage: Stage, skeleton: ExportSkeleton, armature: Object, undo: ExitStack) -> None:
    nodes = {node.obj: node for node in skeleton.carriers if not node.bone}
    wanted = [part for part, node in nodes.items() if node.is_shown and has_shape(part)]
    shapes = shapes_of(stage.clip.scene, stage.clip.first_frame, wanted, nodes, undo)
    pieces = []
    for part, node in nodes.items():
        benders = [modifier.object for modifier in skinning(part, nodes)]
        bones = {
            each.bone: name
            for each, name in skeleton.carriers.items()
            if each.obj in benders and each.bone and each.obj.data.bones[each.bone].use_deform
        }
        for shape in shapes.get(part, ()):
            transform(shape.mesh, skeleton.rests[node] @ shape.matrix)
            pieces.append(piece := stage.add_new("Piece", shape.mesh))
            _weigh(piece, bones, skeleton.carriers[node])
    if not pieces:
        stage.notes.append(
            Note(
                f'"{stage.clip.rigs[0].body.name}" carries no model, so the file has no mesh.',
                Kind.EXPORT,
                stage.clip.rigs[0].start,
            )
        )
        return
    skin = _join(stage, pieces)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = armature
    _key_shapes(stage, skin, list(nodes.values()))


def _weigh(piece: Object, bones: dict[str, str], carrier: str) -> None:
    """`bones` has the skeleton's name for each bone that bends the piece. The carrier takes the rest."""
    groups = piece.vertex_groups
    for group in [group for group in groups if group.name not in bones]:
        groups.remove(group)
    for group in groups:
        group.name = bones[group.name]
    vertices = piece.data.vertices
    loose = (
        [v.index for v in vertices if not any(g.weight for g in v.groups)] if groups else range(len(vertices))
    )
    groups.new(name=carrier).add(loose, 1.0, "REPLACE")


def _join(stage: Stage, pieces: list[Object]) -> Object:
    for mesh in (piece.data for piece in pieces):
        if not mesh.materials:  # It would get the first material of another piece.
            mesh.materials.append(None)
        if mesh.shape_keys:
            mesh.shape_keys.animation_data_clear()
    _match_uv_maps(stage, [piece.data for piece in pieces])
    _match_colours([piece.data for piece in pieces])
    skin = pieces[0]
    if len(pieces) > 1:
        with stage.as_context(active_object=skin, object=skin, selected_editable_objects=pieces):
            bpy.ops.object.join()
    stage.rename(skin, MESH, bpy.data.objects)
    stage.rename(skin.data, MESH, bpy.data.meshes)
    return skin


def _match_uv_maps(stage: Stage, meshes: list[Mesh]) -> None:
    """Blender joins maps by name, and engines look at the first. So each is named by its rank."""
    rename = uv_renamer(stage)
    names = [f"UVMap{index or ''}" for index in range(max(len(mesh.uv_layers) for mesh in meshes))]
    for mesh in meshes:
        layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
        maps = {layer.name: read(layer.uv, "vector", np.float32, 2) for layer in layers}
        rename(mesh, dict(zip(maps, names, strict=False)))
        while mesh.uv_layers:
            mesh.uv_layers.remove(mesh.uv_layers[0])
        for name, places in zip_longest(names, maps.values(), fillvalue=np.zeros((len(mesh.loops), 2))):
            mesh.uv_layers.new(name=name, do_init=False).uv.foreach_set("vector", np.ravel(places))
        if names:
            mesh.uv_layers[0].active = mesh.uv_layers[0].active_render = True


def _match_colours(meshes: list[Mesh]) -> None:
    colours = {
        layer.name: (layer.data_type, layer.domain) for mesh in meshes for layer in mesh.color_attributes
    }
    for mesh in meshes:
        for name in colours.keys() - mesh.attributes.keys():  # Engines multiply by it, so it must be white.
            layer = mesh.color_attributes.new(name, *colours[name])
            layer.data.foreach_set("color", np.ones(4 * len(layer.data), np.float32))
        if colours and not mesh.color_attributes.default_color_name:
            mesh.color_attributes.default_color_name = mesh.color_attributes.active_color_name = next(
                iter(colours)
            )


def _key_shapes(stage: Stage, skin: Object, nodes: list[Node]) -> None:
    shapes = skin.data.shape_keys
    paths = {shape.path_from_id("value") for shape in shapes.key_blocks} if shapes else ()
    for curve in (curve for node in nodes for curve in node.curves):
        if isinstance(curve.owner, Key) and curve.data_path in paths:
            stage.key(shapes, curve)
