"""Spreads cars over the lanes, clear of each other, of junctions and of what is already there."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import heapify, heappop, heappush

import numpy as np

from ..arrays import Flags, Floats
from ..vectors import Vec3
from .flow import Flow
from .lane_changes import HOLD_BACK
from .lanes import Lanes
from .network import StopLine
from .network.edges import near_pairs
from .spec import Car, Model

SPACING = 1.5  # standing gaps between new cars at the least, which leaves a full lane the room to move
SETTLING, SETTLING_TICK = 24.0, 0.3  # s for cars of the usual length


def place_cars(
    lanes: Lanes,
    chosen: Sequence[int],
    models: Sequence[Model],
    taken: Sequence[Vec3],
    rng: np.random.Generator,
) -> list[Car]:
    """Puts a car of each model on the `chosen` edges, away from the `taken` points, while they fit."""
    gauge, stations = lanes.gauge, lanes.stations
    free = _is_free(lanes, chosen, taken)
    usable = np.concatenate([[False], free[:-1] & free[1:] & (np.diff(stations.edges) == 0), [False]])
    firsts, lasts = np.diff(usable).nonzero()[0].reshape(-1, 2).T
    rooms, gap = stations.arc_lengths[lasts] - stations.arc_lengths[firsts], SPACING * gauge.gap
    # Where cars cannot leave, each stretch keeps room for one more, so that some car can always go on.
    exits = {lanes.parts[index] for index, edge in enumerate(lanes.edges) if not edge.successors}
    crossed = lanes.parts[lanes.conflicts.sides.keys % len(lanes.edges)]
    parts = lanes.parts[stations.edges[firsts]]
    limits = (
        rooms - (gauge.size + gauge.gap) * (np.isin(parts, crossed) & ~np.isin(parts, list(exits)))
    ).tolist()
    filled, members = [0.0] * len(limits), [list[int]() for _ in limits]
    emptiest = [((gauge.size + gap) / limit, index) for index, limit in enumerate(limits) if limit > 0.0]
    heapify(emptiest)
    for row, model in enumerate(models):
        short = []
        while emptiest and filled[emptiest[0][1]] + model.length + gap > limits[emptiest[0][1]]:
            short.append(heappop(emptiest))
        if not emptiest:
            break
        _, index = heappop(emptiest)
        for each in (each for each in short if each[0] < 1.0):  # A smaller car may still fit there.
            heappush(emptiest, each)
        filled[index] += model.length + gap
        members[index].append(row)
        heappush(emptiest, ((filled[index] + gauge.size + gap) / limits[index], index))
    cars = {}
    for first, spare, own in zip(firsts.tolist(), rooms - filled, members, strict=True):
        edge, nose = int(stations.edges[first]), float(stations.arc_lengths[first]) - gap / 2
        weights = rng.uniform(0.5, 1.5, len(own) + 1)
        weights[[0, -1]] /= 2
        for row, extra in zip(own, (spare * weights / weights.sum()).tolist(), strict=False):
            nose += extra + gap + models[row].length
            cars[row] = Car(models[row], lanes.edges[edge].owners[0], nose - models[row].overhang, edge=edge)
    return [cars[row] for row in sorted(cars)]


def settle_cars(
    lanes: Lanes,
    cars: Sequence[Car],
    chosen: Sequence[int],
    taken: Sequence[Vec3],
    red_lines: Sequence[StopLine] = (),
) -> list[Car]:
    """Where they are once they have driven for a while, in the queues and platoons that they then form.

    Those that have got where `place_cars` would put none are moved to the nearest place where it would.
    """
    if not (len(lanes.conflicts.sides.keys) or red_lines):
        return list(cars)  # Nothing would make them queue.
    flow = Flow(lanes, cars, red_lines)
    flow.stops = np.ones(len(red_lines), bool)
    flow.start([])
    for _ in range(round(SETTLING / SETTLING_TICK)):
        flow.advance(SETTLING_TICK * lanes.gauge.time_scale, [])
    rows = zip(cars, *(each.tolist() for each in flow.places), strict=True)
    settled = _spread(
        lanes, [replace(car, edge=e, arc_length=s) for car, e, s in rows], _is_free(lanes, chosen, taken)
    )
    return list(cars) if None in settled else list(filter(None, settled))


def spread_cars(lanes: Lanes, cars: Sequence[Car], taken: Sequence[Vec3] = ()) -> list[Car]:
    """Moves each car that is in another, in scenery, in a junction or by a `taken` point to a free place.

    That happens when a lane has been shortened, or a road moved. A car that finds none waits to enter.
    """
    spread = _spread(lanes, cars, _is_free(lanes, range(len(lanes.edges)), taken, for_wall=0.0))
    entries = {lanes.parts[edge]: edge for edge in range(len(lanes.edges)) if lanes.is_entry(edge)}
    for index in [index for index, car in enumerate(spread) if car is None]:
        edge = lanes.place_of(cars[index])[0]
        if (part := lanes.parts[edge]) not in entries:
            own = [
                new
                for car, new in zip(cars, spread, strict=True)
                if lanes.parts[lanes.place_of(car)[0]] == part
            ]
            raise lanes.error(edge, f"has {len(own)} cars on it, and holds {len(own) - own.count(None)}")
        spread[index] = replace(cars[index], edge=entries[part], arc_length=-1.0)
    return list(filter(None, spread))


def _spread(lanes: Lanes, cars: Sequence[Car], open_road: Flags) -> list[Car | None]:
    """Each car wholly on the stations of `open_road`, or None if it finds no place."""
    stations, gauge, spread = lanes.stations, lanes.gauge, list[Car | None]([None] * len(cars))
    places, taken = [lanes.place_of(car) for car in cars], dict[int, list[tuple[float, float]]]()

    def cover(car: Car, edge: int, front: float, margin: float) -> list[tuple[int, float, float]]:
        """The stretch that it takes on its edge, and on those before and after."""
        last = front + car.model.overhang + margin
        first, length = last - car.model.length - 2 * margin, lanes.lengths[edge]
        found = [(edge, first, last)]
        found += [
            (e, first + lanes.lengths[e], last + lanes.lengths[e])
            for e in lanes.predecessors[edge]
            if first < 0
        ]
        return found + [
            (e, first - length, last - length) for e in lanes.edges[edge].successors if last > length
        ]

    def fits(car: Car, edge: int, front: float) -> bool:
        for own, first, last in cover(car, edge, front, 0.0):
            under = stations.addresses.searchsorted(own * lanes.span + np.array([first, last]))
            if not open_road[slice(*under)].all() or any(
                a < last and first < b for a, b in taken.get(own, ())
            ):
                return False
        return True

    def take(index: int, edge: int, front: float) -> None:
        spread[index] = replace(cars[index], lane=lanes.edges[edge].owners[0], edge=edge, arc_length=front)
        for own, first, last in cover(cars[index], edge, front, gauge.gap / 2):
            taken.setdefault(own, []).append((first, last))

    displaced = []
    for index in sorted(range(len(cars)), key=lambda index: -places[index][1]):
        edge, front = places[index][0], min(places[index][1], float(lanes.lengths[places[index][0]]))
        front = max(front, 0.0) if lanes.edges[edge].leaves_dead_end else front
        if front < 0.0 and lanes.is_entry(edge):
            spread[index] = cars[index]
        elif fits(cars[index], edge, front):
            take(index, edge, front)
        else:
            displaced.append((index, edge, front))
    for index, edge, front in displaced:
        car, (x, y, heading) = cars[index], lanes.track(np.array([edge * lanes.span + max(front, 0.0)]))
        spare = open_road & (lanes.parts[stations.edges] == lanes.parts[edge]) & ~_under(lanes, taken)
        own = spare.nonzero()[0]
        costs = np.hypot(stations.points[own, 0] - x, stations.points[own, 1] - y)
        costs -= 2 * gauge.length * stations.tangents[own] @ np.append(np.cos(heading), np.sin(heading))
        nearest = (
            (int(stations.edges[i]), float(stations.arc_lengths[i]))
            for i in own[costs.argsort(kind="stable")]
        )
        if place := next((each for each in nearest if fits(car, *each)), None):
            take(index, *place)
    return spread


def _under(lanes: Lanes, taken: dict[int, list[tuple[float, float]]]) -> Flags:
    """The stations within those stretches of each edge."""
    ends = [(edge * lanes.span + a, edge * lanes.span + b) for edge, own in taken.items() for a, b in own]
    firsts, lasts = lanes.stations.addresses.searchsorted(np.reshape(ends, (-1, 2)).T)
    count = len(lanes.stations.addresses) + 1
    return (np.bincount(firsts, minlength=count) - np.bincount(lasts, minlength=count)).cumsum()[:-1] > 0


def _is_free(
    lanes: Lanes, chosen: Sequence[int], taken: Sequence[Vec3], for_wall: float = HOLD_BACK
) -> Flags:
    """The stations that are in no zone and no wall, nor that many lorry lengths before a wall."""
    stations, gauge, points = lanes.stations, lanes.gauge, np.reshape(taken, (-1, 3))
    free = lanes.conflicts.free_until(len(gauge.classes) - 1, stations.edges, stations.arc_lengths) > -np.inf
    free &= np.isin(stations.edges, chosen)
    near, which = near_pairs(stations.points, points, (gauge.length + gauge.width) / 2)
    free[near[np.abs(stations.points[near, 2] - points[which, 2]) < gauge.height]] = False
    walls: Floats = np.append(stations.addresses[lanes.walls.covered(stations, gauge)], np.inf)
    to_wall = walls[walls.searchsorted(stations.addresses - 1.5 * stations.spacing)] - stations.addresses
    return free & (to_wall > for_wall * gauge.length)
