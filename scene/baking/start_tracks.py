"""Where each start object will be at each key. Its body's keys cancel that motion."""

from collections.abc import Mapping, Sequence

from bpy.types import Object, Scene
from mathutils import Matrix, Quaternion

from ..blender.clock import set_frame
from ..blender.movement import may_move
from ..errors import blaming
from ..rig.riding import carrying_body
from ..rig.rigs import find_start, uniform_scale
from .motion import Motion


def start_track(
    scene: Scene, start: Object, frames: Sequence[float], motions: Mapping[Object, Motion]
) -> list[Matrix]:
    """Only one matrix if it cannot move. One on a rig among the `motions` goes with that rig's new bake."""
    body = carrying_body(start)
    carrier = motions.get(find_start(body))
    matrices: list[Matrix] = []
    for frame in frames if may_move(start, parents=not carrier or start.parent != body) else frames[:1]:
        set_frame(scene, frame)
        matrices.append(
            body.matrix_world.inverted_safe() @ start.matrix_world
            if body and carrier
            else start.matrix_world.copy()
        )
        with blaming(start):
            uniform_scale(start, start.matrix_world)
    if not (body and carrier):
        return matrices
    parents = carrier.start_matrices
    own = carrier.actor.binding.body_transforms([body], carrier.positions, carrier.rotations, parents)
    return [
        parents[key % len(parents)]
        @ body.matrix_parent_inverse
        @ Matrix.LocRotScale(location, Quaternion(rotation), body.scale)
        @ matrices[key % len(matrices)]
        for key, (location, rotation) in enumerate(
            zip(own.locations.tolist(), own.rotations.tolist(), strict=True)
        )
    ]


def carriers_above(start: Object) -> int:
    """Sorting by it puts each rig after the one that carries it."""
    above: list[Object | None] = [start]
    while (carrier := find_start(carrying_body(above[-1]))) and carrier not in above:
        above.append(carrier)
    return len(above)
