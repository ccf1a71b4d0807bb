"""Dipped beams: spot lights before the head lamps, on one empty. A plain driver gives them their power.

EEVEE reads no nodes on a light, so the shape is a spot's cone, flattened by the light's scale.
"""

from collections.abc import Sequence
from math import atan, pi, radians, tan

import bpy
import numpy as np
from bpy.types import Object

from .....physics.arrays import Floats
from .....physics.collision.shapes.convex_hull import ConvexHull
from ....blender.bulk import read
from ....blender.hierarchy import collections_of
from ....notes import Kind, Note
from ....rig import ownership, towing
from ....rig.assemble import attach
from ....rig.traffic import is_traffic
from .. import channels
from ..objects import find
from ..shot import Shot
from . import lamps

KIND, SPOT = "beams", "beam"
MOST_TRAFFIC = 16  # cars that get beams. Theirs cast no shadows, which are most of a light's cost in EEVEE.
WIDTH, DEPTH = radians(70), radians(11)  # of the whole cone
CUT_OFF = atan(0.01)  # The cone's soft edge ends this far above the level of the lamp.
POWER = 40_000.0  # W for a lamp that is one unit above the road. The lit road grows with that height.
COLOUR = (1.0, 0.93, 0.8)


def _asking(shots: Sequence[Shot]) -> list[Shot]:
    vehicles = (shot for shot in shots if shot.rig.is_vehicle and shot.rig.start.wheelcaster.delivery.beams)
    return [shot for shot in vehicles if not towing.is_trailer(shot.rig.start)]


def wanting(shots: Sequence[Shot]) -> list[Shot]:
    """Of the traffic, the cars that stay nearest to the other rigs, or else to the middle of it all."""
    asking = _asking(shots)
    cars = [shot for shot in asking if is_traffic(shot.rig.start)]
    if len(cars) <= MOST_TRAFFIC:
        return asking
    others = [shot.motion for shot in shots if not (shot.motion.background or is_traffic(shot.rig.start))]
    ways = np.array(
        [each.positions for each in others] or [np.mean([s.motion.positions for s in cars], axis=0)]
    )

    def nearness(shot: Shot) -> float:
        distances = np.linalg.norm(ways - shot.motion.positions, axis=2).min(axis=0)
        return float((~shot.motion.hidden / (1 + distances)).sum())

    lit = sorted(cars, key=nearness, reverse=True)[:MOST_TRAFFIC]
    return [shot for shot in asking if not is_traffic(shot.rig.start)] + lit


def notes(shots: Sequence[Shot]) -> list[Note]:
    asking, found = _asking(shots), []
    if (cars := sum(is_traffic(shot.rig.start) for shot in asking)) > MOST_TRAFFIC:
        text = (
            f"{cars:,} cars of the traffic have Beams on, and the {MOST_TRAFFIC} nearest to the action get "
            "them. To choose others, turn Beams off for the rest."
        )
        found.append(Note(text, Kind.HINT))
    switches = ((s, s.motion.controls.switch("headlights", s.motion.times.actions.tolist())) for s in asking)
    if dark := [shot.rig.start for shot, values in switches if not any(values)]:
        more = f" and {len(dark) - 1:,} more" * (len(dark) > 1)
        text = f'The beams of "{dark[0].name}"{more} stay dark. Turn on Headlights in Deliver > Lights.'
        found.append(Note(text, Kind.HINT, dark[0]))
    return found


def make(shot: Shot) -> Object:
    name, home = f"{shot.rig.start.name} Beam", collections_of(shot.rig.start)[0]
    holder, light = attach(home, f"{name}s", None, shot.rig.body), bpy.data.lights.new(name, "SPOT")
    holder.empty_display_size, holder.wheelcaster.collide = 0.1 / shot.actor.size, False
    light.spot_size, light.spot_blend, light.color = WIDTH, 0.85, COLOUR
    light.shadow_soft_size, light.use_shadow = 0.01 / shot.actor.unit, not is_traffic(shot.rig.start)
    ownership.stamp(light)
    for side in ("",) if shot.rig.is_two_wheeler else (".L", ".R"):
        spot = attach(home, name + side, light, holder)
        spot.rotation_euler = (pi / 2 - DEPTH / 2 + CUT_OFF, 0, pi)
        spot.scale.y, spot.visible_camera = tan(DEPTH / 2) / tan(WIDTH / 2), False
        ownership.stamp(spot, SPOT + side)
    return holder


def update(holder: Object, shot: Shot) -> list[Note]:
    """A light that the user has moved stays there, and a driver that they have changed stays theirs."""
    rig, spots = shot.rig, _spots(holder)
    places = {spot: _place(shot, {".L": 1, ".R": -1}.get(kind[-2:], 0)) for spot, kind in spots.items()}
    for spot, place in places.items():
        if "location" not in ownership.changes(spot):
            with ownership.editing(spot):
                spot.location = place
    for light in dict.fromkeys(spot.data for spot in spots):
        own = [spot for spot in spots if spot.data == light]
        if light.users > len(own):  # A copy of the rig has it too, and switches its lamps by itself.
            shared, light = light, light.copy()
            ownership.inherit(light, shared)
            for spot in own:
                with ownership.editing(spot):
                    spot.data = light
        ours = ownership.parts(light, KIND)
        if not any(map(ownership.changes, ours)) and (ours or not light.animation_data):
            height = (places[own[0]][2] - rig.ground) * shot.actor.size / shot.actor.unit
            _drive(light, rig.body, POWER * height**2 * rig.start.wheelcaster.delivery.beam_strength)
    return []


def clear(holder: Object) -> None:
    """Removes the lights if all are as they were made, which frees the empty to go too."""
    spots = _spots(holder)
    lights = [spot.data for spot in spots]  # On a linked rig, their drivers read the spots.
    if len(ownership.still_ours(spots, ignoring=lights)) == len(spots):
        for light in (each for each in set(lights) if each.users == lights.count(each)):
            ownership.remove(ownership.parts(light, KIND))  # A channel stays while a driver reads it.
        ownership.remove(spots)


def _spots(holder: Object) -> dict[Object, str]:
    kinds = ((obj, ownership.kind_of(obj) or "") for obj in holder.children if obj.type == "LIGHT")
    return {obj: kind for obj, kind in kinds if kind.startswith(SPOT) and collections_of(obj)}


def _drive(light: bpy.types.Light, body: Object, power: float) -> None:
    ownership.remove(ownership.parts(light, KIND))
    with ownership.editing(light):
        curve = light.driver_add("energy")
        variable = curve.driver.variables.new()
        variable.name, curve.driver.expression = "headlights", f"{power:.6g} * headlights"
        variable.targets[0].id, variable.targets[0].data_path = body, channels.data_path("headlights")
        ownership.stamp(curve, KIND)


def _place(shot: Shot, side: int) -> Floats:
    """In the body's frame, on the left (1), on the right (-1) or in the middle.

    It is just before the lamp and outside the hull, since a lens or a bumper would cast a shadow.
    """
    outline, points = shot.in_body(shot.outline()), _head_lamps(shot)
    low, high = outline.min(axis=0), outline.max(axis=0)
    if len(own := points[side * (points[:, 0] - (low[0] + high[0]) / 2) >= 0]):
        (x, _, z), front = (own.min(axis=0) + own.max(axis=0)) / 2, own[:, 1].min()
    else:
        x, front = (low[0] + high[0]) / 2 + 0.35 * side * (high[0] - low[0]), np.inf
        z = low[2] + (high[2] - low[2]) * (0.45 if side else 0.8)
    hull = ConvexHull(outline)
    facing = hull.normals[:, 1] < -1e-3
    entry = ((hull.offsets - hull.normals @ (x, 0, z))[facing] / hull.normals[facing, 1]).max()
    return np.array([x, min(front, entry) - 0.01 * (high[1] - low[1]), z])


def _head_lamps(shot: Shot) -> Floats:
    """The middles of the triangles that light up as head lamps."""
    film = find(shot.rig, lamps.KIND)
    if not (film and film.type == "MESH" and film.data.polygons):
        return np.empty((0, 3))
    faces = film.data.polygons
    return read(faces, "center", np.float32, 3)[read(faces, "material_index", np.int32) == 0].astype(
        np.float64
    )
