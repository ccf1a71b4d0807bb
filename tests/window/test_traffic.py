"""Add Traffic from the sidebar of a real window."""

CONTENTS = "[len(getattr(bpy.data, kind)) for kind in ('objects', 'meshes', 'materials', 'collections')]"


def test_one_click_fills_a_curve_and_one_undo_takes_it_all_away(window):
    window.run(
        """
        bpy.ops.mesh.primitive_plane_add(size=100)
        bpy.ops.curve.primitive_bezier_circle_add(radius=25)
        bpy.ops.ed.undo_push()
        """
    )
    before = window.run(CONTENTS)
    window.click_button("bpy.ops.wheelcaster.add_traffic(")
    window.wait_for("bpy.context.object.wheelcaster.traffic.enabled")
    window.point_at_viewport()
    window.tap("ctrl+z")
    window.wait_for("bpy.context.object.type == 'CURVE'")
    assert window.run(CONTENTS) == before


def test_one_click_fills_the_ground_with_people_and_one_undo_takes_them_all_away(window):
    window.run("bpy.ops.mesh.primitive_plane_add(size=12); bpy.ops.ed.undo_push()")
    before = window.run(CONTENTS)
    window.click_button("bpy.ops.wheelcaster.add_crowd(", across=0.7)
    window.wait_for("bpy.context.object.wheelcaster.crowd.enabled")
    window.point_at_viewport()
    window.tap("ctrl+z")
    window.wait_for("bpy.context.object.type == 'MESH'")
    assert window.run(CONTENTS) == before
