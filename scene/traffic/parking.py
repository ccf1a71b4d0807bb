"""Park Cars. A parked car is no rig but an instance of a collection, so it is plain scenery."""

from collections.abc import Sequence
from itertools import product

import bmesh
import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object, Scene, ViewLayer
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper
from mathutils import Matrix, Vector

from ...physics import Box, World
from ...physics.arrays import Floats
from ...physics.filters import points_at
from ...physics.path.route import Line
from ...physics.traffic import Model
from ...physics.traffic.network.edges import near_pairs
from ...physics.vectors import DOWN
from ..baking.signal_heads import ground_near
from ..errors import SceneError
from ..models.finishes import HEADLIGHT, TAIL_LIGHT, Finish, material
from ..rig.assemble import attach
from ..rig.reading import reading_rigs
from ..rig.rigs import starts_in
from ..rig.traffic import cars_text, furniture_in, is_road, roads_in
from ..scenery import Scenery
from ..simulate.traffic.furniture import place_of
from ..simulate.traffic.roads import Roads
from .adding import Source, dealt, home_matrix, pattern_of, presets, read_sources
from .copies import Pattern
from .paint import Paint, colour_name

PARKED = "wheelcaster_parked"  # a custom property that marks the collections that parked cars show
USUAL_SHARE, USUAL_MOST = 0.6, 200  # of the bays, and cars, if no count is given
# These are in lengths of the longest car.
BAY, MARGIN = 1.2, 0.04  # the length of a bay, and its distance from the lanes
CORNER, BUS_BAY = 1.0, 2.0  # kept free at each end of a kerb, and round a bus stop
STEP, TWIST = 0.12, 0.015  # how far a wheel's ground may be from the middle's, and from a plane
STEEPEST = 0.9  # cosine of the steepest slope to park on


def park_cars(
    scene: Scene,
    layer: ViewLayer,
    curves: Sequence[Object],
    count: int | None,
    seed: int,
    collection: Collection | None,
) -> list[Object]:
    """Beside the lanes of the roads among the curves, and on the other curves, wherever a car fits."""
    unit, rng = scene.unit_settings.scale_length, np.random.default_rng(seed)
    with reading_rigs(layer) as depsgraph:
        sources = read_sources(scene, layer, collection) if collection else presets(leaving="truck")
        roads = Roads(scene, [*curves, *roads_in(scene)], depsgraph)
        world, size = (
            Scenery(scene, depsgraph, follow=False).world,
            max(each.model.length for each in sources),
        )
        parked = (
            obj for obj in scene.objects if obj.instance_collection and PARKED in obj.instance_collection
        )
        others = [place_of(obj, scene) for obj in (*starts_in(scene), *parked) if not _on_road(obj)]
        stops = [place_of(obj, scene) for obj in furniture_in(scene, "BUS_STOP")]
    width, network = max(each.model.width for each in sources), roads.plan()
    own = {index for index, obj in enumerate(roads.curves[len(roads.lines) :]) if obj in curves}
    aside = (width / 2 + MARGIN * size) * (-1 if network.left_hand else 1)
    rows = [
        _bays(Line(kerb, False), size, aside, CORNER) for owners, kerb in network.kerbs if own & {*owners}
    ]
    bays = np.concatenate(
        [np.empty((0, 2, 3)), *rows, *(_bays(line, size, 0.0, 0.0) for line in roads.lines)]
    )
    lanes = [point for edge in network.edges for point in edge.points]
    free = np.ones(len(bays), bool)
    for points, reach in ((lanes, width * 1.1), (others, size), (stops, BUS_BAY * size)):
        near, other = near_pairs(bays[:, 0], places := np.reshape(points, (-1, 3)), reach)
        free[near[np.abs(bays[near, 0, 2] - places[other, 2]) < size]] = False
    wanted = count or max(min(int(USUAL_SHARE * free.sum()), USUAL_MOST), 1)
    models, chosen = dealt(sources, wanted, rng), list[tuple[Model, Matrix]]()
    middles = np.empty((0, 3))
    for middle, way in rng.permutation(bays[free]):
        is_wanted = len(chosen) < wanted and (np.linalg.norm(middles - middle, axis=1) > size).all()
        if is_wanted and (matrix := _stand(world, models[len(chosen)], Vector(middle), Vector(way), size)):
            chosen.append((models[len(chosen)], matrix))
            middles = np.vstack([middles, middle])
    if len(chosen) < (count or 1):
        where = f'"{curves[0].name}" has' if len(curves) == 1 else f"The {len(curves)} selected curves have"
        raise SceneError(
            f"{where} room to park {cars_text(len(chosen))}, not {wanted:,}. A car needs even, clear ground "
            "outside the lanes. Ask for fewer, or draw a curve where they should stand."
        )

    group, cars = bpy.data.collections.new("Parked Cars"), []
    scene.collection.children.link(group)
    for source in sources:
        if matrices := [matrix for model, matrix in chosen if model is source.model]:
            pattern, looks = pattern_of(source, group, layer), dict[str, Collection]()
            paint, hull = Paint(pattern.objects), _hull(source)
            for matrix in matrices:
                if (name := colour_name(chance := rng.random())) not in looks:
                    looks[name] = _still_copy(pattern, paint, chance)
                    attach(looks[name], hull.name, hull, None).hide_render = True
                cars.append(car := attach(group, "Parked Car", None, None))
                car.instance_type, car.instance_collection, car.empty_display_size = (
                    "COLLECTION",
                    looks[name],
                    0.3,
                )
                car.matrix_world = home_matrix(source, matrix.translation, matrix.to_quaternion(), unit)
            bpy.data.batch_remove(pattern.objects)
    return cars


def _on_road(obj: Object) -> bool:
    """Such a car is in a lane, and takes no bay."""
    return obj.wheelcaster.traffic.enabled and is_road(obj.wheelcaster.path)


def _bays(line: Line, size: float, aside: float, clear: float) -> Floats:
    """(N, 2, 3): the middle of each, that far to the right of the line, and its direction."""
    corners, arc_lengths = line.measured()
    count = max(int((arc_lengths[-1] / size - 2 * clear) / BAY), 0)
    places = arc_lengths[-1] / 2 + (np.arange(count) - (count - 1) / 2) * BAY * size
    rears, middles, fronts = (
        points_at(corners, arc_lengths, places + each * size / 2) for each in (-1, 0, 1)
    )
    ways = (fronts - rears) * (1, 1, 0)
    straight = np.linalg.norm(ways, axis=1) > STEEPEST * size
    ways = ways[straight] / np.linalg.norm(ways[straight], axis=1, keepdims=True)
    return np.stack([middles[straight] + np.cross(ways, (0, 0, aside)), ways], axis=1)


def _stand(world: World, model: Model, middle: Vector, way: Vector, size: float) -> Matrix | None:
    """Where the spec's origin is with all wheels on the ground, or None if the car does not fit there."""
    if (level := ground_near(world, middle)) is None:
        return None
    left, up = Vector((-way.y, way.x, 0)), Vector((0, 0, 1))
    center = Vector((0, model.front - model.overhang + model.length / 2, 0))
    x, y = np.transpose([(wheel.center[0], wheel.center[1] - center.y) for wheel in model.spec.wheels])
    reach = STEP * size
    hits = [
        world.raycast(level + left * a - way * b + up * reach, DOWN, 2 * reach)
        for a, b in zip(x, y, strict=True)
    ]
    heights, plane = [hit.point[2] for hit in hits if hit], np.column_stack([np.ones(len(x)), x, y])
    if len(heights) < len(hits):
        return None
    level.z, across, along = fit = np.linalg.lstsq(plane, heights, rcond=None)[0]
    back = (up * along - way).normalized()
    normal = (left + up * across).cross(back).normalized()
    turn = Matrix([back.cross(normal), back, normal]).transposed().to_quaternion()
    body = Box((model.width, model.length, model.height * 0.7))
    if normal.z < STEEPEST or np.abs(plane @ fit - heights).max() > TWIST * size:
        return None
    if world.overlap(body, level + normal * model.height * 0.6, turn):
        return None
    return Matrix.LocRotScale(level - turn @ center, turn, None)


def _still_copy(pattern: Pattern, paint: Paint, chance: float) -> Collection:
    """The pattern's objects with the body at the origin, and none of our settings."""
    look = bpy.data.collections.new(pattern.objects[0].name.replace("Traffic", "Parked", 1))
    objects, look[PARKED] = pattern.copy(look), True
    paint.apply(objects, chance)
    objects[0].matrix_world = pattern.from_body
    for obj in objects:
        obj.name = obj.name.replace("Traffic", "Parked", 1)
        obj.hide_viewport |= obj.hide_render or (obj.type == "EMPTY" and not obj.instance_collection)
        obj.property_unset("wheelcaster")
        obj.wheelcaster.collide = False
        for slot, lamp in product(obj.material_slots, (HEADLIGHT, TAIL_LIGHT)):
            if slot.name == f"Wheelcaster {lamp.name}":
                slot.link = "OBJECT"
                slot.material = material(Finish(f"{lamp.name} Off", lamp.color, lamp.roughness))
    return look


def _hull(source: Source) -> Mesh:
    """All that collides of a parked car. Whole models would make a bake several times slower."""
    shape, mesh = bmesh.new(), bpy.data.meshes.new("Parked Hull")
    for x, y, z in np.divide(source.model.spec.hull, source.size).tolist():
        shape.verts.new((x, y, z + source.ground))
    bmesh.ops.convex_hull(shape, input=shape.verts)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(clear := material(Finish("Unseen", (0.0, 0.0, 0.0))))
    clear.diffuse_color[3] = PrincipledBSDFWrapper(clear).node_principled_bsdf.inputs[
        "Alpha"
    ].default_value = 0
    return mesh
