"""The NLA tracks with which a person of a crowd plays shared loops. They go with the bake."""

from bpy.types import Action, NlaTrack, Object

from ..blender import rollback
from . import ownership

LOOP = "wheelcaster_loop"  # a custom property that marks the actions of those loops


def remove_loop_tracks(obj: Object) -> None:
    """A failed bake could not put a strip back, so within one the tracks are muted until it has succeeded."""
    tracks = (
        [track for track in obj.animation_data.nla_tracks if _is_loop(track)] if obj.animation_data else []
    )
    for track in tracks:
        track.mute = True

    def remove() -> None:
        actions = {strip.action for track in tracks for strip in track.strips}
        for track in tracks:
            obj.animation_data.nla_tracks.remove(track)
        discard_loops(actions)

    if tracks:
        rollback.delete((), remove)


def discard_loops(actions: set[Action]) -> None:
    """Removes those that nobody plays. One that the user has edited stays in the file."""
    unused = [action for action in actions if not action.users]
    for action in unused:
        action.use_fake_user = not ownership.is_untouched(action)
    if ours := [action for action in unused if not action.use_fake_user]:
        ownership.remove(ours)


def _is_loop(track: NlaTrack) -> bool:
    return len(track.strips) == 1 and bool((action := track.strips[0].action) and action.get(LOOP))
