"""Guesses which end of a vehicle is its front. No one sign holds for all vehicles, so they vote.

Every sign is from −1 to 1, and above 0 when the front is toward −Y of the layout's frame.
"""

import re
from collections.abc import Sequence
from math import radians, sin

import numpy as np

from . import tolerances as tol
from .islands import Array, Islands, sample
from .labels import PartLabel
from .layout import WheelLayout
from .outline import SLICES, BodySamples, bins, greatest
from .rounds import Round
from .two_wheelers import rider_votes

_FRONT_WORDS = re.compile(
    r"\b(front\w*|frnt|fr?t|fwd|f ?[lr]|[lr] ?f|head ?l(ight|amp)s?|grille?|hood|bonnet|radiator"
    r"|winds(hield|creen)|avant|av ?[gd]|vorne?|vorder\w+|v[lr]|scheinwerfer|delanter[ao]s?|dianteir[ao]s?"
    r"|anterior[ei]|voor(wiel)?|przod|przedni\w*|depan|pered\w*|перед\w*)\b|前"
)
_REAR_WORDS = re.compile(
    r"\b(rear(?! ?view)\w*|back|bk|b ?[lr]|r ?[lr]|[lr] ?b|tail\w*|(brake|stop|reverse) ?l(ight|amp)s?|trunk"
    r"|boot|spoiler|exhaust|spare|arriere|ar ?[gd]|hinten|hinter\w+|heck\w*|ruck(licht|leuchte)\w*|auspuff"
    r"|trasei?r[ao]s?|posterior[ei]|achter\w*|tyl|tyln\w+|belakang|zadn\w+|зад\w*)\b|[后後]"
)


def front_votes(
    model: Islands,
    layout: WheelLayout,
    shape: BodySamples,
    spare_rounds: list[Round],
    labels: Sequence[PartLabel],
    column: Round | None,
) -> dict[str, float]:
    """Each sign times its weight, under the name that the user is told. `column` is the steering wheel."""
    points, widths = shape.points, shape.half_widths
    votes = {
        "names": 6.0 * _names(model, layout, labels, points),
        "steered wheels": 3.0 * _steered(layout),
        "the way that most models face": 0.3 * float(layout.axes[1] @ [-0.5, 1.0, 0.0]),
    }
    if layout.is_in_line:
        return votes | rider_votes(layout, points)
    return votes | {
        "forks": 6.0 * shape.forks,
        "tandem axles": 3.0 * _axle_spacing(layout),
        "steering wheel": 3.0 * _column_rake(layout, column),
        "wheel sizes": 2.5 * _wheel_sizes(layout),
        "cab": 2.0 * shape.cab_gap,
        "open bed": 1.5 * _open_bed(shape),
        "spare wheel": 1.5 * _spare(layout, spare_rounds),
        "mirrors": 1.5 * _mirrors(shape),
        "mud flaps": 1.2 * _mud_flaps(layout, points),
        "outline": _profile(shape)
        + 0.6 * _lean(points[:, 1].max(), -points[:, 1].min(), 0.08)
        + 0.4 * _lean(widths[-3:].mean(), widths[:3].mean(), 0.06),
    }


def _lean(rear: float, front: float, clear: float) -> float:
    """How much greater a measure is at the rear. A relative difference of `clear` is a full vote."""
    return _clip((rear - front) / (clear * (abs(rear) + abs(front)) + tol.TINY))


def _clip(value: float) -> float:
    return float(np.clip(value, -1, 1))


def _profile(shape: BodySamples) -> float:
    """A car's nose is lower than its tail and its roof sits aft. A lorry's cab stands ahead of a long bed."""
    if shape.load_bed:
        return 1.8 * shape.load_bed
    heights, fifth = shape.heights, SLICES // 5
    ahead, behind = shape.ends(0.75)
    low_nose = _lean(heights[-fifth:-1].mean(), heights[1:fifth].mean(), 0.06)
    return low_nose + 0.8 * _clip((ahead - behind) / 0.12)


def _open_bed(shape: BodySamples) -> float:
    """An end whose sides stand well above its middle is a load bed."""
    walls = np.minimum(shape.tops[:, :2].max(axis=1), shape.tops[:, -2:].max(axis=1))
    hollow = (walls - shape.heights > 0.12 * shape.height) & (shape.heights > 0)
    quarter = SLICES // 4
    return float(hollow[-quarter:].mean() > 0.6) - float(hollow[:quarter].mean() > 0.6)


def _mud_flaps(layout: WheelLayout, points: Array) -> float:
    """What hangs below the hubs in a wheel's track, and just clear of its tyre, is behind it."""
    votes, points = [], points[points[:, 2] < layout.radii.max()]
    for wheel, hub in zip(layout.wheels, layout.hubs, strict=True):
        x, y, z = ((points - hub) / wheel.radius).T
        y = y[(np.abs(x) < wheel.width / 2 / wheel.radius) & (z < -0.1) & (np.abs(y) < 2.2)]
        for side in (1, -1):
            beside = y[side * y > 0.9]
            if len(beside) > 3 and np.ptp(beside) < 0.3 and np.abs(beside).max() < 1.8:
                votes.append(side)
    return _clip(sum(votes) / 2)


def _mirrors(shape: BodySamples) -> float:
    """Short things that stand out on both sides of the upper body are mirrors, and ahead of the middle."""
    points = shape.points
    middle, length = points[:, 1].min() + shape.length / 2, shape.length + tol.TINY
    votes = []
    for level in (0.45, 0.55, 0.65):
        upper = points[points[:, 2] > level * shape.heights.max()]
        if not len(upper):
            continue
        widths = greatest(bins(upper[:, 1], SLICES), np.abs(upper[:, 0]), SLICES)
        tips = upper[np.abs(upper[:, 0]) > 1.05 * np.percentile(widths, 80)]
        if len(tips) and np.ptp(np.sign(tips[:, 0])) == 2 and np.ptp(tips[:, 1]) < 0.12 * length:
            votes.append(_clip((middle - tips[:, 1].mean()) / (0.1 * length)))
    return float(np.mean(votes)) if votes else 0.0


def _steered(layout: WheelLayout) -> float:
    turns = np.array([abs(wheel.axis @ layout.axes[1]) for wheel in layout.wheels])
    steered = turns > sin(radians(4))
    return float(-np.sign(layout.hubs[steered, 1]).mean()) if steered.any() else 0.0


def _wheel_sizes(layout: WheelLayout) -> float:
    first, last = (layout.wheels[index] for index in np.argsort(layout.hubs[:, 1])[[0, -1]])
    larger = _clip(_lean(last.radius, first.radius, 0.06) + _lean(last.width, first.width, 0.25))
    return larger + _lean(last.radius, first.radius, 0.4)  # A farm tractor's outweigh its long bonnet.


def _axle_spacing(layout: WheelLayout) -> float:
    """The closest pair of axles is at the rear. A lone wheel is more often at the front."""
    if len(layout.axles) <= 2:
        return 0.15 * _clip(len(layout.axles[-1]) - len(layout.axles[0]))
    first, last = np.diff(layout.axle_places)[[0, -1]]
    return _lean(first, last, 0.15) if min(first, last) < tol.TANDEM * layout.radii.max() else 0.0


def _column_rake(layout: WheelLayout, column: Round | None) -> float:
    """A steering column runs down toward the front."""
    if column is None:
        return 0.0
    _, y, z = layout.axes @ column.axis
    return _clip(y * z / 0.15)


def _spare(layout: WheelLayout, rounds: list[Round]) -> float:
    """A wheel hung across one end."""
    for wheel in rounds:
        y = layout.local(wheel.center)[1]
        matches = tol.TREAD * layout.radii.min() < wheel.radius < layout.radii.max() / tol.TREAD
        across = abs(wheel.axis @ layout.axes[1]) > tol.PARALLEL and wheel.width < 1.5 * wheel.radius
        if matches and across and abs(y) > layout.hubs[:, 1].max():
            return float(np.sign(y))
    return 0.0


def _place(model: Islands, layout: WheelLayout, label: PartLabel, points: Array) -> float:
    """Where the labelled triangles are, from −1 at the front end to 1 at the rear."""
    triangles = sample(label.triangles, 2000)
    middle = np.average(model.triangle_middles[triangles], axis=0, weights=model.triangle_areas[triangles])
    y = points[:, 1]
    return _clip((2 * layout.local(middle)[1] - y.min() - y.max()) / (np.ptp(y) + tol.TINY))


def _names(model: Islands, layout: WheelLayout, labels: Sequence[PartLabel], points: Array) -> float:
    votes = []
    for label in labels:
        if says := bool(_REAR_WORDS.search(label.words)) - bool(_FRONT_WORDS.search(label.words)):
            votes.append(says * _clip(2 * _place(model, layout, label, points)))
    return sum(votes) / max(len(votes), 2)


def tail_light_vote(model: Islands, layout: WheelLayout, body: Array, red: Array) -> float:
    """Red at one end only, on a body that is not itself red. Both masks are of triangles."""
    y = (model.triangle_middles[body] - layout.origin) @ layout.axes[1]
    areas = model.triangle_areas[body] * red[body]
    if not 0 < areas.sum() < 0.1 * model.triangle_areas[body].sum():
        return 0.0
    end = 0.12 * np.ptp(y)
    return 2.0 * _lean(areas[y > y.max() - end].sum(), areas[y < y.min() + end].sum(), 0.8)
