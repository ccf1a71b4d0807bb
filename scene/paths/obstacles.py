"""Puts what stops a character into words."""

from math import inf

from ...physics import CharacterSpec
from ...physics.character.obstacles import Barrier, Obstacle
from ..blender.units import metres_text, slope_text


def describe(obstacle: Obstacle, spec: CharacterSpec) -> str:
    """Names the object, and gives its measure beside the character's own."""
    name, size = f'"{obstacle.collider.name}"' if obstacle.collider else "", obstacle.size
    match obstacle.kind:
        case Barrier.STEP:
            return (
                f"a step of {metres_text(size)} on {name}, and Step Height is {metres_text(spec.step_height)}"
            )
        case Barrier.SLOPE:
            return (
                f"a slope of {slope_text(size)} on {name}, and Slope Limit is {slope_text(spec.slope_limit)}"
            )
        case Barrier.GAP:
            return (
                f"a gap of {metres_text(size)} at {name}, and the body is {metres_text(2 * spec.radius)} wide"
            )
        case Barrier.HEADROOM:
            return f"headroom of {metres_text(size)} under {name}, and Height is {metres_text(spec.height)}"
        case Barrier.DROP if not name:
            return "a place with no floor"
        case Barrier.DROP:
            return f"the edge of {name}, with " + (
                "no floor below" if size == inf else f"a drop of {metres_text(size)}"
            )
    return f"the side of {name}"
