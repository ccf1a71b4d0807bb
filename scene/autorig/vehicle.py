"""Rig Vehicle from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import asin, atan2

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Matrix

from ..errors import SceneError
from ..notes import Note
from ..rig.assemble import assemble_vehicle
from ..rig.rigs import Rig, uniform_scale
from ..rig.specs import apply_preset
from ..rig.towing import combination, hitch, make_trailer, set_legs
from . import report
from .build.clips import put_together
from .build.colours import red_triangles
from .build.model import SourceModel, file_titles, gather_objects, home_collection, read_model
from .build.mounting import Mounts, mount_model
from .build.pieces import as_rendered
from .build.plan import make_plan, to_split
from .detect import rounds
from .detect.carriers import GROUND, legs_of
from .detect.detection import Detection, detect
from .detect.islands import Array
from .detect.kinds import TRAILER_KINDS, family_of, kinds_of, life_scale
from .detect.layout import WheelLayout
from .detect.naming import trailer_name
from .detect.road_wheels import DetectionError
from .detect.trailers import LEG_LIFT
from .removal import finish_rig, put_at_rest, remove_rig

FORWARD = {"AUTO": None, "X": (1, 0, 0), "NEG_X": (-1, 0, 0), "Y": (0, 1, 0), "NEG_Y": (0, -1, 0)}
TRAILER = {"AUTO": None, "YES": True, "NO": False}
_ABSURD = 3.0  # No vehicle of a kind is this many times as large or as small as the stock one.
_TUNABLE_LENGTH = (0.02, 500.0)  # Every preset has settings within their limits at these lengths, in metres.


@dataclass(frozen=True)
class Rigged:
    rig: Rig  # It is the tractor, if there are trailers.
    preset: str
    length: float  # m
    sure_of_front: bool
    notes: list[Note]  # They say what was done to the model.
    summary: str
    doubts: list[Note]


def rig_vehicle(
    scene: Scene,
    view_layer: ViewLayer,
    selected: Sequence[Object],
    forward: str = "AUTO",
    length: float = 0.0,
    *,
    life_size: bool | None = False,
    trailer: str = "AUTO",
    preset: str = "AUTO",
    keep_animation: bool = False,
) -> Rigged:
    """Rigs the objects and all under them. A `SceneError` leaves the scene as it was.

    `length` above 0 scales the model to that many metres. Otherwise `life_size` scales it as its kind is,
    and None does so only if it is absurdly far from that.
    """
    view_layer.update()
    objects, unit = gather_objects(selected, scene.objects), scene.unit_settings.scale_length
    with put_together(scene, objects):
        read = partial(_read, objects, view_layer, forward, "YES" if preset in TRAILER_KINDS else trailer)
        model, found = read()
        # Modifiers may be applied to what is split, and it must render as before.
        with as_rendered(to_split(model, found), scene.render) as is_finer:
            if is_finer:
                model, found = read()
            model.name_after(found.carriers != GROUND)
            kinds = _choose_presets(model, found, preset)
            plan = make_plan(model, found, view_layer, keep_animation)

        lifelike = found.length * life_scale(found.units[0].shape, kinds[0][0], unit)
        share = found.length * unit / lifelike
        rescued = life_size is None and not length and not 1 / _ABSURD < share < _ABSURD
        metres = length or (lifelike if life_size or rescued else found.length * unit)
        factor = metres / (found.length * unit)
        title = model.title or kinds[0][0].replace("_", " ").title()
        rigs, mounts = _build(home_collection(model.objects[0], scene), title, found, factor)
        try:
            silenced = mount_model(plan, mounts)
            for tractor, towed in pairwise(rigs):
                hitch(towed.start, tractor.start)
            _tune(scene, view_layer, rigs, [each[0] for each in kinds], metres)
        except SceneError as error:
            remove_rig(rigs[0].start, view_layer)
            raise SceneError(f'"{model.name}" does not make a vehicle. {error}') from error
        for rig in rigs:
            finish_rig(rig.start)

    for rig, (_, *others) in zip(rigs, kinds, strict=True):
        rigging = rig.start.wheelcaster.rigging
        rigging.other_preset, rigging.life_scale = "".join(others[:1]), unit * lifelike / metres
        rigging.front_signs, rigging.front_in_doubt = ", ".join(found.front_signs), not found.sure_of_front
        rigging.length = found.length * factor
    start = rigs[0].start
    return Rigged(
        Rig.of(start),
        kinds[0][0],
        metres,
        found.sure_of_front,
        report.notes(start, found, plan, silenced),
        report.summary(rigs, metres, share if rescued else 1.0),
        report.doubts(start, found, 1.0 if length else metres / lifelike),
    )


def life_share(scene: Scene, start: Object) -> float:
    """How large a rigged model is now, as a share of life size. It is 1 for a rig that was not measured."""
    scale = start.wheelcaster.rigging.life_scale
    return start.matrix_world.median_scale * scene.unit_settings.scale_length / scale if scale else 1.0


def make_life_size(scene: Scene, view_layer: ViewLayer, start: Object) -> list[Note]:
    """Scales the start, and fits the preset to the new size. Returns notes for the user."""
    if not start.wheelcaster.rigging.life_scale:
        raise SceneError(f'"{start.name}" was not measured by Rig Vehicle. Scale its start object by hand.')
    starts = combination(start)
    if not starts[0].wheelcaster.rigging.life_scale:  # A download can hang behind a stock tractor.
        starts = starts[starts.index(start) :]
    uniform_scale(starts[0], starts[0].matrix_world)
    notes = [note for each in starts for note in put_at_rest(each, view_layer)]
    starts[0].scale /= life_share(scene, starts[0])  # Its trailers hang from it.
    view_layer.update()
    for each in starts:
        if preset := each.wheelcaster.rigging.preset:
            apply_preset(scene, Rig.of(each), preset, view_layer.depsgraph)
    return notes


def _read(
    objects: list[Object], view_layer: ViewLayer, forward: str, trailer: str
) -> tuple[SourceModel, Detection]:
    view_layer.update()
    model = read_model(objects, view_layer.depsgraph)
    red = partial(red_triangles, model, view_layer.depsgraph)
    try:
        return model, detect(
            model.vertices,
            model.triangles,
            model.labels,
            model.marked,
            FORWARD[forward],
            red,
            TRAILER[trailer],
        )
    except DetectionError as error:
        raise SceneError(f'"{model.name}" {error}.') from error


def _choose_presets(model: SourceModel, found: Detection, asked: str) -> list[list[str]]:
    """For each unit, its preset and any that nearly fits. `asked` goes to the first unit that it suits."""
    names = " ".join([model.title, *file_titles(model.objects[0])])
    kinds = [kinds_of(unit.shape, names) for unit in found.units]
    if asked != "AUTO":
        suited = [each for each in kinds if asked in family_of(each[0])]
        if not suited:
            raise SceneError(
                f'"{model.name}" has the wheels of a {kinds[0][0]}, which the preset {asked} does not suit. '
                f"Choose one of {', '.join(family_of(kinds[0][0]))}, or Auto."
            )
        suited[0][:] = [asked]
    return kinds


def _build(collection: Collection, title: str, found: Detection, factor: float) -> tuple[list[Rig], Mounts]:
    """A rig for each unit, with its joints, and as yet without the model."""
    resize, rigs, casters = _resize(found, factor), list[Rig](), []
    for index, unit in enumerate(found.units):
        name = f"{title} {trailer_name(index)} Rig" if index else f"{title} Rig"
        rig, own = _assemble(collection, name, unit.layout, resize, factor)
        if unit.hitch:
            make_trailer(rig.start, unit.hitch.kind, (unit.layout.local(unit.hitch.point) * factor).tolist())
        rigs.append(rig)
        casters += own
    mounts = Mounts(rigs, casters, collection, resize)
    if found.steering_wheel:
        mounts.add_steering_wheel(found.steering_wheel)
    if found.fork:
        mounts.add_fork(found.fork.point * factor, found.fork.rake)
    for index, unit in enumerate(found.units):
        if (found.carriers == legs_of(index)).any():
            set_legs(rigs[index].start, mounts.add_legs(index), LEG_LIFT * unit.layout.radii.max() * factor)
    return rigs, mounts


def _assemble(
    collection: Collection, name: str, layout: WheelLayout, resize: Array, factor: float
) -> tuple[Rig, list[Object]]:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = layout.axes.T / factor, layout.origin
    wheels = [
        (tuple(hub), wheel.radius * factor, wheel.width * factor)
        for hub, wheel in zip((layout.hubs * factor).tolist(), layout.wheels, strict=True)
    ]
    rig, casters = assemble_vehicle(collection, name, Matrix(resize @ matrix), wheels)
    rig.start.scale = (1, 1, 1)  # exactly, whatever the matrix rounds to
    rig.start.wheelcaster.rigging.home = rig.start.matrix_basis
    for caster, wheel in zip(casters, layout.wheels, strict=True):
        x, y, z = layout.axes @ wheel.axis
        caster.rotation_euler = (0.0, -asin(z), atan2(y, x))
        caster.wheelcaster.rigging.modelled_steer = atan2(y, x)
    return rig, casters


def _tune(scene: Scene, view_layer: ViewLayer, rigs: list[Rig], presets: list[str], metres: float) -> None:
    """A model too large or small to simulate is tuned as if scaled, so that it drives once its start is."""
    rigs[0].start.scale = [np.clip(metres, *_TUNABLE_LENGTH) / metres] * 3
    try:
        view_layer.update()
        for rig, preset in zip(rigs, presets, strict=True):
            apply_preset(scene, Rig.of(rig.start), preset, view_layer.depsgraph)
    finally:
        rigs[0].start.scale = (1, 1, 1)
        view_layer.update()


def _resize(found: Detection, factor: float) -> Array:
    """Scales about the point on the ground under the vehicle, and stands it upright.

    That takes a two-wheeler off its side stand, and lifts the nose of a trailer that rests on it.
    """
    layout = found.layout
    axes = layout.axes if found.tipping is None else layout.axes @ found.tipping
    if layout.is_in_line:
        left = rounds.unit(np.cross(axes[1], rounds.UP))
        axes = np.array([left, axes[1], np.cross(left, axes[1])])
    elif len(layout.axles) == 1:
        back = rounds.unit(np.cross(rounds.UP, axes[0]))
        axes = np.array([axes[0], back, np.cross(axes[0], back)])
    matrix = np.diag([factor, factor, factor, 1.0])
    if axes is not layout.axes:
        matrix[:3, :3] = factor * axes.T @ layout.axes
    matrix[:3, 3] = layout.origin - matrix[:3, :3] @ layout.origin
    return matrix
