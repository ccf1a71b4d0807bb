"""Exports, as other programs play them."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from support import figures
from support.exports import add_part, baked_car, export
from support.linking import new_file, override, reopen, save_asset
from support.models import select
from support.players import gap, play, shown_points
from support.rigs import add_character, add_floor, add_vehicle, key, matrix_at
from wheelcaster.scene.rig.towing import combination

pytestmark = pytest.mark.slow  # Each test starts another program.

MM = 1e-3
PLAYED = [".glb", ".fbx", ".usdc"]
FRAMES = np.array([1, 2, 5, 9, 12])
TIMES = (FRAMES - 1) / 24
WHEELS = {f"wheel_{axle}_{side}" for axle in "12" for side in "LR"}


def add_door(rig):
    door = add_part("Door", rig.body, location=(1, 0, 1))
    door.scale = (0.2, 2, 1)
    for frame, angle in ((1, 0), (12, 1)):
        door.rotation_euler.z = angle
        door.keyframe_insert("rotation_euler", frame=frame)
    return door


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("suffix", PLAYED)
def test_a_skeleton_is_one_skinned_mesh_in_metres_that_follows_the_bake(scene, tmp_path, suffix, unit):
    rig = baked_car(scene, unit)
    door = add_door(rig)
    add_part("Handle", door, location=(0.4, 0.1, 0)).scale = (-1, 0.2, 0.2)
    flap = add_part("Sedan Flap", rig.body, location=(0, 2, 1.5))
    flap.driver_add("rotation_euler", 0).driver.expression = "frame / 10"
    played = play(export(tmp_path / f"car{suffix}", skeleton=True), TIMES)
    assert len(played.meshes) == 1
    assert set(played.rests) == {"root", "body", "Door", "Flap", *WHEELS}
    for name in ("Armature", *(f"bone {bone}" for bone in played.rests)):
        assert np.linalg.norm(played.nodes[name][:, :3, :3], axis=1) == approx(1, abs=1e-4)
    assert gap(played.points, shown_points(rig.start, FRAMES)) < MM
    path = np.array([matrix_at(rig.body, frame).translation for frame in FRAMES]) * unit
    assert played.nodes["bone root"][:, :3, 3] == approx(path, abs=MM)


@pytest.mark.parametrize("suffix", PLAYED)
def test_a_clip_alone_plays_on_the_model_from_another_shot(scene, tmp_path, suffix):
    baked_car(scene)
    model = export(tmp_path / f"car{suffix}", skeleton=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = baked_car(bpy.context.scene, 0.01, speed=-3, steer=-1, location=(-4000, 900, 0), rotation=(0, 0, 3))
    rig.start.name, rig.wheels[0].name = "Renamed", "Z"
    rig.start.wheelcaster.delivery.chase_camera = rig.start.wheelcaster.delivery.skid_marks = True
    bpy.ops.wheelcaster.bake()
    bpy.context.scene.frame_set(7)
    played = play(model, TIMES, clip=export(tmp_path / f"back{suffix}", skeleton=True, meshes=False))
    assert played.clip_meshes == 0
    rests = play(model, [0]).rests
    assert list(played.rests) == list(rests)
    assert np.array(list(played.rests.values())) == approx(np.array(list(rests.values())), abs=1e-5)
    assert gap(played.points, shown_points(rig.body, FRAMES)) < MM


def turns_about(axle, matrices):
    """The angle of the short way from each rotation to the next, about an axis."""
    steps = [b @ a.inverted() for a, b in pairwise(Matrix(matrix).to_quaternion() for matrix in matrices)]
    return [(step if step.w > 0 else -step).to_exponential_map().dot(axle) for step in steps]


@pytest.mark.parametrize(
    ("suffix", "skeleton"),
    [*((suffix, flag) for suffix in PLAYED for flag in (False, True)), (".abc", False)],
)
def test_wheels_turn_forward_between_frames_at_300_km_h(scene, tmp_path, suffix, skeleton):
    speed, times = 300 / 3.6, np.arange(40) / 500
    rig = baked_car(scene, speed=speed, steer=0)
    rig.wheels[0].name, axle = "Hub", rig.start.matrix_world.col[0].xyz
    shown = shown_points(rig.start, [1])
    path = export(tmp_path / f"car{suffix}", skeleton=skeleton)
    if suffix == ".abc":
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
        hub = [matrix_at(bpy.data.objects["Hub"], time * 24) for time in times]
        points = shown_points(bpy.data.objects["Sedan"], [0])
    else:
        played = play(path, times, fps=24 * 8)
        hub, points = played.nodes["bone wheel_1_L" if skeleton else "Hub"], played.points[:1]
    assert turns_about(axle, hub) == approx([speed / 0.33 / 500] * 39, rel=0.03)
    assert gap(points, shown) < MM  # so no caster's mesh is among them


@pytest.mark.parametrize(("fps", "base", "first"), [(6, 0.1, 1), (24, 2, 1001), (30, 1.001, -20)])
@pytest.mark.parametrize("suffix", [*PLAYED, ".abc"])
def test_a_clip_starts_at_0_s_and_holds_the_whole_bake(scene, tmp_path, suffix, fps, base, first):
    scene.render.fps, scene.render.fps_base = fps, base
    scene.frame_start = scene.frame_end = first + 25 if first < 0 else first
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, first + 25, first
    add_floor()
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 8
    bpy.ops.wheelcaster.bake()
    steps = np.array([0, 1, 13, 25])
    times, shown = steps * base / fps, shown_points(rig.start, first + steps)
    for skeleton in (False,) if suffix == ".abc" else (False, True):
        path = export(tmp_path / f"car{suffix}", skeleton=skeleton)
        if suffix == ".abc":
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.context.scene.render.fps = 1000
            bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
            assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == approx(
                (0, times[-1] * 1000), abs=1
            )
            points = shown_points(bpy.data.objects["Sedan"], times * 1000)
        else:
            played = play(path, times, fps=4 * fps / base)
            assert played.length == approx(times[-1], abs=1e-5)
            points = played.points
        assert gap(points, shown) < MM


@pytest.mark.parametrize("skeleton", [False, True])
@pytest.mark.parametrize("suffix", PLAYED)
def test_tilted_parts_under_an_unevenly_scaled_body_keep_their_shape(scene, tmp_path, suffix, skeleton):
    rig = baked_car(scene)
    hull = add_part("Hull", rig.body, location=(0, 0, 1))
    hull.scale = (0.68, 2, 0.5)
    sheared = add_part("Sheared", hull, location=(0, 0.4, 1), rotation=(0.6, 0, 0.3))
    sheared.modifiers.new("Bevel", "BEVEL").width = 0.1
    for part in (add_part("Kept", hull, location=(0, -1, 1.5), rotation=(0.6, 0, 0)), add_door(rig)):
        part.parent, part.matrix_parent_inverse = hull, hull.matrix_basis.inverted()
    played = play(export(tmp_path / f"car{suffix}", skeleton=skeleton), TIMES)
    assert gap(played.points, shown_points(rig.start, FRAMES)) < MM


def add_figure(rig):
    """An armature in centimetres, as downloads have, with a skin on two bones and a hat on the upper one."""
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    lower, upper = armature.data.edit_bones[0], armature.data.edit_bones.new('up "per"')
    lower.name, lower.tail, upper.head, upper.tail, upper.parent = (
        "root",
        (0, 0, 90),
        (0, 0, 90),
        (0, 5, 180),
        lower,
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.parent, armature.scale = rig.body, (0.01,) * 3
    for frame, bend in ((1, 0.2), (12, 1)):
        for bone in armature.pose.bones:
            bone.rotation_quaternion = (1, bend / 2, 0, bend / 5)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    data = armature.animation_data
    data.nla_tracks.new().strips.new("Bend", 1, data.action)
    data.action = None
    skin = bpy.context.scene.objects["Character Figure"]
    skin.parent, skin.scale = armature, (100,) * 3
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    groups = [skin.vertex_groups.new(name=bone.name) for bone in armature.pose.bones]
    for vertex in skin.data.vertices:
        share = float(np.clip(vertex.co.z - 0.4, 0, 1))
        groups[0].add([vertex.index], 1 - share, "REPLACE")
        groups[1].add([vertex.index], share, "REPLACE")
    hat = add_part("Hat", armature)
    hat.parent_type, hat.parent_bone, hat.scale = "BONE", 'up "per"', (50,) * 3


@pytest.mark.parametrize("skeleton", [False, True])
@pytest.mark.parametrize("suffix", PLAYED)
def test_a_skinned_character_bends_as_it_does_in_blender(scene, tmp_path, suffix, skeleton):
    scene.frame_end = 12
    add_floor()
    rig = add_character(location=(1, 2, 0))
    rig.start.wheelcaster.move = (2, 0)
    bpy.ops.wheelcaster.bake()
    add_figure(rig)
    played = play(export(tmp_path / f"walk{suffix}", skeleton=skeleton), TIMES)
    assert len(played.meshes) == (1 if skeleton else 2)
    assert gap(played.points, shown_points(rig.start, FRAMES)) < MM


@pytest.mark.parametrize("skeleton", [False, True])
@pytest.mark.parametrize("suffix", PLAYED)
def test_channels_go_along(scene, tmp_path, suffix, skeleton):
    rig = baked_car(scene)
    rig.start.wheelcaster.delivery.channels, rig.wheels[0].name = True, "Hub"
    key(rig.start, "brake", {1: 0, 12: 1})
    bpy.ops.wheelcaster.bake()
    played = play(export(tmp_path / f"car{suffix}", skeleton=skeleton), TIMES)
    wheel = "wheel_1_L" if skeleton else "Hub"
    for obj, name, label in (
        (rig.body, "wheelcaster_speed", ""),
        (rig.wheels[0], "wheelcaster_load", f"_{wheel}"),
    ):
        expected = [(scene.frame_set(frame), obj[name])[1] for frame in FRAMES]
        assert np.ptp(expected) > 0.1
        if suffix != ".usdc":
            found = played.nodes[name + label][:, 0, 3]
        else:
            found = played.properties[
                f"Armature.{name}{label}" if skeleton else f"{obj.name.replace(' ', '_')}.{name}"
            ]
        assert found == approx(expected, rel=1e-3)


def test_alembic_stores_each_key_of_a_channel(scene, tmp_path):
    rig = baked_car(scene)
    rig.start.wheelcaster.delivery.channels, rig.start.wheelcaster.brake = True, 1
    bpy.ops.wheelcaster.bake()
    stored = export(tmp_path / "car.abc").read_bytes()
    for frame in FRAMES:
        scene.frame_set(frame)
        assert np.float64(rig.body["wheelcaster_speed"]).tobytes() in stored


def add_lorry():
    start = add_vehicle("semi_truck").start
    bpy.ops.wheelcaster.add_trailer(preset="semi_trailer")
    combination(start)[-1].wheelcaster.performance.life = 0  # Life goes by place, and the shot is elsewhere.
    start.wheelcaster.start_speed, start.wheelcaster.steer = 6, 1
    return start, {"trailer_1_body", "trailer_1_wheel_1_L", "wheel_1_R"}


def add_motorcycle():
    start = add_vehicle("motorcycle").start
    start.wheelcaster.start_speed, start.wheelcaster.steer = 5, 1
    return start, {"fork", "wheel_1", "wheel_2"}


def add_walker():
    figures.add_figure(scale=0.01)
    bpy.ops.wheelcaster.rig_character(height=1.8)
    bpy.context.object.wheelcaster.move = (0, -1.3)
    return bpy.context.object, {"figure"}


@pytest.mark.parametrize("add", [add_lorry, add_motorcycle, add_walker])
def test_each_kind_of_rig_exports_whole_and_plays_a_clip_from_a_linked_shot(scene, tmp_path, add):
    scene.frame_end = 12
    start, bones = add()
    name, asset = start.name, save_asset(tmp_path / "asset.blend")
    add_floor()
    bpy.ops.wheelcaster.bake()
    shown = shown_points(start, FRAMES)
    assert np.abs(shown[-1] - shown[0]).max() > 0.3
    select(combination(start)[-1])
    for suffix in PLAYED:
        assert gap(play(export(tmp_path / f"tree{suffix}"), TIMES, fps=96).points, shown) < MM
        played = play(export(tmp_path / f"model{suffix}", skeleton=True), TIMES, fps=96)
        assert len(played.meshes) == 1 and bones <= set(played.rests)
        assert gap(played.points, shown) < MM

    new_file().frame_end = 12
    add_floor()
    start = override(asset, (30, -8, 0)).start
    start.rotation_euler.z, start.wheelcaster.move = 2, Matrix.Rotation(2, 2) @ Vector(start.wheelcaster.move)
    bpy.ops.wheelcaster.bake()
    reopen(tmp_path / "shot.blend")
    select(start := bpy.context.scene.objects[name])
    linked = shown_points(start, FRAMES)
    assert gap((linked - (30, -8, 0)) @ np.array(Matrix.Rotation(2, 3, "Z")), shown) < 5 * MM
    for suffix in PLAYED:
        clip = export(tmp_path / f"clip{suffix}", skeleton=True, meshes=False)
        assert gap(play(tmp_path / f"model{suffix}", TIMES, fps=96, clip=clip).points, linked) < MM


def test_a_trailer_rests_in_line_whatever_angle_the_shot_starts_it_at(scene, tmp_path):
    scene.frame_end = 2
    add_floor()
    start, _ = add_lorry()
    trailer = combination(start)[1]
    behind = (start.matrix_world.inverted() @ trailer.matrix_world).translation
    pivot = Matrix.Translation(trailer.wheelcaster.hitch.location)
    trailer.matrix_basis = trailer.matrix_basis @ pivot @ Matrix.Rotation(0.4, 4, "Z") @ pivot.inverted()
    bpy.ops.wheelcaster.bake()
    rests = play(export(tmp_path / "lorry.usdc", skeleton=True), [0]).rests
    assert rests["trailer_1_body"] == approx(np.array(Matrix.Translation(behind)), abs=MM)
