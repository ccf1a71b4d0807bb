"""Make Roads, Add Signals and Add Bus Stop. Each tries all that can be refused before it changes anything."""

from collections.abc import Mapping, Sequence
from math import atan2, pi
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Material, Mesh, Object, Scene
from mathutils import Matrix, Vector

from ...physics import VehicleSpec
from ...physics.traffic import Gauge, Model
from ...physics.traffic.network import GREEN, RED
from ...physics.traffic.network.edges import place_text
from ...physics.traffic.network.links import check_roads
from ..baking.extras import channels
from ..baking.signal_heads import LAMPS, ground_near, stand_heads
from ..blender.evaluation import evaluated
from ..blender.nodes import Nodes
from ..errors import SceneError
from ..models.finishes import ALLOY, BLUE, TRIM, Finish, material
from ..models.mesh_builder import MeshBuilder, circle
from ..notes import Kind, Note
from ..rig.assemble import attach
from ..rig.linking import is_read_only
from ..rig.traffic import furniture_in, is_traffic, may_be_road, roads_in
from ..scenery import Scenery
from ..simulate.traffic.furniture import ASTRAY, approaches_of, place_of
from ..simulate.traffic.roads import Roads
from .editing import nearest_lane

COLOURS = {"red": (1.0, 0.02, 0.01), "amber": (1.0, 0.35, 0.0), "green": (0.0, 1.0, 0.25)}
LAMP_WORDS = {"red": "red", "amber": "amber", "yellow": "amber", "orange": "amber", "green": "green"}
UNLIT, GLOW = 0.06, 3.0  # the share of its colour that a dark lamp shows, and the emission of a lit one
SIGN_ASIDE = 2.5  # m from the middle of a lane to the sign of its bus stop


def make_roads(
    scene: Scene, depsgraph: Depsgraph, curves: Sequence[Object], settings: Mapping[str, Any]
) -> list[Note]:
    """A fault that another road or some ground would cure is only a warning, since those may come next."""
    for obj in curves:
        if not may_be_road(obj):
            raise SceneError(f'"{obj.name}" is no curve, nor a mesh of edges alone. Draw its centre line.')
        if is_read_only(obj):
            raise SceneError(f'"{obj.name}" is linked from another file. Make it a road there.')
    roads = Roads(scene, curves, depsgraph, dict.fromkeys(curves, settings))
    with roads.naming():
        check_roads(roads.roads)
    for obj in curves:
        for name, value in {**settings, "enabled": True}.items():
            setattr(obj.wheelcaster.road, name, value)
    try:
        gauge = Gauge.of([Model(VehicleSpec.preset("sedan"))])
        roads.lay(Scenery(scene, depsgraph, follow=False).world, gauge)
    except SceneError as error:
        return [Note(f"{error} Mend that before you add traffic.", Kind.SETUP, curves[0])]
    return [note for note in roads.dead_ends() if note.subject in curves]


def add_signals(
    scene: Scene, depsgraph: Depsgraph, collection: Collection, location: Vector, model: Object | None
) -> Object:
    """A controller at the nearest junction, with a head for each road that leads in."""
    unit, network = scene.unit_settings.scale_length, Roads(scene, roads_in(scene), depsgraph).plan()
    if (index := network.nearest_junction((location * unit)[:])) is None:
        raise SceneError("There is no junction for signals. Draw centre lines that meet, and use Make Roads.")
    junction = network.junctions[index]
    with evaluated(depsgraph.view_layer, others := furniture_in(scene, "SIGNALS")):
        for other in others:
            if network.nearest_junction(place_of(other, scene)) == index:
                raise SceneError(
                    f'The junction at {place_text(np.array(junction.center))} has the signals "{other.name}" '
                    "already. Put the 3D cursor on another."
                )
    world = Scenery(scene, depsgraph, follow=False).world
    mesh = _head_from(model, depsgraph, unit) if model else _stock_head()
    controller = attach(collection, "Signals", None, None)
    center = ground_near(world, Vector(junction.center)) or Vector(junction.center)
    controller.matrix_world, controller.wheelcaster.role = Matrix.Translation(center / unit), "SIGNALS"
    controller.empty_display_type, controller.empty_display_size = "SPHERE", 1 / unit
    approaches = approaches_of(junction)
    controller.wheelcaster.signals.heads = len(approaches)
    for number, approach in enumerate(approaches):
        head = attach(collection, "Signal Head", mesh, controller)
        head.wheelcaster.role, head.wheelcaster.signals.approach = "SIGNAL_HEAD", number
        for name, aspect in LAMPS.items():
            head[channels.PREFIX + name] = float(aspect == (RED if approach.phase else GREEN))
    stand_heads(scene, world, controller, approaches)
    return controller


def _lamp(name: str) -> Finish:
    """Its material glows by the channel of that name on whichever object shows it."""
    red, green, blue = COLOURS[name]
    finish = Finish(f"Signal {name.title()}", (red * UNLIT, green * UNLIT, blue * UNLIT), 0.3)
    tree = material(finish).node_tree
    shader = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if shader and not shader.inputs["Emission Strength"].is_linked:
        nodes = Nodes(tree)
        lit = nodes.add("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=channels.PREFIX + name)
        tree.links.new(nodes.math("MULTIPLY", lit[2], GLOW), shader.inputs["Emission Strength"])
        shader.inputs["Emission Color"].default_value = (red, green, blue, 1.0)
    return finish


def _stock_head() -> Mesh:
    """In metres, facing −Y."""
    head = MeshBuilder()
    head.lathe([(0.06, 0.0), (0.06, 2.3)], ALLOY, 10)
    head.box((-0.2, 0.2), (-0.12, 0.12), (2.3, 3.4), TRIM, 0.03)
    for row, name in enumerate(LAMPS):
        head.face([(x, -0.13, z) for x, z in circle(0.0, 3.18 - 0.33 * row, 0.14)], _lamp(name))
    return head.finish("Signal Head")


def _head_from(model: Object, depsgraph: Depsgraph, unit: float) -> Mesh:
    """A copy of the model's mesh, in metres, turned so that its lamps face −Y."""
    lamps = {i: name for i, slot in enumerate(model.material_slots) if (name := _lamp_name(slot.material))}
    if model.type != "MESH" or not {"red", "green"} <= set(lamps.values()):
        raise SceneError(f'"{model.name}" is no mesh with lamps. Name their materials red, amber and green.')
    with evaluated(depsgraph.view_layer, [model]):
        mesh = bpy.data.meshes.new_from_object(model.evaluated_get(depsgraph))
        mesh.transform((model.matrix_world.to_3x3() * unit).to_4x4())
        if model.matrix_world.is_negative:
            mesh.flip_normals()
    x, y, _ = sum(
        (face.normal * face.area for face in mesh.polygons if face.material_index in lamps), Vector()
    )
    mesh.transform(Matrix.Rotation(-pi / 2 - atan2(y, x), 4, "Z"))
    for index, slot in enumerate(model.material_slots):
        mesh.materials[index] = material(_lamp(lamps[index])) if index in lamps else slot.material
    return mesh


def _lamp_name(own: Material | None) -> str | None:
    return next((name for word, name in LAMP_WORDS.items() if own and word in own.name.lower()), None)


def add_bus_stop(
    scene: Scene, depsgraph: Depsgraph, collection: Collection, location: Vector, vehicles: Sequence[Object]
) -> Object:
    """A sign beside the lane by the kerb that passes nearest to a point."""
    unit = scene.unit_settings.scale_length
    if stranger := next((start for start in vehicles if not is_traffic(start)), None):
        raise SceneError(f'"{stranger.name}" is not in the traffic. Give it a mark with a Hold instead.')
    found = nearest_lane(scene, depsgraph, location * unit, by_kerb=True)
    if not found or (found[0] - location * unit).xy.length > ASTRAY:
        raise SceneError(
            f"No road or lane passes {place_text(np.array(location * unit))}. Put the 3D cursor on one."
        )
    turn = Matrix.Rotation(found[1] - pi / 2, 4, "Z")
    place = ground_near(Scenery(scene, depsgraph, follow=False).world, found[0]) or found[0]
    sign, aside = MeshBuilder(), SIGN_ASIDE * (-1 if scene.wheelcaster.driving_side == "LEFT" else 1)
    sign.lathe([(0.04, -0.3), (0.04, 2.3)], ALLOY, 8)
    sign.box((-0.25, 0.25), (-0.02, 0.02), (2.3, 2.9), BLUE)
    obj = attach(collection, "Bus Stop", sign.finish("Bus Stop", Matrix.Translation((aside, 0, 0))), None)
    obj.matrix_world = Matrix.Translation(place / unit) @ turn @ Matrix.Scale(1 / unit, 4)
    obj.wheelcaster.role = "BUS_STOP"
    pick_vehicles(obj, vehicles)
    return obj


def pick_vehicles(stop: Object, vehicles: Sequence[Object]) -> None:
    stop.wheelcaster.bus_stop.vehicles.clear()
    for start in vehicles:
        stop.wheelcaster.bus_stop.vehicles.add().start = start
