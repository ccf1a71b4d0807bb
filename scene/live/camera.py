"""The view of a live drive: a camera on a boom that scenery shortens."""

from math import exp, inf, radians
from typing import NamedTuple

from ...physics import Sphere, World, vectors
from ...physics.vectors import Quat, Vec3
from ..baking.extras.cameras.aiming import direction, facing, trail

HEIGHT_LAG = 0.1  # s by which the camera trails a change of height
DIP = radians(6)  # by which a camera on a boom aims below its pivot, to lift the body off the readout
RETURN_TIME = 0.4  # s for the boom to grow most of the way back, once scenery lets it


class Viewpoint(NamedTuple):
    """In world space and metres."""

    eye: Vec3
    rotation: Quat  # of a camera, which looks along its -Z
    boom: float  # how far behind the pivot the eye is
    clearance: float  # no scenery is nearer to the eye than this

    @property
    def direction(self) -> Vec3:
        return vectors.rotate(self.rotation, vectors.DOWN)


class SpringArm:
    def __init__(self, world: World, clearance: float, most_lag: float) -> None:
        """`clearance` must be well under the body's half size. `most_lag` limits the lag in height."""
        self._world, self._ball, self._most_lag = world, Sphere(clearance), most_lag
        self.cut()

    def cut(self) -> None:
        """Forget the past, as after a reset."""
        self._height: float | None = None
        self._lag, self._length = 0.0, inf

    def view(
        self, anchor: Vec3, rise: float, look: tuple[float, float], length: float, seconds: float
    ) -> Viewpoint:
        """From `length` behind a pivot that is `rise` above `anchor`, a point well inside the body.

        The body keeps scenery away from the anchor, so a ball swept from there to the pivot and on to the eye
        stays on the body's side of every wall.
        """
        height = anchor[2] + rise
        lag = trail(self._lag, 0.0 if self._height is None else height - self._height, seconds, HEIGHT_LAG)
        self._height, self._lag = height, min(max(lag, -self._most_lag), self._most_lag)
        rise -= self._lag
        way = vectors.UP if rise > 0 else vectors.DOWN
        pivot = vectors.add_scaled(anchor, way, self._free(anchor, way, abs(rise)))

        heading, pitch = look
        backward = vectors.scale(direction(heading, pitch), -1.0)
        free = self._free(pivot, backward, length)
        self._length = free - max(free - self._length, 0.0) * exp(-seconds / RETURN_TIME)
        rotation = facing(heading, pitch - (DIP if length else 0.0)).to_quaternion()[:]
        return Viewpoint(
            vectors.add_scaled(pivot, backward, self._length), rotation, self._length, self._ball.radius
        )

    def _free(self, origin: Vec3, way: Vec3, distance: float) -> float:
        hit = self._world.sweep(self._ball, origin, way, distance) if distance else None
        return hit.distance if hit else distance
