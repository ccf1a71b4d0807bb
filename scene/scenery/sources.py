"""The way back from a hit to Blender's data."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Material, Object
from numpy.typing import NDArray

from ...physics.collision import Collider, Hit, World


class Reference(NamedTuple):
    """Finds a data-block again, even after a change of name. Holding the block is not safe across an undo."""

    name: str
    uid: int

    @classmethod
    def to(cls, block: ID) -> "Reference":
        return cls(block.name, block.session_uid)

    def find(self, blocks: bpy.types.bpy_prop_collection) -> ID | None:
        named = blocks.get(self.name)
        if named and named.session_uid == self.uid:
            return named
        return next((block for block in blocks if block.session_uid == self.uid), None)


class Origin(NamedTuple):
    """Where a collider's triangles came from. It is kept in `collider.data`."""

    owner: Reference
    source: Reference
    faces: NDArray[np.int32]  # of each triangle
    slots: NDArray[np.int32] | None  # of each triangle; None if all have the first
    materials: tuple[Reference | None, ...]  # of each slot


class SceneWorld(World):
    """A world whose queries also take Blender objects in `exclude`. An instancer stands for its instances."""

    moves = False  # whether its scenery is known to be animated
    _owned: dict[int, list[Collider]]  # by the object's `session_uid`
    _owned_at = -1  # the revision for which that holds

    def _excluded(self, exclude: Any) -> Any:
        if type(exclude) is tuple and not exclude:
            return ()
        if not isinstance(exclude, Iterable | bpy.types.bpy_prop_collection):
            raise ValueError(f"exclude must be a collection of objects or colliders, not {exclude!r}")
        return super()._excluded([collider for each in exclude for collider in self._colliders_of(each)])

    def _colliders_of(self, thing: Any) -> list[Collider]:
        if not issubclass(type(thing), Object):
            return [thing]
        if self._owned_at != self.revision:
            self._owned, self._owned_at = defaultdict(list), self.revision
            for collider in self.colliders:
                if isinstance(collider.data, Origin):
                    self._owned[collider.data.owner.uid].append(collider)
        try:
            return self._owned[thing.session_uid]
        except ReferenceError:
            raise ValueError("exclude holds an object that has been deleted") from None


class HitSource(NamedTuple):
    """What a hit is on, in Blender's terms. Data that has been deleted since is None."""

    object: Object | None  # the scene's object: for an instance, its instancer
    source: Object | None  # the object that is instanced, or else `object` again
    face: int  # index into the polygons of the evaluated mesh
    material: Material | None


def hit_source(hit: Hit) -> HitSource:
    """The object, face and material of a hit on a world from `world_from_scene`."""
    origin = hit.collider.data
    if not isinstance(origin, Origin):
        raise ValueError(f'hit is on "{hit.collider.name}", which was not read from a Blender scene')
    material = origin.materials[0 if origin.slots is None else origin.slots[hit.triangle]]
    return HitSource(
        origin.owner.find(bpy.data.objects),
        origin.source.find(bpy.data.objects),
        int(origin.faces[hit.triangle]),
        material.find(bpy.data.materials) if material else None,
    )
