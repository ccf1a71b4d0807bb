"""Lamps that light up: a film of our own over the model's lamps, so that its materials need no change.

Each film's material reads its brightness from the object, where a plain driver takes it from the channels. So
all cars share the materials, and each is lit on its own.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from .....physics.arrays import Floats
from ....blender.bulk import fill_mesh
from ....blender.hierarchy import all_below
from ....blender.nodes import empty_material
from ....notes import Kind, Note
from ....rig import ownership
from ....rig.rigs import Rig, descendants
from ....simulate.actors import VehicleActor
from .. import channels
from ..material_patches import read_patches
from ..objects import emptied_mesh, new_object, shared
from ..shot import Shot
from .search import Lamp, find_lamps, has_colour

KIND = "lights"
LIFT = 4e-4  # The film stands off the model by this share of the car's width, so that the two do not flicker.
GRAIN = 6e-3  # A textured lamp is cut into triangles this long, in widths, whose corners carry its pattern.
MAX_TRIANGLES = 20_000  # A lamp is cut no further once it has this many.
DIMMEST = 0.15  # the glow of the darkest part of a lamp


class _Film(NamedTuple):
    label: str
    colour: tuple[float, float, float]
    strength: float
    brightness: str  # an expression of channels that is simple enough for Blender to run without Python


# Red and amber are not stronger, since the AgX view transform would turn them pink.
_AMBER = (1.0, 0.27, 0.0)
# In the order of the object's material slots.
_FILMS = {
    "HEAD": _Film("Head", (1.0, 0.93, 0.8), 12.0, "headlights"),
    "BRAKE": _Film("Brake", (1.0, 0.004, 0.002), 1.8, "max(min(25 * brake, 1), 0.1 * headlights)"),
    "REVERSE": _Film("Reverse", (1.0, 1.0, 1.0), 6.0, "reverse"),
    "LEFT": _Film("Left", _AMBER, 2.0, "max(-flash, 0)"),
    "RIGHT": _Film("Right", _AMBER, 2.0, "max(flash, 0)"),
}


def make(shot: Shot, mesh: Mesh | None = None) -> Object:
    """Lamps with the `mesh` of another car's, or else with an empty one."""
    rig = shot.rig
    if mesh is None:
        mesh = bpy.data.meshes.new("Lamps")
        for film in _FILMS.values():
            mesh.materials.append(
                shared(bpy.data.materials, f"Wheelcaster {film.label} Lamp", _material, film)
            )
    obj = new_object(rig, "Lamps", mesh, rig.body)
    obj.visible_shadow, obj.hide_select = False, True
    for film in _FILMS.values():
        obj[_property(film)] = 0.0
        driver = obj.driver_add(f'["{_property(film)}"]').driver
        for field in channels.BODY:
            if field in film.brightness:
                variable = driver.variables.new()
                variable.name = field
                variable.targets[0].id, variable.targets[0].data_path = rig.body, channels.data_path(field)
        driver.expression = film.brightness
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    rig, outline = shot.rig, shot.in_body(shot.outline())
    box = np.array([outline.min(axis=0), outline.max(axis=0)])
    unsprung = {part for top in (*rig.wheels, *rig.followers) for part in (top, *all_below(top))}
    parts = [part for part in (rig.body, *descendants(rig.body)) if part not in unsprung and part != obj]
    central = isinstance(shot.actor, VehicleActor) and shot.actor.build.spec.is_two_wheeler
    lamps = find_lamps(read_patches(shot.scene, rig, parts), box, central)
    films = [(lamp.obj, _film(lamp, box, 1 + (lamp.kind == "INDICATOR"))) for lamp in lamps]
    kinds = {lamp.kind for lamp in lamps}
    for lamp in lamps if "INDICATOR" not in kinds else ():
        if lamp.kind == "BRAKE":  # As on many real cars, its outer part then flashes.
            film = _film(lamp, box, 2)
            films.append((lamp.obj, _as_indicator(film[np.abs(film[..., 0]).min(axis=1) > 0.6 * box[1, 0]])))
    corners = np.concatenate([np.empty((0, 3, 6)), *(film for _, film in films)])
    glow, cover, slots = corners[..., 3:].reshape(-1, 3).T
    mesh = emptied_mesh(obj)
    fill_mesh(mesh, corners[..., :3], np.arange(len(glow)).reshape(-1, 3), glow=glow, cover=cover)
    mesh.polygons.foreach_set("material_index", slots[::3].astype(np.int32))
    _hook(obj, rig, _on_moving_parts(rig, films))
    missing = " or ".join(kind.lower() for kind in ("BRAKE", "HEAD") if kind not in kinds)
    advice = "Set Lamp on an object or a material, or turn Lights off"
    text = f'No {missing} lamps were found on "{rig.start.name}". {advice}.'
    return [Note(text, Kind.HINT, rig.start)] if missing else []


def share(source: Object, first: Shot, obj: Object | None, shot: Shot) -> Object:
    """Gives a car the mesh of the lamps that were found on the first car that is built like it."""
    assert first.motion.background
    obj = obj or make(shot, source.data)
    obj.data = source.data
    if source.modifiers or obj.modifiers:
        own = {part: shot.motion.own(key) for key, part in first.motion.background.counterparts.items()}
        hooks = (each for each in ownership.parts(source, KIND) if each.object in own)
        _hook(obj, shot.rig, {own[each.object]: each.vertex_indices[:] for each in hooks})
    return obj


def _on_moving_parts(rig: Rig, films: list[tuple[Object, Floats]]) -> dict[Object, list[int]]:
    """The vertices of the films on each part that moves on the body, such as a fork or a door."""
    vertices, count = defaultdict[Object, list[int]](list), 0
    for part, film in films:
        if _moves_on_body(part, rig):
            vertices[part] += range(count, count + 3 * len(film))
        count += 3 * len(film)
    return vertices


def _hook(obj: Object, rig: Rig, vertices: Mapping[Object, Sequence[int]]) -> None:
    """Has each part take its vertices of the film along."""
    ownership.remove(ownership.parts(obj, KIND))
    for part, indices in vertices.items():
        modifier = obj.modifiers.new(part.name, "HOOK")
        modifier.object, modifier.falloff_type = part, "NONE"
        modifier.matrix_inverse = rig.in_body(part).inverted_safe()
        modifier.vertex_indices_set(indices)
        ownership.stamp(modifier, KIND)


def _moves_on_body(part: Object, rig: Rig) -> bool:
    if part == rig.body:
        return False
    moves = part in rig.moving or part.animation_data or part.constraints or part.parent_type != "OBJECT"
    return bool(moves) or _moves_on_body(part.parent, rig)


def _film(lamp: Lamp, box: Floats, layer: int) -> Floats:
    """(N, 3, 6): the position of each corner, its glow, whether it hides the lamp when off, and its slot."""
    width = float(np.ptp(box[:, 0]))
    corners = _cut(lamp, GRAIN * width) if lamp.shading.image or lamp.box is not None else lamp.corners
    colours = lamp.shading.colours_at(corners[..., 3:].reshape(-1, 2)).reshape(-1, 3, 3)
    points, glow = corners[..., :3], colours.max(axis=2) ** 2 + 1e-3
    lit = np.ones(glow.shape, bool) if lamp.box is None else has_colour(lamp.hue, colours)
    if lit.any():
        glow = np.clip(glow / np.percentile(glow[lit], 85), DIMMEST, 1) * lit
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])[:, None]
    # Downloaded models have flipped faces, so the outer side is the one away from the middle of the car.
    outward = (normals * (points.mean(axis=1, keepdims=True) - box.mean(axis=0))).sum(axis=2, keepdims=True)
    normals *= np.sign(outward) / np.linalg.norm(normals, axis=2, keepdims=True).clip(1e-30)
    film = np.zeros((len(points), 3, 6))
    film[..., :3], film[..., 3] = points + layer * LIFT * width * normals, glow
    film[..., 4] = lit & lamp.shading.glows
    film = film[lit.any(axis=1)]
    if lamp.kind == "INDICATOR":
        return _as_indicator(film)
    film[..., 5] = list(_FILMS).index(lamp.kind)
    return film


def _as_indicator(film: Floats) -> Floats:
    left, right = (list(_FILMS).index(side) for side in ("LEFT", "RIGHT"))
    film[..., 5] = np.where(film[..., 0].mean(axis=1, keepdims=True) > 0, left, right)
    return film


def _cut(lamp: Lamp, longest: float) -> Floats:
    """Halves triangles across their longest edge until none is too long, and drops those outside the box."""
    corners, done = lamp.corners, [lamp.corners[:0]]
    while len(corners):
        if lamp.box is not None:
            a, b, c = corners[..., :3].transpose(1, 0, 2)
            low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
            corners = corners[((high >= lamp.box[0]) & (low <= lamp.box[1])).all(axis=1)]
        edges = np.linalg.norm(corners[..., :3] - np.roll(corners[..., :3], -1, axis=1), axis=2)
        long = (edges.max(axis=1) > longest) & (len(corners) + sum(map(len, done)) < MAX_TRIANGLES)
        done.append(corners[~long])
        order = (edges[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], order[..., None], axis=1).transpose(1, 0, 2)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
    return np.concatenate(done)


def _property(film: _Film) -> str:
    return f"{channels.PREFIX}{film.label.lower()}_lamp"


def _material(name: str, film: _Film) -> Material:
    """While it is off the film is unseen, unless it has to hide a lamp that the model keeps alight."""
    material, nodes = empty_material(name)
    material.diffuse_color = (*film.colour, 0.0)
    brightness = nodes.add("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=_property(film))
    glow, cover = (nodes.add("ShaderNodeAttribute", attribute_name=each)[2] for each in ("glow", "cover"))
    lit = nodes.math("MULTIPLY", brightness[2], glow)
    inputs = {
        "Base Color": (*(0.2 * each for each in film.colour), 1),
        "Roughness": 0.2,
        "Emission Color": (*film.colour, 1),
        "Emission Strength": nodes.math("MULTIPLY", lit, film.strength),
        "Alpha": nodes.math("MULTIPLY_ADD", lit, 12, cover, clamp=True),
    }
    nodes.add("ShaderNodeOutputMaterial", {"Surface": nodes.add("ShaderNodeBsdfPrincipled", inputs)[0]})
    return material
