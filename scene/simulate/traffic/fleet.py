"""Reads many cars at the cost of a few: those that are built alike share one prototype."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ....physics.traffic import Instruments, Model, State
from ....physics.vectors import Vec3
from ...blender import rna
from ...blender.hierarchy import indexed
from ...errors import RigError, SceneError, blaming
from ...rig import specs
from ...rig.poses import PoseTable
from ...rig.reading import reading_parts
from ...rig.rigs import Rig, descendants
from ..actors import VehicleActor

MOST_ROLLING = 16  # cars whose wheels move during a live drive


class Prototype:
    """It is read from the first car that is built this way."""

    def __init__(self, actor: VehicleActor, parts: Sequence[Object]) -> None:
        self.actor, self.parts = actor, parts

    @cached_property
    def model(self) -> Model:
        with blaming(self.actor.rig.start), specs.naming(self.actor.rig.start):
            return Model(self.actor.build.spec)

    @cached_property
    def instruments(self) -> Instruments:
        return Instruments(self.model)

    @cached_property
    def table(self) -> PoseTable:
        return PoseTable(self.actor.binding, self.model)

    @cached_property
    def lift(self) -> Vec3:
        """From the body's origin to the spec's, in metres."""
        return (0.0, 0.0, self.actor.build.ground * self.actor.size)


class TrafficCar(NamedTuple):
    rig: Rig
    prototype: Prototype
    counterparts: dict[Object, Object]  # its own part for each part of its prototype's first car
    start_matrix: Matrix  # in the world

    def front(self) -> Vec3:
        """Where its front axle stands at rest, in metres."""
        actor, home = self.prototype.actor, np.array(self.rig.home(), np.float64)
        axle = (0.0, self.prototype.model.front / actor.size, actor.build.ground, 1.0)
        x, y, z, _ = (home @ axle * actor.unit).tolist()
        return (x, y, z)


def show_cars(cars: Mapping[int, TrafficCar], state: State, seen_from: Vec3) -> None:
    """Puts cars as their rows of the state have them, all that are built alike at once.

    Only the nearest turn their wheels, since Blender takes as long to move a wheel as to move a car.
    """
    is_near = np.linalg.norm(state.positions - seen_from, axis=1).argsort().argsort() < MOST_ROLLING
    for prototype in {car.prototype for car in cars.values()}:
        alike = {row: car for row, car in cars.items() if car.prototype is prototype}
        own, bodies = state.take(np.array(list(alike))), [car.rig.body for car in alike.values()]
        starts = [car.start_matrix for car in alike.values()]
        prototype.actor.binding.body_transforms(bodies, own.positions, own.rotations, starts).apply_to(bodies)
        if near := [row for row in alike if is_near[row]]:
            for part in prototype.table.rows(state.take(np.array(near)))[2]:
                part.apply_to([cars[row].counterparts[part.obj] for row in near])


def read_fleet(scene: Scene, starts: Sequence[Object], depsgraph: Depsgraph, meets: bool) -> list[TrafficCar]:
    """Call it within `reading_rigs`. Cars need a closer shape if there is another rig that one `meets`."""
    with indexed():
        rigs, faults = _rigs(scene, starts)
        if faults:
            raise RigError(next(iter(faults.values())), list(faults))
        firsts = {build: (rig, parts) for rig, parts, build in reversed(rigs)}
        prototypes: dict[object, Prototype] = {}
        with reading_parts(depsgraph.view_layer, [rig.start for rig, _ in firsts.values()]):
            for build, (rig, parts) in firsts.items():
                try:
                    prototypes[build] = Prototype(VehicleActor(scene, rig, depsgraph), parts)
                except SceneError as error:
                    raise RigError(
                        str(error), [each.start for each, _, own in rigs if own == build]
                    ) from error
                if meets:
                    prototypes[build].actor.fit_to_model(depsgraph)
    members = []
    for rig, parts, build in rigs:
        counterparts = dict(zip(prototypes[build].parts, parts, strict=True))
        members.append(TrafficCar(rig, prototypes[build], counterparts, rig.start.matrix_world.copy()))
    return members


def _rigs(
    scene: Scene, starts: Sequence[Object]
) -> tuple[list[tuple[Rig, list[Object], object]], dict[Object, str]]:
    """Each rig with its parts and how it is built, and what is wrong with the others."""
    rigs, faults = [], {}
    for start in starts:
        try:
            rig = Rig.of(start)
            moving = set(rig.moving)
            own = (part for part in descendants(rig.body) if part in moving or part.wheelcaster.collide)
            parts = [rig.body, *sorted(own, key=lambda part: part.name)]
            rigs.append((rig, parts, _build_of(scene, rig, parts)))
        except SceneError as error:
            faults[start] = str(error)
    return rigs, faults


def _build_of(scene: Scene, rig: Rig, parts: Sequence[Object]) -> object:
    """All that a prototype is read from."""
    places, settings = {part: index for index, part in enumerate(parts)}, rig.start.wheelcaster
    build: list[object] = [
        f"{specs.metres_per_unit(scene, rig):.5g}",
        rna.values(settings.vehicle, rna.SettingKind.SETUP),
        settings.steering_ratio,
        *(places[part] for part in rig.moving),
    ]
    for part in parts:
        own = part.wheelcaster
        build += (part.data, part.instance_collection, len(part.modifiers), own.role, own.lamp)
        build += (places.get(own.steers_with), *(row[:] for row in rig.in_body(part)))
        if own.role == "WHEEL":
            build += (
                own.radius,
                own.width,
                *(rna.values(group, rna.SettingKind.SETUP) for group in (own.wheel, own.rigging)),
            )
    return tuple(build)
