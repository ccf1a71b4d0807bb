"""Passes Blender's key and mouse events on to a live session."""

from math import radians
from typing import NamedTuple

from bpy.types import Event

from ..scene.live.session import Session
from ..ui import preferences

KEEP_KEYS = ("RET", "NUMPAD_ENTER")
TURN = radians(0.15)  # for each pixel that the mouse moves
ZOOM = {"WHEELUPMOUSE": 1 / 1.15, "WHEELDOWNMOUSE": 1.15}
TRACKPAD_ZOOM = 1.005  # for each pixel of a pinch or a two-finger scroll
_STEERING = ("forward", "left", "back", "right")


class Heard(NamedTuple):
    """An event, read once.

    Blender has no name for the letter keys of a non-Latin layout, and logs each read of their type.
    """

    type: str
    value: str
    is_repeat: bool
    mouse_x: int
    mouse_y: int
    mouse_prev_x: int
    mouse_prev_y: int

    @classmethod
    def of(cls, event: Event) -> "Heard":
        is_foreign_repeat = event.is_repeat and not event.unicode.isascii()
        return cls(
            "" if is_foreign_repeat else event.type, *(getattr(event, name) for name in cls._fields[1:])
        )


class KeyListener:
    def __init__(self, session: Session) -> None:
        self._session, self._is_vehicle = session, session.actor.rig.is_vehicle
        own = ("handbrake",) if self._is_vehicle else ("run", "jump", "crouch", "teleport")
        self._keys = {
            action: preferences.keys(action) for action in (*_STEERING, *own, "reset", "view", "overlay")
        }
        self._turn = TURN * preferences.setting("mouse_sensitivity")
        self._up = -1.0 if preferences.setting("invert_mouse") else 1.0
        self._mouse: tuple[int, int] | None = None
        self.detailed = True  # whether the overlay shows more than the readout
        self.has_focus = True

    def hints(self) -> list[str]:
        """The keys, for the status bar."""
        names = {action: preferences.key_name(keys[0]) for action, keys in self._keys.items() if keys}
        steering = " ".join(names.pop(action, "") for action in _STEERING)
        hints = [f"{steering}: {'Drive' if self._is_vehicle else 'Walk'}", "Mouse: Look"]
        hints += [f"{name}: {preferences.ACTIONS[action].label}" for action, name in names.items()]
        return ["Enter: Keep", *hints]

    def hear(self, event: Heard) -> None:
        # Blender has no event for the focus coming back, so the next use of a key or the mouse stands for it.
        self.has_focus |= event.value == "PRESS" or event.type == "MOUSEMOVE"
        if event.type == "WINDOW_DEACTIVATE":
            self._session.keys.release_all()
            self._mouse, self.has_focus = None, False
        elif event.type == "MOUSEMOVE":
            x, y = self._mouse or (event.mouse_x, event.mouse_y)
            self._mouse = event.mouse_x, event.mouse_y
            self._session.pilot.turn(
                (x - event.mouse_x) * self._turn, (event.mouse_y - y) * self._turn * self._up
            )
        elif event.type in ZOOM:
            self._session.pilot.zoom(ZOOM[event.type])
        elif event.type == "TRACKPADZOOM":  # Blender gives the size of a pinch as a move along X.
            self._session.pilot.zoom(TRACKPAD_ZOOM ** (event.mouse_prev_x - event.mouse_x))
        elif event.type == "TRACKPADPAN":
            self._session.pilot.zoom(TRACKPAD_ZOOM ** (event.mouse_y - event.mouse_prev_y))
        for action, keys in self._keys.items():
            if event.type in keys:
                self._key(action, event)

    def _key(self, action: str, event: Heard) -> None:
        pilot, keys = self._session.pilot, self._session.keys
        if event.value == "RELEASE":
            keys.release(action, event.type)
        elif action == "view":
            pilot.first_person ^= not event.is_repeat
        elif action == "overlay":
            self.detailed ^= not event.is_repeat
        else:
            keys.press(action, event.type)
