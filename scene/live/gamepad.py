"""Reads gamepads through PySDL2, which comes only with the per-platform zips and the `gamepad` extra."""

import warnings
from importlib.util import find_spec
from math import hypot
from typing import Any, NamedTuple

from ..errors import SceneError

Stick = tuple[float, float]  # to the right and up, within the unit circle

FULL_TRAVEL = 32767  # what SDL reads at the end of an axis
DECIMALS = 3  # Finer changes are a sensor's noise, and each would be a key in the take.


class PadState(NamedTuple):
    """Buttons have SDL's names, which are those of an Xbox pad: "a", "start", "dpup" and so on."""

    left_stick: Stick = (0.0, 0.0)
    right_stick: Stick = (0.0, 0.0)
    left_trigger: float = 0.0
    right_trigger: float = 0.0
    held: frozenset[str] = frozenset()
    pressed: frozenset[str] = frozenset()  # since the last poll, even if released again


def is_available() -> bool:
    return find_spec("sdl2") is not None


class Gamepads:
    """All that are plugged in, read as one, so that the user can pick up any. Close it after use."""

    def __init__(self, dead_zone: float) -> None:
        """`dead_zone` is the share of a stick's or a trigger's travel that counts as rest."""
        with warnings.catch_warnings(action="ignore"):  # PySDL2 warns of which binaries it uses.
            import sdl2
        self._sdl, self._dead_zone = sdl2, dead_zone
        self._open: dict[int, Any] = {}  # by SDL's instance id
        # SDL has no window of its own to take the focus, and Ctrl+C belongs to Blender.
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"1")
        sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
        # On Windows, an Xbox pad sends window messages, which only this thread of SDL's would read.
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_THREAD, b"1")
        if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER):
            raise SceneError(
                f"Gamepads cannot be read: {sdl2.SDL_GetError().decode(errors='replace')}. "
                "Turn off Use Gamepad in Wheelcaster's preferences."
            )
        self.poll()  # A button that is down already is no press.

    def __len__(self) -> int:
        return len(self._open)

    def close(self) -> None:
        while self._open:
            self._sdl.SDL_GameControllerClose(self._open.popitem()[1])
        self._sdl.SDL_QuitSubSystem(self._sdl.SDL_INIT_GAMECONTROLLER)

    def poll(self) -> PadState:
        sdl = self._sdl
        self._follow_plugs()
        event, pressed = sdl.SDL_Event(), set()
        while sdl.SDL_PollEvent(event):
            if event.type == sdl.SDL_CONTROLLERBUTTONDOWN:
                pressed.add(event.cbutton.button)
        held = {
            button
            for pad in self._open.values()
            for button in range(sdl.SDL_CONTROLLER_BUTTON_MAX)
            if sdl.SDL_GameControllerGetButton(pad, button)
        }
        return PadState(
            self._stick(sdl.SDL_CONTROLLER_AXIS_LEFTX, sdl.SDL_CONTROLLER_AXIS_LEFTY),
            self._stick(sdl.SDL_CONTROLLER_AXIS_RIGHTX, sdl.SDL_CONTROLLER_AXIS_RIGHTY),
            self._trigger(sdl.SDL_CONTROLLER_AXIS_TRIGGERLEFT),
            self._trigger(sdl.SDL_CONTROLLER_AXIS_TRIGGERRIGHT),
            self._names(held),
            self._names(pressed),
        )

    def _follow_plugs(self) -> None:
        sdl = self._sdl
        sdl.SDL_GameControllerUpdate()
        plugged = {
            sdl.SDL_JoystickGetDeviceInstanceID(index): index
            for index in range(sdl.SDL_NumJoysticks())
            if sdl.SDL_IsGameController(index)
        }
        for gone in self._open.keys() - plugged.keys():
            sdl.SDL_GameControllerClose(self._open.pop(gone))
        for new in plugged.keys() - self._open.keys():
            if pad := sdl.SDL_GameControllerOpen(plugged[new]):
                self._open[new] = pad

    def _stick(self, across: int, down: int) -> Stick:
        """The dead zone is round, so that it bends no direction."""
        sticks = [(self._axis(pad, across), -self._axis(pad, down)) for pad in self._open.values()]
        x, y = max(sticks, key=lambda stick: hypot(*stick), default=(0.0, 0.0))
        scale = self._past_dead_zone(hypot(x, y)) / (hypot(x, y) or 1.0)
        return round(x * scale, DECIMALS), round(y * scale, DECIMALS)

    def _trigger(self, axis: int) -> float:
        travel = max((self._axis(pad, axis) for pad in self._open.values()), default=0.0)
        return round(self._past_dead_zone(travel), DECIMALS)

    def _axis(self, pad: Any, axis: int) -> float:
        return self._sdl.SDL_GameControllerGetAxis(pad, axis) / FULL_TRAVEL

    def _past_dead_zone(self, travel: float) -> float:
        """It rises from 0 at the dead zone's edge, so that the smallest inputs are still there."""
        return min(max(travel - self._dead_zone, 0.0) / (1 - self._dead_zone), 1.0)

    def _names(self, buttons: set[int]) -> frozenset[str]:
        return frozenset(self._sdl.SDL_GameControllerGetStringForButton(each).decode() for each in buttons)
