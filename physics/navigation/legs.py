"""Makes a chain of nodes into a round line that the character is known to walk."""

from math import ceil, dist

import numpy as np

from ..arrays import Floats
from ..vectors import Vec3
from . import band
from .flood import Flood
from .floors import floors_near
from .search import Search
from .trial_walker import TrialWalker, Walk

STRAYING = 0.3  # Radii. A character that is pushed further than this off a line has not walked it.
BYPASS = 2  # Where the smooth line cannot be walked, the route follows the nodes for this many beyond.


def leg_along(flood: Flood, search: Search, chain: list[int], first: Vec3, last: Vec3) -> Floats:
    """Gives a smooth line from `first` to `last`, which lie at the ends of a chain that has no drop."""
    graph, radius = flood.graph, flood.shape.radius
    points, nodes = search.pulled(chain)
    near = search.near(nodes, links := ceil(band.ROOM * radius / graph.cell) + 2)
    barriers = [(x, y, graph.feet[node, 2]) for node in near for x, y in graph.barriers.get(node, ())]
    barriers += map(tuple, graph.feet[search.verges(nodes, links)])
    line = band.rounded(
        np.vstack([first, points[1:-1], last]), np.array(barriers), radius, flood.walker.stride
    )
    line = _walked(flood.walker, line, np.vstack([first, graph.feet[search.linked(nodes)], last]))
    # The round foot is above the floor on a slope, and on the edge of a step.
    line[1:-1] = floors_near(flood.shape, line[1:-1], radius, flood.shape.spec.step_height + radius).points
    return line


def _walked(walker: TrialWalker, line: Floats, links: Floats) -> Floats:
    """Walks the line. Where that fails it takes the links instead, each of which has been walked before."""
    radius = walker.character.spec.radius

    def link_near(point: Floats | Vec3) -> int:
        return int(np.linalg.norm(links - point, axis=1).argmin())

    def gets_to(walk: Walk, point: Floats, rise: float) -> bool:
        is_near = dist(walk.feet[:2], point[:2].tolist()) <= STRAYING * radius
        return is_near and not walk.has_fallen and abs(walk.feet[2] - point.item(2)) <= rise

    walker.character.position = line[0]
    way, index = [walker.character.position], 1
    joined, kept = 0, 1  # The first `kept` points of the way end on the link `joined`.
    while index < len(line):
        walk = walker.walk_on(*line[index, :2].tolist())
        if gets_to(walk, line[index], radius if index == len(line) - 1 else walker.character.height / 2):
            way.append((line.item(index, 0), line.item(index, 1), walk.feet[2]))
            index += 1
            continue
        while len(way) > kept:
            link = max(link_near(way[-1]), joined + 1)
            if gets_to(walker.walk(way[-1], *links[link, :2].tolist()), links[link], radius):
                joined = link - 1
                break
            way.pop()
        end = min(max(link_near(line[index]), joined) + BYPASS, len(links) - 1)
        way += map(tuple, links[joined + 1 : end + 1].tolist())
        joined, kept = end, len(way)
        walker.character.position = way[-1]
        while index < len(line) and (link_near(line[index]) <= end or end == len(links) - 1):
            index += 1
        if index == len(line) and end < len(links) - 1:
            index -= 1
    return np.array(way)
