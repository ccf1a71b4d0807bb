"""Reads a scene's signals and bus stops. They store no junction or lane, so they follow an edited road."""

from collections.abc import Sequence
from math import dist, tau
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ....physics.arrays import Integers
from ....physics.traffic import BusStop, Lanes, Network, SignalCycle
from ....physics.traffic.network import GREEN, Approach, Junction
from ....physics.vectors import Vec3
from ...blender.units import metres_text
from ...notes import Kind, Note
from ...rig.inputs import InputReader
from ...rig.traffic import furniture_in

TIMES = ("green", "amber", "all_red")
ASTRAY = 25.0  # m from its junction or lane, beyond which the user is told what a thing has been matched with
FIRST_HEADING = 0.4  # rad from which approaches are counted. Few roads run just so, and could change places.


def place_of(obj: Object, scene: Scene) -> Vec3:
    return (obj.matrix_world.translation * scene.unit_settings.scale_length)[:]


def approaches_of(junction: Junction) -> list[Approach]:
    """In an order that outlasts small edits and a change of priority."""
    return sorted(junction.approaches, key=lambda approach: (approach.heading - FIRST_HEADING) % tau)


class SignalPlan(NamedTuple):
    """What one controller shows in a run."""

    controller: Object
    approaches: list[Approach]
    aspects: Integers  # (moments, approaches)


class SignalRun:
    """All controllers, each at the junction nearest to it."""

    def __init__(self, scene: Scene, network: Network) -> None:
        self._scene, self._network, self._controllers = scene, network, dict[int, Object]()
        self.notes: list[Note] = []
        found = []
        for obj in furniture_in(scene, "SIGNALS"):
            place = place_of(obj, scene)
            if (index := network.nearest_junction(place)) is not None:
                found.append((dist(place, network.junctions[index].center), index, obj))
            else:
                self._tell(obj, "have no junction that traffic uses. Delete them, or use Make Roads")
        for distance, index, obj in sorted(found, key=lambda each: each[0]):
            if (other := self._controllers.setdefault(index, obj)) != obj:
                self._tell(obj, f'do nothing, as "{other.name}" have that junction. Move or delete them')
            elif distance > ASTRAY:
                self._tell(obj, f"run a junction {metres_text(distance)} away. Move or delete them")
        self._approaches = {i: approaches_of(network.junctions[i]) for i in sorted(self._controllers)}
        self._cycles = {index: SignalCycle(network.junctions[index].phases) for index in self._controllers}
        self._aspects = {index: list[list[int]]() for index in self._controllers}  # by tick and phase
        self.lines = [approach.line for own in self._approaches.values() for approach in own]

    def advance(self, frames: Sequence[float], tick: float, may_change_frame: bool) -> list[list[bool]]:
        """For each line, whether it holds the traffic in the next ticks, which are at those frames."""
        stops = []
        for index, approaches in self._approaches.items():
            obj, shown = self._controllers[index], self._aspects[index]
            reader = InputReader(self._scene, obj, may_change_frame)
            for times in zip(*(reader.switch(name, frames) for name in TIMES), strict=True):
                step = tick if shown else obj.wheelcaster.signals.offset + tick / 2
                shown.append(self._cycles[index].advance(step, *times))
            stops += [[row[each.phase] != GREEN for row in shown[-len(frames) :]] for each in approaches]
        return stops

    def plans(self, ticks: Sequence[int]) -> list[SignalPlan]:
        """At ticks that it has been advanced past."""
        return [
            SignalPlan(
                self._controllers[i], own, np.array(self._aspects[i])[np.ix_(ticks, [a.phase for a in own])]
            )
            for i, own in self._approaches.items()
        ]

    def _tell(self, obj: Object, text: str) -> None:
        self.notes.append(Note(f'The signals "{obj.name}" {text}.', Kind.SETUP, obj))


def read_bus_stops(scene: Scene, lanes: Lanes, starts: Sequence[Object]) -> tuple[list[BusStop], list[Note]]:
    stops, notes = [], []
    for obj in furniture_in(scene, "BUS_STOP"):
        settings, place = obj.wheelcaster.bus_stop, place_of(obj, scene)
        buses = (start for start in starts if start.wheelcaster.rigging.preset == "bus")
        picked = {each.start for each in settings.vehicles} or set(buses)
        rows = [row for row, start in enumerate(starts) if start in picked]
        distance = float(np.linalg.norm(lanes.stations.points - place, axis=1).min())
        if rows and distance <= ASTRAY:
            stops.append(BusStop(place, settings.dwell, rows))
            continue
        cause = (
            f"it is {metres_text(distance)} from the nearest lane. Move it"
            if rows
            else "no car is picked for it. Select some and then the stop, and click Use Selected"
        )
        notes.append(Note(f'Nothing calls at "{obj.name}", as {cause}.', Kind.SETUP, obj))
    return stops, notes
