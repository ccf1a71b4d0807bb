"""Places for crowds, a record of how one moved, and the experiments that it is compared with."""

from typing import NamedTuple

import numpy as np

from support.geometry import box, floor, quad, world_of
from support.roads import crossroads
from support.traffic import SEDAN, filled, lanes_of
from wheelcaster.physics import Simulation
from wheelcaster.physics.arrays import phasors
from wheelcaster.physics.crowd import Crossing, Crowd, Pavements, Person, lanes_of_network, place_people
from wheelcaster.physics.traffic import Network, SignalCycle, Traffic
from wheelcaster.physics.traffic.network import GREEN

TICK, COARSE = 1 / 24, 1 / 15
CORRIDOR_SPEEDS = {0.48: 1.35, 1.12: 1.18, 1.63: 0.97}  # m/s by people/m², in a corridor 1.8 m wide
DOOR_FLOW = 1.15  # people a second, through 0.5 m


class Record(NamedTuple):
    """A row for each tick and a column for each person. Places are x + iy, and NaN while away."""

    places: np.ndarray
    heights: np.ndarray
    headings: np.ndarray
    walked: np.ndarray
    speeds: np.ndarray
    shown: np.ndarray

    @property
    def closest(self):
        one, other = np.triu_indices(self.places.shape[1], 1)
        return min(np.nanmin(np.abs(row[one] - row[other]), initial=np.inf) for row in self.places[::2])


def record(stepper, seconds, each_tick=None):
    """Steps a crowd, or a simulation that has one."""
    crowd, states = getattr(stepper, "crowd", stepper), []
    for _ in range(round(seconds / crowd.tick)):
        if each_tick:
            each_tick()
        stepper.step(crowd.tick)
        states.append(crowd.state_at(crowd.time))
    feet, *others = map(np.array, zip(*states, strict=True))
    return Record(np.where(others[-1], feet[..., 0] + 1j * feet[..., 1], np.nan * 1j), feet[..., 2], *others)


def patch(x0, y0, x1, y1, z=0.0):
    return quad((x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z))


def corners(*meshes):
    return np.concatenate([vertices[triangles] for vertices, triangles in meshes])


def pavements_of(ground, scenery=(), **options):
    return Pavements(world_of(*ground, *scenery), corners(*ground), **options)


def scattered(count, low, high, seed, doors=(0,)):
    """People at random in a rectangle, who make for the doors in turn."""
    rng, places = np.random.default_rng(seed), np.empty((0, 2))
    while len(places) < count:
        place = rng.uniform(low, high)
        if (np.linalg.norm(places - place, axis=1) > 0.45).all():
            places = np.vstack([places, place])
    speeds = np.clip(rng.normal(1.34, 0.2, count), 0.8, 1.9)
    return [
        Person((*place, 0.0), speed=speed, door=doors[row % len(doors)])
        for row, (place, speed) in enumerate(zip(places, speeds, strict=True))
    ]


def corridor(length, width, doors):
    walls = box((0, -1, 0), (length, 0, 3)), box((0, width, 0), (length, width + 1, 3))
    return pavements_of([patch(0, 0, length, width)], walls, doors=doors)


def corridor_speed(density, seed=0):
    """The mean speed along it and the density, in a middle stretch that nothing from the ends has reached."""
    people = scattered(round(density * 1.8 * 50), (0, 0.2), (50, 1.6), seed)
    x = record(Crowd(corridor(80, 1.8, [(79.5, 0.9, 0)]), people), 10).places.real[4 * 24 :]
    inside = (x[1:] > 18) & (x[1:] < 44)
    return np.diff(x, axis=0)[inside].mean() / TICK, inside.sum(axis=1).mean() / (26 * 1.8)


def leaving_a_room(seed=0, width=0.5, count=75, seconds=90):
    wall = box((-9, -0.2, 0), (0.03, 0, 3)), box((0.03 + width, -0.2, 0), (9, 0, 3))
    pavements = pavements_of([patch(-2.5, -3, 3.1, 7)], wall, doors=[(0.3, -2.5, 0)])
    return record(Crowd(pavements, scattered(count, (-2.2, 0.4), (2.8, 6.7), seed)), seconds)


def door_flow(run):
    """People a second, from the first who passes the door to the last."""
    times = (run.places.imag < -0.1).argmax(axis=0) * TICK
    return (len(times) - 1) / np.ptp(times)


def square(side=40.0):
    """With a kiosk that has a door, a bench, and lamp posts. Gives the boxes of those too."""
    posts = np.arange(-side / 2 + 10, side / 2 - 5, 10)
    boxes = [((x, y, 0), (x + 0.15, y + 0.15, 4)) for x in posts for y in posts if abs(x) + abs(y) > 9]
    boxes += [((-4, -3, 0), (4, 3, 5)), ((6, 4, 0), (8, 4.5, 0.45))]
    return pavements_of([floor(side)], [box(*each) for each in boxes], doors=[(0, -3, 0)]), boxes


class Junction:
    """A crossroads with kerbs, and a crossing over each arm."""

    def __init__(self, people, cars, signals, seed=0, crossings_at=11.0):
        network = Network(crossroads(70))
        blocks = [box((x, y, -0.1), (x + 16.3, y + 16.3, 0.12)) for x in (-20, 3.7) for y in (-20, 3.7)]
        self.world = world_of(floor(400), *blocks)
        ends = [(crossings_at * 1j**turn + np.array([3.7j, -3.7j]) * 1j**turn) for turn in range(4)]
        crossings = [Crossing(*((each.real, each.imag, 0.12) for each in pair)) for pair in ends]
        self.pavements = Pavements(self.world, corners(*blocks), lanes_of_network(network), crossings)
        self.approaches = network.junctions[0].approaches if signals else ()
        lanes, self.cycle = lanes_of(network=network, world=self.world), SignalCycle(2)
        self.simulation = Simulation(self.world)
        lines = [each.line for each in self.approaches]
        self.traffic = self.simulation.add_traffic(
            Traffic(self.world, lanes, filled(lanes, cars, seed=seed), lines, COARSE)
        )
        self.simulation.add_crowd(Crowd(self.pavements, place_people(self.pavements, people, seed), COARSE))
        self.cars, self.reds = [], []

    def run(self, seconds):
        def each_tick():
            aspects = self.cycle.advance(COARSE, 12.0, 3.0, 2.0)
            self.traffic.flow.stops = np.array(
                [aspects[each.phase] != GREEN for each in self.approaches], bool
            )
            self.reds.append(self.traffic.flow.stops)
            self.cars.append(self.traffic.state_at(self.simulation.time, exact=False))

        return record(self.simulation, seconds, each_tick)

    def gap_to_cars(self, run):
        """The least distance from a person's middle to a car's outline."""
        least, model = np.inf, SEDAN
        for places, cars in zip(run.places, self.cars[1:], strict=False):
            at = (cars.positions @ (1, 1j, 0))[cars.shown]
            own = (places[:, None] - at) * phasors(-cars.angles[cars.shown, 2])
            along = np.abs(own.imag - (model.front - model.overhang + model.length / 2)) - model.length / 2
            least = np.nanmin(np.maximum(along, np.abs(own.real) - model.width / 2), initial=least)
        return least
