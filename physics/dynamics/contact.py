"""A rigid contact with Coulomb friction, between a body and the scenery or between two bodies."""

from math import dist, hypot, inf

from ..collision import Collider
from ..snapshot import Stateful
from ..vectors import ZERO, Vec3, add_scaled, cross, dot, scale, unit
from .body_pair import Bodies, BodyPair
from .impact import Impact, ImpactLog
from .solver import Overlap
from .tolerances import PASSING_LOAD, SAME_SURFACE


class ContactConstraint(Stateful):
    """Lets the bodies close `gap` in this substep and no more. Vectors are in the first body's frame."""

    def __init__(
        self, body: Bodies, arm: Vec3, normal: Vec3, gap: float, friction: float, surface: Vec3 = ZERO
    ) -> None:
        """`surface` is the velocity of the scenery that is touched."""
        self.body, self.arm, self.normal, self.gap, self.friction = body, arm, normal, gap, friction
        first = unit(cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0)))
        self._tangents = first, second = first, cross(normal, first)
        self.rows = (body.row(arm, normal), body.row(arm, first), body.row(arm, second))
        self._surface = (dot(surface, normal), dot(surface, first), dot(surface, second))
        self._approach = self._surface[0] - body.speed_along(self.rows[0])  # m/s, before it acts
        self._passes = not isinstance(body, BodyPair) and body.passes_through(normal)
        if not isinstance(body, BodyPair) and body.is_guided:
            self.friction = 0.0  # Against a guide that never yields, friction would only vault the body.
        self.max_load = PASSING_LOAD if self._passes else inf  # N that it can carry
        self.load = self._along = self._across = 0.0  # N
        self.collider: Collider | None = None  # the scenery that it is with, if it counts as an impact
        self.reach = 0.0  # m within which its points count as touching
        # Metres of overlap that are left alone, and that one substep corrects at most.
        self.slop = self.max_correction = 0.0

    @property
    def friction_force(self) -> Vec3:
        first, second = self._tangents
        return add_scaled(scale(first, self._along), second, self._across)

    def warm_start(self, earlier: "ContactConstraint", max_load: float, dt: float) -> None:
        """Starts from the force that the same contact had a substep ago, up to `max_load` newtons."""
        share = max_load / earlier.load if earlier.load > max_load else 1.0
        drag = earlier.friction_force
        self.load = earlier.load * share
        self._along, self._across = (dot(drag, tangent) * share for tangent in self._tangents)
        self.body.apply_impulses(self.rows, self.load * dt, self._along * dt, self._across * dt)

    def solve(self, dt: float) -> float:
        """Corrects its force for the present velocities, and returns by how many newtons."""
        body, (normal, first, second) = self.body, self.rows
        rising, sliding_along, sliding_across = self._surface
        closing = rising - body.speed_along(normal) - max(self.gap, 0.0) / dt
        load = min(max(self.load + closing / (normal.inverse_mass * dt), 0.0), self.max_load)
        if not load and not self.load:
            return 0.0
        body.apply_impulse(normal, (load - self.load) * dt)

        # One compliance for both tangents makes sliding friction oppose the motion exactly.
        compliance = (first.inverse_mass + second.inverse_mass) * dt
        along = self._along + (sliding_along - body.speed_along(first)) / compliance
        across = self._across + (sliding_across - body.speed_along(second)) / compliance
        size, limit = hypot(along, across), self.friction * load
        if size > limit:
            along, across = along * limit / size, across * limit / size
        body.apply_impulse(first, (along - self._along) * dt)
        body.apply_impulse(second, (across - self._across) * dt)

        change = abs(load - self.load) + abs(along - self._along) + abs(across - self._across)
        self.load, self._along, self._across = load, along, across
        return change

    def depth_after(self, dt: float) -> float:
        """How far it will overlap when the bodies have moved for `dt`."""
        if self._passes:
            return -inf
        return (self._surface[0] - self.body.speed_along(self.rows[0])) * dt - self.gap

    def overlap_after(self, dt: float) -> Overlap:
        return Overlap.of(self.body, self.rows[0], min(self.depth_after(dt) - self.slop, self.max_correction))

    def report(self, log: ImpactLog, dt: float) -> None:
        """Logs the impulse that it gave in this substep."""
        other = self.body.second.owner if isinstance(self.body, BodyPair) else self.collider
        if self.load and other is not None:
            body = self.body.bodies[0]
            point, normal = body.point(self.arm), body.to_world(self.normal)
            log.add(Impact(body.owner, other, point, normal, self.load * dt, max(self._approach, 0.0)))


def warm_start_from(
    earlier: list[ContactConstraint], contacts: list[ContactConstraint], max_load: float, dt: float
) -> None:
    """Starts each contact from the force of the one that was in its place a substep ago."""
    earlier = [contact for contact in earlier if contact.load]
    for contact in contacts:
        for old in earlier:
            if dist(old.arm, contact.arm) < contact.reach and dot(old.normal, contact.normal) > SAME_SURFACE:
                contact.warm_start(old, max_load, dt)
                earlier.remove(old)
                break
