"""What a render shows of a bake between frames, and on a machine without the add-on."""

import bpy
import numpy as np
import pytest
from pytest import approx

import wheelcaster
from support import linking
from support.rigs import add_character, add_floor, add_vehicle, key, position_at
from wheelcaster.scene import bake


@pytest.mark.parametrize("keys_per_frame", [1, 4])
@pytest.mark.parametrize(("position", "opens"), [("CENTER", -0.45), ("START", 0.0), ("END", -0.9)])
def test_no_frames_shutter_is_open_during_a_teleport(scene, position, opens, keys_per_frame):
    scene.frame_end, scene.render.motion_blur_position = 9, position
    scene.wheelcaster.keys_per_frame = keys_per_frame
    add_floor()
    rig = add_character()
    rig.start.wheelcaster.move, rig.start.wheelcaster.teleport_to = (0, -1), (50, 0, 0)
    key(rig.start, "teleport", {1: False, 5: True})
    bake()
    for obj in (rig.body, *(each for each in rig.start.children_recursive if each.type == "CAMERA")):
        seen = [[position_at(obj, frame + opens + t)[0] for t in (0, 0.45, 0.9)] for frame in range(1, 10)]
        assert np.ptp(seen, axis=1).max() < 0.1
        assert (seen[3][1], seen[6][1]) == approx((0, 50), abs=0.1)


@pytest.mark.slow
def test_a_linked_cars_lamps_light_without_the_add_on(scene, tmp_path):
    add_vehicle().start.wheelcaster.delivery.channels = False
    asset = linking.save_asset(tmp_path / "car.blend")
    linking.new_file().frame_end = 12
    add_floor()
    rig = linking.override(asset)
    rig.start.wheelcaster.delivery.channels = True
    for on in (3, 8):  # The second bake must replace what the first left.
        key(rig.start, "brake", {1: 0, on - 1: 0, on: 1, on + 1: 0})
        bake()
    name = rig.start.wheelcaster.delivery.made.lights.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    wheelcaster.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        lit = []
        for frame in (6, 8, 11):
            bpy.context.scene.frame_set(frame)
            lamps = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
            lit.append(lamps["wheelcaster_brake_lamp"])
    finally:
        wheelcaster.register()
    assert lit == approx([0.3, 1, 0.3])
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    wheelcaster.scene.clear_bake()
    assert name not in bpy.data.objects
