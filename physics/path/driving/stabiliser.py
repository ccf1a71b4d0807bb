"""Keeps a guided vehicle on its wheels, and on top of the ground."""

from math import atan2, hypot, inf, radians

from ...dynamics.tolerances import GUIDED_GROUND
from ...snapshot import Stateful
from ...vectors import DOWN, UP, ZERO, Vec3, add, add_scaled, cross, dot, length, scale, sub, unit
from ...vehicle import Vehicle
from ..tolerances import TINY
from .vehicle_model import VehicleModel

FEELING_RUN, FEELING_TIME = 0.5, 0.25  # wheelbases, and s for a car, in which it learns the ground's slope
KICK, KICK_SLOPE = 1.0, 0.05  # m/s for a car, and a share of its speed, at which a bump may throw it up
TAKE_OFF = 0.6  # rise over run; a steeper slope would have slowed a real vehicle, so its flight is flattened
TAKE_OFF_TIME = 0.05  # s for a car, in which that is done
LEVEL = 0.97  # cosine; a body that is this square to the ground needs no more checks
EASY_TILT, MAX_TILT = radians(15), radians(45)  # from the ground: with its high side in the air, and at all
STEEPEST = radians(60)  # that it may tilt together with the ground; nose up, it would lose its heading
RIGHTING_TIME = 0.2  # s for a car; it nears a limit of its tilt no faster than would take it there in this
RIGHTING = 20.0  # rad/s² for a car with which it is turned back to the easy tilt
MAX_TUMBLE = 3.0  # rad/s of roll and pitch for a car
BURIED = 3.0  # wheelbases under the ground within which it is brought up
CLIMB = 2.0  # m by which it is brought up for each metre that it travels


class Stabiliser(Stateful):
    """A guide is infinitely strong, so it would drive a body against any slope until that launched it.

    This takes such motion away again after each substep. Like the limit of pitch and roll in Jolt's vehicle,
    it also keeps the body's up within a cone, here about the ground's normal. On a road it does nothing.
    """

    def __init__(self, vehicle: Vehicle, model: VehicleModel) -> None:
        self._vehicle, self._model, self._body = vehicle, model, vehicle.chassis.body
        self._leans = vehicle.chassis.controller.leans
        self._carried = ZERO  # the velocity of what it last stood on, against which its own is taken
        self.ground = self._normal() or UP  # the normal of what it drives on, or will land on
        self._velocity: Vec3 = self._relative()  # at the end of the last substep

    def steady(self, dt: float, loop_up: Vec3 | None) -> None:
        """Call it once the body has moved. In a loop, the line says which way is up."""
        if loop_up:
            self.ground = loop_up
        else:
            self._calm(dt)
        self._velocity = self._relative()
        if dot(self._body.axes[2], self.ground) < LEVEL:
            slope = 0.0 if loop_up else atan2(hypot(*self.ground[:2]), self.ground[2])
            self._right(dt, min(MAX_TILT, max(STEEPEST - slope, EASY_TILT)))

    def _calm(self, dt: float) -> None:
        """Learns the ground's normal, and limits how fast the body leaves the ground and tumbles."""
        body, pace, size = self._body, self._model.froude_scale, self._model.wheelbase
        normal, velocity = self._normal(), self._relative()
        speed = hypot(*velocity)
        share = dt / (FEELING_TIME * pace) + (speed * dt / (FEELING_RUN * size) if normal else 0.0)
        if normal is None or self._vehicle.obstacle:
            self._surface(velocity, dt)
        wanted = normal or self._landing()
        if wanted[2] < GUIDED_GROUND and not all(wheel.hit for wheel in self._vehicle.wheels):
            # So steep a face is a bank only with every wheel on it. Otherwise it would climb any wall.
            wanted = unit((wanted[0], wanted[1], hypot(wanted[0], wanted[1])))
        self.ground = ground = unit(add_scaled(scale(self.ground, max(1 - share, 0.0)), wanted, share))
        most = max(dot(self._velocity, ground), KICK * pace + KICK_SLOPE * speed)
        if (excess := dot(self._relative(), ground) - most) > 0:
            body.accelerate(body.to_local((0.0, 0.0, -excess / max(ground[2], 0.5))))
        steepest = KICK * pace + TAKE_OFF * hypot(velocity[0], velocity[1])
        if normal is None and (excess := self._relative()[2] - steepest) > 0:
            body.accelerate(body.to_local((0.0, 0.0, -excess * min(dt / (TAKE_OFF_TIME * pace), 1.0))))
        if (tumble := hypot(body.wx, body.wy) * pace / MAX_TUMBLE) > 1:
            # The body has already turned at that rate for this substep, and a lasting contact renews it.
            body.shift(ZERO, scale((body.wx, body.wy, 0.0), (1 / tumble - 1) * dt))
            body.wx, body.wy = body.wx / tumble, body.wy / tumble

    def _relative(self) -> Vec3:
        return sub(self._body.velocity, self._carried)

    def _normal(self) -> Vec3 | None:
        """The mean normal under its wheels, if any is on ground. It also notes how that ground moves.

        A wall that it passes through is none. Taken for a slope, it would let the guide drive the body up it.
        """
        body, total = self._body, ZERO
        for wheel in self._vehicle.wheels:
            if (hit := wheel.contact.hit) and not body.passes_through(body.to_local(hit.normal)):
                if total is ZERO:
                    self._carried = hit.collider.velocity_at(body.center, hit.triangle)
                total = add(total, hit.normal)
        return None if total is ZERO else unit(total)

    def _landing(self) -> Vec3:
        hit = self._vehicle.world.raycast(self._body.center, DOWN, inf)
        return (
            hit.face_normal
            if hit and not self._body.passes_through(self._body.to_local(hit.face_normal))
            else UP
        )

    def _right(self, dt: float, limit: float) -> None:
        body, pace, (x, y, z) = self._body, self._model.froude_scale, self._body.to_local(self.ground)
        if self._leans:  # Its rider sees to the roll.
            x, z = 0.0, hypot(x, z) if z > 0 else z
        away = cross((x, y, z), UP)
        tilt, away = atan2(length(away), z), scale(away, 1 / (length(away) + TINY))
        rate = away[0] * body.wx + away[1] * body.wy
        wanted = min(rate, (limit - tilt) / (RIGHTING_TIME * pace))
        highest = max(self._vehicle.wheels, key=lambda wheel: wheel.mount.arm[0] * x + wheel.mount.arm[1] * y)
        if not highest.load:
            easy = (EASY_TILT - tilt) / (RIGHTING_TIME * pace)
            wanted = min(wanted, max(easy, rate - RIGHTING * dt / pace**2))
        body.wx, body.wy = body.wx + away[0] * (wanted - rate), body.wy + away[1] * (wanted - rate)
        if tilt > limit:
            body.shift(ZERO, scale(away, limit - tilt))

    def _surface(self, velocity: Vec3, dt: float) -> None:
        """A cliff lets it through as a wall does. With no floor in there, it has to come up."""
        body, world, size = self._body, self._vehicle.world, self._model.wheelbase
        speed = hypot(velocity[0], velocity[1])
        for ahead in (size / 2 / (speed + TINY), 0.0):
            # A body that is already rising over the edge ahead needs no lift.
            point = add_scaled(body.center, (velocity[0], velocity[1], max(velocity[2], 0.0)), ahead)
            if not world.raycast(point, DOWN, inf) and world.raycast(point, UP, BURIED * size):
                body.shift(body.to_local((0.0, 0.0, CLIMB * max(speed, size) * dt)), ZERO)
                body.accelerate(body.to_local((0.0, 0.0, max(-velocity[2], 0.0))))
                return
