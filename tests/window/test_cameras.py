"""Cameras in a real window."""

from pytest import approx

# The cosine of the angle from where the camera looks to the car. Lead room makes that about 15°.
TO_CAR = "(body.matrix_world.translation - camera.matrix_world.translation).normalized()"
AIM = f"{TO_CAR}.dot(-camera.matrix_world.col[2].xyz)"
FIND = "camera, body = bpy.context.scene.camera, bpy.data.objects['Sedan Body']"


def test_a_tripod_is_placed_from_the_view_and_aims_again_after_a_move_and_its_undo(window):
    eye = window.run(f"""
        bpy.context.scene.frame_end = 24
        bpy.ops.mesh.primitive_plane_add(size=400)
        bpy.ops.wheelcaster.add_vehicle()
        bpy.context.object.wheelcaster.start_speed = 10
        bpy.ops.wheelcaster.bake()
        bpy.ops.wheelcaster.add_camera(kind="ROADSIDE")
        bpy.ops.ed.undo_push()
        {FIND}
        bpy.context.region_data.view_matrix.inverted().translation[:]
    """)
    assert window.run("camera.location[:]") == approx(eye, abs=1e-3)
    window.run("camera.location = (-15, 5, 2); bpy.ops.ed.undo_push()")
    window.wait_for(f"camera.matrix_world.translation.x < -14 and {AIM} > 0.9")
    window.run("bpy.ops.ed.undo()")
    window.run(FIND)
    window.wait_for(f"camera.matrix_world.translation.x > -14 and {AIM} > 0.9")
