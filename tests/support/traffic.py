"""Lanes for tests, a run of traffic, and a judge of overlaps that shares no code with it."""

from dataclasses import replace

import numpy as np

from support.geometry import floor, world_of
from wheelcaster.physics import VehicleSpec
from wheelcaster.physics.path import Line
from wheelcaster.physics.traffic import Driver, Flow, Gauge, Lanes, Model, place_cars

SEDAN, VAN, TRUCK = (Model(VehicleSpec.preset(name)) for name in ("sedan", "van", "truck"))
TICK = 1 / 24


def lane(*points, closed=False):
    return Line(np.array([(*point, 0.0)[:3] for point in points], float), closed)


def ring(radius, center=(0, 0), start=0.0, z=0.0):
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False) + start
    return lane(
        *((center[0] + radius * np.cos(a), center[1] + radius * np.sin(a), z) for a in angles), closed=True
    )


def lanes_of(*lines, network=None, world=None, models=(SEDAN,)):
    return Lanes(world or world_of(floor(4000)), lines, Gauge.of(models), network)


def filled(lanes, count, models=(SEDAN,), speeds=(8, 16), seed=0):
    rng = np.random.default_rng(seed)
    chosen = [models[index] for index in rng.integers(len(models), size=count)]
    cars = place_cars(lanes, range(len(lanes.edges)), chosen, [], rng)
    return [replace(car, driver=Driver(rng.uniform(*speeds), rng.uniform(1, 1.7))) for car in cars]


def overlapping(centers, headings, halves):
    """The pairs of rectangles that no side of either separates."""
    axes = np.stack(
        [np.column_stack([np.cos(a), np.sin(a)]) for a in (headings, headings + np.pi / 2)], axis=1
    )
    one, other = np.triu_indices(len(centers), 1)
    close = np.linalg.norm(centers[one] - centers[other], axis=1) < 2 * np.linalg.norm(halves, axis=1).max(
        initial=0
    )
    one, other = one[close], other[close]
    tests = np.concatenate([axes[one], axes[other]], axis=1)
    reach = sum(
        (np.abs(tests @ axes[each].transpose(0, 2, 1)) * halves[each, None]).sum(2) for each in (one, other)
    )
    apart = np.abs((tests * (centers[one] - centers[other])[:, None]).sum(axis=2))
    hit = (apart < reach).all(axis=1)
    return list(zip(one[hit].tolist(), other[hit].tolist(), strict=True))


class Run:
    """The flow alone, without wheels. It tows each body behind its front axle, and fails if two overlap."""

    def __init__(self, lanes, cars, stop_lines=(), bus_stops=(), obstacles=(), tick=TICK, stops=False):
        self.lanes, self.flow, self.time = lanes, Flow(lanes, cars, stop_lines, bus_stops), 0.0
        self.obstacles, self.tick = list(obstacles), tick
        self._bases, self._overhangs, self._lengths, self._widths = (
            np.array([getattr(car.model, name) for car in cars])
            for name in ("wheelbase", "overhang", "length", "width")
        )
        self.hardest = self.steering = 0.0
        self.driven, self.entries, self.stood, self.longest_stand = np.zeros((4, len(cars)))
        self.appeared, self.vanished, self.used = [], [], set()
        self.flow.stops = self.flow.stops | stops
        self.flow.start(self.obstacles)
        self._fronts, self._rears = self.fronts(), self._behind()

    def fronts(self):
        return np.column_stack(self.flow.track()[:2])

    def _behind(self):
        headings = self.flow.track()[2]
        return self.fronts() - self._bases[:, None] * np.column_stack([np.cos(headings), np.sin(headings)])

    def go(self, seconds, each_tick=None):
        flow = self.flow
        for tick in range(round(seconds / self.tick)):
            before = flow.shown
            if each_tick:
                each_tick(self)
            flow.advance(self.tick, self.obstacles)
            self.time += self.tick
            fronts, shown = self.fronts(), flow.shown
            strides = np.linalg.norm(fronts - self._fronts, axis=1)[shown & before]
            assert (strides < (1.2 * flow.speeds[shown & before] + 1) * self.tick).all(), "a car has jumped"
            rears = self._rears if shown.all() else np.where(shown[:, None], self._rears, self._behind())
            ways = (fronts - rears) / np.linalg.norm(fronts - rears, axis=1, keepdims=True)
            self.appeared += fronts[shown & ~before].tolist()
            self.vanished += self._fronts[before & ~shown].tolist()
            self._fronts, self._rears = fronts, fronts - ways * self._bases[:, None]
            self.hardest = max(self.hardest, -flow.accelerations.min())
            self.driven += flow.speeds * self.tick
            self.entries += shown & ~before
            self.stood = (self.stood + self.tick) * (shown & (flow.speeds < 0.1))
            self.longest_stand = np.maximum(self.longest_stand, self.stood)
            if tick % max(round(1 / 6 / self.tick), 1) == 0:
                self._judge(fronts, ways, shown)
        return self

    def _judge(self, fronts, ways, shown):
        self.used.update(self.flow.places[0][shown].tolist(), self.flow.routes.edges[shown, 0].tolist())
        headings = np.arctan2(*ways.T[::-1])
        lags = np.arcsin(np.sin(self.flow.track()[2] - headings))
        self.steering = max(self.steering, np.abs(lags[shown]).max(initial=0))
        centers = fronts + ways * (self._overhangs - self._lengths / 2)[:, None]
        rows = np.column_stack([centers, headings, self._lengths / 2, self._widths / 2])[shown]
        boxes = [(*b.center[:2], np.arctan2(*b.across[::-1]), *b.half_size[:2]) for b in self.obstacles]
        rows = np.vstack([rows, *boxes])
        hits = overlapping(rows[:, :2], rows[:, 2], rows[:, 3:])
        assert not hits, f"at {self.time:.1f} s, near {rows[hits[0][0], :2]}"
