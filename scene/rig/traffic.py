"""Which rigs are traffic, and the groups, lanes, roads and furniture that go with them."""

from collections.abc import Iterable, Sequence

from bpy.types import Collection, Object, Scene

from ..blender import animation
from ..blender.evaluation import unless_deleted
from ..blender.hierarchy import collections_of
from .crowd import is_in_crowd, people_among

STREET_ROLES = ("STOP_LINE", "SIGNALS", "SIGNAL_HEAD", "BUS_STOP", "CROSSING", "DOOR")


def is_traffic(start: Object) -> bool:
    """Whether a rig may start out in traffic. A switch that is animated counts whatever it shows now."""
    settings = start.wheelcaster
    if settings.role != "VEHICLE":
        return False
    data = start.animation_data
    animated = {curve.data_path for curve in (*animation.curves(start), *data.drivers)} if data else set()
    return (settings.traffic.enabled or "wheelcaster.traffic.enabled" in animated) and (
        not settings.follow.guided or "wheelcaster.follow.guided" in animated
    )


def is_background(start: Object) -> bool:
    """Whether a rig is simulated in bulk, with the traffic or with a crowd."""
    return is_traffic(start) or is_in_crowd(start)


def cars_among(objects: Iterable[Object]) -> list[Object]:
    """The start objects of the traffic, in name order."""
    return sorted(filter(is_traffic, objects), key=lambda start: start.name)


def with_all_traffic(scene: Scene, starts: Sequence[Object]) -> list[Object]:
    """Cars and people keep clear only of what is simulated too, so any one brings the unlocked rest along."""
    if not any(map(is_background, starts)):
        return list(starts)
    every = (*cars_among(scene.objects), *people_among(scene.objects))
    unlocked = (each for each in every if not (each.wheelcaster.lock_bake or each.library))
    return list(dict.fromkeys([*starts, *unlocked]))


def groups_in(scene: Scene) -> list[Collection]:
    return [each for each in scene.collection.children_recursive if each.wheelcaster.lanes]


def group_of(start: Object) -> Collection:
    """The collection that Add Traffic made for a car, or else the one that the user has moved it to."""
    holders = collections_of(start)
    return next((each for each in holders if each.wheelcaster.lanes), holders[0])


def lanes_of(group: Collection) -> list[Object]:
    return [lane.curve for lane in group.wheelcaster.lanes if unless_deleted(lane.curve)]


def may_be_road(obj: Object) -> bool:
    return obj.type == "CURVE" or (obj.type == "MESH" and bool(obj.data.edges) and not obj.data.polygons)


def is_road(obj: Object | None) -> bool:
    return obj is not None and obj.type in ("CURVE", "MESH") and obj.wheelcaster.road.enabled


def roads_in(scene: Scene) -> list[Object]:
    return list(filter(is_road, scene.objects))


def furniture_in(scene: Scene, *roles: str) -> list[Object]:
    """The objects with those roles, or else all that direct traffic or crowds, in name order."""
    roles = roles or ("STOP_LINE", "SIGNALS", "BUS_STOP", "CROSSING", "DOOR")
    return sorted((obj for obj in scene.objects if obj.wheelcaster.role in roles), key=lambda obj: obj.name)


def listed(starts: Sequence[Object]) -> str:
    """Names rigs in a message. Those of traffic and crowds are too many to name each."""
    others = {"traffic": set(cars_among(starts)[1:]), "crowd": set(people_among(starts)[1:])}
    names = [f'"{start.name}"' for start in starts if not any(start in each for each in others.values())]
    names += [f"{len(each):,} more of the {kind}" for kind, each in others.items() if each]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def cars_text(count: int) -> str:
    return f"{count:,} car{'s' * (count != 1)}"
