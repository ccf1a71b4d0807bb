"""Stamps tell what a bake made from what the user made or changed, and copies keep to their own rig."""

import bpy
import pytest
from pytest import approx

from support.rigs import add_floor, add_vehicle
from support.scenes import link
from support.streets import shell_of
from wheelcaster.scene.baking import bake
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig import visibility
from wheelcaster.scene.rig.copying import RigCopier
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.traffic.copies import stripped_copy
from wheelcaster.scene.versioning import migrate


def hidden_car(scene):
    rig = Rig.of(add_vehicle().start)
    visibility.write(rig, [1, 2], [True, False])
    scene.frame_set(1)
    assert shell_of(rig).hide_render
    return rig, shell_of(rig)


def test_a_visibility_driver_that_the_user_changed_is_kept_and_still_works(scene):
    rig, shell = hidden_car(scene)
    driver = shell.animation_data.drivers.find("hide_render").driver
    driver.type, driver.expression = "SCRIPTED", "var or frame > 5"
    visibility.clear(rig)
    assert [curve.data_path for curve in shell.animation_data.drivers] == ["hide_render"]
    for frame, hidden in ((1, False), (6, True)):
        scene.frame_set(frame)
        assert (shell.hide_render, shell.hide_viewport) == (hidden, False)


def test_the_unstamped_visibility_drivers_of_format_2_are_cleared(scene):
    rig, shell = hidden_car(scene)
    for obj in bpy.data.objects:
        obj.property_unset("wheelcaster_stamps")
    rig.start.wheelcaster.format_version = 2
    migrate()
    visibility.clear(rig)
    assert not (shell.animation_data or shell.hide_render or visibility.HIDDEN in rig.body)


def test_traffic_that_is_copied_from_a_hidden_car_shows(scene):
    copy = stripped_copy(hidden_car(scene)[0], scene.collection, bpy.context.view_layer)
    shell = shell_of(copy)
    assert not (shell.animation_data or shell.hide_render or shell.hide_viewport)


def test_bakes_into_a_strip_keep_the_one_that_the_user_pushed_down_and_no_other(scene):
    add_floor()
    rig, scene.frame_end = add_vehicle(), 3
    bake(scene, bpy.context.view_layer, [rig.start])
    data = rig.body.animation_data
    first = data.action
    data.nla_tracks.new().strips.new("Bake", 1, first)
    data.action, data.action_blend_type = None, "ADD"
    animation.write_curve(rig.body, "location", 0, [1], [3])
    counts = [len(bpy.data.actions)]
    for _ in range(3):
        bake(scene, bpy.context.view_layer, [rig.start])
        counts.append(len(bpy.data.actions))
    assert [count - counts[0] for count in counts] == [0, 1, 1, 1]
    assert first.use_fake_user


def test_a_caster_still_follows_its_radius_after_apply_scale(scene):
    caster = add_vehicle().wheels[0]
    caster.scale = (2, 2, 2)
    with bpy.context.temp_override(selected_editable_objects=[caster]):
        bpy.ops.object.transform_apply(location=False, rotation=False)
    caster.wheelcaster.radius = 0.5
    assert max(vertex.co.yz.length for vertex in caster.data.vertices) == approx(0.5)


@pytest.mark.parametrize("shares", [True, False])
def test_copies_point_at_each_other_and_at_the_same_outsiders(scene, shares):
    top, part, outsider = link("Top"), link("Part", bpy.data.meshes.new("Part")), link("Outsider")
    part.parent = top
    part.matrix_parent_inverse.translation = (1, 2, 3)
    part.modifiers.new("Mirror", "MIRROR").mirror_object = top
    part.constraints.new("TRACK_TO").target = outsider
    copier = RigCopier([top, part])
    new_top, new_part = copier.linked(scene.collection) if shares else copier.independent()
    assert new_part.parent == new_part.modifiers[0].mirror_object == new_top != top
    assert new_part.matrix_parent_inverse == part.matrix_parent_inverse
    assert new_part.constraints[0].target == outsider
    assert (new_part.data == part.data) == shares
