"""Marks in the timeline: where they are drawn, and what a drag does to them."""

from types import SimpleNamespace

import bpy
import pytest
from pytest import approx

from support.rigs import add_vehicle
from support.shots import along, car_on_bend, put_mark
from wheelcaster.scene.edit.retiming import Retiming, mark_times
from wheelcaster.ui.overlay.timeline import MarkStrip


@pytest.fixture
def car(scene):
    rig = car_on_bend()
    put_mark(rig, along(10), frame=20, hold=5)
    put_mark(rig, along(20))
    put_mark(rig, along(30), frame=60)
    put_mark(rig, along(40), frame=80)
    return rig


def times(rig):
    """The preview has met the second mark, which has no frame, at 41.3."""
    return mark_times(bpy.context.scene, rig.start, [SimpleNamespace(frame=41.3)] * 2)


def drag(rig, number):
    return Retiming(bpy.context.scene, rig.start, times(rig), times(rig)[number])


def frames(rig):
    return [mark.frame if mark.use_frame else None for mark in rig.start.wheelcaster.follow.marks]


@pytest.mark.parametrize(
    ("number", "shift", "carry", "expected"),
    [
        (2, 7.4, False, [20, None, 67, 80]),
        (0, 7, True, [27, None, 67, 87]),
        (1, 4, False, [20, 45, 60, 80]),
        (0, 99, False, [54, None, 60, 80]),
        (2, -99, True, [20, None, 26, 46]),
        (0, -99, False, [2, None, 60, 80]),
    ],
)
def test_a_drag_retimes_a_mark_within_its_neighbours_and_can_be_taken_back(
    car, number, shift, carry, expected
):
    retiming = drag(car, number)
    retiming.move(3, not carry)
    retiming.move(shift, carry)
    assert frames(car) == expected
    retiming.move(0, carry)
    assert frames(car) == [20, None, 60, 80]


def test_offset_and_relative_marks_show_when_they_are_met_and_are_carried_once(car):
    other = add_vehicle(location=(9, 0, 0))
    awaited = put_mark(other, (9, -9, 0), frame=30).object
    marks = car.start.wheelcaster.follow.marks
    car.start.wheelcaster.time_offset, other.start.wheelcaster.time_offset = 3, 10
    marks[2].relative_to, marks[3].relative_to = awaited, marks[2].object
    marks[2].frame, marks[3].frame = 25, 15
    assert [each.frame for each in times(car)] == [23, 41.3, 65, 80]
    drag(car, 1).move(4, True)
    assert [each.frame for each in times(car)] == [23, 45, 69, 84]
    assert frames(car) == [20, 42, 29, 15]


def test_a_mark_is_drawn_and_picked_where_the_playhead_is_in_slow_motion_and_time_stretching(scene, car):
    scene.wheelcaster.time_scale, scene.render.frame_map_new = 0.5, 200
    view = SimpleNamespace(region_to_view=lambda x, y: (x / 3 - 10, y))
    context = SimpleNamespace(
        scene=scene,
        region=SimpleNamespace(width=900, height=200, view2d=view),
        space_data=SimpleNamespace(show_markers=False),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1.0)),
    )
    strip = MarkStrip(context, car.start)
    x = (2 * 20 / 0.5 + 10) * 3  # The keys begin at frame 0, and are stretched to twice their length.
    assert strip.x_of(20) == approx(x) and strip.frame_at(x) == approx(20)
    assert strip.mark_at(x + 3, strip.top - 5).number == 0
    assert strip.mark_at(x + 30, strip.top - 5) is strip.mark_at(x, strip.top + 5) is None
