import csv
import json
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle, keys_of, matrix_at, position_at

SPEED = 150 / 3.6
FRAMES = range(1, 13)


@pytest.fixture
def car(scene):
    scene.frame_end = FRAMES[-1]
    add_floor()
    rig = add_vehicle(location=(3, 2, 0), rotation=(0, 0, 0.7))
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.steer = SPEED, 0.2
    return rig


def load(path):
    """The clip starts at frame 0 there."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    return bpy.context.scene.objects


def state():
    kinds = ("objects", "meshes", "actions", "scenes", "collections", "materials", "cameras", "armatures")
    context = bpy.context
    return (
        [
            {block.name: (block.as_pointer(), block.users) for block in getattr(bpy.data, kind)}
            for kind in kinds
        ],
        keys_of(*bpy.data.objects),
        (context.scene, context.scene.frame_current, context.object, context.selected_objects),
        [(obj.matrix_world.copy(), obj.hide_viewport) for obj in bpy.data.objects],
    )


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_wheels_come_back_in_place_and_spin_forward_at_speed(car, tmp_path, suffix):
    car.start.wheelcaster.delivery.skid_marks = car.start.wheelcaster.delivery.collider = True
    bpy.ops.wheelcaster.bake()
    tyres = [wheel.children[0].name for wheel in car.wheels]

    def rims(frames):
        """Of each tyre at each frame, where its own first vertex is."""
        objects = [bpy.context.scene.objects[name] for name in tyres]
        return np.array([[matrix_at(obj, at) @ obj.data.vertices[0].co for obj in objects] for at in frames])

    baked = rims(FRAMES)
    bpy.context.scene.frame_set(5)
    before = state()
    bpy.ops.wheelcaster.export_rig(filepath=str(path := tmp_path / f"car{suffix}"))
    assert state() == before
    assert list(tmp_path.iterdir()) == [path]

    objects = load(path)
    assert {obj.name for obj in objects if obj.type == "MESH"} == {"Sedan Shell", *tyres}
    assert np.abs(rims(range(len(FRAMES))) - baked).max() < 1e-3
    for name in tyres:
        axle = matrix_at(objects["Sedan Body"], 1).col[0].xyz.normalized()
        turns = [matrix_at(objects[name], at).to_quaternion() for at in np.arange(1, 3, 0.1)]
        for first, second in pairwise(turns):
            step = second @ first.inverted()
            step = step if step.w > 0 else -step
            assert step.to_exponential_map().dot(axle) == approx(SPEED / 0.33 / 240, rel=0.1)


def test_gltf_has_one_clip_in_metres_with_the_users_offsets(scene, tmp_path):
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 6
    add_floor(1e4)
    rig = add_vehicle()
    rig.start.wheelcaster.start_speed = 10
    bpy.ops.wheelcaster.bake()
    rig.body.delta_location.z = 0.5
    expected = position_at(rig.wheels[0], 6) * 0.01
    bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / "car"), file_format="GLTF")
    assert [clip["name"] for clip in json.loads((tmp_path / "car.gltf").read_text())["animations"]] == [
        "Sedan"
    ]
    assert position_at(load(tmp_path / "car.gltf")["Sedan Wheel 1.L"], 5) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_characters_armature_keeps_its_own_animation(scene, tmp_path, suffix):
    scene.frame_end = 10
    add_floor()
    rig = add_character()
    rig.start.wheelcaster.move = (2, 0)
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    armature.parent, bone = rig.body, armature.pose.bones[0]
    for frame, height in ((1, 0), (10, 1)):
        bone.location.y = height
        bone.keyframe_insert("location", frame=frame)
    skin = scene.objects["Character Figure"]
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature
    skin.vertex_groups.new(name=bone.name).add(range(len(skin.data.vertices)), 1, "REPLACE")
    bpy.ops.wheelcaster.bake()

    def top(obj, frame):
        matrix = matrix_at(obj, frame)
        points = np.array(
            [matrix @ v.co for v in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices]
        )
        return points.max(axis=0)

    expected = top(skin, 10)
    bpy.ops.wheelcaster.export_rig(filepath=str(path := tmp_path / f"walk{suffix}"))
    assert top(load(path)["Character Figure"], 9) == approx(expected, abs=1e-3)


def test_a_refused_export_leaves_the_scene_and_the_folder_alone(car, tmp_path):
    with pytest.raises(RuntimeError, match='"Sedan" has no motion to export'):
        bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / "car.glb"))
    bpy.ops.wheelcaster.bake()
    before = state()
    with pytest.raises(RuntimeError, match="Cannot write"):
        bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / "missing" / "car.glb"))
    assert state() == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".usda", pytest.param(".abc", marks=pytest.mark.slow)])
def test_an_export_from_a_second_scene_and_layer_leaves_all_as_it_was(scene, tmp_path, suffix):
    window = bpy.context.window
    window.scene = second = bpy.data.scenes.new("Sedan")
    window.view_layer = layer = second.view_layers.new("Second")
    second.frame_end = 4
    add_floor().name = "Armature"
    rig = add_vehicle()
    rig.start.wheelcaster.delivery.channels = rig.start.wheelcaster.delivery.chase_camera = True
    bpy.ops.wheelcaster.bake()
    rig.wheels[0].hide_viewport = True
    second.frame_set(3)
    before = state()
    for skeleton in {False, suffix != ".abc"}:
        bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / f"car{suffix}"), skeleton=skeleton)
        assert (window.scene, window.view_layer) == (second, layer)
        assert state() == before


@pytest.mark.parametrize(
    ("name", "message"), [("car.xyz", 'format of "car.xyz"'), ("car.abc", "Alembic cannot hold a skeleton")]
)
def test_a_file_that_cannot_hold_the_export_is_refused_by_name(car, tmp_path, name, message):
    bpy.ops.wheelcaster.bake()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / name), skeleton=True)
    assert not list(tmp_path.iterdir())


def test_an_exporter_that_fails_half_way_costs_neither_the_scene_nor_the_old_file(car, tmp_path, monkeypatch):
    from io_scene_fbx import encode_bin

    def fill_the_disk(filepath, *_):
        Path(filepath).write_text("half")
        raise OSError("No space left on device")

    bpy.ops.wheelcaster.bake()
    (path := tmp_path / "car.fbx").write_text("old")
    before = state()
    monkeypatch.setattr(encode_bin, "write", fill_the_disk)
    with pytest.raises(RuntimeError, match='could not export "Sedan": OSError: No space left'):
        bpy.ops.wheelcaster.export_rig(filepath=str(path), skeleton=True)
    assert state() == before
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_telemetry_has_a_row_a_frame_and_keeps_names_as_text(car, tmp_path):
    car.start.name = '=1+1, "fast"'
    bpy.ops.wheelcaster.export_telemetry(filepath=str(tmp_path / "run"))
    assert not car.is_baked
    with (tmp_path / "run.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["rig"] for row in rows} == {"'" + car.start.name}
    assert [float(row["time"]) for row in rows] == approx([(frame - 1) / 24 for frame in FRAMES], abs=1e-6)
    assert float(rows[0]["speed"]) == approx(SPEED, rel=0.01)
    bpy.ops.wheelcaster.bake()
    assert [float(rows[-1][axis]) for axis in "xyz"] == approx(position_at(car.body, FRAMES[-1]), abs=1e-4)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_file_name_that_is_too_long_is_refused_without_a_traceback(car, tmp_path, suffix, capfd):
    bpy.ops.wheelcaster.bake()
    with pytest.raises(RuntimeError, match="Cannot write"):
        bpy.ops.wheelcaster.export_rig(filepath=str(tmp_path / f"{'x' * 300}.{suffix}"))
    assert "Traceback" not in "".join(capfd.readouterr()) and not list(tmp_path.iterdir())
