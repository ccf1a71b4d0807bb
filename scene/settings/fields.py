"""Short forms for declaring settings that a simulation reads once, and that therefore cannot be keyed."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty


def number(name: str, description: str, default: float, limits: tuple[float, float], **more: Any) -> Any:
    low, high = limits
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=low,
        max=min(high, 1e30),
        options=set(),
        **more,
    )


def switch(name: str, description: str, default: bool) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=set())
