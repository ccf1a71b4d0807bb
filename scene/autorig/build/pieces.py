"""Splits an object whose faces move with different parts of the rig, into new meshes.

A piece keeps as much of the modifier stack as it can. Only modifiers that would make it look different,
such as a Mirror that makes the other wheel, are applied to it.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Modifier, Object, RenderSettings, ViewLayer
from mathutils import Matrix

from ..detect.islands import Array
from .meshes import Cutter, face_values, set_attribute
from .model import drawn_instances, has_faces, helpers_of

_SOURCE = "wheelcaster_source"  # a temporary attribute: each face's number before the modifiers, from 1
# These modifiers give the same faces whether or not the mesh has been cut apart.
_BLIND_TO_SEAMS = {"MIRROR", "ARRAY", "ARMATURE", "TRIANGULATE", "LATTICE", "CURVE"}


@dataclass(frozen=True)
class Piece:
    carrier: int
    mesh: Mesh
    applied: tuple[str, ...] = ()  # the modifiers that are in the mesh
    is_sawn: bool = False  # It is one side of faces that were cut across.


@dataclass(frozen=True)
class Realised:
    """An instance made real: a piece of a mesh, or a light or the like."""

    carrier: int | None  # None if it has no faces, and moves with its instancer
    name: str
    data: bpy.types.ID
    matrix: Matrix
    is_sawn: bool = False


def active_modifiers(obj: Object) -> list[Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.show_viewport]


@contextmanager
def as_rendered(objects: Iterable[Object], render: RenderSettings) -> Iterator[bool]:
    """Gives their modifiers the detail of a render for a while. Yields whether that changed anything."""
    modifiers = [modifier for obj in objects for modifier in active_modifiers(obj)]
    wanted = [(each, "show_viewport", each.show_render) for each in modifiers]
    for name in ("levels", "steps"):
        have = [each for each in modifiers if hasattr(each, f"render_{name}")]
        wanted += [(each, name, getattr(each, f"render_{name}")) for each in have]
    if modifiers and render.use_simplify:
        wanted.append((render, "simplify_subdivision", render.simplify_subdivision_render))
    changed = [
        (owner, name, getattr(owner, name), new) for owner, name, new in wanted if getattr(owner, name) != new
    ]
    try:
        for owner, name, _, new in changed:
            setattr(owner, name, new)
        yield bool(changed)
    finally:
        for owner, name, old, _ in changed:
            setattr(owner, name, old)


def split_object(
    obj: Object, wanted: Array, carriers: Mapping[Object, int], view_layer: ViewLayer, apply_all: bool
) -> list[Piece]:
    """A piece for each carrier in `wanted`, which has one for each evaluated face of the object."""
    stack, pending, pieces = active_modifiers(obj), np.unique(wanted).tolist(), []
    first = pending[0]
    for depth in range(len(stack) if apply_all else 0, len(stack) + 1):
        applied, live = tuple(modifier.name for modifier in stack[:depth]), stack[depth:]
        with _stage(obj, depth, view_layer) as (mesh, sources):
            if len(sources) != len(wanted) or sources.min() < 0:
                continue
            cutter = Cutter(mesh)
            for carrier in list(pending):
                faces = np.zeros(len(mesh.polygons), bool)
                faces[sources[wanted == carrier]] = True
                if live and (
                    faces[sources[wanted != carrier]].any()
                    or any(carriers.get(helper) != carrier for helper in helpers_of(live))
                    or ({modifier.type for modifier in live} - _BLIND_TO_SEAMS and cutter.has_seam(faces))
                ):
                    continue
                pieces.append(Piece(carrier, cutter.cut(obj.data.name, faces, carrier == first), applied))
                pending.remove(carrier)
        if not pending:
            break
    return pieces


@contextmanager
def _stage(obj: Object, depth: int, view_layer: ViewLayer) -> Iterator[tuple[Mesh, Array]]:
    """The mesh after `depth` modifiers, and which of its faces the others turn into each evaluated face."""
    names = [modifier.name for modifier in active_modifiers(obj)]
    if not names:
        yield obj.data, np.arange(len(obj.data.polygons))
        return
    with _stand_in(obj, names[:depth], view_layer) as stand_in:
        mesh = _evaluated_mesh(stand_in, view_layer) if depth else obj.data.copy()
    try:
        set_attribute(mesh, _SOURCE, "INT", "FACE", np.arange(len(mesh.polygons)) + 1)
        with _stand_in(obj, names[depth:], view_layer) as stand_in:
            stand_in.data = mesh
            view_layer.update()
            sources = face_values(stand_in.evaluated_get(view_layer.depsgraph).data, _SOURCE) - 1
        mesh.attributes.remove(mesh.attributes[_SOURCE])
        yield mesh, sources
    finally:
        bpy.data.meshes.remove(mesh)


@contextmanager
def _stand_in(obj: Object, modifiers: list[str], view_layer: ViewLayer) -> Iterator[Object]:
    copy = obj.copy()
    try:
        for modifier in list(copy.modifiers):
            if modifier.name not in modifiers:
                copy.modifiers.remove(modifier)
        view_layer.layer_collection.collection.objects.link(copy)
        yield copy
    finally:
        bpy.data.objects.remove(copy)


def _evaluated_mesh(obj: Object, view_layer: ViewLayer) -> Mesh:
    view_layer.update()
    depsgraph = view_layer.depsgraph
    return bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )


def realise_instances(obj: Object, wanted: list[Array], view_layer: ViewLayer) -> list[Realised]:
    """Makes real what an object instances. `wanted` has each mesh's face carriers, in the order read."""
    view_layer.update()
    meshes, made = [], []
    for owner, instance in drawn_instances(view_layer.depsgraph):
        if owner == obj and instance.is_instance:
            drawn, matrix = instance.object, instance.matrix_world.copy()
            if has_faces(instance):
                meshes.append((drawn.name, bpy.data.meshes.new_from_object(drawn), matrix))
            elif drawn.type in ("LIGHT", "CAMERA"):
                made.append(Realised(None, drawn.name, drawn.original.data, matrix))
    for (name, mesh, matrix), faces in zip(meshes, wanted, strict=True):
        carriers = np.unique(faces).tolist()
        if len(carriers) == 1:
            made.append(Realised(carriers[0], name, mesh, matrix))
            continue
        cutter = Cutter(mesh)
        made += [Realised(carrier, name, cutter.cut(name, faces == carrier), matrix) for carrier in carriers]
        bpy.data.meshes.remove(mesh)
    return made
