"""Turns a rig's objects and settings into the frozen specs of `physics`, and a preset into settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from math import asin, atan2, copysign, inf, sqrt
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...physics.character import CharacterSpec
from ...physics.character.tolerances import MAX_SPEED, MAX_SPHERES, MIN_RADIUS
from ...physics.vectors import Vec3, scale
from ...physics.vehicle import VehicleSpec, WheelSpec, hull_points
from ...physics.vehicle.base_spec import MAX_WHEELS, MIN_WHEELS, VEHICLE_RANGES, WHEEL_RANGES
from ...physics.vehicle.layout import in_line
from ...physics.vehicle.presets.fitting import MIN_CLEARANCE, cut_off
from ...physics.vehicle.presets.stock import TRAILERS
from ..errors import SceneError
from . import towing
from .body_shape import body_points, flat_tread
from .fork import Fork
from .rigs import Rig, uniform_scale

# Settings that have a spec field's name but need converting.
_LENGTHS = ("center_of_mass",)


@contextmanager
def naming(obj: Object) -> Iterator[None]:
    """Says which object a value that `physics` refuses came from."""
    try:
        yield
    except ValueError as error:
        raise SceneError(f'"{obj.name}": {error}.') from error


@dataclass(frozen=True)
class CasterMount:
    """A caster at rest, in the body's frame and units."""

    caster: Object
    matrix: Matrix
    radius: float
    width: float

    @classmethod
    def of(cls, rig: Rig, caster: Object) -> "CasterMount":
        matrix = rig.in_body(caster)
        size = uniform_scale(caster, matrix)
        return cls(caster, matrix, caster.wheelcaster.radius * size, caster.wheelcaster.width * size)

    @property
    def side(self) -> float:
        """1 if the caster's X points to the vehicle's left, else -1."""
        return copysign(1.0, self.matrix[0][0])

    @property
    def tilt(self) -> tuple[float, float]:
        """The turns about Y and then Z that take the body's X to the axle as it is modelled."""
        x, y, z = self.matrix.col[0].xyz.normalized() * self.side
        return -asin(max(-1.0, min(z, 1.0))), atan2(y, x)


@dataclass(frozen=True)
class VehicleBuild:
    spec: VehicleSpec
    mounts: tuple[CasterMount, ...]  # in the order of `spec.wheels`
    ground: float  # where the spec's origin lies on the body's Z axis, in the body's units


def metres_per_unit(scene: Scene, rig: Rig) -> float:
    """The length of one unit of the body's frame."""
    uniform_scale(rig.start, rig.start.matrix_world)
    return uniform_scale(rig.body, rig.home()) * scene.unit_settings.scale_length


def read_character(scene: Scene, rig: Rig) -> CharacterSpec:
    settings, size = rig.start.wheelcaster.character, metres_per_unit(scene, rig)
    # The field takes less than the physics does. Only a rig that is scaled down too far is refused.
    radius = max(settings.radius * size, MIN_RADIUS * min(size, 1.0))
    with naming(rig.start):
        return CharacterSpec(
            radius=radius,
            height=max(settings.height * size, 2 * radius),
            slope_limit=settings.slope_limit,
            step_height=settings.step_height * size,
            # The jump's height scales with the body.
            jump_speed=min(settings.jump_speed * sqrt(size), MAX_SPEED),
            spheres=min(settings.spheres, MAX_SPHERES),
            acceleration=settings.acceleration or inf,
            air_control=settings.air_control,
            air_jumps=settings.air_jumps,
            coyote_time=settings.coyote_time,
            max_drop=settings.max_drop * size if settings.use_max_drop else None,
        )


def read_vehicle(scene: Scene, rig: Rig, depsgraph: Depsgraph) -> VehicleBuild:
    settings, size = rig.start.wheelcaster.vehicle, metres_per_unit(scene, rig)
    stated = settings.stated_scale
    with naming(rig.start):
        layout = _fit(rig, None, stated, depsgraph, settings.clearance)
        x, y, z = settings.center_of_mass
        spec = replace(
            layout.spec,
            wheels=tuple(
                _tuned(*pair, settings, layout.spec)
                for pair in zip(layout.spec.wheels, layout.mounts, strict=True)
            ),
            power=settings.kilowatts * 1000,
            center_of_mass=scale((x, y, z - layout.ground), stated),
            **_within(
                {name: getattr(settings, name) for name in _shared(VehicleSpec, settings)}, VEHICLE_RANGES
            ),
        )
        return replace(layout, spec=spec.scaled(size / stated))


def apply_preset(scene: Scene, rig: Rig, preset: str, depsgraph: Depsgraph) -> None:
    """Set all of a vehicle's tuning to a preset, fitted to its wheels and body."""
    size = metres_per_unit(scene, rig)
    with naming(rig.start):
        build = _fit(rig, preset, size, depsgraph)
    write_tuning(rig, build.spec, size, build.ground)
    for caster in rig.wheels if build.spec.is_two_wheeler else ():
        caster.wheelcaster.rigging.flat_tread = flat_tread(rig, caster, depsgraph)
    rigging = rig.start.wheelcaster.rigging
    rigging.preset, rigging.other_preset = preset, ""


def write_tuning(rig: Rig, spec: VehicleSpec, size: float, ground: float) -> None:
    """Store a spec that holds when a unit of the body is `size` metres, with its origin at `ground`."""
    settings = rig.start.wheelcaster.vehicle
    front, rear = spec.wheels[0], spec.wheels[-1]
    for name in _shared(VehicleSpec, settings):
        setattr(settings, name, getattr(spec, name))
    for axle, wheel in ((settings.front, front), (settings.rear, rear)):
        axle.grip_factor = wheel.grip / front.grip
        for name in _shared(WheelSpec, axle):
            setattr(axle, name, getattr(wheel, name))
    x, y, z = scale(spec.center_of_mass, 1 / size)
    settings.center_of_mass = (x, y, z + ground)
    settings.stated_scale = size
    settings.kilowatts, settings.grip, settings.softness = spec.power / 1000, front.grip, 1.0
    settings.bump_travel, settings.droop_travel = front.bump_travel / size, front.droop_travel / size
    settings.clearance = MIN_CLEARANCE * front.radius / size
    settings.drive = "ALL" if front.driven and rear.driven else "FRONT" if front.driven else "REAR"
    settings.steered_axle = "REAR" if rear.steer < 0 else "FRONT"
    rig.start.wheelcaster.hitch.is_trailer = False
    if spec.hitch:
        x, y, z = scale(spec.hitch, 1 / size)
        towing.make_trailer(rig.start, spec.hitch_kind, (x, y, z + ground))


def wheel_spread(start: Object) -> float:
    """The diagonal of the box round a vehicle's hubs, in the body's units. Any other object has 1."""
    # Blender reads this from a childless copy of the start while it applies a library override.
    if start.wheelcaster.role != "VEHICLE" or not start.children:
        return 1.0
    rig = Rig.of(start)
    hubs = [rig.in_body(caster).translation for caster in rig.wheels]
    return float(np.linalg.norm(np.ptp(hubs, axis=0))) if len(hubs) > 1 else 1.0


def _shared(spec_type: type, settings: Any) -> list[str]:
    """The fields of a spec that a settings group holds as they are."""
    return [
        each.name for each in fields(spec_type) if hasattr(settings, each.name) and each.name not in _LENGTHS
    ]


def _fit(
    rig: Rig, preset: str | None, size: float, depsgraph: Depsgraph, clearance: float | None = None
) -> VehicleBuild:
    """A preset on this rig's wheels and body, with one unit of the body taken as `size` metres.

    Without a preset, it takes any that suits the wheels.
    """
    mounts, fork = [CasterMount.of(rig, caster) for caster in rig.wheels], Fork.of(rig)
    ground = min((mount.matrix.translation.z - mount.radius for mount in mounts), default=0.0)

    def center(mount: CasterMount) -> Vec3:
        x, y, z = fork.hub if fork and fork.caster == mount.caster else mount.matrix.translation
        return scale((x, y, z - ground), size)

    wheels = [(center(mount), mount.radius * size, mount.width * size) for mount in mounts]
    count, is_two_wheeler = len(wheels), in_line([WheelSpec(*wheel) for wheel in wheels])
    hitch, place = rig.start.wheelcaster.hitch, None
    if towing.is_trailer(rig.start):
        preset = preset or ("trailer" if hitch.kind == "BALL" else "semi_trailer")
        x, y, z = hitch.location
        place = scale((x, y, z - ground), size) if x or y or z else None
    if not (MIN_WHEELS <= count <= MAX_WHEELS or is_two_wheeler or (count == 2 and preset in TRAILERS)):
        advice = (
            "Add wheels from Add > Wheelcaster, or use Rig Vehicle" if count < MIN_WHEELS else "Remove some"
        )
        raise SceneError(
            f'"{rig.start.name}" has {count} wheel{"s" * (count != 1)}, and needs {MIN_WHEELS} to '
            f"{MAX_WHEELS}, or 2 in line. {advice}."
        )
    points = (body_points(rig, depsgraph) - (0, 0, ground)) * size
    spec = VehicleSpec.fitted(preset or ("motorcycle" if is_two_wheeler else "sedan"), wheels, points, place)
    if clearance is not None:
        spec = replace(spec, hull=hull_points(cut_off(points, spec.wheels, clearance * size)) or spec.hull)
    if fork or is_two_wheeler:
        front = replace(
            spec.wheels[0], rake=fork.rake if fork else 0.0, fork_offset=fork.offset * size if fork else 0.0
        )
        spec = replace(spec, wheels=(front, *spec.wheels[1:]))
    order = [wheel.center for wheel in spec.wheels]
    return VehicleBuild(spec, tuple(sorted(mounts, key=lambda mount: order.index(center(mount)))), ground)


def _within(values: dict[str, Any], ranges: dict[str, tuple[float, float]]) -> dict[str, Any]:
    """Whatever a field takes must work, though float32 or a second setting takes it past its range."""
    return values | {
        name: min(max(values[name], low), high) for name, (low, high) in ranges.items() if name in values
    }


def _tuned(fitted: WheelSpec, mount: CasterMount, settings: Any, whole: VehicleSpec) -> WheelSpec:
    """A wheel with the vehicle's tuning. The fit has said whether it is a front wheel, which steers."""
    own, end = mount.caster.wheelcaster.wheel, "FRONT" if fitted.steer else "REAR"
    axle = settings.front if end == "FRONT" else settings.rear
    at_rear = settings.steered_axle == "REAR" and not (whole.hitch or whole.is_two_wheeler)
    steer = -float(end == "REAR") if at_rear else fitted.steer
    (lean, turn), steered = mount.tilt, mount.caster.wheelcaster.rigging.modelled_steer
    outward = copysign(1.0, fitted.center[0])
    values: dict[str, Any] = {name: getattr(axle, name) for name in _shared(WheelSpec, axle)} | {
        "frequency": axle.frequency / settings.softness,
        "camber": axle.camber + outward * lean,
        "toe": axle.toe - outward * (turn - steered),
        "flat_tread": mount.caster.wheelcaster.rigging.flat_tread,
        "grip": settings.grip * axle.grip_factor,
        "bump_travel": settings.bump_travel * settings.stated_scale,
        "droop_travel": settings.droop_travel * settings.stated_scale,
        "steer": {"AUTO": steer, "ON": own.steer_share, "OFF": 0.0}[own.steered],
        "driven": not whole.hitch and settings.drive in (end, "ALL")
        if own.driven == "AUTO"
        else own.driven == "ON",
        "handbrake": end == "REAR" if own.handbrake == "AUTO" else own.handbrake == "ON",
    }
    try:
        replace(fitted, camber=lean, toe=turn - steered)  # It refuses a caster that is itself far askew.
        return replace(fitted, **_within(values, WHEEL_RANGES))
    except ValueError as error:
        raise SceneError(
            f'"{mount.caster.name}": {error}. Check its settings, and that its X axis is the axle.'
        ) from error
