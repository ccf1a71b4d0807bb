"""Background cars: they follow routes through a graph of lanes, and are stepped all at once in arrays."""

from .flow import Flow
from .instruments import Instruments, Readings
from .lanes import Lanes
from .network import LaneError, Network, Road, RoadError, SignalCycle, StopLine
from .obstacle import ObstacleBox
from .placement import place_cars, settle_cars, spread_cars
from .ride import State
from .spec import MAX_CARS, BusStop, Car, Driver, Gauge, Model
from .traffic import Traffic

__all__ = [
    "MAX_CARS",
    "BusStop",
    "Car",
    "Driver",
    "Flow",
    "Gauge",
    "Instruments",
    "LaneError",
    "Lanes",
    "Model",
    "Network",
    "ObstacleBox",
    "Readings",
    "Road",
    "RoadError",
    "SignalCycle",
    "State",
    "StopLine",
    "Traffic",
    "place_cars",
    "settle_cars",
    "spread_cars",
]
