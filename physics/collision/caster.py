"""The wheel caster: a true cylinder to sweep, and a mesh of it to show."""

from dataclasses import dataclass, field
from math import inf
from numbers import Integral

import numpy as np

from ..arrays import Floats, Integers
from ..checks import Numbers
from ..vectors import IDENTITY
from .hit import Hit
from .limits import MAX_RESOLUTION
from .shapes.cylinder import Cylinder
from .world import Colliders, World

MIN_RESOLUTION = 8


@dataclass(frozen=True)
class CylinderCaster:
    radius: float
    width: float
    resolution: int = 16  # segments of the mesh; casts do not depend on it
    shape: Cylinder = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", Cylinder(self.radius, self.width))
        if (
            not isinstance(self.resolution, Integral)
            or not MIN_RESOLUTION <= self.resolution <= MAX_RESOLUTION
        ):
            raise ValueError(
                f"resolution must be a whole number from {MIN_RESOLUTION} to {MAX_RESOLUTION}, "
                f"not {self.resolution!r}"
            )

    def mesh(self) -> tuple[Floats, Integers]:
        """The tread, without caps: (2n, 3) vertices and (2n, 3) triangles that face outward."""
        count = self.resolution
        angles = np.repeat(2 * np.pi * np.arange(count) / count, 2)
        sides = np.tile((-self.width / 2, self.width / 2), count)
        vertices = np.column_stack([sides, -self.radius * np.cos(angles), self.radius * np.sin(angles)])
        i = 2 * np.arange(count)
        j = (i + 2) % (2 * count)
        return vertices, np.column_stack([i, i + 1, j, i + 1, j + 1, j]).reshape(-1, 3)

    def cast(
        self,
        world: World,
        origin: Numbers,
        direction: Numbers,
        distance: float = inf,
        rotation: Numbers = IDENTITY,
        *,
        exclude: Colliders = (),
    ) -> Hit | None:
        """Sweeps the solid cylinder, its hub starting at `origin`. Applies no force."""
        return world.sweep(self.shape, origin, direction, distance, rotation, exclude=exclude)
