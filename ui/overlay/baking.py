"""Keeps the state of the bakes and Auto Bake, and says in the viewport what the latter is doing."""

from bpy.types import Context

from ...scene.baking.automatic import AutoBake
from ...scene.status.monitor import Monitor
from ...scene.versioning import migrate
from . import redraw, shows_extras
from .queries import watch
from .sketch import Sketch

monitor = Monitor(on_change=redraw, watch=watch, prepare=migrate)
auto_bake = AutoBake(monitor, on_change=redraw)


def paint(context: Context) -> Sketch | None:
    share, sketch = auto_bake.share(context.scene), Sketch()
    if share is not None:
        sketch.caption(f"Auto Bake {share:.0%}", "text")
    elif auto_bake.message(context.scene):
        sketch.caption("Waiting for Bake", "contact")
    return sketch if sketch.captions and shows_extras(context) else None


def register() -> None:
    auto_bake.start()  # First, so that a save ends its bake before the monitor lists those that are good.
    monitor.listener.start()


def unregister() -> None:
    auto_bake.stop()
    monitor.listener.stop()
