"""Finds the bodies that can touch in a step, and groups those that can act on each other."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from ..vectors import length
from .body_shape import BodyShape

T = TypeVar("T", bound=Hashable)

KICK = 2.0  # A hit can give a body at most this many times the speed of the fastest one.
REACHES = 8.0  # The margin, in contact reaches, for what springs, engines and gravity add within a step.


def near_pairs(shapes: Sequence[BodyShape], dt: float) -> Iterator[tuple[int, int]]:
    """Rising pairs of indices, found by sweep and prune along X and then by the boxes round the shapes."""
    if len(shapes) < 2:
        return
    travel = KICK * max(shape.top_speed for shape in shapes) * dt
    radii = [shape.outline.radius + travel / 2 + REACHES * shape.outline.reach for shape in shapes]
    centers = [shape.body.center for shape in shapes]
    active: list[int] = []
    for one in sorted(range(len(shapes)), key=lambda index: centers[index][0] - radii[index]):
        x, y, z = centers[one]
        active = [other for other in active if centers[other][0] + radii[other] > x - radii[one]]
        for other in active:
            u, v, w = centers[other]
            if length((x - u, y - v, z - w)) < radii[one] + radii[other]:
                a, b = shapes[one], shapes[other]
                if a.gap_to(b) < travel + REACHES * max(a.outline.reach, b.outline.reach):
                    yield min(one, other), max(one, other)
        active.append(one)


def connected_groups(members: Iterable[T], links: Iterable[Iterable[T]]) -> list[list[T]]:
    """The members that chains of links join, by union-find. Groups and members keep the order given."""
    parents = {member: member for member in members}

    def root(member: T) -> T:
        while (parent := parents[member]) is not member:
            parents[member] = parents[parent]
            member = parents[member]
        return member

    for link in links:
        first, *others = map(root, link)
        for other in others:
            parents[other] = first
    groups: dict[T, list[T]] = {}
    for member in parents:
        groups.setdefault(root(member), []).append(member)
    return list(groups.values())
