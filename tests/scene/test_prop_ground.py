"""Which scenery Make Props turns into passive rigid bodies."""

import bpy

from support.models import select
from support.rigs import add_floor
from support.scenes import key


def crate_made_a_prop():
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 0.25))
    select(crate := bpy.context.object)
    bpy.ops.wheelcaster.make_props()
    return crate


def test_scenery_over_50_m_from_every_prop_is_left_alone(scene):
    under, near, far = (add_floor(4, (x, 0, 0)) for x in (0, 51, 53))
    crate_made_a_prop()
    assert under.rigid_body.type == near.rigid_body.type == "PASSIVE"
    assert far.rigid_body is None


def test_animated_scenery_pushes_a_prop(scene):
    add_floor(40)
    bpy.ops.mesh.primitive_cube_add(size=2, location=(-2, 0, 0.9))
    key(bpy.context.object, "location", 0, {1: -2, 25: 0})
    crate = crate_made_a_prop()
    for frame in range(1, 26):
        scene.frame_set(frame)
    assert crate.matrix_world.translation.x > 1  # where the pusher's face ends
