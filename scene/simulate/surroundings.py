"""The parts of the world that rigs can touch or look at. Outside them, instances are left still."""

from collections.abc import Sequence

import numpy as np

from ...physics import vectors
from ..scenery.far_instances import Spheres
from .actors import Actor, CharacterActor, VehicleActor

MARGIN = 10.0  # m beyond the rig itself
LOOK_AHEAD = 0.5  # s at its present speed


class Surroundings:
    def __init__(self, actors: Sequence[Actor]) -> None:
        self._radii = {actor: MARGIN + size_of(actor) for actor in actors}

    def at_start(self) -> Spheres:
        """A sphere round each actor's starting place, for use before it has a body."""
        homes = [(*a.rig.home().translation * a.unit, radius) for a, radius in self._radii.items()]
        return np.reshape(homes, (-1, 4))

    def now(self) -> Spheres:
        return np.array(
            [
                (*actor.body.position, radius + LOOK_AHEAD * vectors.length(actor.body.velocity))
                for actor, radius in self._radii.items()
            ]
        ).reshape(-1, 4)


def size_of(actor: Actor) -> float:
    if isinstance(actor, CharacterActor):
        return actor.spec.height
    assert isinstance(actor, VehicleActor)
    spec = actor.build.spec
    return max(map(vectors.length, (*spec.hull, *(wheel.center for wheel in spec.wheels))))
