"""Spreads cars over the lanes, clear of each other, of junctions and of what is already there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..vectors import Vec3
from .junctions import Junctions
from .lanes import LaneError, Lanes
from .spec import Car, Model

SPACING = 1.5  # standing gaps between new cars at the least, which leaves a full lane the room to move


def place_cars(
    lanes: Lanes,
    chosen: Sequence[int],
    models: Sequence[Model],
    taken: Sequence[Vec3],
    rng: np.random.Generator,
) -> list[Car]:
    """Puts a car of each model on the `chosen` lanes, away from the `taken` points, while they fit."""
    firsts, lasts = _free_stretches(lanes, chosen, taken)
    rooms, gap = lasts - firsts, SPACING * lanes.gauge.gap
    filled, members = np.zeros(len(rooms)), [list[Model]() for _ in rooms]
    for model in models:
        shares = (filled + model.length + gap) / rooms
        if shares.min(initial=2.0) > 1.0:
            break
        emptiest = int(shares.argmin())
        filled[emptiest] += model.length + gap
        members[emptiest].append(model)
    cars = []
    for first, spare, own in zip(firsts.tolist(), rooms - filled, members, strict=True):
        lane = round(first / lanes.span)
        weights = rng.uniform(0.5, 1.5, len(own) + 1)
        weights[[0, -1]] /= 2
        nose = first - lane * lanes.span - gap / 2
        for model, extra in zip(own, (spare * weights / weights.sum()).tolist(), strict=False):
            nose += extra + gap + model.length
            cars.append(Car(model, lane, nose - model.overhang))
    return cars


def spread_cars(lanes: Lanes, cars: Sequence[Car]) -> list[Car]:
    """Moves back each car that is too near to the one ahead, as after its lane has been shortened."""
    spread, gap = list(cars), lanes.gauge.gap / 2
    queues: dict[int, list[int]] = {}
    for index in sorted(range(len(cars)), key=lambda index: -cars[index].arc_length):
        queues.setdefault(cars[index].lane, []).append(index)
    for lane, queue in queues.items():
        length, closed = float(lanes.lengths[lane]), lanes.closed[lane]
        fitting = int(np.cumsum([cars[index].model.length + gap for index in queue]).searchsorted(length))
        if closed and fitting < len(queue):
            raise LaneError(lane, f"has {len(queue)} cars on it, and holds {fitting}")
        limit = length + lanes.gauge.length  # of the next nose
        for _ in range(1 + int(closed)):
            for index in queue:
                car = spread[index]
                place = min(car.arc_length, limit - car.model.overhang)
                spread[index] = replace(car, arc_length=place)
                limit = place + car.model.overhang - car.model.length - gap
            limit += length
    return spread


def _free_stretches(lanes: Lanes, chosen: Sequence[int], taken: Sequence[Vec3]) -> tuple[Floats, Floats]:
    """The first and last address of each."""
    junctions, stations, own = Junctions(lanes), lanes.stations, lanes.station_lanes
    drawn = np.isin(own, chosen) & (stations - own * lanes.span <= lanes.drawn[own] + lanes.spacing / 2)
    free = drawn.copy()
    exits, passages = lanes.with_laps(junctions.exits)
    for last, length in zip(exits, (junctions.exits - junctions.entries)[passages], strict=True):
        free[stations.searchsorted(last - length) : stations.searchsorted(last)] = False
    # Where two lanes run together, only the first of them is filled.
    one, other = junctions.shared
    free[one[(other < one) & drawn[other]]] = False
    for point in taken:
        free &= np.linalg.norm(lanes.points - point, axis=1) > (lanes.gauge.length + lanes.gauge.width) / 2
    usable = np.concatenate([[False], free[:-1] & free[1:] & (np.diff(own) == 0), [False]])
    ends = np.diff(usable).nonzero()[0]
    return stations[ends[::2]], stations[ends[1::2]]
