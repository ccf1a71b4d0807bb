"""Keyed scenery that runs into a baked character."""

import bpy
import pytest
from pytest import approx

from support import scenes
from support.rigs import add_character, add_floor, position_at
from wheelcaster.scene.baking.job import bake


def wall(name, x, thickness=0.1):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, 0, 1.5), scale=(thickness, 8, 3))
    bpy.context.object.name = name
    return bpy.context.object


def rammed(scene, thickness=0.1):
    """A wall comes at 40 m/s, and stops dead with its middle at x = 2."""
    add_floor()
    scene.frame_end = 12
    scenes.key(wall("Ram", -3, thickness), "location", 0, {2: -3, 5: 2})
    return add_character()


@pytest.mark.parametrize("thickness", [0.1, 0.01])
def test_a_wall_that_stops_dead_leaves_the_character_before_it(scene, thickness):
    rig = rammed(scene, thickness)
    assert bake(scene, bpy.context.view_layer, [rig.start]).notes == []
    assert position_at(rig.body, 12) == approx((2.3 + thickness / 2, 0, 0), abs=1e-4)


def test_a_crush_is_reported_and_the_still_wall_holds(scene):
    rig = rammed(scene)
    wall("Back", 1)
    (note,) = map(str, bake(scene, bpy.context.view_layer, [rig.start]).notes)
    # The ram's face reaches the trapped character's back, at x = 0.35, in frame 4.
    assert note.startswith(f'At frame 4, "Ram" crushes "{rig.start.name}"')
    assert position_at(rig.body, 12)[0] < 0.65 + 1e-3
