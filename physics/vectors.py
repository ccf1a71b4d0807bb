"""Vectors and quaternions as tuples of floats: `mathutils` is float32, and numpy is slow on three numbers."""

from math import atan2, cos, hypot, sin

Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # (w, x, y, z)

ZERO: Vec3 = (0.0, 0.0, 0.0)
UP: Vec3 = (0.0, 0.0, 1.0)
DOWN: Vec3 = (0.0, 0.0, -1.0)
IDENTITY: Quat = (1.0, 0.0, 0.0, 0.0)


def add(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec3, factor: float) -> Vec3:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def add_scaled(a: Vec3, b: Vec3, factor: float) -> Vec3:
    return (a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor)


def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec3, b: Vec3) -> Vec3:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vec3) -> float:
    return hypot(*a)


def unit(a: Vec3) -> Vec3:
    """The direction of a vector that is not zero."""
    size = hypot(*a)
    return (a[0] / size, a[1] / size, a[2] / size)


def lerp(a: Vec3, b: Vec3, share: float) -> Vec3:
    return (a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share)


def within(value: float, limit: float) -> float:
    """A number held to ±`limit`."""
    return limit if value > limit else -limit if value < -limit else value


def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b` followed by `a`."""
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(q: Quat) -> Quat:
    return (q[0], -q[1], -q[2], -q[3])


def normalized(q: Quat) -> Quat:
    size = hypot(*q)
    return (q[0] / size, q[1] / size, q[2] / size, q[3] / size)


def rotate(q: Quat, v: Vec3) -> Vec3:
    w, x, y, z = q
    vx, vy, vz = v
    tx, ty, tz = 2.0 * (y * vz - z * vy), 2.0 * (z * vx - x * vz), 2.0 * (x * vy - y * vx)
    return (vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx)


def axes(q: Quat) -> tuple[Vec3, Vec3, Vec3]:
    """Where a rotation takes X, Y and Z."""
    w, x, y, z = q
    return (
        (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)),
        (2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)),
        (2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)),
    )


def from_rotation_vector(v: Vec3) -> Quat:
    """A turn about `v` by its length in radians."""
    angle = hypot(*v)
    factor = sin(angle / 2) / angle if angle else 0.5
    return (cos(angle / 2), v[0] * factor, v[1] * factor, v[2] * factor)


def to_rotation_vector(q: Quat) -> Vec3:
    """The axis times the angle, the short way round."""
    sine = hypot(q[1], q[2], q[3])
    if not sine:
        return ZERO
    factor = 2.0 * atan2(sine, abs(q[0])) / sine
    return scale((q[1], q[2], q[3]), factor if q[0] >= 0 else -factor)


def slerp(a: Quat, b: Quat, share: float) -> Quat:
    """Turns evenly from `a` to `b` the short way round, keeping the sign of `a`."""
    return multiply(from_rotation_vector(scale(to_rotation_vector(multiply(b, inverse(a))), share)), a)
