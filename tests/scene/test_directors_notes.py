"""Changes that a director asks for, each made with one edit."""

from math import inf

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, keys_of, matrix_at, position_at
from support.scenes import curve_through, link
from support.shots import along, car_on_bend, front_axle, put_mark
from wheelcaster import scene as api
from wheelcaster.scene import SceneError
from wheelcaster.scene.scenery.watch import Watch
from wheelcaster.scene.status import status_of
from wheelcaster.ui.overlay.trajectory import preview


def poses(rig, frames):
    return np.array([[matrix_at(part, frame) for part in rig.moving] for frame in frames])


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def on_marks(guided):
    car = car_on_bend(guided, frames=36)
    put_mark(car, along(13), frame=25)
    return car


def in_a_bend():
    car, angles = car_on_bend(frames=36), np.linspace(-1.2, 1.5, 200)
    points = 40 * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles])
    car.start.wheelcaster.path = curve_through(points, "POLY")
    return car


def on_pedals(speed):
    add_floor()
    car, bpy.context.scene.frame_end = add_vehicle(), 36
    car.start.wheelcaster.start_speed = speed
    key(car.start.wheelcaster, "throttle", {3: 0, 9: 1})
    key(car.start.wheelcaster, "steer", {8: 0, 20: 0.3})
    return car


def after_a_target():
    add_floor()
    car, cube, bpy.context.scene.frame_end = add_vehicle(), link("Cube", None, (0, 0, 0)), 36
    key(cube, "location", {3: (0, 0, 0), 70: (0, -7, 0)})
    api.follow(car.start, cube)
    return car


def on_foot():
    add_floor()
    walker, bpy.context.scene.frame_end = add_character(), 36
    walker.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -12, 0)])
    put_mark(walker, (0, -1.5, 0), frame=22)
    return walker


@pytest.mark.parametrize(
    ("make", "fps", "offset"),
    [
        (lambda: on_marks(True), 25, 7),
        (lambda: on_marks(False), 24, 10),
        (lambda: on_marks(True), 24, -6),
        (lambda: on_pedals(0), 24, 10),
        (lambda: on_pedals(9), 24, 10),
        (after_a_target, 24, 10),
        (on_foot, 24, 10),
    ],
    ids=["guided", "driven", "earlier", "from rest", "at speed", "target", "walker"],
)
@pytest.mark.slow
def test_a_time_offset_gives_each_pose_so_many_frames_later(scene, make, fps, offset):
    scene.render.fps = fps
    rig, frames = make(), np.arange(8, 27, 6)
    api.bake()
    before, opening = poses(rig, frames.tolist()), position_at(rig.body, 1)
    rig.start.wheelcaster.time_offset = offset
    assert not [note.text for note in api.bake().warnings if "short of the end" not in note.text]
    assert poses(rig, (frames + offset).tolist())[..., 3] == approx(before[..., 3], abs=1e-3)
    for frame in range(1, offset + 2):
        back = rig.start.wheelcaster.start_speed * (offset + 1 - frame) / fps
        assert position_at(rig.body, frame)[:2] == approx((opening[0], opening[1] + back), abs=2e-3)


def test_a_rig_that_opens_in_a_bend_comes_along_its_path(scene):
    car = in_a_bend()
    scene.frame_end = 14
    api.bake()
    before = front_axle(car, 4)
    car.start.wheelcaster.time_offset = 10
    api.bake()
    assert front_axle(car, 14) == approx(before, abs=0.01)
    assert front_axle(car, 1)[:2] == approx((40 - 40 * np.cos(5 / 40), 40 * np.sin(5 / 40)), abs=0.02)


def test_a_rig_that_comes_over_a_hill_passes_its_start_without_a_jolt(scene):
    car, hill = car_on_bend(speed=15, frames=14), bpy.data.meshes.new("Hill")
    edge = [(x, y, 0.7 - y * y / 800) for y in np.linspace(-20, 20, 161) for x in (-9, 9)]
    hill.from_pydata(edge, [], [(at, at + 1, at + 3, at + 2) for at in range(0, 320, 2)])
    link("Hill", hill)
    settings, car.start.location.z = car.start.wheelcaster, 0.7
    settings.path = curve_through([(0, 0, 0.7), (0, -200, 0)], "POLY")
    settings.time_offset, settings.performance.life = 10, 0
    api.bake()
    places = np.array([position_at(car.body, frame) for frame in range(8, 15)])
    assert np.abs(np.diff(places, 3, axis=0)).max() * scene.render.fps**2 < 0.4  # m/s² in a frame


def test_a_time_offset_takes_life_and_the_keys_of_the_performance_along(scene):
    car, frames = on_marks(True), np.arange(8, 27, 3)
    settings = car.start.wheelcaster
    settings.performance.life = 1
    for frame, settings.performance.roll in ((10, 1), (20, 3)):
        car.start.keyframe_insert("wheelcaster.performance.roll", frame=frame)
    api.bake()
    before, settings.time_offset = poses(car, frames.tolist()), 10
    api.bake()
    assert poses(car, (frames + 10).tolist()) == approx(before, abs=1e-3)


def test_a_rig_that_would_come_from_beyond_the_ground_is_refused(scene):
    car = car_on_bend(frames=3)
    car.start.wheelcaster.time_offset = 5000
    with pytest.raises(SceneError, match=r"Sedan.*Time Offset.*no ground"):
        api.bake()


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_dragging_a_mark_sideways_sets_its_offset(scene, unit):
    car, layer = car_on_bend(frames=2, unit=unit), bpy.context.view_layer
    layer.objects.active = obj = api.add_mark(car.start, (0, -20 / unit, 0), frame=41)
    (mark,) = car.start.wheelcaster.follow.marks
    preview.request(bpy.context, [car.start], Watch(lambda: None).current(layer))
    preview.work(scene, layer, inf)
    for place, offset in (((0, -14), 0), ((1, -14), 1), ((-0.5, -22), -0.5), ((0, -20), 0)):
        obj.location.xy = np.divide(place, unit)
        layer.update()
        assert mark.offset == approx(offset, abs=1e-3)
    preview.forget()


def test_a_mark_that_only_stands_beside_the_path_does_not_move_the_line(scene):
    car = car_on_bend(frames=25)
    api.add_mark(car.start, (3, -6, 0), frame=13)
    api.add_mark(car.start, (3, -12, 0), frame=25, offset=-0.2)
    api.bake()
    assert (*front_axle(car, 13)[:2], *front_axle(car, 25)[:2]) == approx((0, -6, -0.2, -12), abs=0.02)


def hero_and_parked():
    hero, other = car_on_bend(frames=34), add_vehicle(location=(-6, -8.62, 0))
    other.start.wheelcaster.follow.guided = True
    api.add_path(other.start, [(-6, -10, 0), (-6, -60, 0)])
    passing = api.add_mark(hero.start, (0, -9, 0))
    api.add_mark(other.start, (-6, -10, 0), frame=2, relative_to=passing)
    return hero, other


@pytest.mark.parametrize(("edit", "passes"), [("frame", 21), ("speed", 13), ("time_offset", 24)])
@pytest.mark.slow
def test_a_car_pulls_out_as_the_hero_passes_however_that_is_retimed(scene, edit, passes):
    hero, other = hero_and_parked()
    settings = hero.start.wheelcaster
    settings.collide_with_rigs = False
    api.bake()
    if edit == "frame":
        settings.follow.marks[0].use_frame, settings.follow.marks[0].frame = True, 21
    elif edit == "speed":
        settings.start_speed = settings.target_speed = 18
    else:
        settings.time_offset = other.start.wheelcaster.time_offset = 5
    assert len(status_of(bpy.context.view_layer).stale) == 2
    api.bake([other.start])
    moved = [abs(front_axle(other, passes + each)[1] - front_axle(other, 1)[1]) for each in (2, 6)]
    assert moved[0] < 0.002 < 0.006 < moved[1]


@pytest.mark.parametrize("words", ["wait for each other", "no mark of a rig", "has Land on, but no jump"])
def test_marks_that_cannot_be_met_are_refused_by_name_and_the_last_bake_stays(scene, words):
    hero, other = hero_and_parked()
    scene.frame_end, (mark,) = 3, hero.start.wheelcaster.follow.marks
    mark.object.name, mark.use_frame, mark.frame = "Pass", True, 19
    api.bake()
    keys = keys_of(hero.body)
    if "Land" in words:
        mark.land = True
    else:
        waits = other.start.wheelcaster.follow.marks[0].object
        mark.relative_to = waits if "wait" in words else link("Cone", None, (9, 9, 0))
    with pytest.raises(SceneError, match=f'"Pass".*{words}'):
        api.bake([hero.start])
    assert keys_of(hero.body) == keys != [{}]


def test_a_mark_that_had_a_frame_is_met_just_as_the_one_that_it_is_made_relative_to(scene):
    hero, other = car_on_bend(frames=34), add_vehicle(location=(-6, 0, 0))
    first, second = (api.add_mark(hero.start, (0, y, 0)) for y in (-6, -9))
    api.add_path(other.start, [(-6, 0, 0), (-6, -60, 0)])
    api.add_mark(other.start, (-6, -3, 0), frame=30)
    mark = other.start.wheelcaster.follow.marks[0]
    mark.relative_to = first
    assert (mark.use_frame, mark.frame) == (True, 0)
    mark.frame, mark.relative_to = 5, second
    assert mark.frame == 5
    mark.relative_to = None
    assert not mark.use_frame
