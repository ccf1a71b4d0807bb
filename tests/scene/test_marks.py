"""Marks as a user sets them up: with objects, frames and the buttons."""

from math import atan2, degrees, radians

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.models import select
from support.rigs import add_character, add_floor, add_vehicle, keys_of, matrix_at, position_at
from support.scenes import curve_through
from support.shots import along, car_on_bend, front_axle, put_mark
from wheelcaster.scene import SceneError
from wheelcaster.scene.baking import bake
from wheelcaster.scene.rig.rigs import Rig


def notes_of(rig):
    return [note.text for note in bake(bpy.context.scene, bpy.context.view_layer, [rig.start]).notes]


def add_mark_at(frame):
    bpy.context.scene.frame_set(frame)
    bpy.ops.wheelcaster.add_mark()
    return bpy.context.object


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_hidden_and_renamed_marks_are_met_after_reopening(scene, tmp_path, unit):
    car = car_on_bend(frames=85, unit=unit)
    put_mark(car, along(20) / unit, frame=41).object.hide_viewport = True
    put_mark(car, along(36) / unit, frame=80, hold=9).object.name = "Line"
    name = car.start.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    car = Rig.of(bpy.data.objects[name])
    notes_of(car)
    for frame, metres in ((41, 20), (80, 36), (85, 36)):
        assert front_axle(car, frame)[:2] * unit == approx(along(metres)[:2], abs=0.02)


def test_a_character_keeps_frames_speeds_and_holds(scene):
    add_floor()
    walker, scene.frame_end = add_character(), 100
    walker.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -12, 0)])
    put_mark(walker, (0.3, -2, 0), frame=37, hold=12)
    put_mark(walker, (0, -5, 0), frame=90, speed=2)
    assert not notes_of(walker)
    for frame, y in ((37, -2), (49, -2), (90, -5)):
        assert position_at(walker.body, frame)[:2] == approx((0, y), abs=0.02)
    assert (position_at(walker.body, 89) - position_at(walker.body, 91))[1] * 12 == approx(2, rel=0.03)


@pytest.mark.slow
def test_a_drift_leaves_marks_under_the_rear_tyres_of_an_offset_body(scene):
    car = car_on_bend(frames=130)
    car.start.wheelcaster.delivery.skid_marks = True
    for metres, drift in ((25, 0), (40, 35), (70, 35)):
        put_mark(car, along(metres), drift=radians(drift))
    car.body.delta_location.x = 1.5
    notes_of(car)
    travel, nose = (
        front_axle(car, 101) - front_axle(car, 99),
        matrix_at(car.body, 100).to_3x3() @ Vector((0, -1, 0)),
    )
    assert degrees(atan2(nose.y, nose.x) - atan2(travel[1], travel[0])) == approx(35, abs=1)
    skids = next(obj for obj in scene.objects if "Skid" in obj.name)
    edges = np.array([skids.matrix_world @ vertex.co for vertex in skids.data.vertices])
    middles = edges.reshape(-1, 2, 3).mean(axis=1)
    for wheel in car.wheels[2:]:
        assert np.hypot(*(middles - position_at(wheel, 100))[:, :2].T).min() < 0.05


BAD = {
    "has no object": lambda mark: setattr(mark, "object", None),
    '"Stop".* has no object': lambda mark: bpy.context.scene.collection.objects.unlink(mark.object),
    '"Stop".* is 40.0 m from the path': lambda mark: setattr(mark.object, "location", (-40, -20, 0)),
    '"Stop".* out of order: the path': lambda mark: setattr(mark.object, "location", (0, -1, 0)),
    '"Stop".* out of order: its Frame': lambda mark: setattr(mark, "frame", 10),
    '"Stop".* both a Speed and a Hold': lambda mark: setattr(mark, "use_speed", True),
}


@pytest.mark.parametrize("words", BAD)
def test_a_bad_mark_is_refused_by_name_and_the_last_bake_stays(scene, words):
    car = car_on_bend(frames=4)
    put_mark(car, along(20), frame=41)
    stop = put_mark(car, along(40), "Stop", frame=90, hold=10)
    notes_of(car)
    keys = keys_of(car.body)
    BAD[words](stop)
    with pytest.raises(SceneError, match=words):
        notes_of(car)
    assert keys_of(car.body) == keys != [{}]


@pytest.mark.parametrize(("baked", "unit"), [(False, 1.0), (True, 0.01)])
def test_add_mark_puts_one_where_the_rig_is_and_lists_it_in_turn(scene, baked, unit):
    car = car_on_bend(frames=40, unit=unit)
    if baked:
        notes_of(car)
    later, earlier = add_mark_at(37), add_mark_at(13)
    marks = car.start.wheelcaster.follow.marks
    assert [(mark.object, mark.use_frame, mark.frame) for mark in marks] == [
        (earlier, True, 13),
        (later, True, 37),
    ]
    for obj, metres in ((earlier, 6), (later, 18)):
        assert (obj.location * unit)[:] == approx((0, -metres, 0), abs=0.02)
    assert scene.frame_current == 13
    with pytest.raises(RuntimeError, match="is at the mark"):
        bpy.ops.wheelcaster.add_mark()


def test_removing_a_mark_deletes_only_an_empty_of_ours(scene):
    car = car_on_bend(frames=30)
    put_mark(car, along(20), "Cone")
    ours = add_mark_at(13)
    ours.location.y, name = -7, ours.name
    bpy.ops.wheelcaster.move_mark(direction="DOWN")
    assert [mark.object.name for mark in car.start.wheelcaster.follow.marks] == ["Cone", "Sedan Mark 2"]
    bpy.ops.wheelcaster.remove_mark()
    bpy.ops.wheelcaster.remove_mark()
    assert not car.start.wheelcaster.follow.marks
    assert (name in bpy.data.objects, "Cone" in bpy.data.objects) == (False, True)


def test_add_mark_refuses_a_lap_that_marks_would_not_count(scene):
    add_floor()
    bpy.ops.curve.primitive_bezier_circle_add(radius=1, location=(1, 0, 0))
    path, settings = bpy.context.object, add_character().start.wheelcaster
    settings.path, settings.target_speed = path, 3
    with pytest.raises(RuntimeError, match="over a lap"):
        add_mark_at(65)
    add_mark_at(30)
    assert add_mark_at(65) == settings.follow.marks[1].object


def test_the_list_and_the_selection_show_the_same_mark(scene):
    car_on_bend(frames=30)
    first, second = add_mark_at(7), add_mark_at(13)
    bpy.context.view_layer.objects.active = first
    assert bpy.context.window_manager.wheelcaster_mark == 0
    bpy.context.window_manager.wheelcaster_mark = 1
    assert bpy.context.object == second


@pytest.mark.parametrize("kind", ["a trailer", "in traffic"])
def test_add_mark_is_refused_for_a_rig_that_does_not_follow_its_path(scene, kind):
    add_floor()
    select(lane := curve_through([(0, 30, 0), (0, -30, 0)]))
    if kind == "in traffic":
        bpy.ops.wheelcaster.add_traffic(count=1)
        select(next(obj for obj in scene.objects if obj.wheelcaster.traffic.enabled))
    else:
        add_vehicle()
        bpy.ops.wheelcaster.add_trailer()
        bpy.context.object.wheelcaster.path = lane
    with pytest.raises(RuntimeError, match=f'^Error: ".*" is {kind}'):
        bpy.ops.wheelcaster.add_mark()


def test_marks_and_guided_without_a_path_get_a_warning(scene):
    scene.frame_end = 2
    add_floor()
    car = add_vehicle()
    assert notes_of(car) == []
    car.start.wheelcaster.follow.guided = True
    assert notes_of(car) == ['"Sedan" has no path, so it ignores Guided. Click Add Path.']
    put_mark(car, (0, -9, 0))
    assert notes_of(car) == ['"Sedan" has no path, so it ignores its marks. Click Add Path.']
