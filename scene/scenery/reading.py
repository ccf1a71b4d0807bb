"""A scene as a `World`, at one frame or through time."""

import warnings
from collections import Counter
from itertools import compress, filterfalse
from math import floor

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ... import register
from ...physics import checks
from ...physics.collision import World
from ..blender.bulk import read
from ..blender.clock import STEP, set_frame
from ..blender.evaluation import evaluated, layer_of
from ..blender.time_map import TimeMap
from ..notes import Note
from . import surfaces
from .changes import changing_data, keeps_shape
from .costs import Costs
from .far_instances import CROWD, Spheres, extent_of, touching
from .gravity import gravity_of, gravity_warnings
from .libraries import missing_links
from .movers import Mover, as_rigid_motion
from .parts import PartKey, PartReader, SceneryPart, add_parts
from .rules import Rules
from .sources import Reference, SceneWorld
from .views import SceneViews, is_plain

Parts = dict[PartKey, SceneryPart]


class Scenery:
    """All that a scene has to collide with, as it stands at the current frame until `advance` is called.

    `world` is in metres. `warnings` names what had to be left out, and may grow with `advance`. `animated`
    says whether anything can move. With `follow=False` that is not looked into, and nothing ever moves.
    `parts` are as first read, and `movers` are the objects that may change later.

    Given a `frame`, it is read there, and the scene is left at its own frame by this and by `advance`. Given
    `over`, it may leave out what is neither above nor below that point of the scene.
    """

    def __init__(
        self,
        scene: Scene,
        depsgraph: Depsgraph,
        follow: bool = True,
        frame: float | None = None,
        over: Vector | None = None,
    ) -> None:
        self.world: World = (world := SceneWorld(gravity_of(scene)))
        self._scene, self._depsgraph, self._keeps_frame = scene, depsgraph, frame is not None
        self._reader = PartReader(scene.unit_settings.scale_length)
        self._reader.warnings += [*missing_links(scene), *gravity_warnings(scene)]
        self._costs, self._time_map = Costs(), TimeMap.of(scene)
        changing = changing_data() if follow else set()
        rules = Rules(scene, depsgraph.view_layer)
        members = (
            rules.members if over is None or rules.only else [*filter(rules.is_scenery, _over(rules, over))]
        )
        self._views = SceneViews(scene, depsgraph, rules, members)
        self._movers = [obj for obj in members if obj in changing]
        with self._views.placements(members, changing, frame=frame) as placements:
            parts = self._reader.read(placements, {})
        surfaces.keep(part.surface for part in parts.values())
        self.animated = world.moves = bool(self._movers)
        self.parts, self.movers = tuple(parts.values()), tuple(map(Reference.to, self._movers))
        self._shaped = {obj for obj in self._movers if is_plain(obj) and keeps_shape(obj, changing)}
        self._rigid = {obj.session_uid for obj in self._shaped}

        self._latest: Parts = {key: part for key, part in parts.items() if part.ids}
        self._part_movers = {key: Mover(self.world) for key in self._latest}
        self._frame: int | None = None  # The movers run from this frame to the next, which `_latest` holds.
        add_parts(self.world, (part for part in parts.values() if not part.ids))
        for key, part in self._latest.items():
            self._part_movers[key].begin(part, None, 0.0)

    @property
    def warnings(self) -> list[Note]:
        return [*self._reader.warnings, *self._costs.warnings()]

    def advance(self, frame: float, near: Spheres | None = None) -> None:
        """Poses what moves, and gives it its velocity. This may change the scene's current frame.

        Given `near`, an object with a crowd of instances moves only those that come within those spheres.
        """
        whole = floor(checks.number("frame", frame))
        if not self.animated:
            return
        render, action = self._scene.render, self._time_map.action
        duration = (action(whole + 1) - action(whole)) * render.fps_base / render.fps
        overhang = 1 - (frame - whole) * duration / STEP if whole - 1 == self._frame else 0.0
        if whole != self._frame:
            # A step of slow motion spans frames, and Blender's own simulations must pass through each.
            for skipped in () if self._frame is None or self._keeps_frame else range(self._frame + 2, whole):
                set_frame(self._scene, skipped)
            now = self._latest if whole - 1 == self._frame else self._sample(whole, near)
            then = self._sample(whole + 1, near)
            self._part_movers |= {key: Mover(self.world) for key in now if key not in self._part_movers}
            crowds = _crowds(now)
            with self._costs.timing():
                for key, mover in self._part_movers.items():
                    mover.begin(now.get(key), then.get(key), duration, near if key.owner in crowds else None)
            self._frame = whole
        with self._costs.timing():
            for mover in self._part_movers.values():
                mover.pose(frame - whole, overhang)

    def _sample(self, frame: int, near: Spheres | None) -> Parts:
        """Reads what moves, as it is at a frame."""
        if not self._keeps_frame:
            set_frame(self._scene, frame)
        before, elsewhere = self._latest, frame if self._keeps_frame else None
        with self._costs.timing():
            far = set() if near is None or self._keeps_frame else self._far_crowds(near)
            movers = {obj for obj in self._movers if obj.session_uid not in far}
            known = {key: part for key, part in before.items() if key.owner in self._rigid}
            read = {key.owner for key in known}
            shaped = {obj for obj in self._shaped if obj.session_uid in read}
            with self._views.placements(movers, movers, shaped, elsewhere) as placements:
                parts = self._reader.read(placements, known)
            self._latest = {key: part for key, part in before.items() if key.owner in far}
            for key, part in parts.items():
                self._costs.count(part, reshaped=key.owner not in self._rigid)
                self._latest[key] = as_rigid_motion(before[key], part) if key in before else part
        return self._latest

    def _far_crowds(self, near: Spheres) -> set[int]:
        """The owners of crowds that need not even be read: they are far, and so are their colliders."""
        far = _crowds(self._latest)
        far -= {
            key.owner for key, mover in self._part_movers.items() if key.owner in far and mover.reaches(near)
        }
        unit = self._scene.unit_settings.scale_length
        return {
            obj.session_uid
            for obj in self._movers
            if obj.session_uid in far and not touching(extent_of(obj, self._depsgraph, unit), near).any()
        }


def _over(rules: Rules, point: Vector) -> list[Object]:
    """The candidates, without the bare meshes whose bounds lie to one side of a point."""
    objects = bpy.data.objects
    corners = read(objects, "bound_box", np.float32, 24).reshape(-1, 8, 3)
    columns = read(objects, "matrix_world", np.float32, 16).reshape(-1, 4, 4)
    offsets = corners @ columns[:, :3, :2] + columns[:, 3:, :2] - point[:2]
    slack = 1e-3 * np.abs(offsets).max(axis=1)
    is_aside = ((offsets.min(axis=1) > slack) | (offsets.max(axis=1) < -slack)).any(axis=1)
    bare = (
        obj
        for obj in compress(objects, is_aside.tolist())
        if obj.type == "MESH" and obj.instance_type == "NONE" and not obj.modifiers
    )
    return list(filterfalse(set(bare).__contains__, rules.candidates))


def _crowds(parts: Parts) -> set[int]:
    counts: Counter[int] = Counter()
    for key, part in parts.items():
        counts[key.owner] += len(part.matrices)
    return {owner for owner, count in counts.items() if count >= CROWD}


def world_from_scene(scene: Scene | None = None) -> World:
    """The scenery of a scene, by default the current one, as it stands at its current frame. It is in metres.

    `hit_source` leads from a hit back to the object, face and material. What has to be left out is named in a
    Python warning, and a scene past the limits raises `SceneError`.
    """
    register()
    scene = scene or bpy.context.scene
    if not isinstance(scene, Scene):
        raise ValueError(f"scene must be a Blender scene, not {scene!r}")
    with evaluated(layer_of(scene), ()) as depsgraph:
        scenery = Scenery(scene, depsgraph, follow=False)
    for warning in scenery.warnings:
        warnings.warn(warning.text, stacklevel=2)
    return scenery.world
