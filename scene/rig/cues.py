"""Works out the frames of marks that count from when another rig gets to one of its own."""

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Object, PropertyGroup, Scene

from ..blender.evaluation import unless_deleted
from ..errors import SceneError
from .inputs import delay_of
from .rigs import starts_in


class Cue(NamedTuple):
    """A mark of a rig."""

    start: Object
    number: int

    @property
    def settings(self) -> PropertyGroup:
        return self.start.wheelcaster.follow.marks[self.number]

    def __str__(self) -> str:
        return f'"{getattr(self.settings.object, "name", self.number + 1)}" of "{self.start.name}"'


# It gives the frame at which a rig meets a mark, if it does, for marks that are waiting for that.
Rehearsal = Callable[[Cue, tuple[Cue, ...]], float | None]

_rehearsed: dict[tuple[int, int], float] = {}  # the latest of those frames, by the start's id and the number


def last_rehearsed(cue: Cue, _waiting: tuple[Cue, ...]) -> float | None:
    """Stands in for a rehearsal where there is no time for one."""
    return _rehearsed.get((cue.start.session_uid, cue.number))


def relative_marks(start: Object) -> list[Cue]:
    marks = enumerate(start.wheelcaster.follow.marks)
    return [Cue(start, number) for number, mark in marks if mark.use_frame and mark.relative_to]


def awaited(scene: Scene, cue: Cue) -> Cue | None:
    """The mark that one counts from. Where rigs share its object, another rig goes before the mark's own."""
    obj = unless_deleted(cue.settings.relative_to)
    found = [
        Cue(start, number)
        for start in starts_in(scene)
        for number, mark in enumerate(start.wheelcaster.follow.marks)
        if obj and mark.object == obj
    ]
    return min(found, key=lambda each: each.start == cue.start, default=None)


def awaited_rigs(scene: Scene, start: Object) -> list[Object]:
    """The other rigs whose timing decides this one's."""
    found = [start]
    for rig in found:
        others = (awaited(scene, cue) for cue in relative_marks(rig))
        found += {other.start for other in others if other}.difference(found)
    return found[1:]


def frame_of(scene: Scene, cue: Cue, rehearse: Rehearsal, waiting: tuple[Cue, ...] = ()) -> float:
    """The frame of the shot at which a rig is at a mark, which those that are `waiting` need to know."""
    mark = cue.settings
    if cue in waiting:
        circle = " and ".join(map(str, waiting[waiting.index(cue) :]))
        raise SceneError(f"The marks {circle} wait for each other. Clear Relative To on one of them.")
    if not mark.use_frame:
        if (frame := rehearse(cue, (*waiting, cue))) is None:
            raise SceneError(
                f"The mark {waiting[-1]} counts from {cue}, which does not get there within the shot. "
                "Give that mark a Frame, or lengthen the frame range."
            )
        _rehearsed[cue.start.session_uid, cue.number] = frame
        return frame
    if not mark.relative_to:
        return mark.frame + delay_of(cue.start)
    if not (other := awaited(scene, cue)):
        raise SceneError(
            f'The mark {cue} counts from "{mark.relative_to.name}", which is no mark of a rig in this scene. '
            "Choose a mark, or clear Relative To."
        )
    return mark.frame + frame_of(scene, other, rehearse, (*waiting, cue))
