"""When a rig meets its marks, and moving those moments. Frames are those of the action."""

from collections.abc import Sequence
from math import ceil, floor, inf
from typing import NamedTuple

from bpy.types import Object, Scene

from ..blender.clock import Clock
from ..blender.evaluation import unless_deleted
from ..errors import SceneError
from ..rig import linking
from ..rig.cues import Cue, frame_of, last_rehearsed
from ..rig.inputs import delay_of
from ..simulate.findings import Visit


class MarkTime(NamedTuple):
    number: int  # its index in the rig's list
    name: str
    frame: float
    hold: int  # frames
    is_set: bool  # whether the user has given it a frame


def mark_times(scene: Scene, start: Object, visits: Sequence[Visit]) -> list[MarkTime]:
    """One that has no frame of its own is where the preview has met it, if it has."""
    found, follow = [], start.wheelcaster.follow
    is_directed = unless_deleted(start.wheelcaster.path) and not unless_deleted(follow.target)
    for number, mark in enumerate(follow.marks if is_directed else ()):
        frame = _set_frame(scene, start, number)
        if frame is None and number < len(visits):
            frame = visits[number].frame
        if frame is not None and mark.object:
            found.append(MarkTime(number, mark.object.name, frame, mark.hold, mark.use_frame))
    return found


class Retiming:
    """Moves one mark by whole frames from where it was, and keeps the marks in order."""

    def __init__(self, scene: Scene, start: Object, times: Sequence[MarkTime], dragged: MarkTime) -> None:
        linking.unlock(start)
        self._scene, self._start, self._dragged = scene, start, dragged
        marks = start.wheelcaster.follow.marks
        self._before = [(mark.use_frame, mark.frame) for mark in marks]
        self._later = [each for each in times if each.is_set and each.number > dragged.number]
        earlier = [each for each in times if each.is_set and each.number < dragged.number]
        opening = MarkTime(0, "", Clock.of(scene).first_frame + delay_of(start), 0, True)

        def room(one: MarkTime, other: MarkTime) -> float:
            return float(
                other.frame - one.frame - sum(mark.hold for mark in marks[one.number : other.number])
            )

        self._least = min(1 - floor(room([opening, *earlier][-1], dragged)), 0)
        self._most = max(ceil(room(dragged, self._later[0])) - 2 + dragged.is_set, 0) if self._later else inf

    def move(self, frames: float, carry: bool) -> int:
        """With `carry`, the later marks that have a frame go along. Returns by how many frames it moved."""
        marks = self._start.wheelcaster.follow.marks
        shift = int(min(max(round(frames), self._least), inf if carry else self._most))
        for mark, before in zip(marks, self._before, strict=True):
            if (mark.use_frame, mark.frame) != before:
                mark.use_frame, mark.frame = before
        for each in (self._dragged, *self._later * carry) if shift else ():
            marks[each.number].use_frame = True
            # A mark that counts from a moved one has moved already.
            if (now := _set_frame(self._scene, self._start, each.number)) is not None:
                marks[each.number].frame += round(each.frame + shift - now)
            elif each.is_set:
                marks[each.number].frame += shift
            else:
                self.move(0, False)
                raise SceneError(f'The mark "{each.name}" counts from another. Turn on its Frame first.')
        return shift


def _set_frame(scene: Scene, start: Object, number: int) -> float | None:
    cue = Cue(start, number)
    try:
        return frame_of(scene, cue, last_rehearsed) if cue.settings.use_frame else None
    except SceneError:  # The preview and the bake tell of it.
        return None
