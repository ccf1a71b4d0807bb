"""Says what carries each triangle of a model: the body, a wheel, a wheel's knuckle, or nothing."""

from functools import partial

import numpy as np

from . import tolerances as tol
from .carriers import HELPER, spinning, steering
from .islands import Array, Islands, lengths, patches
from .layout import WheelLayout
from .outline import greatest
from .rounds import Round, edges_of, widest_gap


def assign_carriers(
    model: Islands, layout: WheelLayout, scenery: Array, marked: Array, fixed: Array
) -> Array:
    """A carrier for each triangle. `fixed` tells the islands whose names call them brakes."""
    of_island = scenery.copy()
    cuts = []
    for index, (wheel, hub) in enumerate(zip(layout.wheels, layout.hubs, strict=True)):
        outward = np.sign(hub[0] * (wheel.axis @ layout.axes[0])) if abs(hub[0]) > wheel.width / 2 else 0.0
        inside = _islands_inside(model, wheel, outward)
        inside = inside[scenery[inside] != HELPER]
        spins, steers = _sort_parts(model, wheel, outward, inside, fixed[inside])
        of_island[inside[spins]] = spinning(index)
        of_island[inside[steers]] = steering(index)
        for island in wheel.islands - set(inside.tolist()):
            cuts.append((_cut(model, island, wheel, outward), spinning(index)))
    carriers = of_island[model.of_triangle]
    for triangles, carrier in cuts:
        carriers[triangles] = carrier
    chosen = np.flatnonzero(marked)
    for index, wheel in enumerate(layout.wheels):
        if wheel.marked:
            corners = model.vertices[model.triangles[chosen]]
            held = _within(wheel, corners, 0.0, tol.INBOARD).all(axis=1)
            carriers[chosen[held]] = spinning(index)
    return carriers


def _within(wheel: Round, points: Array, outward: float, inboard: float) -> Array:
    """Which points are in the wheel's cylinder, lengthened for a hub cap and by `inboard` radii behind."""
    along, radial = wheel.cylindrical(points)
    beyond = np.where(along * outward > 0, tol.OUTBOARD, inboard) * wheel.radius
    return (np.abs(along) <= wheel.width / 2 + beyond) & (radial <= (1 + tol.OUT_OF_ROUND) * wheel.radius)


def _islands_inside(model: Islands, wheel: Round, outward: float) -> Array:
    near = np.flatnonzero(_within(wheel, model.centers, outward, tol.INBOARD))
    if not len(near):
        return near
    points, starts = model.gather(near)
    return near[np.logical_and.reduceat(_within(wheel, points, outward, tol.INBOARD), starts)]


def _cut(model: Islands, island: int, wheel: Round, outward: float) -> Array:
    """The wheel's triangles in an island that reaches beyond it."""
    vertices, triangles = model.mesh(island)
    inside = _within(wheel, vertices, outward, tol.SEAM)
    # A vertex whose neighbours are all inside has strayed from the tyre, and goes with it.
    edges = edges_of(triangles)
    stray = ~inside
    stray[edges[~inside[edges[:, 0]] & ~inside[edges[:, 1]]]] = False
    kept = (inside | stray)[triangles].all(axis=1)
    members = model.members(island)[kept]
    # Bodywork that dips into the cylinder is left out: it does not balance about the axis.
    _, patch = np.unique(patches(len(vertices), triangles[kept])[triangles[kept, 0]], return_inverse=True)
    areas = model.triangle_areas[members] * inside[triangles[kept]].all(axis=1)
    flat = wheel.flatten(model.triangle_middles[members])
    moment = np.hypot(*(np.bincount(patch, areas * column) for column in flat.T))
    return members[(moment <= 2 * tol.COAXIAL * wheel.radius * np.bincount(patch, areas))[patch]]


def _sort_parts(
    model: Islands, wheel: Round, outward: float, parts: Array, fixed: Array
) -> tuple[Array, Array]:
    """Which of the islands in a wheel spin, and which only steer. What spins is balanced, or is trim."""
    if not len(parts):
        return np.zeros(0, bool), np.zeros(0, bool)
    points, starts = model.gather(parts)
    along, radial = (values / wheel.radius for values in wheel.cylindrical(points))
    places = np.column_stack([along, radial, wheel.flatten(points) / wheel.radius])
    low, high = np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)
    depth, offset = (values / wheel.radius for values in wheel.cylindrical(model.centers[parts]))
    flat = wheel.flatten(model.centers[parts]) / wheel.radius
    sizes, proud = model.sizes[parts] / wheel.radius, np.abs(depth) - wheel.width / 2 / wheel.radius

    # A leaf spring and its clamps are balanced about the axle too, so parts behind the wheel must be round.
    inner = depth * outward <= 0
    behind = inner & (proud > 0)
    hidden = inner if outward else behind  # A wheel on the centre line has no back, and shows both sides.
    centred = offset <= tol.BALANCED * high[:, 1]
    copies = partial(_copies_in_a_ring, model.areas[parts], flat, depth)
    balanced = centred | (copies(tol.ALIKE, tol.ALIKE) >= np.where(behind, 5, 2))
    balanced |= ~fixed & (copies(tol.BY_EYE_AREA, tol.BY_EYE) >= np.where(behind, 5, 3))
    for index in np.flatnonzero(centred & hidden & (high[:, 1] < tol.TREAD + behind)).tolist():
        edge = wheel.flatten(model.points(parts[index])) / wheel.radius
        gap = widest_gap(edge[lengths(edge) > tol.TREAD * high[index, 1]])
        balanced[index] = gap <= tol.WIDEST_GAP * (1 if behind[index] else 2)
    if balanced.all():
        return balanced, ~balanced

    skin = _on_the_face(model, wheel, outward, parts[balanced], places, starts)
    skin &= ~fixed & ~(inner & (offset < tol.SIDEWALL))
    thick = ((high - low)[:, :2] > tol.THINNEST).all(axis=1)
    bulky = ~balanced & ~centred & thick & (sizes > tol.SMALLEST_CALIPER) & (offset < tol.TREAD)
    facing = bulky & ~fixed & (depth * outward > tol.SEAM)
    if widest_gap(flat[facing]) < 2 * tol.WIDEST_GAP:  # These are spokes that are not quite alike.
        balanced |= facing
    loose = ~balanced & ~skin & ~centred
    caliper = loose & (proud < tol.BULGE) & (fixed | (bulky & (sizes < tol.LARGEST_CALIPER)))
    # Valves and lettering lie on the wheel. A liner of the wheel arch is larger, or stands off it.
    trim = (proud < 2 * tol.SEAM) & ((sizes < tol.LARGEST_CALIPER / 2) | (offset > tol.SIDEWALL)) & ~centred
    # A hose or its clip hangs beside a fork's tyre, where lettering lies flat on it.
    steers = caliper | (
        ~balanced & behind & (not outward) & ((high - low)[:, 0] > tol.SEAM) & (offset > tol.SIDEWALL)
    )
    for index in np.flatnonzero(caliper).tolist():  # Its bolts, pads and lettering go with it.
        on_it = (low > low[index] - tol.SEAM) & (high < high[index] + tol.SEAM)
        steers |= loose & on_it.all(axis=1)
    guard = (proud > 0) & ((high - low)[:, 1] > tol.GUARD) & (high[:, 1] > tol.TREAD)
    return ~steers & (balanced | (~guard & (trim | (skin & ~centred)))), steers


def _on_the_face(
    model: Islands, wheel: Round, outward: float, balanced: Array, places: Array, starts: Array
) -> Array:
    """Which parts lie wholly on the face that the balanced ones sweep, as lettering and stickers do.

    `places` begins with each vertex's distances along the axis and from it, in wheel radii.
    """
    if not len(balanced):
        return np.zeros(len(starts), bool)
    surface = model.scatter(np.concatenate([model.members(part) for part in balanced.tolist()]), 4000)
    along, radial = (values / wheel.radius for values in wheel.cylindrical(surface))
    count = round(1.2 / tol.SEAM)
    rings, own = (np.minimum(values / tol.SEAM, count - 2).astype(int) for values in (radial, places[:, 1]))
    on_face = np.zeros(len(starts), bool)
    for side in (-1, 1):
        face = greatest(rings, side * along, count, -np.inf)
        around = np.array([face, np.roll(face, 1), np.roll(face, -1)])
        sunk = np.where(np.isfinite(around), around, np.inf).min(axis=0) - tol.THINNEST
        height = side * places[:, 0]
        lies = (height > sunk[own]) & (height < around.max(axis=0)[own] + 2 * tol.THINNEST)
        # From behind, the face nearer the hub is the brake disc, and what lies on that is a pad.
        on_face |= np.logical_and.reduceat(lies & ((side == outward) | (places[:, 1] > 0.65)), starts)
    return on_face


def _copies_in_a_ring(areas: Array, flat: Array, depth: Array, in_area: float, in_place: float) -> Array:
    """How many copies of each part are set evenly round the axis, as spokes and nuts are, or else 0."""
    offset = lengths(flat)
    family = np.zeros(len(areas), int)
    for measure, slack in ((np.log(areas), in_area), (offset, in_place), (depth, in_place)):
        order = np.lexsort((measure, family))
        fresh = (np.diff(family[order]) != 0) | (np.diff(measure[order]) > slack)
        family[order] = np.cumsum(np.r_[0, fresh])
    moment = np.hypot(*(np.bincount(family, column) for column in flat.T))
    return (np.bincount(family) * (moment <= tol.BALANCED * np.bincount(family, offset)))[family]
