"""A scene's crowds while they are simulated. All their people are the rows of one `Crowd`."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...physics import Simulation, World
from ...physics.crowd import MAX_PEOPLE, RADIUS, Crossing, Crowd, Pavements, Person
from ...physics.crowd.avoidance import FASTEST
from ...physics.crowd.grid import STEP
from ..blender.clock import Clock
from ..blender.hierarchy import indexed
from ..blender.units import speed_text
from ..errors import RigError, SceneError, blaming
from ..notes import Kind, Note
from ..rig.crowd import crowd_of, crowds_in, grounds_of
from ..rig.rigs import Rig
from ..rig.traffic import furniture_in, listed
from ..scenery.pavements import pavement_triangles, read_crossings
from .actors import CharacterActor
from .traffic.furniture import place_of
from .traffic.roads import read_lanes

PAINT = 0.05  # m; anything thicker that lies on a marked pavement, such as a lawn, is no part of it
TICKS = (1 / 120, 1 / 15)  # s; the shortest and the longest


def read_pavements(
    scene: Scene, depsgraph: Depsgraph, world: World, grounds: Sequence[Sequence[Object]]
) -> Pavements:
    """Of each list of objects, people walk on the faces that are marked as pavement, or with none on all."""
    triangles, cover = [np.empty((0, 3, 3))], PAINT
    for objects in grounds:
        marked = pavement_triangles(world, objects)
        triangles.append(marked if len(marked) else pavement_triangles(world, objects, marked=False))
        cover = cover if len(marked) else STEP
    names = sorted({obj.name for objects in grounds for obj in objects})
    named = f'"{names[0]}"' + f" and {len(names) - 1:,} more" * (len(names) > 1)
    if not sum(map(len, triangles)):
        raise SceneError(f"There is no ground to walk on in {named}. Choose meshes that collide and render.")
    lanes = read_lanes(scene, depsgraph)
    doors = [place_of(obj, scene) for obj in furniture_in(scene, "DOOR")]
    try:
        crossings = [Crossing(*each) for each in read_crossings(scene)]
        return Pavements(world, np.concatenate(triangles), lanes, crossings, doors, cover)
    except ValueError as error:
        raise SceneError(f"People cannot walk on {named}: {str(error).rstrip('.')}.") from error


class CrowdRun:
    def __init__(self, scene: Scene, starts: Sequence[Object], depsgraph: Depsgraph) -> None:
        self._scene, self._depsgraph, self._starts = scene, depsgraph, starts
        if len(starts) > MAX_PEOPLE:
            raise RigError(
                f"The crowds have {len(starts):,} people, and the limit is {MAX_PEOPLE:,}.", starts
            )
        self.actors: list[CharacterActor] = []  # They have each person's measures, and never enter.
        with indexed():
            groups = set(map(crowd_of, starts))
            for start in starts:
                with blaming(start):
                    self.actors.append(actor := CharacterActor(scene, Rig.of(start), depsgraph))
                actor.spec = replace(actor.spec, radius=min(actor.spec.radius, RADIUS))
        # People who were moved out of their collection walk where any crowd does.
        is_whole = all(group.wheelcaster.grounds for group in groups)
        grounds = (grounds_of(each) for each in crowds_in(scene) if each in groups or not is_whole)
        self._grounds = list(filter(None, grounds))
        if not self._grounds:
            raise RigError(f"The ground of {listed(starts)} is gone. Remove them, or undo.", starts)

    def enter(self, physics: Simulation) -> None:
        try:
            self._pavements = read_pavements(self._scene, self._depsgraph, physics.world, self._grounds)
        except SceneError as error:
            raise RigError(str(error), self._starts) from error
        fps = Clock.of(self._scene).fps
        tick = min(max(1 / (fps * ceil(1 / (TICKS[1] * fps))), TICKS[0]), TICKS[1])
        self.crowd = physics.add_crowd(Crowd(self._pavements, list(map(_person, self.actors)), tick))

    def notes(self) -> list[Note]:
        """For the user, once the run is over."""
        notes, pavements = [], self._pavements
        for role, idle in (("DOOR", pavements.idle_doors), ("CROSSING", pavements.idle_crossings)):
            objects = furniture_in(self._scene, role)
            for obj in (objects[index] for index in idle):
                text = f'Nobody uses "{obj.name}", as it does not meet the ground of a crowd. Move it.'
                notes.append(Note(text, Kind.SETUP, obj))
        if fast := [start for start in self._starts if start.wheelcaster.target_speed > FASTEST]:
            text = f"A crowd does not run, so {listed(fast)} kept to {speed_text(FASTEST)}. Lower the speed."
            notes.append(Note(text, Kind.SETUP, fast[0]))
        if astray := [self._starts[row] for row in self.crowd.astray]:
            text = f"There is no pavement under {listed(astray)}, who can only stand. Move them onto it."
            notes.append(Note(text, Kind.SETUP, astray[0]))
        return notes


def _person(actor: CharacterActor) -> Person:
    settings = actor.rig.start.wheelcaster
    x, y, z = actor.rig.home().translation * actor.unit
    crowd, speed = settings.crowd, min(settings.target_speed, FASTEST)
    stands = crowd.stands or speed < Person.speed / 100
    return Person(
        (x, y, z), actor.state.heading, speed if speed > 0 else 1.0, crowd.party - 1, stands, crowd.seed
    )
