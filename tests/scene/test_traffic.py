"""Traffic from Add Traffic to its keys."""

import csv
from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, position_at
from support.scenes import link, new_collection
from support.shots import put_mark
from support.streets import add_lane, add_ring, add_traffic, played, select, shell_of
from wheelcaster.scene.baking import bake
from wheelcaster.scene.blender import animation
from wheelcaster.scene.export.clip import sample_clip
from wheelcaster.scene.live.session import Session
from wheelcaster.scene.rig.rigs import Rig, starts_in
from wheelcaster.scene.rig.traffic import cars_among
from wheelcaster.scene.status import status_of

ALONG_X = (0, 0, pi / 2)


@pytest.fixture(autouse=True)
def floor(scene):
    return add_floor()


def baked(frames, starts=None):
    scene = bpy.context.scene
    scene.frame_end = frames
    return bake(scene, bpy.context.view_layer, starts or starts_in(scene))


def garage(*presets):
    """A collection of rigs that is not in the scene."""
    collection = new_collection("Garage", in_scene=False)
    collection.use_fake_user = True
    for preset in presets:
        start = add_vehicle(preset, location=(0, 500, 0)).start
        for obj in (start, *start.children_recursive):
            obj.users_collection[0].objects.unlink(obj)
            collection.objects.link(obj)
    return collection


def sedans(*lanes, **settings):
    return add_traffic(*lanes, collection=garage("sedan").name, **settings)


def contents():
    return [
        len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "collections", "curves")
    ]


def test_cars_are_varied_rigs_in_a_collection_that_share_their_meshes():
    rigs = add_traffic(add_ring(60), count=14, speed=10, seed=3)
    (group,) = {rig.start.users_collection[0] for rig in rigs}
    assert len(rigs) == 14 and len(group.objects) == sum(1 + len(r.start.children_recursive) for r in rigs)
    assert len({shell_of(rig).data for rig in rigs}) == 5
    paints = {
        s.material.diffuse_color[:] for r in rigs for s in shell_of(r).material_slots if s.link == "OBJECT"
    }
    speeds = [rig.start.wheelcaster.target_speed for rig in rigs]
    assert len(paints) > 4 and len(set(speeds)) == 14 and np.mean(speeds) == approx(10, rel=0.05)
    group.wheelcaster.speed = 2 * np.mean(speeds)
    assert [rig.start.wheelcaster.target_speed for rig in rigs] == approx(2 * np.array(speeds))


@pytest.mark.slow
def test_the_same_seed_gives_the_same_traffic_and_removing_it_leaves_nothing():
    ring, source, runs = add_ring(40), garage("sedan", "van"), []
    for seed in (1, 1, 2):
        rigs = add_traffic(ring, count=5, seed=seed, collection=source.name)
        rigs[-1].start.wheelcaster.delivery.chase_camera = seed == 2
        baked(12)
        runs.append(played(rigs, [1, 12])[0])
        bpy.ops.wheelcaster.remove_traffic()
        assert len(bpy.context.scene.objects) == 2 and not bpy.data.actions and len(bpy.data.collections) == 1
    assert (runs[0] == runs[1]).all() and np.abs(runs[0] - runs[2]).max() > 1


def test_too_many_cars_are_refused_with_the_number_that_fits():
    lane, before = add_lane((0, 0), (70, 0)), contents()
    with pytest.raises(RuntimeError, match=r'"Lane" has room for \d+ cars, not 50') as caught:
        add_traffic(lane, count=50)
    assert contents() == before
    fitting = int(str(caught.value).split("room for ")[1].split()[0])
    with pytest.raises(RuntimeError, match="has room"):
        add_traffic(lane, count=fitting + 1)
    assert len(add_traffic(lane, count=fitting)) == fitting > 5


def test_lanes_that_are_too_close_to_pass_are_named():
    with pytest.raises(RuntimeError, match=r'room for 0 cars.*"East" and "West" are too close'):
        add_traffic(add_lane((0, 0), (90, 0), name="East"), add_lane((90, 2), (0, 2), name="West"))


@pytest.mark.parametrize(
    ("points", "settings", "message"),
    [
        (None, {}, "No curve is selected"),
        ([(900, 0), (1100, 0)], {}, 'The lane "Lane" has no ground under it at X 100'),
        ([(0, 0), (90, 0)], {"count": 10**9}, "1 to 2,000"),
        ([(0, 0), (90, 0)], {"count": 0}, "1 to 2,000"),
        ([(0, 0), (9e5, 0)], {}, "200 km"),
        ([(0, 0), (90, 0)], {"collection": "Shed"}, '"Shed" has no vehicle'),
        ([(0, 0), (90, 0)], {"collection": "Barn"}, 'no collection "Barn"'),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(points, settings, message):
    new_collection("Shed")
    lanes = [add_lane(*points)] if points else []
    before = contents()
    with pytest.raises(RuntimeError, match=message):
        add_traffic(*lanes, **settings)
    assert contents() == before


@pytest.mark.slow
def test_cars_are_hidden_outside_an_open_lane_after_reopening_and_come_back_with_clear_bake(tmp_path):
    sedans(add_lane((0, 0), (80, 0)), count=3)
    baked(170)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "street.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "street.blend"), use_scripts=False)
    rigs = [Rig.of(start) for start in cars_among(bpy.context.scene.objects)]
    places, shown, speeds, _ = played(rigs, range(1, 171))
    moving = shown[1:] & shown[:-1]
    assert np.diff(places[..., 0], axis=0)[moving] == approx(speeds[1:][moving] / 24, rel=0.02)
    assert not shown.all(axis=0).any() and shown[-20:].any(axis=0).all() and speeds[shown].min() > 9
    keys = keys_of(*(rig.body for rig in rigs))
    bpy.context.scene.frame_set(int((~shown[:, 0]).argmax()) + 1)
    assert not shell_of(rigs[0]).visible_get()
    assert baked(170).notes == [] and keys_of(*(rig.body for rig in rigs)) == keys
    bpy.ops.wheelcaster.clear_bake()
    assert shell_of(rigs[0]).visible_get() and not shell_of(rigs[0]).animation_data
    assert not bpy.data.actions and len(bpy.context.scene.objects) == 2 + 3 * 11


@pytest.mark.slow
def test_a_keyed_stop_line_makes_a_queue_with_brake_lights_that_then_goes_on():
    rigs = sedans(add_lane((0, 0), (400, 0)), count=3, speed=8)
    for rig, x in zip(rigs, (40, 25, 10), strict=True):
        rig.start.location.x = x
    bpy.ops.wheelcaster.add_stop_line(location=(70, 5, 0))
    line = bpy.context.object
    key(line, "traffic.stop", {1: True, 330: False})
    baked(520)
    places, _, speeds, brakes = played(rigs, [325, 520])
    assert speeds[0].max() < 0.5 and 66 < places[0, 0, 0] < 68 and brakes[0].min() > 0.1
    assert speeds[1].min() > 4 and (places[1, :2, 0] > 70).all()
    lamps = [rig.start.wheelcaster.delivery.made.lights for rig in rigs]
    assert len({each.data for each in lamps}) == 1 and lamps[0].data.polygons
    for frame, brightness in ((325, 1), (400, 0.3)):
        bpy.context.scene.frame_set(frame)
        assert [each["wheelcaster_brake_lamp"] for each in lamps] == approx([brightness] * 3)
    assert not status_of(bpy.context.view_layer).stale
    line.location.x += 5
    assert len(status_of(bpy.context.view_layer).stale) == 3


@pytest.mark.slow
def test_they_queue_behind_a_baked_hero_that_cuts_in_and_brakes_and_then_go_on():
    hero = add_vehicle(location=(45, 3.5, 0), rotation=ALONG_X)
    settings = hero.start.wheelcaster
    settings.path, settings.follow.guided = (
        add_lane((45, 3.5), (55, 3.5), (75, 0), (400, 0), name="Path"),
        True,
    )
    settings.start_speed = 9
    key(hero.start, "target_speed", {90: 9, 130: 0, 300: 0, 350: 14})
    baked(480)
    rigs = sedans(add_lane((0, 0), (400, 0)), count=2, speed=12)
    for rig, x in zip(rigs, (30, 10), strict=True):
        rig.start.location.x = x
    keys = keys_of(hero.body)
    baked(480, [rigs[0].start])
    _, _, speeds, _ = played([hero, *rigs], range(1, 481, 4))
    assert speeds[74, 1:].max() < 1 and speeds[-1, 1:].min() > 5 and keys_of(hero.body) == keys


@pytest.mark.slow
@pytest.mark.parametrize("locked", [False, True])
def test_a_hero_that_runs_into_a_car_knocks_it_on_unless_it_is_locked(locked):
    (car,) = sedans(add_lane((0, 0), (300, 0)), count=1, speed=3)
    car.start.location.x = 30
    baked(60)
    car.start.wheelcaster.lock_bake, line = locked, position_at(car.body, 60)
    hero = add_vehicle(location=(10, 0, 0), rotation=ALONG_X)
    hero.start.wheelcaster.start_speed = 14
    notes = baked(60).notes
    assert any(f'"{hero.start.name}" hits "{car.start.name}"' in each.text for each in notes)
    end = position_at(car.body, 60)
    assert end == approx(line) if locked else end[0] > line[0] + 2
    assert end[0] - position_at(hero.body, 60)[0] > 4


@pytest.mark.slow
def test_they_stop_for_a_character():
    (car,) = sedans(add_lane((0, 0), (300, 0)), count=1, speed=6)
    car.start.location.x = 10
    add_character(location=(28, 0, 0))
    baked(150)
    assert 20 < position_at(car.body, 150)[0] < 25


@pytest.mark.parametrize(("unit", "fps"), [(1, 24), pytest.param(0.01, 50, marks=pytest.mark.slow)])
def test_keyed_tyres_stand_on_a_sloping_bend_and_roll_without_slip(floor, unit, fps):
    scene, slope = bpy.context.scene, 0.1
    scene.unit_settings.scale_length, scene.render.fps = unit, fps
    floor.rotation_euler.x, floor.scale = slope, [1 / unit] * 3
    for rig in sedans(add_ring(14 / unit, z=2 / unit), count=1):
        baked(40)
        hubs, axles, turns = [], [], []
        for frame in range(1, 41):
            scene.frame_set(frame)
            hubs.append([wheel.matrix_world.translation * unit for wheel in rig.wheels])
            axles.append([wheel.matrix_world.col[0].xyz.normalized() for wheel in rig.wheels])
            turns.append([wheel.rotation_euler.x for wheel in rig.wheels])
        hubs, axles, normal = np.array(hubs), np.array(axles), np.array((0, -np.sin(slope), np.cos(slope)))
        radius, half = rig.wheels[0].wheelcaster.radius, rig.wheels[0].wheelcaster.width / 2
        tilts = axles @ normal
        assert hubs @ normal == approx(radius * np.sqrt(1 - tilts**2) + half * np.abs(tilts), abs=0.002)
        steps = np.diff(hubs, axis=0)
        rolled = np.linalg.norm(steps, axis=2)
        assert np.ptp(turns, axis=0) * radius == approx(rolled.sum(axis=0), rel=0.01)
        assert np.abs((steps * (axles[1:] + axles[:-1]) / 2).sum(axis=2) / rolled).max() < 0.02


@pytest.mark.slow
def test_a_car_with_keys_and_a_camera_of_its_own_stays_in_the_traffic():
    first, second = sedans(add_ring(50), count=2)
    baked(100)
    before = played([first, second], [50, 100])[0]
    first.start.wheelcaster.delivery.chase_camera = True
    key(second.start, "target_speed", {50: second.start.wheelcaster.target_speed, 51: 0})
    baked(100)
    places, _, speeds, _ = played([first, second], [50, 100])
    assert places[0] == approx(before[0], abs=1e-3) and speeds[0, 1] - speeds[1, 1] > 3
    assert first.start.wheelcaster.delivery.made.chase_camera


@pytest.mark.slow
@pytest.mark.parametrize("way", ["DRIVEN", "GUIDED"])
def test_a_car_taken_out_of_the_traffic_follows_its_lane_as_a_path_and_is_never_hidden(way):
    (car,) = sedans(add_lane((0, 0), (60, 0)), count=1)
    car.start.location.x = 50
    baked(40)
    assert not played([car], range(1, 41))[1].all()
    bpy.ops.wheelcaster.leave_traffic(way=way)
    job = baked(40)
    places, shown, _, _ = played([car], range(1, 41))
    assert not any(motion.background for motion in job.motions) and shown.all()
    assert places[-1, 0, 0] > 55 and np.abs(places[..., 1]).max() < 0.1


@pytest.mark.slow
def test_a_car_leaves_the_traffic_within_the_shot_when_its_controls_are_used():
    ahead, behind = sedans(add_lane((0, 0), (400, 0)), count=2)
    ahead.start.location.x, behind.start.location.x = 50, 20
    key(ahead.start, "brake", {24: 0, 25: 0.6})
    baked(200)
    places, _, speeds, _ = played([ahead, behind], range(1, 201))
    assert np.abs(np.diff(places[:, 0], 2, axis=0)).max() < 0.03
    assert speeds[22, 0] > 10 and speeds[-1].max() < 1.5


@pytest.mark.parametrize(
    ("way", "is_ignored"), [("plain", True), ("with a camera", True), ("guided later", False)]
)
def test_marks_on_a_car_that_stays_in_the_traffic_are_reported(way, is_ignored):
    marked, other = sedans(add_lane((0, 0), (400, 0)), count=2)
    marked.start.location.x, other.start.location.x = 50, 20
    put_mark(marked, (200, 0, 0))
    marked.start.wheelcaster.delivery.chase_camera = way == "with a camera"
    if way == "guided later":
        key(marked.start, "follow.guided", {1: False, 4: True})
    notes = [note for note in baked(8).notes if "marks" in note.text]
    assert [note.subject for note in notes] == [marked.start] * is_ignored


@pytest.mark.slow
def test_a_live_drive_shows_the_traffic_as_its_bake_has_it():
    rigs = sedans(add_ring(40), count=3)
    hero, scene = add_vehicle(), bpy.context.scene
    scene.frame_end = 10
    session = Session(scene, bpy.context.view_layer, hero.start)
    session.advance(0.5 + 1 / 120 + 1e-9)
    bpy.context.view_layer.update()
    live = np.array([rig.body.matrix_world.translation for rig in rigs])
    session.keep()
    start, end = played(rigs, [1, 13])[0]
    assert live == approx(end, abs=1e-3) and np.linalg.norm(end - start, axis=1).min() > 3


def test_what_stays_the_same_has_no_curve_and_still_reaches_lamps_and_exports():
    (rig,) = sedans(add_ring(40), count=1)
    for is_on in (False, True):
        rig.start.wheelcaster.headlights = is_on
        baked(3)
        lamps = rig.start.wheelcaster.delivery.made.lights
        assert lamps["wheelcaster_head_lamp"] == is_on
    keyed = {(curve.data_path, curve.array_index) for curve in animation.curves(rig.wheels[0])}
    assert ("rotation_euler", 0) in keyed and not keyed & {("location", 1), ('["wheelcaster_sliding"]', 0)}
    exported = sample_clip(bpy.context.scene, [rig]).node(rig.body).curves
    assert {curve.channel: curve.values[-1] for curve in exported}["wheelcaster_headlights"] == 1


@pytest.mark.parametrize("is_layered", [False, True])
def test_a_live_drive_shows_baked_traffic_as_it_now_goes_and_gives_its_keys_back(is_layered):
    rigs = sedans(add_ring(40), count=2)
    hero, scene = add_vehicle(), bpy.context.scene
    baked(2)
    if is_layered:
        data = rigs[0].body.animation_data
        data.nla_tracks.new().strips.new("Bake", 1, data.action)
        data.action = None
    before = played(rigs, [1, 2])[0]
    session = Session(scene, bpy.context.view_layer, hero.start)
    session.advance(0.5)
    bpy.context.view_layer.update()
    live = np.array([rig.body.matrix_world.translation for rig in rigs])
    flowed = session.simulation.traffic.state_now().positions
    session.close()
    assert np.sort(live, axis=0) == approx(np.sort(flowed, axis=0), abs=0.2)
    assert np.linalg.norm(live - before[1], axis=1).min() > 2
    assert played(rigs, [1, 2])[0] == approx(before)


@pytest.mark.slow
def test_cars_that_are_deleted_copied_hidden_or_left_without_a_lane_do_not_stop_the_others():
    ring, spur = add_ring(40), add_lane((100, 0), (160, 0))
    rigs = sedans(ring, spur, count=7)
    astray = [rig.start.name for rig in rigs if rig.start.wheelcaster.path == spur]
    gone, copied, *others = (rig for rig in rigs if rig.start.wheelcaster.path == ring)
    bpy.data.batch_remove([spur, gone.start, *gone.start.children_recursive])
    select(copied.start)
    bpy.ops.wheelcaster.duplicate_rig()
    twin = Rig.of(bpy.context.object)
    link("Flag").parent = others[0].body
    group = twin.start.users_collection[0]
    group.hide_viewport = True
    (note,) = map(str, baked(30).notes)
    group.hide_viewport = False
    assert f'no lane for "{astray[0]}"' in note
    start, end = played([copied, twin, *others], [1, 30])[0]
    assert np.linalg.norm(end - start, axis=1).min() > 0.5


def test_the_telemetry_of_a_car_is_its_own(scene, tmp_path):
    car, _ = sedans(add_lane((0, 0), (400, 0)), count=2)
    scene.frame_end = 3
    bpy.ops.wheelcaster.export_telemetry(filepath=str(tmp_path / "car.csv"))
    rows = list(csv.DictReader((tmp_path / "car.csv").read_text().splitlines()))
    speed = next(name for name in rows[0] if name.startswith("speed"))
    assert [float(row[speed]) for row in rows] == approx([car.start.wheelcaster.target_speed] * 3, abs=1e-3)
