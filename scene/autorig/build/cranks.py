"""Hangs a modelled bicycle's cranks and pedals from their empties, cut out of the frame if need be."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ....physics.arrays import Floats, Integers
from ...blender import mesh as meshes
from ...rig import ownership
from ...rig.copying import copy_object
from ...rig.rigs import Rig, descendants
from ..detect.islands import Islands
from . import changes
from .meshes import Cutter


def take_cranks(rig: Rig, joints: Sequence[Object]) -> bool:
    """`joints` are the empties of the cranks and the two pedals. Gives whether anything was found."""
    axle, *pedals = (np.array(rig.in_body(joint).translation, np.float64) for joint in joints)
    frames, found = [rig.in_body(joint).inverted() for joint in joints], False
    for obj in list(descendants(rig.body)):
        if obj.type != "MESH" or not obj.data.polygons or obj in rig.moving or obj.modifiers or obj.library:
            continue
        holders, frame = _holders(obj, np.array(rig.in_body(obj)), axle, pedals), rig.parent_in_body(obj)
        used = np.unique(holders[holders >= 0]).tolist()
        if len(used) == 1 and holders.min() >= 0 and not obj.children:
            changes.adopt(obj, joints[used[0]], frames[used[0]] @ frame)
        elif used and not (obj.data.shape_keys or ownership.changes(obj) or ownership.changes(obj.data)):
            cutter, rigging, whole = Cutter(obj.data), obj.wheelcaster.rigging, obj.data
            for index in used:
                piece, label = copy_object(obj), joints[index].name.removeprefix(rig.start.name)
                piece.name, piece.data = obj.name + label, cutter.cut(obj.name + label, holders == index)
                piece.wheelcaster.property_unset("rigging")
                piece.wheelcaster.rigging.piece_of = rigging.piece_of or obj
                changes.hang(piece, joints[index], frames[index] @ frame)
                ownership.stamp(piece)
            rest = cutter.cut(whole.name, holders < 0, loose=True)
            if rigging.piece_of or rigging.original.mesh:  # Rigging has cut it before.
                obj.data = rest
                ownership.remove([] if whole.users else [whole])
            else:
                changes.swap_mesh(obj, rest)
            ownership.stamp(obj if rigging.piece_of else rest)
        else:
            continue
        found = True
    return found


def _holders(obj: Object, matrix: Floats, axle: Floats, pedals: Sequence[Floats]) -> Integers:
    """For each face, gives the joint that its loose part goes with, or -1."""
    islands = Islands(meshes.placed_positions(obj.data, matrix), meshes.triangle_vertices(obj.data))
    points, starts = islands.gather(np.arange(islands.count))
    crank = np.linalg.norm((pedals[0] - axle)[1:])
    gaps = [np.linalg.norm((points - each)[:, 1:], axis=1) / crank for each in (axle, *pedals)]
    furthest = [np.maximum.reduceat(each, starts) for each in gaps]
    # A crank reaches in to the axle, and a chainring goes round it.
    is_round = np.all(
        [np.minimum.reduceat(way * (points - axle)[:, 1:], starts) < 0 for way in (1, -1)], (0, 2)
    )
    is_crank = (furthest[0] < 1.5) & (is_round | (np.minimum.reduceat(gaps[0], starts) < 0.35))
    of_island = np.select([furthest[1] < 0.55, furthest[2] < 0.55, is_crank], [1, 2, 0], -1)
    holders = np.full(len(obj.data.polygons), -1)
    holders[meshes.triangle_faces(obj.data)] = of_island[islands.of_triangle]
    return holders
