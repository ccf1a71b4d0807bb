"""Writes measures as a person would. Every message and label gets its figures from here."""

from math import degrees, floor, isfinite, log10, radians, tan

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


def speed_text(speed: float) -> str:
    """Every label and message gives a speed in m/s.

    The fields are in that unit because they can be keyed, and the Graph Editor shows a key as it is stored.
    """
    return f"{speed:z.1f} m/s"
