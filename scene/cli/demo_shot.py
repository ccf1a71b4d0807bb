"""The demo's film. A car drifts past turning traffic in slow motion, and pulls up for a crowd."""

from collections.abc import Sequence
from math import pi, radians

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ..api.cameras import add_camera, cut_here
from ..api.crowds import add_crossing, add_crowd
from ..api.directing import add_lane, add_mark
from ..api.rigs import add_traffic, add_vehicle
from ..api.streets import make_roads
from ..models.mesh_builder import Span
from ..models.street import AVENUE, CROSSING, EXTENT, LANE, SIDE_STREET, STOP_LINE, round_the_park, street
from ..rig.assemble import attach

FPS, FRAMES = 24, 216
NEAR_LANE = -1.5 * LANE  # along Y; it leads toward +X
CARS, PEOPLE = 16, 130
RAMP = {48: 1.0, 58: 0.3, 104: 0.3, 116: 1.0}  # the time scale at these frames
CUTS = {"DRONE": 1, "TRACKING": 46, "MOUNT": 112, "ROADSIDE": 146}  # the first frame of each camera
SKY = (0.42, 0.62, 0.95, 1)


def stage_demo() -> Scene:
    """Replaces the open file by the demo's scene, not yet baked."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.render.fps, scene.frame_end = FPS, FRAMES
    town = street(scene.collection)
    hero = _add_hero(scene)
    _add_traffic()
    add_crossing((sum(CROSSING) / 2, LANE, 0)).hide_render = True  # The street has its own stripes.
    add_crowd([town], PEOPLE, seed=1)
    for frame, scale in RAMP.items():
        scene.wheelcaster.time_scale = scale
        scene.keyframe_insert("wheelcaster.time_scale", frame=frame)
    _light(scene)
    _add_cameras(hero)
    for obj in scene.objects:
        obj.select_set(obj == hero)
    layer.objects.active = hero
    return scene


def _add_hero(scene: Scene) -> Object:
    bend = round_the_park(AVENUE + NEAR_LANE)
    away = (bend[0][0], -40)
    start = add_vehicle("sports", (*away, 0), heading=pi)
    settings = start.wheelcaster
    way = [away, (away[0], -23), *bend, (bend[-1][0] + 3, NEAR_LANE), (EXTENT, NEAR_LANE)]
    settings.path = _path(scene, "Sports Path", way)
    settings.follow.guided, settings.follow.anchor, settings.start_speed = True, "NOSE", 12
    settings.delivery.skid_marks = settings.delivery.smoke = settings.delivery.channels = True
    add_mark(start, (away[0], -24, 0))
    add_mark(start, (*bend[5], 0), frame=58, drift=radians(-30))
    add_mark(start, (*bend[10], 0), drift=radians(-24))
    add_mark(start, (24, NEAR_LANE, 0), frame=101, speed=10)
    add_mark(start, (STOP_LINE, NEAR_LANE, 0), frame=152, hold=FRAMES)
    return start


def _add_traffic() -> None:
    """It has one side of each street, as on a set where the hero's lanes are closed."""
    avenue = add_lane([(EXTENT - 5, LANE, 0), (5 - EXTENT, LANE, 0)])
    side = add_lane([(-SIDE_STREET / 2, LANE, 0), (-SIDE_STREET / 2, 5 - EXTENT, 0)])
    make_roads([avenue], forward_lanes=2, backward_lanes=0, speed=10)
    make_roads([side], forward_lanes=1, backward_lanes=0, speed=10)
    add_traffic([avenue, side], CARS, speed=10, seed=1)


def _path(scene: Scene, name: str, controls: Sequence[Span]) -> Object:
    """A NURBS curve from the first control point to the last."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("NURBS")
    spline.points.add(len(controls) - 1)
    for point, place in zip(spline.points, controls, strict=True):
        point.co = (*place, 0, 1)
    spline.order_u, spline.use_endpoint_u = 3, True
    return attach(scene.collection, name, curve, None)


def _add_cameras(hero: Object) -> None:
    cameras = {kind: add_camera(hero, kind) for kind in CUTS}
    drone, arm = (cameras[kind].wheelcaster.camera for kind in ("DRONE", "TRACKING"))
    drone.orbit, drone.distance, drone.height = radians(15), 17, 9
    arm.orbit, arm.distance, arm.height = radians(-140), 7, 1.1
    cameras["ROADSIDE"].matrix_world = Matrix.Translation((48, -3.5, 2.8))
    cameras["ROADSIDE"].wheelcaster.camera.zoom, cameras["ROADSIDE"].data.lens = 0, 32
    for kind, frame in CUTS.items():
        cut_here(cameras[kind], frame)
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
