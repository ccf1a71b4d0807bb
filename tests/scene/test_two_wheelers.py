"""Two-wheelers in a scene: their models, the fork, and what a bake makes of them."""

from math import atan, degrees, radians

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from support import models, scenes
from support.geometry import box
from support.models import select
from support.rigs import add_floor, add_vehicle, key, keys_of, matrix_at
from wheelcaster.physics import VehicleSpec
from wheelcaster.physics.vehicle.presets.stock import TWO_WHEELERS
from wheelcaster.scene.baking import bake
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.rig import specs
from wheelcaster.scene.rig.rigs import Rig


@pytest.fixture
def scene(scene):
    scene.frame_end = 24
    add_floor()
    return scene


def baked(rig):
    return [note.text for note in bake(bpy.context.scene, bpy.context.view_layer, [rig.start]).notes]


def read(rig):
    return specs.read_vehicle(bpy.context.scene, rig, bpy.context.evaluated_depsgraph_get()).spec


def turning(preset="motorcycle", speed=5):
    rig = add_vehicle(preset)
    settings = rig.start.wheelcaster
    settings.start_speed, settings.steer, settings.brake = speed, -1, 0.15
    return rig


def in_body(rig, obj, frame):
    return matrix_at(rig.body, frame).inverted() @ obj.matrix_world


def assert_front_turns_as_one(rig, rake):
    """The handlebar, what hangs on the front wheel, and the wheel itself share one turn about the axis."""
    axis = Matrix.Rotation(-rake, 3, "X").col[2]
    front = rig.wheels[0]
    legs = next(part for part in rig.followers if part.wheelcaster.steers_with == front)
    parts = (rig.fork, legs, front)
    rests = [rig.in_body(part) for part in parts]
    slides = []
    for frame in (12, 15, 18):
        bar, leg, wheel = (
            in_body(rig, part, frame) @ rest.inverted() for part, rest in zip(parts, rests, strict=True)
        )
        around, angle = bar.to_quaternion().to_axis_angle()
        assert angle > radians(5) and around[:] == approx(axis[:], abs=1e-4)
        assert np.array(leg.to_3x3()) == approx(np.array(bar.to_3x3()), abs=1e-4)
        hub, axle = rests[2].translation, rests[2].col[0].xyz
        assert (wheel.to_3x3() @ axle)[:] == approx((bar.to_3x3() @ axle)[:], abs=1e-4)
        assert (wheel @ hub - leg @ hub).length < 1e-4
        slide = wheel @ hub - bar @ hub
        assert slide.cross(axis).length < 1e-4
        slides.append(slide.length)
    assert max(slides) > 1e-3


@pytest.mark.parametrize("preset", TWO_WHEELERS)
def test_an_added_one_has_its_presets_fork_and_a_model_that_faces_outward(scene, preset):
    rig, stock = add_vehicle(preset), VehicleSpec.preset(preset)
    spec = read(rig)
    for name in ("rake", "fork_offset", "center"):
        assert getattr(spec.wheels[0], name) == approx(getattr(stock.wheels[0], name), abs=1e-6)
    assert (spec.mass, spec.max_lean) == approx((stock.mass, stock.max_lean))
    for obj in rig.body.children_recursive:
        if obj.type == "MESH" and obj not in rig.wheels:
            mesh = bmesh.new()
            mesh.from_mesh(obj.data)
            assert mesh.calc_volume(signed=True) > 0 and not obj.data.validate(), obj.name


@pytest.mark.parametrize(("preset", "unit"), [("motorcycle", 1), ("bicycle", 0.01)])
def test_in_a_bake_the_front_turns_about_the_raked_axis(scene, preset, unit):
    scene.unit_settings.scale_length = unit
    rig = turning(preset)
    rig.start.wheelcaster.delivery.tyre_squash = True
    assert not baked(rig)
    assert_front_turns_as_one(rig, VehicleSpec.preset(preset).wheels[0].rake)


def test_tilting_the_forks_empty_sets_the_rake(scene):
    rig = turning()
    rig.fork.rotation_euler.x = 0
    baked(rig)
    assert read(rig).wheels[0].rake == 0
    assert_front_turns_as_one(rig, 0)


def test_a_front_that_was_modelled_steered_runs_straight(scene):
    rig = add_vehicle("motorcycle")
    parts, pivot = (rig.fork, rig.wheels[0], rig.followers[0]), rig.fork.matrix_basis.copy()
    straight = [part.matrix_basis.copy() for part in parts]
    for part in parts:
        part.matrix_basis = pivot @ Matrix.Rotation(0.4, 4, "Z") @ pivot.inverted() @ part.matrix_basis
    rig.wheels[0].wheelcaster.rigging.modelled_steer = rig.wheels[0].rotation_euler.z
    baked(rig)
    for part, rest in zip(parts, straight, strict=True):
        now = in_body(rig, part, 12)
        assert (now.translation - rest.translation).length < 2e-3
        assert now.col[0][:] == approx(rest.col[0][:], abs=1e-4)


def test_without_its_fork_it_still_rides_and_a_crooked_one_is_refused(scene):
    rig = turning()
    rig.fork.rotation_euler.y = radians(40)
    with pytest.raises(SceneError, match='"Motorcycle Fork", the fork of "Motorcycle", has its Z axis off'):
        baked(rig)
    assert not any(keys_of(*rig.moving))
    bpy.data.objects.remove(rig.fork)
    baked(Rig.of(rig.start))
    assert matrix_at(rig.body, 24).col[0].z < -0.3


@pytest.mark.slow
def test_a_copy_turns_its_own_fork_after_saving_and_opening(scene, tmp_path):
    rig = turning()
    rig.fork.name = "Yoke"
    select(rig.start)
    bpy.ops.wheelcaster.duplicate_rig()
    name, bpy.context.object.location.x = bpy.context.object.name, 9
    rig.fork.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    copy = Rig.of(bpy.data.objects[name])
    baked(copy)
    assert_front_turns_as_one(copy, radians(25))
    assert not any(keys_of(bpy.data.objects["Yoke"]))


def test_the_chase_camera_stays_level_and_the_head_lamp_turns_with_the_handlebar(scene):
    scene.frame_end = 40
    rig = turning(speed=12)
    delivery = rig.start.wheelcaster.delivery
    delivery.chase_camera = delivery.channels = True
    baked(rig)
    before, body, after = (matrix_at(rig.body, frame) for frame in (38, 39, 40))
    pull = (before.translation + after.translation - 2 * body.translation).xy.length * 24**2
    assert degrees(-np.arcsin(body.col[0].z)) == approx(degrees(atan(pull / 9.81)), abs=5)
    assert delivery.made.chase_camera.matrix_world.col[0].z == approx(0, abs=1e-5)
    lamps = delivery.made.lights.evaluated_get(bpy.context.evaluated_depsgraph_get())
    head = np.mean([face.center for face in lamps.data.polygons if face.material_index == 0], axis=0)
    assert (rig.fork.matrix_world.inverted() @ lamps.matrix_world @ Vector(head)).x == approx(0, abs=1e-4)
    assert rig.body["wheelcaster_steer"] < -0.05


def test_a_square_tyre_leans_on_its_corner(scene):
    rig = turning(speed=12)
    rear = rig.wheels[1]
    rear.children[0].data = rear.data.copy()
    specs.apply_preset(scene, rig, "motorcycle", bpy.context.evaluated_depsgraph_get())
    baked(rig)
    hub = matrix_at(rear, 24)
    sine = abs(hub.col[0].z)
    assert sine > 0.55 and rig.wheels[0].wheelcaster.rigging.flat_tread < 0.05
    assert hub.translation.z == approx(0.31 * (1 - sine**2) ** 0.5 + 0.17 / 2 * sine, abs=2e-3)


def test_unnamed_lamps_are_found_in_the_middle(scene):
    scene.frame_end = 2
    rig = add_vehicle("motorcycle")
    for number, material in enumerate(bpy.data.materials[:]):
        material.name = f"Material {number}"
    rig.start.wheelcaster.delivery.channels = True
    assert not baked(rig)
    faces = rig.start.wheelcaster.delivery.made.lights.data.polygons
    head, brake = (np.array([f.center for f in faces if f.material_index == slot]) for slot in (0, 1))
    # The lens is 0.168 m across, and the tail lamp 0.046 m high.
    assert [*head.min(axis=0), *head.max(axis=0)] == approx(
        (-0.084, -0.64, 0.741, 0.084, -0.63, 0.909), abs=0.02
    )
    assert (brake.min(axis=0) + brake.max(axis=0)) / 2 == approx((0, 0.95, 0.87), abs=0.01)


@pytest.mark.slow
def test_a_staged_crash_knocks_it_over_and_a_keyed_reset_stands_it_up(scene):
    scene.frame_end = 60
    rig, car = add_vehicle("motorcycle"), add_vehicle(location=(-4, 0, 0), rotation=(0, 0, radians(90)))
    car.start.wheelcaster.start_speed, car.start.wheelcaster.brake = 8, 0.6
    key(rig.start, "reset", {1: False, 55: True})
    notes = bake(scene, bpy.context.view_layer, [rig.start, car.start]).notes
    assert [(note.kind, note.frame) for note in notes] == [("CRASH", 6)]
    assert matrix_at(rig.body, 50).col[2].z < 0.4 and matrix_at(rig.body, 60).col[2].z == approx(1, abs=1e-4)


@pytest.mark.slow
def test_a_bake_says_when_scenery_knocks_it_over(scene):
    scene.frame_end = 24
    rig, ram = add_vehicle("motorcycle"), models.add_object("Ram", box((-2, -2, 0.3), (0, 2, 1.2)))
    scenes.key(ram, "location", 0, {1: -2, 10: 1})
    (fall,) = (note for note in bake(scene, bpy.context.view_layer, [rig.start]).notes if note.kind == "FALL")
    assert fall.text == f'"Motorcycle" falls over at frame {fall.frame}. Key Reset to stand it up again.'
    assert 5 <= fall.frame <= 8  # The ram reaches its side at frame 6.


@pytest.mark.parametrize("preset", TWO_WHEELERS)
def test_a_duplicate_stands_clear_of_the_original(scene, preset):
    scene.frame_end = 2
    rig = add_vehicle(preset)
    bpy.ops.wheelcaster.duplicate_rig()
    assert bake(scene, bpy.context.view_layer, [rig.start, bpy.context.object]).notes == []
