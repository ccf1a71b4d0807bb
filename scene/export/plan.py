"""Export Plan: swept paths to scale over a cut through the scenery, with their figures beside them."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from math import isfinite
from pathlib import Path
from textwrap import wrap

import numpy as np
from bpy.types import Object, ViewLayer

from ...physics import World
from ...physics.arrays import Floats
from ...physics.clearance.gauge import SCALES
from ...physics.clearance.passage import LEVEL
from ...physics.collision.broad_phase.tile import CORNERS, NORMAL, merged
from ...physics.vehicle.data_sheet import axle_places, turning_circle
from ..baking.extras.fit.clearances import REACH, Clearances, measure, vehicles_in, with_trailers
from ..baking.extras.fit.swept_path import footprint, ground_under, swept_path
from ..baking.extras.fit.tracks import RigTrack, read_tracks
from ..blender.files import staged
from ..errors import SceneError
from ..notes import Note
from ..rig.reading import reading_parts, reading_rigs
from ..scenery import Scenery
from .drawing import PAPER, Drawing, Stroke

CUT, LOWEST = 1.0, 0.03  # m over the ground: the cut, and the least that is drawn under it
# The mm to the frame and to the text beside the plan, and the letters in a line of that text.
BORDER, PANEL, LETTERS = 10.0, 305.0, 64
WINDOW = np.array([(BORDER, BORDER), (PANEL, PAPER[1] - BORDER)])
LEGEND = {
    "BODY-ENVELOPE": "Swept by the body, with its mirrors",
    "TYRE-ENVELOPE": "Swept by the axles, to the tyres' outer edges",
    "OUTLINES": "The vehicle at intervals, numbered in order",
    "END-POSITION": "The vehicle at the end",
    "SCENERY-CUT": f"Scenery, cut {CUT:g} m above the road",
    "SCENERY-LOW": "Kerbs and other scenery under the cut",
    "SCENERY-OVERHEAD": "Scenery overhead",
    "CLEARANCES": "Least clearances",
}


def export_plan(
    layer: ViewLayer, starts: Sequence[Object], path: Path, warnings: Sequence[str]
) -> list[Note]:
    """Gives the notes on clearances. The sheet has those too, after the `warnings`."""
    scene, suffix = layer.id_data, path.suffix.lower()
    if suffix not in (".svg", ".dxf"):
        raise SceneError(f'Cannot write "{path}": a plan is a .svg or a .dxf file.')
    with staged(path) as target:
        found, rigs = measure(layer, starts), list(vehicles_in(scene))
        with reading_rigs(layer), reading_parts(layer, [rig.start for rig in rigs]) as depsgraph:
            tracks = read_tracks(scene, depsgraph, [], others=rigs)
            groups = [[tracks[rig] for rig in with_trailers(start)] for start in starts]
            own = [track for group in groups for track in group]
            world = Scenery(scene, depsgraph, follow=False, frame=own[0].frames[0]).world
        paths = [swept_path(group) for group in groups]
        drawing = _sheet(np.concatenate([loop for each in paths for loop in (*each.body, *each.tyres)]))
        for each in paths:
            drawing.shapes += [
                Stroke("BODY-ENVELOPE", each.body, True),
                Stroke("TYRE-ENVELOPE", each.tyres, True),
            ]
            drawing.shapes += [Stroke("OUTLINES", loops, True) for loops in each.outlines[:-1]]
            drawing.shapes += [Stroke("END-POSITION", [loop], True) for loop in each.outlines[-1]]
            for number, place in enumerate(each.fronts, 1):
                drawing.write("OUTLINES", place - drawing.mm, str(number), 3.0)
        _draw_scenery(drawing, world, own, [each for each in tracks.values() if each not in own])
        _draw_gaps(drawing, found, scene.unit_settings.scale_length)
        lines = [line for pair in zip(groups, found, strict=True) for line in _figures(*pair)]
        notes = [note for each in found for note in each.notes]
        remarks = list(dict.fromkeys([*warnings, *map(str, notes)])) or [
            "Nothing is within the margins, and no wheel mounts a kerb."
        ]
        _draw_panel(drawing, scene.name, [*lines, ("Notes", True), *((each, False) for each in remarks)])
        target.write_text(drawing.svg() if suffix == ".svg" else drawing.dxf(), "utf-8")
    return notes


def _sheet(points: Floats) -> Drawing:
    """At the largest usual scale that shows the points with some of their surroundings."""
    low, high = points.min(axis=0), points.max(axis=0)
    least = 1000 * ((high - low) * 1.15 / np.ptp(WINDOW, axis=0)).max()
    scales = (step * 10**power for power in count(1) for step in (1, 2, 2.5, 5))
    mm = next(scale for scale in scales if scale >= least) / 1000
    return Drawing((low + high) / 2 - WINDOW.mean(axis=0) * mm, mm)


def _draw_scenery(
    drawing: Drawing, world: World, own: Sequence[RigTrack], others: Sequence[RigTrack]
) -> None:
    """Draws what is steep. The cut follows the road up and down, so a ramp is drawn as a level yard is."""
    window = drawing.at(WINDOW)
    around = ground_under(own, np.array(list(product(*window.T))))
    levels = np.concatenate([around, *(track.positions[:, 2] for track in own)])
    top = max(z for track in own if track.build for _, _, z in track.build.spec.hull) + REACH / 2
    bounds = (*window[0], levels.min(), *window[1], levels.max() + top)
    rows = merged([tile.in_box(bounds) for tile in world.registry.broad_phase.tiles_in(bounds)])
    corners = rows[np.abs(rows[:, NORMAL][:, 2]) < LEVEL, CORNERS].reshape(-1, 3, 3)
    # Triangles that share an edge must cut it at the same place, or a wall would be drawn with a gap.
    corners[..., 2] -= ground_under(own, corners[..., :2].reshape(-1, 2)).reshape(-1, 3)
    edges = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2)
    low, high = corners[..., 2].min(axis=1), corners[..., 2].max(axis=1)
    cut = edges[(edges[:, :, 0, 2] < CUT) != (edges[:, :, 1, 2] < CUT)]  # two of each triangle that is cut
    ways = cut[:, 1] - cut[:, 0]
    section = (cut[:, 0] + ways * (CUT - cut[:, 0, 2:]) / ways[:, 2:]).reshape(-1, 2, 3)
    ways = edges[:, :, 1] - edges[:, :, 0]
    level = edges[np.arange(len(edges)), np.abs(ways[..., 2] / np.linalg.norm(ways, axis=2)).argmin(axis=1)]
    parked = [
        np.stack([loop[0], np.roll(loop[0], 1, axis=0)], axis=1)
        for track in others
        if track.shown.all() and np.ptp(track.positions, axis=0).max() < CUT / 10
        for loop in footprint(track)
    ]
    for layer, lines in (
        ("SCENERY-CUT", np.concatenate([section[..., :2], *parked])),
        ("SCENERY-LOW", level[(high < CUT) & (high > LOWEST), :, :2]),
        ("SCENERY-OVERHEAD", level[(low >= CUT) & (low < top), :, :2]),
    ):
        drawing.shapes.append(Stroke(layer, list(_clipped(lines, window))))


def _clipped(lines: Floats, window: Floats) -> Floats:
    """What lies within a box of (N, 2, 2) lines, with each line once."""
    ways = lines[:, 1] - lines[:, 0]
    shares = (window[:, None] - lines[:, 0]) / np.where(np.abs(ways) < 1e-9, 1e-9, ways)
    first, last = shares.min(axis=0).max(axis=1).clip(min=0), shares.max(axis=0).min(axis=1).clip(max=1)
    lines = (lines[:, :1] + np.column_stack([first, last])[..., None] * ways[:, None])[first < last].round(4)
    ends = np.unique(np.sort(lines @ (1, 1j), axis=1), axis=0)
    return np.stack([ends.real, ends.imag], axis=2)[ends[:, 0] != ends[:, 1]]


def _draw_gaps(drawing: Drawing, found: Sequence[Clearances], unit: float) -> None:
    """Each gap has a ring round it, and a leader to its figure, which keeps off the figures before it."""
    angles, taken = np.linspace(0, 2 * np.pi, 17), list[Floats]()
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * drawing.mm
    for kind, gap in ((kind, getattr(each, kind)) for each in found for kind in SCALES):
        if gap.ends:
            ends = np.array(gap.ends)[:, :2] * unit
            middle = ends.mean(axis=0)
            label = np.minimum(middle + 9 * drawing.mm, drawing.at(WINDOW[1] - (28, 5)))
            while any((np.abs(label - other) < np.multiply((26, 4.5), drawing.mm)).all() for other in taken):
                label = label - (0, 5 * drawing.mm)
            taken.append(label)
            leader = np.array([middle, label, label + np.array([24 * drawing.mm, 0])])
            drawing.shapes.append(Stroke("CLEARANCES", [ends, middle + 1.2 * ring, leader]))
            drawing.write("CLEARANCES", label + 0.8 * drawing.mm, f"{kind.title()} {gap.distance:.3f} m", 3.0)


def _figures(tracks: Sequence[RigTrack], found: Clearances) -> Iterator[tuple[str, bool]]:
    """Lines of text, and whether each is a heading."""
    spans = []
    for track in tracks:
        assert track.build
        spec = track.build.spec
        tyres = [
            np.add(each.center, (s * each.width / 2, s * each.radius, 0))
            for each in spec.wheels
            for s in (-1, 1)
        ]
        points = np.concatenate([spec.surface.vertices if spec.surface else spec.hull, tyres])
        (left, nose, _), (right, tail, top), (front, rear) = (
            points.min(axis=0),
            points.max(axis=0),
            axle_places(spec),
        )
        if spec.hitch:
            front, rear = spec.hitch[1], float(np.mean([each.center[1] for each in spec.wheels]))
        home = tracks[0].rig.home().inverted() @ track.rig.home()
        spans += [home.translation.y * tracks[0].size + y for y in (nose, tail)]
        yield track.rig.start.name, True
        yield f"Length {tail - nose:.2f} m, width {right - left:.2f} m, height {top:.2f} m", False
        base = "Hitch to axles" if spec.hitch else "Wheelbase"
        yield f"{base} {rear - front:.2f} m, overhangs {front - nose:.2f} m and {tail - rear:.2f} m", False
        if not (spec.hitch or spec.is_two_wheeler) and isfinite(circle := turning_circle(spec)):
            yield f"Turning circle {circle:.2f} m, from kerb to kerb", False
    if tracks[1:]:
        yield f"Overall length {np.ptp(spans):.2f} m", False
    yield "Least clearances", True
    for kind in SCALES:
        if (gap := getattr(found, kind)).object:
            yield f'{kind.title()}: {gap.distance:.3f} m to "{gap.object.name}", at frame {gap.frame}', False
        else:
            yield f"{kind.title()}: nothing within {REACH:g} m", False


def _draw_panel(drawing: Drawing, title: str, lines: Sequence[tuple[str, bool]]) -> None:
    (right, top), left, scale = np.subtract(PAPER, BORDER), PANEL + 5, drawing.mm * 1000

    def rule(layer: str, *places: tuple[float, float]) -> None:
        drawing.shapes.append(Stroke("SHEET", [drawing.at(places)], like=layer))

    def write(x: float, y: float, text: str, size: float = 3.0) -> None:
        drawing.write("SHEET", drawing.at((x, y)), text, size)

    rule(
        "SHEET",
        (PANEL, top),
        (BORDER, top),
        (BORDER, BORDER),
        (right, BORDER),
        (right, top),
        (PANEL, top),
        (PANEL, BORDER),
    )
    rule("SHEET", (right - 8, 16), (right - 8, 28), (right - 10, 24), (right - 6, 24), (right - 8, 28))
    write(right - 10.5, 30, "+Y")
    step = max(
        each * 10.0**power
        for power in range(-2, 6)
        for each in (1, 2, 5)
        if each * 10.0**power < 16.1 * drawing.mm
    )
    marks = left + np.arange(6) * step / drawing.mm
    rule("SHEET", (marks[0], 16), (marks[-1], 16))
    for index, x in enumerate(marks.tolist()):
        rule("SHEET", (x, 16), (x, 18.5))
        write(x - 1, 20, f"{index * step:g}" + " m" * (index == 5))
    write(left, 28, f"Scale 1:{scale:,.0f} at A3", 4.0)
    for index, (layer, meaning) in enumerate(reversed(LEGEND.items())):
        rule(layer, (left, 41 + 5 * index), (left + 10, 41 + 5 * index))
        write(left + 13, 40 + 5 * index, meaning)
    write(left, top - 10, "Swept path plan", 6.0)
    y = top - 12
    for text, is_heading in [(title, False), *lines]:
        y -= 4.0 * is_heading
        for part in wrap(text, LETTERS * 3 // 4 if is_heading else LETTERS):
            if (y := y - 4.6) < 88:
                write(left, y, "There is no room for the rest. Export fewer vehicles.")
                return
            write(left, y, part, 4.0 if is_heading else 3.0)
