"""Rig Character, and the walk that a bake gives its figure."""

from math import pi, radians

import bpy
import numpy as np
import pytest
from pytest import approx

from support.assets import import_asset
from support.buildings import bend, block, build, flight, give_path, ramp
from support.figures import GAITS, HEIGHT, HIP, add_figure, hip_heights, skin_at, watch_feet
from support.models import add_object
from support.rigs import key, keys_of, position_at
from wheelcaster.scene.baking import Bake
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.rigs import Rig

FLOOR = [block("Floor", (-40, -40, -1), (40, 40, 0))]
ANKLES = ("E1", "E2")
SLIDING = 0.05  # m/s


def rigged(*clips, **build):
    armature, mesh = add_figure(*clips, **build)
    bpy.ops.wheelcaster.rig_character()
    return bpy.context.object, armature, mesh


def bake(start, frames):
    """Gives its notes."""
    bpy.context.scene.frame_end = frames
    job = Bake(bpy.context.scene, bpy.context.view_layer, [start])
    list(job.simulate())
    job.write()
    return " ".join(map(str, job.notes))


def walk(start, points, speed, frames):
    give_path(start, points)
    start.wheelcaster.target_speed = speed
    return bake(start, frames)


def assert_planted(feet, share=0.25):
    """Each foot bears weight for at least that share of the time, and then neither slides nor sinks."""
    assert (np.isfinite(feet.slips).mean(axis=0) >= share).all()
    assert np.nanmax(feet.slips) < SLIDING
    assert feet.heights.min() > -0.03


@pytest.mark.parametrize(("root_motion", "heading", "scale"), [(False, pi / 2, 1.0), (True, 2.0, 0.5)])
def test_it_finds_the_size_the_front_the_feet_and_the_clips(scene, root_motion, heading, scale):
    _, mesh = add_figure(GAITS, root_motion, heading, scale)
    bpy.ops.wheelcaster.rig_character()
    start = bpy.context.object
    settings, clips = start.wheelcaster.character, start.wheelcaster.clips
    assert settings.height == approx(scale * (HEIGHT - HIP + GAITS["Idle"].hip), rel=1e-3)
    assert 0.2 * scale < settings.radius < 0.3 * scale
    assert start.rotation_euler.z == approx(heading, abs=1e-3)
    assert (clips.left_foot, clips.right_foot) == ANKLES
    names = [getattr(clips, kind).name for kind in ("idle", "walk", "run", "crouch", "jump")]
    assert names == list(GAITS)
    assert (settings.walk_speed, settings.run_speed) == approx((1.2 * scale, 3.6 * scale), rel=0.02)
    assert mesh in start.children_recursive


def test_shins_that_reach_the_soles_are_not_taken_for_the_feet(scene):
    _, mesh = add_figure(())
    for vertex in mesh.data.vertices:
        if mesh.vertex_groups[vertex.groups[0].group].name.startswith("S"):
            vertex.co.z = 0.02
    bpy.ops.wheelcaster.rig_character()
    clips = bpy.context.object.wheelcaster.clips
    assert (clips.left_foot, clips.right_foot) == ANKLES


def test_clips_with_no_telling_name_are_told_by_their_speed(scene):
    add_figure(("Run", "Walk"))
    run, stroll = bpy.data.actions["Run"], bpy.data.actions["Walk"]
    run.name, stroll.name = "Take 001", "Take 002"
    bpy.ops.wheelcaster.rig_character()
    assert (bpy.context.object.wheelcaster.clips.walk, bpy.context.object.wheelcaster.clips.run) == (
        stroll,
        run,
    )


def chosen_clips():
    bpy.ops.wheelcaster.rig_character()
    clips = bpy.context.object.wheelcaster.clips
    return [getattr(getattr(clips, kind), "name", None) for kind in ("idle", "walk", "run", "crouch")]


def test_clips_in_another_language_are_told_by_how_they_move(scene):
    armature, _ = add_figure(("Idle", "Walk", "Run", "Crouch Walk"))
    for old, new in {"Crouch Walk": "Agachado", "Walk": "Caminar", "Run": "Correr", "Idle": "Quieto"}.items():
        bpy.data.actions[old].name = new
    backward = bpy.data.actions["Caminar"].copy()
    backward.name = "Atrás"
    for curve in animation.by_slot(backward)[0]:
        values = [point.co.y for point in curve.keyframe_points]
        for point, value in zip(curve.keyframe_points, values[::-1], strict=True):
            point.co.y = value
    hips = next(each for each in animation.by_slot(bpy.data.actions["Quieto"])[0] if "B0" in each.data_path)
    hips.keyframe_points[20].co.y += 0.02
    animation.assign(armature, backward)
    assert chosen_clips() == ["Quieto", "Caminar", "Correr", "Agachado"]
    assert bpy.context.object.rotation_euler.z == approx(0, abs=1e-3)


def test_words_round_the_name_of_a_clip_or_a_figure_do_not_mislead(scene):
    armature, mesh = add_figure()
    names = ["Hitman|Breathing|Layer0", "Hitman|Standard Walk|Layer0", "Hitman|Standing Run|Layer0"]
    for old, new in zip(("Idle", "Walk", "Run"), names, strict=True):
        bpy.data.actions[old].name = new
    armature.name, mesh.name, armature.parent = "GLTF_created_0", "Object_7", add_object("Hitman.fbx")
    assert chosen_clips() == [*names, None]
    assert bpy.context.object.name == "Hitman Rig"


def test_a_model_with_no_armature_is_refused_and_left_alone(scene):
    bpy.ops.mesh.primitive_monkey_add()
    with pytest.raises(RuntimeError, match='"Suzanne" has no armature'):
        bpy.ops.wheelcaster.rig_character()
    assert len(scene.objects) == 1


def test_with_no_walk_and_no_built_in_gaits_it_is_carried_and_the_user_is_told(scene):
    build(FLOOR)
    start, armature, mesh = rigged(("Idle",))
    start.wheelcaster.clips.built_in = False
    assert "has no walk clip" in walk(start, [(0, 0, 0), (0, -9, 0)], 1.2, 21)
    assert skin_at(mesh, 21) - skin_at(mesh, 1) == approx(np.tile((0, -1, 0), (56, 1)), abs=0.01)
    assert animation.action_of(armature) is None


@pytest.mark.parametrize(("speed", "root_motion"), [(0.5, True), (1.2, False), (2.2, True), (5.0, False)])
def test_a_planted_foot_stays_put_through_a_start_a_bend_and_a_stop(scene, speed, root_motion):
    ground = build(FLOOR)
    start, _, mesh = rigged(root_motion=root_motion)
    key(start, "target_speed", {1: 0, 6: 0, 12: speed})
    walk(start, bend(2 * speed), speed, 72)
    assert_planted(watch_feet(mesh, ANKLES, ground, range(1, 73)))
    body = np.array([position_at(Rig.of(start).body, frame) for frame in range(1, 73)])
    stop = 1 + np.flatnonzero(np.linalg.norm(body - body[-1], axis=1) < 1e-3)[0]
    assert 50 < stop < 65
    assert skin_at(mesh, stop + 7) == approx(skin_at(mesh, 72), abs=5e-3)  # That is 0.29 s.
    assert hip_heights(mesh.parent, [stop + 7]) == approx(GAITS["Idle"].hip, abs=0.01)


def test_without_planting_the_clip_still_advances_by_distance(scene):
    ground = build(FLOOR)
    start, _, mesh = rigged(("Walk",))
    start.wheelcaster.clips.plant_feet = False
    walk(start, [(0, 0, 0), (0, -9, 0)], 1.2, 40)
    assert np.nanmedian(watch_feet(mesh, ANKLES, ground, range(1, 41)).slips) < SLIDING


@pytest.mark.parametrize(
    ("parts", "rise"),
    [(ramp(radians(20)), 1.092), (ramp(radians(-20)), -1.092), (flight(0.18), 1.8), (flight(-0.18), -1.8)],
    ids=["ramp up", "ramp down", "stairs up", "stairs down"],
)
def test_feet_find_the_ground_and_the_hips_glide(scene, parts, rise):
    ground = build(parts)
    start, armature, mesh = rigged()
    walk(start, [(0, 0, 0), (0, -4.5, rise)], 1.2, 190)
    feet, hips = watch_feet(mesh, ANKLES, ground, range(1, 191)), hip_heights(armature, range(1, 191))
    assert_planted(feet, share=0.45)
    assert feet.heights.min(axis=1).max() < 0.03  # A walker always has a foot down.
    assert hips[-1] == approx(rise + GAITS["Idle"].hip, abs=0.02)
    assert np.abs(np.diff(hips, 2)).max() * 24**2 < 9.81  # Hips that dropped faster would be falling.


def test_it_jumps_and_crouches_with_its_clips(scene):
    ground = build(FLOOR)
    start, armature, mesh = rigged(GAITS)
    key(start, "jump", {1: False, 5: True, 6: False})
    key(start, "crouch", {1: False, 40: True})
    walk(start, [(0, 0, 0), (0, -9, 0)], 0.6, 80)
    top = position_at(Rig.of(start).body, 17)[2]
    assert top > 1.2 and skin_at(mesh, 17)[:, 2].min() > top + 0.3  # The jump tucks its legs in.
    assert hip_heights(armature, range(55, 75)) == approx(GAITS["Crouch Walk"].hip, abs=0.03)
    assert_planted(watch_feet(mesh, ANKLES, ground, range(32, 81)))


def test_feet_stay_put_on_a_moving_platform(scene):
    (deck,) = build(FLOOR)
    deck.keyframe_insert("location", frame=1)
    deck.location = (2, 1, 0.5)
    deck.keyframe_insert("location", frame=30)
    start, _, mesh = rigged()
    bake(start, 30)
    assert skin_at(mesh, 30) - skin_at(mesh, 1) == approx(np.tile((2, 1, 0.5), (56, 1)), abs=0.01)


@pytest.mark.slow
def test_it_walks_in_a_centimetre_scene_when_hidden_renamed_and_reopened(scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    build(flight(0.18), 0.01)
    start, armature, _ = rigged(scale=100)
    give_path(start, [(0, 0, 0), (0, -450, 180)])
    armature.name, armature.hide_viewport, bpy.data.actions["Walk"].name = "Bones", True, "Amble"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "figure.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "figure.blend"))
    objects = bpy.data.objects
    bake(objects["Person Rig"], 60)
    objects["Bones"].hide_viewport = False
    assert_planted(watch_feet(objects["Skin"], ANKLES, [objects["Stairs"]], range(1, 61)))


def pose_of(armature):
    bpy.context.view_layer.update()
    return np.array([armature.matrix_world @ bone.matrix for bone in armature.pose.bones])


def clip_keys():
    curves = (
        curve
        for name in ("Idle", "Walk", "Run")
        for slot in animation.by_slot(bpy.data.actions[name])
        for curve in slot
    )
    return [[point.co[:] for point in curve.keyframe_points] for curve in curves]


def test_clear_bake_and_remove_rig_give_the_figure_back(scene):
    build(FLOOR)
    armature, mesh = add_figure(heading=1.0, root_motion=True)
    scene.frame_set(3)
    as_imported, clips = pose_of(armature), clip_keys()
    bpy.ops.wheelcaster.rig_character()
    start, as_rigged = bpy.context.object, pose_of(armature)
    walk(start, bend(2), 1.2, 20)
    first = keys_of(armature)
    scene.frame_set(15)
    bake(start, 20)
    assert keys_of(armature) == first and first != [{}]
    bpy.ops.wheelcaster.clear_bake()
    assert pose_of(armature) == approx(as_rigged, abs=1e-5) and animation.action_of(armature) is None

    bake(start, 20)
    bpy.ops.wheelcaster.remove_rig()
    scene.frame_set(3)
    assert pose_of(armature) == approx(as_imported, abs=1e-5)
    assert (armature.parent, mesh.parent, animation.action_of(armature).name) == (None, armature, "Run")
    assert set(scene.objects.keys()) == {"Floor", "Path", "Person", "Skin"}
    assert set(bpy.data.actions.keys()) == {"Idle", "Walk", "Run"} and clip_keys() == clips


def test_a_duplicate_walks_by_itself(scene):
    ground = build(FLOOR)
    start, armature, _ = rigged()
    walk(start, bend(2), 1.2, 30)
    before = keys_of(armature)
    bpy.ops.wheelcaster.duplicate_rig()
    copy = bpy.context.object
    walk(copy, [copy.location, (9, 0, 0)], 2.0, 30)
    mesh = next(obj for obj in copy.children_recursive if obj.type == "MESH")
    assert mesh.find_armature() in copy.children_recursive
    assert_planted(watch_feet(mesh, ANKLES, ground, range(1, 31)))
    assert keys_of(armature) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "skeleton"), [("glb", False), ("glb", True), ("fbx", False), ("fbx", True)]
)
def test_the_walk_is_exported(scene, tmp_path, suffix, skeleton):
    build(flight(0.18))
    start, _, mesh = rigged(heading=0.3)
    walk(start, [(0, 0, 0), (0, -4.5, 1.8)], 1.2, 40)
    baked, path = skin_at(mesh, 35), str(tmp_path / f"walk.{suffix}")
    bpy.ops.wheelcaster.export_rig(filepath=path, skeleton=skeleton)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    (bpy.ops.import_scene.gltf if suffix == "glb" else bpy.ops.import_scene.fbx)(filepath=path)
    first = round(min(action.frame_range[0] for action in bpy.data.actions))
    played = skin_at(next(obj for obj in bpy.data.objects if obj.find_armature()), first + 34)
    assert np.linalg.norm(played[:, None] - baked, axis=2).min(axis=0).max() < 2e-3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ozz_man_root_motion", "quaternius_mannequin"])
def test_a_downloaded_figure_climbs_the_inn_stairs(scene, name):
    inn = [obj for obj in import_asset("levels/fantasy_inn.glb") if obj.type == "MESH"]
    mesh = next(obj for obj in import_asset(f"people/{name}.glb") if obj.find_armature())
    bpy.ops.wheelcaster.rig_character()
    start, landing = bpy.context.object, (32.8, 5.0, 7.8)
    start.location, clips = (32.8, -1.5, 4.88), start.wheelcaster.clips
    bpy.ops.wheelcaster.route_to(location=landing)
    assert not bake(start, 300)
    assert position_at(Rig.of(start).body, 300) == approx(landing, abs=0.1)
    feet = watch_feet(mesh, (clips.left_foot, clips.right_foot), inn, range(30, 130))
    assert np.abs(feet.heights.min(axis=1)).max() < 0.03
    assert np.nanpercentile(feet.slips, 95) < SLIDING  # A round heel that rolls has no vertex quite at rest.
