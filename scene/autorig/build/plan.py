"""Decides which part of the rig each of the user's objects moves with, and which objects must be split."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Mesh, Object, ViewLayer
from mathutils import Matrix

from ..detect.carriers import BODY, GROUND, body_of, sawn
from ..detect.detection import Detection
from ..detect.islands import Array
from .clips import clip_frames
from .meshes import saw
from .model import SourceModel, ancestors, helpers_of
from .pieces import Piece, Realised, active_modifiers, realise_instances, split_object


@dataclass
class Plan:
    carriers: dict[Object, int]  # what each moves with; for a split object, what its first piece does
    stilled: set[Object]  # Their animation is set aside, since it would pull the vehicle apart.
    clips: set[Object]  # A showroom clip moves these doors and panels, and is set aside too.
    pieces: dict[Object, list[Piece]] = field(default_factory=dict)
    realised: dict[Object, list[Realised]] = field(default_factory=dict)

    def holding(self, carrier: int) -> list[Object]:
        """The objects that go with a carrier, whole or in part."""
        return [
            obj
            for obj, own in self.carriers.items()
            if own == carrier or any(piece.carrier == carrier for piece in self.pieces.get(obj, ()))
        ]


def make_plan(model: SourceModel, found: Detection, view_layer: ViewLayer, keep_animation: bool) -> Plan:
    faces = {
        obj: [surface.face_carriers(found.carriers) for surface in surfaces]
        for obj, surfaces in model.surfaces.items()
    }
    drawn = {obj: set(np.unique(np.concatenate(each)).tolist()) for obj, each in faces.items()}
    stilled = _stilled(model, found, drawn)
    parts = _movers(model, {obj for obj, carriers in drawn.items() if carriers != {GROUND}}) - stilled
    clips = {obj for obj in parts if not keep_animation and clip_frames(obj)}
    plan = Plan(_object_carriers(model, found, drawn), stilled, clips)
    for obj, carriers in drawn.items():
        helpers = {plan.carriers.get(helper) for helper in helpers_of(active_modifiers(obj))}
        has_parts = len(carriers | helpers) > 1 or _has_sawn(carriers)
        if obj.type in ("MESH", "EMPTY") and carriers != {GROUND} and has_parts:
            _split(plan, model, found, obj, faces[obj], view_layer)
    return plan


def to_split(model: SourceModel, found: Detection) -> list[Object]:
    """The objects that hold several parts, or whose modifiers use an object that may move with another."""
    return [
        obj
        for obj, surfaces in model.surfaces.items()
        if helpers_of(active_modifiers(obj))
        or np.ptp(np.concatenate([found.carriers[surface.span] for surface in surfaces]))
    ]


def _has_sawn(carriers: set[int]) -> bool:
    """Whether any stands for faces that run from a tractor into its trailer, and must be cut across."""
    return max(carriers) > sawn(0)


def _split(
    plan: Plan, model: SourceModel, found: Detection, obj: Object, faces: list[Array], view_layer: ViewLayer
) -> None:
    own, instanced = (
        [
            each
            for each, surface in zip(faces, model.surfaces[obj], strict=True)
            if surface.is_instance == flag
        ]
        for flag in (False, True)
    )
    if instanced:
        made = realise_instances(obj, instanced, view_layer)
        plan.realised[obj] = [
            replace(each, carrier=carrier, data=mesh, is_sawn=is_sawn)
            for each in made
            for carrier, mesh, is_sawn in _sides(found, each.carrier, each.data, each.matrix)
        ]
    if own:
        # A modifier would undo the saw's work, as a Mirror does along the vehicle.
        apply_all = bool(instanced) or _has_sawn({int(own[0].max())})
        pieces = [
            Piece(carrier, mesh, each.applied, is_sawn)
            for each in split_object(obj, own[0], plan.carriers, view_layer, apply_all)
            for carrier, mesh, is_sawn in _sides(found, each.carrier, each.mesh, obj.matrix_world)
        ]
        plan.pieces[obj] = sorted(pieces, key=lambda piece: piece.carrier != plan.carriers[obj])
        plan.carriers[obj] = plan.pieces[obj][0].carrier


def _sides(found: Detection, carrier: Any, mesh: Mesh, matrix: Matrix) -> list[tuple[Any, Mesh, bool]]:
    """A piece as it is, or cut in two if it runs into the trailer behind. The flag is true if it was cut."""
    if carrier is None or not _has_sawn({carrier}):
        return [(carrier, mesh, False)]
    index = found.unit_of(carrier)
    seam = found.units[index].seam
    assert seam is not None
    behind = saw(mesh, matrix, seam, found.layout.axes[1])
    return [(body_of(index - 1), mesh, True), (body_of(index), behind, True)]


def _object_carriers(
    model: SourceModel, found: Detection, drawn: dict[Object, set[int]]
) -> dict[Object, int]:
    """An object with no faces goes with what hangs from it or uses it, or else with its parent."""
    served: dict[Object, set[int]] = {}
    for obj, carriers in drawn.items():
        for user in (obj, *helpers_of(obj.modifiers)):
            for above in (user, *ancestors(user)):
                served.setdefault(above, set()).update(carriers)
    result: dict[Object, int] = {}
    for obj in model.objects:
        if obj in served:
            carriers = drawn.get(obj, served[obj])
            body = body_of(
                min(found.unit_of(carrier) for carrier in carriers if carrier >= min(max(carriers), BODY))
            )
            if _has_sawn(carriers) or body in carriers or (obj not in drawn and len(carriers) > 1):
                result[obj] = body
            else:
                result[obj] = max(carriers)
        elif obj.parent in result:
            result[obj] = result[obj.parent]
        else:  # a lamp on the vehicle, or the scene's own sun and camera
            place = found.layout.local(np.array(obj.matrix_world.translation, np.float64))
            aboard = np.abs(place).max() < 0.6 * found.length
            towed = sum(
                found.layout.local(unit.seam)[1] < place[1] for unit in found.units if unit.seam is not None
            )
            result[obj] = body_of(towed) if aboard or obj.type not in ("LIGHT", "CAMERA") else GROUND
    return result


def _stilled(model: SourceModel, found: Detection, drawn: dict[Object, set[int]]) -> set[Object]:
    """The wheels, the main part of each body, and all that moves them."""
    bodies = {body_of(index) for index in range(len(found.units))}
    movers = {obj for obj, carriers in drawn.items() if max(carriers) > BODY and not carriers <= bodies}
    for body in bodies:
        bodywork = [obj for obj, carriers in drawn.items() if body in carriers]
        movers.update(sorted(bodywork, key=lambda obj: obj.dimensions.length)[-1:])
    return _movers(model, movers)


def _movers(model: SourceModel, objects: set[Object]) -> set[Object]:
    """These objects, and the parents and armatures that can move them."""
    movers = objects | {helper for obj in objects for helper in helpers_of(obj.modifiers)}
    return {above for obj in movers for above in (obj, *ancestors(obj))} & set(model.objects)
