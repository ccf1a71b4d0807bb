"""The ways in which a Blender model can be built. Each must rig, look the same, and come back."""

from math import pi, radians

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from support import cars
from support.geometry import box, floor, joined, moved
from support.models import add_model, add_object, appearance, assert_same_look, file_state, rig, select
from wheelcaster.scene.blender import animation

HUBS = [(0.8, -1.4, 0.33), (-0.8, -1.4, 0.33), (0.8, 1.25, 0.33), (-0.8, 1.25, 0.33)]
TYRE = cars.drum(0.33, 0.22, 16)


def body():
    return add_object("Body", cars.shell())


def wheels(parent=None):
    return [add_object("Cylinder", TYRE, parent, hub) for hub in HUBS]


def one_mesh():
    return add_object("Car", joined(cars.shell(), *(moved(TYRE, hub) for hub in HUBS)))


def shared_and_mirrored():
    first, *others = wheels(body())
    for obj in others:
        unused, obj.data = obj.data, first.data
        bpy.data.meshes.remove(unused)
        obj.scale.x = np.sign(obj.location.x)


def mirrored_about_the_body():
    shell = body()
    for hub in HUBS[::2]:
        obj = add_object("Cylinder", TYRE, None, hub)
        obj.modifiers.new("Mirror", "MIRROR").mirror_object = shell
        obj.modifiers.new("Bevel", "BEVEL").width = 0.01


def half_a_car():
    half = box((0, -2.2, 0.3), (0.6, 2.2, 1))
    add_object("Car", joined(half, *(moved(TYRE, hub) for hub in HUBS[::2]))).modifiers.new(
        "Mirror", "MIRROR"
    )


def one_wheel_arrayed():
    body()
    obj = add_object("Cylinder", moved(TYRE, HUBS[0]))
    obj.modifiers.new("Mirror", "MIRROR")
    array = obj.modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset = False, True
    array.constant_offset_displace = (0, 2.65, 0)


def subdivided():
    one_mesh().modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"


def nuts_arrayed_about_an_empty():
    for wheel in wheels(body()):
        array = add_object("Nut", box((0.1, 0.1, 0), (0.12, 0.12, 0.02)), wheel).modifiers.new(
            "Array", "ARRAY"
        )
        array.count, array.use_relative_offset, array.use_object_offset = 5, False, True
        array.offset_object = add_object("Turn", location=wheel.location)
        array.offset_object.rotation_euler.x = 2 * pi / 5


def skeleton():
    obj = bpy.data.objects.new("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.scene.collection.objects.link(obj)
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    for index, (x, y, z) in enumerate(HUBS):
        bone = obj.data.edit_bones.new(str(index))
        bone.head, bone.tail = (x, y, z), (x + 0.2, y, z)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in obj.pose.bones:
        bone.rotation_mode, bone.rotation_euler.y = "XYZ", 0.3
        bone.keyframe_insert("rotation_euler", frame=1)
    return obj


def skinned():
    obj = one_mesh()
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = skeleton()
    for index, hub in enumerate(HUBS):
        near = [
            vertex.index for vertex in obj.data.vertices if np.linalg.norm(np.subtract(vertex.co, hub)) < 0.36
        ]
        obj.vertex_groups.new(name=str(index)).add(near, 1.0, "REPLACE")


def bone_parented():
    body().parent = armature = skeleton()
    for index, obj in enumerate(wheels(armature)):
        obj.parent_type, obj.parent_bone = "BONE", str(index)
        bpy.context.view_layer.update()
        obj.matrix_world = Matrix.Translation(HUBS[index])


def instancer(objects, location):
    collection = bpy.data.collections.new("Source")
    for obj in objects:
        if obj.name in bpy.context.scene.collection.objects:
            bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    empty = add_object("Instance", location=location)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection


def instanced_wheels():
    body()
    tyre = add_object("Tyre", TYRE)
    for hub in HUBS:
        instancer([tyre], hub)


def instanced_car():
    instancer([one_mesh()], (0, 0, 0))


def instanced_by_nodes():
    body()
    tyre, hubs = add_object("Tyre", TYRE), add_object("Hubs", (np.array(HUBS), np.empty((0, 3), int)))
    bpy.context.scene.collection.objects.unlink(tyre)
    tree = hubs.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new("", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    source, info, scatter, result = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value = tyre
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])


def sheared_parents():
    root = add_object("Root")
    root.scale = (1, 3, 0.5)
    for obj in (body(), *wheels()):
        obj.parent, obj.rotation_euler.x = root, 0.4 * (obj.name != "Body")
        obj.matrix_parent_inverse = root.matrix_basis.inverted()


def animated():
    shell = body()
    keyed, driven, constrained, tracked = wheels(shell)
    for obj in (shell, keyed, tracked):
        obj.keyframe_insert("location", frame=1)
    tracked.animation_data.nla_tracks.new().strips.new("Spin", 1, tracked.animation_data.action)
    tracked.animation_data.action = None
    driven.driver_add("rotation_euler", 0).driver.expression = "frame / 4"
    constrained.constraints.new("COPY_ROTATION").target = driven


def a_rigid_body():
    select(one_mesh())
    bpy.ops.rigidbody.object_add()


def with_shape_keys():
    obj = one_mesh()
    obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name="Dent")
    block.data[len(block.data) // 2].co.z += 0.05
    block.value = 0.5


def in_a_studio():
    root = add_model(cars.car())
    add_object("Floor", floor(50), root)
    add_object("Shadow", floor(4.6, 0.003), root)
    for data in (bpy.data.cameras.new("Camera"), bpy.data.lights.new("Light", "POINT")):
        obj = bpy.data.objects.new(data.name, data)
        obj.parent, obj.location = root, (9, 9, 9)
        bpy.context.scene.collection.objects.link(obj)
    add_object("Hidden", cars.shell(), root).hide_viewport = True


BUILDS = [
    one_mesh,
    shared_and_mirrored,
    mirrored_about_the_body,
    half_a_car,
    one_wheel_arrayed,
    subdivided,
    nuts_arrayed_about_an_empty,
    skinned,
    bone_parented,
    instanced_wheels,
    instanced_car,
    instanced_by_nodes,
    sheared_parents,
    animated,
    a_rigid_body,
    with_shape_keys,
    in_a_studio,
]


@pytest.mark.parametrize("build", BUILDS)
def test_rigs_looks_the_same_moves_rigidly_and_comes_back(scene, build):
    build()
    look, state = appearance(), file_state()
    rigged = rig(forward="NEG_Y")
    assert np.array([caster.matrix_world.translation for caster in rigged.wheels]) == approx(
        np.array(HUBS), abs=1e-4
    )
    assert_same_look(look, appearance())

    def on_wheel(caster):
        to_hub = np.array(caster.matrix_world.inverted())
        return appearance(caster)[:, :3] @ to_hub[:3, :3].T + to_hub[:3, 3]

    at_rest = [on_wheel(caster) for caster in rigged.wheels]
    assert all(np.hypot(points[:, 1], points[:, 2]).max() == approx(0.33, rel=0.01) for points in at_rest)
    rigged.body.location = (3, -7, 1)
    for index, caster in enumerate(rigged.wheels):
        caster.rotation_euler = (index + 1, 0, radians(20))
    scene.frame_set(9)
    for caster, points in zip(rigged.wheels, at_rest, strict=True):
        assert on_wheel(caster) == approx(points, abs=1e-4)

    scene.frame_set(1)
    bpy.ops.wheelcaster.remove_rig()
    assert file_state() == state
    assert_same_look(look, appearance())


def live_modifiers(holder):
    meshes = [obj for obj in holder.children if obj.type == "MESH" and obj.wheelcaster.role == "NONE"]
    return [modifier.type for obj in meshes for modifier in obj.modifiers if modifier.show_viewport]


@pytest.mark.parametrize(
    ("build", "on_body", "on_wheel"),
    [
        (subdivided, ["SUBSURF"], ["SUBSURF"]),
        (half_a_car, ["MIRROR"], []),
        (mirrored_about_the_body, [], ["BEVEL"]),
    ],
)
def test_only_modifiers_that_would_change_a_piece_are_applied(scene, build, on_body, on_wheel):
    build()
    rigged = rig()
    assert live_modifiers(rigged.body) == on_body
    assert [live_modifiers(caster) for caster in rigged.wheels] == [on_wheel] * 4


def test_pieces_keep_shape_keys_vertex_groups_and_colours(scene):
    obj = one_mesh()
    obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name="Lift")
    for point in block.data:
        point.co.z += 0.1 * point.co.x
    for frame, block.value in ((10, 1.0), (1, 0.0)):
        block.keyframe_insert("value", frame=frame)
    obj.vertex_groups.new(name="Dirt").add(range(len(block.data)), 0.25, "REPLACE")
    for point in obj.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data:
        point.color_srgb = (0.2, 0.4, 0.6, 1)
    scene.frame_set(10)
    lifted = appearance()
    scene.frame_set(1)
    piece = rig().wheels[0].children[0]
    scene.frame_set(10)
    assert_same_look(lifted, appearance())
    assert piece.vertex_groups["Dirt"].weight(3) == 0.25
    assert piece.data.color_attributes["Paint"].data[5].color_srgb[:] == approx((0.2, 0.4, 0.6, 1))


def test_smooth_shading_survives_a_cut_through_a_welded_axle(scene):
    body()
    profile = [
        (-0.9, 0),
        (-0.9, 0.33),
        (-0.7, 0.33),
        (-0.7, 0.05),
        (0.7, 0.05),
        (0.7, 0.33),
        (0.9, 0.33),
        (0.9, 0),
    ]
    for y in (-1.4, 1.25):
        add_object("Axle", cars.lathe(profile), location=(0, y, 0.33)).data.shade_smooth()
    look = appearance()
    assert len(rig().wheels) == 4
    assert_same_look(look, appearance())


def test_another_user_of_a_split_mesh_is_untouched(scene):
    obj, other = one_mesh(), add_object("Other", floor())
    other.data, faces = obj.data, len(obj.data.polygons)
    rig(obj)
    assert len(other.data.polygons) == faces and other.parent is None


def test_wheel_animation_is_set_aside_and_a_door_that_stays_shut_keeps_its_key(scene, capfd):
    animated()
    door = add_object("Door", box((0.66, -0.5, 0.4), (0.68, 0.4, 0.9)), bpy.data.objects["Body"])
    door.keyframe_insert("rotation_euler", frame=1)
    rig()
    assert animation.action_of(door) and not animation.action_of(bpy.data.objects["Cylinder"])
    assert 'The animation of "Body", "Cylinder"' in capfd.readouterr().out


def test_ground_stays_behind_and_a_shadow_goes_along_without_colliding(scene):
    in_a_studio()
    rigged = rig()
    objects, carried = bpy.data.objects, rigged.body.children_recursive
    assert objects["Floor"] not in carried and objects["Floor"].wheelcaster.collide
    assert objects["Shadow"] in carried and not objects["Shadow"].wheelcaster.collide
    assert objects["Camera"] in carried and objects["Hidden"] in carried


@pytest.mark.parametrize("textured", [False, True])
@pytest.mark.parametrize("end", [-1, 1])
def test_red_lights_tell_the_rear_of_a_symmetrical_vehicle(scene, end, textured):
    wheels(add_object("Body", box((-0.6, -2.2, 0.3), (0.6, 2.05, 1))))
    lamp = add_object("Cube", moved(box((-0.5, -0.02, 0.6), (0.5, 0.02, 0.7)), (0, 2.1 * end - 0.075, 0)))
    material = bpy.data.materials.new("Material")
    lamp.data.materials.append(material)
    if textured:
        if not material.node_tree:
            material.use_nodes = True
        tree = material.node_tree
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.new("Palette", 2, 1)
        texture.image.pixels = (0, 0, 1, 1, 0.9, 0.1, 0.1, 1)
        tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
        for corner in lamp.data.uv_layers.new().uv:
            corner.vector = (0.75, 0.5)
    else:
        material.diffuse_color = (0.8, 0.02, 0.02, 1)
    assert rig().start.matrix_world[1][1] == approx(end)


def rendered_faces(scene):
    """The count of faces with every modifier as a render has it."""
    modifiers = [each for obj in scene.objects for each in obj.modifiers]
    before = [(each.show_viewport, getattr(each, "levels", None)) for each in modifiers]

    def set_to(settings):
        for each, (shown, levels) in zip(modifiers, settings, strict=True):
            each.show_viewport = shown
            if levels is not None:
                each.levels = levels

    set_to([(each.show_render, getattr(each, "render_levels", None)) for each in modifiers])
    count = len(appearance())
    set_to(before)
    return count


@pytest.mark.parametrize("levels, preview_only", [(0, False), (1, False), (1, True)])
def test_a_subdivision_that_is_applied_with_a_mirror_renders_as_before(scene, levels, preview_only):
    half_a_car()
    stack = scene.objects["Car"].modifiers
    smooth = stack.new("Subdivision", "SUBSURF")
    smooth.subdivision_type, smooth.levels, smooth.render_levels = "SIMPLE", levels, 2
    smooth.show_render = not preview_only
    stack.move(1, 0)
    before, state = rendered_faces(scene), file_state()
    rig()
    assert rendered_faces(scene) == before
    bpy.ops.wheelcaster.remove_rig()
    assert file_state() == state and smooth.levels == levels
