"""What a follower is to do at places along its path."""

from collections.abc import Sequence
from typing import NamedTuple

from ...vectors import Vec3


class Mark(NamedTuple):
    name: str
    point: Vec3  # the mark is where the path, after the mark before, passes nearest to this
    time: float | None = None  # s from the start at which to arrive
    speed: float | None = None  # m/s along the way of travel, so never below 0
    hold: float = 0.0  # s to stand there
    reverse: bool = False
    drift: float = 0.0  # rad by which the nose is turned to the left of rolling along the path
    after: float | None = None  # m along the line from the mark before, if it was read off a target's track
    offset: float = 0.0  # m to the left of the line
    land: bool = False  # whether the jump before it is to come down here
    kick: float = 0.0  # m/s upward under the left side, or below 0 the right
    jump: float = 0.0  # Above 0, a character jumps from here to the next mark, at up to so many m/s.

    @property
    def stops(self) -> bool:
        return self.reverse or self.hold > 0 or self.speed == 0

    @property
    def set_speed(self) -> float | None:
        return 0.0 if self.stops else self.speed

    @property
    def sets_pace(self) -> bool:
        return self.time is not None or self.set_speed is not None


class Jump(NamedTuple):
    """The flight that is to end on a mark."""

    mark: Mark
    lip: float  # m of travel
    spot: float


class MarkError(ValueError):
    """`problem` continues a sentence that begins with the mark's name, and ends with the way out."""

    def __init__(self, mark: Mark, problem: str) -> None:
        super().__init__(f'The mark "{mark.name}" {problem}')
        self.mark, self.problem = mark, problem


def check_settings(marks: Sequence[Mark]) -> None:
    """Refuses what is contradictory wherever the marks lie."""
    earliest, before = 0.0, None
    if marks and marks[-1].jump:
        raise MarkError(marks[-1], "has Jump on, and no mark after it to land on. Add one, or turn Jump off")
    for mark in marks:
        if mark.speed and mark.stops:
            stop = "Reverse" if mark.reverse else "a Hold"
            raise MarkError(mark, f"has both a Speed and {stop}, which stops there. Turn one of them off")
        if mark.land and mark.set_speed is not None:
            raise MarkError(
                mark, "has Land on, which chooses its speed. Turn off its Speed, Hold and Reverse"
            )
        if mark.time is not None:
            if before and mark.time <= earliest:
                raise MarkError(
                    mark,
                    f'is out of order: its Frame is not after the rig leaves "{before.name}". '
                    "Choose a later frame, or shorten the holds before it",
                )
            earliest = mark.time
        if mark.time is not None or mark.hold:
            earliest, before = earliest + mark.hold, mark
