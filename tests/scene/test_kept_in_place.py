"""Blender's everyday commands, and a save without Wheelcaster, lose nothing of a shot."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

import wheelcaster
from support.linking import new_file, override, reopen, save_asset
from support.models import select
from support.rigs import add_floor, add_vehicle, key, keys_of, matrix_at
from support.scenes import curve_through, link
from support.streets import add_lane, add_traffic, shell_of
from wheelcaster import scene as api
from wheelcaster.scene import versioning
from wheelcaster.scene.autorig.removal import remove_rig
from wheelcaster.scene.rig import applied
from wheelcaster.scene.rig.rigs import FORMAT_VERSION, Rig, starts_in


def baked_car(scene, **placement):
    scene.frame_end = 6
    add_floor()
    car = add_vehicle(**placement)
    car.start.wheelcaster.start_speed, car.start.wheelcaster.delivery.chase_camera = 10, True
    return car


@pytest.mark.parametrize("frame", [1, 4])
@pytest.mark.parametrize("parts", [(True, True, True), (True, False, False), (False, False, True)])
def test_applying_the_transforms_of_a_baked_start_moves_nothing(scene, frame, parts):
    car = baked_car(scene, location=(30, 20, 0), rotation=(0, 0, 1))
    car.start.scale *= 1.5
    api.bake()
    shown = (car.body, car.wheels[0], car.start.wheelcaster.delivery.made.chase_camera)
    before = np.array([matrix_at(obj, 6) for obj in shown])
    scene.frame_set(frame)
    select(car.start)
    bpy.ops.object.transform_apply(**dict(zip(("location", "rotation", "scale"), parts, strict=True)))
    assert np.array([matrix_at(obj, 6) for obj in shown]) == approx(before, abs=1e-3)
    api.bake()
    assert np.array([matrix_at(obj, 6).translation for obj in shown]) == approx(before[:, :3, 3], abs=1e-2)


@pytest.mark.parametrize("whole", [False, True])
def test_a_rig_that_is_selected_after_a_busy_change_of_frame_keeps_its_place(scene, monkeypatch, whole):
    monkeypatch.setattr(applied, "MANY", 0)
    car = baked_car(scene, location=(30, 20, 0), rotation=(0, 0, 1))
    api.bake()
    select_all(scene)
    select()
    before = points_at(car.start, 6)
    applied.remember_all()
    scene.frame_set(3)
    select(*(scene.objects if whole else [car.start]))
    bpy.ops.object.transform_apply()
    assert points_at(car.start, 6) == approx(before, abs=1e-3)


def points_at(start, frame):
    """Every vertex of a rig as it is shown, in the world."""
    bpy.context.scene.frame_set(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = [obj.evaluated_get(depsgraph) for obj in start.children_recursive if obj.type == "MESH"]
    return np.array([obj.matrix_world @ vertex.co for obj in shown for vertex in obj.data.vertices])


def select_all(scene):
    for obj in scene.objects:  # Blender applies nothing to a shared mesh.
        if obj.data and obj.data.users > 1:
            obj.data = obj.data.copy()
    select(*scene.objects)


@pytest.mark.parametrize("kind", [pytest.param("vehicle", marks=pytest.mark.slow), "character"])
@pytest.mark.parametrize(
    ("is_baked", "unit", "x"), [(True, 1, 9), (False, 1, 0), (True, 0.01, 9), (False, 0.01, 9)]
)
def test_applying_all_transforms_of_a_whole_rig_changes_nothing(scene, kind, is_baked, unit, x):
    scene.frame_end, scene.unit_settings.scale_length = 6, unit
    add_floor().scale /= unit
    getattr(bpy.ops.wheelcaster, f"add_{kind}")()
    (start,) = starts_in(scene)
    start.location.x, start.rotation_euler.z, start.wheelcaster.start_speed = x / unit, x / 9, 1 / unit
    api.bake()
    before = points_at(start, 6)
    if not is_baked:
        api.clear_bake()
    shown = points_at(start, 4)
    select_all(scene)
    assert bpy.ops.object.transform_apply() == {"FINISHED"}
    assert points_at(start, 4) == approx(shown, abs=1e-4 / unit)
    if is_baked:
        assert points_at(start, 6) == approx(before, abs=1e-4 / unit)
    api.bake()
    assert points_at(start, 6) == approx(before, abs=1e-3 / unit)


@pytest.mark.parametrize("parts", ["body", "wheels", "all but the start"])
@pytest.mark.parametrize("location", [True, False])
def test_applying_transforms_to_some_parts_of_a_baked_rig_changes_nothing(scene, parts, location):
    car = baked_car(scene, location=(30, 20, 0))
    car.start.wheelcaster.steer = 1
    api.bake()
    before = points_at(car.start, 6)
    scene.frame_set(4)
    select_all(scene)
    select(*{"body": [car.body], "wheels": car.wheels}.get(parts, car.start.children_recursive))
    assert bpy.ops.object.transform_apply(location=location) == {"FINISHED"}
    assert points_at(car.start, 6) == approx(before, abs=1e-4)


def test_a_caster_can_be_moved_without_its_tyre(scene):
    wheel = add_vehicle().wheels[0]
    bpy.context.view_layer.update()
    tyre, (x, y, z) = wheel.children[0], wheel.location
    wheel.location.y += 0.1
    tyre.location.y -= 0.1
    bpy.context.view_layer.update()
    assert wheel.location[:] == approx((x, y + 0.1, z))


def test_undoing_back_to_the_step_that_applied_all_transforms_leaves_the_rig_whole(scene, monkeypatch):
    name = baked_car(scene, location=(30, 20, 0)).start.name
    api.bake()
    before = points_at(scene.objects[name], 6)
    scene.frame_set(2)
    select_all(scene)
    bpy.ops.ed.undo_push()
    with monkeypatch.context() as patch:  # In a window, the step is stored before any handler is called.
        patch.setattr(applied, "keep_in_place", lambda _: None)
        bpy.ops.object.transform_apply()
        bpy.ops.ed.undo_push()
    for obj in scene.objects:
        obj.update_tag(refresh={"OBJECT"})
    bpy.context.view_layer.update()
    scene.frame_set(5)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert points_at(bpy.data.objects[name], 6) == approx(before, abs=1e-4)


def test_clearing_all_transforms_of_a_whole_rig_is_left_alone(scene):
    car = add_vehicle(location=(30, 20, 0))
    bpy.context.view_layer.update()
    for obj in scene.objects:
        obj.matrix_basis = Matrix()
    bpy.context.view_layer.update()
    assert car.start.matrix_world == car.wheels[0].matrix_world == Matrix()


def test_clearing_the_location_of_a_baked_start_takes_the_rig_along(scene):
    car = baked_car(scene, location=(30, 20, 0))
    api.bake()
    select(car.start)
    bpy.ops.object.location_clear()
    assert np.array(matrix_at(car.body, 1))[:2, 3] == approx((0, 0), abs=0.01)


@pytest.mark.parametrize(("linked", "name"), [(False, "Wreck"), (True, None)])
def test_remove_traffic_leaves_a_copied_part_and_a_car_of_a_newer_format(scene, linked, name):
    add_floor()
    first, newer = add_traffic(add_lane((0, 0), (0, -90)), count=2)
    newer.start.wheelcaster.format_version = FORMAT_VERSION + 1
    select(shell_of(first))
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.location.x, copy.name = 5, name or copy.name
    bpy.context.view_layer.update()
    place = np.array(copy.matrix_world)
    staying = {"Plane", "Lane", copy.name, *(o.name for o in (newer.start, *newer.start.children_recursive))}
    select(first.start)
    bpy.ops.wheelcaster.remove_traffic()
    assert set(scene.objects.keys()) == staying
    assert np.array(matrix_at(copy, 1)) == approx(place, abs=1e-4)


@pytest.mark.parametrize("disabled", ["before opening", "while open"])
def test_a_linked_rig_keeps_its_direction_through_a_save_without_wheelcaster(scene, tmp_path, disabled):
    add_vehicle()
    asset, shot = save_asset(tmp_path / "sedan.blend"), str(tmp_path / "shot.blend")
    new_file().frame_end = 6
    add_floor()
    rig = override(asset)
    settings = rig.start.wheelcaster
    settings.path, settings.vehicle.mass = curve_through([(0, 0, 0), (0, -30, 0)]), 1234
    mark, settings.indicator = settings.follow.marks.add(), "LEFT"
    mark.object, mark.frame = link("Mark", None, (0, -20, 0)), 60
    key(rig.start, "target_speed", {1: 4})
    api.bake()
    settings.lock_bake, before = True, keys_of(rig.body)
    reopen(shot)
    wheelcaster.unregister()
    try:
        if disabled == "before opening":
            bpy.ops.wm.open_mainfile(filepath=shot)
        bpy.data.objects["Path"].name = "Renamed"
        reopen(shot)
    finally:
        new_file()
        wheelcaster.register()
    bpy.ops.wm.open_mainfile(filepath=shot)
    for _ in range(2):
        (start,) = starts_in(bpy.context.scene)
        settings = start.wheelcaster
        assert (settings.path.name, settings.vehicle.mass, settings.indicator) == ("Renamed", 1234, "LEFT")
        assert [mark.frame for mark in settings.follow.marks] == [60] and settings.lock_bake
        assert Rig.of(start).is_baked and keys_of(Rig.of(start).body) == before
        assert not [key for key in bpy.context.scene.keys() if "overrides" in key]  # noqa: SIM118
        reopen(shot)


def test_flipping_a_two_wheeler_keeps_its_marks_keys_and_tuning(scene):
    start = add_vehicle("bicycle").start
    select(*remove_rig(start, bpy.context.view_layer)[0])
    bpy.ops.wheelcaster.rig_vehicle()
    settings = starts_in(scene)[0].wheelcaster
    assert settings.fork
    settings.vehicle.mass, settings.delivery.smoke, settings.follow.marks.add().object = (
        77,
        True,
        link("Mark"),
    )
    key(settings.id_data, "throttle", {1: 0.5})
    before = keys_of(settings.id_data)
    bpy.ops.wheelcaster.flip_front()
    (start,) = starts_in(scene)
    settings = start.wheelcaster
    assert (settings.vehicle.mass, settings.delivery.smoke, keys_of(start)) == (77, True, before)
    assert [mark.object.name for mark in settings.follow.marks] == ["Mark"]


def test_what_an_older_format_left_unmarked_is_still_known_as_ours(scene):
    car = baked_car(scene)
    (old,) = add_traffic(add_lane((20, 0), (20, -30)), count=1)
    api.bake([car.start])
    data = car.body.animation_data
    data.nla_tracks.new().strips.new("Bake", 1, data.action)
    data.action["wheelcaster_in_strip"], data.action = True, None
    for obj in (old.start, *old.start.children_recursive):
        obj.wheelcaster.rigging.property_unset("given_name")
    car.start.wheelcaster.format_version = old.start.wheelcaster.format_version = 2
    versioning.migrate()
    select(old.start)
    bpy.ops.wheelcaster.remove_traffic()
    assert not [name for name in scene.objects.keys() if name.startswith("Traffic")]  # noqa: SIM118
    api.bake()
    assert not any(action.use_fake_user for action in bpy.data.actions)
