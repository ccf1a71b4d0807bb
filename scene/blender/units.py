"""Writes measures as a person would. Every message and label gets its figures from here."""

from math import degrees, floor, isfinite, log10, radians, tan

import bpy

_SPEED_UNITS = {"METRIC": ("km/h", 3.6), "IMPERIAL": ("mph", 1 / 0.44704), "NONE": ("m/s", 1.0)}
GENTLE = radians(10)  # Builders give a slope below this as a ratio.


def number_text(number: float, digits: int = 3) -> str:
    """That many significant digits, but every whole one, with no exponent and no zeros after the point."""
    decimals = max(digits - 1 - floor(log10(abs(number))), 0) if number and isfinite(number) else 0
    text = f"{number:z,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def metres_text(metres: float) -> str:
    if 0 < abs(metres) < 0.0995:
        return f"{number_text(metres * 1000, 2)} mm"
    if abs(metres) >= 10_000:
        return f"{number_text(metres / 1000)} km"
    return f"{number_text(metres, 2 if abs(metres) < 1 else 3)} m"


def angle_text(angle: float) -> str:
    return f"{number_text(degrees(angle), 2)}°"


def slope_text(angle: float) -> str:
    return (
        f"1:{number_text(1 / tan(angle))} ({angle_text(angle)})" if 0 < angle < GENTLE else angle_text(angle)
    )


def speed_unit() -> tuple[str, float]:
    """The unit in which the user reads speeds, and how many of it make 1 m/s."""
    addon = bpy.context.preferences.addons.get(__package__.removesuffix(".scene.blender"))
    is_plain = addon and addon.preferences and addon.preferences.si_speeds
    return _SPEED_UNITS["NONE" if is_plain else bpy.context.scene.unit_settings.system]


def speed_text(speed: float) -> str:
    unit, factor = speed_unit()
    shown = speed * factor
    return f"{shown:z.{0 if factor > 1 and abs(shown) >= 10 else 1}f} {unit}"
