"""Animates a skeleton from its clips to go with a character's motion, with its feet on the ground."""

from .animate import animate
from .clip import Clip, measure_clip, measure_jump
from .figure import Figure, FigureLeg
from .humanoid import HumanBones, Humanoid
from .limb import Limb
from .mixing import Clips
from .skeleton import JointPoses, Skeleton
from .track import Track

__all__ = [
    "Clip",
    "Clips",
    "Figure",
    "FigureLeg",
    "HumanBones",
    "Humanoid",
    "JointPoses",
    "Limb",
    "Skeleton",
    "Track",
    "animate",
    "measure_clip",
    "measure_jump",
]
