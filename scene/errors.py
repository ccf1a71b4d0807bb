"""The errors that users are meant to read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class SceneError(Exception):
    """Something in the scene stops the work. The message names the object, the cause and the way out."""


class ArgumentError(SceneError, ValueError):
    """A program passed something unusable. As a `SceneError`, an operator reports it without a traceback."""


class RigError(SceneError):
    """It stops only the rigs with these start objects, so a bake can go on with the others."""

    def __init__(self, message: str, starts: Collection[object]) -> None:
        super().__init__(message)
        self.starts = starts


@contextmanager
def blaming(start: object) -> Iterator[None]:
    """Turns a `SceneError` within the block into a `RigError` of one rig."""
    try:
        yield
    except RigError:
        raise
    except SceneError as error:
        raise RigError(str(error), [start]) from error
