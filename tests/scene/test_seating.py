"""Seat Figure. Bones are read as Blender plays them, and held against the objects that they should touch."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.humanoids import add_person, add_quadruped, add_rigify, bone_name
from support.rigs import add_floor, key, keys_of
from wheelcaster import scene as api
from wheelcaster.physics.gait.seated import hands_on_wheel
from wheelcaster.scene.autorig.seat import find_places
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.riding import rider_of
from wheelcaster.scene.rig.rigs import Rig

ops = bpy.ops.wheelcaster
pytestmark = pytest.mark.usefixtures("scene")


def scene_with(preset, frames=12, unit=1.0):
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.render.fps, scene.frame_end = unit, 12, frames
    add_floor(400 / unit)
    return api.add_vehicle(preset)


def choose(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def armature_on(vehicle):
    return next(obj for obj in vehicle.children_recursive if obj.type == "ARMATURE")


def head(armature, name):
    return armature.matrix_world @ armature.pose.bones[name].head


def seen_from(obj, point):
    return np.array(obj.matrix_world.inverted() @ point)


def played(frames):
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        yield frame


def pose_of(armature):
    return np.array([bone.matrix_basis for bone in armature.pose.bones])


@pytest.mark.slow
@pytest.mark.parametrize(("unit", "size"), [(1.0, 1.0), (0.01, 1.0), (1.0, 30.0)])
def test_a_cyclist_holds_the_bar_pedals_and_looks_into_the_bend(unit, size):
    bike, person = scene_with("bicycle", 24, unit), add_person(droop=0.7, size=size)
    choose(person, bike)
    ops.seat_figure()
    settings, rig = bike.wheelcaster, Rig.of(bike)
    settings.start_speed, settings.throttle, settings.steer = 3, 0.4, -0.8
    assert not api.bake().notes
    assert not api.is_stale(bike)
    hands, feet, turns = [], [], []
    for _ in played(range(1, 25)):
        hands.append([seen_from(rig.fork, head(person, f"mixamorig:{s}Hand")) for s in ("Left", "Right")])
        ankles = (head(person, f"mixamorig:{side}Foot") for side in ("Left", "Right"))
        feet.append([seen_from(*each) for each in zip(rig.cranks[1:], ankles, strict=True)])
        turns.append((rig.cranks[0].rotation_euler.x, rig.fork.matrix_basis.to_euler().z))
    assert np.ptp(turns, axis=0)[0] > 2 * np.pi and np.ptp(turns, axis=0)[1] > 0.05
    assert np.ptp(hands, axis=0).max() < 0.002
    grip = Vector((0.26, -0.24, 1.02))  # of the stock model
    assert (rig.in_body(rig.fork) @ Vector(hands[0][0]) - grip).length < 0.13
    feet = np.array(feet)  # Each ankle stays behind and above its level pedal.
    assert np.abs(feet[..., 0]).max() < 0.01 and feet[..., 2].min() > 0.05
    assert np.linalg.norm(feet, axis=-1).max() < 0.2
    bone = person.pose.bones[bone_name("mixamo", "head")]
    turn = (
        rig.body.matrix_world.inverted()
        @ person.matrix_world
        @ bone.matrix
        @ bone.bone.matrix_local.inverted()
    )
    assert (turn.to_quaternion() @ Vector((0, -1, 0))).x > 0.2


def test_a_rider_puts_a_foot_on_the_kerb_at_a_stop_and_lifts_it_to_ride():
    bike = scene_with("motorcycle", 30)
    bpy.ops.mesh.primitive_cube_add(size=2, location=(1.27, 0, -0.9))
    api.seat_figure(bike)
    key(bike, "throttle", {8: 0, 9: 0.4})
    assert not api.bake().warnings
    ankles = [head(armature_on(bike), "Foot.L").z for _ in played((2, 30))]
    assert ankles[0] == approx(0.1 + 0.1, abs=0.01)  # The stock figure's ankle is 0.1 m up.
    assert ankles[1] > 0.34 + 0.05  # The peg is at 0.34 m.


def test_a_drivers_hands_turn_with_the_wheel_and_stay_on_its_rim():
    tractor = scene_with("tractor", 30)
    api.seat_figure(tractor, person := add_person("vrm"))
    key(tractor, "steer", {1: 0, 30: 1})
    assert not api.bake().warnings
    wheel, names = tractor.wheelcaster.steering_wheel, [bone_name("vrm", "hand", side) for side in (1, -1)]
    hands = np.array([[seen_from(wheel, head(person, each)) for each in names] for _ in played(range(1, 31))])
    assert abs(wheel.rotation_euler.x) > 5
    assert np.hypot(np.hypot(hands[..., 1], hands[..., 2]) - 0.15, hands[..., 0]).max() < 0.16
    round_it = np.unwrap(np.arctan2(hands[..., 1], hands[..., 2]), axis=0)
    assert np.ptp(round_it[:4], axis=0).max() < 0.15 and np.ptp(round_it, axis=0).min() > 3


def test_one_hand_holds_while_the_other_regrips_and_both_come_home():
    angles = np.concatenate([np.linspace(0, 7, 240), np.linspace(7, 0, 240), np.zeros(60)])
    hands = hands_on_wheel(np.zeros(3), np.array((0.0, 1, 0)), 0.18, angles, 1 / 60)
    assert hands.lifts.min(axis=0).max() == 0 and hands.lifts.max(axis=1).min() > 0.9
    assert np.linalg.norm(hands.places[0] - hands.places[1], axis=1).min() > 0.1
    assert np.linalg.norm(np.diff(hands.places, axis=1), axis=2).max() < 0.05
    assert hands.places[:, -1, 0] == approx((0.17, -0.17), abs=0.02)


@pytest.mark.slow
def test_a_rider_stays_seated_through_baking_clearing_copying_and_reopening(tmp_path):
    bike = scene_with("bicycle", 6)
    person = add_person(clips=["Walk"])
    clips = {
        action.name: [len(each.keyframe_points) for each in animation.all_curves(action)]
        for action in bpy.data.actions
    }
    rider, seated = api.seat_figure(bike, person), pose_of(person)
    bike.wheelcaster.start_speed = bike.wheelcaster.throttle = 1
    api.bake([rider])
    keys = keys_of(person)
    api.bake()
    assert keys[0] and keys_of(person) == keys
    choose(bike)
    ops.duplicate_rig()
    copy = bpy.context.object
    assert rider_of(copy) not in (None, rider) and keys_of(person) == keys
    assert pose_of(armature_on(copy)) == approx(seated, abs=1e-4)
    ops.remove_rig()
    api.clear_bake([bike])
    assert not animation.action_of(person) and pose_of(person) == approx(seated, abs=1e-4)
    names = bike.name, person.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bike, person = (bpy.data.objects[name] for name in names)
    api.bake([bike])
    assert keys_of(person)[0].keys() == keys[0].keys()
    for name, counts in clips.items():
        assert [len(each.keyframe_points) for each in animation.all_curves(bpy.data.actions[name])] == counts
    bike.wheelcaster.riding.seat.location.z += 0.6
    assert api.is_stale(bike) and api.is_stale(rider_of(bike))
    assert any("do not reach" in note.text for note in api.bake([bike]).warnings)


@pytest.mark.slow
@pytest.mark.parametrize("removed", ["vehicle", "figure"])
def test_remove_rig_gives_the_figure_its_own_pose_back(removed):
    bike, person = scene_with("motorcycle", 3), add_person()
    before = pose_of(person)
    rider = api.seat_figure(bike, person)
    api.bake()
    choose(bike if removed == "vehicle" else rider)
    ops.remove_rig()
    assert pose_of(person) == approx(before, abs=1e-6) and not animation.action_of(person)
    roles = [obj.wheelcaster.role for obj in bpy.data.objects]
    assert roles.count("BODY") == 1 and roles.count("VEHICLE") == (removed == "figure")
    assert api.bake().starts


@pytest.mark.parametrize("deleted", ["vehicle", "figure"])
def test_either_rig_bakes_when_the_other_is_deleted(deleted):
    bike = scene_with("motorcycle", 3)
    rider = api.seat_figure(bike)
    api.bake()
    figure = {rider, *rider.children_recursive}
    choose(*(figure if deleted == "figure" else {bike, *bike.children_recursive} - figure))
    bpy.ops.object.delete()
    result = api.bake()
    assert not result.warnings and list(result.starts) == [bike if deleted == "figure" else rider]


def test_what_is_no_humanoid_is_refused_and_left_as_it_was():
    bike, dog = scene_with("bicycle"), add_quadruped()
    before = set(bpy.data.objects)
    with pytest.raises(api.SceneError, match=r"upper arms, forearms, hands .* were not found"):
        api.seat_figure(bike, dog)
    with pytest.raises(api.SceneError, match="is part of a vehicle"):
        api.seat_figure(bike, bike)
    assert set(bpy.data.objects) == before and not dog.parent
    with pytest.raises(api.SceneError, match="no armature to pose"):
        api.seat_figure(bike, api.add_character())


def test_the_cranks_of_a_model_in_one_piece_turn_and_are_joined_again():
    stock = scene_with("bicycle", 6)
    choose(stock)
    ops.remove_rig()
    choose(*(obj for obj in bpy.data.objects if obj.type == "MESH" and obj.name != "Plane"))
    bpy.ops.object.make_single_user(obdata=True)
    bpy.ops.object.join()
    model, faces = bpy.context.object, len(bpy.context.object.data.polygons)
    bike = api.rig_vehicle([model], notes=[])
    api.seat_figure(bike)
    cranks = Rig.of(bike).cranks
    assert cranks[0].matrix_world.translation[:] == approx((0, 0.08, 0.28), abs=0.01)
    assert all(any(each.type == "MESH" for each in joint.children) for joint in cranks)
    choose(bike)
    notes = ops.remove_rig()
    assert notes == {"FINISHED"} and len(model.data.polygons) == faces
    assert not [obj for obj in bpy.data.objects if obj.name.startswith(model.name) and obj != model]


def test_a_driver_fits_inside_a_car_that_has_no_cabin():
    car, notes = scene_with("sedan", 2), []
    shell = next(obj for obj in car.children_recursive if obj.name.endswith("Shell"))
    skin = armature_on(api.seat_figure(car, notes=notes)).children[0]
    assert [note.kind for note in notes] == [api.Kind.GUESS]
    mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.array([seen_from(shell, skin.matrix_world @ each.co) for each in mesh.vertices])
    assert points[:, 2].min() > 0.1
    assert all(shell.ray_cast(point, (0, 0, 1))[0] for point in points)


@pytest.mark.parametrize("skeleton", [False, True])
def test_an_exported_bicycle_has_its_rider(tmp_path, skeleton):
    bike = scene_with("bicycle", 4)
    api.seat_figure(bike)
    bike.wheelcaster.start_speed = 3
    api.bake()
    api.export_rig(bike, tmp_path / "bike.glb", skeleton)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "bike.glb"))
    assert any("Forearm" in bone.name for each in bpy.data.armatures for bone in each.bones)


@pytest.mark.slow
def test_a_rigify_figure_rides_through_its_controls():
    bike = scene_with("motorcycle", 3)
    api.seat_figure(bike, person := add_rigify())
    bike.wheelcaster.start_speed = 5
    assert not api.bake().warnings
    bpy.context.scene.frame_set(2)
    for bone, marker, gap in (("DEF-hand.L", "grip", 0.11), ("DEF-foot.L", "footrest", 0.2)):
        assert (
            head(person, bone) - getattr(bike.wheelcaster.riding, marker).matrix_world.translation
        ).length < gap


def test_a_cyclist_sits_on_the_saddle_and_not_on_a_bag_on_the_top_tube():
    rig = Rig.of(scene_with("bicycle"))
    bare = find_places(bpy.context.scene, rig, 1.0).seat
    rig.start.wheelcaster.fork.location.y -= 0.2  # a long frame
    bpy.ops.mesh.primitive_cube_add(size=0.16, location=bare + np.array((0, -0.38, -0.02)))
    bpy.context.object.parent = rig.body
    bpy.context.view_layer.update()
    assert find_places(bpy.context.scene, rig, 1.0).seat == approx(bare, abs=0.02)
