"""Seat Figure: makes a character the rider or the driver of a vehicle."""

from collections.abc import Sequence

from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ..autorig.build import changes
from ..autorig.build.cranks import take_cranks
from ..autorig.build.wheel_tags import check_local
from ..autorig.character import figure_armatures, rig_character
from ..autorig.removal import put_at_rest
from ..autorig.seat import SeatPlaces, find_places, life_of
from ..baking.rider import MARKERS, check_humanoid, marker_of, pose_rider
from ..blender.clock import Clock
from ..blender.units import metres_text
from ..errors import SceneError
from ..figure.body import read_body
from ..figure.library import ClipLibrary
from ..figure.reading import armature_of, read_rig_body
from ..models.walker import walker
from ..notes import Kind, Note
from ..rig.assemble import add_cranks, add_joint
from ..rig.riding import rider_of, unseat
from ..rig.rigs import Rig, find_start
from ..rig.specs import metres_per_unit
from ..rig.towing import is_trailer

ADULT, FITTING = 1.75, (1.4, 2.1)  # m of height, beside a life-size vehicle


def seat_figure(
    scene: Scene, layer: ViewLayer, vehicle: Rig, model: Sequence[Object], fit: bool
) -> tuple[Object, list[Note]]:
    """`model` has any objects of the figure, or none for our own. A `SceneError` changes nothing."""
    name, start = vehicle.start.name, next(filter(None, map(find_start, model)), None)
    if not (vehicle.is_vehicle and vehicle.wheels) or is_trailer(vehicle.start):
        raise SceneError(f'"{name}" has no driver\'s seat. Choose a vehicle that is no trailer.')
    if start and start.wheelcaster.role != "CHARACTER":
        raise SceneError(f'"{model[0].name}" is part of a vehicle. Choose a figure with an armature.')
    if (other := rider_of(vehicle.start)) and other != start:
        raise SceneError(f'"{other.name}" already sits on "{name}". Clear its parent, or delete it, first.')
    for obj in filter(None, (vehicle.start, start)):
        check_local(obj)
    size, life, library = (
        metres_per_unit(scene, vehicle),
        life_of(scene, vehicle),
        ClipLibrary(Clock.of(scene).fps),
    )
    places = find_places(scene, vehicle, life)
    figure, notes = _character(scene, layer, vehicle, model, library)
    notes += _mark(vehicle, places, life)

    start, scale = figure.start, metres_per_unit(scene, figure) / size
    height = start.wheelcaster.character.height * scale * life
    if fit and not (model and FITTING[0] <= height <= FITTING[1]) and (model or life != size):
        scale *= ADULT / height
        text = f'"{start.name}" is now {metres_text(ADULT * size / life)} tall, to fit "{name}".'
        notes.append(Note(text, Kind.CHANGED, start))
    # It stands on the ground under its seat, where it is left if the vehicle goes. Its own keys are kept.
    under = (*places.seat[:2], vehicle.ground)
    own = start.matrix_basis @ figure.body.matrix_parent_inverse @ figure.body.matrix_basis
    notes += unseat(start)
    changes.hang(start, vehicle.body, Matrix.Translation(under) @ Matrix.Scale(scale, 4) @ own.inverted())
    start.wheelcaster.lock_bake, vehicle.start.wheelcaster.riding.rider = False, start
    return start, notes + pose_rider(vehicle, library)


def _character(
    scene: Scene, layer: ViewLayer, vehicle: Rig, model: Sequence[Object], library: ClipLibrary
) -> tuple[Rig, list[Note]]:
    """Gives the figure rigged and at rest, once it is known to be a humanoid."""
    if start := next(filter(None, map(find_start, model)), None):
        if not armature_of(rig := Rig.of(start)):
            raise SceneError(f'"{start.name}" has no armature to pose. Use a Walker, or a skinned model.')
        check_humanoid(read_rig_body(rig, metres_per_unit(scene, rig), library), start)
        return rig, put_at_rest(start, layer)
    if model:
        obj = figure_armatures(model, scene, library)[0]
        check_humanoid(read_body(obj, changes.frame_of(obj, False), scene.objects), obj)
    else:
        model = [walker(scene.collection, layer)]
        model[0].name, model[0].scale = "Rider", [1 / scene.unit_settings.scale_length] * 3
        for obj in (model[0], *model[0].children):
            scene.collection.objects.unlink(obj)
            vehicle.body.users_collection[0].objects.link(obj)
        layer.update()
    done = rig_character(scene, layer, model)
    return done.rig, [note for note in done.notes if note.kind == Kind.CHANGED]


def _mark(rig: Rig, places: SeatPlaces, life: float) -> list[Note]:
    """Gives the vehicle the empties that it lacks. Those that it has stay where the user put them."""
    settings, notes = rig.start.wheelcaster.riding, []
    if places.axle is not None and not rig.cranks:
        cranks = add_cranks(rig, places.axle, places.footrest, 0.05 / life)
        if not take_cranks(rig, cranks):
            text = (
                f'The cranks of "{rig.start.name}" could not be told from its frame, so they stay '
                f'still. Separate them, and parent them to "{cranks[0].name}".'
            )
            notes.append(Note(text, Kind.GUESS, cranks[0]))
    if not (rig.is_two_wheeler or rig.steering_wheel or marker_of(rig, "seat")):
        text = (
            f'"{rig.start.name}" has no steering wheel, so the seat is a guess and the hands stay still. '
            "Move its Seat, Grip and Footrest to suit."
        )
        notes.append(Note(text, Kind.GUESS, rig.start))
    for name, place in zip(MARKERS, places[:3], strict=True):
        if not marker_of(rig, name):
            setattr(settings, name, add_joint(rig, name.title(), rig.body, place, 0.05 / life))
    return notes
