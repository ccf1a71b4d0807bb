"""Goes through an evaluated scene and finds what is placed where, before any mesh is read."""

from array import array
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import Depsgraph, Material, Mesh, Object
from mathutils import Matrix

from ...physics.collision import MAX_TRIANGLES
from ..blender.mesh import evaluated_mesh, triangle_count
from ..errors import SceneError
from .limits import check_instances
from .rules import Rules, Traits, collides

InstanceId = tuple[int, ...]


class EvaluatedScene(NamedTuple):
    """An evaluated scene to read from."""

    depsgraph: Depsgraph
    copied: dict[Object, Object]  # the user's object for each temporary copy


@dataclass
class Placement:
    """All the places where one object of the scene puts one mesh. Valid until the scene is next evaluated."""

    owner: Object
    source: Object
    traits: Traits
    mesh: Mesh
    materials: list[Material | None]
    direct: bool  # the owner's own mesh, not an instance
    # The ids identify instances from frame to frame, and are recorded only for what may change.
    ids: list[InstanceId] = field(default_factory=list)
    # These are the top three rows of each matrix, in Blender units.
    rows: "array[float]" = field(default_factory=lambda: array("f"))

    def add(self, matrix: Matrix) -> None:
        # A `foreach_get` on all instances would be faster, but leaks Blender's list of them before version 5.
        self.rows.extend(matrix[0][:] + matrix[1][:] + matrix[2][:])


def survey(
    view: EvaluatedScene, rules: Rules, owners: Collection[Object], changing: Collection[object]
) -> list[Placement]:
    """The placements of the `owners`. Those that are `changing` get ids."""
    if not owners:
        return []
    check_instances(view.depsgraph)
    found: dict[tuple[int, int, int], Placement | None] = {}
    tracked: set[tuple[int, int, int]] = set()
    for instance in view.depsgraph.object_instances:
        obj = instance.object
        # Curves, text and metaballs come a second time, as an instance of the mesh that they make.
        if obj.type != "MESH" or not instance.show_self:
            continue
        key = ((instance.parent or obj).as_pointer(), obj.original.as_pointer(), obj.data.as_pointer())
        if key not in found:
            owner, source = (_users_object(view, each) for each in (instance.parent or obj, obj))
            if owner in changing:
                tracked.add(key)
            found[key] = (
                _place(view, rules, owner, source, obj, not instance.is_instance) if owner in owners else None
            )
        if placement := found[key]:
            placement.add(instance.matrix_world)
            if key in tracked:
                placement.ids.append(instance.persistent_id[:] if instance.is_instance else ())
    return [placement for placement in found.values() if placement]


def place_directly(view: EvaluatedScene, rules: Rules, owner: Object, tracked: bool) -> Placement | None:
    """The placement of a mesh object that makes no instances, without going through the whole scene."""
    evaluated = owner.evaluated_get(view.depsgraph)
    placement = _place(view, rules, owner, owner, evaluated, direct=True)
    if placement:
        placement.add(evaluated.matrix_world)
        placement.ids += [()] * tracked
    return placement


def check_triangles(placements: list[Placement]) -> None:
    """Refuses more triangles than a world holds. Instances share their mesh's."""
    counts: Counter[Object] = Counter()
    for placement in {each.mesh.as_pointer(): each for each in placements}.values():
        counts[placement.owner] += triangle_count(placement.mesh)
    check_counts(counts)


def check_counts(triangles: Mapping[Object, int]) -> None:
    if (total := sum(triangles.values())) > MAX_TRIANGLES:
        raise SceneError(
            f"The scenery renders with {total:,} triangles, over the limit of {MAX_TRIANGLES:,}. "
            f'"{max(triangles, key=triangles.__getitem__).name}" has the most. Lower its render levels, turn '
            "off its Collide, or collide with simpler stand-ins."
        )


def _users_object(view: EvaluatedScene, evaluated: Object) -> Object:
    return view.copied.get(evaluated.original, evaluated.original)


def _place(
    view: EvaluatedScene, rules: Rules, owner: Object, source: Object, evaluated: Object, direct: bool
) -> Placement | None:
    traits = rules.traits(owner, source)
    mesh = traits and _mesh_of(view, evaluated.original, evaluated)
    if not (traits and mesh):
        return None
    materials = _materials_of(evaluated)
    if not any(map(collides, materials or [None])):
        return None
    return Placement(owner, source, traits, mesh, materials, direct)


def _mesh_of(view: EvaluatedScene, original: Object, evaluated: Object) -> Mesh | None:
    """The evaluated mesh, or None if it has no faces."""
    mesh = evaluated.data
    if mesh.is_editmode and not mesh.polygons and original.type == "MESH":
        # An instance is too short-lived to own a copy of what is being edited, so its object is asked.
        return evaluated_mesh(original.evaluated_get(view.depsgraph))
    return mesh if mesh.polygons else None


def _materials_of(evaluated: Object) -> list[Material | None]:
    return [slot.material.original if slot.material else None for slot in evaluated.material_slots]
