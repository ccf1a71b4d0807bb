"""Lets a caller that must stay responsive run the rehearsals of a follower's set-up a step at a time."""

from collections.abc import Callable, Generator, Iterator
from contextvars import ContextVar
from typing import TypeVar

Made = TypeVar("Made")
Rehearsing = Generator[None, None, float]

_results = ContextVar[Iterator[float] | None]("results", default=None)


class UnrehearsedError(Exception):
    """Its argument is the rehearsal that has to be run first."""


def outcome(rehearsal: Rehearsing) -> float:
    """Runs a rehearsal to its end, unless `patiently` is to run it or has done so."""
    if (results := _results.get()) is not None:
        if (result := next(results, None)) is None:
            raise UnrehearsedError(rehearsal)
        return result
    while True:
        try:
            next(rehearsal)
        except StopIteration as end:
            return float(end.value)


def patiently(make: Callable[[], Made]) -> Generator[float, None, Made]:
    """Gives what `make` makes. It is broken off at each rehearsal, and called again after that."""
    results: list[float] = []
    while True:
        token = _results.set(iter(results))
        try:
            return make()
        except UnrehearsedError as error:
            rehearsal = error.args[0]
        finally:
            _results.reset(token)
        try:
            while True:
                next(rehearsal)
                yield 0.0
        except StopIteration as end:
            results.append(end.value)
        except Exception:  # It fails again in its place, where the caller knows which rig to name.
            return make()
