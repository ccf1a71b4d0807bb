"""Background people: they walk between places on one shared map, and are stepped all at once in arrays."""

from .avoidance import RADIUS
from .crowd import Crowd, CrowdState
from .pavements import MAX_AREA, Crossing, Pavements, lanes_of_network
from .people import MAX_PEOPLE, NoRoomError, Person, place_people

__all__ = [
    "MAX_AREA",
    "MAX_PEOPLE",
    "RADIUS",
    "Crossing",
    "Crowd",
    "CrowdState",
    "NoRoomError",
    "Pavements",
    "Person",
    "lanes_of_network",
    "place_people",
]
