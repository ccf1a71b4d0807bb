from math import pi, radians

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from support.scenes import curve_through
from support.shots import front_axle
from wheelcaster.scene import SceneError
from wheelcaster.scene.baking import bake
from wheelcaster.scene.paths.path_settings import read_lines
from wheelcaster.scene.scenery import world_from_scene
from wheelcaster.scene.scenery.watch import Reading
from wheelcaster.scene.simulate.preview import Preview, previewed
from wheelcaster.ui.overlay.sketch import Sketch
from wheelcaster.ui.overlay.trajectory import sketch_trajectory


def lines_of(path):
    return read_lines(path, bpy.context.evaluated_depsgraph_get(), 1.0)


def notes_of(scene, rig):
    return [note.text for note in bake(scene, bpy.context.view_layer, [rig.start]).notes]


@pytest.fixture
def car(scene):
    add_floor()
    return add_vehicle()


@pytest.mark.parametrize("add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_moved_scaled_or_mirrored_circle_is_followed(scene, car, add, mirror):
    getattr(bpy.ops.curve, add)(location=(25, -1.38, 3), rotation=(0, 0, 1))
    path = bpy.context.object
    path.scale, path.data.resolution_u = (25 * mirror, 25, 1), 3
    car.start.wheelcaster.path, scene.frame_end = path, 200
    (drawn,) = lines_of(path)
    assert drawn.closed
    radius = np.hypot(*(drawn.points[:, :2] - (25, -1.38)).T).mean()
    assert not notes_of(scene, car)
    track = np.array([front_axle(car, frame) for frame in range(100, 201)])
    assert np.hypot(*(track[:, :2] - (25, -1.38)).T) == approx(radius, abs=0.15)
    assert np.linalg.norm(np.diff(track, axis=0), axis=1) * 24 == approx(10, rel=0.03)


@pytest.mark.parametrize("order", [1, -1], ids=["as drawn", "reversed"])
@pytest.mark.parametrize("kind", ["BEZIER", "POLY", "NURBS"])
def test_it_stops_at_the_far_end(scene, car, kind, order):
    car.start.wheelcaster.path = curve_through(
        [(0, 0, 0), (0, -12, 0), (3, -26, 0), (9, -40, 0)][::order], kind
    )
    bpy.ops.wheelcaster.bake()
    assert front_axle(car, 250)[:2] == approx((9, -40), abs=0.05)


def test_the_centre_line_is_read_whatever_surface_the_curve_has(scene):
    path = curve_through([(0, 0, 0), (4, -5, 0), (0, -10, 0)])
    (plain,) = lines_of(path)
    path.data.bevel_depth, path.data.extrude, path.data.offset = 0.3, 0.2, 0.5
    path.modifiers.new("Thick", "SOLIDIFY")
    counts = len(bpy.data.curves), len(bpy.data.objects)
    assert lines_of(path)[0].points == approx(plain.points)
    assert (len(bpy.data.curves), len(bpy.data.objects)) == counts
    path.hide_viewport, path.location = True, (1, 2, 3)
    assert lines_of(path)[0].points == approx(plain.points + np.array((1, 2, 3)))


def test_hooks_bend_the_path(scene):
    path = curve_through([(0, 0, 0), (0, -10, 0)], "POLY")
    bpy.ops.object.empty_add(location=(5, 0, 0))
    hook = path.modifiers.new("Hook", "HOOK")
    hook.object = bpy.context.object
    hook.vertex_indices_set([1])
    hook.matrix_inverse.identity()
    assert lines_of(path)[0].points[-1] == approx((5, -10, 0))


def test_of_several_splines_the_nearest_is_taken(scene, car):
    path = curve_through([(50, 0, 0), (50, -90, 0)], "POLY")
    near = path.data.splines.new("POLY")
    near.points.add(1)
    near.points[1].co = (0, -30, 0, 1)
    car.start.wheelcaster.path = path
    bpy.ops.wheelcaster.bake()
    assert front_axle(car, 250)[:2] == approx((0, -30), abs=0.05)


def test_unit_scale_changes_nothing(scene):
    scene.unit_settings.scale_length = 0.01
    add_floor(100_000)
    rig = add_vehicle()
    rig.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -1500, 0), (600, -3000, 0)])
    assert not notes_of(scene, rig)
    assert front_axle(rig, 250)[:2] == approx((600, -3000), abs=5)


def test_a_shot_opens_at_speed_and_settled(scene, car):
    settings, scene.frame_end = car.start.wheelcaster, 48
    settings.path, settings.start_speed, settings.target_speed = (
        curve_through([(0, 9, 0), (0, -200, 0)]),
        20,
        20,
    )
    bpy.ops.wheelcaster.bake()
    track = np.array([position_at(car.body, frame) for frame in range(1, 49)])
    assert -np.diff(track[:, 1]) * 24 == approx(20, rel=0.01)
    assert np.ptp(track[:, 2]) < 0.003


def test_a_speed_keyed_up_from_zero_in_reverse_backs_along_a_path_behind(scene, car):
    car.start.wheelcaster.path = curve_through([(0, 0, 0), (0, 10, 0), (3, 25, 0)])
    key(car.start, "target_speed", {1: 0, 24: -4})
    bpy.ops.wheelcaster.bake()
    assert front_axle(car, 250)[:2] == approx((3, 25), abs=0.1)
    assert (matrix_at(car.body, 250).to_3x3() @ Vector((0, -1, 0))).y < -0.9


@pytest.mark.parametrize("by_object", [False, True])
def test_it_reaches_a_point_at_a_frame(scene, car, by_object):
    follow, scene.frame_end = car.start.wheelcaster.follow, 150
    car.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -100, 0)], "POLY")
    follow.arrive, follow.arrive_frame, follow.arrive_at = True, 130, 10 if by_object else 40
    if by_object:
        bpy.ops.object.empty_add(location=(6, -40, 0))
        follow.arrive_object = bpy.context.object
    assert not notes_of(scene, car)
    assert front_axle(car, 130)[:2] == approx((0, -40), abs=0.1)


def test_a_character_follows_and_faces_along_its_path(scene):
    add_floor()
    rig = add_character()
    rig.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -4, 0), (4, -4, 0)], "POLY")
    assert not notes_of(scene, rig)
    assert position_at(rig.body, 250) == approx((4, -4, 0), abs=0.01)
    assert matrix_at(rig.body, 250).to_euler().z == approx(pi / 2, abs=0.01)


@pytest.mark.slow
def test_the_bake_says_where_and_why_it_left_the_path(scene, car):
    car.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -25, 0), (25, -25, 0)], "POLY", name="Corner")
    (note,) = (note for note in notes_of(scene, car) if "tightly" in note)
    frame = int(note.split("frame ")[1].split(",")[0])
    assert note.startswith('On "Corner"')
    assert np.linalg.norm(front_axle(car, frame)[:2] - (0, -25)) < 8


def test_bad_paths_are_refused_by_name_and_nothing_is_keyed(scene, car):
    settings = car.start.wheelcaster
    settings.path = curve_through([(1, 1, 0), (1, 1, 5)], "POLY", name="Pole")
    with pytest.raises(SceneError, match='"Pole" has no length'):
        notes_of(scene, car)
    settings.path.data.splines.clear()
    with pytest.raises(SceneError, match='"Pole" has no length'):
        notes_of(scene, car)
    settings.path = scene.objects["Plane"]
    with pytest.raises(SceneError, match='"Plane" is not a curve'):
        notes_of(scene, car)
    settings.path, settings.follow.arrive, settings.follow.arrive_frame = (
        curve_through([(0, 0, 0), (0, -9, 0)]),
        True,
        1,
    )
    with pytest.raises(SceneError, match="later frame"):
        notes_of(scene, car)
    assert keys_of(car.body) == [{}]


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_add_path_lays_a_curve_on_the_ground_ahead(scene, add):
    add_floor().rotation_euler.y = radians(-5)
    rig = add(location=(0, 0, 1), rotation=(0, 0, pi / 2))
    bpy.ops.wheelcaster.add_path()
    path = bpy.context.object
    assert rig.start.wheelcaster.path == path
    x, y, z = lines_of(path)[0].points.T
    assert (np.diff(x) > 0).all()
    assert y == approx(0, abs=1e-3)
    assert z == approx(x * np.tan(radians(5)), abs=0.1)
    scene.frame_end = 300
    assert not notes_of(scene, rig)
    assert position_at(rig.body, 300)[0] > x[-1] - 1.5


def finished(preview, scene):
    preview.request(bpy.context, previewed(scene, bpy.context.object), Reading(world_from_scene()))
    slices = 0
    while not preview.is_done:
        preview.work(scene, bpy.context.view_layer, 0)
        slices += 1
    return slices


@pytest.fixture
def preview():
    preview = Preview(lambda: None, lambda _: ["Sedan"])
    preview.listener.start()
    yield preview
    preview.listener.stop()
    preview.forget()


@pytest.mark.slow
def test_the_preview_is_the_bake_worked_out_in_slices(scene, car, preview):
    car.start.wheelcaster.path = bpy.context.view_layer.objects.active = curve_through(
        [(0, 0, 0), (20, -60, 0)]
    )
    scene.frame_end = 97
    scene.frame_set(30)
    assert finished(preview, scene) > 100
    assert (scene.frame_current, keys_of(car.body)) == (30, [{}])
    (trajectory,) = preview.trajectories
    bpy.ops.wheelcaster.bake()
    assert trajectory.samples[-1].point[:2] == approx(front_axle(car, 97)[:2], abs=0.02)


@pytest.mark.slow
def test_the_preview_goes_stale_with_the_curve_and_not_by_itself(scene, car, preview):
    path = car.start.wheelcaster.path = curve_through([(0, 0, 0), (0, -20, 0)], "POLY")
    bpy.context.view_layer.objects.active, scene.frame_end = car.start, 150
    finished(preview, scene)
    bpy.context.view_layer.update()
    assert preview.is_done
    path.data.splines[0].points[1].co.y = -12
    bpy.context.view_layer.update()
    assert not preview.is_done
    finished(preview, scene)
    assert preview.trajectories[0].samples[-1].point[1] == approx(-12, abs=0.05)


def test_the_preview_marks_flights_slides_and_reasons(scene, preview):
    add_floor()
    add_floor(20, location=(0, 0, 1))
    settings = add_vehicle(location=(0, 0, 2)).start.wheelcaster
    settings.path = curve_through([(0, 0, 0), (0, -45, 0), (30, -45, 0)], "POLY")
    settings.start_speed = settings.target_speed = 20
    settings.follow.slow_for_bends, scene.frame_end = False, 100
    finished(preview, scene)
    sketch_trajectory(sketch := Sketch(), preview.trajectories[0])
    flown = np.array(next(points for (color, _), points in sketch.points.items() if color == "miss"))
    # It falls 1 m from the platform's edge.
    assert (flown[:, 1] < -10).all()
    assert flown[:, 1].min() == approx(-10 - 20 * (2 / 9.81) ** 0.5, abs=3)
    assert any(color == "warning" for color, _ in sketch.points)
    assert any("m off" in label.text for label in sketch.labels)
