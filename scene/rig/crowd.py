"""Which rigs are the people of a crowd, and the groups that they come in."""

from collections.abc import Iterable

from bpy.types import Collection, Object, Scene

from ..blender.evaluation import unless_deleted
from ..blender.hierarchy import collections_of
from ..blender.movement import playing_curves


def is_in_crowd(start: Object) -> bool:
    """A person who is given a path, a target, a seat or keys is directed as any other character is."""
    settings = start.wheelcaster
    return (
        settings.role == "CHARACTER"
        and settings.crowd.enabled
        and not (
            unless_deleted(settings.path) or unless_deleted(settings.follow.target) or any(settings.move)
        )
        and not (start.parent and start.parent.wheelcaster.role != "NONE")
        and all(curve.data_path.startswith("hide_") for curve in playing_curves(start))
    )


def people_among(objects: Iterable[Object]) -> list[Object]:
    """The start objects of the crowds, in name order."""
    return sorted(filter(is_in_crowd, objects), key=lambda start: start.name)


def crowds_in(scene: Scene) -> list[Collection]:
    return [each for each in scene.collection.children_recursive if each.wheelcaster.grounds]


def crowd_of(start: Object) -> Collection:
    """The collection that Add Crowd made for a person, or else the one that the user has moved them to."""
    holders = collections_of(start)
    return next((each for each in holders if each.wheelcaster.grounds), holders[0])


def grounds_of(group: Collection) -> list[Object]:
    return [ground.object for ground in group.wheelcaster.grounds if unless_deleted(ground.object)]


def people_text(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
