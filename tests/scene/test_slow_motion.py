"""The Time Scale shows one performance faster or slower."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes
from support.figures import add_figure
from support.models import save_and_reopen
from support.rigs import add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from wheelcaster import scene as api
from wheelcaster.scene.baking import job
from wheelcaster.scene.blender import animation
from wheelcaster.scene.blender.clock import set_frame
from wheelcaster.scene.blender.time_map import TimeMap
from wheelcaster.scene.edit.marking import add_mark
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.notes import Kind
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.status import status_of

RAMP = {1: 1, 7: 0.1, 47: 2}  # so frames 7, 47 and 50 show frames 7, 11 and 17 of the action
SHOWN = {4: 4, 7: 7, 17: 8, 37: 10, 47: 11, 50: 17}


def key_scale(scene, values, interpolation="CONSTANT"):
    for frame, value in values.items():
        scene.wheelcaster.time_scale = value
        scene.keyframe_insert("wheelcaster.time_scale", frame=frame)
    for point in animation.curves(scene)[0].keyframe_points:
        point.interpolation = interpolation


def drive_scale(scene, expression):
    scene.driver_add("wheelcaster.time_scale").driver.expression = expression


def swerving_car():
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.start_speed = 15
    key(car.start, "steer", {3: 0, 12: 0.4})
    return car


def add_box(location, scale):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=scale)
    return bpy.context.object


@pytest.mark.parametrize("first", [{}, {1: 1, 5: 0.5}])
def test_a_locked_bake_is_out_of_time_only_while_the_ramp_differs(scene, first):
    def told():
        notes = [*api.bake().warnings, *status_of(bpy.context.view_layer).notes]
        return sum("earlier Time Scale" in note.text and car.start.name in note.text for note in notes)

    scene.frame_end, car = 20, swerving_car()
    if first:
        key_scale(scene, first)
    api.bake()
    car.start.wheelcaster.lock_bake, scene.frame_end = True, 16
    assert told() == 0
    key_scale(scene, {1: 1, 10: 0.1})
    assert told() == 2  # once from the bake, and once in the sidebar
    scene.keyframe_delete("wheelcaster.time_scale", frame=10)
    assert not any("Time Scale" in note.text for note in status_of(bpy.context.view_layer).notes)


def test_a_linear_ramp_adds_up_as_its_integral_does(scene):
    key_scale(scene, {1: 1, 21: 0.2}, "LINEAR")
    time_map = TimeMap.of(scene)
    assert time_map.action(np.array([1.0, 11, 21, 1021])) == approx([1, 9, 13, 213])
    assert time_map.shown(213) == approx(1021)


@pytest.mark.parametrize(("pre_roll", "offset", "stretch"), [(0, 0, 100), (3, 2, 100), (2, 0, 200)])
def test_a_ramp_shows_the_same_performance(scene, pre_roll, offset, stretch):
    car = swerving_car()
    settings = car.start.wheelcaster
    settings.performance.life, settings.time_offset, settings.delivery.channels = 1, offset, True
    key(car.start, "headlights", {1: False, 10 - offset: True})
    scene.render.frame_map_new, scene.frame_start = stretch, stretch // 100
    scene.wheelcaster.pre_roll, scene.frame_end = pre_roll, 50 * stretch // 100

    def seen(frames):
        api.bake()
        for frame in frames:
            set_frame(scene, frame)
            yield [*np.ravel(car.wheels[0].matrix_world), car.body["wheelcaster_headlights"]]

    plain = np.array(list(seen(SHOWN.values())))
    key_scale(scene, RAMP)
    assert api.is_stale(car.start)
    assert np.array(list(seen(SHOWN))) == approx(plain, abs=1e-3)
    scene.frame_set(20)
    assert not api.is_stale(car.start)


def test_the_pre_roll_keeps_its_length_in_the_action_and_the_first_frame_blurs_at_its_speed(scene):
    add_floor()
    car = add_vehicle()
    car.start.wheelcaster.start_speed, scene.frame_end, scene.wheelcaster.pre_roll = 12, 3, 4
    api.bake()
    before, opening = position_at(car.body, 0.75), position_at(car.body, 1)
    scene.wheelcaster.time_scale = 0.3
    api.bake()
    assert position_at(car.body, 1) == approx(opening, abs=1e-5)
    assert (position_at(car.body, 0.75) - opening)[1] == approx(0.3 * (before - opening)[1], rel=0.01)


def test_at_the_slowest_the_body_the_wheels_and_the_channels_move_evenly(scene):
    car = swerving_car()
    car.start.wheelcaster.delivery.channels, car.start.wheelcaster.throttle = True, 0.5
    scene.frame_end = 50
    key_scale(scene, {1: 1, 10: 0.02})
    assert not [note for note in api.bake().notes if note.is_warning]
    body, wheel = (
        {name: np.array(points)[10:, 1] for name, points in each.items()}
        for each in keys_of(car.body, car.wheels[0])
    )
    speeds, a_frame = body['["wheelcaster_speed"]', 0], 0.02 / 24
    assert -np.diff(body["location", 1]) == approx(speeds[1:] * a_frame, rel=0.02)
    rolled = np.diff(wheel["rotation_euler", 0]) * car.wheels[0].wheelcaster.radius
    assert rolled == approx(speeds[1:] * a_frame, rel=0.06)
    assert np.diff(speeds).all()


def test_skid_marks_end_at_the_tyres(scene):
    add_floor()
    car = add_vehicle()
    settings = car.start.wheelcaster
    settings.start_speed, settings.handbrake, settings.delivery.skid_marks = 20, 1, True
    scene.frame_end = 36
    key_scale(scene, {1: 1, 12: 0.02})
    api.bake()
    marks = settings.delivery.made.skid_marks
    for frame in range(20, 36, 3):
        rear = max(position_at(wheel, frame)[1] for wheel in car.wheels)
        shown = marks.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        assert min((marks.matrix_world @ each.co).y for each in shown) == approx(rear, abs=0.025)


@pytest.mark.slow
def test_keyed_scenery_plays_on_the_timeline_and_carries_a_car_as_it_is_seen(scene):
    lift = add_box((0, 0, -0.5), (10, 10, 1))
    for frame, height in ((1, -0.5), (101, -0.3)):
        lift.location.z = height
        lift.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    car = add_vehicle()
    scene.frame_end, scene.wheelcaster.time_scale = 110, 0.1
    assert not [note for note in api.bake().notes if note.is_warning]
    for frame in range(2, 110, 7):
        gap = position_at(car.wheels[0], frame)[2] - position_at(lift, frame)[2] - 0.5
        assert gap == approx(car.wheels[0].wheelcaster.radius, abs=0.002)


def test_a_hit_is_told_at_the_frame_that_shows_it(scene):
    add_floor()
    add_box((0, -6, 1), (8, 1, 2))
    car = add_vehicle()
    car.start.wheelcaster.start_speed, scene.frame_end = 15, 10
    plain = api.bake()
    scene.wheelcaster.time_scale, scene.frame_end = 0.05, 181
    slow = api.bake()
    assert slow.impacts[0].frame == approx(1 + 20 * (plain.impacts[0].frame - 1))
    assert [note.kind for note in slow.notes] == [note.kind for note in plain.notes] == [Kind.HIT]
    assert f"frame {slow.impacts[0].frame:.0f}" in slow.notes[0].text


@pytest.mark.slow
def test_a_rig_that_plays_back_is_met_where_it_is_shown(scene):
    add_floor()
    moving, parked = add_vehicle(), add_vehicle(location=(0, -8, 0))
    moving.start.wheelcaster.start_speed, scene.frame_end = 15, 40
    scene.wheelcaster.time_scale = 0.25
    together = api.bake().impacts[0].frame
    assert api.bake([parked.start]).impacts[0].frame == approx(together, abs=3)


@pytest.mark.slow
def test_a_figure_takes_the_same_steps(scene):
    add_floor()
    armature, _ = add_figure()
    bpy.ops.wheelcaster.rig_character()
    bpy.context.object.wheelcaster.move, scene.frame_end = (0, -0.6), 50

    def joints(frames):
        api.bake()
        return np.array(
            [[matrix_at(armature, f) @ bone.head for bone in armature.pose.bones] for f in frames]
        )

    plain = joints([*SHOWN.values(), *(frame + 1 for frame in SHOWN.values())])
    plain, a_frame = plain[: len(SHOWN)], np.abs(plain[len(SHOWN) :] - plain[: len(SHOWN)]).max()
    key_scale(scene, RAMP)
    scene.frame_end = 67
    assert joints(SHOWN) == approx(plain, abs=float(a_frame))  # The walk is posed at more moments.


@pytest.mark.slow
def test_props_fly_in_slow_motion_and_get_their_speed_back(scene, tmp_path):
    add_floor()
    car = add_vehicle()
    add_box((0, -4, 0.3), (0.6, 0.6, 0.6)).name = "Crate"
    bpy.ops.wheelcaster.make_props()
    car.start.wheelcaster.start_speed, scene.frame_end = 8, 16
    scene.rigidbody_world.time_scale = 0.9
    key_scale(scene, {1: 1, 10: 0.1})
    scene.frame_end = 70
    bpy.data.objects["Crate"].rigid_body.use_start_deactivated = False
    bpy.data.objects["Crate"].location = (3, -4, 9)
    api.bake()
    name = car.start.name
    save_and_reopen(tmp_path / "shot.blend")
    scene, crate = bpy.context.scene, bpy.data.objects["Crate"]
    assert 9 - position_at(crate, 70)[2] == approx(9.81 * (0.9 * 15 / 24) ** 2 / 2, rel=0.03)
    assert not api.is_stale(bpy.data.objects[name])
    api.clear_bake()
    assert not scene.animation_data.drivers and scene.rigidbody_world.time_scale == approx(0.9)


def test_a_driver_sets_the_scale_and_one_that_stops_time_is_refused(scene):
    car = swerving_car()
    scene.frame_end = 21
    api.bake()
    half_way = position_at(car.body, 11)
    drive_scale(scene, "0.5 if frame < 30 else -1")
    api.bake()
    assert position_at(car.body, 21) == approx(half_way, abs=1e-5)
    keys, scene.frame_end = keys_of(car.body), 40
    with pytest.raises(SceneError, match='Time Scale of "Scene" is at or below 0 at frame 30'):
        api.bake()
    assert keys_of(car.body) == keys and scene.frame_current == 21


def test_a_typed_scale_stays_within_its_limits(scene):
    for given, kept in ((0, 0.02), (-3, 0.02), (9, 4)):
        scene.wheelcaster.time_scale = given
        assert scene.wheelcaster.time_scale == approx(kept)


def test_a_bake_past_the_limit_on_keys_is_refused_and_the_old_one_stays(scene):
    car = swerving_car()
    scene.frame_end = 5
    api.bake()
    keys, settings = keys_of(car.body), scene.wheelcaster
    settings.time_scale, settings.keys_per_frame, scene.frame_end = 0.02, 10, 300_000
    with pytest.raises(SceneError, match=f"can hold {job.MOST_POSES:,} poses"):
        api.bake()
    assert keys_of(car.body) == keys


def test_a_live_drive_is_kept_in_frames_of_the_action_and_baked_slower(scene):
    add_floor()
    car = add_vehicle()
    scene.frame_end, scene.wheelcaster.time_scale = 5, 0.25
    session = Session(scene, bpy.context.view_layer, car.start)
    session.keys.press("forward")
    session.advance(0.5 + 1e-9)
    driven = session.actor.pose().position
    session.keep()
    assert scene.frame_end == 49 and session.take.frame_range[1] == approx(13)
    assert position_at(car.body, 49) == approx(driven, abs=1e-4)


@pytest.mark.slow
def test_a_target_and_a_new_mark_count_in_the_action(scene):
    add_floor()
    car, other, cube = add_vehicle(), add_vehicle(location=(9, 0, 0)), scenes.link("Target")
    scenes.key(cube, "location", 1, {1: 0, 25: -8})
    api.follow(car.start, cube)
    api.add_path(other.start, [(9, 0, 0), (9, -50, 0)])
    other.start.wheelcaster.start_speed, scene.frame_end = 8, 21
    api.bake()
    plain = position_at(car.body, 21)
    scene.wheelcaster.time_scale, scene.frame_end = 4, 6
    api.bake()
    assert position_at(car.body, 6) == approx(plain, abs=1e-3)
    add_mark(scene, bpy.context.view_layer, scene.collection, other.start)
    assert other.start.wheelcaster.follow.marks[0].frame == 21


def test_a_path_on_keyed_scenery_stays_under_its_car(scene):
    ferry = add_box((0, 0, -0.5), (12, 60, 1))
    scenes.key(ferry, "location", 0, {1: 0, 41: 1})
    scene.frame_set(1)
    car = add_vehicle()
    path = api.add_path(car.start, [(0, 0, 0), (0, -25, 0)])
    path.parent, path.matrix_parent_inverse = ferry, ferry.matrix_world.inverted()
    car.start.wheelcaster.follow.guided, scene.frame_end, scene.wheelcaster.time_scale = True, 41, 0.2
    api.bake()
    for frame in (11, 26, 40):
        assert position_at(car.body, frame)[0] == approx(position_at(ferry, frame)[0], abs=0.02)


@pytest.mark.slow
def test_traffic_and_its_signals_are_slowed_alike(scene):
    add_floor()
    roads = [api.add_lane([-60 * way, 60 * way]) for way in np.eye(3)[:2]]
    api.make_roads(roads)
    signals = api.add_signals((0, 0, 0))
    signals.wheelcaster.signals.green = 1
    cars = api.add_traffic(roads, 2, 10)
    bodies = [Rig.of(car).body for car in cars]

    def seen(frames):
        scene.frame_end = frames[-1]
        api.bake()
        for frame in frames:
            places = np.ravel([position_at(body, frame) for body in bodies])
            yield [*places, *(head["wheelcaster_green"] for head in signals.children)]

    plain = np.array(list(seen(range(1, 50, 6))))
    scene.wheelcaster.time_scale = 0.5
    assert np.array(list(seen(range(1, 98, 12)))) == approx(plain, abs=0.01)
    assert np.ptp(plain[:, 6:], axis=0).any()
