"""Simulates rigs over the frame range, and writes the motion as plain keyframes."""

from .job import Bake, bake, clear_bake
from .motion import Motion

__all__ = ["Bake", "Motion", "bake", "clear_bake"]
