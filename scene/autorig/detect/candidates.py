"""All that could be a wheel: round islands, tyres welded to more, and what the user marked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....physics.vehicle.base_spec import MAX_WHEELS
from . import tolerances as tol
from .backdrop import is_ball
from .islands import Array, Islands, area_vectors, compact, components, lengths, middles, patches
from .layout import find_layout
from .rounds import (
    DIRECTIONS,
    Round,
    circle_through,
    fit_about,
    fit_rounds,
    goes_round,
    is_upright,
    outline,
    plane_of,
    sides,
)
from .two_wheelers import in_line

_CUT_HEIGHTS = (0.02, 0.05, 0.1, 0.17, 0.27, 0.4)  # of an island's height: where to look for feet under it
_LIKELIEST = 24
_MAX_FEET = 2 * MAX_WHEELS


def round_islands(model: Islands) -> list[Round]:
    """Tries the tallest islands, and those that are tallest for how low they stand.

    Fitting is the slow part of rigging. So the likeliest go first, and if they make a vehicle, its ground and
    its size rule out most of the others.
    """
    heights, tops = model.high[:, 2] - model.low[:, 2], model.high[:, 2] - model.low[:, 2].min()
    by_height, by_stance = (
        np.argsort(-rank, kind="stable")[: tol.MAX_ISLANDS]
        for rank in (heights, heights**2 / (tops + tol.TINY))
    )
    untried = np.zeros(model.count, bool)
    untried[by_height] = untried[by_stance] = True
    even = (np.abs(model.centers - (model.low + model.high) / 2) < 0.1 * model.sizes[:, None]).all(axis=1)
    found = _fit_islands(model, by_stance[even[by_stance]][:_LIKELIEST], untried)
    upright = [wheel for wheel in merge_coaxial(found) if is_upright(wheel)]
    if layout := find_layout(upright) or in_line(upright):
        smallest, largest = 2 * layout.radii.min(), 2 * layout.radii.max()
        bottoms = layout.local(model.centers)[:, 2] - (model.centers - model.low)[:, 2]
        stands = (bottoms < tol.ABREAST * heights) & (heights > tol.SMALLEST_WHEEL * tol.TREAD * largest)
        spare = even & (heights > tol.TREAD * smallest) & (heights * tol.TREAD < largest)
        untried &= stands | spare
    rest = np.flatnonzero(untried)
    return found + _fit_islands(model, rest[np.argsort(-heights[rest], kind="stable")], untried)


def _fit_islands(model: Islands, islands: Array, untried: Array) -> list[Round]:
    """Clears `untried` for these islands, and for the rims and discs that lie inside the tyres among them."""
    found = []
    for island in islands.tolist():
        if untried[island] and not is_ball(model, island):
            for wheel in fit_rounds(*model.mesh(island)):
                untried[rims := _rims(model, wheel)] = False
                found.append(replace(wheel, islands=frozenset({island, *rims.tolist()})))
        untried[island] = False
    return found


def _rims(model: Islands, wheel: Round) -> Array:
    along, radial = wheel.cylindrical(model.centers)
    shares = (model.high[:, 2] - model.low[:, 2]) / (2 * wheel.radius)
    coaxial = (radial < tol.COAXIAL * wheel.radius) & (np.abs(along) < wheel.width / 2)
    fits = (shares > tol.SMALLEST_WHEEL) & (shares < 0.9) & (model.sizes < 3 * wheel.radius)
    return np.flatnonzero(coaxial & fits & is_upright(wheel) & (wheel.width < 2 * wheel.radius))


def welded_tyres(model: Islands, island: int) -> list[Round]:
    """Tyres that are one surface with something else. Cut low enough, such an island falls into arcs."""
    vertices, triangles = model.mesh(island)
    bottom, top = model.low[island, 2], model.high[island, 2]
    lowest = vertices[:, 2][triangles].min(axis=1)
    found = []
    for share in _CUT_HEIGHTS:
        level = bottom + share * (top - bottom)
        for foot in _feet(vertices, triangles[lowest < level]):
            for axis in level_axes(foot):
                found += _tyre_over(foot, axis, vertices, triangles)
    return [replace(tyre, islands=frozenset({island})) for tyre in found]


def _feet(vertices: Array, triangles: Array) -> Iterator[Array]:
    """The vertices of each connected patch, lowest first."""
    vertices, triangles = compact(vertices, triangles)
    roots = patches(len(vertices), triangles)
    for root in list(dict.fromkeys(roots[np.argsort(vertices[:, 2])].tolist()))[:_MAX_FEET]:
        yield vertices[roots == root]


def level_axes(points: Array) -> Array:
    """The two level directions in which points spread least and most."""
    spread = np.linalg.eigh(np.cov(points[:, :2].T))[1]
    return np.column_stack([spread.T, np.zeros(2)])


def _tyre_over(foot: Array, axis: Array, vertices: Array, triangles: Array) -> list[Round]:
    """Completes the circle that a foot is an arc of, and keeps it if a tread runs all the way round."""
    plane, origin = plane_of(axis), foot.mean(axis=0)
    circle = circle_through(outline((foot - origin) @ plane.T, DIRECTIONS[DIRECTIONS[:, 1] < 0]))
    if circle is None or circle[1] > np.ptp(vertices[:, 2]):
        return []
    guess = Round(origin + circle[0] @ plane, axis, circle[1], 0.0)
    reach = guess.cylindrical(foot)[0]
    along, radial = guess.cylindrical(vertices)
    seam = tol.SEAM * guess.radius
    inside = (along > reach.min() - seam) & (along < reach.max() + seam)
    inside &= radial < (1 + tol.OUT_OF_ROUND) * guess.radius
    vertices, triangles = compact(vertices, triangles[inside[triangles].all(axis=1)])
    if len(vertices) < tol.FEWEST_CORNERS or not _has_tread(guess, vertices, triangles):
        return []
    return fit_about(vertices, triangles, axis)


def _has_tread(wheel: Round, vertices: Array, triangles: Array) -> bool:
    """Any panel looks round through a round hole, but it has no faces at the edge that look outward."""
    flat, normals = wheel.flatten(middles(vertices, triangles)), area_vectors(vertices, triangles)
    facing = np.abs(np.einsum("ij,ij->i", flat, normals @ plane_of(wheel.axis).T))
    tread = facing > tol.TREAD * wheel.radius * lengths(normals)
    return goes_round(flat[tread])


def marked_wheels(model: Islands, marked: Array) -> list[Round]:
    """Marked patches whose bounds meet are one wheel, which need not be round."""
    vertices, triangles = compact(model.vertices, model.triangles[marked])
    owners = model.of_triangle[marked]
    _, patch = np.unique(patches(len(vertices), triangles), return_inverse=True)
    group = _touching(vertices, patch)[patch][triangles[:, 0]]
    found = []
    for root in np.unique(group):
        mesh = compact(vertices, triangles[group == root])
        islands = frozenset(np.unique(owners[group == root]).tolist())
        fits = fit_rounds(*mesh) or [_enclosing(mesh[0])]
        found += [replace(wheel, islands=islands, marked=True) for wheel in fits]
    return found


def _touching(vertices: Array, patch: Array) -> Array:
    """Groups patches by their bounds. Small patches are only compared with the largest."""
    count = int(patch.max()) + 1
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, patch, vertices)
    np.maximum.at(high, patch, vertices)
    sizes = lengths(high - low)
    large = np.argsort(-sizes)[: tol.MAX_ISLANDS]
    slack = tol.SEAM * sizes[large, None, None]
    first, second = np.nonzero(
        ((low[large, None] <= high + slack) & (high[large, None] >= low - slack)).all(2)
    )
    return components(count, large[first], second)


def _enclosing(points: Array) -> Round:
    """For a shape that is not round: the axis is the level direction in which it is thinnest."""
    axis = level_axes(points)[0]
    frame = np.vstack([axis, plane_of(axis)])
    local = points @ frame.T
    wheel = Round((local.min(axis=0) + local.max(axis=0)) / 2 @ frame, axis, 0.0, 0.0)
    along, radial = wheel.cylindrical(points)
    return replace(wheel, radius=float(radial.max())).between(along.min(), along.max())


def merge_coaxial(rounds: list[Round]) -> list[Round]:
    """One for each wheel: a tyre takes in its rim, its disc and the other half of itself."""
    wheels: list[Round] = []
    centers, reaches = np.empty((len(rounds), 3)), np.empty(len(rounds))
    for part in sorted(rounds, key=lambda found: (not found.marked, -found.radius)):
        count = len(wheels)
        near = lengths(centers[:count] - part.center) < reaches[:count] + part.width
        for index in np.flatnonzero(near).tolist():
            wheel = wheels[index]
            along, radial = wheel.cylindrical(part.center)
            gap = abs(along) - (wheel.width + part.width) / 2
            if max(radial, gap) > tol.COAXIAL * wheel.radius or abs(wheel.axis @ part.axis) < tol.PARALLEL:
                continue
            if part.radius < tol.THINNEST * wheel.radius:
                continue  # under a sky dome
            if part.radius > (1 + tol.OUT_OF_ROUND) * wheel.radius:
                wheels[index] = replace(part, islands=wheel.islands | part.islands, marked=True)
            elif part.radius > (1 - tol.OUT_OF_ROUND) * wheel.radius:
                wheels[index] = wheel.joined(part)
            elif part.width < wheel.width + tol.OUTBOARD * wheel.radius:
                wheels[index] = replace(wheel, islands=wheel.islands | part.islands)
            else:
                continue  # an axle
            break
        else:
            centers[count], reaches[count] = part.center, part.radius + 2 * part.width
            wheels.append(part)
    return wheels


def with_tread(model: Islands, wheel: Round) -> Round:
    """Grown to hold a ring of separate tread blocks, or a tyre that is built of segments."""
    along, radial = wheel.cylindrical(model.centers)
    near = np.abs(along) < wheel.width / 2 + tol.BULGE * wheel.radius
    near &= (radial > tol.TREAD * wheel.radius) & (radial < 2 * wheel.radius)
    blocks = np.flatnonzero(near & (model.sizes < wheel.width + 1.5 * wheel.radius))
    if not goes_round(wheel.flatten(model.centers[blocks])):
        return wheel
    points, starts = model.gather(blocks)
    radial = wheel.cylindrical(points)[1]
    inner, outer = np.minimum.reduceat(radial, starts), np.maximum.reduceat(radial, starts)
    seated = inner < (1 + tol.BULGE) * wheel.radius
    # The tread's radius is the greatest that is reached all the way round. Mudguards reach only over the top.
    proud = np.flatnonzero(seated & (outer > wheel.radius))
    for tallest in proud[np.argsort(-outer[proud])][: tol.MAX_ISLANDS].tolist():
        radius = outer[tallest]
        copies = np.abs(np.log(model.areas[blocks] / model.areas[blocks[tallest]])) < tol.BY_EYE_AREA
        short = np.where(copies, 2 * tol.BY_EYE, tol.ALIKE)
        ring = blocks[seated & (outer <= radius) & (outer > (1 - short) * radius)]
        if goes_round(wheel.flatten(model.centers[ring])):
            low, high = sides(wheel, model.gather(ring)[0])
            grown = replace(wheel, radius=float(radius))
            return grown.between(min(low, -wheel.width / 2), max(high, wheel.width / 2))
    return wheel
