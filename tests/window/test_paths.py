"""A path's preview, kept up to date while the user edits."""

from pytest import approx

from support.window import PACKAGE

END = "preview.is_done and preview.trajectories and preview.trajectories[0].samples[-1].point"


def wait_for_end(window, x):
    window.wait_for(f"(end := {END}) and abs(end[0] - {x}) < 0.2")


def test_the_preview_follows_edits_undo_and_settings_and_the_bake_matches_it(window):
    window.run(f"""
        from {PACKAGE}.ui.overlay.trajectory import preview
        bpy.ops.mesh.primitive_plane_add(size=400)
        bpy.ops.wheelcaster.add_vehicle()
        bpy.ops.wheelcaster.add_path()
        bpy.ops.ed.undo_push()
    """)
    wait_for_end(window, 0)
    window.tap("g", "x", "4", "Return")
    wait_for_end(window, 4)
    window.tap("ctrl+z")
    wait_for_end(window, 0)
    window.tap("Tab", "a", "g", "x", "3", "Return")
    wait_for_end(window, 3)
    window.tap("Tab")
    window.wait_for("bpy.context.mode == 'OBJECT'")
    window.run("bpy.data.objects['Sedan'].wheelcaster.target_speed = 3")
    end = window.wait_for(f"(end := {END}) and end[1] > -35 and end")
    assert window.run("bpy.context.scene.frame_current") == 1

    hubs = window.run("""
        bpy.ops.wheelcaster.bake()
        bpy.context.scene.frame_set(250)
        [bpy.data.objects[f"Sedan Wheel 1.{side}"].matrix_world.translation[:2] for side in "LR"]
    """)
    assert [sum(axis) / 2 for axis in zip(*hubs, strict=True)] == approx(end[:2], abs=0.02)


def test_a_mark_is_added_dragged_and_given_a_drift_by_its_handle(window):
    window.run(f"""
        from bpy_extras.view3d_utils import location_3d_to_region_2d
        from {PACKAGE}.ui.overlay.trajectory import preview

        def nose(drift):
            region, point = bpy.context.region, preview.marks_of("Sedan")[0].nose(drift)
            x, y = location_3d_to_region_2d(region, bpy.context.region_data, point)
            return region.x + x, region.y + y

        bpy.ops.mesh.primitive_plane_add(size=400)
        bpy.ops.wheelcaster.add_vehicle()
        settings = bpy.context.object.wheelcaster
        settings.follow.guided, settings.start_speed = True, 10
        bpy.ops.wheelcaster.add_path()
        bpy.context.scene.frame_end = 30
        bpy.context.scene.frame_set(25)
        bpy.ops.wheelcaster.add_mark()
        bpy.ops.view3d.view_axis(type="TOP")
        bpy.context.region_data.view_location, bpy.context.region_data.view_distance = (0, -13, 0), 15
    """)
    window.tap("g", "y", "minus", "1", "Return")
    window.wait_for("preview.is_done and any(v.point[1] < -12 for v in preview.marks_of('Sedan'))")
    x, y = window.run("nose(0)")
    window.point_at(x + 2, y)
    window.point_at(x + 1, y)
    window.xdotool("mousedown", 1)
    window.settle()
    window.point_at(*window.run("nose(0.5)"))
    window.xdotool("mouseup", 1)
    window.settle()
    assert window.run("settings.follow.marks[0].drift") == approx(0.5, abs=0.03)
