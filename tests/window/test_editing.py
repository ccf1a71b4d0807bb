"""Retiming from the timeline, with Auto Bake following each edit, undo and redo."""

import pytest

from support.window import PACKAGE

IS_BAKED = "auto_bake.share(scene()) is None and not wheelcaster.scene.is_stale(bpy.data.objects['Sedan'])"


def heighten_timeline(window, pixels=82):
    x, y, _, _ = window.region()
    window.point_at(x + 300, y - 2)
    window.xdotool("mousedown", 1)
    window.point_at(x + 300, y - 2 + pixels)
    window.xdotool("mouseup", 1)


def point_at_frame(window, frame):
    window.point_at(*window.run(f"in_timeline({frame})"))


@pytest.fixture
def shot(window):
    window.run(f"""
        from {PACKAGE}.ui.overlay.baking import auto_bake
        from {PACKAGE}.ui.overlay.timeline import MarkStrip

        scene = lambda: bpy.context.scene
        frames = lambda: [mark.frame for mark in bpy.data.objects["Sedan"].wheelcaster.follow.marks]

        def timeline():
            area = next(each for each in bpy.context.screen.areas if each.type == "DOPESHEET_EDITOR")
            return area, next(each for each in area.regions if each.type == "WINDOW")

        def in_timeline(frame):
            area, region = timeline()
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


def test_a_mark_is_clicked_and_dragged_in_the_timeline_as_low_as_blender_has_it(window, shot):
    # In this small window Blender 4 shows half of the ruler, where its scroll bar takes even its own clicks.
    if (height := window.run("timeline()[1].height")) < 20:
        heighten_timeline(window, 36 - height)
    window.wait_for(IS_BAKED)
    assert window.run("timeline()[1].height") < 44, "there is no room under the ruler"
    assert window.run("in_timeline(30)[1]") > window.run("timeline()[1].y")
    for frame in (45, 60):
        point_at_frame(window, frame)
        window.xdotool("click", 1)
        window.wait_for(f"abs(scene().frame_current - {frame}) <= {int(frame == 45)}")
    point_at_frame(window, 30)
    window.xdotool("mousedown", 1)
    point_at_frame(window, 36)
    window.xdotool("mouseup", 1)
    window.settle()
    assert window.run("[*frames(), scene().frame_current]") == pytest.approx([36, 60, 60], abs=1)


def test_a_save_right_after_an_edit_holds_its_bake(window, shot, tmp_path):
    window.wait_for(IS_BAKED)
    path = str(tmp_path / "shot.blend")
    edit = "bpy.data.objects['Sedan'].wheelcaster.follow.marks[0].frame = 36"
    window.run(f"{edit}; bpy.ops.wm.save_as_mainfile(filepath={path!r})")
    window.run(f"bpy.ops.wm.open_mainfile(filepath={path!r})", in_viewport=False)
    assert window.run(f"axle_at(36), {IS_BAKED}") == [-11, True]


def test_marks_are_dragged_in_the_timeline_and_what_plays_follows_through_undo(window, shot):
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
