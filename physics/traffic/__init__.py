"""Background cars: locked to their lanes, and stepped all at once in arrays."""

from .flow import Flow
from .instruments import Instruments, Readings
from .junctions import Junctions
from .lanes import LaneError, Lanes, StopLine
from .obstacle import ObstacleBox
from .placement import place_cars, spread_cars
from .ride import State
from .spec import MAX_CARS, Car, Driver, Gauge, Model
from .traffic import Traffic

__all__ = [
    "MAX_CARS",
    "Car",
    "Driver",
    "Flow",
    "Gauge",
    "Instruments",
    "Junctions",
    "LaneError",
    "Lanes",
    "Model",
    "ObstacleBox",
    "Readings",
    "State",
    "StopLine",
    "Traffic",
    "place_cars",
    "spread_cars",
]
