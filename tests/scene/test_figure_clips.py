"""Which actions a figure takes when the file has several that fit its bones."""

import bpy
import pytest

from support.figures import add_figure


@pytest.mark.parametrize("name", ["Walk", "Walk.001"])
def test_its_own_walk_comes_before_another_of_the_same_name(scene, name):
    armature, _ = add_figure(("Walk",))
    bpy.data.actions["Walk"].copy()
    armature.animation_data.action = own = bpy.data.actions[name]
    bpy.ops.wheelcaster.rig_character()
    assert bpy.context.object.wheelcaster.clips.walk == own


def test_a_gallop_is_a_run(scene):
    add_figure()
    bpy.data.actions["Run"].name = "Gallop"
    bpy.ops.wheelcaster.rig_character()
    assert bpy.context.object.wheelcaster.clips.run.name == "Gallop"
