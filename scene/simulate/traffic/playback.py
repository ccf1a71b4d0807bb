"""Traffic and crowds that are not being simulated. Each plays back its keys only while a rig is near it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from math import dist

from bpy.types import Depsgraph, Object, Scene

from ....physics import Simulation, vectors
from ...blender.clock import STEP
from ...blender.hierarchy import indexed
from ...errors import RigError, SceneError
from ...rig.rigs import Rig
from ...rig.visibility import is_hidden_at
from ..actors import Actor
from ..playback import Playback
from ..surroundings import size_of
from .fleet import TrafficCar, read_fleet

CLOSING = 60.0  # m/s at which a car and a rig may close on each other, beyond the rig's present speed
LONGEST_SLEEP = 60  # steps; a car that leaves its lane jumps to the start of it
NEAR = 1.25  # times the distance at which the balls round two bodies touch


class TrafficPlayback:
    def __init__(
        self,
        scene: Scene,
        starts: Sequence[Object],
        people: Sequence[Object],
        depsgraph: Depsgraph,
        may_change_frame: bool,
    ) -> None:
        self._bodies = {
            Playback(scene, rig, depsgraph, may_change_frame, prototype.actor.build): rig.body
            for rig, prototype, *_ in _unbroken(scene, starts, depsgraph)
        }
        with indexed():
            for start in people:
                with suppress(SceneError):
                    rig = Rig.of(start)
                    self._bodies[Playback(scene, rig, depsgraph, may_change_frame)] = rig.body
        self._due: dict[int, list[Playback]] = defaultdict(list, {1: list(self._bodies)})
        self.awake: list[Playback] = []

    def before_step(self, step: int, physics: Simulation, actors: Sequence[Actor]) -> None:
        """A car far from every rig is left out for a while, unless traffic or a crowd must avoid it."""
        if step not in self._due:
            return
        rigs = [(a.body.position, size_of(a), vectors.length(a.body.velocity)) for a in actors if a.collides]
        for car in self._due.pop(step):
            center = car.placement(step).center
            waits = (
                (dist(center, place) - NEAR * (size + car.outline.radius)) / (speed + CLOSING)
                for place, size, speed in rigs
            )
            wait = 0.0 if physics.traffic or physics.crowd else min(waits, default=1.0) / STEP
            if wait < 1 and not is_hidden_at(self._bodies[car], car.frame_at(step)):
                if car not in self.awake:
                    self.awake.append(car)
                    physics.add(car.body).put(*car.placement(step - 1))
                car.before_step(step)
            elif car in self.awake:
                self.awake.remove(car)
                physics.remove(car.body)
            self._due[step + min(max(int(wait), 1), LONGEST_SLEEP)].append(car)


def _unbroken(scene: Scene, starts: Sequence[Object], depsgraph: Depsgraph) -> list[TrafficCar]:
    """A broken car is reported when it is baked itself."""
    while True:
        try:
            return read_fleet(scene, starts, depsgraph, meets=True)
        except RigError as error:
            broken = set(error.starts)
            starts = [start for start in starts if start not in broken]
