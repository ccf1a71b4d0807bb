"""Rigs that follow an animated object, and the smoothing of paths."""

from math import pi, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support import scenes
from support.rigs import add_character, add_floor, add_vehicle, keys_of, matrix_at, position_at
from support.shots import front_axle
from wheelcaster import scene as api
from wheelcaster.scene import SceneError


def keyed_cube(places, unit=1.0):
    """A blocking cube that stands on the ground, with Blender's own eased keys at {frame: (x, y)}."""
    bpy.ops.mesh.primitive_cube_add(size=2 / unit)
    cube = bpy.context.object
    for frame, (x, y) in places.items():
        cube.location = (x / unit, y / unit, 1 / unit)
        cube.keyframe_insert("location", frame=frame)
    return cube


@pytest.fixture(autouse=True)
def floor(scene):
    scene.frame_end = 24
    return add_floor()


@pytest.mark.parametrize("unit", [1.0, 0.01])
@pytest.mark.slow
def test_a_car_goes_where_a_cube_does_on_the_road(scene, floor, unit):
    scene.frame_end, scene.unit_settings.scale_length, floor.rotation_euler.x = 150, unit, -0.02
    floor.scale *= 1 / unit
    cube = keyed_cube({1: (5, 0), 70: (5, -7), 85: (5, -7), 140: (5, -4)}, unit)
    rig = add_vehicle()
    api.follow(rig.start, cube)
    cube.hide_viewport = unit != 1
    result = api.bake()
    assert not result.warnings and not result.impacts
    cube.hide_viewport = False
    for frame in range(1, 151, 7):
        axle = front_axle(rig, frame) * unit
        assert axle[:2] == approx(position_at(cube, frame)[:2] * unit, abs=0.05)
        assert axle[2] == approx(-0.02 * axle[1] + api.spec_of(rig.start).wheels[0].radius, abs=0.01)
        assert matrix_at(rig.body, frame).to_euler().z == approx(0, abs=0.01)


def test_a_new_key_on_the_target_makes_the_bake_stale_and_moves_the_car():
    cube, rig = keyed_cube({1: (0, 0), 30: (0, -1)}), add_vehicle()
    rig.start.wheelcaster.follow.target = cube
    api.bake()
    assert not api.is_stale(rig.start)
    cube.location = (0, -1.5, 1)
    cube.keyframe_insert("location", frame=30)
    assert api.is_stale(rig.start)
    api.bake()
    assert front_axle(rig, 24)[1] == approx(position_at(cube, 24)[1], abs=0.05)


def test_it_points_as_a_parented_target_does_if_asked():
    holder, rig = scenes.link("Holder"), add_vehicle()
    scenes.key(holder, "location", 0, {-10: 0, 40: 20})
    target = scenes.link("Tracked")
    target.parent, target.rotation_euler.z = holder, radians(120)
    api.follow(rig.start, target, use_heading=True)
    api.bake()
    assert matrix_at(rig.body, 20).to_euler().z == approx(radians(120), abs=0.01)


def test_a_character_starts_at_its_target_and_faces_its_way():
    target, rig = scenes.link("Tracked", location=(0, 4, 1)), add_character()
    scenes.key(target, "location", 0, {1: 3, 49: 6})
    api.follow(rig.start, target)
    assert not api.bake().warnings
    for frame in (1, 24):
        assert position_at(rig.body, frame)[:] == approx((position_at(target, frame)[0], 4, 0), abs=0.1)
        assert matrix_at(rig.body, frame).to_euler().z == approx(pi / 2, abs=0.01)


def still(rig):
    return scenes.link("Bad")


def riding(rig):
    target = scenes.link("Bad")
    target.parent = rig.body
    return target


def teleporting(rig):
    target = scenes.link("Bad")
    scenes.key(target, "location", 1, {1: 0, 11: -2, 12: -30, 30: -33})
    return target


def spinning(rig):
    target = scenes.link("Bad")
    scenes.key(target, "rotation_euler", 2, {1: 0, 30: 1})
    return target


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (still, "is not animated"),
        (lambda rig: rig.body, "is part of that rig"),
        (riding, "is part of that rig"),
        (teleporting, r"jumps 28.0 m at frame 12"),
        (spinning, "does not move"),
    ],
)
def test_a_bad_target_is_refused_by_name_and_the_bake_stays(make, cause):
    rig = add_vehicle()
    rig.start.wheelcaster.throttle = 1
    api.bake()
    keys, target = keys_of(rig.body), make(rig)
    rig.start.wheelcaster.follow.target = target
    with pytest.raises(SceneError, match=f'"{target.name}", the target of "{rig.start.name}", {cause}'):
        api.bake()
    assert keys_of(rig.body) == keys


def test_a_target_takes_the_place_of_a_path_until_it_is_deleted():
    cube, rig = keyed_cube({1: (9, 0), 30: (9, -1)}), add_vehicle()
    api.add_path(rig.start, [(0, 0, 0), (0, -30, 0)])
    api.follow(rig.start, cube)
    assert ["ignores its path" in note.text for note in api.bake().warnings] == [True]
    assert front_axle(rig, 24)[0] == approx(9, abs=0.01)
    cube.users_collection[0].objects.unlink(cube)
    assert ["has lost its target" in note.text for note in api.bake().warnings] == [True]
    assert front_axle(rig, 24)[0] == approx(0, abs=0.01)


def test_a_note_says_where_a_bend_is_too_tight_to_smooth(scene):
    scene.frame_end, rig = 48, add_vehicle("truck")
    turn = [(3 - 3 * np.cos(angle), -6 - 3 * np.sin(angle), 0) for angle in np.linspace(0, pi, 7)]
    api.add_path(rig.start, [(0, 0, 0), *turn, (6, 10, 0)])
    rig.start.wheelcaster.follow.guided, rig.start.wheelcaster.start_speed = True, 8
    (note,) = (note for note in api.bake().warnings if "more steering" in note.text)
    assert 8 < note.frame < 35


def test_a_warning_names_the_target_once():
    cube = keyed_cube({1: (0, 0), 24: (0, -8)})
    api.follow(add_vehicle().start, cube)
    (note,) = (each for each in api.bake().warnings if " g" in each.text)
    assert note.text.count(f'"{cube.name}"') == 1


def test_a_bend_that_is_beyond_the_grip_is_one_warning_across_its_marks(scene):
    scene.frame_end, start = 30, add_vehicle().start
    start.wheelcaster.follow.guided = True
    start.wheelcaster.start_speed = start.wheelcaster.target_speed = 20
    arc = [(15 - 15 * np.cos(angle), -15 * np.sin(angle), 0) for angle in np.linspace(0, 6, 25)]
    api.add_path(start, arc)
    for point in arc[2:7:2]:
        api.add_mark(start, point, speed=20)
    assert sum("tyres could give" in note.text for note in api.bake().warnings) == 1
