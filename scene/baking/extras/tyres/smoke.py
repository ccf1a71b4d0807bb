"""Smoke, dust and spray. A mesh holds one point for each puff, and Geometry Nodes make volumes of them.

Where a puff is and how thick follows from its age alone, so any frame renders without a cache.
"""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, NodesModifier, NodeSocket, NodeTree, Object

from .....physics.arrays import Floats, ranges
from ....blender.bulk import fill_mesh
from ....blender.clock import Clock
from ....blender.nodes import Nodes, empty_material, get_inputs, modifier_tree, set_inputs
from ....notes import Kind, Note
from ....rig import ownership
from ....simulate.actors import VehicleActor
from ....simulate.ground import has_setting
from ..objects import emptied_mesh, new_object, shared
from ..shot import Shot
from .contacts import WheelTrack

# Lengths are in radii of the wheel, and speeds in radii a second, so that a toy smokes like a car.
SMOKING_SPEEDS = (3.0, 20.0)  # From the first to the second, a slide goes from no smoke to the most.
DUSTY_SPEEDS = (3.0, 40.0)  # The same for dust.
SPRAYING_SPEEDS = (8.0, 70.0)  # The same for spray, which a tyre throws whether it slides or not.
SPRAY_LIFE, SPRAY_SIZE = 0.35, 0.8  # as shares of smoke's
ROLLING_DUST = 0.45  # the share of a slide's dust that a rolling tyre raises
PUFFS_A_SECOND = 40
SPACING = 0.4  # A fast wheel puffs this often, so that its trail has no gaps.
LIFE = (1.6, 3.2)  # s
DRAG = 6.0  # A puff has lost most of its speed after a life divided by this.
FIRST_SIZE, LAST_SIZE = 0.4, 2.6
SCATTER = 2.6  # the speed at which puffs fly apart
RISE = 2.2  # how far smoke climbs in its life; dust climbs half as far
NEVER = 1e7  # a frame beyond Blender's last


class _Shell(NamedTuple):
    """Points to Volume has one density for all points, so puffs thin by leaving nested volumes."""

    thinnest: float  # A puff that is thinner than this has shrunk out of the volume.
    density: float  # for each radius of depth
    voxel: float  # The sizes differ, since Cycles shows seams where the bounds of two volumes coincide.


_SHELLS = (_Shell(0.01, 0.07, 0.47), _Shell(0.13, 0.22, 0.31), _Shell(0.36, 0.9, 0.19))
# A puff is smoke unless its `dust` or its `spray` attribute is set.
_COLOURS = {"Smoke": (0.96, 0.96, 0.97, 1), "Dust": (0.78, 0.6, 0.4, 1), "Spray": (0.93, 0.96, 1.0, 1)}
_TREE = "Wheelcaster Puffs"


def make(shot: Shot) -> Object:
    obj = new_object(shot.rig, "Smoke", bpy.data.meshes.new("Smoke"), shot.rig.start)
    modifier = obj.modifiers.new("Smoke", "NODES")
    _set_up(modifier, {"Density": 1.0, "Size": 1.0, "Detail": 1.0})
    return obj


def _set_up(modifier: NodesModifier, inputs: dict[str, object]) -> None:
    """Gives it the file's node group, with these inputs and our own materials for the rest."""
    modifier.node_group = shared(bpy.data.node_groups, _TREE, _tree)
    for label in (each for each in _COLOURS if each not in inputs):
        material = inputs[label] = shared(bpy.data.materials, f"Wheelcaster {label}", _material, label)
        modifier.id_data.data.materials.append(material)
    set_inputs(modifier, inputs)


def update(obj: Object, shot: Shot) -> list[Note]:
    assert isinstance(shot.actor, VehicleActor)
    wheels, random = shot.actor.build.spec.wheels, np.random.default_rng(0)
    parts = [
        _puffs(shot, track, wheel.radius, random)
        for track, wheel in zip(shot.shown_tracks, wheels, strict=True)
    ]
    puffs = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    start = shot.motion.start_matrices[0]
    places = shot.in_parent(puffs["position"], start)
    for name in ("flight", "rise"):
        puffs[name] = shot.in_parent(puffs["position"] + puffs[name], start) - places
    del puffs["position"]
    if not (is_plain := np.array_equal(shot.motion.times.frames, shot.motion.times.actions)):
        places, puffs = _with_clock(shot, places, puffs)
    fill_mesh(emptied_mesh(obj), places, **puffs)
    notes = []
    radius = np.mean([wheel.radius for wheel in wheels]) / shot.actor.unit / start.median_scale
    for modifier in (each for each in obj.modifiers if each.type == "NODES"):
        inputs, tree = get_inputs(modifier, ("Density", "Size", "Detail", *_COLOURS)), modifier.node_group
        if "Dust" in inputs and "Spray" not in inputs and (puffs["spray"].any() or not is_plain):
            if not ownership.is_untouched(tree):
                text = f'"{tree.name}" knows no spray or Time Scale. Delete "{obj.name}", and bake again.'
                notes.append(Note(text, Kind.SETUP, obj))
            else:
                _set_up(modifier, inputs)
        set_inputs(modifier, {"Wheel Radius": float(radius)})
    return notes


def _with_clock(shot: Shot, places: Floats, puffs: dict[str, Floats]) -> tuple[Floats, dict[str, Floats]]:
    """Puts a point for each key first, which never lives and tells the nodes the frame of the action."""
    times, count = shot.motion.times, len(shot.frames)
    rows = {name: np.concatenate([np.zeros((count, *each.shape[1:])), each]) for name, each in puffs.items()}
    rows["frame"][:count], rows["life"][:count] = NEVER, 1
    table = {"lag": times.frames - times.actions, "shown": times.frames}
    rows |= {name: np.pad(each, (0, len(places)), "edge") for name, each in table.items()}
    return np.concatenate([np.zeros((count, 3)), places]), rows


def _puffs(shot: Shot, track: WheelTrack, radius: float, random: np.random.Generator) -> dict[str, Floats]:
    """The attributes of one tyre's puffs, in the world and in metres."""
    # Each row is the stretch from one key to the next.
    unbroken = track.touching[:-1] & track.touching[1:] & ~shot.motion.jumps[:-1]
    times = shot.motion.times
    strides, spans = np.diff(track.patches, axis=0), np.diff(times.seconds)
    travel = strides / spans[:, None] / radius * ~track.carried[1:, None]
    tread = np.cross(track.normals, track.axles)[1:] * (np.diff(track.spins) / spans)[:, None]
    speed = np.maximum(np.linalg.norm(travel, axis=1), np.linalg.norm(tread, axis=1))
    sliding = track.sliding[1:]
    spray = has_setting(track.hits[1:], "wet")
    dust = has_setting(track.hits[1:], "loose") & ~spray
    smoky = sliding * np.interp(speed, SMOKING_SPEEDS, (0, 1))
    dusty = np.maximum(sliding, ROLLING_DUST) * np.interp(speed, DUSTY_SPEEDS, (0, 1))
    strength = np.select([spray, dust], [np.interp(speed, SPRAYING_SPEEDS, (0, 1)), dusty], smoky) * unbroken

    due = np.maximum(PUFFS_A_SECOND, np.linalg.norm(travel, axis=1) / SPACING) * spans
    counts = np.diff(np.cumsum(due * (strength > _SHELLS[0].thinnest)).astype(int), prepend=0)
    rows, numbers = ranges(np.zeros_like(counts), counts)
    shares = (numbers + 0.5) / counts[rows]
    normals, life = track.normals[1:][rows], random.uniform(*LIFE, len(rows))
    scatter = random.normal(0, SCATTER, (len(rows), 3))
    upward = (scatter * normals).sum(axis=1, keepdims=True)
    # The tyre's wake drags a puff along, its tread flings it back, and the ground keeps it from going down.
    thrown = 0.2 * travel[rows] + 0.15 * tread[rows] + scatter + (0.5 * np.abs(upward) - upward) * normals
    climb = RISE * radius * random.uniform(0.2, 1.5, len(rows)) / (1 + dust[rows])
    # Water is flung up from behind the tread and swept along. It is soon gone, and does not climb.
    wet = spray[rows]
    thrown += wet[:, None] * (
        0.45 * travel[rows] + 0.2 * speed[rows, None] * normals * climb[:, None] / RISE / radius
    )
    life, climb = np.where(wet, SPRAY_LIFE, 1) * life, climb * ~wet
    return {
        "position": track.patches[rows] + shares[:, None] * strides[rows] + normals * FIRST_SIZE * radius / 2,
        "flight": thrown * radius * life[:, None] / DRAG,
        "rise": np.outer(climb, (0.0, 0.0, 1.0)),
        "frame": times.actions[rows] + shares * np.diff(times.actions)[rows],
        "life": life * Clock.of(shot.scene).fps,
        "strength": strength[rows] * random.uniform(0.55, 1, len(rows)),
        "size": random.uniform(0.55, 1.25, len(rows)) * np.where(wet, SPRAY_SIZE, 1),
        "dust": dust[rows].astype(np.float64),
        "spray": wet.astype(np.float64),
    }


def _tree(name: str) -> NodeTree:
    inputs = dict.fromkeys(("Density", "Size", "Detail", "Wheel Radius"), "Float")
    nodes, given = modifier_tree(name, inputs | dict.fromkeys(_COLOURS, "Material"))
    math, attribute = nodes.math, nodes.attribute
    age = math(
        "DIVIDE",
        math("SUBTRACT", _action_frame(nodes, given["Geometry"]), attribute("frame")),
        attribute("life"),
    )
    alive = math("COMPARE", age, 0.5, 0.5)
    points = nodes.add("GeometryNodeMeshToPoints", {"Mesh": given["Geometry"], "Selection": alive})[0]
    flown = math("SUBTRACT", 1, math("EXPONENT", math("MULTIPLY", age, -DRAG)))
    offset = nodes.add_scaled((0, 0, 0), attribute("flight", "FLOAT_VECTOR"), flown)
    offset = nodes.add_scaled(offset, attribute("rise", "FLOAT_VECTOR"), age)
    points = nodes.add("GeometryNodeSetPosition", {"Geometry": points, "Offset": offset})[0]

    unit = given["Wheel Radius"]
    size = math("MULTIPLY_ADD", math("POWER", age, 0.6), LAST_SIZE - FIRST_SIZE, FIRST_SIZE)
    size = math("MULTIPLY", math("MULTIPLY", size, attribute("size")), math("MULTIPLY", unit, given["Size"]))
    thickness = math("MULTIPLY", math("POWER", math("SUBTRACT", 1, age), 2.5), attribute("strength"))
    coarseness = math("ADD", nodes.add("GeometryNodeIsViewport")[0], 1)
    voxel = math("DIVIDE", math("MULTIPLY", unit, coarseness), math("MAXIMUM", given["Detail"], 0.1))
    density = math("DIVIDE", given["Density"], unit)
    radii = [math("MULTIPLY", size, _presence(nodes, thickness, shell)) for shell in _SHELLS]
    dust = nodes.add("GeometryNodeSeparateGeometry", {"Geometry": points, "Selection": attribute("dust")})
    spray = nodes.add("GeometryNodeSeparateGeometry", {0: dust["Inverted"], "Selection": attribute("spray")})
    volumes = []
    for label, puffs in zip(
        _COLOURS, (spray["Inverted"], dust["Selection"], spray["Selection"]), strict=True
    ):
        for shell, radius in zip(_SHELLS, radii, strict=True):
            volume = nodes.points_to_volume(
                puffs, radius, math("MULTIPLY", density, shell.density), math("MULTIPLY", voxel, shell.voxel)
            )
            volumes.append(nodes.add("GeometryNodeSetMaterial", {0: volume, "Material": given[label]})[0])
    instances = nodes.add("GeometryNodeGeometryToInstance", {0: volumes.pop()})[0]
    for volume in volumes:
        nodes.tree.links.new(volume, instances.node.inputs[0])
    nodes.add("NodeGroupOutput", {0: instances})
    return nodes.tree


def _action_frame(nodes: Nodes, mesh: NodeSocket) -> NodeSocket:
    """Reads the points of `_with_clock`. Without them there is no lag, and it is the timeline's frame."""

    def sample(name: str, index: object) -> NodeSocket:
        inputs = {"Geometry": mesh, "Value": nodes.attribute(name), "Index": index}
        return nodes.add("GeometryNodeSampleIndex", inputs, clamp=True)[0]

    math, now, first = nodes.math, nodes.frame(), sample("shown", 0)
    place = math("DIVIDE", math("SUBTRACT", now, first), math("SUBTRACT", sample("shown", 1), first))
    before, after = (sample("lag", math(way, place)) for way in ("FLOOR", "CEIL"))
    lag = math("MULTIPLY_ADD", math("SUBTRACT", after, before), math("FRACT", place), before)
    return math("SUBTRACT", now, lag)


def _presence(nodes: Nodes, thickness: NodeSocket, shell: _Shell) -> NodeSocket:
    return nodes.math("SQRT", nodes.ramp(thickness, shell.thinnest, 1.5 * shell.thinnest + 0.1))


def _material(name: str, label: str) -> Material:
    """Noise that stands still in the air tears the puffs into wisps as they drift through it."""
    material, nodes = empty_material(name)
    material.diffuse_color = colour = _COLOURS[label]
    place = nodes.add("ShaderNodeTexCoord")["Object"]
    grain = {"Vector": place, "Scale": 2.2, "Detail": 2.5, "Roughness": 0.6}
    noise = nodes.add("ShaderNodeTexNoise", grain)[0]
    wisps = nodes.math("MULTIPLY", nodes.ramp(noise, 0.4, 0.68, "SMOOTHSTEP"), 2.6)
    if label == "Spray":  # Mist is thinner and more even.
        wisps = nodes.math("MULTIPLY_ADD", wisps, 0.07, 0.2)
    volume = nodes.add("ShaderNodeVolumePrincipled", {"Color": colour, "Density": wisps, "Anisotropy": 0.2})
    nodes.add("ShaderNodeOutputMaterial", {"Volume": volume[0]})
    return material
