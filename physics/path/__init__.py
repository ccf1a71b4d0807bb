"""Drivers and walkers that follow a drawn line, and meet the marks on it."""

from .driving.combination_driver import CombinationDriver
from .driving.driver import PathDriver
from .follower import Arrival, Follower
from .log import Cause, TrackingError
from .route import Line
from .target import Target, TargetError
from .timing.marks import Mark, MarkError
from .walker import PathWalker

__all__ = [
    "Arrival",
    "Cause",
    "CombinationDriver",
    "Follower",
    "Line",
    "Mark",
    "MarkError",
    "PathDriver",
    "PathWalker",
    "Target",
    "TargetError",
    "TrackingError",
]
