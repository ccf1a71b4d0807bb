"""Rig Vehicle from the sidebar on a model in centimetres, and Add Lamp with a real mouse."""

from pytest import approx

LENGTH = "bpy.context.object.wheelcaster.rigging.length"
RUNNING = "len(bpy.context.window.modal_operators)"


def test_a_click_brings_a_huge_model_to_life_size_and_the_redo_panel_can_say_no(window):
    window.run("""
        bpy.ops.wheelcaster.add_vehicle()
        bpy.context.object.scale = (100, 100, 100)
        bpy.ops.wheelcaster.remove_rig()
        bpy.ops.ed.undo_push()
    """)
    window.click_button("bpy.ops.wheelcaster.rig_vehicle()")
    window.wait_for(LENGTH)
    assert window.run(LENGTH) == approx(4.54, abs=0.01)
    assert window.run("bpy.context.active_operator.life_size")
    window.run("bpy.context.active_operator.life_size = False; bpy.ops.ed.undo_redo(); None")
    window.wait_for(f"{LENGTH} > 400")


def test_a_click_on_the_model_adds_a_lamp_there_as_one_undo_step(window):
    window.run("""
        from mathutils import Quaternion
        bpy.ops.wheelcaster.add_vehicle()
        view = bpy.context.region_data
        view.view_perspective, view.view_rotation = "ORTHO", Quaternion((1, 0, 0), 1.5708)
        view.view_location, view.view_distance = (0, 0, 0.7), 5
        bpy.ops.ed.undo_push()
    """)
    window.run("bpy.ops.wheelcaster.add_lamp('INVOKE_DEFAULT', True, kind='INDICATOR'); None")
    window.wait_for(RUNNING)
    window.click_at((1.3, 0, 0.7), (0.6, -2.2, 0.67))
    window.wait_for(f"not {RUNNING}")
    assert window.run("bpy.data.objects['Sedan Indicator Lamp'].location") == approx(
        (0.6, -2.2, 0.67), abs=0.06
    )
    window.tap("ctrl+z")
    window.wait_for("'Sedan Indicator Lamp' not in bpy.data.objects")
