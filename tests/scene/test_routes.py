"""Route To and Map Reach."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support.buildings import block, build, partition, room
from support.rigs import add_character, position_at
from wheelcaster import scene as api
from wheelcaster.scene.paths.path_settings import read_lines
from wheelcaster.ui.overlay import reach

HALF = 2.0
HERE, THERE, CORNER = (-1.2, -1.2, 0), (1.2, -1.2, 0), (1.3, 1.3, 0)


def two_rooms(door=0.9, unit=1.0):
    """The door is at (0, 1). The character stands in the room on its -X side."""
    bpy.context.scene.unit_settings.scale_length = unit
    build([*room(HALF), partition("Partition", 1.0, door, span=(-HALF, HALF))], unit)
    return add_character(location=np.divide(HERE, unit))


def line_of(rig):
    unit = bpy.context.scene.unit_settings.scale_length
    return read_lines(rig.start.wheelcaster.path, bpy.context.evaluated_depsgraph_get(), unit)[0].points


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_the_character_gets_a_plain_curve_through_the_door_and_walks_it(scene, unit):
    rig = two_rooms(unit=unit)
    bpy.ops.wheelcaster.route_to(location=np.divide(THERE, unit))
    (spline,) = rig.start.wheelcaster.path.data.splines
    assert len(spline.bezier_points) <= 8
    assert {point.handle_left_type for point in spline.bezier_points} == {"ALIGNED"}
    line = line_of(rig)
    assert line[np.abs(line[:, 0]).argmin(), 1] == approx(
        1.0, abs=0.06
    )  # It keeps to the middle of the door.
    scene.frame_end = 100
    bpy.ops.wheelcaster.bake()
    assert position_at(rig.body, 100) * unit == approx(THERE, abs=0.02)


def test_places_in_turn_make_one_path_through_them_all(scene):
    rig = two_rooms()
    bpy.ops.wheelcaster.route_to(location=CORNER)
    bpy.ops.wheelcaster.route_to(location=THERE, extend=True)
    line = line_of(rig)[:, :2]
    assert (line[0], line[-1]) == (approx(HERE[:2], abs=0.01), approx(THERE[:2], abs=0.01))
    assert np.linalg.norm(line - CORNER[:2], axis=1).min() < 0.04
    assert len(bpy.data.curves) == 1


def test_a_path_that_the_user_has_edited_is_kept(scene, tmp_path):
    two_rooms()
    bpy.ops.wheelcaster.route_to(location=(-1, 1, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "route.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "route.blend"))
    bpy.ops.wheelcaster.route_to(location=(-1, 0, 0))
    (curve,) = bpy.data.curves
    curve.splines[0].bezier_points[-1].co.x = 0.125
    bpy.ops.wheelcaster.route_to(location=(-1, 0.5, 0))
    assert bpy.context.object.wheelcaster.path.data != curve
    assert curve.splines[0].bezier_points[-1].co.x == 0.125


def test_a_place_in_the_air_or_against_a_wall_means_the_floor_there(scene):
    rig = two_rooms()
    bpy.ops.wheelcaster.route_to(location=(-1.98, 0.5, 1.6))
    assert line_of(rig)[-1] == approx((-1.7, 0.5, 0), abs=0.15)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (
            THERE,
            'cannot get there: in the way is a gap of 0.5 m at "Partition", and the body is 0.6 m wide',
        ),
        ((0.1, -1.2, 0), "cannot get there"),  # The character can stand right behind it.
        ((9, 0, 0), "no floor"),
        ((5000, 0, 0), "limit"),
        (HERE, "already"),
    ],
)
def test_a_place_that_cannot_be_reached_is_refused(scene, place, message):
    rig = two_rooms(door=0.5)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.wheelcaster.route_to(location=place)
    assert rig.start.wheelcaster.path is None and not bpy.data.curves


@pytest.mark.slow
def test_a_far_place_on_a_vast_floor_is_routed_to(scene):
    build([block("Field", (-900, -900, -1), (900, 900, 0)), block("Barn", (50, -20, 0), (70, 20, 5))])
    rig = add_character()
    bpy.ops.wheelcaster.route_to(location=(120, 0, 0))
    line = line_of(rig)
    assert line[-1] == approx((120, 0, 0), abs=0.05)
    assert np.abs(line[np.abs(line[:, 0] - 60) < 10, 1]).min() > 20.3


def test_map_reach_tints_each_room_and_says_what_closes_the_other(scene):
    two_rooms(door=0.5)
    bpy.ops.wheelcaster.map_reach()
    sketch = reach.sketch_for(scene)
    floors = {wires.color: wires.vertices[wires.vertices[:, 2] < 1] for wires in sketch.wires}
    assert floors["normal"][:, 0].max() < 0.05 and floors["warning"][:, 0].min() > -0.15
    # The tint stops 0.12 m short of each wall.
    assert len(floors["warning"]) / 4 * 0.25**2 == approx((HALF - 0.08 - 0.24) * (2 * HALF - 0.24), rel=0.15)
    (label,) = sketch.labels
    assert 'gap of 0.5 m at "Partition"' in label.text and label.position[:2] == approx((0, 1), abs=0.1)
    bpy.ops.wheelcaster.hide_reach()
    assert reach.sketch_for(scene) is None


@pytest.mark.slow
def test_map_reach_refuses_a_vast_floor_and_maps_a_part_of_it(scene):
    build([block("Field", (-900, -900, -1), (900, 900, 0))])
    rig = add_character()
    with pytest.raises(RuntimeError, match=r"more than 100,000 m².*Map Within"):
        bpy.ops.wheelcaster.map_reach()
    rig.start.wheelcaster.character.map_distance = 4
    bpy.ops.wheelcaster.map_reach()
    (wires,) = reach.sketch_for(scene).wires
    assert np.hypot(*wires.vertices[:, :2].T).max() == approx(4, abs=0.5)


def test_a_character_with_no_floor_is_told_so(scene):
    add_character()
    with pytest.raises(RuntimeError, match='"Character" has no floor under it'):
        bpy.ops.wheelcaster.map_reach()


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1.0, pytest.param(0.01, marks=pytest.mark.slow)])
def test_a_route_with_jumps_is_baked_onto_a_higher_platform(scene, unit, capfd):
    scene.unit_settings.scale_length, scene.frame_end = unit, 130
    tops = [(-1.5, 0, 0), (2, 3.5, 0.5), (4.5, 6, 2.4), (15, 16.5, 2.4)]
    build([block(f"Top {x}", (x, -0.7, z - 0.3), (end, 0.7, z)) for x, end, z in tops], unit)
    rig, goal = add_character(location=(-1 / unit, 0, 0)), np.divide((5.5, 0.2, 2.4), unit)
    with pytest.raises(RuntimeError, match="cannot get there"):
        bpy.ops.wheelcaster.route_to(location=goal)
    settings = rig.start.wheelcaster.character
    settings.route_jumps, settings.air_jumps, settings.run_speed = True, 1, 3.8
    for _ in range(2):  # The second route replaces the marks of the first.
        bpy.ops.wheelcaster.route_to(location=goal)
    jumps = [mark.jump for mark in rig.start.wheelcaster.follow.marks]
    assert jumps == [True, False] * (len(jumps) // 2) and f"{len(jumps) // 2} jump" in capfd.readouterr().out
    assert api.bake().warnings == []
    assert position_at(rig.body, 130) == approx(goal, abs=0.03 / unit)
    bpy.ops.wheelcaster.map_reach()
    texts = [label.text for label in reach.sketch_for(scene).labels]
    assert sum("to spare" in text for text in texts) == 2
    assert sum(text.startswith("A gap of 9") and "too far" in text for text in texts) == 1
