"""Saves the state of objects, and puts it back into the same objects."""

from collections import deque
from collections.abc import Iterable
from enum import Enum
from functools import cache
from types import FunctionType, MethodType
from typing import Any

import numpy as np

_CONTAINERS = (list, dict, set, deque)
_PLAIN = {float, int, bool, str, type(None)}
_VALUES = (float, int, str, bytes, range, slice, type, Enum, FunctionType, np.generic)
_COLLISION = f"{__package__}.collision."


class Stateful:
    """The base of every class whose attributes change as a simulation steps. A snapshot saves them all."""


class Snapshot:
    """Holds a shallow copy of each `Stateful` object that the roots lead to, and of each container.

    An array is not copied but made read-only, so a step must replace it. The world and its caches, frozen
    dataclasses and classes with `is_constant = True` are shared. Any other object raises `ValueError`, since
    a restore would miss its changes.
    """

    def __init__(self, roots: Iterable[object]) -> None:
        self._copies: list[tuple[Any, Any]] = []
        self.roots: tuple[Any, ...] = tuple(roots)
        waiting = list(self.roots)
        arrays = []
        seen: set[int] = set()
        while waiting:
            item = waiting.pop()
            if type(item) in _PLAIN or id(item) in seen:
                continue
            seen.add(id(item))
            if isinstance(item, tuple | frozenset):
                waiting += item
            elif isinstance(item, _CONTAINERS):
                self._copies.append((item, item.copy()))
                waiting += [*item, *item.values()] if isinstance(item, dict) else item
            elif isinstance(item, Stateful):
                waiting.append(vars(item))
            elif isinstance(item, np.ndarray):
                arrays.append(item)
            elif isinstance(item, MethodType):
                waiting.append(item.__self__)
            elif not _is_shared(item.__class__):
                raise ValueError(
                    f"a snapshot cannot hold a {type(item).__qualname__}. Derive that class from Stateful, "
                    "or set its is_constant to True if no step changes it"
                )
        for array in arrays:
            array.flags.writeable = False

    def restore(self) -> None:
        for container, copy in self._copies:
            container.clear()
            if isinstance(container, dict | set):
                container.update(copy)
            else:
                container.extend(copy)


@cache
def _is_shared(kind: type) -> bool:
    is_of_world = any(base.__module__.startswith(_COLLISION) for base in kind.__mro__)
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return is_of_world or is_frozen or issubclass(kind, _VALUES) or getattr(kind, "is_constant", False)
