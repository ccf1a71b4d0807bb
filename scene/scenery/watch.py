"""Keeps a reading of the scenery up to date while the user works, for the overlay to query at every redraw.

Moving a caster, a probe or a rig costs no new reading. A heavy scene is read again only once it has been left
alone for a moment. Simulations never use this: they read the scene afresh.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from time import perf_counter

import bpy
from bpy.app import handlers
from bpy.types import Context, Depsgraph, Material, Object, Scene, ViewLayer

from ...physics.collision import World
from ..blender.background import Listener, Timer
from ..blender.evaluation import is_own_update
from ..errors import SceneError
from . import surfaces
from .parts import SceneryPart
from .reading import Scenery
from .rules import Rules, is_ours, may_have_faces
from .sources import Reference

QUICK = 0.04  # s. A scene that is read faster than this is read again at every change.
PATIENCE = 0.4  # s. A slower scene is read again once it has not changed for this long.

LayerKey = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Reading:
    world: World = field(default_factory=World)
    problems: tuple[str, ...] = ()
    parts: tuple[SceneryPart, ...] = ()
    movers: tuple[Reference, ...] = ()
    outline: object = None  # see `_outline`
    cost: float = 0.0  # s

    @property
    def animated(self) -> bool:
        return bool(self.movers)

    @cached_property
    def colliders(self) -> int:
        return len(self.world.colliders)


class Watch:
    def __init__(self, on_read: Callable[[], None]) -> None:
        self._on_read = on_read
        self._readings: dict[LayerKey, Reading] = {}  # each window may show another scene or view layer
        self._fresh: set[LayerKey] = set()
        self._doubtful: set[LayerKey] = set()  # something changed that may or may not matter
        self._wanted: set[LayerKey] = set()
        self._changed_at = 0.0
        self._probes: list[Reference] | None = None
        self._busy = False
        self._timer = Timer(self._read_when_due)
        self._listener = Listener(
            (handlers.depsgraph_update_post, self._updated),
            (handlers.frame_change_post, self._frame_changed),
            (handlers.undo_post, self._invalidate),
            (handlers.redo_post, self._invalidate),
            (handlers.load_post, self._clear),
        )

    def start(self) -> None:
        self._listener.start()

    def stop(self) -> None:
        self._listener.stop()
        self._timer.stop()
        self._clear()
        surfaces.forget()

    def reading(self, context: Context) -> Reading:
        """The latest reading. If it is stale, a new one follows from a timer, as drawing may not write."""
        key = key_of(context.view_layer)
        if self.is_stale(context.view_layer):
            self._wanted.add(key)
            self._timer.start()
        return self._readings.get(key) or Reading()

    def current(self, layer: ViewLayer) -> Reading:
        """A reading that is up to date. It may not be called while drawing."""
        return self.read(layer) if self.is_stale(layer) else self._readings[key_of(layer)]

    def is_stale(self, layer: ViewLayer) -> bool:
        key = key_of(layer)
        if key in self._doubtful and key in self._fresh and _outline(layer) != self._readings[key].outline:
            self._invalidate()
        self._doubtful.discard(key)
        return key not in self._fresh

    def read(self, layer: ViewLayer) -> Reading:
        layer.update()
        began, self._busy = perf_counter(), True
        try:
            scenery = Scenery(layer.id_data, layer.depsgraph)
            problems = tuple(note.text for note in scenery.warnings)
            found = (scenery.world, problems, scenery.parts, scenery.movers)
            layer.update()  # Otherwise removing the temporary stand-ins would count as a change later.
        except SceneError as error:
            found = (World(), (str(error),), (), ())
        finally:
            self._busy = False
        reading = Reading(*found, _outline(layer), perf_counter() - began)
        self._readings = {key: self._readings[key] for key in self._fresh} | {key_of(layer): reading}
        self._fresh.add(key_of(layer))
        self._on_read()
        return reading

    def visible_probes(self) -> list[Object]:
        """Finds the probes from a cached list, so that a redraw need not go through all objects."""
        if self._probes is None:
            self._probes = [Reference.to(obj) for obj in bpy.data.objects if obj.wheelcaster.role == "PROBE"]
        return [obj for probe in self._probes if (obj := probe.find(bpy.data.objects)) and obj.visible_get()]

    def _read_when_due(self) -> float | None:
        wait = self._changed_at + PATIENCE - perf_counter()
        if wait > 0 and any(reading.cost > QUICK for reading in self._readings.values()):
            return wait
        wanted, self._wanted = self._wanted, set()
        for window in bpy.context.window_manager.windows:
            if key_of(window.view_layer) in wanted - self._fresh:
                self.read(window.view_layer)
        return None

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        if self._busy or is_own_update():
            return
        only_dragged = False
        for update in depsgraph.updates:
            block = update.id.original
            if isinstance(block, Material):
                self._invalidate()
            elif isinstance(block, Object) and (update.is_updated_transform or update.is_updated_geometry):
                if is_ours(block):
                    only_dragged = True
                elif may_have_faces(block):
                    self._invalidate()
                    return
        if not only_dragged or depsgraph.id_type_updated("COLLECTION") or depsgraph.id_type_updated("SCENE"):
            self._doubtful, self._probes = set(self._fresh), None

    def _frame_changed(self, scene: Scene, *_: object) -> None:
        """A scratch scene's frame is no concern of ours, nor one that background work visits and leaves."""
        moves = any(each.animated and key[0] == scene.session_uid for key, each in self._readings.items())
        if moves and not is_own_update():
            self._invalidate()

    def _invalidate(self, *_: object) -> None:
        self._fresh, self._changed_at, self._probes = set(), perf_counter(), None

    def _clear(self, *_: object) -> None:
        self._readings = {}
        self._invalidate()


def key_of(layer: ViewLayer) -> LayerKey:
    return layer.id_data.session_uid, layer.name


def _outline(layer: ViewLayer) -> object:
    """Sums up which objects are scenery. Blender sends no update for one that is deleted or hidden."""
    scene, rules = layer.id_data, Rules(layer.id_data, layer)
    render = scene.render
    return (
        scene.unit_settings.scale_length,
        render.use_simplify and (render.simplify_subdivision_render, render.simplify_child_particles_render),
        {obj.session_uid for obj in rules.members},
        {obj.session_uid for obj in rules.left_out},
    )
