from contextlib import contextmanager
from math import cos, pi, sin

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_vehicle, position_at
from support.scenes import (
    geometry_nodes,
    height,
    instancer,
    key,
    link,
    new_collection,
    scatter,
    square,
    under,
)
from wheelcaster.scene.scenery import Scenery, hit_source

RISE = {1: 0.0, 11: 5.0}  # half a metre a frame


def read(scene):
    return Scenery(scene, bpy.context.evaluated_depsgraph_get())


@contextmanager
def frames_visited():
    frames = []
    bpy.app.handlers.frame_change_post.append(lambda scene, *_: frames.append(scene.frame_current))
    try:
        yield frames
    finally:
        bpy.app.handlers.frame_change_post.pop()


def rising(obj):
    key(obj, "location", 2, RISE)
    return obj


def by_parent():
    square().parent = rising(link("Parent"))


def by_constraint():
    square().constraints.new("COPY_LOCATION").target = rising(link("Target"))


def by_driver():
    square().driver_add("location", 2).driver.expression = "(frame - 1) / 2"


def by_shape_key():
    lift = square()
    lift.shape_key_add()
    for point in lift.shape_key_add(name="Up").data:
        point.co.z = 5
    key(lift.data.shape_keys, 'key_blocks["Up"].value', 0, {1: 0, 11: 1})


def by_hook():
    hook = square().modifiers.new("Hook", "HOOK")
    hook.object = link("Hook")
    hook.vertex_indices_set(range(4))
    rising(hook.object)


def by_scene_time():
    tree, given, result = geometry_nodes(square(location=(0, 0, -0.5)))
    kinds = ("GeometryNodeInputSceneTime", "ShaderNodeVectorMath", "GeometryNodeTransform")
    time, offset, move = map(tree.nodes.new, kinds)
    offset.operation, offset.inputs[1].default_value = "MULTIPLY", (0, 0, 0.5)
    tree.links.new(time.outputs["Frame"], offset.inputs[0])
    tree.links.new(offset.outputs[0], move.inputs["Translation"])
    tree.links.new(given, move.inputs["Geometry"])
    tree.links.new(move.outputs[0], result)


def by_instancer():
    kit = new_collection("Kit", in_scene=False)
    square(collection=kit)
    rising(instancer("Lift", kit))


def inside_an_instance():
    kit = new_collection("Kit", in_scene=False)
    rising(square(collection=kit))
    instancer("Lift", kit)


def by_scattering():
    rising(scatter("Lifts", square(collection=new_collection("Kit", False)), [(0, 0, 0), (5, 0, 1)]))


def on_vertices():
    holder = link("Holder", bpy.data.meshes.new("Point"))
    holder.data.from_pydata([(0, 0, 0)], [], [])
    holder.instance_type = "VERTS"
    rising(square()).parent = holder


def as_hidden_stand_in():
    bpy.context.scene.wheelcaster.only_collection = stand_ins = new_collection("Stand-ins")
    rising(square(collection=stand_ins)).hide_viewport = True


LIFTS = [
    lambda: rising(square()),
    by_parent,
    by_constraint,
    by_driver,
    by_shape_key,
    by_hook,
    by_scene_time,
    by_instancer,
    inside_an_instance,
    by_scattering,
    on_vertices,
    as_hidden_stand_in,
]


@pytest.mark.parametrize("build", LIFTS)
def test_a_lift_is_followed_whatever_moves_it(scene, build):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    build()
    scenery = read(scene)
    collider = under(scenery.world).collider
    for frame in (1, 1.25, 2, 2.5, 7.75, 3.5):
        scenery.advance(frame)
        hit = under(scenery.world)
        assert hit.collider is collider
        assert hit.point[2] == approx((frame - 1) / 2, abs=1e-5)
        assert collider.velocity_at(hit.point) == approx((0, 0, 15 / 1.001), abs=1e-4)


def test_a_lift_that_has_arrived_has_no_velocity(scene):
    rising(square())
    scenery = read(scene)
    scenery.advance(10.5)
    scenery.advance(11.5)
    assert height(scenery.world) == 5
    assert under(scenery.world).collider.velocity == (0, 0, 0)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_seat_on_a_turntable_stays_on_its_circle_between_frames(scene, unit):
    scene.unit_settings.scale_length = unit
    seat = square(location=(9 / unit, 0, 0))
    seat.scale = (-1, 2, 3)
    seat.parent = link("Turntable")
    key(seat.parent, "rotation_euler", 2, {0: 0, 48: 4 * pi})
    scenery = read(scene)
    [collider] = scenery.world.colliders
    for frame in np.arange(0, 30, 0.7):
        scenery.advance(frame)
        x, y = cos(2 * pi * frame / 24), sin(2 * pi * frame / 24)
        assert collider.matrix[:3, 3] == approx((9 * x, 9 * y, 0), abs=2e-5)
        assert collider.matrix[:3, 0] / unit == approx((-x, -y, 0), abs=1e-5)
        assert collider.velocity == approx((-18 * pi * y, 18 * pi * x, 0), abs=1e-3)
        assert collider.angular_velocity == approx((0, 0, 2 * pi), abs=1e-4)


def test_deforming_ground_is_blended_between_frames_and_its_twin_is_not(scene):
    ground = square()
    link("Twin", ground.data.copy(), (10, 0, 0))
    ground.shape_key_add()
    for point in ground.shape_key_add(name="Tilt").data:
        point.co.z = point.co.x
    key(ground.data.shape_keys, 'key_blocks["Tilt"].value', 0, {1: 0, 5: 1})
    scenery = read(scene)
    for frame in (1, 1.5, 2.25, 4.9, 5, 6.5, 1):
        scenery.advance(frame)
        assert height(scenery.world, 0.8) == approx(0.8 * min(frame - 1, 4) / 4, abs=1e-6)
        assert height(scenery.world, 10.8) == approx(0)


def test_a_growing_object_is_scaled_between_frames(scene):
    key(square(), "scale", 0, {1: 1, 2: 3})
    scenery = read(scene)
    scenery.advance(1.5)
    assert (height(scenery.world, 1.99), height(scenery.world, 2.01)) == (approx(0), None)


def test_a_mesh_that_gains_faces_is_replaced_at_each_frame(scene):
    bridge = square()
    bridge.modifiers.new("Array", "ARRAY")
    key(bridge, 'modifiers["Array"].count', 0, {1: 1, 4: 4})
    scenery = read(scene)
    scenery.advance(2.5)
    assert under(scenery.world, 4) is None
    scenery.advance(3)
    assert hit_source(under(scenery.world, 4)).face == 2
    assert len(scenery.world.colliders) == 1


@pytest.mark.parametrize("data_path", ["hide_viewport", "scale"])
def test_scenery_comes_and_goes_with_its_keys(scene, data_path):
    on = 0 if data_path == "hide_viewport" else 1
    key(square(), data_path, 0, {1: 1 - on, 2: 1 - on, 3: on, 4: on, 5: 1 - on})
    scene.frame_set(1)
    scenery = read(scene)
    present = []
    for frame in range(1, 7):
        scenery.advance(frame + 0.5)
        present.append(under(scenery.world) is not None)
    assert present == [False, False, True, True, False, False]
    assert len(scenery.warnings) == (data_path == "scale")


def test_no_frame_is_visited_when_no_scenery_can_move(scene):
    ground = square()
    ground.data.materials.append(bpy.data.materials.new("Blinking"))
    key(ground.data.materials[0], "roughness", 0, {1: 0, 9: 1})
    rising(link("Camera", bpy.data.cameras.new("Camera")))
    rising(link("Path", bpy.data.curves.new("Path", "CURVE"))).data.dimensions = "3D"
    rising(square("Ghost")).wheelcaster.collide = False
    rising(square("Disabled")).hide_viewport = True
    body = rising(link("Body"))
    body.wheelcaster.role = "BODY"
    square("Shell").parent = body
    with frames_visited() as frames:
        scenery = read(scene)
        scenery.advance(5.5)
    assert not scenery.animated
    assert frames == []


def test_each_frame_is_visited_once_and_in_order(scene):
    rising(square())
    scenery = read(scene)
    with frames_visited() as frames:
        for step in range(20):
            scenery.advance(-2 + step / 5)
    assert frames == [-2, -1, 0, 1, 2]


def test_a_baked_character_rides_a_turntable_round_its_circle(scene):
    table = square("Turntable")
    table.scale *= 12
    key(table, "rotation_euler", 2, {1: 0, 25: 2 * pi})
    rig = add_character(location=(9, 0, 0))
    scene.frame_end = 25
    bpy.ops.wheelcaster.bake()
    for frame in (7, 13, 25):
        angle = 2 * pi * (frame - 1) / 24
        assert position_at(rig.body, frame) == approx((9 * cos(angle), 9 * sin(angle), 0), abs=1e-3)


def test_a_scene_built_100_times_larger_in_centimetres_bakes_the_same_motion(scene):
    ends = []
    for unit in (1, 0.01):
        bpy.data.batch_remove(bpy.data.objects)
        scene.unit_settings.scale_length, scene.frame_end = unit, 36
        hill = square()
        hill.scale, hill.rotation_euler.x = [50 / unit] * 3, 0.1
        rig = add_vehicle()
        rig.start.wheelcaster.throttle, rig.start.wheelcaster.steer = 0.5, 0.3
        bpy.ops.wheelcaster.bake()
        ends.append(position_at(rig.body, 36) * unit)
    assert np.linalg.norm(ends[0]) > 1
    assert ends[1] == approx(ends[0], abs=1e-3)


def test_a_baked_vehicle_rides_a_lift(scene):
    lift = square("Lift")
    lift.scale *= 5
    key(lift, "location", 2, {1: 0, 25: 1})
    rig = add_vehicle()
    scene.frame_end = 72
    bpy.ops.wheelcaster.bake()
    assert position_at(rig.body, 72) == approx((0, 0, 1), abs=0.01)


@pytest.mark.parametrize("fps", [24, 25, 120])
def test_a_thin_wall_that_stops_dead_throws_a_car_clear(scene, fps):
    """It comes at 40 m/s, and stops where the car's middle was."""
    scene.render.fps, scene.frame_end = fps, fps // 4
    square().scale = (100, 100, 1)
    rig, wall = add_vehicle(), square("Wall")
    wall.scale, wall.rotation_euler.y = (3, 4, 1), pi / 2
    stop = 1 + fps // 8
    key(wall, "location", 0, {1: -40 * (stop - 1) / fps, stop: 0})
    bpy.ops.wheelcaster.bake()
    half_width = bpy.data.objects["Sedan Shell"].dimensions.x / 2
    thrown = 40 * (scene.frame_end - stop) / fps
    assert position_at(rig.body, scene.frame_end)[0] == approx(half_width + thrown, rel=0.1)


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_a_deck_that_slides_within_its_mesh_carries_what_stands_on_it(scene, add):
    """The quay is in the same mesh and stays, so the vertices do not move as one."""
    deck = [(-6, -6, 0), (6, -6, 0), (6, 6, 0), (-6, 6, 0)]
    mesh = bpy.data.meshes.new("Ferry")
    mesh.from_pydata([*deck, *((x + 40, y, z) for x, y, z in deck)], [], [(0, 1, 2, 3), (4, 5, 6, 7)])
    ferry = link("Ferry", mesh)
    ferry.rotation_euler.z = pi / 2
    ferry.shape_key_add()
    for point in ferry.shape_key_add(name="Away").data[:4]:
        point.co.x += 3
    key(mesh.shape_keys, 'key_blocks["Away"].value', 0, {1: 0, 25: 1})
    rig, scene.frame_end = add(), 24
    rig.start.wheelcaster.brake = 1
    bpy.ops.wheelcaster.bake()
    assert np.subtract(position_at(rig.body, 24), position_at(rig.body, 16)) == approx((0, 1, 0), abs=0.03)
