"""Stands the heads of signals by their stop lines, and keys their lamps.

A bake owns a head's delta transforms. Its plain transform is the user's offset from there.
"""

from collections.abc import Sequence
from math import inf, pi

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...physics import World
from ...physics.traffic.network import AMBER, GREEN, RED, Approach
from ...physics.vectors import DOWN, UP
from ..blender import animation
from ..rig.copying import copy_object
from ..rig.linking import is_read_only
from ..rig.rest_state import seal
from ..simulate.traffic.furniture import SignalPlan
from .extras import channels

LAMPS = {"red": RED, "amber": AMBER, "green": GREEN}
VERGE = 0.7  # m from the kerb to a head
WIDEST_STRIP, STRIDE = 4.0, 0.2  # m beside the lanes within which a kerb is looked for, and between two looks
KERB = (0.05, 0.35)  # m; the lowest and the highest
HEADROOM = 1.5  # m above a line, from which the ground is looked for


def ground_near(world: World, point: Vector) -> Vector | None:
    """The ground under a point of a drawn line, or over it where the line cuts through a hill."""
    hit = world.raycast(point + Vector((0, 0, HEADROOM)), DOWN, inf) or world.raycast(point, UP, inf)
    return Vector(hit.point) if hit else None


def kerb_beside(world: World, edge: Vector, outward: Vector) -> Vector:
    """The foot of the kerb, which lies beyond the edge of the lanes if the street is wider than they are."""
    places = [edge + outward * each for each in np.arange(0.0, WIDEST_STRIP, STRIDE).tolist()]
    inside = edge - outward * STRIDE  # Where the lanes just fill the street, their edge is on the kerb.
    heights = [(ground_near(world, place) or place).z for place in (inside, *places)]
    rises = zip((edge, *places), np.diff(heights).tolist(), strict=False)
    return next((place for place, rise in rises if KERB[0] < rise < KERB[1]), edge)


def heads_of(controller: Object) -> list[Object]:
    heads = (child for child in controller.children if child.wheelcaster.role == "SIGNAL_HEAD")
    return [head for head in heads if not is_read_only(head)]


def stand_heads(scene: Scene, world: World, controller: Object, approaches: Sequence[Approach]) -> None:
    """A new approach gets a copy of a head, and the head of one that has gone shrinks to nothing."""
    heads, settings = heads_of(controller), controller.wheelcaster.signals
    for index in range(settings.heads, len(approaches)) if heads else ():
        heads.append(head := copy_object(heads[0]))
        head.animation_data_clear()
        head.location, head.wheelcaster.signals.approach = (0, 0, 0), index
        settings.heads = index + 1
    unit = scene.unit_settings.scale_length
    for head in heads:
        if (index := head.wheelcaster.signals.approach) >= len(approaches):
            head.delta_scale = (0, 0, 0)
            continue
        inner, outer = map(
            Vector, approaches[index].line[:: -1 if scene.wheelcaster.driving_side == "LEFT" else 1]
        )
        outward = (outer - inner).normalized()
        foot = kerb_beside(world, outer, outward) + outward * VERGE
        place = Matrix.Translation((ground_near(world, foot) or foot) / unit)
        matrix = (
            place @ Matrix.Rotation(approaches[index].heading - pi / 2, 4, "Z") @ Matrix.Scale(1 / unit, 4)
        )
        frame = controller.matrix_world @ head.matrix_parent_inverse
        head.delta_location, turn, head.delta_scale = (frame.inverted_safe() @ matrix).decompose()
        head.delta_rotation_euler = turn.to_euler()


def write_signals(scene: Scene, world: World, plans: Sequence[SignalPlan], frames: Sequence[float]) -> None:
    for controller, approaches, aspects in plans:
        stand_heads(scene, world, controller, approaches)
        for head in heads_of(controller):
            if (action := animation.action_of(head)) and action.users > 1:  # A copy may face another road.
                animation.assign(head, action.copy(), animation.slot_of(head))
            index = head.wheelcaster.signals.approach
            for name, aspect in LAMPS.items():
                lit = aspects[:, index] == aspect if index < len(approaches) else np.zeros(len(frames))
                channels.provide(head, [name])
                animation.write_changes(head, channels.data_path(name), 0, frames, lit, True)
            seal(head)
