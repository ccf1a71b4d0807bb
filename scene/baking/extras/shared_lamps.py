"""The lamps of traffic. They are looked for once on each prototype, and its cars share that mesh."""

from collections.abc import Sequence

import bpy
from bpy.types import Mesh, Object

from ...blender.hierarchy import indexed
from ...notes import Note
from ...rig import ownership
from ...rig.rigs import Rig
from ...simulate.traffic.fleet import Prototype, TrafficCar
from . import lamps, objects
from .lamps import KIND
from .shot import Shot


def deliver(shots: Sequence[tuple[TrafficCar, Shot]]) -> list[Note]:
    """Each car comes with the shot of its prototype's first car. Returns notes for the user."""
    lit = [(car, shot) for car, shot in shots if _wants_lamps(car.rig)]
    notes = withdraw([car.rig for car, _ in shots if not _wants_lamps(car.rig)])
    firsts: dict[Prototype, tuple[Object, Shot]] = {}
    with indexed():
        found, more = _ours([car.rig for car, _ in lit])
        earlier = {obj.data for obj in found.values()}
        # Each change of objects makes Blender rebuild its depsgraph for the next search, so those come first.
        for car, shot in lit:
            if car.prototype not in firsts:
                obj = found[car.rig] = found.get(car.rig) or _added(car.rig, None)
                obj.data = obj.data.copy() if obj.data.users > 1 else obj.data
                firsts[car.prototype] = obj, shot
        hooks = {}
        for prototype, (obj, shot) in firsts.items():
            with ownership.editing(obj.data, obj):
                notes += lamps.update(obj, shot)
            hooks[prototype] = [(each.object, each.vertex_indices[:]) for each in ownership.parts(obj, KIND)]
        for car, _ in lit:
            mesh = firsts[car.prototype][0].data
            obj = found.get(car.rig) or _added(car.rig, mesh)
            obj.data = mesh
            own = {car.own(part): each for part, each in hooks[car.prototype] if part in car.prototype.places}
            if own or obj.modifiers:
                lamps.hook(obj, car.rig, own)
    bpy.data.batch_remove([mesh for mesh in earlier if not mesh.users])
    return notes + more


def withdraw(rigs: Sequence[Rig]) -> list[Note]:
    """Returns notes for the user."""
    if not any(rig.start.wheelcaster.delivery.made.lights for rig in rigs):
        return []
    with indexed():
        found, notes = _ours(rigs)
    return notes + ownership.discard(found.values(), ignoring=[rig.start for rig in rigs])


def _added(rig: Rig, mesh: Mesh | None) -> Object:
    return objects.adopt(rig, KIND, lamps.attach(rig, mesh))


def _wants_lamps(rig: Rig) -> bool:
    settings = rig.start.wheelcaster.delivery
    return settings.lights and settings.channels


def _ours(rigs: Sequence[Rig]) -> tuple[dict[Rig, Object], list[Note]]:
    """The lamps of each rig. Those that the user has remodelled are let go, with a note."""
    found = {rig: obj for rig in rigs if (obj := objects.find(rig, KIND))}
    samples = {obj.data: obj for obj in found.values()}
    remodelled = {data: obj for data, obj in samples.items() if objects.is_remodelled(obj)}
    notes = {objects.let_go(rig, KIND, obj): obj for rig, obj in found.items() if obj.data in remodelled}
    return (
        {rig: obj for rig, obj in found.items() if obj.data not in remodelled},
        [note for note, obj in notes.items() if obj == remodelled[obj.data]],
    )
