"""Dimension lines at the active rig's least clearances."""

from bpy.types import Context

from ...physics import vectors
from ...scene.baking.extras.fit.clearances import stored
from ...scene.blender.units import metres_text
from ...scene.rig.rigs import find_start
from . import shows_extras
from .sketch import Sketch


def paint(context: Context) -> Sketch | None:
    start = find_start(context.object)
    if not (start and start.wheelcaster.delivery.measured and shows_extras(context)):
        return None
    sketch = Sketch()
    for kind, gap in stored(start).items():
        if gap:
            one, other = map(tuple, gap["ends"])
            middle = vectors.lerp(one, other, 0.5)
            for end in (one, other):
                sketch.arrow(middle, vectors.sub(end, middle), "contact")
                sketch.point(end, "contact", 4.0)
            sketch.label(
                middle, f"{kind.title()} {metres_text(gap['distance'])}, frame {gap['frame']}", "text"
            )
    return sketch
