"""Each rig records the format that it is stored in."""

import bpy
import pytest

from support import models
from support.rigs import add_character, add_vehicle
from wheelcaster.scene.rig.rigs import FORMAT_VERSION


def test_a_new_rig_has_the_current_format_however_it_is_made(scene):
    by_hand = bpy.data.objects.new("By Hand", None)
    by_hand.wheelcaster.role = "VEHICLE"
    for start in (add_vehicle().start, add_character().start, by_hand):
        assert start.wheelcaster.format_version == FORMAT_VERSION


def stored_as(version, tmp_path):
    """A file with a car of that format. Writing a library stores it just as it is."""
    start = add_vehicle().start
    start.name, start.wheelcaster.format_version = "Visitor", version
    path = str(tmp_path / "stored.blend")
    bpy.data.libraries.write(path, {bpy.context.scene})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return path


def bring_in(path, how):
    if how == "open":
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        with bpy.data.libraries.load(path, link=how == "link") as (found, wanted):
            wanted.objects = found.objects
        for obj in wanted.objects:
            bpy.context.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return bpy.data.objects["Visitor"]


@pytest.mark.parametrize("how", ["open", "append", "link"])
def test_an_old_rig_that_was_made_by_hand_does_not_pass_for_new(scene, tmp_path, how):
    settings = bring_in(stored_as(0, tmp_path), how).wheelcaster
    settings.role = "VEHICLE"
    assert (settings.format_version, settings.collide_with_rigs) == (FORMAT_VERSION, False)


def test_saving_records_the_current_format(scene, tmp_path):
    settings = bring_in(stored_as(1, tmp_path), "append").wheelcaster
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert settings.format_version == FORMAT_VERSION


@pytest.mark.parametrize("how", ["open", "append"])
@pytest.mark.parametrize("operator", ["bake", "clear_bake", "remove_rig", "duplicate_rig", "add_take"])
def test_a_newer_rig_is_refused_by_name_and_left_as_it_is(scene, tmp_path, how, operator):
    start = bring_in(stored_as(99, tmp_path), how)
    models.select(start)
    names = bpy.data.objects.keys()
    with pytest.raises(RuntimeError, match='"Visitor" was made by a newer Wheelcaster'):
        getattr(bpy.ops.wheelcaster, operator)()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert (bpy.data.objects.keys(), start.wheelcaster.format_version) == (names, 99)
    assert not bpy.data.actions
