"""Gives the copies of a car other colours, by materials on the objects, so that they still share meshes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ..blender.bulk import read
from ..blender.fingerprint import unnumbered
from ..blender.mesh import shown_slots
from ..rig.rigs import find_role

# Linear RGB, and how common each is.
COLOURS = {
    "White": ((0.78, 0.78, 0.76), 4),
    "Silver": ((0.42, 0.44, 0.47), 3),
    "Grey": ((0.12, 0.13, 0.14), 2),
    "Black": ((0.015, 0.015, 0.018), 2),
    "Blue": ((0.03, 0.14, 0.48), 2),
    "Navy": ((0.012, 0.03, 0.13), 1),
    "Red": ((0.5, 0.02, 0.02), 2),
    "Wine": ((0.16, 0.012, 0.025), 1),
    "Green": ((0.025, 0.17, 0.08), 1),
    "Teal": ((0.04, 0.32, 0.36), 1),
    "Sand": ((0.5, 0.4, 0.24), 1),
    "Yellow": ((0.8, 0.52, 0.03), 1),
}
LEAST_SHARE = 0.08  # of a body's area; a smaller patch of plain colour is trim or a lamp
DULLEST = 0.1  # The colourfulness that white counts as having, beside 1 for a pure hue.
_DECK = [name for name, (_, share) in COLOURS.items() for _ in range(share)]


class Paint:
    """A car's paint is the plain material with "paint" in its name, or else the one with the most colour.

    A car whose colours come from a texture has none, and stays as it is.
    """

    def __init__(self, objects: Sequence[Object]) -> None:
        areas: Counter[Material] = Counter()
        for obj in objects:
            if obj.type == "MESH" and not (obj.hide_render or find_role(obj, "WHEEL")):
                areas.update(_areas(obj))
        least = LEAST_SHARE * sum(areas.values())

        def rank(material: Material) -> tuple[bool, float]:
            colour = _colour_input(material).default_value[:3]
            return _is_named_paint(material), areas[material] * (np.ptp(colour) + DULLEST * max(colour))

        plain = [each for each in areas if _colour_input(each)]
        self._material = max(
            (each for each in plain if areas[each] > least or _is_named_paint(each)), key=rank, default=None
        )
        self._slots = [
            (index, number)
            for index, obj in enumerate(objects)
            for number, slot in enumerate(obj.material_slots)
            if self._material and slot.material == self._material
        ]
        self._coats: dict[str, Material] = {}

    def apply(self, objects: Sequence[Object], chance: float) -> None:
        """Paints a copy of the objects in the colour that a number from 0 to 1 draws."""
        for index, number in self._slots:
            slot = objects[index].material_slots[number]
            slot.link = "OBJECT"
            slot.material = self._coat(colour_name(chance))

    def _coat(self, name: str) -> Material:
        if name not in self._coats:
            assert self._material
            coat = self._coats[name] = self._material.copy()
            coat.name = f"{unnumbered(self._material.name)} {name}"
            coat.diffuse_color = _colour_input(coat).default_value = (*COLOURS[name][0], 1.0)
        return self._coats[name]


def colour_name(chance: float) -> str:
    return _DECK[int(chance * len(_DECK))]


def _is_named_paint(material: Material) -> bool:
    return "paint" in material.name.lower()


def _areas(obj: Object) -> Counter[Material]:
    faces, slots = obj.data.polygons, obj.material_slots
    totals = np.bincount(shown_slots(obj.data, len(slots)), read(faces, "area", np.float32))
    scale, areas = 1.0, Counter[Material]()
    while obj.parent:
        scale, obj = scale * (obj.matrix_parent_inverse @ obj.matrix_basis).median_scale, obj.parent
    for slot, total in zip(slots, totals.tolist(), strict=False):
        if slot.material:
            areas[slot.material] += total * scale**2
    return areas


def _colour_input(material: Material) -> Any:
    """The base colour of an opaque material, unless something is plugged into it."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    shaders = [node.inputs for node in nodes if node.type == "BSDF_PRINCIPLED"]
    if len(shaders) != 1 or shaders[0]["Base Color"].is_linked:
        return None
    clear = shaders[0]["Alpha"].default_value < 1 or shaders[0]["Transmission Weight"].default_value > 0
    return None if clear else shaders[0]["Base Color"]
