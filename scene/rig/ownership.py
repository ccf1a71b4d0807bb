"""The one rule for what is ours: what Wheelcaster made, for as long as the user neither changes nor uses it.

A thing is a data-block, or a modifier, constraint, driver or NLA track on one. Its stamp holds its
fingerprint, and is stored on the data-block, so that it goes through saving, undo and appending with it.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Action, FCurve, Object, bpy_struct

from ..blender import rollback
from ..blender.fingerprint import Fingerprint, differences, fingerprint
from ..notes import Kind, Note

BAKED = "wheelcaster_bake"  # a custom property that marks the actions of a bake, and their copies
IN_STRIP = "in strip"  # the kind of stamp on an action that a bake, and not the user, put in a strip
_ITSELF = ""  # the key of a data-block's own stamp, beside those of its parts
# Being in a scene, a collection or an editor is no use of an object.
_CONTAINERS = (bpy.types.Scene, bpy.types.Collection, bpy.types.Screen, bpy.types.WorkSpace)


class _Part(NamedTuple):
    key: str
    thing: bpy_struct
    remove: Callable[[], None]


def stamp(thing: bpy_struct, kind: str = "") -> None:
    """Marks a thing as ours, as it is now. An object's data is marked too, unless it is shared."""
    if isinstance(thing, Object) and thing.data and thing.data.users == 1:
        stamp(thing.data)
    _store(thing, {"kind": kind, "name": getattr(thing, "name", ""), "print": _fingerprint(thing)})


def stamp_alike(things: Sequence[bpy_struct], kind: str) -> None:
    """The same for many parts that were made exactly alike, so that one fingerprint serves them all."""
    record = things and {"kind": kind, "name": "", "print": _fingerprint(things[0])}
    for thing in things:
        _store(thing, record or None)


def disown(thing: bpy_struct) -> None:
    """Makes a thing the user's for good."""
    if is_stamped(thing):
        _store(thing, None)


def is_stamped(thing: bpy_struct) -> bool:
    return _stamp_of(thing) is not None


def kind_of(thing: bpy_struct) -> str | None:
    """The kind that it was stamped with, or None if it has no stamp."""
    record = _stamp_of(thing)
    return record["kind"] if record else None


def is_copy(block: ID) -> bool:
    """Whether a data-block has the stamp of another. Blender gives every copy a new name."""
    record = _stamp_of(block)
    return record is not None and record["name"] != block.name


def inherit(copy: ID, original: ID) -> None:
    """Makes a copy of ours as much ours as its original is."""
    if (record := _stamp_of(copy)) and not is_copy(original):
        _store(copy, record | {"name": copy.name})


def changes(thing: bpy_struct) -> set[str]:
    """The settings that differ from the stamp, such as "name" or "geometry". With no stamp there are none."""
    record = _stamp_of(thing)
    return differences(record["print"], _fingerprint(thing)) if record else set()


def additions(thing: bpy_struct) -> set[str]:
    """The settings that its stamp does not know, such as those of an action's new curve."""
    record = _stamp_of(thing)
    return _fingerprint(thing).keys() - record["print"].keys() if record else set()


def removals(thing: bpy_struct) -> set[str]:
    """The settings that only its stamp knows, such as those of a deleted curve."""
    record = _stamp_of(thing)
    return record["print"].keys() - _fingerprint(thing).keys() if record else set()


def is_untouched(thing: bpy_struct) -> bool:
    """Whether it is as it was stamped, with all the data, materials and node groups that were made for it."""
    return _is_as_stamped(thing) and all(map(is_untouched, _belongings(thing)))


def _is_as_stamped(thing: bpy_struct) -> bool:
    return is_stamped(thing) and not changes(thing)


def parts(block: ID, kind: str | None = None) -> list[Any]:
    """The stamped modifiers, constraints, drivers and NLA tracks of a data-block, changed or not."""
    stamps = _stamps(block)
    found = (part for part in _parts(block) if part.key in stamps)
    return [part.thing for part in found if kind in (None, stamps[part.key]["kind"])]


@contextmanager
def editing(*things: bpy_struct) -> Iterator[None]:
    """Changes made within it are ours. Those that the user made before stay theirs."""
    before = {thing: _fingerprint(thing) for thing in things if is_stamped(thing)}
    yield
    for thing, earlier in before.items():
        if record := _stamp_of(thing):
            theirs = {key: record["print"][key] for key in differences(record["print"], earlier)}
            _store(thing, record | {"print": _fingerprint(thing) | theirs})


def users_of(blocks: Collection[ID]) -> dict[ID, set[ID]]:
    """The other data-blocks that refer to each, as a parent, a target or in any other way."""
    found = bpy.data.user_map(subset=list(blocks)) if blocks else {}
    users = {block: {user for user in found[block] if not isinstance(user, _CONTAINERS)} for block in blocks}
    for scene in bpy.data.scenes:
        for marker in scene.timeline_markers:
            users.get(marker.camera, set()).add(scene)
    return {block: users[block] - {block} for block in blocks}


def still_ours(things: Iterable[bpy_struct], ignoring: Collection[ID] = ()) -> list[bpy_struct]:
    """Those that are untouched, and that nothing uses but each other and the data-blocks in `ignoring`."""

    @cache  # Many things may share a mesh or a material.
    def untouched(thing: bpy_struct) -> bool:
        return _is_as_stamped(thing) and all(map(untouched, _belongings(thing)))

    ours, ignored = list(filter(untouched, things)), set(ignoring)
    users = users_of([thing for thing in ours if isinstance(thing, ID)])
    while used := {block for block in users.keys() & ours if users[block].difference(ours) - ignored}:
        ours = [thing for thing in ours if thing not in used]
    return ours


def discard(things: Iterable[bpy_struct], ignoring: Collection[ID] = ()) -> list[Note]:
    """Removes those that are `still_ours`. Returns notes on the others."""
    things = list(things)
    ours = still_ours(things, ignoring)
    notes = [kept_note(thing) for thing in things if thing not in ours]
    remove(ours)
    return notes


def kept_note(thing: bpy_struct) -> Note:
    name = f'"{thing.data_path if isinstance(thing, FCurve) else thing.name}"'
    where = "" if isinstance(thing, ID) else f' on "{thing.id_data.name}"'
    return Note(
        f"{name}{where} was kept, as you have changed it or use it. Delete it to be rid of it.",
        Kind.KEPT,
        thing.id_data if isinstance(thing.id_data, Object) else None,
    )


def remove(things: Iterable[bpy_struct]) -> None:
    """Removes them without asking, and then whatever was made for them and has no user left."""
    things = list(things)
    blocks = {thing for thing in things if isinstance(thing, ID)}
    belongings = {each for thing in things for each in _belongings(thing)} - blocks
    for thing in things:
        if not isinstance(thing, ID):
            disown(thing)
            _part(thing).remove()
    rollback.delete(blocks, partial(_delete, blocks, belongings))


def _delete(blocks: set[ID], belongings: set[ID]) -> None:
    bpy.data.batch_remove([block for block in blocks if rollback.exists(block)])
    if unused := [each for each in belongings if rollback.exists(each) and not each.users]:
        remove(unused)


def _belongings(thing: Any) -> list[ID]:
    held = [getattr(thing, name, None) for name in ("data", "node_group", "action")]
    held += getattr(thing, "materials", ())
    held += [slot.material for slot in getattr(thing, "material_slots", ())]
    held += [getattr(modifier, "node_group", None) for modifier in getattr(thing, "modifiers", ())]
    held += [strip.action for strip in getattr(thing, "strips", ())]
    return [each for each in dict.fromkeys(held) if isinstance(each, ID) and is_stamped(each)]


def _fingerprint(thing: bpy_struct) -> Fingerprint:
    """What we have added to a data-block since is no change to it."""
    ours = [part for part in parts(thing) if is_untouched(part)] if isinstance(thing, ID) else []
    return fingerprint(
        thing, lambda each: bool(each.get(BAKED)) if isinstance(each, Action) else each in ours
    )


def _parts(block: Any) -> Iterator[_Part]:
    data = getattr(block, "animation_data", None)
    lists: dict[str, Any] = {name: getattr(block, name, ()) for name in ("modifiers", "constraints")}
    lists |= {name: getattr(data, name, ()) for name in ("drivers", "nla_tracks")}
    bones = block.pose.bones if getattr(block, "pose", None) else ()
    lists |= {f"bones/{bone.name}": bone.constraints for bone in bones}
    for label, items in lists.items():
        for item in items:
            name = f"{item.data_path}[{item.array_index}]" if label == "drivers" else item.name
            yield _Part(f"{label}/{name}", item, partial(items.remove, item))


def _part(thing: bpy_struct) -> _Part:
    return next(part for part in _parts(thing.id_data) if part.thing == thing)


def _key(thing: bpy_struct) -> str:
    return _ITSELF if isinstance(thing, ID) else _part(thing).key


def _stamps(block: ID) -> dict[str, Any]:
    return _parsed(block.wheelcaster_stamps)


@lru_cache(maxsize=16)
def _parsed(text: str) -> dict[str, Any]:
    """Each question about a part needs all of its data-block's stamps. The result must not be changed."""
    return json.loads(text or "{}")


def _stamp_of(thing: bpy_struct) -> dict[str, Any] | None:
    return _stamps(thing.id_data).get(_key(thing))


def _store(thing: bpy_struct, record: dict[str, Any] | None) -> None:
    block = thing.id_data
    stamps = {key: each for key, each in (_stamps(block) | {_key(thing): record}).items() if each}
    if stamps:
        block.wheelcaster_stamps = json.dumps(stamps, separators=(",", ":"))
    else:
        block.property_unset("wheelcaster_stamps")
