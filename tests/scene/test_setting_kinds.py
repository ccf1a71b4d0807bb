"""Each setting is set-up, a control, an extra or a record, which decides what a change to it does."""

import bpy
import pytest
from bpy.props import FloatProperty, PointerProperty

from support import scenes
from support.rigs import add_floor, add_vehicle
from wheelcaster.scene.blender import rna
from wheelcaster.scene.blender.rna import SettingKind
from wheelcaster.scene.rig.inputs import RECORDED
from wheelcaster.scene.settings.objects import ObjectSettings
from wheelcaster.scene.status import status_of
from wheelcaster.scene.status.checksums import Checksums


def stale():
    bpy.context.view_layer.update()
    return status_of(bpy.context.view_layer).stale


@pytest.fixture
def baked(scene):
    scene.frame_end = 2
    add_floor()
    rig = add_vehicle()
    scenes.link("Shadow").parent = rig.body
    bpy.ops.wheelcaster.bake()
    return rig


def test_what_rigging_measured_makes_a_bake_stale_and_what_it_remembers_does_not(baked):
    wheel, shadow = baked.wheels[0].wheelcaster.rigging, bpy.data.objects["Shadow"].wheelcaster.rigging
    wheel.title, wheel.is_wheel, wheel.original.moved = "Download", True, True
    for group, name, value in (
        (wheel, "modelled_steer", 0.2),
        (wheel, "flat_tread", 0.5),
        (shadow, "lies_flat", True),
    ):
        assert stale() == {}
        setattr(group, name, value)
        assert stale() == {"Sedan": "settings"}
        group.property_unset(name)


def test_a_later_version_s_setting_counts_only_off_its_default(scene):
    class Earlier(bpy.types.PropertyGroup):
        __annotations__ = {"kept": FloatProperty()}

    class Later(bpy.types.PropertyGroup):
        __annotations__ = {"new": FloatProperty(default=0.3), "kept": FloatProperty()}

    def checksum(group, **values):
        bpy.utils.register_class(group)
        bpy.types.Scene.trial = PointerProperty(type=group)
        try:
            for name, value in values.items():
                setattr(scene.trial, name, value)
            return Checksums(scene).of_settings(scene, [scene.trial])
        finally:
            del bpy.types.Scene.trial
            bpy.utils.unregister_class(group)

    stored = checksum(Earlier, kept=2)
    assert checksum(Later) == checksum(Later, new=0.3) == stored != checksum(Later, new=0.4)


def test_a_change_shows_under_its_own_kind_alone(scene):
    settings = add_vehicle().start.wheelcaster
    mark = settings.follow.marks.add()
    for kind, group, name, value in (
        (SettingKind.SETUP, settings.vehicle.rear, "camber", 0.1),
        (SettingKind.SETUP, settings.follow, "cornering", 0.5),
        (SettingKind.CONTROL, settings, "move", (1, 2)),
        (SettingKind.CONTROL, mark, "object", scenes.link("Mark")),
        (SettingKind.EXTRA, settings.delivery, "smoke", True),
        (SettingKind.RECORD, settings.rigging.original, "moved", True),
    ):
        before = {each: rna.values(settings, each) for each in SettingKind}
        setattr(group, name, value)
        assert [each for each in SettingKind if rna.values(settings, each) != before[each]] == [kind]


def test_all_that_a_live_drive_records_is_a_control():
    recorded = {
        channel.name for channels in RECORDED.values() for channel in channels if "." not in channel.name
    }
    assert recorded <= set(rna.names(ObjectSettings, SettingKind.CONTROL))
