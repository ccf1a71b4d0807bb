"""The add-on's preferences."""

Color = tuple[float, float, float, float]

_COLORS: dict[str, Color] = {
    "shape": (0.3, 0.7, 1.0, 1.0),
    "contact": (1.0, 0.85, 0.2, 1.0),
    "normal": (0.3, 1.0, 0.4, 1.0),
    "face_normal": (0.8, 0.5, 1.0, 1.0),
    "miss": (0.6, 0.6, 0.6, 0.6),
    "warning": (1.0, 0.25, 0.2, 1.0),
    "travel": (1.0, 0.55, 0.15, 1.0),
    "force": (1.0, 0.3, 0.7, 1.0),
    "scenery": (0.2, 0.9, 0.8, 0.5),
    "text": (1.0, 1.0, 1.0, 1.0),
}


def color(name: str) -> Color:
    return _COLORS[name]
