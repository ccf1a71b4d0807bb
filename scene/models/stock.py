"""The things in the Add menu: generated vehicles and characters, stood on the ground."""

from math import inf

from bpy.types import Collection, Depsgraph, Mesh, Object, Scene
from mathutils import Euler, Matrix, Vector

from ...physics import VehicleSpec, World
from ...physics.vectors import DOWN
from ...physics.vehicle.data_sheet import DataSheet
from .. import models
from ..blender.mesh import positions
from ..rig import specs, towing
from ..rig.assemble import STAND_IN, add_cranks, assemble_character, assemble_vehicle, attach
from ..rig.fork import add_fork
from ..rig.rest_state import name_members
from ..rig.rigs import Rig
from ..scenery import Scenery
from .open_bodies import COLUMNS, steering_wheel
from .shells import title_of
from .trailers import LEG_LIFT, legs_mesh
from .two_wheelers import BRACKET, PEDAL, crank_meshes, on_axis, two_wheeler

_SUNKEN = 0.25  # m; a point this far under a surface is taken to be meant as on it
_STEERING_HEAD = 2.7  # wheel radii above the ground at which a fork's empty stands
_STEEPEST = 0.7  # cosine of the steepest slope that a vehicle is tilted to stand on


def standing_matrix(
    scene: Scene, depsgraph: Depsgraph, location: Vector, rotation: Euler, tilt: bool
) -> Matrix:
    """For a rig built in metres: on the ground below a point, or at the point if there is none."""
    unit, world = (
        scene.unit_settings.scale_length,
        Scenery(scene, depsgraph, follow=False, over=location).world,
    )
    return standing_on(world, unit, location, rotation, tilt) @ Matrix.Scale(1 / unit, 4)


def standing_on(world: World, unit: float, location: Vector, rotation: Euler, tilt: bool) -> Matrix:
    """The place and the turn alone. `unit` is the metres in a unit of the scene."""
    turn = rotation.to_quaternion()
    hit = world.raycast(location * unit + Vector((0, 0, _SUNKEN)), DOWN, inf)
    if hit:
        location = Vector((location.x, location.y, hit.point[2] / unit))
        if tilt and hit.face_normal[2] > _STEEPEST:
            turn = Vector((0, 0, 1)).rotation_difference(hit.face_normal) @ turn
    return Matrix.LocRotScale(location, turn, None)


def add_vehicle(
    collection: Collection, preset: str, matrix: Matrix, sized: tuple[DataSheet, VehicleSpec] | None = None
) -> Rig:
    """`sized` is a data sheet with its spec, to which the preset is stretched."""
    spec, name = sized[1] if sized else VehicleSpec.preset(preset), title_of(preset)
    wheels = [(wheel.center, wheel.radius, wheel.width) for wheel in spec.wheels]
    rig, casters = assemble_vehicle(collection, name, matrix, wheels)
    if spec.is_two_wheeler:
        tyres = _dress_two_wheeler(collection, preset, rig, casters)
    else:
        shell = models.vehicle_shell(preset)
        if sized:
            shell.vertices.foreach_set("co", sized[0].stretched(preset, positions(shell)).ravel())
            shell.update()
        attach(collection, f"{name} Shell", shell, rig.body)
        made = {size: models.wheel_mesh(*size) for size in dict.fromkeys(wheel[1:] for wheel in wheels)}
        tyres = [made[wheel[1:]] for wheel in wheels]
    for caster, tyre in zip(casters, tyres, strict=True):
        attach(collection, caster.name.replace("Wheel", "Tyre"), tyre, caster)
    if preset in COLUMNS:
        mesh, place, rig.start.wheelcaster.steering_ratio = steering_wheel(preset)
        rig.start.wheelcaster.steering_wheel = ring = attach(
            collection, f"{name} Steering Wheel", mesh, rig.body
        )
        ring.matrix_basis = place
    if spec.hitch:
        legs = attach(collection, f"{name} Legs", legs_mesh(spec), rig.body)
        towing.set_legs(rig.start, legs, LEG_LIFT * spec.wheels[0].radius)
    specs.write_tuning(rig, spec, size=1.0, ground=0.0)
    rig.start.wheelcaster.rigging.preset = preset
    name_members(rig.start)
    return rig


def _dress_two_wheeler(collection: Collection, preset: str, rig: Rig, casters: list[Object]) -> list[Mesh]:
    """Gives it all of its model but the wheels, whose meshes it returns."""
    model, front, name = two_wheeler(preset), VehicleSpec.preset(preset).wheels[0], preset.title()
    attach(collection, f"{name} Frame", model.frame, rig.body)
    fork = add_fork(collection, rig, on_axis(front, _STEERING_HEAD * front.radius)[:], front.rake)
    model.handlebar.transform(fork.matrix_basis.inverted())
    attach(collection, f"{name} Handlebar", model.handlebar, fork)
    for (label, mesh), caster in zip(model.unsprung.items(), casters, strict=False):
        mesh.transform(Matrix.Translation(-caster.location))
        part = attach(collection, f"{name} {label}", mesh, rig.body)
        part.location, part.wheelcaster.steers_with = caster.location, caster
    if preset == "bicycle":
        joints = add_cranks(rig, BRACKET, Vector(BRACKET) + Vector(PEDAL), 0.05)
        for joint, mesh in zip(joints, crank_meshes(), strict=True):
            attach(collection, f"{name} {mesh.name}", mesh, joint)
    return list(model.wheels)


def add_character(collection: Collection, matrix: Matrix, figure: bool = True) -> Rig:
    rig = assemble_character(collection, "Character", matrix)
    if figure:
        build = rig.start.wheelcaster.character
        mesh = models.character_figure(build.radius, build.height)
        attach(collection, "Character Figure", mesh, rig.body)[STAND_IN] = build.height
    name_members(rig.start)
    return rig
