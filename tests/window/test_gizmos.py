"""The probe and the gizmos, worked with a real mouse."""

import pytest
from pytest import approx

from support.window import PACKAGE

RADIUS = "bpy.context.object.wheelcaster.probe.radius"


@pytest.fixture
def probe(window):
    """A sphere probe 2 m over a floor, seen from the front."""
    window.run(f"""
        from bpy_extras.view3d_utils import location_3d_to_region_2d
        from {PACKAGE}.ui.overlay import queries

        def pixel(point):
            region = bpy.context.region
            x, y = location_3d_to_region_2d(region, bpy.context.region_data, point)
            return region.x + x, region.y + y

        def labels():
            return [label.text for label in queries.paint(bpy.context).labels]

        bpy.ops.mesh.primitive_plane_add(size=10)
        bpy.ops.wheelcaster.add_probe(location=(0, 0, 2))
        bpy.ops.view3d.view_axis(type="FRONT")
        bpy.context.region_data.view_location, bpy.context.region_data.view_distance = (0, 0, 1), 8
        bpy.ops.ed.undo_push()
    """)
    window.settle()
    return window


def drag(window, start, end, *keys):
    """Between two points of the scene, with keys tapped before letting go."""
    x, y = window.run(f"pixel({start})")
    window.point_at(x + 3, y)
    window.point_at(x + 2, y)
    window.xdotool("mousedown", 1)
    window.settle()
    x, y = window.run(f"pixel({end})")
    window.point_at(x + 2, y)
    for key in keys:
        window.tap(key)
    window.xdotool("mouseup", 1)
    window.settle()


def test_the_probe_follows_its_own_moves_and_those_of_the_scenery(probe):
    probe.wait_for(r"labels() == ['Plane\n1.7 m away']")
    probe.tap("g", "z", "1")
    probe.wait_for(r"labels() == ['Plane\n2.7 m away']")
    probe.tap("Return")
    probe.run("bpy.data.objects['Plane'].location.z = 2.9")
    probe.wait_for(r"labels() == ['Plane\n20 cm deep']")


def test_a_drag_is_one_undo_step_and_the_gizmo_works_after_it(probe):
    drag(probe, (0.3, 0, 2), (0.8, 0, 2))
    assert probe.run(RADIUS) == approx(0.8, abs=0.03)
    probe.tap("ctrl+z")
    probe.settle()
    assert probe.run(RADIUS) == approx(0.3)
    drag(probe, (0.3, 0, 2), (0.5, 0, 2))
    assert probe.run(RADIUS) == approx(0.5, abs=0.03)


def test_escape_cancels_a_drag(probe):
    drag(probe, (0.3, 0, 2), (0.8, 0, 2), "Escape")
    assert probe.run(RADIUS) == approx(0.3)


def test_dragging_the_tip_aims_the_probe(probe):
    drag(probe, (0, 0, -1), (1.2, 0, 0.4))
    assert probe.run("bpy.context.object.wheelcaster.probe.direction") == approx([0.6, 0, -0.8], abs=0.02)
