"""What goes with a bake: its optional extras, exports for game engines, and telemetry."""

from .export import export_rig
from .extras import deliver, withdraw
from .shot import Shot
from .telemetry import write_telemetry

__all__ = ["Shot", "deliver", "export_rig", "withdraw", "write_telemetry"]
