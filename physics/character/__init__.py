"""A kinematic character: a capsule or a stack of spheres that walks, jumps and rides platforms."""

from .character import Character
from .ground import Ground
from .spec import CharacterControls, CharacterSpec

__all__ = ["Character", "CharacterControls", "CharacterSpec", "Ground"]
