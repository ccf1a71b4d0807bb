"""Rigs that are linked from an asset's file, and directed in a shot through a library override."""

import shutil

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from support import stored
from support.assets import CHECKOUT
from support.linking import link, new_file, override, reopen, save_asset
from support.players import gap, shown_points
from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, position_at
from support.scenes import instancer
from support.streets import add_lane, fill
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.rig.rigs import Rig, starts_in
from wheelcaster.scene.rig.towing import combination

FRAMES = [1, 10, 24]


@pytest.fixture
def asset(scene, tmp_path):
    add_vehicle()
    return save_asset(tmp_path / "sedan.blend")


def new_shot():
    new_file().frame_end = FRAMES[-1]
    add_floor()


def only_rig():
    (start,) = starts_in(bpy.context.scene)
    bpy.context.view_layer.objects.active = start
    return Rig.of(start)


def change_everything(group):
    """Gives each stored property of a group, and of all within it, a value that is not the asset's."""
    for name, field in group.__annotations__.items():
        about, value = group.bl_rna.properties[name], getattr(group, name)
        if "get" in field.keywords or name in ("role", "format_version"):
            continue
        if about.type == "COLLECTION":
            for _ in range(2):
                change_everything(value.add())
        elif isinstance(value, bpy.types.PropertyGroup):
            change_everything(value)
        elif about.type == "POINTER":
            kind = about.fixed_type.identifier
            blocks = {"Mesh": bpy.data.meshes}.get(kind) or getattr(bpy.data, f"{kind.lower()}s")
            setattr(group, name, blocks.get("Plane") or blocks.new("Plane"))
        elif about.type == "ENUM":
            setattr(group, name, next(each for each in about.enum_items.keys() if each != value))  # noqa: SIM118
        elif about.type in ("FLOAT", "INT"):
            step = np.where(np.array(value) + 1 <= about.hard_max, 1, -1)
            setattr(group, name, (np.array(value) + step).tolist())
        else:
            setattr(group, name, "text" if about.type == "STRING" else not value)
        assert about.type in ("COLLECTION", "POINTER") or group.is_property_set(name)


def test_every_setting_of_an_override_is_stored_in_the_shot(asset, tmp_path):
    new_shot()
    start = override(asset).start
    change_everything(start.wheelcaster)
    changed = {path: value for path, value in stored.settings().items() if path.startswith(repr(start))}
    assert len(changed) > 150
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        found = stored.settings()
        assert {path: found.get(path) for path in changed} == changed


def direct(rig):
    """A preset, a path with a mark, two takes, every extra, and a bake."""
    settings = rig.start.wheelcaster
    rig.start.location, rig.start.rotation_euler = (4, 1, 0), (0, 0, 0.5)
    bpy.context.view_layer.update()
    bpy.ops.wheelcaster.apply_preset(preset="sports")
    settings.start_speed, rig.wheels[0].wheelcaster.radius = 9, 0.34
    bpy.ops.wheelcaster.add_path()
    settings.path.data.splines[0].bezier_points[1].co.x += 2
    mark = settings.follow.marks.add()
    mark.object, mark.use_speed, mark.speed = bpy.data.objects.new("Mark", None), True, 6
    mark.object.location = settings.path.matrix_world @ settings.path.data.splines[0].bezier_points[1].co
    bpy.context.scene.collection.objects.link(mark.object)
    only_rig()
    key(rig.start, "target_speed", {1: 9, 24: 3})
    bpy.ops.wheelcaster.add_take()
    key(rig.start, "handbrake", {8: 0, 10: 1})
    for name, field in settings.delivery.bl_rna.properties.items():
        if field.type == "BOOLEAN":
            setattr(settings.delivery, name, True)
    bpy.ops.wheelcaster.bake()


def seen():
    """Where all that the shot shows of the rig is, and what its channels and cameras say."""
    rig = only_rig()
    cameras = sorted(
        (obj for obj in rig.start.children_recursive if obj.type == "CAMERA"), key=lambda o: o.name
    )
    places = [position_at(camera, frame) for camera in cameras for frame in FRAMES]
    return (
        [shown_points(rig.start, [frame]) for frame in FRAMES],
        np.array(places),
        rig.body["wheelcaster_speed"],
    )


def assert_same(found, expected):
    assert max(map(gap, found[0], expected[0])) < 1e-3
    assert found[1] == approx(expected[1], abs=1e-3)
    assert found[2] == approx(expected[2], abs=1e-3)


def remodel():
    """Gives the asset a new mesh and a new part, neither of which changes the body's outline."""
    shell = bpy.data.objects["Sedan Shell"]
    shell.data = shell.data.copy()
    shell.data.name = "Facelift"
    badge = bpy.data.objects.new("Badge", shell.data.copy())
    badge.data.transform(Matrix.Translation((0, 0, 0.7)) @ Matrix.Scale(0.1, 4))
    badge.parent, badge.wheelcaster.collide = shell, False
    shell.users_collection[0].objects.link(badge)


@pytest.mark.slow
def test_an_override_is_directed_like_an_appended_car_and_outlasts_a_new_mesh(asset, tmp_path):
    new_shot()
    direct(override(asset))
    reopen(shot := tmp_path / "shot.blend")
    takes = stored.take_keys()
    bpy.ops.wm.open_mainfile(filepath=str(asset))
    remodel()
    bpy.ops.wm.save_mainfile()

    new_shot()
    bpy.context.scene.collection.children.link(link(asset, link=False))
    direct(only_rig())
    reopen(tmp_path / "appended.blend")
    expected = seen()

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert bpy.context.scene.objects["Sedan Shell"].data.name == "Facelift"
    assert_same(seen(), expected)
    assert len(takes) == 2 and stored.take_keys() == takes
    count = len(bpy.context.scene.objects)
    bpy.ops.wheelcaster.bake()
    reopen(shot)
    assert_same(seen(), expected)
    assert len(bpy.context.scene.objects) == count

    bpy.ops.wheelcaster.clear_bake()
    reopen(shot)
    rig = only_rig()
    assert not rig.is_baked and not any(keys_of(*rig.moving))
    assert position_at(rig.body, 24) == approx((4, 1, 0), abs=1e-5)
    assert {obj.name for obj in bpy.context.scene.objects if not obj.override_library} == {
        "Plane",
        "Mark",
        "Sedan Path",
    }


def test_two_overrides_of_one_asset_are_two_cars(asset, tmp_path):
    new_shot()
    for x, speed in ((0, 5), (10, -3)):
        start = override(asset, (x, 0, 0)).start
        start.wheelcaster.start_speed, start.wheelcaster.delivery.chase_camera = speed, True
    bpy.ops.wheelcaster.bake()
    reopen(tmp_path / "shot.blend")
    ends = [position_at(Rig.of(start).body, 13)[:2] for start in starts_in(bpy.context.scene)]
    assert np.array(ends) == approx(np.array([(0, -2.5), (10, 1.5)]), abs=0.1)
    assert len({start.wheelcaster.delivery.made.chase_camera for start in starts_in(bpy.context.scene)}) == 2


@pytest.mark.parametrize("add", [add_vehicle, add_character])
def test_a_live_drive_of_an_override_is_a_take_in_the_shot(scene, tmp_path, add):
    add()
    asset = save_asset(tmp_path / "asset.blend")
    new_shot()
    session = Session(bpy.context.scene, bpy.context.view_layer, override(asset).start)
    session.keys.press("forward")
    for _ in range(20):
        session.advance(1 / 24 + 1e-9)
    frame, end = session.simulation.frame, session.actor.pose().position
    session.keep()
    reopen(tmp_path / "shot.blend")
    assert np.linalg.norm(end) > 0.3
    for _ in range(2):
        assert position_at(only_rig().body, frame) == approx(end, abs=1e-3)
        bpy.ops.wheelcaster.bake()


@pytest.mark.parametrize("way", ["instance", "collection", "objects", "system override"])
def test_the_button_makes_any_linked_rig_one_that_bakes(asset, tmp_path, way):
    new_shot()
    scene, place = bpy.context.scene, (7, 2, 0) if way == "instance" else (0, 0, 0)
    if way == "instance":
        override(asset, place)
    else:
        if way == "objects":
            for obj in link(asset).objects:
                scene.collection.objects.link(obj)
        elif way == "collection":
            scene.collection.children.link(link(asset))
        else:
            link(asset).override_hierarchy_create(scene, bpy.context.view_layer)
        bpy.context.view_layer.update()
        if way != "system override":
            with pytest.raises(RuntimeError, match=r'"Sedan" is linked from another file.*Make Override'):
                bpy.ops.wheelcaster.bake()
        bpy.context.view_layer.objects.active = scene.objects["Sedan Shell"]
        bpy.ops.wheelcaster.make_override()
    assert not bpy.ops.wheelcaster.make_override.poll()
    only_rig().start.wheelcaster.start_speed = 4
    bpy.ops.wheelcaster.bake()
    reopen(tmp_path / "shot.blend")
    rig = only_rig()
    assert rig.start.wheelcaster.start_speed == 4
    assert len(bpy.context.scene.objects) == 12
    assert position_at(bpy.context.scene.objects["Sedan Shell"], 13) == approx(
        np.add(place, (0, -2, 0)), abs=0.1
    )


def test_a_take_and_extras_that_came_with_the_asset_stay_whole(scene, tmp_path):
    scene.frame_end = FRAMES[-1]
    floor, start = add_floor(), add_vehicle().start
    key(start, "throttle", {1: 1})
    bpy.ops.wheelcaster.add_take()
    start.wheelcaster.delivery.skid_marks = start.wheelcaster.delivery.chase_camera = True
    bpy.ops.wheelcaster.bake()
    bpy.data.objects.remove(floor)
    asset = save_asset(tmp_path / "baked.blend")
    new_shot()
    rig = override(asset)
    with pytest.raises(RuntimeError, match=r'comes from "baked\.blend"'):
        bpy.ops.wheelcaster.remove_take()
    bpy.ops.wheelcaster.add_take()
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.handbrake = 20, 1
    bpy.ops.wheelcaster.bake()
    marks, end = len(rig.start.wheelcaster.delivery.made.skid_marks.data.polygons), position_at(rig.body, 24)
    reopen(tmp_path / "shot.blend")
    rig = only_rig()
    assert len(rig.start.wheelcaster.delivery.made.skid_marks.data.polygons) == marks > 20
    assert position_at(rig.body, 24) == approx(end)
    bpy.ops.wheelcaster.remove_take()
    bpy.ops.wheelcaster.clear_bake()
    reopen(tmp_path / "shot.blend")
    assert len(only_rig().start.wheelcaster.takes) == 2
    assert position_at(only_rig().body, 24) == approx((0, 0, 0))


def test_an_asset_in_format_1_keeps_the_changes_of_a_shot(scene, tmp_path):
    asset = shutil.copy(CHECKOUT / "tests" / "fixtures" / "format_1.blend", tmp_path)
    new_shot()
    with bpy.data.libraries.load(asset, link=True) as (source, linked):
        linked.objects = [name for name in source.objects if name.startswith("Truck")]
    for obj in linked.objects:
        bpy.context.scene.collection.objects.link(obj)
    only_rig()
    bpy.ops.wheelcaster.make_override()
    settings = only_rig().start.wheelcaster
    settings.path, settings.follow.cornering, settings.delivery.chase_camera = None, 0.5, True
    bpy.ops.wheelcaster.bake()
    end = position_at(only_rig().body, 24)
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        rig = only_rig()
        assert (rig.start.wheelcaster.follow.cornering, rig.start.wheelcaster.path) == (0.5, None)
        assert position_at(rig.body, 24) == approx(end)
        bpy.ops.wheelcaster.bake()


@pytest.mark.parametrize("way", ["instance", "objects"])
def test_a_linked_lorry_brings_its_trailer(scene, tmp_path, way):
    add_vehicle("semi_truck")
    bpy.ops.wheelcaster.add_trailer(preset="semi_trailer")
    asset = save_asset(tmp_path / "lorry.blend")
    new_shot()
    if way == "instance":
        override(asset)
    else:
        for obj in link(asset).objects:
            bpy.context.scene.collection.objects.link(obj)
        bpy.context.view_layer.objects.active = bpy.context.scene.objects["Semi Truck"]
        bpy.ops.wheelcaster.make_override()
    bpy.context.object.wheelcaster.start_speed = 4
    bpy.ops.wheelcaster.bake()
    reopen(tmp_path / "shot.blend")
    tractor, trailer = combination(starts_in(bpy.context.scene)[0])
    for start in (tractor, trailer):
        body = Rig.of(start).body
        assert position_at(body, 13) - position_at(body, 1) == approx((0, -2, 0), abs=0.1)


def test_traffic_that_is_copied_from_an_override_leaves_it_whole(asset, tmp_path, capfd):
    new_shot()
    root = override(asset).start.users_collection[0]
    fill(add_lane((9, 20), (9, -20)), count=1, collection="Asset")
    assert {obj.override_library.hierarchy_root for obj in root.all_objects} == {root}
    reopen(tmp_path / "shot.blend")
    assert "ERROR" not in "".join(capfd.readouterr())


def test_a_bake_of_a_mere_instance_asks_for_an_override(asset):
    new_shot()
    instancer("Taxi", link(asset))
    with pytest.raises(RuntimeError, match=r'"Taxi" is linked.*Make Override'):
        bpy.ops.wheelcaster.bake()
