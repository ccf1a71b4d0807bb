"""Puts one wheel on the ground after the body has moved, and keeps it out of walls."""

from collections.abc import Sequence
from math import dist, hypot, inf

from ...collision import Collider, Hit
from ...dynamics.body_pair import Bodies, BodyPair
from ...dynamics.body_shape import BodyShape
from ...dynamics.contact import ContactConstraint
from ...dynamics.rigid_body import RigidBody
from ...dynamics.solver import Overlap
from ...dynamics.tolerances import REACH, SAME_SURFACE
from ...snapshot import Stateful
from ...tolerances import TINY
from ...vectors import ZERO, Quat, Vec3, add_scaled, dot, length, multiply, scale, sub
from .collision_tester import STEEPEST, Gap, Rise, WheelCollisionTester
from .mount import Mount
from .suspension import Suspension

GUIDED_RISE = 0.04  # radii by which one look may move a guided body out of an overlap


class WheelContact(Stateful):
    def __init__(
        self,
        body: RigidBody,
        mount: Mount,
        suspension: Suspension,
        tester: WheelCollisionTester,
        friction: float,
    ) -> None:
        self._body, self._mount, self._suspension, self._tester = body, mount, suspension, tester
        self._spec, self._wall_friction = suspension.spec, friction
        self.restart()

    def restart(self) -> None:
        self.hit: Hit | None = None  # what it stands on
        self.road: list[Rise] = []  # The surfaces under it, each with its travel. The first carries it.
        self.center = self._start = self._body.point(self._mount.arm)
        self.slow = False  # A slow wheel also looks for a second surface, such as a kerb, to rest against.
        # These are its travels at the end of the step: as foreseen, and if there were no ground.
        self._expected, self._lowest = 0.0, -self._suspension.hang()
        self._walls: list[Gap] = []
        self._struck: list[Gap] = []  # walls that the body was moved back from, and has yet to be stopped by
        self._wedge: ContactConstraint | None = None
        self._favoured = ZERO
        self._tester.others.clear()

    def against(self, collider: Collider) -> Bodies:
        """What a force between the wheel and a collider acts on: another rig takes the reaction."""
        return BodyPair(self._body, collider.data) if _is_body(collider) else self._body

    def _look_among(self, shapes: Sequence[BodyShape], hub: Vec3, offset: Vec3, dt: float) -> None:
        """Lets its casts find the other bodies that it may touch. They are seen moved by `offset`."""
        body, spec = self._body, self._spec
        velocity, travel = body.velocity, spec.radius / 3 + abs(body.vz) * dt
        half_width = spec.width / 2 if self._mount.half_width else spec.radius
        reach, size = 2 * REACH * spec.radius, hypot(spec.radius, spec.width / 2) + travel
        for shape in shapes:
            margin = reach + (dist(velocity, shape.body.velocity) + shape.spin_speed) * dt
            if shape.gap_to_point(hub) >= size + margin:
                continue
            half_axle = scale(body.to_world(self._mount.axle), half_width)
            if shape.is_near_wheel(self, hub, half_axle, spec.radius, scale(body.axes[2], travel), margin):
                shape.pose_collider(offset=offset)
                self._tester.others.append(shape.cache)

    def foresee(self, expected: float, lowest: float) -> None:
        """Stores the travel predicted for the end of the step, on the ground and with no ground."""
        self._expected, self._lowest, self._start = expected, lowest, self.center
        if self.road:
            moved = self._wedge is not None and self._wedge.load >= self._wedge.max_load
            self._favoured = self.road[moved][1].normal

    def ground(self, below: float) -> Rise | None:
        """The travel at which it would stand on the ground, stops aside."""
        body, mount = self._body, self._mount
        up, rotation = body.axes[2], multiply(body.rotation, mount.turn)
        road = self._tester.road_among_walls(body.point(mount.arm), rotation, up, below)
        return next((rise for rise in road if dot(rise[1].normal, up) > STEEPEST), None)

    def rise_at(self, hub: Vec3, body_rotation: Quat, up: Vec3) -> float:
        """How far up its travel it would have to move to be out of the road, were it at `hub`."""
        road = self._tester.road(hub, multiply(body_rotation, self._mount.turn), up, 0.0, False)
        return road[0][0] if road else 0.0

    def cast(self, dt: float, time_left: float, neighbours: Sequence[BodyShape]) -> list[Overlap]:
        """Sets its travel for the body's new pose, and returns what it still overlaps.

        Scenery stands where it will be in `time_left` seconds, so the cast moves along with what it stood on.
        """
        body, spec, tester, expected = self._body, self._spec, self._tester, self._expected
        up, rotation = body.axes[2], multiply(body.rotation, self._mount.turn)
        hub = ahead = body.point(self._mount.hub(expected))
        carried = ZERO if self.hit is None else self.hit.collider.velocity_at(hub, self.hit.triangle)
        lead = 0.0  # s by which the scenery under it is posed ahead of now. Other bodies are posed for now.
        if self.hit is not None and carried != ZERO and not _is_body(self.hit.collider):
            lead, ahead = time_left, add_scaled(hub, carried, time_left)
        tester.others.clear()
        if neighbours:
            self._look_among(neighbours, hub, sub(ahead, hub), dt)
        below = expected - self._lowest + (abs(body.vz) + spec.radius) * dt + tester.slop

        road = tester.road(ahead, rotation, up, below, self.slow)
        if road is None:
            start = add_scaled(self._start, carried, lead + dt)
            crossed = self._as_of_now(
                tester.walls_crossed(start, ahead, rotation, up), sub(ahead, hub), dt, time_left
            )
            if overlaps := self._overlaps(crossed, expected):
                self._struck += [(0.0, hit) for gap, hit in crossed if gap < 0]
                self._suspension.travel, self.center = expected, hub
                return overlaps
            travel = self._stand_among_walls(ahead, rotation, below)
            walls = tester.walls(
                add_scaled(ahead, up, travel - expected), rotation, [h for _, h in self.road]
            )
            self._walls = self._as_of_now(walls, sub(ahead, hub), dt, time_left)
            overlaps = self._overlaps(self._walls, travel)
        else:
            self.road, self._walls, overlaps = [(expected + rise, hit) for rise, hit in road], [], []
            travel = max(self.road[0][0], self._lowest) if road else self._lowest
        if travel > spec.bump_travel:
            travel = spec.bump_travel
            overlaps += self._overlaps(
                [((travel - at) * dot(h.normal, up), h) for at, h in self.road], travel
            )

        self._suspension.travel, self._suspension.travel_error = travel, travel - expected
        self.center = add_scaled(hub, up, travel - expected)
        if len(self.road) > 1:
            self._keep_footing()
        self.hit = self.road[0][1] if self.road and self.road[0][0] >= travel - tester.slop else None
        return overlaps

    def _as_of_now(self, walls: list[Gap], offset: Vec3, dt: float, time_left: float) -> list[Gap]:
        """Scenery is posed for the end of the step. Correct each wall's gap to this substep's time.

        The wheel was cast from `offset` ahead of where it is.
        """
        corrected = []
        for gap, hit in walls:
            if not _is_body(hit.collider):
                velocity = hit.collider.velocity_at(hit.point, hit.triangle)
                gap += dot(sub(scale(velocity, time_left), offset), hit.normal)
                closing = dot(sub(velocity, self._body.velocity), hit.normal)
                if dot(velocity, hit.normal) < 0 and gap < -max(closing, 0.0) * dt - self._spec.radius / 4:
                    continue  # The wall has yet to pass the wheel, which has met its back.
            corrected.append((gap, hit))
        return corrected

    def _stand_among_walls(self, hub: Vec3, rotation: Quat, below: float) -> float:
        """Sets the road and returns the travel. Steep faces stop the wheel dropping, but never lift it."""
        up, travel, self.road = self._body.axes[2], self._lowest, []
        for rise, hit in self._tester.road_among_walls(hub, rotation, up, below):
            if dot(hit.normal, up) < STEEPEST:
                rise = min(rise, 0.0)
            else:
                self.road.append((self._expected + rise, hit))
            travel = max(travel, self._expected + rise)
        return travel

    def _overlaps(self, gaps: list[Gap], travel: float) -> list[Overlap]:
        overlaps, slop = [], self._tester.slop
        # A guided wheel can be deep under the top of what it has passed into, and comes up by degrees.
        most = GUIDED_RISE * self._spec.radius if self._body.is_guided else inf
        for gap, hit in gaps:
            if gap < -2 * slop:
                bodies, normal = self.against(hit.collider), self._body.to_local(hit.normal)
                if bodies is not self._body or not self._body.passes_through(normal):
                    overlaps.append(
                        Overlap.of(bodies, bodies.row(self._arm(hit, travel), normal), min(-gap - slop, most))
                    )
        return overlaps

    def _keep_footing(self) -> None:
        """When the wheel touches two surfaces, keeps first the one that carried it in the last step."""
        (high, first), (low, second) = self.road[:2]
        nearer = dot(second.normal, self._favoured) > dot(first.normal, self._favoured)
        if nearer and high - low < self._tester.slop:
            self.road[:2] = (high, second), (high, first)

    def contacts(self, dt: float) -> list[ContactConstraint]:
        """What holds it rigidly in this step: walls, and a second surface under it."""
        contacts = []
        if self._walls or self._struck:
            contacts = [self._against_wall(gap, hit, dt) for gap, hit in self._walls + self._struck]
            self._struck = []
        earlier, self._wedge = self._wedge, self._between_surfaces(dt) if len(self.road) > 1 else None
        if self._wedge is not None:
            if earlier is not None and dot(earlier.normal, self._wedge.normal) > SAME_SURFACE:
                self._wedge.warm_start(earlier, self._wedge.max_load, dt)
            contacts.append(self._wedge)
        return contacts

    def _against_wall(self, gap: float, hit: Hit, dt: float) -> ContactConstraint:
        arm, normal = self._arm(hit, self._suspension.travel), self._body.to_local(hit.normal)
        contact = self._constraint(hit, arm, normal, gap, self._wall_friction * hit.friction, dt)
        contact.collider = hit.collider
        return contact

    def _constraint(
        self, hit: Hit, arm: Vec3, normal: Vec3, gap: float, friction: float, dt: float
    ) -> ContactConstraint:
        body, bodies = self._body, self.against(hit.collider)
        surface = body.surface_velocity(hit.collider, hit.triangle, arm, dt) if bodies is body else ZERO
        return ContactConstraint(bodies, arm, normal, gap, friction, surface)

    def _arm(self, hit: Hit, travel: float) -> Vec3:
        """Where a wall's force acts: mid-tread or mid-sidewall, so that a flat touch gives no twist."""
        body, mount = self._body, self._mount
        normal = body.to_local(hit.normal)
        lean = dot(normal, mount.axle)
        arm = add_scaled(mount.hub(travel), mount.axle, -lean * mount.half_width)
        x, y, z = add_scaled(arm, add_scaled(normal, mount.axle, -lean), -self._spec.radius)
        if abs(lean) > SAME_SURFACE:  # A kerb at its side pushes at the true, low point, and can trip it.
            z = min(z, dot(sub(hit.point, body.center), body.axes[2]))
        return (x, y, z)

    def _between_surfaces(self, dt: float) -> ContactConstraint | None:
        """Shares the load between two surfaces, such as road and kerb.

        Moving one newton of the spring's force from the first to the second adds n₂/lift₂ - n₁/lift₁ to
        the force on the body. That is a level push, which can hold until all the load has moved.
        """
        body, (first, one), (second, other) = self._body, *self.road[:2]
        a, b = body.to_local(one.normal), body.to_local(other.normal)
        push = (b[0] / b[2] - a[0] / a[2], b[1] / b[2] - a[1] / a[2], 0.0)
        size, hub = length(push), self._mount.hub(first)
        if size < TINY:
            return None
        wedge = self._constraint(other, hub, scale(push, 1 / size), (first - second) / size, 0.0, dt)
        wedge.max_load = max(self._suspension.spring_force(), 0.0) * size
        return wedge


def _is_body(collider: Collider) -> bool:
    return type(collider.data) is RigidBody
