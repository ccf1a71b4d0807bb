"""Remove Rig: deletes what makes the rig, and gives the model back as it was."""

from collections import defaultdict

import bpy
import numpy as np
from bpy.types import ID, Object, ViewLayer
from mathutils import Matrix

from ..baking import clear_bake
from ..blender import animation, pointers
from ..blender.evaluation import evaluated, unless_deleted
from ..blender.fingerprint import unnumbered
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig import ownership, towing
from ..rig.casters import has_plain_mesh
from ..rig.rest_state import name_members
from ..rig.riding import unseat
from ..rig.rigs import Rig, descendants, find_start
from . import orphans
from .build import changes
from .build.wheel_tags import check_local
from .detect.tolerances import SAME_MATRIX


def finish_rig(start: Object) -> None:
    """Records a newly rigged model as it is, so that Remove Rig can tell what the user has changed since."""
    name_members(start)
    for obj in _members(start):
        if obj.wheelcaster.rigging.piece_of:
            ownership.stamp(obj)
        elif obj.wheelcaster.rigging.original.mesh:
            ownership.stamp(obj.data)


def put_at_rest(start: Object, view_layer: ViewLayer) -> list[Note]:
    """Clears the bake of a rig that is about to be rebuilt. Returns notes for the user."""
    _check_changeable(start, [start, *descendants(start)])
    notes = clear_bake([start]) if Rig.of(start).is_baked else []
    view_layer.update()
    return notes


def remove_rig(root: Object, view_layer: ViewLayer) -> tuple[list[Object], list[Note]]:
    """Returns the objects that are left, and notes. If the start was moved, the model stays there.

    `root` is what `orphans.find_rig` gives. A combination goes whole.
    """
    scene = view_layer.id_data
    gathered = [orphans.gather(scene, each) for each in towing.combination(root)]
    for start, loose in gathered:
        tops = [start, *loose] if start else loose
        _check_changeable(start, [obj for top in tops for obj in (top, *descendants(top))])
        if start and any(child.wheelcaster.role == "BODY" for child in start.children):
            Rig.of(start)  # It refuses a rig with two bodies.
    starts = [orphans.mend(scene, start, loose) for start, loose in gathered]
    for start in starts:
        start.wheelcaster.lock_bake = False
        if legs := start.wheelcaster.hitch.legs:
            legs.delta_location.z = 0.0
    notes = [note for start in starts for note in unseat(start)] + clear_bake(starts)
    start_of = {obj: start for start in starts for obj in _members(start)}
    members = list(start_of)
    notes += _part_for_good(members)
    notes += _discard_parts(members)

    rejoined, split_notes = _sources_to_rejoin(members)
    candidates = [*_skeleton(members), *_pieces(members, rejoined), *_other_creations(members)]
    doomed = set(ownership.still_ours(candidates, ignoring=_bystanders(candidates)))
    kept = [obj for obj in members if obj not in doomed]
    notes += split_notes + [ownership.kept_note(obj) for obj in candidates if obj not in doomed]
    notes += _keep_actions(members, doomed)

    with evaluated(view_layer, members):
        _unhang(start_of, doomed)
    for obj in kept:
        changes.restore(obj, keep_mesh=obj not in rejoined)
        obj.wheelcaster.role, obj.wheelcaster.steers_with = _role_after(obj), None
        for name in ("rig_id", "piece_of", "is_joint", "ground"):
            obj.wheelcaster.rigging.property_unset(name)
        if obj in candidates:
            ownership.disown(obj)
    ownership.remove(doomed)
    view_layer.update()
    return kept, notes


def _check_changeable(start: Object | None, objects: list[Object]) -> None:
    for obj in objects:
        check_local(obj)
        animation.check_not_tweaking(obj)
    if start and start.wheelcaster.lock_bake and any(obj.wheelcaster.rest.held for obj in objects):
        raise SceneError(f'"{start.name}" has Lock Bake on. Turn it off first; the bake will be cleared.')


def _members(start: Object) -> list[Object]:
    members = [start, *descendants(start)]
    if ground := start.wheelcaster.rigging.ground:
        members += [ground, *ground.children_recursive]
    return [obj for obj in dict.fromkeys(members) if unless_deleted(obj)]


def _discard_parts(members: list[Object]) -> list[Note]:
    """Removes our modifiers, constraints and drivers from the members, and from the data that reads them."""
    readers = {user for users in ownership.users_of(members).values() for user in users}
    blocks = {
        *members,
        *(obj.data for obj in members),
        *(each for each in readers if not isinstance(each, Object)),
    }
    blocks |= {getattr(block, name, None) for block in blocks for name in ("node_tree", "shape_keys")}
    return ownership.discard(part for block in blocks if block for part in ownership.parts(block))


def _skeleton(members: list[Object]) -> list[Object]:
    """The start, body, casters and joints. A mesh or the like that the user gave such a role is theirs.

    They are meant to be moved, renamed and keyed, so only what the user has added to one makes it theirs.
    """
    found = []
    for obj in members:
        settings = obj.wheelcaster
        is_empty = obj.type == "EMPTY" and obj.instance_type == "NONE"
        if settings.role == "WHEEL" and obj.hide_render:
            is_bare = is_empty or has_plain_mesh(obj)
        elif (
            settings.role != "WHEEL"
            and is_empty
            and (settings.role in orphans.SKELETON or settings.rigging.is_joint)
        ):
            is_bare = True
        else:
            continue
        found.append(obj)
        if is_bare and not obj.modifiers and not has_additions(obj):
            ownership.stamp(obj)
        else:
            ownership.disown(obj)
    return found


def has_additions(obj: Object) -> bool:
    own = [key for key, value in obj.items() if isinstance(value, int | float | str)]
    has_drivers = obj.animation_data and obj.animation_data.drivers
    return bool(obj.constraints or has_drivers or any(not key.startswith("wheelcaster") for key in own))


def _part_for_good(members: list[Object]) -> list[Note]:
    """An object that was split between these members and a rig that stays cannot be made whole again."""
    present, notes = set(members), []
    for piece in bpy.data.objects:
        source = piece.wheelcaster.rigging.piece_of
        if not (source and (piece in present) != (source in present) and unless_deleted(piece)):
            continue
        original = source.wheelcaster.rigging.original
        if original.mesh and find_start(source) and find_start(piece) and not ownership.is_copy(piece):
            notes.append(
                Note(
                    f'"{source.name}" stays in pieces, as it is shared with a rig that was unhitched. '
                    f'Its old mesh is "{original.mesh.name}".',
                    Kind.KEPT,
                    source,
                )
            )
            original.mesh.use_fake_user, original.mesh = True, None
            original.modifiers.clear()
            for other in bpy.data.objects:
                if other.wheelcaster.rigging.piece_of == source:
                    other.wheelcaster.rigging.piece_of = None
                    ownership.disown(other)
    return notes


def _sources_to_rejoin(members: list[Object]) -> tuple[set[Object], list[Note]]:
    """The user's objects that get their whole mesh back, and notes on those that stay in pieces."""
    with_pieces = {obj.wheelcaster.rigging.piece_of for obj in members}
    claimed = {obj.wheelcaster.rigging.original.mesh for obj in with_pieces if obj}
    rejoined, notes = set(), []
    for obj in members:
        whole = obj.wheelcaster.rigging.original.mesh
        if whole and obj not in with_pieces and whole in claimed:
            continue  # It is the user's copy of the piece that stayed in the source object.
        if whole:
            _forgive_renamed_materials(obj, whole)
        if whole and (obj.type != "MESH" or ownership.changes(obj.data)):
            whole.use_fake_user = True
            notes.append(
                Note(
                    f'"{obj.name}" stays in pieces, as you have changed it. Its old mesh is "{whole.name}".',
                    Kind.KEPT,
                    obj,
                )
            )
        else:
            rejoined.add(obj)
    return rejoined, notes


def _forgive_renamed_materials(obj: Object, whole: bpy.types.Mesh | None) -> None:
    if whole and ownership.changes(obj.data) == {"materials"} and obj.data.materials[:] == whole.materials[:]:
        ownership.stamp(obj.data)


def _pieces(members: list[Object], rejoined: set[Object]) -> list[Object]:
    """The pieces that their sources make needless, without the user's copies of them."""
    twins = defaultdict(list)
    for obj in members:
        source = obj.wheelcaster.rigging.piece_of
        if source in rejoined:
            _forgive_renamed_materials(obj, source.wheelcaster.rigging.original.mesh)
            twins[source, unnumbered(obj.name), obj.matrix_parent_inverse.copy().freeze()].append(obj)
    return [min(group, key=lambda obj: (ownership.is_copy(obj), obj.name)) for group in twins.values()]


def _other_creations(members: list[Object]) -> list[Object]:
    """Whatever else we made in the rig. An extra that Clear Bake has kept was reported then."""
    return [
        obj
        for obj in members
        if obj.wheelcaster.role == "NONE"
        and not (
            obj.wheelcaster.rigging.piece_of or obj.wheelcaster.rigging.is_joint or ownership.is_copy(obj)
        )
        and ownership.still_ours([obj], ignoring=members[:1])
    ]


def _bystanders(candidates: list[Object]) -> list[Object]:
    """The objects that lose nothing if these go. Children only get another parent."""
    wanted: set[ID] = set(candidates)
    return [
        obj
        for obj in bpy.data.objects
        if all(wanted.isdisjoint(set(pointers.targets(holder)) - {obj}) for holder in pointers.holders(obj))
    ]


def _keep_actions(members: list[Object], doomed: set[Object]) -> list[Note]:
    """Takes, the user's own actions and those of NLA strips would be dropped on saving without a user."""
    actions = {take.action for obj in members for take in obj.wheelcaster.takes}
    for obj in doomed:
        actions |= {animation.action_of(obj), *(strip.action for strip in animation.strips_of(obj))}
    names = []
    for action in filter(None, actions):
        if not action.library:
            action.use_fake_user = True
            names.append(f'"{action.name}"')
    return (
        [Note(f"Its takes and your keys stay in the file as actions: {', '.join(sorted(names))}.", Kind.KEPT)]
        if names
        else []
    )


def _unhang(start_of: dict[Object, Object], doomed: set[Object]) -> None:
    """Gives the model its own parents back. Whatever else hangs from a doomed object stays where it is."""
    present, shifts = set(start_of), {start: _shift(start) for start in set(start_of.values())}
    riders = [obj for obj in bpy.data.objects if obj.parent in doomed and obj not in present]
    staying = [obj for obj in (*start_of, *riders) if obj not in doomed]
    worlds = {obj: changes.frame_of(obj, False) @ obj.matrix_basis for obj in staying}
    placed = {obj for obj in staying if obj in present and _has_place(obj, present)}
    for obj in staying:
        if obj in placed:
            _put_back(obj, present, shifts[start_of[obj]])
        elif obj.parent in doomed:
            obj.parent = None
            obj.matrix_basis = worlds[obj]


def _role_after(obj: Object) -> str:
    return "PROBE" if obj.wheelcaster.role == "PROBE" else "NONE"


def _has_place(obj: Object, members: set[Object]) -> bool:
    """Whether rigging moved it from a parent that is still there, and is in no rig that stays."""
    original = obj.wheelcaster.rigging.original
    parent = original.parent
    is_free = parent is None or (parent.users_collection and (parent in members or not find_start(parent)))
    return bool(original.moved and is_free)


def _shift(start: Object) -> Matrix | None:
    """How the rig has been moved since it was made, if at all."""
    then, now = start.wheelcaster.rigging.home, start.matrix_world
    if np.allclose(then, now, rtol=SAME_MATRIX, atol=SAME_MATRIX):
        return None
    return now @ then.inverted_safe()


def _put_back(obj: Object, members: set[Object], shift: Matrix | None) -> None:
    original = obj.wheelcaster.rigging.original
    obj.parent = original.parent
    obj.parent_type = original.parent_type if obj.parent else "OBJECT"
    obj.matrix_parent_inverse = original.parent_inverse
    if shift is not None and obj.parent not in members:
        frame = obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()
        obj.matrix_basis = frame.inverted_safe() @ shift @ frame @ obj.matrix_basis
