"""What a follower and its speed planner exchange in a step. Distances and speeds go the way of travel."""

from math import inf
from typing import NamedTuple

from ...vectors import Vec3


class Progress(NamedTuple):
    """How a follower is doing at the start of a step."""

    point: Vec3  # of the anchor, or of the feet
    distance: float  # m along the itinerary
    offset: float  # m beside it
    speed: float  # m/s
    target_speed: float  # m/s, as the user has set or keyed it
    braking: float  # m/s² that it can count on here
    held: bool = False  # whether it is guided
    drift: float = 0.0  # rad from the route's heading to the body's
    grip: float = inf  # m/s² that its tyres can give
    tilt: float = 0.0  # m/s² of gravity to the left
    flight: float = 0.0  # s until a guided vehicle that is in the air comes down


class Due(NamedTuple):
    """The next mark that has to be reached at a time."""

    distance: float
    time: float
    top_speed: float  # m/s; the most that the plan asks for on the way
    speed: float | None  # m/s there, if that is set


class Setpoint(NamedTuple):
    """Where the plan has a follower at the end of a step."""

    leg: int  # its index in the itinerary
    flipped: bool  # whether a drift has turned the body round on that leg
    distance: float
    speed: float
    acceleration: float
    heading: float  # rad of a vehicle's body, anticlockwise from +X
    turn: float  # rad by which that grows in a metre
    drift: float  # rad
    wanted: float | None  # m/s that brings a follower to this setpoint; None without marks
    room: float  # m to a stop that is nearer than the follower's size, and otherwise infinite
    due: Due | None
    kick: float = 0.0  # m/s, of a mark that it has just met
