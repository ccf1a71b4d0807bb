"""Auto Bake, turned by hand as a window's timer would turn it."""

import bpy
import pytest
from pytest import approx

from support.assets import CHECKOUT
from support.rigs import add_floor, add_vehicle, keys_of, position_at
from support.scenes import curve_through
from wheelcaster import scene as api
from wheelcaster.scene import is_stale
from wheelcaster.scene.baking import automatic, resuming
from wheelcaster.scene.blender import animation
from wheelcaster.ui.overlay.baking import auto_bake


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(automatic, "POLL", -1.0)
    monkeypatch.setattr(automatic, "SLICE", 0.0)


def settle(between=lambda: None):
    turns = 0
    while auto_bake.work() == 0:
        turns += 1
        between()
    auto_bake.work()
    return turns


def until(share):
    while (auto_bake.share(bpy.context.scene) or 0) < share:
        assert auto_bake.work() == 0


@pytest.fixture
def car(scene):
    scene.frame_end = 13
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 10
    return rig


def travelled(name="Sedan"):
    body = next(obj for obj in bpy.data.objects[name].children if obj.wheelcaster.role == "BODY")
    return -position_at(body, 13)[1]


def lift_a_key(obj, path="location"):
    next(each for each in animation.curves(obj) if each.data_path == path).keyframe_points[3].co.y += 1


def test_an_edit_is_baked_as_bake_would_while_the_user_scrubs(scene, car):
    floor = add_floor(4, location=(0, -4, 0))
    for frame in (1, 13):
        floor.location.z = frame / 200
        floor.keyframe_insert("location", frame=frame)
    frames = []

    def scrub():
        assert not frames or scene.frame_current == frames[-1]
        frames.append(len(frames) * 5 % 13 + 1)
        scene.frame_set(frames[-1])

    assert settle(scrub) > 12
    keys = keys_of(car.body)
    assert travelled() == approx(5, abs=0.2) and not is_stale(car.start)
    resuming.forget()
    bpy.ops.wheelcaster.bake()
    assert keys_of(car.body) == keys


def test_an_edit_in_the_middle_begins_the_bake_again(car):
    until(0.5)
    car.start.wheelcaster.start_speed = 4
    settle()
    assert travelled() == approx(2, abs=0.2)


def test_a_rig_with_nowhere_to_go_and_a_cleared_bake_are_left_alone(car):
    car.start.wheelcaster.start_speed = 0
    assert not settle()
    car.start.wheelcaster.start_speed = 4
    car.start.wheelcaster.delivery.channels = car.start.wheelcaster.delivery.chase_camera = True
    assert settle()
    bpy.ops.wheelcaster.clear_bake()
    assert not settle() and not car.body.wheelcaster.rest.held


def test_it_waits_while_it_is_off_and_catches_up_once_it_is_on(scene, car):
    scene.wheelcaster.auto_bake = False
    assert not settle()
    scene.wheelcaster.auto_bake = True
    assert settle() and not is_stale(car.start)
    scene.wheelcaster.auto_bake = False
    assert not is_stale(car.start)


def test_opening_a_stale_file_and_selecting_bake_nothing(car, tmp_path):
    settle()
    car.start.wheelcaster.start_speed = 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not settle()
    bpy.data.objects["Sedan"].select_set(False)
    assert not settle() and travelled() == approx(5, abs=0.2)
    bpy.context.scene.frame_end = 14
    assert settle() and travelled() == approx(2, abs=0.2)


def test_a_drag_that_comes_before_the_first_look_at_a_file_is_baked(car, tmp_path, monkeypatch):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    with monkeypatch.context() as drag:
        drag.setattr(automatic, "is_dragging", lambda: True)
        bpy.data.objects["Sedan"].location.y -= 1
        assert not settle()
    assert settle() and travelled() == approx(6, abs=0.2)


def test_it_is_off_in_a_shot_from_before_it(scene):
    assert scene.wheelcaster.auto_bake
    bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "tests" / "fixtures" / "format_2.blend"))
    assert not bpy.context.scene.wheelcaster.auto_bake


SPARED = {
    "lock": lambda car: setattr(car.start.wheelcaster, "lock_bake", True),
    "moved key": lambda car: lift_a_key(car.body),
    "wheel": lambda car: lift_a_key(car.wheels[0], "rotation_euler"),
    "channel": lambda car: lift_a_key(car.body, '["wheelcaster_speed"]'),
    "deleted curve": lambda car: animation.remove_curves(car.body, ["rotation_quaternion"]),
}


@pytest.mark.parametrize(
    "change", [each if each == "moved key" else pytest.param(each, marks=pytest.mark.slow) for each in SPARED]
)
def test_locked_and_edited_keys_stay_while_other_rigs_are_baked(scene, car, change):
    other = add_vehicle(location=(9, 0, 0))
    car.start.wheelcaster.delivery.channels = True
    settle()
    SPARED[change](car)
    keys = keys_of(car.body)
    car.start.wheelcaster.start_speed = other.start.wheelcaster.start_speed = 4
    settle()
    assert keys_of(car.body) == keys and travelled(other.start.name) == approx(2, abs=0.2)
    assert ('"Sedan"' in auto_bake.message(scene)) == (change != "lock")


def test_an_offset_and_the_extras_are_no_edit_of_the_keys(scene, car):
    car.start.wheelcaster.delivery.channels = car.start.wheelcaster.delivery.chase_camera = True
    settle()
    car.body.keyframe_insert("delta_location", frame=1)
    car.start.wheelcaster.start_speed = 4
    settle()
    assert travelled() == approx(2, abs=0.2) and not auto_bake.message(scene)


@pytest.mark.slow
def test_traffic_signals_and_a_crowd_are_baked_again_until_a_signal_is_keyed_by_hand(scene):
    scene.frame_end = 4
    add_floor()
    roads = [curve_through([(-x, -y, 0), (x, y, 0)], "POLY") for x, y in ((60, 0), (0, 60))]
    api.make_roads(roads)
    signals = api.add_signals((0, 0, 0))
    (car,) = api.add_traffic(roads, count=1)
    person, _ = api.add_crowd([add_floor(10, location=(20, 20, 0.1))], count=2)
    for scene.frame_end in (5, 6):
        assert settle() and not (is_stale(car) or is_stale(person) or auto_bake.message(scene))
    animation.curves(signals.children[0])[0].keyframe_points[0].co.y = 0.5
    scene.frame_end = 7
    settle()
    assert is_stale(car) and "your keys" in auto_bake.message(scene)


def test_an_edited_camera_keeps_its_keys(scene, car):
    car.start.wheelcaster.delivery.chase_camera = True
    settle()
    lift_a_key(camera := car.start.wheelcaster.delivery.made.chase_camera)
    place = position_at(camera, 4)
    car.start.wheelcaster.start_speed = 4
    settle()
    assert position_at(camera, 4) == approx(place)


def test_a_value_that_is_not_keyed_yet_outlasts_a_bake(scene, car):
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    scene.collection.objects.link(lamp)
    lamp["note"] = 0.0
    for owner, path in ((lamp, "location"), (lamp, '["note"]'), (lamp.data, "energy")):
        owner.keyframe_insert(path, frame=1)
    scene.frame_set(5)
    lamp.location.x = 2
    until(0.5)
    lamp.location.x, lamp["note"], lamp.data.energy = 3, 4.0, 5
    assert settle()
    assert (lamp.matrix_world.translation.x, lamp["note"], lamp.data.energy) == (3, 4, 5)


def test_a_pose_over_a_strip_and_an_offset_that_are_not_keyed_yet_outlast_a_bake(scene, car):
    settle()
    scene.collection.objects.link(prop := bpy.data.objects.new("Prop", None))
    prop.keyframe_insert("location", frame=1)
    prop.animation_data.nla_tracks.new().strips.new("Clip", 1, prop.animation_data.action)
    prop.animation_data.action = None
    car.body.keyframe_insert("delta_location", frame=1)
    scene.frame_set(5)
    prop.location.x, car.body.delta_location.z, car.start.wheelcaster.start_speed = 2, 0.5, 4
    assert settle()
    assert (prop.matrix_world.translation.x, car.body.delta_location.z) == (2, 0.5)


def test_a_layer_over_a_bake_does_not_hold_the_body_at_its_old_place(scene, car):
    settle()
    data = car.body.animation_data
    data.nla_tracks.new().strips.new("Bake", 1, data.action)
    data.action, data.action_blend_type = None, "ADD"
    car.body.location = (0, 0, 0)
    car.body.keyframe_insert("location", frame=1)
    scene.frame_set(13)
    car.start.wheelcaster.start_speed = 4
    assert settle() and car.body.matrix_world.translation.y == approx(-2, abs=0.2)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_bake_that_is_due_or_under_way_can_be_finished_at_once(car, share, monkeypatch):
    settle()
    car.start.wheelcaster.start_speed = 4
    until(share)
    monkeypatch.setattr(automatic, "POLL", 60.0)
    auto_bake.finish()
    assert travelled() == approx(2, abs=0.2) and not is_stale(car.start)


@pytest.mark.parametrize("is_on", [True, False])
def test_an_undo_leaves_the_preferences_as_they_were(car, is_on):
    preferences = bpy.context.preferences
    for _ in range(3):
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    settle()
    preferences.edit.use_global_undo, preferences.is_dirty = is_on, False
    try:
        bpy.ops.ed.undo()
        assert (preferences.edit.use_global_undo, preferences.is_dirty) == (is_on, False)
    finally:
        preferences.edit.use_global_undo = True


def test_a_slow_shot_says_so_and_waits_for_bake(scene, car, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr(automatic, "LONGEST", -1.0)
        settle()
    car.start.wheelcaster.start_speed = 4
    assert not settle() and auto_bake.message(scene) == automatic.TOO_LONG
    bpy.ops.wheelcaster.bake()
    assert not settle() and not auto_bake.message(scene)
    car.start.wheelcaster.start_speed = 8
    assert settle() and travelled() == approx(4, abs=0.2)


def test_a_bake_that_is_refused_says_why_and_is_not_tried_again(scene, car):
    car.start.scale.x = 2
    settle()
    assert "scale" in auto_bake.message(scene)
    car.start.select_set(False)
    assert not settle()


@pytest.mark.slow
def test_undo_and_redo_go_by_the_users_steps_and_the_keys_follow(car):
    car.wheels[0].hide_viewport = True  # A bake then holds temporary objects in the scene.
    settle()
    names = set(bpy.data.objects.keys())
    for _ in range(2):
        bpy.ops.ed.undo_push()
    for speed in (4, 8):
        car.start.wheelcaster.start_speed = speed
        bpy.ops.ed.undo_push()
        until(0.5)
    bpy.ops.ed.undo_push()
    settle()
    for step, metres in (("undo", 4), ("undo", 2), ("undo", 5), ("redo", 2), ("redo", 4), ("redo", 4)):
        getattr(bpy.ops.ed, step)()
        if not is_stale(bpy.data.objects["Sedan"]):
            assert travelled() == approx(metres, abs=0.2)
        settle()
        assert travelled() == approx(metres, abs=0.2)
        assert set(bpy.data.objects.keys()) == names and bpy.context.preferences.edit.use_global_undo


def test_an_undo_takes_back_a_first_bake_whole(car):
    for _ in range(3):
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    settle()
    bpy.ops.ed.undo()
    assert not (bpy.data.actions or any(obj.wheelcaster.rest.held for obj in bpy.data.objects))
    assert settle() and travelled() == approx(5, abs=0.2)
