"""Flip Front: turns the rig round under a model that stays where it is."""

from typing import Any

from bpy.types import ID, Object, PropertyGroup, Scene, ViewLayer
from mathutils import Matrix, Vector

from ..autorig.removal import put_at_rest, remove_rig
from ..autorig.vehicle import FORWARD, rig_vehicle
from ..baking.rider import MARKERS, marker_of
from ..blender import animation, rna, rollback
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.riding import rider_of
from ..rig.rigs import Rig
from ..rig.towing import combination, is_trailer

_HALF_TURN = Matrix.Diagonal((-1.0, -1.0, 1.0, 1.0))
# The settings that rigging measures on the model, or that point to a rig's own objects.
_MEASURED = (
    *("role", "rigging", "rest.", "hitch", "fork", "steering_wheel", "riding", "delivery.made", "take_index"),
    *("vehicle.center_of_mass", "vehicle.stated_"),
)


def flip_front(start: Object, view_layer: ViewLayer) -> list[Note]:
    """Makes the other end the front, and clears the bake, which drove the old way. Returns notes."""
    if start.wheelcaster.role != "VEHICLE":
        raise SceneError(f'"{start.name}" is not a vehicle. Rotate it to face another way.')
    if rider := rider_of(start):
        raise SceneError(f'"{rider.name}" sits on "{start.name}". Clear its parent, and seat it again after.')
    notes = put_at_rest(start, view_layer)
    # The markers face the old way.
    ownership.remove(filter(None, [marker_of(Rig.of(start), name) for name in MARKERS]))
    rig = Rig.of(start)
    hubs = {caster: rig.in_body(caster).translation for caster in rig.wheels}
    in_start = rig.body.matrix_parent_inverse @ rig.body.matrix_basis
    back = in_start.inverted_safe() @ _HALF_TURN @ in_start  # undoes the start's turn, in the body's frame

    start.wheelcaster.rigging.front_signs, start.wheelcaster.rigging.front_in_doubt = "", False
    start.matrix_basis = start.matrix_basis @ _HALF_TURN
    start.wheelcaster.rigging.home = start.wheelcaster.rigging.home @ _HALF_TURN
    _carry([child for child in start.children if child != rig.body], _HALF_TURN)
    _carry([child for child in rig.body.children if child not in hubs], back)
    for caster in rig.wheels:
        if caster.parent == rig.body:  # The caster turns too, so that its X still points left.
            frame = caster.matrix_parent_inverse
            caster.matrix_basis = frame.inverted_safe() @ back @ frame @ caster.matrix_basis @ _HALF_TURN
            _carry(caster.children, _HALF_TURN)
    if hubs:
        _keep_balance(start, sum(hubs.values(), Vector()) / len(hubs), back)
        _swap_names(hubs, back)
    view_layer.update()
    return notes


def is_reversible(start: Object) -> bool:
    """A fork or a hitch belongs to one end, so a rig that has one cannot just be turned round."""
    return not (start.wheelcaster.fork or is_trailer(start) or len(combination(start)) > 1)


def rig_other_way(scene: Scene, view_layer: ViewLayer, start: Object) -> tuple[Object, list[Note]]:
    """Rigs the model afresh with its other end as the front. Returns the new start, and notes."""
    rigging, name = start.wheelcaster.rigging, start.name
    if not rigging.length:
        raise SceneError(f'"{name}" has a fork or a hitch at one end. Rotate it to face another way.')
    if len(combination(start)) > 1:
        raise SceneError(
            f'"{name}" is hitched, so it cannot turn round. Unhitch it, or use Remove Rig and then Rig '
            "Vehicle with another Forward."
        )
    back, trailer = start.matrix_world.col[1].xyz, "YES" if is_trailer(start) else "NO"
    forward = max((key for key in FORWARD if key != "AUTO"), key=lambda key: back.dot(FORWARD[key]))
    metres = rigging.length * start.matrix_world.median_scale * scene.unit_settings.scale_length
    settings, take = _direction(start), (animation.action_of(start), animation.slot_of(start))
    chosen = start.wheelcaster.take_index
    model, notes = remove_rig(start, view_layer)
    done = rig_vehicle(scene, view_layer, model, forward, metres, trailer=trailer)
    _direct(done.rig.start, settings)
    animation.assign(done.rig.start, *take)
    done.rig.start.wheelcaster["take_index"] = chosen  # Choosing it would play that take.
    note = Note(
        f'"{name}" was rigged afresh, to find its other end. Its wheels have new settings.',
        Kind.CHANGED,
        done.rig.start,
    )
    return done.rig.start, [*notes, note]


def _direction(start: Object) -> list[tuple[str, str, Any]]:
    """The group's path, the name and the value of each setting of the user's. A list's item has no value."""
    found = []
    for group, name, value in rna.walk(start.wheelcaster, ~rna.SettingKind(0), only_set=True):
        path = group.path_from_id()
        if not f"{path}.{name}".removeprefix("wheelcaster.").startswith(_MEASURED):
            is_array = getattr(group.bl_rna.properties[name], "is_array", False)
            found.append(
                (path, name, value[:] if is_array else None if isinstance(value, PropertyGroup) else value)
            )
    return found


def _direct(start: Object, settings: list[tuple[str, str, Any]]) -> None:
    for path, name, value in settings:
        group = start.path_resolve(path)
        if group.bl_rna.properties[name].type == "COLLECTION":
            getattr(group, name).add()
        elif not isinstance(value, ID) or rollback.exists(value):
            setattr(group, name, value)


def _carry(children: list[Object], matrix: Matrix) -> None:
    """Moves children within their parent's frame, and leaves their own transforms and keys as they are."""
    for child in children:
        child.matrix_parent_inverse = matrix @ child.matrix_parent_inverse


def _keep_balance(start: Object, middle: Vector, back: Matrix) -> None:
    """The centre of mass stays as far ahead of the middle of the wheels as it was."""
    tuning = start.wheelcaster.vehicle
    tuning.center_of_mass = Vector(tuning.center_of_mass) + back @ middle - middle


def _swap_names(hubs: dict[Object, Vector], back: Matrix) -> None:
    """Casters are named by axle and side, so each takes the name of the one that had its new rank."""

    def ranked(places: dict[Object, Vector]) -> list[Object]:
        return sorted(places, key=lambda caster: (places[caster].x < 0, places[caster].y))

    names = [caster.name for caster in ranked(hubs)]
    casters = ranked({caster: back @ hub for caster, hub in hubs.items()})
    for caster in casters:
        caster.name = "-"
    for caster, name in zip(casters, names, strict=True):
        caster.name = name
