"""Prints the tables of docs/validation.md, and with a path, draws its plot there."""

import sys
from math import sqrt
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])

import numpy as np

from support import vehicle_trials as trials
from support.trailers import lane_change, slow_circle
from support.vehicles import SEDAN
from wheelcaster.physics.vehicle import PRESETS, VehicleSpec

# Each probe's colour and the dashes and width of its line. The sphere's lies on the cylinder's.
PROBES = {"CYLINDER": ("#1f77b4", "none", 5), "SPHERE": ("#ffbf00", "5 5", 2), "RAY": ("#d62728", "none", 2)}
# The ground as (distance, height) points, in metres.
GROUND = {
    "kerb": [(-0.5, 0), (0, 0), (0, 0.1), (0.5, 0.1)],
    "gap": [(-0.5, 0), (0, 0), (0, -0.14), (0.2, -0.14), (0.2, 0), (0.5, 0)],
}


def row(*cells):
    print("|", " | ".join(cells), "|")


def table(*headings):
    print()
    row(*headings)
    print("|" + "---|" * len(headings))


def compared(ours, reference, digits):
    return f"{ours:.{digits}f} / {reference:.{digits}f}"


def references():
    table("Trial", "Wheelcaster", "Reference", "Difference")
    for name, (ours, theirs, *_), digits in (
        ("Yaw rate of CommonRoad's BMW 320i, rad/s", trials.yaw_rate_of_commonroad(), 4),
        ("Yaw rate of an understeering car, rad/s", trials.yaw_rate_of_the_bicycle_model(), 4),
        ("Sedan's load moved forward in braking, N", trials.load_shift_in_braking(SEDAN), 0),
        ("Sedan's speed at the top of a loop, m/s", trials.round_the_loop(SEDAN), 1),
    ):
        row(name, f"{ours:.{digits}f}", f"{theirs:.{digits}f}", f"{ours / theirs - 1:+.1%}")


def manoeuvres():
    table("Manoeuvre", "Peak yaw rate, rad/s", "The BMW's", "Largest difference, of that peak")
    for name, angle_at in trials.MANOEUVRES.items():
        ours, theirs = trials.yaw_rates_beside_commonroad(angle_at)
        peak = np.abs(theirs).max()
        row(name, f"{np.abs(ours).max():.4f}", f"{peak:.4f}", f"{np.abs(ours - theirs).max() / peak:.1%}")


def trailers():
    table("Trial", "Wheelcaster", "Reference", "Largest difference")
    ours, reference = slow_circle()
    row("Radius of a caravan's axle, m", f"{ours:.3f}", f"{reference:.3f}", f"{ours / reference - 1:+.2%}")
    ours, reference = lane_change()
    peaks = (f"{np.abs(angles).max():.2f}" for angles in (ours, reference))
    row("Peak angle of a lorry's hitch, °", *peaks, f"{np.abs(ours - reference).max():.2f}°")


def two_wheelers():
    table("Tyres", "Lean, °", "Reference, °", "The rider's torque, N m")
    stock = VehicleSpec.preset("motorcycle")
    for name, spec in (("10 mm wide", stock.with_wheels(width=0.01)), ("Its own", stock)):
        lean, reference, bike = trials.lean_on_a_circle(spec)
        row(name, f"{lean:.1f}", f"{reference:.1f}", f"{abs(bike.chassis.controller.torque):.0f}")


def presets():
    specs = [VehicleSpec.preset(name) for name in PRESETS]
    table("Trial", *(f"`{name}`" for name in PRESETS))
    for friction in (1, 0.8, 0.3):
        stops = (trials.stopping_distance(spec, friction)[:2] for spec in specs)
        row(f"Stop from 100 km/h on friction {friction}, m", *(compared(*stop, 1) for stop in stops))
    row("Bounce, Hz", *(compared(*trials.bounce_frequency(spec), 3) for spec in specs))
    shifts = (trials.load_shift_in_cornering(spec)[:2] for spec in specs)
    row("Load moved outward in a turn, N", *(compared(*shift, 0) for shift in shifts))
    row("Creep in 60 s, braked across 15°, mm", *(f"{trials.creep(spec) * 1000:.3f} / 0" for spec in specs))
    gaps = (trials.gap_between_rates(spec, 360) for spec in specs)
    row("Ends of one drive at 120 and 360 Hz, apart by", *(f"{gap / way:.2%} / 0" for gap, way in gaps))


def probes():
    tracks = {(probe, ground): trials.hub_track(probe, ground) for probe in PROBES for ground in GROUND}
    radius = SEDAN.wheels[0].radius
    table(
        "Wheel shape",
        "Starts to climb, mm before the kerb",
        "Largest rise in 1/360 s, mm",
        "Drop into the gap, mm",
    )
    for probe in PROBES:
        kerb, gap = tracks[probe, "kerb"], tracks[probe, "gap"]
        start = -kerb[(kerb[:, 1] > 1e-4).argmax(), 0]
        figures = (max(start, 0), np.diff(kerb[:, 1]).max(), -gap[:, 1].min())
        row(probe.capitalize(), *(f"{figure * 1000:.0f}" for figure in figures))
    start, drop = sqrt(radius**2 - (radius - 0.1) ** 2), radius - sqrt(radius**2 - 0.1**2)
    row("A circle, by geometry", f"{start * 1000:.0f}", "", f"{drop * 1000:.0f}")
    return tracks


def plot(tracks):
    parts = ['<rect width="740" height="200" fill="white"/>']
    for panel, (ground, outline) in enumerate(GROUND.items()):

        def points(line, left=190 + 360 * panel):
            return " ".join(f"{left + x * 340:.0f},{90 - z * 500:.0f}" for x, z in line if abs(x) <= 0.5)

        parts.append(f'<polygon fill="#ddd" points="{points([*outline, (0.5, -0.15), (-0.5, -0.15)])}"/>')
        for probe, (colour, dashes, width) in PROBES.items():
            style = f'fill="none" stroke="{colour}" stroke-dasharray="{dashes}" stroke-width="{width}"'
            parts.append(f'<polyline {style} points="{points(tracks[probe, ground])}"/>')
        title = "A kerb 0.1 m high" if ground == "kerb" else "A gap 0.2 m wide"
        parts.append(f'<text x="{20 + 360 * panel}" y="22">{title}</text>')
    for index, (probe, (colour, _, _)) in enumerate(PROBES.items()):
        name = f'<tspan fill="black">{probe.capitalize()}</tspan>'
        parts.append(f'<text x="{20 + 90 * index}" y="188" fill="{colour}">■ {name}</text>')
    font = 'font-family="sans-serif" font-size="14"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 200" {font}>'
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    references()
    manoeuvres()
    trailers()
    two_wheelers()
    presets()
    drawing = plot(probes())
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_text(drawing, encoding="utf-8")
