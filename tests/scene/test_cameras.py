"""The cameras that Add Camera makes."""

from math import radians

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from support.assets import CHECKOUT
from support.buildings import block, build
from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from wheelcaster import scene as api
from wheelcaster.scene import versioning
from wheelcaster.scene.baking import job
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.ui.cameras import reframer

KINDS = ("TRACKING", "ROADSIDE", "DRONE", "MOUNT", "DRIVER")
ops = bpy.ops.wheelcaster


def add(rig, kind, **settings):
    camera = api.add_camera(rig.start, kind)
    for name, value in {"shake": 0, **settings}.items():
        setattr(camera.wheelcaster.camera, name, value)
    return camera


def offset(camera, rig, frame):
    return position_at(camera, frame) - position_at(rig.body, frame)


def in_frame(camera, point, frame):
    """Where a point is in the picture, from -1 to 1 across its width, and its depth."""
    x, y, z = matrix_at(camera, frame).normalized().inverted() @ Vector(point)
    scale = camera.data.lens / 18 / -z
    return x * scale, y * scale, -z


def curve(owner, path, index=0):
    return next(
        each for each in animation.curves(owner) if (each.data_path, each.array_index) == (path, index)
    )


def slow_down(scene):
    """The second of two seconds lasts four."""
    for frame, scale in ((24, 1), (25, 0.25)):
        scene.wheelcaster.time_scale = scale
        scene.wheelcaster.keyframe_insert("time_scale", frame=frame)
    for point in curve(scene, "wheelcaster.time_scale").keyframe_points:
        point.interpolation = "CONSTANT"
    scene.frame_end = 25 + 4 * 24


@pytest.fixture
def car(scene):
    """It rolls toward -Y at 15 m/s."""
    scene.frame_end = 24
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 15
    return rig


@pytest.mark.parametrize(("make", "unit"), [(add_vehicle, 1), (add_character, 0.01)])
def test_every_kind_films_the_rig_and_leaves_its_bake_up_to_date(scene, make, unit):
    scene.unit_settings.scale_length, scene.frame_end = unit, 24
    add_floor(200 / unit)
    rig = make(rotation=(0, 0, 1))
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.move = 10, (1.2, -0.8)
    api.bake()
    for kind in KINDS:
        assert ops.add_camera(kind=kind) == {"FINISHED"}
        camera = bpy.context.object
        assert camera == scene.camera and camera.wheelcaster.camera.kind == kind
        for frame in (1, 12, 24):
            assert position_at(camera, frame)[2] * unit > 0.1
            if kind in ("MOUNT", "DRIVER"):
                assert np.linalg.norm(offset(camera, rig, frame)) * unit < 2
            else:
                x, y, depth = in_frame(
                    camera, position_at(rig.body, frame) + np.array((0, 0, 0.7 / unit)), frame
                )
                assert abs(x) < 0.6 and abs(y) < 0.3
                assert camera.data.dof.focus_distance == approx(depth, rel=0.06)
    ops.cut_here()
    assert not api.is_stale(rig.start)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_it_is_placed_from_the_view(car, scene, kind):
    api.bake()
    scene.frame_set(20)
    place = position_at(car.body, 20) + np.array((5, 2, 1.5))
    camera = api.add_camera(car.start, kind, Matrix.Translation(place), lens=70)
    assert position_at(camera, 20) == approx(place, abs=0.3) and camera.data.lens == 70


def test_a_change_of_framing_needs_no_simulation_in_a_reopened_locked_shot(car, scene, tmp_path, monkeypatch):
    name = add(car, "TRACKING", lag=0).name
    api.bake()
    car.start.wheelcaster.lock_bake = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    monkeypatch.delattr(job, "RecordedSimulation")
    camera, body = bpy.data.objects[name], bpy.data.objects["Sedan Body"]
    settings = camera.wheelcaster.camera
    settings.orbit, settings.distance, settings.height = radians(90), 6, 2
    assert position_at(camera, 20) - position_at(body, 20) == approx((6, 0, 2), abs=0.03)


def test_orbit_can_be_keyed_and_a_value_shows_before_it_has_its_key(car, scene):
    camera = add(car, "TRACKING", lag=0, distance=6)
    api.bake()
    settings = camera.wheelcaster.camera
    for frame, orbit in ((1, 0), (24, radians(180))):
        scene.frame_set(frame)
        settings.orbit = orbit
        assert settings.orbit == approx(orbit) and offset(camera, car, frame)[1] == approx(
            6 * np.cos(orbit), abs=0.05
        )
        settings.orbit = orbit
        settings.keyframe_insert("orbit")
    reframer.catch_up()
    assert [offset(camera, car, frame)[1] for frame in (1, 12.5, 24)] == approx([6, 0, -6], abs=0.05)


@pytest.mark.slow
def test_the_car_gains_on_the_arm_as_it_speeds_up_and_falls_back_as_it_brakes(car, scene):
    scene.frame_end, car.start.wheelcaster.start_speed = 120, 8
    key(car.start, "throttle", {1: 1, 60: 1, 61: 0})
    key(car.start, "brake", {60: 0, 61: 0.4})
    camera = add(car, "TRACKING", orbit=radians(90), lead=0)
    api.bake()
    for frame, sign in ((30, 1), (88, -1)):
        y0, y1, y2 = (position_at(car.body, frame + step)[1] for step in (-6, 0, 6))
        acceleration = -(y0 - 2 * y1 + y2) * 16
        assert acceleration * sign > 1
        assert offset(camera, car, frame)[1] == approx(acceleration * 0.5**2, rel=0.2)
        assert in_frame(camera, position_at(car.body, frame), frame)[0] * sign < -0.05


def test_a_tripod_leaves_lead_room_and_zooms_to_hold_the_size(car, scene):
    scene.frame_end = 72
    camera = add(car, "ROADSIDE", zoom=0.3)
    camera.location = (-20, -40, 2)
    api.bake()
    for frame in (20, 40, 60):
        x, _, depth = in_frame(camera, position_at(car.body, frame), frame)
        assert position_at(camera, frame) == approx((-20, -40, 2))
        assert -0.5 < x < -0.1  # The car goes to the right.
        assert 4.54 / depth * camera.data.lens / 36 == approx(0.3, rel=0.05)
    camera.wheelcaster.camera.zoom = 0
    scene.frame_set(30)
    assert camera.data.lens == 50


@pytest.mark.parametrize("place", [(6, -5, -2), (9, -5, 1)], ids=["under the ground", "in a wall"])
def test_a_tripod_comes_out_into_the_open(car, place):
    build([block("Wall", (8, -20, 0), (10, 20, 3))])
    camera = api.add_camera(car.start, "ROADSIDE", Matrix.Translation(place))
    api.bake()
    x, _, z = position_at(camera, 10)
    assert x < 7.9 and z > 0.1


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "unit", "speed"), [("TRACKING", 1, 0), ("DRONE", 0.01, 5)])
def test_it_rises_over_a_van_in_the_next_lane(scene, kind, unit, speed):
    scene.unit_settings.scale_length, scene.frame_end = unit, 48
    add_floor(400 / unit)
    car = add_vehicle()
    van = Rig.of(api.add_vehicle("van", location=(4 / unit, -15 / unit, 0)))
    car.start.wheelcaster.start_speed, van.start.wheelcaster.start_speed = 15, speed
    camera = add(car, kind, orbit=radians(90), distance=4 / unit, height=1 / unit)
    api.bake() if speed else api.bake([car.start])
    corners = [
        part.matrix_world @ Vector(corner)
        for part in van.body.children_recursive
        if part.type == "MESH"
        for corner in part.bound_box
    ]
    low, high = (
        way(np.array(corners) - van.body.matrix_world.translation, axis=0) for way in (np.min, np.max)
    )
    places = np.array([offset(camera, van, frame) for frame in range(1, 49)])
    over = ((places > low) & (places < high))[:, :2].all(axis=1)
    assert over.sum() > 3 and places[over, 2].min() > high[2]
    assert np.abs(np.diff(places[:, 2], 2)).max() * unit * 24**2 < 9.81

    van.body.hide_render = True
    api.update_cameras()
    assert position_at(camera, 1 + int(over.argmax()))[2] * unit == approx(1, abs=0.1)


def test_a_mount_at_a_wheel_goes_with_its_hub(car, scene):
    key(car.start, "brake", {1: 1})
    wheel = car.wheels[0]
    view = Matrix.Translation(position_at(wheel, 1) + np.array((0.4, 0, 0.1)))
    camera = api.add_camera(car.start, "MOUNT", view)
    api.bake()
    gaps = [np.linalg.norm(position_at(camera, frame) - position_at(wheel, frame)) for frame in range(1, 25)]
    assert (
        np.ptp(gaps)
        < 0.002
        < 0.02
        < np.ptp([key.co.y for key in curve(wheel, "location", 2).keyframe_points])
    )


def test_the_driver_looks_into_a_bend_and_sways_out_of_it(car, scene):
    scene.frame_end, car.start.wheelcaster.steer = 60, -0.3
    camera = add(car, "DRIVER")
    api.bake()
    local = matrix_at(car.body, 30).inverted() @ matrix_at(camera, 30)
    assert -local.col[2].x > 0.05 and -0.08 < local.translation.x - camera.location.x < -0.01


def test_the_seed_picks_the_shake(car):
    camera = add(car, "TRACKING", shake=1, seed=1)
    api.bake()
    first = keys_of(camera)
    camera.wheelcaster.camera.seed = 2
    other = keys_of(camera)
    camera.wheelcaster.camera.seed = 1
    assert keys_of(camera) == first != other


@pytest.mark.slow
def test_lag_and_shake_count_in_seconds_of_action(car, scene):
    scene.frame_end, car.start.wheelcaster.steer = 49, 0.3
    cameras = [add(car, kind, shake=10) for kind in KINDS]
    api.bake()
    plain = np.array([matrix_at(camera, 37) for camera in cameras])
    slow_down(scene)
    api.bake()
    slow = np.array([matrix_at(camera, 25 + 4 * 12) for camera in cameras])
    assert slow[:, :3, :3] == approx(plain[:, :3, :3], abs=0.01) and slow == approx(plain, abs=0.05)


@pytest.mark.parametrize("is_chase", [False, True])
def test_keys_that_the_user_edited_play_on_until_follow_again(car, scene, is_chase):
    car.start.wheelcaster.delivery.chase_camera = is_chase
    is_chase or add(car, "TRACKING")
    api.bake()
    camera = scene.camera
    curve(camera, "location", 2).keyframe_points[9].co.y = 9
    camera.data.lens, constraint = 85, camera.constraints.new("LIMIT_SCALE")
    car.start.wheelcaster.start_speed = 5
    assert any(camera.name in note.text and "location" in note.text for note in api.bake().notes)
    for step in (api.clear_bake, api.bake):
        step()
        assert position_at(camera, 10)[2] == approx(9)
        assert camera.data.lens == 85 and camera.constraints[:] == [constraint]
    bpy.context.view_layer.objects.active = camera
    ops.follow_again()
    assert position_at(camera, 10)[2] < 3
    kept = animation.all_curves(bpy.data.actions[f"{camera.name} Edited"])
    assert any(each.evaluate(10) == approx(9) for each in kept)


def test_a_keyed_lens_wins_over_the_zoom(car):
    camera = add(car, "ROADSIDE")
    camera.data.keyframe_insert("lens", frame=1)
    camera.wheelcaster.camera.zoom = 0.5
    api.bake()
    assert [key.co[:] for key in curve(camera.data, "lens").keyframe_points] == [(1, 50)]


def test_it_follows_the_offsets_on_the_body(car):
    camera = add(car, "TRACKING", orbit=0)
    api.bake()
    car.body.delta_location.x = 3
    api.update_cameras()
    assert position_at(camera, 12)[0] == approx(3, abs=0.01)


def test_after_clear_bake_it_frames_the_rig_at_its_start(car):
    camera = add(car, "TRACKING", orbit=0, distance=6, height=2)
    api.bake()
    api.clear_bake()
    assert position_at(camera, 20) == approx((0, 6, 2), abs=0.01) and not animation.curves(camera)


def test_the_camera_asked_for_last_is_the_scenes(car, scene):
    walker = add_character(location=(5, 0, 0))
    api.bake()
    assert scene.camera == walker.start.wheelcaster.delivery.made.eye_camera
    delivery = car.start.wheelcaster.delivery
    delivery.chase_camera = True
    api.bake()
    assert scene.camera == delivery.made.chase_camera
    delivery.onboard_camera = True
    drone = add(car, "DRONE")
    api.bake()
    assert scene.camera == drone


def test_cuts_switch_cameras_and_the_opening_keeps_its_own(car, scene):
    first, second, third = (add(car, kind) for kind in KINDS[:3])
    for camera, frame in ((third, 10), (first, 20), (second, 20)):
        scene.frame_set(frame)
        bpy.context.view_layer.objects.active = camera
        ops.cut_here()
    seen = [scene.frame_set(frame) or scene.camera for frame in (1, 9, 10, 19, 20)]
    assert seen == [second, second, third, third, second] and len(scene.timeline_markers) == 3


@pytest.mark.parametrize("kind", ["ROADSIDE", "TRACKING"])
@pytest.mark.slow
def test_a_camera_whose_rig_was_deleted_keeps_its_keys_and_says_so(car, kind):
    camera, other = add(car, kind), add_vehicle(location=(5, 0, 0))
    api.bake()
    keys = keys_of(camera)
    with bpy.context.temp_override(
        selected_objects=[car.start, *set(car.start.children_recursive) - {camera}]
    ):
        bpy.ops.object.delete()
    assert any(camera.name in note.text and "gone" in note.text for note in api.bake().warnings)
    camera.wheelcaster.camera.shake = 1
    assert keys_of(camera) == keys
    bpy.context.view_layer.objects.active, camera.wheelcaster.camera.rig = camera, other.start
    ops.follow_again()
    assert abs(in_frame(camera, position_at(other.body, 20), 20)[0]) < 0.1


@pytest.mark.slow
def test_remove_rig_leaves_its_cameras_where_they_stand(car):
    cameras = [add(car, kind) for kind in KINDS]
    places = np.array([position_at(camera, 1) for camera in cameras])
    api.bake()
    bpy.context.view_layer.objects.active = car.start
    ops.remove_rig()
    assert np.array([position_at(camera, 12) for camera in cameras]) == approx(places, abs=1e-3)
    assert not any(obj.wheelcaster.role != "NONE" for obj in bpy.data.objects)


def test_a_driver_sees_out_of_a_car_whose_windows_are_painted_on(car, scene):
    eye = matrix_at(add(car, "DRIVER"), 1)
    assert 0.9 < eye.translation.z < 1.45
    assert not scene.ray_cast(bpy.context.evaluated_depsgraph_get(), eye.translation, (0, -1, 0))[0]


@pytest.mark.slow
def test_an_export_takes_a_camera_along(car, tmp_path):
    camera = add(car, "TRACKING", zoom=0.5)
    api.bake()
    name, place = camera.name, position_at(camera, 24)
    api.export_rig(car.start, tmp_path / "shot.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "shot.glb"))
    assert position_at(bpy.data.objects[name], 30) == approx(place, abs=0.01)


@pytest.mark.slow
def test_an_exported_camera_clips_and_focuses_in_metres(scene, tmp_path):
    usd = pytest.importorskip("pxr.Usd")
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 3
    add_floor(5000)
    car = add_vehicle()
    data = add(car, "TRACKING").data
    api.bake()
    before = np.array((data.clip_start, data.clip_end, data.dof.focus_distance))
    api.export_rig(car.start, tmp_path / "shot.usda", meshes=False)
    stage = usd.Stage.Open(str(tmp_path / "shot.usda"))
    prim = next(each for each in stage.Traverse() if each.GetTypeName() == "Camera")
    clips, focus = (prim.GetAttribute(name).Get(0) for name in ("clippingRange", "focusDistance"))
    assert (*clips, focus) == approx(before / 100, rel=1e-3)
    assert (data.clip_start, data.clip_end) == approx(before[:2])


@pytest.mark.slow
def test_keys_edited_on_a_camera_of_an_older_file_stay(scene, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(versioning, "RIG_STEPS", [])
        bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "tests/fixtures/format_2.blend"))
    camera, start = bpy.data.objects["Sedan Chase Camera"], bpy.data.objects["Sedan"]
    curve(camera, "rotation_euler").keyframe_points[9].co.y = 0.25
    versioning.cameras.give_kinds(start)
    before = position_at(camera, 10)
    start.wheelcaster.delivery.chase_height += 1
    assert position_at(camera, 10)[2] - before[2] == approx(1.44, abs=0.05)
    assert camera.rotation_euler.x == 0.25


@pytest.mark.slow
def test_a_walkers_eyes_keep_their_path_under_a_speed_ramp(scene):
    scene.frame_end = 49
    add_floor()
    rig = add_character()
    api.add_path(rig.start, [(0, 0, 0), (0, -1.5, 0), (3, -2, 0)])
    api.bake()
    plain = np.array(matrix_at(scene.camera, 37))
    slow_down(scene)
    api.bake()
    assert np.array(matrix_at(scene.camera, 25 + 4 * 12)) == approx(plain, abs=0.03)
