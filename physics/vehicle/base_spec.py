"""The fields of a vehicle's spec. The body frame has its origin on the ground, front -Y and left +X."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf, radians, sqrt
from typing import Any, Self, TypeVar

import numpy as np

from .. import checks
from ..collision.shapes.convex_hull import hull_points
from ..collision.shapes.surface import BodySurface
from ..vectors import Vec3, scale
from .layout import axles, in_line, load_shares

MIN_WHEELS, MAX_WHEELS = 3, 16  # Two in line also make a vehicle, which a rider holds up.
PROBES = ("CYLINDER", "SPHERE", "RAY")
DRIVES = ("FRONT", "REAR", "ALL")
HITCH_KINDS = ("BALL", "FIFTH_WHEEL")
LEG_RADIUS = 0.3  # of a wheel's
JOCKEY_SETBACK, LEGS_SETBACK = 0.15, 0.45  # of the way from the hitch to the centre of mass

# The closed range of every plain number that is not simply positive.
WHEEL_RANGES = {
    "steer": (-1.0, 1.0),
    "camber": (-radians(30), radians(30)),
    "toe": (-radians(15), radians(15)),
    "frequency": (0.1, 50.0),
    "bump_damping": (0.0, 5.0),
    "rebound_damping": (0.0, 5.0),
    "bump_travel": (0.0, inf),
    "droop_travel": (0.0, inf),
    "anti_roll": (0.0, 10.0),
    "grip": (0.0, 10.0),
    "slide_grip": (0.3, 1.0),
    "cornering_stiffness": (1.0, 100.0),
    "slip_stiffness": (1.0, 100.0),
    "rolling_resistance": (0.0, 0.5),
    "rake": (-radians(30), radians(60)),
    "fork_offset": (-inf, inf),
    "flat_tread": (0.0, 1.0),
}
VEHICLE_RANGES = {
    "body_friction": (0.0, 10.0),
    "drag_area": (0.0, inf),
    "downforce_area": (0.0, inf),
    "power": (0.0, inf),
    "shift_time": (0.0, 5.0),
    "engine_braking": (0.0, 1.0),
    "differential_lock": (0.0, 1.0),
    "brake_strength": (0.0, 10.0),
    "brake_balance": (0.0, 1.0),
    "handbrake_strength": (0.0, 10.0),
    "max_steer": (0.0, radians(70)),
    "ackermann": (0.0, 1.0),
    "steer_time": (0.0, 5.0),
    "max_lean": (radians(5), radians(55)),
}


def _store(frozen: object, name: str, value: object) -> None:
    object.__setattr__(frozen, name, value)


def _check_numbers(spec: object, positive: Iterable[str], ranges: dict[str, tuple[float, float]]) -> None:
    for name in positive:
        _store(spec, name, checks.positive(name, getattr(spec, name)))
    for name, (low, high) in ranges.items():
        _store(spec, name, checks.number(name, getattr(spec, name), low, high))


@dataclass(frozen=True)
class WheelSpec:
    """One wheel with its suspension and tyre. Rates are per unit of load, so they suit any mass."""

    center: Vec3  # m; the hub in the body frame, at rest and loaded
    radius: float  # m
    width: float  # m
    steer: float = 0.0  # share of the steering that it takes; below 0 steers the other way, for rear axles
    driven: bool = False
    handbrake: bool = False  # whether the handbrake acts on it
    camber: float = 0.0  # rad; above 0 the top leans outward
    toe: float = 0.0  # rad; above 0 the front points inward

    frequency: float = 1.4  # Hz at which its share of the body bounces, undamped
    bump_damping: float = 0.3  # damping ratio while compressing
    rebound_damping: float = 0.45  # damping ratio while extending
    bump_travel: float = 0.1  # m from rest up to the hard stop
    droop_travel: float = 0.12  # m from rest down to full extension
    anti_roll: float = 0.6  # roll stiffness that the bar adds, as a multiple of the springs'

    grip: float = 1.0  # peak friction, on scenery of friction 1
    slide_grip: float = 0.8  # share of the peak that is left in a full slide
    cornering_stiffness: float = 16.0  # side force per unit of load and radian of slip angle
    slip_stiffness: float = 20.0  # forward force per unit of load and of slip ratio
    rolling_resistance: float = 0.012  # force per unit of load

    # A wheel that has either of these is held in a fork, and has no camber or toe of its own.
    rake: float = 0.0  # rad by which the steering axis leans back; the wheel travels along it
    fork_offset: float = 0.0  # m by which the hub is ahead of that axis

    flat_tread: float = 0.0  # share of a two-wheeler's tyre that is flat across; the rest is a round shoulder

    def __post_init__(self) -> None:
        _store(self, "center", checks.vector("center", self.center))
        _check_numbers(self, ("radius", "width"), WHEEL_RANGES)


@dataclass(frozen=True)
class BaseVehicleSpec:
    """The presets are written in this class, and `VehicleSpec` adds the ways to ask for one."""

    wheels: tuple[WheelSpec, ...]  # 3 to 16, or 2 in line; sorted front to back, left before right
    mass: float  # kg
    center_of_mass: Vec3  # m; seen from above it must lie between the wheels
    hull: tuple[Vec3, ...]  # m; the body collides as the convex hull of these points
    gyration: Vec3 | None = None  # m; radii of gyration about X, Y and Z, or None to take them from the hull
    body_friction: float = 0.5  # of the hull, on scenery of friction 1
    drag_area: float = 0.65  # m²; drag coefficient × frontal area
    downforce_area: float = 0.0  # m²; downward lift coefficient × area

    power: float = 130e3  # W at the wheels, at the engine's best
    top_speed: float = 60.0  # m/s at `max_rpm` in top gear
    gears: int = 6  # forward gears, 1 to 18
    idle_rpm: float = 800.0
    max_rpm: float = 6500.0
    torque_curve: tuple[float, ...] = (0.55, 0.8, 0.95, 1.0, 0.95, 0.8)  # evenly from idle to max; any unit
    shift_time: float = 0.2  # s without drive in a change of gear
    engine_braking: float = 0.12  # drag at `max_rpm` with the throttle shut, as a share of peak torque
    differential_lock: float = 0.3  # 0 is open; above 0 is limited-slip, and 1 nearly locked

    brake_strength: float = 1.5  # g that full brakes would give on tyres that never slid
    brake_balance: float = 0.68  # share of that on the wheels ahead of the centre of mass
    handbrake_strength: float = 1.0  # g, likewise

    max_steer: float = radians(35)  # rad at full lock, of a wheel in the middle of the axle
    ackermann: float = 1.0  # 0 keeps steered wheels parallel; 1 turns them all about one point
    steer_time: float = 0.3  # s from straight to full steering, with `steering_assist`

    abs: bool = True  # keeps braked wheels from locking; the handbrake bypasses it
    traction_control: bool = True  # keeps driven wheels from spinning
    steering_assist: bool = True  # eases the steering, limits it by speed, and steers into a slide
    stability_control: bool = True  # brakes single wheels against a spin; the handbrake suspends it
    probe: str = "CYLINDER"  # the shape that wheels are cast as: CYLINDER, SPHERE or RAY
    burnout: bool = True  # throttle and brake together, at rest, spin one driven axle while the others hold
    # m; other rigs meet the convex hull of each of these sets of points. Without any, they meet `hull`.
    parts: tuple[tuple[Vec3, ...], ...] = ()
    max_lean: float = radians(45)  # rad; the most that the rider of a two-wheeler leans it
    hitch: Vec3 | None = None  # m; a trailer's coupling, on which it hangs. It can have just 2 wheels
    hitch_kind: str = "BALL"  # or FIFTH_WHEEL; unhitched, it stands on a jockey wheel or on two legs
    surface: BodySurface | None = None  # the model within `hull`; with it, scenery can enter its hollows

    def __post_init__(self) -> None:
        _check_numbers(self, ("mass", "top_speed", "idle_rpm", "max_rpm"), VEHICLE_RANGES)
        self._check_engine()
        if self.probe not in PROBES:
            raise ValueError(f"probe must be one of {', '.join(PROBES)}, not {self.probe!r}")
        if self.gyration is not None:
            radii = checks.vector("gyration", self.gyration)
            _store(self, "gyration", tuple(checks.positive("gyration", radius) for radius in radii))
        _store(self, "center_of_mass", checks.vector("center_of_mass", self.center_of_mass))
        _store(self, "hull", hull_points(self.hull))
        if not self.hull:
            raise ValueError("hull must have points that enclose a volume")
        _store(self, "parts", tuple(map(hull_points, self.parts)))
        if not all(self.parts):
            raise ValueError("parts must each have points that enclose a volume")
        wheels = tuple(self.wheels)
        check_wheel_count(wheels, self.hitch is not None)
        _store(self, "wheels", tuple(wheels[index] for axle in axles(wheels) for index in axle))
        self._check_hitch()
        load_shares((*self.wheels, *self.legs), self.center_of_mass)

    def _check_hitch(self) -> None:
        if self.hitch_kind not in HITCH_KINDS:
            raise ValueError(f"hitch_kind must be one of {', '.join(HITCH_KINDS)}, not {self.hitch_kind!r}")
        if self.hitch is not None:
            _store(self, "hitch", checks.vector("hitch", self.hitch))
            if self.hitch[1] > min(self.wheels[0].center[1], self.center_of_mass[1]) - self.wheels[0].radius:
                raise ValueError("hitch must lie ahead of the wheels and the centre of mass, toward -Y")

    def _check_engine(self) -> None:
        if checks.number("gears", self.gears, 1, 18) % 1:
            raise ValueError(f"gears must be a whole number, not {self.gears:g}")
        _store(self, "gears", int(self.gears))
        if self.max_rpm <= self.idle_rpm:
            raise ValueError(f"max_rpm must be above idle_rpm ({self.idle_rpm:g}), not {self.max_rpm:g}")
        curve = tuple(checks.number("torque_curve", torque, 0.0) for torque in self.torque_curve)
        if len(curve) < 2 or not any(curve):
            raise ValueError("torque_curve must have 2 or more values, not all 0")
        _store(self, "torque_curve", curve)

    @property
    def is_two_wheeler(self) -> bool:
        return in_line(self.wheels)

    @property
    def legs(self) -> tuple[WheelSpec, ...]:
        """What an unhitched trailer stands on besides its wheels."""
        return _legs_of(self) if self.hitch else ()

    def with_wheels(self, **changes: Any) -> Self:
        """A copy with these `WheelSpec` fields set on every wheel."""
        return replace(self, wheels=tuple(replace(wheel, **changes) for wheel in self.wheels))

    def with_drive(self, drive: str) -> Self:
        """A copy driven by the wheels ahead of the centre of mass (FRONT), those behind (REAR) or ALL."""
        if drive not in DRIVES:
            raise ValueError(f"drive must be one of {', '.join(DRIVES)}, not {drive!r}")
        ends = ("FRONT" if wheel.center[1] < self.center_of_mass[1] else "REAR" for wheel in self.wheels)
        wheels = (replace(w, driven=drive in (end, "ALL")) for w, end in zip(self.wheels, ends, strict=True))
        return replace(self, wheels=tuple(wheels))

    def scaled(self, factor: float) -> Self:
        """The same vehicle at another size.

        Gravity does not scale, so motion stays alike when times and speeds go with √factor (Froude's law).
        """
        froude_scale = sqrt(checks.positive("factor", factor))
        wheels = tuple(
            replace(
                wheel,
                center=scale(wheel.center, factor),
                radius=wheel.radius * factor,
                width=wheel.width * factor,
                bump_travel=wheel.bump_travel * factor,
                droop_travel=wheel.droop_travel * factor,
                frequency=wheel.frequency / froude_scale,
                fork_offset=wheel.fork_offset * factor,
            )
            for wheel in self.wheels
        )
        return replace(
            self,
            wheels=wheels,
            mass=self.mass * factor**3,
            center_of_mass=scale(self.center_of_mass, factor),
            hull=tuple(scale(point, factor) for point in self.hull),
            parts=tuple(tuple(scale(point, factor) for point in part) for part in self.parts),
            surface=self.surface and BodySurface.of(self.surface.vertices * factor, self.surface.triangles),
            hitch=self.hitch and scale(self.hitch, factor),
            gyration=self.gyration and scale(self.gyration, factor),
            drag_area=self.drag_area * factor**2,
            downforce_area=self.downforce_area * factor**2,
            power=self.power * factor**3 * froude_scale,
            top_speed=self.top_speed * froude_scale,
            shift_time=min(self.shift_time * froude_scale, VEHICLE_RANGES["shift_time"][1]),
            steer_time=min(self.steer_time * froude_scale, VEHICLE_RANGES["steer_time"][1]),
        )


Spec = TypeVar("Spec", bound=BaseVehicleSpec)


def check_wheel_count(wheels: Sequence[WheelSpec], is_trailer: bool = False) -> None:
    if is_trailer:
        if not 2 <= len(wheels) <= MAX_WHEELS or len(axles(wheels)) == len(wheels):
            raise ValueError(
                f"wheels of a trailer must number from 2 to {MAX_WHEELS}, and stand side by side"
            )
    elif not (MIN_WHEELS <= len(wheels) <= MAX_WHEELS or in_line(wheels)):
        raise ValueError(
            f"wheels must number from {MIN_WHEELS} to {MAX_WHEELS}, or be 2 in line, not {len(wheels)}"
        )


def _legs_of(trailer: BaseVehicleSpec) -> tuple[WheelSpec, ...]:
    """A leg is a small wheel that is always locked. A trailer that would tip backward has one at its tail."""
    assert trailer.hitch
    (x, nose, _), middle, wheel = trailer.hitch, trailer.center_of_mass[1], trailer.wheels[0]
    if trailer.hitch_kind == "BALL":
        places = [(x, nose + JOCKEY_SETBACK * (middle - nose))]
    else:
        side = float(np.ptp([each.center[0] for each in trailer.wheels])) / 3
        places = [(x + out, nose + LEGS_SETBACK * (middle - nose)) for out in (side, -side)]
    if middle > trailer.wheels[-1].center[1] - wheel.radius / 4:
        places.append((x, max(middle + wheel.radius, *(point[1] for point in trailer.hull))))
    radius = LEG_RADIUS * wheel.radius
    plain = WheelSpec((0.0, 0.0, 0.0), radius, radius, frequency=wheel.frequency, anti_roll=0.0)
    leg = replace(plain, bump_damping=0.8, rebound_damping=0.8, bump_travel=radius / 2, droop_travel=radius)
    return tuple(replace(leg, center=(*place, radius)) for place in places)
