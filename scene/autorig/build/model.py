"""Reads the user's objects as they are drawn, into the arrays that detection works on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Modifier, Object

from ...blender.animation import check_not_tweaking
from ...blender.mesh import placed_positions, shown_slots, triangle_count, triangle_faces, triangle_vertices
from ...errors import SceneError
from ...rig.rigs import find_start
from ..detect.carriers import BODY, TRAILERS
from ..detect.islands import Array
from ..detect.labels import PartLabel
from ..detect.naming import title_among
from .meshes import face_values
from .wheel_tags import WHEEL_FACES, check_local

MAX_TRIANGLES = 30_000_000


@dataclass(frozen=True, eq=False)
class SourceMesh:
    """An object's evaluated mesh, or one of its instances."""

    is_instance: bool
    span: slice  # of the model's triangles
    faces: Array  # the face of each of those

    def face_carriers(self, carriers: Array) -> Array:
        """A face that is only partly in a wheel stays with the body, or with its trailer's."""
        mine = carriers[self.span]
        of_face = np.empty(self.faces[-1] + 1, carriers.dtype)
        of_face[self.faces] = mine
        mixed = np.zeros(len(of_face), bool)
        mixed[self.faces[of_face[self.faces] != mine]] = True
        of_face[mixed] = BODY
        towed = mixed[self.faces] & (mine > TRAILERS)
        np.maximum.at(of_face, self.faces[towed], mine[towed])
        return of_face


@dataclass
class SourceModel:
    objects: list[Object]  # parents come before their children
    vertices: Array  # in world space
    triangles: Array
    marked: Array  # for each triangle, whether the user has marked it as a wheel
    surfaces: dict[Object, list[SourceMesh]]
    labels: list[PartLabel]
    sizes: dict[Object, float]
    name: str = ""  # Messages name the model by this object.
    title: str = ""  # The model is called this, if anything in the file says so.

    def name_after(self, triangles: Array) -> None:
        """Takes both names from the objects that have any of the flagged triangles."""
        own = [obj for obj, parts in self.surfaces.items() if any(triangles[p.span].any() for p in parts)]
        # A floor is larger than the body, but has few faces.
        largest = max(own, key=lambda obj: (len(self.surfaces[obj][0].faces) > 2, self.sizes[obj]))
        line = [obj for obj in (largest, *ancestors(largest)) if obj in self.objects][::-1]
        self.name, self.title = line[0].name, title_among(_own_names(line, own))


def ancestors(obj: Object) -> Iterator[Object]:
    while obj := obj.parent:
        yield obj


def helpers_of(modifiers: Iterable[Modifier]) -> set[Object]:
    """The objects whose place decides what these modifiers make: mirror planes, armatures, cutters."""
    values = (
        getattr(modifier, setting.identifier)
        for modifier in modifiers
        if modifier.show_viewport or modifier.show_render
        for setting in modifier.bl_rna.properties
        if setting.type == "POINTER"
    )
    return {value for value in values if isinstance(value, Object)}


def gather_objects(selected: Sequence[Object], everything: Sequence[Object]) -> list[Object]:
    """The selection, all under it, and the helpers that only its modifiers use."""
    chosen = set(selected)
    chosen |= {obj for obj in everything if not chosen.isdisjoint(ancestors(obj))}
    others = [obj for obj in everything if obj not in chosen]
    shared = {user for obj in others for user in (*helpers_of(obj.modifiers), *ancestors(obj))}
    for helper in {helper for obj in chosen for helper in helpers_of(obj.modifiers)} - shared:
        if not (is_drawn(helper) or helper.library or find_start(helper)):
            chosen.add(helper)
    objects = sorted(chosen, key=lambda obj: (len(list(ancestors(obj))), obj.name))
    for obj in objects:
        check_local(obj)
        if start := find_start(obj):
            raise SceneError(f'"{obj.name}" belongs to the rig "{start.name}". Use Remove Rig on that first.')
        if obj.wheelcaster.role != "NONE":
            raise SceneError(
                f'"{obj.name}" has a role in Wheelcaster. Leave it out, or set its role to None.'
            )
        if obj.type == "MESH" and obj.data.is_editmode:
            raise SceneError(f'"{obj.name}" is being edited. Leave Edit Mode first.')
        check_not_tweaking(obj)
    return objects


def is_drawn(obj: Object) -> bool:
    """Whether it is a mesh that renders, and not a cutter or a guide."""
    return obj.type == "MESH" and not obj.hide_render and obj.display_type != "WIRE"


def drawn_instances(depsgraph: Depsgraph) -> Iterator[tuple[Object, DepsgraphObjectInstance]]:
    """All that is drawn, each with the object of the scene that it is or comes from. Use each at once."""
    for instance in depsgraph.object_instances:
        if instance.is_instance:
            # A collection brings along members that no render shows, such as another rig's casters.
            source = instance.object.original
            from_collection = instance.parent.instance_type == "COLLECTION"
            if not (source.hide_render and (from_collection or source.wheelcaster.role == "WHEEL")):
                yield instance.parent.original, instance
        elif instance.show_self:
            yield instance.object.original, instance


def has_faces(instance: DepsgraphObjectInstance) -> bool:
    # The surface of a curve or a text comes as an instance of a mesh.
    return instance.object.type == "MESH" and len(instance.object.data.polygons) > 0


def read_model(objects: list[Object], depsgraph: Depsgraph) -> SourceModel:
    guides = {helper for obj in objects for helper in helpers_of(obj.modifiers) if not is_drawn(helper)}
    wanted = set(objects) - guides
    vertices, triangles, marked = [], [], []
    labels: list[PartLabel] = []
    surfaces: dict[Object, list[SourceMesh]] = {}
    sizes: dict[Object, float] = {}
    vertex_count = count = 0
    for owner, instance in drawn_instances(depsgraph):
        if owner not in wanted or not has_faces(instance):
            continue
        mesh = instance.object.data
        if count + triangle_count(mesh) > MAX_TRIANGLES:
            raise SceneError(
                f'"{owner.name}" takes the model past {MAX_TRIANGLES:,} triangles, the most that can be '
                "rigged. Lower its viewport subdivision, or hide some detail while rigging."
            )
        points = placed_positions(mesh, instance.matrix_world)
        if not np.isfinite(points).all():
            raise SceneError(f'"{owner.name}" has vertices that are not finite numbers. Delete them.')
        corners, faces = triangle_vertices(mesh), triangle_faces(mesh)
        whole = any(obj.wheelcaster.rigging.is_wheel for obj in (owner, *ancestors(owner)))
        vertices.append(points)
        triangles.append(corners + vertex_count)
        marked.append((face_values(mesh, WHEEL_FACES)[faces] != 0) | whole)
        labels += _labels(owner, instance.object, faces, count)
        span = slice(count, count + len(faces))
        surfaces.setdefault(owner, []).append(SourceMesh(instance.is_instance, span, faces))
        sizes[owner] = max(sizes.get(owner, 0), instance.object.dimensions.length)
        vertex_count, count = vertex_count + len(points), span.stop
    if not count:
        raise SceneError(
            f'"{objects[0].name}" has no visible faces in or under it. Select the whole vehicle.'
        )
    arrays = (np.concatenate(each) for each in (vertices, triangles, marked))
    model = SourceModel(objects, next(arrays), next(arrays), next(arrays), surfaces, labels, sizes)
    model.name_after(np.ones(count, bool))
    return model


def _own_names(line: list[Object], drawn: list[Object]) -> Iterator[str]:
    """The names that may be the whole model's, given the objects from its root down to its body."""
    above_all = set(line).intersection(*({obj, *ancestors(obj)} for obj in drawn))
    for obj in line:
        if obj in above_all or obj == line[0] or obj.name.lower().endswith("body"):
            yield obj.name
            if obj.instance_collection:
                yield obj.instance_collection.name
    members = {each for obj in drawn for each in (obj, *ancestors(obj))}
    for collection in line[0].users_collection:
        if all(obj in members or obj.type != "MESH" for obj in collection.all_objects):
            yield collection.name
    yield from file_titles(line[0])


def file_titles(obj: Object) -> Iterator[str]:
    """What the glTF file that an object came from calls itself."""
    return (each.wheelcaster.rigging.title for each in (obj, *ancestors(obj)))


def _labels(owner: Object, drawn: Object, faces: Array, first: int) -> Iterator[PartLabel]:
    triangles = np.arange(first, first + len(faces), dtype=np.int32)
    names = {owner.name, drawn.name}
    if owner.parent and owner.parent.type == "EMPTY":
        names.add(owner.parent.name)
    yield from (PartLabel(name, triangles) for name in sorted(names))
    slots = shown_slots(drawn.data, len(drawn.material_slots))[faces]
    for index, slot in enumerate(drawn.material_slots):
        if slot.material and (mine := slots == index).any():
            yield PartLabel(slot.material.name, triangles[mine])


def home_collection(obj: Object, scene: bpy.types.Scene) -> bpy.types.Collection:
    """Where to put new objects that belong with this one."""
    mine = (each for each in scene.collection.children_recursive if each in obj.users_collection)
    return next((each for each in mine if not each.library and not each.hide_viewport), scene.collection)
