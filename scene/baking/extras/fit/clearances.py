"""The least room round a baked rig and its trailers, and notes on what is too near."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from .....physics import World
from .....physics.clearance.gauge import SCALES, GapGauge
from .....physics.clearance.kerbs import kerbs_mounted
from .....physics.clearance.passage import MovingShape, pass_through
from .....physics.collision.audit import MoverLog
from .....physics.vectors import Vec3
from ....blender.units import metres_text
from ....errors import SceneError
from ....notes import Kind, Note
from ....rig.reading import reading_parts, reading_rigs
from ....rig.riding import is_passenger
from ....rig.rigs import Rig, starts_in
from ....rig.towing import combination
from ....scenery import Scenery
from ...motion import Motion
from .shapes import body_of, moving, piece_triangles, tyres_of
from .tracks import RigTrack, read_tracks

REACH = 5.0  # m; nothing that is farther off is looked for
DENT = 0.015  # m by which a body that touches something may be inside it
MAX_LISTED = 10  # notes for each rig
_WHERE = {"side": "beside", "head": "under", "ground": "over"}


@dataclass(frozen=True)
class Clearance:
    """With nothing in reach, the distance is infinite and the rest is None."""

    distance: float = inf  # m; 0 where the two touch or overlap
    frame: int | None = None
    object: Object | None = None  # the scenery, or another rig's start object
    subject: Object | None = None  # the start object of the rig or the trailer that comes so near
    ends: tuple[Vec3, ...] | None = None  # of the gap, on the rig and on the object, in the scene's units


@dataclass(frozen=True)
class Clearances:
    side: Clearance  # level, in any direction
    head: Clearance
    ground: Clearance
    notes: list[Note]  # of all that is within the margins, and of each kerb that is mounted

    def as_data(self) -> dict[str, Any]:
        """For JSON, with objects by name. A kind that found nothing is None."""
        return {
            kind: {
                name: value.name if isinstance(value, Object) else value for name, value in vars(each).items()
            }
            if (each := getattr(self, kind)).ends
            else None
            for kind in SCALES
        }


def with_trailers(start: Object) -> list[Rig]:
    members = combination(start)
    return [Rig.of(each) for each in members[members.index(start) :]]


def stored(start: Object) -> dict[str, Any]:
    """`Clearances.as_data` of the last measurement, or nothing if the rig has none or is not baked."""
    is_baked = any(child.wheelcaster.rest.held for child in start.children)
    return json.loads(start.wheelcaster.delivery.measured or "{}") if is_baked else {}


def store(start: Object, found: Clearances | None) -> None:
    if (text := json.dumps(found.as_data()) if found else "") != start.wheelcaster.delivery.measured:
        start.wheelcaster.delivery.measured = text


def deliver(layer: ViewLayer, world: World, motions: Sequence[Motion], told: Sequence[Note]) -> list[Note]:
    """Measures the rigs of a bake that ask for it. A hit that has been `told` of gets no second note."""
    starts = [motion.rig.start for motion in motions]
    asking = [
        each
        for each in starts
        if each.wheelcaster.delivery.clearances or each.wheelcaster.delivery.swept_path
    ]
    found = dict(zip(asking, measure(layer, asking, world, motions), strict=True)) if asking else {}
    for start in starts:
        store(start, found.get(start))
    hits = {(note.subject, note.other) for note in told if note.kind in (Kind.HIT, Kind.OVERLAP, Kind.CRASH)}
    return [note for each in found.values() for note in each.notes if (note.subject, note.other) not in hits]


def measure(
    layer: ViewLayer, starts: Sequence[Object], world: World | None = None, motions: Sequence[Motion] = ()
) -> list[Clearances]:
    """A bake passes its `world` and `motions`, which saves reading them from the file."""
    scene, groups = layer.id_data, [with_trailers(start) for start in starts]
    own = dict.fromkeys(rig for group in groups for rig in group)
    if unbaked := next((rig for rig in own if not rig.is_baked), None):
        raise SceneError(
            f'"{unbaked.start.name}" is not baked, so there is nothing to measure. Bake it first.'
        )
    rigs = list(own | dict.fromkeys(vehicles_in(scene)))
    with reading_rigs(layer), reading_parts(layer, [rig.start for rig in rigs]) as depsgraph:
        tracks = read_tracks(scene, depsgraph, list(own), motions, rigs)
        shapes = {rig: body_of(scene, depsgraph, tracks[rig]) for rig in own}
        movers, frames = MoverLog(), tracks[rigs[0]].frames
        if world is None or getattr(world, "moves", False):
            scenery = Scenery(scene, depsgraph, frame=frames[0])
            world, names = scenery.world, [rig.start.name for rig in own]
            radii = [np.abs(each.corners).max() * 1.5 + REACH for each in shapes.values()]
            for key, frame in enumerate(frames.tolist() if scenery.animated else ()):
                balls = np.column_stack([[each.positions[key] for each in shapes.values()], radii])
                scenery.advance(frame, balls)
                movers.record(world, key, 0.0, names, balls)
    results = []
    for start, group in zip(starts, groups, strict=True):
        hitched = combination(start)
        others = [track for rig, track in tracks.items() if track.build and rig.start not in hitched]
        gaps = [
            each
            for rig in group
            for each in _gaps(scene, start, world, movers, tracks[rig], shapes[rig], others)
        ]
        gaps.sort(key=lambda each: each[1].distance)
        least = [next((gap for kind, gap in gaps if kind == wanted), Clearance()) for wanted in SCALES]
        notes = [
            *_margin_notes(start, gaps),
            *(note for rig in group for note in _kerb_notes(world, tracks[rig])),
        ]
        if rest := notes[MAX_LISTED + 1 :]:
            last = notes[MAX_LISTED]
            notes[MAX_LISTED:] = [replace(last, text=f"{last.text} There are {len(rest)} more such places.")]
        results.append(Clearances(least[0], least[1], least[2], notes))
    return results


def vehicles_in(scene: Scene) -> Iterator[Rig]:
    """A broken rig is reported when it is baked itself."""
    for start in starts_in(scene):
        try:
            if (rig := Rig.of(start)).is_vehicle and len(rig.wheels) > 1 and not is_passenger(start):
                yield rig
        except SceneError:
            continue


def _margin(start: Object, kind: str) -> float:
    settings = start.wheelcaster.delivery
    return float(settings.ground_margin if kind == "ground" else settings.margin)


def _gaps(
    scene: Scene,
    start: Object,
    world: World,
    movers: MoverLog,
    track: RigTrack,
    body: MovingShape,
    others: Sequence[RigTrack],
) -> Iterator[tuple[str, Clearance]]:
    """The least of each kind, and more within the margins of the rig at the head, which is `start`."""
    gauges = [
        GapGauge(kind, REACH, _margin(start, kind)) for kind in SCALES if track.build or kind != "ground"
    ]
    shapes, radius = [body, *tyres_of(track)], np.abs(body.corners).max() * 1.5 + gauges[0].reach
    others = [
        other
        for other in others
        if other.build
        and np.linalg.norm(other.positions - track.positions, axis=1).min()
        < radius + 1.5 * np.abs(other.build.spec.hull).max()
    ]
    jobs = [(body, gauge) for gauge in gauges] + [(tyre, gauges[0]) for tyre in shapes[1:]]
    near = movers.near.get(track.rig.start.name, ())
    obstacles = [moving(other, piece_triangles(other)) for other in others]
    pass_through(world, near, obstacles, jobs)
    if any(gap.distance < DENT for gap in gauges[0].gaps.values()):
        # A bumper that touches a dock is a hair inside it, and so under its top. A slimmer body is not.
        middle, half = (body.tree.high + body.tree.low) / 2, (body.tree.high - body.tree.low) / 2
        slim = moving(track, middle + (body.corners - middle) * (1 - (DENT, DENT, 0) / half.clip(2 * DENT)))
        gauges[1:] = [GapGauge(each.kind, REACH, _margin(start, each.kind)) for each in gauges[1:]]
        pass_through(world, near, obstacles, [(slim, gauge) for gauge in gauges[1:]])
    for gauge in gauges:
        for owner, gap in gauge.gaps.items():
            ends = tuple(
                tuple((end / scene.unit_settings.scale_length).tolist())
                for end in (gap.on_body, gap.on_other)
            )
            obj = others[-1 - owner].rig.start if owner < 0 else _object(world, movers, owner)
            yield (
                gauge.kind,
                Clearance(gap.distance, round(track.frame_at(gap.key)), obj, track.rig.start, ends),
            )


def _object(world: World, movers: MoverLog, serial: int) -> Object | None:
    if collider := world.registry.colliders.get(serial):
        return collider.data.owner.find(bpy.data.objects)
    return bpy.data.objects.get(movers.names[serial])


def _margin_notes(start: Object, gaps: Sequence[tuple[str, Clearance]]) -> Iterator[Note]:
    """One for each object, at its nearest."""
    seen = set()
    for kind, gap in gaps:
        if (
            gap.distance < (margin := _margin(start, kind))
            and gap.object
            and gap.subject
            and gap.object not in seen
        ):
            seen.add(gap.object)
            room = f"only {metres_text(gap.distance)}" if gap.distance else "no room"
            text = (
                f'"{gap.subject.name}" has {room} {_WHERE[kind]} "{gap.object.name}" at frame {gap.frame}, '
                f"and its margin is {metres_text(margin)}."
            )
            yield Note(text, Kind.CLEARANCE, gap.subject, gap.frame, gap.object)


def _kerb_notes(world: World, track: RigTrack) -> Iterator[Note]:
    """One for each object, which names the first wheel to go up it."""
    if not track.build:
        return
    radii, edges = np.repeat([each.radius for each in track.build.spec.wheels], 2), track.tyre_edges
    steps = kerbs_mounted(world, edges.reshape(len(edges), -1, 3), track.nexts, radii)
    by_object: dict[Object, dict[int, tuple[float, float]]] = {}
    for edge, key, height, collider in sorted(steps, key=lambda step: step[1]):
        if track.shown[int(key)]:
            by_object.setdefault(collider.data.owner.find(bpy.data.objects), {}).setdefault(
                edge // 2, (key, height)
            )
    for obj, wheels in by_object.items():
        (wheel, (key, height)), start = next(iter(wheels.items())), track.rig.start
        frame, more = round(track.frame_at(key)), {1: "", 2: " So does one more wheel."}
        text = (
            f'"{track.build.mounts[wheel].caster.name}" of "{start.name}" mounts a kerb of '
            f'{height * 1000:,.0f} mm on "{obj.name}" at frame {frame}.'
        ) + more.get(len(wheels), f" So do {len(wheels) - 1} more wheels.")
        yield Note(text, Kind.CLEARANCE, start, frame, obj)
