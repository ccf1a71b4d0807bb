"""A skeleton with legs to stand on."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .limb import Limb
from .skeleton import PosedSkeleton, Skeleton, SkinPoints


@dataclass(frozen=True)
class FigureLeg:
    foot: int  # The head of this joint is the ankle.
    sole: SkinPoints  # These are the outermost points of the foot.
    limb: Limb | None = None  # A leg that cannot be bent has none.

    def sole_points(self, posed: PosedSkeleton) -> Floats:
        """Gives (T, N, 3)."""
        return posed.skinned(self.sole)


@dataclass(frozen=True)
class Figure:
    """It stands in the body's frame, in metres."""

    skeleton: Skeleton
    legs: tuple[FigureLeg, ...]  # They are two or four, or none if its feet are not known.
    trunk: int  # This joint marks its middle, if it has no thighs.
    leg_length: float  # m. Every distance of its gait is in proportion to this.
    hip_height: float  # m, as it stands
    head: SkinPoints  # These are the outermost points of its top.

    @property
    def limbs(self) -> list[Limb]:
        return [leg.limb for leg in self.legs if leg.limb]

    @property
    def can_plant(self) -> bool:
        return 0 < len(self.legs) == len(self.limbs)

    def hips(self, posed: PosedSkeleton) -> Floats:
        """Gives the middle of the tops of all its legs."""
        joints = [limb.upper for limb in self.limbs] or [self.trunk]
        return np.mean([posed.heads(joint) for joint in joints], axis=0)
