"""Stands the cars on the road: each body heaves, pitches and rolls on its springs, over swept wheels.

The plane through a car's wheels is where its springs would rest. Each of the three motions follows that plane
as a damped oscillator, offset by the load that braking and cornering shift. No tyre ever leaves the road.
"""

from collections.abc import Sequence
from math import cos, inf, pi, sin, tau
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..collision.batch.wheel_field import WheelCasts, WheelField
from ..path.route import MAX_LAG
from ..rotations import euler_axes, euler_quaternions
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vehicle.wheels.collision_tester import STEEPEST
from ..vehicle.wheels.wheel import NARROWEST
from .flow import Flow
from .lanes import Lanes
from .spec import Car, Model, steer_angles

MAX_TILT = 1.0  # rad
LEANING = (0.0, 0.0, 1 / 9.81)  # rad for each m/s², of a rider who leans into a bend


class State(NamedTuple):
    """All cars at one moment, a row each. Cars with fewer wheels than others have unused columns."""

    positions: Floats  # (N, 3) of the bodies' origins
    angles: Floats  # (N, 3): pitch about X, roll about Y, and yaw about Z, which is never wrapped
    lags: Floats  # rad by which each body lags its lane; the steering follows from it
    travels: Floats  # (N, wheels) m above each hub's place at rest
    spins: Floats  # (N, wheels) rad, never wrapped
    speeds: Floats
    accelerations: Floats
    grounded: Flags
    shown: Flags
    indicators: Floats  # -1 is left, and 1 is right; NaN on a drawn lane, whose turns are only bends

    @property
    def rotations(self) -> Floats:
        return euler_quaternions(self.angles)

    @property
    def axes(self) -> Floats:
        return euler_axes(self.angles)

    def take(self, rows: int | Integers) -> "State":
        return State(*(each[rows] for each in self))  # type: ignore[arg-type]


class SuspensionTable(NamedTuple):
    """Of one model, or stacked for all cars. Triples are for heave, pitch and roll."""

    hubs: Floats  # (wheels, 3)
    radii: Floats
    steered: Floats  # each wheel's distance ahead of the rear axle, or 0 if it does not steer
    fit: Floats  # (3, wheels): from the wheels' travels to the motion that would undo them best
    frequencies: Floats  # (3,) rad/s
    damping: Floats  # (3,) ratios
    leaning: Floats  # (3,) rad for each m/s² of acceleration
    limits: Floats  # (3,) the most that each may differ from the plane
    stops: Floats  # (2,) m of droop and of bump travel
    axles: Floats  # (2,) the front axle's Y, and the wheelbase
    rider: Flags  # (3,) the motions that a rider balances, whatever the road does

    @classmethod
    def of(cls, model: Model, columns: int) -> "SuspensionTable":
        wheels = model.spec.wheels
        hubs, unused = np.array([wheel.center for wheel in wheels]), (0, columns - len(wheels))
        # Wheels are cast upright, from where their treads are as low as those of the cambered ones.
        for hub, wheel, mount in zip(hubs, wheels, model.mounts, strict=True):
            standing = wheel.radius * cos(mount.lean) + wheel.width / 2 * abs(sin(mount.lean))
            hub[2] = mount.rest[2] + wheel.radius - standing
        rider = np.array((False, False, model.is_single_track))
        x, y = hubs[:, 0] * (not model.is_single_track), hubs[:, 1]
        frequency = tau * fmean(wheel.frequency for wheel in wheels)
        frequencies = frequency * np.sqrt((1.0, 1.0, 1.0 + fmean(wheel.anti_roll for wheel in wheels)))
        stops = np.array((min(w.droop_travel for w in wheels), min(w.bump_travel for w in wheels)))
        spreads = np.array((1.0, y.var(), x.var())) + TINY
        return cls(
            np.pad(hubs, (unused, (0, 0))),
            np.pad([wheel.radius for wheel in wheels], unused),
            np.pad((model.front + model.wheelbase - y) * [bool(wheel.steer) for wheel in wheels], unused),
            np.pad(np.linalg.pinv(np.column_stack([np.ones_like(x), y, -x])), ((0, 0), unused)),
            frequencies,
            np.full(3, fmean(wheel.bump_damping + wheel.rebound_damping for wheel in wheels) / 2),
            np.where(rider, LEANING, -model.spec.center_of_mass[2] / (frequencies**2 * spreads)),
            np.where(rider, MAX_TILT, stops.min() / np.sqrt(spreads)),
            stops,
            np.array((model.front, model.wheelbase)),
            rider,
        )


class Wheels:
    """Every wheel of every car, to be cast together."""

    is_constant = True

    def __init__(self, ground: WheelField, cars: Sequence[Car]) -> None:
        columns = max(len(car.model.spec.wheels) for car in cars)
        each = {model: SuspensionTable.of(model, columns) for model in {car.model for car in cars}}
        self.suspension = SuspensionTable(
            *map(np.array, zip(*(each[car.model] for car in cars), strict=True))
        )
        self.used = self.suspension.radii > 0.0
        # A two-wheeler's round tyre leans on no corner, so it is cast narrow.
        sizes = [
            (wheel.radius, wheel.width / 2 * (NARROWEST if car.model.is_single_track else 1.0))
            for car in cars
            for wheel in car.model.spec.wheels
        ]
        self._ground, self._sizes = ground, np.array(sizes).T.copy()
        self._owners = self.used.nonzero()[0]
        # How far above its place at rest each wheel is cast from, and how far below that place it goes.
        self._reach = self.suspension.stops[self._owners, ::-1].T + self._sizes[0]

    def steer_angles(self, lags: Floats) -> Floats:
        springs = self.suspension
        return steer_angles(
            (np.tan(lags) / springs.axles[:, 1])[:, None], springs.hubs[..., 0], springs.steered
        )

    def cast(self, positions: Floats, axes: Floats, lags: Floats) -> tuple[Floats, Floats, Flags]:
        """The travel at which each wheel touches the road, the way that it rolls, and whether it does."""
        used, (above, below), (radii, half_widths) = self.used, self._reach, self._sizes
        side, back, ups = axes.transpose(1, 2, 0).take(self._owners, 2)
        turns = self.steer_angles(lags)[used]
        c, s = np.cos(turns), np.sin(turns)
        forwards = side * s - back * c
        origins = (positions[:, None] + self.suspension.hubs @ axes)[used].T + ups * above
        casts = WheelCasts(origins, side * c + back * s, forwards, ups, radii, half_widths, above + below)
        distances, sines = self._ground.sweep_many(casts)
        cosines = np.sqrt(np.abs(1.0 - sines * sines))
        travels, ways, touching = np.zeros(used.shape), np.zeros((*used.shape, 3)), np.zeros_like(used)
        # A wheel that starts in something, or brushes a wall, has found no road.
        touching[used] = found = (distances > 0.0) & (distances < inf) & (cosines > STEEPEST)
        travels[used] = np.where(found, above - distances, 0.0)
        ways[used] = np.where(found, forwards * cosines + ups * sines, forwards).T
        return travels, ways, touching


class Suspensions(Stateful):
    """Its arrays are replaced and never changed, so a snapshot can hold on to them."""

    def __init__(self, wheels: Wheels, lanes: Lanes, flow: Flow) -> None:
        self._wheels, self._lanes, self._flow = wheels, lanes, flow
        count = len(flow.shown)
        self._motions, self._rates, self._plane = (_zeros(count, 3),) * 3  # heave, pitch and roll
        self._yaws, self._lags, self._x, self._y, self._pitches = (_zeros(count),) * 5
        self._spins = _zeros(*wheels.used.shape)
        self._hubs, self._ways = (_zeros(*wheels.used.shape, 3),) * 2
        self._shown = np.zeros(count, bool)

    def start(self) -> State:
        """Rests every car on the road."""
        everyone = np.ones(len(self._shown), bool)
        for placed in (everyone, ~everyone, ~everyone):
            state = self._advance(1.0, placed, resting=everyone)
        return state

    def advance(self, dt: float) -> State:
        shown = self._flow.shown
        return self._advance(dt, placed=self._flow.moved, resting=~(self._shown & shown))

    def _advance(self, dt: float, placed: Flags, resting: Flags) -> State:
        """`placed` cars have jumped along their lanes. `resting` ones are put right on their springs."""
        flow, springs = self._flow, self._wheels.suspension
        front = springs.axles[:, 0]
        self._steer(placed)
        motions = self._motions + self._rates * (dt * ~resting[:, None])
        if placed.any():
            motions = np.where(placed[:, None], self._surveyed(), motions)
        motions[:, 1:] = np.clip(motions[:, 1:], -MAX_TILT, MAX_TILT)
        angles = np.column_stack([motions[:, 1:], self._yaws])
        axes = euler_axes(angles)
        positions = np.column_stack([self._x, self._y, motions[:, 0]])
        positions[:, :2] -= axes[:, 1, :2] * front[:, None]
        travels, ways, touching = self._wheels.cast(positions, axes, self._lags)

        grounded, wanted = touching.sum(axis=1) > 0, travels
        if (
            touching != self._wheels.used
        ).any():  # A wheel that has lost the road goes by the lane's heights.
            heaves, pitches, rolls = (self._surveyed() - motions).T[..., None]
            x, y, _ = springs.hubs.transpose(2, 0, 1)
            wanted = np.where(touching, travels, heaves + y * pitches - x * rolls)
        errors = np.einsum("nmw,nw->nm", springs.fit, wanted)
        plane = np.where(springs.rider, 0.0, motions + errors)
        # The stops move the body along the casts, which leaves every contact where it is.
        over = np.where(touching, travels - springs.stops[:, 1:], 0.0).max(axis=1).clip(min=0.0)
        under = np.where(touching, travels + springs.stops[:, :1], 0.0).min(axis=1).clip(max=0.0)
        lifts = np.where(resting & grounded, errors[:, 0], over + under)
        positions, travels = positions + axes[:, 2] * lifts[:, None], travels - lifts[:, None] * touching
        motions[:, 0] = positions[:, 2]
        self._spring(dt, motions, plane, resting)

        hubs = positions[:, None] + springs.hubs @ axes + axes[:, None, 2] * travels[..., None]
        rolled = ((hubs - self._hubs) * (ways + self._ways)).sum(axis=2) / 2
        turned = rolled / np.maximum(springs.radii, TINY) - (angles[:, 0] - self._pitches)[:, None]
        self._spins = self._spins + turned * ~resting[:, None]
        self._hubs = hubs.astype(np.float64, copy=False)
        self._ways, self._pitches, self._shown = ways, angles[:, 0], flow.shown
        return State(
            positions,
            angles,
            self._lags,
            travels,
            self._spins,
            flow.speeds,
            flow.accelerations,
            grounded,
            flow.shown,
            flow.indicators,
        )

    def _surveyed(self) -> Floats:
        """The heave, pitch and roll that the lanes' own heights give."""
        flow, lanes, (front, wheelbases) = self._flow, self._lanes, self._wheels.suspension.axles.T
        ahead = lanes.height(flow.addresses())
        slopes = (lanes.height(flow.addresses(wheelbases)) - ahead) / wheelbases
        return np.column_stack([ahead - front * slopes, np.arctan(slopes), np.zeros(len(ahead))])

    def _steer(self, placed: Flags) -> None:
        """The front axle keeps to the lane and tows the rest, so the lag φ obeys dφ/ds = κ − sin φ / L."""
        wheelbases = self._wheels.suspension.axles[:, 1]
        x, y, headings = self._flow.track()
        turns = (headings + pi / 2 - self._yaws - self._lags + pi) % tau - pi
        share = np.hypot(x - self._x, y - self._y) / (2 * wheelbases) * np.sinc(self._lags / pi)
        lags = (self._lags * (1 - share) + turns) / (1 + share)
        if placed.any():
            steady = np.arcsin(np.clip(self._lanes.bend(self._flow.addresses()) * wheelbases, -1.0, 1.0))
            lags = np.where(placed, steady, lags)
        lags = np.clip(lags, -MAX_LAG, MAX_LAG)
        self._yaws = np.add(self._yaws, self._lags + turns - lags)
        self._lags, self._x, self._y = lags, x, y

    def _spring(self, dt: float, motions: Floats, plane: Floats, resting: Flags) -> None:
        """Sets the rates for the next tick. The damper is implicit, so any stiffness is stable."""
        flow, springs = self._flow, self._wheels.suspension
        sideways = flow.speeds**2 * np.sin(self._lags) / springs.axles[:, 1]
        leans = springs.leaning * np.column_stack([np.zeros(len(sideways)), flow.accelerations, sideways])
        frequencies = np.minimum(springs.frequencies, 1 / dt)
        drag, plane_rates = 2 * springs.damping * frequencies * dt, (plane - self._plane) / dt
        pull = frequencies**2 * (plane + np.clip(leans, -springs.limits / 2, springs.limits / 2) - motions)
        rates = (self._rates + pull * dt + drag * plane_rates) / (1 + drag)
        # At a stop, the body goes with the road.
        errors = plane - motions
        stopped = (np.abs(errors) >= springs.limits) & ((plane_rates - rates) * errors > 0.0)
        rates = np.where(stopped, plane_rates, rates)
        climbing = np.zeros_like(rates)
        climbing[:, 0] = -flow.speeds * np.tan(plane[:, 1])
        self._motions = np.where(resting[:, None], plane, motions)
        self._rates, self._plane = np.where(resting[:, None], climbing, rates), plane


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape)
