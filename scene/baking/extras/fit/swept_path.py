"""The swept path: lines on the ground round all that the body and the tyres of a vehicle pass over."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Object

from .....physics import World
from .....physics.arrays import Floats, Integers, ranges
from .....physics.clearance.envelope import envelope, silhouette, without_notches
from .....physics.vectors import DOWN
from .....physics.vehicle.layout import axles
from ....blender.bulk import fill_mesh
from ....blender.evaluation import layer_of
from ....blender.nodes import empty_material
from ....notes import Note
from ....rig.reading import reading_parts
from ..objects import emptied_mesh, new_object, shared
from ..shot import Shot
from .clearances import with_trailers
from .tracks import RigTrack, read_tracks

COLORS = {"Body": (0.0, 0.25, 0.9, 1.0), "Tyres": (0.9, 0.1, 0.02, 1.0), "Outlines": (0.9, 0.9, 0.9, 1.0)}
SPACING = 0.75  # of the whole vehicle's length, from one outline to the next
WIDTH, LIFT, PIECE = 0.2, 0.03, 1.0  # radii of a wheel: a line's width, its height, and its longest face


class SweptPath(NamedTuple):
    """Each loop is (N, 2), in the world and in metres, with the inside on its left."""

    body: list[Floats]
    tyres: list[Floats]
    outlines: list[list[Floats]]  # of the whole vehicle at intervals, from the first key to the last
    fronts: Floats  # (outlines, 2): the middle of the front axle in each


def footprint(track: RigTrack) -> list[Floats]:
    """The loops round the model seen from above, as (keys, N, 2). They leave out how the body leans."""
    assert track.build
    spec = track.build.spec
    loops = silhouette(spec.surface.clouds if spec.surface else [np.array(spec.hull)])
    return [loop @ track.axes[:, :2, :2].transpose(0, 2, 1) + track.positions[:, None, :2] for loop in loops]


def swept_path(tracks: Sequence[RigTrack]) -> SweptPath:
    """Of a vehicle and its trailers together."""
    bodies, lines, head = [loop for track in tracks for loop in footprint(track)], [], tracks[0]
    for track in tracks:
        assert track.build
        for axle in axles(track.build.spec.wheels):
            edges = track.tyre_edges[:, axle].reshape(len(track.frames), -1, 3)
            across = ((edges[0] - track.positions[0]) @ track.axes[0])[:, 0]
            lines.append(edges[:, [across.argmin(), across.argmax()], :2])
    cuts = np.flatnonzero(np.any([track.jumps[:-1] for track in tracks], axis=0)) + 1
    stints = [keys[head.shown[keys]] for keys in np.split(np.arange(len(head.frames)), cuts)]
    stints = [keys for keys in stints if len(keys)]
    length = np.ptp(np.concatenate([each[0] for each in bodies]) @ head.axes[0, :2, 1])
    stations = [keys[at] for keys in stints for at in _stations(head, keys, SPACING * length)]
    width = np.ptp(bodies[0][0] @ head.axes[0, :2, 0])
    plain = [loop[:, without_notches(loop[0], 0.6 * width)] for loop in bodies]
    return SweptPath(
        envelope(loop[keys] for loop in bodies for keys in stints),
        envelope(line[keys] for line in lines for keys in stints),
        [[loop[key] for loop in plain] for key in stations],
        lines[0][stations].mean(axis=1),
    )


def _stations(track: RigTrack, keys: Integers, spacing: float) -> Iterator[int]:
    """Both ends, each place where it changes between forward and reverse, and even steps between those."""
    steps = (np.diff(track.positions[keys], axis=0) * track.axes[keys[1:], :, 1]).sum(axis=1)
    gone, moving = np.append(0.0, np.abs(steps).cumsum()), np.flatnonzero(np.abs(steps) > spacing * 1e-4)
    last = 0
    yield last
    for end in [*moving[1:][steps[moving[1:]] * steps[moving[:-1]] < 0].tolist(), len(keys) - 1]:
        if (leg := gone[end] - gone[last]) > spacing / 20:
            marks = np.linspace(gone[last], gone[end], max(round(leg / spacing), 1) + 1)[1:-1]
            yield from [*np.searchsorted(gone, marks).tolist(), last := end]


def ground_under(tracks: Sequence[RigTrack], points: Floats) -> Floats:
    """The road's height at (N, 2) points: that of the way's nearest place, carried on by the site's fall.

    The fall is the slope that nearly all of the way shares, so a ramp does not tilt the yard round it.
    """
    ups = np.concatenate([track.axes[track.shown, :, 2] for track in tracks])
    fall = np.clip(0.0, *np.percentile(-ups[:, :2] / ups[:, 2:].clip(min=0.5), (10, 90), axis=0))
    way = np.concatenate([track.positions[track.shown][:: len(track.frames) // 200 + 1] for track in tracks])
    centered, points = way[:, :2] - way[0, :2], points - way[0, :2]
    nearest = [
        (np.square(centered).sum(axis=1) - 2 * each @ centered.T).argmin(axis=1)
        for each in np.array_split(points, len(points) // 4096 + 1)
    ]
    rows = np.concatenate(nearest)
    return np.asarray(way[rows, 2] + (points - centered[rows]) @ fall)


def make(shot: Shot) -> Object:
    obj = new_object(shot.rig, "Swept Path", bpy.data.meshes.new("Swept Path"), shot.rig.start)
    for name, color in COLORS.items():
        obj.data.materials.append(shared(bpy.data.materials, f"Wheelcaster Swept {name}", _material, color))
    # From the distance of a whole yard, the viewport cannot tell the lines from the ground under them.
    obj.visible_shadow, obj.show_in_front = False, True
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    rigs = with_trailers(shot.rig.start)
    with reading_parts(layer_of(shot.scene), [rig.start for rig in rigs]) as depsgraph:
        found = read_tracks(shot.scene, depsgraph, rigs, shot.all_motions)
    tracks = [found[rig] for rig in rigs]
    assert tracks[0].build
    path, radius, mesh = swept_path(tracks), tracks[0].build.spec.wheels[0].radius, emptied_mesh(obj)
    kinds = path.body, path.tyres, [loop for loops in path.outlines for loop in loops]
    ribbons = [
        (slot, _ribbon(loop, radius, 3 if slot == 2 else 1))
        for slot, loops in enumerate(kinds)
        for loop in loops
    ]
    if not ribbons:
        return []
    quads, slots = (
        np.concatenate([each for _, each in ribbons]),
        [slot for slot, each in ribbons for _ in each],
    )
    heights = _draped(shot.world, tracks, quads[:, 0], radius) + LIFT * radius * (1 - np.array(slots) / 4)
    ends = np.cumsum([len(each) for _, each in ribbons])[:-1]
    following = np.concatenate([np.roll(each, -1) for each in np.split(heights, ends)])
    points = np.dstack([quads, np.column_stack([heights, following, following, heights])]).reshape(-1, 3)
    fill_mesh(
        mesh, shot.in_parent(points, shot.motion.start_matrices[0]), np.arange(len(points)).reshape(-1, 4)
    )
    mesh.polygons.foreach_set("material_index", slots)
    return []


def _ribbon(loop: Floats, radius: float, thinning: float) -> Floats:
    """(N, 4, 2) faces. Their outer edge is the loop itself, so that it can be measured and snapped to."""
    sides = np.roll(loop, -1, axis=0) - loop
    lengths = np.linalg.norm(sides, axis=1)
    counts = np.ceil(lengths / (PIECE * radius * thinning)).astype(np.intp)
    which, steps = ranges(np.zeros_like(counts), counts)
    starts = loop[which] + sides[which] * (steps / counts[which])[:, None]
    ends, inward = np.roll(starts, -1, axis=0), sides[which, ::-1] * (-1, 1) / lengths[which, None]
    inward *= WIDTH * radius / thinning
    return np.stack([starts, ends, ends + inward, starts + inward], axis=1)


def _draped(world: World, tracks: Sequence[RigTrack], points: Floats, radius: float) -> Floats:
    """The ground's height. Rays start low, so that they find no canopy and no other storey."""
    heights = ground_under(tracks, points)
    hits = world.raycast_many(np.column_stack([points, heights + 3 * radius]), DOWN, 6 * radius)
    return np.where(hits.found, hits.point[:, 2], heights)


def _material(name: str, color: tuple[float, ...]) -> Material:
    material, nodes = empty_material(name)
    material.diffuse_color = color
    nodes.add("ShaderNodeOutputMaterial", {"Surface": nodes.add("ShaderNodeEmission", {"Color": color})[0]})
    return material
