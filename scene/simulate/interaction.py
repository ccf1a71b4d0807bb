"""Which rigs can meet, and so have to be simulated together."""

from collections.abc import Sequence

from bpy.types import Object, Scene

from ..rig.riding import is_passenger
from ..rig.rigs import starts_in
from ..rig.towing import combination, locked_among, with_combinations
from ..rig.traffic import with_all_traffic


def interacting_rigs(scene: Scene, start: Object) -> list[Object]:
    """A rig and the unlocked ones that it can meet, in the order in which Bake All takes them."""
    meets = start.wheelcaster.collide_with_rigs
    starts = starts_in(scene)
    interacting = [
        other
        for other in starts
        if other == start
        or (
            meets
            and other.wheelcaster.collide_with_rigs
            and not (other.wheelcaster.lock_bake or other.library or is_passenger(other))
        )
    ]
    interacting = with_all_traffic(scene, interacting)
    locked = set(locked_among(starts)).difference(combination(start))
    return [each for each in with_combinations(interacting, starts) if each not in locked]


def played_back_rigs(scene: Scene, starts: Sequence[Object]) -> list[Object]:
    """The rigs that these can meet, and that are not simulated with them."""
    if not any(start.wheelcaster.collide_with_rigs for start in starts):
        return []
    simulated = set(starts)
    others = (each for each in starts_in(scene) if each not in simulated and not is_passenger(each))
    return [each for each in others if each.wheelcaster.collide_with_rigs]
