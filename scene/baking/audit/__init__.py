"""Checks the finished motion of every bake, and tells of each event once."""

from .audit import Audit
from .events import one_for_each_event

__all__ = ["Audit", "one_for_each_event"]
