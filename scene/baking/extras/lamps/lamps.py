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
from mathutils import Matrix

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
from ..objects import emptied_mesh, find, new_object, shared
from ..shot import Shot
from .lamp import GRAIN, Lamp, cut
from .markers import marked_lamps
from .search import find_lamps

KIND = "lights"
LIFT = 4e-4  # The film stands off the model by this share of the car's width, so that the two do not flicker.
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
    "BRAKE": _Film("Brake", (1.0, 0.004, 0.002), 1.8, "max(min(25 * brake, 1), 0.3 * headlights)"),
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


def lamp_holders(rig: Rig) -> list[Object]:
    """The parts that may have lamps: all on the body but the wheels, their knuckles and the film itself."""
    unsprung = {part for top in (*rig.wheels, *rig.followers) for part in (top, *all_below(top))}
    unsprung.add(find(rig, KIND))
    return [part for part in (rig.body, *descendants(rig.body)) if part not in unsprung]


def update(obj: Object, shot: Shot) -> list[Note]:
    rig, outline = shot.rig, shot.in_body(shot.outline())
    box = np.array([outline.min(axis=0), outline.max(axis=0)])
    parts = lamp_holders(rig)
    patches = read_patches(shot.scene, rig, parts)
    marked = [
        lamp
        for part in parts
        if part.type == "EMPTY" and part.wheelcaster.lamp not in ("AUTO", "NONE") and not part.children
        for sphere in [np.array(rig.in_body(part) @ Matrix.Scale(part.empty_display_size, 4))]
        for lamp in marked_lamps(patches, part.wheelcaster.lamp, sphere, np.ptp(box[:, 0]))
    ]
    central = isinstance(shot.actor, VehicleActor) and shot.actor.build.spec.is_two_wheeler
    lamps = find_lamps(patches, box, central, marked)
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
    advice = "Use Add Lamp in Deliver > Lights and click one on the model, or turn Lights off"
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
    corners = cut(lamp.corners, lamp.box, GRAIN * width) if lamp.shading.image or lamp.shows else lamp.corners
    colours = lamp.shading.colours_at(corners[..., 3:].reshape(-1, 2)).reshape(-1, 3, 3)
    points, glow = corners[..., :3], colours.max(axis=2) ** 2 + 1e-3
    lit = lamp.shows(points, colours) if lamp.shows else np.ones(glow.shape, bool)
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
