"""Finds the cheapest chain of nodes between two, and pulls it straight."""

from collections.abc import Callable
from heapq import heappop, heappush
from math import inf, sqrt

import numpy as np

from ..arrays import Floats
from .graph import BLOCKED, NONE, FloorGraph, Nodes

# A link costs this many times its length at 0, 1, 2 and more cells from where the floor ends.
CROWDING = (3.0, 1.6, 1.2, 1.0)
CLIMBING = 2.0  # Beside a step, a link costs this many times its length more.
STEP = 0.5  # The floor has a step where it rises by more than this share of a cell.
DROP_COST = 40.0  # cells. A route takes a detour this long to avoid a drop off a ledge, or a jump.
DARING = 3.0  # A jump with nothing to spare costs this many drops more.
GREED = 1.05  # The estimate of what is left counts a little extra, so that ties are not all explored.
_LENGTHS = (1.0,) * 4 + (sqrt(2),) * 4


class Search:
    """Holds the costs of a graph's links. Make a new one when the graph has grown."""

    def __init__(self, graph: FloorGraph, costs: Callable[[Floats], Floats] | None = None) -> None:
        """`costs` gives what a metre costs at each of (N, 3) places, from 1 up."""
        self.graph, self.count = graph, graph.count
        links = graph.links[: graph.count]
        self._walks = walks = np.maximum(np.vstack([links, np.full(4, NONE, np.int32)]), NONE)
        self._drops: dict[int, list[tuple[int, float]]] = {}  # and jumps, each with its cost
        for node, target in sorted(graph.drops):
            walks[node, walks[node] == target] = NONE
            self._drops.setdefault(node, []).append((target, DROP_COST))
        for (node, target), jump in graph.jumps.items():
            cost = DROP_COST * (1 + DARING * (1 - jump.spare) ** 4) + jump.gap / graph.cell
            self._drops.setdefault(node, []).append((target, cost))
        # A diagonal is allowed where both ways round the square lead to the same node.
        corners = [(walks[walks[:, way], way - 1], walks[walks[:, way - 1], way]) for way in range(4)]
        self._neighbours = np.column_stack([walks, *(np.where(a == b, a, NONE) for a, b in corners)])
        is_crowded = np.append((links == BLOCKED).any(axis=1), False)
        is_crowded[list(graph.barriers)] = True
        self._costs = np.full(len(walks), CROWDING[-1])
        for cost in CROWDING[:-1]:
            self._costs[is_crowded] = np.maximum(self._costs[is_crowded], cost)
            is_crowded = is_crowded | is_crowded[walks].any(axis=1)
        # Steps cost extra, so that a route goes round a bench and not over it.
        rises = np.abs(graph.feet[walks[:-1], 2] - graph.feet[: graph.count, 2, None])
        self._costs[:-1] += CLIMBING * ((rises > STEP * graph.cell) & (walks[:-1] != NONE)).any(axis=1)
        own = np.append(costs(graph.feet[: graph.count]), 1.0) if costs else np.ones(len(walks))
        # A route keeps a cell from a pavement's edge.
        self._dislikes = np.maximum(own, own[walks].max(axis=1))
        self._is_cheap = own == 1.0
        self._cells = graph.cells_at(graph.feet[: graph.count])

    def chain(self, first: int, last: int) -> list[int] | None:
        """Finds the cheapest chain of nodes by A*, or None if there is no way."""
        goal_x, goal_y = self._cells[last].tolist()
        spent, before, done = {first: 0.0}, {first: NONE}, set()
        waiting = [(0.0, first)]
        while waiting and last not in done:
            _, node = heappop(waiting)
            if node in done:
                continue
            done.add(node)
            steps = zip(self._neighbours[node].tolist(), _LENGTHS, strict=True)
            for other, length in (*steps, *self._drops.get(node, ())):
                if other == NONE or other in done:
                    continue
                cost = spent[node] + length * (self._costs.item(other) + self._dislikes.item(other) - 1.0)
                if cost < spent.get(other, inf):
                    spent[other], before[other] = cost, node
                    x, y = abs(self._cells.item(other, 0) - goal_x), abs(self._cells.item(other, 1) - goal_y)
                    heappush(waiting, (cost + GREED * (max(x, y) + (sqrt(2) - 1) * min(x, y)), other))
        if last not in done:
            return None
        chain = [last]
        while chain[-1] != first:
            chain.append(before[chain[-1]])
        return chain[::-1]

    def reached_from(self, first: int) -> Nodes:
        is_reached, ring = np.zeros(self.count, bool), np.array([first])
        jumps = np.array(list(self.graph.jumps), np.int32).reshape(-1, 2)
        while len(ring):
            is_reached[ring] = True
            ring = np.unique(np.append(self.graph.links[ring], jumps[np.isin(jumps[:, 0], ring), 1]))
            ring = ring[(ring >= 0) & ~is_reached[ring]]
        return np.flatnonzero(is_reached).astype(np.int32)

    def linked(self, chain: list[int]) -> list[int]:
        """Replaces each diagonal of a chain by two links, each of which is known to be walkable."""
        nodes = chain[:1]
        for node in chain[1:]:
            around = self._neighbours[nodes[-1]].tolist()
            way = around.index(node)
            nodes += [around[way - 4], node] if way >= 4 else [node]
        return nodes

    def pulled(self, chain: list[int]) -> tuple[Floats, list[int]]:
        """Cuts the corners of a chain that has no drop. Gives its points, and the nodes that they pass."""
        feet, first = self.graph.feet, 0
        points, nodes = [feet[chain[:1]]], chain[:1]
        while first < len(chain) - 1:
            line, last, beyond = chain[first + 1 : first + 2], first + 1, len(chain)
            while beyond - last > 1:
                middle = min((last + beyond) // 2, 2 * last - first + 1)
                stretch = chain[first : middle + 1]
                seen = self._line(chain[first], chain[middle], self._costs[stretch].max())
                if seen and self._dislikes[seen].mean() <= 1.01 * self._dislikes[stretch[1:]].mean():
                    line, last = seen, middle
                else:
                    beyond = middle
            straight = np.linspace(feet[chain[first]], feet[chain[last]], len(line) + 1)[1:]
            straight[:, 2] = feet[line, 2]
            points.append(straight)
            nodes, first = nodes + line, last
        return np.concatenate(points), nodes

    def near(self, nodes: list[int], links: int) -> list[int]:
        """Lists the nodes within so many links of these."""
        found = np.array(nodes)
        for _ in range(links):
            found = np.unique(np.append(self._walks[found], found))
        return found[found != NONE].tolist()

    def verges(self, nodes: list[int], links: int) -> list[int]:
        """Lists the dear nodes within so many links of the parts of a route that are on cheap floor."""
        dear = [node for node in nodes if not self._is_cheap[node]]
        near = set(self.near(nodes, links)).difference(self.near(dear, 2 * links) if dear else ())
        return [node for node in sorted(near) if not self._is_cheap[node]]

    def _line(self, node: int, last: int, worst: float) -> list[int] | None:
        """Follows links along a straight line, if none of its nodes costs more than `worst`."""
        x, y = (self._cells[last] - self._cells[node]).tolist()
        line, across, along = [], 0, 0
        while across < abs(x) or along < abs(y):
            if (2 * across + 1) * abs(y) < (2 * along + 1) * abs(x):
                across, way = across + 1, 0 if x > 0 else 2
            else:
                along, way = along + 1, 1 if y > 0 else 3
            node = self._walks.item(node, way)
            if node == NONE or self._costs.item(node) > worst:
                return None
            line.append(node)
        return line if node == last else None
