"""A character's settings and controls."""

from dataclasses import dataclass
from math import hypot, inf, pi, radians
from numbers import Integral

from .. import checks
from .tolerances import MAX_SPEED, MAX_SPHERES, MIN_RADIUS

CROUCH_SHARE = 0.6  # of the standing height
USUAL_DROP = 3.0  # A map leads off ledges of up to this many heights, unless there is a `max_drop`.
BRISK = 50.0  # m/s². Air control is a share of this where the acceleration is instant.
MAX_AIR_JUMPS = 10


@dataclass(frozen=True)
class CharacterSpec:
    """The size of a character and what it can climb."""

    radius: float = 0.3  # m
    height: float = 1.8  # m, from the feet to the top of the head
    slope_limit: float = radians(45)  # rad, the steepest ground it stands on
    step_height: float = 0.35  # m, the most it steps up or down
    jump_speed: float = 5.0  # m/s
    spheres: int = 0  # a stack of this many spheres; 0 for a capsule
    crouch_height: float | None = None  # m; None follows `height`
    acceleration: float = inf  # m/s², with which it takes up the velocity that it is asked for
    air_control: float = 1.0  # the share of that which it has in the air
    air_jumps: int = 0  # further jumps before it lands
    coyote_time: float = 0.0  # s for which it can still jump after walking off an edge
    max_drop: float | None = None  # m, the deepest ledge that it walks off; None for any

    def __post_init__(self) -> None:
        checks.number("radius", self.radius, MIN_RADIUS)
        if checks.number("height", self.height) < 2 * self.radius:
            raise ValueError(
                f"height must be at least twice the radius ({2 * self.radius:g}), not {self.height:g}"
            )
        checks.number("slope_limit", self.slope_limit, 0, pi / 2)
        checks.number("step_height", self.step_height, 0)
        checks.number("jump_speed", self.jump_speed, 0, MAX_SPEED)
        if not isinstance(self.spheres, Integral) or not 0 <= self.spheres <= MAX_SPHERES:
            raise ValueError(f"spheres must be a whole number from 0 to {MAX_SPHERES}, not {self.spheres!r}")
        if self.crouch_height is not None:
            checks.number("crouch_height", self.crouch_height, 2 * self.radius, self.height)
        if self.acceleration != inf:
            checks.positive("acceleration", self.acceleration)
        checks.number("air_control", self.air_control, 0, 1)
        if not isinstance(self.air_jumps, Integral) or not 0 <= self.air_jumps <= MAX_AIR_JUMPS:
            raise ValueError(
                f"air_jumps must be a whole number from 0 to {MAX_AIR_JUMPS}, not {self.air_jumps!r}"
            )
        checks.number("coyote_time", self.coyote_time, 0)
        if self.max_drop not in (None, inf):
            checks.number("max_drop", self.max_drop, 0)

    @property
    def air_acceleration(self) -> float:
        is_limited = self.air_control < 1 and self.acceleration == inf
        return self.air_control * (BRISK if is_limited else self.acceleration)

    @property
    def deepest_drop(self) -> float:
        """The deepest ledge that a map leads off. A step is never a drop."""
        drop = USUAL_DROP * self.height if self.max_drop is None else min(self.max_drop, 100 * self.height)
        return max(drop, self.step_height)

    @property
    def crouched_height(self) -> float:
        """`crouch_height`, or without one a share of `height`."""
        return self.crouch_height or max(CROUCH_SHARE * self.height, 2 * self.radius)


@dataclass(frozen=True, slots=True)
class CharacterControls:
    """The arguments of `Character.step`, for a step of a `Simulation`."""

    move: tuple[float, float] = (0.0, 0.0)  # m/s; the wanted velocity along the world's X and Y
    jump: bool = False
    crouch: bool = False

    def __post_init__(self) -> None:
        x, y = checks.numbers("move", self.move, 2)
        checks.number("the speed of move", hypot(x, y), 0, MAX_SPEED)
        object.__setattr__(self, "move", (x, y))
