"""Reads placements into arrays that no longer depend on Blender's data, and makes colliders of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics.arrays import Floats
from ...physics.collision import Collider, World
from ...physics.collision.limits import MAX_COORDINATE
from ..blender.mesh import shown_slots, triangle_faces
from ..notes import Kind, Note
from .rules import collides
from .sources import Origin, Reference
from .surfaces import Surface, read_surface
from .survey import InstanceId, Placement
from .tolerances import FLATTENED


class PartKey(NamedTuple):
    owner: int  # the objects' `session_uid`
    source: int
    number: int  # which of that pair's meshes it is


@dataclass(frozen=True, eq=False)
class SceneryPart:
    """One mesh, with its settings, at every place where one object puts it."""

    surface: Surface
    origin: Origin
    friction: float | Floats  # one number, or one for each triangle
    solid: bool
    matrices: Floats  # (N, 4, 4), from the mesh's space to metres
    ids: list[InstanceId]  # of each matrix; empty for what cannot change


def add_parts(world: World, parts: Iterable[SceneryPart]) -> list[Collider]:
    """Parts that are alike go in together, as instances, which is many times faster than one by one."""
    groups: dict[object, list[SceneryPart]] = defaultdict(list)
    for part in parts:
        friction = part.friction if isinstance(part.friction, float) else (id(part.friction),)
        groups[part.surface.digest, friction, part.solid].append(part)
    added = []
    for group in groups.values():
        model, matrices = group[0], np.concatenate([part.matrices for part in group])
        colliders = [world.add(model.surface.mesh, "", model.friction, matrices[0], model.solid)]
        if len(matrices) > 1:
            colliders += world.add_instances(colliders[0], matrices[1:])
        origins = (part.origin for part in group for _ in range(len(part.matrices)))
        for collider, origin in zip(colliders, origins, strict=True):
            collider.name, collider.data = origin.owner.name, origin
        added += colliders
    return added


class PartReader:
    """Leaves out what cannot be collided with, and says so once in `warnings`."""

    def __init__(self, metres_per_unit: float) -> None:
        self.warnings: list[Note] = []
        self._metres_per_unit = metres_per_unit

    def read(
        self, placements: list[Placement], known: dict[PartKey, SceneryPart]
    ) -> dict[PartKey, SceneryPart]:
        """Reads placements as parts. Those in `known` cannot have changed shape, and are reused."""
        parts = {}
        seen: Counter[tuple[int, int]] = Counter()
        shared: dict[object, SceneryPart | None] = {}
        for placement, matrices, sound in zip(placements, *self._poses(placements), strict=True):
            pair = (placement.owner.session_uid, placement.source.session_uid)
            key = PartKey(*pair, seen[pair])
            seen[pair] += 1
            look = (placement.mesh.as_pointer(), placement.traits, *placement.materials)
            shared[look] = shape = known.get(key) or shared.get(look) or self._shape(placement)
            if shape and (part := self._placed(shape, placement, matrices, sound)):
                parts[key] = part
        return parts

    def _shape(self, placement: Placement) -> SceneryPart | None:
        """Reads a placement's mesh into a part that has no matrices yet."""
        materials = placement.materials or [None]
        touchable = np.array([collides(each) for each in materials])
        grips = np.array([each.wheelcaster.friction if each else 1.0 for each in materials])
        grips *= placement.traits.friction
        faces, slots, wanted = triangle_faces(placement.mesh), None, None
        if len(materials) > 1:
            slots = shown_slots(placement.mesh, len(materials))[faces]
            if not touchable.all():
                wanted = touchable[slots]
                faces, slots = faces[wanted], slots[wanted]
        if not (touchable[0] if slots is None else len(slots)):
            return None
        try:
            surface = read_surface(placement.mesh, wanted)
        except ValueError:
            self._warn(placement, "has vertices that are NaN or infinite")
            return None
        origin = Origin(
            Reference.to(placement.owner),
            Reference.to(placement.source),
            faces,
            slots,
            tuple(Reference.to(each) if each else None for each in materials),
        )
        friction = float(grips[0]) if slots is None or not np.ptp(grips) else grips[slots]
        return SceneryPart(surface, origin, friction, placement.traits.solid, np.empty((0, 4, 4)), [])

    def _poses(self, placements: list[Placement]) -> tuple[list[Floats], list[NDArray[np.bool_]]]:
        """Each placement's matrices in metres, and which of them are finite and have no zero scale."""
        if not placements:
            return [], []
        rows = np.concatenate([placement.rows for placement in placements]).reshape(-1, 3, 4)
        matrices = np.zeros((len(rows), 4, 4))
        matrices[:, :3], matrices[:, 3, 3] = rows, 1.0
        matrices[:, :3] *= self._metres_per_unit
        finite = np.abs(matrices).max(axis=(1, 2)) < MAX_COORDINATE
        linear = np.where(finite[:, None, None], matrices[:, :3, :3], 0.0)
        sound = np.abs(np.linalg.det(linear)) > FLATTENED * np.linalg.norm(linear, axis=1).prod(axis=1)
        ends = list(pairwise(accumulate((len(placement.rows) // 12 for placement in placements), initial=0)))
        return [matrices[a:b] for a, b in ends], [sound[a:b] for a, b in ends]

    def _placed(
        self, shape: SceneryPart, placement: Placement, matrices: Floats, sound: NDArray[np.bool_]
    ) -> SceneryPart | None:
        ids = placement.ids
        if not sound.all():
            fault = (
                "zero scale"
                if (np.abs(matrices) < MAX_COORDINATE).all()
                else "a transform that is NaN or infinite"
            )
            self._warn(placement, f"has {fault}" if placement.direct else f"has instances with {fault}")
            matrices, ids = matrices[sound], list(compress(ids, sound))
        if not len(matrices):
            return None
        origin = shape.origin._replace(
            owner=Reference.to(placement.owner), source=Reference.to(placement.source)
        )
        return SceneryPart(shape.surface, origin, shape.friction, shape.solid, matrices, ids)

    def _warn(self, placement: Placement, fault: str) -> None:
        source = (
            "" if placement.source == placement.owner else f' (an instancer of "{placement.source.name}")'
        )
        warning = Note(
            f'Left out of the scenery: "{placement.owner.name}"{source} {fault}.',
            Kind.SCENERY,
            placement.owner,
        )
        if warning not in self.warnings:
            self.warnings.append(warning)
