"""The helpers that all readers of a scene share: meshes, whether an object moves, and hidden objects."""

from contextlib import ExitStack

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_vehicle
from support.scenes import curve_through, key, link
from wheelcaster.scene.autorig.build.model import gather_objects
from wheelcaster.scene.blender import mesh as meshes
from wheelcaster.scene.blender.evaluation import evaluated
from wheelcaster.scene.blender.movement import may_move
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.export.clip import sample_clip
from wheelcaster.scene.rig.body_shape import body_points
from wheelcaster.scene.rig.rigs import Rig


def box(name="Box", location=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=2, location=location)
    bpy.context.object.name = name
    return bpy.context.object


@pytest.mark.parametrize("sides", [[3, 3], [4, 3, 7, 5]])
def test_triangles_are_those_that_blender_draws(scene, sides):
    points = [(np.cos(a), np.sin(a), z) for z, n in enumerate(sides) for a in np.arange(n) * 2 * np.pi / n]
    mesh = bpy.data.meshes.new("Discs")
    mesh.from_pydata(
        points, [], [face.tolist() for face in np.split(np.arange(sum(sides)), np.cumsum(sides)[:-1])]
    )
    drawn = mesh.loop_triangles
    assert meshes.triangle_vertices(mesh).tolist() == [list(each.vertices) for each in drawn]
    assert meshes.triangle_corners(mesh).tolist() == [list(each.loops) for each in drawn]
    assert meshes.triangle_faces(mesh).tolist() == [each.polygon_index for each in drawn]


def test_a_face_past_the_last_slot_is_drawn_with_the_last(scene):
    mesh = box().data
    mesh.polygons.foreach_set("material_index", [0, 1, 2, 5, 0, 0])
    assert meshes.shown_slots(mesh, 3).tolist() == [0, 1, 2, 2, 0, 0]


@pytest.mark.parametrize("modified", [False, True])
def test_a_part_in_edit_mode_still_shapes_the_body(scene, modified):
    rig = add_vehicle()
    load = box("Load", (0, 0, 5))
    load.parent = rig.body
    if modified:
        load.modifiers.new("Triangulate", "TRIANGULATE")
    bpy.ops.object.mode_set(mode="EDIT")
    points = body_points(Rig.of(rig.start), bpy.context.evaluated_depsgraph_get())
    bpy.ops.object.mode_set(mode="OBJECT")
    assert points[:, 2].max() == approx(6)


def _keyed(obj, path="location"):
    key(obj, path, 0, {1: 0, 10: 1})


def _in_strip(obj, path="location"):
    _keyed(obj, path)
    track = obj.animation_data.nla_tracks.new()
    track.strips.new("Strip", 1, obj.animation_data.action)
    obj.animation_data.action = None
    return track


def _under(obj, parent):
    obj.parent = parent
    return parent


def _on_path(obj):
    curve = _under(obj, curve_through([(0, 0, 0), (9, 0, 0)], "POLY")).data
    curve.use_path = True
    key(curve, "eval_time", 0, {1: 0, 10: 50})


def _limited(obj, enabled):
    target = link("Target")
    _keyed(target)
    constraint = obj.constraints.new("COPY_LOCATION")
    constraint.target, constraint.enabled = target, enabled


SETUPS = {
    "nothing": lambda obj: None,
    "keys": _keyed,
    "keys on its colour": lambda obj: _keyed(obj, "color"),
    "a strip": _in_strip,
    "a strip of its colour": lambda obj: _in_strip(obj, "color"),
    "a muted track": lambda obj: setattr(_in_strip(obj), "mute", True),
    "a driver": lambda obj: setattr(obj.driver_add("location", 0).driver, "expression", "frame"),
    "a constraint": lambda obj: _limited(obj, True),
    "a disabled constraint": lambda obj: _limited(obj, False),
    "a still parent": lambda obj: _under(obj, link("Parent")),
    "a keyed grandparent": lambda obj: _keyed(_under(_under(obj, link("Parent")), link("Top"))),
    "path animation": _on_path,
    "a passive rigid body": lambda obj: bpy.ops.rigidbody.object_add(type="PASSIVE"),
    "an active rigid body": lambda obj: bpy.ops.rigidbody.object_add(type="ACTIVE"),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_an_object_may_move_just_when_playing_the_scene_moves_it(scene, setup):
    obj, places = box(), set()
    SETUPS[setup](obj)
    for frame in range(1, 6):
        scene.frame_set(frame)
        places.add(obj.matrix_world.translation[:])
    assert may_move(obj) == (len(places) > 1)


def _hidden(count):
    objects = [link("Hidden") for _ in range(count)]
    for index, obj in enumerate(objects):
        key(obj, "location", 0, {1: 0, 11: 10 * index})
        obj.hide_viewport = True
    return objects


def test_every_one_of_many_hidden_objects_is_evaluated(scene):
    objects = _hidden(70)
    with evaluated(bpy.context.view_layer, objects):
        scene.frame_set(2)
        assert [obj.matrix_world.translation.x for obj in objects] == approx(range(70))
    assert set(bpy.data.objects) == set(objects)


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_blocks_share_their_empties_and_may_end_in_any_order(scene, first_to_end):
    objects, blocks = _hidden(3), [ExitStack(), ExitStack()]
    blocks[0].enter_context(evaluated(bpy.context.view_layer, objects))
    count = len(bpy.data.objects)
    blocks[1].enter_context(evaluated(bpy.context.view_layer, objects[1:]))
    assert len(bpy.data.objects) == count
    blocks.pop(first_to_end).close()
    scene.frame_set(4)
    assert objects[2].matrix_world.translation.x == approx(6)
    blocks.pop().close()
    assert set(bpy.data.objects) == set(objects)


def test_a_block_does_not_rely_on_an_empty_that_was_deleted(scene):
    objects = _hidden(2)
    with evaluated(bpy.context.view_layer, objects):
        bpy.data.batch_remove(set(bpy.data.objects) - set(objects))
        with evaluated(bpy.context.view_layer, objects):
            scene.frame_set(4)
            assert objects[1].matrix_world.translation.x == approx(3)


def test_a_clip_samples_a_disabled_part_without_ever_showing_it(scene):
    scene.frame_end = 11
    rig, door, seen = add_vehicle(), _hidden(2)[1], set()
    door.parent = rig.body

    def watch(*_):
        seen.add(door.hide_viewport)

    bpy.app.handlers.frame_change_post.append(watch)
    try:
        clip = sample_clip(scene, [Rig.of(rig.start)])
    finally:
        bpy.app.handlers.frame_change_post.remove(watch)
    assert clip.node(door).local[:, 0, 3] == approx(range(11))
    assert seen == {True}


def test_a_clip_follows_a_part_along_its_parent_path(scene):
    scene.frame_end = 10
    rig, slider = add_vehicle(), box()
    _on_path(slider)
    slider.parent.parent = rig.body
    clip = sample_clip(scene, [Rig.of(rig.start)])
    assert clip.node(slider).local[[0, -1], 0, 3] == approx([0, 4.5], abs=1e-4)


def test_a_model_in_edit_mode_is_refused_by_name(scene):
    obj = box()
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(SceneError, match='"Box" is being edited'):
        gather_objects([obj], [obj])
    bpy.ops.object.mode_set(mode="OBJECT")
