"""A bake is stale exactly when something that it was made from has changed."""

from itertools import product
from types import SimpleNamespace
from zlib import crc32

import bpy
import pytest

from support import scenes
from support.models import save_and_reopen, select
from support.rigs import add_character, add_floor, add_vehicle, key
from wheelcaster.scene.blender import animation
from wheelcaster.scene.notes import Kind, Note
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.scenery.watch import Watch
from wheelcaster.scene.status import handover, monitor, record_bake, status_of


def objects(name):
    return bpy.data.objects[name]


def settings():
    return objects("Car").wheelcaster


def status():
    bpy.context.view_layer.update()
    return status_of(bpy.context.view_layer)


@pytest.fixture
def shot(scene):
    """A car with keys, a path, marks and extras, among still, moving, instanced and modified scenery."""
    scene.frame_end = 4
    floor = add_floor()
    floor.name = "Floor"
    floor.data.materials.append(bpy.data.materials.new("Tarmac"))
    scenes.key(scenes.square("Lift", (30, 0, 1)), "location", 2, {1: 1, 9: 2})
    wall = scenes.square("Wall", (40, 0, 1))
    wall.modifiers.new("Thick", "SOLIDIFY")
    scenes.key(wall, 'modifiers["Thick"].offset', 0, {1: 0, 9: 1})
    kit = scenes.new_collection("Kit", in_scene=False)
    scenes.instancer("Yard", kit, (50, 0, 1))
    scenes.rising_scatter("Rocks", scenes.square("Rock", collection=kit), [(60, 0, 1)])
    start = add_vehicle().start
    start.name, start.wheelcaster.path = "Car", scenes.curve_through([(0, 0, 0), (0, -50, 0)])
    for index, y in enumerate((-20, -30)):
        start.wheelcaster.follow.marks.add().object = scenes.link(f"Mark {index}", location=(0, y, 0))
    key(start, "target_speed", {1: 5, 9: 8})
    for name in ("chase_camera", "skid_marks", "channels"):
        setattr(start.wheelcaster.delivery, name, True)
    assert status().unbaked == ["Car"]
    bpy.ops.wheelcaster.bake()


CHANGES = [
    ("settings", lambda: settings().vehicle.front, "frequency", 2.5),
    ("settings", lambda: settings().delivery, "smoke", True),
    ("settings", lambda: objects("Car").location, "x", 1),
    ("settings", lambda: Rig.of(objects("Car")).wheels[0].wheelcaster.rest.location, "y", -2),
    ("settings", lambda: animation.curves(objects("Car"))[0].keyframe_points[1].co, "y", 20),
    ("path", lambda: objects("Path").data.splines[0].bezier_points[1], "tilt", 1),
    ("path", lambda: objects("Path").scale, "y", 2),
    ("marks", lambda: objects("Mark 1").location, "y", -35),
    ("marks", lambda: settings().follow.marks[0], "hold", 5),
    ("scenery", lambda: objects("Floor").data.vertices[0].co, "z", 1),
    ("scenery", lambda: objects("Floor").wheelcaster, "collide", False),
    ("scenery", lambda: bpy.data.materials["Tarmac"].wheelcaster, "friction", 0.5),
    ("scenery", lambda: objects("Lift").location, "x", 20),
    ("scenery", lambda: objects("Wall"), "hide_viewport", True),
    ("scenery", lambda: objects("Wall").modifiers[0], "thickness", 1),
    ("scenery", lambda: objects("Rock").location, "z", 1),
    ("scenery", lambda: bpy.data.node_groups["Nodes"].nodes["Vector Math"], "operation", "ADD"),
    ("scene", lambda: bpy.context.scene, "frame_end", 9),
    ("scene", lambda: bpy.context.scene.render, "fps", 30),
]


@pytest.mark.slow
def test_each_change_is_named_and_taking_it_back_makes_the_bake_good_again(shot):
    for cause, holder, name, value in CHANGES:
        before = getattr(holder(), name)
        setattr(holder(), name, value)
        assert status().stale == {"Car": cause}, name
        setattr(holder(), name, before)
        assert not status().stale, name
    settings().follow.marks.move(0, 1)
    assert status().stale == {"Car": "marks"}
    settings().follow.marks.move(0, 1)
    select(objects("Path"))
    bpy.ops.object.delete()
    assert status().stale == {"Car": "path"}
    settings().lock_bake = True
    assert not status().stale


def test_what_cannot_change_the_motion_leaves_the_bake_up_to_date(shot, scene, tmp_path):
    rig = Rig.of(objects("Car"))
    scene.frame_set(7)
    scenes.link("Lamp", bpy.data.lights.new("Lamp", "SUN")).parent = rig.body
    rig.body.delta_location.z = 0.1
    rig.body.keyframe_insert("delta_location")
    settings().follow.preview, settings().follow.mark_index = False, 1
    settings().delivery.made.chase_camera.data.lens = 20
    bpy.data.materials["Tarmac"].diffuse_color = (1, 0, 0, 1)
    objects("Path").hide_viewport = True
    for name in ("Yard", "Lift", "Car"):
        objects(name).hide_set(True)
    add_character(location=(100, 0, 0)).start.name = "Walker"
    for name, mode in product(("Floor", "Wall"), ("EDIT", "OBJECT")):
        if mode == "EDIT":
            select(objects(name))
        bpy.ops.object.mode_set(mode=mode)
        assert not status().stale
    for obj in [obj for obj in bpy.data.objects if obj.name != "Walker"]:
        obj.name = obj.name[::-1]
    save_and_reopen(tmp_path / "shot.blend")
    assert status()[:2] == ({}, ["Walker"])


def test_still_scenery_counts_as_it_is_read_and_not_as_it_was_made(shot):
    floor = objects("Floor")
    floor.data.uv_layers[0].uv[0].vector.x = 0.5
    floor.vertex_groups.new(name="Bump").add([0], 0.0, "REPLACE")
    floor.modifiers.new("Bump", "DISPLACE").vertex_group = "Bump"
    assert not status().stale
    floor.vertex_groups[0].add([0], 1.0, "REPLACE")
    floor.data.update()
    assert status().stale == {"Car": "scenery"}


def test_scenery_that_turns_to_face_a_rig_is_the_same_at_every_frame(shot, scene):
    scenes.square("Sign", (9, 0, 3)).constraints.new("TRACK_TO").target = Rig.of(objects("Car")).body
    bpy.ops.wheelcaster.bake()
    scene.frame_set(4)
    assert not status().stale


def test_new_contents_under_the_same_name_count_for_scenery_that_moves(shot, tmp_path):
    image, cache = bpy.data.images.new("Heights", 2, 2), tmp_path / "lift.mdd"
    image.filepath_raw = str(tmp_path / "heights.png")
    image.save()
    cache.write_bytes(bytes(8))
    texture = objects("Lift").modifiers.new("Bumps", "DISPLACE").texture = bpy.data.textures.new("", "IMAGE")
    texture.image = image
    objects("Lift").modifiers.new("Cache", "MESH_CACHE").filepath = str(cache)
    bpy.ops.wheelcaster.bake()
    cache.write_bytes(bytes(8))
    assert not status().stale
    cache.write_bytes(bytes(12))
    assert status().stale == {"Car": "scenery"}
    bpy.ops.wheelcaster.bake()
    image.pixels[0] = 1
    image.save()
    assert status().stale == {"Car": "scenery"}


def test_what_drives_a_control_counts_wherever_it_is_stored(shot, scene):
    scene["pace"], scene["other"] = 1.0, 1.0
    driver = objects("Car").driver_add("wheelcaster.brake").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, '["pace"]'
    bpy.ops.wheelcaster.bake()
    scene["other"] = 0.0
    assert not status().stale
    scene["pace"] = 0.0
    assert status().stale == {"Car": "settings"}


@pytest.mark.parametrize("locked", [False, True])
def test_another_rig_counts_where_it_could_be_met(shot, locked):
    parked = add_vehicle(location=(200, 0, 0)).start
    assert not status().stale
    for x, expected in ((300, {}), (3, {"Car": "other rigs"})):
        parked.wheelcaster.lock_bake, parked.location.x = False, x
        bpy.ops.wheelcaster.bake(selected_only=True)
        parked.wheelcaster.lock_bake = locked
        assert status().stale == expected
    bpy.ops.wheelcaster.bake()
    assert not status().stale
    bpy.data.batch_remove([parked, *parked.children_recursive])
    assert status().stale == {"Car": "other rigs"}


def test_a_far_rig_that_is_driven_counts_until_its_bake_shows_where_it_goes(shot):
    far = add_vehicle(location=(200, 0, 0)).start
    far.wheelcaster.throttle = 1
    assert status().stale == {"Car": "other rigs"}
    bpy.ops.wheelcaster.bake(selected_only=True)
    assert not status().stale


@pytest.mark.parametrize("edited", [False, True])
def test_another_blender_finds_a_bake_as_it_was_saved(shot, tmp_path, monkeypatch, edited):
    objects("Lift").location.x += edited
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    monkeypatch.setattr(handover, "BUILD", "another")
    monkeypatch.setattr("wheelcaster.scene.status.structs.crc32", lambda data, value: crc32(data, value + 1))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert bool(status().stale) == edited
    objects("Lift").location.x += 1
    assert status().stale


def test_warnings_stay_with_their_rig_and_lead_to_it_and_the_frame(scene, tmp_path):
    scene.frame_end = 12
    add_floor()
    ram, parked = add_vehicle().start, add_vehicle(location=(0, -7, 0)).start
    ram.name, parked.name, ram.wheelcaster.start_speed = 'A "frame 3"', "B", 10
    add_character(location=(90, 0, 0)).start.name = "Walker"
    bpy.ops.wheelcaster.bake()
    bpy.ops.wheelcaster.bake(selected_only=True)
    ram.name, parked.name = "Ram", "Parked"
    save_and_reopen(tmp_path / "shot.blend")
    (note,) = status().notes
    assert note.frame == pytest.approx(1 + 24 * (7 - 4.55) / 10, abs=1)
    assert note.subject in ("Ram", "Parked") and " hits " in note.text
    bpy.ops.wheelcaster.go_to_warning(subject=note.subject, frame=note.frame)
    assert (bpy.context.object.name, bpy.context.scene.frame_current) == (note.subject, note.frame)
    assert not status().stale
    other = {"Ram": "Parked", "Parked": "Ram"}[note.subject]
    bpy.data.batch_remove([objects(note.subject), *objects(note.subject).children_recursive])
    assert status().stale == {other: "other rigs"} and not status().notes


def test_a_warning_about_scenery_leads_to_its_object_until_the_next_bake(shot):
    rigs = [Rig.of(objects("Car"))]
    record_bake(
        bpy.context.view_layer,
        rigs,
        [Note("Left out.", Kind.SCENERY, objects("Wall")), Note("No subject.", Kind.HINT)],
    )
    assert [note[1:] for note in status().notes] == [("Wall", None, "SCENERY"), ("", None, "HINT")]
    objects("Wall").name = "Fence"
    with pytest.raises(RuntimeError, match='"Wall" has been renamed'):
        bpy.ops.wheelcaster.go_to_warning(subject="Wall")
    record_bake(bpy.context.view_layer, rigs, [])
    assert not status().notes


@pytest.mark.slow
def test_a_tractor_is_stale_once_its_trailer_has_changed(scene):
    scene.frame_end = 2
    add_floor()
    add_vehicle().start.name = "Car"
    bpy.ops.wheelcaster.add_trailer()
    trailer = bpy.context.object
    bpy.ops.wheelcaster.bake()
    assert not status().stale
    trailer.wheelcaster.vehicle.mass *= 2
    assert status().stale == {"Car": "other rigs", trailer.name: "settings"}


@pytest.mark.slow
def test_a_heavy_scene_is_looked_over_from_a_timer_and_never_while_drawing(shot, monkeypatch):
    for name in ("QUICK", "PATIENCE"):
        monkeypatch.setattr(monitor, name, 0)
    monkeypatch.setattr(
        monitor, "bpy", SimpleNamespace(app=SimpleNamespace(background=False), context=bpy.context)
    )
    work, redraws, layer = [], [], bpy.context.view_layer
    monkeypatch.setattr(monitor, "Timer", lambda step: SimpleNamespace(start=lambda: work.append(step)))
    watcher = monitor.Monitor(lambda: redraws.append(1), Watch(lambda: None), lambda: None)
    objects("Floor").location.z = -1
    layer.update()
    assert not watcher.status(layer).stale
    slices = list(iter(work[0], None))
    assert len(slices) > 5 and len(redraws) == 2  # One shows Checking, and one the verdict.
    assert watcher.status(layer).stale == {"Car": "scenery"}
