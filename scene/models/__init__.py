"""Generated meshes: vehicle bodies, wheels, a figure and the proving ground. All sizes are in metres."""

from .figure import character_figure
from .proving_ground import proving_ground
from .shells import vehicle_shell
from .wheel import wheel_mesh

__all__ = ["character_figure", "proving_ground", "vehicle_shell", "wheel_mesh"]
