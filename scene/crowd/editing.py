"""Takes a person out of a crowd."""

from bpy.types import Object

from ..baking import clear_bake
from ..notes import Note
from ..rig import linking
from ..traffic.copies import ARROW_SIZE


def make_hero(start: Object) -> list[Note]:
    """They go back to where they start, to be directed as any character is."""
    linking.unlock(start)
    notes, settings = clear_bake([start]), start.wheelcaster
    settings.crowd.enabled, settings.follow.preview, settings.delivery.channels = False, True, True
    start.empty_display_size /= ARROW_SIZE
    return notes
