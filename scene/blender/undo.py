"""Keeps undo whole for changes that were made with no undo step.

Blender reads back only the data-blocks that differ between two steps. One that was changed after the last
step would stay as it is, beside older ones, and could point to data that the undo has freed. While Global
Undo is off Blender reads back everything, so it is turned off for the length of such an undo.
"""

import bpy
from bpy.app import handlers

from .background import Listener


class UndoGuard:
    def __init__(self) -> None:
        self.is_needed = False  # Set it after such a change.
        self._address = 0  # of a scene, which moves when everything is read back
        self._was_dirty: bool | None = None  # whether the preferences needed saving, while they are switched
        self.listener = Listener(
            (handlers.undo_pre, self._before),
            (handlers.redo_pre, self._before),
            (handlers.undo_post, self._after),
            (handlers.redo_post, self._after),
        )

    def _before(self, *_: object) -> None:
        preferences = bpy.context.preferences
        if self.is_needed and preferences.edit.use_global_undo:
            self._address, self._was_dirty = bpy.data.scenes[0].as_pointer(), preferences.is_dirty
            preferences.edit.use_global_undo = False

    def _after(self, *_: object) -> None:
        preferences = bpy.context.preferences
        if self._was_dirty is not None:
            preferences.edit.use_global_undo = True
            preferences.is_dirty, self._was_dirty = self._was_dirty, None
            # A step of Edit Mode reads back no data-block, and leaves the change for a later one.
            self.is_needed = any(scene.as_pointer() == self._address for scene in bpy.data.scenes)
