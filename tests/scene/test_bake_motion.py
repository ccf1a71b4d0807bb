"""What the baked keys play back as."""

from math import pi, radians, tau

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from wheelcaster.physics import Controls, Cylinder, Vehicle, World
from wheelcaster.scene import world_from_scene
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig import specs


@pytest.fixture
def car(scene):
    add_floor()
    scene.frame_end = 49
    return add_vehicle()


def spin_between(wheel, body, first, second):
    """How far a wheel rolls forward between two frames, which must be under half a turn."""
    before, after = (matrix_at(body, f).inverted() @ wheel.matrix_world for f in (first, second))
    turn = after.to_quaternion() @ before.to_quaternion().inverted()
    turn = turn if turn.w > 0 else -turn
    return turn.to_exponential_map().x


def test_the_keys_are_the_motion_of_the_physics(scene, car):
    settings = car.start.wheelcaster
    settings.throttle, settings.steer = 1.0, 0.25
    world = World()
    world.add_mesh([(-1e3, -1e3, 0), (1e3, -1e3, 0), (1e3, 1e3, 0), (-1e3, 1e3, 0)], [(0, 1, 2), (0, 2, 3)])
    direct = Vehicle(
        world, specs.read_vehicle(scene, car, bpy.context.evaluated_depsgraph_get()).spec, (0, 0, 0)
    )
    for _ in range(240):
        direct.step(1 / 120, Controls(throttle=1.0, steer=0.25))
    bpy.ops.wheelcaster.bake()
    assert direct.position[1] < -3
    assert position_at(car.body, 49) == approx(direct.position, abs=1e-3)
    for caster, wheel in zip(car.wheels, direct.wheels, strict=True):
        assert position_at(caster, 49) == approx(wheel.center, abs=1e-3)
    assert car.start.animation_data is None
    assert scene.frame_current == 49


def test_fast_wheels_spin_forward_about_still_hubs_between_frames(scene, car):
    speed, fps = 150 / 3.6, 24
    car.start.wheelcaster.start_speed, scene.frame_end = speed, 12
    bpy.ops.wheelcaster.bake()
    for wheel in car.wheels:
        rolled = speed / wheel.wheelcaster.radius / fps / 8
        for frame in np.arange(2, 6, 1 / 8):
            assert spin_between(wheel, car.body, frame, frame + 1 / 8) == approx(rolled, rel=0.03)
            assert matrix_at(wheel, frame).translation.z == approx(wheel.wheelcaster.radius, abs=1e-3)
            assert wheel.matrix_world.col[0].x == approx(1, abs=1e-4)


@pytest.mark.slow
def test_three_full_circles_have_no_flip(scene, car):
    settings = car.start.wheelcaster
    settings.start_speed, settings.throttle, settings.steer, scene.frame_end = 6, 0.15, 1, 480
    bpy.ops.wheelcaster.bake()
    fronts = np.array([matrix_at(car.body, frame).col[1] for frame in np.arange(1, 480, 0.5)])
    headings = np.unwrap(np.arctan2(fronts[:, 1], fronts[:, 0]))
    assert headings[0] - headings[-1] > 3 * tau
    assert np.abs(np.diff(headings)).max() < radians(3)


@pytest.mark.slow
def test_the_same_keys_in_seconds_give_the_same_motion_at_any_frame_rate_and_start(scene):
    add_floor()
    ends = []
    for fps, base, first in [(24, 1, 1), (30, 1.001, -20), (60, 1, 1001)]:
        rate = fps / base
        scene.render.fps, scene.render.fps_base = fps, base
        scene.frame_end, scene.frame_start = first + round(3.2 * rate), max(first, 0)
        scene.use_preview_range = first < 0
        scene.frame_preview_end, scene.frame_preview_start = scene.frame_end, first
        rig = add_vehicle()
        rig.start.wheelcaster.collide_with_rigs = False  # The earlier cars stand where this one will end.
        key(rig.start, "throttle", {first: 0, first + rate: 1})
        key(rig.start, "steer", {first + rate: 0, first + 2 * rate: 0.5})
        bpy.ops.wheelcaster.bake(selected_only=True)
        ends.append(position_at(rig.body, first + 3 * rate))
    assert np.linalg.norm(ends[0]) > 8
    assert np.ptp(ends, axis=0).max() < 2e-3


def test_a_scene_in_centimetres_moves_the_same(scene):
    scene.frame_end, ends = 49, []
    for unit in (1, 0.01):
        scene.unit_settings.scale_length = unit
        floor, rig = add_floor(200 / unit), add_vehicle()
        rig.start.wheelcaster.throttle, rig.start.wheelcaster.steer = 1, -0.5
        bpy.ops.wheelcaster.bake(selected_only=True)
        ends.append(position_at(rig.wheels[0], 49) * unit)
        bpy.data.objects.remove(floor)
    assert np.linalg.norm(ends[0]) > 3
    assert ends[1] == approx(ends[0], abs=1e-3)


@pytest.mark.parametrize("turn", [0, pi])
@pytest.mark.parametrize("parent_name", ["Sedan Body", "Sedan Shell"])
def test_a_caster_parented_to_the_body_rolls_on_the_ground(scene, parent_name, turn):
    add_floor()
    scene.frame_end = 25
    car = add_vehicle(location=(5, 7, 0), rotation=(0, 0, 2))
    for side in (1, -1):
        hub = car.start.matrix_world @ Vector((side * 0.8, 0.4, 0.25))
        bpy.ops.wheelcaster.add_wheel(radius=0.25, location=hub, rotation=(1, 0, 2 + turn))
        extra, parent = bpy.context.object, scene.objects[parent_name]
        extra.parent, extra.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    car.start.wheelcaster.start_speed = 5
    bpy.ops.wheelcaster.bake()
    assert position_at(extra, 20)[2] == approx(0.25, abs=1e-3)
    travelled = np.linalg.norm(position_at(extra, 21) - position_at(extra, 20))
    assert spin_between(extra, car.body, 20, 21) == approx(travelled / 0.25, rel=0.02)


def test_a_part_that_steers_with_a_wheel_does_not_spin(scene, car):
    wheel = car.wheels[0]
    caliper = bpy.data.objects.new("Caliper", None)
    scene.collection.objects.link(caliper)
    caliper.parent, caliper.location = car.body, wheel.location + Vector((0, 0, 0.2))
    caliper.wheelcaster.steers_with = wheel
    car.start.wheelcaster.start_speed, car.start.wheelcaster.steer = 3, 1
    bpy.ops.wheelcaster.bake()
    for frame in (30, 37, 49):
        scene.frame_set(frame)
        assert abs(wheel.rotation_euler.z) > 0.3
        assert caliper.matrix_world.col[0][:] == approx(wheel.matrix_world.col[0][:], abs=1e-5)
        assert (caliper.location - wheel.location)[:] == approx((0, 0, 0.2), abs=1e-5)


def test_a_start_that_moves_later_does_not_drag_the_vehicle(scene, car):
    for frame, x in ((1, 0), (49, 30)):
        car.start.location.x = x
        car.start.keyframe_insert("location", frame=frame)
    bpy.ops.wheelcaster.bake()
    assert position_at(car.body, 49) == approx((0, 0, 0), abs=1e-3)


def test_a_driver_can_work_the_controls(scene, car):
    car.start.driver_add("wheelcaster.throttle").driver.expression = "frame > 24"
    bpy.ops.wheelcaster.bake()
    assert position_at(car.body, 24)[1] == approx(0, abs=1e-3)
    assert position_at(car.body, 49)[1] < -1


def test_a_keyed_reset_rights_the_vehicle_with_no_blend_between_frames(scene, car):
    car.start.location.z, car.start.rotation_euler.y = 1.6, pi
    key(car.start, "reset", {1: False, 40: True})
    bpy.ops.wheelcaster.bake()
    assert matrix_at(car.body, 40.49)[2][2] < -0.9
    assert matrix_at(car.body, 41)[2][2] > 0.99


def test_a_character_walks_jumps_and_faces_its_way(scene):
    add_floor()
    scene.frame_end = 73
    walker = add_character()
    walker.start.wheelcaster.move = (2, 0)
    key(walker.start, "jump", {1: False, 25: True, 26: False})
    bpy.ops.wheelcaster.bake()
    assert position_at(walker.body, 73) == approx((6, 0, 0), abs=1e-3)
    assert (walker.body.matrix_world.to_3x3() @ Vector((0, -1, 0)))[:] == approx((1, 0, 0), abs=1e-3)
    assert max(position_at(walker.body, frame)[2] for frame in range(25, 50)) == approx(
        25 / 2 / 9.81, abs=5e-3
    )


def test_more_keys_per_frame_add_to_the_same_motion(scene, car):
    car.start.wheelcaster.throttle = 1
    bpy.ops.wheelcaster.bake()
    (coarse,) = keys_of(car.body)
    bpy.ops.wheelcaster.bake(keys_per_frame=4)
    (fine,) = keys_of(car.body)
    assert fine["location", 1][::4] == coarse["location", 1]
    assert all(not curve.modifiers for curve in animation.curves(car.body))


@pytest.mark.parametrize("fps", [25, 29])
def test_no_tyre_sinks_into_a_kerb_at_frames_that_fall_within_a_step(scene, fps):
    scene.render.fps, scene.frame_end = fps, 4 * fps
    add_floor()
    for index in range(20):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -4 - 1.37 * index, 0), scale=(4, 0.3, 0.16))
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.throttle = 8, 0.4
    bpy.ops.wheelcaster.bake()
    world, tyre = world_from_scene(), Cylinder(0.33, 0.22)
    poses = (matrix_at(wheel, frame) for frame in range(1, 4 * fps) for wheel in rig.wheels)
    depths = [hit.depth for at in poses for hit in world.overlap(tyre, at.translation, at.to_quaternion())]
    assert position_at(rig.body, 4 * fps)[1] < -20
    assert max(depths, default=0) < 0.002
