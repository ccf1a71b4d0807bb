"""Who is in a crowd, and where each begins."""

from dataclasses import dataclass, replace
from math import pi
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import finite, phasors
from ..traffic.network.edges import near_pairs
from ..vectors import Vec3
from .avoidance import FASTEST
from .grid import CELL, NOWHERE
from .pavements import Pavements
from .plane import directions, points_of

MAX_PEOPLE = 5000
SPEED, SPREAD = 1.34, 0.2  # m/s; the mean of free walking speeds, and their standard deviation
SPACING = 3  # cells between two people at the start
SIZES = (0.68, 0.24, 0.08)  # how often a party has one, two and three members
STANDERS = 0.12  # of the parties


class NoRoomError(ValueError):
    def __init__(self, count: int, fits: int) -> None:
        super().__init__(f"the ground holds {fits:,} people, not {count:,}")
        self.fits = fits


@dataclass(frozen=True)
class Person:
    position: Vec3  # of the feet
    heading: float = 0.0  # rad about Z; at 0 it faces −Y
    speed: float = SPEED  # m/s, with nobody in the way
    group: int = -1  # Those who share one of 0 or more keep together.
    stands: bool = False
    seed: int = 0  # It decides where the person goes. At 0, the row stands in for it.
    door: int = -1  # If 0 or more, the person makes for that door and does not come back.

    def __post_init__(self) -> None:
        checks.vector("position", self.position)
        checks.number("heading", self.heading)
        checks.number("speed", self.speed, 0.0, FASTEST)


def place_people(pavements: Pavements, count: int, seed: int = 0, taken: ArrayLike = ()) -> list[Person]:
    """Spreads people over the pavements, alone and in groups, and clear of the (N, 3) `taken` places."""
    if not isinstance(count, Integral) or not 1 <= count <= MAX_PEOPLE:
        raise ValueError(f"count must be a whole number from 1 to {MAX_PEOPLE:,}, not {count!r}")
    grid, random = pavements.grid, np.random.default_rng(seed % 2**32)
    free = ((pavements.roads == NOWHERE) & (pavements.room > CELL))[:-1].nonzero()[0]
    x, y = (np.floor(each / CELL).astype(int) % SPACING for each in (grid.places.real, grid.places.imag))
    lattices = (x + SPACING * y)[free]
    spots = free[lattices == np.bincount(lattices, minlength=1).argmax()]
    spots = np.delete(
        spots,
        near_pairs(
            points_of(grid.places, grid.heights)[spots], finite("taken", taken, (-1, 3)), SPACING * CELL
        )[0],
    )
    if count > len(spots):
        raise NoRoomError(count, len(spots))
    beside = grid.links
    for _ in range(SPACING - 1):
        beside = grid.links[beside, np.arange(4)]
    left, people = set(spots.tolist()), list[Person]()
    for first in random.permutation(spots).tolist():
        if first not in left:
            continue
        size = min(random.choice(3, p=SIZES) + 1, count - len(people))
        party = [first, *(node for node in random.permutation(beside[first]).tolist() if node in left)][:size]
        left.difference_update(party)
        places = grid.places[party] + random.uniform(-0.4, 0.4, (len(party), 2)) @ (CELL, CELL * 1j) * (
            pavements.room[party] > 1.5 * CELL
        )
        stands = bool(random.random() < STANDERS and pavements.is_quiet[party].all())
        speed = float(np.clip(random.normal(SPEED, SPREAD), 0.8, 1.9)) * (1.0 - 0.06 * (len(party) - 1))
        facing = directions(places.mean() - places) + 0.01 * phasors(2 * pi * random.random())
        points = points_of(places, grid.heights[party])
        group = len(people) if len(party) > 1 else -1
        people += (
            Person(tuple(point), heading, speed, group, stands, int(random.integers(1, 2**31)))
            for point, heading in zip(points.tolist(), np.angle(facing * 1j).tolist(), strict=True)
        )
        if len(people) == count:
            break
    points = np.array([person.position for person in people])
    points[:, 2] = pavements.heights(points)
    return [replace(each, position=tuple(point)) for each, point in zip(people, points.tolist(), strict=True)]
