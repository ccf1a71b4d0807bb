"""Retiming from the timeline, with Auto Bake following each edit, undo and redo."""

from support.window import PACKAGE

IS_BAKED = "auto_bake.share(scene()) is None and not wheelcaster.scene.is_stale(bpy.data.objects['Sedan'])"


def heighten_timeline(window):
    x, y, _, _ = window.region()
    window.point_at(x + 300, y - 2)
    window.xdotool("mousedown", 1)
    window.point_at(x + 300, y + 80)
    window.xdotool("mouseup", 1)


def point_at_frame(window, frame):
    window.point_at(*window.run(f"in_timeline({frame})"))


def test_marks_are_dragged_in_the_timeline_and_what_plays_follows_through_undo(window):
    window.run(f"""
        from {PACKAGE}.ui.overlay.baking import auto_bake
        from {PACKAGE}.ui.overlay.timeline import MarkStrip

        scene = lambda: bpy.context.scene
        frames = lambda: [mark.frame for mark in bpy.data.objects["Sedan"].wheelcaster.follow.marks]

        def in_timeline(frame):
            area = next(each for each in bpy.context.screen.areas if each.type == "DOPESHEET_EDITOR")
            region = next(each for each in area.regions if each.type == "WINDOW")
            with bpy.context.temp_override(area=area, region=region):
                y = MarkStrip.of(bpy.context).top - 6
            return region.x + region.view2d.view_to_region(frame, 0, clip=False)[0], region.y + y

        def axle_at(frame):
            scene().frame_set(frame)
            return round(bpy.data.objects["Sedan Wheel 1.L"].matrix_world.translation.y, 1)

        scene().frame_end, scene().wheelcaster.auto_bake = 80, True
        bpy.ops.mesh.primitive_plane_add(size=400)
        bpy.ops.wheelcaster.add_vehicle()
        start = bpy.context.object
        start.wheelcaster.follow.guided, start.wheelcaster.start_speed = True, 8
        wheelcaster.scene.add_path(start, [(0, 0, 0), (0, -90, 0)])
        for y, frame in ((-11, 30), (-21, 60)):
            wheelcaster.scene.add_mark(start, (0, y, 0), frame=frame)
        bpy.ops.ed.undo_push()
    """)
    heighten_timeline(window)
    window.wait_for(IS_BAKED)
    point_at_frame(window, 30)
    window.xdotool("mousedown", 1)
    with window.holding("ctrl"):
        point_at_frame(window, 40)
        first, second = window.wait_for("frames()[0] != 30 and frames()")
        assert abs(first - 40) <= 1 and second == first + 30
        assert window.run("axle_at(30)") == -11
        window.xdotool("mouseup", 1)
    for key, expected in ((None, [first, second]), ("ctrl+z", [30, 60]), ("ctrl+shift+z", [first, second])):
        if key:
            window.tap(key)
        window.wait_for(f"frames() == {expected} and {IS_BAKED}")
        assert window.run("[axle_at(frame) for frame in frames()]") == [-11, -21]
