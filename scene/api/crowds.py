"""Adds crowds, and the crossings and doors that they use."""

from collections.abc import Iterable

from bpy.types import Collection, Object

from ...physics.checks import Numbers
from ...physics.crowd import MAX_PEOPLE
from ..crowd import adding, furniture
from . import arguments


def add_crowd(
    grounds: Iterable[Object], count: int | None = None, seed: int = 0, collection: Collection | None = None
) -> list[Object]:
    """Fills meshes, or their pavements if they have any, with the figures in `collection` or with walkers."""
    scene, layer = arguments.current()
    arguments.home(None, scene)
    checked = (
        arguments.objects("grounds", grounds, scene),
        None if count is None else arguments.whole("count", count, 1, MAX_PEOPLE),
        arguments.whole("seed", seed, 0, 2**63),
        None if collection is None else arguments.block("collection", collection, Collection),
    )
    with arguments.object_mode(stay=True):
        people = adding.add_crowd(scene, layer, *checked)
    layer.update()
    return people


def add_crossing(location: Numbers, width: float = 3.0, *, collection: Collection | None = None) -> Object:
    """A crossing over the nearest road. Beside a junction's signals it goes by those. Its width is metres."""
    scene, layer = arguments.current()
    place, home = arguments.place("location", location), arguments.home(collection, scene)
    width = arguments.number("width", width, 1, 20)
    crossing = furniture.add_crossing(scene, layer.depsgraph, home, place, width)
    layer.update()
    return crossing


def add_door(location: Numbers, *, collection: Collection | None = None) -> Object:
    """A place on the ground below `location` where the people of a crowd come and go."""
    scene, layer = arguments.current()
    place, home = arguments.place("location", location), arguments.home(collection, scene)
    door = furniture.add_door(scene, layer.depsgraph, home, place)
    layer.update()
    return door
