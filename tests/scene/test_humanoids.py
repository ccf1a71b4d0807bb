"""Humanoids of any skeleton: their bones, borrowed clips, our own gaits, and control rigs."""

import json
from math import cos, degrees, pi, tau

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion
from pytest import approx

from support.buildings import block, build, give_path
from support.figures import add_figure, skin_at, watch_feet
from support.geometry import box
from support.humanoids import (
    A_POSE,
    ARM_SWING,
    ELBOW,
    NAMINGS,
    add_armature,
    add_clip,
    add_person,
    add_rigify,
    bends,
    bone_name,
    heads,
    person_bones,
)
from wheelcaster import scene as api
from wheelcaster.scene.blender import animation
from wheelcaster.scene.figure import armature as armatures
from wheelcaster.scene.figure import library
from wheelcaster.scene.figure.body import read_body

FLOOR = [block("Floor", (-40, -40, -1), (40, 40, 0))]
LEG, ARM = ("thigh", "shin", "foot"), ("arm", "forearm", "hand")


def names(naming, parts, side=1):
    return [bone_name(naming, part, side) for part in parts]


def walk(start, speed=1.2, frames=30):
    """Gives the bake's warnings, but for that the path goes on."""
    start.location = (0, 0, 0)
    give_path(start, [(0, 0, 0), (0, -30, 0)])
    start.wheelcaster.target_speed, bpy.context.scene.frame_end = speed, frames
    return " ".join(note.text for note in api.bake().notes if note.is_warning and "short of" not in note.text)


def assert_planted(armature, ankles, ground, frames=30):
    feet = watch_feet(armature.children[0], ankles, ground, range(1, frames + 1))
    assert (np.isfinite(feet.slips).mean(axis=0) > 0.2).all() and np.nanmax(feet.slips) < 0.05
    assert feet.heights.min() > -0.01 and (feet.heights.max(axis=0) > 0.02).all()


def assert_walks_as_the_clip(armature, naming, ground):
    """The generated walk swings hanging arms with bent elbows, each against its leg."""
    frames = range(1, 26)
    for side in (1, -1):
        arm, leg = (heads(armature, names(naming, parts, side), frames) for parts in (ARM, LEG))
        x, y, z = (arm[:, 1] - arm[:, 0]).T
        assert np.abs(x / z).max() < 0.02 and bends(arm) == approx(degrees(ELBOW), abs=1)
        assert np.ptp(np.arctan2(y, -z)) == approx(2 * ARM_SWING, abs=0.03)
        assert np.corrcoef(y, (leg[:, 2] - leg[:, 0])[:, 1])[0, 1] < -0.7
    assert_planted(armature, [bone_name(naming, "foot", side) for side in (1, -1)], ground, 26)


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize(("droop", "heading"), [(0.0, 0.0), (A_POSE, 2.5)])
def test_the_bones_of_a_person_are_found_among_hair_skirts_and_helpers(scene, naming, droop, heading):
    armature = add_person(naming, droop)
    body = read_body(armature, Matrix.Rotation(heading, 4, "Z"), armature.children)
    found = {part: body.armature.owners[joint].name for part, joint in body.humanoid.bones.parts()}
    expected = {part: bone_name(naming, part) for part in ("hips", "neck", "head")}
    for index, side in enumerate((1, -1)):
        expected |= {
            f"{part}{index}": bone_name(naming, part, side) for part in (*LEG, "toe", "collar", *ARM)
        }
    assert found == expected | {"spine": bone_name(naming, "chest")}


@pytest.mark.parametrize(
    ("naming", "droop", "source", "source_droop", "size", "heading"),
    [
        ("mixamo", A_POSE, "mixamo", 0.0, 1.0, 0.0),
        ("ready player me", 0.0, "mixamo", A_POSE, 0.1, 0.7),
        ("unreal", A_POSE, "nameless", 0.0, 100.0, pi),
    ],
)
def test_a_clip_is_retargeted_across_names_rests_rolls_and_sizes(
    scene, naming, droop, source, source_droop, size, heading
):
    ground = build(FLOOR)
    person = add_person(naming, droop, seed=1)
    spare = add_person(source, source_droop, size, skin=False, seed=2, clips=["Walk"], name="Armature")
    spare.rotation_euler.z, action = heading, animation.action_of(spare)
    keys = [[key.co[:] for key in curve.keyframe_points] for curve in animation.all_curves(action)]
    start = api.rig_character(scene.objects[1:])
    assert start.wheelcaster.clips.walk == action and spare.parent is None
    assert start.wheelcaster.character.walk_speed == approx(1.2, abs=0.03)
    assert not walk(start)
    assert_walks_as_the_clip(person, naming, ground)
    assert keys == [[key.co[:] for key in curve.keyframe_points] for curve in animation.all_curves(action)]


@pytest.mark.slow
def test_a_clip_imported_after_rigging_plays_and_outlasts_its_armature(scene, tmp_path):
    build(FLOOR)
    start = api.rig_character([add_person("vrm", A_POSE, seed=1)])
    spare = add_person("mixamo", skin=False, clips=["Walk"], name="Armature")
    walk(start)
    assert_walks_as_the_clip(scene.objects["Person"], "vrm", [scene.objects["Floor"]])
    bpy.context.view_layer.objects.active = start
    bpy.ops.wheelcaster.find_clips()
    scene.collection.objects.unlink(spare)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "people.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "people.blend"))
    objects = bpy.data.objects
    api.clear_bake()
    assert not walk(objects["Person Rig"])
    assert_walks_as_the_clip(objects["Person"], "vrm", [objects["Floor"]])


def write_without_skins(path):
    """Moves the scene's objects into a glTF file, as a library of clips has them."""
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")
    document = json.loads(path.read_text("utf-8"))
    document.pop("skins", None)
    path.write_text(json.dumps(document))
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize("is_rigged_first", [False, True])
def test_a_gltf_clip_without_a_skin_is_borrowed(scene, enabled, tmp_path, is_rigged_first):
    add_person("mixamo", skin=False, seed=2, clips=["Walk"], name="Armature")
    path = write_without_skins(tmp_path / "clip.gltf")
    ground, person = build(FLOOR), add_person("unreal", A_POSE, seed=1)
    start = is_rigged_first and api.rig_character([person])
    bpy.ops.import_scene.gltf(filepath=path)
    assert not walk(start or api.rig_character([person]))
    assert_walks_as_the_clip(person, "unreal", ground)


@pytest.mark.parametrize(("count", "is_chain"), [(12, False), (5, True)])
def test_animated_empties_that_are_no_skeleton_import_as_ever(scene, enabled, tmp_path, count, is_chain):
    made = []
    for index in range(count):
        made.append(obj := bpy.data.objects.new(f"Marker {index}", None))
        scene.collection.objects.link(obj)
        obj.parent = made[index - 1 if is_chain else 0] if index else None
        animation.write_curve(obj, "rotation_euler", 2, (1, 3), (0, 1))
    bpy.ops.import_scene.gltf(filepath=write_without_skins(tmp_path / "markers.gltf"))
    assert [obj.type for obj in scene.objects] == ["EMPTY"] * count


def test_a_borrowed_clip_plays_in_centimetres_with_both_armatures_hidden_and_renamed(scene):
    scene.unit_settings.scale_length = 0.01
    ground, person = build(FLOOR, 0.01), add_person("unreal", A_POSE, 100)
    spare = add_person("mixamo", skin=False, clips=["Walk"], name="Armature")
    start = api.rig_character([person, spare])
    spare.name, spare.hide_viewport, person.hide_viewport = "Other", True, True
    give_path(start, [(0, 0, 0), (0, -110, 0)])
    scene.frame_end = 30
    assert not api.bake().warnings and not api.is_stale(start)
    person.hide_viewport = False
    assert_planted(person, ["foot_l", "foot_r"], ground)
    assert bends(heads(person, names("unreal", ARM), [9])) == approx(degrees(ELBOW), abs=1)


def test_a_borrowed_clip_that_the_user_has_emptied_stays_out(scene):
    build(FLOOR)
    person = add_person()
    start = api.rig_character([person, add_person("vrm", skin=False, clips=["Walk"], name="Armature")])
    start.wheelcaster.clips.walk = None
    walk(start)
    assert np.ptp(bends(heads(person, names("mixamo", ARM), range(1, 26)))) > 10  # The clip's elbow is stiff.


def test_a_mannequin_that_came_with_a_clip_lends_it_and_is_no_obstacle(scene):
    ground, person = build(FLOOR), add_person("unreal", A_POSE)
    mannequin = add_person("mixamo", clips=["Walk"], name="Mannequin")
    mannequin.location.y = -0.8
    assert not walk(api.rig_character([mannequin, person]))
    assert_walks_as_the_clip(person, "unreal", ground)


def test_two_different_figures_are_still_refused(scene):
    with pytest.raises(api.SceneError, match="one figure at a time"):
        api.rig_character([add_person(), add_person(name="Other")])


@pytest.mark.parametrize(("size", "kind"), [(1.0, "walk"), (0.5, "walk"), (1.0, "run")])
def test_our_own_gaits_have_the_measures_of_a_persons(scene, size, kind):
    """People walk at a Froude number near 0.25, and bend a swinging knee by 60°. They run with a flight."""
    ground, person = build(FLOOR), add_person("ready player me", A_POSE, size)
    start = api.rig_character([person])
    speed = getattr(start.wheelcaster.character, f"{kind}_speed")
    froude = speed**2 / (9.81 * 0.84 * size)
    assert 0.15 < froude < 0.3 if kind == "walk" else 0.8 < froude < 1.8
    assert not walk(start, speed)
    arm, leg = (heads(person, names("ready player me", parts), range(1, 31)) for parts in (ARM, LEG))
    knee, ankles = bends(leg), [bone_name("ready player me", "foot", side) for side in (1, -1)]
    assert knee.min() < 25 and (55 < knee.max() < 75 if kind == "walk" else 85 < knee.max() < 110)
    assert np.corrcoef((arm[:, 1] - arm[:, 0])[:, 1], (leg[:, 1] - leg[:, 0])[:, 1])[0, 1] < -0.7
    assert (arm[:, 1, 2] < arm[:, 0, 2] - 0.18 * size).all()
    feet = watch_feet(person.children[0], ankles, ground, range(1, 31))
    assert np.nanmax(feet.slips) < 0.05 and feet.heights.min() > -0.01
    assert (feet.heights.min(axis=1).max() > 0.02) == (kind == "run")


def test_our_own_idle_breathes_on_still_feet(scene):
    build(FLOOR)
    person = add_person()
    api.rig_character([person])
    scene.frame_end = 60
    api.bake()
    head, foot, hand = np.moveaxis(
        heads(person, ["mixamorig:Head", *names("mixamo", ("foot", "hand"))], range(1, 61, 6)), 1, 0
    )
    assert 0.005 < np.ptp(head, axis=0).max() < 0.05 and np.ptp(foot, axis=0).max() < 1e-3
    assert hand[:, 2].max() < 1


def test_a_leap_is_not_taken_for_a_walk(scene):
    ground, person = build(FLOOR), add_person(seed=None)

    def turns(phase):
        return {
            name: Quaternion((1, 0, 0), -0.5 * cos(tau * phase))
            for name in names("mixamo", ["thigh"]) + names("mixamo", ["thigh"], -1)
        }

    add_clip(
        person, "Take 001", 24, turns, {"mixamorig:Hips": 0.6 * np.sin(np.linspace(-pi, pi, 25)).clip(0)}
    )
    start = api.rig_character([person])
    assert not (start.wheelcaster.clips.walk or start.wheelcaster.clips.run)
    walk(start)
    assert_planted(person, ["mixamorig:LeftFoot", "mixamorig:RightFoot"], ground)


@pytest.mark.parametrize("is_human", [True, False])
def test_a_weapon_that_hangs_below_the_feet_is_no_sole(scene, is_human):
    ground = build(FLOOR)
    armature = add_person(clips=["Walk"]) if is_human else add_figure(("Walk",))[0]
    if not is_human:  # Its trunk lies level, as a bird's does.
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        beak = armature.data.edit_bones.new("Head")
        beak.head, beak.tail, beak.parent = (0, -0.6, 1), (0, -0.7, 1), armature.data.edit_bones["B0"]
        bpy.ops.object.mode_set(mode="OBJECT")
    armature.name, armature.children[0].name = "Armature", "Object_7"
    sword = bpy.data.objects.new("Axe", bpy.data.meshes.new("Axe"))
    vertices, triangles = box((0.3, 0, -0.5), (0.32, 0.05, 1))
    sword.data.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(triangles).tolist())
    sword.vertex_groups.new(name="mixamorig:Spine" if is_human else "B0").add(range(8), 1, "REPLACE")
    sword.modifiers.new("Armature", "ARMATURE").object = armature
    scene.collection.objects.link(sword)
    start = api.rig_character([armature])
    assert (
        start.wheelcaster.character.height == approx(1.8 if is_human else 1.72, abs=0.02)
        and start.name == "Character Rig"
    )
    assert not walk(start)
    assert_planted(armature, (start.wheelcaster.clips.left_foot, start.wheelcaster.clips.right_foot), ground)


def _feet_keep_their_own_rotation(bones):
    for side in ("Left", "Right"):
        bones[f"{side}Foot"].use_inherit_rotation = False


def _feet_hang_from_a_root(bones):
    root = bones.new("Root")
    root.tail = (0, 0.2, 0)
    for name in ("Hips", "LeftFoot", "RightFoot"):
        bones[name].parent = root


def _limbs_hang_from_nothing(bones):
    for name in ("LeftUpLeg", "RightUpLeg", "LeftShoulder", "RightShoulder"):
        bones[name].parent = None


@pytest.mark.parametrize(
    "edit", [_feet_keep_their_own_rotation, _feet_hang_from_a_root, _limbs_hang_from_nothing]
)
def test_bones_that_do_not_follow_the_body_are_taken_along(scene, edit):
    ground, person = build(FLOOR), add_person("ready player me", A_POSE, seed=None)
    bpy.ops.object.mode_set(mode="EDIT")
    edit(person.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not walk(api.rig_character([person, add_person("vrm", skin=False, clips=["Walk"], name="Clip")]))
    assert_walks_as_the_clip(person, "ready player me", ground)
    leg = heads(person, names("ready player me", LEG), range(1, 26))
    assert np.linalg.norm(leg[:, 2] - leg[:, 1], axis=1) == approx(0.42, abs=1e-3)


def _with_leg_ik(target=None):
    bones = person_bones("ready player me")
    for side in ("Left", "Right"):
        _, ankle, toe = bones[f"{side}Foot"]
        parent, knee, _ = bones[f"{side}Leg"]
        bones[f"{side}Leg"] = (parent, knee - (0, 0.01, 0), ankle)
        bones[f"{side}UpLeg"] = (*bones[parent][:2], knee - (0, 0.01, 0))
        bones[f"ik{side}"] = (None, ankle, toe)
    person = add_armature("Person", bones)
    for side in ("Left", "Right"):
        for bone, kind in (("Leg", "IK"), ("Foot", "COPY_ROTATION")):
            constraint = person.pose.bones[side + bone].constraints.new(kind)
            constraint.target, constraint.subtarget = target or person, f"ik{side}"
        person.pose.bones[f"{side}Leg"].constraints[0].chain_count = 2
    return person


def test_legs_with_ik_walk_through_their_targets(scene):
    ground, person = build(FLOOR), _with_leg_ik()
    assert not walk(api.rig_character([person]))
    assert_planted(person, ["LeftFoot", "RightFoot"], ground)


def test_legs_that_a_constraint_holds_back_are_reported(scene):
    assert 'Constraints keep the bone "' in walk(api.rig_character([_with_leg_ik(*build(FLOOR))]))


@pytest.mark.slow
def test_a_rigify_rig_walks_through_its_controls_and_lends_that_walk(scene):
    ground, rig = build(FLOOR), add_rigify()
    start = api.rig_character([rig, add_person(skin=False, clips=["Walk"], name="Clip")])
    assert not walk(start, start.wheelcaster.character.walk_speed, 60)
    keyed = {curve.data_path.split('"')[1] for curve in animation.curves(rig) if '"' in curve.data_path}
    assert {"torso", "foot_ik.L", "hand_ik.R", "upper_arm_fk.L"} <= keyed
    assert not any(name.startswith(("DEF", "ORG", "MCH")) for name in keyed)
    assert_planted(rig, ["DEF-foot.L", "DEF-foot.R"], ground)
    arm = heads(rig, ["DEF-upper_arm.L", "DEF-forearm.L", "DEF-hand.L"], range(1, 26))
    assert bends(arm) == approx(degrees(ELBOW), abs=3)
    assert np.abs((arm[:, 1] - arm[:, 0])[:, 0]).max() < 0.02

    # Its controls now hold a walk, which is a clip like any other.
    clip = animation.action_of(rig).copy()
    for key in list(clip.keys()):
        del clip[key]
    clip.use_frame_range, clip.frame_start, clip.frame_end = True, 13, 37
    start.wheelcaster.clips.walk = clip
    assert not walk(start)
    assert_planted(rig, ["DEF-foot.L", "DEF-foot.R"], ground)


@pytest.mark.slow
def test_bones_that_are_not_found_are_named_and_can_be_picked(scene):
    ground, bones = build(FLOOR), person_bones("nameless")
    for name, (parent, head, tail) in bones.items():  # One arm is far shorter than the other.
        if head[0] < -0.19 and head[2] > 1.3:
            bones[name] = (parent, *(each * (0.3, 1, 1) - (0.133, 0, 0) for each in (head, tail)))
    bones = {name: bone for name, bone in bones.items() if not name.startswith("x")}
    person = add_armature("Person", bones)
    start = api.rig_character([person], notes=[])
    assert 'The upper arms, forearms and hands of "Person Rig" were not found' in walk(start)
    for side, sign in (("left", 1), ("right", -1)):
        setattr(start.wheelcaster.clips, f"{side}_hand", bone_name("nameless", "hand", sign))
        setattr(start.wheelcaster.clips, f"{side}_forearm", bone_name("nameless", "forearm", sign))
        setattr(start.wheelcaster.clips, f"{side}_upper_arm", bone_name("nameless", "arm", sign))
    assert not walk(start)
    assert heads(person, names("nameless", ["hand"]), [9])[0, 0, 2] < 1.1
    assert_planted(person, ["b7.1", "b7.2"], ground)


@pytest.mark.parametrize("pick", ["left_shin", "right_upper_arm"])
def test_a_pick_that_makes_no_limb_is_reported(scene, pick):
    build(FLOOR)
    start = api.rig_character([add_person()])
    setattr(start.wheelcaster.clips, pick, "mixamorig:LeftUpLeg")
    assert "were not found" in walk(start, frames=3)


def test_a_clip_of_what_is_no_humanoid_is_refused_by_name(scene):
    build(FLOOR)
    start = api.rig_character([add_person()])
    flag = add_armature("Flag", {"Pole": (None, (0, 0, 0), (0, 0, 1))}, skin=False)
    start.wheelcaster.clips.walk = add_clip(
        flag, "Wave", 9, lambda at: {"Pole": Quaternion((1, 0, 0), at)}, {}
    )
    assert 'the thighs, shins, feet, upper arms, forearms, hands and head of "Flag" were not' in walk(start)


@pytest.mark.slow
def test_figures_that_share_a_clip_read_it_once(scene, monkeypatch):
    build(FLOOR)
    start = api.rig_character([add_person(), add_person("vrm", skin=False, clips=["Walk"], name="Clip")])
    bpy.context.view_layer.objects.active = start
    bpy.ops.wheelcaster.duplicate_rig()
    copy, calls = bpy.context.object, []
    copy.location.x = 5
    give_path(copy, [(5, 0, 0), (5, -9, 0)])
    for module, name in ((library, "perform"), (armatures.Armature, "sample")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *args, real=real, name=name: calls.append(name) or real(*args)
        )
    walk(start, frames=10)
    assert sorted(calls) == ["perform", "sample", "sample"]  # One sample finds the bones of its armature.
    skins = [next(obj for obj in each.children_recursive if obj.type == "MESH") for each in (start, copy)]
    assert skin_at(skins[1], 9) - (5, 0, 0) == approx(skin_at(skins[0], 9), abs=1e-3)
