"""The optional extras of a bake: cameras, channels, lamps, tyre squash, marks, smoke and the collider."""

from .extras import choose_camera, deliver, deliver_traces, prepare, withdraw
from .shot import Shot
from .tyres.squash import lowered

__all__ = ["Shot", "choose_camera", "deliver", "deliver_traces", "lowered", "prepare", "withdraw"]
