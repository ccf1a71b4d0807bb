"""The demo's scene. A car drifts round a corner, and pulls up beside a trailer to let a walker cross."""

from collections.abc import Sequence
from math import pi, radians
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ..autorig.character import rig_character
from ..edit.coupling import add_trailer
from ..models.mesh_builder import Span
from ..models.stock import add_vehicle
from ..models.street import AVENUE, CROSSING, EXTENT, KERB, LANE, STOP_LINE, round_the_park, street
from ..models.walker import walker
from ..rig.assemble import attach
from ..traffic import add_traffic

FPS, FRAMES = 24, 180
NEAR_LANE, FAR_LANE = -1.5 * LANE, -0.5 * LANE  # along Y; both lead toward +X
EAST, NORTH = pi / 2, pi  # turns about Z, since a rig faces -Y
CARS = 14
# Each cut has its first frame, where its camera stands, what that looks at, and its lens.
CUTS = [(1, (29, -11.5, 4.6), (8, -9.5, 0.9), 40), (85, (47, -9.5, 2.8), (31, -4, 0.6), 36)]
SKY = (0.42, 0.62, 0.95, 1)


def stage_demo() -> Scene:
    """Replaces the open file by the demo's scene, not yet baked."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.render.fps, scene.frame_end = FPS, FRAMES
    street(scene.collection)
    _add_walker(scene)
    _add_combination(scene)
    hero = _add_hero(scene)
    lanes = [_path(scene, "Lane", [(EXTENT, y), (-EXTENT, y)]) for y in (0.5 * LANE, 1.5 * LANE)]
    add_traffic(scene, layer, lanes, CARS, speed=9, seed=1)
    _light(scene)
    _add_cameras(scene)
    for obj in scene.objects:
        obj.select_set(obj == hero)
    layer.objects.active = hero
    return scene


def _add_hero(scene: Scene) -> Object:
    bend = round_the_park(AVENUE + NEAR_LANE)
    away, line = (bend[0][0], -40), (STOP_LINE, NEAR_LANE)
    start = add_vehicle(scene.collection, "sports", _standing(away, NORTH)).start
    settings = start.wheelcaster
    way = [away, (away[0], -23), *bend, (bend[-1][0] + 3, NEAR_LANE), (EXTENT, NEAR_LANE)]
    settings.path = _path(scene, "Sports Path", way)
    settings.follow.guided, settings.follow.anchor, settings.start_speed = True, "NOSE", 12
    settings.delivery.skid_marks = settings.delivery.smoke = settings.delivery.channels = True
    _mark(scene, start, "Turn In", (away[0], -24))
    _mark(scene, start, "Apex", bend[5], drift=radians(-30), use_frame=True, frame=58)
    _mark(scene, start, "Exit", bend[10], drift=radians(-24))
    _mark(scene, start, "Straight", (24, NEAR_LANE), use_frame=True, frame=101, use_speed=True, speed=10)
    _mark(scene, start, "Line", line, use_frame=True, frame=152, hold=FRAMES)
    return start


def _add_combination(scene: Scene) -> None:
    """It is driven, and so meets its mark as well as its brakes allow."""
    start = add_vehicle(scene.collection, "offroad", _standing((-4, FAR_LANE), EAST)).start
    settings = start.wheelcaster
    settings.path = _path(scene, "Offroad Path", [(-20, FAR_LANE), (EXTENT, FAR_LANE)])
    settings.follow.anchor, settings.start_speed, settings.target_speed = "NOSE", 9, 9
    _mark(scene, start, "Give Way", (STOP_LINE, FAR_LANE), hold=FRAMES)
    bpy.context.view_layer.update()
    add_trailer(scene, bpy.context.view_layer, scene.collection, start, "trailer")


def _add_walker(scene: Scene) -> None:
    layer, x = bpy.context.view_layer, sum(CROSSING) / 2
    start = rig_character(scene, layer, [walker(scene.collection, layer)]).rig.start
    way = [(x + 5, -AVENUE - 1.5), (x + 1.5, -AVENUE - 1.5), (x, -AVENUE - 1.5), (x, -AVENUE), (x, 0)]
    start.matrix_world = _standing(way[0], -EAST, KERB)
    start.wheelcaster.path = _path(scene, "Walker Path", way)
    _mark(scene, start, "Crossing", (x, -LANE), use_frame=True, frame=FRAMES - 5)


def _standing(place: Span, heading: float, height: float = 0.0) -> Matrix:
    return Matrix.Translation((*place, height)) @ Matrix.Rotation(heading, 4, "Z")


def _path(scene: Scene, name: str, controls: Sequence[Span]) -> Object:
    """A NURBS curve from the first control point to the last."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("NURBS")
    spline.points.add(len(controls) - 1)
    for point, place in zip(spline.points, controls, strict=True):
        point.co = (*place, 0, 1)
    spline.order_u, spline.use_endpoint_u = 3, True
    return attach(scene.collection, name, curve, None)


def _mark(scene: Scene, start: Object, name: str, place: Span, **settings: Any) -> None:
    mark = start.wheelcaster.follow.marks.add()
    mark.object = obj = attach(scene.collection, name, None, None)
    obj.location.xy, obj.empty_display_type, obj.empty_display_size = place, "SPHERE", 0.4
    for field, value in settings.items():
        setattr(mark, field, value)


def _add_cameras(scene: Scene) -> None:
    for frame, place, target, lens in reversed(CUTS):
        scene.camera = camera = attach(scene.collection, "Camera", bpy.data.cameras.new("Camera"), None)
        camera.location, camera.data.lens = place, lens
        camera.rotation_euler = (camera.location - Vector(target)).to_track_quat("Z", "Y").to_euler()
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    for area in bpy.data.screens["Layout"].areas:
        if area.type == "VIEW_3D":
            area.spaces.active.region_3d.view_perspective = "CAMERA"


def _light(scene: Scene) -> None:
    sun = attach(scene.collection, "Sun", bpy.data.lights.new("Sun", "SUN"), None)
    sun.data.energy, sun.data.color = 3.6, (1, 0.9, 0.75)
    sun.location, sun.rotation_euler = (0, 0, 20), (radians(48), 0, radians(50))
    scene.world = world = bpy.data.worlds.new("Sky")
    if world.node_tree is None:  # before Blender 5.0
        world.use_nodes = True
    sky = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = SKY, 0.8
    scene.view_settings.view_transform = "Standard"
