"""A vehicle's rig while it is simulated, and the hitches between such rigs."""

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Depsgraph, Scene

from ....physics import CharacterControls, Controls, Simulation, Vehicle, World, vectors
from ....physics.path import PathDriver
from ....physics.path.reaction import HitReaction
from ....physics.vectors import ZERO, Vec3, add, sub
from ....physics.vehicle.coupling import REACH, gap_and_width
from ....physics.vehicle.layout import front_axle
from ....physics.vehicle.vehicle import COASTING, Hitch, head_of
from ...blender.units import metres_text
from ...errors import RigError
from ...notes import Kind, Note
from ...rig import specs, towing
from ...rig.body_shape import with_parts, with_surface
from ...rig.inputs import Inputs
from ...rig.poses import Pose, PoseBinding, WheelPose
from ...rig.rigs import Rig
from .actor import Actor

TRACTOR_REACH = 0.6  # of its width; a trailer that is farther off has been moved by mistake


class VehicleActor(Actor):
    towed: tuple[Vec3, ...] = ()  # the hulls of its trailers when they are in line, in its spec's frame

    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        super().__init__(scene, rig, depsgraph)
        build = specs.read_vehicle(scene, rig, depsgraph)
        self.build = replace(build, spec=with_surface(rig, build.spec, self.size, build.ground, depsgraph))
        self.binding = PoseBinding(rig, self.unit, self.size, self.build.mounts, self.build.ground)
        self._start_speed = rig.start.wheelcaster.start_speed

    @property
    def vehicle(self) -> Vehicle:
        return self.state.body

    def fit_to_model(self, depsgraph: Depsgraph) -> None:
        spec = with_parts(self.rig, self.build.spec, self.size, self.build.ground, depsgraph)
        self.build = replace(self.build, spec=spec)

    def take_up_path(self, physics: Simulation) -> None:
        super().take_up_path(physics)
        if self.follower:
            follow = self.rig.start.wheelcaster.follow
            self.follower.reaction = HitReaction(follow.release_on_hit, follow.after_hit)

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        """Turning on Reset or Guided sends a driver who was hit back to the path."""
        if self.follower and (inputs.reset > self.inputs.reset or inputs.guided > self.inputs.guided):
            self.follower.reaction.hit_at = None
        return super().before_step(inputs)

    def lead(self) -> Vec3:
        if isinstance(self.follower, PathDriver):
            return self.follower.anchor
        car = self.vehicle
        return vectors.add(car.position, vectors.rotate(car.rotation, front_axle(car.spec.wheels)))

    def to_world(self, point: Vec3) -> Vec3:
        """Converts a point of its spec's frame, as the rig stands at rest."""
        x, y, z = point
        return vectors.add(
            self._home, vectors.rotate(self._home_rotation, (x, y, z + self.build.ground * self.size))
        )

    def from_world(self, point: Vec3) -> Vec3:
        offset = vectors.sub(point, self.to_world(vectors.ZERO))
        return vectors.rotate(vectors.inverse(self._home_rotation), offset)

    def _enter(self, world: World) -> Vehicle:
        position = self.to_world(vectors.ZERO)
        vehicle = Vehicle(world, self.build.spec, position, self._home_rotation, self._start_speed)
        vehicle.settle()
        return vehicle

    def pose(self) -> Pose:
        car = self.vehicle
        wheels = tuple(
            WheelPose(
                wheel.local_center,
                wheel.local_euler,
                wheel.load,
                wheel.slip_ratio,
                wheel.slip_angle,
                wheel.sliding,
                (wheel.hit.point, wheel.hit.normal) if wheel.hit else None,
                bool(wheel.hit and any(wheel.hit.collider.velocity_at(wheel.hit.point))),
                wheel.hit,
            )
            for wheel in car.wheels
        )
        grounded = any(wheel.contact for wheel in wheels)
        return Pose(
            car.position,
            car.rotation,
            car.speed,
            grounded,
            self.state.resets,
            wheels,
            car.rpm,
            head_of(car).gear,
            controls=car.controls,
            impact_total=self.state.impact_total,
        )

    def clear_of_ground(self, pose: Pose) -> Pose:
        """Lifts wheels out of still ground: over an edge a hub follows an arc, but a blend cuts across."""
        if self.vehicle.spec.probe != "CYLINDER":
            return pose
        up, wheels = vectors.rotate(pose.rotation, vectors.UP), []
        for wheel, own in zip(pose.wheels, self.vehicle.wheels, strict=True):
            hub = vectors.add(pose.position, vectors.rotate(pose.rotation, wheel.center))
            rise = 0.0 if wheel.carried else own.contact.rise_at(hub, pose.rotation, up)
            wheels.append(wheel._replace(center=vectors.add_scaled(wheel.center, vectors.UP, rise)))
        return pose._replace(wheels=tuple(wheels))

    def _controls(self, inputs: Inputs) -> Controls:
        given = inputs.throttle, inputs.brake, inputs.steer, inputs.handbrake
        return Controls(*given) if any(given) else COASTING


def hitch_all(actors: Sequence[Actor], physics: Simulation) -> None:
    """Hitches trailers from front to back, since each is stood behind what tows it."""
    vehicles = {actor.rig.start: actor for actor in actors if isinstance(actor, VehicleActor)}
    towed = {tractor: start for start in vehicles if (tractor := towing.tractor_of(start))}
    for start in [each for each in towed if not towing.tractor_of(each)]:
        head, shift = vehicles[start], ZERO
        while start in towed:
            hitch = _hitch(vehicles[start], vehicles[towed[start]], physics)
            shift = add(shift, sub(hitch.on_tractor, hitch.on_trailer))
            head.towed += tuple(add(point, shift) for point in hitch.trailer.spec.hull)
            start = towed[start]


def _hitch(tractor: VehicleActor, trailer: VehicleActor, physics: Simulation) -> Hitch:
    start, on_trailer = trailer.rig.start, trailer.build.spec.hitch
    assert on_trailer
    on_tractor = tractor.from_world(trailer.to_world(on_trailer))
    for actor, point, reach in ((tractor, on_tractor, TRACTOR_REACH), (trailer, on_trailer, REACH)):
        gap, width = gap_and_width(actor.build.spec, point)
        if gap > reach * width:
            raise RigError(
                f'"{trailer.name}" is towed by "{tractor.name}", but its hitch is {metres_text(gap)} from '
                f'"{actor.name}". Click Hitch Up, or move the hitch.',
                towing.combination(start),
            )
    point = tractor.vehicle.point(on_tractor)
    trailer.vehicle.hang(on_trailer, point, trailer.vehicle.rotation, tractor.vehicle.speed)
    physics.hitch(tractor.vehicle, trailer.vehicle, point, start.wheelcaster.hitch.kind)
    trailer.vehicle.settle()
    hitch = tractor.vehicle.tows[-1]
    if hitch.overloads:
        trailer.warnings.append(
            Note(
                f'"{trailer.name}" weighs so much on its hitch that it lifts wheels of "{tractor.name}". '
                "Lower its Mass, move its Centre of Mass toward its axles, or use a heavier tractor.",
                Kind.SETUP,
                start,
            )
        )
    return hitch
