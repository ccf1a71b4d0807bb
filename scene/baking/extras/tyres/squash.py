"""Tyres that flatten on the road and bulge with their load.

One mesh under the body has a point for each wheel at each key, which holds the ground's plane. A Geometry
Nodes modifier on each tyre looks its plane up by the frame, and presses the rubber against it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeSocket, NodeTree, Object

from .....physics import vectors
from .....physics.arrays import Floats
from .....physics.vehicle.driveline.drivetrain import STANDARD_GRAVITY
from ....blender.bulk import fill_mesh, read
from ....blender.hierarchy import indexed
from ....blender.nodes import Nodes, get_inputs, modifier_tree, set_inputs
from ....notes import Kind, Note
from ....rig import ownership
from ....rig.poses import WheelMotion
from ....rig.rigs import Rig, descendants, find_role
from ....rig.specs import CasterMount
from ....simulate.actors import VehicleActor
from ...motion import Motion
from ..material_patches import MaterialPatch, read_patches
from ..objects import emptied_mesh, new_object, shared
from ..shot import Shot
from .contacts import WheelTrack

KIND = "tyre_squash"
# A tyre sinks by this share of its radius under an even share of the weight, and twice as far at most.
AT_REST = 0.05
BULGE = 0.9  # how far each sidewall swells, as a share of how far the tyre sinks
SWELLS_FROM = 0.6  # the cosine of the angle from the ground at which the bulge begins
TREAD = 0.95  # in radii; what reaches further out than this is rubber
RIM_SIZES = (0.5, 0.85)  # in radii; a measured rim is within these
USUAL_RIM = 0.78  # in radii, for a wheel whose tyre and rim have one material
_INPUTS = {
    "Contacts": "Object",
    "Wheel": "Object",
    "Radius": "Float",
    "Rim Radius": "Float",
    "Width": "Float",
    "Bulge": "Float",
    "First Frame": "Float",
    "Keys per Frame": "Float",
    "First Index": "Float",
    "Last Index": "Float",
}


def lowered(motion: Motion) -> WheelMotion:
    """The wheels with each hub as much lower as its tyre has sunk, if the rig asks for that."""
    actor, wheels = motion.actor, motion.wheels
    if not (isinstance(actor, VehicleActor) and motion.rig.start.wheelcaster.delivery.tyre_squash):
        return wheels
    upright = np.einsum("kwi,ki->kw", wheels.normals, motion.axes[:, :, 2]) * wheels.touching
    centers = wheels.centers.copy()
    for index in range(centers.shape[1]):
        centers[:, index, 2] -= _drop(actor, index, wheels.load[:, index], upright[:, index])
    return wheels._replace(centers=centers)


def _drop(actor: VehicleActor, index: int, load: Floats, upright: Floats) -> Floats:
    """Metres along the body's Z. `upright` is the cosine from there to the ground's normal.

    Rubber stiffens as it is pressed, so a landing cannot put the rim on the road. Against a kerb's edge the
    hub drops less, as the tyre may still be on the road below.
    """
    spec = actor.build.spec
    even = spec.mass * STANDARD_GRAVITY / len(spec.wheels)
    return AT_REST * spec.wheels[index].radius * 2 * load / (load + even) * upright**8


def make(shot: Shot) -> Object:
    obj = new_object(shot.rig, "Tyre Contacts", bpy.data.meshes.new("Tyre Contacts"), shot.rig.body)
    obj.hide_render = obj.hide_select = True  # Hiding it in viewports too would slow each bake.
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    assert isinstance(shot.actor, VehicleActor)
    mesh, count = emptied_mesh(obj), len(shot.frames)  # With no planes, the tyres are measured undeformed.
    fitted, notes = [], []
    parts = [part for part in descendants(shot.rig.body) if find_role(part, "WHEEL", "BODY") != shot.rig.body]
    patches = read_patches(shot.scene, shot.rig, parts)
    for index, mount in enumerate(shot.actor.build.mounts):
        own = [patch for patch in patches if find_role(patch.obj, "WHEEL") == mount.caster]
        rim, tyres = _rim_and_tyres(shot, mount, own)
        inputs = {
            "Contacts": obj,
            "Wheel": mount.caster,
            "Radius": mount.radius,
            "Rim Radius": rim * mount.radius,
            "Width": mount.width,
            "First Frame": float(shot.frames[0]),
            "Keys per Frame": 1 / shot.frame_step,
            "First Index": float(index * count),
            "Last Index": float((index + 1) * count - 1),
        }
        for tyre in tyres:
            modifier = next(iter(ownership.parts(tyre, KIND)), None) or _add_modifier(tyre)
            with ownership.editing(modifier):
                set_inputs(modifier, inputs)
            fitted.append(modifier)
        if not tyres:
            notes.append(
                Note(
                    f'"{mount.caster.name}" has no tyre to squash. Parent a local mesh to it.',
                    Kind.HINT,
                    mount.caster,
                )
            )
    planes = np.concatenate([_planes(shot, index, track) for index, track in enumerate(shot.tracks)])
    fill_mesh(mesh, np.zeros((len(planes), 3)), up=planes[:, :3], height=planes[:, 3], sunk=planes[:, 4])
    return notes + ownership.discard(each for each in _modifiers(shot.rig) if each not in fitted)


def remove_modifiers(rigs: Sequence[Rig]) -> list[Note]:
    with indexed():
        found = [modifier for rig in rigs for modifier in _modifiers(rig)]
    return ownership.discard(found)


def hub_drops(rig: Rig, frames: Floats) -> dict[Object, Floats]:
    """How far the bake has lowered each caster with a squashed tyre at these frames, in the body's units."""
    drops = {}
    for inputs in filter(None, map(_whole_inputs, _modifiers(rig))):
        layers, own = (
            inputs["Contacts"].data.attributes,
            slice(int(inputs["First Index"]), int(inputs["Last Index"]) + 1),
        )
        sunk, up = (
            read(layers["sunk"].data, "value", np.float32),
            read(layers["up"].data, "vector", np.float32, 3),
        )
        keyed = inputs["First Frame"] + np.arange(len(sunk[own])) / inputs["Keys per Frame"]
        drops[inputs["Wheel"]] = np.interp(frames, keyed, sunk[own] / np.where(sunk[own], up[own, 2], 1))
    return {caster: drops[caster] for caster in rig.wheels if caster in drops}


def copy_modifier(
    tyre: Object, copy: Object, stand_in: Callable[[Object, Object], Object], first: float, scale: float
) -> None:
    """Squashes a tyre's copy in a scene that begins at frame `first`, and has `scale` frames to one.

    `stand_in` gives an object's copy there, in the frame of a part.
    """
    for old in ownership.parts(tyre, KIND):
        if (inputs := _whole_inputs(old)) and (body := find_role(tyre, "BODY")):
            inputs["Contacts"] = stand_in(inputs["Contacts"], body)
            inputs["Wheel"] = stand_in(inputs["Wheel"], inputs["Wheel"])
            inputs["First Frame"] = (inputs["First Frame"] - first) * scale
            inputs["Keys per Frame"] /= scale
            (new := copy.modifiers.new(old.name, "NODES")).node_group = old.node_group
            set_inputs(new, inputs)


def _whole_inputs(modifier: Any) -> dict[str, Any] | None:
    """None if the modifier does not render, or the user has taken away what it needs."""
    inputs = get_inputs(modifier, _INPUTS) if modifier.show_render else {}
    is_whole = len(inputs) == len(_INPUTS) and inputs["Wheel"] and inputs["Contacts"]
    return inputs if is_whole and "sunk" in inputs["Contacts"].data.attributes else None


def _modifiers(rig: Rig) -> Iterator[Any]:
    parts = (part for part in descendants(rig.body) if part.modifiers)
    return (modifier for part in parts for modifier in ownership.parts(part, KIND))


def _add_modifier(tyre: Object) -> Any:
    modifier = tyre.modifiers.new("Tyre Squash", "NODES")
    modifier.node_group = shared(bpy.data.node_groups, "Wheelcaster Tyre Squash", _tree)
    set_inputs(modifier, {"Bulge": BULGE})
    ownership.stamp(modifier, KIND)
    return modifier


def _planes(shot: Shot, index: int, track: WheelTrack) -> Floats:
    """(keys, 5) in the body's frame: the ground's normal, the hub's height over it, and how far it sank."""
    assert isinstance(shot.actor, VehicleActor)
    spec = shot.actor.build.spec
    wheel = spec.wheels[index]
    normals = np.einsum("kji,kj->ki", shot.motion.axes, track.normals)
    normals[~track.touching] = vectors.UP
    lean = np.abs((track.normals * track.axles).sum(axis=1)).clip(0, 1) * (spec.probe == "CYLINDER")
    reach = wheel.radius * np.sqrt(1 - lean**2) + wheel.width / 2 * lean
    if spec.is_two_wheeler:  # Its tyre is round across, and so reaches less far than a cylinder.
        reach = ((track.hubs - track.patches) * track.normals).sum(axis=1)
    sunk = _drop(shot.actor, index, track.loads, normals[:, 2]) * normals[:, 2] * track.touching
    return np.column_stack([normals, (reach - sunk) / shot.actor.size, sunk / shot.actor.size])


def _rim_and_tyres(
    shot: Shot, mount: CasterMount, patches: list[MaterialPatch]
) -> tuple[float, list[Object]]:
    """The rim's radius as a share of the wheel's, and the objects that reach beyond it."""
    to_wheel = np.array(mount.matrix.inverted())[1:3]
    flat = (patch.corners[..., :3].reshape(-1, 3) @ to_wheel[:, :3].T + to_wheel[:, 3] for patch in patches)
    radii = [np.hypot(*points.T) for points in flat]
    spans = np.array([(each.min(), each.max()) for each in radii]) / mount.caster.wheelcaster.radius
    rim = shot.rig.start.wheelcaster.delivery.rim_size
    if not rim:
        bead = min((low for low, high in spans if high > TREAD), default=0.0)
        # A rim's lip may overlap the tyre. Lettering lies wholly on the rubber, and goes with it.
        lip = max((high for low, high in spans if low < bead and high <= TREAD), default=0.0)
        rim = min(max(bead, lip), RIM_SIZES[1]) if max(bead, lip) > RIM_SIZES[0] else USUAL_RIM
    outer = (patch.obj for patch, (_, high) in zip(patches, spans, strict=True) if high > rim + 0.01)
    return float(rim), [obj for obj in dict.fromkeys(outer) if obj.type == "MESH" and not obj.library]


def _tree(name: str) -> NodeTree:
    """It works in the body's frame, which is that of the Contacts object."""
    nodes, given = modifier_tree(name, _INPUTS)
    math, vector = nodes.math, nodes.vector

    def transform(node: str, value: Any, matrix: NodeSocket) -> NodeSocket:
        return nodes.add(f"FunctionNodeTransform{node}", {0: value, 1: matrix})[0]

    body = nodes.add("GeometryNodeObjectInfo", {0: given["Contacts"]}, transform_space="RELATIVE")[
        "Transform"
    ]
    wheel = nodes.add("GeometryNodeObjectInfo", {0: given["Wheel"]}, transform_space="RELATIVE")["Transform"]
    to_body = nodes.add("FunctionNodeInvertMatrix", {0: body})[0]
    position = nodes.add("GeometryNodeInputPosition")[0]
    spoke = vector("SUBTRACT", position, transform("Point", (0, 0, 0), wheel))
    spoke = transform("Direction", spoke, to_body)
    axle = vector("NORMALIZE", transform("Direction", transform("Direction", (1, 0, 0), wheel), to_body))
    normal, height, sunk = _plane_now(nodes, given)

    across = vector("DOT_PRODUCT", spoke, axle)
    radial = nodes.add_scaled(spoke, axle, math("MULTIPLY", across, -1))
    rubber = nodes.ramp(vector("LENGTH", radial), given["Rim Radius"], given["Radius"])
    downward = math("MULTIPLY", vector("DOT_PRODUCT", vector("NORMALIZE", radial), normal), -1)
    # The tread is lifted by as much as it would be under the ground, and the sidewall by its share of that.
    ground = math("MULTIPLY_ADD", across, vector("DOT_PRODUCT", axle, normal), height)
    buried = math("MAXIMUM", math("SUBTRACT", math("MULTIPLY", downward, given["Radius"]), ground), 0)
    shift = nodes.add_scaled((0, 0, 0), normal, math("MULTIPLY", buried, rubber))

    # The bulge is widest in the middle of the sidewall, and still swells the shoulder a little.
    swell = math(
        "MULTIPLY", math("SINE", math("MULTIPLY", rubber, 2.7)), math("MULTIPLY", sunk, given["Bulge"])
    )
    swell = math("MULTIPLY", swell, nodes.ramp(downward, SWELLS_FROM, 1, "SMOOTHSTEP"))
    side = math("TANH", math("DIVIDE", math("MULTIPLY", across, 4), given["Width"]))
    shift = nodes.add_scaled(shift, axle, math("MULTIPLY", swell, side))

    # Tread blocks may stand proud of the radius, so whatever rubber is still under the ground goes onto it.
    over = math("ADD", vector("DOT_PRODUCT", vector("ADD", spoke, shift), normal), height)
    shift = nodes.add_scaled(shift, normal, math("MAXIMUM", math("MULTIPLY", over, -1), 0))
    moved = {
        "Geometry": given["Geometry"],
        "Selection": math("GREATER_THAN", math("MULTIPLY", rubber, sunk), 0),
        "Offset": transform("Direction", shift, body),
    }
    nodes.add("NodeGroupOutput", {0: nodes.add("GeometryNodeSetPosition", moved)[0]})
    return nodes.tree


def _plane_now(nodes: Nodes, given: Any) -> list[NodeSocket]:
    """The ground's normal, the hub's height and how far it sank, blended between the nearest two keys."""
    contacts = nodes.add("GeometryNodeObjectInfo", {0: given["Contacts"]})["Geometry"]
    elapsed = nodes.math("MAXIMUM", nodes.math("SUBTRACT", nodes.frame(), given["First Frame"]), 0)
    keys = nodes.math("MULTIPLY", elapsed, given["Keys per Frame"])
    before = nodes.math("ADD", nodes.math("FLOOR", keys), given["First Index"])
    ends = [nodes.math("MINIMUM", nodes.math("ADD", before, step), given["Last Index"]) for step in (0, 1)]
    share, blended = nodes.math("FRACT", keys), []
    for field in (nodes.attribute("up", "FLOAT_VECTOR"), nodes.attribute("height"), nodes.attribute("sunk")):
        # Blender turns a number into a vector and back without loss, so one kind of node serves all three.
        lookups = ({"Geometry": contacts, "Value": field, "Index": index} for index in ends)
        a, b = (nodes.add("GeometryNodeSampleIndex", each, data_type="FLOAT_VECTOR")[0] for each in lookups)
        blended.append(nodes.add_scaled(a, nodes.vector("SUBTRACT", b, a), share))
    return [nodes.vector("NORMALIZE", blended[0]), *blended[1:]]
