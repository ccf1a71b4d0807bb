"""Bakes rigs, tells what happened, and exports them."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import bpy
from bpy.types import Object, Scene

from ...physics import vectors
from ...physics.vectors import Vec3
from .. import baking, export
from ..export.export import Exported
from ..notes import Note, worst_first
from ..rig.riding import mount_of
from ..rig.rigs import Rig, roots_in
from ..status import status_of
from . import arguments


@dataclass(frozen=True)
class BakeImpact:
    """A rig's body meets something. Touches that follow each other closely count as one."""

    frame: float  # when it began
    subject: Object  # the rig's start object
    other: Object | None  # the scenery, or the other rig's start object
    point: Vec3  # in the scene's units
    speed: float  # m/s at which the two closed


@dataclass(frozen=True)
class BakeResult:
    starts: list[Object]  # of the rigs that got new keys
    notes: list[Note]  # the worst first
    impacts: list[BakeImpact]  # in order of time

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.is_warning]


def result_of(scene: Scene, job: baking.Bake) -> BakeResult:
    find, per_metre = dict(scene.objects.items()).get, 1 / scene.unit_settings.scale_length
    impacts = [
        BakeImpact(
            frame,
            find(name),
            find(other, bpy.data.objects.get(other)),
            vectors.scale(point, per_metre),
            speed,
        )
        for frame, name, other, point, speed in job.touches
    ]
    return BakeResult([motion.rig.start for motion in job.motions], worst_first(job.notes), impacts)


def bake(starts: Iterable[Object] | None = None, *, keys_per_frame: int | None = None) -> BakeResult:
    """Simulates the rigs, by default all, over the frame range, and keys their motion."""
    scene, layer = arguments.current()
    if keys_per_frame is not None:
        keys_per_frame = arguments.whole("keys_per_frame", keys_per_frame, 1, 10)
    return result_of(scene, baking.bake(scene, layer, _starts(starts, scene), keys_per_frame))


def clear_bake(starts: Iterable[Object] | None = None) -> list[Note]:
    """Puts the rigs, by default all, back at rest, with the animation that they had before."""
    scene, layer = arguments.current()
    notes = baking.clear_bake(_starts(starts, scene))
    layer.update()
    return worst_first(notes)


def is_stale(start: Object) -> bool:
    """Whether the rig has no bake, or something that its bake read has changed. A locked rig never is."""
    scene, layer = arguments.current(to_change=False)
    rig, status = Rig.of(arguments.start(start, scene)), status_of(layer)
    name = (mount_of(rig.start) or rig.start).name
    return name in status.stale or name in status.unbaked


def export_rig(
    start: Object,
    filepath: str | PathLike[str],
    skeleton: bool = False,
    *,
    meshes: bool = True,
    unreal: bool = False,
) -> Exported:
    """Writes the rig's model and baked motion as one clip, in the format that the file's ending names."""
    scene, _ = arguments.current()
    rig, path = Rig.of(arguments.start(start, scene)), arguments.file("filepath", filepath)
    skeleton, meshes = arguments.switch("skeleton", skeleton), arguments.switch("meshes", meshes)
    unreal = arguments.switch("unreal", unreal)
    with arguments.object_mode(stay=False):
        return export.export_rig(scene, rig, path, skeleton, meshes, unreal)


def _starts(starts: Iterable[Object] | None, scene: Scene) -> list[Object]:
    """They come in the scene's order, so that the order in which they are given changes no key."""
    if starts is None:
        return roots_in(scene)
    roots, given = roots_in(scene), set(arguments.objects("starts", starts, scene))
    for obj in given.difference(roots):
        arguments.as_start(obj)  # It says what is wrong.
    return [root for root in roots if root in given]
