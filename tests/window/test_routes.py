"""Route To and Map Reach with a real mouse."""

from pytest import approx

SCENE = """
    from mathutils import Quaternion
    bpy.ops.mesh.primitive_plane_add(size=8)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 1), scale=(1, 1, 2))
    bpy.ops.wheelcaster.add_character(location=(-2.5, 0, 0))
    view = bpy.context.region_data
    view.view_perspective, view.view_rotation = "ORTHO", Quaternion()
    view.view_location, view.view_distance = (2, 0, 0), 14
    bpy.ops.ed.undo_push()
"""
END = """
    path = bpy.data.objects["Character"].wheelcaster.path
    path and (path.matrix_world @ path.data.splines[0].bezier_points[-1].co)[:2]
"""
RUNNING = "len(bpy.context.window.modal_operators)"


def click_at(window, place):
    window.click_at(place)
    window.wait_for("not wheelcaster.scene.blender.background.running")


def test_each_click_adds_a_place_and_one_undo_takes_them_all_back(window):
    window.run(SCENE)
    window.click_button("bpy.ops.wheelcaster.route_to()", across=0.45)
    window.wait_for(RUNNING)
    click_at(window, (2, 0.5, 0))
    assert window.run(END) == approx((2, 0.5), abs=0.05)
    click_at(window, (0, 0, 2))  # The top of the pillar is refused, and the tool goes on.
    assert "cannot get there" in window.run("wheelcaster.ui.overlay.refusal.paint(None).labels[0].text")
    assert window.run(END) == approx((2, 0.5), abs=0.05)
    click_at(window, (2, -2, 0))
    window.tap("Return")
    window.wait_for(f"not {RUNNING}")
    assert window.run(END) == approx((2, -2), abs=0.05)
    window.tap("ctrl+z")
    window.wait_for("not bpy.data.curves")


def test_enter_during_the_search_ends_the_tool_once_the_way_is_found(window):
    window.run(SCENE)
    window.run("bpy.ops.wheelcaster.route_to('INVOKE_DEFAULT'); None")
    window.point_at_place((2, 0.5, 0))
    window.xdotool("click", 1, "key", "Return")
    window.wait_for(f"not {RUNNING}")
    assert window.run(END) == approx((2, 0.5), abs=0.05)


def test_map_reach_is_drawn_and_esc_cancels_it(window):
    window.run(SCENE)
    shown = "bool(wheelcaster.ui.overlay.reach.sketch_for(bpy.context.scene))"
    window.run("bpy.data.objects['Plane'].scale *= 30; bpy.ops.wheelcaster.map_reach('INVOKE_DEFAULT'); None")
    window.wait_for(RUNNING)
    window.tap("Escape")
    window.wait_for(f"not {RUNNING}")
    assert not window.run(shown)
    window.run("bpy.data.objects['Plane'].scale /= 30; bpy.ops.wheelcaster.map_reach('INVOKE_DEFAULT'); None")
    window.wait_for(shown)


def test_a_drag_gives_a_vehicle_its_place_and_heading(window):
    window.run(
        SCENE.replace("add_character(location=(-2.5, 0, 0))", "add_vehicle(location=(3, 1, 0))").replace(
            "size=8", "size=40"
        )
    )
    window.click_button("bpy.ops.wheelcaster.route_to()", across=0.45)
    window.wait_for(RUNNING)
    window.point_at_place((3, -2, 0))
    window.xdotool("mousedown", 1)
    window.point_at_place((3, -3.5, 0))
    window.wait_for("wheelcaster.ui.overlay.refusal.paint(None) is not None")
    window.xdotool("mouseup", 1)
    window.wait_for(f"not {RUNNING}")
    axle = window.run("wheelcaster.scene.spec_of(bpy.data.objects['Sedan']).wheels[-1].center[1]")
    assert window.run(END.replace("Character", "Sedan")) == approx((3, axle - 2), abs=0.1)
    window.tap("ctrl+z")
    window.wait_for("not bpy.data.curves")
