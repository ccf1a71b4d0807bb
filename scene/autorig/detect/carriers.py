"""The numbers that say what carries a triangle of a model. Those from `BODY` up are the vehicle proper."""

from .islands import Array

HELPER = -3  # A modeller's ball or box goes along with the body and touches nothing.
GROUND = -2  # Scenery that came with the model stays behind.
SHADOW = -1  # A flat patch under the body goes along, flat on the road, and touches nothing.
BODY = 0
STEERING_WHEEL = 1000  # The wheels and their knuckles have the numbers between `BODY` and this.
FORK = 1001
_LEGS = 1500
TRAILERS = 2000  # The numbers above this outweigh the others in a face that has several.
_SAWN = 3000


def body_of(unit: int) -> int:
    """The body of the first vehicle of a combination, or of a trailer behind it."""
    return TRAILERS + unit if unit else BODY


def legs_of(unit: int) -> int:
    """What props up a trailer's nose: its landing legs or its jockey wheel."""
    return _LEGS + unit


def sawn(unit: int) -> int:
    """Faces that run from the unit ahead into this trailer, and have to be cut in two."""
    return _SAWN + unit


def spinning(wheel: int) -> int:
    return 2 * wheel + 1


def steering(wheel: int) -> int:
    """The wheel's knuckle."""
    return 2 * wheel + 2


def is_running_gear(carriers: Array) -> Array:
    return (carriers > BODY) & (carriers < STEERING_WHEEL)


def trailer_of(carrier: int) -> int:
    """The unit that a trailer's body, legs or sawn faces are numbered after. Any other carrier gives 0."""
    return next((carrier - first for first in (_SAWN, TRAILERS, _LEGS) if carrier >= first), 0)
