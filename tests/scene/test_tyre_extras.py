"""Tyre squash and smoke."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

from support import cars
from support.assets import import_asset
from support.models import add_model, appearance, assert_same_look, rig, save_and_reopen
from support.rigs import add_floor, add_vehicle, key, position_at
from wheelcaster.scene.blender import animation
from wheelcaster.scene.blender.bulk import read
from wheelcaster.scene.blender.nodes import get_inputs, set_inputs


def baked(car, frames, *switches):
    bpy.context.scene.frame_end = frames
    for name in switches:
        setattr(car.start.wheelcaster.delivery, name, True)
    bpy.ops.wheelcaster.bake()
    return car.start.wheelcaster.delivery.made


def wheel_points(caster, frame):
    """Its model in the world, and in the caster's own frame."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    points, back = appearance(caster)[:, :3], np.array(caster.matrix_world.inverted())
    return points, points @ back[:3, :3].T + back[:3, 3]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_at_rest_a_tyre_flattens_and_bulges_under_a_lower_hub_and_a_whole_rim(scene, unit, tmp_path):
    scene.unit_settings.scale_length = unit
    add_floor(2000 / unit)
    car = add_vehicle()
    wheel, name = car.wheels[0], car.wheels[0].name
    baked(car, 3)
    height, (_, hard), look = position_at(wheel, 3)[2], wheel_points(wheel, 3), appearance()
    radii = np.hypot(hard[:, 1], hard[:, 2]) / wheel.wheelcaster.radius
    baked(car, 3, "tyre_squash")
    save_and_reopen(tmp_path / "shot.blend")
    wheel = bpy.data.objects[name]
    points, soft = wheel_points(wheel, 3)
    assert 0.01 < (height - position_at(wheel, 3)[2]) * unit < 0.03
    assert points[:, 2].min() * unit == approx(0, abs=0.003)
    assert np.ptp(points[points[:, 2] * unit < 0.001, 1]) * unit > 0.1
    assert 0.01 < np.ptp(soft[:, 0]) - np.ptp(hard[:, 0]) < 0.06
    assert soft[radii < 0.6] == approx(hard[radii < 0.6], abs=1e-5)
    bpy.ops.wheelcaster.clear_bake()
    assert not any(part.modifiers for part in wheel.children)
    wheel.parent.parent.wheelcaster.delivery.tyre_squash = False
    bpy.ops.wheelcaster.bake()
    assert_same_look(look, appearance())


@pytest.mark.parametrize("kind", ["stock", "blocked", "motorcycle"])
@pytest.mark.slow
def test_in_a_bend_on_a_slope_the_tread_stays_on_the_road_between_keys_too(scene, kind):
    if kind == "blocked":
        add_model(cars.car(cars.blocked_wheel))
    car = rig() if kind == "blocked" else add_vehicle("sedan" if kind == "stock" else kind)
    floor = add_floor()
    floor.rotation_euler.x = car.start.rotation_euler.x = 0.1
    car.start.wheelcaster.start_speed, car.start.wheelcaster.steer = 10, 0.3
    baked(car, 24, "tyre_squash")
    normal = np.array(floor.matrix_world.col[2].xyz)
    for wheel in car.wheels[:: len(car.wheels) - 1]:
        for frame in (12, 17.5, 24):
            assert (wheel_points(wheel, frame)[0] @ normal).min() == approx(0, abs=0.003)
    if kind != "motorcycle":
        inner, outer = (
            position_at(wheel, 24) @ normal
            for wheel in sorted(car.wheels[:2], key=lambda each: each.wheelcaster.rest.location.x)
        )
        assert outer < inner - 0.002


@pytest.mark.slow
@pytest.mark.parametrize("name", ["american_muscle_71", "huracan_spyder"])
def test_a_downloaded_cars_tyres_stand_flat_on_the_road(scene, name):
    import_asset(f"cars/{name}.glb")
    car = rig(life_size=True)
    add_floor().location.z = ground = car.start.location.z - 0.1
    baked(car, 48, "tyre_squash")
    for wheel in car.wheels:
        assert wheel_points(wheel, 48)[0][:, 2].min() == approx(ground, abs=0.003)
        assert 0.01 < wheel.wheelcaster.radius - (position_at(wheel, 48)[2] - ground) < 0.03


def puffs(smoke, name):
    return read(smoke.data.attributes[name].data, "value", np.float32)


def clouds(smoke, frame):
    """Points on the outside of the volumes at a frame."""
    bpy.context.scene.frame_set(frame)
    probe = smoke.modifiers.new("Outside", "NODES")
    probe.node_group = tree = bpy.data.node_groups.new("Outside", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeVolumeToMesh", "GeometryNodeRealizeInstances", "NodeGroupOutput")
    nodes = [tree.nodes.new(kind) for kind in kinds]
    nodes[1].inputs["Threshold"].default_value = 1e-4
    for index in range(3):
        tree.links.new(nodes[index].outputs[0], nodes[index + 1].inputs[0])
    mesh = smoke.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    outside = np.array([smoke.matrix_world @ vertex.co for vertex in mesh.vertices]).reshape(-1, 3)
    smoke.modifiers.remove(probe)
    return outside


@pytest.mark.parametrize("unit", [1, 0.01])
def test_smoke_trails_the_sliding_tyres_and_any_frame_stands_alone(scene, unit, tmp_path):
    scene.unit_settings.scale_length = unit
    add_floor(2000 / unit)
    car = add_vehicle()
    car.start.wheelcaster.start_speed = 15
    key(car.start, "handbrake", {11: 0, 12: 1})
    smoke = baked(car, 24, "smoke").smoke
    assert 11 <= puffs(smoke, "frame").min() < 15 and not puffs(smoke, "dust").any()
    began, tyre = (position_at(car.wheels[-1], frame)[1] * unit for frame in (12, 24))
    assert not len(clouds(smoke, 10))
    outside, name = clouds(smoke, 24) * unit, smoke.name
    assert (outside[:, 1].min(), outside[:, 1].max()) == approx((tyre, began), abs=1)
    assert not len(clouds(smoke, 24 + 4 * 24))
    save_and_reopen(tmp_path / "shot.blend")
    assert clouds(bpy.data.objects[name], 24) * unit == approx(outside)


@pytest.mark.parametrize("owner", ["object", "material"])
@pytest.mark.slow
def test_a_rolling_tyre_raises_dust_only_from_loose_ground(scene, owner):
    add_floor(10)
    sand = add_floor(10, (0, -10, 0))
    sand.data.materials.append(bpy.data.materials.new("Sand"))
    (sand if owner == "object" else sand.data.materials[0]).wheelcaster.loose = True
    car = add_vehicle()
    car.start.wheelcaster.start_speed = 15
    smoke = baked(car, 16, "smoke").smoke
    assert puffs(smoke, "dust").all()
    assert max(vertex.co.y for vertex in smoke.data.vertices) == approx(-5, abs=15 / 24)


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.slow
def test_smoke_and_marks_go_where_the_users_offset_puts_the_car(scene, layered):
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.start_speed, car.start.wheelcaster.handbrake = 15, 1
    baked(car, 8)
    if layered:
        data = car.body.animation_data
        data.nla_tracks.new().strips.new("Bake", 1, data.action)
        data.action, data.action_blend_type = None, "ADD"
        animation.write_curve(car.body, "location", 0, [1, 8], [3, 3])
    else:
        car.body.delta_location.x = 3
    made = baked(car, 8, "smoke", "skid_marks")
    for obj in (made.smoke, made.skid_marks):
        assert np.mean([vertex.co.x for vertex in obj.data.vertices]) == approx(3, abs=0.1)


@pytest.mark.slow
def test_smoke_ages_with_the_action_through_a_speed_ramp(scene):
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.start_speed, car.start.wheelcaster.handbrake = 15, 1
    smoke = baked(car, 14, "smoke").smoke
    plain = clouds(smoke, 14)
    scene.driver_add("wheelcaster.time_scale").driver.expression = "1 if frame < 10 else 0.05"
    baked(car, 90)
    slow = clouds(smoke, 90)
    assert len(slow) == approx(len(plain), rel=0.15)
    assert slow[:, 1].min() == approx(plain[:, 1].min(), abs=0.3)
    assert slow.mean(axis=0) == approx(plain.mean(axis=0), abs=0.3)


def test_smoke_from_an_older_file_learns_to_spray(scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures" / "extras.blend"))
    (start,) = (obj for obj in bpy.data.objects if obj.wheelcaster.delivery.made.smoke)
    (modifier,) = start.wheelcaster.delivery.made.smoke.modifiers
    set_inputs(modifier, {"Density": 3.0})
    bpy.context.scene.wheelcaster.time_scale = 0.5
    bpy.ops.wheelcaster.bake()
    inputs = get_inputs(modifier, ("Density", "Dust", "Spray"))
    assert (inputs["Density"], inputs["Dust"].name, inputs["Spray"].name) == (
        3,
        "Wheelcaster Dust",
        "Wheelcaster Spray",
    )
