"""Route To for a vehicle: reads what is in its way, and makes the manoeuvre its path and marks."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, dist, remainder, tau

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ...physics import Simulation
from ...physics.character.placing import floor_in_sight
from ...physics.manoeuvre.linkage import Linkage
from ...physics.manoeuvre.planner import MAX_DISTANCE, Goal, ManoeuvrePlanner, NoWayError
from ...physics.manoeuvre.rasterising import STEEPEST
from ...physics.manoeuvre.rehearsal import ANCHOR
from ...physics.path import Line
from ...physics.vectors import DOWN, UP, Vec3, add_scaled, scale
from ..blender.clock import Clock
from ..blender.movement import may_move, playing_curves
from ..blender.scratch import matrices_at
from ..blender.time_map import TimeMap
from ..blender.units import metres_text
from ..errors import SceneError
from ..notes import Kind, Note
from ..paths.bezier import fit_spline, fitted_line
from ..paths.drawing import renew_path
from ..rig import ownership, towing
from ..rig.reading import reading_rigs
from ..rig.rigs import Rig
from ..rig.traffic import is_traffic
from ..scenery import Scenery
from ..simulate.actors import VehicleActor, hitch_all
from .marking import DISPLAY_SIZE, new_mark, remove_mark
from .streets import add_standing_rigs

MARGIN, MAX_MARGIN = 0.2, 5.0  # m
ASIDE, ABOVE = 0.0005, 0.05  # sizes of the vehicle, within which the curve follows the line that was found


class _Unrouted(VehicleActor):
    reads_course = False


class VehicleRouter:
    """A vehicle at its start, among the scenery and the rigs that stand still. It holds no Blender data."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, start: Object) -> None:
        self.name, self.unit, self._clock = start.name, scene.unit_settings.scale_length, Clock.of(scene)
        if is_traffic(start) or towing.is_trailer(start):
            why = (
                "is in traffic. Take it out of that"
                if is_traffic(start)
                else "is a trailer. Route its tractor"
            )
            raise SceneError(f'"{start.name}" {why}.')
        members = towing.combination(start)
        with reading_rigs(view_layer) as depsgraph:
            self._simulation = simulation = Simulation(Scenery(scene, depsgraph, follow=False).world)
            add_standing_rigs(simulation.world, scene, depsgraph, members)
            actors = []
            for member in members:
                towing.check_hitches(member, members)
                first = matrices_at(scene, member, [TimeMap.of(scene).first])[0] if may_move(member) else None
                actors.append(
                    actor := _Unrouted(scene, replace(Rig.of(member), first_matrix=first), depsgraph)
                )
                if len(members) > 1:
                    actor.fit_to_model(depsgraph)
                actor.enter(simulation)
                actor.vehicle.velocity = (0.0, 0.0, 0.0)
                actor.vehicle.settle()
            hitch_all(actors, simulation)
        try:
            self.linkage = Linkage(actors[0].vehicle)
        except ValueError as error:
            raise SceneError(f'"{start.name}" cannot be routed: that {error}.') from error

    def place_along(self, origin: Vec3, direction: Vec3) -> Vec3 | None:
        """Gives the place that a line of sight points at. For a wall that is the floor in front of it."""
        return floor_in_sight(
            self._simulation.world, scale(origin, self.unit), direction, self.linkage.cell, STEEPEST
        )

    def outlines(self, place: Vec3, heading: float) -> list[list[Vec3]]:
        """Of each unit as it would end there, with a point for a nose."""
        linkage = self.linkage
        pivots, ways = linkage.frames(linkage.in_line(complex(*place[:2]), np.array([heading - tau / 4]))[0])
        ahead, left = linkage.halves[:, -1].real, 1j * linkage.halves[:, -1].imag
        corners = np.array(
            [ahead, 0.7 * ahead + left, left - ahead, -left - ahead, 0.7 * ahead - left, ahead]
        )
        rings = (pivots + ways * (linkage.middles[:, -1] + corners)).T.tolist()
        return [[(each.real, each.imag, place[2] + linkage.step) for each in ring] for ring in rings]

    def go_to(
        self, place: Vec3, heading: float | None, reverse: bool, margin: float, snaps: bool = False
    ) -> Iterator[float]:
        """Yields the share done. `heading` is a rotation about Z. With `snaps` it ends where it fits."""
        linkage, world = self.linkage, self._simulation.world
        if not dist(place, linkage.units[0].position) <= (limit := MAX_DISTANCE * linkage.length):
            raise SceneError(
                f'The place is further than {metres_text(limit)} from "{self.name}", which is the limit of '
                "a manoeuvre. Use Draw Path for a long drive."
            )
        floor = world.raycast(add_scaled(place, UP, linkage.cell), DOWN)
        if floor is None:
            raise SceneError(f'There is no floor at that place for "{self.name}" to stand on.')
        goal = Goal(floor.point, None if heading is None else heading - tau / 4, reverse, snaps)
        end = linkage.units[-1].position
        askew = 0.0 if goal.heading is None else remainder(goal.heading - linkage.start[-1], tau)
        if dist(end, goal.point) + abs(askew) * linkage.size < linkage.cell:
            raise SceneError(f'"{self.name}" is at that place already. Choose another.')
        planner = ManoeuvrePlanner(self._simulation, linkage, goal, margin)
        self._fit, self._origin = (ASIDE * linkage.size, ABOVE * linkage.size), linkage.units[0].position
        try:
            self.plan = yield from planner.plan(lambda line: fitted_line(line, *self._fit))
        except NoWayError as error:
            cause, collider = "", world.registry.colliders.get(abs(error.serial))
            if collider:
                edge = "the edge of " * (error.serial < 0)
                cause = f': in the way is {edge}"{collider.name}", with a Margin of {metres_text(margin)}'
            raise SceneError(f'"{self.name}" {error}{cause}.') from error
        self._at_start = planner.at_start if planner.at_start < margin else None

    def last_frame(self, scene: Scene, start: Object) -> int:
        frames = start.wheelcaster.time_offset + self.plan.seconds * self._clock.fps
        return ceil(TimeMap.of(scene).shown(self._clock.first_frame + frames))

    def summary(self, scene: Scene, start: Object) -> str:
        count = sum(mark.reverse for mark in self.plan.marks)
        return (
            f'"{start.name}" has a path of {metres_text(self.plan.line.length)} with {count or "no"} '
            f"reversal{'s' * (count != 1)}, which takes it to frame {self.last_frame(scene, start)}"
        )

    def write(self, scene: Scene, start: Object, collection: Collection) -> list[Note]:
        """Makes the manoeuvre the vehicle's path, and sets it to follow that as it was proved."""
        plan, unit, settings, follow = self.plan, self.unit, start.wheelcaster, start.wheelcaster.follow
        path, notes = renew_path(start, collection)
        path.data.splines.clear()
        line = Line((plan.line.points - self._origin) / unit, False)
        fit_spline(path.data, line, self._fit[0] / unit, self._fit[1] / unit)
        path.matrix_world = Matrix.Translation(Vector(self._origin) / unit)
        ownership.stamp(path)

        dropped = {
            "marks": any(
                mark.use_frame or (mark.speed if mark.use_speed else not mark.reverse)
                for mark in follow.marks
            ),
            "Target": follow.target,
            "Arrive on Time": follow.arrive,
            "starting speed": settings.start_speed,
        }
        while follow.marks:
            remove_mark(start, 0)
        for mark in plan.marks:
            own = new_mark(
                collection, start, Vector(mark.point) / unit, DISPLAY_SIZE * self.linkage.size / unit
            )
            own.reverse, own.hold = mark.reverse, ceil(mark.hold * self._clock.fps)
            own.use_speed, own.speed = not mark.reverse, 0.0
        follow.target, follow.arrive, follow.anchor = None, False, ANCHOR
        settings.start_speed, settings.target_speed = 0.0, plan.speed

        keyed = {curve.data_path.rpartition(".")[2] for curve in playing_curves(start)}
        controls = [each for each in ("throttle", "brake", "steer", "handbrake") if getattr(settings, each)]
        lost, last = ", ".join(name for name, was in dropped.items() if was), self.last_frame(scene, start)
        told = (
            (lost, Kind.CHANGED, f"no longer has its {lost}, which did not suit the new path"),
            (
                controls or keyed & {"target_speed", "throttle", "brake", "steer", "handbrake"},
                Kind.SETUP,
                f"has its own pedals, steering or keys of Speed, and its route holds without those, "
                f"at {plan.speed:.1f} m/s. Clear them",
            ),
            (
                plan.scrapes,
                Kind.HIT,
                f'scrapes "{plan.scrapes and plan.scrapes.name}" on its way. Give it more ground clearance',
            ),
            (
                self._at_start,
                Kind.HINT,
                f"starts within the Margin of something, "
                f"and keeps only {metres_text(self._at_start or 0.0)} as it leaves",
            ),
            (
                last > TimeMap.of(scene).last,
                Kind.HINT,
                f"arrives at frame {last}. End the shot there or later",
            ),
        )
        return notes + [
            Note(f'"{start.name}" {text}.', kind, start) for applies, kind, text in told if applies
        ]
