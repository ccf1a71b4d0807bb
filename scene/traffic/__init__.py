"""Makes traffic, and changes it as a whole. `simulate` and `bake` move it."""

from .adding import add_traffic
from .editing import add_stop_line, remove_group, remove_traffic, take_out_of_traffic

__all__ = ["add_stop_line", "add_traffic", "remove_group", "remove_traffic", "take_out_of_traffic"]
