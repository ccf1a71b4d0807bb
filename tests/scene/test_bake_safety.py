"""A bake loses nothing of the user's, and can be repeated, cancelled and cleared."""

import bpy
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle, key, keys_of, position_at
from wheelcaster.scene import baking as baking
from wheelcaster.scene.blender import animation


@pytest.fixture
def car(scene):
    add_floor()
    scene.frame_end = 25
    rig = add_vehicle(location=(3, 2, 0), rotation=(0, 0, 1))
    key(rig.start, "throttle", {1: 1})
    key(rig.start, "steer", {1: 0, 20: 1})
    return rig


def key_location(obj, path, values):
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    return obj.animation_data.action


def test_baking_again_from_any_frame_gives_the_same_keys(scene, car):
    bpy.ops.wheelcaster.bake()
    first, actions = keys_of(*car.moving), set(bpy.data.actions)
    scene.frame_set(17, subframe=0.5)
    bpy.ops.wheelcaster.bake()
    assert keys_of(*car.moving) == first
    assert set(bpy.data.actions) == actions
    assert (scene.frame_current, scene.frame_subframe) == (17, 0.5)


def test_clearing_puts_everything_back(scene, car):
    before = [obj.matrix_world.copy() for obj in car.moving]
    actions, objects = set(bpy.data.actions), set(bpy.data.objects)
    bpy.ops.wheelcaster.bake()
    scene.frame_set(25)
    bpy.ops.wheelcaster.clear_bake()
    assert [obj.matrix_world for obj in car.moving] == before
    assert (set(bpy.data.actions), set(bpy.data.objects)) == (actions, objects)


def test_the_users_action_and_driver_survive_saving_and_come_back(scene, car, tmp_path):
    key_location(car.body, "location", {1: (0, 0, 0), 25: (0, 0, 9)}).name = "Mine"
    own_keys = keys_of(car.body)
    car.wheels[0].driver_add("rotation_euler", 0).driver.expression = "0"
    scene.frame_set(1)
    bpy.ops.wheelcaster.bake()
    assert position_at(car.body, 25)[2] == approx(0, abs=0.05)
    assert car.wheels[0].rotation_euler.x > 1

    names = car.body.name, car.wheels[0].name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wheelcaster.clear_bake()
    body, wheel = (bpy.data.objects[name] for name in names)
    assert (body.animation_data.action.name, keys_of(body)) == ("Mine", own_keys)
    assert position_at(body, 25)[2] == approx(9)
    assert not wheel.animation_data.drivers[0].mute


def test_offsets_on_top_survive_the_next_bake_and_a_clear(scene, car):
    bpy.ops.wheelcaster.bake()
    plain = [position_at(obj, 20) for obj in (car.body, car.wheels[0])]
    key_location(car.body, "delta_location", {1: (0, 0, 0.5)})
    key_location(car.wheels[0], "delta_location", {1: (0, 0, 0.1)})
    bpy.ops.wheelcaster.bake()
    assert position_at(car.body, 20) - plain[0] == approx((0, 0, 0.5), abs=1e-5)
    assert (position_at(car.wheels[0], 20) - plain[1])[2] == approx(0.6, abs=1e-3)
    bpy.ops.wheelcaster.clear_bake()
    assert {curve.data_path for curve in animation.curves(car.body)} == {"delta_location"}


def test_cancelling_half_way_leaves_the_file_as_it_was(scene, car):
    bpy.ops.wheelcaster.bake()
    key(car.start, "throttle", {1: -1})
    scene.frame_set(9)
    before = keys_of(*car.moving), set(bpy.data.actions), [obj.matrix_world.copy() for obj in car.moving]
    progress = baking.Bake(scene, bpy.context.view_layer, [car.start]).simulate()
    assert 0.5 < next(share for share in progress if share > 0.5) < 0.6
    progress.close()
    assert (keys_of(*car.moving), set(bpy.data.actions), [obj.matrix_world for obj in car.moving]) == before
    assert scene.frame_current == 9


def test_a_faulty_rig_alone_is_refused_and_gets_no_keys(scene, car):
    car.start.scale.x = 2
    with pytest.raises(RuntimeError, match='"Sedan" has uneven scale'):
        bpy.ops.wheelcaster.bake()
    assert car.body.animation_data is None


def test_locked_and_unselected_rigs_keep_their_keys(scene, car):
    van = add_vehicle("van", location=(20, 0, 0))
    bpy.ops.wheelcaster.bake(selected_only=True)
    assert van.is_baked and not car.is_baked
    keys = keys_of(*van.moving)
    van.start.wheelcaster.lock_bake, van.start.wheelcaster.throttle = True, 1
    bpy.ops.wheelcaster.bake()
    assert car.is_baked
    bpy.ops.wheelcaster.clear_bake()
    assert keys_of(*van.moving) == keys and not car.is_baked


def test_a_linked_duplicate_bakes_without_touching_the_original(scene, car):
    bpy.ops.wheelcaster.bake()
    keys = keys_of(*car.moving)
    for part in car.start.children_recursive:
        part.select_set(True)
    bpy.ops.object.duplicate(linked=True)
    twin = bpy.context.object
    twin.location.x += 50
    twin.wheelcaster.start_speed = 10
    bpy.ops.wheelcaster.bake(selected_only=True)
    assert keys_of(*car.moving) == keys
    assert keys_of(twin.children[0]) != keys[:1]


def test_a_range_of_days_is_refused(scene, car):
    scene.frame_end = 1_000_000
    with pytest.raises(RuntimeError, match="hours"):
        bpy.ops.wheelcaster.bake()


def test_a_name_full_of_quotes_is_only_a_name(scene, car):
    for obj in (car.start, *car.moving):
        obj.name = f'"]\\ {{0}} %s {obj.name}'
    bpy.ops.wheelcaster.bake()
    assert position_at(car.body, 25) != approx((3, 2, 0), abs=0.5)


def test_a_model_left_under_the_start_is_pointed_out(scene):
    scene.frame_end = 2
    model, rig = add_floor(), add_vehicle()
    model.parent = rig.start
    (note,) = map(str, baking.bake(scene, bpy.context.view_layer, [rig.start]).notes)
    assert '"Plane" stays where it is' in note


def test_a_rig_with_no_ground_is_pointed_out(scene):
    scene.frame_end = 5
    (note,) = map(str, baking.bake(scene, bpy.context.view_layer, [add_vehicle().start]).notes)
    assert '"Sedan" never stands on anything' in note
