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


def test_rig_vehicle_stays_above_the_bake_once_a_rig_has_been_active(window):
    def row_of(command):
        window.click_button(command)
        return int(window.xdotool("getmouselocation").split()[1].removeprefix("y:"))

    window.run("bpy.context.scene.frame_end = 1; bpy.ops.mesh.primitive_plane_add(size=50); None")
    window.show_sidebar()
    window.run("bpy.ops.wheelcaster.add_vehicle(); None")
    window.settle()
    window.run("bpy.context.view_layer.objects.active = None")
    bake = row_of("bpy.ops.wheelcaster.bake(")
    window.wait_for("bpy.data.actions and not bpy.context.window.modal_operators")
    assert row_of("bpy.ops.wheelcaster.add_character(") < bake
