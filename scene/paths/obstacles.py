"""Puts what stops a character into words."""

from collections.abc import Sequence
from math import inf

from ...physics import CharacterSpec
from ...physics.character.obstacles import Barrier, Obstacle
from ...physics.navigation.graph import Hop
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


def describe_miss(jump: Hop) -> str:
    rise = f", {metres_text(abs(jump.rise))} {'up' if jump.rise > 0 else 'down'}" * (abs(jump.rise) > 0.05)
    return (
        f"a gap of {metres_text(max(jump.gap, 0.0))}{rise}, and {max(-jump.spare, 0.01):.0%} too far to jump"
    )


def describe_route(hardest: Sequence[Obstacle], jumps: Sequence[Hop]) -> str:
    """Gives a sentence on what a route asks of a body, or nothing for one over open, level floor."""
    parts = []
    for kind, words, pick in (
        (Barrier.GAP, "narrowest gap", min),
        (Barrier.SLOPE, "steepest slope", max),
        (Barrier.STEP, "largest step", max),
        (Barrier.DROP, "largest drop", max),
    ):
        if found := [each for each in hardest if each.kind is kind and each.collider]:
            worst = pick(found, key=lambda each: each.size)
            size = (slope_text if kind is Barrier.SLOPE else metres_text)(worst.size)
            parts.append(f'{words} {size} at "{worst.collider and worst.collider.name}"')
    if jumps:
        spare = min(jump.spare for jump in jumps)
        parts.append(f"{len(jumps)} jump{'s' * (len(jumps) > 1)}, with {spare:.0%} to spare")
    return f"On the way: {'; '.join(parts)}" if parts else ""
