"""Loose meshes that lie inside a rig at its start, such as the model of a rig that was removed.

Each would pin the rig down, so it is taken out of the world until the two are apart.
"""

from collections.abc import Iterator, Sequence
from math import dist

import bpy
import numpy as np

from ...physics import Box, Collider, World, vectors
from ...physics.arrays import Floats
from ..notes import Kind, Note
from ..scenery.sources import Reference
from .actors import Actor, CharacterActor, VehicleActor
from .surroundings import size_of

LARGEST = 2.0  # times the rig's diagonal. Anything larger is part of the set, however the rig stands in it.
CLEAR = 0.2  # of a character's height: what lies lower is under its feet, as a step is


def strays_in(world: World, actors: Sequence[Actor]) -> Iterator[tuple[Collider, Actor]]:
    """The colliders that have their middle in the box round a rig at rest, and some of their faces too."""
    for actor in actors:
        low, high = _box_of(actor)
        home, half = actor.rig.home(), (high - low) / 2
        origin, rotation = (
            vectors.scale(home.translation[:], actor.unit),
            home.to_quaternion().normalized()[:],
        )
        center = vectors.add(origin, vectors.rotate(rotation, tuple((low + half).tolist())))
        for hit in world.overlap(Box(tuple((high - low).tolist())), center, rotation):
            corner, opposite = hit.collider.proxy.bounds[:3], hit.collider.proxy.bounds[3:]
            offset = vectors.sub(vectors.lerp(corner, opposite, 0.5), center)
            local = np.array(vectors.rotate(vectors.inverse(rotation), offset))
            is_inside = (np.abs(local) < half).all() and dist(corner, opposite) < LARGEST * dist(low, high)
            if is_inside and not _is_beside(actor, local + low + half):
                yield hit.collider, actor


def _is_beside(actor: Actor, place: Floats) -> bool:
    """Whether a place in a vehicle's box is clear of its side all the same, as one behind a mirror is."""
    if not isinstance(actor, VehicleActor) or not (surface := actor.build.spec.surface):
        return False
    spans = [np.array(piece) for piece in surface.pieces]
    across = [x for each in spans if each[:, 1].min() <= place[1] <= each[:, 1].max() for x in each[:, 0]]
    across += [each.center[0] + side * each.width / 2 for each in actor.build.spec.wheels for side in (-1, 1)]
    return not min(across) <= place[0] <= max(across)


def _box_of(actor: Actor) -> Floats:
    """Its lowest and highest corner in the body's frame, in metres. It leaves out what a tyre rolls over."""
    if isinstance(actor, CharacterActor):
        radius, height = actor.spec.radius, actor.spec.height
        return np.array([(-radius, -radius, CLEAR * height), (radius, radius, height)])
    assert isinstance(actor, VehicleActor)
    spec = actor.build.spec
    reaches = [(wheel.center, (wheel.width / 2, wheel.radius, 0.0)) for wheel in spec.wheels]
    tyres = (vectors.add_scaled(center, reach, side) for center, reach in reaches for side in (-1, 1))
    points = np.array([*spec.hull, *tyres])
    box = np.array([points.min(axis=0), points.max(axis=0)])
    box[0, 2] = min(wheel.center[2] - wheel.radius / 3 for wheel in spec.wheels)
    return box + np.array([0, 0, actor.build.ground * actor.size])


class Strays:
    """Make it before the rigs enter the world. Scenery that moves is left to pass through them itself."""

    def __init__(self, world: World, actors: Sequence[Actor], movers: Sequence[object]) -> None:
        found = dict(strays_in(world, actors))
        self._world, self._out = world, {c: actor for c, actor in found.items() if c.data.owner not in movers}
        self.found, self._spheres = bool(self._out), {}
        owners: dict[Actor, dict[Reference, None]] = {}
        for collider, actor in self._out.items():
            low, high = collider.proxy.bounds[:3], collider.proxy.bounds[3:]
            self._spheres[collider] = vectors.lerp(low, high, 0.5), dist(low, high) / 2 + size_of(actor)
            owners.setdefault(actor, {})[collider.data.owner] = None
            world.remove(collider)
        for actor, own in owners.items():
            actor.warnings.append(_note(actor, *own))

    def put_back(self) -> None:
        """Call it before each step."""
        for collider, actor in list(self._out.items()):
            center, radius = self._spheres[collider]
            if dist(actor.body.position, center) > radius:
                own = (collider.mesh, collider.name, collider.friction, collider.matrix, collider.solid)
                self._world.add(*own).data = collider.data
                del self._out[collider]


def _note(actor: Actor, first: Reference, *more: Reference) -> Note:
    what = f'"{first.name}" and {len(more)} more lie' if more else f'"{first.name}" lies'
    return Note(
        f'{what} inside "{actor.name}" at its start, so it ignores {"them" if more else "that"} until '
        f'they are apart. To take a part along, parent it to "{actor.rig.body.name}".',
        Kind.SETUP,
        actor.rig.start,
        other=first.find(bpy.data.objects),
    )
