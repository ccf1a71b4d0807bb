"""Lets a signal stop a command up to the moment when it begins to write, and no later."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
_received: list[int] = []


@contextmanager
def interruptible() -> Iterator[None]:
    """Within it, a signal raises `KeyboardInterrupt` with its number, so that scratch files are removed."""
    wanted = (each for each in _STOPS if signal.getsignal(each) != signal.SIG_IGN)
    before = {each: signal.signal(each, _interrupt) for each in wanted}
    try:
        yield
    finally:
        _received.clear()
        for each, handler in before.items():
            signal.signal(each, handler or signal.SIG_DFL)


def see_through() -> None:
    """Has an `interruptible` block run to its end from here. Blender cannot be stopped in mid-write."""
    for each in _STOPS:
        if signal.getsignal(each) is _interrupt:
            signal.signal(each, signal.SIG_IGN)
    if _received:  # Blender swallows an exception in a handler or a driver.
        raise KeyboardInterrupt(_received[0])


def _interrupt(number: int, _frame: object) -> None:
    _received.append(number)
    raise KeyboardInterrupt(number)
