"""Route To among other rigs, and along pavements and crossings."""

from collections.abc import Collection

import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer
from mathutils import Matrix, Quaternion

from ...physics import Capsule, Collider, World
from ...physics.crowd import Crossing
from ...physics.crowd.preferences import WalkingCosts
from ...physics.vectors import UP, add_scaled
from ..paths.routing import Router
from ..rig import towing
from ..rig.reading import reading_rigs
from ..rig.riding import is_passenger
from ..rig.rigs import Rig, starts_in
from ..rig.traffic import is_background
from ..scenery.pavements import pavement_triangles, read_crossings
from ..simulate.playback import Playback
from ..simulate.traffic.roads import read_lanes
from ..simulate.trajectory import has_somewhere_to_go


def add_standing_rigs(
    world: World, scene: Scene, depsgraph: Depsgraph, own: Collection[Object]
) -> list[Collider]:
    """Makes scenery of the rigs that go nowhere, but for one's `own`."""
    colliders = []
    for other in starts_in(scene):
        if not (
            other in own
            or is_background(other)
            or is_passenger(other)
            or has_somewhere_to_go(towing.leader_of(other))
        ):
            playback = Playback(scene, Rig.of(other), depsgraph, may_change_frame=False)
            center, rotation = playback.placement(0)
            matrix = np.array(Matrix.LocRotScale(center, Quaternion(rotation), None))
            colliders.append(world.add(playback.outline.mesh, other.name, matrix=matrix))
    return colliders


def street_router(scene: Scene, view_layer: ViewLayer, start: Object, extend: bool = False) -> Router:
    """A character's router."""
    router = Router(scene, view_layer, start, extend)
    world, spec = router.site.world, router.site.spec
    paved = pavement_triangles(world)
    with reading_rigs(view_layer) as depsgraph:
        lanes = read_lanes(scene, depsgraph)
        rigs = add_standing_rigs(world, scene, depsgraph, [start])
    # A rig that the character starts in would shut it in.
    middle = add_scaled(router.site.feet, UP, spec.height / 2)
    touched = (hit.collider for hit in world.overlap(Capsule(0.9 * spec.radius, 0.9 * spec.height), middle))
    for collider in set(rigs).intersection([*touched, *world.contains(middle)]):
        world.remove(collider)
    if lanes or len(paved):
        walking = WalkingCosts(world, paved, lanes, [Crossing(*each) for each in read_crossings(scene)])
        router.costs, router.saving = walking.costs, walking.saving
    return router
