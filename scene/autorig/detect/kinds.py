"""Tells a vehicle's kind by its proportions and its name, and how large that kind is in life."""

import re
from collections import Counter
from itertools import product
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np

from ....physics.vehicle import VehicleSpec
from .labels import words_of
from .layout import WheelLayout
from .outline import SLICES, BodySamples
from .trailers import FIFTH_WHEEL

_DOUBT = 0.03  # A kind is in doubt if a change of this share in the height or the wheels gives another.
_CARS = ("sedan", "sports", "offroad", "van")
TRAILER_KINDS = ("trailer", "semi_trailer")
_FAMILIES = (
    (*_CARS, "truck", "semi_truck", "bus", "tractor", "forklift", "kart"),
    TRAILER_KINDS,
    ("motorcycle", "bicycle"),
)
_NAMES = {
    "forklift": r"fork ?(lift|truck)|lift truck|stapler|montacargas|empilhadeira",
    "tractor": r"\btra[ck]t(o|eu)r\b",
    "bus": r"(?<!mini)(?<!mini )bus\b|\bcoach\b",
    "kart": r"\b(go)?kart",
    "van": r"\bvan\b",
}
_TWO_WHEELERS = (2.05, 1.75)  # A motorcycle and a bicycle are this many metres long.
_HANDLEBAR = 1.05  # Both are this many metres high.
_KINGPIN = 1.15  # A fifth wheel is this many metres above the road.
_UNITS = (1.0, 0.01, 0.001)
_RARE_UNITS = (0.0254, 100.0)  # inches, and metres that an importer took for centimetres
# Real vehicles of a kind are within this factor of its stock size.
_SPREADS = dict.fromkeys(_CARS, 1.15) | {"forklift": 1.4, "tractor": 1.4}
_SPREAD = 1.25


class Proportions(NamedTuple):
    """The lengths are in the model's units."""

    length: float
    width: float  # It leaves out the mirrors.
    height: float  # It leaves out aerials and light bars.
    radius: float
    axles: int
    roof: float  # This share of the length is under the roof.
    carries_load: bool  # It has a load bed, a cab apart from its body, or twin rear tyres.
    tyre: float  # It is the width of the last wheel.
    in_line: bool  # It is a two-wheeler.
    is_tractor: bool  # It pulls a semi-trailer, or ends in a low frame just behind its last axle.
    has_bed: bool
    has_forks: bool
    skirt: float  # Along this share of the length the flanks come down to about the hubs.
    rear_wheels: float  # Their radius is this many times that of the front ones.
    stance: float  # Their radius is this share of the wheelbase.
    hitch: str = ""  # A trailer has this kind.
    hitch_height: float = 0.0

    @classmethod
    def of(cls, layout: WheelLayout, outline: BodySamples) -> "Proportions":
        hubs, wheels = layout.hubs, layout.wheels
        track = 2 * max(abs(hub[0]) + wheel.width / 2 for hub, wheel in zip(hubs, wheels, strict=True))
        twins = wheels[-1].width > 1.5 * wheels[0].width and wheels[-1].radius < 1.1 * wheels[0].radius
        radius, overhang = layout.radii.max(), outline.points[:, 1].max() - hubs[:, 1].max()
        tail = outline.tops[-SLICES // 4 :].max(axis=1)
        return cls(
            max(outline.length, np.ptp(hubs[:, 1]) + 2 * layout.radii.min()),
            max(outline.width, track),
            float(np.percentile(outline.points[:, 2], 99)) if layout.is_in_line else outline.height,
            float(layout.radii.mean()),
            len(layout.axles),
            float(np.mean(outline.heights > 0.85 * outline.height)),
            bool(outline.load_bed or outline.cab_gap or twins),
            wheels[-1].width,
            layout.is_in_line,
            bool(len(layout.axles) <= 3 and overhang < 2.2 * radius and np.median(tail) < 2.6 * radius),
            bool(outline.load_bed),
            outline.forks > 0,
            outline.skirt(1.3 * radius),
            wheels[-1].radius / wheels[0].radius,
            wheels[-1].radius / max(np.ptp(hubs[:, 1]), radius),
        )


def kinds_of(shape: Proportions, title: str = "") -> list[str]:
    """The preset that fits, and then any that nearly does. `title` is what the model is called."""
    named = next((kind for kind, rule in _NAMES.items() if re.search(rule, words_of(title))), "")
    near = Counter(
        _kind(shape._replace(height=shape.height * taller, radius=shape.radius * larger), named)
        for taller, larger in product((1 - _DOUBT, 1 + _DOUBT), repeat=2)
    )
    return list(dict.fromkeys([_kind(shape, named), *(kind for kind, _ in near.most_common())]))


def family_of(preset: str) -> tuple[str, ...]:
    """The presets that can take this one's place on the same wheels."""
    return next((family for family in _FAMILIES if preset in family), _FAMILIES[0])


def _kind(shape: Proportions, named: str) -> str:
    """Road vehicles differ least in width, so the other measures are taken in widths."""
    if shape.in_line:
        return "bicycle" if shape.tyre < 0.22 * shape.radius else "motorcycle"
    if shape.hitch:
        return "semi_trailer" if shape.hitch == FIFTH_WHEEL else "trailer"
    length, height, radius = (value / shape.width for value in (shape.length, shape.height, shape.radius))
    load, roof = shape.carries_load, shape.roof
    # A name counts only for a shape that could be of its kind: a lorry is called a tractor too.
    could_be = {
        "forklift": length < 4,
        "tractor": shape.axles == 2 and shape.stance > 0.22,
        "bus": height > 0.9 and length > 2.9,
        "kart": shape.axles == 2,
        "van": height > 0.85 and length < 3.6,
    }
    rules = (
        (named, could_be.get(named)),
        ("forklift", shape.has_forks),
        ("tractor", shape.axles == 2 and shape.rear_wheels > 1.25 and shape.stance > 0.26 and height > 0.65),
        ("bus", height > 0.9 and roof > 0.75 and shape.skirt > 0.5 and length > (3.1 if roof > 0.9 else 3.6)),
        ("semi_truck", shape.is_tractor and height > 1.05 and radius < 0.26 and load),
        ("truck", shape.axles > 2 and height > 0.7),
        ("truck", height > 1.05 and (load or length > 3.6)),
        ("truck", height > 1.3 and radius > 0.19 and length > 2.2),
        ("kart", length < 1.7 and height < 0.75 and radius < 0.19),
        ("van", radius < 0.205 and roof > 0.55 and height > (0.88 if roof > 0.7 else 0.98)),
        ("offroad", radius > 0.25 or (height > 0.82 and radius > 0.195) or (height > 0.88 and load)),
        ("offroad", shape.has_bed and radius > 0.21),  # With its roof off, it is as low as a sports car.
        ("sports", height < 0.73),
    )
    return next((kind for kind, fits in rules if fits), "sedan")


def life_scale(shape: Proportions, preset: str, unit: float = 1.0) -> float:
    """The metres in a unit of the model. The scene's `unit` or a common one wins, if its size is likely."""
    guess, spread = _stock_scale(shape, preset), _SPREADS.get(preset, _SPREAD)
    # A rare unit fits by chance as often as a common one, so it must give a likely width as well.
    by_width = np.ptp(VehicleSpec.preset(preset).hull, axis=0)[0] / shape.width
    rare = [each for each in _RARE_UNITS if preset not in _CARS or 1 / spread < each / by_width < spread]
    tried = [(unit, max(spread, _SPREAD)), *((each, spread) for each in (*_UNITS, *rare))]
    return next((each for each, within in tried if 1 / within < each / guess < within), guess)


def _stock_scale(shape: Proportions, preset: str) -> float:
    """The scale that makes it as large as the stock vehicle of its kind.

    Models are stretched and squashed in every way, so three measures share the say. Lorries and buses come in
    any length.
    """
    stock = VehicleSpec.preset(preset)
    width, length, _ = np.ptp(stock.hull, axis=0)
    if shape.in_line:  # A scooter has a motorcycle's height on much smaller wheels.
        height = min(shape.height, 0.7 * shape.length)  # Anything higher is a rider.
        return geometric_mean([_TWO_WHEELERS[preset == "bicycle"] / shape.length, _HANDLEBAR / height])
    if shape.hitch == FIFTH_WHEEL:  # A low-loader has small wheels too, but must fit the same tractors.
        return geometric_mean([width / shape.width, _KINGPIN / max(shape.hitch_height, shape.radius)])
    ratios = [width / shape.width, fmean(wheel.radius for wheel in stock.wheels) / shape.radius]
    any_length = preset in ("truck", "semi_truck", "bus", *TRAILER_KINDS)
    return geometric_mean(ratios if any_length else [*ratios, length / shape.length])
