"""Runs inside a real Blender that has the built zip installed, and no other copy of the add-on."""

import subprocess
from pathlib import Path

import addon_utils
import bpy
import pytest
from pytest import approx

PACKAGE = "bl_ext.user_default.wheelcaster"


@pytest.fixture
def scene():
    """With a sedan at half throttle on the proving ground."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wheelcaster.add_proving_ground()
    bpy.ops.wheelcaster.add_vehicle()
    bpy.context.object.wheelcaster.throttle = 0.5
    bpy.context.scene.frame_end = 48
    return bpy.context.scene


def last_position(name="Sedan Body"):
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    return bpy.data.objects[name].matrix_world.translation[:]


def test_the_zip_holds_the_add_on_and_none_of_its_workshop():
    (module,) = (module for module in addon_utils.modules() if module.__name__ == PACKAGE)
    names = {path.name for path in Path(module.__file__).parent.iterdir()}
    assert names >= {"blender_manifest.toml", "LICENSE", "physics"}
    assert names.isdisjoint({"tests", "docs", ".git", ".ci", "pyproject.toml"})
    assert bpy.context.preferences.addons[PACKAGE].preferences.forward_key == "W"


def test_a_vehicle_and_a_character_bake(scene):
    bpy.ops.wheelcaster.add_character(location=(3, 0, 0))
    bpy.context.object.wheelcaster.move = (0, 1.2)
    bpy.ops.wheelcaster.bake()
    x, y, z = last_position()
    assert y < -2 and (x, z) == approx((0, 0), abs=0.05)
    assert last_position("Character Body") == approx((3, 1.2 * 47 / 24, 0), abs=1e-3)


def test_a_bake_plays_with_the_add_on_disabled_and_bakes_alike_once_it_is_back(scene, tmp_path):
    bpy.ops.wheelcaster.bake()
    baked, path = last_position(), str(tmp_path / "shot.blend")
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    addon_utils.disable(PACKAGE)
    try:
        assert not hasattr(bpy.types.Object, "wheelcaster")
        bpy.ops.wm.open_mainfile(filepath=path)
        assert last_position() == baked
    finally:
        addon_utils.enable(PACKAGE)
    bpy.ops.wheelcaster.bake()
    assert last_position() == baked


def test_the_command_line_bakes_as_the_operator_does(scene, tmp_path):
    source, output = tmp_path / "in.blend", tmp_path / "out.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(source))
    bpy.ops.wheelcaster.bake()
    baked = last_position()
    command = [bpy.app.binary_path, "--command", "wheelcaster", "bake", source, "-o", output]
    subprocess.run(command, check=True, timeout=180)
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert last_position() == baked
