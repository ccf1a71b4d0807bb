"""Generated meshes: vehicle bodies, wheels, a figure and the proving ground. All sizes are in metres."""

from .course import proving_ground
from .figure import character_figure
from .shells import vehicle_shell
from .wheel import wheel_mesh

__all__ = ["character_figure", "proving_ground", "vehicle_shell", "wheel_mesh"]
