"""Finds where finished poses are inside the scenery or each other. It knows nothing of what moved them."""

from .bodies import body_overlaps
from .scenery import MoverLog, SceneryOverlap, scenery_overlaps
from .tracks import BodyTrack

__all__ = ["BodyTrack", "MoverLog", "SceneryOverlap", "body_overlaps", "scenery_overlaps"]
