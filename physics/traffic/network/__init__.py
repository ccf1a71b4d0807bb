"""From the lines that a user draws to a graph of lanes, seen from above. It needs no ground or cars."""

from .edges import Edge, LaneError
from .links import Road, RoadError
from .network import Network
from .signals import AMBER, GREEN, RED, Approach, Junction, SignalCycle, StopLine

__all__ = [
    "AMBER",
    "GREEN",
    "RED",
    "Approach",
    "Edge",
    "Junction",
    "LaneError",
    "Network",
    "Road",
    "RoadError",
    "SignalCycle",
    "StopLine",
]
