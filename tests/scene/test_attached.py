"""A part that is fixed to a rig by Child Of belongs to its model, as one that is parented does."""

import bpy
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle, keys_of, position_at
from wheelcaster import scene as api


def block(name, location, size=0.4):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    bpy.context.object.name = name
    return bpy.context.object


def attach(obj, target):
    bpy.context.view_layer.update()
    constraint = obj.constraints.new("CHILD_OF")
    constraint.target, constraint.inverse_matrix = target, target.matrix_world.inverted()
    return constraint


def height(rig):
    return max(z for _, _, z in api.spec_of(rig.start).hull)


@pytest.fixture
def car(scene):
    scene.frame_end = 12
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 8
    return rig


@pytest.mark.slow
def test_a_roof_sign_hits_a_low_bar_and_the_same_file_gives_the_same_keys(car):
    sign, bar = block("Sign", (0, 0, 1.9)), block("Bar", (0, -2.5, 2.1))
    attach(sign, car.body)
    sign.hide_viewport = True
    assert [impact.other for impact in api.bake().impacts][:1] == [bar]
    keys = keys_of(car.body)
    bpy.context.scene.frame_set(9)
    api.bake()
    assert keys_of(car.body) == keys


def test_what_hangs_from_an_attached_part_counts_too(car):
    holder, lamp = block("Holder", (0, 0, 1.5)), block("Lamp", (0, 0, 1))
    lamp.parent = holder
    attach(holder, car.body)
    assert height(car) == approx(2.7, abs=0.02)


def test_a_load_that_is_picked_up_later_a_hubcap_and_a_loop_of_constraints_add_nothing(car):
    plain = height(car)
    load, cap, one, other = (block("Part", (x, 0, 4)) for x in range(4))
    attach(load, car.body).keyframe_insert("influence", frame=10)
    attach(cap, car.wheels[0])
    attach(one, other), attach(other, one)
    assert height(car) == plain


def test_moving_an_attached_part_makes_the_bake_stale(car):
    attach(sign := block("Sign", (0, 0, 1.9)), car.body)
    api.bake()
    bpy.context.scene.frame_set(7)
    assert not api.is_stale(car.start)
    sign.location.z += 1
    assert api.is_stale(car.start)


def test_an_export_takes_an_attached_part_along(car, tmp_path):
    attach(sign := block("Sign", (0.3, 0, 1.9)), car.body)
    api.bake()
    place = tuple(position_at(sign, 12))
    api.export_rig(car.start, tmp_path / "car.glb")
    sign.name = "Original"
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "car.glb"))
    assert tuple(position_at(bpy.data.objects["Sign"], 11)) == approx(place, abs=1e-3)
