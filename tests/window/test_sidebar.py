"""Stale bakes and warnings, in the sidebar of a real window."""

STALE = "wheelcaster.ui.baking.monitor.status(bpy.context.view_layer).stale"


def test_a_warning_leads_to_its_frame_and_an_undo_makes_a_stale_bake_good_again(window):
    window.run(
        """
        bpy.context.scene.frame_end = 12
        bpy.ops.mesh.primitive_plane_add(size=50)
        bpy.ops.wheelcaster.add_vehicle(preset="van", location=(0, -7, 0))
        bpy.ops.wheelcaster.add_vehicle(location=(0, 0, 0))
        bpy.context.object.wheelcaster.start_speed = 10
        bpy.ops.wheelcaster.bake()
        bpy.context.view_layer.objects.active = None
        bpy.ops.ed.undo_push()
        bpy.data.objects["Plane"].location.z -= 1
        bpy.ops.ed.undo_push()
        """
    )
    assert window.wait_for(STALE) == {"Sedan": "scenery", "Van": "scenery"}
    window.tap("ctrl+z")
    window.wait_for(f"not {STALE}")

    ((_, subject, frame, _),) = window.run("wheelcaster.scene.status.status_of(bpy.context.view_layer).notes")
    window.click_button("bpy.ops.wheelcaster.go_to_warning(")
    window.wait_for(f"bpy.context.scene.frame_current == {frame}")
    assert frame > 1 and window.run("bpy.context.object.name") == subject


def row_of(window, command, across=0.2):
    """Clicks a button, and gives how far down the screen it was."""
    window.click_button(command, across)
    window.settle()
    return int(window.xdotool("getmouselocation").split()[1].removeprefix("y:"))


def test_bake_stays_on_top_and_add_mark_stays_under_the_pointer(window):
    window.run("bpy.context.scene.frame_end = 30; bpy.ops.mesh.primitive_plane_add(size=50); None")
    window.click_button("bpy.ops.wheelcaster.add_walker(", across=0.7)
    window.wait_for("bpy.context.object.wheelcaster.role == 'CHARACTER'")
    assert not window.run("bpy.context.object.wheelcaster.delivery.eye_camera")
    window.run(
        "person = bpy.context.object; wheelcaster.scene.add_path(person, [(0, 0, 0), (0, -9, 0)]); None"
    )
    window.run("bpy.context.scene.frame_set(20)")
    mark = row_of(window, "bpy.ops.wheelcaster.add_mark(", across=0.7)
    assert window.wait_for("[mark.use_frame for mark in person.wheelcaster.follow.marks]") == [False]
    window.xdotool("mousemove_relative", 1, 0)
    window.settle()
    assert window.run("command_under_pointer()").startswith("bpy.ops.wheelcaster.add_mark(")
    assert row_of(window, "bpy.ops.wheelcaster.bake(") < mark
    window.wait_for("person.children[0].animation_data and not bpy.context.window.modal_operators")
