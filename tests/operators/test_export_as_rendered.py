"""An export shows what a render shows. Blender's own importers read it back."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx
from scipy.spatial import KDTree

from support.exports import add_part, baked_car, export, new_image, paint, plate, validate_gltf
from support.players import gap, play, shown_points
from support.rigs import add_character, add_floor
from support.scenes import new_collection
from support.streets import add_lane, add_traffic, select, shell_of
from wheelcaster.scene.blender.bulk import read
from wheelcaster.scene.blender.mesh import placed_positions

MM = 1e-3
ALEMBIC = pytest.param(".abc", False, marks=pytest.mark.slow)  # It starts another Blender.


def load(path):
    """The clip starts at frame 0 there."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    {
        ".glb": lambda **file: bpy.ops.import_scene.gltf(**file, disable_bone_shape=True),
        ".fbx": lambda **file: bpy.ops.import_scene.fbx(**file, anim_offset=0),
        ".usda": bpy.ops.wm.usd_import,
        ".abc": lambda **file: bpy.ops.wm.alembic_import(**file, as_background_job=False),
    }[path.suffix](filepath=str(path))
    return bpy.context.scene.objects


def points_at(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    shown = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in bpy.context.scene.objects]
    return np.concatenate([placed_positions(o.data, o.matrix_world) for o in shown if o.type == "MESH"])


def apart(first, second):
    return max(KDTree(a).query(b)[0].max() for a, b in ((first, second), (second, first)))


@pytest.mark.parametrize(
    ("suffix", "skeleton"), [(".glb", False), (".glb", True), (".fbx", False), (".usda", False), ALEMBIC]
)
def test_modifiers_that_read_hidden_parts_give_the_shape_that_renders(scene, tmp_path, suffix, skeleton):
    scene.frame_start, scene.wheelcaster.pre_roll = 1001, 3
    rig = baked_car(scene, 0.01, frames=4)
    door, cutter = plate(rig, "Door"), add_part("Cutter", rig.body, location=(0.2, 0.1, 3.15))
    cutter.hide_render = cutter.hide_viewport = True
    door.modifiers.new("Hole", "BOOLEAN").object = cutter
    badge, target = add_part("Badge", rig.body, location=(0, 1, 3)), add_part("Target", rig.body)
    badge.modifiers.new("Wrap", "SHRINKWRAP").target = target
    (smooth := badge.modifiers.new("Smooth", "SUBSURF")).levels, smooth.render_levels = 1, 1
    smooth.show_render = smooth.show_viewport = False
    for frame in (1001, 1004):
        target.location = (0.1, 1.1, 3.1 + 0.05 * (frame - 1001) * (suffix in (".usda", ".abc")))
        target.keyframe_insert("location", frame=frame)
    target.hide_render = True
    shown = [shown_points(rig.start, [frame])[0] for frame in (1001, 1004)]
    target.hide_render, smooth.show_viewport = False, True
    target.users_collection[0].objects.unlink(target)
    (helpers := new_collection("Helpers")).objects.link(target)
    helpers.hide_render = True
    load(export(tmp_path / f"car{suffix}", skeleton=skeleton))
    assert apart(points_at(0), shown[0]) < MM and apart(points_at(3), shown[1]) < MM


@pytest.mark.slow  # It starts another program.
def test_the_clip_is_the_frame_range_without_its_pre_roll(scene, tmp_path):
    scene.frame_start, scene.wheelcaster.pre_roll = 1001, 24
    rig = baked_car(scene, frames=5)
    played = play(export(tmp_path / "car.usda"), [0, 4 / 24])
    assert played.length == approx(4 / 24)
    assert gap(played.points, shown_points(rig.start, [1001, 1005])) < MM


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "skeleton"), [(".glb", False), (".fbx", True), (".usda", False)])
def test_a_car_of_traffic_vanishes_and_returns_as_baked(scene, tmp_path, suffix, skeleton):
    add_floor()
    scene.frame_end, scene.render.fps = 40, 8
    (rig,) = add_traffic(add_lane((0, 0), (30, 0)), count=1, speed=10)
    bpy.ops.wheelcaster.bake()
    shown = {}
    for frame in range(1, 41):
        scene.frame_set(frame)
        shown[frame] = None if shell_of(rig).hide_render else shown_points(rig.start, [frame])[0]
    gone = [frame for frame, points in shown.items() if points is None]
    back = next(frame for frame in range(gone[0], 41) if frame not in gone)
    scene.frame_set(gone[0])
    select(rig.start)
    load(export(tmp_path / f"car{suffix}", skeleton=skeleton))
    step = 3 if suffix == ".glb" else 1  # That importer keeps the seconds, and the others the frames.
    for frame in (gone[0] - 1, back):
        assert apart(points_at((frame - 1) * step), shown[frame]) < 2 * MM
    assert np.ptp(points_at((gone[0] - 1) * step), axis=0).max() < MM
    for frame in np.arange(gone[0] - 1, back, 0.11):
        points = points_at((frame - 1) * step)
        ends = np.array([shown[gone[0] - 1][:, 0].mean(), shown[back][:, 0].mean()])
        assert np.ptp(ends) > 10
        assert np.ptp(points, axis=0).max() < 0.01 or np.abs(points[:, 0].mean() - ends).min() < 1.5


@pytest.mark.parametrize("scale", [(-1, 1, 1), (3, 1, 0.4), (-3, 1, 0.4)])
def test_custom_normals_turn_with_a_mirrored_or_stretched_part(scene, tmp_path, scale):
    part = plate(baked_car(scene, frames=2))
    part.scale, mesh = scale, part.data
    mesh.shade_smooth()
    corners = read(mesh.vertices, "co", np.float32, 3)
    normals = corners + np.array([0.1, -0.15, 0.05])
    mesh.normals_split_custom_set_from_vertices(normals / np.linalg.norm(normals, axis=1, keepdims=True))
    skin = load(export(tmp_path / "car.glb", skeleton=True))["Mesh"].data
    places = read(skin.vertices, "co", np.float32, 3)[read(skin.loops, "vertex_index", np.int32)]
    own = places[:, 2] > 2.5
    expected = (normals / scale)[KDTree(corners * scale + (0, 0, 3)).query(places[own])[1]]
    found = read(skin.corner_normals, "vector", np.float32, 3)[own]
    assert found == approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=0.01)


def test_each_material_of_a_skin_reads_the_uv_map_that_it_named(scene, tmp_path):
    rig, image = baked_car(scene, frames=2), new_image("Paint", (1, 0, 0))
    maps = {"A": ["first"], "B": ["second"], "C": ["second", "first"]}  # Each material names the last.
    for index, (name, layers) in enumerate(maps.items()):
        part = plate(rig, name)
        part.data.uv_layers.remove(part.data.uv_layers[0])
        for layer in layers:
            part.data.uv_layers.new(name=layer).uv.foreach_set(
                "vector", [(layer == layers[-1]) * (index + 1) / 4] * 48
            )
        texture = paint(part, image, name)
        (source := texture.id_data.nodes.new("ShaderNodeUVMap")).uv_map = layers[-1]
        texture.id_data.links.new(source.outputs[0], texture.inputs[0])
    path = export(tmp_path / "car.glb", skeleton=True)
    assert bpy.data.materials["B"].node_tree.nodes["UV Map"].uv_map == "second"
    skin = load(path)["Mesh"].data
    for index, name in enumerate(maps):
        slot, node = skin.materials.find(name), bpy.data.materials[name].node_tree.nodes.get("UV Map")
        layer = skin.uv_layers[node.uv_map if node and node.uv_map else 0]
        face = next(face for face in skin.polygons if face.material_index == slot)
        assert layer.uv[face.loop_start].vector[:] == approx([(index + 1) / 4] * 2)
    validate_gltf(path)


def test_a_skin_keeps_more_than_four_weights(scene, tmp_path):
    scene.frame_end = 2
    add_floor()
    rig = add_character()
    bpy.ops.wheelcaster.bake()
    bpy.ops.object.armature_add()
    armature, skin = bpy.context.object, scene.objects["Character Figure"]
    bpy.ops.object.mode_set(mode="EDIT")
    for index in range(5):
        armature.data.edit_bones.new(f"Bone{index}").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig.body, armature
    for index, bone in enumerate(armature.pose.bones):
        bone.location.x = index**2 / 25
        skin.vertex_groups.new(name=bone.name).add(
            range(len(skin.data.vertices)), 0.1 + index / 40, "REPLACE"
        )
    shown = shown_points(rig.start, [1])[0]
    load(path := export(tmp_path / "walker.glb", skeleton=True))
    assert apart(points_at(0), shown) < MM
    validate_gltf(path)


@pytest.mark.parametrize(("suffix", "skeleton"), [(".glb", False), (".glb", True), (".fbx", False)])
def test_shape_keys_play_through_other_modifiers(scene, tmp_path, suffix, skeleton):
    part = plate(rig := baked_car(scene, frames=4))
    part.modifiers.new("Smooth", "SUBSURF").render_levels = 1
    _, dent = (part.shape_key_add(name=name) for name in ("Basis", "Dent"))
    dent.data[0].co.z -= 1
    for frame, dent.value in ((1, 0.2), (4, 1)):
        dent.keyframe_insert("value", frame=frame)
    shown = shown_points(rig.start, [1, 4])
    load(export(tmp_path / f"car{suffix}", skeleton=skeleton))
    assert apart(points_at(0), shown[0]) < MM and apart(points_at(3), shown[1]) < MM


def test_blender_plays_the_usd_of_a_fast_car_at_its_speed(scene, tmp_path):
    rig = baked_car(scene, speed=40, steer=0, frames=5)
    shown = shown_points(rig.start, [5])[0]
    load(export(tmp_path / "car.usda"))
    assert (bpy.context.scene.frame_end, bpy.context.scene.render.fps) == (4, 24)
    assert apart(points_at(4), shown) < MM


def test_usd_keeps_parts_and_materials_apart_whatever_their_names(scene, tmp_path):
    rig, names = baked_car(scene, frames=2), ["车门", "车灯", "Дверь", "Капот", "a.L", "a L", "1 x", "2 x"]
    for index, name in enumerate(names):
        paint(add_part(name, rig.body, location=(index, 0, 3)), None, name)
    shown = shown_points(rig.start, [1])[0]
    objects = load(export(tmp_path / "car.usda"))
    assert apart(points_at(0), shown) < MM
    assert len({obj.active_material for obj in objects if obj.matrix_world.translation.z > 2.5}) == len(names)


@pytest.mark.parametrize(
    ("suffix", "skeleton"), [(".glb", False), (".usda", True), (".usda", False), ALEMBIC]
)
def test_squashed_tyres_stand_on_the_road(scene, tmp_path, suffix, skeleton):
    scene.frame_start, scene.wheelcaster.pre_roll = 101, 2
    rig = baked_car(scene, speed=30, steer=0.1, frames=6)
    keeps_squash = suffix != ".glb" and not skeleton
    shown = shown_points(rig.start, [101, 106])
    rig.start.wheelcaster.delivery.tyre_squash = True
    bpy.ops.wheelcaster.bake()
    shown = shown_points(rig.start, [101, 106]) if keeps_squash else shown
    load(export(tmp_path / f"car{suffix}", skeleton=skeleton))
    for frame, expected in zip((0, 5), shown, strict=True):
        assert points_at(frame)[:, 2].min() > -MM and apart(points_at(frame), expected) < MM


def test_for_unreal_the_mesh_and_its_joints_face_x_with_z_up_in_centimetres(scene, tmp_path):
    from io_scene_fbx import parse_fbx

    def settings(element):
        (table,) = (each for each in element.elems if each.id == b"Properties70")
        return {row.props[0].decode(): row.props[4:] for row in table.elems}

    rig = baked_car(scene, frames=4)
    shown = shown_points(rig.start, [4])[0]
    path = export(tmp_path / "car.fbx", unreal=True)
    sections = {each.id: each for each in parse_fbx.parse(str(path))[0].elems}
    whole = settings(sections[b"GlobalSettings"])
    assert [whole[key][0] for key in ("UpAxis", "UpAxisSign", "CoordAxis", "CoordAxisSign")] == [2, 1, 0, 1]
    assert whole["UnitScaleFactor"] == approx([1])
    objects = sections[b"Objects"].elems
    models = {
        each.props[1].split(b"\0")[0].decode(): settings(each) for each in objects if each.id == b"Model"
    }
    for model in models.values():
        assert model.get("Lcl Rotation", [0] * 3) == approx([0] * 3, abs=1e-3)
        assert model.get("Lcl Scaling", [1] * 3) == approx([1] * 3, abs=1e-5)
    hub = Matrix.Rotation(np.pi / 2, 3, "Z") @ rig.in_body(rig.wheels[0]).translation * 100
    assert hub.x > 100 and hub.y > 50
    assert models["wheel_1_L"]["Lcl Translation"][:2] == approx(hub[:2], abs=0.1)
    with pytest.raises(RuntimeError, match="writes FBX"):
        export(tmp_path / "car.glb", unreal=True)
    load(path)
    assert apart(points_at(3), shown) < MM
