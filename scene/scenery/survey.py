"""Goes through an evaluated scene and finds what is placed where, before any mesh is read."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Material, Mesh, Object
from numpy.typing import NDArray

from ...physics.queries import MAX_COLLIDERS, MAX_TRIANGLES
from ..errors import SceneError
from .rules import Rules, Traits
from .standins import View
from .surfaces import triangle_count

SAMPLING = 1000  # of too many instances, one in this many is looked at to find whose they are

InstanceId = tuple[int, ...]


@dataclass
class Placement:
    """All the places where one object of the scene puts one mesh. Valid until the scene is next evaluated."""

    owner: Object
    source: Object
    traits: Traits
    mesh: Mesh
    materials: list[Material | None]
    direct: bool  # the owner's own mesh, not an instance
    rows: list[int] = field(default_factory=list)  # into `depsgraph.object_instances`
    ids: list[InstanceId] = field(
        default_factory=list
    )  # the same from frame to frame; only for what may change
    matrices: NDArray[np.float32] = field(init=False)  # (N, 4, 4), in Blender units


def survey(
    view: View, rules: Rules, changing: Collection[object], skip_still: bool = False
) -> list[Placement]:
    """The placements of all scenery, or with `skip_still` those of the owners that are `changing`."""
    instances = view.depsgraph.object_instances
    found: dict[tuple[int, int, int], Placement | None] = {}
    tracked: set[tuple[int, int, int]] = set()
    count = _count_instances(view.depsgraph)
    for row, instance in enumerate(instances):
        obj = instance.object
        # Curves, text and metaballs come a second time, as an instance of the mesh that they make.
        if obj.type != "MESH" or not instance.show_self:
            continue
        key = ((instance.parent or obj).as_pointer(), obj.original.as_pointer(), obj.data.as_pointer())
        if key not in found:
            owner, source = (_users_object(view, each) for each in (instance.parent or obj, obj))
            if owner in changing:
                tracked.add(key)
            wanted = key in tracked or not skip_still
            found[key] = _place(view, rules, owner, source, instance) if wanted else None
        if placement := found[key]:
            placement.rows.append(row)
            if key in tracked:
                placement.ids.append(instance.persistent_id[:] if instance.is_instance else ())

    placements = [placement for placement in found.values() if placement]
    if placements:
        columns = np.empty((count, 4, 4), np.float32)
        instances.foreach_get("matrix_world", columns.ravel())
        for placement in placements:
            placement.matrices = columns[placement.rows].transpose(0, 2, 1)
    return placements


def place_directly(view: View, rules: Rules, owner: Object) -> Placement | None:
    """The placement of a mesh object that makes no instances, without going through the whole scene."""
    evaluated = owner.evaluated_get(view.depsgraph)
    traits = rules.traits(owner, owner)
    mesh = traits and _mesh_of(view, owner, evaluated)
    if not (traits and mesh):
        return None
    placement = Placement(owner, owner, traits, mesh, _materials_of(evaluated), direct=True, ids=[()])
    placement.matrices = np.array([evaluated.matrix_world], np.float32)
    return placement


def check_triangles(placements: list[Placement]) -> None:
    """Refuses more triangles than a world holds. Instances share their mesh's."""
    counts = {placement.mesh.as_pointer(): triangle_count(placement.mesh) for placement in placements}
    if (total := sum(counts.values())) > MAX_TRIANGLES:
        largest = max(placements, key=lambda placement: triangle_count(placement.mesh))
        raise SceneError(
            f"The scenery has {total:,} triangles, over the limit of {MAX_TRIANGLES:,}. "
            f'"{largest.owner.name}" has the most. Turn off its Collide, or collide with simpler stand-ins.'
        )


def _count_instances(depsgraph: Depsgraph) -> int:
    """Refuses more than a world holds, colliding or not: even to sort them out would take long."""
    count = len(depsgraph.object_instances)
    if count > MAX_COLLIDERS:
        sample = islice(depsgraph.object_instances, 0, MAX_COLLIDERS, SAMPLING)
        [(name, _)] = Counter((each.parent or each.object).name for each in sample).most_common(1)
        raise SceneError(
            f"The scene has {count:,} objects and instances, over the limit of {MAX_COLLIDERS:,}. "
            f'"{name}" has the most. Disable it in viewports, or show fewer of its instances there.'
        )
    return count


def _users_object(view: View, evaluated: Object) -> Object:
    return view.copied.get(evaluated.original, evaluated.original)


def _place(
    view: View, rules: Rules, owner: Object, source: Object, instance: DepsgraphObjectInstance
) -> Placement | None:
    traits = rules.traits(owner, source)
    mesh = traits and _mesh_of(view, instance.object.original, instance.object)
    if not (traits and mesh):
        return None
    materials = _materials_of(instance.object)
    used = materials or [None]
    if not any(material is None or material.wheelcaster.collide for material in used):
        return None
    return Placement(owner, source, traits, mesh, materials, direct=not instance.is_instance)


def _mesh_of(view: View, original: Object, evaluated: Object) -> Mesh | None:
    """None if there are no faces."""
    mesh = evaluated.data
    if mesh.is_editmode and not mesh.polygons and original.type == "MESH":
        # The object owns this copy of what is being edited, and frees it when it is next evaluated.
        mesh = original.evaluated_get(view.depsgraph).to_mesh()
    return mesh if mesh.polygons else None


def _materials_of(evaluated: Object) -> list[Material | None]:
    return [slot.material.original if slot.material else None for slot in evaluated.material_slots]
