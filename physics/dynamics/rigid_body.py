"""The rigid body. Forces are solved in its own frame, where its inertia is diagonal."""

from dataclasses import dataclass
from math import sqrt

from ..collision import Collider
from ..snapshot import Stateful
from ..vectors import (
    ZERO,
    Quat,
    Vec3,
    add_scaled,
    axes,
    cross,
    from_rotation_vector,
    multiply,
    normalized,
    sub,
)
from .tolerances import GUIDED_GROUND


@dataclass(slots=True)
class JacobianRow:
    """One way in which a point of a body can be pushed, in the body's frame. It is never changed."""

    is_constant = True

    x: float  # the direction
    y: float
    z: float
    mx: float  # its moment about the centre of mass
    my: float
    mz: float
    inverse_mass: float  # m/s that an impulse of 1 N s gives the point that way
    reaction: "JacobianRow | None" = None  # the row on the second body of a pair

    @property
    def direction(self) -> Vec3:
        return (self.x, self.y, self.z)


class RigidBody(Stateful):
    """`center` and `rotation` are in world space; velocity and spin, `vx` to `wz`, in its own."""

    def __init__(self, mass: float, gyration: Vec3) -> None:
        self.mass = mass
        self.owner: object = None  # what an impact names it by
        self.is_guided = False  # whether it keeps its line, whatever it runs into
        self.bodies = (self,)  # as a `BodyPair` has
        self.inertia = (mass * gyration[0] ** 2, mass * gyration[1] ** 2, mass * gyration[2] ** 2)
        self._inverse = (1 / mass, 1 / self.inertia[0], 1 / self.inertia[1], 1 / self.inertia[2])
        self.vx = self.vy = self.vz = self.wx = self.wy = self.wz = 0.0
        self.place(ZERO, (1.0, 0.0, 0.0, 0.0))

    def place(self, center: Vec3, rotation: Quat) -> None:
        self.center, self.rotation, self.axes = center, rotation, axes(rotation)

    def to_local(self, vector: Vec3) -> Vec3:
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.axes
        x, y, z = vector
        return (xx * x + xy * y + xz * z, yx * x + yy * y + yz * z, zx * x + zy * y + zz * z)

    def to_world(self, vector: Vec3) -> Vec3:
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.axes
        x, y, z = vector
        return (xx * x + yx * y + zx * z, xy * x + yy * y + zy * z, xz * x + yz * y + zz * z)

    def point(self, arm: Vec3) -> Vec3:
        (x, y, z), (u, v, w) = self.center, self.to_world(arm)
        return (x + u, y + v, z + w)

    @property
    def velocity(self) -> Vec3:
        return self.to_world((self.vx, self.vy, self.vz))

    @velocity.setter
    def velocity(self, velocity: Vec3) -> None:
        self.vx, self.vy, self.vz = self.to_local(velocity)

    @property
    def angular_velocity(self) -> Vec3:
        return self.to_world((self.wx, self.wy, self.wz))

    @angular_velocity.setter
    def angular_velocity(self, spin: Vec3) -> None:
        self.wx, self.wy, self.wz = self.to_local(spin)

    @property
    def motion(self) -> tuple[float, ...]:
        """Its velocity and its spin, in its own frame."""
        return (self.vx, self.vy, self.vz, self.wx, self.wy, self.wz)

    @motion.setter
    def motion(self, motion: tuple[float, ...]) -> None:
        self.vx, self.vy, self.vz, self.wx, self.wy, self.wz = motion

    def passes_through(self, normal: Vec3) -> bool:
        """Whether it ignores scenery with this normal in its own frame. Pushing back would only flip it.

        Ground holds it however it is tilted, and so does what it stands square to, as in a loop.
        """
        return self.is_guided and max(normal[2], self.to_world(normal)[2]) < GUIDED_GROUND

    def velocity_at(self, arm: Vec3) -> Vec3:
        x, y, z = arm
        wx, wy, wz = self.wx, self.wy, self.wz
        return (self.vx + wy * z - wz * y, self.vy + wz * x - wx * z, self.vz + wx * y - wy * x)

    def surface_velocity(self, collider: Collider, triangle: int, arm: Vec3, dt: float) -> Vec3:
        """How scenery moves at `arm` during a step, in the body's frame."""
        spin = collider.angular_velocity
        if spin == ZERO and collider.vertex_velocities is None:
            return ZERO if collider.velocity == ZERO else self.to_local(collider.velocity)
        # The body moves in a straight line each step. The chord keeps it on a turntable's circle.
        swing = sub(collider.velocity_at(self.center), collider.velocity)
        velocity = collider.velocity_at(self.point(arm), triangle)
        return self.to_local(add_scaled(velocity, cross(spin, swing), dt / 2))

    def row(self, arm: Vec3, direction: Vec3) -> JacobianRow:
        px, py, pz = arm
        x, y, z = direction
        mx, my, mz = py * z - pz * y, pz * x - px * z, px * y - py * x
        linear, ix, iy, iz = self._inverse
        inverse_mass = linear + mx * mx * ix + my * my * iy + mz * mz * iz
        return JacobianRow(x, y, z, mx, my, mz, inverse_mass)

    def angular_row(self, axis: Vec3) -> JacobianRow:
        return self.alone(JacobianRow(0.0, 0.0, 0.0, *axis, 0.0), 1.0)

    def alone(self, row: JacobianRow, sign: float) -> JacobianRow:
        """Its own side of a row, which a `sign` of -1 reverses."""
        x, y, z, mx, my, mz = (
            row.x * sign,
            row.y * sign,
            row.z * sign,
            row.mx * sign,
            row.my * sign,
            row.mz * sign,
        )
        row = JacobianRow(x, y, z, mx, my, mz, 0.0)
        return JacobianRow(x, y, z, mx, my, mz, self.coupling(row, row))

    def coupling(self, one: JacobianRow, other: JacobianRow) -> float:
        """The speed along one row that an impulse of 1 N s along the other gives."""
        linear, ix, iy, iz = self._inverse
        along = (one.x * other.x + one.y * other.y + one.z * other.z) * linear
        return along + one.mx * other.mx * ix + one.my * other.my * iy + one.mz * other.mz * iz

    def speed_along(self, row: JacobianRow) -> float:
        along = row.x * self.vx + row.y * self.vy + row.z * self.vz
        return along + row.mx * self.wx + row.my * self.wy + row.mz * self.wz

    def apply_impulse(self, row: JacobianRow, impulse: float) -> None:
        linear, ix, iy, iz = self._inverse
        linear *= impulse
        self.vx += row.x * linear
        self.vy += row.y * linear
        self.vz += row.z * linear
        self.wx += row.mx * ix * impulse
        self.wy += row.my * iy * impulse
        self.wz += row.mz * iz * impulse

    def apply_impulses(
        self, rows: tuple[JacobianRow, JacobianRow, JacobianRow], a: float, b: float, c: float
    ) -> None:
        first, second, third = rows
        linear, ix, iy, iz = self._inverse
        self.vx += (first.x * a + second.x * b + third.x * c) * linear
        self.vy += (first.y * a + second.y * b + third.y * c) * linear
        self.vz += (first.z * a + second.z * b + third.z * c) * linear
        self.wx += (first.mx * a + second.mx * b + third.mx * c) * ix
        self.wy += (first.my * a + second.my * b + third.my * c) * iy
        self.wz += (first.mz * a + second.mz * b + third.mz * c) * iz

    def accelerate(self, change: Vec3) -> None:
        self.vx += change[0]
        self.vy += change[1]
        self.vz += change[2]

    def apply_gyroscopic_torque(self, dt: float) -> None:
        """Euler's equations for a free body, scaled back so that the step adds no energy."""
        (ix, iy, iz), wx, wy, wz = self.inertia, self.wx, self.wy, self.wz
        x = wx + (iy - iz) * wy * wz * dt / ix
        y = wy + (iz - ix) * wz * wx * dt / iy
        z = wz + (ix - iy) * wx * wy * dt / iz
        energy = ix * x * x + iy * y * y + iz * z * z
        if energy:
            keep = sqrt((ix * wx * wx + iy * wy * wy + iz * wz * wz) / energy)
            self.wx, self.wy, self.wz = x * keep, y * keep, z * keep

    def move(self, dt: float, extra: Vec3 = ZERO) -> None:
        """Follows its velocity, with `extra` added, and its spin for `dt`."""
        offset = ((self.vx + extra[0]) * dt, (self.vy + extra[1]) * dt, (self.vz + extra[2]) * dt)
        self.shift(offset, (self.wx * dt, self.wy * dt, self.wz * dt))

    def shift(self, offset: Vec3, turn: Vec3) -> None:
        """Moves and turns by vectors of its own frame. Its velocity stays the same in the world."""
        velocity = self.velocity
        self.place(self.point(offset), normalized(multiply(self.rotation, from_rotation_vector(turn))))
        self.velocity = velocity
