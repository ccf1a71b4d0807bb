from dataclasses import asdict
from math import radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_vehicle
from wheelcaster.physics import PRESETS, VehicleSpec
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.rig import specs
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.ui.overlay import rigs as rig_overlay


def read(rig):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return specs.read_vehicle(bpy.context.scene, Rig.of(rig.start), depsgraph).spec


def assert_alike(spec, expected):
    ours, theirs = asdict(spec), asdict(expected)
    for name in ("probe", "gyration", "hitch", "hitch_kind", "surface"):
        assert ours.pop(name) == theirs.pop(name)
    for first, second in [*zip(ours.pop("wheels"), theirs.pop("wheels"), strict=True), (ours, theirs)]:
        for name in first.keys() - {"hull"}:
            assert np.float64(first[name]) == approx(np.float64(second[name]), rel=1e-5, abs=1e-6), name


@pytest.mark.parametrize("preset", PRESETS)
def test_an_added_vehicle_reads_back_as_its_preset(scene, preset):
    assert_alike(read(add_vehicle(preset)), VehicleSpec.preset(preset))


def test_uniform_scale_resizes_the_whole_vehicle(scene):
    rig = add_vehicle()
    rig.start.scale = (0.1, 0.1, 0.1)
    assert_alike(read(rig), VehicleSpec.preset("sedan").scaled(0.1))


def test_uniform_scale_resizes_a_character_and_its_jump(scene):
    rig = add_character()
    rig.start.scale = (2, 2, 2)
    bpy.context.view_layer.update()
    spec = specs.read_character(scene, rig)
    assert (spec.height, spec.radius, spec.jump_speed**2) == approx((3.6, 0.6, 2 * 5**2))


@pytest.mark.parametrize(("scale", "fault"), [((1, 2, 1), "uneven"), ((-1, -1, -1), "negative")])
@pytest.mark.parametrize("part", ["start", "body", "wheel"])
def test_uneven_or_negative_scale_is_refused_by_name(scene, part, scale, fault):
    rig = add_vehicle()
    obj = rig.wheels[2] if part == "wheel" else getattr(rig, part)
    obj.scale = scale
    with pytest.raises(SceneError, match=f'"{obj.name}" has {fault}'):
        read(rig)


def test_too_few_wheels_are_refused_with_the_way_out(scene):
    rig = add_vehicle()
    for caster in rig.wheels[1:]:
        bpy.data.objects.remove(caster)
    with pytest.raises(SceneError, match=r'"Sedan" has 1 wheel, .* Rig Vehicle'):
        read(rig)


def test_an_impossible_setting_is_refused_by_name(scene):
    rig = add_vehicle()
    rig.start.wheelcaster.vehicle.center_of_mass = (0, 9, 0.5)
    with pytest.raises(SceneError, match='"Sedan": center_of_mass'):
        read(rig)


def test_a_casters_own_turn_is_its_camber_and_toe(scene):
    rig = add_vehicle()
    front_left = rig.wheels[0]
    front_left.rotation_euler = (0, radians(5), radians(-2))  # its top to the left, its front to the right
    wheel = read(rig).wheels[0]
    assert (wheel.camber, wheel.toe) == approx((radians(5), radians(2)))


def test_a_wheel_can_overrule_the_vehicle(scene):
    rig = add_vehicle()
    rear_right = rig.wheels[3].wheelcaster.wheel
    rear_right.steered, rear_right.steer_share, rear_right.driven = "ON", -0.5, "OFF"
    wheels = read(rig).wheels
    assert [wheel.steer for wheel in wheels] == [1, 1, 0, -0.5]
    assert [wheel.driven for wheel in wheels] == [False, False, True, False]


def test_the_collision_shape_follows_the_model_but_for_parts_that_do_not_collide(scene):
    rig = add_vehicle()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 3))
    load = bpy.context.object
    load.parent = rig.body
    assert np.max(read(rig).hull, axis=0)[2] == approx(3.5)
    load.wheelcaster.collide = False
    assert np.max(read(rig).hull, axis=0)[2] < 1.6


def test_a_saved_preset_suits_a_vehicle_of_another_size(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    tuned = add_vehicle().start.wheelcaster.vehicle
    tuned.mass, tuned.rear.grip_factor, tuned.drive = 2000, 0.75, "ALL"
    bpy.ops.wheelcaster.save_preset(name='Rally "B"')
    (saved,) = tmp_path.glob("*.py")

    toy = add_vehicle()
    for part in toy.body.children:
        part.location *= 0.5
        part.scale *= 0.5
    bpy.ops.wheelcaster.apply_preset(preset="sports")
    bpy.context.view_layer.objects.active = toy.wheels[0]
    bpy.ops.script.execute_preset(filepath=str(saved), menu_idname="WHEELCASTER_PT_presets")
    spec = read(toy)
    assert spec.mass == approx(2000 * 0.5**3)
    assert [(wheel.grip, wheel.driven) for wheel in spec.wheels[1:3]] == [(1, True), (0.75, True)]


def slider_ends(group):
    """Each number of a group, set in turn to both ends of its slider."""
    for field in group.bl_rna.properties:
        if field.type in ("FLOAT", "INT") and not (field.array_length or field.is_hidden):
            usual = getattr(group, field.identifier)
            for end in (field.hard_min, field.soft_min, field.soft_max, field.hard_max):
                if abs(end) < 1e9 or field.type == "INT":
                    setattr(group, field.identifier, end)
                    yield field.identifier
            setattr(group, field.identifier, usual)


def test_a_vehicle_takes_the_ends_of_every_slider(scene):
    rig = add_vehicle()
    tuning = rig.start.wheelcaster.vehicle
    for child in rig.body.children:
        if child not in rig.wheels:
            bpy.data.objects.remove(child)
    tuning.softness, tuning.idle_rpm, tuning.front.grip_factor = 2, 0, 2
    for group in (tuning.front, tuning):
        for name in slider_ends(group):
            if name not in ("max_rpm", "stated_scale"):  # These make sense only beside other settings.
                assert len(read(rig).wheels) == 4
    fields = tuning.bl_rna.properties
    tuning.idle_rpm, tuning.max_rpm = fields["idle_rpm"].soft_max, fields["max_rpm"].soft_min
    tuning.front.camber, tuning.front.toe = 9, -9
    front = read(rig).wheels[0]
    assert (front.camber, front.toe) == approx((radians(30), -radians(15)))


def test_a_character_takes_the_ends_of_every_slider(scene):
    rig = add_character()
    for _ in slider_ends(rig.start.wheelcaster.character):
        assert specs.read_character(scene, rig).spheres <= 100
    rig.start.wheelcaster.character.spheres = 100_000
    assert sum(map(len, rig_overlay.paint(bpy.context).lines.values())) < 100_000
