"""The optional extras of a bake: cameras, channels, lamps, tyre squash, marks, smoke and the collider."""

from .cameras.filming import cameras_on, choose_camera, film_cleared
from .extras import deliver, deliver_traces, prepare, withdraw
from .shot import Shot
from .tyres.squash import lowered

__all__ = [
    "Shot",
    "cameras_on",
    "choose_camera",
    "deliver",
    "deliver_traces",
    "film_cleared",
    "lowered",
    "prepare",
    "withdraw",
]
