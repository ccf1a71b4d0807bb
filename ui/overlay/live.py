"""What a live drive or walk shows over the viewport."""

from math import acos, hypot

from ...physics import Character, Vehicle, vectors
from ...physics.vectors import IDENTITY, UP, Vec3
from ...physics.vehicle.driveline.drivetrain import STANDARD_GRAVITY
from ...physics.vehicle.wheels.wheel import Wheel
from ...scene.blender.units import angle_text, speed_text
from ...scene.live.pilots import Walker
from ...scene.live.session import Session
from ...scene.paths.obstacles import describe
from ...scene.simulate.actors import CharacterActor, VehicleActor
from .sketch import Sketch

FORCE_LENGTH = 2.0  # radii of a wheel, for a force as large as its share of the weight
LONGEST_FORCE = 3.0  # such shares; a hard landing would reach out of sight
PUSHBACK_LENGTH = 20.0  # times the true length, which is seldom more than millimetres
CROSSHAIR_SIZE = 5.0  # pixels
STOPPED = 0.6  # A character that makes less than this share of its speed is told what is in its way.
FIGURE_SPACE = "\u2007"  # as wide as a digit, so that the readout stands still as its numbers change


def sketch_of(session: Session, detailed: bool) -> Sketch:
    """The readout, and if `detailed` all that the physics has found."""
    actor, pose = session.actor, session.pose
    sketch = Sketch(actor.unit)
    if actor.rig.start.wheelcaster.path:
        sketch.caption(f"Following {actor.rig.start.wheelcaster.path.name}", "text")
    # The scene shows a moment within the last step, so all that the step found is shifted back to there.
    if isinstance(actor, VehicleActor):
        sketch.caption(_dashboard(actor.vehicle), "text")
        if actor.vehicle.has_fallen:
            sketch.caption("Fallen over. Reset stands it up", "warning")
        shift = vectors.sub(pose.position, actor.vehicle.position)
        for wheel in actor.vehicle.wheels if detailed else ():
            _wheel(sketch, actor.vehicle, wheel, shift)
    elif isinstance(actor, CharacterActor):
        walker = actor.character
        _guidance(sketch, session, walker)
        state = "In the air" if not walker.grounded else "Crouching" if walker.crouching else "On the ground"
        sketch.caption(f"{speed_text(pose.speed)}     {state}", "text")
        if detailed:
            shift = vectors.sub(pose.position, walker.position)
            _character(sketch, walker, shift, with_body=not session.pilot.hides_body(session.view))
    return sketch


def _guidance(sketch: Sketch, session: Session, walker: Character) -> None:
    """Shows the crosshair that a teleport goes to, and what keeps the character from walking on."""
    view, inputs = session.view, session.actor.inputs
    sketch.point(vectors.add_scaled(view.eye, view.direction, view.clearance), "text", CROSSHAIR_SIZE)
    if isinstance(session.pilot, Walker) and session.pilot.has_missed:
        sketch.caption("There is no floor under the crosshair", "warning")
    move = (inputs.move_x, inputs.move_y)
    if session.pose.speed < STOPPED * hypot(*move) and (obstacle := walker.obstacle(move)):
        sketch.caption(f"Stopped by {describe(obstacle, walker.spec)}", "warning")


def _dashboard(car: Vehicle) -> str:
    gear = "R" if car.gear < 0 else car.gear
    speed, revs = speed_text(vectors.length(car.velocity)).rjust(8, FIGURE_SPACE), round(car.rpm / 50) * 50
    return f"{speed}     Gear {gear}     {revs:{FIGURE_SPACE}>4} rpm"


def _wheel(sketch: Sketch, car: Vehicle, wheel: Wheel, shift: Vec3) -> None:
    spec, hub = wheel.spec, vectors.add(wheel.center, shift)
    up, axle = vectors.axes(car.rotation)[2], vectors.axes(wheel.rotation)[0]
    color = "miss" if wheel.hit is None else "warning" if wheel.sliding else "shape"
    sketch.cylinder(hub, wheel.rotation, spec.radius, spec.width, color)

    # The sweep runs down from the bump stop. Its travel is drawn beside the wheel, where it can be seen.
    outward = spec.width * (1.0 if spec.center[0] >= 0 else -1.0)
    top = vectors.add_scaled(hub, up, spec.bump_travel - wheel.travel)
    sketch.circle(vectors.add_scaled(top, axle, outward / 2), axle, spec.radius, "miss", width=1.0)
    top, now = (vectors.add_scaled(point, axle, outward) for point in (top, hub))
    sketch.line(top, vectors.add_scaled(top, up, -spec.bump_travel - spec.droop_travel), "travel", width=3.0)
    sketch.point(now, "travel")

    if wheel.hit:
        point = vectors.add(wheel.hit.point, shift)
        sketch.point(point, "contact")
        sketch.arrow(point, vectors.scale(wheel.hit.normal, spec.radius), "normal")
        weight = car.spec.mass * STANDARD_GRAVITY / len(car.wheels)
        weight = max(weight, vectors.length(wheel.force) / LONGEST_FORCE)
        sketch.arrow(point, vectors.scale(wheel.force, FORCE_LENGTH * spec.radius / weight), "force")
        if wheel.sliding:
            sketch.label(point, f"Slip {wheel.slip_ratio:+.0%}, {angle_text(abs(wheel.slip_angle))}", "text")


def _character(sketch: Sketch, walker: Character, shift: Vec3, with_body: bool) -> None:
    feet, radius = vectors.add(walker.position, shift), walker.spec.radius
    if with_body:
        _body(sketch, walker, feet)
    for hit in walker.contacts:
        point = vectors.add(hit.point, shift)
        sketch.point(point, "contact")
        sketch.arrow(point, vectors.scale(hit.normal, radius / 2), "contact")
    for point, push in walker.pushbacks:
        stretch = min(PUSHBACK_LENGTH, radius / (vectors.length(push) or radius))
        sketch.arrow(vectors.add(point, shift), vectors.scale(push, max(stretch, 1.0)), "force")
    if ground := walker.probe_ground():
        point, color = vectors.add(ground.point, shift), "normal" if ground.walkable else "warning"
        sketch.line(feet, vectors.add_scaled(feet, UP, -ground.distance), color)
        sketch.circle(point, ground.face_normal, radius, color)
        sketch.arrow(point, vectors.scale(ground.normal, radius), color)
        sketch.point(point, color)
        slope = angle_text(acos(min(ground.face_normal[2], 1.0)))
        sketch.label(point, f"{slope}{'' if ground.walkable else ', too steep'}", "text")


def _body(sketch: Sketch, walker: Character, feet: Vec3) -> None:
    radius, height, count = walker.spec.radius, walker.height, walker.spec.spheres
    if not count:
        sketch.capsule(vectors.add_scaled(feet, UP, height / 2), IDENTITY, radius, height, "shape")
    for index in range(count):
        rise = radius + (height - 2 * radius) * index / max(count - 1, 1)
        sketch.sphere(vectors.add_scaled(feet, UP, rise), radius, "shape")
