"""Gives the stage its own materials, whose images and UV maps can be changed to suit a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Node, NodeTree

from ..blender.pointers import local_copy
from .stage import Stage

_ENDINGS = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"RIFF": ".webp"}  # by a file's first bytes


def stage_materials(stage: Stage, textures: Path) -> list[Material]:
    """Writes each image to a file of its own in `textures`, and returns the materials that read those.

    Exporters tell images apart by their file names, which downloads repeat or leave empty.
    """
    materials: dict[Material, Material] = {}
    images: dict[Image, Image] = {}
    slots = [(slot, slot.material) for obj in stage.scene.objects for slot in obj.material_slots]
    for slot, material in slots:
        if material and material not in materials:
            materials[material] = _copy(stage, material)
            for node in _nodes(materials[material].node_tree):
                if image := getattr(node, "image", None):
                    if image not in images:
                        images[image] = _written(stage, image, textures)
                    node.image = images[image]
        if material:
            slot.link = "OBJECT"  # The mesh may be the user's.
            slot.material = materials[material]
    return list(materials.values())


def uv_renamer(stage: Stage) -> Callable[[Mesh, Mapping[str, str]], None]:
    """Gives a function that has a mesh's materials ask for its UV maps by their new names."""
    copies: dict[object, Material] = {}

    def rename(mesh: Mesh, names: Mapping[str, str]) -> None:
        for index, material in enumerate(mesh.materials):
            asked = [old for *_, old in _uv_uses(material.node_tree, names)] if material else []
            if (wanted := [names.get(old, "") for old in asked]) != asked:
                if (key := (material, *wanted)) not in copies:
                    copies[key] = _copy(stage, material)
                    _own_groups(stage, copies[key].node_tree, names)
                    for node, setting, old in list(_uv_uses(copies[key].node_tree, names)):
                        setattr(node, setting, names.get(old, ""))
                mesh.materials[index] = copies[key]

    return rename


def _copy(stage: Stage, material: Material) -> Material:
    """A material that is the stage's already stays, so that it keeps its name."""
    if stage.owns(material):
        return material
    copy = stage.own(local_copy(material))
    stage.rename(copy, material.name, bpy.data.materials)
    return copy


def _nodes(tree: NodeTree | None) -> list[Node]:
    return list(tree.nodes) if tree else []


def _uv_uses(tree: NodeTree | None, names: Mapping[str, str]) -> Iterator[tuple[Node, str, str]]:
    for node in _nodes(tree):
        if getattr(node, "uv_map", ""):
            yield node, "uv_map", node.uv_map
        elif getattr(node, "attribute_name", "") in names:
            yield node, "attribute_name", node.attribute_name
        yield from _uv_uses(getattr(node, "node_tree", None), names)


def _own_groups(stage: Stage, tree: NodeTree, names: Mapping[str, str]) -> None:
    for node in tree.nodes:
        if any(_uv_uses(getattr(node, "node_tree", None), names)):
            node.node_tree = stage.own(local_copy(node.node_tree))
            _own_groups(stage, node.node_tree, names)


def _written(stage: Stage, image: Image, folder: Path) -> Image:
    """Tiles, sequences and films are left to the exporter, as is an image whose file is missing."""
    source = Path(bpy.path.abspath(image.filepath, library=image.library))
    is_drawn = image.source == "GENERATED" or image.is_dirty
    if image.source not in ("FILE", "GENERATED") or not (is_drawn or image.packed_file or source.is_file()):
        return image
    folder.mkdir(exist_ok=True)
    stem, taken = re.sub(r"[^\w-]+", "_", Path(image.name).stem), {p.stem.lower() for p in folder.iterdir()}
    while stem.lower() in taken:
        stem += "_2"
    if is_drawn:
        path = folder / f"{stem}.{'exr' if image.is_float else 'png'}"
        drawn = stage.own(bpy.data.images.new("New", *image.size, alpha=True, float_buffer=image.is_float))
        image.pixels.foreach_get(pixels := np.empty(len(image.pixels), np.float32))
        drawn.pixels.foreach_set(pixels)
        drawn.file_format = "OPEN_EXR" if image.is_float else "PNG"
        drawn.save(filepath=str(path))
    else:
        data = image.packed_file.data if image.packed_file else source.read_bytes()
        ending = next((end for start, end in _ENDINGS.items() if data.startswith(start)), source.suffix)
        (path := folder / f"{stem}{ending}").write_bytes(data)
    new = stage.own(bpy.data.images.load(str(path)))
    new.colorspace_settings.name, new.alpha_mode = image.colorspace_settings.name, image.alpha_mode
    stage.rename(new, image.name, bpy.data.images)
    return new
