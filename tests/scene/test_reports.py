"""A bake names the rig, what it met, the frame and the cause, and says nothing when all is well."""

import re
from math import atan, pi

import bpy
import pytest
from pytest import approx

from support.geometry import box
from support.models import add_object
from support.rigs import add_character, add_floor, add_vehicle, key, position_at
from support.scenes import curve_through
from support.shots import put_mark
from wheelcaster.physics import Character, CharacterSpec, World
from wheelcaster.scene.blender import units
from wheelcaster.scene.paths.obstacles import describe

PACE, RADIUS = 2.0, 0.3  # m/s and m, of the character


@pytest.fixture
def warnings(scene, capfd):
    """Bakes that many frames, and gives the warnings that the user sees."""

    def bake(frames):
        scene.frame_end = frames
        capfd.readouterr()
        assert bpy.ops.wheelcaster.bake() == {"FINISHED"}
        return re.findall(r"Warning: (.*)", capfd.readouterr().out)

    return bake


def follow(rig, points, speed=PACE):
    rig.start.wheelcaster.path, rig.start.wheelcaster.target_speed = curve_through(points, "POLY"), speed
    return rig


def frame_in(note):
    return int(re.search(r"frame,? (\d+)", note)[1])


def frame_after(metres, speed=PACE):
    return 1 + 24 * metres / speed


@pytest.mark.parametrize("beam", [3.29, 3.25, pytest.param(3.2, marks=pytest.mark.slow), 3.35])
def test_a_truck_on_a_path_under_a_beam(warnings, beam):
    """The truck is 3.3 m tall."""
    add_floor()
    truck = follow(add_vehicle("truck"), [(0, 5, 0), (0, -80, 0)], speed=8)
    truck.start.wheelcaster.start_speed = 8
    add_object("Beam", box((-4, -6, beam), (4, -5, beam + 1)))
    notes = warnings(72 if beam == 3.2 else 24)
    assert bool(notes) == (beam < 3.3)
    assert all('"Truck"' in note and '"Beam"' in note and "Power" not in note for note in notes)
    if notes:
        roof = [v.co for v in bpy.data.objects["Truck Shell"].data.vertices if v.co.z > beam]
        assert frame_in(notes[0]) == approx(frame_after(5 + min(v.y for v in roof), 8), abs=2)


def test_information_is_not_reported_as_a_warning(scene, capfd):
    scene.frame_end = 2
    add_floor()
    add_character()
    add_vehicle(location=(9, 0, 0)).start.wheelcaster.lock_bake = True
    bpy.ops.wheelcaster.bake()
    said = capfd.readouterr().out
    assert 'Info: "Sedan" has Lock Bake on' in said and "Warning" not in said


@pytest.mark.slow
def test_a_car_that_a_wall_stops_is_not_also_said_to_be_held_back(warnings):
    add_floor()
    add_object("Wall", box((-1.5, -13.5, -0.5), (1.5, -10.5, 2.5)))
    follow(add_vehicle("van"), [(0, 0, 0), (0, -30, 0)], speed=10)
    (note,) = [note for note in warnings(100) if "Clear its way" in note]
    assert '"Van" is blocked by "Wall"' in note


@pytest.mark.parametrize(("feet", "line", "floor"), [(0, 3, "Upper"), (3, 0, "Plane")])
def test_a_path_on_another_storey(warnings, feet, line, floor):
    add_floor()
    follow(add_character(), [(0, 0, line), (0, -1, line)]).start.location.z = feet
    add_object("Upper", box((-4, -9, 2.8), (4, 3, 3)))
    (note,) = warnings(24)
    assert f'"Character" is on another floor than its path, which lies on "{floor}"' in note


@pytest.mark.parametrize("far_side", [True, False], ids=["over a void", "off the site"])
def test_a_path_that_leaves_the_ground(warnings, far_side):
    add_object("Roof", box((-4, -2, -1), (4, 3, 0)))
    if far_side:
        add_object("Far Roof", box((-4, -9, -1), (4, -6, 0)))
    follow(add_character(), [(0, 0, 0), (0, -8, 0)])
    (note,) = warnings(60)
    assert '"Character" falls off "Roof"' in note
    assert frame_after(2) <= frame_in(note) <= frame_after(2 + RADIUS) + 1


def test_a_path_that_is_longer_than_the_frame_range(warnings):
    add_floor()
    follow(add_character(), [(0, 0, 0), (0, -30, 0)])
    (note,) = warnings(25)
    assert '"Character" is 28 m short of the end of "Path"' in note and frame_in(note) == 25


def test_a_path_that_is_too_far_away_to_reach(warnings):
    add_floor()
    follow(add_character(), [(500, 0, 0), (500, -9, 0)])
    (note,) = warnings(25)
    assert '"Character" does not get onto "Path"' in note and "498 m" in note and frame_in(note) == 25


def door():
    add_object("Door", box((-1, -3.05, 0), (1, -3, 2)))


def lintel():
    add_object("Lintel", box((-1, -3.05, 1.2), (1, -3, 2)))


def parked_van():
    van = add_vehicle("van", location=(0, -9, 0), rotation=(0, 0, pi / 2))
    van.start.location.y = -3 - bpy.data.objects["Van Shell"].dimensions.x / 2


@pytest.mark.parametrize("frames", [44, 72])
@pytest.mark.parametrize(
    ("obstacle", "name"),
    [(door, "Door"), (lintel, "Lintel"), pytest.param(parked_van, "Van", marks=pytest.mark.slow)],
)
def test_what_blocks_a_character_is_named_with_the_frame_of_meeting_it(warnings, obstacle, name, frames):
    add_floor()
    obstacle()
    follow(add_character(), [(0, 0, 0), (0, -8, 0)])
    (note,) = warnings(frames)
    assert f'"Character" is blocked by "{name}"' in note
    assert frame_in(note) == approx(frame_after(3 - RADIUS), abs=2)


def test_a_person_who_fills_a_passage_is_named(warnings):
    add_floor()
    add_object("Left", box((-1, -9, 0), (-0.35, 1, 2)))
    add_object("Right", box((0.35, -9, 0), (1, 1, 2)))
    add_object("End", box((-1, -3, 0), (1, -2.3, 2)))
    guard = add_character()
    guard.start.name, guard.start.location = "Guard", (0, -2, 0)
    follow(add_character(), [(0, 0, 0), (0, -8, 0)])
    assert any('"Character" is blocked by "Guard"' in note for note in warnings(60))


@pytest.mark.parametrize("speed", [0.6, 2])
def test_a_character_goes_round_a_person_on_its_path_in_silence(warnings, speed):
    add_floor()
    guard, walker = add_character(), add_character()
    guard.start.location = (0, -1.5, 0)
    follow(walker, [(0, 0, 0), (0, -4, 0)], speed)
    frames = round(frame_after(4.5, speed))
    assert warnings(frames) == []
    assert position_at(walker.body, frames) == approx((0, -4, 0), abs=0.01)
    assert position_at(guard.body, frames)[1] == approx(-1.5, abs=RADIUS)


@pytest.mark.slow
def test_a_car_that_blocks_a_car_is_named(warnings):
    add_floor()
    add_object("Wall", box((-4, -9, 0), (4, -6, 2)))
    parked_van()
    bpy.data.objects["Van"].location.y -= 0.5
    bpy.data.objects["Van"].wheelcaster.brake = 1
    follow(add_vehicle(), [(0, 5, 0), (0, -80, 0)], speed=1)
    assert any('"Sedan" is blocked by "Van"' in note for note in warnings(96))


@pytest.mark.parametrize(
    ("add", "speed"), [(add_character, 0.05), (add_character, 9), (add_vehicle, 0.02), (add_vehicle, -0.5)]
)
def test_nothing_blocks_a_rig_on_an_empty_plane(warnings, add, speed):
    add_floor()
    ends = [(0, 0, 0), (0, -2 * speed, 0)] if add is add_character else [(0, 50, 0), (0, -50, 0)]
    follow(add(), ends, speed)
    assert warnings(60) == []


def test_a_car_that_stops_beside_a_short_path_is_not_said_to_be_blocked(warnings):
    add_floor()
    follow(add_vehicle(), [(3, 0, 0), (3, -3, 0)], speed=5)
    (note,) = warnings(72)
    assert "does not get onto" in note


def test_a_keyed_brake_is_no_obstacle(warnings):
    add_floor()
    key(follow(add_vehicle(), [(0, 5, 0), (0, -50, 0)]).start, "brake", {1: 1})
    assert warnings(60) == []


@pytest.mark.parametrize("apart", [0, 0.1, 0.7])
def test_a_character_reaches_the_end_of_a_path_that_doubles_back_in_silence(warnings, apart):
    add_floor()
    walker = follow(add_character(), [(0, 0, 0), (0, -2, 0), (apart, 0, 0), (apart, -1, 0)])
    assert warnings(72) == []
    assert position_at(walker.body, 72) == approx((apart, -1, 0), abs=0.01)


@pytest.mark.slow
def test_what_stops_a_trailer_is_named(warnings):
    add_floor()
    car = add_vehicle("offroad")
    bpy.ops.wheelcaster.add_trailer(preset="trailer")
    bpy.context.view_layer.update()
    parts = [each for each in bpy.context.object.children_recursive if each.type == "MESH"]
    tail = max((each.matrix_world @ v.co).y for each in parts for v in each.data.vertices)
    add_object("Dock", box((-4, tail + 0.2, 0), (4, tail + 2, 2)))
    follow(car, [(0, 40, 0), (0, -20, 0)], speed=-1)
    (note,) = warnings(84)
    assert 'blocked by "Dock"' in note


def test_a_walker_is_not_told_to_turn_on_guided(warnings):
    add_floor()
    walker = follow(add_character(), [(0, 0, 0), (0, -8, 0)])
    put_mark(walker, (0, -1, 0), speed=1)
    walker.start.wheelcaster.move = (0, -3)
    notes = warnings(36)
    assert any('of "Mark"' in note for note in notes) and not any("Guided" in note for note in notes)


def test_figures_are_written_as_a_person_would():
    lengths = [units.metres_text(each) for each in (0.015, 0.0996, 0.35, 4.628, 28.0, 1090.4, 12_300)]
    assert lengths == ["15 mm", "0.1 m", "0.35 m", "4.63 m", "28 m", "1,090 m", "12.3 km"]
    assert [units.slope_text(each) for each in (atan(1 / 12), pi / 4)] == ["1:12 (4.8°)", "45°"]


def test_a_ramp_just_past_a_gentle_limit_is_called_a_slope():
    world, spec = World(), CharacterSpec(slope_limit=atan(1 / 12), step_height=0.015)
    world.add_mesh(*box((-9, -9, -1), (9, 9, 0)))
    world.add_mesh([(0, -2, 0), (8, -2, 0.8), (8, 2, 0.8), (0, 2, 0)], [(0, 1, 2), (0, 2, 3)], "Ramp")
    walker = Character(world, spec, (-1, 0, 0))
    for _ in range(240):
        walker.step(1 / 120, (1, 0))
    words = describe(walker.obstacle((1, 0)), spec)
    assert words == 'a slope of 1:10 (5.7°) on "Ramp", and Slope Limit is 1:12 (4.8°)'


def test_two_walkers_in_a_door_do_not_blame_the_wall(warnings):
    add_floor()
    add_object("Wall", box((-4, -2.1, 0), (-0.45, -1.9, 2)))
    add_object("Wall", box((0.45, -2.1, 0), (4, -1.9, 2)))
    follow(add_character(), [(0, 0, 0), (0, -4, 0)])
    follow(add_character(location=(0, -4, 0)), [(0, -4, 0), (0, 0, 0)])
    assert [note for note in warnings(96) if "Wall" in note] == []
