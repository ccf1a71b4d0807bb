"""Says what kind of vehicle a model is by its proportions alone, and how large that kind is in life."""

from collections import Counter
from itertools import product
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from ....physics.vehicle import VehicleSpec
from .layout import WheelLayout
from .outline import SLICES, BodySamples
from .trailers import FIFTH_WHEEL

_DOUBT = 0.03  # A kind is in doubt if a change of this share in the height or the wheels gives another.
_CARS = ("sedan", "sports", "offroad", "van")
TRAILER_KINDS = ("trailer", "semi_trailer")
_FAMILIES = ((*_CARS, "truck", "semi_truck"), TRAILER_KINDS, ("motorcycle", "bicycle"))
_TWO_WHEELERS = (2.05, 1.75)  # A motorcycle and a bicycle are this many metres long.
_HANDLEBAR = 1.05  # Both are this many metres high.
_KINGPIN = 1.15  # A fifth wheel is this many metres above the road.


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
    has_bed: bool = False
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
        )


def kinds_of(shape: Proportions) -> list[str]:
    """The preset that fits, and then any that nearly does."""
    near = Counter(
        _kind(shape._replace(height=shape.height * taller, radius=shape.radius * larger))
        for taller, larger in product((1 - _DOUBT, 1 + _DOUBT), repeat=2)
    )
    return list(dict.fromkeys([_kind(shape), *(kind for kind, _ in near.most_common())]))


def family_of(preset: str) -> tuple[str, ...]:
    """The presets that can take this one's place on the same wheels."""
    return next((family for family in _FAMILIES if preset in family), _FAMILIES[0])


def _kind(shape: Proportions) -> str:
    """Road vehicles differ least in width, so the other measures are taken in widths."""
    if shape.in_line:
        return "bicycle" if shape.tyre < 0.22 * shape.radius else "motorcycle"
    if shape.hitch:
        return "semi_trailer" if shape.hitch == FIFTH_WHEEL else "trailer"
    length, height, radius = (value / shape.width for value in (shape.length, shape.height, shape.radius))
    if shape.is_tractor and height > 1.05 and radius < 0.26 and shape.carries_load:
        return "semi_truck"
    if shape.axles > 2 and height > 0.7:
        return "truck"
    if height > 1.05 and (
        shape.carries_load or length > 3.6 or (height > 1.3 and radius > 0.19 and length > 2.2)
    ):
        return "truck"
    if height > 0.98 and shape.roof > 0.55 and radius < 0.205:
        return "van"
    if radius > 0.25 or (height > 0.82 and radius > 0.195) or (height > 0.88 and shape.carries_load):
        return "offroad"
    if shape.has_bed and radius > 0.21:  # With its roof off, it is as low as a sports car.
        return "offroad"
    return "sports" if height < 0.73 else "sedan"


def life_scale(shape: Proportions, preset: str) -> float:
    """The metres in a unit of the model that make it as large as the stock vehicle of its kind.

    Cars are stretched and squashed in every way, so three measures share the say. Lorries come in any length.
    """
    stock = VehicleSpec.preset(preset)
    width, length, _ = np.ptp(stock.hull, axis=0)
    if shape.in_line:  # A scooter has a motorcycle's height on much smaller wheels.
        return geometric_mean([_TWO_WHEELERS[preset == "bicycle"] / shape.length, _HANDLEBAR / shape.height])
    if shape.hitch == FIFTH_WHEEL:  # A low-loader has small wheels too, but must fit the same tractors.
        return geometric_mean([width / shape.width, _KINGPIN / max(shape.hitch_height, shape.radius)])
    ratios = [width / shape.width, stock.wheels[0].radius / shape.radius]
    return geometric_mean([*ratios, length / shape.length] if preset in _CARS else ratios)
