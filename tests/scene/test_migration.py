"""What formats 1 and 2 stored, as it comes in by opening, appending, linking and overriding."""

import shutil
from contextlib import contextmanager

import bpy
import pytest

import wheelcaster
from support import models, scenes
from support.assets import CHECKOUT
from support.linking import reopen
from support.rigs import add_vehicle
from wheelcaster.scene import versioning
from wheelcaster.scene.rig.rigs import Rig, find_start, starts_in
from wheelcaster.scene.status import status_of
from wheelcaster.ui.baking import monitor

FORMAT_1, FORMAT_2 = (str(CHECKOUT / f"tests/fixtures/format_{number}.blend") for number in (1, 2))


def switches(start):
    own = start.wheelcaster
    return [own.collide_with_rigs, own.vehicle.burnout, own.delivery.lights, own.character.walkthrough]


def objects(name):
    return bpy.context.scene.objects[name]


def stale():
    bpy.context.view_layer.update()
    return status_of(bpy.context.view_layer).stale


@contextmanager
def without_migration():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(versioning, "migrate", lambda: None)
        yield


@contextmanager
def edited_by_its_release(path, tmp_path):
    """Opens the file once the block has changed it in its old format."""
    with without_migration():
        bpy.ops.wm.open_mainfile(filepath=path)
        yield
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))


def bring_in(path, link, prefix=""):
    with bpy.data.libraries.load(str(path), link=link) as (found, wanted):
        wanted.objects = [name for name in found.objects if name.startswith(prefix)]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()


def override(path):
    bring_in(path, True, "Truck")
    bpy.context.view_layer.objects.active = objects("Truck")
    bpy.ops.wheelcaster.make_override()


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.parametrize(("path", "on"), [(FORMAT_1, False), (FORMAT_2, True)], ids=["1", "2"])
def test_the_switches_stay_as_they_were_beside_a_new_rig(scene, tmp_path, path, on, link):
    bring_in(path, link, "Truck")
    add_vehicle()
    for _ in range(2):
        assert (switches(objects("Truck")), switches(objects("Sedan"))) == ([on] * 4, [True] * 4)
        reopen(tmp_path / "shot.blend")


@pytest.mark.parametrize("upgrades_asset", [False, True])
def test_an_override_keeps_its_own_switches_and_its_asset_s(scene, tmp_path, upgrades_asset):
    override(asset := shutil.copy(FORMAT_1, tmp_path))
    settings = objects("Truck").wheelcaster
    assert switches(objects("Truck")) == [False] * 4
    settings.collide_with_rigs = settings.delivery.lights = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    if upgrades_asset:
        bpy.ops.wm.open_mainfile(filepath=asset)
        bpy.ops.wm.save_mainfile()
    for _ in range(3):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        assert switches(objects("Truck")) == [True, False, True, False]
        bpy.ops.wm.save_mainfile()


def test_a_new_bake_of_an_old_asset_stays_up_to_date(scene, tmp_path):
    scene.frame_end = 2
    override(FORMAT_1)
    objects("Truck").wheelcaster.path = None
    bpy.ops.wheelcaster.bake()
    reopen(tmp_path / "shot.blend")
    assert stale() == {}
    objects("Truck").wheelcaster.collide_with_rigs = True
    assert stale() == {"Truck": "settings"}


@pytest.mark.slow
def test_an_override_whose_bake_is_the_asset_s_stays_up_to_date(scene, tmp_path):
    scene.frame_end = 48
    bring_in(FORMAT_2, True)
    bpy.context.view_layer.objects.active = objects("Sedan")
    bpy.ops.wheelcaster.make_override()
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        body = Rig.of(objects("Sedan")).body
        assert body.override_library and body.wheelcaster.rest.record
        assert stale() == {}


@pytest.mark.parametrize("way", ["register", "enable"])
def test_a_file_that_was_open_before_the_add_on_is_migrated(scene, way):
    wheelcaster.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=FORMAT_1)
    finally:
        with pytest.MonkeyPatch.context() as patch:
            if way == "enable":  # Blender then hides the file's data.
                patch.setattr(bpy, "data", object())
            wheelcaster.register()
    if way == "enable":
        models.select(objects("Truck"))
        bpy.ops.wheelcaster.add_take()
    assert switches(objects("Truck")) == [False] * 4


@pytest.mark.slow
def test_a_bake_that_was_stale_stays_stale_and_the_others_do_not_turn(scene, tmp_path):
    with edited_by_its_release(FORMAT_2, tmp_path):
        objects("Motorcycle").wheelcaster.vehicle.burnout = False
        trailer = next(start for start in starts_in(bpy.context.scene) if start.wheelcaster.towed_by)
        trailer.wheelcaster.vehicle.mass += 1
        expected = {"Motorcycle": "settings", trailer.name: "settings", "Semi Truck": "other rigs"}
    for _ in range(2):
        assert stale() == expected
        reopen(tmp_path / "new.blend")
    objects("Kerb").location.z += 1
    assert stale()["Sedan"] == "scenery"


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.slow
def test_a_scene_that_is_brought_in_keeps_its_bakes_up_to_date(scene, link):
    with bpy.data.libraries.load(FORMAT_2, link=link) as (found, wanted):
        wanted.scenes = found.scenes
    (layer,) = wanted.scenes[0].view_layers
    bpy.context.view_layer.update()
    layer.update()
    if not link:
        versioning.migrate()  # Blender 4.2 does not say that data has come in.
    assert status_of(layer).stale == {}


@pytest.mark.slow
def test_the_sidebar_finds_an_old_bake_up_to_date_once_it_is_put_in_a_scene(scene):
    scene.frame_end = 48
    bring_in(FORMAT_2, False)
    status = monitor.status(bpy.context.view_layer)
    assert Rig.of(objects("Sedan")).is_baked and "Sedan" not in status.stale
    assert set(status.stale.values()) == {
        "roads"
    }  # The traffic has come without the collection of its lanes.


def test_a_step_that_changes_scenery_or_the_scene_makes_nothing_stale(scene, monkeypatch):
    def step(old):
        old.objects["Kerb"].wheelcaster.collide, old.wheelcaster.keys_per_frame = False, 2

    monkeypatch.setattr(versioning, "SCENE_STEPS", [step])
    bpy.ops.wm.open_mainfile(filepath=FORMAT_2)
    assert not objects("Kerb").wheelcaster.collide
    assert stale() == {}


@pytest.mark.slow
def test_steps_run_once_on_what_is_old_and_never_on_what_is_new(scene, tmp_path, monkeypatch):
    seen = []
    for name in ("OBJECT_STEPS", "RIG_STEPS", "SCENE_STEPS"):
        monkeypatch.setattr(versioning, name, [lambda block, name=name: seen.append((name, block.name))])
    scenes.square("Ice", (0, 0, 0)).wheelcaster.friction = 0.1
    add_vehicle()
    bring_in(FORMAT_2, False, "Kerb")
    reopen(tmp_path / "new.blend")
    assert seen == [("OBJECT_STEPS", "Kerb")]
    bpy.ops.wm.open_mainfile(filepath=FORMAT_2)
    assert {("OBJECT_STEPS", "Fog"), ("RIG_STEPS", "Truck"), ("SCENE_STEPS", "Scene")} <= set(seen)
    seen.clear()
    reopen(tmp_path / "old.blend")
    assert seen == []


@pytest.mark.parametrize("edited", [False, True])
def test_clear_bake_removes_an_extra_of_format_1_unless_it_was_changed(scene, tmp_path, edited):
    if bpy.app.version >= (4, 3):
        pytest.skip("Format 1 knows its extras only in the Blender that baked them.")
    with edited_by_its_release(FORMAT_1, tmp_path):
        if edited:
            objects("Sedan Chase Camera").data.lens = 85
    bpy.ops.wheelcaster.clear_bake()
    left = [obj.name for obj in bpy.data.objects if obj.type == "CAMERA" or "Skid" in obj.name]
    assert left == (["Sedan Chase Camera"] if edited else [])


def test_remove_rig_notices_an_edit_to_a_piece_since_the_upgrade(scene):
    bpy.ops.wm.open_mainfile(filepath=FORMAT_1)
    pieces = [obj for obj in bpy.data.objects if obj.wheelcaster.rigging.piece_of]
    names = [piece.name for piece in pieces]
    pieces[0].data.vertices[0].co.z += 0.1
    models.select(objects("Model"))
    bpy.ops.wheelcaster.remove_rig()
    assert [name for name in names if name in bpy.data.objects] == names[:1] != names


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_rig_of_format_1_that_lost_its_body_gives_the_model_back(scene, tmp_path, when):
    def delete_body():
        bpy.data.objects.remove(Rig.of(find_start(objects("Model"))).body)

    with edited_by_its_release(FORMAT_1, tmp_path):
        whole = len(objects("Model").wheelcaster.rigging.original.mesh.polygons)
        if when == "before":
            delete_body()
    if when == "after":
        delete_body()
    models.select(objects("Model"))
    bpy.ops.wheelcaster.remove_rig()
    assert len(objects("Model").data.polygons) == whole
    assert len(starts_in(bpy.context.scene)) == 4
    assert not any(obj.wheelcaster.rigging.piece_of for obj in bpy.data.objects)
