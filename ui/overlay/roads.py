"""Shows the lanes, directions and turns of all roads, and who gives way, while a road is being worked on."""

from math import cos, sin
from textwrap import fill

import bpy
import numpy as np
from bpy.app import handlers
from bpy.types import Context, Depsgraph, Object, Scene, ViewLayer

from ...physics import vectors
from ...physics.traffic import Network
from ...physics.traffic.network import Approach
from ...scene.blender.background import Listener, Timer
from ...scene.blender.evaluation import is_own_update, update_quietly
from ...scene.errors import SceneError
from ...scene.rig.traffic import STREET_ROLES, furniture_in, is_road, roads_in
from ...scene.simulate.traffic.furniture import place_of
from ...scene.simulate.traffic.roads import Roads
from . import redraw, shows_extras
from .sketch import Sketch

ARROW_SPACING, ARROW_SIZE = 5.0, 0.25  # lane widths
CAPTION_WIDTH = 60  # characters


def sketch_roads(layer: ViewLayer) -> Sketch:
    """It may not be called while drawing, since reading a curve writes to the file's data."""
    scene = layer.id_data
    sketch = Sketch(scene.unit_settings.scale_length)
    try:
        network = Roads(scene, roads_in(scene), layer.depsgraph).plan()
    except SceneError as error:
        for line in fill(str(error), CAPTION_WIDTH).splitlines():
            sketch.caption(line, "warning")
        return sketch
    _lanes(sketch, network)
    signalled = {network.nearest_junction(place_of(obj, scene)) for obj in furniture_in(scene, "SIGNALS")}
    for index, junction in enumerate(network.junctions):
        for approach in junction.approaches:
            if index in signalled:
                sketch.line(*approach.line, "text", 5.0)
            elif approach.gives_way:
                _give_way(sketch, approach, network.roads[approach.road].lane_width)
    return sketch


def _lanes(sketch: Sketch, network: Network) -> None:
    for edge in network.edges:
        points, width = list(map(tuple, edge.points.tolist())), network.roads[edge.owners[0]].lane_width
        sketch.polyline(points, "contact" if edge.is_turn else "shape", 1.5 if edge.is_turn else 2.5)
        if not edge.is_turn:
            sides = np.diff(edge.points, axis=0)
            count = max(round(np.linalg.norm(sides, axis=1).sum() / (ARROW_SPACING * width)), 1)
            for at in ((np.arange(count) + 0.5) * len(sides) / count).astype(int):
                x, y, z = vectors.scale(vectors.unit(sides[at].tolist()), -ARROW_SIZE * width)
                barbs = [vectors.add(points[at], (x + side * y, y - side * x, z)) for side in (-0.7, 0.7)]
                sketch.polyline([barbs[0], points[at], barbs[1]], "shape", 2.5)


def _give_way(sketch: Sketch, approach: Approach, width: float) -> None:
    """The triangle that is painted on roads, pointing at the driver."""
    left, right = approach.line
    middle = vectors.scale(vectors.add(left, right), 0.5)
    tip = vectors.add_scaled(middle, (cos(approach.heading), sin(approach.heading), 0.0), -width)
    sketch.polyline([left, right, tip, left], "warning", 3.0)


class _RoadWatch:
    """Keeps each scene's sketch, and makes it anew from a timer once a road has changed."""

    def __init__(self) -> None:
        self.sketches: dict[int, Sketch] = {}  # by the scene's `session_uid`
        self._fresh: dict[int, object] = {}  # the `_outline` that each was made for
        self._busy, self.timer = False, Timer(self._read)
        self.listener = Listener(
            (handlers.depsgraph_update_post, self._updated),
            *(
                (event, self._forget)
                for event in (handlers.undo_post, handlers.redo_post, handlers.load_post)
            ),
        )

    def sketch(self, scene: Scene) -> Sketch | None:
        if self._fresh.get(scene.session_uid) != _outline(scene):
            self.timer.start()
        return self.sketches.get(scene.session_uid)

    def _read(self) -> None:
        self._busy, layers = True, {window.view_layer for window in bpy.context.window_manager.windows}
        try:
            self.sketches = {layer.id_data.session_uid: sketch_roads(layer) for layer in layers}
            self._fresh = {layer.id_data.session_uid: _outline(layer.id_data) for layer in layers}
            for layer in layers:
                update_quietly(layer)
        finally:
            self._busy = False
        redraw()

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        if self._fresh and not (self._busy or is_own_update()):
            blocks = (update.id.original for update in depsgraph.updates)
            if any(isinstance(block, Object) and _is_of_street(block) for block in blocks):
                self._forget()

    def _forget(self, *_: object) -> None:
        self._fresh = {}


def _is_of_street(obj: Object | None) -> bool:
    return obj is not None and (is_road(obj) or obj.wheelcaster.role in STREET_ROLES)


def _outline(scene: Scene) -> object:
    """That for which Blender sends no update of an object."""
    objects = [obj.session_uid for obj in scene.objects if _is_of_street(obj)]
    return objects, scene.wheelcaster.driving_side, scene.unit_settings.scale_length


_watch = _RoadWatch()


def paint(context: Context) -> Sketch | None:
    is_wanted = shows_extras(context) and any(map(_is_of_street, context.selected_objects))
    return _watch.sketch(context.scene) if is_wanted else None


def register() -> None:
    _watch.listener.start()


def unregister() -> None:
    _watch.listener.stop()
    _watch.timer.stop()
