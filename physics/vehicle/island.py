"""Vehicles that can act on each other, stepped together in shared substeps."""

from collections.abc import Sequence
from math import ceil, dist

from ..dynamics.constraint import Constraint
from ..dynamics.contact import ContactConstraint
from ..dynamics.hull_collider import HullCollider
from ..dynamics.impact import ImpactLog
from ..dynamics.kinematic_body import KinematicBody
from ..dynamics.pair_collider import PairCollider
from ..dynamics.solver import Solvable, solve_velocities
from ..vectors import ZERO
from .chassis import Chassis, correct_positions
from .tolerances import ROUNDING

TYRE_PASSES, CONTACT_PASSES = 12, 30
HEAP_TYRE_PASSES, HEAP_PASSES = 3, 15  # where bodies touch: passes over tyres, and over contacts after each
HEAP_ERROR = 0.02  # of a hull's reach; the motion that a heap's solver may leave uncorrected in a substep
HULL_LOOKS = 3  # times in a substep that the hulls' contacts are looked for anew


class Island:
    """It is made anew for each step. A substep solves velocities, moves the bodies, then frees overlaps."""

    def __init__(
        self,
        members: Sequence[Chassis],
        constraints: Sequence[Constraint] = (),
        pairs: Sequence[PairCollider] = (),
        log: ImpactLog | None = None,
    ) -> None:
        self._members, self._constraints, self._pairs, self._log = members, constraints, pairs, log
        owners = {body.owner: None for pair in pairs for body in pair.pair.bodies}
        self._kinematic = [owner for owner in owners if isinstance(owner, KinematicBody)]
        self._wheels = [wheel for member in members for wheel in member.wheels]
        self._tolerance = sum([member.tolerance for member in members])

    def advance(self, dt: float) -> None:
        """Raises `OverflowError` if the state stops being finite."""
        time_left = dt
        while True:
            rate = max([member.substep_rate() for member in self._members])
            if time_left <= 0:
                return
            part = time_left / max(ceil(time_left * rate - ROUNDING), 1)
            time_left -= part
            self._substep(part, time_left)

    def _substep(self, dt: float, time_left: float) -> None:
        """Scenery stands where it will be `time_left` seconds after this substep."""
        members, constraints = self._members, self._constraints
        for body in self._kinematic:
            body.seek(time_left + dt)
        for member in members:
            member.prepare(dt)
        for constraint in constraints:
            constraint.prepare(dt, time_left)
        for member in members:
            member.apply_forces(dt)

        contacts: list[ContactConstraint] = []
        for wheel in self._wheels:
            wheel.warm_start(dt)
            contacts += wheel.contact.contacts(dt)
        for constraint in constraints:
            constraint.warm_start(dt)
        # Bodies that touch will be solved again anyway. One pass is enough to predict their contacts.
        pressed = bool(self._pairs) and any(pair.was_pressed for pair in self._pairs)
        self._solve(contacts, dt, 1 if pressed else None)
        hull_contacts = self._collide_hulls(contacts, dt, time_left)
        if pressed and not hull_contacts:
            self._solve(contacts, dt)

        if hull_contacts and sum(each.yield_to_crushers(contacts + hull_contacts, dt) for each in members):
            self._solve(contacts + hull_contacts, dt)
            hull_contacts = [contact for contact in hull_contacts if contact.max_load]

        contacts += hull_contacts
        if self._log is not None:
            for contact in contacts:
                contact.report(self._log, dt)
        overlaps = [contact.overlap_after(dt) for contact in hull_contacts]
        self._integrate(contacts, dt)
        for body in self._kinematic:
            body.seek(time_left)
        correct_positions(members, constraints, dt, time_left, overlaps)
        for wheel in self._wheels:
            wheel.catch_up(dt)

    def _solve(self, contacts: list[ContactConstraint], dt: float, passes: int | None = None) -> None:
        """Solves velocities from the last substep's forces, so one pass is enough for a car at speed."""
        rigid: list[Solvable] = [*contacts, *self._constraints]
        passes = passes or (CONTACT_PASSES if contacts else TYRE_PASSES)
        if passes == 1 or not contacts or not any(len(contact.body.bodies) > 1 for contact in contacts):
            solve_velocities([*self._wheels, *rigid], dt, passes, self._tolerance)
            return
        # In a heap, an impact has to travel from body to body. Tyres are weak beside that, and can lag.
        for _ in range(HEAP_TYRE_PASSES):
            if solve_velocities([*self._wheels, *rigid], dt, 1, self._tolerance):
                break
            solve_velocities(rigid, dt, HEAP_PASSES, self._heap_tolerance(dt))

    def _heap_tolerance(self, dt: float) -> float:
        """The force that moves the lightest body by a small part of its reach within the substep."""
        return min(HEAP_ERROR * each.hull.reach * each.body.mass for each in self._members) / dt**2

    def _collide_hulls(
        self, contacts: list[ContactConstraint], dt: float, time_left: float
    ) -> list[ContactConstraint]:
        """Finds the hulls' contacts and solves with them. It repeats, since an impact causes further ones."""
        colliders: list[PairCollider | HullCollider] = [
            *self._pairs,
            *[member.hull for member in self._members],
        ]
        hulls: list[PairCollider | HullCollider] = []
        hull_contacts: list[ContactConstraint] = []
        for look in range(HULL_LOOKS + len(self._pairs)):
            hulls += [hull for hull in colliders if hull not in hulls and not hull.is_clear(dt, time_left)]
            if not hulls:
                break
            by_hull = [(hull, hull.contacts(dt, time_left)) for hull in colliders if hull in hulls]
            before = [(member.body.velocity, member.body.angular_velocity) for member in self._members]
            if not look:
                for hull, own in by_hull:
                    hull.warm_start(own, dt)
            found = [contact for _, own in by_hull for contact in own]
            if not found or (look and all(each.depth_after(dt) < each.reach / 2 for each in found)):
                break
            hull_contacts = sorted(hull_contacts + found, key=_firmness)
            self._solve(contacts + hull_contacts, dt)
            if all(
                (
                    dist(velocity, each.body.velocity)
                    + dist(spin, each.body.angular_velocity) * each.hull.radius
                )
                * dt
                < each.hull.reach / 2
                for each, (velocity, spin) in zip(self._members, before, strict=True)
            ):
                break
        return hull_contacts

    def _integrate(self, contacts: list[ContactConstraint], dt: float) -> None:
        held = {body for contact in contacts for body in contact.body.bodies}
        for member in self._members:
            for wheel in member.wheels:
                wheel.finish(dt)
                if wheel.load > 0:
                    held.add(member.body)
        for constraint in self._constraints:
            if not held.isdisjoint(constraint.bodies):
                held.update(constraint.bodies)
        for member in self._members:
            member.integrate(dt, member.body in held)


def _firmness(contact: ContactConstraint) -> int:
    """What is solved last wins in a squeeze: still scenery over movers, and those over other bodies."""
    collider = contact.collider
    return 0 if collider is None else 2 if collider.velocity == collider.angular_velocity == ZERO else 1
