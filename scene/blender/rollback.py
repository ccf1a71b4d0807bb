"""Puts Blender's data back as it was when a block of code fails, whatever that code did to it.

Blender's own undo would free every object that a script holds, and can be switched off. So settings are
remembered by walking them, keys and geometry are kept in copies, and deletions wait for the block's end.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import bpy
from bpy.types import ID, Action, Mesh, Object, Scene

from . import animation, rigid_bodies
from .fingerprint import differences, fingerprint
from .saved_struct import SavedStruct


class _Transaction:
    def __init__(self, scene: Scene, objects: Collection[Object]) -> None:
        self._scene, self._known = scene, set(_all_blocks())
        owners = {*objects, *(obj.data for obj in objects if obj.data)}
        actions = {animation.action_of(owner) for owner in owners}
        actions |= {strip.action for owner in owners for strip in animation.strips_of(owner)}
        actions |= {obj.wheelcaster.rest.action for obj in objects}
        blocks = [block for block in (*actions, *owners, scene) if block and not block.library]
        self._states = {block.session_uid: SavedStruct(block) for block in blocks}
        self._copies = {block.session_uid: _spare(block) for block in blocks if _may_be_rewritten(block)}
        self._had_bodies = scene.rigidbody_world is not None
        self._had_cache = self._had_bodies and scene.rigidbody_world.point_cache.is_baked
        self._unlinked: list[tuple[bpy.types.Collection, Object]] = []
        self.deletions: list[Callable[[], None]] = []

    def retire(self, obj: Object) -> None:
        """Makes an object as good as deleted."""
        for collection in obj.users_collection:
            if collection.library or collection.override_library:  # Only deleting takes it out of these.
                continue
            if obj.session_uid in self._known:
                self._unlinked.append((collection, obj))
            collection.objects.unlink(obj)
        obj.parent = None
        obj.animation_data_clear()
        if self._scene.camera == obj:
            self._scene.camera = None

    def commit(self) -> None:
        bpy.data.batch_remove(list(self._copies.values()))
        for delete in self.deletions:
            delete()

    def roll_back(self) -> None:
        if self._scene.rigidbody_world and not self._had_bodies:
            with bpy.context.temp_override(scene=self._scene):
                bpy.ops.rigidbody.world_remove()
        blocks = _all_blocks()
        doomed = {block for uid, block in blocks.items() if uid not in self._known}
        for uid, copy in self._copies.items():
            if (block := blocks.get(uid)) is None or _differ(block, copy):
                if block:
                    block.user_remap(copy)
                    doomed.add(block)
                blocks[uid] = copy
                doomed.remove(copy)
        for block in doomed:  # Their names may be needed.
            if not block.library:
                block.name = ".Wheelcaster Discarded"
        for collection, obj in self._unlinked:
            collection.objects.link(obj)
        for uid, state in self._states.items():
            state.restore(blocks[uid], blocks)
        bpy.data.batch_remove(doomed)
        if self._had_cache:  # Blender cannot copy it, but it follows from what has just been put back.
            rigid_bodies.bake_cache(self._scene)
        self._scene.frame_set(self._scene.frame_current, subframe=self._scene.frame_subframe)


_open = ContextVar[_Transaction | None]("open_transaction", default=None)


@contextmanager
def all_or_nothing(scene: Scene, objects: Collection[Object]) -> Iterator[None]:
    """If the block fails, the scene and these objects are as before, with their data and their actions.

    All that it has made is removed. To delete an object within it, go through `delete`.
    """
    transaction = _Transaction(scene, objects)
    token = _open.set(transaction)
    try:
        yield
    except BaseException:
        transaction.roll_back()
        raise
    finally:
        _open.reset(token)
    transaction.commit()


def delete(blocks: Iterable[ID], deletion: Callable[[], None]) -> None:
    """Calls the function that deletes these data-blocks. Within `all_or_nothing` that waits for success."""
    if (transaction := _open.get()) is None:
        deletion()
        return
    for block in blocks:
        if isinstance(block, Object):
            transaction.retire(block)
    transaction.deletions.append(deletion)


def exists(block: ID) -> bool:
    """A deletion that has waited may find that another has taken its data-block."""
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False


def _all_blocks() -> dict[int, ID]:
    names = (field.identifier for field in bpy.data.bl_rna.properties if field.type == "COLLECTION")
    return {block.session_uid: block for name in names for block in getattr(bpy.data, name)}


def _may_be_rewritten(block: ID) -> bool:
    """Of meshes, we rewrite only those that we have made."""
    return isinstance(block, Action) or (isinstance(block, Mesh) and bool(block.wheelcaster_stamps))


def _spare(block: ID) -> ID:
    copy = block.copy()
    copy.name, copy.use_fake_user = f".Wheelcaster Spare {block.session_uid}", False
    return copy


def _differ(block: ID, copy: ID) -> bool:
    return bool(differences(fingerprint(block), fingerprint(copy)) - {"name"})
